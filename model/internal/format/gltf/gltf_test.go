package gltf

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/warning"
)

// readAsset reads a file that must cause one warning for each of expectedWarnings.
func readAsset(t *testing.T, data string, expectedWarnings ...string) *asset.Asset {
	t.Helper()
	b := budget.New(t.Context(), 0, nil)
	in := &format.Input{Budget: b, Retained: b.NewAllocator(), Scratch: b.NewAllocator(), Files: &resolve.Resolver{}, Warnings: &warning.List{}}
	if err := in.Open(strings.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	result, err := ReadAsset(in)
	if err != nil {
		t.Fatal(err)
	}
	warnings := in.Warnings.All()
	isExpected := len(warnings) == len(expectedWarnings)
	for i := 0; isExpected && i < len(warnings); i++ {
		isExpected = strings.Contains(warnings[i].Error(), expectedWarnings[i])
	}
	if !isExpected {
		t.Errorf("actual warnings %q, expected %q", warnings, expectedWarnings)
	}
	return result
}

func assertEqual[T any](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("%s: actual %+v, expected %+v", label, actual, expected)
	}
}

// newKeyframeFile returns a square, with two times in accessor 2, and six numbers in accessor 3.
func newKeyframeFile() *gltftest.File {
	f := gltftest.NewSquare()
	f.AddAccessor[float32]("SCALAR", "", 0.5, 2)
	f.AddAccessor[float32]("SCALAR", "", 6, 5, 4, 3, 2, 1)
	return f
}

func formatPointerChannel(sampler int, pointer string) string {
	return fmt.Sprintf(`{"sampler":%d,"target":{"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":%q}}}}`, sampler, pointer)
}

func TestReadClips(t *testing.T) {
	const primitive = `{"mode":6,"attributes":{"POSITION":0},"material":`
	a := readAsset(t, newKeyframeFile().EncodeText(`"meshes":[{"primitives":[`+primitive+`0},`+primitive+`1},`+primitive+`2}]}],"materials":[{},{},{}],
		"nodes":[{"name":"door","mesh":0,"extensions":{"KHR_node_visibility":{"visible":false}}},{"matrix":[0,2,0,0, 3,0,0,0, 0,0,4,0, 5,6,7,1]}],
		"animations":[{"name":"open","samplers":[{"input":2,"output":3},{"input":2,"output":3,"interpolation":"CubicSpline"},{"input":2,"output":2,"interpolation":"STEP"}],
		"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}},{"sampler":1,"target":{"node":0,"path":"weights"}},{"sampler":0,"target":{"path":"scale"}},`+
		formatPointerChannel(2, "/nodes/0/extensions/KHR_node_visibility/visible")+","+formatPointerChannel(0, "/materials/1/emissiveFactor")+"]}]"))
	door, times, values := a.Nodes[0], []float32{0.5, 2}, []float32{6, 5, 4, 3, 2, 1}
	assertEqual(t, "name, visibility and weights", fmt.Sprint(door.Name, door.Hidden, door.MorphWeights), "doortrue [0]")
	animated := door.Submeshes[1].Material.(*asset.PBRMaterial)
	assertEqual(t, "clips", a.Clips, []asset.Clip{{Name: "open", Duration: 2, Channels: []asset.Channel{
		{Property: asset.NodeTranslation, Node: 1, Times: times, Values: values, ComponentCount: 3},
		{Property: asset.NodeMorphWeights, Interpolation: asset.CubicSpline, Times: times, Values: values, ComponentCount: 1},
		{Property: asset.NodeVisibility, Interpolation: asset.Step, Times: times, Values: times, ComponentCount: 1},
		{Property: asset.MaterialEmissive, Material: animated, Times: times, Values: values, ComponentCount: 3},
	}}})
	if first := door.Submeshes[0].Material; first != door.Submeshes[2].Material || first == animated {
		t.Error("expected equal materials to be merged unless they are animated")
	}
	for i, element := range a.Nodes[1].TRS.Matrix() {
		if !(math.Abs(element-a.Nodes[1].Transform[i]) < 1e-12) {
			t.Fatalf("the decomposition is %v, expected that of the matrix %v", a.Nodes[1].TRS, a.Nodes[1].Transform)
		}
	}
}

