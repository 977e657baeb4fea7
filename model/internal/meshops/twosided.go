package meshops

import (
	"math"
	"math/bits"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/budget"
)

// FindTwoSidedFaces finds the triangles that have another triangle back to back with them,
// which is how a file gives the two sides of a sheet different materials. For each mesh it
// returns one flag for each triangle. All memory is reserved from allocator.
func FindTwoSidedFaces(allocator *budget.Allocator, meshes []*raster.Mesh) [][]bool {
	// Two folded edges are enough: the sides of a quad may be split along different diagonals.
	const minFoldedEdges = 2
	// foldCosine bounds the angle between the normals of two faces that are back to back.
	// It tolerates a quad that is not quite planar.
	const foldCosine = -0.94
	// maxSearchLength keeps the time linear when thousands of faces share an edge.
	const maxSearchLength = 16

	isTwoSided, foldCounts := allocator.Make[[]bool](len(meshes)), allocator.Make[[]uint8](len(meshes))
	for i, mesh := range meshes {
		isTwoSided[i], foldCounts[i] = allocator.Make[bool](mesh.Len()), allocator.Make[uint8](mesh.Len())
	}
	getNormal := func(h halfEdge) exact.Vector { return computeFaceNormal(meshes[h.mesh], int(h.face)) }
	forEachEdge(allocator.Budget, findFoldCandidates(allocator, meshes), func(edge []halfEdge) {
		for _, h := range edge {
			isFoldedOnto := func(other halfEdge) bool {
				return other.isForward != h.isForward && getNormal(h).Cosine(getNormal(other)) < foldCosine
			}
			if slices.ContainsFunc(edge[:min(len(edge), maxSearchLength)], isFoldedOnto) {
				foldCounts[h.mesh][h.face]++
				isTwoSided[h.mesh][h.face] = foldCounts[h.mesh][h.face] >= minFoldedEdges
			}
		}
	})
	return isTwoSided
}

// An axisSet is a set of the six signed axes. Bits 0 to 2 are +x, +y and +z, and bits 3
// to 5 are their negations.
type axisSet uint8

func (s axisSet) negated() axisSet { return s>>3 | s&7<<3 }

// classifyNormal returns the signed axis nearest to normal, and those along which it has at
// least a quarter of its largest component. If two faces are back to back, the significant
// axes of each include the negation of the other's dominant axis.
func classifyNormal(normal exact.Vector) (dominant, significant axisSet) {
	if !normal.HasDirection() {
		return 0, 0
	}
	largest := max(math.Abs(normal.X), math.Abs(normal.Y), math.Abs(normal.Z))
	for i, component := range [...]float64{normal.X, normal.Y, normal.Z} {
		axis := axisSet(1 << i)
		if component < 0 {
			axis = axis.negated()
		}
		if math.Abs(component) == largest {
			dominant = axis
		}
		if 4*math.Abs(component) >= largest {
			significant |= axis
		}
	}
	return dominant, significant
}

// findFoldCandidates returns the edges of each face that has, at every corner, a face with
// a roughly opposite normal. A typical mesh has few, so most of its edges are never sorted.
func findFoldCandidates(allocator *budget.Allocator, meshes []*raster.Mesh) (halfEdges []halfEdge) {
	vertexCount := 0
	for _, mesh := range meshes {
		vertexCount += len(mesh.Vertices)
	}
	tableSize := 1 << min(30, bits.Len(uint(vertexCount))+1)
	axesByPosition := allocator.Make[axisSet](tableSize) // a hash table without collision handling
	vertexSlots, dominantAxes := allocator.Make[[]uint32](len(meshes)), allocator.Make[[]axisSet](len(meshes))
	for i, mesh := range meshes {
		slots, dominant := allocator.Make[uint32](len(mesh.Vertices)), allocator.Make[axisSet](mesh.Len())
		vertexSlots[i], dominantAxes[i] = slots, dominant
		for v := range slots {
			slots[v] = uint32(hashPosition(&mesh.Vertices[v].Position)) & uint32(tableSize-1)
		}
		for face := range dominant {
			allocator.CheckContextAt(face)
			var significant axisSet
			dominant[face], significant = classifyNormal(computeFaceNormal(mesh, face))
			a, b, c := getFaceVertices(mesh, face)
			axesByPosition[slots[a]] |= significant
			axesByPosition[slots[b]] |= significant
			axesByPosition[slots[c]] |= significant
		}
	}
	for i, mesh := range meshes {
		slots := vertexSlots[i]
		for face, dominant := range dominantAxes[i] {
			allocator.CheckContextAt(face)
			a, b, c := getFaceVertices(mesh, face)
			if axesByPosition[slots[a]]&axesByPosition[slots[b]]&axesByPosition[slots[c]]&dominant.negated() == 0 {
				continue
			}
			for _, ends := range [...][2]uint32{{a, b}, {b, c}, {c, a}} {
				h := newHalfEdge(mesh, face, ends[0], ends[1])
				h.mesh = uint32(i)
				halfEdges = allocator.Append(halfEdges, h)
			}
		}
	}
	return halfEdges
}
