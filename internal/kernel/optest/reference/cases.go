package reference

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Cases lists all test cases. Package probes uses the same names.
var Cases = slices.Concat(floatCases, intCases, maskCases, scalarCases, valueCases, loadCases, storeCases, controlCases)

var floatCases = []Case{
	newFloatCase("AddFloats", func(l Lane) float32 { return l.fx() + l.fy() }),
	newFloatCase("AddFloats/never fused", func(l Lane) float32 { return float32(l.fx()*l.fy()) + l.fx() }),
	newFloatCase("SubFloats", func(l Lane) float32 { return l.fx() - l.fy() }),
	newFloatCase("MulFloats", func(l Lane) float32 { return l.fx() * l.fy() }),
	newFloatCase("DivFloats", func(l Lane) float32 { return l.fx() / l.fy() }),
	newWordCase("MinFloats", func(l Lane) Word { return selectFloat(l.fx() < l.fy(), l) }),
	newWordCase("MaxFloats", func(l Lane) Word { return selectFloat(l.fx() > l.fy(), l) }),
	newFloatCase("MinFloats/with 1", func(l Lane) float32 { return selectIf(l.fx() < 1, l.fx(), 1) }),
	newFloatCase("MaxFloats/with 0", func(l Lane) float32 { return selectIf(l.fx() > 0, l.fx(), 0) }),
	newIntCase("MinFloats/of a product", func(l Lane) int32 { return computeMinBits(l.fx()*l.fy(), 0) ^ computeMinBits(l.fx()*l.fy(), -1.5) }),
	newIntCase("MaxFloats/of a product", func(l Lane) int32 {
		return computeMaxBits(l.fx()*l.fy(), 0) + computeMaxBits(l.fx()*l.fy(), negativeZero)>>1
	}),
	newFloatCase("Sqrt", func(l Lane) float32 { return float32(math.Sqrt(float64(l.fx()))) }),
	newWordCase("Floor", func(l Lane) Word { return expectUnsignedZero(math.Floor(float64(l.fx()))) }),
	newWordCase("RoundToEven", func(l Lane) Word { return expectUnsignedZero(math.RoundToEven(float64(l.fx()))) }),
	newWordCase("ConvertToInts", func(l Lane) Word {
		return selectIf(l.fx() >= -1<<31 && l.fx() < 1<<31, expectInt(int32(l.fx())), undefinedWord)
	}),
	newWordCase("AsInts", func(l Lane) Word { return expectFloat(l.fx()) }),
	newMaskCase("EqualFloats", func(l Lane) bool { return l.fx() == l.fy() }),
	newMaskCase("LessFloats", func(l Lane) bool { return l.fx() < l.fy() }),
	newMaskCase("LessEqualFloats", func(l Lane) bool { return l.fx() <= l.fy() }),
	newWordCase("MergeFloats", func(l Lane) Word { return selectFloat(l.m(), l) }),
	newWordCase("ReduceMin", func(l Lane) Word {
		minimum := math.Inf(1)
		for k := range l.Width {
			minimum = min(minimum, float64(l.getLane(k).fx()))
		}
		return selectIf(math.IsNaN(minimum), undefinedWord, expectUnsignedZero(minimum))
	}),
}

// selectFloat returns the lane's float x if useX is set, and its float y otherwise.
func selectFloat(useX bool, l Lane) Word { return expectFloat(selectIf(useX, l.fx(), l.fy())) }

