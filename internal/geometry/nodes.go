package geometry

import (
	"image"
	"math"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A ClusterNode is a node of an object's Clusters that passed frustum culling: a group, a
// cluster or a single triangle.
type ClusterNode struct {
	// MinDepth is a lower bound for the depth of all its triangles.
	MinDepth float32
	Min, Max layout.XY // inclusive pixel bounds
	Object   int32
	Kind     NodeKind
	// Unbounded is set if the node may extend behind the eye or is not finite. Its bounds
	// then cover the entire target.
	Unbounded bool
	box       uint8  // for a cluster, its box index within the group
	index     uint32 // the group index or, for a triangle, its layout.Ref
}

// A NodeKind is the level of a ClusterNode in the hierarchy.
type NodeKind uint8

// The node kinds, from largest to smallest.
const (
	KindGroup NodeKind = iota
	KindCluster
	KindTriangle
)

// NewTriangleNode returns the ClusterNode for a single triangle with the pixel bounds box.
func NewTriangleNode(object int32, ref layout.Ref, box image.Rectangle, minDepth float32) ClusterNode {
	return ClusterNode{
		MinDepth: minDepth, Min: layout.MakeXY(box.Min.X, box.Min.Y), Max: layout.MakeXY(box.Max.X-1, box.Max.Y-1),
		Object: object, Kind: KindTriangle, index: uint32(ref),
	}
}

// Ref returns the primitive of a KindTriangle node.
func (node *ClusterNode) Ref() layout.Ref { return layout.Ref(node.index) }

// TriangleCount returns the number of triangles in the node, which belongs to o.
func (node *ClusterNode) TriangleCount(o *Object) int {
	switch node.Kind {
	case KindGroup:
		g := &o.Clusters.groups[node.index]
		return int(g.ends[g.count-1] - g.ends[0])
	case KindCluster:
		ends := &o.Clusters.groups[node.index].ends
		return int(ends[node.box] - ends[node.box-1])
	}
	return 1
}

// CullGroup returns the ClusterNode for a group of the bound object, and whether it passes
// frustum culling. object is the object's index in the scene.
func (s *Stage) CullGroup(object, groupIndex int) (ClusterNode, bool) {
	o := s.object
	if kernel.CullBoxes(s.mem, &o.Clusters.groups[groupIndex].boxes, 1, o.Clip, o.DepthBias) == 0 {
		return ClusterNode{}, false
	}
	return s.makeVisibleNode(0, int32(object), KindGroup, uint32(groupIndex)), true
}

func (s *Stage) makeVisibleNode(i int, object int32, kind NodeKind, group uint32) ClusterNode {
	k := &s.mem.Visible
	node := ClusterNode{k.Near[i], k.Min[i], k.Max[i], object, kind, k.Ref[i].NeedsTessellation(), uint8(k.Ref[i].Primitive()), group}
	if node.Unbounded {
		node.MinDepth, node.Min, node.Max = float32(math.Inf(-1)), 0, math.MaxUint32
	}
	return node
}

// AppendClusters appends to dst the clusters of group that may intersect clip. group must be
// a KindGroup node of the bound object.
func (s *Stage) AppendClusters(dst []ClusterNode, group *ClusterNode, clip layout.Rect) []ClusterNode {
	object, groupIndex := group.Object, group.index
	g := &s.object.Clusters.groups[groupIndex]
	for i := range kernel.CullBoxes(s.mem, &g.boxes, g.count, clip, s.object.DepthBias) {
		if s.mem.Visible.Ref[i].Primitive() > 0 {
			dst = append(dst, s.makeVisibleNode(i, object, KindCluster, groupIndex))
		}
	}
	return dst
}

// CullCluster projects the triangles of a KindCluster node of the bound object, and culls
// them as Cull does.
func (s *Stage) CullCluster(cluster *ClusterNode, clip layout.Rect, sampleRadius layout.Fixed) (_ *layout.Screen, _ *layout.VisibleList, n int) {
	o := s.object
	ends := &o.Clusters.groups[cluster.index].ends
	triangles := o.Clusters.order[ends[cluster.box-1]:ends[cluster.box]]
	for i, t := range triangles {
		s.cluster[i] = layout.MakeRef(o.First + t)
	}
	screen := s.ProjectRefs(s.cluster[:], len(triangles))
	visible, n := s.Cull(0, clip, sampleRadius)
	return screen, visible, n
}

// ToSceneRef converts a Ref returned by CullCluster, which is relative to the cluster, to a
// Ref in the scene.
func (s *Stage) ToSceneRef(local layout.Ref) layout.Ref {
	ref := s.cluster[local.Primitive()]
	if local.NeedsTessellation() {
		return ref.WithTessellation()
	}
	return ref
}
