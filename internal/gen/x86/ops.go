package x86

import (
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/raster/raster/internal/gen/ir"
)

type (
	// An emitter emits the instructions that compute an operation's result into d.
	emitter     func(x *assemblyWriter, d operand.Op, imm int, a ...*value)
	instruction func(*asm, ...operand.Op)
	asm         = build.Context
)

// emitters holds the pure operations that need instructions.
var emitters = map[*ir.Op]emitter{
	ir.AddFloats: newSingleInstructionEmitter((*asm).VADDPS),
	ir.SubFloats: newSingleInstructionEmitter((*asm).VSUBPS),
	ir.MulFloats: newSingleInstructionEmitter((*asm).VMULPS),
	ir.DivFloats: newSingleInstructionEmitter((*asm).VDIVPS),
	ir.MinFloats: newSingleInstructionEmitter((*asm).VMINPS),
	ir.MaxFloats: newSingleInstructionEmitter((*asm).VMAXPS),
	ir.Sqrt:      newSingleInstructionEmitter((*asm).VSQRTPS),

	ir.Floor:           newRoundingEmitter(9),
	ir.RoundToEven:     newRoundingEmitter(8),
	ir.ConvertToInts:   newSingleInstructionEmitter((*asm).VCVTTPS2DQ),
	ir.ConvertToFloats: newSingleInstructionEmitter((*asm).VCVTDQ2PS),

	ir.Add:               newSingleInstructionEmitter((*asm).VPADDD),
	ir.Sub:               newSingleInstructionEmitter((*asm).VPSUBD),
	ir.Mul:               newSingleInstructionEmitter((*asm).VPMULLD),
	ir.Min:               newSingleInstructionEmitter((*asm).VPMINSD),
	ir.Max:               newSingleInstructionEmitter((*asm).VPMAXSD),
	ir.Abs:               newSingleInstructionEmitter((*asm).VPABSD),
	ir.MinUnsigned:       newSingleInstructionEmitter((*asm).VPMINUD),
	ir.AddSaturatedBytes: newSingleInstructionEmitter((*asm).VPADDUSB),
	ir.LerpHalves:        (*assemblyWriter).emitLerpHalves,
	ir.ScaleHalves:       newSingleInstructionEmitter((*asm).VPMULHRSW),
	ir.MulHalves:         newSingleInstructionEmitter((*asm).VPMULLW),
	ir.Div255Halves:      (*assemblyWriter).emitDiv255Halves,

	ir.And:    selectByISA(newSingleInstructionEmitter((*asm).VPANDD), newThreeOperandEmitter((*asm).VPAND)),
	ir.Or:     orEmitter,
	ir.Xor:    selectByISA(newSingleInstructionEmitter((*asm).VPXORD), newThreeOperandEmitter((*asm).VPXOR)),
	ir.AndNot: swapOperands(selectByISA(newSingleInstructionEmitter((*asm).VPANDND), newThreeOperandEmitter((*asm).VPANDN))),

	ir.ShiftAllLeft:        newImmediateEmitter((*asm).VPSLLD),
	ir.ShiftAllRight:       newImmediateEmitter((*asm).VPSRLD),
	ir.ShiftHalvesRight:    newImmediateEmitter((*asm).VPSRLW),
	ir.ShiftAllRightSigned: newImmediateEmitter((*asm).VPSRAD),
	ir.ShiftLeft:           newSingleInstructionEmitter((*asm).VPSLLVD),
	ir.ShiftRight:          newSingleInstructionEmitter((*asm).VPSRLVD),

	ir.EqualFloats:     newSingleInstructionEmitter(comparisons[ir.EqualFloats]),
	ir.LessFloats:      newSingleInstructionEmitter(comparisons[ir.LessFloats]),
	ir.LessEqualFloats: newSingleInstructionEmitter(comparisons[ir.LessEqualFloats]),
	ir.Equal:           newSingleInstructionEmitter(comparisons[ir.Equal]),
	ir.Greater:         newSingleInstructionEmitter(comparisons[ir.Greater]),
	ir.Negative:        (*assemblyWriter).emitNegative,

	ir.MergeFloats: (*assemblyWriter).emitMerge,
	ir.Merge:       (*assemblyWriter).emitMerge,
	ir.Masked:      (*assemblyWriter).emitMasked,

	ir.ReduceMin: newReductionEmitter(newSingleInstructionEmitter((*asm).VMINPS)),
	ir.ReduceOr:  newReductionEmitter(orEmitter),
	ir.First:     (*assemblyWriter).emitFirst,
	ir.Broadcast: (*assemblyWriter).emitBroadcast,

	ir.AndMasks:    selectByISA(newThreeOperandEmitter((*asm).KANDW), newThreeOperandEmitter((*asm).VPAND)),
	ir.OrMasks:     selectByISA(newThreeOperandEmitter((*asm).KORW), newThreeOperandEmitter((*asm).VPOR)),
	ir.AndNotMasks: swapOperands(selectByISA(newThreeOperandEmitter((*asm).KANDNW), newThreeOperandEmitter((*asm).VPANDN))),
	ir.NotMask:     (*assemblyWriter).emitNot,
	ir.ToBits:      (*assemblyWriter).emitToBits,
	ir.Count:       (*assemblyWriter).emitCount,
	ir.FromBits:    (*assemblyWriter).emitFromBits,

	ir.AddScalars:       (*assemblyWriter).emitAddScalars,
	ir.SubScalars:       newInPlaceEmitter((*asm).SUBQ),
	ir.MulScalars:       (*assemblyWriter).emitMulScalars,
	ir.AndScalars:       newInPlaceEmitter((*asm).ANDQ),
	ir.OrScalars:        newInPlaceEmitter((*asm).ORQ),
	ir.XorScalars:       newInPlaceEmitter((*asm).XORQ),
	ir.ShiftScalarLeft:  newShiftEmitter((*asm).SHLQ, (*asm).SHLXQ),
	ir.ShiftScalarRight: newShiftEmitter(func(c *asm, o ...operand.Op) { c.SARQ(o[0], o[1]) }, (*asm).SARXQ),

	ir.Sign:          (*assemblyWriter).emitSign,
	ir.TrailingZeros: (*assemblyWriter).emitTrailingZeros,
}

