package raster_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

func TestSharedEdgeHasNoSeamWithMSAA(t *testing.T) {
	q := NewRectangle(0, 0, 4, 4, 0, White)
	for _, samples := range SampleCounts {
		m := NewImage(4, 4, Black)
		MustDraw(t, m, &raster.Scene{Samples: samples, Objects: []raster.Object{{Mesh: NewMesh(q...)}}})
		AssertAllPixels(t, m, White)

		for _, kind := range ImageKinds {
			m := kind.New(image.Rect(0, 0, 4, 4))
			fb := Must(raster.NewFramebuffer(m, samples))
			fb.Clear(color.Transparent)
			MustFill(t, fb, q[0])
			MustFill(t, fb, q[1])
			if actual, expected := m.At(2, 2), m.ColorModel().Convert(White); actual != expected {
				t.Errorf("%s, %d samples: the diagonal is %v, expected %v", kind.Name, samples, actual, expected)
			}
		}
	}
}

func TestOneCallEqualsMany(t *testing.T) {
	for seed := range IterationCount(20) {
		rng, r := NewRNG(seed), image.Rect(-5, 3, 130, 77)
		var list []raster.Triangle
		for range 40 {
			tri := rng.Triangle(r, 0, Black)
			for k := range tri {
				tri[k].Position[2], tri[k].Color = rng.FloatIn(0, 1), rng.Color(255)
			}
			list = append(list, tri)
		}
		once, many := NewImageIn(r, Blue), NewImageIn(r, Blue)
		samples := SampleCounts[seed%5]
		MustFill(t, Must(raster.NewFramebuffer(once, samples)), list...)
		fb := Must(raster.NewFramebuffer(many, samples))
		for i := range list {
			MustFill(t, fb, list[len(list)-1-i])
		}
		AssertEqualImages(t, fmt.Sprint("seed ", seed), many, once)
	}
}

func TestImageWritesBetweenDraws(t *testing.T) {
	left, right := NewRectangle(0, 0, 0.5, 2, 0, White), NewRectangle(0.5, 0, 1, 2, 1, Black)
	m := NewImage(1, 2, Red)
	fb := Must(raster.NewFramebuffer(m, 4))
	MustFill(t, fb, left...)
	m.Set(0, 0, Blue)
	MustFill(t, fb, right...)
	AssertPixel(t, m, 0, 0, color.RGBA{0, 0, 128, 255}, 0)
	AssertPixel(t, m, 0, 1, color.RGBA{128, 128, 128, 255}, 0)
	if z := fb.Depth().At(0, 0); z != 0 {
		t.Errorf("after a write to the image, the depth is %v, expected 0", z)
	}

	// Framebuffer.Set overwrites the samples even if the pixel already has that color.
	fb.Set(0, 1, m.At(0, 1))
	MustFill(t, fb, right...)
	AssertPixel(t, m, 0, 1, color.RGBA{64, 64, 64, 255}, 0)
}

func TestClearAndResetDropAllState(t *testing.T) {
	rng := NewRNG(5)
	fb := Must(raster.NewFramebuffer(NewImage(1, 1, Black), 4))
	for i, r := range []image.Rectangle{image.Rect(0, 0, 200, 90), image.Rect(7, 7, 40, 300), image.Rect(0, 0, 700, 1600), {}} {
		actual := NewImageIn(r, Green)
		if err := fb.Reset(actual); err != nil {
			t.Fatal(err)
		}
		for range 2 {
			s := rng.FlatScene(r, 6)
			s.Samples = 4
			expected := NewImageIn(r, Green)
			MustDraw(t, expected, s)
			MustDraw(t, fb, s)
			AssertEqualImages(t, fmt.Sprint("image ", i), actual, expected)
			fb.Clear(Green)
			AssertAllPixels(t, actual, Green)
			MustDraw(t, fb, NewScene(NewQuad(2000, 5000, Green)))
			fb.Depth().Clear()
		}
	}
}

func TestViewportClipsColorAndDepth(t *testing.T) {
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		m, expected, viewport := NewImage(100, 100, Black), NewImage(100, 100, Black), image.Rect(5, 62, 70, 67)
		fb := Must(raster.NewFramebuffer(m, 2))
		MustDrawWith(t, r, fb, &raster.Scene{Viewport: viewport, Objects: []raster.Object{NewQuad(100, 1, Red)}})
		draw.Draw(expected, viewport, image.NewUniform(Red), image.Point{}, draw.Src)
		AssertEqualImages(t, "image", m, expected)
		ForEachPixel(m.Rect, func(x, y int) {
			if z := fb.Depth().At(x, y); (z == 1) != image.Pt(x, y).In(viewport) {
				t.Fatalf("the depth at (%d,%d) is %v, expected 1 only inside the viewport", x, y, z)
			}
		})
	})
}

func TestFramebufferIsRGBA64Image(t *testing.T) {
	r, expected := image.Rect(0, 0, 4, 4), color.RGBA64{0x1234, 0x5678, 0x9abc, 0xffff}
	for _, m := range []draw.Image{image.NewRGBA64(r), struct{ draw.Image }{image.NewRGBA64(r)}} {
		var fb draw.RGBA64Image = Must(raster.NewFramebuffer(m, 0))
		MustDraw(t, fb, &raster.Scene{Samples: 1})
		if fb.SetRGBA64(1, 2, expected); fb.RGBA64At(1, 2) != expected || m.At(1, 2) != expected {
			t.Errorf("%T: RGBA64At gives %v and the image has %v, expected %v", m, fb.RGBA64At(1, 2), m.At(1, 2), expected)
		}
	}
}
