package polygon

import (
	"cmp"
	"slices"
)

// A kdTree finds marked points inside a triangle. The
// root of nodes[lo:hi] is the one in the middle, and each half is a subtree.
type kdTree struct {
	nodes       []treeNode
	nodeIndices []int32 // the index in nodes of each point
	stepCount   int64   // nodes visited since reset
}

type treeNode struct {
	point
	lo, hi point // the bounds of the subtree
	index  int32 // of the point
	count  int32 // of marked points in the subtree
	marked bool
}

// reset builds the tree of points, none of them marked.
func (t *kdTree) reset(points []point) {
	t.nodes, t.stepCount = t.nodes[:0], 0
	t.nodeIndices = slices.Grow(t.nodeIndices[:0], len(points))[:len(points)]
	for i := range points {
		t.nodeIndices[i] = int32(i)
	}
	t.nodes = slices.Grow(t.nodes, len(points))[:len(points)]
	buildTree(t.nodes, t.nodeIndices, points)
	for i := range t.nodes {
		t.nodeIndices[t.nodes[i].index] = int32(i)
	}
}

// buildTree fills nodes with the points that order lists, and reorders that list.
func buildTree(nodes []treeNode, order []int32, points []point) {
	if len(order) == 0 {
		return
	}
	lo, hi := points[order[0]], points[order[0]]
	for _, i := range order {
		p := points[i]
		lo, hi = point{min(lo.x, p.x), min(lo.y, p.y)}, point{max(hi.x, p.x), max(hi.y, p.y)}
	}
	if hi.x-lo.x > hi.y-lo.y {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(points[a].x, points[b].x) })
	} else {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(points[a].y, points[b].y) })
	}
	mid := len(order) / 2
	nodes[mid] = treeNode{point: points[order[mid]], lo: lo, hi: hi, index: order[mid]}
	buildTree(nodes[:mid], order[:mid], points)
	buildTree(nodes[mid+1:], order[mid+1:], points)
}

// setMarked sets whether point i is marked.
func (t *kdTree) setMarked(i int32, marked bool) {
	nodeIndex := int(t.nodeIndices[i])
	if t.nodes[nodeIndex].marked == marked {
		return
	}
	t.nodes[nodeIndex].marked = marked
	change := int32(-1)
	if marked {
		change = 1
	}
	for lo, hi := 0, len(t.nodes); ; {
		mid := (lo + hi) / 2
		t.nodes[mid].count += change
		switch {
		case nodeIndex < mid:
			hi = mid
		case nodeIndex > mid:
			lo = mid + 1
		default:
			return
		}
	}
}

// hasMarkedPointIn reports whether a marked point lies in or on the counter-clockwise
// triangle abc, other than at its corners.
func (t *kdTree) hasMarkedPointIn(a, b, c point) bool {
	lo := point{min(a.x, b.x, c.x), min(a.y, b.y, c.y)}
	hi := point{max(a.x, b.x, c.x), max(a.y, b.y, c.y)}
	// intersectsBox reports whether the triangle intersects the box from p to q.
	intersectsBox := func(p, q point) bool {
		return p.x <= hi.x && q.x >= lo.x && p.y <= hi.y && q.y >= lo.y &&
			(p != q || p != a && p != b && p != c) &&
			boxTouchesLeftSide(a, b, p, q) && boxTouchesLeftSide(b, c, p, q) && boxTouchesLeftSide(c, a, p, q)
	}
	var search func(nodes []treeNode) bool
	search = func(nodes []treeNode) bool {
		if len(nodes) == 0 {
			return false
		}
		t.stepCount++
		mid := len(nodes) / 2
		n := &nodes[mid]
		return n.count > 0 && intersectsBox(n.lo, n.hi) &&
			(n.marked && intersectsBox(n.point, n.point) || search(nodes[:mid]) || search(nodes[mid+1:]))
	}
	return search(t.nodes)
}

// boxTouchesLeftSide reports whether any of the box from lo to hi is on or left of
// the line from a to b.
func boxTouchesLeftSide(a, b, lo, hi point) bool {
	farthest := lo
	if b.y < a.y {
		farthest.x = hi.x
	}
	if b.x > a.x {
		farthest.y = hi.y
	}
	return computeSignedArea(a, b, farthest) >= 0
}
