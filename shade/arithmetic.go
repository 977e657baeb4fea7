package shade

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/layout"
)

func scaleValue[V Value](v V, s Float) V { return applyOp(expr.Mul, v, splatFloat[V](s)) }

func computeDotProduct[V Value](a, b V) (sum Float) {
	for k := range a.size() {
		sum = sum.Add(selectComponent(a, k).Mul(selectComponent(b, k)))
	}
	return sum
}

func normalizeValue[V Value](v V) V {
	return scaleValue(v, F(1).Div(Sqrt(computeDotProduct(v, v).Max(F(layout.MinSquaredLength)))))
}

// Add returns x + y.
func (x Float) Add(y Float) Float { return applyOp(expr.Add, x, y) }

// Sub returns x - y.
func (x Float) Sub(y Float) Float { return applyOp(expr.Sub, x, y) }

// Mul returns x * y.
func (x Float) Mul(y Float) Float { return applyOp(expr.Mul, x, y) }

// Div returns x / y.
func (x Float) Div(y Float) Float { return applyOp(expr.Div, x, y) }

// Min returns the lesser of x and y, or y if either is NaN.
func (x Float) Min(y Float) Float { return applyOp(expr.Min, x, y) }

// Max returns the greater of x and y, or y if either is NaN.
func (x Float) Max(y Float) Float { return applyOp(expr.Max, x, y) }

// Neg returns -x.
func (x Float) Neg() Float { return scaleValue(x, F(-1)) }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return applyOp(expr.Add, v, w) }

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 { return applyOp(expr.Sub, v, w) }

// Mul returns v * w, componentwise.
func (v Vec2) Mul(w Vec2) Vec2 { return applyOp(expr.Mul, v, w) }

// Div returns v / w, componentwise.
func (v Vec2) Div(w Vec2) Vec2 { return applyOp(expr.Div, v, w) }

// Min returns the lesser of v and w, componentwise.
func (v Vec2) Min(w Vec2) Vec2 { return applyOp(expr.Min, v, w) }

// Max returns the greater of v and w, componentwise.
func (v Vec2) Max(w Vec2) Vec2 { return applyOp(expr.Max, v, w) }

// Neg returns -v.
func (v Vec2) Neg() Vec2 { return scaleValue(v, F(-1)) }

// Scale returns v times s.
func (v Vec2) Scale(s Float) Vec2 { return scaleValue(v, s) }

// Dot returns the dot product of v and w.
func (v Vec2) Dot(w Vec2) Float { return computeDotProduct(v, w) }

// Len returns the length of v.
func (v Vec2) Len() Float { return Sqrt(computeDotProduct(v, v)) }

// Normalize returns v scaled to unit length. A zero vector stays zero.
func (v Vec2) Normalize() Vec2 { return normalizeValue(v) }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return applyOp(expr.Add, v, w) }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return applyOp(expr.Sub, v, w) }

// Mul returns v * w, componentwise.
func (v Vec3) Mul(w Vec3) Vec3 { return applyOp(expr.Mul, v, w) }

// Div returns v / w, componentwise.
func (v Vec3) Div(w Vec3) Vec3 { return applyOp(expr.Div, v, w) }

// Min returns the lesser of v and w, componentwise.
func (v Vec3) Min(w Vec3) Vec3 { return applyOp(expr.Min, v, w) }

// Max returns the greater of v and w, componentwise.
func (v Vec3) Max(w Vec3) Vec3 { return applyOp(expr.Max, v, w) }

// Neg returns -v.
func (v Vec3) Neg() Vec3 { return scaleValue(v, F(-1)) }

// Scale returns v times s.
func (v Vec3) Scale(s Float) Vec3 { return scaleValue(v, s) }

// Dot returns the dot product of v and w.
func (v Vec3) Dot(w Vec3) Float { return computeDotProduct(v, w) }

// Len returns the length of v.
func (v Vec3) Len() Float { return Sqrt(computeDotProduct(v, v)) }

// Normalize returns v scaled to unit length. A zero vector stays zero.
func (v Vec3) Normalize() Vec3 { return normalizeValue(v) }

// Cross returns the cross product of v and w.
func (v Vec3) Cross(w Vec3) Vec3 {
	return buildValue[Vec3](func(k int) *expr.Node {
		i, j := (k+1)%3, (k+2)%3
		return selectComponent(v, i).Mul(selectComponent(w, j)).Sub(selectComponent(v, j).Mul(selectComponent(w, i))).node()
	})
}

// Add returns v + w.
func (v Vec4) Add(w Vec4) Vec4 { return applyOp(expr.Add, v, w) }

// Sub returns v - w.
func (v Vec4) Sub(w Vec4) Vec4 { return applyOp(expr.Sub, v, w) }

// Mul returns v * w, componentwise.
func (v Vec4) Mul(w Vec4) Vec4 { return applyOp(expr.Mul, v, w) }

// Div returns v / w, componentwise.
func (v Vec4) Div(w Vec4) Vec4 { return applyOp(expr.Div, v, w) }

// Min returns the lesser of v and w, componentwise.
func (v Vec4) Min(w Vec4) Vec4 { return applyOp(expr.Min, v, w) }

// Max returns the greater of v and w, componentwise.
func (v Vec4) Max(w Vec4) Vec4 { return applyOp(expr.Max, v, w) }

// Neg returns -v.
func (v Vec4) Neg() Vec4 { return scaleValue(v, F(-1)) }

// Scale returns v times s.
func (v Vec4) Scale(s Float) Vec4 { return scaleValue(v, s) }

// Dot returns the dot product of v and w.
func (v Vec4) Dot(w Vec4) Float { return computeDotProduct(v, w) }

// Len returns the length of v.
func (v Vec4) Len() Float { return Sqrt(computeDotProduct(v, v)) }

// Normalize returns v scaled to unit length. A zero vector stays zero.
func (v Vec4) Normalize() Vec4 { return normalizeValue(v) }
