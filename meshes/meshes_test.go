package meshes_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/meshes"
)

var testBox = raster.Box{Min: mgl32.Vec3{-1, 2, 3}, Max: mgl32.Vec3{0.1, 4, 7}}

func mustBuild(m *raster.Mesh, err error) *raster.Mesh {
	if err != nil {
		panic(err)
	}
	return m
}

// collectSegments returns the lines of m, each with its endpoints in a fixed order, and their number.
func collectSegments(m *raster.Mesh) map[[2]mgl32.Vec3]int {
	segments := map[[2]mgl32.Vec3]int{}
	for line := range slices.Chunk(m.Indices, 2) {
		a, b := m.Vertices[line[0]].Position, m.Vertices[line[1]].Position
		if slices.Compare(a[:], b[:]) > 0 {
			a, b = b, a
		}
		segments[[2]mgl32.Vec3{a, b}]++
	}
	return segments
}

// computeVolume returns the signed volume of m, which is positive if its faces point outward.
func computeVolume(m *raster.Mesh) (volume float64) {
	for face := range slices.Chunk(m.Indices, 3) {
		volume += float64(m.Vertices[face[0]].Position.Dot(m.Vertices[face[1]].Position.Cross(m.Vertices[face[2]].Position))) / 6
	}
	return volume
}

func TestShapesHaveTheirBoundsAndVolume(t *testing.T) {
	for name, c := range map[string]struct {
		mesh   *raster.Mesh
		bounds raster.Box
		volume float64
	}{
		"box":    {mustBuild(meshes.NewBox(testBox)), testBox, 1.1 * 2 * 4},
		"sphere": {mustBuild(meshes.NewSphere(mgl32.Vec3{1, 2, 3}, 2, 0)), raster.Box{Min: mgl32.Vec3{-1, 0, 1}, Max: mgl32.Vec3{3, 4, 5}}, 4 * math.Pi * 8 / 3},
	} {
		if actual := c.mesh.Bounds(); actual != c.bounds {
			t.Errorf("%s: bounds %v, expected %v", name, actual, c.bounds)
		}
		if actual := computeVolume(c.mesh); math.Abs(actual/c.volume-1) > 0.01 {
			t.Errorf("%s: volume %v, expected %v", name, actual, c.volume)
		}
	}
}

func TestEdgesOfBoxAreItsOutline(t *testing.T) {
	box := mustBuild(meshes.NewBox(testBox))
	unindexed, mixedWinding, twoSided := &raster.Mesh{}, &raster.Mesh{Vertices: box.Vertices, Indices: slices.Clone(box.Indices)}, *box
	for _, index := range box.Indices {
		unindexed.Vertices = append(unindexed.Vertices, box.Vertices[index])
	}
	slices.Reverse(mixedWinding.Indices[:9])
	twoSided.Indices = slices.Concat(box.Indices, box.Indices)
	slices.Reverse(twoSided.Indices[:len(box.Indices)])
	expected := collectSegments(mustBuild(meshes.NewBoxOutline(testBox)))
	for name, m := range map[string]*raster.Mesh{"indexed": box, "unindexed": unindexed, "mixed winding": mixedWinding, "two-sided": &twoSided} {
		lines := mustBuild(meshes.ExtractEdges(t.Context(), m, 0.5))
		if lines.Len() != 12 || lines.Primitive != raster.Lines {
			t.Errorf("%s: %d %v, expected 12 Lines", name, lines.Len(), lines.Primitive)
		}
		for segment := range collectSegments(lines) {
			if expected[segment] != 1 {
				t.Errorf("%s: a line is %v, expected one of the outline", name, segment)
			}
		}
	}
}

// newFan returns one triangle for each of apexes. They share an edge on the x axis.
func newFan(apexes ...mgl32.Vec3) *raster.Mesh {
	m := &raster.Mesh{}
	for _, apex := range apexes {
		m.Vertices = append(m.Vertices, raster.Vertex{}, raster.Vertex{Position: mgl32.Vec3{1, 0, 0}}, raster.Vertex{Position: apex})
	}
	return m
}