var intCases = []Case{
	newIntCase("Add", func(l Lane) int32 { return l.x() + l.y() }),
	newIntCase("Sub", func(l Lane) int32 { return l.x() - l.y() }),
	newIntCase("Mul", func(l Lane) int32 { return l.x() * l.y() }),
	newIntCase("And", func(l Lane) int32 { return l.x() & l.y() }),
	newIntCase("Or", func(l Lane) int32 { return l.x() | l.y() }),
	newIntCase("Xor", func(l Lane) int32 { return l.x() ^ l.y() }),
	newIntCase("AndNot", func(l Lane) int32 { return l.x() &^ l.y() }),
	newIntCase("AndNot/of Or", func(l Lane) int32 { return (l.x() | l.y()) &^ l.z() }),
	newIntCase("AndNot/by Xor", func(l Lane) int32 { return l.z() &^ (l.x() ^ l.y()) }),
	newIntCase("Xor/of AndNot", func(l Lane) int32 { return l.x()&^l.y() ^ l.z() }),
	newIntCase("Or/of And", func(l Lane) int32 { return l.z() | l.x()&l.y() }),
	newIntCase("Min", func(l Lane) int32 { return min(l.x(), l.y()) }),
	newIntCase("Max", func(l Lane) int32 { return max(l.x(), l.y()) }),
	newIntCase("MinUnsigned", func(l Lane) int32 { return int32(min(uint32(l.x()), uint32(l.y()))) }),
	newIntCase("Abs", func(l Lane) int32 { return selectIf(l.x() < 0, -l.x(), l.x()) }),
	newIntCase("AddSaturatedBytes", func(l Lane) int32 {
		return mapBitFields(8, func(extract func(int32) int32) int32 { return min(extract(l.x())+extract(l.y()), 255) })
	}),
	newIntCase("MulHalves", func(l Lane) int32 {
		return mapBitFields(16, func(extract func(int32) int32) int32 { return extract(l.x()) & 255 * (l.y() & 255) })
	}),
	newWordCase("Div255Halves", func(l Lane) Word {
		quotients := mapBitFields(16, func(extract func(int32) int32) int32 { return (extract(l.x()) + extract(l.x())/256) / 256 })
		return selectIf(uint16(l.x()) <= 0xff00 && uint16(l.x()>>16) <= 0xff00, expectInt(quotients), undefinedWord)
	}),
	newIntCase("ScaleHalves", func(l Lane) int32 {
		return mapBitFields(16, func(extract func(int32) int32) int32 {
			return int32(math.Floor(float64((extract(l.x())&0x7fff)*(extract(l.y())&0x7fff))/32768 + 0.5))
		})
	}),
	newIntCase("LerpHalves", func(l Lane) int32 {
		return mapBitFields(16, func(extract func(int32) int32) int32 {
			from, to, t := extract(l.x())&0x7fff, extract(l.y())&0x7fff, l.z()&0x7fff
			return from + int32(math.Floor(float64((to-from)*t)/32768+0.5))
		})
	}),
	newIntCase("ShiftHalvesRight", func(l Lane) int32 {
		return mapBitFields(16, func(extract func(int32) int32) int32 { return extract(l.x()) >> 3 })
	}),
	newIntCase("ShiftAllLeft", func(l Lane) int32 { return l.x() << 5 }),
	newIntCase("ShiftAllRight", func(l Lane) int32 { return int32(uint32(l.x()) >> 31) }),
	newIntCase("ShiftAllRightSigned", func(l Lane) int32 { return l.x() >> 9 }),
	newIntCase("ShiftAllRight/by 0", Lane.x),
	newIntCase("ShiftLeft", func(l Lane) int32 { return l.x() << (l.y() & 127) }),
	newIntCase("ShiftRight", func(l Lane) int32 { return int32(uint32(l.x()) >> (l.y() & 127)) }),
	newFloatCase("ConvertToFloats", func(l Lane) float32 { return float32(l.x()) }),
	newWordCase("AsFloats", func(l Lane) Word { return expectFloat(l.fx()) }),
	newIntCase("FromLittleEndian", func(l Lane) int32 { return int32(binary.LittleEndian.Uint32(l.Pixels[4*l.I:])) }),
	newMaskCase("Equal", func(l Lane) bool { return l.x() == l.y() }),
	newMaskCase("Greater", func(l Lane) bool { return l.x() > l.y() }),
	newMaskCase("Negative", func(l Lane) bool { return l.x() < 0 }),
	newIntCase("Merge", func(l Lane) int32 { return selectIf(l.m(), l.x(), l.y()) }),
	newIntCase("Masked", func(l Lane) int32 { return selectIf(l.m(), l.x(), 0) }),
	newIntCase("ReduceOr", func(l Lane) (union int32) {
		for k := range l.Width {
			union |= selectIf(l.getLane(k).m(), int32(1)<<(l.getLane(k).x()&31), 0)
		}
		return union
	}),
	newIntCase("First", Lane.s),
	newMaskCase("First/signed", func(l Lane) bool { return l.s() < 0 }),
}

var maskCases = []Case{
	newMaskCase("AndMasks", func(l Lane) bool { return l.m() && l.n() }),
	newMaskCase("OrMasks", func(l Lane) bool { return l.m() || l.n() }),
	newMaskCase("AndNotMasks", func(l Lane) bool { return l.m() && !l.n() }),
	newMaskCase("NotMask", func(l Lane) bool { return !l.m() }),
	newIntCase("NotMask/to Merge", func(l Lane) int32 { return selectIf(!l.m() && l.x() > l.y(), l.x(), l.y()) }),
	limitToOneVector(newIntCase("ToBits", func(l Lane) int32 { return int32(l.computeMaskBits(Lane.m)) })),
	newIntCase("Count", func(l Lane) int32 { return int32(bits.OnesCount64(l.computeMaskBits(Lane.m))) }),
}

