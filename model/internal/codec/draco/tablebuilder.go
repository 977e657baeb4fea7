package draco

import "slices"

// A tableBuilder executes Edgebreaker symbols, each of which attaches a face
// to boundary edges of the faces before it.
//
// Only the first and last corners of an open fan are read during construction.
// A merge therefore relabels one corner, in constant time, and numberVertices
// relabels the others at the end.
type tableBuilder struct {
	cornerTable
	// fans has an element for each vertex so far.
	fans []vertexFan
	// merges lists the vertex merges in order.
	merges []vertexMerge
	// activeEdges is the stack of boundary edges at which faces can be attached.
	activeEdges []corner
}

// A vertexFan is the state of a vertex during construction.
type vertexFan struct {
	// leftmost is the most counterclockwise corner, or noCorner after a merge
	// into another vertex. It is retained when the fan closes.
	leftmost corner
	// valence is the number of edges at the vertex, or 0 when the fan is closed.
	valence int32
}

// A vertexMerge records that the corners of source belong to target.
type vertexMerge struct{ source, target uint32 }

// buildCornerTable returns the table that data encodes, and the leftmost corner of each vertex.
func buildCornerTable(s *stream, data *edgebreakerData) (*cornerTable, []corner, error) {
	b := &tableBuilder{
		fans:   s.allocateSlice[vertexFan](int64(data.vertexCount))[:0],
		merges: s.allocateSlice[vertexMerge](int64(data.splitSymbolCount))[:0],
		// Only E grows the stack, and it adds three vertices.
		activeEdges: s.allocateSlice[corner](int64(data.vertexCount / 3))[:0],
	}
	b.opposites = s.allocateSlice[corner](3 * int64(data.faceCount))
	b.vertices = s.allocateSlice[uint32](3 * int64(data.faceCount))
	if s.err != nil {
		return nil, nil, s.err
	}
	if err := b.addSymbolFaces(s, data); err != nil {
		return nil, nil, err
	}
	if err := b.addStartFaces(s, data); err != nil {
		return nil, nil, err
	}
	vertexCorners, err := b.numberVertices(s, len(data.seamFlags) > 0)
	return &b.cornerTable, vertexCorners, err
}

func (b *tableBuilder) addSymbolFaces(s *stream, data *edgebreakerData) error {
	events := data.splitEvents
	var activeValence int32
	for face := range int32(data.symbolCount) {
		if s.shouldStop() {
			return s.err
		}
		symbol := int32(symbolE)
		if face > 0 || !data.isValenceCoded {
			symbol = data.readSymbol(activeValence)
		}
		c := corner(3 * face)
		if !b.addFace(c, symbol) {
			return s.failf("corrupt connectivity: Edgebreaker symbol %d is invalid at face %d", symbol, face)
		}
		activeValence = b.fans[b.vertices[c+1]].valence

		for ; len(events) > 0 && events[len(events)-1].sourceFace == face; events = events[:len(events)-1] {
			event := events[len(events)-1]
			edge := c + 2
			if event.isRightEdge {
				edge = c + 1
			}
			// The first element of the S face is unused until joinEdges reads it.
			b.vertices[3*event.splitFace] = uint32(edge)
		}
	}
	return nil
}

// addFace adds the face whose first corner is c, and makes c the active edge.
// It reports whether symbol is valid in the current state.
func (b *tableBuilder) addFace(c corner, symbol int32) bool {
	b.opposites[c] = noCorner
	if symbol == symbolE {
		if cap(b.fans)-len(b.fans) < 3 {
			return false
		}
		b.opposites[c+1], b.opposites[c+2] = noCorner, noCorner
		b.addVertex(c)
		b.addVertex(c + 1)
		b.addVertex(c + 2)
		b.activeEdges = append(b.activeEdges, c)
		return true
	}

	top := len(b.activeEdges) - 1
	if top < 0 {
		return false
	}
	// The top of the stack is the newest face, so active is a boundary edge.
	active := b.activeEdges[top]
	b.activeEdges[top] = c
	switch symbol {
	case symbolC:
		return b.closeFan(c, active)
	case symbolS:
		return b.joinEdges(c, active)
	case symbolL:
		return b.extendEdge(c+1, c+2, c, active)
	case symbolR:
		return b.extendEdge(c+2, c, c+1, active)
	}
	return false
}

