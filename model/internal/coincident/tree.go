package coincident

import (
	"math"

	"github.com/raster/raster/model/internal/budget"
)

// A box has three axes of position and three of the unit normal, scaled by normalScale. Faces
// whose boxes are disjoint are apart or are not parallel. The coordinates are fixed-point
// numbers, which are compact and whose minimum needs no branch.
type box struct{ min, max [6]int16 }

// setRange sets an axis to contain a range within -1 to 1, enlarged by margin.
func (b *box) setRange(axis int, lower, upper, margin float32) {
	const one = 1 << 14
	quantize := func(value float32) int16 { return int16(int32(float32((value+2)*one)) - 2*one) } // rounds down
	b.min[axis], b.max[axis] = quantize(lower-margin), quantize(upper+margin)
}

const (
	// normalScale balances the axes of normals against those of positions when a node is split.
	normalScale = 0.25
	// maxLeafSize is the maximum number of items that are tested without a split.
	maxLeafSize = 6
)

var emptyBox = func() (b box) {
	for axis := range b.min {
		b.min[axis], b.max[axis] = math.MaxInt16, math.MinInt16
	}
	return b
}()

func (b *box) extend(other *box) {
	for axis := range b.min {
		b.min[axis], b.max[axis] = min(b.min[axis], other.min[axis]), max(b.max[axis], other.max[axis])
	}
}

func (b *box) intersects(other *box) bool {
	for axis := range b.min {
		if b.min[axis] > other.max[axis] || other.min[axis] > b.max[axis] {
			return false
		}
	}
	return true
}

// A volume bounds one or more faces.
type volume struct {
	box box
	// Two volumes with the same appearance or the same shell need no test, unless it is zero.
	appearance, shell uint32
}

var emptyVolume = volume{box: emptyBox}

// extend makes v include other.
func (v *volume) extend(other *volume) {
	if v.box.min[0] > v.box.max[0] {
		*v = *other
		return
	}
	v.box.extend(&other.box)
	if v.appearance != other.appearance {
		v.appearance = 0
	}
	if v.shell != other.shell {
		v.shell = 0
	}
}

// mayConflict reports whether faces of v and other may coincide and differ in color.
func (v *volume) mayConflict(other *volume) bool {
	return (v.appearance != other.appearance || v.appearance == 0) && (v.shell != other.shell || v.shell == 0) && v.box.intersects(&other.box)
}

// An item is the volume of a face or of a shell, and its index.
type item struct {
	volume
	index int32
}

// A treeNode is a node of a bounding volume hierarchy. It is split only when a search needs
// its children, so regions without conflicts cost one pass over their items.
type treeNode struct {
	volume
	items    []item
	children *[2]treeNode
}

// A pairSearch finds the pairs of items that may conflict.
type pairSearch struct {
	allocator *budget.Allocator
	// remainingSteps is negative if the search was abandoned.
	remainingSteps int64
	visit          func(a, b *item)
}

// forEachPair calls visit once with each pair of items that may conflict. It reorders items.
// It returns errTooComplex if the time would not be proportional to their number.
func forEachPair(allocator *budget.Allocator, items []item, visit func(a, b *item)) error {
	const baseSteps, stepsPerItem = 1 << 24, 128
	s := pairSearch{allocator, baseSteps + stepsPerItem*int64(len(items)), visit}
	root := s.newNode(items)
	s.searchNodes(&root, &root)
	if s.remainingSteps < 0 {
		return errTooComplex
	}
	return nil
}

func (s *pairSearch) newNode(items []item) treeNode {
	node := treeNode{volume: emptyVolume, items: items}
	s.allocator.CheckContext()
	for i := range items {
		node.extend(&items[i].volume)
	}
	return node
}

// searchNodes visits the pairs that have one item in each node. The nodes are identical or disjoint.
func (s *pairSearch) searchNodes(a, b *treeNode) {
	if s.remainingSteps < 0 || !a.mayConflict(&b.volume) {
		return
	}
	if len(a.items) < len(b.items) {
		a, b = b, a
	}
	if len(a.items) <= maxLeafSize {
		s.searchLeaves(a, b)
		return
	}
	s.remainingSteps--
	if a.children == nil {
		s.splitNode(a)
	}
	left, right := &a.children[0], &a.children[1]
	if a == b {
		s.searchNodes(left, left)
		s.searchNodes(right, right)
		s.searchNodes(left, right)
		return
	}
	s.searchNodes(left, b)
	s.searchNodes(right, b)
}

func (s *pairSearch) searchLeaves(a, b *treeNode) {
	s.allocator.CheckContext()
	s.remainingSteps -= int64(len(a.items) * len(b.items))
	for i := range a.items {
		others := b.items
		if a == b {
			others = others[:i]
		}
		for j := range others {
			if a.items[i].mayConflict(&others[j].volume) {
				s.visit(&a.items[i], &others[j])
			}
		}
	}
}

// splitNode partitions a node's items at the middle of the axis on which a sample of their
// centers has the largest range.
func (s *pairSearch) splitNode(node *treeNode) {
	const sampleCount = 32
	s.allocator.Reserve(budget.SizeOf[treeNode](2))
	items, centers := node.items, emptyBox
	s.remainingSteps -= int64(len(items))
	for i := 0; i < len(items); i += 1 + len(items)/sampleCount {
		for axis := range centers.min {
			center := items[i].box.min[axis] + items[i].box.max[axis] // twice the center
			centers.min[axis], centers.max[axis] = min(centers.min[axis], center), max(centers.max[axis], center)
		}
	}
	axis := 0
	for i := range centers.min {
		if int(centers.max[i])-int(centers.min[i]) > int(centers.max[axis])-int(centers.min[axis]) {
			axis = i
		}
	}
	threshold, leftCount := int16((int(centers.min[axis])+int(centers.max[axis])+1)>>1), 0
	for i := range items {
		if items[i].box.min[axis]+items[i].box.max[axis] < threshold {
			items[leftCount], items[i] = items[i], items[leftCount]
			leftCount++
		}
	}
	if leftCount == 0 || leftCount == len(items) {
		leftCount = len(items) / 2
	}
	node.children = &[2]treeNode{s.newNode(items[:leftCount]), s.newNode(items[leftCount:])}
}
