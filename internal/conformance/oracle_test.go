package conformance

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// The oracle implements the rules one sample at a time, and shares no code with the
// library. It takes triangles with constant color and depth, for which the expected bytes
// are unambiguous.

var referenceSampleOffsets = [...][]int64{
	1:  {0, 0},
	2:  {4, 4, -4, -4},
	4:  {-2, -6, 6, -2, -6, 2, 2, 6},
	8:  {1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7},
	16: {1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8},
}

type referenceTriangle struct{ x, y [3]int64 }

func newReferenceTriangle(v []raster.Vertex) (o referenceTriangle) {
	for k := range 3 {
		o.x[k] = int64(math.RoundToEven(float64(v[k].Position[0]) * 256))
		o.y[k] = int64(math.RoundToEven(float64(v[k].Position[1]) * 256))
	}
	return o
}

func (o *referenceTriangle) coversSample(x, y, samples, s int) bool {
	px, py := int64(x)*256+128+16*referenceSampleOffsets[samples][2*s], int64(y)*256+128+16*referenceSampleOffsets[samples][2*s+1]
	for a := range 3 {
		b, c := (a+1)%3, (a+2)%3
		edgeSign := func(x, y int64) int { return cmp.Compare((o.x[b]-o.x[a])*(y-o.y[a]), (o.y[b]-o.y[a])*(x-o.x[a])) }
		insideSign := edgeSign(o.x[c], o.y[c])
		top := o.y[a] == o.y[b] && o.y[c] > o.y[a]
		left := edgeSign(o.x[a]+1, o.y[a]) == insideSign
		if sampleSign := edgeSign(px, py); insideSign == 0 || sampleSign != insideSign && (sampleSign != 0 || !top && !left) {
			return false
		}
	}
	return true
}

// touchesPixel reports whether the interiors of the triangle and of a pixel overlap, by the
// separating axis test.
func (o *referenceTriangle) touchesPixel(x, y int) bool {
	left, top := int64(x)*256, int64(y)*256
	if slices.Max(o.x[:]) <= left || slices.Min(o.x[:]) >= left+256 || slices.Max(o.y[:]) <= top || slices.Min(o.y[:]) >= top+256 {
		return false
	}
	for a := range 3 {
		b, c := (a+1)%3, (a+2)%3
		edgeSign := func(x, y int64) int { return cmp.Compare((o.x[b]-o.x[a])*(y-o.y[a]), (o.y[b]-o.y[a])*(x-o.x[a])) }
		insideSign, corners := edgeSign(o.x[c], o.y[c]), []int{edgeSign(left, top), edgeSign(left+256, top), edgeSign(left, top+256), edgeSign(left+256, top+256)}
		if insideSign == 0 || !slices.Contains(corners, insideSign) {
			return false
		}
	}
	return true
}

type fragment struct {
	object *raster.Object
	z      float32
	color  color.RGBA
	order  int
	pick   pick
}

// A pick is an object and one of its triangles.
type pick struct{ object, triangle int }

var noPick = pick{-1, -1}

func blendColors(src, dst color.RGBA, transmittance uint8) color.RGBA {
	blendChannel := func(s, d uint8) uint8 { return uint8(min(int(s)+(int(d)*int(transmittance)+127)/255, 255)) }
	return color.RGBA{blendChannel(src.R, dst.R), blendChannel(src.G, dst.G), blendChannel(src.B, dst.B), blendChannel(src.A, dst.A)}
}

// A sample is the result of the rules at one sample position.
type sample struct {
	color color.RGBA
	depth float32
	top   pick // the last fragment that changed it
}

// blendSeparable is a separable blend mode with source-over compositing, as the W3C's Compositing
// and Blending specification defines it on straight colors. Channels are premultiplied, from 0
// to maxValue.
func blendSeparable(mode raster.Blend, src, dst [4]float64, maxValue float64) (result [4]float64) {
	srcAlpha, dstAlpha := src[3]/maxValue, dst[3]/maxValue
	for k := range 3 {
		cs, cb := src[k]/max(src[3], 1), dst[k]/max(dst[3], 1)
		mixed := cb * cs
		if mode == raster.BlendScreen {
			mixed = 1 - (1-cb)*(1-cs)
		}
		cs = (1-dstAlpha)*cs + dstAlpha*mixed
		result[k] = math.Round(maxValue * (srcAlpha*cs + dstAlpha*cb*(1-srcAlpha)))
	}
	result[3] = math.Round(maxValue * (srcAlpha + dstAlpha*(1-srcAlpha)))
	return result
}

