package vec

import "github.com/raster/raster/internal/gen/ir"

// A Scalar is one integer, used for loop counters, array indices and block masks. It is as wide as
// a pointer, so its significant bits must fit in an int32, except in an offset into an image.
type Scalar struct{ v *ir.Value }

// Num returns n, which must fit in an int32.
func Num(n int) Scalar {
	if n != int(int32(n)) {
		ir.Failf("invalid scalar constant %d: must fit in an int32", n)
	}
	return Scalar{ir.NewConst(n)}
}

// ConstValue returns the value of x, which must be a generation-time constant: a [Num], or a sum or
// a product of constants.
func (x Scalar) ConstValue() int {
	if !x.v.IsConst {
		ir.Failf("the scalar must be a generation-time constant")
	}
	return x.v.N
}

// IsConst reports whether x is the generation-time constant n.
func (x Scalar) IsConst(n int) bool { return x.v.IsConst && x.v.N == n }

// Add returns x + y.
func (x Scalar) Add(y Scalar) Scalar {
	if x.v.IsConst && y.v.IsConst {
		return Num(x.v.N + y.v.N)
	}
	return Scalar{emitPure(ir.AddScalars, x.v, y.v)}
}

// Mul returns x * y.
func (x Scalar) Mul(y Scalar) Scalar {
	if x.v.IsConst && y.v.IsConst {
		return Num(x.v.N * y.v.N)
	}
	return Scalar{emitPure(ir.MulScalars, x.v, y.v)}
}

// Sub returns x - y.
func (x Scalar) Sub(y Scalar) Scalar { return Scalar{emitPure(ir.SubScalars, x.v, y.v)} }

// And returns x & y.
func (x Scalar) And(y Scalar) Scalar { return Scalar{emitPure(ir.AndScalars, x.v, y.v)} }

// Or returns x | y.
func (x Scalar) Or(y Scalar) Scalar { return Scalar{emitPure(ir.OrScalars, x.v, y.v)} }

// Xor returns x ^ y.
func (x Scalar) Xor(y Scalar) Scalar { return Scalar{emitPure(ir.XorScalars, x.v, y.v)} }

// AddConst returns x + n.
func (x Scalar) AddConst(n int) Scalar { return x.Add(Num(n)) }

// MulConst returns x * n.
func (x Scalar) MulConst(n int) Scalar { return x.Mul(Num(n)) }

// ShiftLeft returns x << n, for n from 0 to 31.
func (x Scalar) ShiftLeft(n Scalar) Scalar { return x.emitShift(ir.ShiftScalarLeft, n) }

// ShiftRight returns the arithmetic shift x >> n, for n from 0 to 31.
func (x Scalar) ShiftRight(n Scalar) Scalar { return x.emitShift(ir.ShiftScalarRight, n) }

func (x Scalar) emitShift(op *ir.Op, n Scalar) Scalar {
	if n.v.IsConst && (n.v.N < 0 || n.v.N > 31) {
		ir.Failf("%s: invalid shift count %d: must be in [0, 32)", op.Name, n.v.N)
	}
	if n.IsConst(0) && !x.v.Mutable {
		return x
	}
	return Scalar{emitPure(op, x.v, n.v)}
}

// Byte returns byte i of x, where byte 0 is the least significant.
func (x Scalar) Byte(i int) Scalar { return x.ShiftRight(Num(8 * i)).And(Num(255)) }

// Sign returns 0 if x is zero, and 1 otherwise.
func (x Scalar) Sign() Scalar { return Scalar{emitPure(ir.Sign, x.v)} }

// TrailingZeros returns the number of trailing zero bits of x, up to 32.
func (x Scalar) TrailingZeros() Scalar { return Scalar{emitPure(ir.TrailingZeros, x.v)} }

// Broadcast returns the low 32 bits of x in every lane.
func (x Scalar) Broadcast() Ints {
	if x.v.IsConst {
		return Int(x.v.N)
	}
	return Ints{emitPure(ir.Broadcast, x.v)}
}

// ToLaneMask returns the bits of x, starting at bit lane, as a mask.
func (x Scalar) ToLaneMask(lane Scalar) Mask {
	return Mask{emitPure(ir.FromBits, x.ShiftRight(lane).v)}
}

// Var returns a variable initialized to x. Only a variable can be Set.
func (x Scalar) Var() Scalar { return Scalar{emitVariable(x.v)} }

// Set assigns y to the variable x.
func (x Scalar) Set(y Scalar) { emitAssign(x.v, y.v) }

// Equal is true if x == y.
func (x Scalar) Equal(y Scalar) Cond { return x.newComparison(ir.IsEqual, y) }

// NotEqual is true if x != y.
func (x Scalar) NotEqual(y Scalar) Cond { return x.newComparison(ir.IsNotEqual, y) }

// Less is true if x < y.
func (x Scalar) Less(y Scalar) Cond { return x.newComparison(ir.IsLess, y) }

// AtLeast is true if x >= y.
func (x Scalar) AtLeast(y Scalar) Cond { return x.newComparison(ir.IsAtLeast, y) }

// NotZero is true if x != 0.
func (x Scalar) NotZero() Cond { return x.NotEqual(Num(0)) }

// HasAnyBit is true if x&bits != 0.
func (x Scalar) HasAnyBit(bits int) Cond { return x.And(Num(bits)).NotZero() }

func (x Scalar) newComparison(t ir.Predicate, y Scalar) Cond {
	return Cond{ir.Cond{Predicate: t, X: x.v, Y: y.v}}
}
