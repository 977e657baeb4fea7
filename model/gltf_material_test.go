package model_test

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// newMaterialGLB returns a square that has one material. Its second UVs are all at the
// right, and its vertices are translucent green. Texture 0 is red at the left and transparent blue
// at the right, texture 1 is the same but clamped, and texture 2 is the image given.
func newMaterialGLB(t testing.TB, material, attributes string, img image.Image) string {
	f := gltftest.NewSquare()
	f.AddAccessor[float32]("VEC2", "", 0.75, 0.5, 0.75, 0.5, 0.75, 0.5, 0.75, 0.5)
	f.AddAccessor[uint8]("VEC4", gltftest.Normalized, 0, 255, 0, 51, 0, 255, 0, 51, 0, 255, 0, 51, 0, 255, 0, 51)
	halves := modeltest.NewPatternImage(2, func(x, _ int) color.NRGBA { return [...]color.NRGBA{{255, 0, 0, 255}, {0, 0, 255, 0}}[x] })
	f.AddAccessor("SCALAR", "", []byte(modeltest.EncodePNG(t, halves))...)
	return f.EncodeGLB(gltftest.FormatFanMesh(`,"TEXCOORD_0":1,"TEXCOORD_1":2`+attributes, `,"material":0`) + `,"materials":[{` + material + `}],
		"images":[{"bufferView":4},{"uri":"` + gltftest.EncodeDataURI(modeltest.EncodePNG(t, img)) + `"}],"samplers":[{"magFilter":9728},{"magFilter":9728,"wrapS":33071}],
		"textures":[{"source":0,"sampler":0},{"source":0,"sampler":1},{"source":0,"extensions":{"EXT_texture_webp":{"source":1}}}]`)
}

func TestGLTFUnlitColors(t *testing.T) {
	const translated = `"extensions":{"KHR_texture_transform":{"offset":[1.5,0]}}`
	const rotated = `"extensions":{"KHR_texture_transform":{"rotation":1.5708,"offset":[0.3,0.5],"scale":[0.1,0.1]}}`
	transparent := color.RGBA{}
	for _, c := range []struct {
		mode, base, attributes string
		left, right            color.RGBA
	}{
		{"OPAQUE", `"baseColorFactor":[1,0.2158,0,0.2]`, "", color.RGBA{255, 128, 0, 255}, color.RGBA{255, 128, 0, 255}},
		{"BLEND", `"baseColorFactor":[1,0,0,0.2]`, "", color.RGBA{51, 0, 0, 51}, color.RGBA{51, 0, 0, 51}},
		{"MASK", `"baseColorFactor":[1,0,0,0.6]`, "", modeltest.Red, modeltest.Red},
		{`MASK","alphaCutoff":0.7,"name":"`, `"baseColorFactor":[1,0,0,0.6]`, "", transparent, transparent},
		{"blend", `"baseColorFactor":[1,0,0,0.2]`, "", color.RGBA{51, 0, 0, 51}, color.RGBA{51, 0, 0, 51}},
		{"Mask", `"baseColorFactor":[1,0,0,0.4]`, "", transparent, transparent},
		{`OPAQUE","emissiveFactor":[0,1,0],"name":"`, `"baseColorFactor":[1,0,0,1]`, "", modeltest.Red, modeltest.Red},
		{"OPAQUE", "", `,"COLOR_0":3`, modeltest.Green, modeltest.Green},
		{"BLEND", "", `,"COLOR_0":3`, color.RGBA{0, 51, 0, 51}, color.RGBA{0, 51, 0, 51}},
		{"OPAQUE", `"baseColorTexture":{"index":0}`, "", modeltest.Red, modeltest.Blue},
		{"MASK", `"baseColorTexture":{"index":0}`, "", modeltest.Red, transparent},
		{`MASK","alphaCutoff":0,"name":"`, `"baseColorTexture":{"index":0}`, "", modeltest.Red, modeltest.Blue},
		{"OPAQUE", `"baseColorTexture":{"index":0,"texCoord":1}`, "", modeltest.Blue, modeltest.Blue},
		{"OPAQUE", `"baseColorTexture":{"index":0,` + translated + `}`, "", modeltest.Blue, modeltest.Red},
		{"OPAQUE", `"baseColorTexture":{"index":1,` + translated + `}`, "", modeltest.Blue, modeltest.Blue},
		{"OPAQUE", `"baseColorTexture":{"index":1,` + rotated + `}`, "", modeltest.Red, modeltest.Red},
		{"OPAQUE", `"baseColorTexture":{"index":2}`, "", modeltest.Green, modeltest.Green},
	} {
		material := fmt.Sprintf(`"alphaMode":"%s","pbrMetallicRoughness":{%s},"extensions":{"KHR_materials_unlit":{}}`, c.mode, c.base)
		m := modeltest.Decode(t, newMaterialGLB(t, material, c.attributes, modeltest.NewRowImage(modeltest.Green)))
		modeltest.AssertWarnings(t, m)
		img := modeltest.DrawUnitSquare(t, m, 16, modeltest.Front)
		modeltest.AssertEqual(t, material+c.attributes, [2]color.RGBA{img.RGBAAt(3, 8), img.RGBAAt(12, 8)}, [2]color.RGBA{c.left, c.right})
	}
}

