package meshopt

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	indicesHeader   = 0xd1
	indicesTailSize = 4
	maxVarintSize   = 5

	// batchSize is the number of indices or triangles that are decoded between
	// two checks of the context.
	batchSize = 4096
)

var errVarintTooLong = errors.New("corrupt data: an index delta is a varint of more than 5 bytes")

func validateIndicesLayout(s Stream) error {
	if s.ByteStride != 2 && s.ByteStride != 4 {
		return fmt.Errorf("invalid byteStride %d: must be 2 or 4", s.ByteStride)
	}
	if s.hasFilter() {
		return fmt.Errorf("invalid filter %q: must be NONE in this mode", s.Filter)
	}
	return nil
}

func computeMinIndicesSize(s Stream) uint64 { return 1 + uint64(s.Count) + indicesTailSize }

func decodeIndices(ctx context.Context, s Stream, dst []byte) error {
	var baselines [2]uint32
	unread := s.Data[1:]
	for batch := range slices.Chunk(dst, batchSize*s.ByteStride) {
		err := ctx.Err()
		if err == nil {
			unread, err = decodeIndexBatch(batch, s.ByteStride, unread, &baselines)
		}
		if err != nil {
			return err
		}
	}
	return checkTailSize(unread, indicesTailSize)
}

// decodeIndexBatch fills dst with indices from src, which includes the tail
// block, and returns the remainder of src.
func decodeIndexBatch(dst []byte, byteStride int, src []byte, baselines *[2]uint32) ([]byte, error) {
	for len(dst) >= 2 {
		if len(src) <= indicesTailSize {
			return nil, errTruncated
		}
		code, size := decodeVarint((*[maxVarintSize]byte)(src))
		if size > maxVarintSize {
			return nil, errVarintTooLong
		}
		src = src[size:]
		index := baselines[code&1] + decodeZigzag(code>>1)
		baselines[code&1] = index
		if byteStride == 4 && len(dst) >= 4 {
			binary.LittleEndian.PutUint32(dst, index)
			dst = dst[4:]
		} else {
			binary.LittleEndian.PutUint16(dst, uint16(index))
			dst = dst[2:]
		}
	}
	return src, nil
}

// decodeVarint decodes an unsigned LEB128 value modulo 2^32. If the value does
// not end within src, size exceeds maxVarintSize. Unlike binary.Uvarint, it is
// inlined into the decoding loops.
func decodeVarint(src *[maxVarintSize]byte) (value uint32, size uint) {
	for ; size < maxVarintSize; size++ {
		value |= uint32(src[size]&0x7f) << (7 * size & 31)
		if src[size] < 0x80 {
			break
		}
	}
	return value, size + 1
}

// decodeZigzag returns the two's complement delta that code represents.
func decodeZigzag(code uint32) uint32 { return code>>1 ^ -(code & 1) }
