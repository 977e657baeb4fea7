// Package geometry transforms, clips and culls a scene's primitives, and converts them to
// screen-space triangles. It also builds the cluster hierarchy of a prepared mesh.
//
// Most triangles need only the projection kernel. Lines, points, wireframes and triangles
// that cross a clip plane are tessellated into subtriangles.
//
// Invariants: every triangle that leaves this package is snapped to the subpixel grid,
// inside the guard band, and between the near and far planes. Results are bit-identical on
// every architecture and do not depend on the tile that requests them. Projected vertices
// are therefore never stored: binning projects each primitive, and each tile projects its
// own again, which is faster than a round trip through memory and needs no storage.
package geometry

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// A Scene is a list of objects and a view. Primitives are indexed consecutively across all
// objects.
type Scene struct {
	View           View
	Objects        []Object
	ends           []uint32 // each object's End, stored contiguously for binary search
	clusterSavings int      // PrimitiveCount minus BinningCost
	vertexWords    int      // the total of all objects, saturated at cachedWords
	joinFinder     joinFinder
}

// An Object is a validated mesh with its model transform and rasterization state.
type Object struct {
	// Vertices has Stride words per vertex. The first three are the position, and the last
	// is the color.
	Vertices []float32
	Indices  []uint32
	Clusters *Clusters // or nil
	Stride   int32
	// AnyOrder is set if the triangles may be drawn in any order, which cluster culling
	// requires.
	AnyOrder                bool
	Primitive               mesh.Primitive
	Wireframe, Conservative bool
	// CullSign is the sign of the areas to cull, or zero. It is negated if Model mirrors. A
	// triangle that is clockwise in the image has a positive area.
	CullSign   int8
	prefetched bool
	Width      float32
	DepthBias  float32
	Clip       layout.Rect // the scissor rectangle, relative to the target's origin

	// The object's primitives have the scene indices [First, End).
	First, End uint32
	// Transform is set by [Object.UpdateTransform], or when the first primitive is binned.
	Transform Transform
	Model     mgl32.Mat4 // zero is the identity

	joins []uint32 // the result of findJoins
}

// AddObject appends an object with n primitives, and returns it for the caller to
// initialize.
func (s *Scene) AddObject(n int) *Object {
	first := uint32(s.PrimitiveCount())
	s.Objects = append(s.Objects, Object{})
	o := &s.Objects[len(s.Objects)-1]
	o.First, o.End = first, first+uint32(n)
	s.ends = append(s.ends, o.End)
	return o
}

// SetMesh sets the mesh of o, an object of s.
func (s *Scene) SetMesh(o *Object, m *mesh.Mesh) {
	o.Vertices, o.Stride, o.Indices, o.Primitive = m.VertexData(), int32(mesh.VertexWords), m.Indices, m.Primitive
	if m.Primitive == mesh.Lines {
		s.joinFinder.mesh = *m
	}
}

// FindJoins finds where the lines of the last object meet, if it has lines. Its mesh and
// Width must be set.
func (s *Scene) FindJoins(cancellation *parallel.Cancellation) {
	if o := &s.Objects[len(s.Objects)-1]; o.Primitive == mesh.Lines {
		o.joins = s.joinFinder.findJoins(cancellation, o.isWide())
	}
}

// Reset removes all objects, and drops all references to their meshes.
func (s *Scene) Reset() {
	clear(s.Objects)
	s.Objects, s.ends, s.clusterSavings, s.vertexWords = s.Objects[:0], s.ends[:0], 0, 0
	s.joinFinder.reset()
}

// PrimitiveCount returns the number of primitives in the scene.
func (s *Scene) PrimitiveCount() int {
	if len(s.ends) == 0 {
		return 0
	}
	return int(s.ends[len(s.ends)-1])
}

// CommitObject adds the last object, which must be fully initialized, to the scene's totals.
func (s *Scene) CommitObject() {
	o := &s.Objects[len(s.Objects)-1]
	s.choosePrefetching(o)
	if o.UsesClusters() {
		const objectOverhead = 32 // per-object overhead, in units of one primitive
		n := int(o.End - o.First)
		s.clusterSavings += max(n-n/clusterSize-objectOverhead, 0)
	}
}

