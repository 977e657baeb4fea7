package geometry

import (
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// Most points, and most lines without joins, are a single rectangle that needs no clipping.
// A kernel tessellates many of them per call, into the same subtriangles that Tessellate
// produces.

// minRectangleCount is the smallest count for which calling that kernel pays off.
const minRectangleCount = 4

// TessellateRectangles tessellates consecutive primitives of the last projection, starting
// at index from and stopping at the first that is not an unclipped rectangle. refs[0] is the
// Ref of primitive from. It returns their count, which is zero or at least minRectangleCount, and
// for each one quad or, unless asQuads is set, two subtriangles. These may be degenerate.
func (s *Stage) TessellateRectangles(from int, refs []layout.Ref, asQuads bool) (_ *layout.Screen, count int) {
	o, r := s.object, &s.mem.Rectangles
	if o.Primitive == mesh.Triangles {
		return nil, 0
	}
	if !asQuads {
		refs = refs[:min(len(refs), layout.ChunkSize/2)]
	}
	if count = s.countRectangles(from, refs); count < minRectangleCount {
		return nil, 0
	}
	if o.Primitive == mesh.Points {
		r.EndExtension = o.pointRadius()
		for i := range count {
			r.HalfWidthX[i], r.HalfWidthY[i] = 0, r.EndExtension
		}
	} else {
		r.EndExtension = 0
		s.computeNormals(from, count)
	}
	kernel.TessellateRectangles(s.mem, from, count, s.mirrors, asQuads)
	return &r.Subtriangles, count
}

func (s *Stage) countRectangles(from int, refs []layout.Ref) int {
	o, codes := s.object, &s.mem.Unclipped.Code
	first, last := codes[0][from:][:len(refs)], codes[o.Primitive.CornerCount()-1][from:][:len(refs)]
	for i, ref := range refs {
		if first[i]|last[i] != 0 || o.joins != nil && o.findLineJoins(ref) != noJoins {
			return i
		}
	}
	return len(refs)
}

// computeNormals sets the normal offsets of n lines, starting at index from.
func (s *Stage) computeNormals(from, n int) {
	o, c, corners, r := s.object, &s.clipper, &s.mem.Unclipped.Corner, &s.mem.Rectangles
	style := strokeStyle{radius: o.Radius()}
	if !kernel.EstimateLineNormals(s.mem, o.Vertices, from, n, float32(style.radius)) {
		return
	}
	s.ensureMatrix()
	for i, x := range r.HalfWidthX[:n] {
		if x == layout.UnknownOffset {
			normal := style.computeNormalOffset(c.transformPoint(o.Vertices[corners[0][from+i]:]), c.transformPoint(o.Vertices[corners[1][from+i]:]))
			r.HalfWidthX[i], r.HalfWidthY[i] = normal.x, normal.y
		}
	}
}
