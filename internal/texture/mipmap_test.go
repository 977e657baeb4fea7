package texture

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/raster/raster/internal/layout"
)

// newGrayImage returns an image with the given width and row-major values.
func newGrayImage(width int, values ...uint8) *image.Gray {
	return &image.Gray{Pix: values, Stride: width, Rect: image.Rect(0, 0, width, len(values)/width)}
}

func buildMipmap(src image.Image, encoding Encoding) *Mipmap {
	return NewMipmap(src, src.Bounds(), encoding)
}

func TestLevelsAreAreaWeightedMeans(t *testing.T) {
	for _, test := range []struct {
		name     string
		src      image.Image
		expected [][]uint8 // the red channel of levels 1 and up
	}{
		{"even size", newGrayImage(4, 0, 40, 100, 100, 80, 120, 200, 240), [][]uint8{{60, 160}, {110}}},
		{"odd width", newGrayImage(5, 0, 50, 100, 150, 200), [][]uint8{{40, 160}, {100}}},
		{"odd height", newGrayImage(1, 30, 60, 90), [][]uint8{{60}}},
	} {
		m := buildMipmap(test.src, 0)
		var actual [][]uint8
		for n := 1; n < m.levelCount; n++ {
			var r region
			m.level(0, n).loadRegion(&r, m.level(0, n).bounds())
			var reds []uint8
			for _, texel := range r.texels {
				reds = append(reds, uint8(texel))
			}
			actual = append(actual, reds)
		}
		if !slices.EqualFunc(actual, test.expected, slices.Equal) {
			t.Errorf("%s: levels = %v, expected %v", test.name, actual, test.expected)
		}
	}
}

func TestUpdateEqualsRebuild(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 200 {
		encoding, width, height := Encoding(i%4), 1+rng.IntN(20), 1+rng.IntN(20)
		if i%25 == 0 {
			width, height = width+tileWidth, height+tileHeight
		}
		src := image.NewNRGBA(image.Rect(0, 0, width, height))
		draw.Draw(src, src.Rect, image.White, image.Point{}, draw.Src)
		actual := buildMipmap(src, encoding)

		left, top := rng.IntN(width), rng.IntN(height)
		r, alpha := image.Rect(left, top, left+1+rng.IntN(width-left), top+1+rng.IntN(height-top)), uint8(255-i%3*100)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				src.SetNRGBA(x, y, color.NRGBA{uint8(rng.Uint32()), uint8(rng.Uint32()), uint8(rng.Uint32()), alpha})
			}
		}
		actual.Update(r, src, r.Min)
		if !slices.Equal(actual.Texels, buildMipmap(src, encoding).Texels) {
			t.Fatalf("size %d×%d, encoding %d, region %v: the texels differ from the expected ones, of a rebuilt mipmap", width, height, encoding, r)
		}
		if actual.Opaque() != (alpha == 255) {
			t.Fatalf("Opaque = %t after an update with alpha %d, expected true only for 255", actual.Opaque(), alpha)
		}
	}
}

// filterTexel is the scalar definition of texel (x, y) of the level after source.
func filterTexel(source *region, x, y, channelBits int) (texel uint32) {
	size := source.rect.Size()
	listWeights := func(w layout.TapWeights) [3]uint32 { return [3]uint32{w.First, w.Second, w.Third} }
	for shift := 0; shift < 32; shift += channelBits {
		sum := uint32(1 << 15)
		for j, rowWeight := range listWeights(computeTapWeights(y, size.Y)) {
			for i, columnWeight := range listWeights(computeTapWeights(x, size.X)) {
				tap := source.texels[min(2*y+j, size.Y-1)*size.X+min(2*x+i, size.X-1)]
				sum += tap >> shift & (1<<channelBits - 1) * rowWeight * columnWeight
			}
		}
		texel |= sum >> 16 << shift
	}
	return texel
}

// assertLevelsMatchScalarFilter checks every level of a plane, with its border and duplicates.
func assertLevelsMatchScalarFilter(t *testing.T, m *Mipmap, plane int) {
	t.Helper()
	var previous, current region
	for n := range m.levelCount {
		l := m.level(plane, n)
		l.loadRegion(&current, l.bounds())
		for y := range l.size.Y + 2 {
			for x := range l.size.X + 1 {
				for k := range 2 { // The word after a texel holds its right neighbor.
					p := image.Pt(x+k-1, y-1).Mod(l.bounds())
					expected := current.texels[p.Y*l.size.X+p.X]
					if n > 0 && k == 0 {
						expected = filterTexel(&previous, p.X, p.Y, 8*m.countPlanes())
					}
					if actual := l.texels[l.computeOffset(x, y)+k]; actual != expected {
						t.Fatalf("size %v, encoding %d, level %d: texel %v = %#x, expected %#x", m.Size, m.Encoding, n, p, actual, expected)
					}
				}
			}
		}
		previous, current = current, previous
	}
}

func TestLevelsMatchScalarFilter(t *testing.T) {
	sizes := []image.Point{{1, 1}, {1, 134}, {518, 1}, {3, 2}, {2, 67}, {260, 68}, {259, 67}}
	forEachISA(t, func(t *testing.T) {
		for _, size := range sizes {
			for _, encoding := range []Encoding{Straight, SRGB} {
				m := buildMipmap(fillRandom(image.NewNRGBA(image.Rectangle{Max: size})), encoding)
				for plane := range m.countPlanes() {
					assertLevelsMatchScalarFilter(t, m, plane)
				}
			}
		}
	})
}

func TestParallelBuildEqualsSerialUpdate(t *testing.T) {
	src := fillRandom(image.NewNRGBA(image.Rect(0, 0, 1027, 259)))
	if count := countTasks(src.Rect.Size().Div(2).Mul(2), maxTaskCount); count < 2 {
		t.Fatalf("task count = %d, expected >= 2", count)
	}
	actual, expected := buildMipmap(src, 0), buildMipmap(image.NewGray(src.Rect), 0)
	expected.Update(src.Rect, src, image.Point{})
	translucentCount := 0
	for pixel := range slices.Chunk(src.Pix, 4) {
		translucentCount += min(255-int(pixel[3]), 1)
	}
	if !slices.Equal(actual.Texels, expected.Texels) {
		t.Error("the texels differ from the expected ones, of a serial update")
	}
	if actual.translucentCount != translucentCount {
		t.Errorf("translucentCount = %d, expected %d", actual.translucentCount, translucentCount)
	}
}
