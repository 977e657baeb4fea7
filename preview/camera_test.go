package preview_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// newRefractiveModel returns newMixedModel with a sphere that refracts.
func newRefractiveModel() *model.Model {
	m := newMixedModel()
	m.Objects[1].Shader = pbr.Material{Transmission: shade.F(1), Roughness: shade.F(0.3)}.Shader(nil)
	return m
}

func lookAtOrigin(x, y, z float32) mgl32.Mat4 {
	return mgl32.LookAtV(mgl32.Vec3{x, y, z}, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0})
}

func TestFrameFillsImage(t *testing.T) {
	o := preview.Options{Size: image.Pt(100, 100), Side: preview.Front, Orthographic: true, Background: color.Transparent, NoShadow: true}
	for _, c := range []struct {
		frame    raster.Box
		expected image.Rectangle
	}{
		{raster.Box{Min: mgl32.Vec3{-1, -1, -1}, Max: mgl32.Vec3{3, 3, 1}}, image.Rect(6, 50, 50, 94)},
		// The box is far in front of the cube, and smaller than it.
		{raster.Box{Min: mgl32.Vec3{0.5, 0.5, 50}, Max: mgl32.Vec3{1.5, 1.5, 50}}, image.Rect(0, 50, 50, 100)},
	} {
		o.Frame = c.frame
		if actual := findCoveredBounds(renderImage(t, newModel(raster.Object{Mesh: shapes.NewCube()}), o)); actual != c.expected {
			t.Errorf("Frame %v: the cube covers %v, expected %v", c.frame, actual, c.expected)
		}
	}
}

func TestCallerCameraMatchesFittedView(t *testing.T) {
	m := newMixedModel()
	for _, isOrthographic := range []bool{false, true} {
		fitted := newStage(t, m, preview.Options{Size: smallSize, Orthographic: isOrthographic})
		expected, scene := drawStage(t, fitted), fitted.Scene()
		longRange := scene.Projection // It has a much longer depth range.
		if longRange[10], longRange[14] = -1, -0.02; isOrthographic {
			longRange[10], longRange[14] = -0.001, -0.5
		}
		mirror := mgl32.Scale3D(1, -1, -1) // to the eye space of OpenCV
		for i, matrices := range [][2]mgl32.Mat4{{scene.View, scene.Projection}, {scene.View, longRange}, {mirror.Mul4(scene.View), longRange.Mul4(mirror)}} {
			stage := newStage(t, m, preview.Options{Size: smallSize, View: matrices[0], Projection: matrices[1]})
			if count := countDifferences(expected, drawStage(t, stage), 16); count > 30 {
				t.Errorf("Orthographic %v, camera %d: %d pixels differ from the fitted view, expected at most 30", isOrthographic, i, count)
			}
			if actual := stage.Scene(); actual.View != matrices[0] || actual.Projection != matrices[1] {
				t.Errorf("the scene has the matrices %v and %v, expected %v", actual.View, actual.Projection, matrices)
			}
		}
	}
}

func TestSetCameraReusesShaders(t *testing.T) {
	m, projection := newRefractiveModel(), mgl32.Perspective(0.8, 1, 0.01, 100)
	for _, mode := range []preview.Mode{preview.Lit, preview.NormalColors} {
		stage := newStage(t, m, preview.Options{Size: image.Pt(64, 64), Mode: mode, Normals: preview.FlatNormals})
		before := stage.Scene()
		// The eye is outside the model, inside it, and looks away from it.
		for _, view := range []mgl32.Mat4{lookAtOrigin(-3, 2, -4), lookAtOrigin(0.1, 0, 0.3), mgl32.Translate3D(0, 0, 9)} {
			requireNoError(t, stage.SetCamera(t.Context(), view, projection))
			expected := renderImage(t, m, preview.Options{Size: image.Pt(64, 64), Mode: mode, Normals: preview.FlatNormals, View: view, Projection: projection})
			rastertest.AssertEqualImages(t, fmt.Sprintf("%v, view %v", mode, view), drawStage(t, stage), expected)
		}
		for i, object := range stage.Scene().Objects {
			if object.Shader != before.Objects[i].Shader || object.Mesh != before.Objects[i].Mesh {
				t.Errorf("mode %d: object %d has a new shader or mesh, expected the same ones", mode, i)
			}
		}
	}
}

