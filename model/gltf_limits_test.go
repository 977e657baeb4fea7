package model_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

func TestGLTFRepeatedWork(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor("VEC3", "", make([]int8, 3*100_000)...)
	const targetCount = 10_000
	assertGLTFRefused(t, f.EncodeGLB(`"meshes":[{"weights":[`+repeatJSON(targetCount, "1")+`],"primitives":[{"attributes":{"POSITION":0},"targets":[`+
		repeatJSON(targetCount, `{"POSITION":0}`)+`]}]}]`), "too many times")
}

// TestGLTFFitsBudget loads files whose cost would be quadratic if shared data were copied.
func TestGLTFFitsBudget(t *testing.T) {
	const vertexCount = 30_000
	f := &gltftest.File{}
	f.AddAccessor("VEC3", "", make([]int8, 3*vertexCount)...)
	f.AddAccessor("VEC4", "", slices.Repeat([]uint8{0, 1, 0, 0}, vertexCount)...)
	f.AddAccessor[uint16]("SCALAR", "", 0, 1, vertexCount-1)
	f.AddAccessor("SCALAR", "", make([]uint16, vertexCount)...)
	f.Accessors = append(f.Accessors, slices.Repeat([]string{fmt.Sprintf(`{"type":"VEC3","componentType":5126,"count":%d,
		"sparse":{"count":3,"indices":{"bufferView":2,"componentType":5123},"values":{"bufferView":0}}}`, vertexCount)}, 1000)...)
	const skin = `]}],"skins":[{"joints":[0,0]}],"nodes":[{"mesh":0,"skin":0}]`
	const meshStart, skinned = `"meshes":[{"weights":[1],"primitives":[`, `"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":1}`
	sparseTargets := make([]string, 1000)
	for i := range sparseTargets {
		sparseTargets[i] = fmt.Sprintf(`{"POSITION":%d}`, 4+i)
	}
	for name, members := range map[string]string{
		"shared vertices and indices": meshStart + repeatJSON(500, `{"attributes":{"POSITION":0},"indices":3}`) + "]}]",
		"shared skinned vertices":     meshStart + repeatJSON(1000, `{`+skinned+`,"indices":2}`) + skin,
		"shared morphed vertices":     meshStart + repeatJSON(1000, `{"attributes":{"POSITION":0},"targets":[{"POSITION":0}],"indices":2}`) + "]}]",
		"sparse morph targets":        meshStart + `{"attributes":{"POSITION":0},"targets":[` + strings.Join(sparseTargets, ",") + "]}]}]",
		"distinct materials": meshStart + repeatJSON(1000, `{"attributes":{"POSITION":0},"indices":2,"material":#}`) +
			`]}],"materials":[` + repeatJSON(1000, `{"emissiveFactor":[#,0,0]}`) + "]",
		"named nodes": gltftest.PointMesh + `,"nodes":[{"mesh":0},` + repeatJSON(10_000, `{"name":"node #","translation":[#,2,3],"rotation":[0,0,0,1]}`) + "]",
	} {
		if _, err := (model.Loader{Budget: 16 << 20}).Decode(t.Context(), strings.NewReader(f.EncodeGLB(members))); err != nil {
			t.Errorf("%s: error %v, expected nil", name, err)
		}
	}
}

func TestGLTFAnimationsThatExceedBudgetAreOmitted(t *testing.T) {
	f := gltftest.NewSquare()
	f.Accessors = append(f.Accessors, `{"type":"SCALAR","componentType":5126,"count":30000000}`)
	m, err := model.Loader{Budget: 16 << 20}.Decode(t.Context(), strings.NewReader(f.EncodeText(gltftest.FormatFanMesh("", "")+`,"nodes":[{"mesh":0}],
		"animations":[{"samplers":[{"input":2,"output":2}],"channels":[{"sampler":0,"target":{"node":0,"path":"weights"}}]}]`)))
	modeltest.RequireNoError(t, err)
	modeltest.AssertWarnings(t, m, "the animations are omitted: over the memory budget")
}

