package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
)

// lerpFloats interpolates linearly from a to b by the fraction t.
func lerpFloats(a, b, t Floats) Floats { return a.Add(b.Sub(a).Mul(t)) }

// evaluatePolynomial returns c[0] + c[1]*x + c[2]*x² and so on.
func evaluatePolynomial(x Floats, c ...float32) Floats {
	sum := Float(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = sum.Mul(x).Add(Float(c[i]))
	}
	return sum
}

// computeLog2 has an error of about 1e-7, for a positive normal x. It extracts the exponent, and applies
// the series for 2·atanh to the mantissa.
func computeLog2(x Floats) Floats {
	exponent := x.AsInts().Sub(Float(math.Sqrt2 / 2).AsInts()).ShiftAllRightSigned(23)
	m, one := x.AsInts().Sub(exponent.ShiftAllLeft(23)).AsFloats(), Float(1)
	t := m.Sub(one).Div(m.Add(one))
	const c = 2 / math.Ln2
	return evaluatePolynomial(t.Mul(t), c, c/3, c/5, c/7).Mul(t).Add(exponent.ConvertToFloats())
}

// computeExp2 has a relative error of at most 3e-6, for x in [-100, 0].
func computeExp2(x Floats) Floats {
	x = x.Clamp(Float(-100), Float(0))
	integer := x.RoundToEven()
	t := x.Sub(integer).Mul(Float(math.Ln2))
	return evaluatePolynomial(t, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120).AsInts().Add(integer.ConvertToInts().ShiftAllLeft(23)).AsFloats()
}
