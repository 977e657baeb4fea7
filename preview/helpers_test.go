package preview_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

var smallSize = image.Pt(128, 128)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// formatBoxOBJ returns OBJ text for a box between two corners.
func formatBoxOBJ(x0, y0, z0, x1, y1, z1 float32) string {
	var text strings.Builder
	for i := range 8 {
		fmt.Fprintln(&text, "v", [2]float32{x0, x1}[i&1], [2]float32{y0, y1}[i>>1&1], [2]float32{z0, z1}[i>>2])
	}
	return text.String() + "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n"
}

// loadOBJ returns the model of the OBJ text obj. material holds MTL statements, which may
// reference the texture as t.png.
func loadOBJ(t testing.TB, obj, material string, texture image.Image) *model.Model {
	t.Helper()
	var file bytes.Buffer
	if texture != nil {
		requireNoError(t, png.Encode(&file, texture))
	}
	m, err := model.LoadFS(fstest.MapFS{
		"m.obj": {Data: []byte("mtllib m.mtl\nusemtl m\n" + obj)},
		"m.mtl": {Data: []byte("newmtl m\n" + material)},
		"t.png": {Data: file.Bytes()},
	}, "m.obj")
	requireNoError(t, err)
	return m
}

func loadEngraved(t testing.TB) *model.Model {
	m, err := model.Load("testdata/engraved.stl")
	requireNoError(t, err)
	return m
}

// newMixedModel returns a knot, a metallic sphere and a translucent cube.
func newMixedModel() *model.Model {
	transform := func(x, y, z float32) mgl32.Mat4 {
		return mgl32.Mat4{0: 0.5, 5: 0.5, 10: 0.5, 12: x, 13: y, 14: z, 15: 1}
	}
	return &model.Model{
		Objects: []raster.Object{
			{Mesh: shapes.NewKnot(60, 12), Shader: &raster.Phong{Base: raster.VertexColors}},
			{Mesh: shapes.NewSphere(24, 12), Model: transform(1, -0.5, 0.5), Shader: pbr.Material{Metallic: shade.F(1)}.Shader(nil)},
			{Mesh: shapes.NewCube(), Model: transform(-1, -0.5, 0.5), Shader: &raster.Phong{Base: raster.Solid(color.NRGBA{0, 90, 255, 80})}},
		},
	}
}

func newModel(objects ...raster.Object) *model.Model { return &model.Model{Objects: objects} }

// newQuad returns a square from -1 to 1 in the plane z = 0, without vertex colors.
func newQuad() *raster.Mesh {
	quad := &raster.Mesh{Indices: []uint32{0, 1, 2, 2, 1, 3}}
	for i := range 4 {
		uv := mgl32.Vec2{float32(i & 1), float32(i >> 1)}
		quad.Vertices = append(quad.Vertices, raster.Vertex{Position: mgl32.Vec3{2*uv[0] - 1, 2*uv[1] - 1}, UV: uv})
	}
	return quad
}

func newStage(t testing.TB, m *model.Model, o preview.Options) *preview.Stage {
	t.Helper()
	stage, err := preview.NewStage(t.Context(), m, o)
	requireNoError(t, err)
	return stage
}

func renderImage(t testing.TB, m *model.Model, o preview.Options) *image.RGBA {
	t.Helper()
	result, err := preview.Image(t.Context(), m, o)
	requireNoError(t, err)
	return result
}

// newProjector returns the projector from world space to the image of m.
func newProjector(t *testing.T, m *model.Model, o preview.Options) *raster.Projector {
	t.Helper()
	stage := newStage(t, m, o)
	p, err := stage.Scene().Projector(stage.Bounds())
	requireNoError(t, err)
	return p
}

// readGray returns the green channel of the pixel at a world position.
func readGray(m *image.RGBA, p *raster.Projector, x, y, z float32) int {
	pixel := p.Project(mgl32.Vec3{x, y, z})
	return int(m.RGBAAt(int(pixel[0]), int(pixel[1])).G)
}

// findCoveredBounds returns the bounds of the pixels that are not transparent.
func findCoveredBounds(m *image.RGBA) (r image.Rectangle) {
	for y := range m.Rect.Dy() {
		for x := range m.Rect.Dx() {
			if m.RGBAAt(x, y).A != 0 {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func absDiff(a, b int) int { return max(a-b, b-a) }

// countDifferences counts the pixels in which any channel differs by more than tolerance. The
// images may have different origins.
func countDifferences(a, b *image.RGBA, tolerance int) int {
	count, _ := rastertest.CountDifferences(a, &image.RGBA{Pix: b.Pix, Stride: b.Stride, Rect: a.Rect}, tolerance)
	return count
}