// TestGLTFPrimitivesThatShareAccessorsAreInstances checks that the limit on repeated triangles
// does not depend on whether nodes or primitives repeat them.
func TestGLTFPrimitivesThatShareAccessorsAreInstances(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor("SCALAR", "", slices.Repeat([]uint8{0, 1, 2}, 30_000)...)
	f.AddAccessor("VEC3", "", make([]int8, 90_000)...)
	expected := "1000 objects with 30000000 triangles"
	if strconv.IntSize == 32 { // The lower limit on all primitives applies first.
		expected = "or 8388608 triangles"
	}
	for _, primitive := range []string{`{"attributes":{"POSITION":0},"indices":2}`, `{"attributes":{"POSITION":3},"mode":0}`} {
		assertGLTFRefused(t, f.EncodeGLB(`"meshes":[{"primitives":[`+repeatJSON(1000, primitive)+`]}]`), expected)
	}
}

func TestGLTFIndexListSharedByManyVertexArrays(t *testing.T) {
	const primitiveCount = 20_000
	f := &gltftest.File{}
	f.Accessors = append(slices.Repeat([]string{`{"type":"VEC3","componentType":5126,"count":1}`}, primitiveCount), `{"type":"SCALAR","componentType":5121,"count":100000}`)
	primitives := repeatJSON(primitiveCount, fmt.Sprintf(`{"attributes":{"POSITION":#},"indices":%d,"mode":0}`, primitiveCount))
	assertGLTFRefused(t, f.EncodeGLB(`"meshes":[{"primitives":[`+primitives+`]}]`), "too many times")
}

// TestGLTFDrawingCost checks the limit on primitives that a small file repeats or does not store.
func TestGLTFDrawingCost(t *testing.T) {
	f := gltftest.NewSquare()
	f.Accessors = append(f.Accessors, `{"type":"SCALAR","componentType":5121,"count":60000}`, `{"type":"SCALAR","componentType":5121,"count":3000000}`)
	const primitive = `{"attributes":{"POSITION":0},"indices":2`
	for _, test := range []struct {
		name, members string
		nodeCount     int
		isAccepted    bool
	}{
		{"20 million instanced triangles", "", 1000, strconv.IntSize == 64}, // A 32-bit system allows 2²³.
		{"24 million instanced triangles", "", 1200, false},
		{"3 million blended points that the file does not store", `,"mode":0,"material":0,"indices":3`, 1, false},
		{"5 million blended triangles", `,"material":0`, 250, true},
		{"6 million blended triangles", `,"material":0`, 300, false},
		{"6 million transmissive triangles", `,"material":1`, 300, false},
		{"6 million triangles that a variant blends", `,"extensions":{"KHR_materials_variants":{"mappings":[{"material":0,"variants":[0]}]}}`, 300, false},
		{"6 million lines", `,"mode":1`, 200, false},
		{"900,000 blended lines", `,"mode":1,"material":0`, 30, false},
		{"12 million points", `,"mode":0`, 200, false},
	} {
		_, err := model.Decode(strings.NewReader(f.EncodeGLB(`"extensions":{"KHR_materials_variants":{"variants":[{}]}},
			"materials":[{"alphaMode":"BLEND"},{"extensions":{"KHR_materials_transmission":{"transmissionFactor":1}}}],
			"meshes":[{"primitives":[` + primitive + test.members + `}]}],"nodes":[` + repeatJSON(test.nodeCount, `{"mesh":0}`) + "]")))
		if test.isAccepted && err != nil || !test.isAccepted && !errors.Is(err, model.ErrBudget) {
			t.Errorf("%s: actual error %v, expected acceptance: %v", test.name, err, test.isAccepted)
		}
	}
}

func TestGLTFBudgetDoesNotDependOnEarlierLoads(t *testing.T) {
	small := gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", ""))
	large := gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", "") + `,"extras":"` + strings.Repeat("x", 30_000) + `"`)
	const limit = 104 << 10
	for range 3 {
		modeltest.Decode(t, large)
		_, err := model.Loader{Budget: limit}.Decode(context.Background(), strings.NewReader(small))
		modeltest.RequireNoError(t, err)
	}
}

func TestGLTFTextAfterTheDocument(t *testing.T) {
	assertGLTFRefused(t, gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", ""))+"\n{}", `unexpected text "{}" after the document`)
}
