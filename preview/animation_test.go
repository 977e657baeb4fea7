package preview_test

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// decodeGLTF returns a model that has one accessor of 32-bit floats for each of arrays, whose
// first value is its number of components. members are the file's other JSON members.
func decodeGLTF(t *testing.T, members string, arrays ...[]float32) *model.Model {
	t.Helper()
	var buffer []byte
	accessors := joinElements(len(arrays), func(i int) string {
		offset, componentCount := len(buffer), int(arrays[i][0])
		buffer, _ = binary.Append(buffer, binary.LittleEndian, arrays[i][1:])
		return fmt.Sprintf(`{"bufferView":0,"byteOffset":%d,"componentType":5126,"type":%q,"count":%d}`,
			offset, [...]string{1: "SCALAR", 3: "VEC3", 4: "VEC4"}[componentCount], (len(arrays[i])-1)/componentCount)
	})
	m, err := model.Decode(strings.NewReader(fmt.Sprintf(`{"asset":{"version":"2.0"},"buffers":[{"byteLength":%[1]d,"uri":"data:;base64,%[2]s"}],
		"bufferViews":[{"buffer":0,"byteLength":%[1]d}],"accessors":%[3]s,%[4]s}`, len(buffer), base64.StdEncoding.EncodeToString(buffer), accessors, members)))
	requireNoError(t, err)
	return m
}

// squarePositions is an array for decodeGLTF: a square from -1 to 1 in the plane z = 0.
var squarePositions = []float32{3, -1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0}

// The clips of newAnimatedSquare.
const (
	riseClip   = iota // moves the square up by 4 and back, in 2 seconds
	shrinkClip        // scales it to zero, in 1 second
	followClip        // moves it, and the camera and the light that are its children
	flashClip         // makes it green for one frame
)

// newAnimatedSquare returns a gray square, which is blue in the variant "night".
func newAnimatedSquare(t *testing.T) *model.Model {
	formatClip := func(sampler, target string) string {
		return `{"samplers":[{` + sampler + `}],"channels":[{"sampler":0,"target":{` + target + `}}]}`
	}
	return decodeGLTF(t, `"scenes":[{"nodes":[0]}],
		"extensions":{"KHR_materials_variants":{"variants":[{"name":"night"}]},"KHR_lights_punctual":{"lights":[{"type":"point","intensity":500}]}},
		"materials":[{"pbrMetallicRoughness":{"baseColorFactor":[0.5,0.5,0.5,1],"metallicFactor":0}},{"pbrMetallicRoughness":{"baseColorFactor":[0,0,1,1],"metallicFactor":0}}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0},"material":0,"extensions":{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}}]}],
		"cameras":[{"type":"orthographic","orthographic":{"xmag":4,"ymag":2,"znear":0,"zfar":9}},{"type":"perspective","perspective":{"yfov":1.5707963,"znear":0.001}}],
		"nodes":[{"children":[1,2,3,4]},{"mesh":0},{"camera":0,"translation":[0,0,4]},{"camera":1,"translation":[0,0,4]},
			{"translation":[0.5,0,0.5],"extensions":{"KHR_lights_punctual":{"light":0}}}],
		"animations":[`+formatClip(`"input":1,"output":2`, `"node":1,"path":"translation"`)+","+
		formatClip(`"input":3,"output":4`, `"node":1,"path":"scale"`)+","+
		formatClip(`"input":1,"output":2`, `"node":0,"path":"translation"`)+","+
		formatClip(`"input":5,"output":6,"interpolation":"STEP"`,
			`"path":"pointer","extensions":{"KHR_animation_pointer":{"pointer":"/materials/0/pbrMetallicRoughness/baseColorFactor"}}`)+"]",
		squarePositions, []float32{1, 0, 1, 2}, []float32{3, 0, 0, 0, 0, 4, 0, 0, 0, 0}, []float32{1, 0, 1}, []float32{3, 1, 1, 1, 0, 0, 0},
		[]float32{1, 0, 0.03, 0.05, 1}, []float32{4, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1})
}

func drawStage(t testing.TB, stage *preview.Stage) *image.RGBA {
	t.Helper()
	img := image.NewRGBA(stage.Bounds())
	requireNoError(t, stage.Draw(t.Context(), img))
	return img
}

