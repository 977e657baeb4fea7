// Package buffers reuses the large temporary buffers of one image for the next. The first access
// to each page of a new buffer is a page fault, which costs more than decoding the page's pixels.
// A buffer that is not reused is still garbage, which the collector frees.
package buffers

import (
	"math/bits"
	"sync"
	"unsafe"
)

const (
	// The allocator soon reuses smaller buffers itself.
	minPooledBytes = 32 << 10
	// A pool keeps a buffer alive for one more collection, so a larger one would raise the peak memory.
	maxPooledBits = 25
)

// pools is indexed by the number of bits in a buffer's size in bytes.
var pools [maxPooledBits + 1]sync.Pool

// An Element is a type that a buffer can hold.
type Element interface{ uint8 | int16 | uint64 }

// findPool returns the pool for buffers of count words, or nil.
func findPool(count int) *sync.Pool {
	if class := bits.Len(uint(count)) + 3; count >= minPooledBytes/8 && class < len(pools) {
		return &pools[class]
	}
	return nil
}

// MakeSlice returns a slice of length zeros. Its remaining capacity may have any values.
func MakeSlice[T Element](length int) []T {
	perWord := 8 / int(unsafe.Sizeof(T(0)))
	count := (length + perWord - 1) / perWord
	var words []uint64
	pool := findPool(count)
	if pool != nil {
		if pooled, ok := pool.Get().(*[]uint64); ok {
			words = *pooled
		}
	}
	if len(words) < count {
		words = make([]uint64, count)
	}
	if pool != nil { // A new page that is read before it is written would fault twice.
		clear(words[:count])
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*perWord)[:length]
}

// RecycleSlice makes the whole capacity of s available to MakeSlice. Nothing may refer to it afterwards.
func RecycleSlice[T Element](s []T) {
	start, count := unsafe.Pointer(unsafe.SliceData(s)), cap(s)/(8/int(unsafe.Sizeof(T(0))))
	if pool := findPool(count); pool != nil && uintptr(start)%8 == 0 {
		pool.Put(new(unsafe.Slice((*uint64)(start), count)))
	}
}
