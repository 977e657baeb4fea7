package raster

import (
	"image"
	"iter"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A Span is the pixels of row Y from X0 up to, but not including, X1.
type Span struct{ Y, X0, X1 int }

// Spans returns the pixels that Fill would cover, at one sample each, in an image with the
// bounds clip. Rows are in order from top to bottom, and empty ones are omitted. It needs
// no image and allocates nothing.
//
// clip may exceed the size limit of an image. It is then processed in squares of 32,768
// pixels, in row-major order.
func (t Triangle) Spans(clip image.Rectangle) iter.Seq[Span] {
	return t.iterateSpans(clip, centerCoverage)
}

// iterateSpans is small enough to be inlined together with the body of the caller's loop,
// so a span costs no function call.
func (t Triangle) iterateSpans(clip image.Rectangle, rule coverageRule) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		var w spanIterator
		for w.start(&t, clip, rule); w.nextRows(&t); {
			for y, s := range w.spans[:w.rowCount] {
				if !s.Empty() && !yield(Span{w.firstPixel.Y + y, w.firstPixel.X + s.Left(), w.firstPixel.X + s.Right()}) {
					return
				}
			}
		}
	}
}

// A spanIterator computes a triangle's spans, up to maxScanRows rows at a time.
type spanIterator struct {
	spans      [maxScanRows]layout.Span
	rowCount   int         // the number of valid spans
	firstPixel image.Point // the origin of their coordinates

	rule       coverageRule
	area       image.Rectangle // is processed in square regions
	nextRegion image.Point     // the corner of the next region

	// These describe the current region, relative to origin.
	origin           image.Point
	remaining        image.Rectangle // the pixels not scanned yet
	subtriangles     [geometry.MaxPolygonVertices - 2]sortedTriangle
	subtriangleCount int
}

func (w *spanIterator) start(t *Triangle, clip image.Rectangle, rule coverageRule) {
	w.rule = rule
	if isValidTargetBounds(clip) {
		w.beginRegion(t, clip)
		return
	}
	w.area = clip.Intersect(t.Bounds())
	w.nextRegion = w.area.Min
}

// beginRegion starts a region whose bounds are valid for a target.
func (w *spanIterator) beginRegion(t *Triangle, bounds image.Rectangle) {
	var x, y [3]layout.Fixed
	if !t.snapInRange(&x, &y, &bounds) {
		w.beginClippedRegion(t, bounds)
		return
	}
	setPixelBounds(&w.remaining, &x, &y, w.rule.radius(), &bounds)
	w.origin, w.subtriangles[0], w.subtriangleCount = bounds.Min, newSortedTriangle(&x, &y, [2]int32{}), 1
}

// beginClippedRegion is beginRegion for a triangle that needs clipping.
func (w *spanIterator) beginClippedRegion(t *Triangle, bounds image.Rectangle) {
	box := bounds.Intersect(t.Bounds())
	if box.Empty() {
		return
	}
	var v geometry.View
	v.SetPixels(bounds)
	v.CenterGuardBand(bounds, box.Min)
	c := geometry.ClipTriangle(&v, &[3]mgl32.Vec3{t[0].Position, t[1].Position, t[2].Position}, make([]geometry.ScreenVertex, 0, geometry.MaxPolygonVertices))
	if len(c) < 3 {
		return
	}
	w.origin, w.remaining, w.subtriangleCount = box.Min, box.Sub(box.Min), len(c)-2
	for i := range w.subtriangleCount {
		w.subtriangles[i] = newSortedTriangle(&[3]layout.Fixed{c[0].X, c[i+1].X, c[i+2].X}, &[3]layout.Fixed{c[0].Y, c[i+1].Y, c[i+2].Y}, [2]int32{})
	}
}

// nextRows sets spans to those of the next rows, and reports whether there were any.
func (w *spanIterator) nextRows(t *Triangle) bool {
	for w.remaining.Dy() == 0 {
		if w.nextRegion.Y >= w.area.Max.Y {
			return false
		}
		w.beginNextRegion(t)
	}
	top := w.remaining.Min.Y
	w.rowCount, w.firstPixel = min(maxScanRows, w.remaining.Dy()), w.origin.Add(image.Pt(0, top))
	w.remaining.Min.Y += w.rowCount
	w.rule.scanSpans(&w.subtriangles[0], w.spans[:w.rowCount], top, w.remaining.Max.X)
	for i := 1; i < w.subtriangleCount; i++ {
		w.mergeSubtriangle(&w.subtriangles[i], top)
	}
	return true
}

