package surface

import (
	"sync/atomic"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A depthTile is allocated on first use, and its blocks are cleared to +Inf when they are
// first drawn to. Clearing the buffer therefore writes no samples.
//
// It stores depths relative to the origin of the last draw that touched it, which is 0 or 1:
// see geometry.View.DepthOrigin. A draw with the other origin converts the tile. Conversion
// rounds, so the tile also retains the values from before it. A sample that still holds the
// conversion of its retained value converts back to exactly that value. No sequence of
// draws therefore loses precision.
type depthTile struct {
	z      []float32   // in the sample order of layout.Plane
	valid  layout.Rect // the initialized blocks of z
	origin float32
	// allocated is set after z is. Until then only the tile's worker may read z.
	allocated atomic.Bool
	retained  []float32 // z before the last conversion; empty if none followed the last clear
}

// blockRowWords is the maximum number of depths in one row of a tile's blocks.
const blockRowWords = layout.BlocksPerRow * layout.Lanes * layout.MaxSamples

func (t *depthTile) clear() { t.valid, t.retained = layout.Rect{}, t.retained[:0] }

// acquireBlocks initializes any of blocks that are not valid yet, and returns the tile's
// depths relative to origin.
func (t *depthTile) acquireBlocks(blocks layout.Rect, samples int, origin float32) []float32 {
	if t.z == nil {
		t.z = make([]float32, samples*layout.TilePixels)
		t.allocated.Store(true)
	}
	if t.origin != origin {
		if !t.valid.Empty() {
			t.convertDepths(samples, origin)
		}
		t.origin = origin
	}
	t.valid.Grow(blocks, func(r layout.Rect) { kernel.FillDepth(t.z, r, sampleShift(samples)) })
	return t.z
}

// convertDepths converts all of z to origin. It does not exchange the slices z and retained,
// because other workers read z to prefetch it.
func (t *depthTile) convertDepths(samples int, origin float32) {
	t.acquireBlocks(layout.FullTile, samples, t.origin)
	if len(t.retained) == 0 {
		t.retained = append(t.retained, t.z...)
	}
	var converted [blockRowWords]float32
	for from := 0; from < len(t.z); from += len(converted) {
		z, retained := t.z[from:][:len(converted)], t.retained[from:]
		copy(converted[:], retained)
		kernel.RebaseDepths(converted[:], z, len(z), origin-t.origin)
		copy(retained, z)
		copy(z, converted[:])
	}
}

// findMinDepth returns the minimum depth, relative to 0, of the pixel whose first sample has
// the index first.
func (t *depthTile) findMinDepth(first, samples int) float32 {
	minDepth := Infinity
	for i := first; i < first+samples*layout.Lanes; i += layout.Lanes {
		z := t.z[i]
		if t.origin != 0 {
			if len(t.retained) > 0 && t.retained[i]-t.origin == z {
				z = t.retained[i]
			} else {
				z += t.origin
			}
		}
		if z < minDepth {
			minDepth = z
		}
	}
	return minDepth
}

// resolveBlocks writes the minimum depth of each pixel of blocks, relative to origin, to dst,
// which starts at the corner of blocks. It does not modify t.
func (t *depthTile) resolveBlocks(dst Plane, blocks layout.Rect, samples int, origin float32) {
	if !t.hasRetainedFor(origin) {
		kernel.ResolveMinDepth(t.z, dst.Pix, blocks, 4*dst.Stride, sampleShift(samples), origin-t.origin)
		return
	}
	t.resolveRetainedBlocks(dst, blocks, samples, origin)
}

// resolveRetainedBlocks is resolveBlocks for a tile that has retained values relative to
// origin.
func (t *depthTile) resolveRetainedBlocks(dst Plane, blocks layout.Rect, samples int, origin float32) {
	var converted [blockRowWords]float32
	wordCount := layout.BlocksPerRow * layout.Lanes * samples
	for row := range int(blocks.Bottom - blocks.Top) {
		t.restoreDepths(converted[:wordCount], (int(blocks.Top)+row)*wordCount, origin)
		firstRow := layout.Rect{Left: blocks.Left, Right: blocks.Right, Bottom: 1}
		kernel.ResolveMinDepth(converted[:], dst.Pix[4*row*dst.Stride:], firstRow, 4*dst.Stride, sampleShift(samples), 0)
	}
}

// hasRetainedFor reports whether t has retained values relative to origin.
func (t *depthTile) hasRetainedFor(origin float32) bool {
	return origin != t.origin && len(t.retained) > 0
}

// restoreDepths sets dst to the depths that start at the index from, relative to origin. It
// requires t.hasRetainedFor(origin).
func (t *depthTile) restoreDepths(dst []float32, from int, origin float32) {
	copy(dst, t.retained[from:])
	kernel.RebaseDepths(dst, t.z[from:], len(dst), origin-t.origin)
}
