package surface

import (
	"image"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// Infinity is the depth of a cleared sample.
var Infinity = float32(math.Inf(1))

// A DepthStore is the tiled storage of a depth buffer.
type DepthStore struct {
	Bounds  image.Rectangle
	Samples int
	tiles   []depthTile
}

func sampleShift(samples int) int { return bits.TrailingZeros(uint(samples)) }

// Reset sets the bounds of d to r, and clears it. d.Samples must not change.
func (d *DepthStore) Reset(r image.Rectangle) {
	d.Bounds, d.tiles = r, resizeTiles(d.tiles, r)
	d.Clear()
}

// Clear sets every depth to +Inf.
func (d *DepthStore) Clear() {
	for i := range d.tiles {
		d.tiles[i].clear()
	}
}

// At returns the minimum depth among the samples of a pixel within Bounds.
func (d *DepthStore) At(x, y int) float32 {
	tileIndex, p := locatePixel(d.Bounds, x, y)
	t := &d.tiles[tileIndex]
	if !t.valid.Contains(p.X>>2, p.Y>>2) {
		return Infinity
	}
	return t.findMinDepth(layout.ComputeSampleIndex(p.X, p.Y, d.Samples), d.Samples)
}

// AcquireTile initializes the given blocks of a tile for drawing in pixel coordinates, and
// returns the tile's depths.
func (d *DepthStore) AcquireTile(tile image.Point, blocks layout.Rect) []float32 {
	return d.tiles[computeTileIndex(d.Bounds, tile)].acquireBlocks(blocks, d.Samples, 0)
}

// Pixel returns the writable depths of a pixel within Bounds. Sample i is at index
// i*layout.Lanes.
func (d *DepthStore) Pixel(x, y int) []float32 {
	tileIndex, p := locatePixel(d.Bounds, x, y)
	column, row := int32(p.X>>2), int32(p.Y>>2)
	z := d.tiles[tileIndex].acquireBlocks(layout.Rect{Left: column, Top: row, Right: column + 1, Bottom: row + 1}, d.Samples, 0)
	return z[layout.ComputeSampleIndex(p.X, p.Y, d.Samples):][:(d.Samples-1)*layout.Lanes+1]
}

// BandCount returns the number of bands, which are rows of tiles.
func (d *DepthStore) BandCount() int { return countTiles(d.Bounds.Dy()) }

// minTilesPerWorker is the number of tiles to copy that justifies starting a goroutine.
const minTilesPerWorker = 16

var scratchRowPool = sync.Pool{New: func() any { return new([]float32) }}

// ForEachRow calls f concurrently for each row of pixels. row holds the depths starting at
// column x, and all depths outside it are +Inf. x and y are relative to Bounds.Min. All rows of
// one band are visited by the same goroutine.
func (d *DepthStore) ForEachRow(f func(band, x, y int, row []float32)) { d.readRows(Plane{}, f) }

// readRows implements ForEachRow. If dst is zero, row is scratch memory. Otherwise dst must have
// the size of Bounds, which must be a multiple of 4, and row is a slice of it.
func (d *DepthStore) readRows(dst Plane, f func(band, x, y int, row []float32)) {
	size := d.Bounds.Size()
	d.forEachBand(func(band int, tiles []depthTile, rows Plane) {
		var left, right int
		for y := band * layout.TileSize; y < min(size.Y, (band+1)*layout.TileSize); y++ {
			if y%4 == 0 {
				if dst.Pix != nil {
					rows = Plane{dst.Pix[y*dst.Stride:], dst.Stride}
				}
				left, right = d.readBlocks(rows, tiles, int32(y%layout.TileSize/4))
			}
			f(band, left, y, rows.Pix[y%4*rows.Stride:][left:min(right, size.X)])
		}
	})
}

// forEachBand calls f concurrently for each band, with scratch space for one row of its blocks.
func (d *DepthStore) forEachBand(f func(band int, tiles []depthTile, scratch Plane)) {
	columnCount := countTiles(d.Bounds.Dx())
	if columnCount == 0 {
		return
	}
	stride := columnCount*layout.TileSize + layout.Lanes // The padding maps the rows to different cache sets.
	parallel.ForEachTask(d.BandCount(), (minTilesPerWorker+columnCount-1)/columnCount, func(band int) {
		scratch := scratchRowPool.Get().(*[]float32)
		defer scratchRowPool.Put(scratch)
		*scratch = slices.Grow((*scratch)[:0], 4*stride)[:4*stride]
		f(band, d.tiles[band*columnCount:][:columnCount], Plane{*scratch, stride})
	})
}

// readBlocks copies one block row of a band to four rows of dst. It returns the range of
// columns written, which extends from the first valid block to the last within Bounds.
func (d *DepthStore) readBlocks(dst Plane, band []depthTile, row int32) (left, right int) {
	for i := range band {
		t := &band[i]
		// After convertDepths, t.valid includes the blocks to the right of Bounds.
		columnCount := int32(min((d.Bounds.Dx()-i*layout.TileSize+3)/4, layout.BlocksPerRow))
		blocks := t.valid.Intersect(layout.Rect{Top: row, Right: columnCount, Bottom: row + 1})
		if blocks.Empty() {
			continue
		}
		from := i*layout.TileSize + 4*int(blocks.Left)
		if right == 0 {
			left, right = from, from
		}
		for y := 0; y < 4 && right < from; y++ {
			fillInfinity(dst.Pix[y*dst.Stride:][right:from])
		}
		t.resolveBlocks(Plane{dst.Pix[from:], dst.Stride}, blocks, d.Samples, 0)
		right = i*layout.TileSize + 4*int(blocks.Right)
	}
	return left, right
}

var infinities = slices.Repeat([]float32{Infinity}, 256)

func fillInfinity(row []float32) {
	for len(row) > 0 {
		row = row[copy(row, infinities):]
	}
}

// Read copies each pixel's minimum depth to dst, which must have the size of Bounds.
func (d *DepthStore) Read(dst Plane) {
	size, direct := d.Bounds.Size(), dst
	hasPartialBlocks := size.X%4 != 0 || size.Y%4 != 0
	if hasPartialBlocks { // The kernel writes entire blocks.
		direct = Plane{}
	}
	d.readRows(direct, func(_, x, y int, depths []float32) {
		row := dst.Pix[y*dst.Stride:][:size.X]
		fillInfinity(row[:x])
		fillInfinity(row[x+len(depths):])
		if hasPartialBlocks {
			copy(row[x:], depths)
		}
	})
}
