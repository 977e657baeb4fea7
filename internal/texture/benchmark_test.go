package texture_test

import (
	"fmt"
	"image"
	"image/color/palette"
	"math/rand/v2"
	"testing"

	"github.com/raster/raster"
)

// newNoiseImage returns a square image of the named type with random pixels.
func newNoiseImage(kind string, size int) image.Image {
	r, rng := image.Rect(0, 0, size, size), rand.NewChaCha8([32]byte{})
	pixels := make([]byte, 4*size*size)
	_, _ = rng.Read(pixels)
	switch kind {
	case "NRGBA":
		return &image.NRGBA{Pix: pixels, Stride: 4 * size, Rect: r}
	case "Gray":
		return &image.Gray{Pix: pixels, Stride: size, Rect: r}
	case "Paletted":
		return &image.Paletted{Pix: pixels, Stride: size, Rect: r, Palette: palette.Plan9}
	case "YCbCr":
		m := image.NewYCbCr(r, image.YCbCrSubsampleRatio420)
		m.Y, m.Cb, m.Cr = pixels, pixels[size*size:], pixels[2*size*size:]
		return m
	}
	for i := 3; i < len(pixels); i += 4 {
		pixels[i] = 255
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * size, Rect: r}
}

func BenchmarkTextureUpload(b *testing.B) {
	for _, test := range []struct {
		kind string
		size int
	}{{"RGBA", 1024}, {"NRGBA", 1024}, {"YCbCr", 1024}, {"Gray", 1024}, {"Paletted", 1024}, {"RGBA", 1023}, {"RGBA", 16}, {"RGBA", 150}, {"RGBA", 4096}} {
		for i, encoding := range []raster.Encoding{0, raster.SRGB} {
			b.Run(fmt.Sprintf("%s/%d/%s", test.kind, test.size, []string{"default", "SRGB"}[i]), func(b *testing.B) {
				src := newNoiseImage(test.kind, test.size)
				create := func(b *testing.B) *raster.Texture {
					texture, err := raster.NewTextureAs(src, encoding)
					if err != nil {
						b.Fatal(err)
					}
					return texture
				}
				b.Run("New", func(b *testing.B) {
					for b.Loop() {
						create(b)
					}
				})
				b.Run("Update", func(b *testing.B) {
					b.ReportAllocs()
					texture := create(b)
					for b.Loop() {
						if err := texture.Update(src.Bounds(), src, image.Point{}); err != nil {
							b.Fatal(err)
						}
					}
				})
			})
		}
	}
}
