package pbr_test

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

var (
	bounds = image.Rect(0, 0, 64, 64)
	sphere = shapes.NewSphere(32, 16)
	one    = shade.F(1)
)

func newSphereScene(s raster.Shader) *raster.Scene {
	scene := &raster.Scene{Objects: []raster.Object{{Mesh: sphere, Shader: s, Cull: raster.CullBack}}}
	scene.View, scene.Projection = raster.Camera{}.Fit(sphere.Bounds(), bounds.Size())
	return scene
}

// measureShader returns the first three channels of s at each pixel of the sphere, without
// quantization.
func measureShader(t *testing.T, s raster.Shader) (all []vec) {
	t.Helper()
	p := []*raster.Plane{raster.NewPlane(bounds), raster.NewPlane(bounds), raster.NewPlane(bounds)}
	if _, err := raster.Measure(t.Context(), newSphereScene(nil), raster.Output{Shader: s, Planes: p}); err != nil {
		t.Fatal(err)
	}
	for i, r := range p[0].Pix {
		if r == r {
			all = append(all, vec{float64(r), float64(p[1].Pix[i]), float64(p[2].Pix[i])})
		}
	}
	if len(all) < 1000 {
		t.Fatalf("only %d pixels are covered, expected at least 1000", len(all))
	}
	return all
}

// measureMaxDifference returns the maximum absolute difference in any channel, in units of 1/255.
func measureMaxDifference(actual []vec, expected func(i int) vec) (maxError float64) {
	for i, c := range actual {
		d := mapComponents(c.Sub(expected(i)), math.Abs)
		maxError = max(maxError, 255*d[0], 255*d[1], 255*d[2])
	}
	return maxError
}

func newVec3(v vec) shade.Vec3 { return shade.V3(exact.NarrowVec(v)) }

func newUniformMap(c color.NRGBA, e raster.Encoding) pbr.Map {
	return pbr.Map{Texture: rastertest.Must(raster.NewTextureAs(image.NewUniform(c), e))}
}

func TestLightsAgreeWithTheSpecification(t *testing.T) {
	sun, sunColor := vec{1, 2, 0.5}, vec{3, 2.5, 2}
	lamp, lampColor := vec{-2, 0, 2}, vec{2, 6, 12}
	spot, spotColor, inner, outer := vec{1, -1, 3}, vec{25, 9, 9}, 0.1, 0.3
	emissive, exposure := vec{0.02, 0, 0.05}, 0.8
	lighting := &pbr.Lighting{Ambient: shade.F(0), Exposure: shade.F(float32(exposure)), Lights: []pbr.Light{
		pbr.Sun(newVec3(sun), newVec3(sunColor)), pbr.Point(newVec3(lamp), newVec3(lampColor)),
		pbr.Spot(newVec3(spot), newVec3(spot).Neg(), newVec3(spotColor), shade.F(float32(inner)), shade.F(float32(outer))),
	}}
	positions, normals := measureShader(t, shade.Raw(shade.Position)), measureShader(t, shade.Raw(shade.Normal))
	eye := exact.WidenVec(newSphereScene(nil).View.Inv().Col(3).Vec3())
	base := mapComponents(vec{230, 120, 40}.Mul(1.0/255), decodeSRGB)

	var maxError float64
	for _, metallic := range []uint8{0, 100, 255} {
		for _, roughness := range []uint8{13, 26, 60, 128, 200, 255} {
			material := pbr.Material{
				ColorMap: newUniformMap(color.NRGBA{230, 120, 40, 255}, raster.SRGB), Emissive: newVec3(emissive),
				MetallicRoughnessMap: newUniformMap(color.NRGBA{0, roughness, metallic, 0}, raster.Straight),
			}
			difference := measureMaxDifference(measureShader(t, material.Shader(lighting)), func(i int) vec {
				p, n, sum := positions[i], normals[i].Normalize(), emissive
				addLight := func(toward, color vec) {
					l := toward.Normalize()
					brdf := evaluateMaterialBRDF(base, float64(metallic)/255, float64(roughness)/255, n, eye.Sub(p).Normalize(), l)
					sum = sum.Add(multiplyComponents(brdf, color).Mul(max(n.Dot(l), 0)))
				}
				addLight(sun, sunColor)
				addLight(lamp.Sub(p), lampColor.Mul(1/lamp.Sub(p).LenSqr()))
				falloff := computeSpotFalloff(spot.Sub(p).Normalize().Dot(spot.Normalize()), inner, outer)
				addLight(spot.Sub(p), spotColor.Mul(falloff/spot.Sub(p).LenSqr()))
				return mapComponents(evaluateNeutralToneMap(sum.Mul(exposure)), encodeSRGB)
			})
			if !(difference <= 1) {
				t.Errorf("metallic %d, roughness %d: differs by %.2f/255, expected at most 1", metallic, roughness, difference)
			}
			maxError = max(maxError, difference)
		}
	}
	t.Logf("differs by at most %.3f/255", maxError)
}