func TestOrbitReadsNoGeometry(t *testing.T) {
	stage := newStage(t, newMixedModel(), preview.Options{Size: image.Pt(8, 8), NoOcclusion: true, Normals: preview.SmoothNormals})
	ctx := newCountingContext(t, 0)
	requireNoError(t, stage.SetOrbit(ctx, preview.Orbit{Yaw: 1}))
	// Every pass over objects or vertices checks its context.
	if count := ctx.callCount.Load(); count != 0 {
		t.Errorf("SetOrbit checked its context %d times, expected no pass over the model", count)
	}
}

func TestOrbit(t *testing.T) {
	rod := newModel(raster.Object{Mesh: shapes.NewCube(), Model: mgl32.Translate3D(7, 0, 0).Mul4(mgl32.Scale3D(2, 0.5, 1))})
	stage := newStage(t, rod, preview.Options{Size: image.Pt(100, 100), Side: preview.Front, Orthographic: true, Background: color.Transparent, NoShadow: true})
	for _, c := range []struct {
		orbit    preview.Orbit
		expected image.Rectangle
		// point projects to the left of the center, and above it.
		point mgl32.Vec3
	}{
		{preview.Orbit{Yaw: math.Pi / 2}, image.Rect(28, 39, 72, 61), mgl32.Vec3{7, 1, 1}},
		{preview.Orbit{Pitch: math.Pi / 2}, image.Rect(6, 28, 94, 72), mgl32.Vec3{6, 0, -1}},
		{preview.Orbit{Yaw: math.Pi / 2, Pitch: math.Pi / 2}, image.Rect(28, 6, 72, 94), mgl32.Vec3{6, 0, 1}},
		{preview.Orbit{Yaw: math.Pi / 2, Zoom: 2, Pan: mgl32.Vec2{4, -10}}, image.Rect(10, 18, 98, 62), mgl32.Vec3{7, 1, 1}},
		{preview.Orbit{}, image.Rect(6, 39, 94, 61), mgl32.Vec3{6, 1, 0}},
	} {
		requireNoError(t, stage.SetOrbit(t.Context(), c.orbit))
		projector, err := stage.Scene().Projector(stage.Bounds())
		requireNoError(t, err)
		if actual, p := findCoveredBounds(drawStage(t, stage)), projector.Project(c.point); actual != c.expected || p[0] > 40 || p[1] > 40 {
			t.Errorf("%+v: the model covers %v, expected %v; %v projects to %v, expected the top left", c.orbit, actual, c.expected, c.point, p)
		}
	}
}

func TestFullRevolutionMatchesFirstView(t *testing.T) {
	for _, m := range []*model.Model{newRefractiveModel(), loadEngraved(t)} {
		stage := newStage(t, m, preview.Options{Size: smallSize})
		expected := drawStage(t, stage)
		requireNoError(t, stage.SetOrbit(t.Context(), preview.Orbit{Yaw: 2 * math.Pi}))
		if count := countDifferences(expected, drawStage(t, stage), 8); count > 30 {
			t.Errorf("%d pixels differ after one revolution, expected at most 30", count)
		}
	}
}

func TestOcclusionMayAppearInLaterView(t *testing.T) {
	m, projection := loadEngraved(t), mgl32.Perspective(0.8, 1, 0.01, 1000)
	fitted := newStage(t, m, preview.Options{Size: smallSize}).Scene()
	stage := newStage(t, m, preview.Options{Size: smallSize, View: mgl32.Translate3D(0, 0, 1e4), Projection: projection})
	requireNoError(t, stage.SetCamera(t.Context(), fitted.View, fitted.Projection))
	rastertest.AssertEqualImages(t, "after a view without occlusion", drawStage(t, stage), renderImage(t, m, preview.Options{Size: smallSize, View: fitted.View, Projection: fitted.Projection}))
}

func TestPositionTranslatesImage(t *testing.T) {
	m := newRefractiveModel()
	m.Objects[0].Clip = &image.Rectangle{Max: image.Pt(90, 128)}
	stage := newStage(t, m, preview.Options{Size: smallSize})
	expected := drawStage(t, stage)
	for _, position := range []image.Point{{301, 77}, {-50, -1000}} {
		requireNoError(t, stage.SetPosition(t.Context(), position))
		if actual := drawStage(t, stage); actual.Rect.Min != position || countDifferences(expected, actual, 2) > 10 {
			t.Errorf("at %v: the bounds are %v, and %d pixels differ, expected that origin and at most 10", position, actual.Rect, countDifferences(expected, actual, 2))
		}
		larger := image.NewRGBA(stage.Bounds().Inset(-5))
		requireNoError(t, stage.Draw(t.Context(), larger))
		if corner := larger.RGBAAt(position.X-1, position.Y-1); corner.A != 0 {
			t.Errorf("at %v: a pixel outside the bounds is %v, expected no change", position, corner)
		}
	}
}

