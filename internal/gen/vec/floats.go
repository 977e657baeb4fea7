package vec

import (
	"math"

	"github.com/raster/raster/internal/gen/ir"
)

// Floats is a float32 in each lane. Arithmetic follows IEEE 754, rounded after each operation.
// Targets differ in the sign and the payload of a NaN result.
type Floats struct{ v *ir.Value }

// Float returns f in every lane.
func Float(f float32) Floats { return Floats{emitConstant(ir.Floats, math.Float32bits(f))} }

// FloatInf returns +Inf in every lane.
func FloatInf() Floats { return Float(float32(math.Inf(1))) }

// Add returns x + y.
func (x Floats) Add(y Floats) Floats { return Floats{emitPure(ir.AddFloats, x.v, y.v)} }

// Sub returns x - y.
func (x Floats) Sub(y Floats) Floats { return Floats{emitPure(ir.SubFloats, x.v, y.v)} }

// Mul returns x * y.
func (x Floats) Mul(y Floats) Floats { return Floats{emitPure(ir.MulFloats, x.v, y.v)} }

// Div returns x / y.
func (x Floats) Div(y Floats) Floats { return Floats{emitPure(ir.DivFloats, x.v, y.v)} }

// Min returns x where x < y, and y elsewhere, including where either is NaN and where both are
// zeros. That is a comparison and a selection, which every instruction set computes identically. It
// is one instruction on x86 and in WebAssembly (pmin), and two on NEON, whose native minimum
// differs for zeros and for signaling NaNs.
func (x Floats) Min(y Floats) Floats { return Floats{emitPure(ir.MinFloats, x.v, y.v)} }

// Max returns x where x > y, and y elsewhere. See [Floats.Min].
func (x Floats) Max(y Floats) Floats { return Floats{emitPure(ir.MaxFloats, x.v, y.v)} }

// Clamp limits x to [lo, hi]. It returns lo where x is NaN.
func (x Floats) Clamp(lo, hi Floats) Floats { return x.Max(lo).Min(hi) }

// Abs clears the sign.
func (x Floats) Abs() Floats { return x.AsInts().And(Int(math.MaxInt32)).AsFloats() }

// Sqrt returns the square root.
func (x Floats) Sqrt() Floats { return Floats{emitPure(ir.Sqrt, x.v)} }

// Floor rounds down. Targets differ in the sign of a zero result.
func (x Floats) Floor() Floats { return Floats{emitPure(ir.Floor, x.v)} }

// RoundToEven returns the nearest integer. Targets differ in the sign of a zero result.
func (x Floats) RoundToEven() Floats { return Floats{emitPure(ir.RoundToEven, x.v)} }

// ConvertToInts truncates x. Targets differ on overflow, so clamp first.
func (x Floats) ConvertToInts() Ints { return Ints{emitPure(ir.ConvertToInts, x.v)} }

// AsInts returns the bits of x.
func (x Floats) AsInts() Ints { return Ints{emitPure(ir.AsInts, x.v)} }

// Equal returns x == y, which is false where either is NaN.
func (x Floats) Equal(y Floats) Mask { return Mask{emitPure(ir.EqualFloats, x.v, y.v)} }

// Less returns x < y, which is false where either is NaN.
func (x Floats) Less(y Floats) Mask { return Mask{emitPure(ir.LessFloats, x.v, y.v)} }

// LessEqual returns x <= y, which is false where either is NaN.
func (x Floats) LessEqual(y Floats) Mask { return Mask{emitPure(ir.LessEqualFloats, x.v, y.v)} }

// Merge returns x where m is set and y elsewhere.
func (x Floats) Merge(y Floats, m Mask) Floats {
	return Floats{emitPure(ir.MergeFloats, x.v, y.v, m.v)}
}

// ReduceMin returns the minimum of all lanes, in every lane. No lane may be NaN, and the sign of a
// zero result is unspecified.
func (x Floats) ReduceMin() Floats { return Floats{emitPure(ir.ReduceMin, x.v)} }

// Var returns a variable initialized to x. Only a variable can be Set.
func (x Floats) Var() Floats { return Floats{emitVariable(x.v)} }

// Set assigns y to the variable x.
func (x Floats) Set(y Floats) { emitAssign(x.v, y.v) }
