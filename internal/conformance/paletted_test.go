package conformance

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"slices"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// unclamped is a color whose red may go beyond 16 bits.
type unclamped uint32

func (c unclamped) RGBA() (r, g, b, a uint32) { return uint32(c), 0, 0, 0xffff }

// assertMatchesPaletteIndex compares an image in p with one that is written through
// Paletted.Set, and so by color.Palette.Index.
func assertMatchesPaletteIndex(t *testing.T, name string, p color.Palette, seed int) {
	t.Helper()
	r, rng := image.Rect(-3, 2, 90, 71), NewRNG(seed)
	actual, expected := image.NewPaletted(r, p), image.NewPaletted(r, p)
	for i := 0; i < len(actual.Pix); {
		entry := uint8(rng.IntBelow(min(len(p), 256)))
		for end := min(i+1+rng.IntBelow(20), len(actual.Pix)); i < end; i++ {
			actual.Pix[i], expected.Pix[i] = entry, entry
		}
	}
	var list []raster.Triangle
	for range 6 {
		tri, alpha := rng.Triangle(r, 0, Black), uint8(min(rng.IntBelow(400), 255))
		for k := range tri {
			tri[k].Color = rng.Color(alpha)
		}
		list = append(list, tri)
	}
	s := NewScene(raster.Object{Mesh: NewMesh(list[:2]...), Blend: raster.BlendSrc}, raster.Object{Mesh: NewMesh(list[2:]...)})
	before := bytes.Clone(actual.Pix)
	MustDraw(t, actual, s)
	MustDraw(t, sixteenBitImage{expected}, s)
	AssertEqualSlices(t, fmt.Sprint(name, ", seed ", seed), actual.Pix, expected.Pix)
	if bytes.Equal(actual.Pix, before) {
		t.Errorf("%s, seed %d: 0 pixels changed, expected at least 1", name, seed)
	}
}

// sixteenBitImage hides an image's type, and is drawn with 16 bits per channel, as an *image.Paletted is.
type sixteenBitImage struct{ draw.Image }

func (sixteenBitImage) ColorModel() color.Model { return color.NRGBA64Model }

func TestPalettedMatchesPaletteIndex(t *testing.T) {
	for seed, p := range append(CommonPalettes(),
		NamedPalette{Name: "too long", Colors: slices.Concat(palette.WebSafe, palette.Plan9)},
		NamedPalette{Name: "unclamped", Colors: append(slices.Clone(palette.WebSafe), unclamped(0x10100))},
	) {
		ForEachISA(func(isa kernel.ISA) { assertMatchesPaletteIndex(t, p.Name+", "+isa.String(), p.Colors, seed) })
	}
}

func TestChangedPaletteIsDetected(t *testing.T) {
	pointer := &color.RGBA{128, 128, 128, 255}
	p := color.Palette{Black, White, Red, pointer, Blue}
	assertMatchesPaletteIndex(t, "at first", p, 1)
	p[2] = color.Gray{90}
	assertMatchesPaletteIndex(t, "an entry replaced", p, 1)
	*pointer = color.RGBA{40, 160, 90, 255}
	assertMatchesPaletteIndex(t, "an entry changed in place", p, 1)
	assertMatchesPaletteIndex(t, "shortened", p[:3], 1)
	assertMatchesPaletteIndex(t, "lengthened", p, 1)
}
