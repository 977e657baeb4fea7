package draco

// A corner is one vertex of one face. Face f has the corners 3f, 3f+1 and 3f+2,
// counterclockwise. A corner also identifies the edge of its face opposite to it.
type corner int32

// noCorner is the result of crossing a boundary edge.
const noCorner corner = -1

func (c corner) face() uint32 { return uint32(c) / 3 }

// next and previous have no branches, which the processor would often mispredict.
func (c corner) next() corner { return c + 1 - 3*corner(uint32(c)%3>>1) }

func (c corner) previous() corner { return c - 1 + 3*corner((uint32(c)%3-1)>>31) }

// A cornerTable is the connectivity of an oriented manifold mesh. The corners
// of each vertex form exactly one fan, which is open if the vertex is on a
// boundary and closed otherwise. The decoder maintains this invariant for any
// input, so every iteration over a fan terminates.
type cornerTable struct {
	// opposites maps a corner to the corner on the other side of its edge, or to noCorner.
	opposites []corner
	// vertices maps a corner to its vertex.
	vertices []uint32
	// isBoundary reports for each vertex whether its fan is open.
	isBoundary []bool
}

func (t *cornerTable) faceCount() int { return len(t.vertices) / 3 }

// swingLeft returns the counterclockwise neighbor of c in its fan, or noCorner.
func (t *cornerTable) swingLeft(c corner) corner {
	if c = t.opposites[c.next()]; c == noCorner {
		return noCorner
	}
	return c.next()
}

// swingRight returns the clockwise neighbor of c in its fan, or noCorner.
func (t *cornerTable) swingRight(c corner) corner {
	if c = t.opposites[c.previous()]; c == noCorner {
		return noCorner
	}
	return c.previous()
}
