package tile

import (
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// An offsetPrepass computes the polygon offset of a tile's lines and points: it finds the
// samples at which they are coplanar with a face, so that they can be drawn in front of it.
// It runs before drawing, and rasterizes the lines and the faces one extra time.
type offsetPrepass struct{ lines, faces []layout.Ref }

// maxSnapError is how far, in subpixels, snapping may move a line relative to its face.
const maxSnapError = 2

// computeOffsets sets layout.Tile.PolygonOffset, and reports whether any line or point is
// coplanar with a face.
func (p *offsetPrepass) computeOffsets(t *triangleTable, refs []layout.Ref) bool {
	scene, projected := t.scene, t.scene.Geometry.View.Projected
	// In pixel coordinates, a constant-depth face and a line at the same depth are resolved
	// by draw order.
	if !p.classifyRefs(scene, refs) || len(p.faces) == 0 || !projected && !hasDepthGradient(t, p.faces) {
		return false
	}
	kernel.FillDepth(t.mem.Depth[:], layout.FullTile, int(t.mem.Pattern.Shift))
	forEachCoverage(t, p.lines, func(r *run) {
		t.kernels.findNearestLine(t.mem, float32(scene.Geometry.Objects[r.object].Radius())+maxSnapError)
	})
	found, rounding, flatScale := false, scene.Geometry.View.DepthRounding, float32(layout.MakeFlag(projected))
	forEachCoverage(t, p.faces, func(*run) { found = t.kernels.computePolygonOffset(t.mem, rounding, flatScale) || found })
	return found
}

// classifyRefs divides refs into p.lines and p.faces, and reports whether there are any lines or
// points.
func (p *offsetPrepass) classifyRefs(scene *Scene, refs []layout.Ref) bool {
	p.lines, p.faces = p.lines[:0], p.faces[:0]
	object := 0
	for i, ref := range refs {
		if scene.Cancellation.IsCanceledAt(i) {
			return false
		}
		object = scene.Geometry.FindObject(ref.Primitive(), object)
		switch scene.drawStates[object].pipeline.offsetRole {
		case roleLine:
			p.lines = append(p.lines, ref)
		case roleFace:
			p.faces = append(p.faces, ref)
		}
	}
	return len(p.lines) > 0
}

// hasDepthGradient reports whether the depth varies across any triangle of refs.
func hasDepthGradient(t *triangleTable, refs []layout.Ref) (found bool) {
	t.forEachFill(refs, func() bool {
		found = slices.ContainsFunc(t.runs, func(r run) bool { return r.hasDepthGradient != 0 })
		return !found
	})
	return found
}

// forEachCoverage rasterizes refs, and calls f each time layout.Tile.Covered has been
// filled.
func forEachCoverage(t *triangleTable, refs []layout.Ref, f func(r *run)) {
	t.forEachFill(refs, func() bool {
		for i := range t.runs {
			r := &t.runs[i]
			t.scissorTo(r.object)
			for slot := r.from; slot < r.to && !t.scene.Cancellation.IsCanceled(); {
				slot = t.computeCoverage(r, slot)
				f(r)
			}
		}
		return true
	})
}
