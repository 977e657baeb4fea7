package schema

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/raster/raster/model/internal/budget"
)

func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// formatDocument returns a document that has count copies of element between prefix and suffix.
func formatDocument(prefix, element, suffix string, count int) []byte {
	return []byte(`{"asset":{"version":"2.0"},` + prefix + strings.Repeat(element+",", count-1) + element + suffix + "}")
}

func TestDecodeReservesItsMemory(t *testing.T) {
	for _, c := range [][3]string{
		{`"nodes":[`, "{}", "]"},
		{`"nodes":[`, `{"name":"a node","matrix":[],"scale":[],"children":[1],"extensions":{}}`, "]"},
		{`"nodes":[`, "{\"name\":\"" + strings.Repeat("\xff", 300) + "\"}", "]"},
		{`"accessors":[`, `{"sparse":{}}`, "]"},
		{`"materials":[`, `{"extensions":{},"normalTexture":{"scale":1}}`, "]"},
		{`"animations":[`, "0", "]"},
		{`"meshes":[{"primitives":[`, `{"mode":0,"extensions":{}}`, "]}]"},
		{`"meshes":[{"primitives":[{"targets":[`, `{"":0}`, "]}]}]"},
	} {
		text := formatDocument(c[0], c[1], c[2], 4096)
		allocator := budget.New(t.Context(), 0, nil).NewAllocator()
		_, _ = Decode(allocator.NewAllocator(), formatDocument(c[0], c[1], c[2], 1)) // This fills the caches of package json.
		before := measureLiveHeap()
		document, err := Decode(allocator, text)
		if err != nil {
			t.Fatal(err)
		}
		// The allocator rounds sizes up by at most an eighth, and package json pools its buffers.
		if used, reserved := measureLiveHeap()-before, allocator.Bytes(); used > reserved+reserved/8+64<<10 || reserved > 3*used {
			t.Errorf("%s%.40s: %d bytes are in use, and %d are reserved, expected a reservation from 8/9 to 3 times the use", c[0], c[1], used, reserved)
		}
		runtime.KeepAlive(document)
		runtime.KeepAlive(text)
	}
}

func TestDecodeStopsAtBudget(t *testing.T) {
	b := budget.New(t.Context(), 1<<20, nil)
	err := b.Run(func() error {
		_, err := Decode(b.NewAllocator(), formatDocument(`"materials":[`, "{}", "]", 100_000))
		return err
	})
	if !errors.Is(err, budget.ErrExceeded) {
		t.Errorf("actual error %v, expected %v", err, budget.ErrExceeded)
	}
}

// A countdownContext is cancelled after a number of calls of Err.
type countdownContext struct {
	context.Context
	remainingCalls int
}

func (c *countdownContext) Err() error {
	if c.remainingCalls--; c.remainingCalls < 0 {
		return context.Canceled
	}
	return nil
}

func TestDecodeChecksContextInSkippedValues(t *testing.T) {
	b, hasFinished := budget.New(&countdownContext{t.Context(), 20}, 0, nil), false
	err := b.Run(func() error {
		_, err := Decode(b.NewAllocator(), formatDocument(`"extras":[`, "0", "]", 4<<20))
		hasFinished = true
		return err
	})
	if hasFinished || !errors.Is(err, context.Canceled) {
		t.Errorf("decoding finished: %v, with error %v; expected cancellation before the end", hasFinished, err)
	}
}
