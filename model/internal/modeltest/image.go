package modeltest

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"testing"
)

// Opaque primary colors.
var (
	Red   = color.RGBA{255, 0, 0, 255}
	Green = color.RGBA{0, 255, 0, 255}
	Blue  = color.RGBA{0, 0, 255, 255}
	White = color.RGBA{255, 255, 255, 255}
)

// NewRowImage returns an image that is one pixel high.
func NewRowImage(pixels ...color.RGBA) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, c := range pixels {
		img.SetRGBA(x, 0, c)
	}
	return img
}

// NewPatternImage returns a square image whose pixels getColor defines.
func NewPatternImage(size int, getColor func(x, y int) color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, size, size))
	for i := range size * size {
		img.SetNRGBA(i%size, i/size, getColor(i%size, i/size))
	}
	return img
}

// NewUniformImage returns a 2×2 image of one color.
func NewUniformImage(c color.NRGBA) *image.NRGBA {
	return NewPatternImage(2, func(int, int) color.NRGBA { return c })
}

// EncodePNG returns img as a PNG file.
func EncodePNG(t testing.TB, img image.Image) string {
	var buffer bytes.Buffer
	RequireNoError(t, png.Encode(&buffer, img))
	return buffer.String()
}

// CountColors returns the number of pixels of each color.
func CountColors(img *image.RGBA) map[color.RGBA]int {
	counts := map[color.RGBA]int{}
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
			counts[img.RGBAAt(x, y)]++
		}
	}
	return counts
}
