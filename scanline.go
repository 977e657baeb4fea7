package raster

import (
	"github.com/raster/raster/internal/layout"
)

// The scanline method sorts a triangle's vertices by y. Each row then crosses the long
// edge, from the top vertex to the bottom one, and one of the two short edges, depending on
// whether it is above or below the middle vertex. The pixels between the two crossings are
// the row's span. No pixel outside the triangle is visited.
//
// This file computes the spans of one triangle, for spans.go and for small calls of Fill. A
// tile computes those of many at once, in internal/gen/kernels/scanline.go.

// maxScanRows is the maximum number of rows in one call of scanSpans.
const maxScanRows = layout.TileSize

// scanSpans sets spans[i] to the span of row top+i, within the columns [0, right). A row
// whose center is above or below the triangle gets layout.EmptySpan.
func (o *sortedTriangle) scanSpans(spans []layout.Span, top, right int) {
	// These are the first rows at or below each vertex, relative to top.
	row := func(c packedVertex) int { return min(max(ceilToPixel(c.y())-top, 0), len(spans)) }
	first, middle, end := row(o.top), row(o.middle), row(o.bottom)
	long := newEdgeCrossing(o.top, o.bottom, top+first)
	upper, lower := newEdgeCrossing(o.top, o.middle, top+first), newEdgeCrossing(o.middle, o.bottom, top+middle)
	for y := range first {
		spans[y] = layout.EmptySpan
	}
	for y := end; y < len(spans); y++ {
		spans[y] = layout.EmptySpan
	}
	if min(o.top.x(), o.middle.x(), o.bottom.x()) >= 0 && ceilToPixel(max(o.top.x(), o.middle.x(), o.bottom.x())) <= right {
		right = unbounded
	}
	walkEdges(spans[first:end], middle-first, long, upper, lower, right)
}

// unbounded, as a value of right, says that the triangle needs no horizontal clipping.
const unbounded = -1

// walkEdges sets spans to the pixels between the long edge and the short one. From
// middleRow on, lower replaces short.
func walkEdges(spans []layout.Span, middleRow int, long, short, lower edgeCrossing, right int) {
	for y := range spans {
		// Each of these is one conditional move. A branch would be mispredicted.
		if y == middleRow {
			short.x = lower.x
		}
		if y >= middleRow {
			short.step = lower.step
		}
		from, to := min(long.pixel(), short.pixel()), max(long.pixel(), short.pixel())
		if right != unbounded {
			from, to = min(max(from, 0), right), min(max(to, 0), right)
		}
		spans[y] = layout.MakeSpan(from, to)
		long.x += long.step
		short.x += short.step
	}
}

// ceilToPixel returns the first pixel whose center is at or after x.
func ceilToPixel(x layout.Fixed) int { return (x - layout.Subpixels/2).Ceil() }

// An edgeCrossing is the x at which an edge crosses the center of a row, and its step per
// row, in pixels with crossingBits fractional bits.
//
// The resulting pixels are exact. An edge is under 2²⁴ subpixels high, so it crosses a row
// either at a pixel's center or more than 2⁻³² pixels from one. The rounding error is under
// 2⁻³⁴ within maxScanRows rows, and crossingMargin lies between the two.
type edgeCrossing struct{ x, step int64 }

const (
	crossingBits   = 44
	crossingMargin = 1 << (crossingBits - 33)
)

// newEdgeCrossing returns the crossing of an edge at row. Its x is undefined unless the
// edge crosses that row, and its step is undefined unless it also crosses the next.
func newEdgeCrossing(from, to packedVertex, row int) edgeCrossing {
	const perSubpixel = 1 << (crossingBits - layout.SubpixelBits)
	xPerY := float64(to.x()-from.x()) / float64(to.y()-from.y()) * perSubpixel
	yOffset := row*layout.Subpixels + layout.Subpixels/2 - int(from.y())
	x := int64(from.x()-layout.Subpixels/2)*perSubpixel + int64(xPerY*float64(yOffset))
	// Almost one pixel is added, so that truncation rounds up.
	return edgeCrossing{x + 1<<crossingBits - crossingMargin, int64(xPerY * layout.Subpixels)}
}

// pixel returns the first pixel whose center is on or right of the edge.
func (c edgeCrossing) pixel() int { return int(c.x >> crossingBits) }
