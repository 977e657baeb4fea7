package raster_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

import . "github.com/raster/raster/internal/rastertest"

// newPositionMesh returns a mesh without indices that has only positions.
func newPositionMesh(positions ...mgl32.Vec3) *raster.Mesh {
	m := new(raster.Mesh)
	for _, p := range positions {
		m.Vertices = append(m.Vertices, raster.Vertex{Position: p})
	}
	return m
}

func TestMeshBounds(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	a, b := mgl32.Vec3{1, 5, -3}, mgl32.Vec3{2, 4, -7}
	both := raster.Box{Min: mgl32.Vec3{1, 4, -7}, Max: mgl32.Vec3{2, 5, -3}}
	for name, c := range map[string]struct {
		mesh     *raster.Mesh
		expected raster.Box
	}{
		"nil":          {nil, raster.Box{}},
		"no vertices":  {newPositionMesh(), raster.Box{}},
		"none finite":  {newPositionMesh(mgl32.Vec3{nan, 1, 1}), raster.Box{}},
		"point":        {newPositionMesh(a), raster.Box{Min: a, Max: a}},
		"some finite":  {newPositionMesh(mgl32.Vec3{9, nan, 9}, a, mgl32.Vec3{0, 0, -inf}, b), both},
		"unused":       {&raster.Mesh{Vertices: newPositionMesh(a, mgl32.Vec3{}, b).Vertices, Indices: []uint32{0, 2, 0}}, both},
		"out of range": {&raster.Mesh{Vertices: newPositionMesh(a, b).Vertices, Indices: []uint32{0, 1, math.MaxUint32}}, both},
	} {
		if actual := c.mesh.Bounds(); actual != c.expected {
			t.Errorf("%s: Bounds = %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestBoxUnion(t *testing.T) {
	a := raster.Box{Min: mgl32.Vec3{1, 1, 1}, Max: mgl32.Vec3{2, 2, 2}}
	for _, empty := range []raster.Box{{}, {Min: a.Max, Max: a.Min}, {Max: mgl32.Vec3{float32(math.Inf(1)), 1, 1}}} {
		if !empty.Empty() || a.Union(empty) != a || empty.Union(a) != a {
			t.Errorf("%v: Empty = %v, and the unions are %v and %v, expected true and %v", empty, empty.Empty(), a.Union(empty), empty.Union(a), a)
		}
	}
	origin := newPositionMesh(mgl32.Vec3{}).Bounds()
	if expected := (raster.Box{Max: a.Max}); a.Union(origin) != expected || origin.Union(a) != expected {
		t.Errorf("with a point at the origin, Union = %v, expected %v", a.Union(origin), expected)
	}
}

// expandIndices returns m's triangles with three vertices each, as in STL.
func expandIndices(m *raster.Mesh) *raster.Mesh {
	out := new(raster.Mesh)
	for _, i := range m.Indices {
		out.Vertices = append(out.Vertices, m.Vertices[i])
	}
	return out
}

// checkSmoothed checks that smoothing m changes only normals, each to within tolerance of
// expected for the original vertex.
func checkSmoothed(t *testing.T, m *raster.Mesh, crease, tolerance float32, expected func(raster.Vertex) mgl32.Vec3) {
	t.Helper()
	before := expandIndices(m)
	for _, input := range []*raster.Mesh{m, before} {
		after := expandIndices(input.SmoothNormals(crease))
		if after.Len() != m.Len() {
			t.Fatalf("expected %d triangles, actual %d", m.Len(), after.Len())
		}
		for i, actual := range after.Vertices {
			v := before.Vertices[i]
			if !(actual.Normal.Sub(expected(v)).Len() <= tolerance) || actual.Position != v.Position || actual.UV != v.UV || actual.Color != v.Color {
				t.Fatalf("crease %g: %v became %v, expected the normal %v", crease, v, actual, expected(v))
			}
		}
	}
	AssertEqualSlices(t, "the original mesh", expandIndices(m).Vertices, before.Vertices)
}

func TestSmoothNormalsCrease(t *testing.T) {
	for _, scale := range []float32{1e-30, 1, 1e30} {
		cube := shapes.NewCube()
		for i := range cube.Vertices {
			cube.Vertices[i].Position = cube.Vertices[i].Position.Mul(scale)
		}
		for _, crease := range []float32{float32(math.NaN()), -2, 0, 1.57} {
			checkSmoothed(t, cube, crease, 0, func(v raster.Vertex) mgl32.Vec3 { return v.Normal })
		}
		for _, crease := range []float32{math.Pi / 2, math.Pi, 6} {
			checkSmoothed(t, cube, crease, 1e-6, func(v raster.Vertex) mgl32.Vec3 { return v.Position.Mul(1 / scale).Normalize() })
		}
	}
}

func TestSmoothNormalsIgnoresUVSeams(t *testing.T) {
	checkSmoothed(t, shapes.NewKnot(200, 24), 1, 0.02, func(v raster.Vertex) mgl32.Vec3 { return v.Normal })
}

func TestSmoothNormalsOfTwoSidedSurface(t *testing.T) {
	m := shapes.NewKnot(200, 24)
	n := uint32(len(m.Vertices))
	for _, v := range m.Vertices {
		v.Normal = v.Normal.Mul(-1)
		m.Vertices = append(m.Vertices, v)
	}
	for _, i := range slices.Backward(m.Indices) {
		m.Indices = append(m.Indices, n+i)
	}
	checkSmoothed(t, m, 1, 0.02, func(v raster.Vertex) mgl32.Vec3 { return v.Normal })
}

func TestSmoothNormalsMergesVertices(t *testing.T) {
	m := expandIndices(shapes.NewCube())
	for i := range m.Vertices {
		m.Vertices[i].UV, m.Vertices[i].Color = mgl32.Vec2{}, color.RGBA{}
	}
	for crease, expected := range map[float32]int{1: 24, 2: 8} {
		if actual := len(m.SmoothNormals(crease).Vertices); actual != expected {
			t.Errorf("crease %g: %d vertices, expected %d", crease, actual, expected)
		}
	}
}

// Quadratic time would make either case take minutes.
func TestSmoothNormalsOfHighValenceVertex(t *testing.T) {
	const n = 100_000
	rim := func(i int) mgl32.Vec3 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%n) / n)
		return mgl32.Vec3{float32(cos), float32(sin), 0}
	}
	apex := mgl32.Vec3{0, 0, 0.2}
	var cone, sharedEdgeFan []mgl32.Vec3
	for i := range n {
		cone = append(cone, apex, rim(i), rim(i+1))
		sharedEdgeFan = append(sharedEdgeFan, apex, mgl32.Vec3{}, rim(i), mgl32.Vec3{}, apex, rim(i))
	}
	m := newPositionMesh(cone...).SmoothNormals(0.5)
	if actual := m.Vertices[m.Indices[0]].Normal; len(m.Vertices) != n+1 || actual[2] < 0.9999 {
		t.Errorf("cone: %d vertices, and the normal %v at the apex, expected one shared apex whose normal is +z", len(m.Vertices), actual)
	}
	if actual := newPositionMesh(sharedEdgeFan...).SmoothNormals(0.5).Len(); actual != 2*n {
		t.Errorf("faces on one edge: %d triangles, expected %d", actual, 2*n)
	}
}

