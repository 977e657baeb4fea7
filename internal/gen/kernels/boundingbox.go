package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// rasterizeBoundingBoxes tests all edges at every sample of every block in the triangles'
// bounding boxes. It advances slot, and sets entryCount to the length of Covered.
func rasterizeBoundingBoxes(s sampling, edges edgeCount, slot, to, scanlineThreshold, entryCount Scalar) {
	scissor, list := &tile.Scissor, &tile.Covered
	blocks, blockCount := newItemList(AddrOf(&tile.WorkItems[0])), countBoxBlocks(slot).Var()
	While(func() Cond {
		return areAllNegative(slot.Sub(to), blockCount.Sub(scanlineThreshold), blocks.length.AddConst(-layout.CoverageThreshold))
	}, func() {
		blocks.appendItems(slot.ShiftLeft(Num(8)).Broadcast(), blockCount, false)
		slot.Set(slot.AddConst(1))
		blockCount.Set(countBoxBlocks(slot))
	})

	blocks.forEachItemVector(func(w *itemVector) {
		box := w.loadField(AddrOf(&tile.Table.Box))
		width := extractByte(box, 2).Sub(extractByte(box, 0))
		row := w.subindex.ConvertToFloats().Add(Float(0.5)).Div(width.Max(Int(1)).ConvertToFloats()).ConvertToInts()
		x, y := extractByte(box, 0).Add(w.subindex).Sub(row.Mul(width)), extractByte(box, 1).Add(row)
		clip := AddrOf(&scissor.Columns).Lookup(x).And(AddrOf(&scissor.Rows).Lookup(y))

		f := w.loadEdgesAtPixel(edges, x.ShiftAllLeft(2), y.ShiftAllLeft(2))
		anyCovered, allCovered := Int(0).Var(), clip.Var()
		s.forEachSampleIndex(func(sample Scalar) {
			inside := clip.AndNot(computeOutsideMask(&f, f.evaluateAtSample(s, sample)))
			anyCovered.Set(anyCovered.Or(inside))
			if s != singleSample {
				allCovered.Set(allCovered.And(inside))
				inside.Store(RowAddr(tile.Pending[:], sample))
			}
		})

		isCovered := Int(0).Less(anyCovered).And(w.valid)
		w.owner.Compress(AddrOf(&list.Slot).Word(entryCount), isCovered)
		y.ShiftAllLeft(4).Or(x).Compress(AddrOf(&list.Block).Word(entryCount), isCovered)
		anyCovered.Compress(AddrOf(&list.Any).Word(entryCount), isCovered)
		if s != singleSample {
			allCovered.Compress(AddrOf(&list.All).Word(entryCount), isCovered)
			s.forEachSampleIndex(func(sample Scalar) {
				RowAddr(tile.Pending[:], sample).Ints().Compress(RowAddr(list.Mask[:], sample).Word(entryCount), isCovered)
			})
		}
		entryCount.Set(entryCount.Add(isCovered.Count()))
	})
}

// forEachPixel steps the edge functions over a square of size×size pixels, from their values row at
// the first pixel. outside is negative where any edge function is.
func forEachPixel(f *edgeFunctions, row edgeValues, size int, body func(x, y int, outside Ints)) {
	for y := range size {
		e := row
		for x := range size {
			outside := Int(0)
			for k := range f.count {
				outside = outside.Or(e[k])
			}
			body(x, y, outside)
			for k := range f.count {
				e[k] = e[k].Add(f.a[k])
			}
		}
		for k := range f.count {
			row[k] = row[k].Add(f.b[k])
		}
	}
}

// computeOutsideMask returns the mask of the pixels of a block that are outside the triangle.
func computeOutsideMask(f *edgeFunctions, first edgeValues) Ints {
	bits, rowBits := Int(0), Int(0)
	forEachPixel(f, first, 4, func(x, y int, outside Ints) {
		rowBits = rowBits.ShiftAllRight(1).Or(outside.And(Int(-1 << 31)))
		if x == 3 {
			bits, rowBits = bits.Or(rowBits.ShiftAllRight(28-4*y)), Int(0)
		}
	})
	return bits
}