// BinningCost estimates the cost of binning the scene, in units of one unclustered
// primitive.
func (s *Scene) BinningCost() int { return s.PrimitiveCount() - s.clusterSavings }

// FindObject returns the index in Objects of the object that contains primitive. That index
// must be >= from.
func (s *Scene) FindObject(primitive uint32, from int) int {
	if primitive < s.ends[from] {
		return from
	}
	// Interpolation finds the object directly if all have the same size, as instances do.
	guess := int(uint64(primitive) * uint64(len(s.ends)) / uint64(s.PrimitiveCount()))
	if guess > 0 && s.ends[guess-1] <= primitive && primitive < s.ends[guess] {
		return guess
	}
	// This binary search is branchless. It relies on primitive indices being below 2³¹.
	for n := len(s.ends) - from; n > 1; n -= n / 2 {
		isBeyond := int32(s.ends[from+n/2-1]-primitive-1) >> 31 // all ones or zero
		from += n / 2 & int(isBeyond)
	}
	return from
}

// VertexCount returns the number of vertices.
func (o *Object) VertexCount() int { return int(uint32(len(o.Vertices)) / uint32(o.Stride)) }

// UsesClusters reports whether the object is binned and drawn as ClusterNodes.
func (o *Object) UsesClusters() bool { return o.Clusters != nil && o.AnyOrder }

// IsStroke reports whether the object consists of lines, points or a wireframe, so that
// every primitive needs tessellation.
func (o *Object) IsStroke() bool { return o.Primitive != mesh.Triangles || o.Wireframe }

// HasOverlappingSubtriangles reports whether two subtriangles of one primitive may cover the same
// sample.
func (o *Object) HasOverlappingSubtriangles() bool {
	return o.Primitive == mesh.Triangles && o.Wireframe || o.joins != nil
}

// Radius returns half the width of the object's lines and points, in subpixels.
func (o *Object) Radius() float64 {
	if o.Width == 0 {
		return layout.Subpixels / 2
	}
	return float64(float64(o.Width) * (layout.Subpixels / 2))
}

// pointRadius returns Radius rounded to subpixels.
func (o *Object) pointRadius() layout.Fixed { return layout.Fixed(math.RoundToEven(o.Radius())) }

// isWide reports whether the lines are wide enough to have visible gaps without joins.
func (o *Object) isWide() bool { return o.Width > 1 }

// UpdateTransform computes o.Transform for the view v.
func (o *Object) UpdateTransform(v *View) {
	o.Transform.setMatrix(v, &o.Model)
	o.Transform.setNormals(&o.Model)
}

// A Transform holds the values derived from an object's Model matrix.
type Transform struct {
	toScreen [16]float32 // from model space
	Normals  [9]float32  // the normal matrix, row-major and with arbitrary scale
	Mirrors  bool
}

func (p *Transform) setMatrix(v *View, model *mgl32.Mat4) {
	if IsZeroMatrix(model) {
		p.toScreen = v.toScreen32
		return
	}
	toScreen := v.transformFromModel(model)
	p.toScreen = exact.NarrowMat(&toScreen)
}

// setNormals sets Normals and Mirrors.
func (p *Transform) setNormals(model *mgl32.Mat4) {
	if IsZeroMatrix(model) {
		p.Normals, p.Mirrors = mgl32.Ident3(), false
		return
	}

	// The cofactor matrix transforms normals as the inverse transpose does, and also exists
	// for a singular Model.
	column := func(i int) mgl64.Vec3 { return exact.WidenVec(mgl32.Vec3(model[4*i:])) }
	x, y, z := column(0), column(1), column(2)
	cofactors := [3]mgl64.Vec3{exact.Cross(y, z), exact.Cross(z, x), exact.Cross(x, y)}
	sum := 1e-300
	for _, c := range cofactors {
		sum += math.Abs(c[0]) + math.Abs(c[1]) + math.Abs(c[2])
	}
	scale := 3 / sum
	p.Mirrors = exact.Dot(x, cofactors[0]) < 0
	if p.Mirrors {
		scale = -scale
	}
	for c := range cofactors {
		for r := range cofactors[c] {
			p.Normals[3*r+c] = float32(cofactors[c][r] * scale)
		}
	}
}
