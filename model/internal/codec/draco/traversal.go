package draco

// A valueOrder is the order in which the values of an attribute are stored:
// one for each vertex of table, in the order in which a traversal visits them.
type valueOrder struct {
	table *cornerTable
	// visits maps a value index to the corner at which the traversal reached its vertex.
	visits []corner
	// parallelograms is nil, or has the face across the edge of each visit. The traversal records
	// that face while it is in the cache.
	parallelograms []parallelogram
	// vertexRanks maps a vertex to its value index plus 1, or to 0 if it is unvisited.
	vertexRanks []uint32
	// pointValues maps a point to its value index.
	pointValues []uint32
}

// getValueIndex returns the value index at c, or MaxUint32 if its vertex is unvisited.
func (o *valueOrder) getValueIndex(c corner) uint32 { return o.vertexRanks[o.table.vertices[c]] - 1 }

// The traversal methods.
const (
	depthFirstTraversal       = 0
	predictionDegreeTraversal = 1
)

// A traversal is the state of one pass over the faces of a table.
type traversal struct {
	cornerTable
	order         valueOrder
	isFaceVisited []bool
}

func computeValueOrder(s *stream, table *cornerTable, method byte, pointCorners []corner) (*valueOrder, error) {
	vertexCount := int64(len(table.isBoundary))
	t := &traversal{
		cornerTable:   *table,
		order:         valueOrder{table: table, visits: s.allocateSlice[corner](vertexCount)[:0], vertexRanks: s.allocateSlice[uint32](vertexCount)},
		isFaceVisited: s.allocateSlice[bool](int64(table.faceCount())),
	}
	// The prediction method of the order's first attribute follows in the stream.
	if len(s.unread) > 0 && s.unread[0] == parallelogramPrediction {
		t.order.parallelograms = s.allocateSlice[parallelogram](vertexCount)
	}
	if method == depthFirstTraversal {
		t.traverseDepthFirst(s)
	} else {
		t.traverseByPredictionDegree(s)
	}
	order := t.order
	order.pointValues = s.allocateSlice[uint32](int64(len(pointCorners)))
	for point := 0; point < len(pointCorners) && !s.shouldStop(); point++ {
		order.pointValues[point] = order.getValueIndex(pointCorners[point])
	}
	return &order, s.err
}

func (t *traversal) isVertexVisited(c corner) bool { return t.order.vertexRanks[t.vertices[c]] != 0 }

// visitVertex assigns the next value index to the vertex of c, which must be unvisited.
func (t *traversal) visitVertex(c corner) {
	o := &t.order
	if o.parallelograms != nil {
		o.parallelograms[len(o.visits)] = o.findParallelogram(c)
	}
	o.visits = append(o.visits, c)
	o.vertexRanks[t.vertices[c]] = uint32(len(o.visits))
}

// visitStartEdge visits the vertices of the edge of c, the first corner of a face.
func (t *traversal) visitStartEdge(c corner) {
	for _, end := range [...]corner{c + 1, c + 2} {
		if !t.isVertexVisited(end) {
			t.visitVertex(end)
		}
	}
}

// pushCorner appends c to a stack, which is usually far smaller than its bound of one entry for
// each corner. After an error, the stack is unspecified.
func pushCorner(s *stream, stack []corner, c corner) []corner {
	if len(stack) == cap(stack) {
		stack = growStack(s, stack)
	}
	return append(stack, c)
}

func growStack(s *stream, stack []corner) []corner {
	grown := s.allocateSlice[corner](2*int64(len(stack)) + 64)
	return grown[:copy(grown, stack)]
}

// filterVisited returns c, or noCorner if its face has been visited.
func (t *traversal) filterVisited(c corner) corner {
	if c != noCorner && !t.isFaceVisited[c.face()] {
		return c
	}
	return noCorner
}

// traverseDepthFirst visits the faces in the order of the Edgebreaker encoder:
// the right neighbor first, and the left neighbor afterward.
func (t *traversal) traverseDepthFirst(s *stream) {
	var stack []corner
	for face := 0; face < t.faceCount() && !s.shouldStop(); face++ {
		if t.isFaceVisited[face] {
			continue
		}
		c := corner(3 * face)
		t.visitStartEdge(c)
		for c != noCorner && !s.shouldStop() {
			t.isFaceVisited[c.face()] = true
			// Loading these before the branch overlaps their cache miss with that of the vertex.
			right, left := t.opposites[c.next()], t.opposites[c.previous()]
			if !t.isVertexVisited(c) {
				t.visitVertex(c)
				if !t.isBoundary[t.vertices[c]] {
					// The fan is closed and unvisited, and its last face is the left neighbor.
					c = right
					continue
				}
			}
			right, left = t.filterVisited(right), t.filterVisited(left)
			if c = right; right == noCorner {
				c = left
			} else if left != noCorner {
				stack = pushCorner(s, stack, left)
			}
			for c == noCorner && len(stack) > 0 && !s.shouldStop() {
				if top := stack[len(stack)-1]; !t.isFaceVisited[top.face()] {
					c = top
				}
				stack = stack[:len(stack)-1]
			}
		}
	}
}

// The priorities of the prediction degree traversal, from first to last.
const (
	visitedVertexPriority      = iota // the face has no new vertex
	multiplePredictionPriority        // several visited faces predict its new vertex
	singlePredictionPriority
	priorityCount
)

// A cornerQueue has a stack of corners for each priority.
type cornerQueue struct {
	stacks [priorityCount][]corner
	// minPriority is a lower bound of the priorities in the queue.
	minPriority int
}

func (q *cornerQueue) push(s *stream, c corner, priority int) {
	q.stacks[priority] = pushCorner(s, q.stacks[priority], c)
	q.minPriority = min(q.minPriority, priority)
}

// pop returns the newest corner of the first priority, or noCorner.
func (q *cornerQueue) pop() corner {
	for ; q.minPriority < priorityCount; q.minPriority++ {
		if stack := &q.stacks[q.minPriority]; len(*stack) > 0 {
			c := (*stack)[len(*stack)-1]
			*stack = (*stack)[:len(*stack)-1]
			return c
		}
	}
	return noCorner
}

// traverseByPredictionDegree defers each vertex until several parallelograms predict it, if possible.
func (t *traversal) traverseByPredictionDegree(s *stream) {
	var queue cornerQueue
	isPredicted := s.allocateSlice[bool](int64(len(t.isBoundary)))
	enqueueCorner := func(c corner) {
		if t.filterVisited(c) == noCorner {
			return
		}
		switch vertex := t.vertices[c]; {
		case t.isVertexVisited(c):
			queue.push(s, c, visitedVertexPriority)
		case isPredicted[vertex]:
			queue.push(s, c, multiplePredictionPriority)
		default:
			isPredicted[vertex] = true
			queue.push(s, c, singlePredictionPriority)
		}
	}
	for face := 0; face < t.faceCount() && !s.shouldStop(); face++ {
		if t.isFaceVisited[face] {
			continue
		}
		start := corner(3 * face)
		t.visitStartEdge(start)
		for c := start; c != noCorner && !s.shouldStop(); c = queue.pop() {
			if t.isFaceVisited[c.face()] {
				continue
			}
			t.isFaceVisited[c.face()] = true
			right, left := t.opposites[c.next()], t.opposites[c.previous()]
			if !t.isVertexVisited(c) {
				t.visitVertex(c)
			}
			enqueueCorner(left)
			enqueueCorner(right)
		}
	}
}
