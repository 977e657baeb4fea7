package shadow

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// drawTexels returns the pixels of mesh with a magnified texture of texels.
func drawTexels(t *testing.T, mesh *raster.Mesh, texels *image.RGBA) []uint8 {
	t.Helper()
	texture, err := raster.NewTexture(texels)
	if err != nil {
		t.Fatal(err)
	}
	texture.Filter, texture.WrapU, texture.WrapV = raster.Bilinear, raster.Clamp, raster.Clamp
	img := image.NewRGBA(image.Rect(0, 0, 128, 256))
	scene := &raster.Scene{Projection: mgl32.Ident4(), Objects: []raster.Object{{Mesh: mesh, Shader: texture, Cull: raster.CullBack}}}
	if _, err := raster.Draw(t.Context(), img, scene); err != nil {
		t.Fatal(err)
	}
	return img.Pix
}

func TestOutlineMeshCoversVisibleTexels(t *testing.T) {
	square := &raster.Mesh{
		Vertices: []raster.Vertex{
			{Position: mgl32.Vec3{-1, 1}, UV: mgl32.Vec2{0, 0}}, {Position: mgl32.Vec3{1, 1}, UV: mgl32.Vec2{1, 0}},
			{Position: mgl32.Vec3{-1, -1}, UV: mgl32.Vec2{0, 1}}, {Position: mgl32.Vec3{1, -1}, UV: mgl32.Vec2{1, 1}},
		},
		Indices: []uint32{0, 2, 1, 1, 2, 3},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		texels := image.NewRGBA(image.Rect(0, 0, 64, 128))
		for range trial % 8 {
			texels.SetRGBA(rng.IntN(64), rng.IntN(128), color.RGBA{A: 0xa0})
		}
		if actual, expected := drawTexels(t, newOutlineMesh(texels), texels), drawTexels(t, square, texels); !bytes.Equal(actual, expected) {
			t.Errorf("trial %d: the outline has %d zero bytes, expected the square's image, with %d",
				trial, bytes.Count(actual, []byte{0}), bytes.Count(expected, []byte{0}))
		}
	}
}
