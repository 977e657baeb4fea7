package raster_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

func newRowTexture(colors ...color.Color) *raster.Texture {
	m := image.NewNRGBA(image.Rect(5, 5, 5+len(colors), 6))
	for i, c := range colors {
		m.Set(5+i, 5, c)
	}
	return Must(raster.NewTexture(m))
}

// wrapIndex is Direct3D's addressing of integer texel coordinates.
func wrapIndex(i, n int, w raster.Wrap) int {
	switch w {
	case raster.Repeat:
		return (i%n + n) % n
	case raster.Mirror:
		i = (i%(2*n) + 2*n) % (2 * n)
		return min(i, 2*n-1-i)
	}
	return min(max(i, 0), n-1)
}

func TestSamplingFollowsTheSpec(t *testing.T) {
	src := image.NewRGBA(image.Rect(-3, 2, 2, 5))
	rng := NewRNG(4)
	ForEachPixel(src.Rect, func(x, y int) { src.Set(x, y, rng.Color(uint8(rng.IntBelow(256)))) })
	tex := Must(raster.NewTexture(src))
	for mode := range 18 {
		tex.Filter, tex.WrapU, tex.WrapV = raster.Bilinear+raster.Filter(mode/9), raster.Wrap(mode%3), raster.Wrap(mode/3%3)
		expected := image.NewRGBA(image.Rect(0, 0, 64, 64))
		ForEachPixel(expected.Rect, func(x, y int) {
			u, v := (-1.5+4*(float64(x)+0.5)/64)*5, (2.25-4*(float64(y)+0.5)/64)*3
			if tex.Filter == raster.Nearest {
				u, v = math.Floor(u)+0.5, math.Floor(v)+0.5
			}
			left, top := math.Floor(u-0.5), math.Floor(v-0.5)
			sum := [4]float64{0.5, 0.5, 0.5, 0.5}
			ForEachPixel(image.Rect(0, 0, 2, 2), func(i, j int) {
				weight := (1 - math.Abs(u-0.5-left-float64(i))) * (1 - math.Abs(v-0.5-top-float64(j)))
				texel := src.Pix[src.PixOffset(wrapIndex(int(left)+i, 5, tex.WrapU)-3, wrapIndex(int(top)+j, 3, tex.WrapV)+2):]
				for k := range sum {
					sum[k] += weight * float64(texel[k])
				}
			})
			expected.SetRGBA(x, y, color.RGBA{uint8(sum[0]), uint8(sum[1]), uint8(sum[2]), uint8(sum[3])})
		})
		ForEachISA(func(isa kernel.ISA) {
			actual := image.NewRGBA(expected.Rect)
			MustDraw(t, actual, NewScene(NewTexturedQuad(64, 64, tex, -1.5, 2.25, 2.5, -1.75)))
			if n, p := CountDifferences(actual, expected, 1); n > 0 {
				t.Errorf("mode %d, %v: %d pixels differ; at %v actual %v, expected %v", mode, isa, n, p, actual.At(p.X, p.Y), expected.At(p.X, p.Y))
			}
		})
	}
}

func TestLevelOfDetail(t *testing.T) {
	// Stripes that level 1 still has and level 2 does not.
	tex := newRowTexture(White, White, Black, Black, White, White, Black, Black)
	tex.WrapU = raster.Clamp
	for texelsPerPixel, expected := range map[float32]uint8{0.5: 255, 2: 255, 2 * math.Sqrt2: 191, 4: 128, 4000: 128} {
		m := NewImage(1, 1, Blue)
		MustDraw(t, m, NewScene(NewTexturedQuad(1, 1, tex, -0.5-texelsPerPixel/16, 0, -0.5+texelsPerPixel/16, 0)))
		AssertPixel(t, m, 0, 0, color.RGBA{expected, expected, expected, 255}, 1)
	}
}

