package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// Both rasterizers avoid loops over the blocks or bands of a single triangle: their trip counts are
// unpredictable, and a branch misprediction costs as much as a small triangle. They build a list of
// work items for many triangles without branching, and then assign one item to each lane.

func listCoverageKernels() []Kernel {
	describe := func(name, doc string, edges edgeCount) []Kernel {
		return specializeForSamplings(genericSamplings, func(s sampling) Kernel {
			return Kernel{Name: name, Doc: doc, Body: func() {
				DeclarePointerParam("tile", tile, ReadWrite)
				from, to := DeclareIntParam("from"), DeclareIntParam("to")
				Return(computeCoverage(s, edges, from, to, DeclareIntParam("scanlineThreshold")))
			}}
		})
	}
	return append(describe("ComputeCoverage", `rasterizes the slots in [from, to) into Covered. It stops when the list reaches
its threshold, and returns the slot to resume at. It uses the scanline rasterizer for triangles
whose Box has at least scanlineThreshold blocks.`, triangleEdges),
		describe("ComputeQuadCoverage", "is ComputeCoverage for slots that SetupQuads has written.", quadEdges)...)
}

// loadBoxExtent returns the top, the height and the block count of a slot's bounding box.
func loadBoxExtent(slot Scalar) (top, height, blocks Scalar) {
	box := AddrOf(&tile.Table.Box).Word(slot).Scalar()
	dimensions := box.ShiftRight(Num(16)).Sub(box)
	height = dimensions.Byte(1)
	return box.Byte(1), height, dimensions.Byte(0).Mul(height)
}

func countBoxBlocks(slot Scalar) Scalar {
	_, _, blocks := loadBoxExtent(slot)
	return blocks
}

// computeCoverage selects a rasterizer by the size of the first triangle. The bounding-box
// rasterizer stops at the first triangle that is too large for it. The scanline rasterizer fills
// its list, since its overhead on a small triangle is less than the cost of switching.
func computeCoverage(s sampling, edges edgeCount, from, to, scanlineThreshold Scalar) Scalar {
	slot := from.Var()
	emptyAndNotLast := func() Cond { return areAllNegative(slot.AddConst(1).Sub(to), countBoxBlocks(slot).AddConst(-1)) }
	While(emptyAndNotLast, func() { slot.Set(slot.AddConst(1)) })
	entryCount := Num(0).Var()
	IfElse(countBoxBlocks(slot).Less(scanlineThreshold),
		func() { rasterizeBoundingBoxes(s, edges, slot, to, scanlineThreshold, entryCount) },
		func() { rasterizeScanlines(s, edges, slot, to, entryCount) })
	entryCount.Store(AddrOf(&tile.Covered.Len))
	slot.Sub(from).Store(AddrOf(&tile.Covered.TriangleCount))
	return slot
}

// areAllNegative tests whether all its arguments are negative, with one branch.
func areAllNegative(first Scalar, others ...Scalar) Cond {
	for _, x := range others {
		first = first.And(x)
	}
	return first.Less(Num(0))
}

// An itemList holds work items of the form owner<<8 | subindex, where the owner is a slot or a
// band. It is sorted by owner.
type itemList struct {
	array  Address
	length Scalar
}

func newItemList(array Address) itemList { return itemList{array, Num(0).Var()} }

// appendItems appends n consecutive items, starting at first. fitsOneBlock asserts that n <= 16,
// which avoids a branch. It may write up to 16 words past the last item.
func (l itemList) appendItems(first Ints, n Scalar, fitsOneBlock bool) {
	store := func(k Scalar) {
		first.Add(GenerateLanes(Num(0), func(i int) int { return i })).Add(k.Broadcast()).Store(l.array.Word(l.length).Word(k))
	}
	from := Num(0)
	if LaneCount() > 1 {
		ForEachSubvector(func(lane Scalar) {
			first.Add(GenerateLanes(lane, func(i int) int { return i })).Store(l.array.Word(l.length).Word(lane))
		})
		from = Num(layout.Lanes)
	}
	if !fitsOneBlock || LaneCount() == 1 {
		ForRange(from, n, LaneCount(), store)
	}
	l.length.Set(l.length.Add(n))
}

