package threemf

import (
	"io"

	"github.com/raster/raster/model/internal/budget"
)

const (
	prefetchBufferCount = 4
	prefetchBufferSize  = 256 << 10
)

// A prefetcher reads its source in another goroutine, so that one core decompresses a part
// while another parses it.
type prefetcher struct {
	results     chan readResult
	freeBuffers chan []byte
	current     readResult
	unread      []byte // of current
}

// A readResult is some bytes, and the error that followed them.
type readResult struct {
	data []byte
	err  error
}

// startPrefetcher starts to read source into buffers from allocator.
func startPrefetcher(allocator *budget.Allocator, source io.Reader) *prefetcher {
	p := &prefetcher{results: make(chan readResult, prefetchBufferCount), freeBuffers: make(chan []byte, prefetchBufferCount)}
	for range prefetchBufferCount {
		p.freeBuffers <- allocator.Make[byte](prefetchBufferSize)
	}
	go func() {
		defer close(p.results)
		for buffer := range p.freeBuffers {
			result := readResult{data: buffer[:0]}
			for len(result.data) < cap(buffer) && result.err == nil {
				var n int
				n, result.err = source.Read(buffer[len(result.data):cap(buffer)])
				result.data = buffer[:len(result.data)+n]
			}
			p.results <- result
			if result.err != nil {
				return
			}
		}
	}()
	return p
}

func (p *prefetcher) Read(buffer []byte) (int, error) {
	for len(p.unread) == 0 {
		if p.current.err != nil {
			return 0, p.current.err
		}
		if p.current.data != nil {
			p.freeBuffers <- p.current.data
		}
		p.current = <-p.results
		p.unread = p.current.data
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// stopReading waits until the goroutine no longer uses the source.
func (p *prefetcher) stopReading() {
	close(p.freeBuffers)
	for range p.results {
	}
}
