package raster_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

func TestTriangleMethods(t *testing.T) {
	front := raster.NewTriangle(mgl32.Vec2{1, 1}, mgl32.Vec2{1, 5}, mgl32.Vec2{7.5, 1}, Red)
	back := raster.Triangle{front[0], front[2], front[1]}
	if front.Area() != 13 || back.Area() != -13 || front.Bounds() != image.Rect(1, 1, 8, 5) {
		t.Errorf("areas %v and %v, bounds %v, expected 13, -13 and (1,1)-(8,5)", front.Area(), back.Area(), front.Bounds())
	}
	if actual := front.Barycentric(mgl32.Vec2{4.25, 2}); actual != (mgl32.Vec3{0.25, 0.25, 0.5}) {
		t.Errorf("the weights are %v, expected [0.25 0.25 0.5]", actual)
	}
	if actual := back.Barycentric(mgl32.Vec2{1, 9}); actual != (mgl32.Vec3{-1, 0, 2}) {
		t.Errorf("the weights outside are %v, expected [-1 0 2]", actual)
	}
	if front.Contains(mgl32.Vec2{NaN, 2}) || front.Contains(mgl32.Vec2{2, -Inf}) {
		t.Error("Contains is true for a point that is not finite, expected false")
	}
	front[1].Position[0] = NaN
	inside := mgl32.Vec2{2, 2}
	if front.Area() != 0 || !front.Bounds().Empty() || front.Contains(inside) || front.Barycentric(inside) != (mgl32.Vec3{}) ||
		len(slices.Collect(front.Spans(image.Rect(0, 0, 9, 9)))) > 0 {
		t.Errorf("a triangle with a NaN has the area %v and the bounds %v, expected 0, and no bounds, points, weights or spans", front.Area(), front.Bounds())
	}
}

func TestSpansInAClipOfAnySize(t *testing.T) {
	tri := raster.NewTriangle(mgl32.Vec2{0, 0}, mgl32.Vec2{0, 2}, mgl32.Vec2{100000, 0}, nil)
	pixels := 0
	for s := range tri.Spans(image.Rect(math.MinInt, math.MinInt, math.MaxInt, math.MaxInt)) {
		pixels += s.X1 - s.X0
	}
	if pixels < 99000 || pixels > 101000 { // Clipping moves a corner by up to 1/512 of a row.
		t.Errorf("%d pixels, expected about 100,000", pixels)
	}
}

// A triangle with no area has no spans. To list the pixels under a segment or a point, as a
// mask of used texels needs, a caller offsets its vertices by one subpixel.
func TestConservativeSpansOfSubpixelTriangles(t *testing.T) {
	const subpixel = 1.0 / 256
	for name, c := range map[string]struct {
		a, b, c  mgl32.Vec2
		expected []raster.Span
	}{
		"no area": {mgl32.Vec2{0.5, 0.5}, mgl32.Vec2{4.5, 1.5}, mgl32.Vec2{4.5, 1.5}, nil},
		"segment": {mgl32.Vec2{0.5, 0.5}, mgl32.Vec2{4.5, 1.5}, mgl32.Vec2{4.5, 1.5 + subpixel}, []raster.Span{{Y: 0, X0: 0, X1: 3}, {Y: 1, X0: 2, X1: 5}}},
		"point":   {mgl32.Vec2{2, 3}, mgl32.Vec2{2 + subpixel, 3}, mgl32.Vec2{2, 3 + subpixel}, []raster.Span{{Y: 3, X0: 2, X1: 3}}},
	} {
		actual := slices.Collect(raster.NewTriangle(c.a, c.b, c.c, nil).ConservativeSpans(image.Rect(0, 0, 8, 8)))
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s: spans = %v, expected %v", name, actual, c.expected)
		}
	}
}
