package model_test

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/text/encoding/unicode"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

func TestGLTFContainers(t *testing.T) {
	f, mesh := gltftest.NewSquare(), gltftest.FormatFanMesh("", "")
	utf16Text, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(f.EncodeText(mesh))
	modeltest.RequireNoError(t, err)
	for name, data := range map[string]string{
		"embedded":                 f.EncodeText(mesh),
		"GLB":                      f.EncodeGLB(mesh),
		"GLB with trailing data":   f.EncodeGLB(mesh) + "\x00\x00\x00\x00XTRA junk",
		"a file":                   f.EncodeExternal("sub/A%20b.bin", mesh),
		"a name not escaped":       f.EncodeExternal("100%25.bin", mesh),
		"an absolute Windows path": f.EncodeExternal(`C:\work\sub\a b.bin`, mesh),
		"byte order mark":          "\ufeff\r\n" + f.EncodeText(mesh),
		"UTF-16":                   utf16Text,
		"integers with fractions":  strings.ReplaceAll(f.EncodeText(mesh), `"count":4`, `"count":4.0`),
	} {
		m := modeltest.Files{"m": data, "sub/a b.bin": string(f.Buffer), "100%25.bin": string(f.Buffer)}.Load(t, "m")
		modeltest.AssertEqual(t, name, fmt.Sprint(m.Format, m.Up, m.Unit, modeltest.ComputeArea(m), m.Warnings), "glTF [0 1 0] 1 1 []")
	}
}

func TestGLTFPaths(t *testing.T) {
	f := gltftest.NewSquare()
	for uri, reason := range map[string]string{
		"../a.bin": "outside", "%2e%2e/a.bin": "outside", "/a.bin": `buffer 0: "/a.bin": `, "https://example.com/a.bin": "nothing is fetched",
	} {
		directory := t.TempDir()
		modeltest.RequireNoError(t, os.CopyFS(directory, modeltest.Files{"a.bin": string(f.Buffer), "d/m.gltf": f.EncodeExternal(uri, gltftest.FormatFanMesh("", ""))}.FS()))
		_, err := model.Load(directory + "/d/m.gltf")
		modeltest.AssertErrorContains(t, err, reason)
	}
	refused := f.EncodeExternal("a.bin", `"images":[{"uri":"b%20c.png"},{"uri":"data:,"}],"extensionsRequired":["X"]`)
	modeltest.AssertEqual(t, "named", modeltest.Files{"m": refused}.ListNamed("m"), []string{"a.bin", "b c.png", "b%20c.png"})
}

func TestGLTFModes(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[uint8]("VEC3", "", 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0)
	f.AddAccessor[uint8]("SCALAR", "", 0, 1, 2, 3, 4)
	f.AddAccessor[uint16]("SCALAR", "", 0, 1, 2, 3, 4)
	f.AddAccessor[uint32]("SCALAR", "", 0, 1, 2, 3, 4)
	for mode, expected := range []string{"01234", "0123", "0112233440", "01122334", "012", "012132234", "120230340"} {
		for _, indices := range []string{"", `,"indices":1`, `,"indices":2`, `,"indices":3`} {
			m := modeltest.Decode(t, f.EncodeText(fmt.Sprintf(`"meshes":[{"primitives":[{"mode":%d,"attributes":{"POSITION":0}%s}]}]`, mode, indices)))
			actual := strings.Join(modeltest.CollectCorners(m, func(v raster.Vertex) string { return fmt.Sprint(v.Position[0]) }), "")
			modeltest.AssertEqual(t, fmt.Sprint("mode ", mode, indices), actual, expected)
			modeltest.AssertEqual(t, "kind", m.Objects[0].Mesh.Primitive, [...]raster.Primitive{0: raster.Points, raster.Lines, raster.Lines, raster.Lines, 6: raster.Triangles}[mode])
		}
	}
}

