package model_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// formatExtendedMaterial returns the members of an orange dielectric with the given
// extensions. In them, @ abbreviates the prefix of their names.
func formatExtendedMaterial(extensions string) string {
	return `"pbrMetallicRoughness":{"baseColorFactor":[0.5,0.2,0.1,1],"metallicFactor":0,"roughnessFactor":0.4},"extensions":{` +
		strings.ReplaceAll(extensions, "@", "KHR_materials_") + "}"
}

// drawObliquely returns a pixel of the first material of m under oblique lights from both
// sides, at which every extension has an effect.
func drawObliquely(t *testing.T, m *model.Model, edit func(*pbr.Material)) color.RGBA {
	t.Helper()
	modeltest.AssertWarnings(t, m)
	material, _ := pbr.MaterialOf(m.Objects[0].Shader)
	if edit != nil {
		edit(&material)
	}
	relit := &model.Model{Objects: append(m.Objects[:0:0], m.Objects[0])}
	relit.Objects[0].Shader = material.Shader(&pbr.Lighting{Ambient: shade.F(0), ToneMap: pbr.Clip, Lights: []pbr.Light{
		pbr.Sun(shade.RGB(0.3, 0.1, 1), shade.RGB(1, 1, 1)), pbr.Sun(shade.RGB(1, 0, 0.3), shade.RGB(3, 3, 3)), pbr.Sun(shade.RGB(0, 1, -1), shade.RGB(1, 1, 1)),
	}})
	return modeltest.DrawUnitSquare(t, relit, 16, modeltest.Front).RGBAAt(3, 8)
}

