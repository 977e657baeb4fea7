//go:build !darwin && !windows

package safefile

import (
	"fmt"
	"os"
)

// queryPath returns the path of an open file, on a system with Linux's /proc.
func queryPath(f *os.File) (string, error) {
	return os.Readlink(fmt.Sprintf("/proc/self/fd/%d", f.Fd()))
}