// addVertex creates a vertex whose only corner is c.
func (b *tableBuilder) addVertex(c corner) {
	b.vertices[c] = uint32(len(b.fans))
	b.fans = append(b.fans, vertexFan{leftmost: c, valence: 2})
}

func (b *tableBuilder) linkEdges(c, d corner) { b.opposites[c], b.opposites[d] = d, c }

// appendLeft adds c at the left end of the fan of the last vertex of a boundary edge.
func (b *tableBuilder) appendLeft(c, edge corner) {
	vertex := b.vertices[edge.previous()]
	b.vertices[c] = vertex
	fan := &b.fans[vertex]
	fan.leftmost = c
	fan.valence++
}

// appendRight adds c at the right end of the fan of the first vertex of a boundary edge.
func (b *tableBuilder) appendRight(c, edge corner) {
	vertex := b.vertices[edge.next()]
	b.vertices[c] = vertex
	b.fans[vertex].valence++
}

// fillFan makes c the corner that closes the fan of the first vertex of a
// boundary edge, and returns the other boundary edge of that vertex.
func (b *tableBuilder) fillFan(c, edge corner) corner {
	vertex := b.vertices[edge.next()]
	b.vertices[c] = vertex
	fan := &b.fans[vertex]
	fan.valence = 0
	return fan.leftmost.next()
}

// extendEdge executes L or R: it attaches a face with a new vertex at the corner tip.
func (b *tableBuilder) extendEdge(tip, next, previous, active corner) bool {
	if len(b.fans) == cap(b.fans) {
		return false
	}
	b.opposites[next], b.opposites[previous] = noCorner, noCorner
	b.linkEdges(tip, active)
	b.addVertex(tip)
	b.appendLeft(next, active)
	b.appendRight(previous, active)
	return true
}

// closeFan executes C: it attaches a face to the active edge and the adjacent boundary edge.
func (b *tableBuilder) closeFan(c, active corner) bool {
	adjacent := b.fillFan(c, active)
	if adjacent == active {
		return false
	}
	b.linkEdges(c+1, active)
	b.linkEdges(c+2, adjacent)
	b.appendRight(c+1, adjacent)
	b.appendLeft(c+2, active)
	return true
}

// joinEdges executes S: it attaches a face to the active edge and to another,
// which is that of a split event or else the next on the stack.
func (b *tableBuilder) joinEdges(c, active corner) bool {
	other := corner(b.vertices[c]) // 0 without a split event
	if other == 0 {
		top := len(b.activeEdges) - 2
		if top < 0 {
			return false
		}
		other = b.activeEdges[top]
		b.activeEdges = append(b.activeEdges[:top], c)
	}
	if other == active || b.opposites[other] != noCorner || len(b.merges) == cap(b.merges) {
		return false
	}
	merge := vertexMerge{source: b.vertices[active.next()], target: b.vertices[other.previous()]}
	if merge.source == merge.target {
		return false
	}
	b.linkEdges(c+1, active)
	b.linkEdges(c+2, other)
	b.vertices[c] = merge.target
	b.appendRight(c+1, other)
	b.appendLeft(c+2, active)

	source, target := &b.fans[merge.source], &b.fans[merge.target]
	b.vertices[source.leftmost] = merge.target
	target.leftmost = source.leftmost
	target.valence += source.valence
	source.leftmost = noCorner
	b.merges = append(b.merges, merge)
	return true
}