var orEmitter = selectByISA(newSingleInstructionEmitter((*asm).VPORD), newThreeOperandEmitter((*asm).VPOR))

// newSingleInstructionEmitter returns the emitter of one instruction. Go's assembler takes the operands in
// reverse order.
func newSingleInstructionEmitter(f instruction) emitter {
	return func(x *assemblyWriter, d operand.Op, _ int, a ...*value) {
		if len(a) == 1 {
			f(x.Context, a[0].reg, d)
		} else {
			f(x.Context, a[1].reg, a[0].reg, d)
		}
	}
}

func newThreeOperandEmitter(f func(*asm, operand.Op, operand.Op, operand.Op)) emitter {
	return newSingleInstructionEmitter(func(c *asm, o ...operand.Op) { f(c, o[0], o[1], o[2]) })
}

func newImmediateEmitter(f instruction) emitter {
	return func(x *assemblyWriter, d operand.Op, imm int, a ...*value) {
		f(x.Context, operand.U8(imm), a[0].reg, d)
	}
}

func swapOperands(e emitter) emitter {
	return func(x *assemblyWriter, d operand.Op, imm int, a ...*value) { e(x, d, imm, a[1], a[0]) }
}

func selectByISA(avx512, avx2 emitter) emitter {
	return func(x *assemblyWriter, d operand.Op, imm int, a ...*value) {
		if x.isAVX512 {
			avx512(x, d, imm, a...)
		} else {
			avx2(x, d, imm, a...)
		}
	}
}

// comparisons holds the instructions that accept, in AVX-512, a mask of the lanes to compare.
var comparisons = map[*ir.Op]instruction{
	ir.EqualFloats:     newFloatComparison(0x00),
	ir.LessFloats:      newFloatComparison(0x11),
	ir.LessEqualFloats: newFloatComparison(0x12),
	ir.Equal:           (*asm).VPCMPEQD,
	ir.Greater:         (*asm).VPCMPGTD,
}

func newFloatComparison(predicate operand.U8) instruction {
	return func(c *asm, o ...operand.Op) { c.VCMPPS(append([]operand.Op{predicate}, o...)...) }
}

func newRoundingEmitter(mode operand.U8) emitter {
	return func(x *assemblyWriter, d operand.Op, _ int, a ...*value) {
		if x.isAVX512 {
			x.VRNDSCALEPS(mode, a[0].reg, d)
		} else {
			x.VROUNDPS(mode, a[0].reg, d)
		}
	}
}

// newReductionEmitter returns the emitter of a butterfly reduction with combine.
func newReductionEmitter(combine emitter) emitter {
	return func(x *assemblyWriter, d operand.Op, _ int, a ...*value) {
		v := a[0]
		for distance := x.laneCount / 2; distance > 0; distance /= 2 {
			partner := x.defineValue(v.kind)
			x.VPERMD(v.reg, x.loadPerLane(0, func(i int) int { return i ^ distance }).reg, partner.reg)
			combined := x.defineValue(v.kind)
			combine(x, combined.reg, 0, v, partner)
			v = combined
		}
		x.VMOVAPS(v.reg, d)
	}
}

func (x *assemblyWriter) emitNegative(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.VPMOVD2M(a[0].reg, d)
	} else {
		x.VPSRAD(operand.U8(31), a[0].reg, d)
	}
}

func (x *assemblyWriter) emitMerge(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.VPBLENDMD(a[0].reg, a[1].reg, a[2].reg, d)
	} else {
		x.VBLENDVPS(getSignRegister(a[2]), a[0].reg, a[1].reg, d)
	}
}

