package layout

import (
	"image"
	"math/bits"
)

const (
	// SubpixelBits is the number of fractional bits in a position.
	SubpixelBits = 8
	// Subpixels is the number of snapping positions per pixel on each axis.
	Subpixels = 1 << SubpixelBits
)

// A Fixed is a fixed-point distance in subpixels.
type Fixed int32

// Floor returns the pixel that contains x.
func (x Fixed) Floor() int { return int(x >> SubpixelBits) }

// Ceil returns the first pixel that starts at or after x.
func (x Fixed) Ceil() int { return (x + Subpixels - 1).Floor() }

// A Ref identifies a primitive. It is twice the primitive's scene-wide index, plus 1 if the
// primitive needs clipping or tessellation. Refs sort in draw order.
type Ref uint32

// MakeRef returns the Ref of a triangle that is drawn unclipped.
func MakeRef(primitive uint32) Ref { return Ref(primitive << 1) }

// Primitive returns the primitive's scene-wide index.
func (r Ref) Primitive() uint32 { return uint32(r >> 1) }

// NeedsTessellation reports whether r is a line, a point or a clipped triangle.
func (r Ref) NeedsTessellation() bool { return r&1 != 0 }

// WithTessellation returns r with its NeedsTessellation bit set.
func (r Ref) WithTessellation() Ref { return r | 1 }

// An XY packs two 16-bit coordinates, with y in the upper half. Its methods operate on both at
// once.
type XY uint32

// UnitXY is the XY (1, 1). Multiplying a 16-bit value by it copies the value to both halves.
const UnitXY = 0x10001

// MakeXY packs two coordinates.
func MakeXY(x, y int) XY { return XY(y<<16 | x) }

// X returns the first coordinate.
func (p XY) X() int { return int(p & 0xffff) }

// Y returns the second coordinate.
func (p XY) Y() int { return int(p >> 16) }

// Point unpacks p.
func (p XY) Point() image.Point { return image.Point{p.X(), p.Y()} }

// Tile returns the coordinates of the tile that contains the pixel p.
func (p XY) Tile() XY { return p >> TileShift & (0xffff >> TileShift * UnitXY) }

// Sub returns p - q. It requires q <= p in both coordinates.
func (p XY) Sub(q XY) XY { return p - q }

// IsAtMostOne reports whether both coordinates are <= 1.
func (p XY) IsAtMostOne() bool { return p&^UnitXY == 0 }

// A Rect is a rectangle of pixels or blocks. Right and Bottom are exclusive.
type Rect struct{ Left, Top, Right, Bottom int32 }

// FullTile covers all the blocks of a tile.
var FullTile = Rect{Right: BlocksPerRow, Bottom: BlocksPerRow}

// MakeRect converts r to a Rect.
func MakeRect(r image.Rectangle) Rect {
	return Rect{int32(r.Min.X), int32(r.Min.Y), int32(r.Max.X), int32(r.Max.Y)}
}

// Rectangle is the inverse of MakeRect.
func (r Rect) Rectangle() image.Rectangle {
	return image.Rectangle{Min: image.Point{int(r.Left), int(r.Top)}, Max: image.Point{int(r.Right), int(r.Bottom)}}
}

// Add returns r translated by (x, y).
func (r Rect) Add(x, y int32) Rect { return Rect{r.Left + x, r.Top + y, r.Right + x, r.Bottom + y} }

// Sub returns r translated by (-x, -y).
func (r Rect) Sub(x, y int32) Rect { return r.Add(-x, -y) }

// Empty reports whether r has no area.
func (r Rect) Empty() bool { return r.Left >= r.Right || r.Top >= r.Bottom }

// Area returns the number of pixels or blocks in r.
func (r Rect) Area() int { return int((r.Right - r.Left) * (r.Bottom - r.Top)) }

