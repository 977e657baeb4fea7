package pbr_test

import (
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// An extensionCase adds equal parameters to a material and to its oracle.
type extensionCase struct {
	name  string
	apply func(m *pbr.Material, o *oracleMaterial)
}

// listExtensionCases returns a case with factors and a case with maps for each extension.
func listExtensionCases() []extensionCase {
	// The channels differ, so that reading a wrong one fails.
	const r, g, b, a = 200.0 / 255, 100.0 / 255, 230.0 / 255, 150.0 / 255
	texel := color.NRGBA{200, 100, 230, 150}
	data, colors := newUniformMap(texel, raster.Straight), newUniformMap(texel, raster.SRGB|raster.Straight)
	mapColor, tint, f := mapComponents(vec{r, g, b}, decodeSRGB), vec{0.9, 0.3, 0.1}, shade.F
	return []extensionCase{
		{"IOR 0", func(m *pbr.Material, o *oracleMaterial) { m.IOR, o.ior = f(0), 0 }},
		{"IOR 1", func(m *pbr.Material, o *oracleMaterial) { m.IOR, o.ior = one, 1 }},
		{"IOR 2.4", func(m *pbr.Material, o *oracleMaterial) { m.IOR, o.ior = f(2.4), 2.4 }},
		{"Specular", func(m *pbr.Material, o *oracleMaterial) {
			m.Specular, o.specular, o.specularColor = &pbr.Specular{Strength: f(0.4), Color: newVec3(tint.Mul(40))}, 0.4, tint.Mul(40)
		}},
		{"Specular maps", func(m *pbr.Material, o *oracleMaterial) {
			m.Specular, o.specular, o.specularColor = &pbr.Specular{StrengthMap: data, ColorMap: colors}, a, mapColor
		}},
		{"Iridescence", func(m *pbr.Material, o *oracleMaterial) {
			m.Iridescence, o.iridescence, o.iridescenceIOR, o.filmThickness = &pbr.Iridescence{}, 1, 1.3, 400
		}},
		{"Iridescence maps", func(m *pbr.Material, o *oracleMaterial) {
			m.Iridescence = &pbr.Iridescence{StrengthMap: data, IOR: f(1.8), Thickness: f(600), ThicknessMap: data}
			o.iridescence, o.iridescenceIOR, o.filmThickness = r, 1.8, 100+500*g
		}},
		{"Anisotropy", func(m *pbr.Material, o *oracleMaterial) {
			m.Anisotropy, o.anisotropy, o.anisotropyRotation = &pbr.Anisotropy{}, 0.7, 0
		}},
		{"Anisotropy map", func(m *pbr.Material, o *oracleMaterial) {
			m.Anisotropy, o.anisotropy, o.anisotropyRotation = &pbr.Anisotropy{Rotation: one, Map: data}, b, 1+math.Atan2(2*g-1, 2*r-1)
		}},
		{"Transmission", func(m *pbr.Material, o *oracleMaterial) { m.Transmission, o.transmission = one, 1 }},
		{"Volume", func(m *pbr.Material, o *oracleMaterial) {
			m.Transmission, m.Volume, o.transmission, o.thickness, o.attenuationColor = one, &pbr.Volume{AttenuationColor: newVec3(tint)}, 1, 1, tint
		}},
		{"Transmission and Volume maps", func(m *pbr.Material, o *oracleMaterial) {
			m.TransmissionMap, m.Volume = data, &pbr.Volume{Thickness: f(3), ThicknessMap: data, AttenuationColor: newVec3(tint), AttenuationDistance: f(2)}
			o.transmission, o.thickness, o.attenuationColor, o.attenuationDistance = r, 3*g, tint, 2
		}},
		{"DiffuseTransmission", func(m *pbr.Material, o *oracleMaterial) {
			m.DiffuseTransmission, o.diffuseTransmission, o.diffuseTransmissionColor = &pbr.DiffuseTransmission{}, 0.5, newGray(1)
		}},
		{"DiffuseTransmission maps", func(m *pbr.Material, o *oracleMaterial) {
			m.DiffuseTransmission, o.diffuseTransmission, o.diffuseTransmissionColor = &pbr.DiffuseTransmission{StrengthMap: data, ColorMap: colors}, a, mapColor
		}},
		{"Sheen", func(m *pbr.Material, o *oracleMaterial) {
			m.Sheen, o.sheenColor, o.sheenRoughness = &pbr.Sheen{Roughness: f(0.3)}, newGray(1), 0.3
		}},
		{"Sheen maps", func(m *pbr.Material, o *oracleMaterial) {
			m.Sheen, o.sheenColor, o.sheenRoughness = &pbr.Sheen{ColorMap: colors, RoughnessMap: data}, mapColor, a
		}},
		{"Clearcoat", func(m *pbr.Material, o *oracleMaterial) {
			m.Clearcoat, o.clearcoat, o.clearcoatRoughness, o.clearcoatNormal = &pbr.Clearcoat{Roughness: f(0.15)}, 1, 0.15, vec{0, 0, 1}
		}},
		{"Clearcoat maps", func(m *pbr.Material, o *oracleMaterial) {
			m.Clearcoat = &pbr.Clearcoat{StrengthMap: data, RoughnessMap: data, NormalMap: data, NormalScale: f(0.5)}
			o.clearcoat, o.clearcoatRoughness, o.clearcoatNormal = r, g, vec{r - 0.5, g - 0.5, 2*b - 1}
		}},
	}
}

// applyAllExtensions applies every case in order, so the last one of each extension remains.
func applyAllExtensions(m *pbr.Material, o *oracleMaterial) {
	for _, c := range listExtensionCases() {
		c.apply(m, o)
	}
}

// newUniformBackdrop returns a backdrop of one color.
func newUniformBackdrop(t *testing.T, c color.Color) *pbr.Backdrop {
	t.Helper()
	backdrop, empty := new(pbr.Backdrop), newSphereScene(nil)
	empty.Objects = nil
	if err := backdrop.Draw(t.Context(), bounds, c, empty); err != nil {
		t.Fatal(err)
	}
	return backdrop
}

func TestExtensionsAgreeWithTheSpecifications(t *testing.T) {
	measureVectors := func(v shade.Vec3) []vec { return measureShader(t, shade.Raw(v)) }
	tangents, bitangents, normals := measureVectors(shade.TangentFrame[0]), measureVectors(shade.TangentFrame[1]), measureVectors(shade.Normal)
	toEye, backdrop, lightColor := measureVectors(shade.ToEye), newUniformBackdrop(t, color.Black), vec{3, 2.5, 2}
	for _, c := range append(listExtensionCases(), extensionCase{"all", applyAllExtensions}) {
		var maxError float64
		for _, base := range []struct {
			metallic, roughness float64
			toLight             vec
		}{{0, 0.3, vec{1, 2, 0.5}}, {0, 0.6, vec{-1, 0.2, -1}}, {0.6, 0.2, vec{-1, 0.5, 1}}, {1, 0.5, vec{2, 0, -1}}} {
			o := oracleMaterial{
				base: vec{0.8, 0.4, 0.2}, emissive: vec{0.02, 0, 0.05}, metallic: base.metallic, roughness: base.roughness,
				ior: 1.5, specular: 1, specularColor: newGray(1), attenuationColor: newGray(1), attenuationDistance: 1,
			}
			m := pbr.Material{
				Color: newVec3(o.base).Vec4(one), Emissive: newVec3(o.emissive),
				Metallic: shade.F(float32(o.metallic)), Roughness: shade.F(float32(o.roughness)),
			}
			c.apply(&m, &o)
			lighting := &pbr.Lighting{Ambient: shade.F(0), ToneMap: pbr.Clip, Backdrop: backdrop, Lights: []pbr.Light{pbr.Sun(newVec3(base.toLight), newVec3(lightColor))}}
			stride := 1
			if m.Sheen != nil { // Its oracle evaluates two integrals.
				stride = 17
			}
			actual := measureShader(t, m.Shader(lighting))
			for i := 0; i < len(actual); i += stride {
				frame := mgl64.Mat3FromCols(tangents[i].Normalize(), bitangents[i].Normalize(), normals[i].Normalize())
				radiance := o.computeRadiance(frame, toEye[i].Normalize(), base.toLight.Normalize(), lightColor)
				maxError = max(maxError, measureMaxDifference(actual[i:i+1], func(int) vec {
					return mapComponents(radiance, func(x float64) float64 { return encodeSRGB(min(x, 1)) })
				}))
			}
		}
		if t.Logf("%s: differs by at most %.3f/255", c.name, maxError); !(maxError <= 2) {
			t.Errorf("%s: differs by %.2f/255, expected at most 2", c.name, maxError)
		}
	}
}

func TestExtensionsGainNoEnergyInAWhiteFurnace(t *testing.T) {
	const level = 188 // the sRGB encoding of 0.503
	lighting := &pbr.Lighting{
		Environment: uniformEnvironment(), Ambient: shade.F(float32(2 * decodeSRGB(level/255.0))),
		ToneMap: pbr.Clip, Backdrop: newUniformBackdrop(t, color.Gray{level}),
	}
	// These absorb nothing, so they must not lose energy either.
	isLossless := map[string]bool{
		"IOR 0": true, "IOR 1": true, "IOR 2.4": true, "Anisotropy": true, "Anisotropy map": true, "Transmission": true,
		"DiffuseTransmission": true, "Sheen": true, "Clearcoat": true, "Clearcoat maps": true,
	}
	for _, c := range append(listExtensionCases(), extensionCase{"all", applyAllExtensions}) {
		for _, metallic := range []float32{0, 0.5, 1} {
			for _, roughness := range []float32{0, 0.3, 0.6, 1} {
				m := pbr.Material{Color: one.Vec4(), Metallic: shade.Uniform(&metallic), Roughness: shade.Uniform(&roughness)}
				c.apply(&m, new(oracleMaterial))
				for _, actual := range measureShader(t, m.Shader(lighting)) {
					gain, loss := 255*findMaxChannel(actual)-level, level+255*findMaxChannel(actual.Mul(-1))
					if !(gain <= 0.25) || isLossless[c.name] && loss > 0.25 {
						t.Fatalf("%s, metallic %v, roughness %v: actual color %v, expected %d", c.name, metallic, roughness, actual.Mul(255), level)
					}
				}
			}
		}
	}
}

func TestExtensionsChangeTheEnvironmentLighting(t *testing.T) {
	m := pbr.Material{Roughness: shade.F(0.3), Metallic: shade.F(0.2)}
	original := measureShader(t, m.Shader(nil))
	for _, c := range listExtensionCases() {
		extended := m
		c.apply(&extended, new(oracleMaterial))
		if difference := measureMaxDifference(measureShader(t, extended.Shader(nil)), func(i int) vec { return original[i] }); !(difference >= 4) {
			t.Errorf("%s: changes the image by only %.2f/255, expected at least 4", c.name, difference)
		}
	}
}

func TestDisabledExtensionsShareTheProgramOfTheCoreMaterial(t *testing.T) {
	zero, lighting := shade.F(0), &pbr.Lighting{Backdrop: new(pbr.Backdrop)}
	core := pbr.Material{}.Shader(nil)
	disabled := pbr.Material{
		Transmission: zero, IOR: shade.F(1.5), Specular: &pbr.Specular{}, Iridescence: &pbr.Iridescence{Strength: zero},
		Anisotropy: &pbr.Anisotropy{Strength: zero}, Volume: &pbr.Volume{}, DiffuseTransmission: &pbr.DiffuseTransmission{Strength: zero},
		Sheen: &pbr.Sheen{Color: zero.Vec3()}, Clearcoat: &pbr.Clearcoat{Strength: zero},
	}.Shader(lighting)
	if core.Inputs(); compileCode(disabled) != compileCode(core) {
		t.Error("a material whose extensions are all disabled has its own program, expected that of the core material")
	}
}

func TestExtensionsAreCopied(t *testing.T) {
	var m pbr.Material
	applyAllExtensions(&m, new(oracleMaterial))
	expected, s := measureShader(t, m.Shader(nil)), m.Shader(nil)
	*m.Specular, *m.Iridescence, *m.Anisotropy, *m.Volume = pbr.Specular{}, pbr.Iridescence{}, pbr.Anisotropy{}, pbr.Volume{}
	*m.DiffuseTransmission, *m.Sheen, *m.Clearcoat = pbr.DiffuseTransmission{}, pbr.Sheen{}, pbr.Clearcoat{}
	if difference := measureMaxDifference(measureShader(t, s), func(i int) vec { return expected[i] }); difference != 0 {
		t.Errorf("changing the extensions changed the shader by %.2f/255, expected 0", difference)
	}
}

func TestAnisotropyWithoutTangentsIsIsotropic(t *testing.T) {
	m := pbr.Material{Metallic: one, Roughness: shade.F(0.3)}
	lighting := &pbr.Lighting{Lights: []pbr.Light{{}}}
	expected := measureShader(t, m.Shader(lighting))
	m.Anisotropy = &pbr.Anisotropy{Map: pbr.Map{UV: one.Vec2()}}
	// The anisotropic BRDF has another masking term.
	if difference := measureMaxDifference(measureShader(t, m.Shader(lighting)), func(i int) vec { return expected[i] }); !(difference <= 3) {
		t.Errorf("the color differs by %.2f/255 from the isotropic one, expected at most 3", difference)
	}
}

func TestExtensionsRejectSRGBDataMaps(t *testing.T) {
	srgb := newUniformMap(color.NRGBA{}, raster.SRGB)
	for field, m := range map[string]pbr.Material{
		"Clearcoat.NormalMap":      {Clearcoat: &pbr.Clearcoat{NormalMap: srgb}},
		"Iridescence.ThicknessMap": {Iridescence: &pbr.Iridescence{ThicknessMap: srgb}},
		"Anisotropy.Map":           {Anisotropy: &pbr.Anisotropy{Map: srgb}},
		"Volume.ThicknessMap":      {Transmission: one, Volume: &pbr.Volume{ThicknessMap: srgb}},
	} {
		if _, err := raster.Draw(t.Context(), image.NewRGBA(bounds), newSphereScene(m.Shader(nil))); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("actual error %v, expected one that names %s", err, field)
		}
	}
}

func TestExtendedImageIsIdenticalOnEveryISA(t *testing.T) {
	const expected = "61d3d62a"
	m := pbr.Material{Metallic: shade.UV.X(), Roughness: shade.UV.Y()}
	applyAllExtensions(&m, new(oracleMaterial))
	backdrop := newUniformBackdrop(t, color.RGBA{10, 90, 30, 200})
	shader := m.Shader(&pbr.Lighting{Environment: uniformEnvironment(), ToneMap: pbr.Clip, Backdrop: backdrop, Lights: []pbr.Light{pbr.Sun(shade.F3(1, 2, 0), one.Vec3())}})
	rastertest.ForEachISA(func(isa kernel.ISA) {
		img := image.NewRGBA64(bounds)
		rastertest.Must(raster.Draw(t.Context(), img, newSphereScene(shader)))
		if actual := fmt.Sprintf("%x", crc32.ChecksumIEEE(img.Pix)); actual != expected {
			t.Errorf("%v: the digest is %s, expected %s", isa, actual, expected)
		}
	})
}