func (x *assemblyWriter) emitMasked(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.VMOVDQA32_Z(a[0].reg, a[1].reg, d)
	} else {
		x.VPAND(a[0].reg, a[1].reg, d)
	}
}

func (x *assemblyWriter) emitLerpHalves(d operand.Op, _ int, a ...*value) {
	if a[0].isZero {
		x.VPMULHRSW(a[2].reg, a[1].reg, d)
		return
	}
	difference, step := x.newVector(), x.newVector()
	x.VPSUBW(a[0].reg, a[1].reg, difference)
	x.VPMULHRSW(a[2].reg, difference, step)
	x.VPADDW(a[0].reg, step, d)
}

func (x *assemblyWriter) emitDiv255Halves(d operand.Op, _ int, a ...*value) {
	x.VPMULHUW(x.loadInteger(0x01010101).reg, a[0].reg, d)
}

func (x *assemblyWriter) emitNot(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.KNOTW(a[0].reg, d)
	} else {
		x.VPXOR(x.loadInteger(-1).reg, a[0].reg, d)
	}
}

func (x *assemblyWriter) emitFirst(d operand.Op, _ int, a ...*value) {
	x.VMOVD(getLow128(a[0].reg), getLow32(d))
	x.MOVLQSX(getLow32(d), d)
}

func (x *assemblyWriter) emitBroadcast(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.VPBROADCASTD(getLow32(x.toRegister(a[0])), d)
		return
	}
	x.VMOVD(getLow32(x.toRegister(a[0])), getLow128(d))
	x.VPBROADCASTD(getLow128(d), d)
}

func (x *assemblyWriter) emitToBits(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.KMOVW(a[0].reg, getLow32(d))
	} else {
		x.VMOVMSKPS(getSignRegister(a[0]), getLow32(d))
	}
}

// getMaskBits returns a register with the result of ToBits on m.
func (x *assemblyWriter) getMaskBits(m *value) reg.Register {
	return x.reuseOrEmit(ir.ToBits.Name, 0, []*value{m}, func() *value {
		bits := x.defineValue(ir.Scalar)
		x.emitToBits(bits.reg, 0, m)
		return bits
	}).reg
}

func (x *assemblyWriter) emitCount(d operand.Op, _ int, a ...*value) {
	x.POPCNTL(getLow32(x.getMaskBits(a[0])), getLow32(d))
}

func (x *assemblyWriter) emitFromBits(d operand.Op, _ int, a ...*value) {
	if x.isAVX512 {
		x.KMOVW(getLow32(x.toRegister(a[0])), d)
		return
	}
	bits := x.GP64()
	x.MOVBQZX(x.toRegister(a[0]).(reg.GP).As8(), bits)
	x.VPMOVSXBD(x.getTableRowAddress("masks", bits), d)
}

func newInPlaceEmitter(f func(*asm, operand.Op, operand.Op)) emitter {
	return func(x *assemblyWriter, d operand.Op, _ int, a ...*value) {
		x.MOVQ(x.toOperand(a[0]), d)
		f(x.Context, x.toOperand(a[1]), d)
	}
}

func newShiftEmitter(constantShift instruction, variableShift func(*asm, operand.Op, operand.Op, operand.Op)) emitter {
	return func(x *assemblyWriter, d operand.Op, _ int, a ...*value) {
		if a[1].isConst {
			x.MOVQ(x.toOperand(a[0]), d)
			constantShift(x.Context, operand.U8(a[1].n), d)
		} else {
			variableShift(x.Context, a[1].reg, x.toRegister(a[0]), d)
		}
	}
}

func (x *assemblyWriter) emitAddScalars(d operand.Op, _ int, a ...*value) {
	if a[1].isConst {
		x.LEAQ(operand.Mem{Base: a[0].reg, Disp: a[1].n}, d)
	} else {
		x.LEAQ(operand.Mem{Base: x.toRegister(a[0]), Index: a[1].reg, Scale: 1}, d)
	}
}

func (x *assemblyWriter) emitMulScalars(d operand.Op, _ int, a ...*value) {
	switch n := uint(a[1].n); {
	case !a[1].isConst:
		x.MOVQ(x.toOperand(a[0]), d)
		x.IMULQ(a[1].reg, d)
	case bits.OnesCount(n) == 1:
		x.MOVQ(a[0].reg, d)
		x.SHLQ(operand.U8(bits.TrailingZeros(n)), d)
	default:
		x.IMUL3Q(x.toOperand(a[1]), a[0].reg, d)
	}
}

func (x *assemblyWriter) emitSign(d operand.Op, _ int, a ...*value) {
	one := x.toRegister(newConst(1))
	x.MOVQ(x.toOperand(a[0]), d)
	x.TESTQ(d, d)
	x.CMOVQNE(one, d)
}

func (x *assemblyWriter) emitTrailingZeros(d operand.Op, _ int, a ...*value) {
	x.TZCNTL(getLow32(x.toRegister(a[0])), getLow32(d))
}