func TestSmoothNormalsOfInvalidMeshes(t *testing.T) {
	a, b, c := mgl32.Vec3{}, mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}
	nan, inf := mgl32.Vec3{float32(math.NaN())}, mgl32.Vec3{float32(math.Inf(1))}
	m := newPositionMesh(a, b, c, b, a, nan, a, c, inf, a, a, b)
	for i, v := range expandIndices(m.SmoothNormals(math.Pi)).Vertices {
		if v.Normal != (mgl32.Vec3{0, 0, 1}) && (i < 3 || v.Normal != mgl32.Vec3{}) {
			t.Errorf("corner %d has the normal %v, expected +z", i, v.Normal)
		}
	}
	for _, m := range []*raster.Mesh{
		nil,
		newPositionMesh(a, b),
		{Vertices: m.Vertices, Primitive: raster.Lines},
		{Vertices: m.Vertices, Indices: []uint32{0, 1, math.MaxUint32}},
	} {
		if m.SmoothNormals(1) != m {
			t.Errorf("SmoothNormals returned %v, expected its receiver %v", m.SmoothNormals(1), m)
		}
	}
	if actual := new(raster.Mesh).SmoothNormals(1).Len(); actual != 0 {
		t.Errorf("an empty mesh has %d triangles, expected 0", actual)
	}
}

