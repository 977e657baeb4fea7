package meshops

import (
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/model/internal/budget"
)

// MatchWindingToNormals reverses each triangle of an indexed mesh whose winding opposes its
// vertex normals. It would otherwise be lit from the wrong side.
func MatchWindingToNormals(loadBudget *budget.Budget, m *raster.Mesh) {
	for face := range len(m.Indices) / 3 {
		loadBudget.CheckContextAt(face)
		a, b, c := getFaceVertices(m, face)
		vertexNormalSum := exact.NewVector(&m.Vertices[a].Normal).Add(exact.NewVector(&m.Vertices[b].Normal)).Add(exact.NewVector(&m.Vertices[c].Normal))
		if computeFaceNormal(m, face).Dot(vertexNormalSum) < 0 {
			flipFace(m, face)
		}
	}
}

// GenerateNormals frees m, which allocator owns, and returns a mesh with normals. An edge
// stays sharp if its faces meet at more than crease radians. Adjacent faces with opposite
// winding are smoothed too. The triangles keep their order.
func GenerateNormals(allocator *budget.Allocator, m *raster.Mesh, crease float32) *raster.Mesh {
	m = replaceNormals(allocator, m, crease)
	if crease == 0 {
		return m
	}
	scratch := allocator.NewAllocator()
	seams := findWindingSeams(scratch, m, crease)
	if len(seams) > 0 {
		unifyWinding(scratch, m, seams)
	}
	scratch.ReleaseAll()
	if len(seams) > 0 {
		m = replaceNormals(allocator, m, crease)
	}
	return m
}

// replaceNormals frees m, which allocator owns, and returns the equivalent of m.SmoothNormals.
func replaceNormals(allocator *budget.Allocator, m *raster.Mesh, crease float32) *raster.Mesh {
	maxBytes := normals.EstimateBytes(int64(len(m.Vertices)), int64(3*m.Len()), countHighValenceCorners(allocator, m))
	allocator.Reserve(maxBytes)
	vertices, indices, err := normals.Generate(allocator.Context(), m.Vertices, m.Indices, float64(crease))
	if err != nil {
		allocator.CheckContext()
	}
	smoothed := &raster.Mesh{Vertices: vertices, Indices: indices}
	allocator.Release(maxBytes - computeMeshBytes(smoothed))
	freeMesh(allocator, m)
	return smoothed
}

// countHighValenceCorners estimates how many corners of an indexed mesh are at positions that
// very many corners share. It counts them in buckets, by a hash of the position.
func countHighValenceCorners(allocator *budget.Allocator, m *raster.Mesh) (cornerCount int64) {
	const bucketCount = 1024
	if len(m.Indices) < bucketCount {
		return int64(len(m.Indices))
	}
	vertexBuckets := allocator.Make[uint16](len(m.Vertices))
	defer allocator.Free(vertexBuckets)
	for v := range vertexBuckets {
		vertexBuckets[v] = uint16(hashPosition(&m.Vertices[v].Position))
	}
	var counts [bucketCount]int64
	for _, v := range m.Indices {
		counts[vertexBuckets[v]%bucketCount]++
	}
	maxTypicalCount := int64(2 * len(m.Indices) / bucketCount)
	for _, n := range counts {
		if n > maxTypicalCount {
			cornerCount += n
		}
	}
	return cornerCount
}

// A windingSeam is two faces that would meet smoothly if the winding of one were reversed.
type windingSeam [2]uint32

// findWindingSeams returns the seams of a result of replaceNormals.
func findWindingSeams(allocator *budget.Allocator, m *raster.Mesh, crease float32) (seams []windingSeam) {
	isOpposed := markOpposedVertices(allocator, m)
	if isOpposed == nil {
		return nil
	}
	var halfEdges []halfEdge
	for face := range m.Len() {
		allocator.CheckContextAt(face)
		a, b, c := getFaceVertices(m, face)
		if !isOpposed[a] && !isOpposed[b] { // No edge of the face can then have two marked ends.
			continue
		}
		for _, ends := range [...][2]uint32{{a, b}, {b, c}, {c, a}} {
			if isOpposed[ends[0]] && isOpposed[ends[1]] && computeFaceNormal(m, face).HasDirection() {
				halfEdges = allocator.Append(halfEdges, newHalfEdge(m, face, ends[0], ends[1]))
			}
		}
	}
	_, minCosine := exact.Sincos(float64(crease))
	forEachEdge(allocator.Budget, halfEdges, func(h []halfEdge) {
		if len(h) != 2 || h[0].isForward != h[1].isForward {
			return
		}
		if -computeFaceNormal(m, int(h[0].face)).Cosine(computeFaceNormal(m, int(h[1].face))) >= minCosine {
			seams = allocator.Append(seams, windingSeam{h[0].face, h[1].face})
		}
	})
	return seams
}

