package pipeline

import (
	"context"
	"errors"
	"image"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/surface"
)

// A countingDispatcher treats each int as a distinct opaque built-in shader.
type countingDispatcher struct{ bindCount int }

func (*countingDispatcher) IsBuiltIn(int) bool { return true }

func (d *countingDispatcher) BindShader(*program.Binder[int], int) (program.Binding, error) {
	d.bindCount++
	return program.BindLeaf(0, true), nil
}

// newTestJob returns a depth-only job that already has the object with index 0, and shader 1.
func newTestJob(t *testing.T, m mesh.Mesh) (*Job[int], *countingDispatcher, context.CancelFunc) {
	ctx, cancel := context.WithCancel(t.Context())
	dispatcher := new(countingDispatcher)
	j := NewPool(dispatcher, func() ShaderRunner[int] { return nil }).NewJob(ctx, 0)
	t.Cleanup(j.Release)
	j.Scene.Target = surface.Target{Bounds: image.Rect(0, 0, 8, 8), Samples: 1}
	j.Scene.Geometry.View.SetPixels(j.Scene.Target.Bounds)
	j.Configure(&layout.Pattern{Count: 1}, false, 1, 1)
	if err := j.AddObject(&Object{Mesh: m, Model: new(mgl32.Mat4)}, 1); err != nil {
		t.Fatal(err)
	}
	return j, dispatcher, cancel
}

var triangleMesh = mesh.Mesh{Vertices: make([]mesh.Vertex, 3)}

func TestObjectsShareBoundShaders(t *testing.T) {
	j, dispatcher, _ := newTestJob(t, triangleMesh)
	for i, shader := range []int{2, 1, 2} {
		if err := j.AddObject(&Object{Index: 1 + i, Mesh: triangleMesh, Model: new(mgl32.Mat4)}, shader); err != nil {
			t.Fatal(err)
		}
	}
	if dispatcher.bindCount != 2 || j.Scene.DrawState(2).ShaderIndex != j.Scene.DrawState(0).ShaderIndex {
		t.Errorf("bindCount = %d, expected 2 and one entry for objects 0 and 2", dispatcher.bindCount)
	}
}

func TestCancellationStopsSetup(t *testing.T) {
	for name, step := range map[string]func(*Job[int]) error{
		"new shader": func(j *Job[int]) error { return j.AddObject(&Object{Index: 1}, 2) },
		"shared shader": func(j *Job[int]) error {
			return j.AddObject(&Object{Index: objectCancellationInterval}, 1)
		},
		"output":        func(j *Job[int]) error { return j.AddOutput(nil, 0, false) },
		"invalid index": (*Job[int]).findInvalidIndex,
		"color scan": func(j *Job[int]) error {
			j.HasVertexColors(triangleMesh.Vertices)
			return j.Scene.Cancellation.Err()
		},
	} {
		j, dispatcher, cancel := newTestJob(t, mesh.Mesh{Vertices: triangleMesh.Vertices, Indices: []uint32{0, 1, 9}})
		cancel()
		if err := step(j); !errors.Is(err, context.Canceled) || dispatcher.bindCount != 1 {
			t.Errorf("%s: error = %v after %d bindings, expected context.Canceled after 1", name, err, dispatcher.bindCount)
		}
	}
}

func TestInstancesShareColorScan(t *testing.T) {
	j, _, _ := newTestJob(t, triangleMesh)
	vertices := make([]mesh.Vertex, 2*cancellationInterval)
	last := &vertices[len(vertices)-1]
	last.Color.A = 1
	first := j.HasVertexColors(vertices)
	last.Color.A = 0 // Only a second scan would see this.
	if second := j.HasVertexColors(vertices); !first || !second || j.HasVertexColors(vertices[:9]) {
		t.Errorf("HasVertexColors = %v and then %v, expected true twice, and false for a prefix", first, second)
	}
}