func TestClipHasOneFraming(t *testing.T) {
	o := preview.Options{Size: image.Pt(100, 100), Side: preview.Front, Orthographic: true, Background: color.Transparent, Animation: new(riseClip)}
	stage := newStage(t, newAnimatedSquare(t), o)
	// The clip spans 6 units and 88 pixels.
	for time, expected := range map[float64]image.Rectangle{0: image.Rect(35, 64, 65, 94), 0.5: image.Rect(35, 35, 65, 65), 1: image.Rect(35, 6, 65, 36)} {
		requireNoError(t, stage.SetTime(t.Context(), time))
		if actual := findCoveredBounds(drawStage(t, stage)); actual != expected {
			t.Errorf("time %v: the square covers %v, expected %v", time, actual, expected)
		}
	}
}

func TestClipHasOneGround(t *testing.T) {
	hop := decodeGLTF(t, `"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"nodes":[{"mesh":0,"rotation":[-0.70710678,0,0,0.70710678]}],
		"animations":[{"samplers":[{"input":1,"output":2}],"channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}]`,
		squarePositions, []float32{1, 0, 1}, []float32{3, 0, 0, 0, 0, 2, 0})
	stage := newStage(t, hop, preview.Options{Size: smallSize, Animation: new(0)})
	requireNoError(t, stage.SetTime(t.Context(), 1))
	projector, err := stage.Scene().Projector(stage.Bounds())
	requireNoError(t, err)
	if gray := readGray(drawStage(t, stage), projector, 0, 0, 0); gray > 250 || gray < 128 {
		t.Errorf("the ground under the raised square has the gray %d, expected a faint shadow", gray)
	}
}

func TestPoseIsIndependentOfEarlierPoses(t *testing.T) {
	m, err := model.Load("testdata/walker.gltf")
	requireNoError(t, err)
	o := preview.Options{Size: image.Pt(64, 64), Animation: new(0), Normals: preview.SmoothNormals}
	stage := newStage(t, m, o)
	requireNoError(t, errors.Join(stage.SetTime(t.Context(), 0.3), stage.SetTime(t.Context(), 0)))
	rastertest.AssertEqualImages(t, "time 0 after another pose", drawStage(t, stage), renderImage(t, m, o))
}

func TestPoseWithoutObjects(t *testing.T) {
	m := newAnimatedSquare(t)
	empty, err := m.SampleAnimation(shrinkClip, 1)
	requireNoError(t, err)
	o := preview.Options{Size: image.Pt(32, 32), Background: color.Transparent, Lights: preview.FileLights}
	still := newStage(t, empty, o)
	requireNoError(t, still.SetOrbit(t.Context(), preview.Orbit{Yaw: 1}))
	o.Animation = new(shrinkClip)
	animated := newStage(t, m, o)
	requireNoError(t, animated.SetTime(t.Context(), 1))
	for _, stage := range []*preview.Stage{still, animated} {
		if actual := findCoveredBounds(drawStage(t, stage)); !actual.Empty() {
			t.Errorf("an empty pose covers %v, expected nothing", actual)
		}
	}
}

func TestAnimateHasClipDuration(t *testing.T) {
	m := newAnimatedSquare(t)
	for _, c := range []struct {
		duration                      float64
		expectedFrames, expectedDelay int
	}{{0, 1, 2}, {0.05, 1, 5}, {0.708, 18, 71}, {2, 50, 200}, {60, 200, 6000}, {1e30, 200, 200 * math.MaxUint16}} {
		m.Animations[riseClip].Duration = c.duration
		animation, err := preview.Animate(t.Context(), m, preview.Options{Size: image.Pt(4, 4), Mode: preview.FaceColors, Animation: new(riseClip)})
		requireNoError(t, err)
		total := 0
		for _, delay := range animation.Delay {
			total += delay
		}
		if len(animation.Image) != c.expectedFrames || total != c.expectedDelay || slices.Min(animation.Delay) < 2 || animation.LoopCount != 0 {
			t.Errorf("%v seconds: %d frames with a total delay of %d, expected %d and %d", c.duration, len(animation.Image), total, c.expectedFrames, c.expectedDelay)
		}
	}
	if actual := (preview.Options{Size: image.Pt(8192, 8192), Animation: new(riseClip)}).FrameCount(m); actual != 4 {
		t.Errorf("%d frames of 8192×8192, expected the 4 that fit in MaxPixels", actual)
	}
}

func TestPaletteHasColorsOfEveryFrame(t *testing.T) {
	animation, err := preview.Animate(t.Context(), newAnimatedSquare(t), preview.Options{Size: image.Pt(16, 16), Animation: new(flashClip)})
	requireNoError(t, err)
	for i, frame := range animation.Image {
		r, g, _, _ := frame.At(8, 8).RGBA()
		if isGreen := g > 2*r; isGreen != (i == 1) || !slices.Equal(frame.Palette, animation.Image[0].Palette) {
			t.Errorf("frame %d has the color %v, expected green only in frame 1, and one palette", i, frame.At(8, 8))
		}
	}
}

