package kernels

import (
	"slices"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listFragmentKernels() []Kernel {
	return slices.Concat(specializeForSamplings(deferredSamplings, func(s sampling) Kernel {
		return Kernel{
			Name: "CollectFragments",
			Doc: `lists in Shaded and Fragments the visible fragments, within blocks, of the slots
in [from, to). It stops when the lists reach their threshold, and returns the row of blocks to
resume at. It does not set Mask: a fragment covers the samples that have its ID.`,
			Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				blocks := DeclareStructParam[layout.Rect]("blocks")
				Return(collectFragments(s, blocks, DeclareIntParam("from"), DeclareIntParam("to")))
			},
		}
	}), specializeForSamplings(commonSamplings, func(s sampling) Kernel {
		return Kernel{
			Name: "EarlyDepthTest",
			Doc: `lists in Shaded and Fragments the fragments of Covered that pass the depth test,
starting at the entry from. It stops when the lists reach their threshold, and returns the entry
to resume at.`,
			Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				depth, pass := DeclareSliceParam[float32]("depth", ReadOnly), DeclareStructParam[layout.Pass]("pass")
				Return(runEarlyDepthTest(s, depth, pass, DeclareIntParam("from")))
			},
		}
	}))
}

// A fragmentLister appends to Shaded and Fragments.
type fragmentLister struct {
	sampling
	entryCount, fragmentCount Scalar
}

func newFragmentLister(s sampling) fragmentLister {
	return fragmentLister{s, Num(0).Var(), Num(0).Var()}
}

// canContinue is true while i < end and the lists are below their threshold.
func (l fragmentLister) canContinue(i, end Scalar) Cond {
	return areAllNegative(i.Sub(end), l.fragmentCount.AddConst(-layout.FragmentThreshold))
}

func (l fragmentLister) storeLengths() {
	l.entryCount.Store(AddrOf(&tile.Shaded.Len))
	l.fragmentCount.Store(AddrOf(&tile.Fragments.Len))
}

// computeBlockPosition returns the position of a block's corner, as a layout.XY.
func computeBlockPosition(block Scalar) Ints {
	return AddrOf(&tile.BlockPosition).Word(block).Int()
}

// computePixelOffset returns the position of the corner of pixel i, relative to its block's corner.
func computePixelOffset(i int) int { return int(layout.MakeXY(i%4, i/4)) * layout.Subpixels }

func computePixelOffsets(lane Scalar) Ints { return GenerateLanes(lane, computePixelOffset) }

// pixelCenter is the position of the center of a pixel, relative to its corner.
const pixelCenter = layout.Subpixels / 2 * layout.UnitXY

// computeShadingPositions returns the shading positions of the vector at lane of a block, given its IDs.
func (l fragmentLister) computeShadingPositions(corner Ints, lane Scalar, id Ints) Ints {
	if l.sampling == singleSample {
		return corner.Add(GenerateLanes(lane, func(i int) int { return computePixelOffset(i) + pixelCenter }))
	}
	position := Int(pixelCenter).Merge(AddrOf(&tile.Pattern.Position).Lookup(id), id.ShiftAllLeft(32-layout.IDShift).Negative())
	return corner.Add(computePixelOffsets(lane).Add(position))
}

// appendFragments appends the lanes of m, from the vector at lane of a block, to Fragments.
func (l fragmentLister) appendFragments(corner Ints, lane Scalar, id Ints, m Mask) {
	id.Compress(AddrOf(&tile.Fragments.ID).Word(l.fragmentCount), m)
	l.appendPositions(l.computeShadingPositions(corner, lane, id), m)
}

// appendPositions is appendFragments for lanes whose IDs are already stored.
func (l fragmentLister) appendPositions(positions Ints, m Mask) {
	positions.Compress(AddrOf(&tile.Fragments.Position).Word(l.fragmentCount), m)
	l.fragmentCount.Set(l.fragmentCount.Add(m.Count()))
}

// appendBlock appends the pixels of a single-sample block, and returns their mask.
func (l fragmentLister) appendBlock(corner Ints, fragmentsAt func(lane Scalar) (id Ints, m Mask)) (pixels Scalar) {
	if LaneCount() == 1 {
		pixels = Num(0).Var()
		ForEachSubvector(func(lane Scalar) {
			id, m := fragmentsAt(lane)
			If(m.Any(), func() {
				l.appendFragments(corner, lane, id, m)
				pixels.Set(pixels.Or(Num(1 << lane.ConstValue())))
			})
		})
		return pixels
	}
	ids, masks := map[int]Ints{}, map[int]Mask{}
	pixels = PackBlockMask(func(lane Scalar) Mask {
		ids[lane.ConstValue()], masks[lane.ConstValue()] = fragmentsAt(lane)
		return masks[lane.ConstValue()]
	})
	branchOnFullBlock(pixels, func() {
		ForEachSubvector(func(lane Scalar) { l.appendFragments(corner, lane, ids[lane.ConstValue()], masks[lane.ConstValue()]) })
	}, func() {
		ForEachSubvector(func(lane Scalar) {
			ids[lane.ConstValue()].Store(AddrOf(&tile.Fragments.ID).Word(l.fragmentCount).Word(lane))
			l.computeShadingPositions(corner, lane, ids[lane.ConstValue()]).Store(AddrOf(&tile.Fragments.Position).Word(l.fragmentCount).Word(lane))
		})
		l.fragmentCount.Set(l.fragmentCount.AddConst(layout.Lanes))
	})
	return pixels
}

