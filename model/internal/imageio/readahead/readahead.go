// Package readahead overlaps the two stages of decoding one image: the decompression of its
// rows, which is serial, and their conversion to pixels.
package readahead

import "image"

// CountSlots returns the slotCount for RunStages for an image of the given size, which is a power of two.
// It does not depend on the number of cores, so neither does the memory of decoding.
func CountSlots(size image.Point) int {
	// In a smaller image, a step takes less time than waking a goroutine.
	const minWidth, minHeight, slotCount = 1024, 256, 4
	if size.X < minWidth || size.Y < minHeight {
		return 1
	}
	return slotCount
}

// RunStages calls produce and then consume for each step in order, until either returns an error. The
// two share slotCount buffers, of which a step uses the one at step % slotCount. If there are
// several, produce runs in another goroutine, which has ended when RunStages returns.
func RunStages(stepCount, slotCount int, produce, consume func(step int) error) error {
	if slotCount > 1 {
		// One more slot is being consumed, and one more is being produced.
		p := producer{results: make(chan error, slotCount-2), done: make(chan struct{})}
		go p.run(stepCount, produce)
		defer p.stop()
		return runSteps(stepCount, p.waitForStep, consume)
	}
	return runSteps(stepCount, produce, consume)
}

func runSteps(stepCount int, produce, consume func(step int) error) error {
	for step := range stepCount {
		if err := produce(step); err != nil {
			return err
		}
		if err := consume(step); err != nil {
			return err
		}
	}
	return nil
}

// A producer is the goroutine that runs ahead.
type producer struct {
	results    chan error // one for each step; closed when the goroutine ends
	done       chan struct{}
	panicValue any
}

func (p *producer) run(stepCount int, produce func(step int) error) {
	defer close(p.results)
	defer func() { p.panicValue = recover() }()
	for step := range stepCount {
		err := produce(step)
		if p.results <- err; err != nil {
			return
		}
		select {
		case <-p.done:
			return
		default:
		}
	}
}

// waitForStep returns the result of the next step, or repeats its panic.
func (p *producer) waitForStep(int) error {
	err, ok := <-p.results
	if !ok {
		panic(p.panicValue)
	}
	return err
}

// stop ends the goroutine, and waits for it.
func (p *producer) stop() {
	close(p.done)
	for range p.results {
		continue
	}
}
