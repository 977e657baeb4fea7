package safefile

import (
	"os"
	"strings"

	"golang.org/x/sys/windows"
)

// queryPath returns the path of an open file, without the prefix of an extended-length path.
func queryPath(f *os.File) (string, error) {
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	_, err := windows.GetFinalPathNameByHandle(windows.Handle(f.Fd()), &buffer[0], uint32(len(buffer)), 0)
	return strings.NewReplacer(`\\?\UNC\`, `\\`, `\\?\`, ``).Replace(windows.UTF16ToString(buffer)), err
}
