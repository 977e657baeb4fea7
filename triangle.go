package raster

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A Triangle is three vertices in pixel coordinates. Its methods use only x and y, and snap
// them to 1/256 of a pixel as drawing does.
type Triangle [3]Vertex

// NewTriangle returns a triangle of one color, at depth zero. Nil is transparent.
func NewTriangle(a, b, c mgl32.Vec2, fill color.Color) Triangle {
	var rgba color.RGBA
	if fill != nil {
		r, g, b, a := fill.RGBA()
		rgba = color.RGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), uint8(a >> 8)}
	}
	return Triangle{{Position: a.Vec3(0), Color: rgba}, {Position: b.Vec3(0), Color: rgba}, {Position: c.Vec3(0), Color: rgba}}
}

// A snappedPoint is a point in subpixels. Its coordinates are integers.
type snappedPoint struct{ x, y float64 }

func snapPoint(p mgl32.Vec2) snappedPoint {
	return snappedPoint{math.RoundToEven(float64(p[0]) * layout.Subpixels), math.RoundToEven(float64(p[1]) * layout.Subpixels)}
}

// snapVertices returns the snapped positions, and reports whether all are finite, which
// drawing requires.
func (t *Triangle) snapVertices() (p [3]snappedPoint, finite bool) {
	finite = true
	for k := range t {
		p[k], finite = snapPoint(t[k].Position.Vec2()), finite && exact.IsFinite(t[k].Position[:]...)
	}
	return p, finite
}

// evaluateEdgeFunction returns twice the signed area of the triangle a, b, p, which is positive if
// that is clockwise in the image. It is exact for edges of up to 2¹⁸ pixels.
func evaluateEdgeFunction(a, b, p snappedPoint) float64 {
	return exact.Det(b.x-a.x, b.y-a.y, p.x-a.x, p.y-a.y)
}

// Bounds returns the smallest rectangle of pixels that contains the triangle,
// limited to ±2³⁰. It is empty if a position is not finite.
func (t Triangle) Bounds() image.Rectangle {
	p, finite := t.snapVertices()
	if !finite {
		return image.Rectangle{}
	}
	pixel := func(round func(float64) float64, subpixels float64) int {
		return int(min(max(round(subpixels/layout.Subpixels), -maxCoordinate), maxCoordinate-1))
	}
	return image.Rect(
		pixel(math.Floor, min(p[0].x, p[1].x, p[2].x)), pixel(math.Floor, min(p[0].y, p[1].y, p[2].y)),
		pixel(math.Ceil, max(p[0].x, p[1].x, p[2].x)), pixel(math.Ceil, max(p[0].y, p[1].y, p[2].y)))
}

// Area returns the area in pixels. It is positive for a front face, which is
// counter-clockwise as seen in the image, and negative for a back face. It is
// zero if a position is not finite.
func (t Triangle) Area() float32 {
	p, finite := t.snapVertices()
	if !finite {
		return 0
	}
	return float32(evaluateEdgeFunction(p[0], p[2], p[1]) / (2 * layout.Subpixels * layout.Subpixels))
}

// Contains reports whether a sample at p would be drawn, in either winding. A
// point on an edge is inside only if that is a top or a left edge. The center
// of pixel (x, y) is (x+0.5, y+0.5).
func (t Triangle) Contains(p mgl32.Vec2) bool {
	v, finite := t.snapVertices()
	edges, hasArea := newEdgeSet(v)
	return finite && hasArea && edges.containsPoint(snapPoint(p))
}

// The bounding-box method tests each sample in a triangle's bounding box against its three
// edges. It needs almost no setup, but most of the box may be outside the triangle. This
// file tests one triangle, for callers and for small calls of Fill. A tile tests many at
// once, in internal/gen/kernels/boundingbox.go.

// An edgeSet is the edges of a triangle, each directed so that the interior is on its
// right.
type edgeSet [3]struct {
	from, to snappedPoint
	topLeft  bool // a sample exactly on the edge is covered
}

func newEdgeSet(v [3]snappedPoint) (e edgeSet, hasArea bool) {
	area := evaluateEdgeFunction(v[0], v[1], v[2])
	if area < 0 {
		v[1], v[2] = v[2], v[1]
	}
	for k, a := range v {
		b := v[(k+1)%3]
		e[k].from, e[k].to, e[k].topLeft = a, b, b.y < a.y || b.y == a.y && b.x > a.x
	}
	return e, area != 0
}

