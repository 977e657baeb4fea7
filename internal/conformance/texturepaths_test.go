package conformance

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// A texture within a custom shader takes the general path, with float colors and four derivatives.
// Alone it has fixed-point colors and, if it is square, a single row for the level of detail.
func TestTextureFastPathsMatchGeneralPath(t *testing.T) {
	roundedCount := 0 // the pixels that fixed point rounds differently
	for seed, size := range []image.Point{{32, 32}, {27, 27}, {16, 40}} {
		rng := NewRNG(seed)
		texture := rng.Texture(size.X, size.Y, false)
		texture.Filter = raster.Trilinear
		for name, test := range map[string]struct {
			shader    raster.Shader
			tolerance int
		}{
			"texture":         {texture, 0},
			"times white":     {raster.Multiply(texture, raster.Solid(White)), 0},
			"times a color":   {raster.Multiply(raster.Solid(color.NRGBA{200, 90, 30, 170}), texture), 1},
			"times vertices":  {raster.Multiply(texture, nil), 1},
			"times a texture": {raster.Multiply(texture, rng.Texture(8, 8, true)), 1},
		} {
			quad := NewTexturedQuad(64, 40, nil, -1, 0, 2.3, 4)
			for i := range quad.Mesh.Vertices {
				quad.Mesh.Vertices[i].Color = rng.Color(255)
			}
			render := func(shader raster.Shader) *image.RGBA {
				m := NewImage(64, 40, color.RGBA{})
				quad.Shader = shader
				MustDraw(t, m, NewScene(quad))
				return m
			}
			ForEachISA(func(isa kernel.ISA) {
				label, actual, expected := fmt.Sprint(isa, size, name), render(test.shader), render(CustomShader{Shader: test.shader})
				if count, first := CountDifferences(actual, expected, test.tolerance); count > 0 {
					t.Errorf("%s: %d pixels differ by more than %d, the first at %v, expected 0", label, count, test.tolerance, first)
				}
				count, _ := CountDifferences(actual, expected, 0)
				if roundedCount += count; count > 64*40/20 {
					t.Errorf("%s: %d pixels differ, expected at most 5%%", label, count)
				}
			})
		}
	}
	if roundedCount == 0 {
		t.Error("0 pixels differ from those of the general path, expected at least 1 in a fixed-point product")
	}
}

// Fixed point would clamp the colors that conservative rasterization extrapolates. Objects that need
// floats must get them with or without Prepare, and beside other objects with the same shader.
func TestCutoutAndConservativeProductsUseFloats(t *testing.T) {
	rng, bounds := NewRNG(1), image.Rect(0, 0, 64, 64)
	product := raster.Multiply(rng.Texture(8, 8, true), nil)
	var triangles []raster.Triangle
	for range 300 {
		var triangle raster.Triangle
		x, y := rng.FloatIn(12, 60), rng.FloatIn(0, 60)
		for k := range triangle {
			triangle[k] = NewVertex(x+rng.FloatIn(0, 9), y+rng.FloatIn(0, 9), 0, rng.Color(255))
			triangle[k].UV = mgl32.Vec2{rng.FloatIn(0, 1), rng.FloatIn(0, 1)}
		}
		triangles = append(triangles, triangle)
	}
	neighbor := NewTexturedQuad(8, 8, product, 0, 0, 1, 1)
	for name, o := range map[string]raster.Object{
		"Cutout":       {Mesh: NewMesh(triangles...), Cutout: 0.5},
		"Conservative": {Mesh: NewMesh(triangles...), Conservative: true},
	} {
		render := func(s *raster.Scene) *image.RGBA {
			m := NewImageIn(bounds, Black)
			MustDraw(t, m, s)
			return m
		}
		o.Shader = CustomShader{Shader: product}
		expected := render(NewScene(neighbor, o))
		o.Shader = product
		AssertEqualImages(t, name+", Mesh", render(NewScene(neighbor, o)), expected)
		AssertEqualImages(t, name+", PreparedMesh", render(PrepareScene(NewScene(neighbor, o))), expected)
	}
}
