package tile

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

func TestNodeQueuePopsInDepthOrder(t *testing.T) {
	rng, table := rand.New(rand.NewPCG(1, 2)), &triangleTable{mem: new(layout.Tile), scene: new(Scene)}
	depths := []float32{float32(math.Inf(-1)), -math.MaxFloat32, -2, -1, -1e-40, 0, 0.25, 0.5, 1, math.MaxFloat32}
	var q nodeQueue
	for n := range 70 {
		var nodes []geometry.ClusterNode
		var remaining []float32
		newNode := func() geometry.ClusterNode {
			remaining = append(remaining, depths[rng.IntN(len(depths))])
			return geometry.ClusterNode{MinDepth: remaining[len(remaining)-1]}
		}
		for range n {
			nodes = append(nodes, newNode())
		}
		for q.reset(table, nodes); len(remaining) > 0; {
			if rng.IntN(3) == 0 {
				q.push(new(newNode()), layout.Rect{})
			}
			slices.Sort(remaining)
			if node, _ := q.pop(); node.MinDepth != remaining[0] {
				t.Fatalf("popped depth %v, expected the minimum of %v", node.MinDepth, remaining)
			}
			remaining = remaining[1:]
		}
		if len(q.heap) > 0 {
			t.Fatalf("%d nodes remain, expected 0", len(q.heap))
		}
	}
}
