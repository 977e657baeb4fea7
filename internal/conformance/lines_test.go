package conformance

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/shapes"
)

import . "github.com/raster/raster/internal/rastertest"

func newStrokeObject(p raster.Primitive, width float32, ends ...float32) raster.Object {
	m := &raster.Mesh{Primitive: p}
	for i := 0; i < len(ends); i += 2 {
		m.Vertices = append(m.Vertices, NewVertex(ends[i], ends[i+1], 0, HalfRed))
	}
	return raster.Object{Mesh: m, Width: width}
}

func TestLinesAndPointsAreRectangles(t *testing.T) {
	for i, c := range []struct {
		object   raster.Object
		expected []raster.Triangle
	}{
		{newStrokeObject(raster.Lines, 0, 2, 5.5, 9, 5.5), NewRectangle(2, 5, 9, 6, 0, HalfRed)},
		{newStrokeObject(raster.Lines, 2.5, 4, 12, 4, 1), NewRectangle(2.75, 1, 5.25, 12, 0, HalfRed)},
		{newStrokeObject(raster.Lines, 6, 10, 8, 1e20, 8), NewRectangle(10, 5, 16, 11, 0, HalfRed)}, // with no cap at the left
		{newStrokeObject(raster.Lines, 3, 3, 3, 3, 3, NaN, 0, 5, 5), nil},
		{newStrokeObject(raster.Points, 0, 3.5, 4.5), NewRectangle(3, 4, 4, 5, 0, HalfRed)},
		{newStrokeObject(raster.Points, 5, -1, 8, Inf, 3), NewRectangle(0, 5.5, 1.5, 10.5, 0, HalfRed)},
	} {
		for _, samples := range []int{1, 16} {
			actual, expected := NewImage(16, 16, Black), NewImage(16, 16, Black)
			MustDraw(t, actual, &raster.Scene{Samples: samples, Objects: []raster.Object{c.object}})
			MustFill(t, Must(raster.NewFramebuffer(expected, samples)), c.expected...)
			AssertEqualImages(t, fmt.Sprint("case ", i), actual, expected)
		}
	}
}

// A kernel tessellates runs of lines and points, and Go code tessellates single ones.
func TestBatchedStrokesMatchSeparateStrokes(t *testing.T) {
	r := image.Rect(0, 0, 100, 70)
	for seed := range IterationCount(20) {
		rng := NewRNG(seed)
		batched := raster.Object{
			Mesh:  &raster.Mesh{Primitive: []raster.Primitive{raster.Lines, raster.Points}[seed%2]},
			Width: []float32{0, 0.3, 1, 4.5}[rng.IntBelow(4)], Model: ScaleTranslate(1, float32(1-2*rng.IntBelow(2)), 1, 0, 35, 0),
		}
		var separate []raster.Object
		for range 60 {
			o, corners := batched, rng.Triangle(r.Sub(image.Pt(0, 35)), 0, Red)
			corners[1].Color, corners[1].Position[2] = rng.Color(255), rng.FloatIn(-1, 1)
			o.Mesh = &raster.Mesh{Primitive: o.Mesh.Primitive, Vertices: corners[:2]}
			separate, batched.Mesh.Vertices = append(separate, o), append(batched.Mesh.Vertices, corners[:2]...)
		}
		ForEachISA(func(isa kernel.ISA) {
			actual, expected := NewImageIn(r, Black), NewImageIn(r, Black)
			MustDraw(t, actual, &raster.Scene{Samples: 4, Objects: []raster.Object{batched}})
			MustDraw(t, expected, &raster.Scene{Samples: 4, Objects: separate})
			AssertEqualImages(t, fmt.Sprint(isa, ", seed ", seed), actual, expected)
		})
	}
}

func TestWireframeOverItsSolid(t *testing.T) {
	// On a convex solid, the visible edges are those of the front faces.
	for _, mesh := range []*raster.Mesh{shapes.NewSphere(12, 6), shapes.NewCube()} {
		for _, width := range []float32{1, 3} {
			wire := raster.Object{Mesh: mesh, Shader: raster.Solid(White), Wireframe: true, Width: width, Cull: raster.CullBack}
			s := &raster.Scene{Samples: 4, Objects: []raster.Object{wire}}
			actual, expected := NewImage(300, 300, Black), NewImage(300, 300, Black)
			s.View, s.Projection = raster.Camera{}.Fit(mesh.Bounds(), actual.Rect.Size())
			MustDraw(t, expected, s)
			s.Objects = append(s.Objects, raster.Object{Mesh: mesh, Shader: raster.Solid(Black)})
			MustDraw(t, actual, s)
			drawn, _ := CountDifferences(expected, NewImage(300, 300, Black), 0)
			if n, p := CountDifferences(actual, expected, 0); drawn < 1000 || n*200 > drawn {
				t.Errorf("width %v: %d of %d pixels are hidden, such as %v, expected at most 0.5%% of at least 1000", width, n, drawn, p)
			}
		}
	}
}

