package checked

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// An operation executes one instruction.
type operation func(in *instr)

// operations holds the operations of package ir that access no memory, by name, and the control
// flow operations.
var operations = map[string]operation{
	"AddFloats":   newFloatOp(func(x, y float32) float32 { return x + y }),
	"SubFloats":   newFloatOp(func(x, y float32) float32 { return x - y }),
	"MulFloats":   newFloatOp(func(x, y float32) float32 { return x * y }),
	"DivFloats":   newFloatOp(func(x, y float32) float32 { return x / y }),
	"MinFloats":   newFloatOp(func(x, y float32) float32 { return selectIf(x < y, x, y) }),
	"MaxFloats":   newFloatOp(func(x, y float32) float32 { return selectIf(x > y, x, y) }),
	"Sqrt":        newMathOp(math.Sqrt),
	"Floor":       newMathOp(math.Floor),
	"RoundToEven": newMathOp(math.RoundToEven),
	"ConvertToInts": newUnaryOp(func(x int32) int32 {
		return selectIf(asFloat(x) >= -1<<31 && asFloat(x) < 1<<31, int32(asFloat(x)), poison)
	}),
	"AsInts":          (*instr).executeMove,
	"EqualFloats":     newComparisonOp(func(x, y int32) bool { return asFloat(x) == asFloat(y) }),
	"LessFloats":      newComparisonOp(func(x, y int32) bool { return asFloat(x) < asFloat(y) }),
	"LessEqualFloats": newComparisonOp(func(x, y int32) bool { return asFloat(x) <= asFloat(y) }),
	"MergeFloats":     (*instr).executeMerge,
	"ReduceMin":       func(in *instr) { in.v[0].fillLanes(asInt(slices.Min(in.v[1].asFloats()[:]))) },

	"Add":               newIntOp(func(x, y int32) int32 { return x + y }),
	"Sub":               newIntOp(func(x, y int32) int32 { return x - y }),
	"Mul":               newIntOp(func(x, y int32) int32 { return x * y }),
	"And":               newIntOp(func(x, y int32) int32 { return x & y }),
	"Or":                newIntOp(func(x, y int32) int32 { return x | y }),
	"Xor":               newIntOp(func(x, y int32) int32 { return x ^ y }),
	"AndNot":            newIntOp(func(x, y int32) int32 { return x &^ y }),
	"Min":               newIntOp(func(x, y int32) int32 { return min(x, y) }),
	"Max":               newIntOp(func(x, y int32) int32 { return max(x, y) }),
	"MinUnsigned":       newIntOp(func(x, y int32) int32 { return int32(min(uint32(x), uint32(y))) }),
	"Abs":               newUnaryOp(func(x int32) int32 { return max(x, -x) }),
	"AddSaturatedBytes": newIntOp(addSaturatedBytes),
	"MulHalves": newIntOp(func(x, y int32) int32 {
		return joinHalves(extractLowHalf(x)*extractLowHalf(y), extractHighHalf(x)*extractHighHalf(y))
	}),
	"ScaleHalves": newIntOp(func(x, y int32) int32 {
		return joinHalves((extractLowHalf(x)*extractLowHalf(y)+1<<14)>>15, (extractHighHalf(x)*extractHighHalf(y)+1<<14)>>15)
	}),
	"Div255Halves":        newUnaryOp(func(x int32) int32 { return joinHalves(extractLowHalf(x)*257>>16, extractHighHalf(x)*257>>16) }),
	"LerpHalves":          (*instr).executeLerpHalves,
	"ShiftHalvesRight":    newShiftOp(func(x int32, n int) int32 { return joinHalves(extractLowHalf(x)>>n, extractHighHalf(x)>>n) }),
	"ShiftAllLeft":        newShiftOp(func(x int32, n int) int32 { return x << n }),
	"ShiftAllRight":       newShiftOp(func(x int32, n int) int32 { return int32(uint32(x) >> n) }),
	"ShiftAllRightSigned": newShiftOp(func(x int32, n int) int32 { return x >> n }),
	"ShiftLeft":           newIntOp(func(x, n int32) int32 { return selectIf(uint32(n) < 128, x<<uint32(n), poison) }),
	"ShiftRight":          newIntOp(func(x, n int32) int32 { return selectIf(uint32(n) < 128, int32(uint32(x)>>uint32(n)), poison) }),
	"ConvertToFloats":     newUnaryOp(func(x int32) int32 { return asInt(float32(x)) }),
	"AsFloats":            (*instr).executeMove,
	"FromLittleEndian":    newUnaryOp(decodeLittleEndian),
	"Equal":               newComparisonOp(func(x, y int32) bool { return x == y }),
	"Greater":             newComparisonOp(func(x, y int32) bool { return x > y }),
	"Negative":            (*instr).executeNegative,
	"Merge":               (*instr).executeMerge,
	"Masked":              func(in *instr) { in.v[0].mergeLanes(in.v[1], new(vector), *in.s[2]) },
	"ReduceOr":            (*instr).executeReduceOr,
	"First":               func(in *instr) { *in.s[0] = int(in.v[1][0]) },

	"AndMasks":    newScalarOp(func(x, y int) int { return x & y }),
	"OrMasks":     newScalarOp(func(x, y int) int { return x | y }),
	"AndNotMasks": newScalarOp(func(x, y int) int { return x &^ y }),
	"NotMask":     newScalarOp(func(x, _ int) int { return x ^ allLanes }),
	"ToBits":      newScalarOp(func(x, _ int) int { return x }),
	"Count":       newScalarOp(func(x, _ int) int { return bits.OnesCount(uint(x)) }),

	"AddScalars":       newScalarOp(func(x, y int) int { return x + y }),
	"SubScalars":       newScalarOp(func(x, y int) int { return x - y }),
	"MulScalars":       newScalarOp(func(x, y int) int { return x * y }),
	"AndScalars":       newScalarOp(func(x, y int) int { return x & y }),
	"OrScalars":        newScalarOp(func(x, y int) int { return x | y }),
	"XorScalars":       newScalarOp(func(x, y int) int { return x ^ y }),
	"ShiftScalarLeft":  newScalarOp(func(x, n int) int { return selectIf(uint(n) < 32, x<<uint(n), poison) }),
	"ShiftScalarRight": newScalarOp(func(x, n int) int { return selectIf(uint(n) < 32, x>>uint(n), poison) }),
	"Sign":             newScalarOp(func(x, _ int) int { return boolToInt(x != 0) }),
	"TrailingZeros":    newScalarOp(func(x, _ int) int { return bits.TrailingZeros32(uint32(x)) }),
	"Broadcast":        (*instr).executeBroadcast,
	"FromBits":         newScalarOp(func(x, _ int) int { return x & allLanes }),

	"Constant":   (*instr).executeBroadcast,
	"Table":      (*instr).executeTable,
	"Move":       (*instr).executeMove,
	"MoveScalar": newScalarOp(func(x, _ int) int { return x }),

	"Return":       func(in *instr) { in.machine.result = *in.s[0] },
	"Jump":         func(in *instr) { in.machine.next = *in.s[0] },
	"JumpEqual":    newJumpOp(func(x, y int) bool { return x == y }),
	"JumpNotEqual": newJumpOp(func(x, y int) bool { return x != y }),
	"JumpLess":     newJumpOp(func(x, y int) bool { return x < y }),
	"JumpAtLeast":  newJumpOp(func(x, y int) bool { return x >= y }),
}

