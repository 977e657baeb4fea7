package preview_test

import (
	"fmt"
	"image"
	"image/color"
	"sync/atomic"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// A discardingShader is white, except where it returns true for fragment i.
type discardingShader func(f *raster.Fragments, i int) bool

func (discardingShader) Inputs() raster.Inputs { return raster.InputPosition }

func (s discardingShader) Shade(f *raster.Fragments) {
	for i := range f.Len {
		f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i] = 1, 1, 1, 1
		if s(f, i) {
			f.Discard(i)
		}
	}
}

// A halfAlphaShader embeds an opaque shader, and halves its color and alpha.
type halfAlphaShader struct{ *raster.Phong }

func (s halfAlphaShader) Shade(f *raster.Fragments) {
	s.Phong.Shade(f)
	for _, channel := range f.Color {
		for i := range channel {
			channel[i] /= 2
		}
	}
}

// A countingShader is opaque white, and counts its fragments.
type countingShader struct{ count *atomic.Int64 }

func (countingShader) Inputs() raster.Inputs { return 0 }
func (countingShader) Opaque() bool          { return true }

func (s countingShader) Shade(f *raster.Fragments) {
	s.count.Add(int64(f.Len))
	raster.Solid(color.White).Shade(f)
}

func TestNilShaderIsPhong(t *testing.T) {
	o := preview.Options{Size: image.Pt(64, 64), Color: color.RGBA{255, 0, 0, 255}}
	uncolored := newQuad()
	for mesh, shader := range map[*raster.Mesh]raster.Shader{uncolored: &raster.Phong{}, shapes.NewKnot(40, 8): &raster.Phong{Base: raster.VertexColors}} {
		actual, expected := renderImage(t, newModel(raster.Object{Mesh: mesh}), o), renderImage(t, newModel(raster.Object{Mesh: mesh, Shader: shader}), o)
		rastertest.AssertEqualImages(t, fmt.Sprintf("%+v", shader), actual, expected)
	}
}

func TestDefaultColorAppliesToPBR(t *testing.T) {
	render := func(m pbr.Material, c color.Color) color.RGBA {
		o := preview.Options{Size: image.Pt(16, 16), Color: c, Background: color.Transparent, NoShadow: true}
		return renderImage(t, newModel(raster.Object{Mesh: newQuad(), Shader: m.Shader(nil)}), o).RGBAAt(8, 8)
	}
	red := color.RGBA{255, 0, 0, 255}
	if c := render(pbr.Material{Alpha: pbr.AlphaOpaque}, red); c.R < 180 || c.G > 80 {
		t.Errorf("a material without a color is %v, expected red", c)
	}
	if c := render(pbr.Material{Alpha: pbr.AlphaOpaque}, color.RGBA{128, 0, 0, 128}); c.A != 128 {
		t.Errorf("with a translucent Options.Color the pixel is %v, expected alpha 128", c)
	}
	if c := render(pbr.Material{Color: shade.RGB(0, 1, 0).Vec4(shade.F(1))}, red); c.G < 180 || c.R > 80 {
		t.Errorf("a green material is %v, expected green", c)
	}
}

func TestEmbeddedPhongMayLowerAlpha(t *testing.T) {
	m := newModel(raster.Object{Mesh: newQuad(), Shader: &raster.Phong{Base: halfAlphaShader{&raster.Phong{}}}})
	o := preview.Options{Size: image.Pt(16, 16), Background: color.Transparent, NoShadow: true}
	if alpha := renderImage(t, m, o).RGBAAt(8, 8).A; absDiff(int(alpha), 128) > 1 {
		t.Errorf("alpha is %d, expected 128", alpha)
	}
}

// Sorted triangles are shaded in every layer, and opaque ones only where they are visible.
func TestOpaqueVertexColorsAreNotSorted(t *testing.T) {
	const layerCount, size = 600, 16
	layers := &raster.Mesh{}
	for i := range layerCount {
		for _, index := range newQuad().Indices {
			position := newQuad().Vertices[index].Position.Add(mgl32.Vec3{0, 0, float32(i) / layerCount})
			layers.Vertices = append(layers.Vertices, raster.Vertex{Position: position, Color: color.RGBA{255, uint8(index), 0, 255}})
		}
	}
	for name, shader := range map[string]raster.Shader{
		"Phong":   &raster.Phong{Base: raster.VertexColors},
		"product": &raster.Phong{Base: raster.Multiply(raster.VertexColors, raster.Solid(color.Gray{Y: 200}))},
		"PBR":     pbr.Material{Color: pbr.Linear(shade.VertexColor)}.Shader(nil),
	} {
		for _, mode := range []preview.Mode{preview.Lit, preview.Unlit} {
			o := preview.Options{Size: image.Pt(size, size), Side: preview.Front, Orthographic: true, Mode: mode, Samples: 1}
			stage := newStage(t, newModel(raster.Object{Mesh: layers, Shader: shader}), o)
			scene, counter := stage.Scene(), countingShader{new(atomic.Int64)}
			scene.Objects[0].Shader = raster.Multiply(scene.Objects[0].Shader, counter)
			_, err := raster.Draw(t.Context(), image.NewRGBA(stage.Bounds()), scene)
			requireNoError(t, err)
			if count := counter.count.Load(); count == 0 || count > 4*size*size {
				t.Errorf("%s, mode %d: %d fragments are shaded in %d pixels, expected from 1 to %d", name, mode, count, size*size, 4*size*size)
			}
		}
	}
}

