package meshopt

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// A TRIANGLES stream holds one code byte for each triangle, then the extra data
// that some codes consume, then a lookup table (codeaux in the specification).
const (
	trianglesHeader = 0xe1
	lookupTableSize = 16
	fifoSize        = 16
)

func validateTrianglesLayout(s Stream) error {
	if s.Count%3 != 0 {
		return fmt.Errorf("invalid count %d: must be a multiple of 3", s.Count)
	}
	return validateIndicesLayout(s)
}

func computeMinTrianglesSize(s Stream) uint64 { return 1 + uint64(s.Count/3) + lookupTableSize }

// A fifo is a ring buffer of the most recently pushed entries.
type fifo[T any] struct {
	entries   [fifoSize]T
	pushCount uint
}

func (f *fifo[T]) push(entry T) {
	f.entries[f.pushCount%fifoSize] = entry
	f.pushCount++
}

// peek returns the entry at index, where 0 is the most recent, and reports
// whether that entry has been written.
func (f *fifo[T]) peek(index byte) (T, bool) {
	return f.entries[(f.pushCount-1-uint(index))%fifoSize], uint(index) < f.pushCount
}

type edge struct{ start, end uint32 }

// A triangleDecoder holds the state that persists between triangles.
type triangleDecoder struct {
	edges       fifo[edge]
	vertices    fifo[uint32]
	nextIndex   uint32 // the predicted index of the next new vertex
	lastIndex   uint32 // the baseline of explicitly encoded indices
	lookupTable [lookupTableSize]byte
	unread      []byte // the extra data, followed by the lookup table
	err         error  // the first error; decoding continues to the end of the batch
}

func decodeTriangles(ctx context.Context, s Stream, dst []byte) error {
	triangleCount, triangleSize := s.Count/3, 3*s.ByteStride
	d := triangleDecoder{
		lookupTable: [lookupTableSize]byte(s.Data[len(s.Data)-lookupTableSize:]),
		unread:      s.Data[1+triangleCount:],
	}
	for i, entry := range d.lookupTable {
		if entry>>4 == 15 || entry&15 == 15 || i >= 14 && entry != 0 {
			return fmt.Errorf("invalid codeaux[%d] %#02x: no nibble may be 0xf, and entries 14 and 15 must be 0", i, entry)
		}
	}
	for codes := range slices.Chunk(s.Data[1:1+triangleCount], batchSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if d.decodeBatch(dst, s.ByteStride, codes); d.err != nil {
			return d.err
		}
		dst = dst[len(codes)*triangleSize:]
	}
	return checkTailSize(d.unread, lookupTableSize)
}

// decodeBatch writes one triangle to dst for each code.
func (d *triangleDecoder) decodeBatch(dst []byte, byteStride int, codes []byte) {
	for _, code := range codes {
		var a, b, c uint32
		if code < 0xf0 {
			// The high nibble selects a recent edge, and the low nibble the third vertex.
			sharedEdge, ok := d.edges.peek(code >> 4)
			if !ok {
				d.setFIFOError("edge", code>>4)
				return
			}
			a, b = sharedEdge.start, sharedEdge.end
			switch vertexCode := code & 15; {
			case vertexCode == 0:
				c = d.allocateIndex()
				d.vertices.push(c)
			case vertexCode < 13:
				if c, ok = d.vertices.peek(vertexCode); !ok {
					d.setFIFOError("vertex", vertexCode)
					return
				}
			case vertexCode < 15:
				d.lastIndex += 2*uint32(vertexCode) - 27 // Code 13 is -1, and code 14 is +1.
				c = d.lastIndex
				d.vertices.push(c)
			default:
				c = d.readIndex()
				d.vertices.push(c)
			}
		} else {
			a, b, c = d.decodeUnconnectedTriangle(code)
			d.edges.push(edge{b, a})
		}
		d.edges.push(edge{c, b})
		d.edges.push(edge{a, c})

		if byteStride == 4 && len(dst) >= 12 {
			binary.LittleEndian.PutUint64(dst, uint64(a)|uint64(b)<<32)
			binary.LittleEndian.PutUint32(dst[8:12], c)
			dst = dst[12:]
		} else if len(dst) >= 6 {
			binary.LittleEndian.PutUint32(dst, a&0xffff|b<<16)
			binary.LittleEndian.PutUint16(dst[4:6], uint16(c))
			dst = dst[6:]
		}
	}
}

// decodeUnconnectedTriangle decodes a triangle with code >= 0xf0, which uses no
// entry of the edge FIFO, and updates the vertex FIFO.
func (d *triangleDecoder) decodeUnconnectedTriangle(code byte) (a, b, c uint32) {
	vertexCodes := d.lookupTable[code&15]
	if code >= 0xfe {
		if len(d.unread) <= lookupTableSize {
			d.setError(errTruncated)
			return 0, 0, 0
		}
		vertexCodes, d.unread = d.unread[0], d.unread[1:]
		if vertexCodes == 0 {
			d.nextIndex = 0
		}
	}
	if code == 0xff {
		a = d.readIndex()
	} else {
		a = d.allocateIndex()
	}
	// Both FIFO indices are relative to the state before this triangle.
	b, isNewB := d.decodeVertex(vertexCodes >> 4)
	c, isNewC := d.decodeVertex(vertexCodes & 15)
	d.vertices.push(a)
	if isNewB {
		d.vertices.push(b)
	}
	if isNewC {
		d.vertices.push(c)
	}
	return a, b, c
}

// decodeVertex decodes the second or third index of an unconnected triangle.
// isNew is false if the index comes from the vertex FIFO.
func (d *triangleDecoder) decodeVertex(vertexCode byte) (index uint32, isNew bool) {
	switch vertexCode {
	case 0:
		return d.allocateIndex(), true
	case 15:
		return d.readIndex(), true
	}
	index, ok := d.vertices.peek(vertexCode - 1)
	if !ok {
		d.setFIFOError("vertex", vertexCode-1)
	}
	return index, false
}

// allocateIndex returns nextIndex and increments it.
func (d *triangleDecoder) allocateIndex() uint32 {
	d.nextIndex++
	return d.nextIndex - 1
}

// readIndex reads an index that the extra data encodes as a delta from lastIndex.
func (d *triangleDecoder) readIndex() uint32 {
	if len(d.unread) <= lookupTableSize {
		d.setError(errTruncated)
		return 0
	}
	code, size := decodeVarint((*[maxVarintSize]byte)(d.unread))
	if size > maxVarintSize {
		d.setError(errVarintTooLong)
		return 0
	}
	d.unread = d.unread[size:]
	d.lastIndex += decodeZigzag(code)
	return d.lastIndex
}

func (d *triangleDecoder) setFIFOError(fifoName string, index byte) {
	if d.err == nil {
		d.err = fmt.Errorf("corrupt data: a triangle reads entry %d of the %s FIFO before it is written", index, fifoName)
	}
}

func (d *triangleDecoder) setError(err error) {
	if d.err == nil {
		d.err = err
	}
}