func TestGLTFAccessors(t *testing.T) {
	const sparse = `,"sparse":{"count":1,"indices":{"bufferView":5,"componentType":5121},"values":{"bufferView":1}}`
	f := &gltftest.File{}
	f.AddAccessor[int8]("VEC3", gltftest.Normalized, -128, 127, 0)
	f.AddAccessor[int16]("VEC3", "", -300, 2, 3)
	f.AddAccessor[uint16]("VEC3", gltftest.Normalized, 65535, 0, 13107)
	f.AddAccessor[uint8]("VEC3", `,"count":2,"byteOffset":1`, 9, 1, 2, 3, 9, 4, 5, 6)
	f.Views[3] = strings.Replace(f.Views[3], "{", `{"byteStride":4,`, 1)
	f.AddAccessor[int16]("VEC3", sparse, 1, 1, 1, 2, 2, 2)
	f.AddAccessor[uint8]("SCALAR", "", 1)
	f.Accessors = append(f.Accessors, `{"type":"VEC3","componentType":5122,"count":2`+sparse+`}`)
	for accessor, expected := range map[int]string{
		0: "[[-1 1 0]]", 1: "[[-300 2 3]]", 2: "[[1 0 0.2]]", 3: "[[1 2 3] [4 5 6]]", 4: "[[1 1 1] [-300 2 3]]", 6: "[[0 0 0] [-300 2 3]]",
	} {
		m := modeltest.Decode(t, f.EncodeText(fmt.Sprintf(`"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":%d}}]}]`, accessor)))
		modeltest.AssertEqual(t, fmt.Sprint("accessor ", accessor), fmt.Sprint(listWorldPositions(m)), expected)
	}
}

func TestGLTFNodes(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 1, 0, 0)
	f.AddAccessor[float32]("VEC3", "", 0, 0, 1, 0, 0, 2)
	f.AddAccessor[int8]("VEC4", gltftest.Normalized, 0, 0, 0, 127, 0, 0, 127, 0)
	m := modeltest.Decode(t, f.EncodeText(gltftest.PointMesh+`,"scene":1,"scenes":[{"nodes":[3]},{"nodes":[0,2]}],"nodes":[
		{"translation":[10,0,0],"rotation":[0,0,0.7071,0.7071],"scale":[2,3,4],"children":[1],"mesh":0},
		{"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,1,1],"mesh":0},
		{"translation":[0,5,0],"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1,"ROTATION":2}}}},
		{"mesh":0}]`))
	modeltest.AssertEqual(t, "positions", fmt.Sprint(listWorldPositions(m)), "[[10 2 0] [7 2 4] [1 5 1] [-1 5 2]]")
	modeltest.AssertEqual(t, "bounds", fmt.Sprintf("%.3f", m.Bounds), "{[-1.000 2.000 0.000] [10.000 5.000 4.000]}")
	if m.Objects[0].Mesh != m.Objects[3].Mesh {
		t.Errorf("objects 0 and 3 have the meshes %p and %p, expected the same one", m.Objects[0].Mesh, m.Objects[3].Mesh)
	}
}

func TestBoundsOfRotatedMeshAreTight(t *testing.T) {
	m := modeltest.Decode(t, gltftest.NewSquare().EncodeText(`"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"nodes":[{"mesh":0,"rotation":[0,0,0.382683,0.92388]}]`))
	modeltest.AssertEqual(t, "bounds", fmt.Sprintf("%.2f %.2f", m.Bounds.Max.Sub(m.Bounds.Min), m.Bounds.Max[1]), "[0.71 1.41 0.00] 1.41")
}

