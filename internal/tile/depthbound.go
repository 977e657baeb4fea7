package tile

import (
	"math"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A depthBound caches the minimum depth of the loaded blocks of a tile. Triangles that are nearer
// pass the depth test at every sample, and so skip it. The zero value has no cached minimum.
type depthBound struct {
	minDepth float32
	blocks   layout.Rect // the blocks that minDepth was computed for
	// testedBlockCount is the number of blocks that have been tested without a cached minimum.
	testedBlockCount int
}

// testToScanCostRatio is the cost of the depth test of a block, divided by the cost of finding
// its minimum depth. The scan is delayed until the tests have cost as much, so it at most doubles
// the cost where depths change often.
const testToScanCostRatio = 2

// passesDepthTest reports whether all samples of layout.Tile.Covered, which belong to the slots
// [from, to), are known to be nearer than the tile's depths.
func (r *Renderer) passesDepthTest(from, to int) bool {
	if !r.hasDepths {
		return true
	}
	b, table := &r.depthBound, &r.mem.Table
	if loaded := r.view.Loaded(); b.blocks != loaded {
		if b.testedBlockCount*testToScanCostRatio < loaded.Area() {
			b.testedBlockCount += int(r.mem.Covered.Len)
			return false
		}
		bits := kernel.FindMinDepth(r.depths, loaded, int(r.mem.Pattern.Shift))
		*b = depthBound{minDepth: math.Float32frombits(uint32(bits)), blocks: loaded}
	}
	for slot := from; slot < to; slot++ {
		if !(table.ZMax[slot] < b.minDepth) && !table.Box[slot].Empty() {
			return false
		}
	}
	return true
}

// beginDepthWrite must precede each kernel call that may write r.depths, and may replace that slice.
func (r *Renderer) beginDepthWrite() {
	if !r.hasDepths {
		r.loadBlocks(r.view.Loaded(), true)
	}
	r.hasDepths, r.depthBound = true, depthBound{}
}
