package surface

import (
	"image"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// ReadDistances is Read for distances. conversion applies to depths relative to origin, and
// first is the pixel Bounds.Min in its coordinates.
func (d *DepthStore) ReadDistances(dst Plane, origin float32, conversion *layout.DistanceMap, first image.Point) {
	r := distanceReader{dst: dst, size: d.Bounds.Size(), first: first, conversion: *conversion, samples: d.Samples, origin: origin}
	d.forEachBand(func(band int, tiles []depthTile, scratch Plane) {
		for y := band * layout.TileSize; y < min(r.size.Y, (band+1)*layout.TileSize); y += 4 {
			r.readBlockRow(tiles, y, scratch)
		}
	})
}

// A distanceReader holds the parameters of ReadDistances.
type distanceReader struct {
	dst         Plane
	size, first image.Point
	conversion  layout.DistanceMap
	samples     int
	origin      float32
}

// readBlockRow sets the four rows of r.dst that start at y, from the tiles of their band.
func (r *distanceReader) readBlockRow(tiles []depthTile, y int, scratch Plane) {
	row, end := int32(y%layout.TileSize/4), 0 // end is the first column that has not been written
	fillUntil := func(x int) {
		for k := y; end < x && k < min(y+4, r.size.Y); k++ {
			fillInfinity(r.dst.Pix[k*r.dst.Stride:][end:x])
		}
	}
	for i := range tiles {
		t := &tiles[i]
		if row < t.valid.Top || row >= t.valid.Bottom || t.valid.Empty() {
			continue
		}
		corner := image.Pt(i*layout.TileSize+4*int(t.valid.Left), y)
		if corner.X >= r.size.X {
			continue
		}
		fillUntil(corner.X)
		end = min(i*layout.TileSize+4*int(t.valid.Right), r.size.X)
		start := layout.ComputeSampleIndex(4*int(t.valid.Left), 4*int(row), r.samples)
		if t.hasRetainedFor(r.origin) {
			r.convertRetained(t, start, corner, end-corner.X, scratch)
		} else {
			r.convertBlocks(t.z[start:], r.origin-t.origin, corner, end-corner.X, scratch)
		}
	}
	fillUntil(r.size.X)
}

// convertRetained is convertBlocks for a tile that has retained values. start is the index of the
// first depth. It is not inlined, so that other tiles do not need its large stack frame.
//
//go:noinline
func (r *distanceReader) convertRetained(t *depthTile, start int, corner image.Point, width int, scratch Plane) {
	var converted [blockRowWords]float32
	t.restoreDepths(converted[:(width+3)/4*layout.Lanes*r.samples], start, r.origin)
	r.convertBlocks(converted[:], 0, corner, width, scratch)
}

// convertBlocks converts the blocks at the start of depths, minus bias, to the width columns of
// r.dst that start at corner. Blocks that extend beyond r.dst are staged in scratch.
func (r *distanceReader) convertBlocks(depths []float32, bias float32, corner image.Point, width int, scratch Plane) {
	pix, first, shift := r.dst.Pix[corner.Y*r.dst.Stride+corner.X:], corner.Add(r.first), sampleShift(r.samples)
	directCount, height := 0, min(r.size.Y-corner.Y, 4)
	if height == 4 {
		directCount = width / 4
		kernel.ResolveDistances(&r.conversion, depths, pix, directCount, 4*r.dst.Stride, shift, bias, first.X, first.Y)
	}
	if x := 4 * directCount; x < width {
		kernel.ResolveDistances(&r.conversion, depths[directCount*layout.Lanes*r.samples:], scratch.Pix, (width-x+3)/4, 4*scratch.Stride, shift, bias, first.X+x, first.Y)
		for y := range height {
			copy(pix[y*r.dst.Stride:][x:width], scratch.Pix[y*scratch.Stride:])
		}
	}
}