func TestSmallestLevelIsTheMean(t *testing.T) {
	for _, size := range []image.Point{{16, 16}, {7, 5}, {1, 13}, {45, 2}, {101, 77}} {
		src := image.NewRGBA(image.Rectangle{Max: size})
		sum := 0
		ForEachPixel(src.Rect, func(x, y int) {
			c := color.RGBA{0, 200, 7, 255}
			if x >= size.X*2/3 || y == size.Y-1 {
				c.R = 255
			}
			src.SetRGBA(x, y, c)
			sum += int(c.R)
		})
		m := NewImage(1, 1, Blue)
		MustDraw(t, m, NewScene(NewTexturedQuad(1, 1, Must(raster.NewTexture(src)), 0, 0, 9, 9)))
		AssertPixel(t, m, 0, 0, color.RGBA{uint8(sum / size.X / size.Y), 200, 7, 255}, 2)
	}
}

func TestNoTexelFromBeyondTheEdge(t *testing.T) {
	tex := newRowTexture(Red, Green)
	tex.Filter = raster.Nearest
	m := NewImage(4, 4, Black)
	MustDraw(t, m, &raster.Scene{Samples: 4, Objects: []raster.Object{NewTexturedQuad(3.4, 4, tex, 0, 0, 0.5, 1)}})
	ForEachPixel(m.Rect, func(x, y int) { AssertPixel(t, m, x, y, color.RGBA{[]uint8{255, 128}[x/3], 0, 0, 255}, 0) })
}

func TestCutout(t *testing.T) {
	// The transparent texel's green must not appear as a fringe, nor may black.
	tex := newRowTexture(Red, color.NRGBA{0, 255, 0, 0})
	tex.WrapU = raster.Clamp
	o := NewTexturedQuad(16, 1, tex, 0, 0, 1, 1)
	m := NewImage(16, 1, Red)
	MustDraw(t, m, NewScene(o))
	AssertAllPixels(t, m, Red)

	o.Cutout = 0.5
	fb := Must(raster.NewFramebuffer(m, 1))
	fb.Clear(Blue)
	MustDraw(t, fb, NewScene(o))
	for x := range 16 {
		AssertPixel(t, m, x, 0, []color.RGBA{Red, Blue}[x/8], 0)
		if z := fb.Depth().At(x, 0); z != []float32{0, Inf}[x/8] {
			t.Errorf("the depth at %d is %v, expected 0 for x < 8 and otherwise +Inf", x, z)
		}
	}
}

func TestUniformTexture(t *testing.T) {
	tex := Must(raster.NewTexture(image.NewUniform(Green)))
	m := NewImage(4, 4, Black)
	MustDraw(t, m, NewScene(NewTexturedQuad(4, 4, tex, NaN, -Inf, 1e30, 7)))
	if AssertAllPixels(t, m, Green); !raster.IsOpaque(tex) || raster.IsOpaque(newRowTexture(Red, HalfRed)) {
		t.Errorf("IsOpaque = %v without a translucent texel and %v with one, expected true and false", raster.IsOpaque(tex), raster.IsOpaque(newRowTexture(Red, HalfRed)))
	}
}

// Each pixel's center is on the boundary of two texels, and gets the second.
func TestNearestAtTexelBoundaries(t *testing.T) {
	for _, c := range []struct{ stripes, repeatCount int }{{1000, 3}, {2, 300}, {4096, 12}} {
		tex := newRowTexture(slices.Repeat([]color.Color{Black, White}, c.stripes/2)...)
		tex.Filter = raster.Nearest
		width, repeatCount := c.stripes*c.repeatCount/2, float32(c.repeatCount)
		ForEachISA(func(kernel.ISA) {
			m := NewImage(width, 2, Red)
			MustDraw(t, m, NewScene(NewTexturedQuad(float32(width), 2, tex, 0, 0, repeatCount, 1)))
			AssertAllPixels(t, m, White)
			// Offset by one texel, the boundaries include those where the texture repeats.
			texelWidth := 1 / float32(c.stripes)
			MustDraw(t, m, NewScene(NewTexturedQuad(float32(width), 2, tex, texelWidth-repeatCount, 0, texelWidth, 1)))
			AssertAllPixels(t, m, Black)
		})
	}
}

