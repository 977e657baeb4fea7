package vec

import "github.com/raster/raster/internal/gen/ir"

// Ints is an int32 in each lane. Arithmetic wraps around.
type Ints struct{ v *ir.Value }

// Int returns the low 32 bits of n in every lane.
func Int(n int) Ints { return Ints{emitConstant(ir.Ints, uint32(n))} }

// Add returns x + y.
func (x Ints) Add(y Ints) Ints { return x.emitFoldingZero(ir.Add, y) }

// Sub returns x - y.
func (x Ints) Sub(y Ints) Ints { return Ints{emitPure(ir.Sub, x.v, y.v)} }

// Mul returns x * y.
func (x Ints) Mul(y Ints) Ints { return Ints{emitPure(ir.Mul, x.v, y.v)} }

// And returns x & y.
func (x Ints) And(y Ints) Ints { return Ints{emitPure(ir.And, x.v, y.v)} }

// Or returns x | y.
func (x Ints) Or(y Ints) Ints { return x.emitFoldingZero(ir.Or, y) }

// Xor returns x ^ y.
func (x Ints) Xor(y Ints) Ints { return Ints{emitPure(ir.Xor, x.v, y.v)} }

// AndNot returns x &^ y.
func (x Ints) AndNot(y Ints) Ints { return Ints{emitPure(ir.AndNot, x.v, y.v)} }

// Min returns the minimum of x and y.
func (x Ints) Min(y Ints) Ints { return Ints{emitPure(ir.Min, x.v, y.v)} }

// Max returns the maximum of x and y.
func (x Ints) Max(y Ints) Ints { return Ints{emitPure(ir.Max, x.v, y.v)} }

// MinUnsigned returns the minimum of x and y, compared as uint32 values.
func (x Ints) MinUnsigned(y Ints) Ints { return Ints{emitPure(ir.MinUnsigned, x.v, y.v)} }

// Abs returns the absolute value. math.MinInt32 is unchanged.
func (x Ints) Abs() Ints { return Ints{emitPure(ir.Abs, x.v)} }

// AddSaturatedBytes adds each byte independently, saturating at 255.
func (x Ints) AddSaturatedBytes(y Ints) Ints { return Ints{emitPure(ir.AddSaturatedBytes, x.v, y.v)} }

// MulHalves multiplies each 16-bit half independently. Both halves of y must be equal, and the
// products must fit in 16 bits.
func (x Ints) MulHalves(y Ints) Ints { return Ints{emitPure(ir.MulHalves, x.v, y.v)} }

// Div255Halves returns (h + h/256) / 256 for each 16-bit half h, which must be below 0xff01.
func (x Ints) Div255Halves() Ints { return Ints{emitPure(ir.Div255Halves, x.v)} }

// ScaleHalves returns x*y/32768, rounded half up, for each 16-bit half. All operands must be below
// 32768.
func (x Ints) ScaleHalves(y Ints) Ints { return Ints{emitPure(ir.ScaleHalves, x.v, y.v)} }

// LerpHalves returns x + (y-x)*t/32768, rounded half up, for each 16-bit half. All operands must be
// below 32768, and both halves of t must be equal.
func (x Ints) LerpHalves(y, t Ints) Ints { return Ints{emitPure(ir.LerpHalves, x.v, y.v, t.v)} }

// ShiftHalvesRight shifts each 16-bit half right by n, with zero fill.
func (x Ints) ShiftHalvesRight(n int) Ints { return x.emitShiftAll(ir.ShiftHalvesRight, n, 16) }

// ShiftAllLeft returns x << n.
func (x Ints) ShiftAllLeft(n int) Ints { return x.emitShiftAll(ir.ShiftAllLeft, n, 32) }

// ShiftAllRight returns the logical shift x >> n.
func (x Ints) ShiftAllRight(n int) Ints { return x.emitShiftAll(ir.ShiftAllRight, n, 32) }

// ShiftAllRightSigned returns the arithmetic shift x >> n.
func (x Ints) ShiftAllRightSigned(n int) Ints { return x.emitShiftAll(ir.ShiftAllRightSigned, n, 32) }

