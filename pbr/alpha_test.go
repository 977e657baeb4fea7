package pbr_test

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// drawQuad draws m on a quad that fills a transparent image, with UVs from 0 to uvScale.
// It also reports, for each pixel, whether the fragment was discarded.
func drawQuad(t *testing.T, m pbr.Material, uvScale float32) (img *image.RGBA, isDiscarded func(x, y int) bool) {
	t.Helper()
	corner := func(u, v float32) raster.Vertex {
		return raster.Vertex{Position: mgl32.Vec3{2*u - 1, 1 - 2*v}, Normal: mgl32.Vec3{0, 0, 1}, UV: mgl32.Vec2{u, v}.Mul(uvScale)}
	}
	mesh := &raster.Mesh{Vertices: []raster.Vertex{corner(0, 0), corner(0, 1), corner(1, 1), corner(1, 0)}, Indices: []uint32{0, 1, 2, 0, 2, 3}}
	scene := &raster.Scene{Projection: mgl32.Ortho(-1, 1, -1, 1, -1, 1), Objects: []raster.Object{{Mesh: mesh, Shader: m.Shader(nil)}}}
	img, mask := image.NewRGBA(bounds), image.NewRGBA(bounds)
	rastertest.Must(raster.Draw(t.Context(), img, scene))
	scene.Objects[0].Shader = shade.Opaque(shade.Of(scene.Objects[0].Shader).RGB())
	rastertest.Must(raster.Draw(t.Context(), mask, scene))
	return img, func(x, y int) bool { return mask.RGBAAt(x, y).A == 0 }
}

func TestUnlitTransmissionAlpha(t *testing.T) {
	half, halfAlpha := shade.F(0.5), one.Vec3().Vec4(shade.F(0.4))
	for name, c := range map[string]struct {
		material pbr.Material
		expected float64
	}{
		"default":             {pbr.Material{}, 1},
		"full":                {pbr.Material{Transmission: one}, 0.3},
		"over 1":              {pbr.Material{Transmission: shade.F(5)}, 0.3},
		"half":                {pbr.Material{Transmission: half}, 0.65},
		"map":                 {pbr.Material{TransmissionMap: newUniformMap(color.NRGBA{51, 255, 255, 255}, raster.Straight)}, 0.86},
		"metal":               {pbr.Material{Transmission: one, Metallic: one}, 1},
		"metallic map":        {pbr.Material{Transmission: one, MetallicRoughnessMap: newUniformMap(color.NRGBA{0, 0, 51, 255}, raster.Straight)}, 0.44},
		"specular-glossiness": {pbr.Material{Transmission: one, Metallic: one, SpecularGlossiness: &pbr.SpecularGlossiness{}}, 0.3},
		"half metal":          {pbr.Material{Transmission: one, Metallic: half}, 0.65},
		"AlphaBlend":          {pbr.Material{Transmission: half, Color: halfAlpha}, 0.26},
		"AlphaOpaque":         {pbr.Material{Transmission: half, Color: halfAlpha, Alpha: pbr.AlphaOpaque}, 0.65},
		"AlphaMask fails":     {pbr.Material{Transmission: half, Color: halfAlpha, Alpha: pbr.AlphaMask}, 0},
		"AlphaMask passes":    {pbr.Material{Transmission: half, Color: halfAlpha, Alpha: pbr.AlphaMask, Cutoff: shade.F(0.3)}, 0.65},
		"AlphaCoverage":       {pbr.Material{Transmission: half, ColorMap: newNetMap(), Alpha: pbr.AlphaCoverage}, 0.9 * netDensity},
		"tinted":              {pbr.Material{Transmission: one, Color: shade.RGB(1, 0.5, 0.0331).Vec4(one)}, 0.7},
	} {
		c.material.Unlit, c.material.Color = true, cmp.Or(c.material.Color, one.Vec4())
		img, _ := drawQuad(t, c.material, 64)
		if actual := img.RGBAAt(32, 32).A; math.Abs(float64(actual)-255*c.expected) > 1 {
			t.Errorf("%s: actual alpha %d, expected %.1f", name, actual, 255*c.expected)
		}
	}
}

