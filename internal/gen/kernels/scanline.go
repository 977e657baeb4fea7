package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// rasterizeScanlines computes the exact span of each row of the triangles, in bands of four rows,
// and splits the bands into blocks. It advances slot, and sets entryCount to the length of Covered.
func rasterizeScanlines(s sampling, edges edgeCount, slot, to, entryCount Scalar) {
	b, list := &tile.Bands, &tile.Covered
	bands, boxBlocks := newItemList(AddrOf(&tile.WorkItems[0])), Num(0).Var()
	While(func() Cond {
		return areAllNegative(slot.Sub(to), bands.length.AddConst(-layout.BandThreshold), boxBlocks.AddConst(-layout.BoxThreshold))
	}, func() {
		top, height, blocks := loadBoxExtent(slot)
		bands.appendItems(slot.ShiftLeft(Num(8)).Add(top).Broadcast(), height, true)
		boxBlocks.Set(boxBlocks.Add(blocks))
		slot.Set(slot.AddConst(1))
	})
	bands.forEachItemVector(func(w *itemVector) { computeSpans(s, edges, w) })

	blocks := newItemList(AddrOf(&tile.WorkItems[1]))
	ForRange(Num(0), bands.length, 1, func(band Scalar) {
		blocks.appendItems(AddrOf(&b.First).Word(band).Int(), AddrOf(&b.Blocks).Word(band).Scalar(), true)
	})
	blocks.forEachItemVector(func(w *itemVector) {
		clip := AddrOf(&tile.Scissor.Rows).Lookup(w.subindex.ShiftAllRight(4))
		x := w.subindex.And(Int(layout.BlocksPerRow - 1)).Mul(Int(0x04040404)).Or(Int(byteHighBits))
		anyCovered, allCovered := Int(0).Var(), clip.Var()
		s.forEachSampleIndex(func(sample Scalar) {
			inside := convertSpansToBlockMask(w.loadField(RowAddr(b.Left[:], sample)), w.loadField(RowAddr(b.Right[:], sample)), x).And(clip)
			anyCovered.Set(anyCovered.Or(inside))
			if s != singleSample {
				allCovered.Set(allCovered.And(inside))
				inside.Store(RowAddr(list.Mask[:], sample).Word(w.offset))
			}
		})
		w.loadField(AddrOf(&b.Slot)).Store(AddrOf(&list.Slot).Word(w.offset))
		w.subindex.Store(AddrOf(&list.Block).Word(w.offset))
		anyCovered.Store(AddrOf(&list.Any).Word(w.offset))
		if s != singleSample {
			allCovered.Store(AddrOf(&list.All).Word(w.offset))
		}
	})
	entryCount.Set(blocks.length)
}

// computeSpans writes Tile.Bands. The corners are sorted by y, so a row intersects the long edge
// and one short edge: the upper one above the middle corner, and the lower one below it. In a quad,
// edge 3 likewise replaces edge 0, which is at least as tall as any other edge.
func computeSpans(s sampling, edges edgeCount, w *itemVector) {
	f := w.loadEdgesAtRow(edges, w.subindex.ShiftAllLeft(2))
	first, last := Int(layout.TileSize).Var(), Int(0).Var()
	anyHeightAbove := func(height int) Cond { return Int(height).Less(f.a[0].Abs()).Any() }
	newSpecializedLoop := func(d divisionMethod) func() { return func() { computeBandSpans(s, w, &f, first, last, d) } }
	IfElse(anyHeightAbove(maxReciprocalHeight),
		func() {
			IfElse(anyHeightAbove(maxQuotientHeight), newSpecializedLoop(byRemainder), newSpecializedLoop(byQuotient))
		},
		newSpecializedLoop(byReciprocal))

	b, column := &tile.Bands, first.ShiftAllRight(2)
	w.owner.Store(AddrOf(&b.Slot).Word(w.offset))
	EnumerateLanes(w.offset).ShiftAllLeft(8).Add(w.subindex.ShiftAllLeft(4)).Add(column).Store(AddrOf(&b.First).Word(w.offset))
	last.Add(Int(3)).ShiftAllRight(2).Sub(column).Max(Int(0)).Store(AddrOf(&b.Blocks).Word(w.offset))
}