// addStartFaces adds the faces at which the encoder started its traversals.
// Each fills the boundary loop of three edges at the last edge of a component.
func (b *tableBuilder) addStartFaces(s *stream, data *edgebreakerData) error {
	faceCount := data.symbolCount
	for i := len(b.activeEdges) - 1; i >= 0; i-- {
		if s.shouldStop() {
			return s.err
		}
		if !data.startFaceFlags.decodeFlag() {
			continue
		}
		c, first := corner(3*faceCount), b.activeEdges[i]
		if faceCount == data.faceCount || b.opposites[first] != noCorner {
			return s.failf("corrupt connectivity: unexpected start face %d", faceCount)
		}
		second := b.fillFan(c+2, first)
		third := b.fillFan(c, second)
		if second == first || b.fillFan(c+1, third) != first {
			return s.failf("corrupt connectivity: start face %d is not at a boundary of 3 edges", faceCount)
		}
		b.linkEdges(c, first)
		b.linkEdges(c+1, second)
		b.linkEdges(c+2, third)
		faceCount++
	}
	if faceCount != data.faceCount {
		return s.failf("invalid face count %d: the connectivity has %d faces", data.faceCount, faceCount)
	}
	return nil
}

// numberVertices removes the merged vertices, relabels every corner, and
// returns the leftmost corner of each vertex. The order of the vertices
// determines that of the points. With preserveOrder false, the last vertex
// replaces each merged one, as in the reference decoder.
func (b *tableBuilder) numberVertices(s *stream, preserveOrder bool) ([]corner, error) {
	vertexCount := len(b.fans) - len(b.merges)
	newIndices := s.allocateSlice[uint32](int64(len(b.fans)))
	vertexCorners := s.allocateSlice[corner](int64(vertexCount))
	b.isBoundary = s.allocateSlice[bool](int64(vertexCount))
	moveVertex := func(oldIndex, newIndex int) {
		fan := b.fans[oldIndex]
		newIndices[oldIndex] = uint32(newIndex)
		vertexCorners[newIndex], b.isBoundary[newIndex] = fan.leftmost, fan.valence != 0
	}

	movedCount := 0
	for i, fan := range b.fans {
		switch {
		case s.shouldStop():
			return nil, s.err
		case fan.leftmost == noCorner:
		case preserveOrder:
			moveVertex(i, movedCount)
			movedCount++
		case i < vertexCount:
			moveVertex(i, i)
		}
	}
	if !preserveOrder {
		if err := b.replaceMergedVertices(s, newIndices, moveVertex); err != nil {
			return nil, err
		}
	}

	for i := len(b.merges) - 1; i >= 0 && !s.shouldStop(); i-- {
		newIndices[b.merges[i].source] = newIndices[b.merges[i].target]
	}
	for batch := range slices.Chunk(b.vertices, pollInterval) {
		if s.pollContext() {
			break
		}
		for i, vertex := range batch {
			batch[i] = newIndices[vertex]
		}
	}
	return vertexCorners, s.err
}

// replaceMergedVertices moves the last vertex to the index of each merged
// vertex, in merge order. A vertex can move several times, so each index above
// the final vertex count records in origins which vertex it currently holds.
func (b *tableBuilder) replaceMergedVertices(s *stream, origins []uint32, moveVertex func(oldIndex, newIndex int)) error {
	vertexCount := len(b.fans) - len(b.merges)
	last := len(b.fans) - 1
	for _, merge := range b.merges {
		for last >= vertexCount && b.fans[last].leftmost == noCorner && origins[last] == 0 && !s.shouldStop() {
			last--
		}
		if s.shouldStop() {
			return s.err
		}
		index := int(merge.source)
		if index > last {
			continue
		}
		origin := last
		if b.fans[last].leftmost == noCorner {
			origin = int(origins[last])
		}
		last--
		if index < vertexCount {
			moveVertex(origin, index)
		} else {
			origins[index] = uint32(origin)
		}
	}
	return nil
}
