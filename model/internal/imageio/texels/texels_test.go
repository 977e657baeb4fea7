package texels

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/texture"
)

func newRandomUV(r *rand.Rand) mgl32.Vec2 { return mgl32.Vec2{r.Float32(), r.Float32()} }

// TestPadPreservesSampledTexels checks that padding changes nothing that a bilinear filter reads within
// a triangle, and leaves no background elsewhere.
func TestPadPreservesSampledTexels(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	background, newChartColor := color.RGBA{255, 0, 0, 255}, func() color.RGBA { return color.RGBA{0, uint8(r.Uint32()), 9, 255} }
	for range 200 {
		size := image.Pt(1+r.IntN(150), 1+r.IntN(150))
		a, b, c := newRandomUV(r), newRandomUV(r), newRandomUV(r)
		used := NewMask(size)
		used.AddTriangle(a, b, c)
		src, dilated := image.NewNRGBA(image.Rectangle{Max: size}), used.dilate(t.Context())
		for i := range size.X * size.Y {
			src.Set(i%size.X, i/size.X, background)
			if used.Has(i%size.X, i/size.X) {
				src.Set(i%size.X, i/size.X, newChartColor())
			}
		}
		actual := PadAtlas(t.Context(), &image.NRGBA{Pix: slices.Clone(src.Pix), Stride: src.Stride, Rect: src.Rect}, used)
		for range 300 {
			p := a.Add(b.Sub(a).Mul(r.Float32()))
			p = p.Add(c.Sub(p).Mul(r.Float32() * float32(r.IntN(2))))
			corner := image.Pt(int(p[0]*float32(size.X)+0.5), int(p[1]*float32(size.Y)+0.5))
			for i := range 4 {
				texel := corner.Sub(image.Pt(i%2, i/2)).Mod(actual.Rect)
				if color.NRGBA(actual.RGBAAt(texel.X, texel.Y)) != src.NRGBAAt(texel.X, texel.Y) {
					t.Fatalf("texel %v of %v, which %v reads, is %v, expected %v", texel, size, p, actual.RGBAAt(texel.X, texel.Y), src.NRGBAAt(texel.X, texel.Y))
				}
			}
		}
		for i := range size.X * size.Y {
			if x, y := i%size.X, i/size.X; !dilated.Has(x, y) && (actual.RGBAAt(x, y).R != 0 || actual.RGBAAt(x, y).B != 9) {
				t.Fatalf("texel (%d,%d) of %v is %v, expected a red of 0 and a blue of 9", x, y, size, actual.RGBAAt(x, y))
			}
		}
	}
}

func TestAddTriangleIsTight(t *testing.T) {
	m := NewMask(image.Pt(200, 200))
	m.AddTriangle(mgl32.Vec2{0, 0}, mgl32.Vec2{0.5, 0}, mgl32.Vec2{0, 0.5})
	if actual, expected := m.Len(), int64(100*101/2); actual != expected {
		t.Errorf("expected %d texels, actual %d", expected, actual)
	}
}

func TestAddTriangleLimitsOverlap(t *testing.T) {
	m, n := NewMask(image.Pt(1024, 1024)), 0
	for m.AddTriangle(mgl32.Vec2{0, 0}, mgl32.Vec2{1, 0}, mgl32.Vec2{0, 1}) {
		n++
		if n > 1000 {
			t.Fatalf("AddTriangle accepted %d overlapping triangles, expected at most 1000", n)
		}
	}
	if n < 16 {
		t.Errorf("AddTriangle accepted %d overlapping triangles, expected at least 16", n)
	}
}

// averageCell is the oracle of the box filters. It returns the mean of the used texels in a cell.
func averageCell(src *image.RGBA, used *Mask, cell image.Rectangle, filter Filter) (mean [4]float64, isUsed bool) {
	count := 0.0
	for i := range cell.Dx() * cell.Dy() {
		p := cell.Min.Add(image.Pt(i%cell.Dx(), i/cell.Dx()))
		if !used.Has(p.X, p.Y) {
			continue
		}
		count++
		texel := src.Pix[src.PixOffset(p.X, p.Y):][:4]
		weight := map[Filter]float64{BoxSRGB: float64(texel[3]), BoxSRGBStraight: 255}[filter]
		for k, value := range texel {
			if k < 3 && weight > 0 {
				mean[k] += texture.ToLinear(float64(value)/weight) * weight
			} else {
				mean[k] += float64(value)
			}
		}
	}
	for k := range mean {
		mean[k] /= max(count, 1)
	}
	weight := map[Filter]float64{BoxSRGB: mean[3], BoxSRGBStraight: 255}[filter]
	for k := 0; k < 3 && weight > 0; k++ {
		if linear := mean[k] / weight; linear > 0.0031308 {
			mean[k] = (1.055*math.Pow(linear, 1/2.4) - 0.055) * weight
		} else {
			mean[k] *= 12.92
		}
	}
	return mean, count > 0
}

