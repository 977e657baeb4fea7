package conformance

import (
	"image"
	"image/color"
	"math"
	"math/big"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

// overlapsPixel clips the triangle to pixel in rational arithmetic, and reports whether the
// result has a nonzero area.
func (o *referenceTriangle) overlapsPixel(pixel image.Point) bool {
	type point [2]*big.Rat
	var polygon []point
	for k := range 3 {
		polygon = append(polygon, point{big.NewRat(o.x[k], 256), big.NewRat(o.y[k], 256)})
	}
	subtract := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
	multiply := func(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
	for _, border := range []struct{ axis, at, inside int }{{0, pixel.X, 1}, {0, pixel.X + 1, -1}, {1, pixel.Y, 1}, {1, pixel.Y + 1, -1}} {
		var clipped []point
		for i, a := range polygon {
			b, at := polygon[(i+1)%len(polygon)], big.NewRat(int64(border.at), 1)
			from, to := subtract(a[border.axis], at), subtract(b[border.axis], at)
			if from.Sign()*border.inside >= 0 {
				clipped = append(clipped, a)
			}
			if from.Sign()*to.Sign() < 0 {
				fraction := new(big.Rat).Quo(from, subtract(from, to))
				clipped = append(clipped, point{subtract(a[0], multiply(fraction, subtract(a[0], b[0]))), subtract(a[1], multiply(fraction, subtract(a[1], b[1])))})
			}
		}
		polygon = clipped
	}
	area := new(big.Rat)
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		area.Add(area, subtract(multiply(a[0], b[1]), multiply(a[1], b[0])))
	}
	return area.Sign() != 0
}

func drawConservativeSpans(tri raster.Triangle, r image.Rectangle) *image.RGBA {
	m := NewImageIn(r, Black)
	for s := range tri.ConservativeSpans(r) {
		ForEachPixel(image.Rect(s.X0, s.Y, s.X1, s.Y+1), func(x, y int) { m.SetRGBA(x, y, White) })
	}
	return m
}

func TestConservativeCoverageIsExact(t *testing.T) {
	rng, r := NewRNG(1), image.Rect(-3, -2, 4, 4)
	for range IterationCount(600) {
		tri := rng.Triangle(r, 0, White)
		reference, expected := newReferenceTriangle(tri[:]), NewImageIn(r, Black)
		ForEachPixel(r, func(x, y int) {
			if reference.overlapsPixel(image.Pt(x, y)) {
				expected.SetRGBA(x, y, White)
			}
		})
		AssertEqualImages(t, "the spans", drawConservativeSpans(tri, r), expected)
		drawn := NewImageIn(r, Black)
		MustDraw(t, drawn, NewScene(raster.Object{Mesh: NewMesh(tri), Conservative: true}))
		AssertEqualImages(t, "the drawing", drawn, expected)
	}
}

// A triangle that extends beyond the guard band is clipped into subtriangles, and exactly
// one of them draws each pixel.
func TestConservativeSubtrianglesDoNotOverlap(t *testing.T) {
	rng, r := NewRNG(2), image.Rect(5, -70, 150, 70)
	for range IterationCount(200) {
		tri := rng.Triangle(r, 0, color.RGBA{100, 100, 100, 0})
		if rng.OneIn(2) {
			tri[rng.IntBelow(3)].Position = mgl32.Vec3{rng.FloatIn(-1e6, 1e6), rng.FloatIn(-1e6, 1e6), 0}
		}
		actual, expected := NewImageIn(r, Black), drawConservativeSpans(tri, r)
		scene := NewScene(raster.Object{Mesh: NewMesh(tri), Conservative: true, Blend: raster.BlendAdd})
		scene.Samples = SampleCounts[rng.IntBelow(5)]
		MustDraw(t, actual, scene)
		ForEachPixel(r, func(x, y int) {
			gray := expected.RGBAAt(x, y).R / 255 * 100
			AssertPixel(t, actual, x, y, color.RGBA{gray, gray, gray, 255}, 0)
		})
	}
}

func TestConservativeWeightsAreClamped(t *testing.T) {
	rng, r := NewRNG(3), image.Rect(0, 0, 20, 20)
	sum := raster.ShaderFunc(raster.InputBarycentric, func(f raster.Fragment) mgl32.Vec4 {
		b := f.Barycentric
		return mgl32.Vec4{b[0] + b[1] + b[2], min(b[0], b[1], b[2])}
	})
	coveredCount := 0
	for range IterationCount(200) {
		sums, minWeights := raster.NewPlane(r), raster.NewPlane(r)
		scene := NewScene(raster.Object{Mesh: NewMesh(rng.Triangle(r, 0, White)), Conservative: true})
		picks := Must(raster.Measure(t.Context(), scene, raster.Output{Shader: sum, Planes: []*raster.Plane{sums, minWeights}}))
		for i := range sums.Pix {
			if _, _, ok := picks.At(i%r.Dx(), i/r.Dx()); !ok {
				continue
			}
			if coveredCount++; !(math.Abs(float64(sums.Pix[i])-1) <= 1e-6 && minWeights.Pix[i] >= 0) {
				t.Fatalf("the sum of the weights is %v and their minimum %v, expected 1 and >= 0", sums.Pix[i], minWeights.Pix[i])
			}
		}
	}
	if coveredCount < 100 {
		t.Errorf("%d pixels were covered, expected at least 100", coveredCount)
	}
}

func TestConservativeWireframeIsBlendedOnce(t *testing.T) {
	translucent := color.RGBA{128, 128, 128, 128}
	m, texture := image.NewRGBA(image.Rect(0, 0, 64, 64)), Must(raster.NewTexture(NewImage(1, 1, translucent)))
	tri := raster.NewTriangle(mgl32.Vec2{5, 5}, mgl32.Vec2{50, 5}, mgl32.Vec2{5, 50}, White)
	MustDraw(t, m, NewScene(raster.Object{Mesh: NewMesh(tri), Shader: texture, Wireframe: true, Conservative: true, Width: 4}))
	AssertPixel(t, m, 20, 5, translucent, 0)
	ForEachPixel(m.Rect, func(x, y int) {
		if m.RGBAAt(x, y).A != 0 {
			AssertPixel(t, m, x, y, translucent, 0)
		}
	})
}
