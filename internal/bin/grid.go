package bin

import (
	"image"

	"github.com/raster/raster/internal/layout"
)

const levelCount = 5 // the last level has at most 2×2 cells

// A grid assigns an index to each list. The cells of all levels come first, followed by
// an overflow list for each cell above level 0.
type grid struct {
	firstCell, columnCount [levelCount]int
	cellCount, listCount   int
}

// computeCellShift returns log2 of the size of a cell of level, in pixels.
func computeCellShift(level int) int { return layout.TileShift + 2*level }

func (g *grid) setSize(size image.Point) {
	g.cellCount = 0
	for level := range levelCount {
		g.firstCell[level], g.columnCount[level] = g.cellCount, max(size.X, 0)>>computeCellShift(level)+1
		g.cellCount += g.columnCount[level] * (max(size.Y, 0)>>computeCellShift(level) + 1)
	}
	g.listCount = 2*g.cellCount - g.firstCell[1]
}

func (g *grid) computeCellIndex(level, x, y int) int {
	return g.firstCell[level] + y*g.columnCount[level] + x
}

// computeOverflowIndex returns the index of the overflow list of a cell. level must be >= 1.
func (g *grid) computeOverflowIndex(level, x, y int) int {
	return g.cellCount - g.firstCell[1] + g.computeCellIndex(level, x, y)
}

// computeCellTiles returns the tiles of the cell with an index.
func (g *grid) computeCellTiles(index int) image.Rectangle {
	level := 0
	for level+1 < levelCount && index >= g.firstCell[level+1] {
		level++
	}
	offset, columnCount, size := uint32(index-g.firstCell[level]), uint32(g.columnCount[level]), 1<<(2*level)
	corner := image.Pt(int(offset%columnCount), int(offset/columnCount)).Mul(size)
	return image.Rectangle{corner, corner.Add(image.Pt(size, size))}
}

// convertPixelsToTiles returns the tiles that contain the pixels of r.
func convertPixelsToTiles(r image.Rectangle) image.Rectangle {
	return image.Rectangle{
		Min: image.Pt(r.Min.X>>layout.TileShift, r.Min.Y>>layout.TileShift),
		Max: image.Pt((r.Max.X+layout.TileSize-1)>>layout.TileShift, (r.Max.Y+layout.TileSize-1)>>layout.TileShift),
	}
}

// computeParentCells returns the cells of the next level that contain cells.
func computeParentCells(cells image.Rectangle) image.Rectangle {
	return image.Rect(cells.Min.X>>2, cells.Min.Y>>2, (cells.Max.X+3)>>2, (cells.Max.Y+3)>>2)
}
