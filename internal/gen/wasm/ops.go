package wasm

import (
	"fmt"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/simd128"
)

func (machine) LookUpEmitter(op *ir.Op) simd128.Emitter { return ir.LookUpOp(emitters, op) }

// emitters holds the pure operations that package simd128 delegates to a machine.
var emitters = map[*ir.Op]simd128.Emitter{
	ir.AddFloats: newBinaryEmitter("F32x4Add"),
	ir.SubFloats: newBinaryEmitter("F32x4Sub"),
	ir.MulFloats: newBinaryEmitter("F32x4Mul"),
	ir.DivFloats: newBinaryEmitter("F32x4Div"),
	ir.MinFloats: newVectorEmitter("{1}; {0}; F32x4Pmin"),
	ir.MaxFloats: newVectorEmitter("{1}; {0}; F32x4Pmax"),
	ir.Sqrt:      newUnaryEmitter("F32x4Sqrt"),

	ir.Floor:           newUnaryEmitter("F32x4Floor"),
	ir.RoundToEven:     newUnaryEmitter("F32x4Nearest"),
	ir.ConvertToInts:   newUnaryEmitter("I32x4TruncSatF32x4S"),
	ir.ConvertToFloats: newUnaryEmitter("F32x4ConvertI32x4S"),

	ir.Add:               newBinaryEmitter("I32x4Add"),
	ir.Sub:               newBinaryEmitter("I32x4Sub"),
	ir.Mul:               newBinaryEmitter("I32x4Mul"),
	ir.Min:               newBinaryEmitter("I32x4MinS"),
	ir.Max:               newBinaryEmitter("I32x4MaxS"),
	ir.Abs:               newUnaryEmitter("I32x4Abs"),
	ir.MinUnsigned:       newBinaryEmitter("I32x4MinU"),
	ir.AddSaturatedBytes: newBinaryEmitter("I8x16AddSatU"),
	ir.LerpHalves:        newVectorEmitter("{1}; {0}; I16x8Sub; {2}; I16x8Q15MulrSatS; {0}; I16x8Add"),
	ir.ScaleHalves:       newBinaryEmitter("I16x8Q15MulrSatS"),
	ir.MulHalves:         newBinaryEmitter("I16x8Mul"),
	ir.Div255Halves:      newVectorEmitter("{0}; I32Const $8; I16x8ShrU; {0}; I16x8Add; I32Const $8; I16x8ShrU"),

	ir.And:    newBinaryEmitter("V128And"),
	ir.Or:     newBinaryEmitter("V128Or"),
	ir.Xor:    newBinaryEmitter("V128Xor"),
	ir.AndNot: newBinaryEmitter("V128Andnot"),

	ir.ShiftAllLeft:        newUnaryEmitter("I32Const ${n}; I32x4Shl"),
	ir.ShiftAllRight:       newUnaryEmitter("I32Const ${n}; I32x4ShrU"),
	ir.ShiftHalvesRight:    newUnaryEmitter("I32Const ${n}; I16x8ShrU"),
	ir.ShiftAllRightSigned: newUnaryEmitter("I32Const ${n}; I32x4ShrS"),
	ir.ShiftLeft:           emitShiftLeft,
	ir.ShiftRight:          emitShiftRight,

	ir.EqualFloats:     newBinaryEmitter("F32x4Eq"),
	ir.LessFloats:      newBinaryEmitter("F32x4Lt"),
	ir.LessEqualFloats: newBinaryEmitter("F32x4Le"),
	ir.Equal:           newBinaryEmitter("I32x4Eq"),
	ir.Greater:         newBinaryEmitter("I32x4GtS"),
	ir.Negative:        newUnaryEmitter("I32Const $31; I32x4ShrS"),

	ir.Merge:     newVectorEmitter("{0}; {1}; {2}; V128Bitselect"),
	ir.ReduceMin: newReductionEmitter(ir.MinFloats),
	ir.ReduceOr:  newReductionEmitter(ir.Or),
	ir.First:     newScalarEmitter("{0}; I32x4ExtractLane $0, $0; I64ExtendI32S"),
	ir.Broadcast: newUnaryEmitter("I32WrapI64; I32x4Splat"),

	ir.NotMask: newUnaryEmitter("V128Not"),
	ir.ToBits:  newScalarEmitter("{0}; I32x4Bitmask; I64ExtendI32U"),
	ir.Count:   newScalarEmitter("{0}; I32x4Bitmask; I32Popcnt; I64ExtendI32U"),

	ir.AddScalars:       newScalarEmitter("{0}; {1}; I64Add"),
	ir.SubScalars:       newScalarEmitter("{0}; {1}; I64Sub"),
	ir.MulScalars:       newScalarEmitter("{0}; {1}; I64Mul"),
	ir.AndScalars:       newScalarEmitter("{0}; {1}; I64And"),
	ir.OrScalars:        newScalarEmitter("{0}; {1}; I64Or"),
	ir.XorScalars:       newScalarEmitter("{0}; {1}; I64Xor"),
	ir.ShiftScalarLeft:  newScalarEmitter("{0}; {1}; I64Shl"),
	ir.ShiftScalarRight: newScalarEmitter("{0}; {1}; I64ShrS"),
	ir.Sign:             newScalarEmitter("{0}; I64Const $0; I64Ne; I64ExtendI32U"),
	ir.TrailingZeros:    newScalarEmitter("{0}; I32WrapI64; I32Ctz; I64ExtendI32U"),

	simd128.Swizzle: newBinaryEmitter("I8x16Swizzle"),
	simd128.HasBit:  newBinaryEmitter("V128And; {1}; I32x4Eq"),
}

