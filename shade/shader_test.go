package shade_test

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

// newPhongExpression is equivalent to a raster.Phong with one light and a specular term.
func newPhongExpression(base shade.Vec3, toward mgl32.Vec3) raster.Shader {
	l := shade.V3(toward).Normalize()
	facing := shade.Normal.Dot(l).Max(shade.F(0))
	highlight := shade.Pow(shade.Normal.Dot(l.Add(shade.ToEye).Normalize()).Max(shade.F(0)), shade.F(32))
	specular := shade.Select(facing.Greater(shade.F(0)), highlight.Mul(shade.F(0.5)), shade.F(0))
	return shade.Opaque(base.Scale(facing.Mul(shade.F(0.8)).Add(shade.F(0.2))).Add(specular.Vec3()))
}

func newBuiltInPhong(base raster.Shader, toward mgl32.Vec3) raster.Shader {
	return &raster.Phong{Base: base, Lights: []raster.Light{{Toward: toward}}, Specular: 0.5}
}

func TestExpressionsMatchBuiltInShaders(t *testing.T) {
	sun := mgl32.Vec3{1, 2, 3}
	translucentTexture := rastertest.Must(raster.NewTexture(newNoiseImage(64, 32, false)))
	nearest, anisotropic := *translucentTexture, *translucentTexture
	nearest.Filter, anisotropic.Anisotropy = raster.Nearest, 8
	colors, lit := shade.Shader(shade.VertexColor), newBuiltInPhong(raster.VertexColors, sun)
	swap := func(c shade.Vec4) shade.Vec4 { return shade.XYZW(c.Y(), c.Z(), c.X(), c.W()) }
	for name, c := range map[string]struct {
		actual, expected raster.Shader
		tolerance        uint8
	}{
		"Phong":                   {newPhongExpression(shade.VertexColor.RGB(), sun), lit, 1},
		"vertex colors":           {colors, raster.VertexColors, 0},
		"a color":                 {shade.Translucent(shade.RGB(2, 0.2, 0), shade.F(0.4)), raster.Solid(color.NRGBA{255, 51, 0, 102}), 0},
		"a texture":               {shade.Shader(shade.Sample(translucentTexture, shade.UV)), translucentTexture, 0},
		"nearest filter":          {shade.Shader(shade.Sample(&nearest, shade.UV)), &nearest, 0},
		"anisotropy":              {shade.Shader(shade.Sample(&anisotropic, shade.UV)), &anisotropic, 0},
		"Of":                      {shade.Shader(shade.Of(lit).Mul(shade.Of(translucentTexture)).Mul(shade.Of(nil))), raster.Multiply(raster.Multiply(lit, translucentTexture), nil), 0},
		"as a Base":               {newBuiltInPhong(colors, sun), lit, 0},
		"as factors":              {raster.Multiply(shade.Shader(swap(swap(swap(shade.VertexColor)))), colors), raster.Multiply(nil, nil), 0},
		"nested programs":         {shade.Shader(swap(shade.Of(shade.Shader(swap(shade.Of(shade.Shader(swap(shade.VertexColor)))))))), colors, 0},
		"embedded":                {struct{ raster.Shader }{shade.Shader(shade.Of(lit))}, lit, 0},
		"calling a custom shader": {shade.Shader(shade.Of(struct{ raster.Shader }{lit})), lit, 0},
		"a constant's color":      {shade.Shader(shade.Color(color.NRGBA{9, 99, 199, 77})), raster.Solid(color.NRGBA{9, 99, 199, 77}), 0},
	} {
		rastertest.ForEachISA(func(kernel.ISA) {
			assertImage(t, name, drawImage(t, newMirroredPairScene(), c.actual), drawImage(t, newMirroredPairScene(), c.expected), c.tolerance)
		})
	}
}

