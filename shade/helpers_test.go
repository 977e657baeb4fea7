package shade_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

const imageSize = 64 // the width and the height of the test images

// newQuadScene returns a scene of one quad that fills the image, with UVs from 0 to 1.
func newQuadScene() *raster.Scene {
	corner := func(u, v float32) raster.Vertex {
		return raster.Vertex{Position: mgl32.Vec3{imageSize * u, imageSize * v}, UV: mgl32.Vec2{u, v}, Color: color.RGBA{200, 100, 50, 255}}
	}
	mesh := &raster.Mesh{Vertices: []raster.Vertex{corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)}, Indices: []uint32{0, 1, 2, 0, 2, 3}}
	return &raster.Scene{Objects: []raster.Object{{Mesh: mesh}}}
}

// newPerspectiveScene returns a scene of a mesh in perspective.
func newPerspectiveScene(mesh *raster.Mesh) *raster.Scene {
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: mesh}}}
	scene.View, scene.Projection = raster.Camera{FieldOfView: 1}.Fit(mesh.Bounds(), image.Pt(imageSize, imageSize))
	return scene
}

func newKnotScene() *raster.Scene { return newPerspectiveScene(shapes.NewKnot(60, 10)) }

// applyShader returns a copy of a scene whose objects all have one shader.
func applyShader(scene *raster.Scene, s raster.Shader) *raster.Scene {
	copied := *scene
	copied.Objects = nil
	for _, o := range scene.Objects {
		o.Shader = s
		copied.Objects = append(copied.Objects, o)
	}
	return &copied
}

func drawImage(t testing.TB, scene *raster.Scene, s raster.Shader) *image.RGBA {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, imageSize, imageSize))
	if _, err := raster.Draw(t.Context(), img, applyShader(scene, s)); err != nil {
		t.Fatal(err)
	}
	return img
}

// A recorder stores the unclamped output of its shader at each pixel.
type recorder struct {
	raster.Shader
	pixels map[image.Point]mgl32.Vec4
}

func (r recorder) Inputs() raster.Inputs { return r.Shader.Inputs() | raster.InputPixel }
func (recorder) Opaque() bool            { return true }

func (r recorder) Shade(f *raster.Fragments) {
	r.Shader.Shade(f)
	for i := range f.Len {
		r.pixels[image.Pt(int(f.X[i]), int(f.Y[i]))] = mgl32.Vec4{f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i]}
		f.Color[3][i] = 1
	}
}

func recordFragments(t testing.TB, scene *raster.Scene, s raster.Shader) map[image.Point]mgl32.Vec4 {
	t.Helper()
	r, serialScene := recorder{s, map[image.Point]mgl32.Vec4{}}, *scene
	serialScene.Workers = 1
	drawImage(t, &serialScene, r)
	if len(r.pixels) == 0 {
		t.Fatal("0 pixels were drawn, expected at least 1")
	}
	return r.pixels
}

// evaluateExpression returns v at each pixel that a scene covers.
func evaluateExpression[V shade.Value](t testing.TB, scene *raster.Scene, v V) map[image.Point]mgl32.Vec4 {
	t.Helper()
	return recordFragments(t, scene, shade.Raw(v))
}

func isNear(a, b mgl32.Vec4, tolerance float64) bool {
	for k := range a {
		if !(math.Abs(float64(a[k]-b[k])) <= tolerance) {
			return false
		}
	}
	return true
}

// assertEqual checks that two expressions are equal at every pixel that scene covers.
func assertEqual[V shade.Value](t *testing.T, name string, scene *raster.Scene, actual, expected V, tolerance float64) {
	t.Helper()
	assertValues(t, name, evaluateExpression(t, scene, actual), evaluateExpression(t, scene, expected), tolerance)
}

func assertValues(t *testing.T, name string, actual, expected map[image.Point]mgl32.Vec4, tolerance float64) {
	t.Helper()
	for p, expectedValue := range expected {
		if actualValue, ok := actual[p]; !ok || !isNear(actualValue, expectedValue, tolerance) {
			t.Errorf("%s: at %v actual %v, expected %v", name, p, actualValue, expectedValue)
			return
		}
	}
}

func assertImage(t *testing.T, name string, actual, expected *image.RGBA, tolerance uint8) {
	t.Helper()
	for i, e := range expected.Pix {
		if a := actual.Pix[i]; max(a, e)-min(a, e) > tolerance {
			t.Errorf("%s: channel %d of pixel (%d,%d) is %d, expected %d", name, i%4, i/4%imageSize, i/4/imageSize, a, e)
			return
		}
	}
}

// newNoiseImage returns an image of pseudorandom colors.
func newNoiseImage(w, h int, opaque bool) *image.NRGBA {
	m, state := image.NewNRGBA(image.Rect(0, 0, w, h)), uint32(1)
	for i := range m.Pix {
		state = state*1664525 + 1013904223
		m.Pix[i] = byte(state >> 24)
		if opaque && i%4 == 3 {
			m.Pix[i] = 255
		}
	}
	return m
}