func TestGLTFPoses(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 1, 0, 0)
	f.AddAccessor[float32]("VEC3", "", 0, 4, 0)
	m := modeltest.Decode(t, f.EncodeText(`"meshes":[{"weights":[0.5,0],"primitives":[{"mode":0,"attributes":{"POSITION":0},"targets":[{"POSITION":1},{"POSITION":0}]}]}],
		"nodes":[{"mesh":0},{"mesh":0,"weights":[0.25,2]},{"mesh":0,"weights":[0,0]}]`))
	modeltest.AssertEqual(t, "morphed", fmt.Sprint(listWorldPositions(m)), "[[1 2 0] [3 1 0] [1 0 0]]")

	f.AddAccessor[uint8]("VEC4", "", 0, 1, 9, 9)
	f.AddAccessor[uint8]("VEC4", gltftest.Normalized, 51, 204, 0, 0)
	identity, translation := mgl32.Ident4(), mgl32.Translate3D(0, 0, -5)
	f.AddAccessor("MAT4", "", append(identity[:], translation[:]...)...)
	m = modeltest.Decode(t, f.EncodeText(`"meshes":[{"primitives":[{"mode":0,"attributes":{"POSITION":0,"NORMAL":0,"JOINTS_0":2,"WEIGHTS_0":3}}]}],
		"skins":[{"joints":[1,2],"inverseBindMatrices":4}],
		"nodes":[{"mesh":0,"skin":0,"translation":[99,0,0]},{"rotation":[0,0,1,1],"children":[2]},{"translation":[10,0,0]}]`))
	modeltest.AssertEqual(t, "skinned", fmt.Sprint(listWorldPositions(m)), "[[0 9 -4]]")
	modeltest.AssertEqual(t, "its normal", modeltest.ListNormals(m)[0].Sub(mgl32.Vec3{0, 1, 0}).Len() < 1e-6, true)
}

// formatNodeChain returns length nodes, each of which has the next as a child copyCount times.
func formatNodeChain(length, copyCount int, last string) string {
	var b strings.Builder
	for i := range length {
		fmt.Fprintf(&b, `{"children":[%s]},`, strings.Repeat(fmt.Sprint(",", i+1), copyCount)[1:])
	}
	return `,"scenes":[{"nodes":[0]}],"nodes":[` + b.String() + last + "]"
}