func TestInputsAndOpacityFollowFromTheExpression(t *testing.T) {
	opaqueTexture, translucentTexture := rastertest.Must(raster.NewTexture(newNoiseImage(4, 4, true))), rastertest.Must(raster.NewTexture(newNoiseImage(4, 4, false)))
	gray, far := shade.RGB(0.5, 0.5, 0.5), shade.Position.Z().Less(shade.F(0))
	for name, c := range map[string]struct {
		shader raster.Shader
		inputs raster.Inputs
		opaque bool
	}{
		"a constant":            {shade.Opaque(gray), 0, true},
		"a normal":              {shade.Opaque(shade.Normal), raster.InputNormal, true},
		"a derivative":          {shade.Opaque(shade.DX(shade.Position)), raster.InputPosition, true},
		"a product with zero":   {shade.Opaque(shade.Normal.Scale(shade.F(0))), 0, true},
		"an opaque texture":     {shade.Shader(shade.Sample(opaqueTexture, shade.UV).Mul(shade.Of(&raster.Phong{}))), raster.InputUV | raster.InputNormal, true},
		"a translucent texture": {shade.Shader(shade.Sample(translucentTexture, shade.UV)), raster.InputUV, false},
		"its RGB only":          {shade.Opaque(shade.Of(translucentTexture).RGB()), raster.InputUV, true},
		"a texture's red":       {shade.Translucent(gray, shade.Sample(opaqueTexture, shade.UV).X()), raster.InputUV, false},
		"a uniform 1":           {shade.Translucent(gray, shade.Uniform(new(float32(1)))), 0, true},
		"a uniform half":        {shade.Translucent(gray, shade.Uniform(new(float32(0.5)))), 0, false},
		"a discard":             {shade.Discard(far, shade.Opaque(gray)), raster.InputPosition, false},
		"a nested discard":      {shade.Opaque(shade.Of(&raster.Phong{Base: shade.Discard(far, opaqueTexture)}).RGB()), raster.InputPosition | raster.InputNormal | raster.InputUV, false},
		"Raw":                   {shade.Raw(shade.Vec4{}), 0, true},
	} {
		if actual := c.shader.Inputs(); actual != c.inputs {
			t.Errorf("%s: the inputs are %b, expected %b", name, actual, c.inputs)
		}
		if actual := raster.IsOpaque(c.shader); actual != c.opaque {
			t.Errorf("%s: IsOpaque = %v, expected %v", name, actual, c.opaque)
		}
	}
}

// A program accepts longer batches than a custom shader may receive.
func TestCustomCalleeBatchLimit(t *testing.T) {
	var longest batchLengthRecorder
	drawImage(t, newQuadScene(), shade.Shader(shade.Of(&longest).Scale(shade.F(0.5))))
	if longest == 0 || longest > raster.MaxFragments {
		t.Errorf("the longest batch has %d fragments, expected 1 to MaxFragments", longest)
	}
}

// A batchLengthRecorder is a shader that records its maximum batch length.
type batchLengthRecorder int

func (*batchLengthRecorder) Inputs() raster.Inputs       { return raster.InputColor }
func (l *batchLengthRecorder) Shade(f *raster.Fragments) { *l = max(*l, batchLengthRecorder(f.Len)) }

func TestDiscard(t *testing.T) {
	left, top := shade.Pixel.X().Less(shade.F(10)), shade.Pixel.Y().Less(shade.F(20))
	white := shade.Opaque(shade.RGB(1, 1, 1))
	for name, s := range map[string]raster.Shader{
		"twice":       shade.Discard(left, shade.Discard(top, white)),
		"a built-in":  shade.Discard(left.Or(top), raster.Solid(color.White)),
		"in a callee": shade.Opaque(shade.Of(shade.Discard(left.Or(top), white)).RGB()),
	} {
		actual := drawImage(t, newQuadScene(), s)
		for i := range imageSize * imageSize {
			if p := convertIndexToPixel(i); (actual.Pix[4*i+3] == 0) != (p.X < 10 || p.Y < 20) {
				t.Fatalf("%s: pixel %v is %v, expected transparent only where x < 10 or y < 20", name, p, actual.At(p.X, p.Y))
			}
		}
	}
}

func TestValuesChangeWithoutRecompilation(t *testing.T) {
	var tint mgl32.Vec3
	reds, texture := make([]float32, 4), new(raster.Texture)
	sampled := shade.Sample(texture, shade.UV).Z().Mul(shade.Size(texture).X())
	s := shade.Opaque(shade.XYZ(shade.Attribute(reds), shade.Sqrt(shade.Uniform3(&tint)).Y(), sampled))
	for _, v := range []uint8{51, 204} {
		fraction := float32(v) / 255
		tint[1] = fraction * fraction
		copy(reds, []float32{fraction, fraction, fraction, fraction})
		*texture = *rastertest.Must(raster.NewTexture(image.NewUniform(color.Gray{Y: v})))
		assertImage(t, "a frame", drawImage(t, newQuadScene(), s), drawImage(t, newQuadScene(), raster.Solid(color.Gray{Y: v})), 0)
	}
}

