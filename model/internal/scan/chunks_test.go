package scan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/raster/raster/model/internal/budget"
)

// Each line holds its own number. A few are irregular, and end a run within a round of chunks.
func TestChunkReaderPreservesOrderAndLineNumbers(t *testing.T) {
	const lineCount = 60000
	var text strings.Builder
	for line := 1; line <= lineCount; line++ {
		fmt.Fprintf(&text, "%20d%s\n", line, map[bool]string{true: " #"}[line%25000 < 2])
	}
	s := NewScanner(budget.New(t.Context(), 0, nil).NewAllocator(), strings.NewReader(text.String()))
	s.AllocateChunkBuffer(4 * int64(text.Len()))
	nextLine, generalCount := 1, 0
	assertNextLine := func(value float64) {
		if value != float64(nextLine) {
			t.Fatalf("value = %v, expected %d", value, nextLine)
		}
		nextLine++
	}
	r := ChunkReader[[]float64]{Terminator: "\n", ParseRecord: func(s *Scanner, result *[]float64) bool {
		var value [1]float64
		ok := s.ReadRow("", value[:])
		if ok {
			*result = append(*result, value[0])
		}
		return ok
	}, Commit: func(result *[]float64) {
		for _, value := range *result {
			assertNextLine(value)
		}
		*result = (*result)[:0]
	}}
	for ; s.Next(); generalCount++ {
		if s.LineNumber != nextLine {
			t.Fatalf("LineNumber = %d, expected %d", s.LineNumber, nextLine)
		}
		assertNextLine(s.ReadFloat())
		r.ReadRun(s)
	}
	if nextLine != lineCount+1 || generalCount > 15 || len(r.chunks) < 8 {
		t.Errorf("read %d lines, %d by the general path, in up to %d chunks: expected %d, at most 15, and at least 8", nextLine-1, generalCount, len(r.chunks), lineCount)
	}
}
