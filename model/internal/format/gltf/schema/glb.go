package schema

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan"
)

// SplitGLB returns the JSON chunk of a GLB file, and its binary chunk or nil.
func SplitGLB(b *budget.Budget, data []byte) (text, binaryChunk []byte, err error) {
	const fileHeaderSize, chunkHeaderSize = 12, 8
	const jsonType, binaryType = "JSON", "BIN\x00"
	if len(data) < fileHeaderSize+chunkHeaderSize {
		return nil, nil, fmt.Errorf("%w in the GLB header", io.ErrUnexpectedEOF)
	}
	if version := binary.LittleEndian.Uint32(data[4:]); version != 2 {
		return nil, nil, unsupported.Errorf("unsupported glTF version %d: the GLB version must be 2", version)
	}
	for offset := fileHeaderSize; len(data)-offset >= chunkHeaderSize && binaryChunk == nil; {
		b.CheckContext()
		length, chunkType := binary.LittleEndian.Uint32(data[offset:]), string(data[offset+4:offset+8])
		remainder := data[offset+chunkHeaderSize:]
		if uint64(length) > uint64(len(remainder)) {
			if chunkType != jsonType && chunkType != binaryType {
				break
			}
			return nil, nil, scan.WrapOffset(int64(offset), fmt.Errorf("%w: the chunk length is %d, but %d bytes remain", io.ErrUnexpectedEOF, length, len(remainder)))
		}
		switch {
		case chunkType == jsonType && text == nil:
			text = remainder[:length]
		case chunkType == binaryType:
			binaryChunk = remainder[:length]
		}
		offset += chunkHeaderSize + int(length)
	}
	if text == nil {
		return nil, nil, errors.New("the GLB file has no JSON chunk")
	}
	return text, binaryChunk, nil
}
