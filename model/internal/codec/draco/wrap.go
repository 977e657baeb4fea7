package draco

import "math"

// A wrapTransform adds corrections modulo the range of the values.
type wrapTransform struct{ minValue, maxValue int32 }

func readWrapTransform(s *stream) wrapTransform {
	w := wrapTransform{int32(s.readUint(4)), int32(s.readUint(4))}
	if span := int64(w.maxValue) - int64(w.minValue); span < 0 || span >= math.MaxInt32 {
		_ = s.failf("invalid value range [%d, %d]: must contain between 1 and %d values", w.minValue, w.maxValue, math.MaxInt32)
	}
	return w
}

// applyCorrection returns the value for a prediction and a zigzag-coded correction.
func (w wrapTransform) applyCorrection(prediction, correction int32) int32 {
	value := min(max(prediction, w.minValue), w.maxValue) + decodeZigzag(correction)
	if value > w.maxValue {
		return value - (w.maxValue - w.minValue + 1)
	}
	if value < w.minValue {
		return value + (w.maxValue - w.minValue + 1)
	}
	return value
}

// applyDifference replaces the corrections of the value at index, using the
// preceding value as the prediction, or zero for the first value.
func (w wrapTransform) applyDifference(integers []int32, index, componentCount int) {
	for i := index * componentCount; i < (index+1)*componentCount; i++ {
		var prediction int32
		if index > 0 {
			prediction = integers[i-componentCount]
		}
		integers[i] = w.applyCorrection(prediction, integers[i])
	}
}

// predictDifferences predicts each value from the preceding one.
func predictDifferences(s *stream, a *encodedAttribute) error {
	transform := readWrapTransform(s)
	integers, componentCount := a.integers, a.ComponentCount
	if len(integers) > 0 {
		transform.applyDifference(integers, 0, componentCount)
	}
	for start := componentCount; start < len(integers) && !s.pollContext(); start += pollInterval {
		batch := integers[start:min(start+pollInterval, len(integers))]
		predictions := integers[start-componentCount:][:len(batch)]
		for i, correction := range batch {
			batch[i] = transform.applyCorrection(predictions[i], correction)
		}
	}
	return s.err
}
