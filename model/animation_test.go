package model_test

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

// newAnimatedScene returns a file with four points at (1,0,0), a camera and a light. The clip
// "move" translates the part "rigid" and the camera, "bend" translates the joint of "skinned",
// and "reveal" makes "hidden" visible.
func newAnimatedScene() string {
	f := &gltftest.File{}
	f.AddAccessor[float32]("VEC3", "", 1, 0, 0)
	f.AddAccessor[uint8]("VEC4", "", 0, 0, 0, 0)
	f.AddAccessor[float32]("VEC4", "", 1, 0, 0, 0)
	f.AddAccessor[float32]("SCALAR", "", 0, 2)
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 0, 4, 0)
	f.AddAccessor[uint8]("SCALAR", "", 0, 1)
	return f.EncodeGLB(`"meshes":[{"name":"static","primitives":[{"mode":0,"attributes":{"POSITION":0}}]},
			{"primitives":[{"mode":0,"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2}}]}],
		"skins":[{"joints":[3]}],"cameras":[{"type":"perspective","perspective":{"yfov":0.5,"znear":0.25}}],
		"extensions":{"KHR_lights_punctual":{"lights":[{"name":"lamp","type":"spot","intensity":3,"spot":{}}]}},
		"scenes":[{"nodes":[0,1,2,3,4]}],
		"nodes":[{"mesh":0},{"name":"rigid","mesh":0,"children":[5]},{"name":"skinned","mesh":1,"skin":0},{"name":"joint"},
			{"name":"hidden","mesh":0,"translation":[0,0,7],"extensions":{"KHR_node_visibility":{"visible":false}}},
			{"name":"eye","camera":0,"rotation":[0,1,0,1],"extensions":{"KHR_lights_punctual":{"light":0}}}],
		"animations":[
			{"name":"move","samplers":[{"input":3,"output":4}],"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}]},
			{"name":"bend","samplers":[{"input":3,"output":4}],"channels":[{"sampler":0,"target":{"node":3,"path":"translation"}}]},
			{"name":"reveal","samplers":[{"input":3,"output":5,"interpolation":"STEP"}],"channels":[{"sampler":0,"target":{"path":"pointer",
				"extensions":{"KHR_animation_pointer":{"pointer":"/nodes/4/extensions/KHR_node_visibility/visible"}}}}]}]`)
}

func samplePose(t *testing.T, m *model.Model, name string, time float64) *model.Model {
	t.Helper()
	index, err := m.FindAnimation(name)
	modeltest.RequireNoError(t, err)
	pose, err := m.SampleAnimation(index, time)
	modeltest.RequireNoError(t, err)
	return pose
}

func TestSampleAnimation(t *testing.T) {
	m := modeltest.Decode(t, newAnimatedScene())
	modeltest.AssertEqual(t, "animations", m.Animations, []model.Animation{{"move", 2}, {"bend", 2}, {"reveal", 2}})
	var samplers sync.WaitGroup
	for _, test := range []struct {
		clip     string
		time     float64
		expected string
	}{
		{"move", -1, "[[1 0 0] [1 0 0] [1 0 0]]"},
		{"move", 0.5, "[[1 0 0] [1 1 0] [1 0 0]]"},
		{"bend", 1, "[[1 0 0] [1 0 0] [1 2 0]]"},
		{"bend", math.Inf(1), "[[1 0 0] [1 0 0] [1 4 0]]"},
		{"reveal", 1.9, "[[1 0 0] [1 0 0] [1 0 0]]"},
		{"reveal", 2, "[[1 0 0] [1 0 0] [1 0 0] [1 0 7]]"},
	} {
		samplers.Go(func() {
			modeltest.AssertEqual(t, fmt.Sprint(test.clip, test.time), fmt.Sprint(listWorldPositions(samplePose(t, m, test.clip, test.time))), test.expected)
		})
	}
	samplers.Wait()
	modeltest.AssertEqual(t, "the original", fmt.Sprint(listWorldPositions(m)), "[[1 0 0] [1 0 0] [1 0 0]]")
	modeltest.AssertEqual(t, "bounds", samplePose(t, m, "bend", 1).Bounds.Max, mgl32.Vec3{1, 2, 0})
	modeltest.AssertEqual(t, "revealed part", samplePose(t, m, "reveal", 2).PartName(3), "hidden")
	modeltest.AssertEqual(t, "name of an unnamed node's mesh", m.PartName(0), "static")
}

