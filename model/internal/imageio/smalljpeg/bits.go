package smalljpeg

import (
	"bytes"
	"encoding/binary"
)

const (
	// minWindowBits is the number of valid bits that peekAt returns.
	minWindowBits = 57
	// maxSymbolBits is the maximum length of a code and its value.
	maxSymbolBits = maxCodeLength + 15
	// maxBlockBytes exceeds the size of any block's data: 64 symbols, and 63 correction bits.
	maxBlockBytes = 512
	bufferBytes   = 4096
)

// A bitReader reads the entropy-coded data of a scan. It copies the data to a buffer without the
// stuffed zeros, so that the inner loops have no state but a position, and no test for the end.
// The bits after the end are arbitrary, and hasOverrun detects their use.
type bitReader struct {
	buffer           [bufferBytes + 8]byte
	position, length uint   // in buffer, in bits
	input            []byte // the bytes that have not been buffered
	isAtEnd          bool   // input is empty or starts with a marker.
	isInvalid        bool   // A code was not in its table, or a restart marker was missing.
}

// reset starts to read the data at the start of input.
func (r *bitReader) reset(input []byte) {
	r.input, r.position, r.length, r.isAtEnd = input, 0, 0, false
}

// bufferBlock ensures that the buffer contains all the data of the next block.
func (r *bitReader) bufferBlock() {
	if r.position+8*maxBlockBytes > r.length && !r.isAtEnd {
		r.fillBuffer()
	}
}

func (r *bitReader) fillBuffer() {
	length := copy(r.buffer[:], r.buffer[r.position/8:r.length/8])
	for length < bufferBytes && !r.isAtEnd {
		run, _, _ := bytes.Cut(r.input[:min(len(r.input), bufferBytes-length)], []byte{0xff})
		switch {
		case len(run) > 0:
			length, r.input = length+copy(r.buffer[length:], run), r.input[len(run):]
		case len(r.input) > 1 && r.input[1] == 0: // The stuffed zero distinguishes 0xff from a marker.
			r.buffer[length] = 0xff
			length, r.input = length+1, r.input[2:]
		default:
			r.isAtEnd = true
		}
	}
	r.position, r.length = r.position%8, 8*uint(length)
}

// hasOverrun reports whether bits after the end have been consumed.
func (r *bitReader) hasOverrun() bool { return r.position > r.length }

// peekAt returns a window of the bits from a position, with the first as its most significant bit.
func (r *bitReader) peekAt(position uint) uint64 {
	start := position / 8 % bufferBytes
	return binary.BigEndian.Uint64(r.buffer[start:start+8]) << (position % 8)
}

// extractBits returns the first count bits of a window, where count is from 0 to 63.
func extractBits(window uint64, count uint) uint64 { return window >> 1 >> (^count & 63) }

// readBitsAt returns count bits from a position, where count is from 0 to 63.
func (r *bitReader) readBitsAt(position, count uint) uint64 {
	return extractBits(r.peekAt(position)>>32<<32|r.peekAt(position+32)>>32, count)
}

// readBits consumes and returns the next count bits, where count is from 0 to 63.
func (r *bitReader) readBits(count uint) uint64 {
	r.position += count
	return r.readBitsAt(r.position-count, count)
}

// An indexList holds the indices of the set bits of a word, in increasing order, and padding.
type indexList [64 + 8]uint8

// byteIndices has, for each byte, the indices of its set bits and their number.
var byteIndices = func() (table [256]struct{ indices, count uint64 }) {
	for value := 1; value < len(table); value++ {
		entry := table[value>>1]
		entry.indices += 0x0101010101010101 & (1<<(8*entry.count) - 1)
		if value&1 != 0 {
			entry.indices, entry.count = entry.indices<<8, entry.count+1
		}
		table[value] = entry
	}
	return table
}()

// listSetBits lists the set bits of word, and returns their number. Unlike a loop over the bits, it has
// no unpredictable branch.
func (l *indexList) listSetBits(word uint64) int {
	const increment = 0x0808080808080808
	var count uint64
	for offsets := uint64(0); offsets != 8*increment; offsets, word = offsets+increment, word>>8 {
		entry := &byteIndices[uint8(word)]
		binary.LittleEndian.PutUint64(l[count%64:count%64+8], entry.indices+offsets)
		count += entry.count
	}
	return int(count)
}
