// Package meshops analyzes and repairs meshes within a budget: extents, generated normals,
// winding and two-sided faces.
package meshops

import (
	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/budget"
)

// CountCorners returns the number of vertices of a triangle, a line or a point.
func CountCorners(primitive raster.Primitive) int {
	return [...]int{raster.Triangles: 3, raster.Lines: 2, raster.Points: 1}[primitive]
}

// FindVertexIndex returns the index in m.Vertices of a corner.
func FindVertexIndex(m *raster.Mesh, corner int) uint32 {
	if m.Indices == nil {
		return uint32(corner)
	}
	return m.Indices[corner]
}

// ConcatenateMeshes frees indexed meshes of one primitive type, which allocator owns, and returns
// one mesh with their primitives in order.
func ConcatenateMeshes(allocator *budget.Allocator, meshes []*raster.Mesh) *raster.Mesh {
	vertexCount, indexCount := 0, 0
	for _, m := range meshes {
		vertexCount += len(m.Vertices)
		indexCount += len(m.Indices)
	}
	result := &raster.Mesh{
		Primitive: meshes[0].Primitive,
		Vertices:  allocator.Make[raster.Vertex](vertexCount)[:0],
		Indices:   allocator.Make[uint32](indexCount)[:0],
	}
	for _, m := range meshes {
		allocator.CheckContext()
		baseVertex := uint32(len(result.Vertices))
		for _, index := range m.Indices {
			result.Indices = append(result.Indices, baseVertex+index)
		}
		result.Vertices = append(result.Vertices, m.Vertices...)
		freeMesh(allocator, m)
	}
	return result
}

// computeMeshBytes returns the memory of a mesh's vertices and indices.
func computeMeshBytes(m *raster.Mesh) int64 {
	return budget.SizeOf[raster.Vertex](cap(m.Vertices)) + budget.SizeOf[uint32](cap(m.Indices))
}

// freeMesh empties a mesh that allocator owns.
func freeMesh(allocator *budget.Allocator, m *raster.Mesh) {
	allocator.Release(computeMeshBytes(m))
	*m = raster.Mesh{}
}
