package preview

import (
	"github.com/raster/raster"
	"github.com/raster/raster/preview/internal/depthpass"
)

// preparedMeshes maps the Mesh within each raster.PreparedMesh of a model to that. Objects
// have a Mesh while they are measured and shaded, and the PreparedMesh when they are drawn.
type preparedMeshes map[*raster.Mesh]*raster.PreparedMesh

// unwrapPrepared replaces the object's PreparedMesh, if it has one, with the Mesh within.
func (meshes preparedMeshes) unwrapPrepared(object *raster.Object) {
	if object.Prepared != nil {
		object.Mesh = depthpass.FindMesh(object)
		meshes[object.Mesh], object.Prepared = object.Prepared, nil
	}
}

// restorePrepared is the inverse of unwrap. It has no effect on an object whose Mesh has been replaced.
func (meshes preparedMeshes) restorePrepared(object *raster.Object) {
	if prepared := meshes[object.Mesh]; prepared != nil {
		object.Mesh, object.Prepared = nil, prepared
	}
}
