//go:build unix

package conformance

import (
	"os"
	"testing"
	"unsafe"

	"github.com/raster/raster"
	"golang.org/x/sys/unix"
)

import . "github.com/raster/raster/internal/rastertest"

// copyToGuardedMemory copies s to memory that ends, or starts, at a guard page.
func copyToGuardedMemory[T byte | uint32 | raster.Vertex](t *testing.T, s []T, atEnd bool) []T {
	if len(s) == 0 {
		return s
	}
	page, size := os.Getpagesize(), len(s)*int(unsafe.Sizeof(s[0]))
	inner := (size + page - 1) / page * page
	all := Must(unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE))
	t.Cleanup(func() { Must(0, unix.Munmap(all)) })
	usable := all[page : page+inner]
	Must(0, unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE))
	if atEnd {
		usable = usable[inner-size:]
	}
	moved := unsafe.Slice((*T)(unsafe.Pointer(&usable[0])), len(s))
	copy(moved, s)
	return moved
}