func TestPoseSharesUnchangedData(t *testing.T) {
	m := modeltest.Decode(t, newAnimatedScene())
	moved, bent := samplePose(t, m, "move", 1), samplePose(t, m, "bend", 1)
	for i, object := range m.Objects {
		modeltest.AssertEqual(t, "rigid motion shares the mesh", moved.Objects[i].Mesh == object.Mesh, true)
		modeltest.AssertEqual(t, "skinning shares the mesh", bent.Objects[i].Mesh == object.Mesh, m.PartName(i) != "skinned")
		modeltest.AssertEqual(t, "the shader is shared", bent.Objects[i].Shader == object.Shader, true)
	}
}

func TestCamerasAndLightsFollowThePose(t *testing.T) {
	m := samplePose(t, modeltest.Decode(t, newAnimatedScene()), "move", 1)
	position, direction := mgl32.Vec3{0, 2, 0}, mgl32.Vec3{-1, 0, 0}
	modeltest.AssertEqual(t, "cameras", m.Cameras, []model.Camera{{
		Name: "eye", Position: position, Direction: direction, Up: mgl32.Vec3{0, 1, 0}, VerticalFOV: 0.5, Near: 0.25,
	}})
	modeltest.AssertEqual(t, "lights", m.Lights, []model.Light{{
		Name: "lamp", Type: model.SpotLight, Position: position, Direction: direction, Color: mgl32.Vec3{1, 1, 1}, Intensity: 3, OuterConeAngle: math.Pi / 4,
	}})
	modeltest.AssertEqual(t, "warning", errors.Is(errors.Join(m.Warnings...), model.ErrLightsNotApplied), true)
}

func TestPoseRetainsPartEdits(t *testing.T) {
	m, err := modeltest.Decode(t, newAnimatedScene()).WithoutPart("rigid")
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "positions", fmt.Sprint(listWorldPositions(samplePose(t, m, "bend", 1))), "[[1 0 0] [1 2 0]]")
}

func TestAnimationErrors(t *testing.T) {
	m := modeltest.Decode(t, newAnimatedScene())
	_, err := m.SampleAnimation(3, 0)
	modeltest.AssertErrorContains(t, err, "invalid animationIndex 3: the model has 3 animations")
	_, err = m.SampleAnimation(0, math.NaN())
	modeltest.AssertErrorContains(t, err, "invalid time NaN")
	_, err = new(model.Model).SampleAnimation(0, 0)
	modeltest.AssertErrorContains(t, err, "the model has 0 animations")
	_, err = m.FindAnimation("run")
	modeltest.AssertErrorContains(t, err, `unknown animation "run": the model has "move", "bend", "reveal"`)
	_, err = m.FindCamera("x")
	modeltest.AssertErrorContains(t, err, `unknown camera "x": the model has "eye"`)
	_, err = m.WithVariant(t.Context(), "x")
	modeltest.AssertErrorContains(t, err, `unknown variant "x": the model has no variants`)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = m.SampleAnimationContext(ctx, 0, 0)
	modeltest.AssertEqual(t, "cancelled", err, context.Canceled)
}

func TestRestPoseMayBeInvisible(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor[float32]("SCALAR", "", 0, 1)
	f.AddAccessor[float32]("VEC3", "", 0, 0, 0, 2, 2, 2)
	scene := gltftest.FormatFanMesh("", "") + `,"nodes":[{"mesh":0,"scale":[0,0,0]}]`
	_, err := model.Decode(strings.NewReader(f.EncodeGLB(scene)))
	modeltest.AssertErrorContains(t, err, "every node is hidden or has a scale of zero")
	m := modeltest.Decode(t, f.EncodeGLB(scene+`,"animations":[{"samplers":[{"input":2,"output":3}],"channels":[{"sampler":0,"target":{"node":0,"path":"scale"}}]}]`))
	modeltest.AssertWarnings(t, m, "nothing is visible in the rest pose")
	modeltest.AssertEqual(t, "objects at time 0", len(samplePose(t, m, "", 0).Objects), 0)
	modeltest.AssertEqual(t, "bounds at time 1", samplePose(t, m, "", 1).Bounds.Max, mgl32.Vec3{2, 2, 0})
}