// forEachCoincidentPair calls visit with pairs of vertices that have the same position. They
// are adjacent in a result of replaceNormals.
func forEachCoincidentPair(m *raster.Mesh, visit func(a, b int)) {
	const maxSearchLength = 8 // A cone's apex has very many vertices.
	vertices := m.Vertices
	for b := range vertices {
		for a := b - 1; a >= max(0, b-maxSearchLength) && vertices[a].Position == vertices[b].Position; a-- {
			visit(a, b)
		}
	}
}

// markOpposedVertices marks each vertex that shares its position with one whose normal
// points in the opposite direction, as at the ends of a seam. It returns nil if there is
// none, as in most meshes.
func markOpposedVertices(allocator *budget.Allocator, m *raster.Mesh) (isOpposed []bool) {
	const maxOpposedCosine = -0.1
	forEachCoincidentPair(m, func(a, b int) {
		if exact.NewVector(&m.Vertices[a].Normal).Dot(exact.NewVector(&m.Vertices[b].Normal)) >= maxOpposedCosine {
			return
		}
		if isOpposed == nil {
			isOpposed = allocator.Make[bool](len(m.Vertices))
		}
		isOpposed[a], isOpposed[b] = true, true
	})
	return isOpposed
}

// unifyWinding reverses faces to remove the seams of a result of replaceNormals. Each smooth
// surface takes the winding of the majority of its faces.
func unifyWinding(allocator *budget.Allocator, m *raster.Mesh, seams []windingSeam) {
	forest := newWindingForest(allocator, len(m.Vertices))
	for face := range m.Len() {
		allocator.CheckContextAt(face)
		a, b, c := getFaceVertices(m, face)
		if computeFaceNormal(m, face).HasDirection() {
			forest.mergeSets(a, b, false)
			forest.mergeSets(a, c, false)
		}
	}
	forEachCoincidentPair(m, func(a, b int) {
		if m.Vertices[a].Normal == m.Vertices[b].Normal { // They differ only in UV or color.
			forest.mergeSets(uint32(a), uint32(b), false)
		}
	})
	for _, s := range seams {
		forest.mergeSets(m.Indices[3*s[0]], m.Indices[3*s[1]], true)
	}
	// For each root, the number of faces with the opposite winding minus the number with the same.
	reversedVotes := allocator.Make[int32](len(m.Vertices))
	for face := range m.Len() {
		allocator.CheckContextAt(face)
		if root, reversed := forest.findRoot(m.Indices[3*face]); reversed {
			reversedVotes[root]++
		} else {
			reversedVotes[root]--
		}
	}
	for face := range m.Len() {
		allocator.CheckContextAt(face)
		if root, reversed := forest.findRoot(m.Indices[3*face]); reversed != (reversedVotes[root] > 0) {
			flipFace(m, face)
		}
	}
}

// A windingForest is a union-find forest of vertices. Each node records whether the winding
// of its faces is opposite to that of its parent's.
type windingForest []windingNode

type windingNode struct {
	parent   uint32
	reversed bool
}

func newWindingForest(allocator *budget.Allocator, vertices int) windingForest {
	w := allocator.Make[windingNode](vertices)
	for v := range w {
		w[v].parent = uint32(v)
	}
	return w
}

// findRoot returns the root of v and whether v's winding is opposite to it, with path halving.
func (w windingForest) findRoot(v uint32) (root uint32, reversed bool) {
	for w[v].parent != v {
		parent := w[w[v].parent]
		w[v] = windingNode{parent.parent, w[v].reversed != parent.reversed}
		reversed = reversed != w[v].reversed
		v = w[v].parent
	}
	return v, reversed
}

// mergeSets records whether a and b have opposite windings, unless they are already related. On
// a Möbius strip, one relation necessarily contradicts the others.
func (w windingForest) mergeSets(a, b uint32, reversed bool) {
	rootA, reversedA := w.findRoot(a)
	rootB, reversedB := w.findRoot(b)
	if rootA != rootB {
		w[max(rootA, rootB)] = windingNode{min(rootA, rootB), reversed != (reversedA != reversedB)}
	}
}
