package buffers

import (
	"slices"
	"testing"
	"unsafe"
)

func TestRecycledBuffersAreCleared(t *testing.T) {
	reuseCount := 0
	for i := range 20 { // A sync.Pool may discard any one buffer.
		old := MakeSlice[uint8](minPooledBytes + 1000)
		for k := range old {
			old[k] = 0xff
		}
		RecycleSlice(old)
		length := minPooledBytes/2 + 50*i
		actual := MakeSlice[int16](length)
		if !slices.Equal(actual, make([]int16, length)) {
			t.Fatalf("expected %d zeros, actual %d values or one that is not zero", length, len(actual))
		}
		if unsafe.Pointer(&actual[0]) == unsafe.Pointer(&old[0]) {
			reuseCount++
		}
	}
	if reuseCount == 0 {
		t.Error("0 buffers were reused, expected at least 1")
	}
}
