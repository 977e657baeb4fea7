package tile

import (
	"math"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A nodeQueue is a priority queue of a tile's cluster nodes, ordered by minimum depth.
type nodeQueue struct {
	nodes  []geometry.ClusterNode
	blocks []layout.Rect // for each node, the blocks of the tile that it may cover
	heap   []nodeKey     // a binary min-heap of the remaining nodes

	clusters   []geometry.ClusterNode
	refs       []layout.Ref // the primitives to draw in the current batch
	singleRefs []layout.Ref // those of them that come from KindTriangle nodes
}

// computeNodeBlocks returns the blocks of the tile that node may cover.
func (t *triangleTable) computeNodeBlocks(node *geometry.ClusterNode) layout.Rect {
	pixels := layout.Rect{Left: int32(node.Min.X()), Top: int32(node.Min.Y()), Right: int32(node.Max.X() + 1), Bottom: int32(node.Max.Y() + 1)}
	return toBlockBounds(t.clipPixels(pixels))
}

// A nodeKey has a node's depth in its high 32 bits, and its index in nodes in the low 32
// bits. Keys order by depth as integers, which allows branchless comparisons.
type nodeKey int64

func makeNodeKey(minDepth float32, index int) nodeKey {
	bits := int32(math.Float32bits(minDepth))
	bits ^= bits >> 31 & math.MaxInt32 // Negative floats order in reverse of their bit patterns.
	return nodeKey(bits)<<32 | nodeKey(index)
}

func (k nodeKey) index() int { return int(uint32(k)) }

// reset fills the queue with nodes, and returns the bounding rectangle of their blocks.
// After cancellation the queue is incomplete and unordered.
func (q *nodeQueue) reset(t *triangleTable, nodes []geometry.ClusterNode) (bounds layout.Rect) {
	q.nodes, q.blocks, q.heap = append(q.nodes[:0], nodes...), q.blocks[:0], q.heap[:0]
	for i := range nodes {
		if t.scene.Cancellation.IsCanceledAt(i) {
			return layout.Rect{}
		}
		blocks := t.computeNodeBlocks(&nodes[i])
		q.blocks, q.heap = append(q.blocks, blocks), append(q.heap, makeNodeKey(nodes[i].MinDepth, i))
		if !blocks.Empty() {
			bounds = bounds.Union(blocks)
		}
	}
	for i := len(nodes)/2 - 1; i >= 0 && !t.scene.Cancellation.IsCanceledAt(i); i-- {
		q.siftDown(i, q.heap[i])
	}
	return bounds
}

// siftDown stores key at index i of the heap and restores the heap order below it. Like
// push, it never exits early, which is faster than a mispredicted branch.
func (q *nodeQueue) siftDown(i int, key nodeKey) {
	h := q.heap
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		left, right := h[child], h[min(child+1, len(h)-1)]
		smaller := min(left, right)
		h[i], key = min(key, smaller), max(key, smaller)
		i = child + int(layout.MakeFlag(right < left))
	}
	h[i] = key
}

func (q *nodeQueue) push(node *geometry.ClusterNode, blocks layout.Rect) {
	i, key := len(q.heap), makeNodeKey(node.MinDepth, len(q.nodes))
	q.nodes, q.blocks, q.heap = append(q.nodes, *node), append(q.blocks, blocks), append(q.heap, key)
	for h := q.heap; i > 0; i = (i - 1) >> 1 {
		parent := h[(i-1)>>1]
		h[i], key = max(key, parent), min(key, parent)
	}
	q.heap[0] = key
}

func (q *nodeQueue) peek() *geometry.ClusterNode { return &q.nodes[q.heap[0].index()] }

// pop removes the nearest node, and returns it with its blocks.
func (q *nodeQueue) pop() (*geometry.ClusterNode, layout.Rect) {
	first, last := q.heap[0].index(), q.heap[len(q.heap)-1]
	if q.heap = q.heap[:len(q.heap)-1]; len(q.heap) > 0 {
		q.siftDown(0, last)
	}
	return &q.nodes[first], q.blocks[first]
}

// expandNode pushes the clusters of a group, or appends the triangles of any other node to refs
// or singleRefs. It omits whatever is outside the tile, and clusters for which mayBeVisible
// returns false.
func (q *nodeQueue) expandNode(t *triangleTable, node *geometry.ClusterNode, mayBeVisible func(blocks layout.Rect, minDepth float32) bool) {
	if node.Kind == geometry.KindTriangle {
		q.singleRefs = append(q.singleRefs, node.Ref())
		return
	}
	g, o := t.geometry, &t.scene.Geometry.Objects[node.Object]
	clip := o.Clip.Intersect(t.clip.Add(t.origin()))
	if clip.Empty() {
		return
	}
	g.Bind(o)
	if node.Kind == geometry.KindGroup {
		q.clusters = g.AppendClusters(q.clusters[:0], node, clip)
		for i := range q.clusters {
			cluster := &q.clusters[i]
			if blocks := t.computeNodeBlocks(cluster); mayBeVisible(blocks, cluster.MinDepth) {
				q.push(cluster, blocks)
			}
		}
		return
	}
	_, visible, n := g.CullCluster(node, clip, t.mem.Pattern.Radius)
	for _, ref := range visible.Ref[:n] {
		q.refs = append(q.refs, g.ToSceneRef(ref))
	}
}

// flattenNodes returns refs merged with the triangles of nodes, in ascending order, or nil
// after cancellation.
func (q *nodeQueue) flattenNodes(t *triangleTable, refs []layout.Ref, nodes []geometry.ClusterNode) []layout.Ref {
	q.reset(t, nodes)
	q.refs, q.singleRefs = q.refs[:0], q.singleRefs[:0]
	for len(q.heap) > 0 {
		if t.scene.Cancellation.IsCanceled() {
			return nil
		}
		node, _ := q.pop()
		q.expandNode(t, node, func(layout.Rect, float32) bool { return true })
	}
	q.refs = append(append(q.refs, q.singleRefs...), refs...)
	if !sortRefs(&t.scene.Cancellation, q.refs) {
		return nil
	}
	return q.refs
}
