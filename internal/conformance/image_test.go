package conformance

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"runtime"
	"strings"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

func TestStandardImagesMatchCustomImages(t *testing.T) {
	fullBounds, subBounds := image.Rect(-9, -9, 90, 80), image.Rect(-4, 1, 71, 70)
	for _, kind := range ImageKinds {
		for seed := range IterationCount(4) {
			rng := NewRNG(seed)
			first, second := rng.FlatScene(subBounds, 5), rng.FlatScene(subBounds, 5)
			second.Samples = first.Samples
			render := func(wrap func(draw.Image) draw.Image) []byte {
				m := kind.New(fullBounds)
				pix := PixelBytes(m)
				NewRNG(seed).FillBytes(pix)
				if kind.Name == "Paletted" {
					for i := range pix {
						pix[i] &= 15
					}
				}
				fb := Must(raster.NewFramebuffer(wrap(SubImage(m, subBounds)), first.Samples))
				MustDraw(t, fb, first)
				MustDraw(t, fb, second)
				return pix
			}
			label, expected := fmt.Sprint(kind.Name, ", seed ", seed), render(func(m draw.Image) draw.Image { return CustomImage{Image: m} })
			ForEachISA(func(isa kernel.ISA) {
				AssertEqualSlices(t, label+", "+isa.String(), render(func(m draw.Image) draw.Image { return m }), expected)
			})
			AssertEqualSlices(t, label+", SetRGBA64", render(func(m draw.Image) draw.Image { return CustomImage64{RGBA64Image: m.(draw.RGBA64Image)} }), expected)
		}
	}
}

func TestNRGBAConversionMatchesPackageColor(t *testing.T) {
	ForEachISA(func(isa kernel.ISA) {
		r := image.Rect(0, 0, 256, 256)
		actual, expected := image.NewNRGBA(r), image.NewNRGBA(r)
		ForEachPixel(r, func(x, y int) {
			actual.SetNRGBA(x, y, color.NRGBA{uint8(x), uint8(255 - x), 0, uint8(y)})
			sum := color.RGBAModel.Convert(actual.At(x, y)).(color.RGBA)
			sum.A = max(sum.A, sum.A+1)
			if expected.Set(x, y, sum); y == 255 {
				expected.Set(x, y, actual.At(x, y))
			}
		})
		o := NewQuad(256, 0, color.RGBA{A: 1})
		o.Blend = raster.BlendAdd
		MustDraw(t, actual, NewScene(o))
		AssertEqualSlices(t, isa.String(), actual.Pix, expected.Pix)
	})
}

func TestUncoveredPixelsAreUnmodified(t *testing.T) {
	r := image.Rect(0, 0, 41, 39)
	tri := raster.Triangle{NewVertex(0, 0, 0, Red), NewVertex(41, 39, 0, Red), NewVertex(41, 30, 0, Blue)}
	for _, kind := range ImageKinds {
		for _, samples := range []int{1, 4} {
			m := kind.New(r)
			NewRNG(1).FillBytes(PixelBytes(m))
			before, size := bytes.Clone(PixelBytes(m)), len(PixelBytes(m))/r.Dx()/r.Dy()
			MustDraw(t, m, &raster.Scene{Samples: samples, Objects: []raster.Object{{Mesh: NewMesh(tri)}, NewQuad(50, -1, color.RGBA{9, 9, 9, 0})}})
			reference := newReferenceTriangle(tri[:])
			ForEachPixel(r, func(x, y int) {
				for s := range samples {
					if reference.coversSample(x, y, samples, s) {
						return
					}
				}
				if i := (y*r.Dx() + x) * size; !bytes.Equal(PixelBytes(m)[i:i+size], before[i:i+size]) {
					t.Fatalf("%s, %d samples: uncovered pixel (%d,%d) is %v, expected %v", kind.Name, samples, x, y, PixelBytes(m)[i:i+size], before[i:i+size])
				}
			})
		}
	}
}

func TestHalfCoveredNRGBA(t *testing.T) {
	m := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	MustFill(t, Must(raster.NewFramebuffer(m, 4)), NewRectangle(0, 0, 0.5, 1, 0, White)...)
	if actual := m.NRGBAAt(0, 0); actual != (color.NRGBA{255, 255, 255, 128}) {
		t.Errorf("pixel = %v, expected white with alpha 128", actual)
	}
}

func TestSixteenBitSamples(t *testing.T) {
	ramp := NewRectangle(0, 0, 1024, 1, 0, Black)
	ramp[0][2].Color, ramp[1][1].Color, ramp[1][2].Color = White, White, White
	m := image.NewGray16(image.Rect(0, 0, 1024, 1))
	MustFill(t, m, ramp...)
	for x := range 1024 {
		if actual, expected := int(m.Gray16At(x, 0).Y), (2*x+1)*0xffff/2048; actual < expected || actual > expected+1 {
			t.Fatalf("pixel %d is %d, expected %d", x, actual, expected)
		}
	}

	// Translucent quads in near-to-far order, over half of the samples.
	sixteenBit := image.NewRGBA64(image.Rect(0, 0, 1, 1))
	newTranslucentQuad := func(z float32, c color.RGBA64) raster.Object {
		return raster.Object{Mesh: NewMesh(NewRectangle(0, 0, 0.5, 1, z, Black)...), Shader: raster.Solid(c)}
	}
	MustDraw(t, sixteenBit, &raster.Scene{Samples: 4, Objects: []raster.Object{
		newTranslucentQuad(0, color.RGBA64{1000, 0, 0, 0x5555}), newTranslucentQuad(1, color.RGBA64{0, 3000, 0, 3000}),
	}})
	if actual, expected := sixteenBit.RGBA64At(0, 0), (color.RGBA64{500, 1000, 0, (0x5555 + 2000 + 1) / 2}); actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func getGoroutineID() string {
	stack := make([]byte, 40)
	return strings.Fields(string(stack[:runtime.Stack(stack, false)]))[1]
}

// A recordingImage records which goroutines set the first pixel of any tile.
type recordingImage struct {
	draw.Image
	callers map[string]bool
}

func (m recordingImage) Set(x, y int, c color.Color) {
	if x%64 == 0 && y%64 == 0 {
		m.callers[getGoroutineID()] = true
	}
	m.Image.Set(x, y, c)
}

func TestCustomImageIsAccessedFromCallingGoroutine(t *testing.T) {
	m := recordingImage{NewImage(500, 500, Black), map[string]bool{}}
	MustDraw(t, m, &raster.Scene{Workers: 8, Objects: []raster.Object{NewQuad(500, 0, Red)}})
	if len(m.callers) != 1 || !m.callers[getGoroutineID()] {
		t.Errorf("Set was called from the goroutines %v, expected only %s", m.callers, getGoroutineID())
	}
}
