package rastertest

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"reflect"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/sealed"
)

// NewImage returns an image of w×h pixels of color c.
func NewImage(w, h int, c color.Color) *image.RGBA { return NewImageIn(image.Rect(0, 0, w, h), c) }

// NewImageIn returns an image with bounds r and color c.
func NewImageIn(r image.Rectangle, c color.Color) *image.RGBA {
	m := image.NewRGBA(r)
	draw.Draw(m, r, image.NewUniform(c), image.Point{}, draw.Src)
	return m
}

// ForEachPixel calls f for each pixel of r, in row-major order.
func ForEachPixel(r image.Rectangle, f func(x, y int)) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			f(x, y)
		}
	}
}

// An ImageKind is a standard type of image.
type ImageKind struct {
	Name string
	New  func(image.Rectangle) draw.Image
}

// ImageKinds lists the standard images that can be a target.
var ImageKinds = []ImageKind{
	{"RGBA", func(r image.Rectangle) draw.Image { return image.NewRGBA(r) }},
	{"NRGBA", func(r image.Rectangle) draw.Image { return image.NewNRGBA(r) }},
	{"RGBA64", func(r image.Rectangle) draw.Image { return image.NewRGBA64(r) }},
	{"NRGBA64", func(r image.Rectangle) draw.Image { return image.NewNRGBA64(r) }},
	{"Gray", func(r image.Rectangle) draw.Image { return image.NewGray(r) }},
	{"Gray16", func(r image.Rectangle) draw.Image { return image.NewGray16(r) }},
	{"Alpha", func(r image.Rectangle) draw.Image { return image.NewAlpha(r) }},
	{"Alpha16", func(r image.Rectangle) draw.Image { return image.NewAlpha16(r) }},
	{"CMYK", func(r image.Rectangle) draw.Image { return image.NewCMYK(r) }},
	{"Paletted", func(r image.Rectangle) draw.Image { return image.NewPaletted(r, palette.Plan9[240:]) }},
}

// These wrap an image and hide its type from the library.
type (
	// A CustomImage has only At and Set.
	CustomImage struct{ draw.Image }
	// A CustomImage64 also has RGBA64At and SetRGBA64.
	CustomImage64 struct{ draw.RGBA64Image }
)

// PixelBytes returns the Pix of a standard image.
func PixelBytes(m image.Image) []byte { return reflect.ValueOf(m).Elem().FieldByName("Pix").Bytes() }

// SubImage returns the pixels r of a standard image.
func SubImage(m image.Image, r image.Rectangle) draw.Image {
	return m.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(r).(draw.Image)
}

// A NamedPalette is a palette with a name for subtests.
type NamedPalette struct {
	Name   string
	Colors color.Palette
}

func newPalette(n int, entry func(i int) color.Color) color.Palette {
	p := make(color.Palette, n)
	for i := range p {
		p[i] = entry(i)
	}
	return p
}

// CommonPalettes returns large palettes of the kinds that programs use.
func CommonPalettes() []NamedPalette {
	rng := NewRNG(1)
	random := func() uint8 { return uint8(rng.Uint32()) }
	return []NamedPalette{
		{"Plan9", palette.Plan9},
		{"WebSafe", palette.WebSafe},
		{"gray", newPalette(256, func(i int) color.Color { return color.Gray{uint8(i)} })},
		{"alpha", newPalette(256, func(int) color.Color { return color.NRGBA{random(), random(), random(), random()} })},
	}
}

// TexelStorage returns the slice that holds all mipmap levels of texture.
func TexelStorage(texture *raster.Texture) *[]uint32 { return &(*sealed.ValueOf(texture)).Texels }
