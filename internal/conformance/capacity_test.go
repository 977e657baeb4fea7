package conformance

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/layout"
)

import . "github.com/raster/raster/internal/rastertest"

// A tile's lists are flushed when they reach a threshold, so they are longest when they are
// just under it and the largest possible addition follows. These tests fill them that way.
// With the build tag rastercheck, an access past the end of a list panics.

const tileSize = 64

// newCornerTriangle covers all of a tile that is left of x and above y.
func newCornerTriangle(x, y float32, c color.RGBA) raster.Triangle {
	const far = -4000
	return raster.Triangle{NewVertex(x, y, 0, c), NewVertex(far, y, 0, c), NewVertex(x, far, 0, c)}
}

// assertMatchesSeparateDraws checks that drawing triangles together gives the same image as
// drawing each separately, which fills no list.
func assertMatchesSeparateDraws(t *testing.T, r raster.Rasterizer, s raster.Scene, triangles []raster.Triangle) {
	t.Helper()
	render := func(batchSize int) *image.RGBA {
		m := NewImage(tileSize, tileSize, Black)
		fb := Must(raster.NewFramebuffer(m, s.Samples))
		for batch := range slices.Chunk(triangles, batchSize) {
			s.Objects = []raster.Object{{Mesh: NewMesh(batch...)}}
			MustDrawWith(t, r, fb, &s)
		}
		return m
	}
	AssertEqualImages(t, fmt.Sprint(s.Samples, " samples"), render(len(triangles)), render(1))
}

func TestCoverageListsAtCapacity(t *testing.T) {
	// In blocks of 4×4 pixels. The thresholds are multiples of what the later wedges add.
	for name, sizes := range map[string][]image.Point{
		"blocks": append([]image.Point{{16, 15}, {15, 1}}, slices.Repeat([]image.Point{{16, 16}}, 8)...),
		"bands":  append([]image.Point{{8, 15}}, slices.Repeat([]image.Point{{8, 16}}, 10)...),
	} {
		t.Run(name, func(t *testing.T) {
			ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
				for _, samples := range []int{1, 2} {
					rng := NewRNG(samples)
					var triangles []raster.Triangle
					for _, size := range sizes {
						triangles = append(triangles, newCornerTriangle(float32(4*size.X), float32(4*size.Y), rng.Color(99)))
					}
					assertMatchesSeparateDraws(t, r, raster.Scene{Samples: samples}, triangles)
				}
			})
		})
	}
}

// With supersampling, a row of blocks has the maximum number of fragments. The row above it
// fills the list to within one sample of its threshold.
func TestFragmentListAtCapacity(t *testing.T) {
	shaded := func(t raster.Triangle) raster.Triangle {
		t[0].Color = Red
		return t
	}
	const samples = 16
	triangles := []raster.Triangle{shaded(newCornerTriangle(float32(layout.FragmentThreshold-1)/samples, 1, Green))}
	for _, t := range NewRectangle(0, 4, tileSize, 8, 0, White) {
		triangles = append(triangles, shaded(t))
	}
	ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
		assertMatchesSeparateDraws(t, r, raster.Scene{Samples: samples, Supersample: true}, triangles)
	})
}
