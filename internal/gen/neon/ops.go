package neon

import (
	"math"
	"math/bits"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/simd128"
)

func (machine) LookUpEmitter(op *ir.Op) simd128.Emitter { return ir.LookUpOp(emitters, op) }

// emitters holds the pure operations that package simd128 delegates to a machine.
var emitters = map[*ir.Op]simd128.Emitter{
	ir.AddFloats: newBinaryEmitter("fadd.4s"),
	ir.SubFloats: newBinaryEmitter("fsub.4s"),
	ir.MulFloats: newBinaryEmitter("fmul.4s"),
	ir.DivFloats: newBinaryEmitter("fdiv.4s"),
	ir.MinFloats: emitMinFloats,
	ir.MaxFloats: emitMaxFloats,
	ir.Sqrt:      newUnaryEmitter("fsqrt.4s"),

	ir.Floor:           newUnaryEmitter("frintm.4s"),
	ir.RoundToEven:     newUnaryEmitter("frintn.4s"),
	ir.ConvertToInts:   newUnaryEmitter("fcvtzs.4s"),
	ir.ConvertToFloats: newUnaryEmitter("scvtf.4s"),

	ir.Add:               newBinaryEmitter("add.4s"),
	ir.Sub:               newBinaryEmitter("sub.4s"),
	ir.Mul:               newBinaryEmitter("mul.4s"),
	ir.Min:               newBinaryEmitter("smin.4s"),
	ir.Max:               newBinaryEmitter("smax.4s"),
	ir.Abs:               newUnaryEmitter("abs.4s"),
	ir.MinUnsigned:       newBinaryEmitter("umin.4s"),
	ir.AddSaturatedBytes: newBinaryEmitter("uqadd.16b"),
	ir.LerpHalves:        emitLerpHalves,
	ir.ScaleHalves:       newBinaryEmitter("sqrdmulh.8h"),
	ir.MulHalves:         newBinaryEmitter("mul.8h"),
	ir.Div255Halves:      emitDiv255Halves,

	ir.And:    newBinaryEmitter("and.16b"),
	ir.Or:     emitOr,
	ir.Xor:    newBinaryEmitter("eor.16b"),
	ir.AndNot: newBinaryEmitter("bic.16b"),

	ir.ShiftAllLeft:        newVectorEmitter("VSHL ${n}, {0}.S4, {d}.S4"),
	ir.ShiftAllRight:       newVectorEmitter("VUSHR ${n}, {0}.S4, {d}.S4"),
	ir.ShiftHalvesRight:    newVectorEmitter("VUSHR ${n}, {0}.H8, {d}.H8"),
	ir.ShiftAllRightSigned: newVectorEmitter("sshr.4s {d}, {0}, #{n}"),
	ir.ShiftLeft:           newBinaryEmitter("ushl.4s"),
	ir.ShiftRight:          emitShiftRight,

	ir.EqualFloats:     newBinaryEmitter("fcmeq.4s"),
	ir.LessFloats:      newVectorEmitter("fcmgt.4s {d}, {1}, {0}"),
	ir.LessEqualFloats: newVectorEmitter("fcmge.4s {d}, {1}, {0}"),
	ir.Equal:           newBinaryEmitter("cmeq.4s"),
	ir.Greater:         newBinaryEmitter("cmgt.4s"),
	ir.Negative:        newVectorEmitter("cmlt.4s {d}, {0}, #0"),

	ir.Merge:     newVectorEmitter("select {d}, {2}, {0}, {1}"),
	ir.ReduceMin: newVectorEmitter("fminp.4s {d}, {0}, {0}; fminp.4s {d}, {d}, {d}"),
	ir.ReduceOr:  emitReduceOr,
	ir.First:     simd128.NewTemplateEmitter(scalar, "FMOVS {0}, {d}; MOVW {d}, {d}"),
	ir.Broadcast: emitBroadcast,

	ir.NotMask: newUnaryEmitter("not.16b"),
	ir.ToBits:  emitToBits,
	ir.Count:   emitCount,

	ir.AddScalars:       newCommutativeEmitter("ADD"),
	ir.SubScalars:       newScalarBinaryEmitter("SUB"),
	ir.MulScalars:       emitMulScalars,
	ir.AndScalars:       newCommutativeEmitter("AND"),
	ir.OrScalars:        newCommutativeEmitter("ORR"),
	ir.XorScalars:       newCommutativeEmitter("EOR"),
	ir.ShiftScalarLeft:  newScalarBinaryEmitter("LSL"),
	ir.ShiftScalarRight: newScalarBinaryEmitter("ASR"),
	ir.Sign:             newScalarUnaryEmitter("CMP $0, {0}; CSET NE, {d}"),
	ir.TrailingZeros:    newScalarUnaryEmitter("RBITW {0}, {d}; CLZW {d}, {d}"),

	simd128.Swizzle: newVectorEmitter("VTBL {1}.B16, [{0}.B16], {d}.B16"),
	simd128.HasBit:  newBinaryEmitter("cmtst.4s"),
}

func newVectorEmitter(template string) simd128.Emitter {
	return simd128.NewTemplateEmitter(vector, template)
}
func newUnaryEmitter(name string) simd128.Emitter  { return newVectorEmitter(name + " {d}, {0}") }
func newBinaryEmitter(name string) simd128.Emitter { return newVectorEmitter(name + " {d}, {0}, {1}") }

