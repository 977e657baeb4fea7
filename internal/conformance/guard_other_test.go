//go:build !unix

package conformance

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/raster/raster"
	. "github.com/raster/raster/internal/rastertest"
)

// copyToGuardedMemory copies s between two margins of random bytes, for a system such as
// WebAssembly that has no guard pages. That detects an out-of-bounds store that changes a
// byte, and a load that changes the image. It does not detect a harmless access.
func copyToGuardedMemory[T byte | uint32 | raster.Vertex](t *testing.T, s []T, _ bool) []T {
	if len(s) == 0 {
		return s
	}
	const margin = 4096
	size := len(s) * int(unsafe.Sizeof(s[0]))
	all := make([]byte, margin+size+margin)
	NewRNG(size).FillBytes(all)
	before, after := all[:margin], all[margin+size:]
	expected := slices.Concat(before, after)
	t.Cleanup(func() {
		AssertEqualSlices(t, fmt.Sprintf("the memory around a %T", s), slices.Concat(before, after), expected)
	})
	moved := unsafe.Slice((*T)(unsafe.Pointer(&all[margin])), len(s))
	copy(moved, s)
	return moved
}