func newScalarEmitter(template string) simd128.Emitter {
	return simd128.NewTemplateEmitter(scalar, template+"; {d}")
}
func newVectorEmitter(template string) simd128.Emitter {
	return simd128.NewTemplateEmitter(vector, template+"; {d}")
}
func newUnaryEmitter(steps string) simd128.Emitter  { return newVectorEmitter("{0}; " + steps) }
func newBinaryEmitter(steps string) simd128.Emitter { return newVectorEmitter("{0}; {1}; " + steps) }

// LoadConstant allocates no register, and leaves the constant's placement to the engine.
func (machine) LoadConstant(_ *kernelWriter, words simd128.Words) *value {
	low, high := words.SplitHalves()
	return simd128.NewLiteral(fmt.Sprintf("V128Const $%#x, $%#x", low, high))
}

// The byte indices with which a Swizzle selects each lane, or zero.
var lane0, lane1, lane2, lane3, zero = simd128.ComputeByteIndices(0), simd128.ComputeByteIndices(1), simd128.ComputeByteIndices(2), simd128.ComputeByteIndices(3), uint32(0x80808080)

func swizzleConstant(w *kernelWriter, v *value, indices simd128.Words) *value {
	return w.ApplyOp(simd128.Swizzle, v, w.LoadConstant(indices))
}

// newReductionEmitter returns the emitter of a butterfly reduction with combine.
func newReductionEmitter(combine *ir.Op) simd128.Emitter {
	return func(w *kernelWriter, _ int, a ...*value) *value {
		pairs := w.ApplyOp(combine, a[0], swizzleConstant(w, a[0], simd128.Words{lane2, lane3, lane0, lane1}))
		return w.ApplyOp(combine, pairs, swizzleConstant(w, pairs, simd128.Words{lane1, lane0, lane3, lane2}))
	}
}

// emitPowerOfTwo returns 1<<n, or zero if the low byte of n is 32 or more. Byte k of the result is
// 1<<(n-8k) where that fits in a byte, which a Swizzle can look up.
func emitPowerOfTwo(w *kernelWriter, n *value) *value {
	inEachByte := swizzleConstant(w, n, simd128.Words{0, 0x04040404, 0x08080808, 0x0c0c0c0c})
	bitIndices := newBinaryEmitter("I8x16Sub")(w, 0, inEachByte, w.SplatConstant(0x18100800))
	return w.ApplyOp(simd128.Swizzle, w.LoadConstant(simd128.Words{0x08040201, 0x80402010}), bitIndices)
}

// emitShiftLeft multiplies, as no shift takes a count for each lane.
func emitShiftLeft(w *kernelWriter, _ int, a ...*value) *value {
	return w.ApplyOp(ir.Mul, a[0], emitPowerOfTwo(w, a[1]))
}

// emitShiftRight shifts left by 31-n in 64 bits, and then right by 31.
func emitShiftRight(w *kernelWriter, _ int, a ...*value) *value {
	factor := emitPowerOfTwo(w, w.ApplyOp(ir.Sub, w.SplatConstant(31), a[1]))
	low := newBinaryEmitter("I64x2ExtmulLowI32x4U; I32Const $31; I64x2ShrU")(w, 0, a[0], factor)
	high := newBinaryEmitter("I64x2ExtmulHighI32x4U; I32Const $31; I64x2ShrU")(w, 0, a[0], factor)
	return w.ApplyOp(ir.Or, swizzleConstant(w, low, simd128.Words{lane0, lane2, zero, zero}), swizzleConstant(w, high, simd128.Words{zero, zero, lane0, lane2}))
}
