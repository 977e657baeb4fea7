package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
)

// These are the math functions available to user-defined shaders. Unlike those in math.go, they
// accept any float32.

const minNormal = 0x1p-126

// computeFullRangeExp2 has a relative error of about 2e-7. It returns zero for x < -125 and for
// NaN, and +Inf for x >= 127.5.
func computeFullRangeExp2(x Floats) Floats {
	clamped := x.Clamp(Float(-126), Float(128))
	integer := clamped.RoundToEven()
	t := clamped.Sub(integer).Mul(Float(math.Ln2))
	scale := integer.ConvertToInts().Add(Int(127)).ShiftAllLeft(23).Masked(Float(-125).LessEqual(x))
	return evaluatePolynomial(t, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720).Mul(scale.AsFloats())
}

// computeFullRangeLog2 returns -Inf unless x is a positive normal number, and 128 for +Inf.
func computeFullRangeLog2(x Floats) Floats {
	return computeLog2(x).Merge(Float(float32(math.Inf(-1))), Float(minNormal).LessEqual(x))
}

// computePow returns x to the power y. It treats a negative x as zero.
func computePow(x, y Floats) Floats {
	zero := Float(0)
	return computeFullRangeExp2(zero.Merge(computeFullRangeLog2(x).Mul(y), y.Equal(zero)))
}

// computeSin returns the sine of x + phase*π, with an error of at most 1e-6 for |x| <= 10,000.
func computeSin(x Floats, phase float32) Floats {
	x = x.Clamp(Float(-1e9), Float(1e9))
	halfPeriods := x.Mul(Float(1 / math.Pi)).Add(Float(phase)).RoundToEven()
	sign := halfPeriods.ConvertToInts().ShiftAllLeft(31)
	halfPeriods = halfPeriods.Sub(Float(phase)).Add(Float(0))
	// The coarse term of π has so few bits that its product is exact.
	const piHigh = 3.140625
	r := x.Sub(halfPeriods.Mul(Float(piHigh))).Sub(halfPeriods.Mul(Float(math.Pi-piHigh))).Clamp(Float(-1.6), Float(1.6))
	series := evaluatePolynomial(r.Mul(r), 1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800).Mul(r)
	return series.AsInts().Xor(sign).AsFloats().Clamp(Float(-1), Float(1))
}

// computeAtan2 has an error of at most 1e-6. It returns zero at the origin, and ignores the sign of a
// zero.
func computeAtan2(y, x Floats) Floats {
	zero, one := Float(0), Float(1)
	ratio := x.Abs().Min(y.Abs()).Div(x.Abs().Max(y.Abs())).Clamp(zero, one)
	// The series is expanded around π/8, which keeps its argument below 0.42.
	const tan = math.Sqrt2 - 1
	steep := Float(tan / 2).Less(ratio)
	t := ratio.Sub(Float(tan)).Div(ratio.Mul(Float(tan)).Add(one)).Merge(ratio, steep)
	angle := evaluatePolynomial(t.Mul(t), 1, -1.0/3, 1.0/5, -1.0/7, 1.0/9, -1.0/11, 1.0/13).Mul(t).Add(Float(math.Pi/8).Merge(zero, steep))
	angle = Float(math.Pi/2).Sub(angle).Merge(angle, x.Abs().Less(y.Abs()))
	angle = Float(math.Pi).Sub(angle).Merge(angle, x.Less(zero))
	return zero.Sub(angle).Merge(angle, y.Less(zero))
}

// encodeSRGB clamps the linear value x to [0, 1], and encodes it as sRGB.
func encodeSRGB(x Floats) Floats {
	x = x.Clamp(Float(0), Float(1))
	curve := computeExp2(computeLog2(x).Mul(Float(1 / 2.4))).Sub(Float(1)).Mul(Float(1.055)).Add(Float(1))
	return curve.Merge(x.Mul(Float(12.92)), Float(0.0031308).Less(x))
}

// decodeSRGB is the inverse of encodeSRGB.
func decodeSRGB(x Floats) Floats {
	x = x.Clamp(Float(0), Float(1))
	curve := computeExp2(computeLog2(x.Sub(Float(1)).Mul(Float(1 / 1.055)).Add(Float(1))).Mul(Float(2.4)))
	return curve.Merge(x.Mul(Float(1/12.92)), Float(0.04045).Less(x))
}
