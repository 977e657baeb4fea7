package tile

import (
	"cmp"
	"slices"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// The depth ranges of sprites and windows rarely overlap, so such primitives can be sorted
// as units. The tile then draws its opaque triangles first, and the translucent ones back to
// front. It uses layers only where depth ranges overlap.

// countSortable returns the number of leading refs whose objects both test and write depth.
// ok reports whether those can be sorted, which requires all remaining refs to be overlays.
func (s *Scene) countSortable(refs []layout.Ref) (n int, ok bool) {
	n = len(refs)
	for i, object, iteration := 0, 0, 0; i < len(refs); iteration++ {
		if s.Cancellation.IsCanceledAt(iteration) {
			return 0, false
		}
		object = s.Geometry.FindObject(refs[i].Primitive(), object)
		switch mode := s.drawStates[object].pipeline.depthMode; {
		case mode == depthOverlay:
			n = min(n, i)
		case mode == depthReadOnly || n < len(refs):
			return 0, false
		}
		objectRefCount, _ := slices.BinarySearch(refs[i:], layout.MakeRef(s.Geometry.Objects[object].End))
		i += objectRefCount
	}
	return n, true
}

// A sortedPrimitive is a translucent primitive, or a pair that covers no common sample, such
// as the two triangles of a quad.
type sortedPrimitive struct {
	near, far   float32
	first, last layout.Ref // equal for a single primitive
	blocks      int32
	// selfOverlaps is set if it may cover a sample twice, in either depth order.
	selfOverlaps bool
}

// A primitiveSorter orders the primitives of a tile for sortByPrimitive.
type primitiveSorter struct {
	opaque      []layout.Ref
	translucent []sortedPrimitive
	refs        []layout.Ref // of the batch being drawn
}

// sortPrimitives divides refs into s.opaque and s.translucent, and sorts the latter back to
// front. It reports whether a translucent primitive precedes an opaque one in the scene.
func (s *primitiveSorter) sortPrimitives(t *triangleTable, refs []layout.Ref) (isInterleaved bool) {
	s.opaque, s.translucent = s.opaque[:0], s.translucent[:0]
	t.forEachFill(refs, func() bool {
		for i := range t.runs {
			s.appendRun(&t.mem.Table, &t.runs[i])
		}
		return true
	})
	isInterleaved = len(s.opaque) > 0 && len(s.translucent) > 0 && s.translucent[0].first < s.opaque[len(s.opaque)-1]
	sortCancelable(&t.scene.Cancellation, s.translucent, func(a, b sortedPrimitive) int {
		switch {
		case a.far > b.far:
			return -1
		case a.far < b.far:
			return 1
		}
		return cmp.Compare(a.first, b.first)
	})
	return isInterleaved
}

func (s *primitiveSorter) appendRun(slots *layout.Table, r *run) {
	var unpaired *sortedPrimitive // the last element, if it is a single triangle in the previous slot
	for slot := r.from; slot < r.to; slot++ {
		ref, box := slots.Ref[slot], slots.Box[slot]
		if box.Empty() {
			unpaired = nil
			continue
		}
		if !r.needsSorting {
			if len(s.opaque) == 0 || s.opaque[len(s.opaque)-1] != ref {
				s.opaque = append(s.opaque, ref)
			}
			continue
		}
		p := sortedPrimitive{near: slots.ZMin[slot], far: slots.ZMax[slot], first: ref, last: ref, blocks: int32(box.Rect().Area())}
		isDisjoint := unpaired != nil && areDisjoint(slots, slot-1, slot)
		samePrimitive := len(s.translucent) > 0 && s.translucent[len(s.translucent)-1].last == ref
		// Two disjoint triangles are merged only if their depth ranges overlap, in which
		// case sorting them separately would need layers.
		if samePrimitive || isDisjoint && p.near <= unpaired.far && unpaired.near <= p.far {
			last := &s.translucent[len(s.translucent)-1]
			last.near, last.far, last.last, last.blocks = min(last.near, p.near), max(last.far, p.far), ref, last.blocks+p.blocks
			last.selfOverlaps, unpaired = last.selfOverlaps || !isDisjoint, nil
		} else {
			s.translucent = append(s.translucent, p)
			unpaired = &s.translucent[len(s.translucent)-1]
		}
	}
}

// areDisjoint reports whether the triangles in slots i and j lie on opposite sides of a
// shared edge.
func areDisjoint(t *layout.Table, i, j int) bool {
	edgeConstant := func(slot, k int) int64 { return 16*int64(t.E[k][slot]) + int64(t.Remainder[slot]>>(8*k)&255) }
	for k := range 3 {
		for l := range 3 {
			if t.A[k][i] == -t.A[l][j] && t.B[k][i] == -t.B[l][j] && edgeConstant(i, k)+edgeConstant(j, l) < 0 {
				return true
			}
		}
	}
	return false
}

// findDepthOverlapGroup returns the number of leading primitives whose depth ranges overlap,
// and whether they need sorting by fragment. All later primitives are in front of them.
func findDepthOverlapGroup(cancellation *parallel.Cancellation, primitives []sortedPrimitive) (n int, layered bool) {
	near, far, last := primitives[0].near, primitives[0].far, primitives[0].last
	for n = 1; n < len(primitives) && !cancellation.IsCanceledAt(n); n++ {
		p := &primitives[n]
		if inFront := p.far < near || p.far == near && p.first > last; inFront {
			break
		}
		near, last = min(near, p.near), max(last, p.last)
	}
	return n, near < far && (n > 1 || primitives[0].selfOverlaps)
}

// minUnlayeredBlocks is the minimum area, in blocks, of the primitives between two depth
// overlap groups that justifies drawing them as a separate batch without layers.
const minUnlayeredBlocks = 128

// findSortBatch returns the number of leading primitives to draw as one batch, and whether
// they need sorting by fragment.
func findSortBatch(cancellation *parallel.Cancellation, primitives []sortedPrimitive) (n int, layered bool) {
	unlayeredCount, blocks := 0, 0 // of the primitives after the first n that need no layers
	for nextPoll := parallel.PollInterval; n+unlayeredCount < len(primitives); {
		if n+unlayeredCount >= nextPoll {
			if nextPoll = n + unlayeredCount + parallel.PollInterval; cancellation.IsCanceled() {
				return n + unlayeredCount, layered
			}
		}
		groupSize, needsLayers := findDepthOverlapGroup(cancellation, primitives[n+unlayeredCount:])
		switch {
		case !needsLayers:
			blocks += int(primitives[n+unlayeredCount].blocks)
			unlayeredCount += groupSize
			if layered && blocks >= minUnlayeredBlocks {
				return n, true
			}
		case !layered && blocks >= minUnlayeredBlocks:
			return unlayeredCount, false
		default:
			n, unlayeredCount, blocks, layered = n+unlayeredCount+groupSize, 0, 0, true
		}
	}
	return len(primitives), layered
}

// drawBackToFront draws refs with the strategy sortByPrimitive.
func (r *Renderer) drawBackToFront(refs []layout.Ref) {
	s := &r.sorter
	cancellation := &r.scene.Cancellation
	sortable, _ := r.scene.countSortable(refs)
	if s.sortPrimitives(&r.table, refs[:sortable]) {
		r.allowAnyOrder()
	}
	r.drawPresorted(s.opaque, ascending)
	for primitives := s.translucent; len(primitives) > 0 && !cancellation.IsCanceled(); {
		n, layered := findSortBatch(cancellation, primitives)
		s.refs = s.refs[:0]
		for i, p := range primitives[:n] {
			if cancellation.IsCanceledAt(i) {
				return
			}
			s.refs = append(s.refs, p.first)
			if p.last != p.first {
				s.refs = append(s.refs, p.last)
			}
		}
		if layered {
			sortRefs(cancellation, s.refs)
			r.drawRefs(s.refs, noPrimitiveSort)
		} else {
			r.drawPresorted(s.refs, unsorted)
		}
		primitives = primitives[n:]
	}
	r.drawPresorted(refs[sortable:], ascending)
}
