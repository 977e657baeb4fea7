package surface

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// Strips is a copy of a DepthStore in the shadow map layout: vertical strips with a border,
// as package layout describes.
type Strips struct {
	Depths        []float32
	Size          image.Point // in pixels
	WordsPerStrip int

	drawn []layout.Rect // for each tile, the blocks that may hold a depth other than +Inf
}

// Resize sets the size in pixels. If the size changes, all depths become +Inf.
func (s *Strips) Resize(size image.Point) {
	if size == s.Size {
		return
	}
	columnCount, rowCount := countTiles(size.X), countTiles(size.Y)
	s.Size, s.drawn = size, make([]layout.Rect, columnCount*rowCount)
	s.WordsPerStrip = (rowCount*layout.TileSize + 2*layout.ShadowWindow) * layout.ShadowStride
	s.Depths = slices.Repeat([]float32{Infinity}, (columnCount+1)*s.WordsPerStrip)
}

// Copy resizes s to d, and sets each pixel to the minimum depth of its samples in d,
// relative to origin.
func (s *Strips) Copy(d *DepthStore, origin float32) {
	s.Resize(d.Bounds.Size())
	columnCount := countTiles(s.Size.X)
	parallel.ForEachTask(len(d.tiles), minTilesPerWorker, func(tileIndex int) {
		tile, from, drawn := image.Pt(tileIndex%columnCount, tileIndex/columnCount), &d.tiles[tileIndex], &s.drawn[tileIndex]
		if drawn.Intersect(from.valid) != *drawn {
			s.forEachCopy(tile, *drawn, clearBlocks)
		}
		s.forEachCopy(tile, from.valid, func(rows []float32, blocks layout.Rect) {
			from.resolveBlocks(Plane{rows, layout.ShadowStride}, blocks, d.Samples, origin)
		})
		*drawn = from.valid
	})
}

// forEachCopy calls f for blocks in the strip of tile, and again for those of them that the
// next strip duplicates. rows starts at the top left pixel of the blocks passed to f.
func (s *Strips) forEachCopy(tile image.Point, blocks layout.Rect, f func(rows []float32, blocks layout.Rect)) {
	duplicated := layout.Rect{Left: layout.BlocksPerRow - layout.ShadowWindow/4, Right: layout.BlocksPerRow, Bottom: layout.BlocksPerRow}
	for next, r := range [2]layout.Rect{blocks, blocks.Intersect(duplicated)} {
		if r.Empty() {
			continue
		}
		x := layout.ShadowWindow + 4*int(r.Left) - next*layout.TileSize
		y := layout.ShadowWindow + 4*int(r.Top) + tile.Y*layout.TileSize
		f(s.Depths[(tile.X+next)*s.WordsPerStrip+y*layout.ShadowStride+x:], r)
	}
}

func clearBlocks(rows []float32, blocks layout.Rect) {
	size := blocks.Pixels().Size()
	for y := range size.Y {
		fillInfinity(rows[y*layout.ShadowStride:][:size.X])
	}
}
