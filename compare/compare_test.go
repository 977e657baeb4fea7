package main

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"github.com/raster/raster"
)

func TestComputeColorMismatch(t *testing.T) {
	// newImage returns a 10×10 background image whose first width pixels are gray.
	newImage := func(width int, gray uint8) *image.RGBA {
		m := image.NewRGBA(image.Rect(0, 0, 10, 10))
		draw.Draw(m, m.Rect, image.NewUniform(background), image.Point{}, draw.Src)
		draw.Draw(m, image.Rect(0, 0, width, 1), image.NewUniform(color.Gray{gray}), image.Point{}, draw.Src)
		return m
	}
	for name, c := range map[string]struct {
		a, b     *image.RGBA
		expected float64
	}{
		"within tolerance": {newImage(4, 200), newImage(4, 204), 0},
		"beyond tolerance": {newImage(4, 205), newImage(4, 200), 1},
		"a pixel missing":  {newImage(3, 200), newImage(4, 200), 0.25},
		"both empty":       {newImage(0, 0), newImage(0, 0), 1},
	} {
		if actual := computeColorMismatch(c.a, c.b, 4); actual != c.expected {
			t.Errorf("%s: computeColorMismatch = %g, expected %g", name, actual, c.expected)
		}
	}
}

func TestComputeDepthMismatch(t *testing.T) {
	// newDepthBuffer returns a row of 10 pixels whose first width pixels have depth z.
	newDepthBuffer := func(width int, z float32) *raster.DepthBuffer {
		d, err := raster.NewDepthBuffer(image.Rect(0, 0, 10, 1))
		if err != nil {
			t.Fatal(err)
		}
		for x := range width {
			d.TestAndSet(x, 0, z)
		}
		return d
	}
	for name, c := range map[string]struct {
		a, b     *raster.DepthBuffer
		expected float64
	}{
		"within tolerance": {newDepthBuffer(4, 0.9), newDepthBuffer(4, 0.90005), 0},
		"beyond tolerance": {newDepthBuffer(4, 0.9002), newDepthBuffer(4, 0.9), 1},
		"a pixel missing":  {newDepthBuffer(3, 0.9), newDepthBuffer(4, 0.9), 0.25},
		"both empty":       {newDepthBuffer(0, 0), newDepthBuffer(0, 0), 1},
	} {
		if actual := computeDepthMismatch(c.a, c.b); actual != c.expected {
			t.Errorf("%s: computeDepthMismatch = %g, expected %g", name, actual, c.expected)
		}
	}
}

func TestNewEquilateral(t *testing.T) {
	p := newEquilateral(200)
	u, v := p[1].Sub(p[0]), p[2].Sub(p[0])
	area := math.Abs(float64(u[0]*v[1]-u[1]*v[0])) / 2
	if math.Abs(area-200) > 1e-3 || math.Abs(float64(u.Len()-p[2].Sub(p[1]).Len())) > 1e-3 {
		t.Errorf("%v has area %g and edge lengths %g and %g, expected area 200 and equal lengths", p, area, u.Len(), p[2].Sub(p[1]).Len())
	}
}

func TestImagesMatchLLVMpipe(t *testing.T) {
	gl, err := openLLVMpipe(0)
	if err != nil {
		t.Fatal(err)
	}
	c := comparison{rasterizer: raster.Auto, llvmpipe: gl, frameCount: 1}
	scenes := slices.Concat(mainScenes, variantScenes, applicationScenes)
	for _, name := range []string{"large", "blend", "inside", "interior", "gui", "lamps"} {
		index := slices.IndexFunc(scenes, func(e namedScene) bool { return e.name == name })
		if index < 0 {
			t.Fatalf("no scene has the name %q, expected one", name)
		}
		e := scenes[index]
		s, err := e.build("")
		if err != nil {
			t.Fatal(err)
		}
		if r, err := c.measureScene(e.name, s); err != nil || r.llvmpipe.millis <= 0 || max(r.llvmpipe.mismatchFraction, r.imageDraw.mismatchFraction) > s.maxMismatch() {
			t.Errorf("%s: %+v, error %v, expected a positive time, a mismatch of at most %v and no error", e.name, r, err, s.maxMismatch())
		}
	}
}