func (w *spanIterator) beginNextRegion(t *Triangle) {
	w.beginRegion(t, image.Rectangle{Min: w.nextRegion, Max: w.nextRegion.Add(image.Pt(maxDimension, maxDimension))}.Intersect(w.area))
	if w.nextRegion.X += maxDimension; w.nextRegion.X >= w.area.Max.X {
		w.nextRegion = image.Pt(w.area.Min.X, w.nextRegion.Y+maxDimension)
	}
}

// mergeSubtriangle extends spans by those of subtriangle. A clipped triangle is convex, so
// the union in each row is contiguous.
func (w *spanIterator) mergeSubtriangle(subtriangle *sortedTriangle, top int) {
	var subtriangleSpans [maxScanRows]layout.Span
	w.rule.scanSpans(subtriangle, subtriangleSpans[:w.rowCount], top, w.remaining.Max.X)
	for y, s := range subtriangleSpans[:w.rowCount] {
		if old := w.spans[y]; old.Empty() {
			w.spans[y] = s
		} else if !s.Empty() {
			w.spans[y] = layout.MakeSpan(min(old.Left(), s.Left()), max(old.Right(), s.Right()))
		}
	}
}

// ConservativeSpans is like [Triangle.Spans], but returns every pixel that the triangle
// overlaps, however little: those that an [Object] with Conservative covers. Contact at a
// pixel's border is not overlap, and a triangle with no area overlaps no pixel.
func (t Triangle) ConservativeSpans(clip image.Rectangle) iter.Seq[Span] {
	return t.iterateSpans(clip, conservativeCoverage)
}

// A coverageRule determines which pixels a triangle covers.
type coverageRule bool

const (
	centerCoverage       coverageRule = false
	conservativeCoverage coverageRule = true
)

// radius returns the maximum distance, on either axis, from a triangle to the center of a
// pixel that it covers.
func (r coverageRule) radius() layout.Fixed {
	if r == conservativeCoverage {
		return layout.Subpixels / 2
	}
	return 0
}

// scanSpans is sortedTriangle.scanSpans under the rule r.
func (r coverageRule) scanSpans(o *sortedTriangle, spans []layout.Span, top, right int) {
	if r == conservativeCoverage {
		o.scanConservativeSpans(spans, top, right)
	} else {
		o.scanSpans(spans, top, right)
	}
}

// scanConservativeSpans is scanSpans for the pixels that the triangle overlaps. Within a
// row, its extremes of x are at a vertex, or where an edge enters or leaves the row.
func (o *sortedTriangle) scanConservativeSpans(spans []layout.Span, top, right int) {
	hasArea := evaluateEdgeFunction(o.top.toPoint(), o.middle.toPoint(), o.bottom.toPoint()) != 0
	for row := range spans {
		rowTop := layout.Fixed(top+row) * layout.Subpixels
		first, end := math.MaxInt, math.MinInt
		for _, edge := range [3][2]packedVertex{{o.top, o.bottom}, {o.top, o.middle}, {o.middle, o.bottom}} {
			entryY, exitY := max(edge[0].y(), rowTop), min(edge[1].y(), rowTop+layout.Subpixels)
			if entryY < exitY { // The endpoints of a horizontal edge are also on the other edges.
				floor, ceil := roundEdgeX(edge, entryY)
				first, end = min(first, floor), max(end, ceil)
				floor, ceil = roundEdgeX(edge, exitY)
				first, end = min(first, floor), max(end, ceil)
			}
		}
		spans[row] = layout.EmptySpan
		if first, end = max(first, 0), min(end, right); hasArea && first < end {
			spans[row] = layout.MakeSpan(first, end)
		}
	}
}

// roundEdgeX returns an edge's x at y, in pixels, rounded down and rounded up.
func roundEdgeX(edge [2]packedVertex, y layout.Fixed) (floor, ceil int) {
	from, to := edge[0], edge[1]
	height := int64(to.y() - from.y())
	x, pixel := int64(from.x())*height+int64(to.x()-from.x())*int64(y-from.y()), height*layout.Subpixels
	floor, ceil = int(x/pixel), int(x/pixel)
	if x%pixel < 0 {
		floor--
	} else if x%pixel > 0 {
		ceil++
	}
	return floor, ceil
}
