package conformance

import (
	"image"
	"slices"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

// A program skips the channels that have no plane, unless another shader reads them.
func TestPlaneCountDoesNotAffectValues(t *testing.T) {
	bounds, scene := image.Rect(0, 0, 9, 9), NewScene(NewQuad(9, 0.25, Red))
	inner := shade.Raw(shade.Position.X())
	for name, shader := range map[string]raster.Shader{
		"program":      shade.Raw(shade.Position),
		"constant":     shade.Shader(shade.Of(raster.Solid(HalfRed))),
		"callee":       shade.Raw(shade.Of(CustomShader{Shader: inner}).W()),
		"within Phong": &raster.Phong{Base: inner, Specular: 1},
	} {
		measure := func(planeCount int) (values []float32) {
			// The first output leaves other values in the color rows.
			outputs := []raster.Output{{Shader: raster.Solid(HalfRed), Planes: []*raster.Plane{raster.NewPlane(bounds)}}, {Shader: shader}}
			for range planeCount {
				outputs[1].Planes = append(outputs[1].Planes, raster.NewPlane(bounds))
			}
			Must(raster.Measure(t.Context(), scene, outputs...))
			for _, p := range outputs[1].Planes {
				values = append(values, p.Pix...)
			}
			return values
		}
		expected := measure(4)
		for planeCount := 1; planeCount < 4; planeCount++ {
			if actual := measure(planeCount); !slices.Equal(actual, expected[:len(actual)]) {
				t.Errorf("%s: %d planes have the values %v, expected %v", name, planeCount, actual, expected[:len(actual)])
			}
		}
	}
}

// The subtriangles of a wireframe or of a joined line overlap at different depths. A translucent
// object selects the second pass for its tile, even though it is invisible.
func TestMeasuredStrokesDoNotDependOnOtherObjects(t *testing.T) {
	bounds := image.Rect(0, 0, 48, 48)
	a, b, c := NewVertex(6, 6, 0.1, Red), NewVertex(40, 12, 0.9, Red), NewVertex(12, 40, 0.5, Red)
	invisible := raster.Object{Mesh: &raster.Mesh{Primitive: raster.Points, Vertices: []raster.Vertex{b}}, Shader: raster.Solid(nil)}
	for name, stroke := range map[string]raster.Object{
		"wireframe":    {Mesh: NewMesh(raster.Triangle{a, b, c}), Wireframe: true, Width: 9},
		"joined lines": {Mesh: &raster.Mesh{Primitive: raster.Lines, Vertices: []raster.Vertex{a, b, b, c, c, a}}, Width: 9},
	} {
		measureDepths := func(objects ...raster.Object) []uint32 {
			plane := raster.NewPlane(bounds)
			Must(raster.Measure(t.Context(), NewScene(objects...), raster.Output{Shader: shade.Raw(shade.Position.Z()), Planes: []*raster.Plane{plane}}))
			return convertToBits(plane)
		}
		AssertEqualSlices(t, name, measureDepths(stroke), measureDepths(stroke, invisible))
	}
}
