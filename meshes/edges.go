package meshes

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/edges"
	"github.com/raster/raster/internal/mesh"
)

// ExtractEdges returns the feature edges of the triangles of m, as lines that share its
// Vertices. An edge is a feature if it belongs to one triangle or to more than two, or if
// the normals of its two differ by more than crease radians, which must be from 0 to π. The
// coincident triangles of a two-sided surface count as one.
//
// Triangles share an edge if they have the positions of its endpoints in common, whatever their
// winding. So neither a lack of Indices nor a seam in the other attributes adds a line.
func ExtractEdges(ctx context.Context, m *raster.Mesh, crease float32) (*raster.Mesh, error) {
	if m == nil {
		return nil, errors.New("meshes: the Mesh passed to ExtractEdges is nil")
	}
	input := mesh.WrapSlices(m.Vertices, m.Indices, m.Primitive)
	switch {
	case m.Primitive != raster.Triangles:
		return nil, fmt.Errorf("meshes: invalid Primitive %v: must be Triangles", m.Primitive)
	case input.CornerCount()%3 != 0:
		return nil, fmt.Errorf("meshes: invalid corner count %d: must be a multiple of 3", input.CornerCount())
	case !(crease >= 0 && crease <= math.Pi):
		return nil, fmt.Errorf("meshes: invalid crease %v: must be from 0 to π radians", crease)
	}
	if err := mesh.CheckIndices(m.Indices, 0, len(m.Vertices)); err != nil {
		return nil, fmt.Errorf("meshes: %w", err)
	}
	set, err := edges.Extract(ctx, input, edges.Options{Crease: float64(crease)})
	if err != nil {
		return nil, err
	}
	if len(set.Features) == 0 { // Nil Indices would select every vertex.
		return &raster.Mesh{Primitive: raster.Lines}, nil
	}
	return &raster.Mesh{Vertices: m.Vertices, Indices: set.Features, Primitive: raster.Lines}, nil
}
