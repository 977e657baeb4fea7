package accessor

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

func TestPrefetcherDecodesBatchesWithinBudget(t *testing.T) {
	const limit, viewCount, failingView, jobBytes = 1 << 20, 12, 2, 60 << 10
	b := budget.New(t.Context(), limit, nil)
	var decodeCounts [viewCount]atomic.Int32
	p := prefetcher{allocator: b.NewAllocator(), newJob: func(view schema.Index) (decodeJob, bool) {
		return decodeJob{view, jobBytes, func(context.Context) (decodedView, error) {
			if decodeCounts[view.Int()].Add(1); view.Int() == failingView {
				return decodedView{}, errors.New("corrupt stream")
			}
			return decodedView{data: []byte{byte(view.Int())}, allocatedBytes: 100, retainedBytes: 10}, nil
		}}, true
	}}
	for i := range viewCount {
		p.enqueueView(schema.NewIndex(i))
	}
	listCounts := func() (counts []int32) {
		for i := range decodeCounts {
			counts = append(counts, decodeCounts[i].Load())
		}
		return counts
	}
	for i, view := range []int{5, 0, 1, 2, 3, 4, 6, 7} {
		result, ok := p.consumeResult(schema.NewIndex(view))
		if ok != (view != failingView) || ok && int(result.data[0]) != view {
			t.Errorf("view %d: result = %v, %t, expected its index unless it is view %d", view, result.data, ok, failingView)
		}
		// A quarter of the budget admits four jobs.
		if expected := []int32{1, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0}; i == 0 && !slices.Equal(listCounts(), expected) {
			t.Errorf("decode counts after the first request = %v, expected %v", listCounts(), expected)
		}
	}
	if slices.Max(listCounts()) > 1 {
		t.Errorf("decode counts = %v, expected at most 1 each", listCounts())
	}
	p.discardResults()
	if _, ok := p.consumeResult(schema.NewIndex(8)); ok || b.AvailableBytes() != limit {
		t.Errorf("after stop: ok = %t and %d bytes are available, expected false and %d", ok, b.AvailableBytes(), limit)
	}
}
