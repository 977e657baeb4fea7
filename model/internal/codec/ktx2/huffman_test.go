package ktx2

import (
	"encoding/binary"
	"errors"
	"testing"
)

// The reference files are too small to have codes that exceed lookupBits.
func TestHuffmanCodesOfEveryLength(t *testing.T) {
	// With these lengths, the code of symbol n is n ones and a zero, and 16 ones are unassigned.
	codeLengths := make([]uint8, maxCodeLength)
	for symbol := range codeLengths {
		codeLengths[symbol] = uint8(symbol + 1)
	}
	table, err := newHuffmanTable(codeLengths)
	if err != nil {
		t.Fatal(err)
	}
	for expected := range codeLengths {
		r := &bitReader{data: binary.LittleEndian.AppendUint32(nil, 1<<expected-1|5<<(expected+1))}
		if actual, nextBits := table.readSymbol(r), r.readBits(3); actual != expected || nextBits != 5 || r.checkError() != nil {
			t.Errorf("expected symbol %d and then 5, actual %d and %d, error %v", expected, actual, nextBits, r.checkError())
		}
	}
	r := &bitReader{data: []byte{0xff, 0xff}}
	if table.readSymbol(r); !errors.Is(r.checkError(), errInvalidCode) {
		t.Errorf("unassigned code: expected %v, actual %v", errInvalidCode, r.checkError())
	}
	if _, err := newHuffmanTable([]uint8{1, 1, 2}); err == nil {
		t.Error("error = nil for an oversubscribed code, expected an error")
	}
}
