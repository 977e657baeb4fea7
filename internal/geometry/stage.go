package geometry

import (
	"image"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// A Stage projects, culls and tessellates primitives, one chunk at a time. Each goroutine
// has its own.
type Stage struct {
	mem  *layout.Geometry
	view *View

	object         *Object  // the bound object
	indices        []uint32 // object.Indices, or a copy in paddedIndices
	paddedIndices  [4]uint32
	mirrors        bool
	hasMatrix      bool // whether clipper.matrix, which is computed lazily, is the bound object's
	clipper        clipper
	visibleIndices [MaxSubtriangles]uint8                 // the result of TessellateVisible
	cluster        [clusterSize + layout.Lanes]layout.Ref // the triangles of the last projected cluster
}

// NewStage allocates a Stage and its kernel memory.
func NewStage() *Stage {
	s := &Stage{mem: new(layout.Geometry)}
	s.mem.Subtriangles.AreSubtriangles, s.mem.Rectangles.Subtriangles.AreSubtriangles = layout.MakeFlag(true), layout.MakeFlag(true)
	return s
}

// Begin sets the view for subsequent calls.
func (s *Stage) Begin(v *View) {
	s.view, s.mem.Frustum = v, v.frustum
	s.clipper.setView(v)
}

// End drops the references to the view and the bound object.
func (s *Stage) End() { s.view, s.object, s.indices = nil, nil, nil }

// Bind selects o as the object to project. o.Transform must be set.
func (s *Stage) Bind(o *Object) {
	if s.object != o {
		s.bindObject(o, &o.Transform)
	}
}

// TransformAndBind is Bind for binning, when o.Transform may not be set yet. first is the
// first primitive to be binned. The goroutine that bins o.First stores o.Transform for the
// tile phase. If o has Clusters whose bounds are outside the frustum, it reports false and
// leaves o.Transform incomplete.
func (s *Stage) TransformAndBind(o *Object, first uint32) (mayBeVisible bool) {
	p := &o.Transform
	if first != o.First { // Another goroutine may be writing o.Transform.
		p = new(Transform)
	}
	p.setMatrix(s.view, &o.Model)
	if o.Clusters != nil {
		s.object, s.mem.Mesh.Matrix = nil, p.toScreen
		if kernel.CullBoxes(s.mem, &o.Clusters.meshBounds, 1, o.Clip, o.DepthBias) == 0 {
			return false
		}
	}
	p.setNormals(&o.Model)
	s.bindObject(o, p)
	return true
}

func (s *Stage) bindObject(o *Object, p *Transform) {
	s.object, s.mirrors, s.hasMatrix, s.indices = o, p.Mirrors, false, o.Indices
	if len(o.Indices) < len(s.paddedIndices) { // The kernels load four indices at a time.
		copy(s.paddedIndices[:], o.Indices)
		s.indices = s.paddedIndices[:]
	}
	m := &s.mem.Mesh
	m.Matrix, m.FirstPrimitive, m.Stride = p.toScreen, o.First, uint32(o.Stride)
	m.LastVertex, m.MaxIndexOffset = uint32(o.VertexCount()-1), uint32(len(s.indices)-4)
	m.Indexed, m.CornerCount = layout.MakeFlag(o.Indices != nil), int32(o.Primitive.CornerCount())
}

// cullSign returns the sign of the areas to cull for the bound object, or zero.
func (s *Stage) cullSign() int32 {
	if s.mirrors {
		return -int32(s.object.CullSign)
	}
	return int32(s.object.CullSign)
}

// ProjectRange projects n <= layout.ChunkSize primitives of the bound object, starting at the
// scene's primitive index first. ok reports whether all their vertex indices are in range.
// The result is valid until the next projection.
func (s *Stage) ProjectRange(first uint32, n int) (_ *layout.Screen, ok bool) {
	ok = !kernel.FetchCorners(s.mem, s.indices, int(first-s.object.First), n)
	return s.projectChunk(n), ok
}

// ProjectRefs is ProjectRange for refs[:n]. It reads up to one vector past refs[n-1].
func (s *Stage) ProjectRefs(refs []layout.Ref, n int) *layout.Screen {
	kernel.FetchCornersByRef(s.mem, s.indices, refs, n)
	return s.projectChunk(n)
}

func (s *Stage) projectChunk(n int) *layout.Screen {
	s.mem.Unclipped.Len = int32(n)
	kernel.ProjectVertices(s.mem, s.object.Vertices)
	return &s.mem.Unclipped
}

// Cull lists the primitives of the last projection that may be visible within clip, and
// returns their count. Their Refs are numbered from first, and are flagged for tessellation
// if their bounds are unknown without it. sampleRadius is the maximum distance of a sample
// from its pixel's center on either axis.
func (s *Stage) Cull(first layout.Ref, clip layout.Rect, sampleRadius layout.Fixed) (*layout.VisibleList, int) {
	o, culling := s.object, layout.Culling{Clip: clip, Radius: sampleRadius, CulledSign: s.cullSign()}
	if !o.IsStroke() {
		return &s.mem.Visible, kernel.CullTriangles(s.mem, culling, first)
	}
	culling.Radius = layout.Fixed(o.Radius()) + 1
	if o.Primitive != mesh.Triangles {
		culling.CulledSign = 0
	}
	return &s.mem.Visible, kernel.CullStrokes(s.mem, culling, first)
}

// Tessellate converts primitive i of the last projection, whose Ref is ref, to subtriangles,
// and reports whether its positions are finite. The result is valid until the next call.
func (s *Stage) Tessellate(i int, ref layout.Ref) (subtriangles []Subtriangle, finite bool) {
	return s.tessellatePrimitive(i, ref, false)
}

// TessellateVisible is Tessellate for QueueSubtriangle. If asQuads is set, each rectangle is one
// quad. It returns the indices of the subtriangles that may overlap clip.
func (s *Stage) TessellateVisible(i int, ref layout.Ref, asQuads bool, clip image.Rectangle) []uint8 {
	subtriangles, _ := s.tessellatePrimitive(i, ref, asQuads)
	indices := s.visibleIndices[:0]
	for k := range subtriangles {
		// The test does not pay off for two subtriangles, or for the long quad of a line.
		if len(subtriangles) <= 2 || s.clipper.isQuad[k] || subtriangles[k].Bounds().Overlaps(clip) {
			indices = append(indices, uint8(k))
		}
	}
	return indices
}

func (s *Stage) tessellatePrimitive(i int, ref layout.Ref, asQuads bool) (subtriangles []Subtriangle, finite bool) {
	o, c := s.object, &s.clipper
	if !s.loadCorners(i) {
		return nil, false
	}
	clear(c.isQuad[:c.count])
	c.count, c.makesQuads = 0, asQuads
	switch {
	case o.Primitive == mesh.Points:
		c.addPoint(o.pointRadius(), s.mirrors)
	case o.Primitive == mesh.Lines:
		style := strokeStyle{radius: o.Radius(), clockwise: s.mirrors}
		c.addLine(0, 1, &style)
		for end, far := range o.findLineJoins(ref) {
			if far != unjoined {
				c.addJoin(end, 1-end, c.transformPoint(o.Vertices[far*uint32(o.Stride):]), &style)
			}
		}
	case o.Wireframe:
		c.addWireframe(o.Radius(), o.isWide(), s.cullSign(), s.view.DepthRounding)
	default:
		c.addTriangleFan(c.clipTriangle(), s.cullSign())
	}
	return c.subtriangles[:c.count], true
}

// loadCorners copies primitive i to the clipper, and reports whether its positions are
// finite.
func (s *Stage) loadCorners(i int) bool {
	o, c, screen := s.object, &s.clipper, &s.mem.Unclipped
	corners := c.corners[:o.Primitive.CornerCount()]
	inside := true
	for k := range corners {
		corners[k].inside = screen.Code[k][i] == 0
		v := &corners[k].screen
		v.X, v.Y, v.z, v.q = screen.X[k][i], screen.Y[k][i], screen.Z[k][i], screen.Q[k][i]
		v.b1, v.b2 = cornerWeights[k][0], cornerWeights[k][1]
		inside = inside && corners[k].inside
	}
	if inside && o.Primitive == mesh.Points {
		return true
	}
	// Clipping and line normals use the unsnapped positions.
	s.ensureMatrix()
	for k := range corners {
		position := o.Vertices[screen.Corner[k][i]:][:3]
		if !exact.IsFinite(position...) {
			return false
		}
		c.setCorner(k, position)
	}
	return true
}

func (s *Stage) ensureMatrix() {
	if !s.hasMatrix {
		s.clipper.matrix, s.hasMatrix = s.view.transformFromModel(&s.object.Model), true
	}
}

// PendingCount returns the number of subtriangles queued since the last flush.
func (s *Stage) PendingCount() int { return int(s.mem.Subtriangles.Len) }

// QueueSubtriangle queues the subtriangle with an index from TessellateVisible, which belongs to
// primitive i of the last projection. PendingCount must be less than layout.ChunkSize.
func (s *Stage) QueueSubtriangle(index uint8, i int) {
	p, to := &s.clipper.subtriangles[index], &s.mem.Subtriangles
	n := to.Len
	to.Len, to.IsQuad[n] = n+1, layout.MakeFlag(s.clipper.isQuad[index])
	corner := func(k int, v *ScreenVertex, b1, b2 float64) {
		to.X[k][n], to.Y[k][n], to.Z[k][n], to.Q[k][n] = v.X, v.Y, v.z, v.q
		to.Weight[0][k][n], to.Weight[1][k][n] = float32(b1), float32(b2)
		to.Corner[k][n] = s.mem.Unclipped.Corner[k][i]
	}
	// The barycentrics of vertices 1 and 2 are stored relative to those of vertex 0.
	corner(0, &p[0], p[0].b1, p[0].b2)
	corner(1, &p[1], p[1].b1-p[0].b1, p[1].b2-p[0].b2)
	corner(2, &p[2], p[2].b1-p[0].b1, p[2].b2-p[0].b2)
}

// FlushSubtriangles calls consume with the queued subtriangles, if any, and empties the
// queue.
func (s *Stage) FlushSubtriangles(consume func(*layout.Screen)) {
	pending := &s.mem.Subtriangles
	if pending.Len == 0 {
		return
	}
	for k := range pending.Corner { // The padding may hold offsets into a larger mesh.
		clear(pending.Corner[k][pending.Len:][:layout.Lanes])
	}
	consume(pending)
	pending.Len = 0
}
