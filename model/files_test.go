package model_test

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

// TestFiles loads the Open Asset Import Library's test models, from the
// subdirectories obj, stl and ply of the directory that RASTER_FILES names.
func TestFiles(t *testing.T) {
	dir := os.Getenv("RASTER_FILES")
	if dir == "" {
		t.Skip("RASTER_FILES is not set")
	}
	models := map[string]*model.Model{}
	for name, expected := range map[string][3]int{
		"obj/spider.obj":                             {1368},
		"obj/box_UTF16BE.obj":                        {12},
		"obj/box_mat_with_spaces.obj":                {12},
		"obj/cube_usemtl.obj":                        {12},
		"obj/cube_with_vertexcolors.obj":             {12},
		"obj/box_longline.obj":                       {944},
		"obj/concave_polygon.obj":                    {64},
		"obj/multiple_spaces.obj":                    {1},
		"obj/testmixed.obj":                          {12, 18, 24},
		"obj/point_cloud.obj":                        {0, 0, 3},
		"stl/3DSMaxExport.STL":                       {2000},
		"stl/Spider_binary.stl":                      {1368},
		"stl/sphereWithHole.stl":                     {285},
		"stl/triangle_with_two_solids.stl":           {2},
		"ply/points.ply":                             {0, 0, 4},
		"ply/cube.ply":                               {12},
		"ply/cube_uv.ply":                            {12},
		"ply/cube_binary.ply":                        {12},
		"ply/cube_binary_header_with_RN_newline.ply": {12},
		"ply/float-color.ply":                        {1},
	} {
		m, err := model.Load(filepath.Join(dir, name))
		modeltest.RequireNoError(t, err)
		modeltest.AssertEqual(t, name, modeltest.CountPrimitives(m), expected)
		models[filepath.Base(name)] = m
	}

	modeltest.AssertWarnings(t, models["spider.obj"])
	for i, o := range models["spider.obj"].Objects {
		if !modeltest.IsTextured(o) {
			t.Errorf("object %d of the spider has no texture, expected one", i)
		}
	}
	modeltest.AssertWarnings(t, models["box_mat_with_spaces.obj"])
	modeltest.AssertWarnings(t, models["cube_usemtl.obj"], `"mtl3" is not defined`)
	modeltest.AssertEqual(t, "vertex color", modeltest.ListColors(models["cube_with_vertexcolors.obj"])[0].R, 124)
	modeltest.AssertEqual(t, "float color", modeltest.ListColors(models["float-color.ply"])[0], modeltest.Blue)
	modeltest.AssertEqual(t, "binary cube", modeltest.ComputeArea(models["cube_binary_header_with_RN_newline.ply"]), 6)

	// A triangle across the ring's hole would have its centroid nearer the
	// center than any corner, by more than a chord of the hole cuts off.
	ring := models["concave_polygon.obj"]
	center := ring.Bounds.Min.Add(ring.Bounds.Max).Mul(0.5)
	corners, holeRadius := modeltest.ListPositions(ring), float32(math.MaxFloat32)
	for _, p := range corners {
		holeRadius = min(holeRadius, p.Sub(center).Len())
	}
	for p := range slices.Chunk(corners, 3) {
		if centroid := p[0].Add(p[1]).Add(p[2]).Mul(1.0 / 3); centroid.Sub(center).Len() < holeRadius {
			t.Errorf("triangle %v is in the ring's hole, expected its centroid at least %v from the center", p, holeRadius)
		}
	}
}

// TestSceneFiles loads the samples of Khronos, the 3MF Consortium and some slicers,
// from the subdirectories gltf and 3mf of the directory that RASTER_FILES names.
func TestSceneFiles(t *testing.T) {
	dir := os.Getenv("RASTER_FILES")
	if dir == "" {
		t.Skip("RASTER_FILES is not set")
	}
	expectedErrors := map[string]string{"Compatibility_04.gltf": "2.1"}
	expectedWarnings := map[string][]string{"CubesWithAll5Modifiers.3mf": {"negative volumes"}, "Compatibility_05.gltf": {"FAKE_materials"}}
	models := map[string]*model.Model{}
	modeltest.RequireNoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".gltf", ".glb", ".3mf"}, filepath.Ext(path)) {
			return err
		}
		m, err := model.Loader{MaxTextureSide: 256}.Load(t.Context(), path)
		if reason := expectedErrors[filepath.Base(path)]; reason != "" {
			modeltest.AssertErrorContains(t, err, reason)
			return nil
		}
		modeltest.RequireNoError(t, err)
		modeltest.AssertWarnings(t, m, expectedWarnings[filepath.Base(path)]...)
		models[filepath.Base(path)] = m
		return nil
	}))
	modeltest.AssertEqual(t, "normal parts", len(models["CubesWithAll5Modifiers.3mf"].Objects), 6)
	modeltest.AssertEqual(t, "gears", modeltest.CountPrimitives(models["cube_gears_prod.3mf"]), modeltest.CountPrimitives(models["cube_gears.3mf"]))
	strap, err := model.Load(filepath.Join(dir, "3mf/slicer/MK2_strap.stl"))
	modeltest.RequireNoError(t, err)
	modeltest.AssertEqual(t, "strap's area", math.Round(modeltest.ComputeArea(models["MK2_strap.3mf"])/100), math.Round(modeltest.ComputeArea(strap)/100))
}
