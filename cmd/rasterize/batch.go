package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"

	"golang.org/x/sync/errgroup"

	"github.com/raster/raster/cmd/rasterize/internal/safefile"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// The memory limits of a batch, in bytes. None depends on the number of cores.
const (
	// modelBudget is shared by the models in progress. One model at a time may exceed it.
	modelBudget = 128 << 20
	// imageBudget is shared by the images in progress. A larger image is drawn alone.
	imageBudget = 600 << 20
	// forcedGCThreshold is the heap size at which a collection follows each job.
	forcedGCThreshold = 128 << 20
)

// runJobs runs jobs concurrently, and prints the errors of those that fail.
func (c *command) runJobs(ctx context.Context, jobs []job) {
	reportError := func(err error) {
		if err != nil && ctx.Err() == nil {
			c.console.print(err.Error())
		}
	}
	c.protectInputs(jobs)
	if err := c.loadEnvironment(ctx); err != nil {
		reportError(err)
		return
	}

	pendingFiles := make([]*safefile.PendingFile, len(jobs))
	var group errgroup.Group
	group.SetLimit(c.computeJobLimit())
	for i, j := range jobs {
		group.Go(func() error {
			reservation := c.pool.Share()
			defer reservation.Release()
			var err error
			pendingFiles[i], err = c.runJob(ctx, j, reservation)
			reportError(err)
			c.console.advanceProgress()
			if len(jobs) > 1 {
				collectLargeHeap() // before the next job reserves the memory
			}
			return nil
		})
	}
	_ = group.Wait() // The jobs have reported their errors.

	// Every file that a model of the batch references is known only now.
	for _, pending := range pendingFiles {
		if pending != nil {
			c.writer.ProtectIfReferenced(pending)
		}
	}
	for i, pending := range pendingFiles {
		if pending != nil && ctx.Err() == nil {
			reportError(jobs[i].wrapWriteError(c.writer.Commit(pending)))
		}
	}
}

// computeJobLimit returns the number of cores, or the number of images that fit in
// imageBudget if that is smaller.
func (o *options) computeJobLimit() int {
	return max(1, min(runtime.GOMAXPROCS(0), int(imageBudget/o.estimateImageBytes())))
}

// estimateImageBytes returns the memory that one image or animation needs.
func (o *options) estimateImageBytes() int64 {
	pixelCount := int64(o.preview.Size.X) * int64(o.preview.Size.Y)
	// The workers' buffers are excluded. They grow with the number of cores, so counting
	// them for every job would serialize a batch on a large machine.
	imageBytes := o.preview.Bytes(nil) - pipeline.Workload{TargetSize: o.preview.Size}.MaxBytes()
	switch {
	case o.isDepthMode:
		return (4 + 2) * pixelCount // the depth buffer and the Gray16 image
	case o.isAnimated(): // The length of a clip is not known until its model is loaded.
		frameBytes := min(int64(cmp.Or(o.frameCount, preview.MaxFrames))*pixelCount, preview.MaxPixels)
		return imageBytes + 4*pixelCount + frameBytes // plus the render target and the frames
	}
	return imageBytes
}

// collectLargeHeap runs the garbage collector if the heap exceeds forcedGCThreshold.
// By default the heap would double first.
func collectLargeHeap() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64() >= forcedGCThreshold {
		runtime.GC()
	}
}

// runJob loads, draws and writes one model, and charges its memory to reservation. It
// returns a PendingFile if the output is to replace a file.
func (c *command) runJob(ctx context.Context, j job, reservation *model.Share) (*safefile.PendingFile, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m, err := c.loadModel(ctx, j, reservation)
	if err != nil {
		return nil, err
	}
	for _, warning := range c.listWarnings(m) {
		c.console.print("warning: " + warning)
	}
	o, err := c.resolveSelection(m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", j.modelName(), err)
	}

	destination, err := c.writer.CheckDestination(j.output)
	if err != nil {
		return nil, j.wrapWriteError(err)
	}
	modelBytes := o.preview.Bytes(m) - o.preview.Bytes(nil) // The remainder counts toward imageBudget.
	if err := reservation.Take(ctx, modelBytes); err != nil {
		return nil, err
	}
	target, err := c.targets.acquire(c.options)
	if err != nil {
		return nil, err
	}
	defer c.targets.release(target)
	result, err := o.renderModel(ctx, m, target)
	if err != nil {
		return nil, fmt.Errorf("drawing %s: %w", j.modelName(), err)
	}
	if result.warning != "" {
		c.console.print(fmt.Sprintf("warning: %s: %s", j.modelName(), result.warning))
	}
	pending, err := c.writer.Write(destination, "the new image of "+j.modelName(), result.encode)
	return pending, j.wrapWriteError(err)
}

// wrapWriteError adds the name of the output to err. It returns nil if err is nil.
func (j job) wrapWriteError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("writing %q: %w", j.output, err)
}
