package pipeline_test

import (
	"image"
	"image/color"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/pbr"
)

// newRandomMesh returns vertexCount vertices at random depths, within extent pixels of
// the origin.
func newRandomMesh(primitive raster.Primitive, vertexCount int, extent mgl32.Vec2, alpha uint8) *raster.Mesh {
	rng, m := rand.New(rand.NewPCG(1, 2)), &raster.Mesh{Primitive: primitive}
	for range vertexCount {
		position := mgl32.Vec3{extent[0] * rng.Float32(), extent[1] * rng.Float32(), rng.Float32()}
		m.Vertices = append(m.Vertices, raster.Vertex{Position: position, Color: color.RGBA{A: alpha}})
	}
	return m
}

// measureAllocation returns the bytes that a draw allocates when all pools are empty.
// Garbage is included, so it is at least the peak.
func measureAllocation(t *testing.T, dst *image.RGBA, scene *raster.Scene) int64 {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	runtime.GC() // A sync.Pool survives one collection.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if _, err := raster.Draw(t.Context(), dst, scene); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

func TestMaxBytesBoundsAllocation(t *testing.T) {
	if testing.Short() {
		t.Skip("draws large scenes")
	}
	// These limits are small enough for the scenes to exceed them.
	budget := bin.Budget{BaseBytes: 1 << 20, BytesPerPrimitive: bin.DefaultBudget.BytesPerPrimitive}
	defer pipeline.SetLimits(pipeline.SetLimits(pipeline.Limits{Bins: budget, BaseTileRefs: 1 << 14}))

	slivers := newRandomMesh(raster.Triangles, 3000, mgl32.Vec2{400, 1}, 255)
	prepared, err := raster.Prepare(slivers)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		object        raster.Object
		instanceCount int
		size          image.Point
		sampleCount   int
	}{
		"one triangle":    {raster.Object{Mesh: newRandomMesh(raster.Triangles, 3, mgl32.Vec2{64, 64}, 255), Conservative: true}, 1, image.Pt(60, 60), 16},
		"PBR shader":      {raster.Object{Mesh: slivers, Shader: pbr.Material{}.Shader(nil)}, 1, image.Pt(60, 60), 4},
		"many objects":    {raster.Object{Mesh: newRandomMesh(raster.Triangles, 3, mgl32.Vec2{4, 4}, 255)}, 50000, image.Pt(60, 60), 1},
		"large triangles": {raster.Object{Mesh: slivers}, 800, image.Pt(400, 4), 1},
		"prepared":        {raster.Object{Prepared: prepared}, 30, image.Pt(400, 4), 1},
		"wide lines":      {raster.Object{Mesh: newRandomMesh(raster.Lines, 2000, mgl32.Vec2{9, 9}, 255), Width: 2}, 20, image.Pt(60, 60), 1},
		"translucent":     {raster.Object{Mesh: newRandomMesh(raster.Triangles, 3000, mgl32.Vec2{128, 64}, 99)}, 1, image.Pt(128, 64), 4},
		"deep layers":     {raster.Object{Mesh: newRandomMesh(raster.Triangles, 3000, mgl32.Vec2{4, 4}, 99)}, 10, image.Pt(4, 4), 16},
	} {
		m := c.object.Mesh
		if m == nil {
			m = slivers
		}
		count := int64(c.instanceCount * m.Len())
		w := pipeline.Workload{ObjectCount: int64(c.instanceCount), PrimitiveCount: count, TargetSize: c.size, SampleCount: c.sampleCount, WorkerLimit: 2}
		switch {
		case c.object.Prepared != nil:
			w.PreparedCount = count
		case m.Primitive == raster.Lines:
			w.StrokeCount = count
		case m.Vertices[0].Color.A < 255:
			w.TranslucentCount = count
		}
		scene := &raster.Scene{Objects: slices.Repeat([]raster.Object{c.object}, c.instanceCount), Samples: c.sampleCount, Workers: w.WorkerLimit}
		actual, bound := measureAllocation(t, image.NewRGBA(image.Rectangle{Max: c.size}), scene), w.MaxBytes()
		t.Logf("%s: allocated %d KiB, MaxBytes %d KiB", name, actual>>10, bound>>10)
		if actual > bound || bound > 16*actual {
			t.Errorf("%s: MaxBytes = %d, expected from 1 to 16 times the %d bytes allocated", name, bound, actual)
		}
	}
}

func TestMaxBytesPerOpaquePrimitive(t *testing.T) {
	const primitiveCount = 1 << 28
	w := pipeline.Workload{ObjectCount: 1, PrimitiveCount: primitiveCount, TargetSize: image.Pt(4096, 4096), WorkerLimit: 4}
	if actual := w.MaxBytes() / primitiveCount; actual > 20 {
		t.Errorf("MaxBytes is %d per primitive, expected at most 20", actual)
	}
}
