// Package direct draws a triangle from its spans directly into an image, without binning or
// tile setup. It serves calls so small that the setup would cost more than the drawing.
//
// Invariant: the output is byte-identical to that of package tile.
package direct

import (
	"image"
	"sync"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// A Triangle is a snapped triangle with vertex colors.
type Triangle struct {
	X, Y  [3]layout.Fixed // relative to the target's origin
	Z     [3]float32
	Color [3]uint32 // red in the low byte
}

// IsOpaque reports whether every vertex has an alpha of 255.
func (t *Triangle) IsOpaque() bool { return (t.Color[0]&t.Color[1]&t.Color[2])>>24 == 255 }

// IsFlat reports whether all vertices have the same color.
func (t *Triangle) IsFlat() bool { return t.Color[0] == t.Color[1] && t.Color[0] == t.Color[2] }

// IsInvisible reports whether every vertex has an alpha of 0.
func (t *Triangle) IsInvisible() bool { return (t.Color[0]|t.Color[1]|t.Color[2])>>24 == 0 }

// SupportsTarget reports whether this package can draw into t.
func SupportsTarget(t *surface.Target) bool {
	return t.Image.Direct && (t.Samples == 1 || t.Samples == layout.DirectSamples && t.SampleStore != nil)
}

// CanFillSpans reports whether [FillSpans] can draw t into a supported target.
func CanFillSpans(target *surface.Target, t *Triangle) bool {
	m := &target.Image
	aligned := (uintptr(unsafe.Pointer(unsafe.SliceData(m.Pix)))|uintptr(m.Stride))%4 == 0
	return t.IsFlat() && target.Depths == nil && aligned && m.Bounds.Dx() >= layout.Lanes && (!m.Straight || t.IsOpaque())
}

// FillSpans draws one span per row, starting at row top. No span may extend past column
// right. It is faster than a BlockRenderer.
func FillSpans(m *surface.Image, t *Triangle, top, right int, spans []layout.Span) {
	kernel.FillSpans(m.Pix[top*m.Stride:], spans, len(spans), m.Stride, m.Bounds.Dx(), right, t.Color[0])
}

// CanDrawBlocks reports whether a [BlockRenderer] can draw the pixels box of a supported
// target. It cannot draw partial blocks at the image's right and bottom edges.
func CanDrawBlocks(target *surface.Target, box image.Rectangle) bool {
	size := target.Bounds.Size()
	return box.Max.X <= size.X&^3 && box.Max.Y <= size.Y&^3
}

// A BlockRenderer draws a triangle in 4×4 blocks. It supports interpolated colors, depth
// testing and multisampling.
type BlockRenderer struct{ mem layout.Direct }

var rendererPool = sync.Pool{New: func() any { return &BlockRenderer{layout.Direct{Packing: shading.NewPacking(false)}} }}

// AcquireBlockRenderer returns a pooled BlockRenderer set up for t. The caller must call
// Release.
func AcquireBlockRenderer(t *Triangle, target *surface.Target) *BlockRenderer {
	p := rendererPool.Get().(*BlockRenderer)
	mem := &p.mem
	mem.X, mem.Y, mem.Color = t.X, t.Y, t.Color
	for k, z := range t.Z {
		mem.Z[k] = z + 0 // turns -0 into +0, as projection does
	}
	mem.HasVaryingColor, mem.Translucent = layout.MakeFlag(!t.IsFlat()), layout.MakeFlag(!t.IsOpaque())
	mem.StraightAlpha = layout.MakeFlag(target.Image.Straight)
	isConstantDepth := target.Depths == nil || t.Z[0] == t.Z[1] && t.Z[0] == t.Z[2]
	mem.IsUniformOpaque = layout.MakeFlag(isConstantDepth && mem.HasVaryingColor|mem.Translucent|mem.StraightAlpha == 0)
	return p
}

// Release returns p to the pool.
func (p *BlockRenderer) Release() { rendererPool.Put(p) }

// Spans returns the buffer for the spans of one sample index in the rows [top, bottom). The
// rows must be block-aligned and within one row of tiles.
func (p *BlockRenderer) Spans(sample, top, bottom int) []layout.Span {
	return p.mem.Spans[sample][top%layout.TileSize:][:bottom-top]
}

// DrawRows draws the rows [top, bottom), whose Spans the caller has filled.
func (p *BlockRenderer) DrawRows(target *surface.Target, pattern *layout.Pattern, top, bottom int) {
	mem, m := &p.mem, &target.Image
	tile := image.Pt(0, top>>layout.TileShift)
	mem.Row = int32(tile.Y * layout.BlocksPerRow)
	first, last := int32(top/4)-mem.Row, int32(bottom/4)-mem.Row
	left, right := p.findBands(target.Samples, first, last)
	for tile.X = left / layout.BlocksPerRow; tile.X*layout.BlocksPerRow < right; tile.X++ {
		mem.Column = int32(tile.X * layout.BlocksPerRow)
		blocks := layout.Rect{Left: max(int32(left)-mem.Column, 0), Top: first, Right: min(int32(right)-mem.Column, layout.BlocksPerRow), Bottom: last}
		rows := m.Pix[tile.Y*layout.TileSize*m.Stride+tile.X*layout.TileSize*4:]
		switch {
		case target.Depths == nil:
			kernel.DrawDirect(mem, pattern, blocks, rows, m.Stride)
		case target.Samples == 1:
			kernel.DrawDirectDepth(mem, pattern, blocks, rows, m.Stride, target.Depths.AcquireTile(tile, blocks))
		default:
			split, samples, seen := target.SampleStore.AcquireTile(tile, target.Samples)
			kernel.DrawDirect4(mem, pattern, blocks, rows, m.Stride, target.Depths.AcquireTile(tile, blocks), split, samples, seen)
		}
	}
}

// findBands computes the span of blocks for each block row in [first, last), and returns the
// union of those spans.
func (p *BlockRenderer) findBands(samples int, first, last int32) (left, right int) {
	emptyLeft := layout.EmptySpan.Left()
	left = emptyLeft
	for band := first; band < last; band++ {
		from, to := emptyLeft, 0
		for sample := range samples {
			// An empty span is either layout.EmptySpan, which has no effect here, or close to the
			// other spans.
			s := (*[4]layout.Span)(p.mem.Spans[sample][4*band:])
			from = min(from, s[0].Left(), s[1].Left(), s[2].Left(), s[3].Left())
			to = max(to, max(s[0], s[1], s[2], s[3]).Right())
		}
		from, to = from/4, (to+3)/4
		p.mem.Bands[band] = layout.MakeSpan(from, to)
		left, right = min(left, from), max(right, to)
	}
	return left, right
}
