package draco

import (
	"encoding/binary"
	"math"
	"slices"
)

// decodeSequentialConnectivity decodes a list of indices, and sets the Indices
// and the PointCount of mesh.
func decodeSequentialConnectivity(s *stream, mesh *Mesh) error {
	const deltaMethod, uncompressedMethod = 0, 1
	indexCount := 3 * s.readCount("face count", maxFaceCount)
	mesh.PointCount = s.readCount("point count", maxPointCount)

	indexSize := getIndexSize(mesh.PointCount)
	// readIndices fills a batch of consecutive indices.
	var readIndices func(batch []uint32)
	switch method := s.readByte(); method {
	case deltaMethod:
		deltas, err := decodeSymbols(s, indexCount, 1)
		if err != nil {
			return err
		}
		var index uint32
		readIndices = func(batch []uint32) {
			for i, delta := range deltas[:len(batch)] {
				// The low bit is the sign.
				index += uint32(delta) >> 1 * uint32(1-delta&1*2)
				batch[i] = index
			}
			deltas = deltas[len(batch):]
		}
	case uncompressedMethod:
		s.checkCount("index count", uint64(indexCount), len(s.unread)/max(indexSize, 1))
		readIndices = func(batch []uint32) { readUncompressedIndices(s, batch, indexSize) }
	default:
		return s.failf("invalid sequential connectivity method %d: must be 0 or 1", method)
	}

	mesh.Indices = s.allocateSlice[uint32](int64(indexCount))
	for batch := range slices.Chunk(mesh.Indices, pollInterval) {
		if s.pollContext() {
			break
		}
		readIndices(batch)
		if index := slices.Max(batch); index >= uint32(mesh.PointCount) {
			return s.failf("invalid point index %d: must be < %d", index, mesh.PointCount)
		}
	}
	return s.err
}

// readUncompressedIndices fills indices. If indexSize is not 0, s must have enough bytes.
func readUncompressedIndices(s *stream, indices []uint32, indexSize int) {
	data := s.readBytes(uint64(len(indices) * indexSize))
	switch indexSize {
	case 0:
		readVarintIndices(s, indices)
	case 1:
		for i := range indices {
			indices[i] = uint32(data[i])
		}
	case 2:
		for i := range indices {
			indices[i] = uint32(binary.LittleEndian.Uint16(data[2*i : 2*i+2]))
		}
	default:
		for i := range indices {
			indices[i] = binary.LittleEndian.Uint32(data[4*i : 4*i+4])
		}
	}
}

// readVarintIndices fills indices. The encoder writes varints of at most 3 bytes.
func readVarintIndices(s *stream, indices []uint32) {
	// The offset avoids a write to s for each index.
	data, offset := s.unread, 0
	for i := range indices {
		if offset+3 <= len(data) {
			first, second, third := uint32(data[offset]), uint32(data[offset+1]), uint32(data[offset+2])
			switch {
			case first < 0x80:
				indices[i], offset = first, offset+1
				continue
			case second < 0x80:
				indices[i], offset = first&0x7f|second<<7, offset+2
				continue
			case third < 0x80:
				indices[i], offset = first&0x7f|second&0x7f<<7|third<<14, offset+3
				continue
			}
		}
		s.readBytes(uint64(offset))
		indices[i] = uint32(min(s.readVarint(), math.MaxUint32))
		data, offset = s.unread, 0
	}
	s.readBytes(uint64(offset))
}

// getIndexSize returns the size in bytes of an uncompressed index, or 0 for a varint.
func getIndexSize(pointCount int) int {
	switch {
	case pointCount < 1<<8:
		return 1
	case pointCount < 1<<16:
		return 2
	case pointCount < 1<<21:
		return 0
	}
	return 4
}
