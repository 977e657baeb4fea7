package tile

import (
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/surface"
)

// A sortStrategy is how a tile blends its translucent fragments back to front. All
// strategies produce the same image. They are listed in order of increasing cost.
type sortStrategy uint8

const (
	sortUndecided sortStrategy = iota
	// sortNone blends fragments immediately, because the draw order is already back to
	// front.
	sortNone
	// sortByPrimitive sorts primitives, and uses layers only for those whose depth ranges
	// overlap.
	sortByPrimitive
	// sortByFragment stores the fragments in layers, and sorts them per sample.
	sortByFragment
	// sortAfterSplit bisects the clip rectangle and chooses a strategy for each half,
	// because the layers of the full rectangle would exceed layerBudget.
	sortAfterSplit
)

const (
	// layerBudget is the maximum number of layers, counted per sample index of a block, for
	// a clip rectangle that can still be bisected. It corresponds to 8 MB.
	layerBudget = 1 << 15
	// minMeanSortBlocks is the mean triangle size, in blocks, from which sorting by
	// primitive pays off.
	minMeanSortBlocks = 8
)

// A sortOption specifies whether sortByPrimitive may be chosen.
type sortOption bool

const (
	allowPrimitiveSort sortOption = true
	noPrimitiveSort    sortOption = false
)

// depthOrderStats summarizes the depth ranges of the triangles that remain to be drawn.
type depthOrderStats struct {
	minDepth            float32 // among the triangles that may not write depth
	minNonAdditiveDepth float32 // the same, excluding additive ones, which commute
	unordered           bool    // whether one of those precedes a triangle that may be farther
	blockCount          int64   // the number of blocks that may need a layer
	translucentCount    int64   // the number of triangles that cover those blocks
}

func (s *depthOrderStats) addTable(t *triangleTable) {
	slots := &t.mem.Table
	for i := range t.runs {
		r := &t.runs[i]
		maySkipDepthWrite := r.needsSorting || r.drawState.pipeline.preservesDepth
		isAdditive := r.drawState.pipeline.blendMode == layout.BlendAdd
		if !maySkipDepthWrite && (s.unordered || s.minDepth == surface.Infinity) {
			continue
		}
		for slot := r.from; slot < r.to; slot++ {
			box, near, far := slots.Box[slot], slots.ZMin[slot], slots.ZMax[slot]
			if box.Empty() {
				continue
			}
			s.unordered = s.unordered || far > s.minNonAdditiveDepth || far > s.minDepth && !isAdditive
			if maySkipDepthWrite && near < s.minDepth {
				s.minDepth = near
			}
			if maySkipDepthWrite && !isAdditive && near < s.minNonAdditiveDepth {
				s.minNonAdditiveDepth = near
			}
			if r.needsSorting {
				s.blockCount += int64(box.Rect().Area())
				s.translucentCount++
			}
		}
	}
}

// chooseSortStrategy chooses the strategy for refs, of which the first n are in the table.
// They are in the table again on return if the result is sortNone or sortByFragment.
func (r *Renderer) chooseSortStrategy(refs []layout.Ref, n int, option sortOption) sortStrategy {
	t := &r.table
	// The table's depth ranges do not determine the order after an object that preserved the
	// depth buffer, or with a polygon offset.
	isOrderUnknown := r.hasUnwrittenDepth || t.hasPolygonOffset
	s := depthOrderStats{minDepth: surface.Infinity, minNonAdditiveDepth: surface.Infinity, unordered: isOrderUnknown}
	s.addTable(t)
	exceedsBudget := func() bool { return s.unordered && s.blockCount*int64(r.scene.Target.Samples) > layerBudget }
	canBisect := bisectRect(t.clip)[0] != t.clip
	if !exceedsBudget() || !canBisect {
		t.forEachFill(refs[n:], func() bool {
			s.addTable(t)
			return !exceedsBudget() || !canBisect
		})
	}
	benefitsFromSort := exceedsBudget() || s.unordered && s.blockCount >= minMeanSortBlocks*s.translucentCount
	if benefitsFromSort && option == allowPrimitiveSort && !isOrderUnknown {
		if _, ok := r.scene.countSortable(refs); ok {
			return sortByPrimitive
		}
	}
	if exceedsBudget() && canBisect {
		return sortAfterSplit
	}
	if n < len(refs) {
		t.fillSlots(refs, setupDraw, ascending)
	}
	if !s.unordered {
		return sortNone
	}
	r.layers.expectedCount = s.blockCount * int64(r.scene.Target.Samples)
	return sortByFragment
}

// bisectRect splits the pixels r in two at a block boundary. If r is within one block, both
// results equal r.
func bisectRect(r layout.Rect) [2]layout.Rect {
	a, b := r, r
	left, right, top, bottom := r.Left>>2, (r.Right+3)>>2, r.Top>>2, (r.Bottom+3)>>2
	if right-left > bottom-top {
		a.Right = (left + right) / 2 * 4
		b.Left = a.Right
	} else if bottom-top > 1 {
		a.Bottom = (top + bottom) / 2 * 4
		b.Top = a.Bottom
	}
	return [2]layout.Rect{a, b}
}
