package pngstrips

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image/png"
	"io"
	"iter"
)

// A chunk is a whole chunk of a file: its length, type, payload and checksum.
type chunk []byte

const chunkOverheadBytes = 12

func (c chunk) readType() string    { return string(c[4:8]) }
func (c chunk) readPayload() []byte { return c[8 : len(c)-4] }

// cutChunk splits data after its first chunk. The chunk is nil if data has no complete one.
func cutChunk(data []byte) (first chunk, remainder []byte) {
	if len(data) < chunkOverheadBytes || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-chunkOverheadBytes) {
		return nil, data
	}
	length := chunkOverheadBytes + int(binary.BigEndian.Uint32(data))
	return data[:length], data[length:]
}

// iterateChunks yields the complete chunks at the start of data, with their offsets.
func iterateChunks(data []byte) iter.Seq2[int, chunk] {
	return func(yield func(int, chunk) bool) {
		c, remainder := cutChunk(data)
		for c != nil && yield(len(data)-len(remainder)-len(c), c) {
			c, remainder = cutChunk(remainder)
		}
	}
}

// verifyChecksums returns an error if the CRC of any chunk in data is wrong, or if ctx ends.
func verifyChecksums(ctx context.Context, data []byte) error {
	for _, c := range iterateChunks(data) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if crc32.ChecksumIEEE(c[4:len(c)-4]) != binary.BigEndian.Uint32(c[len(c)-4:]) {
			return png.FormatError(fmt.Sprintf("invalid checksum in chunk %q", c.readType()))
		}
	}
	return nil
}

// A payloadReader reads the payloads of consecutive chunks, and fails once its context has ended.
type payloadReader struct {
	ctx             context.Context
	payload, chunks []byte
}

func (r *payloadReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	length := 0
	for {
		n := copy(p[length:], r.payload)
		if length, r.payload = length+n, r.payload[n:]; length == len(p) {
			return length, nil
		}
		var c chunk
		if c, r.chunks = cutChunk(r.chunks); c == nil {
			return length, io.EOF
		}
		r.payload = c.readPayload()
	}
}