func TestComputedCoordinatesSelectMipLevel(t *testing.T) {
	texture := rastertest.Must(raster.NewTexture(newNoiseImage(256, 256, true)))
	stretched := newKnotScene()
	mesh := stretched.Objects[0].Mesh
	var originalUVs []mgl32.Vec2
	for i := range mesh.Vertices {
		v := &mesh.Vertices[i]
		originalUVs, v.UV = append(originalUVs, v.UV), mgl32.Vec2{3 * v.Position[0], v.UV[1] / 2}
	}
	// The discontinuity of Fract must not select the smallest mipmap level.
	uv := shade.Fract(shade.XY(shade.Position.X().Mul(shade.F(3)), shade.Attribute2(originalUVs).Y().Div(shade.F(2))))
	assertImage(t, "computed", drawImage(t, stretched, shade.Shader(shade.Sample(texture, uv))), drawImage(t, stretched, texture), 2)

	// The quad has four texels per pixel along each axis, which selects level 2.
	assertEqual(t, "a level", newQuadScene(), shade.SampleLevel(texture, shade.UV, shade.F(2)), shade.Sample(texture, shade.UV), 0)

	// A texture that stores its own UVs has their derivatives.
	ramps := image.NewRGBA(image.Rect(0, 0, 256, 256))
	for i := range 256 * 256 {
		copy(ramps.Pix[4*i:], []byte{byte(i), byte(i >> 8), 0, 255})
	}
	sampledUV := shade.Sample(rastertest.Must(raster.NewTexture(ramps)), shade.UV.Scale(shade.F(0.5)).Add(shade.F(0.25).Vec2())).XY()
	assertEqual(t, "a texture's derivative", newQuadScene(), shade.DX(sampledUV), shade.V2(mgl32.Vec2{2.0 / 255, 0}), 1e-3)
}

func TestInvalidExpressionsFailBeforeDrawing(t *testing.T) {
	nan := float32(math.NaN())
	long := shade.UV.X()
	for range 1 << 16 {
		long = shade.Sin(long)
	}
	cycle := new(raster.Phong)
	cycle.Base = shade.Shader(shade.Of(cycle))
	for expected, v := range map[string]shade.Float{
		"the Texture is not from NewTexture":                     shade.Sample(nil, shade.UV).X(),
		"not from NewTexture":                                    shade.Size(new(raster.Texture)).X(),
		"a constant is NaN":                                      shade.V3(mgl32.Vec3{}.Normalize()).X(),
		"a Uniform is NaN":                                       shade.Uniform(&nan),
		"the pointer passed to Uniform is nil":                   shade.Uniform2(nil).Y(),
		"an Attribute has 3 values, and the mesh has 4 vertices": shade.Attribute(make([]float32, 3)),
		"an Attribute has 0 values":                              shade.Of(&raster.Phong{Base: shade.Opaque(shade.Attribute3(nil))}).X(),
		"the ShadowMap has not been drawn":                       new(shade.ShadowMap).Lit(0),
		"the ShadowMap is nil":                                   (*shade.ShadowMap)(nil).Lit(0),
		"softness 99":                                            new(shade.ShadowMap).Lit(99),
		"a Phong's factors":                                      shade.Of(&raster.Phong{Ambient: nan}).X(),
		"nested over":                                            shade.Of(cycle).X(),
		"limit of 65536 operations":                              long,
	} {
		scene, img := newQuadScene(), image.NewRGBA(image.Rect(0, 0, imageSize, imageSize))
		scene.Objects = append(scene.Objects, raster.Object{Mesh: scene.Objects[0].Mesh, Shader: shade.Opaque(v.Vec3())})
		_, err := raster.Draw(t.Context(), img, scene)
		if err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(err.Error(), "object 1") {
			t.Errorf("actual error %v, expected %q", err, expected)
		}
		assertImage(t, expected, img, image.NewRGBA(img.Rect), 0)
	}
}

func TestInvalidExpressionInCustomShaderPanics(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "an Attribute has 1 values") {
			t.Errorf("recovered %q, expected a message about the Attribute's length", message)
		}
	}()
	drawImage(t, newQuadScene(), struct{ raster.Shader }{shade.Raw(shade.Attribute([]float32{1}))})
}

