package animation

import (
	"math"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
)

// The groups of values that a keyframe of a cubic spline has.
const (
	incomingTangent = iota
	keyframeValue
	outgoingTangent
	splineGroupCount
)

// readGroup returns one group of a keyframe's values. Only a cubic spline has tangents.
func readGroup(channel *asset.Channel, keyframeIndex, group int) []float32 {
	if channel.Interpolation == asset.CubicSpline {
		keyframeIndex = splineGroupCount*keyframeIndex + group
	}
	return channel.Values[keyframeIndex*channel.ComponentCount:][:channel.ComponentCount]
}

// sampleChannel sets sample to the channel's value at a time.
func sampleChannel(sample []float64, channel *asset.Channel, time float32) {
	times := channel.Times
	next := sort.Search(len(times), func(i int) bool { return !(times[i] <= time) })
	previous := max(next-1, 0)
	start := readGroup(channel, previous, keyframeValue)
	if next == 0 || next == len(times) || time == times[previous] || channel.Interpolation == asset.Step || channel.Property == asset.NodeVisibility {
		for i, value := range start {
			sample[i] = float64(value)
		}
		return
	}
	end, duration := readGroup(channel, next, keyframeValue), float64(times[next])-float64(times[previous])
	t := (float64(time) - float64(times[previous])) / duration
	switch {
	case channel.Interpolation == asset.CubicSpline:
		// These are the cubic Hermite basis functions. Tangents are per second.
		u := 1 - t
		endWeight := float64(t * t * (3 - float64(2*t)))
		startTangentWeight, endTangentWeight := duration*t*u*u, -duration*t*t*u
		startTangent, endTangent := readGroup(channel, previous, outgoingTangent), readGroup(channel, next, incomingTangent)
		for i := range sample {
			sample[i] = interpolateLinearly(start[i], end[i], endWeight) +
				float64(startTangentWeight*float64(startTangent[i])) + float64(endTangentWeight*float64(endTangent[i]))
		}
	case channel.Property == asset.NodeRotation:
		rotation := interpolateSpherically(normalizeQuaternion(start), normalizeQuaternion(end), t)
		copy(sample, rotation[:])
	default:
		for i := range sample {
			sample[i] = interpolateLinearly(start[i], end[i], t)
		}
	}
}

func interpolateLinearly(start, end float32, t float64) float64 {
	return float64(start) + float64(t*(float64(end)-float64(start)))
}

func computeLength(q mgl64.Vec4) float64 {
	return math.Sqrt(exact.Dot(q.Vec3(), q.Vec3()) + float64(q[3]*q[3]))
}

// normalizeQuaternion returns a unit quaternion. Zero becomes the identity.
func normalizeQuaternion(components []float32) (q mgl64.Vec4) {
	for i := range q {
		q[i] = float64(components[i])
	}
	length := computeLength(q)
	if length == 0 {
		return mgl64.Vec4{3: 1}
	}
	return mgl64.Vec4{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

// interpolateSpherically interpolates unit quaternions along the shorter arc.
func interpolateSpherically(start, end mgl64.Vec4, t float64) (q mgl64.Vec4) {
	// These are twice the sine and the cosine of half the angle between the quaternions.
	difference, sum, endSign := computeLength(end.Sub(start)), computeLength(end.Add(start)), 1.0
	if difference > sum {
		difference, sum, endSign = sum, difference, -1
	}
	angle := 2 * computeArctangent(difference/sum)
	startWeight, endWeight := 1-t, t
	// Below minAngle, linear interpolation has an error of less than 1e-15.
	const minAngle = 1e-5
	if angle > minAngle {
		sinAngle, _ := exact.Sincos(angle)
		sinStart, _ := exact.Sincos(float64(startWeight * angle))
		sinEnd, _ := exact.Sincos(float64(endWeight * angle))
		startWeight, endWeight = sinStart/sinAngle, sinEnd/sinAngle
	}
	for i := range q {
		q[i] = float64(startWeight*start[i]) + float64(endSign*endWeight*end[i])
	}
	return q
}

// computeArctangent returns the arctangent of x, for x from 0 to 1. math.Atan has different
// results where the compiler fuses its products and sums.
func computeArctangent(x float64) float64 {
	// After three halvings of the angle x < 0.1, so the first omitted term is below 1e-18.
	const halvingCount, lastExponent = 3, 15
	for range halvingCount {
		x /= 1 + math.Sqrt(1+float64(x*x))
	}
	series, square := 0.0, float64(x*x)
	for exponent := lastExponent; exponent > 0; exponent -= 2 {
		series = 1/float64(exponent) - float64(square*series)
	}
	return float64(x * series * (1 << halvingCount))
}
