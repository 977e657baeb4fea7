package tile

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// measureRed draws vertices with state into a pick target that is smaller than a tile. It returns
// the bits of an output of their red channel, and whether that needed a second pass.
func measureRed(vertices []mesh.Vertex, state DrawState) (bits []uint32, usedSecondPass bool) {
	size, f := image.Pt(61, 59), newFixture()
	f.setScene(size, testObject{vertices: vertices, state: state})
	s, plane := f.scene, surface.Plane{Pix: make([]float32, size.X*size.Y), Stride: size.X}
	s.Target.Image, s.Target.Picks = surface.Image{}, make([]surface.Pick, len(plane.Pix))
	s.drawStates[0].pipeline.resolveState(&state, &s.Geometry.Objects[0], &s.Target, false)
	s.Outputs = []Output{{Planes: []surface.Plane{plane}, DrawStates: []DrawState{shadedState}}}
	f.drawTile()
	for _, value := range plane.Pix {
		bits = append(bits, math.Float32bits(value))
	}
	return bits, f.outputs.needsSecondPass
}

func TestDeferredOutputsEqualThoseOfSecondPass(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// The triangles fill two tables, so some values are overwritten.
	vertices := generateTriangles(layout.SlotCount+500, func(int) []mesh.Vertex {
		triangle := newTriangle(50*rng.Float32()+4, 60*rng.Float32(), rng.Float32(), 9, red)
		triangle[1].Color = color.RGBA{uint8(rng.IntN(256)), 0, 0, 255}
		return triangle
	})
	forwardState := shadedState
	forwardState.Opacity = shading.MaybeTranslucent
	for _, isa := range kernel.SupportedISAs() {
		previous := kernel.SetISA(isa)
		actual, deferredUsedSecondPass := measureRed(vertices, shadedState)
		expected, forwardUsedSecondPass := measureRed(vertices, forwardState)
		kernel.SetISA(previous)
		if deferredUsedSecondPass || !forwardUsedSecondPass {
			t.Errorf("%v: needsSecondPass = %t for methodDeferred and %t for methodForward, expected false and true", isa, deferredUsedSecondPass, forwardUsedSecondPass)
		}
		for i := range expected {
			if actual[i] != expected[i] {
				t.Fatalf("%v: value %d has the bits %#x, expected %#x", isa, i, actual[i], expected[i])
			}
		}
		if uncovered, covered := actual[0], actual[30*61+30]; uncovered != layout.NaNBits || covered == layout.NaNBits {
			t.Errorf("%v: an uncovered pixel has the bits %#x and a covered one %#x, expected NaN in the first only", isa, uncovered, covered)
		}
	}
}