// drawMaterialSample returns the color of one pixel in the left half of a square that has a material.
func drawMaterialSample(t *testing.T, material string, img image.Image, eyeZ float32) color.RGBA {
	return modeltest.DrawUnitSquare(t, modeltest.Decode(t, newMaterialGLB(t, material, "", img)), 16, eyeZ).RGBAAt(3, 8)
}

func TestGLTFDoubleSided(t *testing.T) {
	modeltest.AssertEqual(t, "single-sided", drawMaterialSample(t, "", modeltest.NewRowImage(modeltest.Red), modeltest.Back).A, 0)
	modeltest.AssertEqual(t, "double-sided", drawMaterialSample(t, `"doubleSided":true`, modeltest.NewRowImage(modeltest.Red), modeltest.Back).A, 255)
}

// TestGLTFMaps checks that a map of one color has the effect of the equal factor.
func TestGLTFMaps(t *testing.T) {
	const specularGlossiness = `"extensions":{"KHR_materials_pbrSpecularGlossiness":{"diffuseFactor":[0.1,0.2,0.3,1],`
	const transmission = `"pbrMetallicRoughness":{"metallicFactor":0},"extensions":{"KHR_materials_transmission":{`
	const blackBase = `"pbrMetallicRoughness":{"baseColorFactor":[0,0,0,1]},`
	texel := modeltest.NewUniformImage(color.NRGBA{0, 51, 255, 102})
	seen := map[color.RGBA]bool{drawMaterialSample(t, "", texel, modeltest.Front): true}
	for _, c := range [][2]string{
		{`"pbrMetallicRoughness":{"metallicFactor":0.5,"metallicRoughnessTexture":{"index":2}}`, `"pbrMetallicRoughness":{"metallicFactor":0.5,"roughnessFactor":0.2}`},
		{specularGlossiness + `"specularGlossinessTexture":{"index":2}}}`, specularGlossiness + `"specularFactor":[0,0.0331,1],"glossinessFactor":0.4}}`},
		{blackBase + `"emissiveFactor":[1,1,0.5],"emissiveTexture":{"index":2}`, blackBase + `"emissiveFactor":[0,0.00662,0.1],"extensions":{"KHR_materials_emissive_strength":{"emissiveStrength":5}}`},
		{`"occlusionTexture":{"index":2}`, `"pbrMetallicRoughness":{"baseColorFactor":[0,0,0,1]},"extensions":{"KHR_materials_unlit":{}}`},
		{transmission + `"transmissionFactor":1,"transmissionTexture":{"index":0}}}`, transmission + `"transmissionFactor":1}}`},
	} {
		a, b := drawMaterialSample(t, c[0], texel, modeltest.Front), drawMaterialSample(t, c[1], texel, modeltest.Front)
		for i, v := range [...]uint8{a.R, a.G, a.B, a.A} {
			if w := [...]uint8{b.R, b.G, b.B, b.A}[i]; max(v, w)-min(v, w) > 1 || seen[a] {
				t.Errorf("%s: actual %v, expected %v and a color that no other case has", c[0], a, b)
			}
		}
		seen[a] = true
	}
}