func TestGLTFErrors(t *testing.T) {
	f, mesh := gltftest.NewSquare(), gltftest.FormatFanMesh("", "")
	f.AddAccessor[uint8]("SCALAR", "", 0, 1, 4)
	f.Accessors = append(f.Accessors, `{"type":"VEC3","componentType":5126,"count":100000}`)
	replaceText := func(from, to string) string { return strings.Replace(f.EncodeText(mesh), from, to, 1) }
	skinned := gltftest.FormatFanMesh(`,"JOINTS_0":0,"WEIGHTS_0":0`, "")
	zeros := strings.Replace(mesh, `"POSITION":0`, `"POSITION":3`, 1)
	for _, c := range [][2]string{
		{f.EncodeText(strings.Replace(zeros, `"mode":6`, `"extensions":{"KHR_draco_mesh_compression":{"bufferView":0}}`, 1)), "decoding Draco stream: invalid signature"},
		{f.EncodeText(mesh + `,"extensionsRequired":["ACME_x"]`), `"ACME_x"`},
		{`{"nodes":{"a":{}},"asset":{"version":"1.0"}}`, `version "1.0"`},
		{replaceText(`"2.0"`, `"2.1","minVersion":"2.1"`), `version "2.1"`},
		{replaceText(`"count":4`, `"count":5`), "mesh 0, primitive 0: accessor 0: it ends at byte 60 of a buffer view that has 48"},
		{replaceText(`"count":4`, `"count":4,"byteOffset":4294967295`), "it ends at byte 4294967343"},
		{replaceText(`"count":4`, `"count":-4`), `line 1: invalid glTF value at "/accessors/0/count": "-4" is not an integer`},
		{replaceText(`"byteLength":48`, `"byteLength":480`), "buffer view 0: it ends at byte 480"},
		{replaceText(`"byteLength":48`, `"byteLength":48,"byteStride":4000000000`), "it ends at byte 12000000012"},
		{replaceText(`"VEC3"`, `"VEC9"`), "VEC9"},
		{replaceText(`"VEC3"`, "\n3"), `line 2: invalid glTF value at "/accessors/0/type": expected a string, found a number`},
		{f.EncodeText(mesh + ",\n\n" + `"nodes":[{},{"children":7}]`), `line 3: invalid glTF value at "/nodes/1/children": expected an array, found a number`},
		{f.EncodeText(mesh + `,"nodes":[{"scale":[1,"2",3]}]`), `"/nodes/0/scale/1": expected a number, found a string`},
		{f.EncodeText(mesh + `,"nodes":[{"scale":[1,1e999,3]}]`), `"/nodes/0/scale/1": value out of range`},
		{f.EncodeText(mesh + `,"animations":[{"channels":5,]`), `the glTF JSON is malformed at "/animations/0"`},
		{f.EncodeText(mesh + `,"nodes":[{"children":[5]}]`), "node 5 is out of range"},
		{`{"name":"package"}`, "JSON of another kind"},
		{replaceText(`"mode":6`, `"mode":7`), "invalid mode 7"},
		{replaceText("base64,", "base64,?"), "illegal base64"},
		{f.EncodeText(gltftest.FormatFanMesh("", `,"indices":2`)), "vertex 4 is out of range"},
		{f.EncodeText(gltftest.FormatFanMesh(`,"NORMAL":2`, "")), "accessor 2 has 3 elements, but 4 are required"},
		{f.EncodeText(gltftest.FormatFanMesh("", `,"material":0`)), "material 0 is out of range"},
		{f.EncodeText(mesh + `,"nodes":[{"mesh":1}]`), "node 0: mesh 1 is out of range"},
		{f.EncodeText(mesh + `,"scenes":[{}]`), "no faces"},
		{f.EncodeText(mesh)[:100], "line 1: the glTF JSON is malformed"},
		{f.EncodeGLB(mesh)[:len(f.EncodeGLB(mesh))-1], "unexpected EOF"},
		{f.EncodeExternal("", mesh), "no binary chunk"},
		{f.EncodeExternal("a.bin", mesh), "no directory"},
		{f.EncodeText(mesh + formatNodeChain(3, 1, `{"children":[1]}`)), "node 1 contains itself"},
		{f.EncodeText(skinned + `,"skins":[{"joints":[0]}],"nodes":[{"mesh":0,"skin":0}]`), "joint 1 is out of range: skin 0 has 1"},
		{f.EncodeText(skinned + `,"skins":[{"joints":[1,1]}],"nodes":[{"mesh":0,"skin":0},{"children":[1]}]`), "a joint contains itself"},
		{f.EncodeText(mesh + formatNodeChain(70, 2, `{"mesh":0}`)), "instances expand to"},
		{f.EncodeText(zeros + formatNodeChain(12, 2, `{"mesh":0}`)), "instances expand to"},
		{f.EncodeText(mesh + formatNodeChain(asset.MaxDepth+5, 1, "{}")), "nested"},
		{strings.Replace(f.EncodeText(mesh+`,"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":3}}}}]`), "100000", "8000000", 1), "8000000 instances"},
		{strings.Replace(f.EncodeText(zeros), "100000", "4000000000", 1), "too many"},
		{f.EncodeText(mesh + `,"nodes":[` + strings.Repeat("0,", 1<<22) + "0]"), `"/nodes/0": expected an object`},
	} {
		assertGLTFRefused(t, c[0], c[1])
	}
}

