package raster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/enum"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/internal/sealed"
)

// A Vertex is a corner of a triangle, an endpoint of a line, or a point.
type Vertex struct {
	// Position is in model space, or in pixels in a scene with no Projection.
	// Normal need not have length 1. Where it is zero, the face normal is used.
	Position, Normal mgl32.Vec3
	// UV is a texture coordinate: (0,0) is the top left corner and (1,1) the bottom right.
	UV mgl32.Vec2
	// Color is premultiplied by alpha, as in image/color.
	Color color.RGBA
}

// A Mesh is a list of triangles, lines or points. Drawing only reads it, so
// any number of objects and goroutines may share one.
type Mesh struct {
	Vertices []Vertex
	// Indices lists the vertices of each primitive in turn. If it is nil, the
	// vertices are used in order.
	Indices []uint32
	// Primitive is the type of the mesh's primitives. The default is Triangles.
	Primitive Primitive
}

// A Primitive is a type of geometric primitive.
type Primitive uint8

// The primitive types.
const (
	Triangles Primitive = iota // three vertices each
	Lines                      // two vertices each
	Points                     // one vertex each
)

// String returns the name of the constant, such as "Lines".
func (p Primitive) String() string {
	return enum.Format(p, []string{Triangles: "Triangles", Lines: "Lines", Points: "Points"})
}

// Len returns the number of triangles, lines or points in the mesh.
func (m *Mesh) Len() int {
	if m.Primitive > Points {
		return 0
	}
	internal := m.toInternal()
	return internal.PrimitiveCount()
}

// toInternal returns m as a mesh.Mesh that shares its memory.
func (m *Mesh) toInternal() mesh.Mesh {
	return *mesh.WrapSlices(m.Vertices, m.Indices, m.Primitive)
}

// SmoothNormals returns a mesh with the triangles of m, in the same order, and normals
// computed from its geometry. It does not modify m.
//
// The surface is smooth across an edge where the angle between the faces' normals is at
// most crease radians, and sharp elsewhere: 0 gives facets, and π smooths every edge.
// Triangles share an edge if they have the positions of its endpoints in common and have
// the same winding, so neither a lack of Indices nor a seam in UV or Color is visible. Each
// face is weighted by its angle at the vertex, so the triangulation of a flat face is not
// visible either.
//
// The result has Indices, and new Vertices, split or merged as the normals require. A mesh
// of lines or points, or one whose indices are out of range or are not a multiple of 3 in
// number, is returned unchanged.
func (m *Mesh) SmoothNormals(crease float32) *Mesh {
	if m == nil || m.Primitive != Triangles {
		return m
	}
	input := m.toInternal()
	if input.CornerCount()%3 != 0 || len(m.Indices) > 0 && uint(slices.Max(m.Indices)) >= uint(len(m.Vertices)) {
		return m
	}
	angle := 0.0
	if crease > 0 {
		angle = min(float64(crease), math.Pi)
	}
	vertices, indices, _ := normals.Generate(context.Background(), m.Vertices, m.Indices, angle) // Only the context can fail.
	return &Mesh{Vertices: vertices, Indices: indices}
}

// A PreparedMesh is a copy of a Mesh, partitioned into clusters with bounding boxes.
// Drawing it skips the clusters that are out of view or occluded, so the cost of a frame
// depends on what is visible. The image, and the indices of the triangles, are those of the
// Mesh. Any number of objects and goroutines may share one.
type PreparedMesh struct {
	meshField
	clusters          *geometry.Clusters // nil unless it has triangles
	hasVertexColors   bool
	hasOpaqueVertices bool // every vertex has an alpha of 255
}

type meshField = sealed.Field[Mesh]

func (p *PreparedMesh) mesh() *Mesh { return sealed.FieldValue(&p.meshField) }

// Prepare copies m, and prepares it for drawing many times.
func Prepare(m *Mesh) (*PreparedMesh, error) {
	if m == nil {
		return nil, errors.New("raster: the Mesh passed to Prepare is nil")
	}
	if err := cmp.Or((&Object{Mesh: m}).validate(), mesh.CheckIndices(m.Indices, 0, len(m.Vertices))); err != nil {
		return nil, fmt.Errorf("raster: %w", err)
	}
	p := &PreparedMesh{hasVertexColors: mesh.HasColors(m.toInternal().Vertices)}
	*p.mesh() = Mesh{slices.Clone(m.Vertices), slices.Clone(m.Indices), m.Primitive}
	p.hasOpaqueVertices = !slices.ContainsFunc(m.Vertices, func(v Vertex) bool { return v.Color.A < 255 })
	if internal := p.mesh().toInternal(); m.Primitive == Triangles && m.Len() > 0 {
		p.clusters = geometry.NewClusters(&internal)
	}
	return p, nil
}

// Len returns the number of triangles, lines or points.
func (p *PreparedMesh) Len() int { return p.mesh().Len() }

// effectiveMesh returns the object's mesh, prepared or not. It may be nil.
func (o *Object) effectiveMesh() *Mesh {
	if o.Prepared != nil {
		return o.Prepared.mesh()
	}
	return o.Mesh
}