// uniformEnvironment has a radiance of 0.5, so that an energy gain is not clipped.
var uniformEnvironment = sync.OnceValue(func() *pbr.Environment {
	return rastertest.Must(pbr.EnvironmentOf(func(shade.Vec3) shade.Vec3 { return shade.RGB(0.5, 0.5, 0.5) }))
})

func TestWhiteFurnace(t *testing.T) {
	var maxError float64
	for _, metallic := range []float32{0, 0.5, 1} {
		for roughness := range 11 {
			material := pbr.Material{Color: one.Vec4(), Metallic: shade.F(metallic), Roughness: shade.F(float32(roughness) / 10)}
			actual := measureShader(t, material.Shader(&pbr.Lighting{Environment: uniformEnvironment(), ToneMap: pbr.Clip}))
			difference := measureMaxDifference(actual, func(int) vec { return newGray(encodeSRGB(0.5)) })
			if !(difference <= 0.25) {
				t.Errorf("metallic %v, roughness %d/10: differs by %.2f/255, expected at most 0.25", metallic, roughness, difference)
			}
			maxError = max(maxError, difference)
		}
	}
	t.Logf("differs by at most %.3f/255", maxError)
}

// A black dielectric under uniform light reflects the integral of the specification's
// BRDF, plus a small multiple-scattering term.
func TestEnvironmentReflectionMatchesBRDFIntegral(t *testing.T) {
	normals, toEye := measureShader(t, shade.Raw(shade.Normal)), measureShader(t, shade.Raw(shade.ToEye))
	for _, roughness := range []float64{0.5, 0.75, 1} {
		material := pbr.Material{Color: shade.Vec3{}.Vec4(one), Roughness: shade.F(float32(roughness))}
		actual := measureShader(t, material.Shader(&pbr.Lighting{Environment: uniformEnvironment(), ToneMap: pbr.Clip}))
		for i := 100; i < len(actual); i += 211 {
			const steps = 80
			cosine, expected := normals[i].Dot(toEye[i]), 0.0
			for j := range steps * steps {
				z, rotation := (float64(j/steps)+0.5)/steps, (float64(j%steps)+0.5)/steps*math.Pi
				l := vec{math.Sqrt(1-z*z) * math.Cos(rotation), math.Sqrt(1-z*z) * math.Sin(rotation), z}
				expected += evaluateMaterialBRDF(vec{}, 0, roughness, vec{0, 0, 1}, vec{math.Sqrt(1 - cosine*cosine), 0, cosine}, l)[0] * z * math.Pi / (steps * steps)
			}
			if ratio := decodeSRGB(actual[i][0]) / expected; ratio < 0.98 || ratio > 1.11 {
				t.Errorf("roughness %v, cosine %.2f: %.3f times the integral, expected 0.98 to 1.11", roughness, cosine, ratio)
			}
		}
	}
}

func TestPanorama(t *testing.T) {
	// Red comes from above, green from +x and blue from -z.
	panorama := image.NewRGBA(image.Rect(0, 0, 256, 128))
	for y := range 128 {
		for x := range 256 {
			on := map[bool]uint8{true: 255}
			panorama.SetRGBA(x, y, color.RGBA{on[y < 64], on[x >= 128], on[x >= 64 && x < 192], 255})
		}
	}
	e, normals := rastertest.Must(pbr.NewEnvironment(panorama)), measureShader(t, shade.Raw(shade.Normal))
	along := func(i int) vec { return vec{normals[i][1], normals[i][0], -normals[i][2]} }
	if difference := measureMaxDifference(measureShader(t, shade.Raw(e.Light(shade.Normal, one))), func(i int) vec { return along(i).Add(newGray(1)).Mul(0.5) }); difference > 2 {
		t.Errorf("the light on a diffuse surface differs by %.2f/255, expected at most 2", difference)
	}
	for i, actual := range measureShader(t, shade.Raw(e.Light(shade.Normal, shade.F(0)))) {
		for k, cosine := range along(i) {
			if math.Abs(cosine) > 0.08 && math.Abs(actual[k]-heavisideStep(cosine)) > 0.02 {
				t.Fatalf("along %v a mirror reflects %v, expected %v in channel %d", normals[i], actual, heavisideStep(cosine), k)
			}
		}
	}
}

