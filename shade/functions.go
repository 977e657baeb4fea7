package shade

import (
	"math"

	"github.com/raster/raster/internal/expr"
)

// Abs returns the absolute value of x.
func Abs[V Value](x V) V { return applyOp(expr.Abs, x) }

// Sign returns -1, 0 or 1.
func Sign[V Value](x V) V {
	var zero V
	return applyOp(expr.Sub, applyOp(expr.Less, zero, x), applyOp(expr.Less, x, zero))
}

// Floor rounds down.
func Floor[V Value](x V) V { return applyOp(expr.Floor, x) }

// Ceil rounds up.
func Ceil[V Value](x V) V {
	var zero V
	return applyOp(expr.Sub, zero, Floor(scaleValue(x, F(-1))))
}

// Round returns Floor(x + 0.5).
func Round[V Value](x V) V { return Floor(applyOp(expr.Add, x, splatConstant[V](0.5))) }

// Fract returns x - Floor(x).
func Fract[V Value](x V) V { return applyOp(expr.Sub, x, Floor(x)) }

// Mod returns x - y*Floor(x/y), which has the sign of y.
func Mod[V Value](x V, y Float) V {
	return applyOp(expr.Sub, x, scaleValue(Floor(applyOp(expr.Div, x, splatFloat[V](y))), y))
}

// Clamp limits x to [lo, hi]. NaN becomes lo.
func Clamp[V Value](x V, lo, hi Float) V {
	return applyOp(expr.Min, applyOp(expr.Max, x, splatFloat[V](lo)), splatFloat[V](hi))
}

// Saturate limits x to [0, 1].
func Saturate[V Value](x V) V { return Clamp(x, F(0), F(1)) }

// Mix returns a + (b-a)*t: a at 0, and b at 1.
func Mix[V Value](a, b V, t Float) V { return applyOp(expr.Mix, a, b, splatFloat[V](t)) }

// Step returns 1 where x >= edge, and otherwise 0.
func Step[V Value](edge Float, x V) V { return applyOp(expr.LessEqual, splatFloat[V](edge), x) }

// Smoothstep returns the Hermite interpolation from 0 at x = from to 1 at x = to. from may
// be greater than to.
func Smoothstep[V Value](from, to Float, x V) V {
	t := Saturate(applyOp(expr.Div, applyOp(expr.Sub, x, splatFloat[V](from)), splatFloat[V](to.Sub(from))))
	return applyOp(expr.Mul, applyOp(expr.Mul, t, t), applyOp(expr.Sub, splatConstant[V](3), scaleValue(t, F(2))))
}

// Sqrt returns the square root.
func Sqrt[V Value](x V) V { return applyOp(expr.Sqrt, x) }

// Pow returns x to the power y. If y is an integer constant from 1 to 64, it uses repeated
// multiplication. For any other y, a negative x is treated as 0.
func Pow[V Value](x V, y Float) V {
	n, known := y.node().ConstantValue()
	if !known || n < 1 || n > 64 || n != float32(int(n)) {
		return applyOp(expr.Pow, x, splatFloat[V](y))
	}
	power := splatConstant[V](1)
	for bits := int(n); bits > 0; bits >>= 1 {
		if bits&1 != 0 {
			power = applyOp(expr.Mul, power, x)
		}
		x = applyOp(expr.Mul, x, x)
	}
	return power
}

// Exp returns e to the power x.
func Exp[V Value](x V) V { return Exp2(scaleValue(x, F(math.Log2E))) }

// Exp2 returns 2 to the power x.
func Exp2[V Value](x V) V { return applyOp(expr.Exp2, x) }

// Log returns the natural logarithm, or -Inf where x is not positive.
func Log[V Value](x V) V { return scaleValue(Log2(x), F(math.Ln2)) }

// Log2 returns the logarithm to the base 2, or -Inf where x is not positive.
func Log2[V Value](x V) V { return applyOp(expr.Log2, x) }

// Sin returns the sine of x, in radians.
func Sin[V Value](x V) V { return applyOp(expr.Sin, x) }

// Cos returns the cosine of x, in radians.
func Cos[V Value](x V) V { return applyOp(expr.Cos, x) }

// Tan returns the tangent of x, in radians.
func Tan[V Value](x V) V { return applyOp(expr.Div, Sin(x), Cos(x)) }

// Asin returns the arcsine of x clamped to [-1, 1].
func Asin[V Value](x V) V { return Atan2(x, computeSineFromCosine(x)) }

// Acos returns the arccosine of x clamped to [-1, 1].
func Acos[V Value](x V) V { return Atan2(computeSineFromCosine(x), x) }

// computeSineFromCosine returns √(1 - x²).
func computeSineFromCosine[V Value](x V) V {
	one := splatConstant[V](1)
	return Sqrt(Saturate(applyOp(expr.Mul, applyOp(expr.Sub, one, x), applyOp(expr.Add, one, x))))
}

// Atan returns the arctangent.
func Atan[V Value](x V) V { return Atan2(x, splatConstant[V](1)) }

// Atan2 returns the angle of the point (x, y), from -π to π.
func Atan2[V Value](y, x V) V { return applyOp(expr.Atan2, y, x) }

// Reflect returns the direction of ray after reflection. normal must have unit length.
func Reflect(ray, normal Vec3) Vec3 { return ray.Sub(normal.Scale(ray.Dot(normal).Mul(F(2)))) }

// Refract returns the direction of ray after refraction, or zero for total internal
// reflection. ray and normal must have unit length. ratio is the index of refraction in
// front of the surface divided by that behind it.
func Refract(ray, normal Vec3, ratio Float) Vec3 {
	cosine := ray.Dot(normal)
	squared := F(1).Sub(ratio.Mul(ratio).Mul(F(1).Sub(cosine.Mul(cosine))))
	refracted := ray.Scale(ratio).Sub(normal.Scale(ratio.Mul(cosine).Add(Sqrt(squared))))
	return Select(squared.Less(F(0)), Vec3{}, refracted)
}

// ToLinear converts a color with straight alpha from sRGB to linear light. It clamps to
// [0, 1].
func ToLinear(c Vec3) Vec3 { return applyOp(expr.ToLinear, c) }

// ToSRGB is the inverse of [ToLinear]. It clamps to [0, 1].
func ToSRGB(c Vec3) Vec3 { return applyOp(expr.ToSRGB, c) }

// Unpremultiply divides the color channels of c by its alpha, and preserves the alpha.
// Where alpha is 0, the color is black.
func Unpremultiply(c Vec4) Vec4 { return c.RGB().Scale(F(1).Div(c.A().Max(F(1e-9)))).Vec4(c.A()) }

// DX returns the screen-space derivative of x, per pixel to the right. It is analytic
// rather than a finite difference, so a discontinuity such as that of Fract does not
// affect it. The derivative of a result of DX, DY, [Of] or a [ShadowMap] is treated as 0.
func DX[V Value](x V) V { return differentiateValue(x, 0) }

// DY is like [DX], per pixel downward.
func DY[V Value](x V) V { return differentiateValue(x, 1) }

// FWidth returns Abs(DX(x)) + Abs(DY(x)), which estimates the variation of x within a
// pixel.
func FWidth[V Value](x V) V { return applyOp(expr.Add, Abs(DX(x)), Abs(DY(x))) }

func differentiateValue[V Value](x V, axis int) V {
	return buildValue[V](func(k int) *expr.Node { return expr.Differentiate(listNodes(x)[k], axis) })
}
