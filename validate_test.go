package raster_test

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

func TestInvalidSceneLeavesImageUnmodified(t *testing.T) {
	type scene = raster.Scene
	type object = raster.Object
	loop, up := &raster.Phong{}, mgl32.Vec3{0, 1, 0}
	loop.Base = loop
	for cause, invalidate := range map[string]func(*scene, *object){
		"View matrix":       func(s *scene, _ *object) { s.View, s.Projection = mgl32.LookAtV(up, mgl32.Vec3{}, up), mgl32.Ident4() },
		"Projection matrix": func(s *scene, _ *object) { s.Projection[3] = Inf },
		"no Projection":     func(s *scene, _ *object) { s.View = mgl32.Ident4() },
		"3 samples":         func(s *scene, _ *object) { s.Samples = 3 },
		"-1 samples":        func(s *scene, _ *object) { s.Samples = -1 },
		"Workers":           func(s *scene, _ *object) { s.Workers = -1 },
		"Viewport":          func(s *scene, _ *object) { s.Viewport.Max = image.Pt(math.MaxInt, 5) },

		"object 1: invalid Object.Model": func(_ *scene, o *object) { o.Model[0] = NaN },
		"Indices[2] is 6":                func(_ *scene, o *object) { o.Mesh.Indices = []uint32{0, 1, 6} },
		"Indices[5] is 4294967295": func(_ *scene, o *object) {
			o.Mesh.Indices = []uint32{0, 1, 2, 3, 4, math.MaxUint32}
		},
		"Indices[1] is 9":     func(_ *scene, o *object) { o.Mesh.Indices, o.Mesh.Primitive = []uint32{0, 9}, raster.Lines },
		"has 0 vertices":      func(_ *scene, o *object) { o.Mesh = &raster.Mesh{Indices: []uint32{0, 0, 0}} },
		"not a multiple of 3": func(_ *scene, o *object) { o.Mesh.Vertices = o.Mesh.Vertices[:4] },
		"Primitive":           func(_ *scene, o *object) { o.Mesh.Primitive = 3 },
		"Cull":                func(_ *scene, o *object) { o.Cull = 3 },
		"Blend":               func(_ *scene, o *object) { o.Blend = raster.BlendScreen + 1 },
		"Cutout":              func(_ *scene, o *object) { o.Cutout = NaN },
		"Width":               func(_ *scene, o *object) { o.Width = -1 },
		"DepthBias":           func(_ *scene, o *object) { o.DepthBias = Inf },
		"NewTexture":          func(_ *scene, o *object) { o.Shader = &raster.Phong{Base: &raster.Texture{}} },
		"Phong is nil":        func(_ *scene, o *object) { o.Shader = raster.Multiply(nil, (*raster.Phong)(nil)) },
		"Shininess":           func(_ *scene, o *object) { o.Shader = &raster.Phong{Shininess: -1} },
		"ShaderFunc":          func(_ *scene, o *object) { o.Shader = raster.ShaderFunc(0, nil) },
		"nested over 64":      func(_ *scene, o *object) { o.Shader = loop },
	} {
		ForEachISA(func(kernel.ISA) {
			m, s := NewImage(4, 4, Black), NewScene(NewQuad(4, 0, Red), NewQuad(4, 0, Red))
			invalidate(s, &s.Objects[1])
			_, err := raster.Draw(t.Context(), m, s)
			AssertErrorContains(t, err, cause)
			AssertAllPixels(t, m, Black)
		})
	}
}

// A boundsOnlyImage has any bounds and no pixels.
type boundsOnlyImage struct {
	draw.Image
	bounds image.Rectangle
}

func (m boundsOnlyImage) Bounds() image.Rectangle { return m.bounds }

func TestInvalidImages(t *testing.T) {
	r, small := image.Rect(0, 0, 4, 4), NewImage(1, 1, Black)
	for _, c := range []struct {
		cause string
		image draw.Image
	}{
		{"nil", nil},
		{"nil", (*image.NRGBA)(nil)},
		{"does not hold", &image.RGBA{Pix: make([]byte, 63), Stride: 16, Rect: r}},
		{"does not hold", &image.RGBA{Pix: make([]byte, 64), Stride: 12, Rect: r}},
		{"does not hold", &image.RGBA{Pix: make([]byte, 64), Stride: -16, Rect: r}},
		{"does not hold", &image.NRGBA{Pix: make([]byte, 64), Stride: math.MaxInt/3*2 + 2, Rect: r}},
		{"does not hold", &image.Gray16{Pix: make([]byte, 16), Stride: 8, Rect: r}},
		{"Palette", image.NewPaletted(r, nil)},
		{"32768", boundsOnlyImage{small, image.Rect(0, 0, 32769, 1)}},
	} {
		AssertErrorContains(t, raster.Fill(c.image, NewRectangle(0, 0, 4, 4, 0, Red)...), c.cause)
		_, err := raster.NewFramebuffer(c.image, 1)
		AssertErrorContains(t, err, c.cause)
		_, err = raster.NewTexture(c.image)
		AssertErrorContains(t, err, c.cause)
	}
	_, err := raster.NewFramebuffer(boundsOnlyImage{small, image.Rect(0, 0, 32768, 32768)}, 4)
	AssertErrorContains(t, err, "2³¹ samples")
	_, err = raster.NewFramebuffer(small, -1)
	AssertErrorContains(t, err, "-1 samples")
	fb := Must(raster.NewFramebuffer(small, 4))
	_, err = raster.Draw(t.Context(), fb, &raster.Scene{Samples: 2})
	AssertErrorContains(t, err, "sample count 4")
	_, err = raster.Draw(t.Context(), fb, nil)
	AssertErrorContains(t, err, "scene is nil")
	AssertErrorContains(t, fb.Reset(fb), "cannot wrap")
	AssertErrorContains(t, raster.Fill(&raster.Framebuffer{}), "NewFramebuffer")
	*small = *NewImage(300, 300, Black)
	AssertErrorContains(t, raster.Fill(fb), "Reset")
}

func TestEnumsAndRasterizersHaveNames(t *testing.T) {
	for expected, value := range map[string]any{
		"CullBack": raster.CullBack, "BlendScreen": raster.BlendScreen, "Blend(9)": raster.Blend(9), "Points": raster.Points,
		"NearestUpClose": raster.NearestUpClose, "Mirror": raster.Mirror, "SRGB|Straight": raster.SRGB | raster.Straight,
		"Encoding(0x0)": raster.Encoding(0), "InputPixel|InputPosition|Inputs(0x8000)": raster.InputPixel | raster.InputPosition | 1<<15,
		"Scanline": raster.Scanline, "BoundingBox": raster.BoundingBox, "Auto": raster.Auto,
	} {
		if actual := fmt.Sprint(value); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}
