package bin

import (
	"image"
	"math"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A primitive is binned at the lowest level where its bounding box has at most a maximum
// number of cells. Small cells save tiles from setting up triangles that miss them, so the
// maximum is maxFineCells until a partition has fineBinningWords, and then maxCoarseCells.
const (
	maxFineCells     = 1024
	maxCoarseCells   = 6
	fineBinningWords = 1 << 17
)

// addShape bins entry for a primitive that consists of subtriangles, and can cover only
// the pixels of box.
func (t *binTable) addShape(entry uint32, box image.Rectangle, subtriangles []geometry.Subtriangle) {
	cells, level, maxCells := convertPixelsToTiles(box), 0, maxFineCells
	if t.storage.wordCount > fineBinningWords {
		maxCells = maxCoarseCells
	}
	for ; cells.Dx()*cells.Dy() > maxCells; level++ {
		cells = computeParentCells(cells)
	}
	if level > 0 {
		t.usedLevels, entry = max(t.usedLevels, level+1), t.storage.slabs.add(newSlab(entry, subtriangles))
	}
	if cells.Dx()*cells.Dy() <= 4 {
		t.addToCells(entry, level, cells)
		return
	}
	for k := range subtriangles {
		walker := newEdgeWalker(&subtriangles[k], layout.Subpixels<<computeCellShift(level), cells.Min.Y)
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			left, right := walker.advanceRow(cells.Min.X, cells.Max.X)
			for x := left; x < right; x++ {
				t.addUniqueWord(t.grid.computeCellIndex(level, x, y), entry)
			}
		}
	}
}

// addToCells adds entry to each of cells, which are of level.
func (t *binTable) addToCells(entry uint32, level int, cells image.Rectangle) {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			t.addWord(t.grid.computeCellIndex(level, x, y), entry)
		}
	}
}

// A slab is the strip along the longest edge of a primitive that contains all of it. It
// saves most tiles of a large cell from setting up a thin primitive.
type slab struct {
	entry                    uint32
	normalX, normalY         float32
	minDistance, maxDistance float32 // along the normal, in tiles
}

func (s *slab) overlapsTile(x, y float32) bool {
	distance := float32(s.normalX*x) + float32(s.normalY*y)
	return distance >= s.minDistance && distance <= s.maxDistance
}

func newSlab(entry uint32, subtriangles []geometry.Subtriangle) slab {
	var normalX, normalY, maxLength float64
	for k := range subtriangles[0] {
		a, b := &subtriangles[0][k], &subtriangles[0][(k+1)%3]
		dx, dy := float64(b.X-a.X), float64(b.Y-a.Y)
		if length := math.Abs(dx) + math.Abs(dy); length > maxLength {
			normalX, normalY, maxLength = dy/length, -dx/length, length
		}
	}
	minDistance, maxDistance := math.Inf(1), math.Inf(-1)
	for i := range subtriangles {
		for k := range subtriangles[i] {
			const tilesPerSubpixel = 1.0 / (layout.TileSize * layout.Subpixels)
			v := &subtriangles[i][k]
			x, y := float64(float64(v.X)*tilesPerSubpixel)-0.5, float64(float64(v.Y)*tilesPerSubpixel)-0.5
			distance := float64(normalX*x) + float64(normalY*y)
			minDistance, maxDistance = min(minDistance, distance), max(maxDistance, distance)
		}
	}
	const tileRadius = 0.51 // half a tile, plus a margin for rounding
	return slab{entry, float32(normalX), float32(normalY), float32(minDistance - tileRadius), float32(maxDistance + tileRadius)}
}

// An edgeWalker follows the left and right edges of a triangle down rows of cells. It is
// conservative, so its rounding has no effect on the image.
type edgeWalker struct{ left, right [2]edge }

type edge struct{ x, xPerRow float64 }

// newEdgeWalker starts at row, in a grid whose cells are cellSize subpixels wide.
func newEdgeWalker(t *geometry.Subtriangle, cellSize, row int) edgeWalker {
	const unbounded = math.MaxFloat32
	w := edgeWalker{left: [2]edge{{x: -unbounded}, {x: -unbounded}}, right: [2]edge{{x: unbounded}, {x: unbounded}}}
	leftCount, rightCount := 0, 0
	scale, isClockwise := 1/float64(cellSize), t.DoubleArea() > 0
	for k := range t {
		a, b := &t[k], &t[(k+1)%3]
		if a.Y == b.Y {
			continue
		}
		xPerRow := float64(b.X-a.X) / float64(b.Y-a.Y)
		centerX := float64(float64(a.X)*scale) + float64(xPerRow*(float64(row)+0.5-float64(float64(a.Y)*scale)))
		margin := float64(math.Abs(xPerRow)*0.5) + 1e-3
		if isDownward := b.Y > a.Y; isDownward == isClockwise {
			w.right[rightCount] = edge{centerX + margin, xPerRow}
			rightCount++
		} else {
			w.left[leftCount] = edge{centerX - margin, xPerRow}
			leftCount++
		}
	}
	return w
}

// advanceRow returns the cells of the current row within [minX, maxX), and advances one row.
func (w *edgeWalker) advanceRow(minX, maxX int) (left, right int) {
	leftX, rightX := float64(minX), float64(maxX-1)
	for k := range 2 {
		if w.left[k].x > leftX {
			leftX = w.left[k].x
		}
		if w.right[k].x < rightX {
			rightX = w.right[k].x
		}
		w.left[k].x += w.left[k].xPerRow
		w.right[k].x += w.right[k].xPerRow
	}
	if leftX >= float64(maxX) || rightX < float64(minX) {
		return 0, 0
	}
	return int(leftX), int(rightX) + 1
}
