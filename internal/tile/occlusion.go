package tile

import (
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// Objects with clusters are binned as cluster nodes. A tile draws the nodes front to back in
// small batches, and culls each node that is behind every depth already stored in its
// blocks. Most triangles of a heavily occluded scene are thus never projected.

// toBlockBounds returns the blocks that overlap pixels, which must be zero if empty.
func toBlockBounds(pixels layout.Rect) layout.Rect {
	return layout.Rect{Left: pixels.Left >> 2, Top: pixels.Top >> 2, Right: (pixels.Right + 3) >> 2, Bottom: (pixels.Bottom + 3) >> 2}
}

// mayBeVisible reports whether a fragment with depth >= minDepth could pass the depth test
// anywhere in blocks.
func (r *Renderer) mayBeVisible(blocks layout.Rect, minDepth float32) bool {
	return !blocks.Empty() && (!r.hasDepths || kernel.AnyDepthAtLeast(r.depths, blocks, int(r.mem.Pattern.Shift), minDepth))
}

// The nodes are drawn in batches whose area in blocks doubles from minBatchBlocks to
// maxBatchBlocks. Small batches cull more, and large batches need fewer kernel calls.
const (
	minBatchBlocks = layout.TileBlocks
	maxBatchBlocks = 4 * layout.TileBlocks
)

// drawNodes draws the background primitives of refs and then nodes. It returns the remaining
// refs.
func (r *Renderer) drawNodes(refs []layout.Ref, nodes []geometry.ClusterNode) []layout.Ref {
	t, q := &r.table, &r.queue
	background := r.scene.countBackground(refs)
	r.drawPresorted(refs[:background], ascending)
	r.allowAnyOrder()

	bounds := q.reset(t, nodes)
	if bounds.Empty() {
		return refs[background:]
	}
	r.loadBlocks(bounds, true)
	t.reset()
	r.assignSerials()
	mayBeVisible := func(blocks layout.Rect, minDepth float32) bool {
		return r.mayBeVisible(blocks.Intersect(bounds), minDepth)
	}
	for batchBlocks := minBatchBlocks; len(q.heap) > 0 && !r.scene.Cancellation.IsCanceled(); batchBlocks = min(2*batchBlocks, maxBatchBlocks) {
		if !mayBeVisible(bounds, q.peek().MinDepth) {
			break // All remaining nodes are occluded.
		}
		q.refs, q.singleRefs = q.refs[:0], q.singleRefs[:0]
		for area := 0; area < batchBlocks && len(q.heap) > 0 && !r.scene.Cancellation.IsCanceled(); {
			node, blocks := q.pop()
			if !mayBeVisible(blocks, node.MinDepth) {
				continue
			}
			if node.Kind != geometry.KindGroup {
				area += blocks.Area()
			}
			q.expandNode(t, node, mayBeVisible)
		}
		sortRefs(&r.scene.Cancellation, q.singleRefs) // groups them by object
		q.refs = append(q.refs, q.singleRefs...)
		r.drawNodeBatch(q.refs)
	}
	r.flushTable()
	return refs[background:]
}

// drawNodeBatch appends opaque primitives to the table and rasterizes them. It defers their
// shading until the table is full.
func (r *Renderer) drawNodeBatch(refs []layout.Ref) {
	t := &r.table
	for len(refs) > 0 && !r.scene.Cancellation.IsCanceled() {
		if !t.hasCapacity() {
			r.flushTable()
		}
		first, runs := t.slotCount, max(len(t.runs)-1, 0) // The last run may grow.
		refs = refs[t.addRefs(refs, setupDraw, unsorted):]
		for _, added := range t.runs[runs:] {
			added.from = max(added.from, first)
			if added.from < added.to {
				r.loadBlocks(added.footprint.Rect(), true)
				r.drawRun(&added, false)
			}
		}
	}
}

// flushTable shades a table that drawNodeBatch has filled, and starts a new one.
func (r *Renderer) flushTable() {
	r.shadeDeferred(r.table.runs)
	r.table.nextSerial += int32(r.table.slotCount)
	r.table.reset()
	r.assignSerials()
}