func TestEquivalentMaterials(t *testing.T) {
	red, tilt := color.NRGBA{200, 90, 40, 255}, newUniformMap(color.NRGBA{190, 60, 230, 255}, raster.Straight)
	linear, half := pbr.Linear(shade.Color(red)), shade.F(0.5)
	ramp := image.NewGray(image.Rect(0, 0, 2, 1))
	ramp.Pix[1] = 255
	second := make([]mgl32.Vec2, len(sphere.Vertices))
	for i := range second {
		second[i] = mgl32.Vec2{0.25, 0}
	}
	shifted := pbr.Map{Texture: rastertest.Must(raster.NewTexture(ramp)), UV: shade.M3(mgl32.Translate2D(0.5, 0)).Point(shade.Attribute2(second))}
	east := shade.XYZW(shade.Normal.Z(), shade.F(0), shade.Normal.X().Neg(), one)
	studioShader := func(m pbr.Material) raster.Shader { return m.Shader(nil) }
	lit := func(l ...pbr.Light) raster.Shader { return pbr.Material{}.Shader(&pbr.Lighting{Lights: l}) }
	for name, c := range map[string]struct {
		a, b      raster.Shader
		tolerance float64
	}{
		"an sRGB map":                     {studioShader(pbr.Material{ColorMap: newUniformMap(red, raster.SRGB|raster.Straight)}), studioShader(pbr.Material{Color: linear}), 0.1},
		"a map with the default encoding": {studioShader(pbr.Material{ColorMap: newUniformMap(red, 0)}), studioShader(pbr.Material{Color: linear}), 0.1},
		"a second UV set":                 {studioShader(pbr.Material{ColorMap: shifted}), studioShader(pbr.Material{Color: one.Vec4()}), 0.1},
		"alpha ignored": {
			studioShader(pbr.Material{ColorMap: newUniformMap(color.NRGBA{200, 90, 40, 0}, raster.SRGB|raster.Straight), Alpha: pbr.AlphaOpaque}),
			studioShader(pbr.Material{Color: linear}), 0.1,
		},
		"unlit":              {studioShader(pbr.Material{Color: linear.RGB().Vec4(half), Unlit: true}), shade.Translucent(shade.Color(red).RGB(), half), 0.1},
		"an emissive map":    {studioShader(pbr.Material{EmissiveMap: newUniformMap(red, raster.SRGB)}), studioShader(pbr.Material{Emissive: linear.RGB()}), 0.1},
		"a zero NormalScale": {studioShader(pbr.Material{NormalMap: tilt, NormalScale: shade.F(0)}), studioShader(pbr.Material{}), 0.1},
		"tangents":           {studioShader(pbr.Material{NormalMap: tilt, Tangent: east}), studioShader(pbr.Material{NormalMap: tilt}), 12},
		"occlusion":          {studioShader(pbr.Material{OcclusionMap: newUniformMap(color.NRGBA{A: 255}, 0), OcclusionStrength: half}), pbr.Material{}.Shader(&pbr.Lighting{Ambient: half}), 0.1},
		"a light times zero": {lit(pbr.Light{}.Times(shade.F(0))), lit(), 0},
		"a headlight":        {lit(pbr.Light{}), lit(pbr.Sun(shade.ToEye, one.Vec3())), 0.1},
		"glossiness": {
			studioShader(pbr.Material{Color: linear.RGB().Scale(shade.F(1 / 0.96)).Vec4(one), SpecularGlossiness: &pbr.SpecularGlossiness{Specular: shade.F(0.04).Vec3(), Glossiness: shade.F(0.7)}}),
			studioShader(pbr.Material{Color: linear, Roughness: shade.F(0.3)}), 0.1,
		},
		"a specular metal": {
			studioShader(pbr.Material{Color: shade.Vec3{}.Vec4(one), SpecularGlossiness: &pbr.SpecularGlossiness{Map: newUniformMap(color.NRGBA{200, 90, 40, 153}, raster.SRGB|raster.Straight)}}),
			studioShader(pbr.Material{Color: linear, Metallic: one, Roughness: shade.F(0.4)}), 0.1,
		},
	} {
		expected := measureShader(t, c.b)
		if difference := measureMaxDifference(measureShader(t, c.a), func(i int) vec { return expected[i] }); !(difference <= c.tolerance) {
			t.Errorf("%s: differs by %.2f/255, expected at most %v", name, difference, c.tolerance)
		}
	}
}

