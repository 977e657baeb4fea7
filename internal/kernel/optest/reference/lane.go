package reference

import (
	"math"
	"math/bits"
)

// The operands of a lane, as each type.

func (l Lane) x() int32    { return int32(l.X[l.I]) }
func (l Lane) y() int32    { return int32(l.Y[l.I]) }
func (l Lane) z() int32    { return int32(l.Z[l.I]) }
func (l Lane) fx() float32 { return math.Float32frombits(l.X[l.I]) }
func (l Lane) fy() float32 { return math.Float32frombits(l.Y[l.I]) }
func (l Lane) m() bool     { return l.z() < 0 }
func (l Lane) n() bool     { return l.y() < 0 }
func (l Lane) s() int32    { return l.getFirstLane().x() }
func (l Lane) t() int32    { return l.getFirstLane().y() }

// indexInVector returns the lane's index within its vector.
func (l Lane) indexInVector() int { return l.I % l.Width }

// getLane returns lane k of the same vector.
func (l Lane) getLane(k int) Lane {
	l.I += k - l.indexInVector()
	return l
}

func (l Lane) getFirstLane() Lane { return l.getLane(0) }

// computeMaskBits returns a bit for each lane of the vector for which f is true.
func (l Lane) computeMaskBits(f func(Lane) bool) (set uint64) {
	for k := range l.Width {
		if f(l.getLane(k)) {
			set |= 1 << k
		}
	}
	return set
}

// computeRank counts the lanes before this one in which m is set.
func (l Lane) computeRank() int {
	return bits.OnesCount64(l.computeMaskBits(Lane.m) & (1<<l.indexInVector() - 1))
}

// blockStart returns the operand index of the first lane of the lane's block.
func (l Lane) blockStart() int { return l.I - l.I%Block }

// undefinedWord matches any value.
var undefinedWord = Word{Undefined: math.MaxUint32}

func expectInt(n int32) Word { return Word{Bits: uint32(n)} }

func boolToInt(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func selectIf[T any](b bool, ifTrue, ifFalse T) T {
	if b {
		return ifTrue
	}
	return ifFalse
}

var negativeZero = math.Float32frombits(signBit)

// computeMinBits and computeMaxBits return the bits of x.Min(y) and x.Max(y).
func computeMinBits(x, y float32) int32 { return int32(math.Float32bits(selectIf(x < y, x, y))) }
func computeMaxBits(x, y float32) int32 { return int32(math.Float32bits(selectIf(x > y, x, y))) }

// newWordCase returns a case whose row has one word for each lane.
func newWordCase(name string, f func(l Lane) Word) Case {
	return Case{Name: name, SetExpected: func(l Lane) { l.Expected[l.I] = f(l) }}
}

// newIntCase returns a case whose words must match exactly. A scalar result is broadcast to every
// lane.
func newIntCase(name string, f func(l Lane) int32) Case {
	return newWordCase(name, func(l Lane) Word { return expectInt(f(l)) })
}

// newMaskCase returns a case whose words are 1 or 0.
func newMaskCase(name string, f func(l Lane) bool) Case {
	return newIntCase(name, func(l Lane) int32 { return boolToInt(f(l)) })
}

// newFloatCase returns a case for float arithmetic, in which any NaN matches any other.
func newFloatCase(name string, f func(l Lane) float32) Case {
	return newWordCase(name, func(l Lane) Word { return expectFloat(f(l)) })
}

func expectFloat(f float32) Word { return Word{Bits: math.Float32bits(f), NaN: f != f} }

// expectUnsignedZero is like expectFloat, but ignores the sign of a zero.
func expectUnsignedZero(f float64) Word {
	w := expectFloat(float32(f))
	w.Undefined = selectIf[uint32](f == 0, signBit, 0)
	return w
}

func limitToOneVector(c Case) Case {
	c.OneVector = true
	return c
}

// mapBitFields assembles a word from the results of f for each of its fields, which are size bits
// wide. f receives a function that extracts the current field from any word.
func mapBitFields(size int, f func(extract func(word int32) int32) int32) (word int32) {
	for shift := 0; shift < 32; shift += size {
		word |= f(func(w int32) int32 { return w >> shift & (1<<size - 1) }) << shift
	}
	return word
}
