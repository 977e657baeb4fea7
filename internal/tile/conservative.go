package tile

import (
	"math"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// Conservative rasterization covers every pixel whose square overlaps the triangle. By the
// separating axis theorem, two convex shapes overlap unless an edge of one separates them.
// The triangle's edges are tested by offsetting each edge function to the farthest corner of
// a pixel, and the square's edges by clipping to the triangle's bounding box.

// conservativeState is the additional table state for conservative rasterization.
type conservativeState struct {
	boxes [layout.SlotCount]rectMask // the triangles' bounding boxes
	// covered holds, for each block, the pixels that the most recent primitive has covered.
	// A primitive's subtriangles overlap, and each pixel is assigned to the first that
	// covers it.
	covered [layout.TileBlocks]struct {
		ref    layout.Ref
		pixels layout.BlockMask
	}
}

// setupConservative is the conservative version of kernel.SetupTriangles, for the next free
// slots.
func (t *triangleTable) setupConservative(screen *layout.Screen, bias float32) {
	if t.conservative == nil {
		t.conservative = new(conservativeState)
	}
	kernel.SetupConservative(t.mem, screen, t.slotCount, bias)
	axisBounds := func(c *[3][len(screen.X[0])]layout.Fixed, i int) (from, to int32) {
		return int32(min(c[0][i], c[1][i], c[2][i]).Floor()), int32(max(c[0][i], c[1][i], c[2][i]).Ceil())
	}
	for i := range int(screen.Len) {
		var box layout.Rect
		box.Left, box.Right = axisBounds(&screen.X, i)
		box.Top, box.Bottom = axisBounds(&screen.Y, i)
		t.conservative.boxes[t.slotCount+i] = makeRectMask(t.clipPixels(box))
	}
}

// computeConservativeCoverage is computeCoverage for a conservative run. A pixel has either
// all of its samples covered or none.
func (t *triangleTable) computeConservativeCoverage(r *run, from int) (next int) {
	if from == r.from {
		clear(t.conservative.covered[:])
	}
	next = kernel.ComputeCoverage(t.mem, from, r.to, math.MaxInt32)
	list, count := &t.mem.Covered, 0
	for entry := range list.Len {
		slot, block := list.Slot[entry], list.Block[entry]
		covered := &t.conservative.covered[block]
		if ref := t.mem.Table.Ref[slot]; covered.ref != ref {
			covered.ref, covered.pixels = ref, 0
		}
		pixels := list.Any[entry] & t.conservative.boxes[slot].maskBlock(uint(block)) &^ covered.pixels
		if pixels == 0 {
			continue
		}
		covered.pixels |= pixels
		list.Slot[count], list.Block[count], list.Any[count], list.All[count] = slot, block, pixels, pixels
		for sample := range t.mem.Pattern.Count {
			list.Mask[sample][count] = pixels
		}
		count++
	}
	list.Len = int32(count)
	return next
}
