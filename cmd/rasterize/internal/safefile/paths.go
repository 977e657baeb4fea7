package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxSteps is the maximum number of symbolic links and missing directories in an output's path.
const maxSteps = 255

const separator = string(filepath.Separator)

// resolvePath returns the path, free of symbolic links, of the file that creating path
// would produce. Unlike for filepath.EvalSymlinks, the file and its directories need
// not exist. It does not resolve the name of an open descriptor.
func resolvePath(path string) (string, error) {
	var missing []string // the elements that follow path
	for range maxSteps {
		directory, base := filepath.Split(path)
		realDirectory, err := filepath.EvalSymlinks(cmp.Or(directory, "."))
		if errors.Is(err, fs.ErrNotExist) {
			missing = append([]string{base}, missing...)
			path = strings.TrimRight(filepath.FromSlash(directory), separator)
			continue
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(realDirectory, base)
		target, err := os.Readlink(path)
		switch {
		case err == nil && !isDescriptor(path):
			path = target
			if !filepath.IsAbs(target) {
				path = realDirectory + separator + target // Join would simplify "link/.." to ".".
			}
		case len(missing) > 0: // A ".." among them may lead back to a link.
			suffix := filepath.Join(missing...)
			path, missing = filepath.Join(path, suffix), nil
			if filepath.IsLocal(suffix) {
				return path, nil
			}
		default:
			return path, nil
		}
	}
	return "", fmt.Errorf("the path has more than %d symbolic links and missing directories", maxSteps)
}

// isDescriptor reports whether a resolved path names an open file descriptor, as the
// target of /dev/stdout does. The process that holds it would not see a renamed file.
func isDescriptor(path string) bool {
	directory := filepath.Dir(path)
	return directory == "/dev/fd" || strings.HasPrefix(directory, "/proc/") && filepath.Base(directory) == "fd"
}

// ResolveRealPath returns the absolute path, free of symbolic links, of a file that exists.
func ResolveRealPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	if strings.HasPrefix(path, "..") {
		// If $PWD is a symbolic link, Abs would apply ".." to the link instead of its target.
		var workingDirectory string
		workingDirectory, err = os.Getwd()
		path = workingDirectory + separator + path
	} else {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// FindPath returns the real path of an open file, if the operating system reports one
// that still names that file. Linux, macOS and Windows do.
func FindPath(f *os.File) (path string, ok bool) {
	opened, err := f.Stat()
	if err != nil || !opened.Mode().IsRegular() {
		return "", false
	}
	if path, err = queryPath(f); err == nil {
		path, err = ResolveRealPath(path)
	}
	if err != nil {
		return "", false
	}
	found, err := os.Stat(path)
	return path, err == nil && os.SameFile(opened, found)
}

// pathExists reports whether path has a directory entry, which may be a dangling link.
func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
