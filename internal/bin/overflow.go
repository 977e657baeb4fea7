package bin

import "image"

// The overflow lists form a loose quadtree. An entry is stored once, at the lowest level
// above 0 where its tiles span at most 2×2 cells, in the top left one of those. It is
// followed by its tile bounds. A tile therefore scans four lists of each level: that of
// its own cell, and those to the left and above.

// packedBounds is the first and the last tile on each axis, one byte each, in the units
// of computeOverflowOffset.
type packedBounds uint32

// computeOverflowOffset returns the position of tile relative to a cell of level. Two cells of
// the last level span 512 tiles, so its unit is two tiles.
func computeOverflowOffset(tile, cell image.Point, level int) image.Point {
	shift := level / (levelCount - 1)
	return image.Pt((tile.X-cell.X<<(2*level))>>shift, (tile.Y-cell.Y<<(2*level))>>shift)
}

func (b packedBounds) contains(offset image.Point) bool {
	// A difference is negative where offset is outside. One test is faster than four
	// branches, which would be mispredicted.
	return (offset.X-int(b&0xff))|(offset.Y-int(b>>8&0xff))|(int(b>>16&0xff)-offset.X)|(int(b>>24)-offset.Y) >= 0
}

// addOverflow bins entry, which can cover only the pixels of box, in two words.
func (t *binTable) addOverflow(entry uint32, box image.Rectangle) {
	tiles := convertPixelsToTiles(box)
	cells, level := computeParentCells(tiles), 1
	for ; max(cells.Dx(), cells.Dy()) > 2; level++ {
		cells = computeParentCells(cells)
	}
	first, last := computeOverflowOffset(tiles.Min, cells.Min, level), computeOverflowOffset(tiles.Max.Sub(image.Pt(1, 1)), cells.Min, level)
	index := t.grid.computeOverflowIndex(level, cells.Min.X, cells.Min.Y)
	t.addWord(index, entry)
	t.addWord(index, uint32(first.X)|uint32(first.Y)<<8|uint32(last.X)<<16|uint32(last.Y)<<24)
	t.hasOverflow, t.tiles = true, t.tiles.Union(tiles)
}
