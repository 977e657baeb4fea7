package splat

import (
	"sync/atomic"
	"unsafe"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

const (
	// maxWidth is the width of the largest points, in pixels, that are faster to splat than to bin.
	maxWidth       = 3
	maxChunkPixels = layout.ChunkSize * maxWidth * maxWidth
	// maxBatchCount is the number of batch indices that fit beside a color.
	maxBatchCount = 256
	minBatchSize  = 1 << 12
	// cancellationInterval is the number of chunks between two checks for cancellation.
	cancellationInterval = 16
)

// CanSplat reports whether the geometry of o can be splatted.
func CanSplat(o *geometry.Object) bool { return o.HasSquaresUpTo(maxWidth) }

// An Object describes how an object's points are colored.
type Object struct {
	// UsesVertexColors says that the colors, or at least their alphas, come from the vertices.
	// Otherwise every point has Color.
	UsesVertexColors bool
	Color            uint32 // with 8-bit channels
}

// A Job is the points at the start of a scene that are splatted.
type Job struct {
	Scene        *geometry.Scene
	Objects      []Object // one for each of the first objects of Scene
	Cancellation *parallel.Cancellation
}

// PointCount returns the number of points.
func (j *Job) PointCount() int {
	if len(j.Objects) == 0 {
		return 0
	}
	return int(j.Scene.Objects[len(j.Objects)-1].End)
}

// BatchCount returns the number of batches that the points are divided into.
func (j *Job) BatchCount() int { return min(j.PointCount()/minBatchSize+1, maxBatchCount) }

// A Splatter splats points, for one goroutine.
type Splatter struct {
	geometry *geometry.Stage
	// For wide points, these list each pixel as a layout.Splats does.
	indices, depths, payloads [maxChunkPixels]uint32
	candidates                [maxChunkPixels]uint16 // the list entries that may pass the depth test
	totals                    Totals
	chunkCount                int
}

// NewSplatter returns a Splatter that projects with g.
func NewSplatter(g *geometry.Stage) *Splatter { return &Splatter{geometry: g} }

// SplatBatch splats one batch of job into b. Batches may run concurrently, and in any order.
func (s *Splatter) SplatBatch(b *Buffer, job *Job, batch int) {
	boundary := func(batch int) uint32 {
		return uint32(int64(batch) * int64(job.PointCount()) / int64(job.BatchCount()))
	}
	s.totals = Totals{}
	for from, to, i, ok := boundary(batch), boundary(batch+1), 0, true; ok && from < to; {
		i = job.Scene.FindObject(from, i)
		end := min(to, job.Scene.Objects[i].End)
		ok = s.splatRange(b, job, i, batch, from, end)
		from = end
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.totals.add(&s.totals)
}

// splatRange splats the points [from, to) of an object. It reports false if the job is to stop.
func (s *Splatter) splatRange(b *Buffer, job *Job, object, batch int, from, to uint32) bool {
	g, o, style := s.geometry, &job.Scene.Objects[object], &job.Objects[object]
	g.TransformAndBind(o, from)
	parameters := layout.Splatting{
		Bounds: layout.MakeRect(b.bounds), StoresColors: layout.MakeFlag(b.payload == Colors),
		UsesVertexColors: layout.MakeFlag(style.UsesVertexColors), Color: style.Color, Batch: int32(batch),
	}
	for ; from < to; from += layout.ChunkSize {
		if s.chunkCount++; b.IsAborted() || s.chunkCount%cancellationInterval == 0 && job.Cancellation.IsCanceled() {
			return false
		}
		count := min(to-from, layout.ChunkSize)
		if o.Indices != nil { // Otherwise LocatePoints prefetches.
			g.PrefetchRange(from + count)
		}
		_, ok := g.ProjectRange(from, int(count))
		parameters.FirstRef = layout.MakeRef(from).WithTessellation()
		points, invalidCount := g.LocatePoints(parameters)
		if points.AnyTranslucent != 0 {
			b.isAborted.Store(true)
			return false
		}
		s.totals.add(&Totals{int(points.DrawnCount), invalidCount, !ok, points.Pixels.Rectangle()})
		if n := points.Len; o.HasSquaresUpTo(1) {
			s.storeNearest(b, points.Index[:n], points.Depth[:n], points.Payload[:n])
		} else {
			n := s.listPixels(points, uint32(b.bounds.Dx()))
			s.storeNearest(b, s.indices[:n], s.depths[:n], s.payloads[:n])
		}
	}
	return true
}

// listPixels lists each pixel of points in s, and returns their count. stride is the width of the
// buffer.
func (s *Splatter) listPixels(points *layout.Splats, stride uint32) (count int) {
	for i, first := range points.Index[:points.Len] {
		size, depth, payload := points.Size[i], points.Depth[i], points.Payload[i]
		for y := range uint32(size.Y()) {
			for x := range uint32(size.X()) {
				s.indices[count], s.depths[count], s.payloads[count] = first+y*stride+x, depth, payload
				count++
			}
		}
	}
	return count
}

// storeNearest stores the keys of a list of pixels in b, where they pass the depth test.
func (s *Splatter) storeNearest(b *Buffer, indices, depths, payloads []uint32) {
	keys, colorBits := b.keys, uint64(0)
	if b.payload == Colors {
		colorBits = 1<<24 - 1
	}
	for _, i := range s.candidates[:listCandidates(&s.candidates, keys, indices, depths)] {
		for pixel, key := &keys[indices[i]], uint64(depths[i])<<32|uint64(payloads[i]); ; {
			if old := atomic.LoadUint64(pixel); key|colorBits < old || atomic.CompareAndSwapUint64(pixel, old, key) {
				break
			}
		}
	}
}

// listCandidates lists the entries that are not behind their pixel's key, and returns their count.
// It has no branch that depends on keys, so its cache misses overlap.
func listCandidates(dst *[maxChunkPixels]uint16, keys []uint64, indices, depths []uint32) (count int) {
	kernel.PrefetchKeys(unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(keys))), 2*len(keys)), indices, len(indices))
	for i, index := range indices {
		dst[count] = uint16(i)
		count += int(layout.MakeFlag(depths[i] >= uint32(atomic.LoadUint64(&keys[index])>>32)))
	}
	return count
}
