package conformance

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

// forEachPermutation calls f with every permutation of a, b and c.
func forEachPermutation[T any](a, b, c T, f func([]T)) {
	for _, order := range [][]T{{a, b, c}, {a, c, b}, {b, a, c}, {b, c, a}, {c, a, b}, {c, b, a}} {
		f(order)
	}
}

func TestEveryBlendIsOrderedByDepth(t *testing.T) {
	const size = 192
	newBlendedQuad := func(blend raster.Blend, z float32, c color.RGBA) raster.Object {
		o := NewQuad(size, z, c)
		o.Blend = blend
		return o
	}
	for name, c := range map[string]struct {
		a, b, c  raster.Object
		expected color.RGBA
	}{
		"hidden Add":   {NewQuad(size, 1, HalfRed), newBlendedQuad(raster.BlendAdd, 3, Green), NewQuad(size, 2, Blue), color.RGBA{128, 0, 127, 255}},
		"hidden Src":   {NewQuad(size, 1, HalfRed), newBlendedQuad(raster.BlendSrc, 3, Green), NewQuad(size, 2, Blue), color.RGBA{128, 0, 127, 255}},
		"Add in front": {newBlendedQuad(raster.BlendAdd, 0, Red), NewQuad(size, 5, Blue), raster.Object{}, color.RGBA{255, 0, 255, 255}},
		"smoke":        {NewQuad(size, 5, Blue), NewQuad(size, 0, color.RGBA{A: 250}), newBlendedQuad(raster.BlendAdd, 3, Red), color.RGBA{5, 0, 5, 255}},
	} {
		forEachPermutation(c.a, c.b, c.c, func(objects []raster.Object) {
			for _, band := range []int{size, 50} {
				m := NewImage(size, size, Black)
				DrawInBands(t, m, NewScene(objects...), band)
				AssertEqualImages(t, name, m, NewImage(size, size, c.expected))
			}
		})
	}
}

func TestPickOmitsOccludedObjects(t *testing.T) {
	label := NewQuad(4, 9, color.RGBA{0, 100, 0, 100})
	label.NoDepthTest = true
	picks := Must(raster.Pick(t.Context(), image.Rect(0, 0, 4, 4), NewScene(NewQuad(4, 1, Red), label, NewQuad(4, 5, Blue))))
	if object, _, _ := picks.At(1, 2); object != 1 {
		t.Errorf("picked object %d, expected 1", object)
	}
}

func TestDepthIsIndependentOfVertexOrder(t *testing.T) {
	triangles := []raster.Triangle{{NewVertex(0, 0, 0.1, Red), NewVertex(16, 0, 0.7, Red), NewVertex(0, 16, 0.3, Red)}}
	for rng := NewRNG(1); len(triangles) < IterationCount(100); {
		tri := rng.Triangle(image.Rect(0, 0, 16, 16), 0, Red)
		for k := range tri { // Some have to be clipped.
			tri[k].Position = tri[k].Position.Mul([]float32{1, 1, 1e3}[len(triangles)%3])
			tri[k].Position[2] = rng.FloatIn(-1.5, 1.5)
		}
		triangles = append(triangles, tri)
	}
	perspective := mgl32.Perspective(2, 1, 0.1, 1).Mul4(mgl32.Scale3D(0.1, 0.1, 1))
	for i, tri := range triangles {
		for _, projection := range []mgl32.Mat4{{}, perspective} {
			forEachPermutation(tri[0], tri[1], tri[2], func(corners []raster.Vertex) {
				second := raster.Object{Mesh: &raster.Mesh{Vertices: slices.Clone(corners)}, Shader: raster.Solid(Blue)}
				m := NewImage(16, 16, Black)
				MustDraw(t, m, &raster.Scene{Projection: projection, Objects: []raster.Object{{Mesh: NewMesh(tri)}, second}})
				if countPixels(m, Red) != 0 || i == 0 && projection[0] == 0 && countPixels(m, Blue) != 120 {
					t.Fatalf("%s: %d pixels are red and %d blue, expected no red, and 120 blue in the first unprojected case", fmt.Sprint(corners), countPixels(m, Red), countPixels(m, Blue))
				}
			})
		}
	}
}

