package scan

import (
	"bytes"
	"sync/atomic"

	"github.com/raster/raster/internal/parallel"
)

const (
	// chunkSize is the number of bytes of text in one task.
	chunkSize = 16 << 10
	// maxChunkCount is the maximum number of tasks in one round.
	maxChunkCount = 12
	// maxRecordSize is the usual upper bound of the size of a record, in bytes.
	maxRecordSize = 512
	// resultBytesPerByte bounds the memory of a chunk's result, for each byte of its text: a float64
	// for every two bytes, in a slice that grows.
	resultBytesPerByte = 16
)

// AllocateChunkBuffer enlarges the buffer for a file of the given size, so that it holds several chunks. It
// must be called before the first line is read.
func (s *Scanner) AllocateChunkBuffer(fileSize int64) {
	if size := min(fileSize/16, maxChunkCount*chunkSize); size >= 4*chunkSize {
		s.lines.Buffer(s.allocator.Make[byte](int(size)), MaxLineLength)
	}
}

// A ChunkReader reads a run of regular records, each of one or more lines. A long run is divided
// into chunks that are parsed in parallel. The chunks do not depend on the number of cores.
type ChunkReader[T any] struct {
	// Terminator is the text at the end of each record.
	Terminator string
	// ParseRecord consumes a record from s.Lookahead and adds it to result, or returns false and adds
	// nothing. It is called concurrently, and must not use the other fields of s.
	ParseRecord func(s *Scanner, result *T) bool
	// Commit is called with each chunk's result in order, and empties it.
	Commit func(result *T)

	chunks []*chunk[T]
	// runLength is the number of bytes in the current run. It bounds the size of the next round, and
	// so the work that is discarded when the run ends.
	runLength int
	// Each consecutive empty run makes ReadRun skip one more call, so that a file of irregular
	// records is not parsed twice.
	emptyRunCount, skipCount int
}

type chunk[T any] struct {
	scanner Scanner
	// endLength is the length of scanner.Lookahead at the end of the chunk.
	endLength    int
	reservedSize int // the longest text for whose result memory is reserved
	result       T
	_            [64]byte // prevents false sharing
}

// ReadRun consumes the regular records at the start of s.Lookahead.
func (r *ChunkReader[T]) ReadRun(s *Scanner) {
	if r.skipCount > 0 {
		r.skipCount--
		return
	}
	const maxSkipCount = 64
	firstLine := s.LineNumber
	for isComplete := true; isComplete && s.Err == nil && len(s.Lookahead) > 0; {
		chunks := r.splitChunks(s)
		if len(chunks) == 1 {
			r.parseChunk(chunks[0])
		} else {
			r.parseInParallel(chunks)
		}
		for i, c := range chunks {
			if !isComplete {
				c.result = *new(T)
				continue
			}
			remainingLength := len(c.scanner.Lookahead)
			isComplete = remainingLength == c.endLength || remainingLength < c.endLength && i == len(chunks)-1
			r.runLength = min(r.runLength+len(s.Lookahead)-remainingLength, maxChunkCount*chunkSize)
			s.Lookahead, s.LineNumber = c.scanner.Lookahead, s.LineNumber+c.scanner.LineNumber
			r.Commit(&c.result)
		}
	}
	if len(s.Lookahead) > maxRecordSize { // Otherwise the run may continue in the next buffer.
		r.runLength = 0
	}
	if s.LineNumber > firstLine {
		r.emptyRunCount = 0
	} else {
		r.skipCount, r.emptyRunCount = r.emptyRunCount, min(r.emptyRunCount+1, maxSkipCount)
	}
}

// splitChunks returns the chunks of the next round. Only the last may end within a record.
func (r *ChunkReader[T]) splitChunks(s *Scanner) []*chunk[T] {
	text := s.Lookahead
	for count := 1; ; count++ {
		size, isLast := min(len(text), chunkSize), true
		if size < len(text) && count*chunkSize < r.runLength {
			if i := bytes.LastIndex(text[:size], []byte(r.Terminator)); i >= 0 {
				size, isLast = i+len(r.Terminator), false
			}
		}
		if count > len(r.chunks) {
			r.chunks = append(r.chunks, new(chunk[T]))
		}
		c := r.chunks[count-1]
		if size > c.reservedSize {
			s.allocator.Reserve(resultBytesPerByte * int64(size-c.reservedSize))
			c.reservedSize = size
		}
		c.scanner.Lookahead, c.scanner.LineNumber, c.endLength = text, 0, len(text)-size
		if text = text[size:]; isLast {
			return r.chunks[:count]
		}
	}
}

// parseChunk reports whether it parsed all of c.
func (r *ChunkReader[T]) parseChunk(c *chunk[T]) bool {
	for len(c.scanner.Lookahead) > c.endLength {
		if !r.ParseRecord(&c.scanner, &c.result) {
			return false
		}
	}
	return true
}

// parseInParallel parses chunks in order, up to the first that is incomplete at least.
func (r *ChunkReader[T]) parseInParallel(chunks []*chunk[T]) {
	var nextIndex atomic.Int32
	parallel.ForEachTask(len(chunks), 2, func(int) {
		if i := int(nextIndex.Add(1)) - 1; i < len(chunks) && !r.parseChunk(chunks[i]) {
			nextIndex.Store(int32(len(chunks)))
		}
	})
}
