package conformance

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

// newLinesAndTriangles returns translucent lines that cross bounds, and the two triangles of each.
// The ends are on a grid of gridSize pixels, so many edges pass exactly through samples.
func newLinesAndTriangles(rng RNG, bounds image.Rectangle, width float32, gridSize float64) (lines, triangles *raster.Mesh) {
	lines, triangles = &raster.Mesh{Primitive: raster.Lines}, new(raster.Mesh)
	snap := func(v float64) float64 { return math.Round(v/gridSize) * gridSize }
	for i := range 60 {
		// The longest lines need the slowest division of the scanline rasterizer.
		length := []float32{1, 4, 30, 300, 15000}[i%5]
		x, y := snap(float64(rng.FloatIn(0, float32(bounds.Dx())))), snap(float64(rng.FloatIn(0, float32(bounds.Dy()))))
		dx, dy := snap(float64(rng.FloatIn(-length, length))), snap(float64(rng.FloatIn(-length, length)))
		switch i % 7 {
		case 0:
			dx = 0
		case 1:
			dy = 0
		case 2:
			dy = dx
		}
		if dx == 0 && dy == 0 {
			continue
		}
		scale, c := float64(width)*128/math.Sqrt(float64(dx*dx)+float64(dy*dy)), rng.Color(100)
		normalX, normalY := math.RoundToEven(-dy*scale)/256, math.RoundToEven(dx*scale)/256
		corner := func(end, side float64) raster.Vertex {
			return NewVertex(float32(x+end*dx+side*normalX), float32(y+end*dy+side*normalY), float32(-i), c) // Distinct depths prevent joins.
		}
		lines.Vertices = append(lines.Vertices, corner(-1, 0), corner(1, 0))
		triangles.Vertices = append(triangles.Vertices, corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, -1), corner(1, 1), corner(-1, 1))
	}
	return lines, triangles
}

func TestQuadsCoverTheSamplesOfTwoTriangles(t *testing.T) {
	bounds := image.Rect(0, 0, 100, 70)
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		for seed := range IterationCount(12) {
			width, samples := []float32{1, 0.25, 3, 21}[seed%4], []int{1, 4, 1}[seed%3]
			lines, triangles := newLinesAndTriangles(NewRNG(seed), bounds, width, []float64{0.5, 1.0 / 256}[seed/6%2])
			render := func(m *raster.Mesh) *image.RGBA {
				result := NewImageIn(bounds, Black)
				MustDrawWith(t, r, result, &raster.Scene{Samples: samples, Objects: []raster.Object{{Mesh: m, Width: width}}})
				return result
			}
			AssertEqualImages(t, fmt.Sprint("seed ", seed), render(lines), render(triangles))
		}
	})
}
