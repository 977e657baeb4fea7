package surface

import (
	"image"
	"image/color"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A TileView is one goroutine's view of one tile of a Target. It reads and writes only the
// blocks that triangles overlap, so a small triangle costs little.
type TileView struct {
	mem    *layout.Transfer
	target *Target

	origin           image.Point // in image coordinates
	size             image.Point // of the tile, clipped to the target
	tileIndex        int         // among the target's tiles
	loaded           layout.Rect // the blocks that have been loaded
	usesTargetDepths bool        // whether depths are read from and written to target.Depths

	prefetch prefetchState
	scratch  color.RGBA64 // passed by pointer as a color.Color, to avoid an allocation
}

// colorPlanes holds the colors of a tile, in one plane per word of a sample.
type colorPlanes [2][]uint32

func toColorPlanes(c *layout.Colors) colorPlanes { return colorPlanes{c[0][:], c[1][:]} }

// NewTileView allocates a TileView and its kernel memory.
func NewTileView() *TileView { return &TileView{mem: new(layout.Transfer)} }

// Begin sets the target for subsequent calls.
func (v *TileView) Begin(t *Target) { v.target = t }

// End drops all references to the target.
func (v *TileView) End() { *v = TileView{mem: v.mem} }

// Open selects a tile, and returns its origin in image coordinates.
func (v *TileView) Open(tile image.Point) image.Point {
	bounds := v.target.Bounds
	v.origin, v.tileIndex = bounds.Min.Add(tile.Mul(layout.TileSize)), computeTileIndex(bounds, tile)
	v.size = image.Pt(min(bounds.Max.X-v.origin.X, layout.TileSize), min(bounds.Max.Y-v.origin.Y, layout.TileSize))
	v.loaded, v.usesTargetDepths = layout.Rect{}, false
	return v.origin
}

// Loaded returns the blocks that have been loaded.
func (v *TileView) Loaded() layout.Rect { return v.loaded }

// HasDepths reports whether the target may hold a depth other than +Inf in this tile.
func (v *TileView) HasDepths() bool {
	return v.target.Depths != nil && !v.target.Depths.tiles[v.tileIndex].valid.Empty()
}

// Load extends the loaded region to include blocks, and returns the tile's depths, which are
// either in the target or in scratch. A cleared tile of the target's depth buffer is not
// touched until writesDepth is set.
func (v *TileView) Load(blocks layout.Rect, colors *layout.Colors, scratch []float32, writesDepth bool) (depths []float32) {
	t, shift := v.target, sampleShift(v.target.Samples)
	if t.Depths != nil && (writesDepth || v.HasDepths()) {
		v.usesTargetDepths = true
	}
	v.loaded.Grow(blocks, func(r layout.Rect) {
		switch {
		case t.HasPicks():
			kernel.FillZero(colors[0][:], r, shift)
		case t.HasColors() && t.Samples == 1:
			v.loadPixels(toColorPlanes(colors), r)
		case t.HasColors():
			v.loadSamples(toColorPlanes(colors), r)
		}
		if !v.usesTargetDepths {
			kernel.FillDepth(scratch, r, shift)
		}
	})
	if v.usesTargetDepths {
		return t.Depths.tiles[v.tileIndex].acquireBlocks(v.loaded, t.Samples, t.DepthOrigin)
	}
	return scratch
}

// Store writes the loaded blocks back to the target.
func (v *TileView) Store(colors *layout.Colors, depths []float32) {
	switch t := v.target; {
	case v.loaded.Empty():
	case t.HasPicks():
		v.storePicks(colors, depths)
	case t.HasColors() && t.Samples == 1:
		v.storePixels(toColorPlanes(colors), v.loaded)
	case t.HasColors():
		v.storeSamples(toColorPlanes(colors), v.loaded)
	}
}

// clipToTarget returns the pixels of blocks that are inside the target.
func (v *TileView) clipToTarget(blocks layout.Rect) image.Rectangle {
	return blocks.Pixels().Intersect(image.Rectangle{Max: v.size})
}