func TestSmoothNormalsDigest(t *testing.T) {
	h := sha256.New()
	if err := binary.Write(h, binary.LittleEndian, shapes.NewKnot(50, 7).SmoothNormals(0.9).Vertices); err != nil {
		t.Fatal(err)
	}
	if actual, expected := fmt.Sprintf("%.8x", h.Sum(nil)), "e3d37f1c9f6ac534"; actual != expected {
		t.Errorf("digest %s, expected %s", actual, expected)
	}
}

// The mesh takes several rounds of batches, and its second half splits more vertices than
// the estimate from the first half.
func TestSmoothNormalsAtAnyGOMAXPROCS(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := shapes.NewKnot(1000, 41)
	for i := len(m.Vertices) / 2; i < len(m.Vertices); i += 3 {
		m.Vertices[i].Position[0]++
	}
	expected := m.SmoothNormals(0.5)
	for i, index := range expected.Indices {
		if expected.Vertices[index].Position != m.Vertices[m.Indices[i]].Position {
			t.Fatalf("corner %d is at %v, expected %v", i, expected.Vertices[index].Position, m.Vertices[m.Indices[i]].Position)
		}
	}
	for _, procs := range []int{2, 3, 8} {
		runtime.GOMAXPROCS(procs)
		actual := m.SmoothNormals(0.5)
		AssertEqualSlices(t, fmt.Sprint("vertices with GOMAXPROCS ", procs), actual.Vertices, expected.Vertices)
		AssertEqualSlices(t, fmt.Sprint("indices with GOMAXPROCS ", procs), actual.Indices, expected.Indices)
	}
}

func BenchmarkSmoothNormals(b *testing.B) {
	knot := shapes.NewKnot(700, 50)
	for i, m := range []*raster.Mesh{knot, expandIndices(knot)} {
		b.Run(fmt.Sprint("indexed=", i == 0), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m.SmoothNormals(1)
			}
		})
	}
}

func TestPrepareCopiesAndValidates(t *testing.T) {
	mesh := NewMesh(append(NewRectangle(0, 0, 4, 4, 0, Red), raster.Triangle{NewVertex(NaN, 0, 0, Red)})...)
	p, m := Must(raster.Prepare(mesh)), NewImage(4, 4, Black)
	clear(mesh.Vertices)
	if stats := MustDraw(t, m, NewScene(raster.Object{Prepared: p}, raster.Object{Prepared: new(raster.PreparedMesh)})); stats.Invalid != 1 {
		t.Errorf("Stats = %+v, expected Invalid = 1", stats)
	}
	AssertAllPixels(t, m, Red)

	_, err := raster.Draw(t.Context(), m, NewScene(raster.Object{Mesh: mesh, Prepared: p}))
	AssertErrorContains(t, err, "both")
	mesh.Indices = []uint32{0, 1, 9}
	_, err = raster.Prepare(mesh)
	AssertErrorContains(t, err, "Indices[2] is 9")
	_, err = raster.Prepare(nil)
	AssertErrorContains(t, err, "nil")
}
