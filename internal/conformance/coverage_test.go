package conformance

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

func TestSharedEdgeIsDrawnOnce(t *testing.T) {
	q := NewRectangle(0, 0, 4, 4, 0, HalfRed)
	for range 2 {
		m := NewImage(4, 4, Black)
		MustFill(t, m, q...)
		AssertAllPixels(t, m, color.RGBA{128, 0, 0, 255})
		slices.Reverse(q[0][:])
		slices.Reverse(q[1][:])
	}
}

func TestTiledPlaneCoversEachSampleOnce(t *testing.T) {
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		for _, samples := range SampleCounts {
			for _, c := range []struct {
				cells, size int
				cell        float32
			}{{60, 3, 0.11}, {40, 30, 1}, {14, 70, 7.3}} {
				// A sample covered twice would be 128, and an uncovered one 0. Both change
				// the mean.
				grid := NewRNG(samples).JitteredGrid(c.cells, c.cell, color.RGBA{64, 0, 0, 64})
				m := NewImage(c.size, c.size, color.Transparent)
				MustDrawWith(t, r, m, &raster.Scene{Samples: samples, Objects: []raster.Object{{Mesh: grid, Blend: raster.BlendAdd}}})
				AssertAllPixels(t, m, color.RGBA{64, 0, 0, 64})
			}
		}
	})
}

func TestLaterFragmentPassesAtEqualDepth(t *testing.T) {
	for _, first := range []color.RGBA{Red, HalfRed} {
		for workers := range 5 {
			m := NewImage(300, 300, Black)
			MustDraw(t, m, &raster.Scene{Workers: workers, Objects: []raster.Object{NewQuad(300, 0.3, first), NewQuad(300, 0.3, Blue)}})
			AssertAllPixels(t, m, Blue)
		}
	}
}

func TestAnyDepthDrawsInPixelCoordinates(t *testing.T) {
	for _, z := range []float32{-5, 300, -math.MaxFloat32, math.MaxFloat32} {
		m := NewImage(4, 4, Black)
		fb := Must(raster.NewFramebuffer(m, 1))
		MustFill(t, fb, NewRectangle(0, 0, 4, 4, z, Red)...)
		AssertAllPixels(t, m, Red)
		if actual := fb.Depth().At(1, 2); actual != z {
			t.Errorf("expected depth %v, actual %v", z, actual)
		}
	}
}

func TestHugeTriangles(t *testing.T) {
	for _, s := range []float32{40000, 1e9, 1e30, math.MaxFloat32} {
		m := NewImage(8, 8, Black)
		tri := raster.Triangle{NewVertex(-s, -s, 0, Red), NewVertex(s, -s, 0, Red), NewVertex(0, s, 0, Red)}
		MustFill(t, m, tri)
		AssertAllPixels(t, m, Red)
		if spans := slices.Collect(tri.Spans(m.Rect)); len(spans) != 8 || spans[7] != (raster.Span{Y: 7, X0: 0, X1: 8}) {
			t.Errorf("at %v the spans are %v, expected 8 full rows", s, spans)
		}

		// Clipped neighbors meet without a gap, on the correct line.
		q := NewRectangle(-s, -s, s, s, 0, HalfRed)
		m = NewImage(70, 70, Black)
		MustFill(t, m, q...)
		AssertAllPixels(t, m, color.RGBA{128, 0, 0, 255})
		MustFill(t, m, q[0])
		AssertPixel(t, m, 30, 31, color.RGBA{192, 0, 0, 255}, 0)
		AssertPixel(t, m, 31, 30, color.RGBA{128, 0, 0, 255}, 0)
	}
}

func TestStats(t *testing.T) {
	visible := NewRectangle(0, 0, 4, 4, 0, Red)[0]
	list := []raster.Triangle{visible, {visible[0], visible[2], visible[1]}, {visible[0], visible[0], visible[1]}, NewRectangle(50, 0, 54, 4, 0, Blue)[0]}
	for axis := range 3 {
		for _, v := range []float32{NaN, Inf, -Inf} {
			invalid := NewRectangle(0, 0, 9, 9, -1, Blue)[0]
			invalid[1].Position[axis] = v
			list = append(list, invalid)
		}
	}
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		m, expected := NewImage(8, 8, Black), NewImage(8, 8, Black)
		stats := MustDrawWith(t, r, m, NewScene(raster.Object{Mesh: NewMesh(list...), Cull: raster.CullBack}, raster.Object{}))
		if expected := (raster.Stats{Primitives: 13, Drawn: 1, Culled: 3, Invalid: 9}); stats != expected {
			t.Errorf("actual %+v, expected %+v", stats, expected)
		}
		MustFill(t, expected, visible)
		AssertEqualImages(t, "image", m, expected)
	})
}

func TestThinTriangles(t *testing.T) {
	m := NewImage(4, 4, Black)
	MustFill(t, m, raster.Triangle{NewVertex(0.5, 0.5, 0, Red), NewVertex(1.5, 1.5, 0, Red), NewVertex(3.5, 3.5, 0, Red)})
	AssertAllPixels(t, m, Black)
	MustFill(t, m, raster.Triangle{NewVertex(1.5, 1, 0, Red), NewVertex(1.5+1.0/256, 1, 5, Red), NewVertex(1.5, 2, 9, Blue)})
	AssertPixel(t, m, 1, 1, color.RGBA{128, 0, 128, 255}, 1)
	m.Set(1, 1, Black)
	AssertAllPixels(t, m, Black)
}

func TestFarOrigin(t *testing.T) {
	rng := NewRNG(3)
	for _, offset := range []int{-3000, 100000, 1 << 22} {
		r := image.Rect(0, 0, 90, 70)
		near, far := NewImageIn(r, Black), NewImageIn(r.Add(image.Pt(offset, -offset)), Black)
		for range 30 {
			tri := rng.Triangle(r, 0, rng.Color(200))
			moved := tri
			for k := range tri {
				for axis, delta := range []int{offset, -offset} {
					moved[k].Position[axis] += float32(delta)
					tri[k].Position[axis] = moved[k].Position[axis] - float32(delta)
				}
			}
			MustFill(t, near, tri)
			MustFill(t, far, moved)
		}
		far.Rect = r
		AssertEqualImages(t, fmt.Sprint("at ", offset), far, near)
	}
}

func TestInvalidColorsClamp(t *testing.T) {
	invalid := NewRectangle(0, 0, 4, 4, 0, color.RGBA{255, 0, 0, 128})
	m := NewImage(4, 4, White)
	MustFill(t, m, invalid...)
	AssertAllPixels(t, m, color.RGBA{255, 127, 127, 255})

	straight, sixteenBit := image.NewNRGBA(m.Rect), image.NewNRGBA64(m.Rect)
	MustFill(t, straight, invalid...)
	MustFill(t, sixteenBit, invalid...)
	if a, b := straight.NRGBAAt(1, 1), sixteenBit.NRGBA64At(1, 1); a != (color.NRGBA{255, 0, 0, 128}) || b != (color.NRGBA64{0xffff, 0, 0, 0x8080}) {
		t.Errorf("pixels are %v and %v, expected red with an alpha of one half", a, b)
	}
}