func TestDepthAgreesAboutDiscards(t *testing.T) {
	stripes := image.NewAlpha(image.Rect(0, 0, 512, 512))
	for i := range stripes.Pix {
		if x := i % 512; x%4 < 1 || x < 256 && x%4 < 3 { // Mipmaps average to 3/4 on the left, and 1/4 on the right.
			stripes.Pix[i] = 255
		}
	}
	texture, err := raster.NewTexture(stripes)
	requireNoError(t, err)
	white := shade.Opaque(shade.RGB(1, 1, 1))
	for name, shader := range map[string]raster.Shader{
		"custom":      discardingShader(func(f *raster.Fragments, i int) bool { return f.Position[0][i] > 0 }),
		"Phong":       &raster.Phong{Base: shade.Discard(shade.Position.X().Greater(shade.F(0)), white)},
		"by texture":  shade.Discard(shade.Sample(texture, shade.UV).A().Less(shade.F(0.5)), white),
		"PBR mask":    pbr.Material{ColorMap: pbr.Map{Texture: texture}, Alpha: pbr.AlphaMask}.Shader(nil),
		"opaque PBR":  pbr.Material{Color: shade.Of(shade.Discard(shade.Position.X().Greater(shade.F(0)), white)), Alpha: pbr.AlphaOpaque}.Shader(nil),
		"transparent": shade.Translucent(shade.RGB(1, 1, 1), shade.Step(shade.F(0), shade.Position.X())),
	} {
		o := preview.Options{Size: image.Pt(40, 40), Side: preview.Front, Background: color.Transparent, NoShadow: true, Samples: 1}
		stage := newStage(t, newModel(raster.Object{Mesh: newQuad(), Shader: shader}), o)
		img := image.NewRGBA(stage.Bounds())
		depth, err := raster.NewDepthBuffer(stage.Bounds())
		requireNoError(t, err)
		requireNoError(t, stage.Draw(t.Context(), img))
		requireNoError(t, stage.DrawDepth(t.Context(), depth))
		mismatchCount := 0
		for i := range 40 * 40 {
			if hasColor, hasDepth := img.RGBAAt(i%40, i/40).A != 0, depth.At(i%40, i/40) <= 1; hasColor != hasDepth {
				mismatchCount++
			}
		}
		if width := findCoveredBounds(img).Dx(); mismatchCount > 0 || absDiff(width, 18) > 1 {
			t.Errorf("%s: color and depth disagree at %d pixels, and the color is %d wide, expected 18", name, mismatchCount, width)
		}
	}
}

func TestDiscardedFragmentsDoNotOcclude(t *testing.T) {
	// The sphere is beside the pillar. Only its top is drawn, which is inside the slab.
	pillar := raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Scale3D(0.3, 1, 0.3)}
	slab := raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(0, 1, 0).Mul4(mgl32.Scale3D(1, 0.1, 1))}
	sphere := newSphere()
	sphere.Model = mgl32.Translate3D(0.6, 0.1, 0.6).Mul4(mgl32.Scale3D(0.3, 1, 0.3))
	isBelowSlab := shade.Position.Y().Less(shade.F(0.95))
	o := preview.Options{Size: image.Pt(64, 64), Side: preview.Front}
	sphere.Shader = shade.Translucent(shade.RGB(1, 1, 1), isBelowSlab.Not().Float())
	expected := renderImage(t, newModel(pillar, slab, sphere), o)
	for name, shader := range map[string]raster.Shader{
		"custom":  discardingShader(func(f *raster.Fragments, i int) bool { return f.Object == 2 && f.Position[1][i] < 0.95 }),
		"program": shade.Discard(isBelowSlab, shade.Opaque(shade.RGB(1, 1, 1))),
	} {
		sphere.Shader = shader
		rastertest.AssertEqualImages(t, name, renderImage(t, newModel(pillar, slab, sphere), o), expected)
	}
}

func TestStageDrawsTextureThatBecomesTranslucent(t *testing.T) {
	for _, mode := range []preview.Mode{preview.Lit, preview.Unlit} {
		texture := rastertest.Must(raster.NewTexture(image.NewUniform(color.White)))
		m := newModel(raster.Object{Mesh: newQuad(), Shader: &raster.Phong{Base: texture}})
		o := preview.Options{Size: image.Pt(16, 16), Mode: mode, NoShadow: true, NoOcclusion: true}
		stage := newStage(t, m, o)
		drawStage(t, stage)
		requireNoError(t, texture.Update(image.Rect(0, 0, 1, 1), image.NewUniform(color.RGBA{R: 0x80, A: 0x80}), image.Point{}))
		rastertest.AssertEqualImages(t, mode.String(), drawStage(t, stage), renderImage(t, m, o))
	}
}