func TestDownsamplerMatchesOracle(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 30 {
		srcSize := image.Pt(1+r.IntN(140), 1+r.IntN(20))
		src, size, filter := image.NewRGBA(image.Rectangle{Max: srcSize}), ComputeLevelSize(srcSize, trial%5), Filter(trial%3)
		var used *Mask
		if trial%2 == 0 {
			used = NewMask(srcSize)
			used.AddTriangle(newRandomUV(r), newRandomUV(r), newRandomUV(r))
		}
		for i := range srcSize.X * srcSize.Y {
			src.Set(i%srcSize.X, i/srcSize.X, color.NRGBA{uint8(r.Uint32()), uint8(r.Uint32()), uint8(r.IntN(30)), uint8(min(r.IntN(400), 255))})
		}
		actual, actualUsed := DownsampleImage(t.Context(), src, used, size, filter)
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			cell := image.Rect(findBoundary(x, srcSize.X, size.X), findBoundary(y, srcSize.Y, size.Y), findBoundary(x+1, srcSize.X, size.X), findBoundary(y+1, srcSize.Y, size.Y))
			expected, isUsed := averageCell(src, used, cell, filter)
			for k, value := range actual.Pix[4*i:][:4] {
				if math.Abs(float64(value)-expected[k]) > 0.6 || actualUsed.Has(x, y) != isUsed {
					t.Fatalf("trial %d, texel (%d,%d): expected %v and used %v, actual %v", trial, x, y, expected, isUsed, actual.RGBAAt(x, y))
				}
			}
		}
		FillUnused(t.Context(), actual, actualUsed)
		rastertest.ForEachISA(func(isa kernel.ISA) {
			d := NewDownsampler(srcSize, used, size, filter)
			for top := 0; top < srcSize.Y; top += 3 {
				d.AddStrip(t.Context(), src.SubImage(image.Rect(0, top, srcSize.X, top+3)))
			}
			fromStrips, stripsUsed := d.Result()
			if FillUnused(t.Context(), fromStrips, stripsUsed); !slices.Equal(fromStrips.Pix, actual.Pix) {
				t.Errorf("trial %d, %v: the strips give different texels, expected identical ones", trial, isa)
			}
		})
	}
}

func TestDownsamplingPreservesUniformColors(t *testing.T) {
	src := image.NewGray(image.Rect(0, 0, 3*256, 3))
	for i := range src.Pix {
		src.Pix[i] = uint8(i / 3)
	}
	actual, _ := DownsampleImage(t.Context(), src, nil, image.Pt(256, 1), BoxSRGB)
	for x := range 256 {
		if expected := (color.RGBA{uint8(x), uint8(x), uint8(x), 255}); actual.RGBAAt(x, 0) != expected {
			t.Errorf("expected %v, actual %v", expected, actual.RGBAAt(x, 0))
		}
	}
}

func TestDownsampleAverages(t *testing.T) {
	src := image.NewNRGBA(image.Rect(0, 0, 4, 2))
	draw.Draw(src, src.Rect, image.White, image.Point{}, draw.Src)
	src.SetNRGBA(0, 0, color.NRGBA{255, 0, 0, 0}) // Its color must not contribute.
	src.SetNRGBA(3, 1, color.NRGBA{0, 55, 155, 255})
	actual, _ := DownsampleImage(t.Context(), src, nil, image.Pt(2, 1), Box)
	if expected := "\xbf\xbf\xbf\xbf\xbf\xcd\xe6\xff"; string(actual.Pix) != expected {
		t.Errorf("expected %x, actual %x", expected, actual.Pix)
	}
}

