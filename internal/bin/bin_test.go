package bin

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// testBudgets make every, some and no primitive go in the overflow lists.
var testBudgets = map[string]Budget{"overflow": {}, "mixed": {BaseBytes: 4096, BytesPerPrimitive: 10}, "default": DefaultBudget}

// newRandomMesh returns triangleCount triangles within size, each at most maxExtent
// pixels wide and high.
func newRandomMesh(triangleCount int, size image.Point, maxExtent float32) *mesh.Mesh {
	rng, m := rand.New(rand.NewPCG(1, 2)), new(mesh.Mesh)
	for range triangleCount {
		extent := max(maxExtent*rng.Float32(), 8)
		x, y := rng.Float32()*(float32(size.X)-extent), rng.Float32()*(float32(size.Y)-extent)
		for range 3 {
			m.Vertices = append(m.Vertices, mesh.Vertex{Position: mgl32.Vec3{x + extent*rng.Float32(), y + extent*rng.Float32()}})
		}
	}
	return m
}

// newConfig describes instanceCount instances of m in pixel coordinates. clusters may be nil.
func newConfig(m *mesh.Mesh, clusters *geometry.Clusters, instanceCount int, size image.Point, budget Budget) Config {
	scene, bounds := new(geometry.Scene), image.Rectangle{Max: size}
	scene.View.SetPixels(bounds)
	scene.View.CenterGuardBand(bounds, image.Point{})
	for range instanceCount {
		o := scene.AddObject(m.PrimitiveCount())
		o.Clip, o.Clusters, o.AnyOrder = layout.MakeRect(bounds), clusters, true
		scene.SetMesh(o, m)
		scene.CommitObject()
	}
	return Config{Scene: scene, TargetSize: size, Clip: bounds, WorkerCount: 3, Budget: budget, Cancellation: new(parallel.Cancellation)}
}

// binScene gives the batches to the partitions in turn.
func binScene(config Config) *Set {
	set, stage := new(Set), geometry.NewStage()
	set.Reset(config)
	stage.Begin(&config.Scene.View)
	binner := NewBinner(stage)
	for batch := range set.BatchCount() {
		binner.BinBatch(set, batch%config.WorkerCount, batch)
	}
	return set
}

// convertPixelToTile returns the tile that contains position.
func convertPixelToTile(position mgl32.Vec3) image.Point {
	return image.Pt(int(position[0]), int(position[1])).Div(layout.TileSize)
}

// findCoveredPixel returns the center of a pixel that triangle covers, near its centroid.
func findCoveredPixel(triangle []mesh.Vertex) (center mgl32.Vec3, ok bool) {
	centroid := triangle[0].Position.Add(triangle[1].Position).Add(triangle[2].Position).Mul(1.0 / 3)
	center = mgl32.Vec3{float32(int(centroid[0])) + 0.5, float32(int(centroid[1])) + 0.5}
	var distances [3]float32
	for k := range distances {
		edge := triangle[(k+1)%3].Position.Sub(triangle[k].Position)
		distances[k] = edge.Normalize().Cross(center.Sub(triangle[k].Position))[2]
	}
	return center, slices.Min(distances[:]) > 0.1 || slices.Max(distances[:]) < -0.1
}

func TestTileListsAreSortedAndComplete(t *testing.T) {
	for _, c := range []struct {
		size      image.Point
		maxExtent float32
	}{{image.Pt(700, 500), 30}, {image.Pt(1500, 1100), 1100}, {image.Pt(32768, 32768), 32000}} {
		m := newRandomMesh(4000, c.size, c.maxExtent)
		expectedDrawn := binScene(newConfig(m, nil, 1, c.size, DefaultBudget)).Totals().Drawn
		for name, budget := range testBudgets {
			t.Run(fmt.Sprint(c.size, name), func(t *testing.T) {
				set, merger := binScene(newConfig(m, nil, 1, c.size, budget)), new(Merger)
				totals := set.Totals()
				if totals.Drawn != expectedDrawn || expectedDrawn < 3000 {
					t.Errorf("Drawn = %d, expected %d", totals.Drawn, expectedDrawn)
				}
				for i := 0; i < m.PrimitiveCount(); i += 7 {
					pixel, ok := findCoveredPixel(m.Vertices[3*i:][:3])
					if !ok {
						continue
					}
					tile := convertPixelToTile(pixel)
					refs, _ := merger.MergeRefs(set, tile, m.PrimitiveCount())
					if !slices.IsSorted(refs) || len(slices.Compact(slices.Clone(refs))) != len(refs) {
						t.Fatalf("tile %v: refs = %v, expected a strictly ascending list", tile, refs)
					}
					if !slices.Contains(refs, layout.MakeRef(uint32(i))) || !tile.In(totals.Tiles) || !set.MayHaveEntries(tile) {
						t.Fatalf("tile %v: refs = %v, expected a listed tile with triangle %d, which covers %v", tile, refs, i, pixel)
					}
				}
			})
		}
	}
}

