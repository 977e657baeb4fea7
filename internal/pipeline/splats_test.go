package pipeline

import (
	"context"
	"errors"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/mesh"
)

// newPointMesh returns count points in the pixel (2, 3).
func newPointMesh(count int) mesh.Mesh {
	m := mesh.Mesh{Primitive: mesh.Points, Vertices: make([]mesh.Vertex, count)}
	for i := range m.Vertices {
		m.Vertices[i].Position = mgl32.Vec3{2.5, 3.5, 0}
	}
	return m
}

func TestOnlyLeadingSmallPointsAreSplatted(t *testing.T) {
	cloud := newPointMesh(1000)
	for name, c := range map[string]struct {
		first    mesh.Mesh
		second   Object
		expected int
	}{
		"two clouds":           {cloud, Object{Mesh: cloud, Width: 3}, 2000},
		"few points":           {newPointMesh(1), Object{Mesh: newPointMesh(1)}, 0},
		"then wide points":     {cloud, Object{Mesh: cloud, Width: 4}, 1000},
		"then conservative":    {cloud, Object{Mesh: cloud, Conservative: true}, 1000},
		"then an overlay":      {cloud, Object{Mesh: cloud, NoDepthTest: true}, 1000},
		"then no depth writes": {cloud, Object{Mesh: cloud, NoDepthWrite: true}, 1000},
		"then a face":          {cloud, Object{Mesh: triangleMesh}, 0},
		"after a line":         {mesh.Mesh{Primitive: mesh.Lines, Vertices: make([]mesh.Vertex, 2)}, Object{Mesh: cloud}, 0},
	} {
		j, _, _ := newTestJob(t, c.first)
		c.second.Index, c.second.Model = 1, new(mgl32.Mat4)
		if err := j.AddObject(&c.second, 1); err != nil {
			t.Fatal(err)
		}
		if actual, drawn := j.splatPoints(), j.Scene.Splats.Totals().Drawn; actual != c.expected || drawn != c.expected {
			t.Errorf("%s: splatPoints = %d with %d drawn, expected %d", name, actual, drawn, c.expected)
		}
	}
}

func TestSplattingReportsInvalidIndex(t *testing.T) {
	m := newPointMesh(1)
	m.Indices = append(make([]uint32, 999), 1)
	j, _, _ := newTestJob(t, m)
	if _, err := j.Run(); err == nil || !j.Scene.Splats.Totals().HasInvalidIndex {
		t.Errorf("error = %v with the totals %+v, expected an error for an invalid index", err, j.Scene.Splats.Totals())
	}
}

func TestCancellationStopsSplatting(t *testing.T) {
	j, _, cancel := newTestJob(t, newPointMesh(4000))
	j.splatPoints()
	j.Scene.Splats.Clear(false)
	cancel()
	w := acquireWorker(j)
	defer w.release()
	w.runTask(0, 0)
	if drawn, err := j.Scene.Splats.Totals().Drawn, j.Scene.Cancellation.Err(); drawn > 2048 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d points were splatted with the error %v, expected at most 2048 and context.Canceled", drawn, err)
	}
}
