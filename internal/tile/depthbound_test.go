package tile

import (
	"image"
	"image/color"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/surface"
)

// newQuadStack returns count quads that cover the tile, back to front from depth z.
func newQuadStack(count int, z float32, c color.RGBA) []mesh.Vertex {
	return generateTriangles(count, func(i int) []mesh.Vertex { return newQuad(64, 64, z-float32(i)/1024, c) })
}

// Only the depth test writes layout.Tile.Passed. The reference image is drawn by methodFlat, which
// tests every sample.
func TestTrianglesInFrontOfAllDepthsSkipDepthTest(t *testing.T) {
	defer kernel.SetISA(kernel.BestISA())
	for _, isa := range kernel.SupportedISAs() {
		kernel.SetISA(isa)
		for _, test := range []struct {
			name         string
			meshes       [][]mesh.Vertex
			expectedSkip bool
		}{
			{"in front", [][]mesh.Vertex{newQuadStack(8, 0.4, halfBlue)}, true},
			{"behind", [][]mesh.Vertex{newQuadStack(8, 0.7, halfBlue)}, false},
			{"in front of a later occluder", [][]mesh.Vertex{newQuadStack(4, 0.4, halfBlue), newTriangle(0, 0, 0.3, 9, green), newQuadStack(8, 0.2, halfBlue)}, true},
			{"behind a later occluder", [][]mesh.Vertex{newQuadStack(4, 0.4, halfBlue), newTriangle(0, 0, 0.1, 9, green), newQuadStack(8, 0.2, halfBlue)}, false},
		} {
			newObjects := func(state DrawState) []testObject {
				objects := []testObject{{vertices: newTriangle(20, 20, 0.5, 30, red), state: flatState}}
				for _, vertices := range test.meshes {
					objects = append(objects, testObject{vertices: vertices, state: state})
				}
				return objects
			}
			f := newFixture(newObjects(shadedState)...)
			isLastBatchTested := false
			f.shader.onShade = func() {
				isLastBatchTested = f.mem.Passed != layout.PassedMasks{}
				f.mem.Passed = layout.PassedMasks{}
			}
			f.drawTile()
			if isLastBatchTested == test.expectedSkip {
				t.Errorf("%v, %s: last batch skipped the depth test = %t, expected %t", isa, test.name, !isLastBatchTested, test.expectedSkip)
			}
			assertSameImage(t, f.image, renderObjects(newObjects(flatState)...))
		}
	}
}

func TestDepthBufferIsAcquiredAtFirstOpaqueFragment(t *testing.T) {
	for _, hasOpaque := range []bool{false, true} {
		vertices := newQuadStack(2, 0.9, halfBlue)
		if hasOpaque {
			vertices = append(vertices, newTriangle(0, 0, 0.5, 9, green)...)
		}
		f, depths := newFixture(testObject{vertices: vertices, state: shadedState}), &surface.DepthStore{Samples: 1}
		depths.Reset(image.Rect(0, 0, 64, 64))
		f.scene.Target.Depths = depths
		f.drawTile()
		if actual := f.view.HasDepths(); actual != hasOpaque {
			t.Errorf("tile of the depth buffer is initialized = %t, expected %t", actual, hasOpaque)
		}
		if hasOpaque && (f.depths[0] != 0.5 || &f.depths[0] == &f.mem.Depth[0]) {
			t.Errorf("first depth = %v, expected 0.5 in the depth buffer", f.depths[0])
		}
	}
}