func TestTransmissionPreservesEmission(t *testing.T) {
	for _, unlit := range []bool{false, true} {
		material := pbr.Material{Color: shade.Vec3{}.Vec4(one), Emissive: shade.RGB(0.7, 0, 0), Unlit: unlit}
		opaque, _ := drawQuad(t, material, 1)
		material.Transmission, material.Color = one, one.Vec4() // A black base color would absorb all light.
		translucent, _ := drawQuad(t, material, 1)
		actual, expected := translucent.RGBAAt(32, 32), opaque.RGBAAt(32, 32)
		if actual.R+3 < expected.R || actual.R > actual.A || actual.A > 240 {
			t.Errorf("Unlit %v: actual color %v, expected a valid translucent color with the red of %v", unlit, actual, expected)
		}
	}
}

func TestUnlitAddsEmission(t *testing.T) {
	texel := color.NRGBA{200, 90, 40, 255}
	for name, c := range map[string]struct {
		material pbr.Material
		expected color.RGBA
	}{
		"factor": {pbr.Material{Color: shade.RGB(0, 0, 1).Vec4(one), Emissive: shade.RGB(1, 0, 0)}, color.RGBA{255, 0, 255, 255}},
		"map":    {pbr.Material{Color: shade.Vec3{}.Vec4(one), EmissiveMap: newUniformMap(texel, raster.SRGB)}, color.RGBA(texel)},
	} {
		c.material.Unlit = true
		if img, _ := drawQuad(t, c.material, 1); img.RGBAAt(32, 32) != c.expected {
			t.Errorf("%s: actual color %v, expected %v", name, img.RGBAAt(32, 32), c.expected)
		}
	}
}

// netDensity is the fraction of opaque texels in newNetMap.
const netDensity = 1.0 / 8

// newNetMap returns an 8×8 map whose column 4 is opaque green, and whose other texels are
// transparent red.
func newNetMap() pbr.Map {
	texels := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	for i := range 64 {
		texels.SetNRGBA(i%8, i/8, color.NRGBA{R: 255})
		texels.SetNRGBA(4, i/8, color.NRGBA{G: 255, A: 255})
	}
	return pbr.Map{Texture: rastertest.Must(raster.NewTextureAs(texels, raster.SRGB))}
}

func TestAlphaCoverageIsSharpWhenMagnified(t *testing.T) {
	img, isDiscarded := drawQuad(t, pbr.Material{ColorMap: newNetMap(), Alpha: pbr.AlphaCoverage, Unlit: true}, 1)
	for x := range bounds.Dx() {
		var expected color.RGBA
		if x/8 == 4 {
			expected = color.RGBA{G: 255, A: 255}
		}
		if actual := img.RGBAAt(x, 32); actual != expected || isDiscarded(x, 32) != (expected.A == 0) {
			t.Errorf("column %d: actual color %v (discarded: %v), expected %v", x, actual, isDiscarded(x, 32), expected)
		}
	}
}

func TestAlphaCoveragePreservesDensityAtEveryScale(t *testing.T) {
	for _, uvScale := range []float32{2, 7, 9, 11, 13, 21, 50, 333} {
		img, _ := drawQuad(t, pbr.Material{ColorMap: newNetMap(), Alpha: pbr.AlphaCoverage, Unlit: true}, uvScale)
		var density float64
		for x := range bounds.Dx() {
			c := img.RGBAAt(x, 32)
			density += float64(c.A) / 255 / float64(bounds.Dx())
			if c.R != 0 || c.A-c.G > 1 {
				t.Fatalf("UV scale %v, column %d: actual color %v, expected pure green", uvScale, x, c)
			}
		}
		if math.Abs(density-netDensity) > 0.01 {
			t.Errorf("UV scale %v: actual mean alpha %.3f, expected %.3f", uvScale, density, netDensity)
		}
	}
}

func TestAlphaCoverageTestsColorAlphaAgainstCutoff(t *testing.T) {
	for alpha, expected := range map[float32]uint8{0.2: 0, 0.4: 255} {
		material := pbr.Material{Color: one.Vec3().Vec4(shade.F(alpha)), ColorMap: newNetMap(), Alpha: pbr.AlphaCoverage, Cutoff: shade.F(0.3)}
		if img, _ := drawQuad(t, material, 1); img.RGBAAt(36, 32).A != expected {
			t.Errorf("Color alpha %v: actual alpha %d, expected %d", alpha, img.RGBAAt(36, 32).A, expected)
		}
	}
}