func TestGLTFAcceptsIrregularJSON(t *testing.T) {
	f := gltftest.NewSquare()
	valid := f.EncodeText(gltftest.FormatFanMesh("", "") + `,"nodes":[{"mesh":0}]`)
	payload := strings.TrimPrefix(gltftest.EncodeDataURI(string(f.Buffer)), gltftest.EncodeDataURI(""))
	for name, replacement := range map[string][2]string{
		"exponent":                 {`"count":4`, `"count":4e0`},
		"null":                     {`{"mesh":0}`, `{"mesh":0,"skin":null,"scale":null,"children":null,"extensions":null},null`},
		"index -1":                 {`"mode":6`, `"mode":6,"indices":-1,"material":-1`},
		"duplicate member":         {`{"mesh":0}`, `{"mesh":7,"mesh":0}`},
		"duplicate attribute":      {`"POSITION":0`, `"POSITION":7,"POSITION":0`},
		"invalid UTF-8":            {`{"mesh":0}`, "{\"mesh\":0,\"name\":\"\xe9\xff\",\"\xff\":1}"},
		"member in another case":   {`"bufferViews"`, `"BUFFERVIEWS"`},
		"member with a delimiter":  {`{"mesh":0}`, `{"mesh":0,"me_sh":7}`},
		"enum in another case":     {`"VEC3"`, `"vec3"`},
		"arrays of other lengths":  {`{"mesh":0}`, `{"mesh":0,"translation":[0],"scale":[1,1,1,1]}`},
		"names of other types":     {`{"mesh":0}`, `{"mesh":0,"name":5},{"name":{"a":[]}}`},
		"unused invalid members":   {`"nodes"`, `"cameras":{"a":1},"extensions":[],"extensionsUsed":3,"samplers":[{"minFilter":"x"}],"nodes"`},
		"invalid unused node":      {`{"mesh":0}]`, `{"mesh":0},{"mesh":9,"children":[9]}],"scenes":[{"nodes":[0]}]`},
		"escaped solidus":          {`application/`, `application\/`},
		"percent escape in base64": {payload, strings.NewReplacer("A", "%41", "/", "%2f", "=", "%3D").Replace(payload)},
		"long escaped base64":      {payload, strings.Repeat("%0A", 30_000) + payload},
		"line breaks in base64":    {payload, payload[:5] + `\r\n` + payload[5:] + `\n`},
		"upper-case base64 marker": {";base64", ";BASE64"},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.Contains(valid, replacement[0]) {
				t.Fatalf("the file is %q, expected it to contain %q", valid, replacement[0])
			}
			m := modeltest.Decode(t, strings.Replace(valid, replacement[0], replacement[1], 1))
			modeltest.AssertEqual(t, "area", modeltest.ComputeArea(m), 1)
			modeltest.AssertWarnings(t, m)
		})
	}
}

func TestGLTFBufferFileExtensions(t *testing.T) {
	f := gltftest.NewSquare()
	fsys := modeltest.Files{}.FS()
	for _, name := range []string{"a.bin", "b.GLBIN", "c.glbuf", "notes.txt", "bin"} {
		fsys[name] = &fstest.MapFile{Data: f.Buffer}
	}
	fsys["link.bin"] = &fstest.MapFile{Data: []byte("notes.txt"), Mode: fs.ModeSymlink}
	for uri, isValid := range map[string]bool{
		"a.bin": true, "A.BIN": true, "b.GLBIN": true, "c.glbuf": true,
		"notes.txt": false, "notes%2Etxt": false, "bin": false, "absent.txt": false, "a.bin/../notes.txt": false, "link.bin": false, "/home/link.bin": false,
	} {
		fsys["m"] = &fstest.MapFile{Data: []byte(f.EncodeExternal(uri, gltftest.FormatFanMesh("", "")))}
		if _, err := model.LoadFS(fsys, "m"); isValid {
			modeltest.RequireNoError(t, err)
		} else {
			modeltest.AssertErrorContains(t, err, "a glTF buffer must have one of .bin, .glbin, .glbuf")
		}
	}
}

func TestInvalidGLTFReportsItsFiles(t *testing.T) {
	const text = `{"asset":{"version":"2.0"},"buffers":[{"uri":"a.bin"}],"name":"uri","images":[{"URI" : "b\u002epng"},{"uri":"data:,"},{"\u0075ri":"c.png"}],"scene":0}`
	insertFault := func(fault string) string { return strings.Replace(text, `"name"`, fault+`"name"`, 1) }
	glb := gltftest.WrapGLB(text, "data")
	for name, data := range map[string]string{
		"truncated":          text[:len(text)-5],
		"truncated in a URI": text[:strings.Index(text, "c.png")+len("c.png")],
		"extra quote":        insertFault(`"`),
		"extra bracket":      insertFault(`]`),
		"wrong type":         insertFault(`"nodes":5,`),
		"version 1":          strings.Replace(text, "2.0", "1.0", 1),
		"truncated GLB":      glb[:len(glb)-2],
		"truncated GLB JSON": glb[:len(glb)-17],
		"short chunk length": glb[:12] + "\x20" + glb[13:],
	} {
		modeltest.AssertEqual(t, name, modeltest.Files{"m": data}.ListNamed("m"), []string{"a.bin", "b.png", "c.png"})
	}
}

