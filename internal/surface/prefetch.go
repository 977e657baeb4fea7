package surface

import (
	"image"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// The hardware prefetcher cannot predict the next tile, and without software prefetching a
// frame would spend a third of its time on cache misses in the image. A TileView therefore
// prefetches the next tile incrementally while the current one is drawn. This never affects
// the output.

// A prefetchState is the part of the next tile that has not been prefetched yet.
type prefetchState struct {
	rows int
	// callCount counts the calls of Prefetch during a tile. rowsPerCall is derived from the
	// previous tile's count, so that the prefetches are spread over the tile.
	callCount, rowsPerCall int
	pix                    []byte
	depths                 []float32
}

// SetNextTile must precede Open, and specifies the tile that follows the one to be opened.
// That tile is prefetched only if much of it is likely to be drawn: if it has triangles, and
// at least a quarter of the previous tile was loaded.
func (v *TileView) SetNextTile(tile image.Point, hasTriangles bool) {
	t, rowsPerCall := v.target, layout.TileSize/(v.prefetch.callCount+1)+2
	v.prefetch = prefetchState{}
	if !hasTriangles || v.loaded.Area() < layout.TileBlocks/4 {
		return
	}
	v.prefetch.rowsPerCall, v.prefetch.rows = rowsPerCall, min(layout.TileSize, t.Bounds.Dy()-tile.Y*layout.TileSize)
	if t.Image.isStandard() {
		v.prefetch.pix = t.Image.sliceBytes(t.Bounds.Min.Add(tile.Mul(layout.TileSize)))
	}
	if v.usesTargetDepths {
		// Another goroutine may be drawing that tile.
		if next := &t.Depths.tiles[computeTileIndex(t.Bounds, tile)]; next.allocated.Load() {
			v.prefetch.depths = next.z
		}
	}
}

// Prefetch prefetches a few more rows of the next tile.
func (v *TileView) Prefetch() {
	v.prefetch.callCount++
	if v.prefetch.rows > 0 {
		v.prefetchRows()
	}
}

func (v *TileView) prefetchRows() {
	state, m := &v.prefetch, &v.target.Image
	rows := min(state.rowsPerCall, state.rows)
	state.rows -= rows
	if len(state.pix) > 0 {
		kernel.PrefetchRows(state.pix, layout.TileSize*m.PixelSize, rows, m.Stride)
		state.pix = state.pix[min(rows*max(m.Stride, 0), len(state.pix)):]
	}
	if words := rows * layout.TileSize * v.target.Samples; len(state.depths) >= words {
		kernel.PrefetchSlice(state.depths[:words])
		state.depths = state.depths[words:]
	}
}