func TestNearestIsClampedToTriangleUVs(t *testing.T) {
	atlas := NewImage(64, 64, Red)
	draw.Draw(atlas, image.Rect(24, 56, 32, 64), image.NewUniform(Green), image.Point{}, draw.Src)
	tex := Must(raster.NewTexture(atlas))
	tex.Filter = raster.Nearest
	for seed := range IterationCount(600) {
		rng := NewRNG(seed)
		o := NewTexturedQuad(1, 1, []raster.Shader{tex, CustomShader{Shader: tex}}[seed%2], 24.0/64, 56.0/64, 32.0/64, 1)
		s := &raster.Scene{Samples: 4, Objects: []raster.Object{o}}
		from := mgl32.Vec3{rng.FloatIn(-1, 1), rng.FloatIn(-1, 1), rng.FloatIn(-1, 1) / float32(1+rng.IntBelow(3)*40)}
		s.View, s.Projection = raster.Camera{From: from}.Fit(o.Mesh.Bounds(), image.Pt(96, 96))
		if seed%5 == 0 { // with samples on its edges, and mirrored
			s.View, s.Projection, s.Objects[0].Model = mgl32.Mat4{}, mgl32.Mat4{}, ScaleTranslate(-64, -64, 1, 70+6.0/16, 70+2.0/16, 0)
		}
		m := NewImage(96, 96, Black)
		MustDraw(t, m, s)
		ForEachPixel(m.Rect, func(x, y int) {
			if c := m.RGBAAt(x, y); c.R != 0 {
				t.Fatalf("seed %d: (%d,%d) is %v, expected no red", seed, x, y, c)
			}
		})
	}
}

func TestTextureRejectsTruncatedPlane(t *testing.T) {
	for ratio := range image.YCbCrSubsampleRatio410 + 1 {
		valid := image.NewNYCbCrA(image.Rect(-3, 1, 10, 8), ratio)
		Must(raster.NewTexture(valid))
		Must(raster.NewTexture(valid.YCbCr.SubImage(image.Rect(1, 2, 10, 8))))
		for name, invalidate := range map[string]func(m *image.NYCbCrA){
			"Y,":  func(m *image.NYCbCrA) { m.Y = m.Y[1:] },
			"Cb,": func(m *image.NYCbCrA) { m.Cb = m.Cb[1:] },
			"Cr,": func(m *image.NYCbCrA) { m.Cr = nil },
			"A,":  func(m *image.NYCbCrA) { m.AStride = -1 },
		} {
			m := *valid
			invalidate(&m)
			_, err := raster.NewTexture(&m)
			AssertErrorContains(t, err, name)
			if name != "A," {
				_, err = raster.NewTexture(&m.YCbCr)
				AssertErrorContains(t, err, name)
			}
		}
	}
}

var encodings = []raster.Encoding{0, raster.Straight, raster.SRGB, raster.SRGB | raster.Straight}

// drawShadedSquare returns the unblended output of s on a square of size pixels.
func drawShadedSquare(t *testing.T, size int, s raster.Shader) *image.RGBA {
	m, o := NewImage(size, size, color.Transparent), NewQuad(float32(size), 0, White)
	o.Shader, o.Blend = s, raster.BlendSrc
	MustDraw(t, m, NewScene(o))
	return m
}

func TestEveryEncodingReproducesItsImage(t *testing.T) {
	for _, opaque := range []bool{true, false} {
		src, expected := NewRNG(1).NRGBAImage(image.Rect(0, 0, 32, 32), opaque), NewImage(32, 32, color.Transparent)
		draw.Draw(expected, expected.Rect, src, image.Point{}, draw.Src)
		for _, e := range encodings {
			for filter := range raster.NearestUpClose + 1 {
				texture := Must(raster.NewTextureAs(src, e))
				texture.Filter = filter
				tolerance := map[bool]int{false: 1}[opaque]
				ForEachISA(func(isa kernel.ISA) {
					if n, p := CountDifferences(drawShadedSquare(t, 32, texture), expected, tolerance); n > 0 || raster.IsOpaque(texture) != opaque {
						t.Errorf("%v, encoding %d, filter %d: %d pixels differ, such as %v, and IsOpaque = %v, expected 0 and %v", isa, e, filter, n, p, raster.IsOpaque(texture), opaque)
					}
				})
			}
		}
	}
}