func TestEnvironmentRotation(t *testing.T) {
	rotation, white := shade.M3(mgl32.Rotate3DX(2)), pbr.Material{Color: one.Vec4(), Metallic: one, Roughness: one}
	lighting := &pbr.Lighting{Turn: rotation}
	expected := measureShader(t, shade.Raw(lighting.Show(pbr.Studio().Light(rotation.MulVec(shade.Normal), one))))
	if difference := measureMaxDifference(measureShader(t, white.Shader(lighting)), func(i int) vec { return expected[i] }); !(difference <= 0.25) {
		t.Errorf("the color differs by %.2f/255 from the rotated lookup, expected at most 0.25", difference)
	}
}

func TestAlphaModes(t *testing.T) {
	for _, c := range []struct {
		mode     pbr.AlphaMode
		cutoff   shade.Float
		expected uint8
	}{{mode: pbr.AlphaBlend, expected: 102}, {mode: pbr.AlphaOpaque, expected: 255}, {mode: pbr.AlphaMask}, {pbr.AlphaMask, shade.F(0.3), 255}} {
		img, material := image.NewRGBA(bounds), pbr.Material{Color: shade.F(0.4).Vec4(), Alpha: c.mode, Cutoff: c.cutoff}
		rastertest.Must(raster.Draw(t.Context(), img, newSphereScene(material.Shader(nil))))
		if actual := img.RGBAAt(32, 32).A; actual != c.expected {
			t.Errorf("mode %d: alpha is %d, expected %d", c.mode, actual, c.expected)
		}
	}
	opaque := pbr.Material{ColorMap: newUniformMap(color.NRGBA{A: 255}, raster.SRGB)}.Shader(nil)
	if !raster.IsOpaque(opaque) {
		t.Error("IsOpaque = false for a material with an opaque map, expected true")
	}
}

func TestMaterialOf(t *testing.T) {
	expected := pbr.Material{Roughness: one}
	if actual, ok := pbr.MaterialOf(expected.Shader(nil)); !ok || actual != expected {
		t.Errorf("MaterialOf = %v, %v, expected %v and true", actual, ok, expected)
	}
	if _, ok := pbr.MaterialOf(shade.Opaque(shade.Normal)); ok {
		t.Error("ok = true for a shader that is not from package pbr, expected false")
	}
}

func TestInvalidMaterials(t *testing.T) {
	for expected, s := range map[string]raster.Shader{
		"cannot be SRGB":          pbr.Material{NormalMap: newUniformMap(color.NRGBA{}, raster.SRGB)}.Shader(nil),
		"unknown pbr.AlphaMode":   pbr.Material{Alpha: 9}.Shader(nil),
		"unknown pbr.ToneMap":     pbr.Material{}.Shader(&pbr.Lighting{ToneMap: 9}),
		"not from NewEnvironment": pbr.Material{}.Shader(&pbr.Lighting{Environment: new(pbr.Environment)}),
		"not from NewTexture":     pbr.Material{ColorMap: pbr.Map{Texture: new(raster.Texture)}}.Shader(nil),
	} {
		if _, err := raster.Draw(t.Context(), image.NewRGBA(bounds), newSphereScene(s)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected %q", err, expected)
		}
	}
	if _, err := pbr.EnvironmentOf(func(shade.Vec3) shade.Vec3 { return shade.Sample(nil, shade.UV).RGB() }); err == nil {
		t.Error("error = nil for an environment with a nil texture, expected an error")
	}
}

func TestImageIsIdenticalOnEveryISA(t *testing.T) {
	const expected = "1777b351"
	material := pbr.Material{
		Color: pbr.Linear(shade.VertexColor), Metallic: shade.UV.X(), Roughness: shade.UV.Y(),
		NormalMap: newUniformMap(color.NRGBA{150, 110, 250, 255}, raster.Straight),
	}
	shader := material.Shader(&pbr.Lighting{Lights: []pbr.Light{pbr.Spot(shade.F3(1, 2, 3), shade.F3(-1, -2, -3), shade.RGB(9, 9, 9), shade.F(0), one)}})
	rastertest.ForEachISA(func(isa kernel.ISA) {
		img := image.NewRGBA64(bounds)
		rastertest.Must(raster.Draw(t.Context(), img, newSphereScene(shader)))
		if actual := fmt.Sprintf("%x", crc32.ChecksumIEEE(img.Pix)); actual != expected {
			t.Errorf("%v: the digest is %s, expected %s", isa, actual, expected)
		}
	})
}
