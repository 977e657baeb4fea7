package draco

import "math"

// A parallelogram has the value indices of a decoded face. It predicts the
// value across one edge of that face as next + previous - opposite.
type parallelogram struct{ opposite, next, previous uint32 }

// findParallelogram returns the face across the edge of c. If there is none,
// the result precedes no value.
func (o *valueOrder) findParallelogram(c corner) parallelogram {
	if c = o.table.opposites[c]; c == noCorner {
		return parallelogram{opposite: math.MaxUint32}
	}
	return parallelogram{o.getValueIndex(c), o.getValueIndex(c.next()), o.getValueIndex(c.previous())}
}

// precedes reports whether the values of p are decoded before the value at index.
func (p parallelogram) precedes(index int) bool {
	return max(p.opposite, p.next, p.previous) < uint32(index)
}

// predictParallelograms predicts each value from the face from which the traversal reached it.
func predictParallelograms(s *stream, a *encodedAttribute) error {
	transform := readWrapTransform(s)
	integers, componentCount := a.integers, a.ComponentCount
	for index, visit := range a.order.visits {
		if s.shouldStop() {
			break
		}
		var p parallelogram
		if a.order.parallelograms != nil {
			p = a.order.parallelograms[index]
		} else {
			p = a.order.findParallelogram(visit)
		}
		if !p.precedes(index) {
			transform.applyDifference(integers, index, componentCount)
			continue
		}
		transform.applyParallelogram(integers[index*componentCount:][:componentCount], integers, p)
	}
	return s.err
}

// applyParallelogram replaces the corrections in value, which is one element of integers.
func (w wrapTransform) applyParallelogram(value, integers []int32, p parallelogram) {
	opposite, next, previous := int(p.opposite)*len(value), int(p.next)*len(value), int(p.previous)*len(value)
	if len(value) == 3 {
		a, b, c := (*[3]int32)(integers[next:next+3]), (*[3]int32)(integers[previous:previous+3]), (*[3]int32)(integers[opposite:opposite+3])
		value[0] = w.applyCorrection(a[0]+b[0]-c[0], value[0])
		value[1] = w.applyCorrection(a[1]+b[1]-c[1], value[1])
		value[2] = w.applyCorrection(a[2]+b[2]-c[2], value[2])
		return
	}
	for i, correction := range value {
		value[i] = w.applyCorrection(integers[next+i]+integers[previous+i]-integers[opposite+i], correction)
	}
}

// A predictionMean accumulates the predictions of several parallelograms for one value.
type predictionMean struct {
	sums  []int32
	count int32
}

func (m *predictionMean) addPrediction(p parallelogram, integers []int32) {
	opposite, next, previous := int(p.opposite)*len(m.sums), int(p.next)*len(m.sums), int(p.previous)*len(m.sums)
	for i := range m.sums {
		m.sums[i] += integers[next+i] + integers[previous+i] - integers[opposite+i]
	}
	m.count++
}

// applyMean replaces the corrections of the value at index, and resets m.
func (m *predictionMean) applyMean(transform wrapTransform, integers []int32, index int) {
	if m.count == 0 {
		transform.applyDifference(integers, index, len(m.sums))
		return
	}
	value := integers[index*len(m.sums):][:len(m.sums)]
	for i, sum := range m.sums {
		value[i] = transform.applyCorrection(sum/m.count, value[i])
		m.sums[i] = 0
	}
	m.count = 0
}

// predictMultiParallelograms predicts each value as the mean of all
// parallelograms clockwise from the corner at which it was visited.
func predictMultiParallelograms(s *stream, a *encodedAttribute) error {
	transform := readWrapTransform(s)
	mean := predictionMean{sums: s.allocateSlice[int32](int64(a.ComponentCount))}
	for index, start := range a.order.visits {
		for c := start; ; {
			if s.shouldStop() {
				return s.err
			}
			if p := a.order.findParallelogram(c); p.precedes(index) {
				mean.addPrediction(p, a.integers)
			}
			if c = a.order.table.swingRight(c); c == noCorner || c == start {
				break
			}
		}
		mean.applyMean(transform, a.integers, index)
	}
	return s.err
}

// maxParallelogramCount limits the parallelograms of a value in constrained prediction.
const maxParallelogramCount = 4

// predictConstrainedParallelograms predicts each value as the mean of those
// parallelograms that the encoder has not flagged as crossing a crease.
func predictConstrainedParallelograms(s *stream, a *encodedAttribute) error {
	// There is one sequence of flags for each number of parallelograms.
	var creaseFlags [maxParallelogramCount]flagDecoder
	var flagCounts [maxParallelogramCount]int
	for i := range creaseFlags {
		if flagCounts[i] = s.readCount("crease flag count", len(a.order.table.vertices)); flagCounts[i] > 0 {
			creaseFlags[i] = readFlagDecoder(s)
		}
	}
	transform := readWrapTransform(s)
	mean := predictionMean{sums: s.allocateSlice[int32](int64(a.ComponentCount))}
	var candidates [maxParallelogramCount]parallelogram
	for index := range a.order.visits {
		count := a.order.collectParallelograms(s, index, &candidates)
		if s.err != nil {
			break
		}
		for _, p := range candidates[:count] {
			if flagCounts[count-1]--; flagCounts[count-1] < 0 {
				return s.failf("corrupt prediction data: no crease flag remains for value %d", index)
			}
			if !creaseFlags[count-1].decodeFlag() {
				mean.addPrediction(p, a.integers)
			}
		}
		mean.applyMean(transform, a.integers, index)
	}
	return s.err
}

// collectParallelograms stores the first parallelograms of the value at index,
// and returns their number. It searches counterclockwise from the corner at
// which the value was visited, and then clockwise if the fan is open.
func (o *valueOrder) collectParallelograms(s *stream, index int, result *[maxParallelogramCount]parallelogram) int {
	start, count, isClockwise := o.visits[index], 0, false
	for c := start; c != noCorner && count < len(result) && !s.shouldStop(); {
		if p := o.findParallelogram(c); p.precedes(index) {
			result[count] = p
			count++
		}
		if isClockwise {
			c = o.table.swingRight(c)
		} else if c = o.table.swingLeft(c); c == start {
			break
		} else if c == noCorner {
			c, isClockwise = o.table.swingRight(start), true
		}
	}
	return count
}
