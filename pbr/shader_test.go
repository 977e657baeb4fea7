package pbr_test

import (
	"fmt"
	"image"
	"image/color"
	"runtime"
	"sync"
	"testing"
	"weak"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

func compileCode(s raster.Shader) *expr.Code {
	return rastertest.Must(program.SourceOf(s).Program()).Code
}

// newUniqueLighting returns the default lighting in a form that equals no other Lighting.
func newUniqueLighting() *pbr.Lighting {
	return &pbr.Lighting{Exposure: shade.Uniform(new(float32(1)))}
}

func TestSharedProgramDrawsLikeASeparateOne(t *testing.T) {
	mesh := shapes.NewSphere(8, 4)
	drawPair := func(left, right raster.Shader) []byte {
		img := image.NewRGBA64(image.Rect(0, 0, 32, 16))
		rastertest.Must(raster.Draw(t.Context(), img, &raster.Scene{Projection: mgl32.Ortho(-2, 2, -1, 1, -1, 1), Objects: []raster.Object{
			{Mesh: mesh, Shader: left, Model: mgl32.Translate3D(-1, 0, 0)},
			{Mesh: mesh, Shader: right, Model: mgl32.Translate3D(1, 0, 0)},
		}}))
		return img.Pix
	}
	for seed := range uint64(60) {
		a := newMaterialGenerator(seed, 2*seed, len(mesh.Vertices)).nextMaterial()
		b := newMaterialGenerator(seed, 2*seed+1, len(mesh.Vertices)).nextMaterial()
		lighting := newUniqueLighting()
		first, second := a.Shader(lighting), b.Shader(lighting)
		if compileCode(first) != compileCode(second) {
			t.Errorf("seed %d: materials with the same features have different programs, expected one", seed)
		}
		rastertest.AssertEqualSlices(t, fmt.Sprint("seed ", seed), drawPair(first, second), drawPair(a.Shader(newUniqueLighting()), b.Shader(newUniqueLighting())))
	}
}

func TestDifferentLightingsDoNotShareAProgram(t *testing.T) {
	half, names := shade.F(0.5), map[*expr.Code]string{}
	var shaders []raster.Shader
	for name, lighting := range map[string]*pbr.Lighting{
		"default": nil, "Ambient": {Ambient: half}, "Ambient 0": {Ambient: shade.F(0)}, "Exposure": {Exposure: half},
		"ToneMap": {ToneMap: pbr.Clip}, "Turn": {Turn: shade.M3(mgl32.Rotate3DX(1))}, "Environment": {Environment: uniformEnvironment()},
		"one light": {Lights: make([]pbr.Light, 1)}, "two lights": {Lights: make([]pbr.Light, 2)},
		"Light.Color": {Lights: []pbr.Light{{Color: half.Vec3()}}}, "Light.Toward": {Lights: []pbr.Light{{Toward: half.Vec3()}}},
	} {
		shaders = append(shaders, pbr.Material{}.Shader(lighting))
		code := compileCode(shaders[len(shaders)-1])
		if other, ok := names[code]; ok {
			t.Errorf("the lightings %q and %q share a program, expected two", name, other)
		}
		names[code] = name
	}
	runtime.KeepAlive(shaders)
}

func TestLightingIsCopied(t *testing.T) {
	lighting := &pbr.Lighting{Lights: make([]pbr.Light, 1)}
	expected, s := measureShader(t, pbr.Material{}.Shader(lighting)), pbr.Material{}.Shader(lighting)
	lighting.Lights[0].Color, lighting.Ambient = shade.RGB(9, 0, 0), shade.F(0)
	if difference := measureMaxDifference(measureShader(t, s), func(i int) vec { return expected[i] }); difference != 0 {
		t.Errorf("changing the Lighting changed the shader by %.2f/255, expected 0", difference)
	}
}

func TestConstantsSelectFewPrograms(t *testing.T) {
	values, codes := []float32{0, 0.25, 0.5, 1}, map[*expr.Code]raster.Shader{}
	for i := range 1 << 10 {
		valueAt := func(digit int) shade.Float { return shade.F(values[i>>(2*digit)&3]) }
		s := pbr.Material{Color: shade.XYZW(valueAt(0), valueAt(1), valueAt(2), valueAt(3)), Alpha: pbr.AlphaMask, Cutoff: valueAt(4)}.Shader(nil)
		codes[compileCode(s)] = s
	}
	// A color is white, or has one of 15 patterns of zero and equal components. Alpha is 1 or not.
	if expected := (1 + 15) * 2; len(codes) != expected {
		t.Errorf("actual program count %d, expected %d", len(codes), expected)
	}
}

func TestLargeExpressionsAreNotConfused(t *testing.T) {
	newShader := func(increment float32) raster.Shader {
		red := shade.Uniform(new(float32))
		for range 1000 {
			red = red.Add(shade.F(increment))
		}
		return pbr.Material{Color: red.Vec3().Vec4(one), Unlit: true}.Shader(nil)
	}
	shaders := map[float64]raster.Shader{0.1: newShader(1e-4), 0.5: newShader(5e-4)}
	for expected, s := range shaders {
		if difference := measureMaxDifference(measureShader(t, s), func(int) vec { return newGray(encodeSRGB(expected)) }); difference > 0.1 {
			t.Errorf("the sum %v differs by %.2f/255, expected at most 0.1", expected, difference)
		}
	}
}

func TestConcurrentShadersShareAProgram(t *testing.T) {
	var group sync.WaitGroup
	lighting, shaders := newUniqueLighting(), make([]raster.Shader, 8)
	for i := range shaders {
		group.Go(func() {
			shaders[i] = pbr.Material{Roughness: shade.F(float32(i+1) / 10)}.Shader(lighting)
			shaders[i].Inputs()
		})
	}
	group.Wait()
	for i, s := range shaders {
		if compileCode(s) != compileCode(shaders[0]) {
			t.Errorf("shader %d has the code %p, expected that of shader 0, %p", i, compileCode(s), compileCode(shaders[0]))
		}
	}
}

func TestSharedProgramDoesNotRetainOtherMaterials(t *testing.T) {
	newShader := func(lighting *pbr.Lighting) (raster.Shader, weak.Pointer[raster.Texture], weak.Pointer[mgl32.Vec4]) {
		colorMap, colors := newUniformMap(color.NRGBA{A: 255}, raster.SRGB), make([]mgl32.Vec4, 100)
		s := pbr.Material{Color: shade.Attribute4(colors), ColorMap: colorMap}.Shader(lighting)
		compileCode(s)
		return s, weak.Make(colorMap.Texture), weak.Make(&colors[0])
	}
	environment := new(*pbr.Studio())
	weakEnvironment, lighting := weak.Make(environment), &pbr.Lighting{Environment: environment}
	_, texture, colors := newShader(lighting)
	second, _, _ := newShader(lighting)
	runtime.GC()
	if texture.Value() != nil || colors.Value() != nil {
		t.Errorf("the first material's texture is %p and its attribute %p, expected both to be garbage collected", texture.Value(), colors.Value())
	}
	runtime.KeepAlive(second)
	runtime.GC()
	if weakEnvironment.Value() != nil {
		t.Error("the cache retains the Environment after its last shader is unreachable, expected it to be garbage collected")
	}
}

// BenchmarkFurtherMaterial times a material whose program is already compiled.
func BenchmarkFurtherMaterial(b *testing.B) {
	colorMap := newUniformMap(color.NRGBA{A: 255}, raster.SRGB)
	colorMap.UV = shade.M3(mgl32.HomogRotate2D(1)).Point(shade.UV)
	material, lighting := pbr.Material{Color: shade.RGB(0.1, 0.2, 0.3).Vec4(one), ColorMap: colorMap, EmissiveMap: colorMap}, newUniqueLighting()
	first := material.Shader(lighting)
	first.Inputs()
	for b.Loop() {
		material.Shader(lighting).Inputs()
	}
	runtime.KeepAlive(first)
}

func BenchmarkCompile(b *testing.B) {
	for b.Loop() {
		pbr.Material{}.Shader(newUniqueLighting()).Inputs()
	}
}

// Materials with one structure share a template where their values allow it. Package shade
// compiles the same expressions without a template.
func TestTemplateMatchesSeparatelyCompiledExpression(t *testing.T) {
	mesh := shapes.NewSphere(8, 4)
	drawSphere := func(s raster.Shader) *image.RGBA {
		img, object := image.NewRGBA(image.Rect(0, 0, 16, 16)), raster.Object{Mesh: mesh, Shader: s, Cull: raster.CullBack}
		rastertest.MustDraw(t, img, &raster.Scene{Projection: mgl32.Ortho(-1, 1, -1, 1, -2, 2), Objects: []raster.Object{object}})
		return img
	}
	var shaders []raster.Shader // They retain their templates.
	for seed := range uint64(rastertest.IterationCount(200)) {
		g := newMaterialGenerator(seed/4, seed, len(mesh.Vertices))
		rgb, alpha := shade.XYZ(g.nextExpression(2), g.nextExpression(1), g.nextExpression(0)), g.nextExpression(g.structure.IntN(3))
		shaders = append(shaders, pbr.Material{Color: rgb.Vec4(alpha), Unlit: true}.Shader(nil))
		actual, expected := drawSphere(shaders[seed]), drawSphere(shade.Translucent(shade.ToSRGB(rgb), alpha))
		if count, p := rastertest.CountDifferences(actual, expected, 1); count > 0 {
			t.Errorf("seed %d: pixel %v is %v, expected %v", seed, p, actual.At(p.X, p.Y), expected.At(p.X, p.Y))
		}
	}
}