func TestPreparedMeshes(t *testing.T) {
	m, prepared := newMixedModel(), newMixedModel()
	for i := range prepared.Objects {
		object := &prepared.Objects[i]
		mesh, err := raster.Prepare(object.Mesh)
		requireNoError(t, err)
		object.Mesh, object.Prepared = nil, mesh
	}
	for _, o := range []preview.Options{{}, {Mode: preview.Wireframe}, {Normals: preview.FlatNormals}} {
		o.Size = image.Pt(64, 64)
		stage := newStage(t, prepared, o)
		rastertest.AssertEqualImages(t, fmt.Sprintf("%+v", o), drawStage(t, stage), renderImage(t, m, o))
		if actual, minBytes := o.Bytes(prepared), o.Bytes(m); actual < minBytes {
			t.Errorf("%+v: Bytes = %d for prepared meshes, expected at least %d", o, actual, minBytes)
		}
		if actual := stage.Scene().Objects[0].Prepared; (actual == prepared.Objects[0].Prepared) != (o.Normals == preview.FileNormals) {
			t.Errorf("%+v: the scene has the PreparedMesh %p, expected the model's unless normals are generated", o, actual)
		}
	}
}

func TestCameraErrors(t *testing.T) {
	ctx, m, nan := t.Context(), newMixedModel(), float32(math.NaN())
	box, projection := raster.Box{Max: mgl32.Vec3{1, 1, 1}}, mgl32.Perspective(1, 1, 1, 9)
	for expected, o := range map[string]preview.Options{
		"invalid Frame {[1 1 1] [0 0 0]}":    {Frame: raster.Box{Min: box.Max}},
		"invalid Frame {[1 1 1] [1 1 1]}":    {Frame: raster.Box{Min: box.Max, Max: box.Max}},
		"invalid Frame {[NaN":                {Frame: raster.Box{Min: mgl32.Vec3{nan}}},
		"must be zero with View":             {Frame: box, Projection: projection},
		"invalid Camera 0: must be nil":      {Camera: new(0), Projection: projection},
		"invalid Projection [0 0 0":          {View: mgl32.Ident4()},
		"invalid Projection [NaN":            {Projection: mgl32.Mat4{nan}},
		"must be finite and not singular":    {Projection: mgl32.Perspective(1, 1, 0, 9)},
		"with any rotation in View":          {Projection: projection.Mul4(lookAtOrigin(1, 2, 3))},
		"invalid View [1 0 0 0 0 0 0 0 0 0 ": {View: mgl32.Scale3D(1, 0, 1), Projection: projection},
		"invalid View [NaN":                  {View: lookAtOrigin(0, 1, 0), Projection: projection},
	} {
		_, err := preview.Image(ctx, m, o)
		rastertest.AssertErrorContains(t, err, expected)
	}

	stage := newStage(t, m, preview.Options{Size: image.Pt(32, 32)})
	expected := drawStage(t, stage)
	rastertest.AssertErrorContains(t, stage.SetCamera(ctx, mgl32.Ident4(), mgl32.Mat4{}), "invalid Projection")
	rastertest.AssertErrorContains(t, stage.SetOrbit(ctx, preview.Orbit{Pitch: nan}), "Pitch NaN")
	rastertest.AssertErrorContains(t, stage.SetOrbit(ctx, preview.Orbit{Zoom: -1}), "Zoom -1")
	rastertest.AssertErrorContains(t, stage.SetOrbit(ctx, preview.Orbit{Zoom: math.MaxFloat32}), "range of float32")
	rastertest.AssertErrorContains(t, stage.SetOrbit(ctx, preview.Orbit{Pan: mgl32.Vec2{nan}}), "Pan [NaN 0]")
	rastertest.AssertErrorContains(t, stage.SetPosition(ctx, image.Pt(math.MaxInt32, 0)), "position (2147483647,0)")
	rastertest.AssertEqualImages(t, "after invalid arguments", drawStage(t, stage), expected)

	if err := stage.SetOrbit(newCountingContext(t, 1), preview.Orbit{Yaw: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
	rastertest.AssertErrorContains(t, stage.Draw(ctx, image.NewRGBA(stage.Bounds())), "the last update of the Stage failed")
	requireNoError(t, stage.SetPosition(ctx, image.Point{}))
	rastertest.AssertEqualImages(t, "after a cancelled SetOrbit", drawStage(t, stage), expected)
}
