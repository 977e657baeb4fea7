//go:build !unix

package safefile

import "io/fs"

// hashFile returns a hash that is equal for all the names of one file.
func hashFile(info fs.FileInfo) uint64 { return uint64(info.Size() ^ info.ModTime().UnixNano()) }
