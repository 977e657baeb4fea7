// Package exact implements vector arithmetic with bit-identical results on every
// architecture.
//
// Go may fuse a*b+c into one instruction, which rounds once instead of twice,
// unless the product is explicitly converted, as every product here is. For the same
// reason the package has its own Sincos: the compiler may fuse operations in math.Sincos.
package exact

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// IsFinite reports whether no value is NaN or infinite.
func IsFinite[T float32 | float64](values ...T) bool {
	for _, v := range values {
		if v-v != 0 {
			return false
		}
	}
	return true
}

// WidenVec converts v to float64.
func WidenVec(v mgl32.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
}

// NarrowVec rounds v to float32.
func NarrowVec(v mgl64.Vec3) mgl32.Vec3 {
	return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])}
}

// ScaleVec returns v times s.
func ScaleVec(v mgl64.Vec3, s float64) mgl64.Vec3 {
	return mgl64.Vec3{float64(v[0] * s), float64(v[1] * s), float64(v[2] * s)}
}

// Dot returns the dot product of a and b.
func Dot(a, b mgl64.Vec3) float64 {
	return float64(a[0]*b[0]) + float64(a[1]*b[1]) + float64(a[2]*b[2])
}

// Det returns a*d - b*c.
func Det(a, b, c, d float64) float64 { return float64(a*d) - float64(b*c) }

// Cross returns the cross product of a and b.
func Cross(a, b mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{Det(a[1], a[2], b[1], b[2]), Det(a[2], a[0], b[2], b[0]), Det(a[0], a[1], b[0], b[1])}
}

// Normalize returns v scaled to length 1, or the zero vector if its length is 0 or not finite.
func Normalize(v mgl64.Vec3) mgl64.Vec3 {
	n := math.Sqrt(Dot(v, v))
	if !(n > 0 && n <= math.MaxFloat64) {
		return mgl64.Vec3{}
	}
	return ScaleVec(v, 1/n)
}

// WidenMat converts m to float64.
func WidenMat(m *mgl32.Mat4) (w mgl64.Mat4) {
	for i, v := range m {
		w[i] = float64(v)
	}
	return w
}

// NarrowMat rounds m to float32.
func NarrowMat(m *mgl64.Mat4) (n mgl32.Mat4) {
	for i, v := range m {
		n[i] = float32(v)
	}
	return n
}

// MulVec returns m times v.
func MulVec(m *mgl64.Mat4, v mgl64.Vec4) (r mgl64.Vec4) {
	for i := range r {
		r[i] = MulRow(m, i, v[0], v[1], v[2], v[3])
	}
	return r
}

// MulRow returns element i of m times (x, y, z, w).
func MulRow(m *mgl64.Mat4, i int, x, y, z, w float64) float64 {
	return float64(m[i]*x) + float64(m[4+i]*y) + float64(m[8+i]*z) + float64(m[12+i]*w)
}

// MulMat returns a times b.
func MulMat(a, b *mgl64.Mat4) (r mgl64.Mat4) {
	for c := 0; c < 16; c += 4 {
		x, y, z, w := b[c], b[c+1], b[c+2], b[c+3]
		r[c], r[c+1], r[c+2], r[c+3] = MulRow(a, 0, x, y, z, w), MulRow(a, 1, x, y, z, w), MulRow(a, 2, x, y, z, w), MulRow(a, 3, x, y, z, w)
	}
	return r
}

// InvertMat returns the inverse of m, and whether it has one. Unlike mathgl's, it
// has no threshold, so it inverts a matrix of any scale.
func InvertMat(m mgl64.Mat4) (mgl64.Mat4, bool) {
	inv := mgl64.Ident4()
	for c := range 4 {
		pivot := c
		for r := c + 1; r < 4; r++ {
			if math.Abs(m[4*c+r]) > math.Abs(m[4*c+pivot]) {
				pivot = r
			}
		}
		p := m[4*c+pivot]
		if p == 0 {
			return mgl64.Mat4{}, false
		}
		factors := mgl64.Vec4(m[4*c:])
		factors[pivot] = factors[c]
		for _, a := range [...]*mgl64.Mat4{&m, &inv} {
			for k := 0; k < 16; k += 4 {
				a[k+pivot], a[k+c] = a[k+c], a[k+pivot]
				a[k+c] /= p
				for r := range 4 {
					if r != c {
						a[k+r] -= float64(factors[r] * a[k+c])
					}
				}
			}
		}
	}
	return inv, true
}

// Sincos returns the sine and cosine of x, in radians. It is accurate to about
// 1e-15 times the number of periods in x.
func Sincos(x float64) (sin, cos float64) {
	// Once this function is inlined, float64(x) keeps a product in the caller from being fused.
	x = float64(x) - float64(2*math.Pi*math.Round(x/(2*math.Pi)))
	xx := float64(x * x)
	sin, cos = 1, 1
	for n := 30.0; n > 0; n -= 2 { // Taylor series, innermost term first
		sin = 1 - float64(sin*xx)/(n*(n+1))
		cos = 1 - float64(cos*xx)/(n*(n-1))
	}
	return float64(sin * x), cos
}
