package tile

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/shading"
)

func TestDrawModifiesOnlyItsTile(t *testing.T) {
	f := newFixture()
	f.setScene(image.Pt(150, 100), testObject{vertices: newTriangle(0, 0, 0, 900, red), state: flatState})
	f.Draw(image.Pt(2, 1), f.refs, nil)
	for y := range 100 {
		for x := range 150 {
			var expected color.RGBA
			if x >= 128 && y >= 64 {
				expected = red
			}
			assertPixel(t, f.image, x, y, expected)
		}
	}
}

// Only the scanline rasterizer writes layout.Tile.Bands.
func TestScanlineThresholdSelectsRasterizer(t *testing.T) {
	for _, test := range []struct {
		threshold        int
		size             float32
		expectedScanline bool
	}{
		{0, 3, true}, {0, 50, true},
		{math.MaxInt32, 3, false}, {math.MaxInt32, 50, false},
		{AutoScanlineThreshold, 3, false}, {AutoScanlineThreshold, 50, true},
	} {
		object := testObject{vertices: newTriangle(4, 4, 0, test.size, red), state: flatState}
		f := newFixture(object)
		f.scene.ScanlineThreshold = test.threshold
		f.drawTile()
		if actual := f.mem.Bands != (layout.Bands{}); actual != test.expectedScanline {
			t.Errorf("threshold %d, size %v: scanline rasterizer ran = %t, expected %t", test.threshold, test.size, actual, test.expectedScanline)
		}
		assertSameImage(t, f.image, renderObjects(object))
	}
}

func TestOccludedClustersAreNotSetUp(t *testing.T) {
	const occludedCount = 6000
	occluded := generateTriangles(occludedCount, func(i int) []mesh.Vertex {
		return newTriangle(float32(i%40), float32(i/40%60), 0.5+float32(i)/1e5, 3, green)
	})
	// The narrower occluder leaves the farthest triangle visible, so nodes are culled one by
	// one. The wider one ends the traversal early.
	for _, occluderWidth := range []float32{48, 64} {
		objects := []testObject{
			{vertices: occluded, state: shadedState},
			{vertices: newTriangle(56, 8, 0.9, 6, green), state: shadedState},
			{vertices: newQuad(occluderWidth, 64, 0.1, red), state: shadedState},
		}
		expected := renderObjects(objects...)
		for i := range objects {
			objects[i].clustered = true
		}
		f := newFixture(objects...)
		if actual, limit := f.drawTile(), occludedCount/10; actual > limit {
			t.Errorf("occluder width %v: %d triangles were set up, expected <= %d", occluderWidth, actual, limit)
		}
		assertSameImage(t, f.image, expected)
	}
}

func TestTrianglesBehindFullTileOccluderAreDropped(t *testing.T) {
	overlayState := shadedState
	overlayState.NoDepthTest = true
	for _, test := range []struct {
		name            string
		lastState       DrawState
		expectedDropped []bool // by slot
		expectedLast    color.RGBA
	}{
		{"all depth-tested", shadedState, []bool{true, false, false, true}, red},
		{"with an overlay", overlayState, []bool{false, false, false, false}, green},
	} {
		t.Run(test.name, func(t *testing.T) {
			behind, inFront := newTriangle(0, 0, 0.9, 30, green), newTriangle(40, 0, 0.1, 10, green)
			f := newFixture(
				testObject{vertices: slices.Concat(behind, newTriangle(-8, -8, 0.5, 200, red), inFront), state: shadedState},
				testObject{vertices: newTriangle(0, 40, 0.9, 10, green), state: test.lastState},
			)
			f.drawTile()
			for slot, expected := range test.expectedDropped {
				if actual := f.mem.Table.Box[slot].Empty(); actual != expected {
					t.Errorf("slot %d: dropped = %t, expected %t", slot, actual, expected)
				}
			}
			assertPixel(t, f.image, 2, 2, red)
			assertPixel(t, f.image, 42, 2, green)
			assertPixel(t, f.image, 2, 42, test.expectedLast)
		})
	}
}

