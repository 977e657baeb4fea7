package preview

import (
	"context"

	"github.com/raster/raster"
)

// cancellationInterval is the number of vertices between checks of a context.
const cancellationInterval = 1 << 14

// isSparse reports whether mesh has fewer indices than vertices. Many such meshes may index
// one long slice, so their cost must follow from their indices.
func isSparse(mesh *raster.Mesh) bool {
	return mesh.Indices != nil && len(mesh.Indices) < len(mesh.Vertices)
}

// forEachVertex calls visit for each of vertices, until ctx is done.
func forEachVertex(ctx context.Context, vertices []raster.Vertex, visit func(*raster.Vertex)) error {
	for i := range vertices {
		if i%cancellationInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		visit(&vertices[i])
	}
	return nil
}

// meshColors describes the vertex colors of a mesh.
type meshColors struct{ isSet, isOpaque bool }

// inspectColors describes the vertex colors of mesh. The result is undefined if ctx is done.
func inspectColors(ctx context.Context, mesh *raster.Mesh) meshColors {
	count, indices := len(mesh.Vertices), []uint32(nil)
	if isSparse(mesh) {
		count, indices = len(mesh.Indices), mesh.Indices
	}
	colors := meshColors{isOpaque: true}
	for i := 0; i < count && (i%cancellationInterval != 0 || ctx.Err() == nil); i++ {
		index := uint(i)
		if indices != nil {
			index = uint(indices[i])
		}
		if index < uint(len(mesh.Vertices)) {
			c := mesh.Vertices[index].Color
			colors = meshColors{colors.isSet || c.R|c.G|c.B|c.A != 0, colors.isOpaque && c.A == 0xff}
		}
	}
	return colors
}