func TestFileCameras(t *testing.T) {
	for _, c := range []struct {
		camera   int
		size     image.Point
		expected image.Rectangle
	}{
		{0, image.Pt(80, 40), image.Rect(30, 10, 50, 30)},
		{0, image.Pt(80, 80), image.Rect(30, 30, 50, 50)}, // The image shows the camera's full width.
		{1, image.Pt(120, 80), image.Rect(50, 30, 70, 50)},
	} {
		img := renderImage(t, newAnimatedSquare(t), preview.Options{Size: c.size, Camera: &c.camera, Background: color.Transparent, NoShadow: true})
		if actual := findCoveredBounds(img); actual != c.expected {
			t.Errorf("camera %d at %v: the square covers %v, expected %v", c.camera, c.size, actual, c.expected)
		}
	}
}

func TestCameraAndLightsFollowPose(t *testing.T) {
	stage := newStage(t, newAnimatedSquare(t), preview.Options{
		Size: image.Pt(64, 64), Animation: new(followClip), Camera: new(1), Lights: preview.FileLights, NoShadow: true,
	})
	first := drawStage(t, stage)
	requireNoError(t, stage.SetTime(t.Context(), 1))
	if count := countDifferences(first, drawStage(t, stage), 1); count > 0 {
		t.Errorf("%d pixels changed, expected 0 because the camera and the light move with the square", count)
	}
	if near, far := first.RGBAAt(36, 32).G, first.RGBAAt(25, 32).G; near < far+50 {
		t.Errorf("the square is %d near the light and %d far from it, expected at least 50 more", near, far)
	}
}

func TestVariant(t *testing.T) {
	for _, animation := range []*int{nil, new(shrinkClip)} {
		c := renderImage(t, newAnimatedSquare(t), preview.Options{Size: image.Pt(16, 16), Variant: "night", Animation: animation}).RGBAAt(8, 8)
		if c.B/2 < c.R {
			t.Errorf("the variant has the color %v, expected blue", c)
		}
	}
}

func TestFileLights(t *testing.T) {
	o := preview.Options{Size: image.Pt(64, 64), Side: preview.Front, Lights: preview.FileLights}
	m := newAnimatedSquare(t)
	projector := newProjector(t, m, o)
	renderLight := func(light model.Light, intensity float32) *image.RGBA {
		light.Position, light.Direction, light.Color, light.Intensity = mgl32.Vec3{0, 0, 1}, mgl32.Vec3{0, 0, -1}, mgl32.Vec3{1, 1, 1}, intensity
		m.Lights = []model.Light{light}
		return renderImage(t, m, o)
	}
	ambient := readGray(renderLight(model.Light{}, 0), projector, 0.9, 0, 0)
	for name, c := range map[string]struct {
		light     model.Light
		isEdgeLit bool
	}{
		"directional": {model.Light{Type: model.DirectionalLight}, true},
		"point":       {model.Light{Type: model.PointLight}, true},
		"range":       {model.Light{Type: model.PointLight, Range: 1.3}, false},
		"wide cone":   {model.Light{Type: model.SpotLight, InnerConeAngle: 0.8, OuterConeAngle: 1}, true},
		"narrow cone": {model.Light{Type: model.SpotLight, InnerConeAngle: 0.3, OuterConeAngle: 0.6}, false},
	} {
		img := renderLight(c.light, 1)
		center, edge := readGray(img, projector, 0, 0, 0), readGray(img, projector, 0.9, 0, 0)
		if center < 150 || center > 235 || (edge > ambient+10) != c.isEdgeLit {
			t.Errorf("%s: the center is %d, the edge %d and the ambient level %d; expected a lit edge: %v", name, center, edge, ambient, c.isEdgeLit)
		}
		if count := countDifferences(img, renderLight(c.light, 1<<16), 1); count > 0 {
			t.Errorf("%s: %d pixels depend on the scale of the intensity, expected 0", name, count)
		}
	}
}