func TestEdgeCounts(t *testing.T) {
	positiveY, negativeY := mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, -1, 0}
	box := mustBuild(meshes.NewBox(testBox))
	for name, c := range map[string]struct {
		mesh     *raster.Mesh
		crease   float32
		expected int
	}{
		"a sphere with a seam and poles":     {mustBuild(meshes.NewSphere(mgl32.Vec3{}, 1, 0)), 0.5, 0},
		"a knot in many tasks":               {shapes.NewKnot(1000, 20), 0.5, 0},
		"the ridges of a square tube":        {shapes.NewKnot(3000, 4), 1, 4 * 3000},
		"a box below the crease":             {box, 1.6, 0},
		"coplanar faces":                     {box, 0, 12},
		"the boundary of an open box":        {&raster.Mesh{Vertices: box.Vertices, Indices: box.Indices[6:]}, math.Pi, 4},
		"a non-manifold edge":                {newFan(positiveY, negativeY, mgl32.Vec3{0, 1, 0.2}), 1, 1 + 6},
		"a two-sided sheet":                  {&raster.Mesh{Vertices: box.Vertices, Indices: []uint32{0, 1, 2, 2, 1, 3, 2, 1, 0, 3, 1, 2}}, 1, 4},
		"a crease after a face without area": {newFan(mgl32.Vec3{2, 0, 0}, positiveY, mgl32.Vec3{0, 0, 1}), 1, 1 + 4},
		"a non-finite neighbor":              {newFan(positiveY, mgl32.Vec3{float32(math.NaN())}), 1, 3},
		"a few faces of many vertices":       {&raster.Mesh{Vertices: box.Vertices, Indices: box.Indices[6:18]}, 1, 7},
		"no triangles":                       {&raster.Mesh{}, 1, 0},
	} {
		if actual := mustBuild(meshes.ExtractEdges(t.Context(), c.mesh, c.crease)).Len(); actual != c.expected {
			t.Errorf("%s: %d edges, expected %d", name, actual, c.expected)
		}
	}
}

func TestErrors(t *testing.T) {
	ctx, box, nan := t.Context(), mustBuild(meshes.NewBox(testBox)), float32(math.NaN())
	extractError := func(_ *raster.Mesh, err error) error { return err }
	for expected, err := range map[string]error{
		"box {[0 0 0] [0 0 0]}": extractError(meshes.NewBox(raster.Box{})),
		"box {[NaN":             extractError(meshes.NewBoxOutline(raster.Box{Min: mgl32.Vec3{nan}})),
		"center [NaN":           extractError(meshes.NewSphere(mgl32.Vec3{nan}, 1, 0)),
		"radius -1":             extractError(meshes.NewSphere(mgl32.Vec3{}, -1, 0)),
		"segmentCount 2":        extractError(meshes.NewSphere(mgl32.Vec3{}, 1, 2)),
		"is nil":                extractError(meshes.ExtractEdges(ctx, nil, 1)),
		"crease 30":             extractError(meshes.ExtractEdges(ctx, box, 30)),
		"Primitive Points":      extractError(meshes.ExtractEdges(ctx, &raster.Mesh{Primitive: raster.Points}, 1)),
		"corner count 4":        extractError(meshes.ExtractEdges(ctx, &raster.Mesh{Vertices: box.Vertices[:4]}, 1)),
		"Indices[2] is 99":      extractError(meshes.ExtractEdges(ctx, &raster.Mesh{Vertices: box.Vertices, Indices: []uint32{0, 1, 99}}, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected one with %q", err, expected)
		}
	}
	canceled, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := meshes.ExtractEdges(canceled, box, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
}

// BenchmarkMillionTriangles compares ExtractEdges with SmoothNormals, which also needs adjacency.
func BenchmarkMillionTriangles(b *testing.B) {
	knot := shapes.NewKnot(5000, 100)
	unindexed := &raster.Mesh{}
	for _, index := range knot.Indices {
		unindexed.Vertices = append(unindexed.Vertices, knot.Vertices[index])
	}
	for name, m := range map[string]*raster.Mesh{"indexed": knot, "unindexed": unindexed} {
		b.Run(name+"/ExtractEdges", func(b *testing.B) {
			for b.Loop() {
				mustBuild(meshes.ExtractEdges(b.Context(), m, 0.5))
			}
		})
		b.Run(name+"/SmoothNormals", func(b *testing.B) {
			for b.Loop() {
				m.SmoothNormals(0.5)
			}
		})
	}
}
