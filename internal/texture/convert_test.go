package texture

import (
	"image"
	"image/color"
	"image/color/palette"
	"math/rand/v2"
	"testing"

	"github.com/raster/raster/internal/kernel"
)

func forEachISA(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, isa := range kernel.SupportedISAs() {
		t.Run(isa.String(), func(t *testing.T) {
			defer kernel.SetISA(kernel.SetISA(isa))
			test(t)
		})
	}
}

func fillRandomBytes(planes ...[]byte) {
	rng := rand.NewChaCha8([32]byte{})
	for _, plane := range planes {
		_, _ = rng.Read(plane)
	}
}

func fillRandom(m *image.NRGBA) *image.NRGBA {
	fillRandomBytes(m.Pix)
	return m
}

// listRandomImages returns an image of each standard type. Premultiplied colors may exceed alpha.
func listRandomImages(r image.Rectangle) []image.Image {
	rgba, rgba64, nrgba64, cmyk := image.NewRGBA(r), image.NewRGBA64(r), image.NewNRGBA64(r), image.NewCMYK(r)
	gray, gray16, alpha, alpha16 := image.NewGray(r), image.NewGray16(r), image.NewAlpha(r), image.NewAlpha16(r)
	paletted := image.NewPaletted(r, append(color.Palette{color.NRGBA{200, 100, 50, 3}, color.RGBA{9, 8, 7, 20}}, palette.Plan9[2:]...))
	withAlpha := image.NewNYCbCrA(r, image.YCbCrSubsampleRatio420)
	fillRandomBytes(rgba.Pix, rgba64.Pix, nrgba64.Pix, cmyk.Pix, gray.Pix, gray16.Pix, alpha.Pix, alpha16.Pix, paletted.Pix,
		withAlpha.Y, withAlpha.Cb, withAlpha.Cr, withAlpha.A)
	images := []image.Image{fillRandom(image.NewNRGBA(r)), rgba, rgba64, nrgba64, cmyk, gray, gray16, alpha, alpha16, paletted, withAlpha}
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		m := image.NewYCbCr(r, ratio)
		fillRandomBytes(m.Y, m.Cb, m.Cr)
		images = append(images, m)
	}
	return images
}

// convertColor is the scalar definition of a texel's words.
func convertColor(c color.Color, e Encoding) [2]uint32 {
	n := color.NRGBA(color.RGBAModel.Convert(c).(color.RGBA))
	if e != 0 {
		n = color.NRGBAModel.Convert(c).(color.NRGBA)
		switch c.(type) {
		case color.NRGBA64, color.NYCbCrA:
			n = toNRGBA(c)
		}
	}
	r, g, b, a := uint32(n.R), uint32(n.G), uint32(n.B), uint32(n.A)
	if e&SRGB == 0 {
		return [2]uint32{r | g<<8 | b<<16 | a<<24}
	}
	r, g, b = linearTable()[r], linearTable()[g], linearTable()[b]
	if e&Straight == 0 {
		r, g, b = (r*a+127)/255, (g*a+127)/255, (b*a+127)/255
	}
	return [2]uint32{r | b<<16, g | a*128<<16}
}

func assertTexelsMatchColors(t *testing.T, src image.Image) {
	t.Helper()
	for encoding := range SRGB | Straight + 1 {
		m, texels := buildMipmap(src, encoding), new(region)
		for plane := range m.countPlanes() {
			m.level(plane, 0).loadRegion(texels, m.level(plane, 0).bounds())
			for i, actual := range texels.texels {
				c := src.At(src.Bounds().Min.X+i%m.Size.X, src.Bounds().Min.Y+i/m.Size.X)
				if expected := convertColor(c, encoding)[plane]; actual != expected {
					t.Fatalf("%T, encoding %d, color %v: word %d = %#x, expected %#x", src, encoding, c, plane, actual, expected)
				}
			}
		}
	}
}

func TestConversionOfEachImageType(t *testing.T) {
	forEachISA(t, func(t *testing.T) {
		for _, r := range []image.Rectangle{image.Rect(0, 0, 37, 5), image.Rect(3, 1, 263, 4), image.Rect(-5, -3, 6, 2)} {
			for _, src := range listRandomImages(r) {
				assertTexelsMatchColors(t, src)
			}
		}
	})
}

func TestConversionOfEveryChannelAndAlpha(t *testing.T) {
	src := image.NewNRGBA(image.Rect(0, 0, 86, 256))
	for y := range 256 {
		for x := range 86 {
			src.SetNRGBA(x, y, color.NRGBA{uint8(3 * x), uint8(3*x + 1), uint8(3*x + 2), uint8(y)})
		}
	}
	forEachISA(t, func(t *testing.T) {
		assertTexelsMatchColors(t, src)
		assertTexelsMatchColors(t, (*image.RGBA)(src))
	})
}
