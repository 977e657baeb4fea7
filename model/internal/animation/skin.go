package animation

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// An orientation classifies the linear part of a vertex's transform.
type orientation uint8

const (
	preserved orientation = iota
	mirrored              // The determinant is negative.
	collapsed             // The matrix is zero, which is how clips hide part of a skinned mesh.
	orientationCount
)

// A vertexTransform is the weighted mean of a vertex's joint matrices.
type vertexTransform struct {
	matrix mgl64.Mat4
	// basis has the columns of the linear part, and normalBasis those of a positive
	// multiple of its inverse transpose.
	basis, normalBasis [3]mgl64.Vec3
	orientation        orientation
	// hasWeight is false for a vertex that no joint moves.
	hasWeight bool
}

// blendJoints sets t to the transform of one vertex.
func (t *vertexTransform) blendJoints(sets [][]asset.Influences, vertexIndex int, jointMatrices []mgl64.Mat4) {
	sum := &t.matrix
	*sum = mgl64.Mat4{}
	for _, set := range sets {
		influences := &set[vertexIndex]
		for k, weight := range influences.Weights {
			if weight == 0 {
				continue
			}
			for i, element := range &jointMatrices[influences.Joints[k]] {
				sum[i] += float64(float64(weight) * element)
			}
		}
	}
	totalWeight := sum[15]
	t.hasWeight, t.orientation = totalWeight > 0, preserved
	if !t.hasWeight {
		return
	}
	if totalWeight != 1 {
		for i := range sum {
			sum[i] /= totalWeight
		}
	}
	x, y, z := mgl64.Vec3(sum[0:]), mgl64.Vec3(sum[4:]), mgl64.Vec3(sum[8:])
	t.basis, t.normalBasis = [3]mgl64.Vec3{x, y, z}, [3]mgl64.Vec3{exact.Cross(y, z), exact.Cross(z, x), exact.Cross(x, y)}
	switch determinant := exact.Dot(x, t.normalBasis[0]); {
	case determinant < 0:
		t.orientation = mirrored
		for i, column := range t.normalBasis {
			t.normalBasis[i] = exact.ScaleVec(column, -1)
		}
	case determinant == 0 && t.basis == [3]mgl64.Vec3{}:
		t.orientation = collapsed
	}
}

// multiplyBasis returns the linear combination of basis with the components of v.
func multiplyBasis(basis *[3]mgl64.Vec3, v mgl32.Vec3) mgl64.Vec3 {
	x, y, z := float64(v[0]), float64(v[1]), float64(v[2])
	return mgl64.Vec3{
		float64(basis[0][0]*x) + float64(basis[1][0]*y) + float64(basis[2][0]*z),
		float64(basis[0][1]*x) + float64(basis[1][1]*y) + float64(basis[2][1]*z),
		float64(basis[0][2]*x) + float64(basis[1][2]*y) + float64(basis[2][2]*z),
	}
}

// transformVertex transforms the position, the normal and the tangent of one vertex.
func (t *vertexTransform) transformVertex(s *asset.Submesh, vertexIndex int) {
	vertex := &s.Mesh.Vertices[vertexIndex]
	vertex.Position = exact.NarrowVec(multiplyBasis(&t.basis, vertex.Position).Add(mgl64.Vec3(t.matrix[12:])))
	if s.Attributes&asset.HasNormal != 0 {
		vertex.Normal = exact.NarrowVec(exact.Normalize(multiplyBasis(&t.normalBasis, vertex.Normal)))
	}
	if s.Tangents != nil {
		tangent := &s.Tangents[vertexIndex]
		handedness := tangent[3]
		if t.orientation == mirrored {
			handedness = -handedness
		}
		*tangent = exact.NarrowVec(exact.Normalize(multiplyBasis(&t.basis, tangent.Vec3()))).Vec4(handedness)
	}
}

// applySkin transforms the vertices and tangents of s in place, and sets its Extent.
func applySkin(allocator *budget.Allocator, s *asset.Submesh, jointMatrices []mgl64.Mat4) {
	const stepsPerInfluenceSet = 4
	sets, vertexCount := s.Deformation.InfluenceSets, len(s.Mesh.Vertices)
	allocator.ChargeWork(stepsPerInfluenceSet * int64(len(sets)) * int64(vertexCount))
	orientations := allocator.Make[orientation](vertexCount)
	defer allocator.Free(orientations)

	var transform vertexTransform
	var occurs [orientationCount]bool
	for i := range vertexCount {
		allocator.CheckContextAt(i)
		if len(sets) > 1 { // A file can have any number of sets.
			allocator.CheckContext()
		}
		// Consecutive vertices often have the same influences.
		if i == 0 || len(sets) > 1 || sets[0][i] != sets[0][i-1] {
			transform.blendJoints(sets, i, jointMatrices)
		}
		if transform.hasWeight {
			transform.transformVertex(s, i)
		}
		orientations[i], occurs[transform.orientation] = transform.orientation, true
	}
	if occurs[mirrored] && s.Mesh.Primitive == raster.Triangles {
		reverseMirroredTriangles(allocator, s.Mesh, orientations)
	}
	if occurs[collapsed] && s.Mesh.Primitive == raster.Triangles {
		s.Extent = computeVisibleExtent(allocator, s.Mesh, orientations)
	} else {
		s.Extent = meshops.ComputeExtent(allocator.Budget, s.Mesh)
	}
}

// readTriangle returns the vertex indices of a triangle, and how many have an orientation.
func readTriangle(mesh *raster.Mesh, triangleIndex int, orientations []orientation, counted orientation) (indices [3]uint32, count int) {
	for k := range indices {
		indices[k] = meshops.FindVertexIndex(mesh, 3*triangleIndex+k)
		if orientations[indices[k]] == counted {
			count++
		}
	}
	return indices, count
}

// reverseMirroredTriangles replaces mesh.Indices with a copy in which the winding of each
// triangle with two or three mirrored vertices is reversed, so that it still faces outward.
func reverseMirroredTriangles(allocator *budget.Allocator, mesh *raster.Mesh, orientations []orientation) {
	indices := allocator.Make[uint32](3 * mesh.Len())
	for i := range mesh.Len() {
		allocator.CheckContextAt(i)
		triangle, mirroredCount := readTriangle(mesh, i, orientations, mirrored)
		if mirroredCount >= 2 {
			triangle[1], triangle[2] = triangle[2], triangle[1]
		}
		copy(indices[3*i:], triangle[:])
	}
	mesh.Indices = indices
}

// computeVisibleExtent returns the extent of the triangles that have a vertex that is not collapsed.
func computeVisibleExtent(allocator *budget.Allocator, mesh *raster.Mesh, orientations []orientation) asset.Extent {
	indices := allocator.Make[uint32](3 * mesh.Len())[:0]
	defer allocator.Free(indices)
	for i := range mesh.Len() {
		allocator.CheckContextAt(i)
		if triangle, collapsedCount := readTriangle(mesh, i, orientations, collapsed); collapsedCount < len(triangle) {
			indices = append(indices, triangle[:]...)
		}
	}
	return meshops.ComputeExtent(allocator.Budget, &raster.Mesh{Vertices: mesh.Vertices, Indices: indices})
}
