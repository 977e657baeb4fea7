package accessor

import (
	"context"

	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/codec/draco"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// When a compressed buffer view is first requested, it is decoded in parallel with a batch of
// others. That changes no result: a view that fails is decoded again when it is requested, and
// unrequested results are discarded before the budget rejects anything. The batches do not depend
// on the number of cores.

// maxBatchLength is the maximum number of buffer views that are decoded together.
const maxBatchLength = 128

// A decodeJob decodes one compressed buffer view.
type decodeJob struct {
	view schema.Index
	// maxBytes is reserved before decode is called.
	maxBytes int64
	decode   func(context.Context) (decodedView, error)
}

// A decodedView is the result of a decodeJob. Either data or mesh is set.
type decodedView struct {
	data []byte
	mesh *draco.Mesh
	// allocatedBytes includes temporary memory, and retainedBytes does not.
	allocatedBytes, retainedBytes int64
}

// A prefetcher decodes the buffer views of one compression format ahead of their use.
type prefetcher struct {
	allocator *budget.Allocator
	// newJob returns false if a view cannot be decoded yet, or is invalid.
	newJob func(view schema.Index) (decodeJob, bool)
	// queue has the views that may be requested, in the expected order.
	queue     []schema.Index
	isStarted map[schema.Index]bool
	results   map[schema.Index]decodedView
	// unusedBytes is the memory of the jobs that failed or are still unrequested. Its limit bounds
	// the time that is spent on views that are never used.
	unusedBytes int64
}

// consumeResult returns the result for a view, and releases its memory. If it returns false, the
// caller decodes the view itself.
func (p *prefetcher) consumeResult(view schema.Index) (decodedView, bool) {
	if len(p.queue) > 0 && !p.isStarted[view] {
		p.decodeBatch(p.selectBatch(view))
		p.isStarted[view] = true
	}
	result, ok := p.results[view]
	delete(p.results, view)
	p.allocator.Release(result.retainedBytes)
	p.unusedBytes -= result.allocatedBytes
	return result, ok
}

// selectBatch returns the jobs for first and for the next views of the queue, and reserves their memory.
func (p *prefetcher) selectBatch(first schema.Index) (jobs []decodeJob) {
	if p.isStarted == nil {
		p.isStarted, p.results = map[schema.Index]bool{}, map[schema.Index]decodedView{}
	}
	availableBytes := p.allocator.AvailableBytes()/4 - p.unusedBytes
	for view := first; len(jobs) < maxBatchLength; view, p.queue = p.queue[0], p.queue[1:] {
		if job, ok := p.newJob(view); ok && !p.isStarted[view] {
			if availableBytes -= job.maxBytes; availableBytes < 0 {
				break
			}
			p.allocator.Reserve(job.maxBytes)
			p.isStarted[view], jobs = true, append(jobs, job)
		}
		if len(p.queue) == 0 {
			break
		}
	}
	return jobs
}

func (p *prefetcher) decodeBatch(jobs []decodeJob) {
	ctx, results, errs := p.allocator.Context(), make([]decodedView, len(jobs)), make([]error, len(jobs))
	parallel.ForEachTask(len(jobs), 1, func(i int) { results[i], errs[i] = jobs[i].decode(ctx) })
	for i, job := range jobs {
		if errs[i] != nil {
			results[i] = decodedView{allocatedBytes: job.maxBytes}
		} else {
			p.results[job.view] = results[i]
		}
		p.allocator.Release(job.maxBytes - results[i].retainedBytes)
		p.unusedBytes += results[i].allocatedBytes
	}
}

// discardResults discards the results, and prevents further batches.
func (p *prefetcher) discardResults() {
	p.queue, p.results = nil, nil
	p.allocator.ReleaseAll()
}

// StartPrefetching enables parallel decoding. It replaces Budget.Reclaim until stop is called.
func (s *Store) StartPrefetching() (stop func()) {
	s.queueDracoViews()
	s.queueMeshoptViews()
	s.allocator.Reclaim = func() {
		s.dracoPrefetcher.discardResults()
		s.meshoptPrefetcher.discardResults()
	}
	return func() {
		s.allocator.Reclaim()
		s.allocator.Reclaim = nil
	}
}

// queueEntryBytes is reserved for each queued view: for its entries in the queue and in the maps.
const queueEntryBytes = 256

// enqueueView adds a view to the queue, unless memory is scarce.
func (p *prefetcher) enqueueView(view schema.Index) bool {
	if 16*p.allocator.Bytes()+queueEntryBytes > p.allocator.AvailableBytes() {
		return false
	}
	p.allocator.Reserve(queueEntryBytes)
	p.queue = append(p.queue, view)
	return true
}

// findLoadedRange is like loadRange, but returns nil instead of loading a buffer or failing.
func (s *Store) findLoadedRange(index schema.Index, offset, length schema.Int) []byte {
	if !index.IsBelow(len(s.buffers)) || !s.buffers[index.Int()].isLoaded {
		return nil
	}
	data, _ := s.loadRange(index, offset, length)
	return data
}