func (x Ints) emitShiftAll(op *ir.Op, n, width int) Ints {
	if n < 0 || n >= width {
		ir.Failf("%s: invalid shift count %d: must be in [0, %d)", op.Name, n, width)
	}
	if x.isZero() {
		return x
	}
	return Ints{emitInstr(ir.Instr{Op: op, Args: []*ir.Value{x.v}, Imm: n}).DefineResult(ir.Ints)}
}

// ShiftLeft returns x << n, for n from 0 to 127. A count of 32 or more yields zero. For any other
// count, the lane is undefined.
func (x Ints) ShiftLeft(n Ints) Ints { return Ints{emitPure(ir.ShiftLeft, x.v, n.v)} }

// ShiftRight returns the logical shift x >> n. n is as for [Ints.ShiftLeft].
func (x Ints) ShiftRight(n Ints) Ints { return Ints{emitPure(ir.ShiftRight, x.v, n.v)} }

// ConvertToFloats returns the nearest float32.
func (x Ints) ConvertToFloats() Floats { return Floats{emitPure(ir.ConvertToFloats, x.v)} }

// AsFloats reinterprets the bits of x as floats.
func (x Ints) AsFloats() Floats { return Floats{emitPure(ir.AsFloats, x.v)} }

// FromLittleEndian converts x from little-endian to native byte order.
func (x Ints) FromLittleEndian() Ints { return Ints{emitPure(ir.FromLittleEndian, x.v)} }

// Equal returns x == y.
func (x Ints) Equal(y Ints) Mask { return Mask{emitPure(ir.Equal, x.v, y.v)} }

// Less returns x < y.
func (x Ints) Less(y Ints) Mask { return Mask{emitPure(ir.Greater, y.v, x.v)} }

// Negative returns x < 0.
func (x Ints) Negative() Mask { return Mask{emitPure(ir.Negative, x.v)} }

// Merge returns x where m is set and y elsewhere.
func (x Ints) Merge(y Ints, m Mask) Ints { return Ints{emitPure(ir.Merge, x.v, y.v, m.v)} }

// Masked returns x where m is set and zero elsewhere.
func (x Ints) Masked(m Mask) Ints { return Ints{emitPure(ir.Masked, x.v, m.v)} }

// ReduceOr returns the bitwise OR of all lanes, in every lane.
func (x Ints) ReduceOr() Ints { return Ints{emitPure(ir.ReduceOr, x.v)} }

// First returns the first lane.
func (x Ints) First() Scalar { return Scalar{emitPure(ir.First, x.v)} }

// Var returns a variable initialized to x. Only a variable can be Set.
func (x Ints) Var() Ints { return Ints{emitVariable(x.v)} }

// Set assigns y to the variable x.
func (x Ints) Set(y Ints) { emitAssign(x.v, y.v) }

// emitFoldingZero applies an operation whose identity is zero, and folds a constant zero operand. A sum may
// therefore start from Int(0) at no cost.
func (x Ints) emitFoldingZero(op *ir.Op, y Ints) Ints {
	switch {
	case x.isZero() && y.v != nil && !y.v.Mutable:
		return y
	case y.isZero() && x.v != nil && !x.v.Mutable:
		return x
	}
	return Ints{emitPure(op, x.v, y.v)}
}

func (x Ints) isZero() bool { return x.v != nil && x.v.Def.Op == ir.Constant && x.v.Def.Imm == 0 }

func emitConstant(k ir.Kind, bits uint32) *ir.Value {
	return emitInstr(ir.Instr{Op: ir.Constant, Imm: int(int32(bits))}).DefineResult(k)
}

func emitVariable(initial *ir.Value) *ir.Value {
	return emitInstr(ir.Instr{Op: ir.Variable, Args: []*ir.Value{initial}}).DefineResult(initial.Kind)
}

func emitAssign(dst, src *ir.Value) {
	emitInstr(ir.Instr{Op: ir.Assign, Args: []*ir.Value{dst, src}})
	if !dst.Mutable {
		ir.Failf("the receiver of Set is not a Var")
	}
}
