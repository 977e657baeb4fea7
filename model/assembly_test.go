package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

func newPointModel(position, up mgl32.Vec3, unit float64) *model.Model {
	mesh := &raster.Mesh{Primitive: raster.Points, Vertices: []raster.Vertex{{Position: position}}}
	return &model.Model{Objects: []raster.Object{{Mesh: mesh}}, Up: up, Unit: unit}
}

func TestAddModelConvertsAxesAndUnits(t *testing.T) {
	var assembly model.Model
	yUp, zUp := mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}
	for _, part := range []*model.Model{
		newPointModel(mgl32.Vec3{1, 2, 3}, yUp, 1),
		newPointModel(mgl32.Vec3{1000, -3000, 2000}, zUp, 0.001),
		newPointModel(mgl32.Vec3{1, -3, 2}, zUp, 0),
		newPointModel(mgl32.Vec3{1, 2, 3}, mgl32.Vec3{}, 0),
	} {
		modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Translate3D(10, 0, 0)))
		modeltest.AssertEqual(t, "the part's matrix", part.Objects[0].Model, mgl32.Mat4{})
	}
	modeltest.AssertEqual(t, "positions", fmt.Sprint(listWorldPositions(&assembly)), "[[11 2 3] [11 2 3] [11 2 3] [11 2 3]]")
	modeltest.AssertEqual(t, "up and unit", fmt.Sprint(assembly.Up, assembly.Unit), "[0 1 0] 1")
	modeltest.AssertEqual(t, "bounds", assembly.Bounds.Min.Sub(mgl32.Vec3{11, 2, 3}).Len()+assembly.Bounds.Max.Sub(mgl32.Vec3{11, 2, 3}).Len() < 1e-5, true)
}

func TestAddModelAlignsOrigins(t *testing.T) {
	var site model.Model
	for _, text := range []string{"v 4000000.25 0 0\nv 4000001.25 0 0", "v 4000100.125 0 0\nv 4000101 0 0"} {
		modeltest.RequireNoError(t, site.AddModel(modeltest.Decode(t, text), mgl32.Mat4{}))
	}
	modeltest.AssertEqual(t, "origin", site.Origin, mgl64.Vec3{4000001})
	modeltest.AssertEqual(t, "positions", fmt.Sprint(listWorldPositions(&site)), "[[-0.75 0 0] [0.25 0 0] [99.125 0 0] [100 0 0]]")
}

func TestAddModelNestsParts(t *testing.T) {
	part := modeltest.Files{"parts/hinge.obj": triangleOBJ + "g pin\nf 1 2 3\n"}.Load(t, "parts/hinge.obj")
	var assembly model.Model
	modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Ident4()))
	snapshot := assembly
	part.Name = "upper"
	modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Ident4()))
	modeltest.RequireNoError(t, snapshot.AddModel(&snapshot, mgl32.Translate3D(0, 0, 5)))
	modeltest.AssertEqual(t, "parts", assembly.Parts, []model.Part{{"hinge", -1, 0, 2}, {"pin", 0, 1, 2}, {"upper", -1, 2, 4}, {"pin", 2, 3, 4}})
	modeltest.AssertEqual(t, "parts of a copy", snapshot.Parts, []model.Part{{"hinge", -1, 0, 2}, {"pin", 0, 1, 2}, {"hinge", -1, 2, 4}, {"pin", 2, 3, 4}})
	modeltest.AssertEqual(t, "bounds", [2]mgl32.Vec3{assembly.Bounds.Max, snapshot.Bounds.Max}, [2]mgl32.Vec3{{1, 1, 0}, {1, 1, 5}})
}

func TestAddModelTransformsCamerasAndLights(t *testing.T) {
	assembly := modeltest.Decode(t, newAnimatedScene())
	modeltest.RequireNoError(t, assembly.AddModel(assembly, mgl32.Translate3D(0, 0, 9).Mul4(mgl32.Scale3D(2, 2, 2))))
	camera, light := assembly.Cameras[1], assembly.Lights[1]
	modeltest.AssertEqual(t, "camera", fmt.Sprint(camera.Position, camera.Direction, camera.Near), "[0 0 9] [-1 0 0] 0.5")
	modeltest.AssertEqual(t, "light", fmt.Sprint(light.Position, light.Intensity), "[0 0 9] 12")
	modeltest.AssertWarnings(t, assembly, "lights")
	_, err := assembly.SampleAnimation(0, 0)
	modeltest.AssertErrorContains(t, err, "the model has 0 animations")
}

