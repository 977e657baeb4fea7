package ktx2

import (
	"errors"
	"fmt"
	"math/bits"
)

const (
	maxCodeLength  = 16
	maxSymbolCount = 1<<14 - 1
	lookupBits     = 11
	// maxHuffmanTableBytes bounds the memory that readHuffmanTable allocates: two tables,
	// and a code length and an element of sortedSymbols for each symbol.
	maxHuffmanTableBytes = 2*(4<<lookupBits+2048) + 3*(maxSymbolCount+1)
)

var errInvalidCode = errors.New("a code is not in its Huffman table")

// A huffmanTable decodes a canonical Huffman code, as in Deflate. The code may be incomplete.
type huffmanTable struct {
	// lookup is indexed by the next bits of the stream. An element is symbol<<8 | length,
	// or 0 if no code of at most lookupBits bits matches.
	lookup [1 << lookupBits]uint32
	// codeCounts is the number of codes of each length.
	codeCounts [maxCodeLength + 1]int
	// sortedSymbols is in the order of the codes.
	sortedSymbols []uint16
}

// newHuffmanTable returns the table for the code length of each symbol, which is 0 if the
// symbol is unused.
func newHuffmanTable(codeLengths []uint8) (*huffmanTable, error) {
	t := new(huffmanTable)
	for _, length := range codeLengths {
		t.codeCounts[length]++
	}
	var nextCode, nextIndex [maxCodeLength + 1]int
	code, index := 0, 0
	for length := 1; length <= maxCodeLength; length++ {
		nextCode[length], nextIndex[length] = code, index
		code, index = code+t.codeCounts[length], index+t.codeCounts[length]
		if code > 1<<length {
			return nil, fmt.Errorf("a Huffman table is oversubscribed at code length %d", length)
		}
		code <<= 1
	}
	t.sortedSymbols = make([]uint16, index)
	for symbol, length := range codeLengths {
		if length == 0 {
			continue
		}
		t.sortedSymbols[nextIndex[length]] = uint16(symbol)
		if length <= lookupBits {
			for i := int(bits.Reverse16(uint16(nextCode[length])) >> (16 - length)); i < len(t.lookup); i += 1 << length {
				t.lookup[i] = uint32(symbol)<<8 | uint32(length)
			}
		}
		nextCode[length]++
		nextIndex[length]++
	}
	return t, nil
}

// readSymbol returns the next symbol of r, or 0 after it has set r's error.
func (t *huffmanTable) readSymbol(r *bitReader) int {
	nextBits := r.peekBits()
	if entry := t.lookup[nextBits%(1<<lookupBits)]; entry != 0 {
		r.skipBits(int(entry & 0xff))
		return int(entry >> 8)
	}
	// offset is the code's distance from the first code of the current length.
	offset, firstIndex := 0, 0
	for length := 1; length <= maxCodeLength; length++ {
		offset = offset<<1 | int(nextBits&1)
		nextBits >>= 1
		count := t.codeCounts[length]
		if offset < count {
			r.skipBits(length)
			return int(t.sortedSymbols[firstIndex+offset])
		}
		offset, firstIndex = offset-count, firstIndex+count
	}
	r.setError(errInvalidCode)
	return 0
}

// codeLengthOrder is the order in which the symbols that encode code lengths are listed.
var codeLengthOrder = [...]uint8{17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16}

// codeLengthRuns describes the symbols above maxCodeLength, which encode runs of zero or of
// the previous code length.
var codeLengthRuns = [...]struct {
	extraBits, minCount int
	repeatsPrevious     bool
}{{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}}

// readHuffmanTables reads consecutive tables.
func readHuffmanTables(r *bitReader, tables ...**huffmanTable) (err error) {
	for _, table := range tables {
		if *table, err = readHuffmanTable(r); err != nil {
			return err
		}
	}
	return nil
}

// readHuffmanTable reads a table, whose code lengths are themselves Huffman-coded.
func readHuffmanTable(r *bitReader) (*huffmanTable, error) {
	codeLengths := make([]uint8, r.readBits(14))
	if len(codeLengths) == 0 { // The encoder writes only this count for an unused table.
		return new(huffmanTable), r.checkError()
	}
	listedCount := r.readBits(5)
	if listedCount > len(codeLengthOrder) {
		return nil, fmt.Errorf("invalid number of code length codes %d: must be <= %d", listedCount, len(codeLengthOrder))
	}
	var listedLengths [len(codeLengthOrder)]uint8
	for _, symbol := range codeLengthOrder[:listedCount] {
		listedLengths[symbol] = uint8(r.readBits(3))
	}
	lengthTable, err := newHuffmanTable(listedLengths[:])
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(codeLengths) && r.checkError() == nil; {
		symbol := lengthTable.readSymbol(r)
		if symbol <= maxCodeLength {
			codeLengths[i] = uint8(symbol)
			i++
			continue
		}
		run := codeLengthRuns[symbol-maxCodeLength-1]
		end := i + run.minCount + r.readBits(run.extraBits)
		switch {
		case end > len(codeLengths):
			r.setError(fmt.Errorf("a run of code lengths ends at symbol %d of %d", end, len(codeLengths)))
		case !run.repeatsPrevious:
			i = end
		case i == 0 || codeLengths[i-1] == 0:
			r.setError(fmt.Errorf("a run at symbol %d has no previous code length to repeat", i))
		default:
			for ; i < end; i++ {
				codeLengths[i] = codeLengths[i-1]
			}
		}
	}
	if err := r.checkError(); err != nil {
		return nil, err
	}
	return newHuffmanTable(codeLengths)
}
