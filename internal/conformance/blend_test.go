package conformance

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

func toChannels16(c color.Color) [4]float64 {
	r, g, b, a := c.RGBA()
	return [4]float64{float64(r), float64(g), float64(b), float64(a)}
}

// The oracle has 8 bits per channel. Here each pixel of a 16-bit image has its own alpha.
func TestProductBlendsWith16Bits(t *testing.T) {
	rng, r := NewRNG(1), image.Rect(0, 0, 9, 7)
	for i := range IterationCount(60) {
		background := image.NewRGBA64(r)
		draw.Draw(background, r, rng.NRGBAImage(r, false), image.Point{}, draw.Src)
		background.Set(0, 0, color.Transparent)
		var backToFront []raster.Object
		for depth := range 3 {
			o := NewQuad(16, float32(-depth), rng.Color([]uint8{1, 77, 200, 255}[rng.IntBelow(4)]))
			o.Blend = raster.BlendMultiply + raster.Blend(rng.IntBelow(2))
			backToFront = append(backToFront, o)
		}
		scene := &raster.Scene{Objects: slices.Clone(backToFront), Samples: SampleCounts[i%5]}
		if i%2 == 0 {
			slices.Reverse(scene.Objects)
		}
		if i%4 == 0 { // An object that writes no depth forces sorting by fragment.
			hidden := NewQuad(16, 5, color.RGBA{})
			hidden.Shader, hidden.NoDepthWrite = raster.VertexColors, true
			scene.Objects = append(scene.Objects, hidden)
		}
		ForEachISA(func(isa kernel.ISA) {
			m := &image.RGBA64{Pix: slices.Clone(background.Pix), Stride: background.Stride, Rect: r}
			MustDraw(t, m, scene)
			ForEachPixel(r, func(x, y int) {
				expected := toChannels16(background.At(x, y))
				for _, o := range backToFront {
					expected = blendSeparable(o.Blend, toChannels16(o.Mesh.Vertices[0].Color), expected, 0xffff)
				}
				if actual := toChannels16(m.At(x, y)); actual != expected {
					t.Fatalf("scene %d on %v: pixel (%d,%d) is %v, expected %v", i, isa, x, y, actual, expected)
				}
			})
		})
	}
}

func TestMultiplySaturatesInvalidColors(t *testing.T) {
	r, invalid := image.Rect(0, 0, 4, 4), color.RGBA{255, 0, 0, 1}
	o := NewQuad(16, 0, invalid)
	o.Blend = raster.BlendMultiply
	ForEachISA(func(isa kernel.ISA) {
		for _, m := range []draw.Image{image.NewRGBA(r), image.NewRGBA64(r)} {
			m.Set(0, 0, invalid)
			MustDraw(t, m, NewScene(o))
			if actual := toChannels16(m.At(0, 0))[0]; actual != 0xffff {
				t.Errorf("%T on %v: red is %v, expected 65535", m, isa, actual)
			}
		}
	})
}