// emitMinFloats uses NEON's native minimum where the result is identical: see getConstantFloat and
// isNeverSignalingNaN. It excludes a bound of 0, because that instruction orders -0 below 0.
func emitMinFloats(w *kernelWriter, _ int, a ...*value) *value {
	if bound, ok := getConstantFloat(a[1]); ok && bound != 0 && isNeverSignalingNaN(a[0]) {
		return newBinaryEmitter("fminnm.4s")(w, 0, a...)
	}
	return w.ApplyOp(ir.Merge, a[0], a[1], w.ApplyOp(ir.LessFloats, a[0], a[1]))
}

// emitMaxFloats is like emitMinFloats. NEON's maximum would return 0 for a bound of -0.
func emitMaxFloats(w *kernelWriter, _ int, a ...*value) *value {
	if bound, ok := getConstantFloat(a[1]); ok && (bound != 0 || !math.Signbit(bound)) && isNeverSignalingNaN(a[0]) {
		return newBinaryEmitter("fmaxnm.4s")(w, 0, a...)
	}
	return w.ApplyOp(ir.Merge, a[0], a[1], w.ApplyOp(ir.LessFloats, a[1], a[0]))
}

// getConstantFloat returns the float in every lane of v, if v is a uniform constant and not NaN.
func getConstantFloat(v *value) (float64, bool) {
	if v.Words == nil || *v.Words != simd128.SplatWords(v.Words[0]) {
		return 0, false
	}
	f := float64(math.Float32frombits(v.Words[0]))
	return f, !math.IsNaN(f)
}

// isNeverSignalingNaN reports whether v is guaranteed to hold no signaling NaN. NEON's minimum and
// maximum return the other operand only for a quiet NaN.
func isNeverSignalingNaN(v *value) bool {
	switch v.Op {
	case ir.AddFloats, ir.SubFloats, ir.MulFloats, ir.DivFloats, ir.Sqrt, ir.Floor, ir.RoundToEven, ir.ConvertToFloats,
		ir.MinFloats, ir.MaxFloats: // These two appear only for the native instructions, not for a Merge.
		return true
	}
	return false
}

func emitOr(w *kernelWriter, _ int, a ...*value) *value {
	return w.DefineValue(vector, "VORR {1}.B16, {0}.B16, {d}.B16", a...)
}

func emitLerpHalves(w *kernelWriter, _ int, a ...*value) *value {
	difference := newBinaryEmitter("sub.8h")(w, 0, a[1], a[0])
	return newBinaryEmitter("add.8h")(w, 0, a[0], newBinaryEmitter("sqrdmulh.8h")(w, 0, difference, a[2]))
}

func emitDiv255Halves(w *kernelWriter, _ int, a ...*value) *value {
	sum := newBinaryEmitter("add.8h")(w, 0, a[0], w.ApplyImmediate(ir.ShiftHalvesRight, 8, a[0]))
	return w.ApplyImmediate(ir.ShiftHalvesRight, 8, sum)
}

// emitShiftRight shifts left by a negative count.
func emitShiftRight(w *kernelWriter, _ int, a ...*value) *value {
	return w.ApplyOp(ir.ShiftLeft, a[0], newUnaryEmitter("neg.4s")(w, 0, a[1]))
}

func emitReduceOr(w *kernelWriter, _ int, a ...*value) *value {
	pairs := emitOr(w, 0, a[0], w.DefineValue(vector, "VREV64 {0}.S4, {d}.S4", a[0]))
	return emitOr(w, 0, pairs, w.DefineValue(vector, "VEXT $8, {0}.B16, {0}.B16, {d}.B16", pairs))
}

func emitBroadcast(w *kernelWriter, _ int, a ...*value) *value {
	return w.DefineValue(vector, "VDUP {0}, {d}.S4", ensureInRegister(w, a[0]))
}

func emitToBits(w *kernelWriter, _ int, a ...*value) *value {
	weights := w.ApplyOp(ir.And, a[0], w.LoadConstant(simd128.Words{1, 2, 4, 8}))
	return w.DefineValue(scalar, "FMOVS {0}, {d}", w.DefineValue(vector, "VADDV {0}.S4, {d}", weights))
}

// emitCount indexes a table with the mask's bits, which a Compress or an Expand has usually
// computed already.
func emitCount(w *kernelWriter, _ int, a ...*value) *value {
	return w.DefineValue(scalar, machine{}.FormatAccess(w, ir.LoadScalar, w.IndexByMask(simd128.PopCountTable, a[0])))
}

func newScalarUnaryEmitter(template string) simd128.Emitter {
	return func(w *kernelWriter, _ int, a ...*value) *value {
		return w.DefineValue(scalar, template, ensureInRegister(w, a[0]))
	}
}

// newScalarBinaryEmitter returns the emitter of an instruction whose second operand may be an immediate.
func newScalarBinaryEmitter(name string) simd128.Emitter {
	return func(w *kernelWriter, _ int, a ...*value) *value {
		return w.DefineValue(scalar, name+" {1}, {0}, {d}", ensureInRegister(w, a[0]), a[1])
	}
}

func newCommutativeEmitter(name string) simd128.Emitter {
	return func(w *kernelWriter, _ int, a ...*value) *value {
		if a[0].IsConst {
			return newScalarBinaryEmitter(name)(w, 0, a[1], a[0])
		}
		return newScalarBinaryEmitter(name)(w, 0, a...)
	}
}

func emitMulScalars(w *kernelWriter, _ int, a ...*value) *value {
	if n := uint(a[1].N); a[1].IsConst && bits.OnesCount(n) == 1 {
		return newScalarBinaryEmitter("LSL")(w, 0, a[0], w.NewConst(bits.TrailingZeros(n)))
	}
	return newScalarBinaryEmitter("MUL")(w, 0, a[0], ensureInRegister(w, a[1]))
}
