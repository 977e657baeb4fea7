package shade_test

import (
	"image"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// A point light, a distance and fog each compile to one step, unless an intermediate value
// has another use.
func TestFusedStepsAreBitExact(t *testing.T) {
	r := image.Rect(0, 0, 37, 29)
	wall := &raster.Mesh{Vertices: []raster.Vertex{
		{Position: mgl32.Vec3{0, 0, 0}, Normal: mgl32.Vec3{1, 0, -1}},
		{Position: mgl32.Vec3{0, 99, 5}, Normal: mgl32.Vec3{0, 1, -1}},
		{Position: mgl32.Vec3{99, 0, 9}, Normal: mgl32.Vec3{-1, 0, -1}},
	}}
	toLight := shade.F3(20, 10, -7).Sub(shade.Position)
	light := shade.Normal.Dot(toLight.Normalize()).Max(shade.F(0.1)).Div(toLight.Dot(toLight))
	albedo := shade.Normal.X().Mul(shade.Normal.Y())
	fog := shade.Mix(shade.F(0.3), albedo, shade.Position.Z())
	for name, value := range map[string]shade.Float{"light": light, "distance": toLight.Len(), "fog": fog} {
		fused, unfused := raster.NewPlane(r), raster.NewPlane(r)
		_, err := raster.Measure(t.Context(), &raster.Scene{Objects: []raster.Object{{Mesh: wall}}},
			raster.Output{Shader: shade.Raw(value), Planes: []*raster.Plane{fused}},
			raster.Output{Shader: shade.Raw(shade.XYZ(value, toLight.X(), albedo)), Planes: []*raster.Plane{unfused}})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(fused.Pix, unfused.Pix) || slices.Min(fused.Pix) == slices.Max(fused.Pix) {
			t.Errorf("%s: the first values are %v with fusion, and %v without, expected equal planes that are not constant", name, fused.Pix[:4], unfused.Pix[:4])
		}
	}
}
