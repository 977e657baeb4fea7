package geometry

import (
	"context"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

func TestFindObject(t *testing.T) {
	var scene Scene
	var expectedObjects []int
	for object, size := range []int{1, 7, 1, 1, 30, 2} {
		scene.AddObject(size)
		expectedObjects = append(expectedObjects, slices.Repeat([]int{object}, size)...)
	}
	for primitive, expected := range expectedObjects {
		for from := range expected + 1 {
			if actual := scene.FindObject(uint32(primitive), from); actual != expected {
				t.Errorf("FindObject(%d, %d) = %d, expected %d", primitive, from, actual, expected)
			}
		}
	}
}

func TestNormalMatrixIsScaledInverseTranspose(t *testing.T) {
	o := Object{Model: mgl32.Scale3D(-1, 2, 2)}
	o.UpdateTransform(new(View))
	if expected := [9]float32{0: -1.5, 4: 0.75, 8: 0.75}; o.Transform.Normals != expected || !o.Transform.Mirrors {
		t.Errorf("Normals = %v and Mirrors = %t, expected %v and true", o.Transform.Normals, o.Transform.Mirrors, expected)
	}
}

func TestEyeIsDerivedFromCamera(t *testing.T) {
	translation := mgl32.Translate3D(-1, -2, -3)
	for _, test := range []struct {
		projection mgl32.Mat4
		expected   mgl64.Vec4
	}{
		{mgl32.Frustum(-1, 1, -1, 1, 1, 3), mgl64.Vec4{1, 2, 3, 1}},
		{mgl32.Ortho(-1, 1, -1, 1, 1, 3), mgl64.Vec4{0, 0, 1, 0}},
	} {
		var view View
		view.SetCamera(viewport, &translation, &test.projection)
		if eye := view.Eye(); !(eye.Position.Sub(test.expected).Len() < 1e-9) || eye.Backward != (mgl64.Vec3{0, 0, 1}) || eye.Mirrored {
			t.Errorf("Eye = %+v, expected the position %v, Backward +z and no mirroring", eye, test.expected)
		}
	}
}

func TestFindJoins(t *testing.T) {
	// The lines are AB, BC and CA. Only the first and the last are not adjacent in the list.
	m := newMesh(mesh.Lines, mgl32.Vec3{0, 0}, mgl32.Vec3{5, 0}, mgl32.Vec3{0, 5})
	m.Indices = []uint32{0, 1, 1, 2, 2, 0}
	for matchAll, expected := range map[bool][]uint32{
		false: {unjoined, unjoined, 0, unjoined, 1, unjoined},
		true:  {unjoined, unjoined, 0, unjoined, 1, 1},
	} {
		finder := joinFinder{mesh: *m}
		if actual := finder.findJoins(new(parallel.Cancellation), matchAll); !slices.Equal(actual, expected) {
			t.Errorf("matchAll %t: joins = %v, expected %v", matchAll, actual, expected)
		}
	}
}

func TestCanceledFindJoinsStopsEarly(t *testing.T) {
	m := newMesh(mesh.Lines, mgl32.Vec3{0}, mgl32.Vec3{1}, mgl32.Vec3{2}, mgl32.Vec3{3})
	m.Indices = slices.Repeat([]uint32{0, 1, 2, 3}, 2*parallel.PollInterval)
	var cancellation parallel.Cancellation
	cancellation.Fail(context.Canceled)
	finder := joinFinder{mesh: *m}
	finder.findJoins(&cancellation, true)
	if actual, limit := len(finder.unmatched), 2*parallel.PollInterval; actual > limit || len(finder.table) > 0 {
		t.Errorf("visited %d endpoints and built %d hash slots, expected <= %d and 0", actual, len(finder.table), limit)
	}
}