func TestGLTFSharesShadersAndTextures(t *testing.T) {
	const primitive = `{"mode":6,"attributes":{"POSITION":0,"TEXCOORD_0":1},"material":`
	const maps = `"occlusionTexture":{"index":0},"pbrMetallicRoughness":{"metallicRoughnessTexture":{"index":1}}`
	m := modeltest.Files{"a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)), "m": gltftest.NewSquare().EncodeText(`"meshes":[{"primitives":[` + primitive + "0}," + primitive + "1}," + primitive + `2}]}],
		"materials":[{` + maps + `},{"name":"b",` + maps + `},{` + strings.Replace(maps, "0", "2", 1) + `}],
		"textures":[{"source":0},{"source":1},{"source":1,"sampler":0}],"samplers":[{"magFilter":9728}],"images":[{"uri":"a.png"},{"uri":"./A.png"}]`)}.Load(t, "m")
	a, b := m.Objects[0], m.Objects[1]
	p, _ := pbr.MaterialOf(a.Shader)
	if a.Shader != b.Shader || &a.Mesh.Vertices[0] != &b.Mesh.Vertices[0] || p.OcclusionMap.Texture != p.MetallicRoughnessMap.Texture {
		t.Error("the shader, the vertices or the texture is duplicated, expected all three to be shared")
	}
	modeltest.AssertEqual(t, "a material with another texture shares the shader", a.Shader == m.Objects[2].Shader, false)
	modeltest.AssertEqual(t, "wrap of a texture that is not tiled", p.OcclusionMap.Texture.WrapU, raster.Clamp)
	modeltest.AssertEqual(t, "files", m.Files, []string{"a.png"})
}

func TestGLTFMissingTextures(t *testing.T) {
	const material = `"emissiveFactor":[1,1,1],"emissiveTexture":{"index":0},"normalTexture":{"index":7},"occlusionTexture":{"index":2,"texCoord":5}`
	m := modeltest.Decode(t, strings.Replace(newMaterialGLB(t, material, "", modeltest.NewRowImage(modeltest.Red)), "\x89PNG", "junk", 1))
	modeltest.AssertWarnings(t, m, "texture 7 is out of range", "no texture coordinates", `"image 0": image: unknown format`)
	modeltest.AssertEqual(t, "color", modeltest.DrawUnitSquare(t, m, 16, modeltest.Front).RGBAAt(3, 8), drawMaterialSample(t, "", modeltest.NewRowImage(modeltest.Red), modeltest.Front))
}

func TestGLTFUnknownAlphaMode(t *testing.T) {
	modeltest.AssertWarnings(t, modeltest.Decode(t, newMaterialGLB(t, `"alphaMode":"ADD"`, "", modeltest.NewRowImage(modeltest.Red))), `invalid alphaMode "ADD"`)
}

func TestGLTFTransmissionWithMaskAndEmission(t *testing.T) {
	const transmission = `"extensions":{"KHR_materials_transmission":{"transmissionFactor":1}},"pbrMetallicRoughness":{"metallicFactor":0,"baseColorFactor":`
	drawSample := func(material string) color.RGBA {
		return drawMaterialSample(t, material, modeltest.NewRowImage(modeltest.Red), modeltest.Front)
	}
	modeltest.AssertEqual(t, "below the cutoff", drawSample(`"alphaMode":"MASK",`+transmission+`[1,1,1,0.4]}`), color.RGBA{})
	modeltest.AssertEqual(t, "above the cutoff", drawSample(`"alphaMode":"MASK",`+transmission+`[1,1,1,0.6]}`), drawSample(transmission+`[1,1,1,1]}`))
	const emission = `"emissiveFactor":[1,0,0],`
	transmissive, opaque := drawSample(emission+transmission+`[0,0,0,1]}`), drawSample(emission+`"pbrMetallicRoughness":{"baseColorFactor":[0,0,0,1]}`)
	if transmissive.R < opaque.R-3 {
		t.Errorf("emission with transmission: actual %v, expected the R of %v", transmissive, opaque)
	}
}

func TestGLTFMinifiedMaskPreservesCoverage(t *testing.T) {
	net := modeltest.NewPatternImage(256, func(x, _ int) color.NRGBA { return [8]color.NRGBA{{255, 0, 0, 255}}[x%8] })
	const material = `"alphaMode":"MASK","extensions":{"KHR_materials_unlit":{}},"pbrMetallicRoughness":{"baseColorTexture":{"index":2}}`
	if alpha := drawMaterialSample(t, material, net, modeltest.Front).A; alpha < 28 || alpha > 36 {
		t.Errorf("alpha: actual %d, expected about 255/8", alpha)
	}
}

func TestGLTFEmissiveLines(t *testing.T) {
	m := modeltest.Decode(t, gltftest.NewSquare().EncodeText(`"meshes":[{"primitives":[{"mode":2,"attributes":{"POSITION":0},"material":0}]}],
		"materials":[{"emissiveFactor":[1,0,0],"pbrMetallicRoughness":{"baseColorFactor":[0,0,0,1]}}]`))
	modeltest.AssertEqual(t, "color of the left edge", modeltest.DrawUnitSquare(t, m, 16, modeltest.Front).RGBAAt(0, 8), modeltest.Red)
}

func TestGLTFVertexColorsAreClamped(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor("VEC3", "", slices.Repeat([]float32{4, -1, 1}, 4)...)
	m := modeltest.Decode(t, f.EncodeText(gltftest.FormatFanMesh(`,"COLOR_0":2`, `,"material":0`)+
		`,"materials":[{"extensions":{"KHR_materials_unlit":{}},"pbrMetallicRoughness":{"baseColorFactor":[0.2158,-1,1,1]}}]`))
	modeltest.AssertUniformColor(t, "color", m, modeltest.Front, color.RGBA{128, 0, 255, 255})
}

func TestGLTFDefaultMaterialHasNoColor(t *testing.T) {
	material, ok := pbr.MaterialOf(modeltest.Decode(t, gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", ""))).Objects[0].Shader)
	if !ok || material.Color != (shade.Vec4{}) || material.Metallic != (shade.Float{}) {
		t.Errorf("actual material %v, expected one with Color and Metallic unset", material)
	}
}

func FuzzGLTF(f *testing.F) {
	file := gltftest.NewSquare()
	file.AddAccessor[uint8]("VEC4", `,"normalized":true,"sparse":{"count":1,"indices":{"bufferView":3,"componentType":5121},"values":{"bufferView":0}}`, make([]uint8, 16)...)
	file.AddAccessor[uint8]("SCALAR", "", 0, 1, 2, 3)
	f.Add(file.EncodeExternal("a.bin", `"scenes":[{"nodes":[0]}],"skins":[{"joints":[1]}],"nodes":[{"mesh":0,"skin":0,"children":[1],"rotation":[0,1,0,1]},
		{"mesh":0,"weights":[2],"scale":[1,2,3],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
		"meshes":[{"weights":[1],"primitives":[{"mode":5,"indices":3,"material":0,"targets":[{"POSITION":0}],
		"attributes":{"POSITION":0,"NORMAL":0,"TANGENT":2,"TEXCOORD_0":1,"COLOR_0":2,"JOINTS_0":2,"WEIGHTS_0":2}}]}],
		"materials":[{"normalTexture":{"index":0,"scale":2,"extensions":{"KHR_texture_transform":{"rotation":1,"scale":[1,2]}}},"alphaMode":"MASK","alphaCutoff":0.1}],
		"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33648}],"images":[{"uri":"a.png"}],
		"animations":[{"samplers":[{"input":3,"output":0}],"channels":[{"sampler":0,"target":{"node":1,"path":"scale"}}]}]`), file.Buffer)
	f.Add(file.EncodeGLB(gltftest.FormatFanMesh("", "")), []byte{})
	f.Add(file.EncodeText(gltftest.PointMesh), []byte{})
	f.Add(newMaterialGLB(f, `"extensions":{"KHR_materials_transmission":{"transmissionFactor":1},"KHR_materials_pbrSpecularGlossiness":{"specularGlossinessTexture":{"index":0,"texCoord":1}}}`, "", modeltest.NewRowImage(modeltest.Red)), []byte{})
	img := modeltest.EncodePNG(f, image.NewGray(image.Rect(0, 0, 70, 3)))
	f.Fuzz(func(t *testing.T, data string, buffer []byte) {
		assertSceneInvariants(t, modeltest.Files{"model": data, "a.bin": string(buffer), "a.png": img})
	})
}

// assertSceneInvariants checks that the file "model" loads and draws, or fails with a printable error.
func assertSceneInvariants(t *testing.T, files modeltest.Files) {
	m, err := model.Loader{Budget: 16 << 20}.LoadFS(t.Context(), files.FS(), "model")
	messages := []error{err}
	if err == nil {
		messages = m.Warnings
		scene := &raster.Scene{Objects: m.Objects[:min(len(m.Objects), 100)], Workers: 1}
		scene.View, scene.Projection = raster.Camera{}.Fit(m.Bounds, image.Pt(8, 8))
		if _, err = raster.Draw(t.Context(), image.NewRGBA(image.Rect(0, 0, 8, 8)), scene); err != nil || m.Bounds.Empty() || len(m.Objects) == 0 {
			t.Fatalf("%d objects in %v and error %v, expected an object, nonempty bounds and nil", len(m.Objects), m.Bounds, err)
		}
	}
	for _, message := range messages {
		if strings.ContainsFunc(message.Error(), unicode.IsControl) {
			t.Fatalf("the message is %q, expected no control character", message)
		}
	}
}