func TestEncodingsFilter(t *testing.T) {
	// The left texel is a transparent red, and the right one an opaque gray.
	const gray, linear = 188.0 / 255, 0.5029
	colors := []color.NRGBA{{255, 0, 0, 0}, {188, 188, 188, 255}}
	base, sixteenBit := image.NewNRGBA(image.Rect(3, 3, 5, 4)), image.NewNRGBA64(image.Rect(0, 0, 2, 1))
	copy(base.Pix, []byte{255, 0, 0, 0, 188, 188, 188, 255})
	copy(sixteenBit.Pix, []byte{255, 255, 0, 0, 0, 0, 0, 0, 188, 188, 188, 188, 188, 188, 255, 255})
	paletted := image.NewPaletted(sixteenBit.Rect, color.Palette{colors[0], colors[1]})
	paletted.Pix[1] = 1
	for e, expected := range map[raster.Encoding]mgl32.Vec4{
		0:                             {gray / 2, gray / 2, gray / 2, 0.5},
		raster.Straight:               {(1 + gray) / 2, gray / 2, gray / 2, 0.5},
		raster.SRGB:                   {linear / 2, linear / 2, linear / 2, 0.5},
		raster.SRGB | raster.Straight: {(1 + linear) / 2, linear / 2, linear / 2, 0.5},
	} {
		for _, src := range []image.Image{base, sixteenBit, paletted} {
			texture := Must(raster.NewTextureAs(src, e))
			between, minified := texture.Lookup(mgl32.Vec2{0.5, 0.5}, 0), texture.Lookup(mgl32.Vec2{0.25, 0.5}, 1)
			if between.Sub(expected).Len() > 1e-3 || minified.Sub(expected).Len() > 4e-3 {
				t.Errorf("encoding %d of %T: actual %v between the texels and %v when minified, expected %v", e, src, between, minified, expected)
			}
		}
	}
}

func TestSRGBMipmapsPreserveLinearMean(t *testing.T) {
	for _, size := range []image.Point{{64, 32}, {37, 91}, {1, 7}} {
		src := NewRNG(2).NRGBAImage(image.Rectangle{Max: size}, true)
		var expected float64
		for i := 0; i < len(src.Pix); i += 4 {
			c := float64(src.Pix[i]) / 255
			expected += max(min(c, 0.04045)/12.92, math.Pow((c+0.055)/1.055, 2.4)) / float64(size.X*size.Y)
		}
		if actual := Must(raster.NewTextureAs(src, raster.SRGB)).Lookup(mgl32.Vec2{}, 9); math.Abs(float64(actual[0])-expected) > 2e-3 || actual[3] != 1 {
			t.Errorf("%v: actual %v, expected a red of %v", size, actual, expected)
		}
	}
}

func TestNearestUpClose(t *testing.T) {
	texture := Must(raster.NewTexture(NewRNG(3).NRGBAImage(image.Rect(0, 0, 48, 48), false)))
	for size, equivalent := range map[int]raster.Filter{130: raster.Nearest, 72: raster.Nearest, 20: raster.Trilinear} {
		actual, expected := *texture, *texture
		actual.Filter, expected.Filter = raster.NearestUpClose, equivalent
		ForEachISA(func(isa kernel.ISA) {
			AssertEqualImages(t, isa.String(), drawShadedSquare(t, size, &actual), drawShadedSquare(t, size, &expected))
		})
	}
}