// HasOperation reports whether a listing may use the operation name.
func HasOperation(name string) bool {
	return operations[name] != nil || slices.Contains(accessOperations, name)
}

const allLanes = 1<<lanes - 1

func isLaneSet(mask, lane int) bool { return mask>>lane&1 != 0 }
func asFloat(x int32) float32       { return math.Float32frombits(uint32(x)) }
func asInt(x float32) int32         { return int32(math.Float32bits(x)) }
func extractLowHalf(x int32) int32  { return x & 0xffff }
func extractHighHalf(x int32) int32 { return x >> 16 & 0xffff }
func joinHalves(lo, hi int32) int32 { return lo&0xffff | hi<<16 }

func selectIf[T any](b bool, ifTrue, ifFalse T) T {
	if b {
		return ifTrue
	}
	return ifFalse
}

// These functions build an operation from a function on one lane, or on scalars.

func newUnaryOp(f func(x int32) int32) operation {
	return func(in *instr) {
		d := in.v[0]
		for i, x := range in.v[1] {
			d[i] = f(x)
		}
	}
}

func newIntOp(f func(x, y int32) int32) operation {
	return func(in *instr) {
		d, x, y := in.v[0], in.v[1], in.v[2]
		for i := range d {
			d[i] = f(x[i], y[i])
		}
	}
}