var scalarCases = []Case{
	newIntCase("AddScalars", func(l Lane) int32 { return l.s() + l.t() }),
	newIntCase("AddScalars/known", func(l Lane) int32 { return 7 + (l.s() - 0x12345678) }),
	newIntCase("SubScalars", func(l Lane) int32 { return l.s() - l.t() }),
	newIntCase("SubScalars/known", func(l Lane) int32 { return 7 - (l.s() - 0x12345) }),
	newIntCase("MulScalars", func(l Lane) int32 { return l.s() * l.t() }),
	newIntCase("MulScalars/known", func(l Lane) int32 { return 3 * (l.s() * 16 * -5) }),
	newIntCase("AndScalars", func(l Lane) int32 { return l.s() & l.t() & -0x1235 }),
	newIntCase("OrScalars", func(l Lane) int32 { return 0x1230 | l.s() | l.t() }),
	newIntCase("XorScalars", func(l Lane) int32 { return l.s() ^ l.t() ^ 1 }),
	newIntCase("ShiftScalarLeft", func(l Lane) int32 { return l.s() << (l.t() & 31) }),
	newIntCase("ShiftScalarLeft/known", func(l Lane) int32 { return int32(3) << (l.t() & 15) << 7 }),
	newIntCase("ShiftScalarRight", func(l Lane) int32 { return l.s() >> (l.t() & 31) }),
	newIntCase("ShiftScalarRight/known", func(l Lane) int32 { return l.s() >> 31 }),
	newMaskCase("Sign", func(l Lane) bool { return l.s() != 0 }),
	newIntCase("TrailingZeros", func(l Lane) int32 { return int32(bits.TrailingZeros32(uint32(l.s()))) }),
	newIntCase("Broadcast", Lane.t),
	limitToOneVector(newMaskCase("FromBits", func(l Lane) bool { return l.s()>>(3+l.indexInVector())&1 != 0 })),
}

var valueCases = []Case{
	newIntCase("Constant", func(Lane) int32 { return -0x789abcde }),
	newFloatCase("Constant/float", func(Lane) float32 { return 0.1 }),
	newIntCase("Constant/negative zero", func(Lane) int32 { return math.MinInt32 }),
	newFloatCase("Constant/infinity", func(Lane) float32 { return float32(math.Inf(1)) }),
	limitToOneVector(newIntCase("Table", func(l Lane) int32 { return int32(l.I%Block*(l.I%Block) - 9) })),
	newIntCase("Table/lane sequence", func(l Lane) int32 { return int32(l.I) }),
	newIntCase("Variable", Lane.x),
	newIntCase("Assign", Lane.y),
	newIntCase("Assign/scalar", func(l Lane) int32 { return l.s() + l.t() }),
	newIntCase("Assign/after uses", func(l Lane) int32 { return selectIf(l.x() < 0, l.x()&l.y()^l.z(), l.x()>>8) + l.y() }),
	newIntCase("Assign/repeated expression", func(l Lane) int32 { return (1+boolToInt(l.s() < l.t()))*(l.x()^l.y()) + 2*(l.z()^l.y()) }),
}

var loadCases = []Case{
	newMaskCase("LoadScalar", func(l Lane) bool { return l.s() < 0 }),
	newIntCase("Load", Lane.y),
	limitToOneVector(newIntCase("Load/fixed", func(l Lane) int32 { return int32(l.Table[2][l.indexInVector()]) })),
	limitToOneVector(newIntCase("Load/row", func(l Lane) int32 { return int32(l.Table[l.s()&3][l.indexInVector()]) })),
	newIntCase("Load/around stores", func(l Lane) int32 { return l.x() + 2*l.y() + 2*l.z() }),
	newIntCase("Load/bytes", Lane.z),
	newIntCase("Splat", Lane.s),
	newIntCase("Splat/fixed", func(l Lane) int32 { return int32(l.Table[1][5]) }),
	newIntCase("Splat/after a store", Lane.t),
	limitToOneVector(newMaskCase("LoadBits", func(l Lane) bool { return l.X[l.blockStart()]>>(l.I%Block)&1 != 0 })),
	newIntCase("Lookup", func(l Lane) int32 { return int32(l.Table[3][l.x()&15]) }),
	limitToOneVector(newIntCase("Permute", func(l Lane) int32 { return l.getLane(int(l.x()) & (l.Width - 1)).y() })),
	newWordCase("Expand", func(l Lane) Word { return selectIf(l.m(), expectInt(l.getLane(l.computeRank()).x()), undefinedWord) }),
	newIntCase("Fetch", func(l Lane) int32 { return hashWords(l.X[l.Index[l.I]:][:4]) }),
	newIntCase("Fetch/eight", func(l Lane) int32 { return hashWords(l.Y[l.Index[l.I]:][:8]) }),
	newIntCase("Fetch/one field", func(l Lane) int32 { return int32(l.X[l.Index[l.I]+uint32(l.s()&3)+3]) }),
	limitToOneVector(newIntCase("LoadRows", func(l Lane) int32 { return int32(binary.LittleEndian.Uint32(l.Pixels[computePixelOffset(l):])) })),
	newIntCase("Prefetch", Lane.x),
}

