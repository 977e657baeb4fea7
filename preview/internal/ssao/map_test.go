package ssao

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/preview/internal/framing"
)

// The kernels have no bounds checks, so these tests check the preconditions that this package must
// meet. With the tag rastercheck, they also check every access at 16 lanes.

// computeTapExtent returns the maximum distance on either axis from a texel to a tap of filter.
func computeTapExtent(filter *layout.OcclusionFilter, stride int32) (extent int) {
	offsets := slices.Clone(filter.GradientOffset[:])
	for _, inner := range filter.Offset[:filter.LineCount] {
		offsets = append(offsets, 2*inner)
	}
	for _, offset := range offsets {
		y := int32(math.Round(float64(offset) / float64(stride)))
		x := offset - y*stride
		extent = max(extent, int(max(x, -x, y, -y)))
	}
	return extent
}

func TestTapsAreWithinDepthBounds(t *testing.T) {
	const stride = 4 * maxMapSize
	for size := 1; size <= maxMapSize; size++ {
		covered := image.Rect(0, 0, size, size)
		radius := computeRadius(covered.Size())
		bounds, depthBounds := computeBounds(covered, radius)
		// computeTexels gathers one more row on each side, and one more vector per row.
		gathered := image.Rect(bounds.Min.X-1, bounds.Min.Y-1, bounds.Max.X-1+layout.Lanes, bounds.Max.Y+1)
		if taps := gathered.Inset(-computeTapExtent(newFilter(radius, stride, 100), stride)); !taps.In(depthBounds) {
			t.Fatalf("size %d: actual taps %v, expected them within %v", size, taps, depthBounds)
		}
		if width := bounds.Dx(); width > maxStride || width%layout.Lanes != 0 {
			t.Fatalf("size %d: actual width %d, expected a multiple of %d up to %d", size, width, layout.Lanes, maxStride)
		}
	}
}

// generateDepths returns runs of constant depth, noise and background, so that the lanes of one
// vector take different branches in the kernels.
func generateDepths(rng *rand.Rand, count int) []float32 {
	var depths []float32
	for len(depths) < count {
		base := []float32{0.5, 0.5, 0.5, 0.48, float32(math.Inf(1))}[rng.IntN(5)]
		noise := []float32{0, 0, 0.03}[rng.IntN(3)]
		for range 1 + rng.IntN(40) {
			depths = append(depths, base+noise*rng.Float32())
		}
	}
	return depths[:count]
}

// generateFragments returns the x, y and depth rows of fragments in and around a map of the given
// size. The first ones have every combination of extreme coordinates.
func generateFragments(rng *rand.Rand, size image.Point) (rows [3]layout.Row) {
	extremes := []float32{float32(math.NaN()), float32(math.Inf(-1)), float32(math.Inf(1)), 0}
	for i := range layout.BatchSize {
		rows[0][i], rows[1][i] = rng.Float32()*float32(size.X+4)-2, rng.Float32()*float32(size.Y+4)-2
		rows[2][i] = 0.47 + 0.08*rng.Float32()
		if i < 64 {
			rows[0][i], rows[1][i], rows[2][i] = extremes[i%4], extremes[i/4%4], extremes[i/16]
		}
	}
	return rows
}

func TestKernelsAreIdenticalOnEveryISA(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range []image.Point{{1, 1}, {14, 3}, {15, bandHeight + 1}, {maxMapSize, 1}} {
		radius := computeRadius(size)
		bounds, depthBounds := computeBounds(image.Rectangle{Max: size}, radius)
		depths, fragments := generateDepths(rng, depthBounds.Dx()*depthBounds.Dy()), generateFragments(rng, bounds.Size())
		filter := newFilter(radius, depthBounds.Dx(), 100)
		view := newView(framing.View{Size: size}, framing.View{Size: size}, bounds)
		view.Scale, view.Offset, view.TexelsPerDepth, view.CreviceOcclusion = [3]float32{1, 1, 1}, [3]float32{}, 100, 0.5

		var expectedTexels []uint32
		var expectedVisibility []float32
		rastertest.ForEachISA(func(isa kernel.ISA) {
			var m Map
			if !m.computeTexels(t.Context(), filter, bounds, depths, depthBounds) {
				t.Fatalf("size %v on %v: no texel is occluded, expected some", size, isa)
			}
			row, operands := new(layout.Row), &layout.Operands{Mask: [layout.MaxOperands]int32{-1, -1, -1}}
			kernel.SampleOcclusion(new(layout.Gathering), &view, row, m.source.Texels, &fragments[0], &fragments[1], &fragments[2], operands, layout.BatchSize)
			visibility := row[:layout.BatchSize]
			if lo, hi := slices.Min(visibility), slices.Max(visibility); !(0 <= lo && lo < hi && hi <= 1) {
				t.Errorf("size %v on %v: actual visibility from %v to %v, expected a range within [0, 1]", size, isa, lo, hi)
			}
			if expectedTexels == nil {
				expectedTexels, expectedVisibility = m.source.Texels, visibility
			}
			if !slices.Equal(m.source.Texels, expectedTexels) || !slices.Equal(visibility, expectedVisibility) {
				t.Errorf("size %v: the texels or the visibility on %v differ from the expected ones, of portable Go", size, isa)
			}
		})
	}
}
