package raster

import (
	"image"
	"math"

	"github.com/raster/raster/internal/direct"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/surface"
)

// The direct path draws a small call of Fill straight into the image, with no job, bins or
// tile buffer. One of the two rasterizers, in scanline.go and triangle.go, computes each
// triangle's spans, and package direct colors them.

const (
	// maxDirectTriangles is the maximum number of triangles in such a call.
	maxDirectTriangles = 8
	// These limit a triangle's bounding box: in pixels if its spans are filled with one
	// color, in samples otherwise, and in pixels for the bounding-box rasterizer. Beyond
	// them tiles are faster, because they test many pixels at once and use several workers.
	maxDirectFillPixels   = 1 << 20
	maxDirectBlockSamples = 1 << 18
	maxDirectBoxPixels    = 1 << 8
)

// A directTriangle is a triangle that is set up for the direct path.
type directTriangle struct {
	direct.Triangle
	box          image.Rectangle // the pixels that it may cover, relative to the target's origin
	canFillSpans bool            // the result of direct.CanFillSpans
}

// fillDirect draws the triangles if the direct path applies, and reports whether it does.
func (r rasterizer) fillDirect(target *surface.Target, triangles []Triangle) bool {
	if !direct.SupportsTarget(target) {
		return false
	}
	if len(triangles) == 1 {
		var t directTriangle
		ok := r.prepareDirect(&t, target, &triangles[0])
		if ok {
			r.drawDirect(&t, target)
		}
		return ok
	}
	return len(triangles) <= maxDirectTriangles && r.fillDirectSequence(target, triangles)
}

// fillDirectSequence is fillDirect for triangles that can be drawn one after another. That
// requires equal depths or, in a Framebuffer, no translucency. A pixel with straight alpha
// would be rounded after each triangle.
func (r rasterizer) fillDirectSequence(target *surface.Target, triangles []Triangle) bool {
	var prepared [maxDirectTriangles]directTriangle
	hasEqualDepths, opaque := true, true
	for i := range triangles {
		t := &prepared[i]
		if !r.prepareDirect(t, target, &triangles[i]) {
			return false
		}
		z := prepared[0].Z[0]
		hasEqualDepths, opaque = hasEqualDepths && t.Z == [3]float32{z, z, z}, opaque && t.IsOpaque()
	}
	inOrder := hasEqualDepths || opaque && target.Depths != nil
	if !inOrder || target.Image.Straight && (!opaque || target.Samples > 1) {
		return false
	}
	for i := range triangles {
		r.drawDirect(&prepared[i], target)
	}
	return true
}

// prepareDirect sets up t from source, and reports whether the direct path can draw it.
func (r rasterizer) prepareDirect(t *directTriangle, target *surface.Target, source *Triangle) bool {
	if !source.snapInRange(&t.X, &t.Y, &target.Bounds) {
		return false
	}
	for k := range source {
		c := source[k].Color
		t.Z[k], t.Color[k] = source[k].Position[2], uint32(c.R)|uint32(c.G)<<8|uint32(c.B)<<16|uint32(c.A)<<24
	}
	setPixelBounds(&t.box, &t.X, &t.Y, samplePattern(target.Samples).Radius, &target.Bounds)
	t.canFillSpans = direct.CanFillSpans(target, &t.Triangle)
	pixels := (t.box.Max.X - t.box.Min.X) * (t.box.Max.Y - t.box.Min.Y)
	switch {
	case r.usesBoundingBox() && pixels > maxDirectBoxPixels:
		return false
	case t.canFillSpans:
		return pixels <= maxDirectFillPixels
	}
	return pixels <= maxDirectBlockSamples/target.Samples && direct.CanDrawBlocks(target, t.box)
}

func (r rasterizer) usesBoundingBox() bool { return r.scanlineThreshold == math.MaxInt32 }

// findSpans sets spans[i] to the span of row top+i, within the bounding box box.
func (r rasterizer) findSpans(spans []layout.Span, o *sortedTriangle, top int, box *image.Rectangle) {
	if r.usesBoundingBox() {
		o.testBoundingBox(spans, top, box.Min.X, box.Max.X)
	} else {
		o.scanSpans(spans, top, box.Max.X)
	}
}

func (r rasterizer) drawDirect(t *directTriangle, target *surface.Target) {
	switch {
	case t.box.Min.X == t.box.Max.X || t.IsInvisible():
	case t.canFillSpans:
		var buffer [maxScanRows]layout.Span
		o := newSortedTriangle(&t.X, &t.Y, [2]int32{})
		for top := t.box.Min.Y; top < t.box.Max.Y; top += maxScanRows {
			spans := buffer[:min(maxScanRows, t.box.Max.Y-top)]
			r.findSpans(spans, &o, top, &t.box)
			direct.FillSpans(&target.Image, &t.Triangle, top, t.box.Max.X, spans)
		}
	default:
		r.drawDirectBlocks(t, target)
	}
}

// drawDirectBlocks draws t in blocks of 4×4 pixels, one row of tiles at a time.
func (r rasterizer) drawDirectBlocks(t *directTriangle, target *surface.Target) {
	p, pattern := direct.AcquireBlockRenderer(&t.Triangle, target), samplePattern(target.Samples)
	for top, end := t.box.Min.Y&^3, (t.box.Max.Y+3)&^3; top < end; {
		bottom := min(top&^(layout.TileSize-1)+layout.TileSize, end)
		for sample, offset := range sampleOffsets[pattern.Shift] {
			o := newSortedTriangle(&t.X, &t.Y, offset)
			r.findSpans(p.Spans(sample, top, bottom), &o, top, &t.box)
		}
		p.DrawRows(target, pattern, top, bottom)
		top = bottom
	}
	p.Release()
}