func TestDrawMethodDeterminesShadedFragmentCount(t *testing.T) {
	texturedState := DrawState{Attributes: layout.VertexColor | layout.UV, Opacity: shading.MaybeTranslucent}
	programState := texturedState
	programState.HasProgram = true
	backToFront := slices.Concat(newQuad(64, 64, 0.9, green), newQuad(64, 64, 0.5, red))
	for _, test := range []struct {
		name          string
		state         DrawState
		expectedCount int
	}{
		{"flat", flatState, 0},
		{"constant-shaded", texturedState, 4},
		{"deferred", shadedState, layout.TilePixels},
		{"forward", programState, 2 * layout.TilePixels},
	} {
		t.Run(test.name, func(t *testing.T) {
			// Separate objects prevent one early depth test from seeing both quads.
			f := newFixture(testObject{vertices: backToFront[:6], state: test.state}, testObject{vertices: backToFront[6:], state: test.state})
			f.drawTile()
			if f.shader.fragmentCount != test.expectedCount {
				t.Errorf("%d fragments were shaded, expected %d", f.shader.fragmentCount, test.expectedCount)
			}
			assertSameImage(t, f.image, renderObjects(testObject{vertices: newQuad(64, 64, 0, red), state: flatState}))
		})
	}
}

func TestChooseSortStrategy(t *testing.T) {
	for _, test := range []struct {
		name            string
		count           int
		size, depthStep float32
		option          sortOption
		expected        sortStrategy
	}{
		{"back to front", 10, 60, -1, allowPrimitiveSort, sortNone},
		{"large triangles", 10, 60, 1, allowPrimitiveSort, sortByPrimitive},
		{"small triangles", 10, 3, 1, allowPrimitiveSort, sortByFragment},
		{"above layerBudget", 200, 60, 1, noPrimitiveSort, sortAfterSplit},
	} {
		f := newFixture(testObject{state: flatState, vertices: generateTriangles(test.count, func(i int) []mesh.Vertex {
			return newTriangle(0, 0, float32(i)*test.depthStep, test.size, halfBlue)
		})})
		f.table.clip = f.beginTile(image.Point{})
		if actual := f.chooseSortStrategy(f.refs, f.table.fillSlots(f.refs, setupDraw, ascending), test.option); actual != test.expected {
			t.Errorf("%s: strategy = %d, expected %d", test.name, actual, test.expected)
		}
	}
}

// After the reset, serial number 1 is used again. If the first draw's IDs were still in the
// ID plane, the second triangle would be shaded on the entire tile.
func TestSerialsRestartBetweenTiles(t *testing.T) {
	f := newFixture(testObject{vertices: newTriangle(-8, -8, 0.5, 200, red), state: shadedState})
	f.drawTile()
	object := testObject{vertices: newTriangle(0, 0, 0.5, 64, green), state: shadedState}
	f.setScene(f.image.Rect.Size(), object)
	f.table.nextSerial = maxTileStartSerial + 1
	f.drawTile()
	if f.table.nextSerial != 2 {
		t.Errorf("nextSerial = %d, expected 2", f.table.nextSerial)
	}
	assertSameImage(t, f.image, renderObjects(object))
}

// The serial numbers pass maxSerial after the first table, and would overflow in the fourth.
func TestSerialsRestartWithinTile(t *testing.T) {
	const count = 4 * layout.SlotCount
	for _, test := range []struct {
		name      string
		alpha     uint8
		clustered bool
	}{{"opaque", 255, false}, {"clustered", 255, true}, {"layered", 100, false}} {
		t.Run(test.name, func(t *testing.T) {
			object := testObject{state: shadedState, clustered: test.clustered}
			object.vertices = generateTriangles(count, func(i int) []mesh.Vertex {
				// Each pair is front to back, and so needs layers. Later pairs are nearer.
				pair, c := i/2, color.RGBA{uint8(i % 101), uint8(i % 89), uint8(i % 2 * 100), test.alpha}
				return newTriangle(float32(pair%64), float32(pair/64), float32(count-(i^1)), 1.75, c)
			})
			f := newFixture(object)
			f.table.clip = f.beginTile(image.Point{})
			f.table.nextSerial = maxSerial - 10
			f.mem.FirstID = layout.MakeFirstID(f.table.nextSerial)
			if test.clustered {
				f.drawNodes(nil, f.nodes)
			}
			f.drawRefs(f.refs, allowPrimitiveSort)
			f.view.Store(&f.mem.Color, f.depths)
			if f.table.nextSerial > count {
				t.Errorf("nextSerial = %d, expected <= %d", f.table.nextSerial, count)
			}
			assertSameImage(t, f.image, renderObjects(object))
		})
	}
}
