package geometry

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// newTriangleGrid returns one unit triangle per cell of a square grid at depth 0.5.
func newTriangleGrid(size int) *mesh.Mesh {
	var positions []mgl32.Vec3
	for i := range size * size {
		x, y := float32(i%size), float32(i/size)
		positions = append(positions, mgl32.Vec3{x, y, 0.5}, mgl32.Vec3{x + 1.5, y, 0.5}, mgl32.Vec3{x, y + 1.5, 0.5})
	}
	return newMesh(mesh.Triangles, positions...)
}

func TestClustersPartitionAndBoundTheMesh(t *testing.T) {
	const size = 64 // bisects into 128 full clusters of 4×8 cells
	m := newTriangleGrid(size)
	c := NewClusters(m)
	if sorted := slices.Sorted(slices.Values(c.order)); len(slices.Compact(sorted)) != size*size || len(c.order) != size*size {
		t.Errorf("order has %d elements, expected a permutation of %d triangles", len(c.order), size*size)
	}
	clusterCount := 0
	for _, g := range c.groups {
		for box := 1; box < g.count; box++ {
			clusterCount++
			if area := (g.boxes.Max[0][box] - g.boxes.Min[0][box]) * (g.boxes.Max[1][box] - g.boxes.Min[1][box]); area != 4.5*8.5 {
				t.Fatalf("cluster %d: area = %v, expected %v", clusterCount, area, 4.5*8.5)
			}
			for _, triangle := range c.order[g.ends[box-1]:g.ends[box]] {
				bounds := computeTriangleBounds(m, triangle)
				for axis := range 3 {
					if bounds.min[axis] < max(g.boxes.Min[axis][0], g.boxes.Min[axis][box]) || bounds.max[axis] > min(g.boxes.Max[axis][0], g.boxes.Max[axis][box]) {
						t.Fatalf("triangle %d has the bounds %v, expected them within its cluster and group on axis %d", triangle, bounds, axis)
					}
				}
			}
		}
	}
	if first, end := c.GroupRange(0, size*size); clusterCount != 128 || first != 0 || end != 3 {
		t.Errorf("%d clusters in the groups [%d, %d), expected 128 in [0, 3)", clusterCount, first, end)
	}
}

func TestClusterCullingReturnsTrianglesInClip(t *testing.T) {
	m := newTriangleGrid(64)
	s := bindMesh(m, Object{Clusters: NewClusters(m)}, nil)
	clip := layout.Rect{Left: 18, Top: 34, Right: 19, Bottom: 35}
	var clusters []ClusterNode
	for index := range s.object.Clusters.groups {
		if group, ok := s.CullGroup(0, index); ok {
			clusters = s.AppendClusters(clusters, &group, clip)
		}
	}
	if len(clusters) > 4 {
		t.Errorf("%d of 128 clusters may intersect one pixel, expected <= 4", len(clusters))
	}
	var actual []uint32
	for _, cluster := range clusters {
		if cluster.TriangleCount(s.object) != clusterSize || cluster.MinDepth > 0.5 || cluster.MinDepth < 0.499 {
			t.Errorf("cluster = %+v, expected %d triangles at depth 0.5", cluster, clusterSize)
		}
		_, visible, n := s.CullCluster(&cluster, clip, 0)
		for _, ref := range visible.Ref[:n] {
			actual = append(actual, s.ToSceneRef(ref).Primitive())
		}
	}
	if expected := uint32(34*64 + 18); !slices.Contains(actual, expected) || len(actual) > 4 {
		t.Errorf("visible triangles = %v, expected %d and at most 3 neighbors", actual, expected)
	}
}

func TestCanceledBuildClustersStopsEarly(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	// Reading any index beyond the first poll interval would panic.
	large := newMesh(mesh.Triangles, mgl32.Vec3{})
	large.Indices = append(make([]uint32, 3*parallel.PollInterval), 1, 1, 1)
	for _, m := range []*mesh.Mesh{newTriangleGrid(8), large} {
		if clusters, err := BuildClusters(ctx, m); clusters != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("%d triangles: BuildClusters = %p, %v, expected nil and %v", m.CornerCount()/3, clusters, err, context.Canceled)
		}
	}
}