func TestSelectionErrors(t *testing.T) {
	ctx, m := t.Context(), newAnimatedSquare(t)
	for expected, o := range map[string]preview.Options{
		"invalid Animation 4: the model has 4": {Animation: new(4)},
		"invalid Camera -1: the model has 2":   {Camera: new(-1)},
		`"day": the model has "night"`:         {Variant: "day"},
		"unknown Lights 2":                     {Lights: 2},
	} {
		_, err := preview.Image(ctx, m, o)
		rastertest.AssertErrorContains(t, err, expected)
	}
	_, err := preview.Animate(ctx, m, preview.Options{})
	rastertest.AssertErrorContains(t, err, "Animation is nil")
	_, err = preview.Animate(ctx, m, preview.Options{Animation: new(0), Background: color.Transparent})
	rastertest.AssertErrorContains(t, err, "Background alpha 0")
	_, err = preview.Turntable(ctx, m, preview.Options{Animation: new(0)}, 2)
	rastertest.AssertErrorContains(t, err, "must be nil for a turntable")
	rastertest.AssertErrorContains(t, newStage(t, m, preview.Options{}).SetTime(ctx, 1), "Animation is nil")
	rastertest.AssertErrorContains(t, newStage(t, m, preview.Options{Animation: new(0)}).SetTime(ctx, math.NaN()), "invalid time NaN")
	for count, expected := range map[int]string{0: "has no lights", preview.MaxLights + 1: "has 33 lights"} {
		m.Lights = make([]model.Light, count)
		_, err := preview.Image(ctx, m, preview.Options{Lights: preview.FileLights})
		rastertest.AssertErrorContains(t, err, expected)
	}
}

func TestAnimateReportsCancellation(t *testing.T) {
	m, o := newAnimatedSquare(t), preview.Options{Size: image.Pt(8, 8), Animation: new(riseClip), Lights: preview.FileLights}
	m.Animations[riseClip].Duration = 0.1
	complete := newCountingContext(t, 0)
	_, err := preview.Animate(complete, m, o)
	requireNoError(t, err)
	for limit, total := int64(1), complete.callCount.Load(); limit < total*9/10; limit += 1 + limit/4 {
		if _, err := preview.Animate(newCountingContext(t, limit), m, o); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at check %d of %d: error %v, expected context.Canceled", limit, total, err)
		}
	}
}

func TestBytesBoundsPoses(t *testing.T) {
	if testing.Short() {
		t.Skip("frequent garbage collection is slow under emulation")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	// The nodes have a scale of zero at rest. The clip makes them visible, and morphs each.
	const nodeCount, vertexCount = 24, 9000
	positions := make([]float32, 1+3*vertexCount)
	copy(positions, squarePositions)
	m := decodeGLTF(t, `"meshes":[{"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0}]}]}],
		"nodes":`+joinElements(nodeCount, func(int) string { return `{"mesh":0,"scale":[0,0,0]}` })+`,
		"animations":[{"samplers":[{"input":1,"output":2},{"input":1,"output":3}],"channels":`+joinElements(2*nodeCount, func(i int) string {
		return fmt.Sprintf(`{"sampler":%d,"target":{"node":%d,"path":%q}}`, i%2, i/2, [2]string{"scale", "weights"}[i%2])
	})+`}]`, positions, []float32{1, 0, 0.16}, []float32{3, 1, 1, 1, 2, 2, 2}, []float32{1, 0.5, 1})
	o := preview.Options{Size: image.Pt(16, 16), Animation: new(0), Mode: preview.FaceColors}
	actual := measurePeakHeap(func() {
		_, err := preview.Animate(t.Context(), m, o)
		requireNoError(t, err)
	})
	const poseBytes = nodeCount * vertexCount * 36
	if bound := o.Bytes(m) - o.Bytes(nil); actual > bound || actual > 4*poseBytes {
		t.Errorf("Animate held %d bytes, expected at most the %d that Bytes adds, and fewer than four poses of %d", actual, bound, poseBytes)
	}
}

func TestBytesBoundsFileLights(t *testing.T) {
	m, o := newAnimatedSquare(t), preview.Options{Size: image.Pt(16, 16), Lights: preview.FileLights}
	m.Lights = nil
	for i := range preview.MaxLights {
		m.Lights = append(m.Lights, model.Light{
			Type: model.SpotLight, Position: mgl32.Vec3{float32(i), float32(i), 2 + float32(i)}, Direction: mgl32.Vec3{0, 0, -1},
			Color: mgl32.Vec3{1, 2, 3}, Intensity: float32(i + 1), Range: 100, OuterConeAngle: 1,
		})
	}
	if actual, bound := measureAllocation(t, m, o), o.Bytes(m); actual > bound {
		t.Errorf("allocated %d bytes, expected at most Bytes, %d", actual, bound)
	}
}