func TestAddModelErrors(t *testing.T) {
	assembly, part := modeltest.Decode(t, triangleOBJ), modeltest.Decode(t, triangleOBJ)
	modeltest.AssertErrorContains(t, assembly.AddModel(nil, mgl32.Ident4()), "invalid part")
	modeltest.AssertErrorContains(t, assembly.AddModel(part, mgl32.Scale3D(1, 0, 1)), "invalid transform [1 0 0 0 "+strings.Repeat("0 ", 6)+"1")
	modeltest.AssertErrorContains(t, assembly.AddModel(part, mgl32.Perspective(1, 1, 1, 2)), "affine")
	part.Unit = -1
	modeltest.AssertErrorContains(t, assembly.AddModel(part, mgl32.Ident4()), "invalid part.Unit -1")
	modeltest.AssertEqual(t, "objects after errors", len(assembly.Objects), 1)
}

func TestAddModelBoundsPreparedMeshes(t *testing.T) {
	prepared, err := raster.Prepare(newPointModel(mgl32.Vec3{1, 2, 3}, mgl32.Vec3{}, 0).Objects[0].Mesh)
	modeltest.RequireNoError(t, err)
	var assembly model.Model
	modeltest.RequireNoError(t, assembly.AddModel(&model.Model{Objects: []raster.Object{{Prepared: prepared}}}, mgl32.Translate3D(10, 0, 0)))
	modeltest.AssertEqual(t, "bounds", assembly.Bounds, raster.Box{Min: mgl32.Vec3{11, 2, 3}, Max: mgl32.Vec3{11, 2, 3}})
}

// TestAddModelAcceptsInvalidMeshes checks that it is left to raster.Draw to report them.
func TestAddModelAcceptsInvalidMeshes(t *testing.T) {
	vertices := []raster.Vertex{{Position: mgl32.Vec3{1, 0, 0}}, {Position: mgl32.Vec3{0, 1, 0}}}
	shear := mgl32.Mat4{0: 1, 4: 1, 5: 1, 10: 1, 15: 1}
	var assembly model.Model
	part := &model.Model{Objects: []raster.Object{{Mesh: &raster.Mesh{Vertices: vertices, Indices: []uint32{0, 1, 7}}}}}
	modeltest.RequireNoError(t, assembly.AddModel(part, shear))
	modeltest.AssertEqual(t, "bounds", assembly.Bounds, raster.Box{Min: mgl32.Vec3{1, 0, 0}, Max: mgl32.Vec3{1, 1, 0}})
	part.Objects[0].Mesh = &raster.Mesh{Primitive: 9, Vertices: vertices, Indices: []uint32{0, 1, 1}}
	modeltest.RequireNoError(t, assembly.AddModel(part, shear))
}

func TestAddModelAfterRestoringACopy(t *testing.T) {
	part := newPointModel(mgl32.Vec3{}, mgl32.Vec3{}, 0)
	var assembly model.Model
	for range 3 { // This leaves spare capacity in Objects.
		modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Ident4()))
	}
	saved := assembly
	modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Translate3D(1, 0, 0)))
	first := assembly
	assembly = saved
	modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Translate3D(2, 0, 0)))
	modeltest.AssertEqual(t, "last positions", fmt.Sprint(listWorldPositions(&first)[3], listWorldPositions(&assembly)[3]), "[1 0 0] [2 0 0]")
}

func TestAssemblyHasNoPoseBound(t *testing.T) {
	assembly := modeltest.Decode(t, newAnimatedScene())
	modeltest.RequireNoError(t, assembly.AddModel(assembly, mgl32.Ident4()))
	modeltest.AssertEqual(t, "the scene is released", sealed.ValueOf(assembly).Source == nil, true)
}

func TestAddModelMergesWarningsAndFilesInLinearMemory(t *testing.T) {
	const partCount = 2000
	var assembly model.Model
	part := newPointModel(mgl32.Vec3{}, mgl32.Vec3{}, 0)
	bytes := modeltest.MeasureAllocation(func() {
		for i := range partCount {
			part.Files, part.Warnings = []string{"shared.mtl", fmt.Sprint(i)}, []error{model.ErrLightsNotApplied, fmt.Errorf("warning %d", i)}
			modeltest.RequireNoError(t, assembly.AddModel(part, mgl32.Mat4{}))
		}
	})
	modeltest.AssertEqual(t, "counts", [2]int{len(assembly.Files), len(assembly.Warnings)}, [2]int{partCount + 1, partCount + 1})
	if maxBytes := int64(partCount * 8 << 10); bytes > maxBytes {
		t.Errorf("allocated %d bytes, expected at most %d", bytes, maxBytes)
	}
}
