package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listPaletteKernels() []Kernel {
	return []Kernel{{
		Name: "MatchPalette",
		Doc: `sets the first n Matches for the 16-bit pixels of Write that start at the byte
offset from, and end within the same row. Pixels that equal those in Read are Unchanged.`,
		Body: func() {
			m := paletteMatcher{new(layout.Matching), new(layout.Palette)}
			DeclarePointerParam("matching", m.Matching, ReadWrite)
			DeclarePointerParam("palette", m.Palette, ReadOnly)
			DeclarePointerParam("transfer", transfer, ReadOnly)
			m.matchPixels(DeclareIntParam("from"), DeclareIntParam("n"))
		},
	}}
}

type paletteMatcher struct {
	*layout.Matching
	*layout.Palette
}

func (m paletteMatcher) matchPixels(from, n Scalar) {
	loadWord := func(rows *layout.StagedRows, plane int, i Scalar) Ints {
		return AddrOf(&rows[plane]).Byte(from).Word(i).Ints().FromLittleEndian()
	}
	colorAt := func(i Scalar) (c [4]Ints) {
		for k := range c {
			c[k] = extractHalf(loadWord(&transfer.Write, k/2, i), k%2)
		}
		return c
	}
	ForEachVector(n, func(i Scalar) {
		c, cell := colorAt(i), Int(0)
		for _, channel := range c[:3] {
			cell = cell.ShiftAllLeft(layout.CellBits).Or(channel.ShiftAllRight(16 - layout.CellBits))
		}
		cell.Add(cell).Store(AddrOf(&m.Cell).Word(i))
	})
	ForEachVector(n, func(i Scalar) {
		isUnchanged := func(plane int) Mask {
			return loadWord(&transfer.Write, plane, i).Equal(loadWord(&transfer.Read, plane, i))
		}
		changed, match := isUnchanged(0).And(isUnchanged(1)).Not(), broadcastConstant(layout.Unchanged).Var()
		If(changed.Any(), func() { match.Set(m.findNearest(colorAt(i), AddrOf(&m.Cell).Word(i)).Merge(match, changed)) })
		match.Store(AddrOf(&m.Matches).Word(i))
	})
}

// findNearest returns the lowest index of the palette entries that are nearest to c, or
// layout.Unresolved. It uses the distance metric of color.Palette.Index.
func (m paletteMatcher) findNearest(c [4]Ints, cells Address) Ints {
	cell := AddrOf(&m.Cells).Fetch(cells, 4)
	count, first := cell[0].And(Int(1<<layout.CandidateCountBits-1)), cell[1]
	best := extractByte(first, 0).Var()
	If(Int(1).Less(count).Any(), func() {
		for k := range m.Entry {
			extractByte(first, k).ShiftAllLeft(2).Store(AddrOf(&m.Entry[k]))
		}
		minimum := Int(-1)
		for k := range m.Entry {
			distance := Int(0)
			for i, entryChannel := range AddrOf(&m.Entries).Fetch(AddrOf(&m.Entry[k]), 4) {
				difference := c[i].Sub(entryChannel)
				distance = distance.Add(difference.Mul(difference).ShiftAllRight(2))
			}
			newMinimum := distance.MinUnsigned(minimum)
			best.Set(best.Merge(extractByte(first, k), newMinimum.Equal(minimum)))
			minimum = newMinimum
		}
	})
	isResolved := Int(0).Less(count).And(count.Less(Int(len(m.Entry) + 1))).And(c[3].Equal(Int(0xffff)))
	return best.Merge(broadcastConstant(layout.Unresolved), isResolved)
}
