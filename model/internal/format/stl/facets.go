package stl

import (
	"encoding/binary"
	"io"
	"math"
	"runtime"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/scan"
)

const (
	// facetsPerBatch is the maximum number of facets that are read at a time.
	facetsPerBatch = 4 * format.BufferSize / facetSize
	// minFacetsPerWorker is the smallest amount of work that is worth a goroutine and its buffers.
	minFacetsPerWorker = 4 * facetsPerBatch
	// maxWorkerCount is the number of decoding goroutines that one reader can keep busy.
	maxWorkerCount = 3
)

// A facetReader reads the facets of binary STL. Only the calling goroutine reads, and workers
// help to decode. Most of the time is page faults in the vertex array, which they share too.
type facetReader struct {
	source    io.Reader
	allocator *budget.Allocator // for the vertices
	colors    colorScheme
	vertices  []raster.Vertex
	bytesRead int64

	mu              sync.Mutex // guards the fields below
	extent          asset.Extent
	hasColoredFacet bool
}

// A batch is encoded facets and the destination of their vertices.
type batch struct {
	data     []byte
	vertices []raster.Vertex
}

// readCounted reads count facets from a file of at most fileSize bytes. A fileSize of 0 is unknown.
func (r *facetReader) readCounted(count int, fileSize int64) error {
	availableCount := int(min(int64(count), fileSize/facetSize))
	r.allocator.ExpectInput(int64(availableCount) * facetSize)
	r.vertices = r.allocator.Make[raster.Vertex](3 * availableCount)[:0]
	workerCount := 0
	if availableCount == count { // Otherwise the vertex array moves as it grows.
		workerCount = min(maxWorkerCount, count/minFacetsPerWorker)
	}
	// Each worker has one batch in progress and one queued, so it never sleeps. The buffers
	// are reserved for any number of cores, so that the result does not depend on it.
	buffers, bufferSize := r.allocator.NewAllocator(), min(count, facetsPerBatch)*facetSize
	buffers.Reserve(int64((2*workerCount + 1) * bufferSize))
	defer buffers.ReleaseAll()
	workerCount = min(workerCount, runtime.GOMAXPROCS(0)-1)
	queuedBatches, freeBuffers := make(chan batch, 2*workerCount), make(chan []byte, 2*workerCount+1)
	for range cap(freeBuffers) {
		freeBuffers <- make([]byte, bufferSize)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer close(queuedBatches)
	for range workerCount {
		workers.Go(func() {
			for b := range queuedBatches {
				r.decodeBatch(b)
				freeBuffers <- b.data
			}
		})
	}
	for remainingCount := count; remainingCount > 0; remainingCount -= facetsPerBatch {
		data := (<-freeBuffers)[:min(remainingCount, facetsPerBatch)*facetSize]
		n, err := io.ReadFull(r.source, data)
		r.bytesRead += int64(n)
		if err != nil {
			return err
		}
		b := r.newBatch(data, count)
		if len(freeBuffers) > 0 {
			queuedBatches <- b
		} else {
			r.decodeBatch(b)
			freeBuffers <- b.data
		}
	}
	return nil
}

// readUncounted reads facets to the end of the file. It returns io.ErrUnexpectedEOF if the
// file ends inside a facet.
func (r *facetReader) readUncounted() error {
	buffers := r.allocator.NewAllocator()
	defer buffers.ReleaseAll()
	buffer := buffers.Make[byte](facetsPerBatch * facetSize)
	for {
		n, err := io.ReadFull(r.source, buffer)
		length := n - n%facetSize
		for length > 0 && scan.IsPadding(buffer[length-facetSize:length]) {
			length -= facetSize
		}
		if len(r.vertices)/3+length/facetSize > asset.MaxElements {
			return asset.ErrTooManyElements
		}
		r.decodeBatch(r.newBatch(buffer[:length], asset.MaxElements))
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			if !scan.IsPadding(buffer[length:n]) {
				return io.ErrUnexpectedEOF
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// newBatch extends the vertex array for the facets in data, in a file of at most maxFacetCount.
func (r *facetReader) newBatch(data []byte, maxFacetCount int) batch {
	start := len(r.vertices)
	end := start + 3*(len(data)/facetSize)
	if end > cap(r.vertices) {
		r.vertices = r.allocator.Resize(r.vertices, min(3*maxFacetCount, 2*end))
	}
	r.vertices = r.vertices[:end]
	return batch{data, r.vertices[start:]}
}

// decodeBatch decodes the vertices of b, and computes their extent while they are in the cache.
func (r *facetReader) decodeBatch(b batch) {
	hasColoredFacet, sum := false, float32(0) // The sum is finite only if every position is.
	for data, vertices := b.data, b.vertices; len(data) >= facetSize; data, vertices = data[facetSize:], vertices[3:] {
		facet, corners := (*[facetSize]byte)(data), (*[3]raster.Vertex)(vertices)
		sum += readPosition(&corners[0].Position, facet[12:24]) +
			readPosition(&corners[1].Position, facet[24:36]) +
			readPosition(&corners[2].Position, facet[36:48])
		if attribute := facetAttribute(binary.LittleEndian.Uint16(facet[48:])); attribute != 0 {
			color := r.colors.decodeColor(attribute)
			corners[0].Color, corners[1].Color, corners[2].Color = color, color, color
			hasColoredFacet = hasColoredFacet || color.A != 0
		}
	}
	extent := asset.Extent{Bounds: meshops.ComputeBounds(b.vertices)}
	if !exact.IsFinite(sum) {
		extent.NonFiniteCount = meshops.CountNonFinite(b.vertices)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.extent, r.hasColoredFacet = r.extent.Union(extent), r.hasColoredFacet || hasColoredFacet
}

// readPosition sets p, and returns the sum of its coordinates.
func readPosition(p *mgl32.Vec3, xyz []byte) float32 {
	x := math.Float32frombits(binary.LittleEndian.Uint32(xyz))
	y := math.Float32frombits(binary.LittleEndian.Uint32(xyz[4:]))
	z := math.Float32frombits(binary.LittleEndian.Uint32(xyz[8:]))
	p[0], p[1], p[2] = x, y, z
	return x + y + z
}