// Contains reports whether (x, y) is in r.
func (r Rect) Contains(x, y int) bool {
	return int(r.Left) <= x && x < int(r.Right) && int(r.Top) <= y && y < int(r.Bottom)
}

// Intersect returns the intersection of r and s. It may be Empty without being the zero Rect.
func (r Rect) Intersect(s Rect) Rect {
	return Rect{max(r.Left, s.Left), max(r.Top, s.Top), min(r.Right, s.Right), min(r.Bottom, s.Bottom)}
}

// Union returns the smallest rectangle that contains r and s. Only r may be Empty.
func (r Rect) Union(s Rect) Rect {
	if r.Empty() {
		return s
	}
	return Rect{min(r.Left, s.Left), min(r.Top, s.Top), max(r.Right, s.Right), max(r.Bottom, s.Bottom)}
}

// Pixels converts r from blocks to pixels.
func (r Rect) Pixels() image.Rectangle {
	return Rect{4 * r.Left, 4 * r.Top, 4 * r.Right, 4 * r.Bottom}.Rectangle()
}

// Grow extends r to contain extent, and calls visitAdded for each strip that is added to r.
func (r *Rect) Grow(extent Rect, visitAdded func(Rect)) {
	old := *r
	if old.Empty() {
		*r = extent
		visitAdded(extent)
		return
	}
	union := old.Union(extent)
	if union == old {
		return
	}
	*r = union
	for _, strip := range [...]Rect{
		{union.Left, union.Top, union.Right, old.Top},
		{union.Left, old.Top, old.Left, old.Bottom},
		{old.Right, old.Top, union.Right, old.Bottom},
		{union.Left, old.Bottom, union.Right, union.Bottom},
	} {
		if !strip.Empty() {
			visitAdded(strip)
		}
	}
}

// A BlockBox is a Rect of blocks packed in a word: one byte each for left, top, right and bottom,
// starting at the low byte. An empty BlockBox is zero.
type BlockBox uint32

// Empty reports whether b has no blocks.
func (b BlockBox) Empty() bool { return b == 0 }

// Rect unpacks b.
func (b BlockBox) Rect() Rect {
	return Rect{int32(b & 255), int32(b >> 8 & 255), int32(b >> 16 & 255), int32(b >> 24)}
}

// A Footprint is the set of block columns and block rows of a tile that triangles overlap: bit x is
// column x, and bit 16+y is row y. The union of two is their bitwise OR.
type Footprint uint32

// Rect returns the bounding rectangle of f in blocks. f must not be zero.
func (f Footprint) Rect() Rect {
	columns, rows := uint16(f), uint16(f>>16)
	return Rect{
		Left: int32(bits.TrailingZeros16(columns)), Top: int32(bits.TrailingZeros16(rows)),
		Right: int32(bits.Len16(columns)), Bottom: int32(bits.Len16(rows)),
	}
}

// A BlockMask has a bit for each pixel of a block: bit 4*y+x for the pixel (x, y).
type BlockMask int32

// FullBlock is the BlockMask with all pixels set.
const FullBlock = 1<<Lanes - 1

// A SampleID identifies the fragment that is visible at a sample. It is the triangle's serial
// number shifted left by IDShift, plus the shading position in the pixel: a sample index, or
// AtCenter.
type SampleID int32

const (
	// IDShift is the number of bits in a SampleID below the serial number.
	IDShift = 5
	// AtCenter replaces the sample index if the triangle covers the entire pixel.
	AtCenter = 16
	// NoDepthWritten replaces the sample index in the SampleID of a fragment drawn with depth
	// writes disabled. Its depth is in Tile.VisibleDepth.
	NoDepthWritten = 31
)

// MakeFirstID returns the minimum SampleID of the triangle with the given serial number.
func MakeFirstID(serial int32) SampleID { return SampleID(serial << IDShift) }

// Serial returns the serial number of the triangle.
func (id SampleID) Serial() int32 { return int32(id >> IDShift) }