// newVariantSquare returns an unlit square that is red, and has a blue texture in the variant
// "night". Its clip changes the red to green. The buffer has paddingSize unused bytes.
func newVariantSquare(t *testing.T, paddingSize int) string {
	f := gltftest.NewSquare()
	f.AddAccessor[float32]("SCALAR", "", 0, 1)
	f.AddAccessor[float32]("VEC4", "", 1, 0, 0, 1, 0, 1, 0, 1)
	png := modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Blue))
	f.AddAccessor("SCALAR", "", []byte(png)...)
	f.AddAccessor("SCALAR", "", make([]byte, paddingSize+4)...)
	const unlit = `"extensions":{"KHR_materials_unlit":{}}`
	return f.EncodeGLB(gltftest.FormatFanMesh(`,"TEXCOORD_0":1`, `,"material":0,"extensions":{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[1]}]}}`) + `,
		"extensions":{"KHR_materials_variants":{"variants":[{"name":"day"},{"name":"night"}]}},
		"materials":[{"pbrMetallicRoughness":{"baseColorFactor":[1,0,0,1]},` + unlit + `},{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}},` + unlit + `}],
		"textures":[{"source":0}],"images":[{"bufferView":4}],"nodes":[{"name":"square","mesh":0}],
		"animations":[{"samplers":[{"input":2,"output":3}],"channels":[{"sampler":0,"target":{"path":"pointer",
			"extensions":{"KHR_animation_pointer":{"pointer":"/materials/0/pbrMetallicRoughness/baseColorFactor"}}}}]}]`)
}

func TestVariantsAndAnimatedMaterials(t *testing.T) {
	m := modeltest.Decode(t, newVariantSquare(t, 0))
	modeltest.AssertWarnings(t, m)
	modeltest.AssertEqual(t, "variants", m.Variants, []string{"day", "night"})
	green := samplePose(t, m, "", 1)
	night, err := green.WithVariant(t.Context(), "night")
	modeltest.RequireNoError(t, err)
	day, err := night.WithVariant(t.Context(), "day")
	modeltest.RequireNoError(t, err)
	recolored, err := night.WithPartColor("square", color.White)
	modeltest.RequireNoError(t, err)
	modeltest.AssertUniformColor(t, "rest pose", m, modeltest.Front, modeltest.Red)
	modeltest.AssertUniformColor(t, "animated", green, modeltest.Front, modeltest.Green)
	modeltest.AssertUniformColor(t, "variant", night, modeltest.Front, modeltest.Blue)
	modeltest.AssertUniformColor(t, "pose of a variant", samplePose(t, night, "", 0), modeltest.Front, modeltest.Blue)
	modeltest.AssertUniformColor(t, "variant of a pose", day, modeltest.Front, modeltest.Green)
	modeltest.AssertUniformColor(t, "pose of a recolored part", samplePose(t, recolored, "", 0), modeltest.Front, modeltest.White)
}

func TestAnimatedModelDoesNotRetainItsFile(t *testing.T) {
	const paddingSize = 16 << 20
	measureHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second collection empties each sync.Pool.
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := measureHeap()
	m := modeltest.Decode(t, newVariantSquare(t, paddingSize))
	if retainedBytes := measureHeap() - before; retainedBytes > paddingSize/4 {
		t.Errorf("the model retains %d bytes, expected far less than its file's %d", retainedBytes, paddingSize)
	}
	runtime.KeepAlive(m)
}

func TestPrimitivesWithEqualAccessorsShareDeformedMesh(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor("VEC4", "", make([]uint8, 16)...)
	f.AddAccessor("VEC4", "", slices.Repeat([]float32{1, 0, 0, 0}, 4)...)
	f.AddAccessor[float32]("SCALAR", "", 0)
	f.AddAccessor[float32]("VEC3", "", 0, 0, 1)
	m := modeltest.Decode(t, f.EncodeGLB(`"meshes":[{"primitives":[`+repeatJSON(2, `{"mode":6,"attributes":{"POSITION":0,"JOINTS_0":2,"WEIGHTS_0":3},"material":#}`)+`]}],
		"materials":[{},{"alphaMode":"MASK","doubleSided":true}],"skins":[{"joints":[1]}],"nodes":[{"mesh":0,"skin":0},{}],
		"animations":[{"samplers":[{"input":4,"output":5}],"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}]}]`))
	for _, pose := range []*model.Model{m, samplePose(t, m, "", 0)} {
		first, second := pose.Objects[0], pose.Objects[1]
		modeltest.AssertEqual(t, "the mesh is shared", first.Mesh == second.Mesh, true)
		modeltest.AssertEqual(t, "the shader is shared", first.Shader == second.Shader, false)
		modeltest.AssertEqual(t, "culling", [2]raster.Cull{first.Cull, second.Cull}, [2]raster.Cull{raster.CullBack, raster.CullNone})
		modeltest.AssertEqual(t, "cutouts", [2]float32{first.Cutout, second.Cutout}, [2]float32{0, 0.5})
	}
}