func newFloatOp(f func(x, y float32) float32) operation {
	return func(in *instr) {
		d, x, y := in.v[0].asFloats(), in.v[1].asFloats(), in.v[2].asFloats()
		for i := range d {
			d[i] = f(x[i], y[i])
		}
	}
}

func newMathOp(f func(float64) float64) operation {
	return newUnaryOp(func(x int32) int32 { return asInt(float32(f(float64(asFloat(x))))) })
}

func newShiftOp(f func(x int32, n int) int32) operation {
	return func(in *instr) {
		d, n := in.v[0], *in.s[2]
		for i, x := range in.v[1] {
			d[i] = f(x, n)
		}
	}
}

func newComparisonOp(f func(x, y int32) bool) operation {
	return func(in *instr) {
		mask, x, y := 0, in.v[1], in.v[2]
		for i := range x {
			mask |= boolToInt(f(x[i], y[i])) << i
		}
		*in.s[0] = mask
	}
}

func newScalarOp(f func(x, y int) int) operation {
	return func(in *instr) { *in.s[0] = f(*in.s[1], *in.s[2]) }
}

func newJumpOp(isTaken func(x, y int) bool) operation {
	return func(in *instr) {
		if isTaken(*in.s[0], *in.s[1]) {
			in.machine.next = *in.s[2]
		}
	}
}

func (d *vector) asFloats() *[lanes]float32 { return (*[lanes]float32)(unsafe.Pointer(d)) }

func (d *vector) fillLanes(word int32) {
	for i := range d {
		d[i] = word
	}
}

func (d *vector) mergeLanes(x, y *vector, mask int) {
	for i := range d {
		d[i] = selectIf(isLaneSet(mask, i), x[i], y[i])
	}
}

func (in *instr) executeMove()      { *in.v[0] = *in.v[1] }
func (in *instr) executeMerge()     { in.v[0].mergeLanes(in.v[1], in.v[2], *in.s[3]) }
func (in *instr) executeBroadcast() { in.v[0].fillLanes(int32(*in.s[1])) }

func (in *instr) executeTable() {
	const firstWord = 2 // after the result and the lane, which is 0
	d := in.v[0]
	for i := range d {
		d[i] = int32(*in.s[firstWord+i])
	}
}

func (in *instr) executeNegative() {
	mask := 0
	for i, x := range in.v[1] {
		mask |= boolToInt(x < 0) << i
	}
	*in.s[0] = mask
}

func (in *instr) executeReduceOr() {
	var union int32
	for _, x := range in.v[1] {
		union |= x
	}
	in.v[0].fillLanes(union)
}

func (in *instr) executeLerpHalves() {
	lerp := func(x, y, t int32) int32 { return x + ((y-x)*t+1<<14)>>15 }
	d, x, y, t := in.v[0], in.v[1], in.v[2], in.v[3]
	for i := range d {
		d[i] = joinHalves(lerp(extractLowHalf(x[i]), extractLowHalf(y[i]), extractLowHalf(t[i])), lerp(extractHighHalf(x[i]), extractHighHalf(y[i]), extractHighHalf(t[i])))
	}
}

func addSaturatedBytes(x, y int32) (sum int32) {
	for shift := 0; shift < 32; shift += 8 {
		sum |= min(x>>shift&255+y>>shift&255, 255) << shift
	}
	return sum
}

func decodeLittleEndian(x int32) int32 {
	var bytes [4]byte
	binary.NativeEndian.PutUint32(bytes[:], uint32(x))
	return int32(binary.LittleEndian.Uint32(bytes[:]))
}
