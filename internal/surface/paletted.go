package surface

import (
	"encoding/binary"
	"image/color"
	"sync"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A pooled index retains its lists for the next tile or call with the same palette.
var paletteIndexPool = sync.Pool{New: func() any { return newPaletteIndex() }}

// readPaletted stages the colors of pix. An index outside the palette is transparent.
func readPaletted(row *stagedRow, pix []byte, p color.Palette) {
	for i := 0; i < len(pix); {
		index := pix[i]
		var c channels
		if int(index) < len(p) {
			c = toChannels(p[index])
		}
		for repeatedIndex := uint64(index) * 0x0101010101010101; i+8 <= len(pix) && binary.LittleEndian.Uint64(pix[i:]) == repeatedIndex; i += 8 {
			row.set16BitRun(i, c)
		}
		for ; i < len(pix) && pix[i] == index; i++ {
			row.set16Bit(i, c)
		}
	}
}

// writePaletted sets each modified pixel of the staged blocks to the nearest entry of p.
func (v *TileView) writePaletted(p color.Palette, blocks layout.Rect) {
	m := paletteMatcher{palette: p, scratch: &v.scratch}
	v.forEachStagedRow(blocks, func(row stagedRow) {
		if pix := v.target.Image.sliceRow(row.start, row.len()); m.indexed && !m.index.gray {
			m.index.matchRow(pix, &row, v.mem, computeStagedOffset(row.start.Sub(v.origin)))
		} else {
			m.writeRow(pix, &row)
		}
	})
	m.releaseIndex() // not deferred: a panic in a color's RGBA method leaves the index inconsistent
}

// A paletteMatcher maps the pixels of one tile to palette entries. It acquires a
// paletteIndex only at the second distinct color, because validating an index against the
// palette costs as much as a linear search, and a small triangle often has a single color.
type paletteMatcher struct {
	palette        color.Palette
	scratch        *color.RGBA64 // the color of the last linear search
	entry          uint8         // the result of that search
	hasCachedEntry bool          // whether scratch and entry are set
	index          *paletteIndex
	indexed        bool // whether index is valid for palette
}

func (m *paletteMatcher) writeRow(pix []byte, row *stagedRow) {
	for i, c := range row.changedPixels(true) {
		if m.indexed {
			pix[i] = m.index.findNearest(c.clamped())
		} else {
			pix[i] = m.searchPalette(c.clamped())
		}
	}
}

// matchRow is the kernel version of writeRow, for a row staged at the byte offset offset in
// mem.
func (x *paletteIndex) matchRow(pix []byte, row *stagedRow, mem *layout.Transfer, offset int) {
	kernel.MatchPalette(x.matching, x.palette, mem, offset, len(pix))
	for i, match := range x.matching.Matches[:len(pix)] {
		if match >= 0 {
			pix[i] = uint8(match)
		} else if match == layout.Unresolved {
			pix[i] = x.findNearest(unpackChannels(loadWord(row.write[0], i), loadWord(row.write[1], i)).clamped())
		}
	}
}

// searchPalette finds the entry nearest to c while m.indexed is false.
func (m *paletteMatcher) searchPalette(c channels) uint8 {
	if m.hasCachedEntry && c.rgba64() == *m.scratch {
		return m.entry
	}
	if m.hasCachedEntry && m.index == nil {
		m.index = paletteIndexPool.Get().(*paletteIndex)
		m.indexed = m.index.setPalette(m.palette)
	}
	if m.indexed {
		return m.index.findNearest(c)
	}
	*m.scratch = c.rgba64()
	m.entry, m.hasCachedEntry = uint8(m.palette.Index(m.scratch)), true
	return m.entry
}

func (m *paletteMatcher) releaseIndex() {
	if m.index != nil {
		paletteIndexPool.Put(m.index)
	}
}
