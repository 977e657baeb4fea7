package meshopt

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// The specification defines the results of OCTAHEDRAL, QUATERNION and COLOR to
// one unit in the last place. Within that tolerance, the order of the float32
// operations here and their rounding (ties to even) reproduce the bytes of
// meshoptimizer's WebAssembly SIMD decoder, which Node.js and browsers run.
//
// Every product that is added to something is converted explicitly, which
// prevents fused multiply-add. No input produces a NaN, whose bits would depend
// on the architecture, so elements outside the specified range also decode to
// the same bytes everywhere.

// A filterFunc transforms a sequence of complete elements in place.
type filterFunc func(elements []byte)

// selectFilter returns the filter for s.Filter and s.ByteStride.
func selectFilter(s Stream) (filterFunc, error) {
	var stride4, stride8 filterFunc
	validStrides := "4 or 8"
	switch s.Filter {
	case "", "NONE":
		return func([]byte) {}, nil
	case "EXPONENTIAL":
		return filterExponential, nil
	case "OCTAHEDRAL":
		stride4, stride8 = filterOctahedral8, filterOctahedral16
	case "COLOR":
		stride4, stride8 = filterColor8, filterColor16
	case "QUATERNION":
		stride8, validStrides = filterQuaternion, "8"
	default:
		return nil, fmt.Errorf("invalid filter %q: must be NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR", s.Filter)
	}
	switch {
	case s.ByteStride == 4 && stride4 != nil:
		return stride4, nil
	case s.ByteStride == 8:
		return stride8, nil
	}
	return nil, fmt.Errorf("invalid byteStride %d: must be %s for filter %s", s.ByteStride, validStrides, s.Filter)
}

func filterOctahedral8(elements []byte) {
	for ; len(elements) >= 4; elements = elements[4:] {
		x, y, z := unfoldOctahedron(int32(int8(elements[0])), int32(int8(elements[1])), int32(int8(elements[2])))
		scale := math.MaxInt8 / computeNonzeroLength(x, y, z)
		elements[0], elements[1], elements[2] = byte(roundProduct(x, scale)), byte(roundProduct(y, scale)), byte(roundProduct(z, scale))
	}
}

func filterOctahedral16(elements []byte) {
	for ; len(elements) >= 8; elements = elements[8:] {
		word := binary.LittleEndian.Uint64(elements)
		x, y, z := unfoldOctahedron(int32(int16(word)), int32(int16(word>>16)), int32(int16(word>>32)))
		scale := math.MaxInt16 / computeNonzeroLength(x, y, z)
		binary.LittleEndian.PutUint64(elements, packUint16x4(roundProduct(x, scale), roundProduct(y, scale), roundProduct(z, scale), uint16(word>>48)))
	}
}

// unfoldOctahedron returns the unnormalized direction of the octahedral
// coordinates (u/one, v/one). The division by one cancels in the normalization,
// so this step is exact integer arithmetic.
func unfoldOctahedron(u, v, one int32) (x, y, z float32) {
	signU, signV := u>>31, v>>31
	height := one - (u ^ signU - signU) - (v ^ signV - signV)
	fold := min(height, 0)
	return float32(u + (fold ^ signU - signU)), float32(v + (fold ^ signV - signV)), float32(height)
}

// computeNonzeroLength returns the length of a vector of integers, or 1 for the zero vector.
func computeNonzeroLength(x, y, z float32) float32 {
	squaredLength := sumSquares(x, y, z)
	if squaredLength == 0 {
		return 1
	}
	return sqrt32(squaredLength)
}

func filterQuaternion(elements []byte) {
	for ; len(elements) >= 8; elements = elements[8:] {
		word := binary.LittleEndian.Uint64(elements)
		x, y, z := float32(int16(word)), float32(int16(word>>16)), float32(int16(word>>32))
		one, maxComponentIndex := float32(int16(word>>48)|3), int(word>>48&3)
		// The components are scaled by one*sqrt(2), so the squared norm is 2*one*one.
		var w float32
		if squaredW := float32(2*one*one) - sumSquares(x, y, z); squaredW > 0 {
			w = sqrt32(squaredW)
		}
		scale := math.MaxInt16 / float32(math.Sqrt2) / one
		word = packUint16x4(roundProduct(w, scale), roundProduct(x, scale), roundProduct(y, scale), roundProduct(z, scale))
		binary.LittleEndian.PutUint64(elements, bits.RotateLeft64(word, 16*maxComponentIndex))
	}
}

func filterExponential(elements []byte) {
	for ; len(elements) >= 4; elements = elements[4:] {
		word := int32(binary.LittleEndian.Uint32(elements))
		// The specified exponents are [-100, 100]. Clamping -128 to -127 makes
		// powerOfTwo zero for both, where it would otherwise be infinite.
		exponent, mantissa := max(word>>24, -127), word<<8>>8
		powerOfTwo := math.Float32frombits(uint32(exponent+127) << 23)
		binary.LittleEndian.PutUint32(elements, math.Float32bits(powerOfTwo*float32(mantissa)))
	}
}

func filterColor8(elements []byte) {
	for ; len(elements) >= 4; elements = elements[4:] {
		r, g, b := convertYCoCg(int32(elements[0]), int32(int8(elements[1])), int32(int8(elements[2])))
		alpha, maxValue := decodeAlpha(uint16(elements[3]))
		scale := math.MaxUint8 / maxValue
		elements[0], elements[1] = byte(roundProduct(r, scale)), byte(roundProduct(g, scale))
		elements[2], elements[3] = byte(roundProduct(b, scale)), byte(roundProduct(alpha, scale))
	}
}

func filterColor16(elements []byte) {
	for ; len(elements) >= 8; elements = elements[8:] {
		word := binary.LittleEndian.Uint64(elements)
		r, g, b := convertYCoCg(int32(uint16(word)), int32(int16(word>>16)), int32(int16(word>>32)))
		alpha, maxValue := decodeAlpha(uint16(word >> 48))
		scale := math.MaxUint16 / maxValue
		binary.LittleEndian.PutUint64(elements, packUint16x4(roundProduct(r, scale), roundProduct(g, scale), roundProduct(b, scale), roundProduct(alpha, scale)))
	}
}

func convertYCoCg(y, co, cg int32) (r, g, b float32) {
	return float32(y + co - cg), float32(y + cg), float32(y - co - cg)
}

// decodeAlpha splits the fourth component of a COLOR element, whose highest set
// bit gives the bit depth K, into a K-bit alpha and the maximum K-bit value.
func decodeAlpha(component uint16) (alpha, maxValue float32) {
	mask := int32(1)<<bits.Len16(component|1) - 1
	return float32(int32(component)<<1&mask | int32(component)&1), float32(mask)
}

// roundProduct returns the low 16 bits of value*scale, rounded to the nearest
// integer with ties to even. This holds for magnitudes below 2^22, which only
// elements outside the specified range exceed.
func roundProduct(value, scale float32) uint16 {
	// The unit in the last place of this sum is 1, so its mantissa ends with the integer.
	const roundingBias = 3 << 22
	return uint16(math.Float32bits(float32(value*scale) + roundingBias))
}

func sumSquares(x, y, z float32) float32 { return float32(x*x) + (float32(y*y) + float32(z*z)) }

// sqrt32 is correctly rounded on every architecture.
func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func packUint16x4(a, b, c, d uint16) uint64 {
	return uint64(a) | uint64(b)<<16 | uint64(c)<<32 | uint64(d)<<48
}
