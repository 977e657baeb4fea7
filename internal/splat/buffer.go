// Package splat draws small opaque points without bins.
//
// A tile that draws binned points in no spatial order misses the cache on every vertex. Splatting
// instead reads the vertices once, in order, and keeps the nearest point of each pixel in a
// [Buffer]. Each tile starts with its part of that buffer.
//
// Invariant: the result is that of drawing the points in scene order, for any number of workers.
package splat

import (
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/raster/raster/internal/layout"
)

// A Payload is what a Buffer stores for the nearest point, besides its depth.
type Payload bool

// The payloads.
const (
	Colors Payload = true  // its final color, with 8-bit channels
	Refs   Payload = false // its layout.Ref, so that tiles can draw only the visible points
)

// BytesPerPixel is the memory of a Buffer.
const BytesPerPixel = 8

// A Buffer holds one key for each pixel, which is zero where there is no point.
//
// The high word of a key decreases with the point's depth. The low word increases with its scene
// order: it is its Ref, or its batch index in the high byte followed by its color. One worker
// splats each batch in order, so a point replaces a key unless that is greater in more than the
// color.
type Buffer struct {
	keys    []uint64        // row-major; all zero between draws, and beyond its length
	bounds  image.Rectangle // relative to the target's origin
	payload Payload

	isAborted atomic.Bool
	mutex     sync.Mutex
	totals    Totals
}

// Totals summarizes what has been splatted.
type Totals struct {
	Drawn, Invalid  int
	HasInvalidIndex bool            // some mesh has an index out of range
	Pixels          image.Rectangle // contains every key that is not zero
}

func (t *Totals) add(other *Totals) {
	t.Drawn, t.Invalid, t.HasInvalidIndex = t.Drawn+other.Drawn, t.Invalid+other.Invalid, t.HasInvalidIndex || other.HasInvalidIndex
	t.Pixels = t.Pixels.Union(other.Pixels)
}

// Begin prepares the empty buffer b for the pixels of bounds.
func (b *Buffer) Begin(bounds image.Rectangle, payload Payload) {
	count := bounds.Dx() * bounds.Dy()
	if count > cap(b.keys) {
		b.keys = make([]uint64, count)
	}
	b.keys, b.bounds, b.payload = b.keys[:count], bounds, payload
	b.isAborted.Store(false)
}

// Totals returns the totals of all batches. It must not be called while any is being splatted.
func (b *Buffer) Totals() Totals { return b.totals }

// IsAborted reports whether a translucent point has stopped the splatting. The buffer must then
// be cleared, and the points binned.
func (b *Buffer) IsAborted() bool { return b.isAborted.Load() }

// Payload returns the payload that was passed to Begin.
func (b *Buffer) Payload() Payload { return b.payload }

// Clear empties b. isConsumed says that ConsumeColors or ConsumeRefs has already emptied every pixel.
func (b *Buffer) Clear(isConsumed bool) {
	for r, y := b.totals.Pixels, b.totals.Pixels.Min.Y; y < r.Max.Y && !isConsumed; y++ {
		clear(b.sliceRow(r, y))
	}
	b.totals = Totals{}
}

// sliceRow returns the keys of row y of r.
func (b *Buffer) sliceRow(r image.Rectangle, y int) []uint64 {
	return b.keys[(y-b.bounds.Min.Y)*b.bounds.Dx()+r.Min.X-b.bounds.Min.X:][:r.Dx()]
}

// clipToTile returns the pixels of tile that may have points.
func (b *Buffer) clipToTile(tile image.Point) image.Rectangle {
	corner := tile.Mul(layout.TileSize)
	return b.totals.Pixels.Intersect(image.Rectangle{corner, corner.Add(image.Pt(layout.TileSize, layout.TileSize))})
}

// MayHavePoints reports whether tile may have points.
func (b *Buffer) MayHavePoints(tile image.Point) bool {
	return b.totals.Drawn > 0 && !b.clipToTile(tile).Empty()
}

// FindPixels returns a rectangle that contains the points of tile. It is empty if there are none.
func (b *Buffer) FindPixels(tile image.Point) image.Rectangle {
	for r := b.clipToTile(tile); r.Min.Y < r.Max.Y; r.Min.Y++ {
		if slices.ContainsFunc(b.sliceRow(r, r.Min.Y), func(key uint64) bool { return key != 0 }) {
			return r
		}
	}
	return image.Rectangle{}
}

// ConsumeColors empties the pixels r, which are within one tile, and draws their points into the
// tile's single-sample planes, with a depth test.
func (b *Buffer) ConsumeColors(r image.Rectangle, colors *[layout.TilePixels]uint32, depths *[layout.TilePixels]float32) {
	const opaque = 0xff << 24
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := b.sliceRow(r, y)
		for i, key := range row {
			if key == 0 {
				continue
			}
			index := layout.ComputeSampleIndex((r.Min.X+i)%layout.TileSize, y%layout.TileSize, 1)
			if z := decodeDepth(key); z <= depths[index] {
				colors[index], depths[index] = uint32(key)|opaque, z
			}
		}
		clear(row)
	}
}

// decodeDepth is the inverse of the encoding in kernel.LocatePoints.
func decodeDepth(key uint64) float32 {
	word := int32(key >> 32)
	return math.Float32frombits(uint32(word ^ ^(word>>31)&math.MaxInt32))
}

// ConsumeRefs empties the pixels r, and appends their points to dst, in ascending order and without
// duplicates. dst must be empty.
func (b *Buffer) ConsumeRefs(dst []layout.Ref, r image.Rectangle) []layout.Ref {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := b.sliceRow(r, y)
		for _, key := range row {
			if key != 0 {
				dst = append(dst, layout.Ref(key))
			}
		}
		clear(row)
	}
	slices.Sort(dst)
	return slices.Compact(dst)
}
