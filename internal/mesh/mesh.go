// Package mesh mirrors the mesh types of package raster, for the packages that it
// imports. The memory layouts are identical, so converting a mesh copies no vertex.
package mesh

import (
	"fmt"
	"image/color"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

// A Vertex is a raster.Vertex.
type Vertex struct {
	Position, Normal mgl32.Vec3
	UV               mgl32.Vec2
	Color            color.RGBA
}

// VertexType is satisfied by Vertex and by raster.Vertex, whose package imports this one.
type VertexType interface {
	~struct {
		Position, Normal mgl32.Vec3
		UV               mgl32.Vec2
		Color            color.RGBA
	}
}

// CastVertices converts a slice between two types of vertex, without copying it.
func CastVertices[To, From VertexType](vertices []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(vertices))), len(vertices))
}

// VertexWords is the size of a Vertex in 32-bit words.
const VertexWords = int(unsafe.Sizeof(Vertex{}) / 4)

// HasColor reports whether v.Color is nonzero.
func (v *Vertex) HasColor() bool { return v.Color != color.RGBA{} }

// HasColors reports whether any of vertices has a nonzero color.
func HasColors(vertices []Vertex) bool {
	for i := range vertices {
		if vertices[i].HasColor() {
			return true
		}
	}
	return false
}

// A Primitive is a raster.Primitive.
type Primitive uint8

// The primitive types.
const (
	Triangles Primitive = iota
	Lines
	Points
)

// CornerCount returns the number of vertices in one primitive.
func (p Primitive) CornerCount() int { return 3 - int(p) }

// Each default point size is the float32 that follows a whole number. The difference is invisible,
// and distinguishes it from a size that a caller sets, in any copy of an object.
const smallPointSize, mediumPointSize, largePointSize float32 = 2 + 0x1p-22, 3 + 0x1p-22, 6 + 0x1p-21

// IsDefaultPointSize reports whether size is zero or a result of ChoosePointSize.
func IsDefaultPointSize(size float32) bool {
	return size == 0 || size == smallPointSize || size == mediumPointSize || size == largePointSize
}

// ChoosePointSize returns the size, in pixels, that loaders give to the points of a mesh. A few
// points must be large to be visible, and many must be small to preserve the shape.
func ChoosePointSize(pointCount int) float32 {
	switch {
	case pointCount > 100_000:
		return smallPointSize
	case pointCount > 1000:
		return mediumPointSize
	}
	return largePointSize
}

// A Mesh is a raster.Mesh.
type Mesh struct {
	Vertices  []Vertex
	Indices   []uint32
	Primitive Primitive
}

// WrapSlices returns the Mesh that shares the memory of the fields of a raster.Mesh.
func WrapSlices[V VertexType, P ~uint8](vertices []V, indices []uint32, primitive P) *Mesh {
	return &Mesh{CastVertices[Vertex](vertices), indices, Primitive(primitive)}
}

// CornerCount returns the total number of corners of the mesh's primitives.
func (m *Mesh) CornerCount() int {
	if m.Indices != nil {
		return len(m.Indices)
	}
	return len(m.Vertices)
}

// PrimitiveCount returns the number of triangles, lines or points.
func (m *Mesh) PrimitiveCount() int { return m.CornerCount() / m.Primitive.CornerCount() }

// VertexIndex returns the index in Vertices of corner i.
func (m *Mesh) VertexIndex(i int) uint32 {
	if m.Indices != nil {
		return m.Indices[i]
	}
	return uint32(i)
}

// VertexData returns the memory of the vertices, as the kernels read it.
func (m *Mesh) VertexData() []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(m.Vertices))), len(m.Vertices)*VertexWords)
}

// CheckIndices returns an error for the first of indices[from:] that is >= vertexCount.
func CheckIndices(indices []uint32, from, vertexCount int) error {
	if i := slices.IndexFunc(indices[from:], func(index uint32) bool { return index >= uint32(vertexCount) }); i >= 0 {
		return fmt.Errorf("index out of range: Indices[%d] is %d, and the mesh has %d vertices", from+i, indices[from+i], vertexCount)
	}
	return nil
}