// branchOnFullBlock runs full if all pixels of a block are set, and partial otherwise. If a block
// is one vector, partial handles both cases: compressing it costs less than a branch misprediction.
func branchOnFullBlock(pixels Scalar, partial, full func()) {
	if LaneCount() == layout.Lanes {
		partial()
		return
	}
	IfElse(pixels.NotEqual(Num(layout.FullBlock)), partial, full)
}

// endEntry appends an entry to Shaded, unless pixels is zero.
func (l fragmentLister) endEntry(slot, block, pixels Scalar) {
	slot.Store(AddrOf(&tile.Shaded.Slot).Word(l.entryCount))
	block.Store(AddrOf(&tile.Shaded.Block).Word(l.entryCount))
	pixels.Store(AddrOf(&tile.Shaded.Any).Word(l.entryCount))
	l.entryCount.Set(l.entryCount.Add(pixels.Sign()))
}

// forEachSubvectorRolled is ForEachSubvector, but emits a loop where unrolling would make 16
// copies.
func forEachSubvectorRolled(body func(lane Scalar)) {
	if LaneCount() > 1 {
		ForEachSubvector(body)
	} else {
		ForRange(Num(0), Num(layout.Lanes), 1, body)
	}
}

// appendDistinctIDs appends one fragment for each distinct ID in [lo, hi) among the samples of a
// pixel. Each iteration removes every pixel's greatest remaining ID, so the iteration count is the
// maximum number of triangles in a pixel of the block.
func (l fragmentLister) appendDistinctIDs(ids func(sample Scalar) Address, lo, hi Ints, block Scalar) {
	// In unsigned arithmetic, limit - id wraps around for an ID above limit, so it is never the
	// minimum. A result of zero means that no ID remains.
	last := hi.Sub(Int(1))
	findMaxIDUpTo := func(lane Scalar, limit Ints) Ints {
		gap := limit.Var() // the distance to ID zero
		l.forEachSampleIndex(func(sample Scalar) {
			gap.Set(gap.MinUnsigned(limit.Sub(ids(sample).Word(lane).Ints())))
		})
		return limit.Sub(gap)
	}
	next := map[int]Ints{}
	ForEachSubvector(func(lane Scalar) { next[lane.ConstValue()] = findMaxIDUpTo(lane, last).Var() })
	hasRemaining := func(lane Scalar) Mask { return lo.Sub(Int(1)).Less(next[lane.ConstValue()]) }

	pixels := PackBlockMask(hasRemaining).Var()
	While(pixels.NotZero, func() {
		corner := computeBlockPosition(block)
		ForEachSubvector(func(lane Scalar) {
			m, currentID := hasRemaining(lane), next[lane.ConstValue()]
			SkipIfInactive(m, func() {
				l.appendFragments(corner, lane, currentID, m)
				currentID.Set(findMaxIDUpTo(lane, currentID.Sub(Int(1)).Max(Int(0))))
			})
		})
		l.endEntry(Num(0), block, pixels)
		pixels.Set(PackBlockMask(hasRemaining))
	})
}

func collectFragments(s sampling, r *layout.Rect, from, to Scalar) Scalar {
	l := newFragmentLister(s)
	idOf := func(slot Scalar) Ints {
		return slot.Add(AddrOf(&tile.Serial).Scalar()).ShiftLeft(Num(layout.IDShift)).Broadcast()
	}
	lo, hi := idOf(from), idOf(to)
	y := AddrOf(&r.Top).Scalar().Var()
	While(func() Cond { return l.canContinue(y, AddrOf(&r.Bottom).Scalar()) }, func() {
		row := y.MulConst(layout.BlocksPerRow)
		ForRange(row.Add(AddrOf(&r.Left).Scalar()), row.Add(AddrOf(&r.Right).Scalar()), 1, func(block Scalar) {
			start := s.computeBlockOffset(block)
			if s != singleSample {
				l.appendDistinctIDs(func(sample Scalar) Address {
					return AddrOf(&tile.ID).Word(start).Word(sample.MulConst(layout.Lanes))
				}, lo, hi, block)
				return
			}
			l.endEntry(Num(0), block, l.appendBlock(computeBlockPosition(block), func(lane Scalar) (Ints, Mask) {
				id := AddrOf(&tile.ID).Word(start).Word(lane).Ints()
				return id, id.Less(hi).AndNot(id.Less(lo))
			}))
		})
		y.Set(y.AddConst(1))
	})
	l.storeLengths()
	return y
}
