package surface

import (
	"math"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// NaN marks a pixel that has no value. Its bit pattern is the same on every architecture.
var NaN = math.Float32frombits(layout.NaNBits)

// A Plane is the storage of a raster.Plane. Coordinates are relative to its origin.
type Plane struct {
	Pix    []float32
	Stride int
}

// A ValueTile holds the bits of one tile of a Plane, in the order of a layout.Plane with one
// sample.
type ValueTile [layout.TilePixels]uint32

// StoreValues copies values to the tile's pixels of dst.
func (v *TileView) StoreValues(dst Plane, values *ValueTile) {
	v.storeWords(sliceTileBytes(v, dst.Pix, dst.Stride), 4*dst.Stride, values[:], layout.FullTile)
}

// PrefetchValues prefetches the tile's pixels of dst in the block rows [top, bottom).
func (v *TileView) PrefetchValues(dst Plane, top, bottom int32) {
	if r := v.clipToTarget(layout.Rect{Top: top, Right: layout.BlocksPerRow, Bottom: bottom}); !r.Empty() {
		kernel.PrefetchRows(sliceTileBytes(v, dst.Pix, dst.Stride)[4*r.Min.Y*dst.Stride:], 4*r.Dx(), r.Dy(), 4*dst.Stride)
	}
}

// sliceTileBytes returns the memory of pix, starting at the corner of w's tile. pix has an element
// for each pixel of the target, in rows that are stride elements apart.
func sliceTileBytes[T float32 | Pick](v *TileView, pix []T, stride int) []byte {
	corner := v.origin.Sub(v.target.Bounds.Min)
	pix = pix[corner.Y*stride+corner.X:]
	return unsafe.Slice((*byte)(unsafe.Pointer(&pix[0])), 4*len(pix))
}

// storeWords copies blocks of words, which has one word per pixel, to rows, which start at the
// tile's corner and are stride bytes apart. It omits the pixels outside the target.
func (v *TileView) storeWords(rows []byte, stride int, words []uint32, blocks layout.Rect) {
	r := v.clipToTarget(blocks)
	rows = rows[r.Min.Y*stride+4*r.Min.X:]
	if r.Dx()%4 == 0 && r.Dy()%4 == 0 {
		blocks.Right, blocks.Bottom = int32(r.Max.X/4), int32(r.Max.Y/4)
		kernel.StoreBlocks(v.mem, words, rows, blocks, stride, false)
		return
	}
	staged := v.mem.Write[0][:]
	kernel.StoreBlocks(v.mem, words, staged, blocks, layout.StageStride, false)
	for y := range r.Dy() {
		copy(rows[y*stride:][:4*r.Dx()], staged[y*layout.StageStride:])
	}
}
