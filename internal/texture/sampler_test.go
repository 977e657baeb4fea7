package texture

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"
)

// assertColor compares actual, which is in [0, 1], with expected, which is in [0, 255].
func assertColor(t *testing.T, name string, actual, expected [4]float32) {
	t.Helper()
	for k := range actual {
		actual[k] *= 255
	}
	for k := range actual {
		if !(math.Abs(float64(actual[k]-expected[k])) <= 0.5) {
			t.Errorf("%s: color = %v, expected %v", name, actual, expected)
			return
		}
	}
}

func makeGray(value float32) [4]float32 { return [4]float32{value, value, value, 255} }

func TestFiltersAndWrapModes(t *testing.T) {
	mipmap := buildMipmap(newGrayImage(4, 0, 40, 120, 240), 0) // Level 1 is {20, 180}, and level 2 is {100}.
	for _, test := range []struct {
		name              string
		filter            Filter
		wrap              Wrap
		u, size, expected float32
	}{
		{"nearest", Nearest, Repeat, 0.45, 0, 40},
		{"nearest ignores the footprint", Nearest, Repeat, 0.45, 1, 40},
		{"bilinear at a texel center", Bilinear, Repeat, 0.625, 0, 120},
		{"bilinear between texels", Bilinear, Repeat, 0.5, 0, 80},
		{"bilinear ignores the footprint", Bilinear, Repeat, 0.5, 1, 80},
		{"repeat blends across the edge", Bilinear, Repeat, 0, 0, 120},
		{"repeat", Bilinear, Repeat, 1.375, 0, 40},
		{"clamp at the edge", Bilinear, Clamp, 0, 0, 0},
		{"clamp", Bilinear, Clamp, 1.375, 0, 240},
		{"mirror", Bilinear, Mirror, 1.375, 0, 120},
		{"trilinear at level 0", Trilinear, Clamp, 0.125, 0.25, 0},
		{"trilinear at level 1", Trilinear, Clamp, 0.25, 0.5, 20},
		{"trilinear beyond the last level", Trilinear, Clamp, 0.25, 8, 100},
		{"nearest when magnified", NearestUpClose, Clamp, 0.45, 0.001, 40},
		{"mipmapped when minified", NearestUpClose, Clamp, 0.45, 8, 100},
	} {
		s := Sampler{Mipmap: mipmap, Filter: test.filter, Wrap: [2]Wrap{test.wrap, test.wrap}}
		assertColor(t, test.name, s.Lookup([2]float32{test.u, 0.5}, test.size), makeGray(test.expected))
	}
}

func TestEncodings(t *testing.T) {
	src := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	src.SetNRGBA(0, 0, color.NRGBA{255, 128, 0, 51})
	const linear128 = 55.04 // sRGB 128 is 0.21586 in linear light
	for _, test := range []struct {
		name     string
		encoding Encoding
		expected [4]float32
	}{
		{"premultiplied", 0, [4]float32{51, 25, 0, 51}},
		{"Straight", Straight, [4]float32{255, 128, 0, 51}},
		{"SRGB", SRGB, [4]float32{51, linear128 / 5, 0, 51}},
		{"SRGB|Straight", SRGB | Straight, [4]float32{255, linear128, 0, 51}},
	} {
		assertColor(t, test.name, Sampler{Mipmap: buildMipmap(src, test.encoding)}.Lookup([2]float32{0.5, 0.5}, 0), test.expected)
	}
}

// The footprint is 1 texel wide and 4 texels high, on a texture of vertical stripes.
func TestAnisotropyPreservesDetailAlongMinorAxis(t *testing.T) {
	const size = 8
	src := image.NewGray(image.Rect(0, 0, size, size))
	for i := 0; i < len(src.Pix); i += 2 {
		src.Pix[i] = 200
	}
	for anisotropy, expected := range map[uint8]float32{1: 100, 4: 200} {
		scratch := new(lookupScratch)
		at, colors := &scratch.at, &scratch.color
		at.UV[0][0], at.UV[1][0], at.Derivative[0][0][0], at.Derivative[1][1][0] = 2.5/size, 0.5, 1.0/size, 4.0/size
		Sampler{Mipmap: buildMipmap(src, 0), Anisotropy: anisotropy}.Sample(&scratch.filtering, colors, at, 1)
		assertColor(t, fmt.Sprint("anisotropy ", anisotropy), [4]float32{colors[0][0], colors[1][0], colors[2][0], colors[3][0]}, makeGray(expected))
	}
}
