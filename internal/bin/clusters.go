package bin

import (
	"math"

	"github.com/raster/raster/internal/geometry"
)

// A tile draws an object with clusters from near to far, and skips what is occluded by
// then. The object is therefore binned as cluster nodes, each as large as it can be
// without adding much work to tiles that do not need it.

// A group or a cluster that spans more tiles than this is subdivided.
const (
	maxGroupTiles   = 60
	maxClusterTiles = 6
)

// binGroups bins the groups that correspond to the primitives [from, to) of o. It reports
// false after cancellation.
func (b *Binner) binGroups(p *partition, o *geometry.Object, objectIndex int, from, to uint32) bool {
	g := b.geometry
	if o.Clip.Empty() || !g.TransformAndBind(o, from) {
		return true
	}
	first, end := o.Clusters.GroupRange(from-o.First, to-o.First)
	for index := first; index < end; index++ {
		group, isVisible := g.CullGroup(objectIndex, index)
		if !isVisible {
			continue
		}
		if !p.admitPrimitives(group.TriangleCount(o)) {
			return false
		}
		b.binNode(p, &group, o, false)
	}
	return true
}

// binNode bins a group or a cluster, subdivided if it is large. A node of a partition
// that is over its budget is stored as one entry, and subdivided only to count the same
// primitives as drawn. countOnly says that a parent has been stored so.
func (b *Binner) binNode(p *partition, node *geometry.ClusterNode, o *geometry.Object, countOnly bool) {
	box := unpackBox(node.Min, node.Max)
	if node.Unbounded {
		box = o.Clip.Rectangle()
	}
	if !countOnly && p.isOverBudget() {
		p.nodeBins.addOverflow(p.nodes.add(*node), box)
		countOnly = true
	}
	maxTiles := maxClusterTiles
	if node.Kind == geometry.KindGroup {
		maxTiles = maxGroupTiles
	}
	switch tiles := convertPixelsToTiles(box); {
	case !node.Unbounded && tiles.Dx()*tiles.Dy() <= maxTiles:
		p.countDrawn(node.TriangleCount(o), box)
		if !countOnly {
			p.nodeBins.addToCells(p.nodes.add(*node), 0, tiles)
		}
	case node.Kind == geometry.KindGroup:
		b.clusters = b.geometry.AppendClusters(b.clusters[:0], node, o.Clip)
		for i := range b.clusters {
			b.binNode(p, &b.clusters[i], o, countOnly)
		}
	default:
		b.binTriangles(p, node, o, countOnly)
	}
}

// binTriangles bins each triangle of cluster as a node.
func (b *Binner) binTriangles(p *partition, cluster *geometry.ClusterNode, o *geometry.Object, countOnly bool) {
	screen, visible, count := b.geometry.CullCluster(cluster, o.Clip, p.config.SampleRadius)
	for i, localRef := range visible.Ref[:count] {
		k, ref := int(localRef.Primitive()), b.geometry.ToSceneRef(localRef)
		subtriangles, box := []geometry.Subtriangle{getScreenTriangle(screen, k)}, unpackBox(visible.Min[i], visible.Max[i])
		minDepth := min(screen.Z[0][k], screen.Z[1][k], screen.Z[2][k])
		if ref.NeedsTessellation() {
			subtriangles, box = b.tessellatePrimitive(p, ref, k, o)
			minDepth = math.MaxFloat32
			for s := range subtriangles {
				minDepth = min(minDepth, subtriangles[s].MinDepth())
			}
		} else {
			p.countDrawn(1, box)
		}
		if !countOnly && !box.Empty() {
			p.nodeBins.addShape(p.nodes.add(geometry.NewTriangleNode(cluster.Object, ref, box, minDepth+o.DepthBias)), box, subtriangles)
		}
	}
}
