package surface

import (
	"image/color"
	"math"
	"slices"

	"github.com/raster/raster/internal/layout"
)

// A paletteIndex returns the same entry as color.Palette.Index, without a linear search.
// Color space is divided into a grid of cells. On its first lookup, a cell gets a candidate
// list: the entries that can be nearest to some color in the cell, usually one or two.
type paletteIndex struct {
	count int
	gray  bool // whether all entries are gray and opaque

	// palette holds the entries and the cells for opaque colors, most of which a kernel
	// matches.
	palette  *layout.Palette
	matching *layout.Matching

	// A cell's list is filtered from the list of the enclosing coarse cell, which is shorter
	// than the palette.
	coarse      [1 << (4 * coarseBits)]layout.CandidateList
	translucent [1 << (4 * translucentBits)]layout.CandidateList
	grays       [1 << grayBits]layout.CandidateList // replaces the other grids for a gray palette

	lists             []uint8                 // storage for all lists; the first 256 elements are 0 to 255
	filled            []*layout.CandidateList // the cells that have a list
	linearSearchCount int                     // linear searches since the palette changed
}

const (
	maxEntries = 256

	// The number of high bits per channel that select a cell in each grid.
	coarseBits, opaqueBits, translucentBits, grayBits = 3, layout.CellBits, 4, 12

	// maxLinearSearches is the number of lookups in a new palette that use a linear search.
	// A small draw ends before building lists would pay off.
	maxLinearSearches = 32
	// maxListBytes bounds the storage of the lists. Above it, they are discarded.
	maxListBytes = 1 << 20
)

// computeDistance is the metric of color.Palette.Index, which rounds each squared difference down.
func (c channels) computeDistance(to channels) uint32 {
	r, g, b, a := c.r-to.r, c.g-to.g, c.b-to.b, c.a-to.a
	return r*r>>2 + g*g>>2 + b*b>>2 + a*a>>2
}

func newPaletteIndex() *paletteIndex {
	x := &paletteIndex{palette: new(layout.Palette), matching: new(layout.Matching), lists: make([]uint8, maxEntries)}
	for i := range x.lists {
		x.lists[i] = uint8(i)
	}
	return x
}

// setPalette makes x the index of p, and retains the lists if the colors are unchanged. It
// reports false if p has more than maxEntries entries or a channel above 0xffff.
func (x *paletteIndex) setPalette(p color.Palette) bool {
	if len(p) > maxEntries {
		return false
	}
	changed := len(p) != x.count
	for i, entry := range p {
		if c := toChannels(entry); c != x.entryAt(uint8(i)) {
			if c.r|c.g|c.b|c.a > 0xffff {
				x.count = 0
				return false
			}
			x.palette.Entries[i], changed = [4]uint32{c.r, c.g, c.b, c.a}, true
		}
	}
	if changed {
		x.count, x.linearSearchCount = len(p), 0
		x.gray = !slices.ContainsFunc(x.palette.Entries[:x.count], func(e [4]uint32) bool { return e != [4]uint32{e[0], e[0], e[0], 0xffff} })
		x.clearLists()
	}
	return true
}

func (x *paletteIndex) entryAt(i uint8) channels {
	e := &x.palette.Entries[i]
	return channels{e[0], e[1], e[2], e[3]}
}

func (x *paletteIndex) clearLists() {
	for _, cell := range x.filled {
		*cell = 0
	}
	x.lists, x.filled = x.lists[:maxEntries], x.filled[:0]
}

// computeCellIndex returns the index of the cell of c in an RGBA grid with the given bits
// per channel.
func computeCellIndex(c channels, bits int) uint32 {
	return computeRGBCellIndex(c, bits)<<bits | c.a>>(16-bits)
}

// computeRGBCellIndex is computeCellIndex for a grid without alpha.
func computeRGBCellIndex(c channels, bits int) uint32 {
	return c.r>>(16-bits)<<(2*bits) | c.g>>(16-bits)<<bits | c.b>>(16-bits)
}

// mean returns the mean of red, green and blue. Apart from rounding, it alone determines the
// nearest gray.
func (c channels) mean() uint32 { return (c.r + c.g + c.b) / 3 }

func (x *paletteIndex) findOpaqueCell(c channels) *layout.PaletteCell {
	return &x.palette.Cells[computeRGBCellIndex(c, opaqueBits)]
}

// findNearest returns the lowest index among the entries nearest to c.
func (x *paletteIndex) findNearest(c channels) uint8 {
	var cell *layout.CandidateList
	switch {
	case x.gray:
		cell = &x.grays[c.mean()>>(16-grayBits)]
	case c.a == 0xffff:
		cell = &x.findOpaqueCell(c).List
	default:
		cell = &x.translucent[computeCellIndex(c, translucentBits)]
	}
	list := *cell
	if list.Len() == 1 { // A one-element list starts at its entry's index in x.lists.
		return uint8(list.Start())
	}
	if list == 0 {
		list = x.buildList(cell, c)
	}
	return x.findNearestIn(list, c)
}

