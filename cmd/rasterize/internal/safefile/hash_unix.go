//go:build unix

package safefile

import (
	"io/fs"
	"syscall"
)

// hashFile returns a hash that is equal for all the names of one file.
func hashFile(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
