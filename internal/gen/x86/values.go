package x86

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/raster/raster/internal/gen/ir"
)

// A value is the storage of an ir.Value.
type value struct {
	kind          ir.Kind
	reg           reg.Register // a virtual register
	isConst       bool         // a scalar with the constant value n, and no register
	n             int
	mutable       bool
	isZero        bool                    // a vector that is known to be zero
	bitwise       *bitwiseExpr            // see fuseTernary
	signs         *value                  // see getSignRegister
	maskedCompare func(d, m reg.Register) // see fuseMaskedCompare
}

func newConst(n int) *value { return &value{kind: ir.Scalar, isConst: true, n: n} }

func (x *assemblyWriter) resolveValue(v *ir.Value) *value {
	if v.IsConst {
		return newConst(v.N)
	}
	return x.values[v]
}

func (x *assemblyWriter) newVector() reg.VecVirtual {
	x.hasVectors = true
	if x.isAVX512 {
		return x.ZMM()
	}
	return x.YMM()
}

func (x *assemblyWriter) defineValue(k ir.Kind) *value {
	switch {
	case k == ir.Scalar:
		return &value{kind: k, reg: x.GP64()}
	case k == ir.Mask && x.isAVX512:
		return &value{kind: k, reg: x.K()}
	}
	return &value{kind: k, reg: x.newVector()}
}

// toOperand returns v as a register or an immediate.
func (*assemblyWriter) toOperand(v *value) operand.Op {
	if v.isConst {
		return operand.I32(v.n)
	}
	return v.reg
}

// toRegister returns v in a register.
func (x *assemblyWriter) toRegister(v *value) reg.Register {
	if v.isConst {
		return x.newVariable(v).reg
	}
	return v.reg
}

func getLow32(r operand.Op) reg.Register  { return r.(reg.GP).As32() }
func getLow128(r operand.Op) reg.Register { return r.(reg.Vec).AsX() }
func getLow256(r operand.Op) reg.Register { return r.(reg.Vec).AsY() }

func (x *assemblyWriter) newVariable(initial *value) *value {
	d := x.defineValue(initial.kind)
	d.mutable = true
	x.emitAssign(d, initial)
	return d
}

func (x *assemblyWriter) emitAssign(dst, src *value) {
	if dst.kind == ir.Scalar {
		x.MOVQ(x.toOperand(src), dst.reg)
	} else {
		x.VMOVAPS(src.reg, dst.reg)
	}
}

// reinterpretValue reinterprets v as a value of kind k. It emits a copy only if v is mutable.
func (x *assemblyWriter) reinterpretValue(k ir.Kind, v *value) *value {
	if v.mutable {
		v = x.newVariable(v)
	}
	return &value{kind: k, reg: v.reg, isConst: v.isConst, n: v.n}
}

// applyOp emits a pure operation.
func (x *assemblyWriter) applyOp(op *ir.Op, imm int, args ...*value) *value {
	if op == ir.AsInts || op == ir.AsFloats || op == ir.FromLittleEndian {
		return x.reinterpretValue(op.Result, args[0])
	}
	return x.reuseOrEmit(op.Name, imm, args, func() *value { return x.emitPureOp(op, imm, args) })
}

// emitPureOp emits a pure operation that needs instructions.
func (x *assemblyWriter) emitPureOp(op *ir.Op, imm int, args []*value) *value {
	d := x.defineValue(op.Result)
	if !x.isAVX512 || !x.fuseTernary(d, op, args) && !x.fuseMaskedCompare(d, op, args) {
		ir.LookUpOp(emitters, op)(x, d.reg, imm, args...)
	}
	if !x.isAVX512 && op.Result == ir.Mask {
		d.signs = x.computeSigns(op, args)
	}
	return d
}

// getSignRegister returns a register whose lanes have the sign bits of the mask m. Blends and tests read
// only those bits, so AVX2 can usually omit the shift that fills the other bits.
func getSignRegister(m *value) reg.Register { return cmp.Or(m.signs, m).reg }

// computeSigns returns the sign bits of a new mask, if they are cheaper to compute than the mask.
func (x *assemblyWriter) computeSigns(op *ir.Op, args []*value) *value {
	switch {
	case op == ir.Negative && !args[0].mutable:
		return args[0]
	case args[0].kind != ir.Mask || !slices.ContainsFunc(args, func(m *value) bool { return m.signs != nil }):
		return nil
	}
	d, signs := x.defineValue(ir.Mask), slices.Clone(args)
	for i, m := range args {
		signs[i] = cmp.Or(m.signs, m)
	}
	emitters[op](x, d.reg, 0, signs...)
	return d
}

// A bitwiseExpr is a bitwise operation on immutable values.
type bitwiseExpr struct {
	f    func(a, b uint8) uint8
	a, b *value
}

var truthFunctions = map[*ir.Op]func(a, b uint8) uint8{
	ir.And:    func(a, b uint8) uint8 { return a & b },
	ir.Or:     func(a, b uint8) uint8 { return a | b },
	ir.Xor:    func(a, b uint8) uint8 { return a ^ b },
	ir.AndNot: func(a, b uint8) uint8 { return a &^ b },
}

// fuseTernary fuses a bitwise operation with the one that defined its operand into one AVX-512
// instruction, and reports whether it succeeded. The inner operation is then usually dead code.
func (x *assemblyWriter) fuseTernary(d *value, op *ir.Op, args []*value) bool {
	f := truthFunctions[op]
	if f == nil {
		return false
	}
	const first, second, third = 0xf0, 0xcc, 0xaa // the operands' columns in the truth table
	for i, arg := range args {
		if inner := arg.bitwise; inner != nil {
			columns := [2]uint8{third, third}
			columns[i] = inner.f(first, second)
			x.VMOVAPS(inner.a.reg, d.reg)
			x.VPTERNLOGD(operand.U8(f(columns[0], columns[1])), args[1-i].reg, inner.b.reg, d.reg)
			return true
		}
	}
	if !args[0].mutable && !args[1].mutable {
		d.bitwise = &bitwiseExpr{f, args[0], args[1]}
	}
	return false
}

// fuseMaskedCompare fuses a comparison and an AND of its result into one AVX-512 instruction, and
// reports whether it succeeded. The unmasked comparison is then usually dead code.
func (x *assemblyWriter) fuseMaskedCompare(d *value, op *ir.Op, args []*value) bool {
	if c, ok := comparisons[op]; ok && !args[0].mutable && !args[1].mutable {
		d.maskedCompare = func(d, m reg.Register) { c(x.Context, args[1].reg, args[0].reg, m, d) }
	}
	if op != ir.AndMasks {
		return false
	}
	for i, arg := range slices.Backward(args) {
		if arg.maskedCompare != nil {
			arg.maskedCompare(d.reg, args[1-i].reg)
			return true
		}
	}
	return false
}