// TestDownsampleLargeCells uses cells whose sums exceed the integers that a float32 holds exactly.
func TestDownsampleLargeCells(t *testing.T) {
	if testing.Short() {
		t.Skip("the checked instruction set is too slow for 8 million texels")
	}
	const cellSize = 1024
	colors := []color.RGBA{{246, 131, 10, 255}, {77, 250, 201, 255}}
	row := NewImage(image.Pt(len(colors)*cellSize, 1))
	for _, filter := range []Filter{Box, BoxSRGB} {
		d := NewDownsampler(image.Pt(len(colors)*cellSize, 2*cellSize), nil, image.Pt(len(colors), 2), filter)
		for y := range 2 {
			for x := range row.Rect.Dx() {
				row.SetRGBA(x, 0, colors[(x/cellSize+y)%2])
			}
			for range cellSize {
				d.AddStrip(t.Context(), row)
			}
		}
		actual, _ := d.Result()
		for i := range 4 {
			if x, y := i%2, i/2; actual.RGBAAt(x, y) != colors[(x+y)%2] {
				t.Errorf("filter %d, texel (%d,%d): expected %v, actual %v", filter, x, y, colors[(x+y)%2], actual.RGBAAt(x, y))
			}
		}
	}
}

func TestDownsampleFilters(t *testing.T) {
	for _, c := range []struct {
		filter           Filter
		source, expected string
	}{
		{Box, "\x00\x00\xff\xff" + "\xff\x00\xff\xff", "\x80\x00\xff\xff"},
		{BoxSRGB, "\x00\x00\xff\xff" + "\xff\x00\xff\xff", "\xbc\x00\xff\xff"},
		{BoxSRGB, "\x00\x00\x00\x00" + "\xff\x40\x00\xff", "\x80\x20\x00\x80"},
		{BoxSRGB, "\x00\x00\x80\x80" + "\x80\x00\x80\x80", "\x5e\x00\x80\x80"},
		{BoxSRGBStraight, "\x00\x00\xff\x00" + "\xff\x00\xff\xff", "\xbc\x00\xff\x80"},
		{Point, "\x01\x02\x03\xff" + "\xff\x00\xff\xff", "\x01\x02\x03\xff"},
	} {
		src := &image.RGBA{Pix: []byte(c.source), Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
		if actual, _ := DownsampleImage(t.Context(), src, nil, image.Pt(1, 1), c.filter); string(actual.Pix) != c.expected {
			t.Errorf("filter %d of %x: expected %x, actual %x", c.filter, c.source, c.expected, actual.Pix)
		}
	}
}

// A cancellingImage cancels a context when it is first read, and counts its reads.
type cancellingImage struct {
	image.Image
	cancel    context.CancelFunc
	readCount int
}

func (c *cancellingImage) At(x, y int) color.Color {
	c.cancel()
	c.readCount++
	return c.Image.At(x, y)
}

func TestFunctionsStopAfterCancellation(t *testing.T) {
	const size = 64
	used := NewMask(image.Pt(size, size))
	used.add(1, 1)
	for name, function := range map[string]func(context.Context, image.Image){
		"Downsample": func(ctx context.Context, img image.Image) {
			DownsampleImage(ctx, img, nil, image.Pt(size/2, size/2), Box)
		},
		"Pad":             func(ctx context.Context, img image.Image) { PadAtlas(ctx, img, used) },
		"ScanAlpha":       func(ctx context.Context, img image.Image) { ScanAlpha(ctx, img) },
		"ExtractAlpha":    func(ctx context.Context, img image.Image) { ExtractAlpha(ctx, img, false) },
		"ExtractChannels": func(ctx context.Context, img image.Image) { ExtractChannels(ctx, img) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		img := &cancellingImage{Image: image.NewGray(image.Rect(0, 0, size, size)), cancel: cancel}
		function(ctx, img)
		if img.readCount > 2*size {
			t.Errorf("%s: expected at most %d reads, actual %d", name, 2*size, img.readCount)
		}
	}
}

func TestThresholdAlpha(t *testing.T) {
	r := image.Rect(0, 0, 2, 1)
	below, above := color.NRGBA{255, 0, 0, 99}, color.NRGBA{255, 0, 0, 100}
	for _, img := range []draw.Image{
		image.NewNRGBA(r), image.NewNRGBA64(r), image.NewRGBA(r), image.NewRGBA64(r), image.NewPaletted(r, color.Palette{below, above}),
	} {
		img.Set(0, 0, below)
		img.Set(1, 0, above)
		ThresholdAlpha(t.Context(), img, 100)
		if actual, expected := openImage(img).readRow(0), "\x00\x00\x00\x00\xff\x00\x00\xff"; string(actual) != expected {
			t.Errorf("%T: expected %x, actual %x", img, expected, actual)
		}
	}
}
