package draco

// decodeSeamTable decodes which interior edges of base are seams of an
// attribute, and returns a table in which they are boundaries. It returns base
// if there are none. Some vertex indices of the result have no corners.
func decodeSeamTable(s *stream, base *cornerTable, seamFlags *flagDecoder) (*cornerTable, error) {
	var opposites []corner
	seamCornerCount := 0
	for i, opposite := range base.opposites {
		if s.shouldStop() {
			return nil, s.err
		}
		// An edge has one flag, at its first corner.
		if opposite < corner(i) || !seamFlags.decodeFlag() {
			continue
		}
		if opposites == nil {
			if opposites = s.allocateSlice[corner](int64(len(base.opposites))); s.err != nil {
				return nil, s.err
			}
			copy(opposites, base.opposites)
		}
		opposites[i], opposites[opposite] = noCorner, noCorner
		seamCornerCount += 2
	}
	if seamFlags.isOverrun() {
		return nil, s.failf("corrupt connectivity: too few seam flags for %d faces", base.faceCount())
	}
	if opposites == nil {
		return base, nil
	}

	table := &cornerTable{
		opposites:  opposites,
		vertices:   s.allocateSlice[uint32](int64(len(base.vertices))),
		isBoundary: s.allocateSlice[bool](int64(len(base.isBoundary) + seamCornerCount)),
	}
	copy(table.vertices, base.vertices)
	vertex := copy(table.isBoundary, base.isBoundary)
	// Each side of a seam is the left end of a fan, which becomes a new vertex.
	for i, opposite := range opposites {
		if s.shouldStop() {
			return nil, s.err
		}
		if opposite == base.opposites[i] {
			continue
		}
		for c := corner(i).previous(); c != noCorner && !s.shouldStop(); c = table.swingRight(c) {
			table.vertices[c] = uint32(vertex)
		}
		table.isBoundary[vertex] = true
		vertex++
	}
	return table, s.err
}

// assignPoints divides each vertex into points, so that the corners of a point
// have the same vertex in every seam table. It returns the point of each corner
// and a corner of each point. vertexCorners has the leftmost corner of each vertex.
func assignPoints(s *stream, topology *meshTopology, vertexCorners []corner) (indices []uint32, pointCorners []corner, err error) {
	base := topology.positionTable
	tables := s.allocateSlice[*cornerTable](int64(len(topology.seamTables)))[:0]
	pointCapacity := int64(len(vertexCorners))
	for _, table := range topology.seamTables {
		if table != base {
			tables = append(tables, table)
			pointCapacity += int64(len(table.isBoundary) - len(base.isBoundary))
		}
	}
	if len(tables) == 0 {
		return base.vertices, vertexCorners, s.err
	}

	indices = s.allocateSlice[uint32](int64(len(base.vertices)))
	pointCorners = s.allocateSlice[corner](min(pointCapacity, int64(len(base.vertices))))[:0]
	// Most vertices are one point. A linear pass assigns their corners, which is
	// faster than following each fan. pointRanks has the point plus 1 for those.
	pointRanks := s.allocateSlice[uint32](int64(len(vertexCorners)))
	for vertex, start := range vertexCorners {
		if s.shouldStop() {
			return nil, nil, s.err
		}
		if !base.isBoundary[vertex] {
			seamCorner := findFirstSeamCorner(s, base, tables, start)
			if seamCorner == noCorner {
				pointCorners = append(pointCorners, start)
				pointRanks[vertex] = uint32(len(pointCorners))
				continue
			}
			start = seamCorner
		}
		for c, previous := start, noCorner; ; {
			if s.shouldStop() {
				return nil, nil, s.err
			}
			if previous == noCorner || isSeparated(tables, c, previous) {
				pointCorners = append(pointCorners, c)
			}
			indices[c] = uint32(len(pointCorners) - 1)
			if previous, c = c, base.swingRight(c); c == noCorner || c == start {
				break
			}
		}
	}
	for c := 0; c < len(indices) && !s.shouldStop(); c++ {
		if rank := pointRanks[base.vertices[c]]; rank != 0 {
			indices[c] = rank - 1
		}
	}
	return indices, pointCorners, s.err
}

// findFirstSeamCorner returns the corner at which the points of a closed fan
// begin: the first clockwise from start that has another vertex, in the first
// table that divides the fan. It returns noCorner if no table does.
func findFirstSeamCorner(s *stream, base *cornerTable, tables []*cornerTable, start corner) corner {
	for _, table := range tables {
		vertex := table.vertices[start]
		if !table.isBoundary[vertex] {
			continue
		}
		for c := base.swingRight(start); c != start && !s.shouldStop(); c = base.swingRight(c) {
			if table.vertices[c] != vertex {
				return c
			}
		}
	}
	return noCorner
}

// isSeparated reports whether c and d have different vertices in any of tables.
func isSeparated(tables []*cornerTable, c, d corner) bool {
	for _, table := range tables {
		if table.vertices[c] != table.vertices[d] {
			return true
		}
	}
	return false
}