func TestWireframeIsOccluded(t *testing.T) {
	wire := raster.Object{Mesh: shapes.NewCube(), Shader: raster.Solid(White), Wireframe: true, Width: 3}
	wall := raster.Object{Mesh: NewMesh(NewRectangle(-9, -9, 9, 9, 1.2, Black)...)}
	for _, angle := range []float32{0, 0.001, 0.01, 0.05} { // Four faces are edge-on, or nearly.
		m := NewImage(100, 100, Black)
		wire.Model = mgl32.HomogRotate3D(angle, mgl32.Vec3{0.6, 0.8, 0})
		MustDraw(t, m, &raster.Scene{Projection: mgl32.Ortho(-2, 2, -2, 2, -3, 3), Objects: []raster.Object{wire, wall}})
		AssertAllPixels(t, m, Black)
	}
}

// newPolyline returns white lines from each point to the next.
func newPolyline(width float32, points ...mgl32.Vec2) raster.Object {
	m := &raster.Mesh{Primitive: raster.Lines}
	for i, p := range points {
		m.Vertices = append(m.Vertices, NewVertex(p[0], p[1], 0, White))
		if i > 0 {
			m.Indices = append(m.Indices, uint32(i-1), uint32(i))
		}
	}
	return raster.Object{Mesh: m, Width: width}
}

func countPixels(m *image.RGBA, c color.RGBA) int {
	differentCount, _ := CountDifferences(m, NewImageIn(m.Rect, c), 0)
	return m.Rect.Dx()*m.Rect.Dy() - differentCount
}

func TestSubdividedLineHasNoGaps(t *testing.T) {
	from, to := mgl32.Vec2{10, 10}, mgl32.Vec2{110, 71}
	for _, width := range []float32{1, 1.5, 4, 15} {
		expected := NewImage(128, 96, Black)
		MustDraw(t, expected, NewScene(newPolyline(width, from, to)))
		for _, segmentCount := range []int{2, 100, 10000, 100 * IterationCount(1000)} {
			var points []mgl32.Vec2
			for i := range segmentCount + 1 {
				points = append(points, from.Add(to.Sub(from).Mul(float32(i)/float32(segmentCount))))
			}
			actual := NewImage(128, 96, Black)
			MustDraw(t, actual, NewScene(newPolyline(width, points...)))
			// A pixel center within rounding error of the outline may be covered or not.
			if n, p := CountDifferences(actual, expected, 0); n > 3 {
				t.Errorf("width %v in %d segments: %d pixels differ, such as %v, expected at most 3", width, segmentCount, n, p)
			}
		}
	}
}

// assertStroke checks that m is white within half a width of the path, and only
// there. It skips pixels nearest to the endpoints of an open path.
func assertStroke(t *testing.T, m *image.RGBA, width float32, path []mgl32.Vec2) {
	t.Helper()
	ForEachPixel(m.Rect, func(x, y int) {
		p, minDistance := mgl32.Vec2{float32(x) + 0.5, float32(y) + 0.5}, Inf
		for i, a := range path[:len(path)-1] {
			dx, dy, px, py := path[i+1][0]-a[0], path[i+1][1]-a[1], p[0]-a[0], p[1]-a[1]
			if squaredLength := dx*dx + dy*dy; squaredLength > 0 {
				fraction := mgl32.Clamp((px*dx+py*dy)/squaredLength, 0, 1)
				px, py = px-fraction*dx, py-fraction*dy
				minDistance = min(minDistance, float32(math.Sqrt(float64(px*px+py*py))))
			}
		}
		first, last := path[0], path[len(path)-1]
		if first != last && min(p.Sub(first).Len(), p.Sub(last).Len()) < minDistance+0.01 {
			return
		}
		if drawn := m.RGBAAt(x, y) == White; drawn && minDistance > width/2+0.02 || !drawn && minDistance < width/2-0.1 {
			t.Fatalf("width %v: (%d,%d) is %v from the path, and drawn is %v, expected %v", width, x, y, minDistance, drawn, !drawn)
		}
	})
}

func TestJoinsAreRound(t *testing.T) {
	for seed := range IterationCount(30) {
		rng := NewRNG(seed)
		width := []float32{1, 2.5, 4, 30}[rng.IntBelow(4)]
		var path []mgl32.Vec2
		for x := range 60 {
			path = append(path, mgl32.Vec2{20 + float32(x), rng.FloatIn(30, 30+float32(1+seed))})
			if rng.OneIn(9) {
				path = append(path, path[rng.IntBelow(2)*x/2+x/2]) // a zero-length segment, or one to an earlier point
			}
		}
		if width > 1 && rng.OneIn(2) {
			path = append(path, path[0])
		}
		o := newPolyline(width, path...)
		if width > 1 && rng.OneIn(2) { // Wide lines may be in any order and direction.
			lines := slices.Collect(slices.Chunk(o.Mesh.Indices, 2))
			rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			for _, line := range lines[:len(lines)/2] {
				slices.Reverse(line)
			}
			o.Mesh.Indices = slices.Concat(lines...)
		}
		m := NewImage(100, 80, Black)
		MustDraw(t, m, NewScene(o))
		assertStroke(t, m, width, path)
	}
}