// hashWords returns an order-dependent hash of words.
func hashWords(words []uint32) (sum int32) {
	for _, w := range words {
		sum = sum*31 + int32(w)
	}
	return sum
}

// computePixelOffset returns the byte offset from which LoadRows must read a lane's pixel.
func computePixelOffset(l Lane) int { return l.blockStart() + l.I%Block/4*RowStride + l.I%4*4 }

var storeCases = []Case{
	newWordCase("StoreScalar", func(l Lane) Word { return expectInt(selectIf(l.indexInVector() == 0, l.x(), Untouched)) }),
	newIntCase("Store", Lane.x),
	newIntCase("StoreMasked", func(l Lane) int32 { return selectIf(l.m(), l.x(), Untouched) }),
	{Name: "Compress", SetExpected: func(l Lane) {
		l.Expected[l.I] = undefinedWord
		if l.m() {
			l.Expected[l.getLane(l.computeRank()).I] = expectInt(l.x())
		}
	}},
	newIntCase("Stream", Lane.x),
	{Name: "StoreRecords", SetExpected: func(l Lane) {
		for k, field := range []int32{l.x(), l.y(), l.z(), int32(l.I)} {
			l.Expected[RecordStride*l.I+k] = expectInt(field)
		}
	}},
	{Name: "StoreRows", OneVector: true, SetExpected: func(l Lane) {
		start := 4*4*l.blockStart() + 1 + l.I%Block/4*RowStride + l.I%4*4
		for k := range 4 {
			var word [4]byte
			expected := &l.Expected[(start+k)/4]
			binary.NativeEndian.PutUint32(word[:], expected.Bits)
			word[(start+k)%4] = byte(l.x() >> (8 * k))
			expected.Bits = binary.NativeEndian.Uint32(word[:])
		}
	}},
}

var controlCases = []Case{
	newIntCase("If", func(l Lane) int32 { return selectIf(l.s() < l.t(), l.x(), l.y()) }),
	newIntCase("If/else", func(l Lane) int32 { return selectIf(l.s() == l.t(), l.x(), l.z()) }),
	newIntCase("If/each test", func(l Lane) int32 {
		s, t, anySet := l.s(), l.t(), l.computeMaskBits(Lane.m) != 0
		tests := int32(0)
		for _, isTrue := range []bool{s == t, s != t, s < t, s >= t, anySet, !anySet, s < -1, 70000 < t, s&6 != 0} {
			tests = 2*tests + boolToInt(isTrue)
		}
		return tests
	}),
	newIntCase("If/skip if inactive", func(l Lane) int32 { return selectIf(l.m(), l.x(), l.y()) }),
	newIntCase("While", func(l Lane) int32 { return l.x() + l.s()&7*l.y() }),
	newIntCase("While/nested", func(l Lane) int32 {
		sum := l.x()
		for i := range l.s() & 3 {
			for j := i; j < 4; j += 2 {
				sum = sum*3 + j + int32(l.Table[0][1])
			}
		}
		return sum
	}),
	newIntCase("While/any lane", func(l Lane) int32 { return int32(bits.Len32(uint32(l.x()))) }),
	limitToOneVector(newIntCase("While/each active", func(l Lane) int32 {
		return selectIf(l.X[l.blockStart()]>>(l.I%Block)&1 != 0, int32(l.I%Block), Untouched)
	})),
	limitToOneVector(newIntCase("ToBits/of a block", func(l Lane) int32 {
		l.Width = Block
		return int32(l.computeMaskBits(Lane.m))
	})),
}
