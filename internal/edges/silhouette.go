package edges

import (
	"context"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
)

// FindSilhouette returns two indices for each smooth edge at which the surface turns away
// from the eye. eye is in the mesh's coordinates, and its w is 0 if it is at infinity. The
// result is incomplete if ctx is done.
func (s *Set) FindSilhouette(ctx context.Context, vertices []mesh.Vertex, eye mgl64.Vec4) (indices []uint32) {
	for i, edge := range s.smooth {
		if i%itemsPerTask == 0 && ctx.Err() != nil {
			break
		}
		// Both faces are then on one side of the plane through the edge and the eye, whatever
		// their winding.
		from := exact.NewVector(&vertices[edge.from].Position)
		normal := exact.NewVector(&vertices[edge.to].Position).Sub(from).Cross(computeEyeDirection(from, &eye))
		left := normal.Dot(exact.NewVector(&vertices[edge.left].Position).Sub(from))
		right := normal.Dot(exact.NewVector(&vertices[edge.right].Position).Sub(from))
		if left >= 0 && right >= 0 || left <= 0 && right <= 0 {
			indices = append(indices, edge.from, edge.to)
		}
	}
	return indices
}

// CullFeatures returns the Features that belong to a triangle of m whose front faces the eye.
// Negating eye selects the back faces. The result is incomplete if ctx is done.
func (s *Set) CullFeatures(ctx context.Context, m *mesh.Mesh, eye mgl64.Vec4) (indices []uint32) {
	isFrontFacing := func(face uint32) bool {
		first := 3 * int(face)
		p := exact.NewVector(&m.Vertices[m.VertexIndex(first)].Position)
		q := exact.NewVector(&m.Vertices[m.VertexIndex(first+1)].Position)
		r := exact.NewVector(&m.Vertices[m.VertexIndex(first+2)].Position)
		return q.Sub(p).Cross(r.Sub(p)).Dot(computeEyeDirection(p, &eye)) >= 0
	}
	for i, faces := range s.featureFaces {
		if i%itemsPerTask == 0 && ctx.Err() != nil {
			break
		}
		if faces[0] == manyFaces || isFrontFacing(faces[0]) || isFrontFacing(faces[1]) {
			indices = append(indices, s.Features[2*i:2*i+2]...)
		}
	}
	return indices
}

// computeEyeDirection returns a vector from p toward eye, which is homogeneous.
func computeEyeDirection(p exact.Vector, eye *mgl64.Vec4) exact.Vector {
	return exact.Vector{X: eye[0] - float64(p.X*eye[3]), Y: eye[1] - float64(p.Y*eye[3]), Z: eye[2] - float64(p.Z*eye[3])}
}
