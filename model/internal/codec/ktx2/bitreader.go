package ktx2

import (
	"encoding/binary"
	"errors"
)

// A bitReader reads a BasisLZ stream, from the least significant bit of each byte. After an
// error it continues to return values, so that a loop needs to call checkError only
// periodically.
type bitReader struct {
	data     []byte // the bytes that are not in buffer
	buffer   uint64
	bitCount int // the number of valid bits in buffer: negative after a read past the end
	err      error
}

// peekBits returns at least the next 16 bits, with zeros past the end of the stream.
func (r *bitReader) peekBits() uint32 {
	if r.bitCount < 16 {
		r.refillBuffer()
	}
	return uint32(r.buffer)
}

func (r *bitReader) refillBuffer() {
	if len(r.data) >= 4 {
		r.buffer |= uint64(binary.LittleEndian.Uint32(r.data)) << r.bitCount
		r.data, r.bitCount = r.data[4:], r.bitCount+32
		return
	}
	for ; len(r.data) > 0; r.data = r.data[1:] {
		r.buffer |= uint64(r.data[0]) << r.bitCount
		r.bitCount += 8
	}
}

// skipBits consumes count bits that peekBits has returned.
func (r *bitReader) skipBits(count int) {
	r.buffer >>= count & 63
	r.bitCount -= count
}

// readBits reads at most 16 bits.
func (r *bitReader) readBits(count int) int {
	value := r.peekBits() & (1<<count - 1)
	r.skipBits(count)
	return int(value)
}

// readRunLength reads a variable-length integer, whose chunks have chunkBits bits and a
// continuation bit. The result is limited to the maximum number of blocks.
func (r *bitReader) readRunLength(chunkBits int) int {
	const maxBlockCount = MaxSide / blockSide * MaxSide / blockSide
	var value uint64
	for shift := 0; shift < 32; shift += chunkBits {
		value |= uint64(r.readBits(chunkBits)) << shift
		if r.readBits(1) == 0 {
			return int(min(value, maxBlockCount))
		}
	}
	r.setError(errors.New("a run length exceeds 32 bits"))
	return 0
}

// setError records err, unless it results from an earlier error.
func (r *bitReader) setError(err error) {
	if r.checkError() == nil {
		r.err = err
	}
}

var errEndOfStream = errors.New("unexpected end of the bitstream")

// checkError returns the first error.
func (r *bitReader) checkError() error {
	if r.err == nil && r.bitCount < 0 {
		return errEndOfStream
	}
	return r.err
}
