package geometry

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

// Clusters is a two-level bounding volume hierarchy over the triangles of a mesh: groups of
// clusters of spatially close triangles. It allows frustum and occlusion culling of an
// entire group or cluster.
type Clusters struct {
	// order lists the triangle indices, sorted by cluster.
	order      []uint32
	groups     []clusterGroup
	meshBounds layout.Boxes // box 0 bounds the entire mesh
}

// A clusterGroup is a set of adjacent clusters. Box 0 bounds the group, and each other box
// bounds one cluster.
type clusterGroup struct {
	boxes layout.Boxes
	// Box i > 0 bounds the triangles order[ends[i-1]:ends[i]].
	ends  [layout.MaxBoxes]uint32
	count int // the number of boxes in use
}

// clusterSize is the maximum triangle count of a cluster. Smaller clusters are culled more
// precisely, but need more box tests.
const clusterSize = 32

// A boundingBox is an axis-aligned box around some triangles. It is infinite if any of their
// coordinates is not finite.
type boundingBox struct{ min, max mgl32.Vec3 }

func (b boundingBox) union(c boundingBox) boundingBox {
	for k := range b.min {
		b.min[k], b.max[k] = min(b.min[k], c.min[k]), max(b.max[k], c.max[k])
	}
	return b
}

// longestAxis returns the axis along which b is longest, and its length on that axis.
func (b boundingBox) longestAxis() (axis int, length float32) {
	for k := range b.min {
		if l := b.max[k] - b.min[k]; l > length {
			axis, length = k, l
		}
	}
	return axis, length
}

func (b boundingBox) storeInBoxes(boxes *layout.Boxes, i int) {
	for k := range b.min {
		boxes.Min[k][i], boxes.Max[k][i] = b.min[k], b.max[k]
	}
}

func computeTriangleBounds(m *mesh.Mesh, triangle uint32) boundingBox {
	corner := func(k int) boundingBox {
		p := m.Vertices[m.VertexIndex(3*int(triangle)+k)].Position
		return boundingBox{p, p}
	}
	b := corner(0).union(corner(1)).union(corner(2))
	if !exact.IsFinite(b.min[:]...) || !exact.IsFinite(b.max[:]...) {
		infinity := float32(math.Inf(1))
		return boundingBox{mgl32.Vec3{-infinity, -infinity, -infinity}, mgl32.Vec3{infinity, infinity, infinity}}
	}
	return b
}

// A buildTriangle is the summary of a triangle that cluster construction partitions.
type buildTriangle struct {
	center   mgl32.Vec3
	size     float32
	triangle uint32
}

// NewClusters is BuildClusters without cancellation.
func NewClusters(m *mesh.Mesh) *Clusters {
	clusters, _ := BuildClusters(context.Background(), m)
	return clusters
}

// BuildClusters builds the hierarchy for m, which must have at least one triangle and no
// index out of range. The only possible error is that of ctx.
func BuildClusters(ctx context.Context, m *mesh.Mesh) (*Clusters, error) {
	triangles := make([]buildTriangle, m.CornerCount()/3)
	c := &clusterBuilder{mesh: m, Clusters: &Clusters{order: make([]uint32, 0, len(triangles))}}
	c.cancellation.Watch(ctx)
	for i := range triangles {
		if c.cancellation.IsCanceledAt(i) {
			return nil, c.cancellation.Err()
		}
		b := computeTriangleBounds(m, uint32(i))
		_, size := b.longestAxis()
		triangles[i] = buildTriangle{size: size, triangle: uint32(i)}
		if exact.IsFinite(size) {
			triangles[i].center = b.min.Mul(0.5).Add(b.max.Mul(0.5))
		}
	}
	c.splitTriangles(triangles, 0)
	if err := c.cancellation.Err(); err != nil {
		return nil, err
	}
	c.totalBounds.storeInBoxes(&c.meshBounds, 0)
	return c.Clusters, nil
}

// A clusterBuilder holds the state of BuildClusters.
type clusterBuilder struct {
	*Clusters
	cancellation             parallel.Cancellation
	mesh                     *mesh.Mesh
	totalBounds, groupBounds boundingBox // of the triangles added so far, and of those in the last group
}

// splitTriangles recursively bisects triangles until each subset fits in a cluster, and adds the
// clusters depth-first, so that consecutive clusters are spatially close.
func (c *clusterBuilder) splitTriangles(triangles []buildTriangle, depth int) {
	if c.cancellation.IsCanceled() {
		return
	}
	if len(triangles) <= clusterSize {
		c.addCluster(triangles)
		return
	}
	centers := boundingBox{triangles[0].center, triangles[0].center}
	for i := range triangles {
		centers = centers.union(boundingBox{triangles[i].center, triangles[i].center})
	}
	axis, length := centers.longestAxis()
	// Large triangles are separated first, because they would inflate the boxes of small
	// ones.
	n := partitionTriangles(triangles, func(t *buildTriangle) bool { return t.size > length/2 })
	if n == 0 || n == len(triangles) {
		middle := float32(centers.min[axis]/2) + float32(centers.max[axis]/2)
		n = partitionTriangles(triangles, func(t *buildTriangle) bool { return t.center[axis] < middle })
	}
	const maxSpatialDepth = 48 // from this depth on, split by count, which bounds the recursion for any mesh
	if n == 0 || n == len(triangles) || depth >= maxSpatialDepth {
		n = len(triangles) / 2
	}
	c.splitTriangles(triangles[:n], depth+1)
	c.splitTriangles(triangles[n:], depth+1)
}

// partitionTriangles moves the triangles that satisfy predicate to the front, and returns
// their count. It must be small enough to be inlined with predicate, so it does not poll for
// cancellation.
func partitionTriangles(triangles []buildTriangle, predicate func(*buildTriangle) bool) (n int) {
	for i := range triangles {
		if predicate(&triangles[i]) {
			triangles[n], triangles[i] = triangles[i], triangles[n]
			n++
		}
	}
	return n
}

func (c *clusterBuilder) addCluster(triangles []buildTriangle) {
	start, b := len(c.order), computeTriangleBounds(c.mesh, triangles[0].triangle)
	for _, t := range triangles {
		c.order, b = append(c.order, t.triangle), b.union(computeTriangleBounds(c.mesh, t.triangle))
	}
	slices.Sort(c.order[start:]) // for sequential vertex fetches
	if start == 0 {
		c.totalBounds = b
	}
	if start == 0 || c.groups[len(c.groups)-1].count == layout.MaxBoxes {
		c.groups, c.groupBounds = append(c.groups, clusterGroup{count: 1, ends: [layout.MaxBoxes]uint32{uint32(start)}}), b
	}
	g := &c.groups[len(c.groups)-1]
	c.totalBounds, c.groupBounds = c.totalBounds.union(b), c.groupBounds.union(b)
	c.groupBounds.storeInBoxes(&g.boxes, 0)
	b.storeInBoxes(&g.boxes, g.count)
	g.ends[g.count] = uint32(len(c.order))
	g.count++
}

// GroupRange maps the triangle range [from, to) to the group range [first, end). Triangle
// ranges that partition the mesh map to ranges that partition its groups, and the range that
// starts at triangle 0 includes group 0.
func (c *Clusters) GroupRange(from, to uint32) (first, end int) {
	countGroupsBefore := func(triangle uint32) int {
		return sort.Search(len(c.groups), func(i int) bool { return c.groups[i].ends[0] >= triangle })
	}
	return countGroupsBefore(from), countGroupsBefore(to)
}