func TestThickWireframeHasNoNotch(t *testing.T) {
	a, b, c := mgl32.Vec2{20, 22}, mgl32.Vec2{90, 31}, mgl32.Vec2{33, 60}
	for _, width := range []float32{2, 9, 31} {
		for _, tri := range []raster.Triangle{raster.NewTriangle(a, b, c, White), raster.NewTriangle(a, c, b, White)} {
			m := NewImage(120, 90, Black)
			MustDraw(t, m, NewScene(raster.Object{Mesh: NewMesh(tri), Wireframe: true, Width: width}))
			assertStroke(t, m, width, []mgl32.Vec2{a, b, c, a})
		}
	}
}

func TestJoinIsBlendedOnce(t *testing.T) {
	m := NewImage(40, 40, Black)
	MustDraw(t, m, NewScene(newStrokeObject(raster.Lines, 16, 0, 20, 20, 20, 20, 20, 20, 40)))
	ForEachPixel(image.Rect(20, 15, 25, 20), func(x, y int) { AssertPixel(t, m, x, y, color.RGBA{128, 0, 0, 255}, 0) })
}

// A face in the plane z = 0, with lines and points in it, is viewed at random angles.
func TestCoplanarStrokesAreFullyVisible(t *testing.T) {
	ends := []float32{-0.8, -0.3, 0.7, 0.2, 0.1, -0.7, -0.2, 0.8}
	faces := map[string]*raster.Mesh{"one quad": NewMesh(NewRectangle(-9, -9, 9, 9, 0, Black)...), "a fine grid": NewRNG(1).JitteredGrid(100, 0.04, Black)}
	for seed := range IterationCount(60) {
		rng := NewRNG(seed)
		tilt := mgl32.HomogRotate3D(rng.FloatIn(0, 1.5)*float32(min(rng.IntBelow(6), 1)), mgl32.Vec3{rng.FloatIn(-1, 1), 1, 0}.Normalize())
		s := &raster.Scene{Samples: SampleCounts[rng.IntBelow(3)], View: mgl32.Translate3D(0, 0, -3)}
		switch rng.IntBelow(3) {
		case 0:
			s.Projection = mgl32.Perspective(0.8, 1, 0.5, 20)
		case 1:
			s.Projection = mgl32.Ortho(-1, 1, -1, 1, 0.5, 20)
		default: // in pixels, with depths of any scale
			scale := float32(math.Pow(10, float64(rng.IntBelow(7)-3)))
			s.View, tilt = mgl32.Mat4{}, ScaleTranslate(45, 45, 0, 50, 50, 0)
			tilt[2], tilt[6] = rng.FloatIn(-scale, scale), scale
		}
		strokes := newStrokeObject([]raster.Primitive{raster.Lines, raster.Points}[rng.IntBelow(2)], []float32{1, 2, 7}[rng.IntBelow(3)], ends...)
		strokes.Model, strokes.Shader = tilt, raster.Solid([]color.RGBA{White, HalfRed}[rng.IntBelow(2)])
		expected := NewImage(100, 100, Black)
		s.Objects = []raster.Object{strokes}
		MustDraw(t, expected, s)

		for name, mesh := range faces {
			face := raster.Object{Mesh: mesh, Model: tilt}
			for _, s.Objects = range [][]raster.Object{{face, strokes}, {strokes, face}} {
				actual := NewImage(100, 100, Black)
				DrawInBands(t, actual, s, 37+seed)
				AssertEqualImages(t, fmt.Sprintf("seed %d, %s", seed, name), actual, expected)
			}
		}
	}
}

func TestLineBehindFaceIsOccluded(t *testing.T) {
	ramp := NewRectangle(0, 0, 40, 40, 0, Black)
	for i := range ramp {
		for k := range ramp[i] {
			ramp[i][k].Position[2] = ramp[i][k].Position[1] / 100
		}
	}
	for z, face := range map[float32][]raster.Triangle{0.25: ramp, 0: NewRectangle(0, 0, 40, 40, 0, Black), 1e-6: NewRectangle(0, 0, 40, 40, 0, Black)} {
		line := newStrokeObject(raster.Lines, 4, 5, 20, 35, 20)
		line.Model = mgl32.Translate3D(0, 0, z)
		m := NewImage(40, 40, Black)
		MustDraw(t, m, NewScene(line, raster.Object{Mesh: NewMesh(face...)}))
		AssertAllPixels(t, m, Black)
	}
}
