package geometry

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

var viewport = image.Rect(0, 0, 100, 100)

func newMesh(primitive mesh.Primitive, positions ...mgl32.Vec3) *mesh.Mesh {
	m := &mesh.Mesh{Primitive: primitive}
	for _, p := range positions {
		m.Vertices = append(m.Vertices, mesh.Vertex{Position: p})
	}
	return m
}

// bindMesh returns a Stage bound to an object with the mesh m and the options of template.
// A nil projection selects pixel coordinates.
func bindMesh(m *mesh.Mesh, template Object, projection *mgl32.Mat4) *Stage {
	scene := new(Scene)
	if scene.View.SetPixels(viewport); projection != nil {
		scene.View.SetCamera(viewport, new(mgl32.Mat4), projection)
	}
	scene.View.CenterGuardBand(viewport, image.Point{})
	o := scene.AddObject(m.CornerCount() / m.Primitive.CornerCount())
	template.End, template.Clip = o.End, layout.MakeRect(viewport)
	*o = template
	scene.SetMesh(o, m)
	scene.FindJoins(new(parallel.Cancellation))
	o.UpdateTransform(&scene.View)
	s := NewStage()
	s.Begin(&scene.View)
	s.Bind(o)
	return s
}

// tessellateAll returns the bounds and the total unsigned area, in pixels, of the
// subtriangles of the bound object.
func tessellateAll(s *Stage) (bounds image.Rectangle, area float64) {
	s.ProjectRange(0, int(s.object.End))
	for i := range s.object.End {
		subtriangles, _ := s.Tessellate(int(i), layout.MakeRef(i))
		for _, p := range subtriangles {
			bounds = bounds.Union(p.Bounds())
			area += math.Abs(float64(p.DoubleArea())) / (2 * layout.Subpixels * layout.Subpixels)
		}
	}
	return bounds, area
}

func TestProjectRangeAppliesPerspectiveAndViewport(t *testing.T) {
	projection := mgl32.Frustum(-1, 1, -1, 1, 1, 3)
	s := bindMesh(newMesh(mesh.Triangles, mgl32.Vec3{0, 0, -2}, mgl32.Vec3{1, 0, -2}, mgl32.Vec3{0, 1, -2}), Object{}, &projection)
	screen, ok := s.ProjectRange(0, 1)
	if !ok {
		t.Fatal("ok = false for valid indices, expected true")
	}
	for k, p := range []image.Point{{50, 50}, {75, 50}, {50, 25}} {
		expected := ScreenVertex{X: layout.Fixed(p.X * layout.Subpixels), Y: layout.Fixed(p.Y * layout.Subpixels), z: 0.75 - s.view.DepthOrigin, q: 0.5}
		if actual := (ScreenVertex{X: screen.X[k][0], Y: screen.Y[k][0], z: screen.Z[k][0], q: screen.Q[k][0]}); actual != expected {
			t.Errorf("vertex %d = %+v, expected %+v", k, actual, expected)
		}
	}
}

func TestProjectRangeReportsIndexOutOfRange(t *testing.T) {
	m := newMesh(mesh.Triangles, mgl32.Vec3{}, mgl32.Vec3{}, mgl32.Vec3{})
	m.Indices = []uint32{0, 1, 3}
	if _, ok := bindMesh(m, Object{}, nil).ProjectRange(0, 1); ok {
		t.Error("ok = true for index 3 of 3 vertices, expected false")
	}
}

func TestCullRemovesBackFacesAndOffscreenTriangles(t *testing.T) {
	m := newMesh(mesh.Triangles,
		mgl32.Vec3{10, 10}, mgl32.Vec3{20, 10}, mgl32.Vec3{10, 20}, // clockwise
		mgl32.Vec3{10, 10}, mgl32.Vec3{10, 20}, mgl32.Vec3{20, 10}, // counterclockwise
		mgl32.Vec3{200, 10}, mgl32.Vec3{220, 10}, mgl32.Vec3{200, 20}, // outside the viewport
	)
	for _, test := range []struct {
		name     string
		object   Object
		expected []layout.Ref
	}{
		{"no face culling", Object{}, []layout.Ref{layout.MakeRef(0), layout.MakeRef(1)}},
		{"clockwise", Object{CullSign: 1}, []layout.Ref{layout.MakeRef(1)}},
		{"counterclockwise", Object{CullSign: -1}, []layout.Ref{layout.MakeRef(0)}},
		{"clockwise, mirrored in z", Object{CullSign: 1, Model: mgl32.Scale3D(1, 1, -1)}, []layout.Ref{layout.MakeRef(0)}},
	} {
		s := bindMesh(m, test.object, nil)
		s.ProjectRange(0, 3)
		if visible, n := s.Cull(0, layout.MakeRect(viewport), 0); !slices.Equal(visible.Ref[:n], test.expected) {
			t.Errorf("%s: visible refs = %v, expected %v", test.name, visible.Ref[:n], test.expected)
		}
	}
}

