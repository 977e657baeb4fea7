package shade_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/shade"
)

func TestVectorMethodsAreComponentwise(t *testing.T) {
	p, q := mgl32.Vec4{2, -4, 5, 6}, mgl32.Vec4{1, 8, -2, 3}
	a, b := shade.Uniform4(&p), shade.Uniform4(&q)
	a2, b2, a3, b3 := a.XY(), b.XY(), a.XYZ(), b.XYZ()
	pairs := func(v, w shade.Vec2) shade.Vec4 { return shade.XYZ(v.X(), v.Y(), w.X()).Vec4(w.Y()) }
	for name, c := range map[string]struct {
		actual   shade.Vec4
		expected mgl32.Vec4
	}{
		"Vec2 Min and Max":       {pairs(a2.Min(b2), a2.Max(b2)), mgl32.Vec4{1, -4, 2, 8}},
		"Vec2 Neg and Normalize": {pairs(a2.Neg(), a2.Normalize()), mgl32.Vec4{-2, 4, 0.4472136, -0.8944272}},
		"Vec3 Div and Vec4 Dot":  {a3.Div(b3).Vec4(a.Dot(b)), mgl32.Vec4{2, -0.5, -2.5, -22}},
		"Vec3 Min and Vec4 Len":  {a3.Min(b3).Vec4(a.Len()), mgl32.Vec4{1, -4, -2, 9}},
		"Vec3 Max":               {a3.Max(b3).Vec4(a.W()), mgl32.Vec4{2, 8, 5, 6}},
		"Vec4 Sub":               {a.Sub(b), mgl32.Vec4{1, -12, 7, 3}},
		"Vec4 Div":               {a.Div(b), mgl32.Vec4{2, -0.5, -2.5, 2}},
		"Vec4 Min":               {a.Min(b), mgl32.Vec4{1, -4, -2, 3}},
		"Vec4 Max":               {a.Max(b), mgl32.Vec4{2, 8, 5, 6}},
		"Vec4 Neg":               {a.Neg(), mgl32.Vec4{-2, 4, -5, -6}},
		"Vec4 Normalize":         {a.Normalize(), p.Mul(1.0 / 9)},
	} {
		if actual := evaluateExpression(t, newQuadScene(), c.actual)[convertIndexToPixel(0)]; !isNear(actual, c.expected, 1e-6) {
			t.Errorf("%s: actual %v, expected %v", name, actual, c.expected)
		}
	}
}
