package exact

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func newRandomMatrix(r *rand.Rand) (m mgl64.Mat4) {
	for i := range m {
		m[i] = r.NormFloat64()
	}
	return m
}

// measureMaxDifference returns the largest absolute difference between elements, or NaN.
func measureMaxDifference(a, b []float64) (d float64) {
	for i := range a {
		d = max(d, math.Abs(a[i]-b[i]))
	}
	return d
}

func TestAgreesWithMathgl(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		m, n := newRandomMatrix(r), newRandomMatrix(r)
		a, b := m.Col(0).Vec3(), n.Col(0).Vec3()
		for name, pair := range map[string][2]mgl64.Vec3{
			"ScaleVec":  {ScaleVec(a, 3), a.Mul(3)},
			"Dot":       {{Dot(a, b)}, {a.Dot(b)}},
			"Cross":     {Cross(a, b), a.Cross(b)},
			"Normalize": {Normalize(a), a.Normalize()},
			"MulVec":    {MulVec(&m, n.Col(1)).Vec3(), m.Mul4x1(n.Col(1)).Vec3()},
		} {
			if !(measureMaxDifference(pair[0][:], pair[1][:]) < 1e-12) {
				t.Fatalf("%s = %v, expected %v", name, pair[0], pair[1])
			}
		}
		if actual, expected := MulMat(&m, &n), m.Mul4(n); !(measureMaxDifference(actual[:], expected[:]) < 1e-12) {
			t.Fatalf("MulMat = %v, expected %v", actual, expected)
		}
		narrow := NarrowMat(&m)
		if actual := WidenMat(&narrow); !(measureMaxDifference(actual[:], m[:]) < 1e-6) {
			t.Fatalf("float32 round trip of %v = %v, expected an error under 1e-6", m, actual)
		}
	}
}

// x*x has a low-order bit that only a fused multiply-add preserves.
func TestProductsAreNotFused(t *testing.T) {
	for _, x := range []float64{1 + 0x1p-30, 3 + 0x1p-40} {
		m := mgl64.Mat4{0: x, 4: -x}
		for name, actual := range map[string]float64{
			"Det":    Det(x, x, x, x),
			"Dot":    Dot(mgl64.Vec3{x, x}, mgl64.Vec3{x, -x}),
			"Cross":  Cross(mgl64.Vec3{x, x}, mgl64.Vec3{x, x})[2],
			"MulVec": MulVec(&m, mgl64.Vec4{x, x})[0],
		} {
			if actual != 0 {
				t.Errorf("%s: x*x - x*x = %g, expected 0", name, actual)
			}
		}
	}
}

func TestNormalizeDegenerateVector(t *testing.T) {
	for _, v := range []mgl64.Vec3{{}, {math.NaN(), 1, 0}, {0, math.Inf(-1), 0}} {
		if actual := Normalize(v); actual != (mgl64.Vec3{}) {
			t.Errorf("Normalize(%v) = %v, expected zero", v, actual)
		}
	}
}

func TestInvert(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	matrices := []mgl64.Mat4{{1: 1, 6: 1, 11: 1, 12: 1}, mgl64.Perspective(1, 1.5, 0.1, 100)}
	for _, scale := range []float64{1e-30, 1e-7, 1, 1e30} {
		for range 20 {
			matrices = append(matrices, newRandomMatrix(r).Mul(scale))
		}
	}
	identity := mgl64.Ident4()
	for _, m := range matrices {
		inverse, ok := InvertMat(m)
		if actual := MulMat(&m, &inverse); !ok || !(measureMaxDifference(actual[:], identity[:]) < 1e-9) {
			t.Fatalf("InvertMat(%v) = %v, %t, expected the inverse and true", m, inverse, ok)
		}
	}
	if _, ok := InvertMat(mgl64.Scale3D(1, 0, 1)); ok {
		t.Error("InvertMat of a singular matrix succeeded, expected failure")
	}
}

func TestSincos(t *testing.T) {
	for x := -20.0; x < 20; x += 0.01 {
		sin, cos := Sincos(x)
		if !(measureMaxDifference([]float64{sin, cos}, []float64{math.Sin(x), math.Cos(x)}) < 1e-14) {
			t.Fatalf("Sincos(%g) = %g, %g, expected those of package math to within 1e-14", x, sin, cos)
		}
	}
}

func TestIsFinite(t *testing.T) {
	if !IsFinite[float32]() || !IsFinite(0, -math.MaxFloat64, math.SmallestNonzeroFloat64) {
		t.Error("IsFinite of finite values = false, expected true")
	}
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		if IsFinite(1, v) || IsFinite(float32(v), 1) {
			t.Errorf("IsFinite(%v) = true, expected false", v)
		}
	}
}
