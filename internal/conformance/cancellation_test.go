package conformance

import (
	"context"
	"errors"
	"image/color"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

import . "github.com/raster/raster/internal/rastertest"

// imageSize gives 25 tiles, which is enough for several workers.
const imageSize = 320

// checkInterruptedDraw draws with a shader that calls interrupt in its 50th batch. Then it
// checks that the draw stopped, leaked no goroutine, and left the Framebuffer usable.
func checkInterruptedDraw(t *testing.T, workers int, interrupt func(), draw func(func(context.Context) error)) {
	before := runtime.NumGoroutine()
	m := NewImage(imageSize, imageSize, Black)
	fb := Must(raster.NewFramebuffer(m, 4))
	var calls atomic.Int64
	translucent := NewQuad(imageSize, 0, White)
	translucent.Shader = raster.ShaderFunc(0, func(raster.Fragment) mgl32.Vec4 {
		if calls.Add(1) == 50*raster.MaxFragments {
			interrupt()
		}
		return mgl32.Vec4{0, 0, 0, 0.5}
	})
	draw(func(ctx context.Context) error {
		_, err := raster.Draw(ctx, fb, &raster.Scene{Workers: workers, Objects: []raster.Object{NewQuad(imageSize, -1, HalfRed), translucent}})
		return err
	})
	after := calls.Load()
	for wait := 0; runtime.NumGoroutine() > before; wait++ { // They have returned, but may not have exited yet.
		if time.Sleep(time.Millisecond); wait > 5000 {
			t.Fatalf("%d goroutines are running, expected at most %d", runtime.NumGoroutine(), before)
		}
	}
	if calls.Load() != after || workers == 1 && after > 51*raster.MaxFragments {
		t.Errorf("the shader ran %d times, and %d before Draw returned, expected it to stop on cancellation", calls.Load(), after)
	}
	fb.Clear(Blue)
	MustDraw(t, fb, NewScene(NewQuad(imageSize, 0, HalfRed), NewQuad(imageSize, 1, Black)))
	AssertAllPixels(t, m, color.RGBA{128, 0, 0, 255})
}

func TestCancellationStopsDraw(t *testing.T) {
	for _, workers := range []int{1, 4} {
		ctx, cancel := context.WithCancel(t.Context())
		checkInterruptedDraw(t, workers, cancel, func(draw func(context.Context) error) {
			for range 2 {
				if err := draw(ctx); !errors.Is(err, context.Canceled) {
					t.Errorf("error = %v, expected context.Canceled", err)
				}
			}
		})
	}
}

// The clock of package synctest does not advance while any goroutine is running, so a draw
// that waited for its workers by that clock would never end.
func TestSleepingShaderUnderSynctest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, o := NewImage(imageSize, imageSize, Black), NewQuad(imageSize, 0, White)
		o.Shader = raster.ShaderFunc(raster.InputPixel, func(f raster.Fragment) mgl32.Vec4 {
			if f.X%64 == 0 && f.Y%64 == 0 {
				time.Sleep(time.Duration(f.Y+1) * time.Second)
			}
			return mgl32.Vec4{1, 1, 1, 1}
		})
		for range 10 {
			MustDraw(t, m, &raster.Scene{Workers: 4, Objects: []raster.Object{o}})
		}
		AssertAllPixels(t, m, White)
	})
}

func TestShaderPanicReachesTheCaller(t *testing.T) {
	for _, workers := range []int{1, 2, 4, 8} {
		checkInterruptedDraw(t, workers, func() { panic("shader panic") }, func(draw func(context.Context) error) {
			defer func() {
				if p := recover(); p != "shader panic" {
					t.Errorf("recovered %v, expected the shader's panic", p)
				}
			}()
			t.Errorf("Draw returned %v, expected it not to return", draw(t.Context()))
		})
	}
}

func TestSceneIsNotRetained(t *testing.T) {
	fb := Must(raster.NewFramebuffer(NewImage(300, 300, Black), 4))
	freed := make(chan bool, 2)
	func() {
		mesh, shader := shapes.NewKnot(400, 16), &raster.Phong{}
		runtime.AddCleanup(&mesh.Vertices[0], func(int) { freed <- true }, 0)
		runtime.AddCleanup(shader, func(int) { freed <- true }, 0)
		MustDraw(t, fb, &raster.Scene{Projection: mgl32.Ident4(), Objects: []raster.Object{{Mesh: mesh, Shader: shader}}})
	}()
	runtime.GC() // Pooled memory survives one collection, so this detects references from the pools.
	for range 2 {
		select {
		case <-freed:
		case <-time.After(20 * time.Second):
			t.Fatal("the scene is still referenced, expected it to be garbage collected")
		}
	}
	runtime.KeepAlive(fb)
}
