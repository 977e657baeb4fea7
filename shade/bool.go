package shade

import "github.com/raster/raster/internal/expr"

// A Bool is true or false at every fragment. Its zero value is false.
type Bool struct{ value Float }

// Less returns x < y. Like the other comparisons, it is false if either is NaN.
func (x Float) Less(y Float) Bool { return Bool{applyOp(expr.Less, x, y)} }

// LessEqual returns x <= y.
func (x Float) LessEqual(y Float) Bool { return Bool{applyOp(expr.LessEqual, x, y)} }

// Greater returns x > y.
func (x Float) Greater(y Float) Bool { return y.Less(x) }

// GreaterEqual returns x >= y.
func (x Float) GreaterEqual(y Float) Bool { return y.LessEqual(x) }

// Equal returns x == y.
func (x Float) Equal(y Float) Bool { return Bool{applyOp(expr.Equal, x, y)} }

// And returns b && c.
func (b Bool) And(c Bool) Bool { return Bool{b.value.Mul(c.value)} }

// Or returns b || c.
func (b Bool) Or(c Bool) Bool { return Bool{b.value.Max(c.value)} }

// Not returns !b.
func (b Bool) Not() Bool { return Bool{F(1).Sub(b.value)} }

// Float returns 1 where b is true, and otherwise 0.
func (b Bool) Float() Float { return b.value }

// Select returns yes where b is true, and otherwise no. Both are evaluated for every
// fragment.
func Select[V Value](b Bool, yes, no V) V {
	return applyOp(expr.Select, splatFloat[V](b.value), yes, no)
}
