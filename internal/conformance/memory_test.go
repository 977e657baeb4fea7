//go:build !race

// The race detector makes pools drop items at random.

package conformance

import (
	"image"
	"image/color"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

import . "github.com/raster/raster/internal/rastertest"

// disableGC keeps the garbage collector from emptying the pools during a test.
func disableGC(t *testing.T) {
	percent := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(percent) })
}

func TestSmallCallsAllocateNothing(t *testing.T) {
	disableGC(t)
	m := NewImage(200, 200, Black)
	fb := Must(raster.NewFramebuffer(m, 4))
	pixels := 0
	if n := testing.AllocsPerRun(20, func() {
		tri := raster.NewTriangle(mgl32.Vec2{50, 50}, mgl32.Vec2{70, 55}, mgl32.Vec2{58, 69}, color.RGBA{9, 9, 9, 255})
		Must(0, raster.Fill(m, tri))
		Must(0, raster.Fill(fb, tri))
		for s := range tri.Spans(m.Rect) {
			pixels += s.X1 - s.X0
		}
	}); n != 0 || pixels == 0 {
		t.Errorf("%v allocations for %d pixels, expected no allocation and some pixels", n, pixels)
	}
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	disableGC(t)
	s := NewFeatureScene(4)
	s.Workers = 1
	for _, kind := range ImageKinds {
		fb := Must(raster.NewFramebuffer(kind.New(s.Viewport), 4))
		if n := testing.AllocsPerRun(2, func() {
			fb.Clear(color.Black)
			MustDraw(t, fb, s)
		}); n > 0 {
			t.Errorf("%s: %v allocations, expected 0", kind.Name, n)
		}
	}
}

func measureHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestWorkingMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("large scenes")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var opaque, translucent []raster.Triangle
	for i := range 10000 {
		opaque = append(opaque, raster.Triangle{NewVertex(-3, -3, float32(i), Red), NewVertex(9, -3, float32(i), Red), NewVertex(-3, 9, float32(i), Red)})
		translucent = append(translucent, opaque[i])
		translucent[i][0].Color.A, translucent[i][1].Position[2] = 9, float32(10000-i)
	}
	for name, c := range map[string]struct {
		size int
		mesh *raster.Mesh
	}{
		"small":       {1000, shapes.NewKnot(4000, 125)},
		"filling":     {2000, NewMesh(opaque...)},
		"translucent": {64, NewMesh(slices.Clip(translucent[:1000])...)},
	} {
		m := image.NewRGBA(image.Rect(0, 0, c.size, c.size))
		measureHeap()
		before := measureHeap()
		stats := MustDraw(t, m, &raster.Scene{Workers: 1, Projection: mgl32.Mat4{0: 1, 5: 1, 10: 1e-5, 15: 1}, Objects: []raster.Object{{Mesh: c.mesh}}})
		const scratch = 20 << 20
		retained, idle := measureHeap()-before, measureHeap()-before
		if t.Logf("%s: %d bytes for %d triangles", name, retained, stats.Drawn); stats.Drawn < 1000 || retained > scratch+64*int64(stats.Drawn) || idle > 1<<18 {
			t.Errorf("%s: %d bytes for %d triangles, and %d when idle, expected at most 64 per triangle plus scratch, and 256 KiB", name, retained, stats.Drawn, idle)
		}
		runtime.KeepAlive(m)
		runtime.KeepAlive(c.mesh)
	}
}

func TestTranslucentLayerLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("allocates 300 MB")
	}
	// The triangles all cross, so that every sort strategy needs layers.
	rng, crossing := NewRNG(1), new(raster.Mesh)
	for range 80000 {
		crossing.Vertices = append(crossing.Vertices, NewVertex(-1, -1, rng.FloatIn(0, 1), HalfRed), NewVertex(12, -1, rng.FloatIn(-9, 9), HalfRed), NewVertex(-1, 12, rng.FloatIn(-9, 9), HalfRed))
	}
	fb := Must(raster.NewFramebuffer(NewImage(4, 4, Black), 16))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := raster.Draw(t.Context(), fb, NewScene(raster.Object{Mesh: crossing}))
	runtime.ReadMemStats(&after)
	AssertErrorContains(t, err, "256 MB")
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 320 {
		t.Errorf("allocated %d MB, expected at most 320", allocated)
	}
	fb.Clear(Black)
	MustDraw(t, fb, NewScene(NewQuad(4, 0, HalfRed), NewQuad(4, 1, Blue)))
	if actual := fb.At(1, 1); actual != (color.RGBA{128, 0, 127, 255}) {
		t.Errorf("after the error, a draw gave the pixel %v, expected {128 0 127 255}", actual)
	}
}