// Stripes two texels wide are minified eight times along their length. They must be
// preserved, and the variation along them must be averaged.
func TestAnisotropy(t *testing.T) {
	src := image.NewRGBA(image.Rect(0, 0, 32, 256))
	ForEachPixel(src.Rect, func(x, y int) { src.SetRGBA(x, y, color.RGBA{uint8(x / 2 % 2 * 255), uint8(y % 8 / 7 * 248), 0, 255}) })
	texture := Must(raster.NewTexture(src))
	ForEachISA(func(kernel.ISA) {
		texture.Anisotropy = 0
		AssertPixel(t, drawShadedSquare(t, 32, texture), 6, 5, color.RGBA{128, 31, 0, 255}, 1)
		for _, texture.Anisotropy = range []int{8, 16} {
			actual := drawShadedSquare(t, 32, texture)
			ForEachPixel(actual.Rect, func(x, y int) { AssertPixel(t, actual, x, y, color.RGBA{uint8(x / 2 % 2 * 255), 31, 0, 255}, 1) })
		}
	})

	// With an isotropic footprint, Anisotropy has no effect.
	base := Must(raster.NewTexture(NewRNG(4).NRGBAImage(image.Rect(0, 0, 64, 64), false)))
	sharp := *base
	sharp.Anisotropy = 16
	AssertEqualImages(t, "isotropic", drawShadedSquare(t, 25, &sharp), drawShadedSquare(t, 25, base))
}

func TestUpdateMatchesNewTexture(t *testing.T) {
	for seed := range IterationCount(200) {
		rng, e := NewRNG(seed), encodings[seed%len(encodings)]
		source := rng.NRGBAImage(image.Rect(0, 0, 1+rng.IntBelow(40), 1+rng.IntBelow(40)), rng.OneIn(2))
		texture := Must(raster.NewTextureAs(source, e))
		for range 4 {
			r := image.Rect(rng.IntBelow(30)-8, rng.IntBelow(30)-8, rng.IntBelow(50), rng.IntBelow(50))
			src, sp := rng.NRGBAImage(image.Rect(-3, 2, 45, 50), !rng.OneIn(3)), image.Pt(rng.IntBelow(9)-5, rng.IntBelow(9))
			if err := texture.Update(r, src, sp); err != nil {
				t.Fatal(err)
			}
			ForEachPixel(r, func(x, y int) {
				if from := image.Pt(x, y).Sub(r.Min).Add(sp); from.In(src.Rect) {
					source.SetNRGBA(x, y, src.NRGBAAt(from.X, from.Y))
				}
			})
			expected := Must(raster.NewTextureAs(source, e))
			AssertEqualSlices(t, fmt.Sprintf("seed %d, update of %v in %v", seed, r, source.Rect), *TexelStorage(texture), *TexelStorage(expected))
			if actual := raster.IsOpaque(texture); actual != raster.IsOpaque(expected) {
				t.Fatalf("seed %d: IsOpaque = %v after an update of %v, expected %v", seed, actual, r, !actual)
			}
		}
	}
}

func TestTextureOptionErrors(t *testing.T) {
	texture := Must(raster.NewTexture(image.White))
	_, encodingErr := raster.NewTextureAs(image.White, 4)
	blurred, o := *texture, NewQuad(4, 0, White)
	blurred.Anisotropy, o.Shader = 17, &blurred
	_, drawErr := raster.Draw(t.Context(), NewImage(4, 4, Black), NewScene(o))
	for expected, err := range map[string]error{
		"unknown Encoding":    encodingErr,
		"Anisotropy 17":       drawErr,
		"not from NewTexture": new(raster.Texture).Update(texture.Bounds(), image.Black, image.Point{}),
		"nil":                 texture.Update(texture.Bounds(), nil, image.Point{}),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected one that contains %q", err, expected)
		}
	}
}

// BenchmarkUpdate replaces one glyph of a small atlas and of a large one.
func BenchmarkUpdate(b *testing.B) {
	glyph := NewRNG(1).NRGBAImage(image.Rect(0, 0, 32, 32), false)
	for _, size := range []int{256, 4096} {
		texture := Must(raster.NewTexture(image.NewRGBA(image.Rect(0, 0, size, size))))
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				if err := texture.Update(glyph.Rect.Add(image.Pt(99, 70)), glyph, image.Point{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
