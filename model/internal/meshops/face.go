package meshops

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/budget"
)

// getFaceVertices returns the indices in m.Vertices of a triangle's corners.
func getFaceVertices(m *raster.Mesh, face int) (a, b, c uint32) {
	if m.Indices == nil {
		first := uint32(3 * face)
		return first, first + 1, first + 2
	}
	corners := m.Indices[3*face:][:3]
	return corners[0], corners[1], corners[2]
}

// computeFaceNormal returns the normal that a triangle's winding defines. Its length is twice the area.
func computeFaceNormal(m *raster.Mesh, face int) exact.Vector {
	a, b, c := getFaceVertices(m, face)
	p := exact.NewVector(&m.Vertices[a].Position)
	u, v := exact.NewVector(&m.Vertices[b].Position).Sub(p), exact.NewVector(&m.Vertices[c].Position).Sub(p)
	return u.Cross(v)
}

// flipFace reverses the winding of a triangle of an indexed mesh.
func flipFace(m *raster.Mesh, face int) {
	corners := m.Indices[3*face:][:3]
	corners[1], corners[2] = corners[2], corners[1]
}

// hashPosition returns a 64-bit hash of a position. Edges are matched by hash alone: a
// collision can only leave a face as the file has it, or treat it as two-sided.
func hashPosition(p *mgl32.Vec3) uint64 {
	var h uint64
	for _, v := range p {
		h = (h ^ uint64(math.Float32bits(v+0))) * 0x9e3779b97f4a7c15 // Adding 0 converts -0 to 0.
		h ^= h >> 29
	}
	return h
}

// A halfEdge is a directed edge of a triangle.
type halfEdge struct {
	edge      uint64 // the same for all half-edges between the same two positions
	mesh      uint32 // the index of the face's mesh
	face      uint32
	isForward bool // distinguishes the two directions along the edge
}

// newHalfEdge returns the edge of a face from one vertex to another.
func newHalfEdge(m *raster.Mesh, face int, from, to uint32) halfEdge {
	p, q := hashPosition(&m.Vertices[from].Position), hashPosition(&m.Vertices[to].Position)
	return halfEdge{edge: 3*min(p, q) + max(p, q), face: uint32(face), isForward: p < q}
}

// forEachEdge sorts halfEdges, and calls visit with those of each edge.
func forEachEdge(b *budget.Budget, halfEdges []halfEdge, visit func([]halfEdge)) {
	comparisonCount, checkContextAt := 0, b.CheckContextAt
	slices.SortFunc(halfEdges, func(a, b halfEdge) int {
		comparisonCount++
		checkContextAt(comparisonCount)
		if a.edge != b.edge {
			return cmp.Compare(a.edge, b.edge)
		}
		return cmp.Or(cmp.Compare(a.mesh, b.mesh), cmp.Compare(a.face, b.face))
	})
	for edgeIndex := 0; len(halfEdges) > 0; edgeIndex++ {
		b.CheckContextAt(edgeIndex)
		n := 1
		for n < len(halfEdges) && halfEdges[n].edge == halfEdges[0].edge {
			n++
		}
		visit(halfEdges[:n])
		halfEdges = halfEdges[n:]
	}
}
