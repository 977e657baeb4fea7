package smalljpeg

const (
	maxCodeLength = 16
	// lookupBits is the length of the longest code that one table lookup decodes.
	lookupBits = 10
)

// A huffmanTable is a canonical Huffman code: codes of one length are consecutive integers.
type huffmanTable struct {
	lookup  [1 << lookupBits]lookupEntry // by the next bits
	end     [maxCodeLength + 1]int32     // by length, the code after the last
	offset  [maxCodeLength + 1]int32     // by length, from a code to its index in symbols
	symbols []byte
}

// A lookupEntry is a decoded symbol. It is zero for a code of more than lookupBits.
type lookupEntry struct {
	// totalLength is the number of bits of the code and of the value that follows it.
	totalLength, codeLength uint8
	// zeroCount is the number of zero coefficients before the value, and size its number of bits.
	zeroCount, size uint8
}

func newLookupEntry(symbol, codeLength uint8) lookupEntry {
	return lookupEntry{codeLength + symbol&15, codeLength, symbol >> 4, symbol & 15}
}

// maxZeroCount, in a symbol of size zero, denotes 16 zeros and not the end of a block.
const maxZeroCount = 15

func (e lookupEntry) isEndOfBlock() bool { return e.size == 0 && e.zeroCount != maxZeroCount }

// readValue returns the value that follows the code at the top of window. The lower half of the
// bit patterns are negative values.
func (e lookupEntry) readValue(window uint64) int32 {
	window <<= e.codeLength & 63
	sign := int64(^window) >> 63 // It is unpredictable, so this avoids a branch.
	return int32(int64(extractBits(window^uint64(sign), uint(e.size))) ^ sign - sign)
}

// readDefinition reads the number of codes of each length, and then their symbols.
func (h *huffmanTable) readDefinition(payload []byte) (remainder []byte, err error) {
	if len(payload) < maxCodeLength {
		return nil, newFormatError("Huffman table length %d: must be >= %d", len(payload), maxCodeLength)
	}
	*h = huffmanTable{symbols: payload[maxCodeLength:]}
	var code, index int32
	for length := 1; length <= maxCodeLength; length++ {
		count := int32(payload[length-1])
		if code+count > 1<<length || int(index+count) > len(h.symbols) {
			return nil, newFormatError("Huffman table with %d codes of length %d", count, length)
		}
		h.end[length], h.offset[length] = code+count, index-code
		if unusedBits := lookupBits - length; unusedBits >= 0 {
			for i := code << unusedBits; i < (code+count)<<unusedBits; i++ {
				h.lookup[i] = newLookupEntry(h.symbols[i>>unusedBits+index-code], uint8(length))
			}
		}
		code, index = 2*(code+count), index+count
	}
	return h.symbols[index:], nil
}

// lookUp returns the entry of the code at the top of window.
func (h *huffmanTable) lookUp(window uint64) lookupEntry { return h.lookup[window>>(64-lookupBits)] }

// searchLongCode is lookUp for a code of more than lookupBits. If h lacks the code, it marks r as
// invalid and returns the symbol zero.
func (h *huffmanTable) searchLongCode(window uint64, r *bitReader) lookupEntry {
	for length := uint8(lookupBits + 1); length <= maxCodeLength; length++ {
		if code := int32(window >> (64 - length)); code < h.end[length] {
			return newLookupEntry(h.symbols[code+h.offset[length]], length)
		}
	}
	r.isInvalid = true
	return newLookupEntry(0, 1)
}