// The only effect of NoDepthWrite on a translucent object is to disable sorting by
// primitive.
func TestPrimitiveSortMatchesFragmentSort(t *testing.T) {
	r := image.Rect(0, 0, 100, 70)
	for seed := range IterationCount(40) {
		rng := NewRNG(seed)
		s := &raster.Scene{Samples: SampleCounts[rng.IntBelow(3)]}
		for range 1 + rng.IntBelow(4) {
			var list []raster.Triangle
			alpha, tilt := []uint8{255, 60, 200}[rng.IntBelow(3)], []float32{0, 1e-6, 0.3, 30}[rng.IntBelow(4)]
			for range 1 + rng.IntBelow(1500)/(1+rng.IntBelow(9)) {
				x, y, size := rng.FloatIn(-20, 100), rng.FloatIn(-20, 70), rng.FloatIn(5, 70)
				quad := NewRectangle(x, y, x+size, y+size, float32(rng.IntBelow(200)), rng.Color(alpha))
				quad[0][1].Position[2] += rng.FloatIn(-tilt, tilt)
				quad[1][2].Position[2] += rng.FloatIn(-tilt, tilt)
				list = append(list, quad...)
			}
			o := raster.Object{Mesh: NewMesh(list...), Shader: []raster.Shader{nil, CustomVertexColors}[rng.IntBelow(2)], NoDepthTest: rng.OneIn(9)}
			if alpha < 255 && rng.OneIn(3) {
				o.Blend = raster.BlendAdd
			}
			s.Objects = append(s.Objects, o)
		}
		actual, expected := NewImageIn(r, Black), NewImageIn(r, Black)
		MustDraw(t, actual, s)
		for i, o := range s.Objects {
			s.Objects[i].NoDepthWrite = o.Mesh.Vertices[0].Color.A < 255
		}
		MustDraw(t, expected, s)
		AssertEqualImages(t, fmt.Sprint("seed ", seed), actual, expected)
	}
}

// This many layers in one block are sorted in Go, and blended in several kernel calls.
func TestLargeLayerStackAgainstOracle(t *testing.T) {
	rng, r := NewRNG(1), image.Rect(0, 0, 3, 2)
	var list []raster.Triangle
	for range 9000 {
		z, c := float32(rng.IntBelow(3000)), rng.Color(uint8(1+rng.IntBelow(9)))
		list = append(list, raster.Triangle{NewVertex(-1, -1, z, c), NewVertex(rng.FloatIn(3, 9), -1, z, c), NewVertex(-1, 9, z, c)})
	}
	translucent, label := raster.Object{Mesh: NewMesh(list...), NoDepthWrite: true}, NewQuad(1, 0, HalfRed)
	label.NoDepthTest = true
	checkAgainstOracle(t, r, NewScene(NewQuad(2, 2000, Blue), translucent, label))
}

func TestIntersectingTranslucentQuads(t *testing.T) {
	sloped, flat := NewRectangle(0, 0, 8, 1, 0, HalfRed), NewRectangle(0, 0, 8, 1, 4.5, color.RGBA{0, 0, 128, 128})
	sloped[0][2].Position[2], sloped[1][1].Position[2], sloped[1][2].Position[2] = 8, 8, 8
	for _, list := range [][]raster.Triangle{append(sloped, flat...), append(flat, sloped...)} {
		m := NewImage(8, 1, Black)
		MustFill(t, Must(raster.NewFramebuffer(m, 4)), list...)
		AssertPixel(t, m, 3, 0, color.RGBA{128, 0, 64, 255}, 0)
		AssertPixel(t, m, 4, 0, color.RGBA{96, 0, 96, 255}, 0)
		AssertPixel(t, m, 5, 0, color.RGBA{64, 0, 128, 255}, 0)
	}
}

func TestNoDepthTestPreservesTranslucentSortOrder(t *testing.T) {
	marker := NewQuad(1, 0, Green)
	marker.NoDepthTest = true
	m := NewImage(2, 1, Black)
	MustDraw(t, m, NewScene(NewQuad(2, 1, HalfRed), marker, NewQuad(2, 5, Blue)))
	AssertPixel(t, m, 0, 0, Green, 0)
	AssertPixel(t, m, 1, 0, color.RGBA{128, 0, 127, 255}, 0)
}