// computeBandSpans writes the spans of each sample of a vector of bands, and extends the pixel
// range [first, last) to contain them.
//
// Consider an edge of height h whose function is e in the tile's center column. If it is a left
// edge, its first inside pixel is at tileCenter + ⌈-e/h⌉. If it is a right edge, its first outside
// pixel is at tileCenter + ⌊e/h⌋ + 1. Both equal ⌊n/h⌋, with the numerators n below.
func computeBandSpans(s sampling, w *itemVector, f *edgeFunctions, first, last Ints, d divisionMethod) {
	longIsLeft := f.a[0].Negative().Not()
	long := Int(-1).Masked(longIsLeft)
	onLeft := edgeValues{long, long.Xor(Int(-1)), long.Xor(Int(-1)), long} // all ones or zero
	var step, offset edgeValues
	var divisor [quadEdges]Floats
	for k := range f.count {
		height := f.a[k].Abs()
		divisor[k], step[k] = d.computeDivisor(height), f.b[k].Xor(onLeft[k]).Sub(onLeft[k])
		offset[k] = height.ShiftAllLeft(layout.TileShift - 1).Add(height)
	}
	// A triangle has one pair of consecutive edges on a side, and a quad has two.
	belowTop := make([]Ints, f.count-2)
	for k := range belowTop {
		belowTop[k] = w.loadField(AddrOf(&tile.Table.MiddleY[k])).Sub(w.subindex.ShiftAllLeft(2 + layout.SubpixelBits))
	}

	s.forEachSampleIndex(func(sample Scalar) {
		n := f.evaluateAtSample(s, sample)
		for k := range f.count {
			n[k] = n[k].Xor(onLeft[k]).Add(offset[k])
		}
		belowSample := make([]Ints, len(belowTop))
		for k := range belowSample {
			belowSample[k] = belowTop[k].Sub(AddrOf(&tile.Pattern.Position).Word(sample).Int().ShiftAllRight(16))
		}
		var lefts, rights Ints
		for row := range 4 {
			crossPair := func(pair, upperEdge, lowerEdge int) Ints {
				if pair == len(belowSample) {
					return d.computeCrossing(n[upperEdge], divisor[upperEdge])
				}
				upper := Int(row * layout.Subpixels).Less(belowSample[pair])
				return d.computeCrossing(n[upperEdge].Merge(n[lowerEdge], upper), divisor[upperEdge].Merge(divisor[lowerEdge], upper))
			}
			long, short := crossPair(1, 0, 3), crossPair(0, 1, 2)
			left, right := long.Merge(short, longIsLeft), short.Merge(long, longIsLeft)
			if row == 0 {
				lefts, rights = left, right
			} else {
				lefts, rights = lefts.Or(left.ShiftAllLeft(8*row)), rights.Or(right.ShiftAllLeft(8*row))
			}
			nonEmpty := left.Less(right)
			first.Set(first.Min(left.Merge(first, nonEmpty)))
			last.Set(last.Max(right.Masked(nonEmpty)))
			for k := range f.count {
				n[k] = n[k].Add(step[k])
			}
		}
		lefts.Store(RowAddr(tile.Bands.Left[:], sample).Word(w.offset))
		rights.Store(RowAddr(tile.Bands.Right[:], sample).Word(w.offset))
	})
}

// A divisionMethod computes ⌊n/h⌋ for results within a tile. The faster methods are exact only up
// to a maximum height h.
type divisionMethod int

const (
	byReciprocal divisionMethod = iota // the reciprocal is rounded up, so that an integer quotient is preserved
	byQuotient
	byRemainder // the remainder corrects a quotient that is off by one
)

// A non-integer quotient is at least 1/h below the next integer. Its relative error is at most 2⁻²²
// with byReciprocal, and 2⁻²⁴ with byQuotient.
const (
	maxReciprocalHeight = 1 << 22 / (layout.TileSize + 1)
	maxQuotientHeight   = 1 << 24 / (layout.TileSize + 1)
)

// computeDivisor converts the height h to the operand that computeCrossing needs.
func (d divisionMethod) computeDivisor(h Ints) Floats {
	if d == byReciprocal {
		return Float(1 + 0x1p-23).Div(h.ConvertToFloats())
	}
	return h.ConvertToFloats()
}

// computeCrossing returns ⌊n/h⌋, clamped to the scissor. A row that selects a horizontal edge is outside
// it, and there the division by zero makes the span empty.
func (d divisionMethod) computeCrossing(n Ints, divisor Floats) Ints {
	clip, divide := &tile.Scissor, Floats.Div
	if d == byReciprocal {
		divide = Floats.Mul
	}
	x := divide(n.ConvertToFloats(), divisor).Min(AddrOf(&clip.Right).Float()).Max(AddrOf(&clip.Left).Float()).ConvertToInts()
	if d != byRemainder {
		return x
	}
	h := divisor.ConvertToInts()
	remainder := n.Sub(x.Mul(h))
	x = x.Add(remainder.ShiftAllRightSigned(31)).Merge(x.Add(Int(1)), remainder.Less(h))
	return x.Min(AddrOf(&clip.Rect.Right).Int()).Max(AddrOf(&clip.Rect.Left).Int())
}

const byteHighBits = -0x7f7f7f80 // of each byte

// convertSpansToBlockMask returns the coverage mask of a block. left and right hold the spans of its rows,
// one byte each. Each byte of x holds the block's first column, with the high bit set. That bit
// remains set after a subtraction only where the column is at least the subtrahend.
func convertSpansToBlockMask(left, right, x Ints) Ints {
	fromLeft, fromRight, bits := x.Sub(left), x.Sub(right), Int(0)
	for column := range 4 {
		step := Int(column * 0x01010101)
		bits = bits.Or(fromLeft.Add(step).AndNot(fromRight.Add(step)).And(Int(byteHighBits)).ShiftAllRight(7 - column))
	}
	bits = bits.Or(bits.ShiftAllRight(4)).And(Int(0x00ff00ff))
	return bits.Or(bits.ShiftAllRight(8))
}
