package meshops

import (
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/normals"
	"github.com/raster/raster/model/internal/budget"
)

func TestNormalsMemoryBound(t *testing.T) {
	const size = 100
	mesh := &raster.Mesh{}
	for i := range uint32(size * size) {
		x, y := float32(i%size), float32(i/size)
		mesh.Vertices = append(mesh.Vertices, raster.Vertex{Position: mgl32.Vec3{x, y, x * y / size}})
		if i%size > 0 && i > size {
			mesh.Indices = append(mesh.Indices, i-size-1, i-size, i, i-size-1, i, i-1)
		}
	}
	computeBound := func() int64 {
		allocator := budget.New(t.Context(), 0, nil).NewAllocator()
		return normals.EstimateBytes(int64(len(mesh.Vertices)), int64(len(mesh.Indices)), countHighValenceCorners(allocator, mesh))
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	mesh.SmoothNormals(normals.DefaultCrease)
	runtime.ReadMemStats(&after)
	regularBound := computeBound()
	if actual := int64(after.TotalAlloc - before.TotalAlloc); actual > regularBound {
		t.Errorf("allocated %d bytes, expected at most %d", actual, regularBound)
	}
	for i := range mesh.Vertices[:len(mesh.Vertices)/2] {
		mesh.Vertices[i].Position = mgl32.Vec3{}
	}
	if actual, minimum := computeBound(), regularBound+72*int64(len(mesh.Indices)/2); actual < minimum {
		t.Errorf("with half of the corners at one position, the bound is %d bytes, expected at least %d", actual, minimum)
	}
}
