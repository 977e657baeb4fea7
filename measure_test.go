package raster_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

func newPlanes(r image.Rectangle, n int) (list []*raster.Plane) {
	for range n {
		list = append(list, raster.NewPlane(r))
	}
	return list
}

func isNaN(x float32) bool { return math.IsNaN(float64(x)) }

var identityShader = raster.ShaderFunc(raster.InputTriangle|raster.InputPixel, func(f raster.Fragment) mgl32.Vec4 {
	return mgl32.Vec4{float32(f.Object), float32(f.Triangle), float32(f.X), float32(f.Y)}
})

func TestMeasureAgreesWithPick(t *testing.T) {
	r := image.Rect(-9, 4, 141, 104)
	for seed := range IterationCount(40) {
		scene := NewRNG(seed).SceneOfKind(seed%4, r, 40)
		out := newPlanes(r, 4)
		picks := Must(raster.Measure(t.Context(), scene, raster.Output{Shader: identityShader, Planes: out}))
		AssertEqualPicks(t, fmt.Sprint("seed ", seed), r, picks, Must(raster.Pick(t.Context(), r, scene)))
		ForEachPixel(r, func(x, y int) {
			object, triangle, ok := picks.At(x, y)
			for k, expected := range []int{object, triangle, x, y} {
				if actual := out[k].At(x, y); ok && actual != float32(expected) || !ok && !isNaN(actual) {
					t.Fatalf("seed %d: plane %d at (%d,%d) is %v, expected the value for object %d, triangle %d", seed, k, x, y, actual, object, triangle)
				}
			}
		})
	}
}

func TestMeasureReturnsWorldPositions(t *testing.T) {
	r := image.Rect(0, 0, 130, 90)
	scene := NewScene(raster.Object{Mesh: newCube(), Model: mgl32.Scale3D(500, 500, 500)})
	scene.View, scene.Projection = raster.Camera{}.Fit(raster.Box{Min: mgl32.Vec3{-500, -500, -500}, Max: mgl32.Vec3{500, 500, 500}}, r.Size())
	position := raster.ShaderFunc(raster.InputPosition|raster.InputDepth, func(f raster.Fragment) mgl32.Vec4 { return f.Position.Vec4(f.Depth) })
	depth := Must(raster.NewDepthBuffer(r))
	Must(depth.Draw(t.Context(), scene))
	drawn := NewImageIn(r, Black)
	MustDraw(t, drawn, scene)

	var first []uint32
	ForEachISA(func(isa kernel.ISA) {
		positions, colors, visibleCount := newPlanes(r, 4), newPlanes(r, 1), 0
		Must(raster.Measure(t.Context(), scene, raster.Output{Shader: position, Planes: positions}, raster.Output{Planes: colors}))
		ForEachPixel(r, func(x, y int) {
			if math.IsInf(float64(depth.At(x, y)), 1) {
				return
			}
			visibleCount++
			farthest := max(mgl32.Abs(positions[0].At(x, y)), mgl32.Abs(positions[1].At(x, y)), mgl32.Abs(positions[2].At(x, y)))
			if !(mgl32.Abs(farthest-500) < 0.01) || positions[3].At(x, y) != depth.At(x, y) {
				t.Fatalf("(%d,%d) is %v from the center, at depth %v, expected 500 and %v", x, y, farthest, positions[3].At(x, y), depth.At(x, y))
			}
			if red := 255 * colors[0].At(x, y); !(mgl32.Abs(red-float32(drawn.RGBAAt(x, y).R)) <= 0.501) {
				t.Fatalf("the red of the object's shader at (%d,%d) is %v, expected that of the drawn color %v", x, y, red, drawn.RGBAAt(x, y))
			}
		})
		var bits []uint32
		for _, p := range append(positions, colors...) {
			for _, v := range p.Pix {
				bits = append(bits, math.Float32bits(v))
			}
		}
		if first == nil {
			first = bits
		}
		if visibleCount < 1000 {
			t.Errorf("%v: %d pixels are visible, expected at least 1000", isa, visibleCount)
		}
		AssertEqualSlices(t, isa.String(), bits, first)
	})
}

// oddColumns discards every other column.
type oddColumns struct{}

func (oddColumns) Inputs() raster.Inputs { return raster.InputPixel }

func (oddColumns) Shade(f *raster.Fragments) {
	for i, x := range f.X {
		if f.Color[0][i] = -7; x%2 == 0 {
			f.Discard(i)
		}
	}
}