// newAllFetchesShader uses each kind of step that reads memory other than its own lane.
func newAllFetchesShader(t testing.TB, scene *raster.Scene) raster.Shader {
	normalMap, opaqueTexture := rastertest.Must(raster.NewTextureAs(newNoiseImage(32, 32, false), raster.Straight)), rastertest.Must(raster.NewTextureAs(newNoiseImage(99, 50, true), raster.SRGB))
	opaqueTexture.Filter, opaqueTexture.Anisotropy = raster.NearestUpClose, 16
	shadows, sun := &shade.ShadowMap{Size: 100}, mgl32.Vec3{1, 3, 2}
	if err := shadows.DrawSun(t.Context(), scene.Objects, sun, scene.Objects[0].Mesh.Bounds()); err != nil {
		t.Fatal(err)
	}
	mirrored := shade.Reflect(shade.ToEye.Neg(), shade.NormalMap(normalMap, shade.UV))
	color := shade.Sample(opaqueTexture, shade.Panorama(mirrored)).Add(shade.Sample(opaqueTexture, shade.UV)).RGB().Scale(shadows.Lit(3))
	return shade.Discard(shade.Fract(shade.Pixel.Len()).Less(shade.F(0.1)), shade.Translucent(shade.ToSRGB(color), shade.Depth.Add(shade.F(0.3))))
}

func TestImageIsIdenticalOnEveryISAAndInBands(t *testing.T) {
	const expected = "843bdb35"
	scene := newMirroredPairScene()
	scene.Samples, scene.Viewport = 4, image.Rect(0, 0, imageSize, imageSize)
	s := newAllFetchesShader(t, scene)
	rastertest.ForEachISA(func(isa kernel.ISA) {
		fullImage := drawImage(t, scene, s)
		if actual := fmt.Sprintf("%x", crc32.ChecksumIEEE(fullImage.Pix)); actual != expected {
			t.Errorf("%v: the digest is %s, expected %s", isa, actual, expected)
		}
		banded := image.NewRGBA(fullImage.Rect)
		var bands sync.WaitGroup
		for y := 0; y < imageSize; y += 7 {
			bands.Go(func() {
				rastertest.Must(raster.Draw(t.Context(), banded.SubImage(image.Rect(0, y, imageSize, y+7)).(*image.RGBA), applyShader(scene, s)))
			})
		}
		bands.Wait()
		assertImage(t, "in bands", banded, fullImage, 0)
	})
}

func TestSteadyFrameAllocatesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools at random")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // A garbage collection would empty the pools too.
	scene, img := newMirroredPairScene(), image.NewRGBA(image.Rect(0, 0, imageSize, imageSize))
	scene = applyShader(scene, newAllFetchesShader(t, scene))
	scene.Workers = 1
	if n := testing.AllocsPerRun(20, func() { rastertest.Must(raster.Draw(t.Context(), img, scene)) }); n > 0 {
		t.Errorf("actual allocation count %v, expected 0", n)
	}
}

// BenchmarkPhong times full frames of a cube that covers most of the image.
func BenchmarkPhong(b *testing.B) {
	sun, img := mgl32.Vec3{1, 2, 3}, image.NewRGBA(image.Rect(0, 0, 1024, 1024))
	for _, c := range []struct {
		name   string
		shader raster.Shader
	}{{"built-in", newBuiltInPhong(raster.VertexColors, sun)}, {"expression", newPhongExpression(shade.VertexColor.RGB(), sun)}} {
		scene := applyShader(newPerspectiveScene(shapes.NewCube()), c.shader)
		scene.Workers = 1
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				rastertest.Must(raster.Draw(b.Context(), img, scene))
			}
		})
	}
}

func TestRawFragmentsAreOpaqueUnderDiscard(t *testing.T) {
	data, isLeft := shade.V4(mgl32.Vec4{1, 2, 3, 0}), shade.Position.X().Less(shade.F(4))
	discarding := shade.Discard(isLeft, shade.Opaque(data.RGB()))
	for name, shader := range map[string]raster.Shader{
		"Discard of Raw": shade.Discard(isLeft, shade.Raw(data)),
		"Raw of Discard": shade.Raw(shade.Of(discarding).Mul(data)),
	} {
		for _, cutout := range []float32{0, 0.5} {
			quad := rastertest.NewQuad(8, 0.5, rastertest.White)
			quad.Shader, quad.Cutout = shader, cutout
			framebuffer := rastertest.Must(raster.NewFramebuffer(image.NewRGBA(image.Rect(0, 0, 8, 8)), 1))
			rastertest.MustDraw(t, framebuffer, rastertest.NewScene(quad))
			depth := framebuffer.Depth()
			if left, right := depth.At(1, 4), depth.At(6, 4); left <= 1 || right != 0.5 {
				t.Errorf("%s, Cutout %v: actual depths %v and %v, expected +Inf and 0.5", name, cutout, left, right)
			}
		}
	}
}