func TestGLTFMaterialExtensions(t *testing.T) {
	// The map is texture 2. Its transform shows that the second texel is read.
	const texture = `{"index":2,"extensions":{"KHR_texture_transform":{"offset":[0.75,0.5],"scale":[1e-3,1e-3]}}}`
	const r, g, b, a = 0.8, 0.4, 1, 0.6
	texels := modeltest.NewPatternImage(2, func(x, _ int) color.NRGBA { return [...]color.NRGBA{{}, {204, 102, 255, 153}}[x] })
	load := func(extensions string) *model.Model {
		return modeltest.Decode(t, newMaterialGLB(t, formatExtendedMaterial(strings.ReplaceAll(extensions, "MAP", texture)), "", texels))
	}
	f, mapColor, core := shade.F, shade.ToLinear(shade.RGB(r, g, b)), load("")
	seen := map[color.RGBA]bool{drawObliquely(t, core, nil): true}
	for extensions, edit := range map[string]func(m *pbr.Material){
		`"@ior":{"ior":2}`:                 func(m *pbr.Material) { m.IOR = f(2) },
		`"@ior":{"ior":0}`:                 func(m *pbr.Material) { m.IOR = f(0) },
		`"@specular":{"specularFactor":0}`: func(m *pbr.Material) { m.Specular = &pbr.Specular{Strength: f(0)} },
		`"@specular":{"specularColorFactor":[9,9,5],"specularTexture":MAP,"specularColorTexture":MAP}`: func(m *pbr.Material) {
			m.Specular = &pbr.Specular{Strength: f(a), Color: mapColor.Mul(shade.RGB(9, 9, 5))}
		},
		`"@clearcoat":{"clearcoatFactor":1}`: func(m *pbr.Material) { m.Clearcoat = &pbr.Clearcoat{} },
		`"@clearcoat":{"clearcoatFactor":1,"clearcoatRoughnessFactor":0.8,"clearcoatTexture":MAP,"clearcoatRoughnessTexture":MAP}`: func(m *pbr.Material) {
			m.Clearcoat = &pbr.Clearcoat{Strength: f(r), Roughness: f(0.8 * g)}
		},
		`"@clearcoat":{"clearcoatFactor":1,"clearcoatRoughnessFactor":0.3,"clearcoatNormalTexture":{"scale":0.25,` + texture[1:] + `}`: func(m *pbr.Material) {
			normals := pbr.Map{Texture: newDataTexture(t, texels.At(1, 0))}
			m.Clearcoat = &pbr.Clearcoat{Roughness: f(0.3), NormalMap: normals, NormalScale: f(0.25)}
			m.Tangent = shade.V4(mgl32.Vec4{1, 0, 0, 1})
		},
		`"@sheen":{"sheenColorFactor":[1,1,0.5],"sheenRoughnessFactor":1,"sheenColorTexture":MAP,"sheenRoughnessTexture":MAP}`: func(m *pbr.Material) {
			m.Sheen = &pbr.Sheen{Color: mapColor.Mul(shade.RGB(1, 1, 0.5)), Roughness: f(a)}
		},
		`"@iridescence":{"iridescenceFactor":1}`: func(m *pbr.Material) { m.Iridescence = &pbr.Iridescence{} },
		`"@iridescence":{"iridescenceFactor":1,"iridescenceIor":2,"iridescenceThicknessMinimum":200,"iridescenceThicknessMaximum":500,` +
			`"iridescenceTexture":MAP,"iridescenceThicknessTexture":MAP}`: func(m *pbr.Material) {
			m.Iridescence = &pbr.Iridescence{Strength: f(r), IOR: f(2), Thickness: f(200 + 300*g)}
		},
		`"@anisotropy":{"anisotropyStrength":0.7,"anisotropyRotation":1.5}`: func(m *pbr.Material) {
			m.Anisotropy, m.Tangent = &pbr.Anisotropy{Rotation: f(1.5)}, shade.V4(mgl32.Vec4{1, 0, 0, 1})
		},
		`"@anisotropy":{"anisotropyStrength":0.5,"anisotropyTexture":MAP}`: func(m *pbr.Material) {
			m.Anisotropy = &pbr.Anisotropy{Strength: f(0.5 * b), Rotation: shade.Atan2(f(2*g-1), f(2*r-1))}
			m.Tangent = shade.V4(mgl32.Vec4{1, 0, 0, 1})
		},
		`"@transmission":{"transmissionFactor":1},"@volume":{"thicknessFactor":2,"attenuationColor":[0,0,0]}`: func(m *pbr.Material) { m.Transmission = f(1) },
		`"@transmission":{"transmissionFactor":1},"@volume":{"thicknessFactor":2,"thicknessTexture":MAP,"attenuationColor":[0.2,0.5,1],"attenuationDistance":0.5}`: func(m *pbr.Material) {
			m.Transmission, m.Volume = f(1), &pbr.Volume{Thickness: f(4 * g), AttenuationColor: shade.RGB(0.2, 0.5, 1)}
		},
		`"@diffuse_transmission":{"diffuseTransmissionFactor":1,"diffuseTransmissionColorFactor":[1,1,0.5],"diffuseTransmissionTexture":MAP,"diffuseTransmissionColorTexture":MAP}`: func(m *pbr.Material) {
			m.DiffuseTransmission = &pbr.DiffuseTransmission{Strength: f(a), Color: mapColor.Mul(shade.RGB(1, 1, 0.5))}
		},
	} {
		actual, expected := drawObliquely(t, load(extensions), nil), drawObliquely(t, core, edit)
		for i, v := range [...]uint8{actual.R, actual.G, actual.B, actual.A} {
			if w := [...]uint8{expected.R, expected.G, expected.B, expected.A}[i]; max(v, w)-min(v, w) > 1 || seen[actual] {
				t.Errorf("%s: actual %v, expected %v and a color that no other case has", extensions, actual, expected)
				break
			}
		}
		seen[actual] = true
	}
}

func newDataTexture(t *testing.T, c color.Color) *raster.Texture {
	t.Helper()
	texture, err := raster.NewTextureAs(image.NewUniform(c), raster.Straight)
	modeltest.RequireNoError(t, err)
	return texture
}