// An itemVector is a vector of work items whose owners are close enough to each other for their
// fields to be read with one load.
type itemVector struct {
	offset          Scalar // the index of the first lane in the list
	owner, subindex Ints
	valid           Mask   // a prefix of the lanes
	first           Scalar // the first lane's owner
	index           Ints   // owner - first
}

// loadField reads each owner's element of an array.
func (w *itemVector) loadField(array Address) Ints {
	if LaneCount() == 1 {
		return array.Word(w.first).Ints()
	}
	return array.Word(w.first).Permute(w.index)
}

func (l itemList) forEachItemVector(body func(w *itemVector)) {
	// Lanes past the end repeat the last item.
	If(l.length.NotZero(), func() { l.array.Word(l.length.AddConst(-1)).Int().Store(l.array.Word(l.length)) })
	i := Num(0).Var()
	While(func() Cond { return i.Less(l.length) }, func() {
		item := l.array.Word(i).Ints()
		w := &itemVector{offset: i, owner: item.ShiftAllRight(8), subindex: item.And(Int(255)), first: l.array.Word(i).Scalar().ShiftRight(Num(8))}
		w.index = w.owner.Sub(l.array.Word(i).Int().ShiftAllRight(8))
		isLoadable := w.index.Less(Int(LaneCount()))
		w.valid = isLoadable.And(EnumerateLanes(i).Less(l.length.Broadcast()))
		body(w)
		// The branch removes the next iteration's data dependency on the count.
		IfElse(isLoadable.Not().Any(), func() { i.Set(i.Add(isLoadable.Count())) }, func() { i.Set(i.AddConst(LaneCount())) })
	})
}

// edgeFunctions holds the edge functions of an itemVector's slots: see layout.Table.
type edgeFunctions struct {
	count     edgeCount
	a, b, e   edgeValues
	remainder Ints
}

// edgeValues holds a value for each edge. Triangles do not use the last.
type edgeValues [quadEdges]Ints

// loadEdgesAtRow returns the edge functions with their origin at row y of the tile's center column.
func (w *itemVector) loadEdgesAtRow(edges edgeCount, y Ints) edgeFunctions {
	t, f := &tile.Table, edgeFunctions{count: edges}
	y = y.Sub(Int(tileCenter))
	for k := range edges {
		f.a[k], f.b[k] = w.loadField(AddrOf(&t.A[k])), w.loadField(AddrOf(&t.B[k]))
		f.e[k] = w.loadField(AddrOf(&t.E[k])).Add(f.b[k].Mul(y))
	}
	f.remainder = w.loadField(AddrOf(&t.Remainder))
	return f
}

// loadEdgesAtPixel returns the edge functions with their origin at the pixel (x, y).
func (w *itemVector) loadEdgesAtPixel(edges edgeCount, x, y Ints) edgeFunctions {
	f := w.loadEdgesAtRow(edges, y)
	x = x.Sub(Int(tileCenter))
	for k := range edges {
		f.e[k] = f.e[k].Add(f.a[k].Mul(x))
	}
	return f
}

// evaluateAtSample evaluates the edge functions at a sample of their origin pixel.
func (f *edgeFunctions) evaluateAtSample(s sampling, sample Scalar) (e edgeValues) {
	if s == singleSample {
		return f.e
	}
	dx, dy := AddrOf(&tile.Pattern.DX).Word(sample).Int(), AddrOf(&tile.Pattern.DY).Word(sample).Int()
	for k := range int(f.count) {
		e[k] = f.e[k].Add(extractByte(f.remainder, k).Add(f.a[k].Mul(dx)).Add(f.b[k].Mul(dy)).ShiftAllRightSigned(4))
	}
	return e
}
