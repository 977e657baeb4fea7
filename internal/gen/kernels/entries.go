package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A coverageEntry is one entry of a layout.Coverage: a triangle's coverage of one block.
type coverageEntry struct {
	sampling
	blockDepths
	list                      *layout.Coverage
	entry, slot, block, start Scalar
	pixels                    Address // Coverage.Any
	isConstantDepth           bool    // the triangle is known to have a constant depth
}

// A depthKind specifies whether triangles may have a depth gradient.
type depthKind bool

const (
	constantDepth depthKind = false
	varyingDepth  depthKind = true
)

// specializeForDepthKind emits body for both kinds. Triangles of constant depth, as in 2D drawing,
// need no plane evaluation.
func specializeForDepthKind(hasGradient *layout.Flag, body func(depthKind)) {
	IfElse(isSet(hasGradient), func() { body(varyingDepth) }, func() { body(constantDepth) })
}

// forEachEntry runs body for each entry of list.
func (s sampling) forEachEntry(list *layout.Coverage, kind depthKind, body func(v *coverageEntry)) {
	ForRange(Num(0), AddrOf(&list.Len).Scalar(), 1, func(entry Scalar) { body(s.loadEntry(list, entry, kind)) })
}

func (s sampling) loadEntry(list *layout.Coverage, entry Scalar, kind depthKind) *coverageEntry {
	return s.loadEntryOfSlot(list, entry, AddrOf(&list.Slot).Word(entry).Scalar(), loadDepthPlane, kind)
}

// loadEntryOfSlot is loadEntry, given the entry's slot and a function that returns its depth plane.
func (s sampling) loadEntryOfSlot(list *layout.Coverage, entry, slot Scalar,
	planeOf func(slot Scalar) depthPlane, kind depthKind,
) *coverageEntry {
	v := &coverageEntry{
		sampling: s, list: list, entry: entry, slot: slot,
		pixels: AddrOf(&list.Any).Word(entry), isConstantDepth: kind == constantDepth,
	}
	v.block = AddrOf(&list.Block).Word(entry).Scalar()
	v.start = s.computeBlockOffset(v.block)
	v.blockDepths = planeOf(slot).bindToBlock(AddrOf(&tile.BlockX).Word(v.block).Float(), AddrOf(&tile.BlockY).Word(v.block).Float())
	v.precomputeColumnTerms(s)
	return v
}

// A triangleRun is a run of consecutive entries of Covered that belong to one triangle.
type triangleRun struct {
	slot      Scalar
	computeID func() Ints // without the shading position
	// forEachEntry iterates over the entries. It must be called exactly once.
	forEachEntry func(body func(v *coverageEntry))
}

// forEachSingleEntryRun runs body for each entry of Covered, as a run of length one.
func (s sampling) forEachSingleEntryRun(kind depthKind, body func(triangleRun)) {
	s.forEachEntry(&tile.Covered, kind, func(v *coverageEntry) {
		body(triangleRun{v.slot, v.computeID, func(body func(*coverageEntry)) { body(v) }})
	})
}

// forEachRun is forEachSingleEntryRun, but groups all entries of a triangle if the average run is
// long. Loading the triangle's data only once then saves more than the mispredicted branch costs.
func (s sampling) forEachRun(kind depthKind, body func(triangleRun)) {
	const minAverageRunLength = 12
	if s == multiSample || LaneCount() == 1 {
		s.forEachSingleEntryRun(kind, body)
		return
	}
	list := &tile.Covered
	slots, n := AddrOf(&list.Slot), AddrOf(&list.Len).Scalar()
	IfElse(n.Less(AddrOf(&list.TriangleCount).Scalar().MulConst(minAverageRunLength)), func() { s.forEachSingleEntryRun(kind, body) }, func() {
		Num(-1).Store(slots.Word(n))
		entry := Num(0).Var()
		While(func() Cond { return entry.Less(AddrOf(&list.Len).Scalar()) }, func() {
			slot := slots.Word(entry).Scalar()
			plane := loadDepthPlane(slot)
			id := computeSlotID(slots.Word(entry).Int())
			body(triangleRun{slot, func() Ints { return id }, func(body func(*coverageEntry)) {
				While(func() Cond { return slots.Word(entry).Scalar().Equal(slot) }, func() {
					body(s.loadEntryOfSlot(list, entry, slot, func(Scalar) depthPlane { return plane }, kind))
					entry.Set(entry.AddConst(1))
				})
			}})
		})
	})
}

// computeSampleDepth returns the triangle's depth at a sample.
func (v *coverageEntry) computeSampleDepth(sample, lane Scalar) Floats {
	if v.isConstantDepth {
		return v.lo
	}
	return v.blockDepths.computeSampleDepth(sample, lane)
}

// forEachSample is forEachCoveredSample for this entry.
func (v *coverageEntry) forEachSample(lane Scalar, pixels Mask, body func(sample Scalar, index planeIndex, m Mask)) {
	v.forEachCoveredSample(v.list, v.entry, v.start, lane, pixels, body)
}

// computeID returns the triangle's SampleID, without the shading position.
func (v *coverageEntry) computeID() Ints {
	return computeSlotID(AddrOf(&v.list.Slot).Word(v.entry).Int())
}

func computeSlotID(slot Ints) Ints {
	return slot.Add(AddrOf(&tile.Serial).Int()).ShiftAllLeft(layout.IDShift)
}