func TestGLTFDefaultExtensionsHaveNoCost(t *testing.T) {
	const extensions = `"@ior":{},"@specular":{},"@clearcoat":{"clearcoatTexture":{"index":9}},"@sheen":{},"@iridescence":{},"@anisotropy":{},"@volume":{},"@diffuse_transmission":{}`
	m := modeltest.Decode(t, newMaterialGLB(t, formatExtendedMaterial(extensions), "", modeltest.NewRowImage(modeltest.Red)))
	modeltest.AssertWarnings(t, m)
	actual, _ := pbr.MaterialOf(m.Objects[0].Shader)
	if expected := (pbr.Material{Color: actual.Color, Metallic: actual.Metallic, Roughness: actual.Roughness, Alpha: actual.Alpha, Cutoff: actual.Cutoff}); actual != expected {
		t.Errorf("actual material %+v, expected no extensions", actual)
	}
}

func TestGLTFNodeScaleMultipliesThickness(t *testing.T) {
	drawVolume := func(scale, thickness float32) color.RGBA {
		material := formatExtendedMaterial(fmt.Sprintf(`"@transmission":{"transmissionFactor":1},"@volume":{"thicknessFactor":%v,"attenuationColor":[0.5,0.5,0.5],"attenuationDistance":1}`, thickness))
		nodes := fmt.Sprintf(`"nodes":[{"mesh":0,"scale":[%v,%[1]v,%[1]v]}]`, scale)
		return drawObliquely(t, modeltest.Decode(t, gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", `,"material":0`)+`,"materials":[{`+material+`}],`+nodes)), nil)
	}
	if scaled, thick, thin := drawVolume(2, 1), drawVolume(1, 2), drawVolume(1, 1); scaled != thick || scaled == thin {
		t.Errorf("actual color %v at scale 2, expected %v and not %v", scaled, thick, thin)
	}
}

// Each pointer is animated from 0 to the value that a static twin has.
func TestGLTFAnimatedExtensionFactors(t *testing.T) {
	const extensions = `"@ior":{"ior":1.7},"@specular":{"specularFactor":0.9,"specularColorFactor":[2,1,3]},
		"@clearcoat":{"clearcoatFactor":0.9,"clearcoatRoughnessFactor":0.3},"@sheen":{"sheenColorFactor":[0.5,0.6,0.7],"sheenRoughnessFactor":0.8},
		"@iridescence":{"iridescenceFactor":0.5,"iridescenceIor":1.9,"iridescenceThicknessMaximum":300},"@anisotropy":{"anisotropyStrength":0.6,"anisotropyRotation":1},
		"@transmission":{"transmissionFactor":0.5},"@volume":{"thicknessFactor":0.5,"attenuationColor":[0.5,0.4,0.3],"attenuationDistance":0.7},
		"@diffuse_transmission":{"diffuseTransmissionFactor":0.5,"diffuseTransmissionColorFactor":[0.9,0.5,1]}`
	var factors map[string]map[string]jsontext.Value
	modeltest.RequireNoError(t, json.Unmarshal([]byte("{"+extensions+"}"), &factors))
	for extension, members := range factors {
		for member, value := range members {
			var components []float32
			modeltest.RequireNoError(t, json.Unmarshal([]byte("["+strings.Trim(string(value), "[]")+"]"), &components))
			f := gltftest.NewSquare()
			f.AddAccessor[float32]("SCALAR", "", 0, 1)
			f.AddAccessor(map[int]string{1: "SCALAR", 3: "VEC3"}[len(components)], "", append(make([]float32, len(components)), components...)...)
			pointer := "/materials/0/extensions/KHR_materials_" + extension[1:] + "/" + member
			m := modeltest.Decode(t, f.EncodeText(gltftest.FormatFanMesh(`,"TEXCOORD_0":1`, `,"material":0`)+`,"materials":[{`+formatExtendedMaterial(extensions)+`}],"nodes":[{"mesh":0}],
				"animations":[{"samplers":[{"input":2,"output":3}],"channels":[{"sampler":0,"target":{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"`+pointer+`"}}}}]}]`))
			static, start, end := drawObliquely(t, m, nil), drawObliquely(t, samplePose(t, m, "", 0), nil), drawObliquely(t, samplePose(t, m, "", 1), nil)
			if end != static || start == static {
				t.Errorf("%s: actual colors from %v to %v, expected a change to %v", pointer, start, end, static)
			}
		}
	}
}
