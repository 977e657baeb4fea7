package tile

import (
	"cmp"
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// These tests count the work done after cancellation, in scenes several times larger than
// the limits that they assert.
const largeCount = 4 * parallel.PollInterval

func (f *fixture) cancel() { f.scene.Cancellation.Fail(context.Canceled) }

// newDeepStack returns count triangles in one block, ordered front to back.
func newDeepStack(count int) testObject {
	return testObject{state: shadedState, vertices: generateTriangles(count, func(i int) []mesh.Vertex {
		return newTriangle(0, 0, float32(i), 3, halfBlue)
	})}
}

func assertWorkLimit(t *testing.T, name string, actual, limit int) {
	t.Helper()
	if actual > limit {
		t.Errorf("%s = %d after cancellation, expected <= %d", name, actual, limit)
	}
}

func TestCanceledDrawStopsShadingAndLeavesRendererReusable(t *testing.T) {
	for name, object := range map[string]testObject{
		"deferred":  {vertices: newQuad(64, 64, 0, red), state: shadedState},
		"clustered": {vertices: newQuad(64, 64, 0, red), state: shadedState, clustered: true},
		"layered":   newDeepStack(3 * maxKernelLayers),
	} {
		t.Run(name, func(t *testing.T) {
			const canceledBatch = 2
			f := newFixture(object)
			f.shader.onShade = func() {
				if f.shader.batchCount == canceledBatch {
					f.cancel()
				}
			}
			assertWorkLimit(t, "triangles set up", f.drawTile(), layout.SlotCount)
			if f.shader.batchCount != canceledBatch {
				t.Errorf("%d batches were shaded, expected %d", f.shader.batchCount, canceledBatch)
			}
			f.setScene(f.image.Rect.Size(), newDeepStack(2))
			f.drawTile()
			assertSameImage(t, f.image, renderObjects(newDeepStack(2)))
		})
	}
}

func TestCanceledPassesOverRefsStopEarly(t *testing.T) {
	f := newFixture(newDeepStack(largeCount))
	f.table.clip = f.beginTile(image.Point{})
	f.cancel()

	f.offsetPrepass.classifyRefs(f.scene, f.refs)
	assertWorkLimit(t, "classified refs", len(f.offsetPrepass.faces), parallel.PollInterval)

	f.table.clip = layout.Rect{Left: 32, Right: 64, Bottom: 64} // No triangle occupies a slot.
	assertWorkLimit(t, "refs set up", f.table.fillSlots(f.refs, setupCoverage, ascending), layout.SlotCount+layout.ChunkSize)

	overlapping, disjoint := make([]sortedPrimitive, largeCount), make([]sortedPrimitive, largeCount)
	for i := range largeCount {
		overlapping[i].far, disjoint[i].near, disjoint[i].far = 1, float32(-i), float32(-i)
	}
	for name, primitives := range map[string][]sortedPrimitive{"overlapping primitives": overlapping, "disjoint primitives": disjoint} {
		count, _ := findSortBatch(&f.scene.Cancellation, primitives)
		assertWorkLimit(t, name, count, 2*parallel.PollInterval)
	}
}

func TestCanceledNodeQueueStopsEarly(t *testing.T) {
	f := newFixture(newDeepStack(1))
	f.table.clip = f.beginTile(image.Point{})
	f.cancel()
	nodes := slices.Repeat([]geometry.ClusterNode{geometry.NewTriangleNode(0, 0, image.Rect(0, 0, 4, 4), 0)}, largeCount)
	f.queue.flattenNodes(&f.table, nil, nodes)
	assertWorkLimit(t, "queued nodes", len(f.queue.heap), parallel.PollInterval)
	assertWorkLimit(t, "expanded nodes", len(f.queue.singleRefs), 0)
}

func TestCanceledLayerSortStopsEarly(t *testing.T) {
	const count = 2 * parallel.PollInterval
	f := newFixture(newDeepStack(count))
	f.table.clip = f.beginTile(image.Point{})
	f.layers.expectedCount = count
	for refs := f.refs; len(refs) > 0; f.drawTable(sortByFragment) {
		refs = refs[f.table.fillSlots(refs, setupDraw, ascending):]
	}
	f.cancel()
	if !f.layers.sortIfLarge(0, kernel.LayerLanes()) {
		t.Fatalf("sortIfLarge = false for %d layers, expected true", count)
	}
	assertWorkLimit(t, "visited layers", len(f.layers.stack), parallel.PollInterval)
	assertWorkLimit(t, "sorted fragments", len(f.layers.fragments), 0)
}

func TestSortCancelable(t *testing.T) {
	const count = 4 * maxUninterruptedSort
	rng := rand.New(rand.NewPCG(1, 2))
	for name, generate := range map[string]func(i int) int{
		"random":     func(int) int { return rng.IntN(count) },
		"ascending":  func(i int) int { return i },
		"descending": func(i int) int { return -i },
		"two values": func(i int) int { return i % 2 },
	} {
		input := make([]int, count)
		for i := range input {
			input[i] = generate(i)
		}
		actual := slices.Clone(input)
		if !sortCancelable(new(parallel.Cancellation), actual, cmp.Compare) || !slices.Equal(actual, slices.Sorted(slices.Values(input))) {
			t.Errorf("%s: the result starts with %v, expected a complete sort that equals that of slices.Sort", name, actual[:8])
		}

		const canceledComparison = 100
		var cancellation parallel.Cancellation
		comparisonCount := 0
		isComplete := sortCancelable(&cancellation, input, func(a, b int) int {
			if comparisonCount++; comparisonCount == canceledComparison {
				cancellation.Fail(context.Canceled)
			}
			return cmp.Compare(a, b)
		})
		if isComplete {
			t.Errorf("%s: sortCancelable = true after cancellation, expected false", name)
		}
		assertWorkLimit(t, name+": comparisons", comparisonCount-canceledComparison, 2*parallel.PollInterval)
	}
}