func (e *edgeSet) containsPoint(p snappedPoint) bool {
	for k := range e {
		s := evaluateEdgeFunction(e[k].from, e[k].to, p)
		if inside := s > 0 || s == 0 && e[k].topLeft; !inside {
			return false
		}
	}
	return true
}

// testBoundingBox is scanSpans by the bounding-box method, for the columns [left, right).
func (o *sortedTriangle) testBoundingBox(spans []layout.Span, top, left, right int) {
	center := func(pixel int) float64 { return float64(pixel*layout.Subpixels + layout.Subpixels/2) }
	edges, hasArea := newEdgeSet([3]snappedPoint{o.top.toPoint(), o.middle.toPoint(), o.bottom.toPoint()})
	for y := range spans {
		inside, end := 0, left
		for x := left; x < right && hasArea; x++ {
			if edges.containsPoint(snappedPoint{center(x), center(top + y)}) {
				inside, end = inside+1, x+1
			}
		}
		spans[y] = layout.MakeSpan(end-inside, end)
	}
}

// snapInRange sets x and y to the snapped vertices, relative to bounds.Min. It reports
// whether the triangle is finite, and needs no clipping for a target with bounds.
func (t *Triangle) snapInRange(x, y *[3]layout.Fixed, bounds *image.Rectangle) bool {
	const half, radius = layout.Subpixels / 2, geometry.UnclippedRange * layout.Subpixels
	// axis returns the start of the unclipped range, in the encoding of snapBits and
	// relative to lo.
	axis := func(lo, hi int) (start uint64, fromCorner layout.Fixed) {
		return snapBits(0) + uint64((int64(lo)+int64(hi))*half-radius), layout.Fixed(hi-lo)*half - radius
	}
	left, shiftX := axis(bounds.Min.X, bounds.Max.X)
	top, shiftY := axis(bounds.Min.Y, bounds.Max.Y)
	for k := range t {
		p := &t[k].Position
		dx, dy := snapBits(p[0])-left, snapBits(p[1])-top
		if dx > 2*radius || dy > 2*radius || !exact.IsFinite(p[2]) {
			return false
		}
		x[k], y[k] = layout.Fixed(dx)+shiftX, layout.Fixed(dy)+shiftY
	}
	return true
}

// snapBits snaps a coordinate. snapBits(v) - snapBits(0) is v in subpixels, or a very large
// number if v is out of range. At 1.5×2⁴⁴ the last bit of a float64 is one subpixel, so its
// bits count subpixels.
func snapBits(v float32) uint64 { return math.Float64bits(float64(v) + 0x1.8p52/layout.Subpixels) }

// setPixelBounds sets r to the pixels of a target with bounds that have a sample in the
// bounding box of x and y. radius is as in layout.Pattern.
func setPixelBounds(r *image.Rectangle, x, y *[3]layout.Fixed, radius layout.Fixed, bounds *image.Rectangle) {
	axis := func(c *[3]layout.Fixed, size int) (lo, hi int) {
		lo = max(ceilToPixel(min(c[0], c[1], c[2])-radius), 0)
		return lo, max(min(ceilToPixel(max(c[0], c[1], c[2])+radius), size), lo)
	}
	r.Min.X, r.Max.X = axis(x, bounds.Max.X-bounds.Min.X)
	r.Min.Y, r.Max.Y = axis(y, bounds.Max.Y-bounds.Min.Y)
}

// A packedVertex is a snapped point in one word, so that vertices sort by y without a
// branch.
type packedVertex int64

func (c packedVertex) x() layout.Fixed { return layout.Fixed(c) }
func (c packedVertex) y() layout.Fixed { return layout.Fixed(c >> 32) }

func (c packedVertex) toPoint() snappedPoint { return snappedPoint{float64(c.x()), float64(c.y())} }

// A sortedTriangle is a triangle's vertices, sorted by y.
type sortedTriangle struct{ top, middle, bottom packedVertex }

// newSortedTriangle subtracts a sample's offset, in sixteenths of a pixel, from the
// vertices, so that pixel centers represent that sample.
func newSortedTriangle(x, y *[3]layout.Fixed, offset [2]int32) sortedTriangle {
	const sixteenth = layout.Subpixels / 16
	dx, dy := layout.Fixed(offset[0])*sixteenth, layout.Fixed(offset[1])*sixteenth
	packVertex := func(k int) packedVertex { return packedVertex(y[k]-dy)<<32 | packedVertex(uint32(x[k]-dx)) }
	a, b, c := packVertex(0), packVertex(1), packVertex(2)
	top, bottom := min(a, b, c), max(a, b, c)
	return sortedTriangle{top, a ^ b ^ c ^ top ^ bottom, bottom}
}