func TestMeasureDiscardAffectsOnlyItsOutput(t *testing.T) {
	r := image.Rect(0, 0, 70, 9)
	// The plane is the left part of a wider one, whose last column must not be modified.
	discarded, complete := &raster.Plane{Pix: make([]float32, 71*9), Stride: 71, Rect: r}, newPlanes(r, 1)
	Must(raster.Measure(t.Context(), NewScene(NewQuad(99, 0, Red)), raster.Output{Shader: oddColumns{}, Planes: []*raster.Plane{discarded}}, raster.Output{Planes: complete}))
	ForEachPixel(r, func(x, y int) {
		if actual := discarded.At(x, y); isNaN(actual) != (x%2 == 0) || x%2 == 1 && actual != -7 || complete[0].At(x, y) != 1 || discarded.Pix[71*y+70] != 0 {
			t.Fatalf("(%d,%d) has %v and %v, expected NaN or -7, and 1", x, y, actual, complete[0].At(x, y))
		}
	})
}

func TestMeasureRejectsInvalidOutputs(t *testing.T) {
	r := image.Rect(0, 0, 8, 8)
	valid := newPlanes(r, 1)
	for expected, outputs := range map[string][]raster.Output{
		"no Output":    nil,
		"has 0 Planes": {{Planes: valid}, {}},
		"has 5 Planes": {{Planes: newPlanes(r, 5)}},
		"is nil":       {{Planes: []*raster.Plane{nil}}},
		"must be":      {{Planes: valid}, {Planes: newPlanes(r.Inset(1), 1)}},
		"do not fill":  {{Planes: []*raster.Plane{valid[0], {Pix: make([]float32, 63), Stride: 8, Rect: r}}}},
		"output 1":     {{Planes: valid}, {Planes: valid, Shader: raster.ShaderFunc(0, nil)}},
	} {
		if _, err := raster.Measure(t.Context(), NewScene(NewQuad(4, 0, Red)), outputs...); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected one that contains %q", err, expected)
		}
	}
	if slices.ContainsFunc(valid[0].Pix, func(v float32) bool { return v != 0 }) {
		t.Errorf("the valid plane is %v after the errors, expected zeros", valid[0].Pix)
	}
	Must(raster.Measure(t.Context(), NewScene(NewQuad(4, 0, Red)), raster.Output{Planes: newPlanes(image.Rect(0, 0, 0, 5), 1)}))
}

func TestPick(t *testing.T) {
	q, none := NewRectangle(0, 0, 8, 8, 0, color.RGBA{}), raster.Triangle{}
	partlyTransparent := NewQuad(8, -1, Red)
	partlyTransparent.Shader = raster.ShaderFunc(raster.InputPixel, func(f raster.Fragment) mgl32.Vec4 {
		return mgl32.Vec4{0, 0, 0, float32(f.X/7) / 2} // translucent in the last column only
	})
	s := NewScene(raster.Object{}, raster.Object{Mesh: NewMesh(none, q[0], none, q[1])}, partlyTransparent)
	s.Samples = 4
	p := Must(raster.Pick(t.Context(), image.Rect(-1, 0, 9, 8), s))
	ForEachPixel(image.Rect(-2, 0, 9, 8), func(x, y int) {
		object, triangle, ok := p.At(x, y)
		var isCorrect bool
		switch {
		case x < 0 || x == 8:
			isCorrect = !ok
		case x == 7:
			isCorrect = ok && object == 2
		default:
			isCorrect = ok && object == 1 && (triangle == 1 && x <= y || triangle == 3 && x >= y)
		}
		if !isCorrect {
			t.Errorf("the pick at (%d,%d) is object %d, triangle %d, ok %v, expected object 1 for x in [0, 7), 2 for x = 7, and otherwise none", x, y, object, triangle, ok)
		}
	})
}

func TestPickOnePixel(t *testing.T) {
	s := NewFeatureScene(4)
	all := Must(raster.Pick(t.Context(), s.Viewport, s))
	seen := map[int]bool{}
	for rng := NewRNG(1); len(seen) < 4; {
		x, y := s.Viewport.Min.X+rng.IntBelow(s.Viewport.Dx()), s.Viewport.Min.Y+rng.IntBelow(s.Viewport.Dy())
		object, triangle, _ := Must(raster.Pick(t.Context(), image.Rect(x, y, x+1, y+1), s)).At(x, y)
		if o, tri, _ := all.At(x, y); o != object || tri != triangle {
			t.Fatalf("(%d,%d) is object %d, triangle %d in a one-pixel pick, expected %d and %d", x, y, object, triangle, o, tri)
		}
		seen[object] = true
	}
}
