// Package surface implements render targets: images, depth buffers, stored samples, pick
// buffers and shadow maps. A TileView transfers one tile of a target to and from a worker's
// memory.
//
// Invariants: only the blocks that primitives overlap are read or written. Each tile is
// accessed by one goroutine at a time, so no locks are needed. The methods of an image type
// outside package image are called only by the goroutine that started the draw.
package surface

import (
	"image"

	"github.com/raster/raster/internal/layout"
)

// A Target is the destination of a draw. It is one of: an image, optionally with a
// Framebuffer's depths and samples; a depth buffer alone; or a pick buffer.
type Target struct {
	Bounds      image.Rectangle // the tile grid starts at Bounds.Min
	Samples     int
	Image       Image        // zero if the target has no colors
	Depths      *DepthStore  // nil if depths are discarded after the draw
	SampleStore *SampleStore // nil if samples are discarded after the draw
	DepthOrigin float32      // that of the draw's geometry.View
	Picks       []Pick       // one per pixel, or nil
}

// HasColors reports whether the target is an image.
func (t *Target) HasColors() bool { return t.Image.Image != nil }

// HasPicks reports whether the target is a pick buffer.
func (t *Target) HasPicks() bool { return t.Picks != nil }

// DepthOnly reports whether the target has neither colors nor picks.
func (t *Target) DepthOnly() bool { return !t.HasColors() && !t.HasPicks() }

// IsSingleThreaded reports whether only the calling goroutine may access the target.
func (t *Target) IsSingleThreaded() bool { return t.HasColors() && !t.Image.isStandard() }

// WordsPerSample returns the number of color words per sample. A multisampled pick has a
// second word, which is used to select the nearest sample: the fragment's depth if it was
// not written to the depth buffer, and otherwise +Inf.
func (t *Target) WordsPerSample() int {
	if t.Image.Is16Bit || t.HasPicks() && t.Samples > 1 {
		return 2
	}
	return 1
}

// countTiles returns the number of tiles needed to span the given number of pixels.
func countTiles(pixels int) int { return (max(pixels, 0) + layout.TileSize - 1) / layout.TileSize }

// computeTileIndex returns the row-major index of tile within bounds.
func computeTileIndex(bounds image.Rectangle, tile image.Point) int {
	return tile.Y*countTiles(bounds.Dx()) + tile.X
}

// locatePixel returns the tile index of pixel (x, y), and its position within that tile.
func locatePixel(bounds image.Rectangle, x, y int) (tileIndex int, within image.Point) {
	x, y = x-bounds.Min.X, y-bounds.Min.Y
	tile := image.Pt(x>>layout.TileShift, y>>layout.TileShift)
	return computeTileIndex(bounds, tile), image.Pt(x&(layout.TileSize-1), y&(layout.TileSize-1))
}

// resizeTiles returns s with one element per tile of bounds. Elements beyond the new length
// retain their allocations for reuse.
func resizeTiles[T any](s []T, bounds image.Rectangle) []T {
	n := countTiles(bounds.Dx()) * countTiles(bounds.Dy())
	s = s[:cap(s)]
	if n > len(s) {
		s = append(s, make([]T, n-len(s))...)
	}
	return s[:n]
}