// blendFragment blends a fragment that is not opaque over the sample.
func (s *sample) blendFragment(f fragment) {
	switch mode := f.object.Blend; mode {
	case raster.BlendAdd:
		s.color = blendColors(f.color, s.color, 255)
	case raster.BlendMultiply, raster.BlendScreen:
		toChannels := func(c color.RGBA) [4]float64 {
			return [4]float64{float64(c.R), float64(c.G), float64(c.B), float64(c.A)}
		}
		c := blendSeparable(mode, toChannels(f.color), toChannels(s.color), 255)
		s.color = color.RGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), uint8(c[3])}
	default:
		s.color = blendColors(f.color, s.color, 255-f.color.A)
	}
	if f.color != (color.RGBA{}) {
		s.top = f.pick
	}
}

// applyCutout applies an object's Cutout, and reports whether the fragment passes.
// The scenes avoid colors whose division is a rounding tie.
func (f *fragment) applyCutout() bool {
	if c := &f.color; f.object.Cutout > 0 {
		if float32(c.A)/255 < f.object.Cutout {
			return false
		}
		unpremultiply := func(v uint8) uint8 { return uint8((int(v)*255 + int(c.A)/2) / int(c.A)) }
		*c = color.RGBA{unpremultiply(c.R), unpremultiply(c.G), unpremultiply(c.B), 255}
	}
	return true
}

// resolveSample applies the rules for depth and transparency to one sample.
func resolveSample(c color.RGBA, fragments []fragment) sample {
	s := sample{c, float32(math.Inf(1)), noPick}
	topOpaque := fragment{z: s.depth}
	var pendingTranslucent []fragment
	flush := func() {
		slices.SortStableFunc(pendingTranslucent, func(a, b fragment) int { return cmp.Compare(b.z, a.z) })
		for _, f := range pendingTranslucent {
			if f.z < topOpaque.z || f.z == topOpaque.z && f.order > topOpaque.order {
				s.blendFragment(f)
			}
		}
		pendingTranslucent = nil
	}
	for _, f := range fragments {
		o := f.object
		if !f.applyCutout() || f.z > s.depth && !o.NoDepthTest || o.Blend == raster.BlendOver && f.color.A == 0 ||
			o.Blend >= raster.BlendAdd && f.color == (color.RGBA{}) {
			continue
		}
		if o.NoDepthTest {
			flush()
		}
		switch {
		case o.Blend == raster.BlendSrc || o.Blend == raster.BlendOver && f.color.A == 255:
			if s.color, s.top, topOpaque = f.color, f.pick, f; !o.NoDepthWrite {
				s.depth = f.z
			}
		case o.NoDepthTest:
			s.blendFragment(f)
		default:
			pendingTranslucent = append(pendingTranslucent, f)
		}
	}
	flush()
	return s
}

// drawReference draws s over m, and returns a function that gives the samples of a pixel.
func drawReference(m *image.RGBA, s *raster.Scene) (samplesAt func(x, y int) []sample) {
	n := max(s.Samples, 1)
	covering := make([][]fragment, len(m.Pix)/4*n)
	order := 0
	for i := range s.Objects {
		o := &s.Objects[i]
		for triangle := range o.Mesh.Len() {
			order++
			v := o.Mesh.Vertices[3*triangle:]
			reference, f := newReferenceTriangle(v), fragment{o, v[0].Position[2] + o.DepthBias, v[0].Color, order, pick{i, triangle}}
			box := image.Rect(int(slices.Min(reference.x[:])/256-1), int(slices.Min(reference.y[:])/256-1), int(slices.Max(reference.x[:])/256+1), int(slices.Max(reference.y[:])/256+1))
			if o.Clip != nil {
				box = box.Intersect(*o.Clip)
			}
			ForEachPixel(box.Intersect(m.Rect), func(x, y int) {
				coversAll := o.Conservative && reference.touchesPixel(x, y)
				for k := range n {
					if coversAll || reference.coversSample(x, y, n, k) {
						index := m.PixOffset(x, y)/4*n + k
						covering[index] = append(covering[index], f)
					}
				}
			})
		}
	}
	samples := make([]sample, 0, len(covering))
	ForEachPixel(m.Rect, func(x, y int) {
		sum := [4]int{n / 2, n / 2, n / 2, n / 2}
		for k := range n {
			s := resolveSample(m.RGBAAt(x, y), covering[m.PixOffset(x, y)/4*n+k])
			samples = append(samples, s)
			sum = [4]int{sum[0] + int(s.color.R), sum[1] + int(s.color.G), sum[2] + int(s.color.B), sum[3] + int(s.color.A)}
		}
		m.SetRGBA(x, y, color.RGBA{uint8(sum[0] / n), uint8(sum[1] / n), uint8(sum[2] / n), uint8(sum[3] / n)})
	})
	return func(x, y int) []sample { return samples[m.PixOffset(x, y)/4*n:][:n] }
}