func TestTessellateBoundsAndArea(t *testing.T) {
	orthographic := mgl32.Ortho(0, 100, 100, 0, 0, 1)
	for _, test := range []struct {
		name            string
		mesh            *mesh.Mesh
		object          Object
		projection      *mgl32.Mat4
		bounds          image.Rectangle
		area, tolerance float64
	}{
		{name: "point", mesh: newMesh(mesh.Points, mgl32.Vec3{10, 20}), object: Object{Width: 4}, bounds: image.Rect(8, 18, 12, 22), area: 16},
		{name: "line", mesh: newMesh(mesh.Lines, mgl32.Vec3{10, 20}, mgl32.Vec3{40, 20}), object: Object{Width: 2}, bounds: image.Rect(10, 19, 40, 21), area: 60},
		{name: "degenerate line", mesh: newMesh(mesh.Lines, mgl32.Vec3{10, 20}, mgl32.Vec3{10, 20})},
		{
			name: "right-angle join adds a quarter circle", object: Object{Width: 20},
			mesh:   newMesh(mesh.Lines, mgl32.Vec3{10, 20}, mgl32.Vec3{50, 20}, mgl32.Vec3{50, 20}, mgl32.Vec3{50, 60}),
			bounds: image.Rect(10, 10, 60, 60), area: 2*40*20 + math.Pi*10*10/4, tolerance: 1,
		},
		{
			name: "wireframe", object: Object{Wireframe: true},
			mesh:   newMesh(mesh.Triangles, mgl32.Vec3{10, 10}, mgl32.Vec3{40, 10}, mgl32.Vec3{10, 50}),
			bounds: image.Rect(9, 9, 41, 51), area: 30 + 40 + 50, tolerance: 0.25,
		},
		{
			name: "near plane bisects two edges", projection: &orthographic,
			mesh:   newMesh(mesh.Triangles, mgl32.Vec3{0, 0, -0.5}, mgl32.Vec3{40, 0, -0.5}, mgl32.Vec3{0, 40, 0.5}),
			bounds: image.Rect(0, 0, 40, 20), area: 600,
		},
		{
			name: "beyond the far plane", projection: &orthographic,
			mesh: newMesh(mesh.Triangles, mgl32.Vec3{0, 0, -2}, mgl32.Vec3{40, 0, -2}, mgl32.Vec3{0, 40, -2}),
		},
	} {
		bounds, area := tessellateAll(bindMesh(test.mesh, test.object, test.projection))
		if bounds != test.bounds || math.Abs(area-test.area) > test.tolerance {
			t.Errorf("%s: bounds = %v and area = %v, expected %v and %v", test.name, bounds, area, test.bounds, test.area)
		}
	}
}

func TestTessellateReportsNonFinitePosition(t *testing.T) {
	s := bindMesh(newMesh(mesh.Lines, mgl32.Vec3{}, mgl32.Vec3{float32(math.NaN())}), Object{}, nil)
	s.ProjectRange(0, 1)
	if subtriangles, finite := s.Tessellate(0, 0); finite || len(subtriangles) > 0 {
		t.Errorf("Tessellate = %v, %t, expected no subtriangles and false", subtriangles, finite)
	}
}

func TestClipTriangleToGuardBand(t *testing.T) {
	var view View
	view.SetPixels(viewport)
	view.CenterGuardBand(viewport, image.Point{})
	const low, high = 50*layout.Subpixels - layout.GuardBand, 50*layout.Subpixels + layout.GuardBand
	polygon := ClipTriangle(&view, &[3]mgl32.Vec3{{-1e6, -1e6}, {4e6, -1e6}, {-1e6, 4e6}}, nil)
	for _, p := range [][2]layout.Fixed{{low, low}, {high, low}, {high, high}, {low, high}} {
		if len(polygon) != 4 || !slices.ContainsFunc(polygon, func(v ScreenVertex) bool { return v.X == p[0] && v.Y == p[1] }) {
			t.Errorf("polygon = %v, expected 4 vertices including %v", polygon, p)
		}
	}
}