func (x *paletteIndex) listCandidates(s layout.CandidateList) []uint8 {
	return x.lists[s.Start():][:s.Len()]
}

func (x *paletteIndex) findNearestIn(list layout.CandidateList, c channels) uint8 {
	best := uint64(math.MaxUint64) // distance<<8 | index, so that the lower index wins a tie
	for _, i := range x.listCandidates(list) {
		best = min(best, uint64(c.computeDistance(x.entryAt(i)))<<8|uint64(i))
	}
	return uint8(best)
}

// buildList returns a candidate list for c, whose cell has none yet.
func (x *paletteIndex) buildList(cell *layout.CandidateList, c channels) layout.CandidateList {
	all := layout.MakeCandidateList(0, x.count)
	if x.linearSearchCount < maxLinearSearches {
		x.linearSearchCount++
		return all
	}
	if len(x.lists) > maxListBytes {
		x.clearLists()
	}
	if x.gray {
		mean := c.mean()
		box := findCellBox(channels{mean, mean, mean, 0}, grayBits)
		box.max.r, box.max.g = box.max.r+1, box.max.g+1 // The mean was rounded down.
		return x.fillCell(cell, box, all)
	}
	coarse := &x.coarse[computeCellIndex(c, coarseBits)]
	if *coarse == 0 {
		x.fillCell(coarse, findCellBox(c, coarseBits), all)
	}
	if c.a != 0xffff {
		return x.fillCell(cell, findCellBox(c, translucentBits), *coarse)
	}
	box := findCellBox(c, opaqueBits)
	box.min.a = 0xffff
	candidates, first := x.listCandidates(x.fillCell(cell, box, *coarse)), &x.findOpaqueCell(c).First
	for k := range 4 {
		*first = *first>>8 | uint32(candidates[min(k, len(candidates)-1)])<<24
	}
	return *cell
}

// fillCell sets the list of cell to the entries of from that may be nearest to some color in
// box.
func (x *paletteIndex) fillCell(cell *layout.CandidateList, box colorBox, from layout.CandidateList) layout.CandidateList {
	start, centerEntry := len(x.lists), x.findNearestIn(from, box.center())
	for _, i := range x.listCandidates(from) {
		if box.dominates(x.entryAt(centerEntry), x.entryAt(i)) {
			continue
		}
		duplicated := slices.ContainsFunc(x.lists[start:], func(k uint8) bool { return x.entryAt(k) == x.entryAt(i) })
		if !duplicated {
			x.lists = append(x.lists, i)
		}
	}
	*cell = layout.MakeCandidateList(start, len(x.lists)-start)
	if cell.Len() == 1 {
		*cell, x.lists = layout.MakeCandidateList(int(centerEntry), 1), x.lists[:start]
	}
	x.filled = append(x.filled, cell)
	return *cell
}

// A colorBox is an inclusive range of colors.
type colorBox struct{ min, max channels }

// findCellBox returns the colors that equal c in the given number of high bits of each
// channel.
func findCellBox(c channels, bits int) colorBox {
	low := uint32(0xffff) >> bits
	return colorBox{channels{c.r &^ low, c.g &^ low, c.b &^ low, c.a &^ low}, channels{c.r | low, c.g | low, c.b | low, c.a | low}}
}

func (b *colorBox) center() channels {
	return channels{(b.min.r + b.max.r) / 2, (b.min.g + b.max.g) / 2, (b.min.b + b.max.b) / 2, (b.min.a + b.max.a) / 2}
}

// dominates reports whether every color in the box is nearer to p than to q.
func (b *colorBox) dominates(p, q channels) bool {
	// minMargin is the minimum of (c-q)² - (c-p)² for c in [lo, hi]. The expression is
	// linear in c, so the minimum is at lo or hi.
	minMargin := func(p, q, lo, hi uint32) int64 {
		step, sum := int64(q)-int64(p), int64(q)+int64(p)
		return min(step*(sum-2*int64(lo)), step*(sum-2*int64(hi)))
	}
	const rounding = 4 // computeDistance rounds each of its four terms down by less than 1
	return minMargin(p.r, q.r, b.min.r, b.max.r)+minMargin(p.g, q.g, b.min.g, b.max.g)+
		minMargin(p.b, q.b, b.min.b, b.max.b)+minMargin(p.a, q.a, b.min.a, b.max.a) > rounding
}
