package assemble

import (
	"cmp"
	"context"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
)

// includeMesh extends box to contain a transformed mesh, whose own bounds are local. It visits
// the vertices only if the mesh is rotated and its transformed bounding box extends beyond box.
func includeMesh(b *budget.Budget, box *meshops.Box, mesh *raster.Mesh, local raster.Box, world *mgl64.Mat4) {
	if local.Empty() {
		return
	}
	conservative := *box
	for i := range 8 {
		corner := local.Min
		for axis := range corner {
			if i>>axis&1 != 0 {
				corner[axis] = local.Max[axis]
			}
		}
		conservative.Include(transformPoint(world, exact.WidenVec(corner)))
	}
	if conservative == *box || isAxisAligned(world) {
		*box = conservative
		return
	}
	cornerCount := len(mesh.Indices)
	if mesh.Indices == nil {
		cornerCount = len(mesh.Vertices)
	}
	for corner := range cornerCount {
		b.CheckContextAt(corner)
		// A mesh that the caller built may have indices that are out of range.
		if index := uint(meshops.FindVertexIndex(mesh, corner)); index < uint(len(mesh.Vertices)) {
			box.Include(transformPoint(world, exact.WidenVec(mesh.Vertices[index].Position)))
		}
	}
}

// ComputeBounds returns the bounding box of objects.
func ComputeBounds(objects []raster.Object) raster.Box {
	box, unlimited := meshops.EmptyBox, budget.New(context.Background(), 0, nil)
	localBounds := map[*raster.Mesh]raster.Box{nil: {}}
	for _, object := range objects {
		mesh := object.Mesh
		if object.Prepared != nil {
			mesh = sealed.ValueOf(object.Prepared)
		}
		if _, ok := localBounds[mesh]; !ok {
			localBounds[mesh] = mesh.Bounds()
		}
		includeMesh(unlimited, &box, mesh, localBounds[mesh], new(cmp.Or(exact.WidenMat(&object.Model), mgl64.Ident4())))
	}
	return narrowBox(box, mgl64.Vec3{})
}

// narrowBox converts a box to float32, relative to an origin.
func narrowBox(box meshops.Box, origin mgl64.Vec3) raster.Box {
	return meshops.ComputeBounds([]raster.Vertex{{Position: exact.NarrowVec(box.Min.Sub(origin))}, {Position: exact.NarrowVec(box.Max.Sub(origin))}})
}

// isAxisAligned reports whether a transform maps axis-aligned boxes to axis-aligned boxes.
func isAxisAligned(m *mgl64.Mat4) bool {
	for row := range 3 {
		x, y, z := m[row] != 0, m[4+row] != 0, m[8+row] != 0
		if x && y || y && z || z && x {
			return false
		}
	}
	return true
}

// isFinite reports whether a transform is finite in float32.
func isFinite(m *mgl64.Mat4) bool {
	narrowed := exact.NarrowMat(m)
	return exact.IsFinite(narrowed[:]...)
}

// transformPoint applies an affine transform.
func transformPoint(m *mgl64.Mat4, p mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{
		float64(m[0]*p[0]) + float64(m[4]*p[1]) + float64(m[8]*p[2]) + m[12],
		float64(m[1]*p[0]) + float64(m[5]*p[1]) + float64(m[9]*p[2]) + m[13],
		float64(m[2]*p[0]) + float64(m[6]*p[1]) + float64(m[10]*p[2]) + m[14],
	}
}
