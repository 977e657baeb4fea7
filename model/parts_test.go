package model_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

// carOBJ has one unnamed face, and two objects. The groups of the first are interleaved.
const carOBJ = triangleOBJ + "v 0 0 2\nv 0 0 3\nv 0 0 4\nv 0 0 5\n" +
	"o car\ng wheel\nf 1 2 4\ng door\nf 1 2 5\ng wheel\nf 1 3 4\ng empty\no cart\ng wheel\nf 1 2 7\ng\nf 1 2 6\n"

func TestOBJParts(t *testing.T) {
	m := modeltest.Decode(t, carOBJ)
	modeltest.AssertEqual(t, "parts", m.Parts, []model.Part{{"car", -1, 1, 3}, {"wheel", 0, 1, 2}, {"door", 0, 2, 3}, {"cart", -1, 3, 5}, {"wheel", 3, 4, 5}})
	var names []string
	for i := -1; i <= len(m.Objects); i++ {
		names = append(names, m.PartName(i))
	}
	modeltest.AssertEqual(t, "names", names, []string{"", "", "wheel", "door", "cart", "wheel", ""})
	var depths []float32
	for i, position := range modeltest.ListPositions(m) {
		if i%3 == 2 {
			depths = append(depths, position[2])
		}
	}
	modeltest.AssertEqual(t, "last corners", depths, []float32{0, 2, 2, 3, 4, 5})
}

func TestOBJGroupsDoNotSplitNormals(t *testing.T) {
	const vertices = "v 0 0 0\nv 0 1 0\nv 1 0 -0.25\nv -1 0 -0.25\n"
	grouped, ungrouped := modeltest.Decode(t, vertices+"g a\nf 1 3 2\ng b\nf 1 2 4\n"), modeltest.Decode(t, vertices+"f 1 3 2\nf 1 2 4\n")
	modeltest.AssertEqual(t, "normals", modeltest.ListNormals(grouped), modeltest.ListNormals(ungrouped))
}

func TestOBJPartCountIsBounded(t *testing.T) {
	const groupCount = 20_000
	var text strings.Builder
	for i := range groupCount {
		fmt.Fprintf(&text, "g %d\np 1\n", i)
	}
	m := modeltest.Decode(t, threeVertices+text.String())
	modeltest.AssertEqual(t, "parts", len(m.Parts), 1<<14)
	modeltest.AssertEqual(t, "primitives", modeltest.CountPrimitives(m), [3]int{2: groupCount})
}

func TestWithoutPart(t *testing.T) {
	m := modeltest.Decode(t, carOBJ)
	hidden, err := m.WithoutPart("wheel")
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "parts", hidden.Parts, []model.Part{{"car", -1, 1, 2}, {"door", 0, 1, 2}, {"cart", -1, 2, 3}})
	modeltest.AssertEqual(t, "triangles", modeltest.CountPrimitives(hidden), [3]int{3})
	modeltest.AssertEqual(t, "bounds", hidden.Bounds.Max, mgl32.Vec3{1, 1, 4})
	modeltest.AssertEqual(t, "the original's triangles", modeltest.CountPrimitives(m), [3]int{6})

	_, err = m.WithoutPart("roof")
	modeltest.AssertErrorContains(t, err, `unknown part "roof": the model has "car", "wheel", "door", "cart"`)
	m.Objects = m.Objects[:2]
	_, err = m.WithoutPart("door")
	modeltest.AssertErrorContains(t, err, `invalid range [1:3] of part "car": the model has 2 objects`)
}

func TestWithPartColor(t *testing.T) {
	for materialText, expected := range map[string]color.RGBA{
		"Kd 1 0 0": modeltest.Blue, "map_Kd a.png": modeltest.Blue, "Kd 1 0 0\nd 0.2": {0, 0, 51, 51},
	} {
		m := modeltest.Files{
			"a.obj": "o lid\n" + squareOBJ, "a.mtl": "newmtl m\n" + materialText, "a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)),
		}.Load(t, "a.obj")
		original := m.Objects[0].Shader
		recolored, err := m.WithPartColor("lid", modeltest.Blue)
		modeltest.RequireNoError(t, err)
		modeltest.AssertUniformColor(t, materialText, recolored, modeltest.Front, expected)
		modeltest.AssertEqual(t, "the original is unchanged", m.Objects[0].Shader == original, true)
	}
}

func TestZeroScaleNodesAreOmitted(t *testing.T) {
	m := modeltest.Decode(t, gltftest.NewSquare().EncodeGLB(gltftest.FormatFanMesh("", "")+`,"nodes":[{"mesh":0,"scale":[1,1,0]},
		{"mesh":0,"scale":[0,0,0],"translation":[1e6,0,0]},{"mesh":0,"scale":[900,0,0]},{"scale":[0,0,0],"translation":[0,1e6,0],"children":[4]},{"mesh":0}]`))
	modeltest.AssertEqual(t, "objects", len(m.Objects), 1)
	modeltest.AssertEqual(t, "bounds", m.Bounds.Max, mgl32.Vec3{1, 1, 0})
}

func TestWithPartColorSharesShadersBetweenInstances(t *testing.T) {
	m := modeltest.Decode(t, gltftest.NewSquare().EncodeGLB(gltftest.FormatFanMesh("", "")+`,"nodes":[`+repeatJSON(2, `{"name":"tile","mesh":0}`)+"]"))
	recolored, err := m.WithPartColor("tile", modeltest.Blue)
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "the shader is shared", recolored.Objects[0].Shader == recolored.Objects[1].Shader, true)
}

func TestWithPartColorRetainsAlphaTest(t *testing.T) {
	translucentBlue := color.RGBA{0, 0, 51, 51}
	texture := `,"images":[{"uri":"` + gltftest.EncodeDataURI(modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))) + `"}],"textures":[{"source":0}]`
	for _, test := range []struct {
		members         string
		color, expected color.RGBA
	}{
		{`"baseColorFactor":[1,0,0,0.6]`, modeltest.Blue, modeltest.Blue},
		{`"baseColorFactor":[1,0,0,0.6]`, translucentBlue, translucentBlue},
		{`"baseColorFactor":[1,0,0,0.4]`, translucentBlue, color.RGBA{}},
		{`"baseColorFactor":[1,0,0,0.6],"baseColorTexture":{"index":0}`, modeltest.Blue, modeltest.Blue},
	} {
		m := modeltest.Decode(t, gltftest.NewSquare().EncodeGLB(gltftest.FormatFanMesh(`,"TEXCOORD_0":1`, `,"material":0`)+texture+`,"nodes":[{"name":"net","mesh":0}],
			"materials":[{"alphaMode":"MASK","extensions":{"KHR_materials_unlit":{}},"pbrMetallicRoughness":{`+test.members+`}}]`))
		recolored, err := m.WithPartColor("net", test.color)
		modeltest.RequireNoError(t, err)
		modeltest.AssertUniformColor(t, fmt.Sprint(test.members, test.color), recolored, modeltest.Front, test.expected)
	}
}
