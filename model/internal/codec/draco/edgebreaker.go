package draco

import "github.com/raster/raster/internal/unsupported"

// A meshTopology is the connectivity that the attributes of an Edgebreaker mesh use.
type meshTopology struct {
	// positionTable connects all faces that share an edge.
	positionTable *cornerTable
	// seamTables has a table for each attribute with its own connectivity, in
	// which seams are boundaries. Without seams, the entry is positionTable.
	seamTables []*cornerTable
	// pointCorners maps a point to one of its corners.
	pointCorners []corner
}

// The Edgebreaker symbols, with the values that valence coding gives them. Each
// adds a face at the active edge.
const (
	symbolC = iota // closes the fan of a vertex
	symbolS        // joins two active edges and merges two vertices
	symbolL        // adds a vertex at the first end of the new active edge
	symbolR        // adds a vertex at the last end of the new active edge
	symbolE        // adds an isolated face
)

// Valence coding has one context for each vertex valence in this range.
const minValence, maxValence = 2, 7

// A splitEvent makes an edge of sourceFace an active edge of the later S face
// splitFace. It encodes a handle or a hole.
type splitEvent struct {
	sourceFace, splitFace int32
	isRightEdge           bool
}

// edgebreakerData is the parsed connectivity section of an Edgebreaker mesh.
type edgebreakerData struct {
	// vertexCount includes the vertices that S symbols merge.
	vertexCount, faceCount, symbolCount, splitSymbolCount int
	// splitEvents is in descending order of sourceFace.
	splitEvents []splitEvent

	isValenceCoded bool
	// symbolBits has the symbols of standard coding.
	symbolBits bitReader
	// contextSymbols has the symbols of each valence context, in reverse order.
	contextSymbols [maxValence - minValence + 1][]int32

	// startFaceFlags reports for each connected component whether a face closes its last edges.
	startFaceFlags flagDecoder
	// seamFlags reports, for each seam table and each interior edge, whether it is a seam.
	seamFlags []flagDecoder
}

// decodeEdgebreakerConnectivity sets the Indices and the PointCount of mesh.
func decodeEdgebreakerConnectivity(s *stream, mesh *Mesh) (*meshTopology, error) {
	data, err := readEdgebreakerData(s)
	if err != nil {
		return nil, err
	}
	table, vertexCorners, err := buildCornerTable(s, data)
	if err != nil {
		return nil, err
	}
	topology := &meshTopology{positionTable: table, seamTables: s.allocateSlice[*cornerTable](int64(len(data.seamFlags)))}
	for i := range topology.seamTables {
		if topology.seamTables[i], err = decodeSeamTable(s, table, &data.seamFlags[i]); err != nil {
			return nil, err
		}
	}
	mesh.Indices, topology.pointCorners, err = assignPoints(s, topology, vertexCorners)
	mesh.PointCount = len(topology.pointCorners)
	return topology, err
}

func readEdgebreakerData(s *stream) (*edgebreakerData, error) {
	const standardCoding, valenceCoding = 0, 2
	coding := s.readByte()
	if coding != standardCoding && coding != valenceCoding {
		return nil, s.failf("%w", unsupported.Errorf("unsupported Edgebreaker traversal type %d: must be 0 or 2", coding))
	}
	d := &edgebreakerData{isValenceCoded: coding == valenceCoding}
	vertexCount := s.readVarint()
	d.faceCount = s.readCount("face count", maxFaceCount)
	seamTableCount := s.readByte()
	d.symbolCount = s.readCount("Edgebreaker symbol count", d.faceCount)
	d.splitSymbolCount = s.readCount("split symbol count", d.symbolCount)
	d.vertexCount = s.checkCount("vertex count", vertexCount, 3*d.faceCount) + d.splitSymbolCount
	// A face without a symbol closes a component that has at least three other faces.
	s.checkCount("face count", uint64(d.faceCount), d.symbolCount+d.symbolCount/3)
	d.splitEvents = readSplitEvents(s, d.symbolCount)

	if !d.isValenceCoded {
		d.symbolBits.data = s.readBytes(s.readVarint())
		s.checkCount("Edgebreaker symbol count", uint64(d.symbolCount), 8*min(len(d.symbolBits.data), maxFaceCount/8))
	}
	d.startFaceFlags = readFlagDecoder(s)
	d.seamFlags = s.allocateSlice[flagDecoder](int64(seamTableCount))
	for i := range d.seamFlags {
		d.seamFlags[i] = readFlagDecoder(s)
	}
	if !d.isValenceCoded {
		return d, s.err
	}

	remainingCount := max(d.symbolCount-1, 0) // The first symbol is always E, and is not stored.
	for i := range d.contextSymbols {
		count := s.readCount("valence context symbol count", remainingCount)
		remainingCount -= count
		var err error
		if d.contextSymbols[i], err = decodeSymbols(s, count, 1); err != nil {
			return nil, err
		}
	}
	if remainingCount > 0 {
		return nil, s.failf("invalid Edgebreaker symbol count %d: the valence contexts encode %d", d.symbolCount, d.symbolCount-remainingCount)
	}
	return d, nil
}

// readSplitEvents reads the events, and converts their symbol indices to face
// indices. The encoder numbers the symbols in the reverse of the decoding order.
func readSplitEvents(s *stream, symbolCount int) []splitEvent {
	events := s.allocateSlice[splitEvent](int64(s.readCount("split event count", min(symbolCount, len(s.unread)/2))))
	sourceFace := symbolCount - 1
	for i := range events {
		if s.shouldStop() {
			return nil
		}
		sourceFace -= s.readCount("split event source offset", sourceFace)
		splitFace := sourceFace + s.readCount("split event target offset", symbolCount-1-sourceFace)
		if splitFace == sourceFace {
			_ = s.failf("invalid split event target offset 0: must be >= 1")
		}
		events[i] = splitEvent{sourceFace: int32(sourceFace), splitFace: int32(splitFace)}
	}
	edgeBits := s.readBytes((uint64(len(events)) + 7) / 8)
	for i := range events {
		if s.shouldStop() {
			return nil
		}
		events[i].isRightEdge = edgeBits[i/8]>>(i%8)&1 != 0
	}
	return events
}

// readSymbol returns the next symbol. Valence coding selects its context by
// the valence of the first vertex of the active edge. The result is not one of
// the symbol constants if the data is exhausted or corrupt.
func (d *edgebreakerData) readSymbol(valence int32) int32 {
	const invalidSymbol = -1
	if d.isValenceCoded {
		symbols := &d.contextSymbols[min(max(valence, minValence), maxValence)-minValence]
		last := len(*symbols) - 1
		if last < 0 {
			return invalidSymbol
		}
		symbol := (*symbols)[last]
		*symbols = (*symbols)[:last]
		return symbol
	}
	// C is the bit 0. Any other symbol is the bit 1 and a two-bit field.
	code := d.symbolBits.peekBits()
	d.symbolBits.bitOffset += 1 + code&1*2
	if d.symbolBits.byteCount() > uint64(len(d.symbolBits.data)) {
		return invalidSymbol
	}
	return int32(code&1) * (symbolS + int32(code>>1&3))
}