func TestGLTFExtensionWarnings(t *testing.T) {
	const light = `"extensions":{"KHR_lights_punctual":{"lights":[{"type":"point"}]}},"nodes":[{"mesh":0,"extensions":{"KHR_lights_punctual":{"light":0}}}]`
	for _, c := range []struct {
		members, materialExtensions string
		expected                    []string
	}{
		{`"extensionsRequired":["KHR_lights_punctual"],` + light, "", []string{"KHR_lights_punctual"}},
		{light, "", []string{"KHR_lights_punctual"}},
		{`"extensionsRequired":["KHR_materials_sheen"]`, `"KHR_materials_sheen":{"sheenColorFactor":[1,0,0]}`, nil},
		{`"extensionsUsed":[]`, `"KHR_materials_clearcoat":{"clearcoatFactor":"1"}`, []string{"KHR_materials_clearcoat/clearcoatFactor"}},
		{`"extensionsUsed":[]`, `"KHR_materials_dispersion":{"dispersion":1},"KHR_materials_transmission":{"transmissionFactor":1},"KHR_materials_volume":{"thicknessFactor":1}`, []string{"dispersion"}},
		{`"extensionsUsed":["KHR_materials_ior"]`, `"KHR_materials_ior":{"ior":2},"KHR_materials_dispersion":{"dispersion":1}`, nil},
		{`"extensionsRequired":["EXT_lights_ies","ACME_materials_fur","EXT_texture_avif"],"extensionsUsed":["EXT_lights_ies"]`, "", []string{"EXT_lights_ies", "ACME_materials_fur", "EXT_texture_avif"}},
		{`"extensionsUsed":["ACME_displacement"]`, "", []string{"ACME_displacement"}},
		{`"extensionsRequired":["KHR_xmp_json_ld","KHR_materials_variants"],"extensionsUsed":["KHR_texture_basisu","KHR_draco_mesh_compression"]`, "", nil},
	} {
		modeltest.AssertWarnings(t, modeltest.Decode(t, gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh("", `,"material":0`)+`,"materials":[{"extensions":{`+c.materialExtensions+`}}],`+c.members)), c.expected...)
	}
}

func TestGLTFHiddenNodes(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 1, 0, 0)
	m := modeltest.Decode(t, f.EncodeText(gltftest.PointMesh+`,"extensionsRequired":["KHR_node_visibility"],"nodes":[
		{"mesh":0,"translation":[0,9,0],"children":[1],"extensions":{"KHR_node_visibility":{"visible":false}}},
		{"mesh":0,"extensions":{"KHR_node_visibility":{"visible":true}}},
		{"mesh":0,"extensions":{"KHR_node_visibility":{}}}]`))
	modeltest.AssertEqual(t, "positions and bounds", fmt.Sprint(listWorldPositions(m), m.Bounds), "[[1 0 0]] {[1 0 0] [1 0 0]}")
}

func TestGLTFBoundsExcludeUnusedVertices(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 99, 99, 99, 1, 0, 0, 0, 1, 0)
	f.AddAccessor[uint8]("SCALAR", "", 0, 2, 3)
	modeltest.AssertEqual(t, "bounds", fmt.Sprint(modeltest.Decode(t, f.EncodeText(gltftest.FormatFanMesh("", `,"indices":1`))).Bounds), "{[0 0 0] [1 1 0]}")
}

func TestGLTFMirroredSkinFacesOutward(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor("VEC3", "", slices.Repeat([]float32{0, 0, 1}, 4)...)
	f.AddAccessor("VEC4", "", make([]uint8, 16)...)
	f.AddAccessor("VEC4", "", slices.Repeat([]float32{1, 0, 0, 0}, 4)...)
	m := modeltest.Decode(t, f.EncodeText(gltftest.FormatFanMesh(`,"NORMAL":2,"JOINTS_0":3,"WEIGHTS_0":4`, "")+`,"skins":[{"joints":[1]}],"nodes":[{"mesh":0,"skin":0},{"scale":[-1,1,1],"translation":[1,0,0]}]`))
	modeltest.AssertEqual(t, "normals", modeltest.ListNormals(m), slices.Repeat([]mgl32.Vec3{{0, 0, 1}}, 6))
	modeltest.AssertEqual(t, "alpha of the outer side", modeltest.DrawUnitSquare(t, m, 16, modeltest.Front).RGBAAt(3, 8).A, 255)
	modeltest.AssertEqual(t, "alpha of the inner side", modeltest.DrawUnitSquare(t, m, 16, modeltest.Back).RGBAAt(3, 8).A, 0)
}

