package kernel

import "unsafe"

// PrefetchSlice prefetches the memory of s.
func PrefetchSlice[T any](s []T) {
	if len(s) > 0 {
		const lastLine = 63 // covers a last cache line that s overlaps only partially
		size := len(s) * int(unsafe.Sizeof(s[0]))
		PrefetchRows(unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size), size+lastLine, 1, 0)
	}
}