func TestTilesOmitDistantTriangles(t *testing.T) {
	size := image.Pt(700, 500)
	m := newRandomMesh(4000, size, 30)
	for name, budget := range testBudgets {
		tile := image.Pt(4, 3)
		refs, _ := new(Merger).MergeRefs(binScene(newConfig(m, nil, 1, size, budget)), tile, m.PrimitiveCount())
		if len(refs) == 0 {
			t.Errorf("%s: tile %v has 0 refs, expected at least 1", name, tile)
		}
		for _, ref := range refs {
			if actual := convertPixelToTile(m.Vertices[3*ref.Primitive()].Position); !actual.In(image.Rect(3, 2, 6, 5)) {
				t.Fatalf("%s: tile %v lists triangle %d, which is in tile %v, expected only those of adjacent tiles", name, tile, ref.Primitive(), actual)
			}
		}
	}
}

func TestSlabsCullThinTrianglesInCoarseCells(t *testing.T) {
	diagonal := &mesh.Mesh{Vertices: []mesh.Vertex{{}, {Position: mgl32.Vec3{4000, 4000}}, {Position: mgl32.Vec3{4000, 3990}}}}
	set := binScene(newConfig(diagonal, nil, 1, image.Pt(4000, 4000), DefaultBudget))
	for tile, expected := range map[image.Point]int{{8, 8}: 1, {8, 11}: 0, {11, 8}: 0} {
		if actual := new(Merger).CountRefs(set, tile); actual != expected {
			t.Errorf("CountRefs(%v) = %d, expected %d", tile, actual, expected)
		}
	}
}

func TestMergeRefsEnforcesMaxCount(t *testing.T) {
	size := image.Pt(256, 256)
	for name, budget := range testBudgets {
		set, merger, tile := binScene(newConfig(newRandomMesh(5000, size, 250), nil, 1, size, budget)), new(Merger), image.Pt(1, 2)
		count := merger.CountRefs(set, tile)
		if _, ok := merger.MergeRefs(set, tile, count-1); ok || cap(merger.refs) >= count {
			t.Errorf("%s: with maxCount %d, ok = %v and the capacity is %d, expected false and at most maxCount", name, count-1, ok, cap(merger.refs))
		}
		if refs, ok := merger.MergeRefs(set, tile, count); !ok || len(refs) != count {
			t.Errorf("%s: MergeRefs returned %d refs and %v, expected %d and true", name, len(refs), ok, count)
		}
	}
}

func TestClusterNodesCoverTheirTriangles(t *testing.T) {
	size := image.Pt(1500, 1100)
	m := newRandomMesh(5000, size, 200)
	clusters := geometry.NewClusters(m)
	expectedDrawn := binScene(newConfig(m, clusters, 1, size, DefaultBudget)).Totals().Drawn
	for name, budget := range testBudgets {
		set, merger := binScene(newConfig(m, clusters, 1, size, budget)), new(Merger)
		if actual := set.Totals().Drawn; actual != expectedDrawn {
			t.Errorf("%s: Drawn = %d, expected %d", name, actual, expectedDrawn)
		}
		for triangle := range slices.Chunk(m.Vertices[:900], 3) {
			pixel, ok := findCoveredPixel(triangle)
			containsPixel := func(node geometry.ClusterNode) bool {
				return image.Pt(int(pixel[0]), int(pixel[1])).In(unpackBox(node.Min, node.Max))
			}
			if ok && !slices.ContainsFunc(merger.CollectNodes(set, convertPixelToTile(pixel)), containsPixel) {
				t.Fatalf("%s: no node contains %v, expected at least one", name, pixel)
			}
		}
	}
}

func TestAllocationIsWithinBudget(t *testing.T) {
	const instanceCount = 300
	size, budget := image.Pt(1024, 1024), Budget{BaseBytes: 1 << 20, BytesPerPrimitive: DefaultBudget.BytesPerPrimitive}
	m := newRandomMesh(1000, size, 1000)
	for name, clusters := range map[string]*geometry.Clusters{"triangles": nil, "clusters": geometry.NewClusters(m)} {
		config := newConfig(m, clusters, instanceCount, size, budget)
		config.WorkerCount = 1
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		binScene(config)
		runtime.ReadMemStats(&after)
		primitiveCount := int64(config.Scene.PrimitiveCount())
		actual, expected := int64(after.TotalAlloc-before.TotalAlloc), 2<<20+primitiveCount*budget.BytesPerPrimitive
		if bound := budget.MaxBytes(instanceCount, primitiveCount, size, 1); actual > min(expected, bound) {
			t.Errorf("%s: allocated %d bytes, expected at most %d and MaxBytes = %d", name, actual, expected, bound)
		}
	}
}

func TestCancellationStopsBinningAndMerging(t *testing.T) {
	size := image.Pt(64, 64)
	m := newRandomMesh(40000, size, 60)
	ctx, cancel := context.WithCancel(t.Context())
	config := newConfig(m, nil, 1, size, DefaultBudget)
	config.WorkerCount = 1
	config.Cancellation.Watch(ctx)
	set := binScene(config)
	cancel()
	if refs, _ := new(Merger).MergeRefs(set, image.Point{}, m.PrimitiveCount()); len(refs) > 2*maxPageWords {
		t.Errorf("merged %d of %d refs after cancellation, expected at most two pages", len(refs), set.Totals().Drawn)
	}
	for _, clusters := range []*geometry.Clusters{nil, geometry.NewClusters(m)} {
		config.Scene = newConfig(m, clusters, 1, size, DefaultBudget).Scene
		if drawn := binScene(config).Totals().Drawn; drawn > cancellationInterval {
			t.Errorf("binned %d of %d triangles after cancellation, expected at most cancellationInterval", drawn, m.PrimitiveCount())
		}
	}
}