func checkAgainstOracle(t *testing.T, r image.Rectangle, s *raster.Scene) {
	background := color.RGBA{40, 80, 10, 200}
	expected := NewImageIn(r, background)
	samplesAt := drawReference(expected, s)
	var expectedDepths []uint32
	ForEachPixel(r, func(x, y int) {
		nearest := slices.MinFunc(samplesAt(x, y), func(a, b sample) int { return cmp.Compare(a.depth, b.depth) })
		expectedDepths = append(expectedDepths, math.Float32bits(nearest.depth))
	})
	ForEachBackend(t, func(t *testing.T, rasterizer raster.Rasterizer) {
		actual := NewImageIn(r, background)
		fb := Must(raster.NewFramebuffer(actual, max(s.Samples, 1)))
		MustDrawWith(t, rasterizer, fb, s)
		AssertEqualImages(t, "image", actual, expected)
		AssertEqualSlices(t, "depth bits", readDepthBits(fb.Depth()), expectedDepths)
	})

	ForEachISA(func(kernel.ISA) {
		actual := NewImageIn(r, background)
		MustDraw(t, actual, PrepareScene(s))
		AssertEqualImages(t, "the prepared meshes", actual, expected)
	})

	banded := NewImageIn(r, background)
	DrawInBands(t, banded, s, 7)
	AssertEqualImages(t, "the bands", banded, expected)

	picks := Must(raster.Pick(t.Context(), r, s))
	ForEachPixel(r, func(x, y int) {
		var actual pick
		actual.object, actual.triangle, _ = picks.At(x, y)
		all := samplesAt(x, y)
		isVisible := slices.ContainsFunc(all, func(s sample) bool { return s.top == actual })
		if !isVisible || actual == noPick && slices.ContainsFunc(all, func(s sample) bool { return s.top != noPick }) {
			t.Fatalf("actual pick at (%d,%d) is %v, expected a visible one of the samples %v", x, y, actual, all)
		}
	})
}

func TestAgainstOracle(t *testing.T) {
	for seed := range IterationCount(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := NewRNG(seed)
			r := image.Rect(0, 0, 1+rng.IntBelow(140), 1+rng.IntBelow(80)).Add(image.Pt(rng.IntBelow(400)-200, rng.IntBelow(400)-200))
			checkAgainstOracle(t, r, rng.FlatScene(r, 12))
		})
	}
}

// So many triangles in a tile overflow its table and its budget of layers.
func TestDenseTileAgainstOracle(t *testing.T) {
	for seed := range IterationCount(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, r := NewRNG(seed), image.Rect(0, 0, 30, 22)
			s := rng.FlatScene(r, 2500)
			s.Samples = min(s.Samples, 4)
			checkAgainstOracle(t, r, s)
		})
	}
}

func TestContainsAndSpansAgreeWithOracle(t *testing.T) {
	rng, r := NewRNG(1), image.Rect(-20, -10, 50, 40)
	for range IterationCount(1500) {
		tri := rng.Triangle(r, 0, White)
		reference, spanned := newReferenceTriangle(tri[:]), image.NewAlpha(r)
		last := r.Min.Y - 1
		for s := range tri.Spans(r) {
			if s.Y <= last || s.X0 >= s.X1 || !image.Rect(s.X0, s.Y, s.X1, s.Y+1).In(r) {
				t.Fatalf("%v: the span is %v, expected a nonempty one within %v and below row %d", tri, s, r, last)
			}
			last = s.Y
			ForEachPixel(image.Rect(s.X0, s.Y, s.X1, s.Y+1), func(x, y int) { spanned.SetAlpha(x, y, color.Alpha{1}) })
		}
		bounds := tri.Bounds()
		ForEachPixel(r, func(x, y int) {
			expected := reference.coversSample(x, y, 1, 0)
			contains, inSpan := tri.Contains(mgl32.Vec2{float32(x) + 0.5, float32(y) + 0.5}), spanned.AlphaAt(x, y).A == 1
			if contains != expected || inSpan != expected || expected && !image.Pt(x, y).In(bounds) {
				t.Fatalf("%v at (%d,%d): Contains %v, Spans %v, Bounds %v, expected the coverage %v", tri, x, y, contains, inSpan, bounds, expected)
			}
		})
	}
}
