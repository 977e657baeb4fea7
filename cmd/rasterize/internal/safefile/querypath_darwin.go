package safefile

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// queryPath returns the path of an open file.
func queryPath(f *os.File) (string, error) {
	buffer := make([]byte, unix.PathMax)
	var pinner runtime.Pinner // FcntlInt takes the address as an int, so buffer must not move.
	pinner.Pin(&buffer[0])
	defer pinner.Unpin()
	_, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&buffer[0]))))
	return unix.ByteSliceToString(buffer), err
}