func TestGLTFSparseMorphTargets(t *testing.T) {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0)
	f.AddAccessor[float32]("VEC3", "", 0, 2, 0, 0, 4, 0)
	f.AddAccessor[uint8]("SCALAR", "", 1, 4, 1)
	f.AddAccessor[uint8]("SCALAR", "", 4, 3, 1)
	f.AddAccessor[uint8]("SCALAR", "", 4, 3, 2, 1)
	for _, indexOffset := range []int{0, 1} { // The second has descending indices.
		f.Accessors = append(f.Accessors, fmt.Sprintf(`{"type":"VEC3","componentType":5126,"count":5,
			"sparse":{"count":2,"indices":{"bufferView":2,"byteOffset":%d,"componentType":5121},"values":{"bufferView":1}}}`, indexOffset))
	}
	for members, expected := range map[string]string{
		`"targets":[{"POSITION":5}]`:             "[[0 0 0] [1 1 0] [2 0 0] [3 0 0] [4 2 0]]",
		`"targets":[{"POSITION":6}]`:             "[[0 0 0] [1 2 0] [2 0 0] [3 0 0] [4 1 0]]",
		`"targets":[{"POSITION":5}],"indices":3`: "[[4 2 0] [3 0 0] [1 1 0]]",
		`"targets":[{"POSITION":5}],"indices":4`: "[[4 2 0] [3 0 0] [2 0 0] [1 1 0]]",
		`"targets":[{"POSITION":5}],"indices":2`: "[[1 1 0] [4 2 0] [1 1 0]]",
	} {
		m := modeltest.Decode(t, f.EncodeText(`"meshes":[{"weights":[0.5],"primitives":[{"mode":0,"attributes":{"POSITION":0},`+members+`}]}]`))
		modeltest.AssertEqual(t, members, fmt.Sprint(listWorldPositions(m)), expected)
	}
	modeltest.AssertWarnings(t, modeltest.Decode(t, f.EncodeText(gltftest.FormatFanMesh("", `,"targets":[{"POSITION":1}]`))), "a morph target's POSITION is omitted: accessor 1 has 2 elements")
}

func TestGLTFMeshopt(t *testing.T) {
	f := gltftest.NewSquare()
	// An INDICES stream is a header, each index's zigzag delta shifted left once, and a tail.
	f.AddAccessor[uint8]("SCALAR", "", 0xd1, 0, 4, 8, 0, 0, 0, 0)
	f.Accessors[2] = `{"bufferView":2,"type":"SCALAR","componentType":5123,"count":3}`
	source := strings.Trim(f.Views[2], "{}")
	for _, extension := range []string{"EXT_meshopt_compression", "KHR_meshopt_compression"} {
		f.Views[2] = fmt.Sprintf(`{"buffer":1,"byteLength":6,"extensions":{%q:{%s,"mode":"INDICES","byteStride":2,"count":3}}}`, extension, source)
		text := f.EncodeText(fmt.Sprintf(`"extensionsRequired":[%q],"meshes":[{"name":"roof","primitives":[{"attributes":{"POSITION":0},"indices":2}]}]`, extension))
		text = strings.Replace(text, `}],"bufferViews"`, `},{"byteLength":6}],"bufferViews"`, 1)
		modeltest.AssertEqual(t, extension, fmt.Sprint(listWorldPositions(modeltest.Decode(t, text))), "[[0 0 0] [1 0 0] [0 1 0]]")
		assertGLTFRefused(t, strings.Replace(text, `2,"count":3`, `2,"count":200000000`, 1), `mesh 0 ("roof"), primitive 0: accessor 2: buffer view 2: meshopt`)
	}
}