func TestInvalidClipIsWarning(t *testing.T) {
	f := newKeyframeFile()
	f.AddAccessor("SCALAR", "", 0, float32(math.NaN()))
	const channel = `{"sampler":0,"target":{"node":0,"path":"scale"}}`
	const valid = `{"samplers":[{"input":2,"output":3}],"channels":[` + channel + `]}`
	for _, c := range [][3]string{
		{`"input":2`, `"input":9`, "accessor 9 is out of range"},
		{`"input":2`, `"input":3`, "times in accessor 3 decrease"},
		{`"input":2`, `"input":4`, "NaN or infinite"},
		{`"input":2`, `"input":[[2]]`, `"/animations/0/samplers/0/input"`},
		{`"output":3`, `"output":2`, "2 components for 2 keyframe values"},
		{`"output":3`, `"output":3,"interpolation":"BEZIER"`, `invalid interpolation "BEZIER"`},
		{`"sampler":0`, `"sampler":1`, "sampler 1 is out of range"},
		{`"node":0`, `"node":1`, "node 1 is out of range"},
		{`"scale"`, `"size"`, `target.path "size"`},
		{channel, formatPointerChannel(0, "/cameras/0/perspective/yfov"), "/cameras/0/perspective/yfov"},
		{channel, formatPointerChannel(0, "/materials/0/emissiveFactor"), "material 0 is out of range"},
		{valid, "7", "expected an object"},
	} {
		a := readAsset(t, f.EncodeText(gltftest.PointMesh+`,"nodes":[{"mesh":0}],"animations":[`+strings.Replace(valid, c[0], c[1], 1)+","+valid+"]"), c[2])
		assertEqual(t, c[1]+": channel counts", []int{len(a.Clips[0].Channels), len(a.Clips[1].Channels)}, []int{0, 1})
	}
}

func TestReadCamerasAndLights(t *testing.T) {
	a := readAsset(t, gltftest.NewSquare().EncodeText(`"cameras":[{"name":"wide","type":"perspective","perspective":{"yfov":1,"znear":0.5}},
		{"type":"Orthographic","orthographic":{"xmag":2,"ymag":3,"znear":1,"zfar":9}},{"type":"fisheye"}],
		"extensions":{"KHR_lights_punctual":{"lights":[{"name":"lamp","type":"spot","intensity":5,"range":7,"spot":{"innerConeAngle":0.25}},{"color":"red"}]}},
		"nodes":[{"camera":0,"extensions":{"KHR_lights_punctual":{"light":0}}},{"camera":1},{"camera":2,"extensions":{"KHR_lights_punctual":{"light":1}}}]`),
		asset.ErrLightsNotApplied.Error(), `invalid type "fisheye"`, "/lights/1/color")
	assertEqual(t, "cameras", []*asset.Camera{a.Nodes[0].Camera, a.Nodes[1].Camera, a.Nodes[2].Camera},
		[]*asset.Camera{{Name: "wide", VerticalFOV: 1, Near: 0.5}, {IsOrthographic: true, HalfWidth: 2, HalfHeight: 3, Near: 1, Far: 9}, nil})
	assertEqual(t, "lights", []*asset.Light{a.Nodes[0].Light, a.Nodes[2].Light}, []*asset.Light{
		{Name: "lamp", Type: asset.SpotLight, Color: mgl32.Vec3{1, 1, 1}, Intensity: 5, Range: 7, InnerConeAngle: 0.25, OuterConeAngle: math.Pi / 4}, nil,
	})
}

func TestReadVariantsAndSamplers(t *testing.T) {
	a := readAsset(t, gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh(`,"TEXCOORD_1":1`,
		`,"extensions":{"KHR_materials_variants":{"mappings":[{"material":0,"variants":[1]},{"material":0,"variants":[2]}]}}`)+
		`,"extensions":{"KHR_materials_variants":{"variants":[{"name":"plain"},{"name":"printed"}]}},
		"materials":[{"doubleSided":true,"occlusionTexture":{"index":0,"texCoord":1}}],"textures":[{"source":0,"sampler":0}],"images":[{"bufferView":0}],
		"samplers":[{"magFilter":9728,"minFilter":9729,"wrapS":33648,"wrapT":5}]`), "invalid sampler.wrapT 5", "variant 2 is out of range")
	assertEqual(t, "names", a.VariantNames, []string{"plain", "printed"})
	variants := a.Nodes[0].Submeshes[0].Variants
	if len(variants) != 1 {
		t.Fatalf("actual variants %v, expected one", variants)
	}
	submesh := variants[0].Submesh
	assertEqual(t, "indices", variants[0].Indices, []int{1})
	assertEqual(t, "attributes", submesh.Attributes, asset.HasUV)
	assertEqual(t, "culling", submesh.Cull, raster.CullNone)
	assertEqual(t, "sampler", submesh.Material.(*asset.PBRMaterial).Maps[asset.OcclusionMap].Sampler,
		asset.Sampler{Magnification: asset.FilterNearest, NoMipmaps: true, Wrap: [2]raster.Wrap{raster.Mirror, raster.Repeat}})
}
