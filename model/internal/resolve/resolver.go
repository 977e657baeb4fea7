// Package resolve finds and opens the files that a model names. It never accesses a file
// outside the file system that it is given, whether by "..", an absolute path or a link.
package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/raster/raster/model/internal/budget"
)

// maxLinkCount is the maximum number of links that are followed to reach one file.
const maxLinkCount = 40

var (
	// ErrOutside reports a path that leaves the resolver's file system.
	ErrOutside = errors.New("the path is outside the model's directory")
	// ErrNotRegular reports a directory, a pipe or a device.
	ErrNotRegular = errors.New("the path is not a regular file")
	// ErrTooManyLinks reports a cycle of links.
	ErrTooManyLinks = fmt.Errorf("too many links: the path has more than %d", maxLinkCount)

	errNotUTF8 = errors.New("the name is not UTF-8, which an fs.FS requires")
)

// A Resolver finds the files that one model names.
type Resolver struct {
	// FS is nil if the model has no directory. Unavailable is then the reason.
	FS          fs.FS
	Unavailable error
	// ModelPath is the path of the model file in FS, or empty.
	ModelPath string
	// Cache, if not nil, holds directory listings that several loads share.
	Cache *Cache
	// OnNamed, if not nil, is called with each path that is searched, as model.Loader.Named is.
	OnNamed func(path string, inside bool)
	// Retained is for Opened, and Scratch for directory listings.
	Retained, Scratch *budget.Allocator

	// Opened lists the files that Open has opened, as the caller knows them.
	Opened []string

	listings map[string]listing // by directory
}

// ModelDirectory returns the directory of the model file in FS.
func (r *Resolver) ModelDirectory() string { return path.Dir(r.ModelPath) }

// ModelStem returns the name of the model file without its directory and extension.
func (r *Resolver) ModelStem() string {
	_, name := path.Split(r.ModelPath)
	return strings.TrimSuffix(name, path.Ext(name))
}

// Open opens a path that Find has returned, and adds it to Opened.
func (r *Resolver) Open(filePath string) (io.ReadCloser, error) {
	r.Scratch.CheckContext()
	file, err := r.FS.Open(filePath)
	if err != nil {
		return nil, budget.StripPath(err)
	}
	fullPath := r.buildFullPath(filePath)
	err = r.Retained.Run(func() error {
		r.Retained.Reserve(int64(len(fullPath)))
		r.Opened = r.Retained.Append(r.Opened, fullPath)
		return nil
	})
	if err != nil {
		CloseInput(file)
		return nil, err
	}
	return file, nil
}

// CloseInput closes a file that was only read, so that a failure loses no data.
func CloseInput(file io.Closer) { _ = file.Close() }

// Find returns the path in FS of the file that name refers to. The name may have been
// written on any operating system, and is relative to one of directories. If no such file
// exists, the name's last few elements are tried, down to the base name.
func (r *Resolver) Find(name string, directories ...string) (string, error) {
	r.Scratch.CheckContext()
	if err := CheckNameLength(name); err != nil {
		return "", err
	}
	name = strings.Trim(name, `"`)
	slashed := strings.ReplaceAll(name, `\`, "/")
	if r.OnNamed != nil && isAbsolute(slashed) {
		r.OnNamed(filepath.FromSlash(slashed), false)
	}
	candidates := listCandidatePaths(slashed)
	if !utf8.ValidString(name) {
		candidates = append(listCandidatePaths(convertDoubleByteSeparators(name)), candidates...)
	}
	directories = slices.Compact(directories)
	cause := cmp.Or(r.Unavailable, fs.ErrNotExist)
	for _, candidate := range candidates {
		for _, directory := range directories {
			filePath, err := r.tryCandidate(path.Join(directory, candidate))
			if err == nil {
				return filePath, nil
			}
			if errors.Is(cause, fs.ErrNotExist) {
				cause = err
			}
		}
	}
	if errors.Is(cause, fs.ErrInvalid) && !utf8.ValidString(name) {
		cause = errNotUTF8
	}
	return "", cause
}

// tryCandidate resolves one path that a name may refer to, and reports it to OnNamed.
func (r *Resolver) tryCandidate(candidate string) (filePath string, err error) {
	err = r.Unavailable
	if err == nil {
		filePath, err = r.resolvePath(candidate, true)
	}
	if r.OnNamed != nil {
		r.Scratch.CheckContext() // The call of the Loader may have returned.
		reported := cmp.Or(filePath, candidate)
		r.OnNamed(r.buildFullPath(reported), filepath.IsLocal(filepath.FromSlash(reported)))
	}
	return filePath, err
}

// ResolveLinks returns the path, without links, of the regular file with exactly this name.
func (r *Resolver) ResolveLinks(name string) (string, error) { return r.resolvePath(name, false) }

// resolvePath returns the path, without links, of a regular file. If matchFolded is set,
// an element that does not exist matches a directory entry with the same folded name.
func (r *Resolver) resolvePath(name string, matchFolded bool) (string, error) {
	current, mode, linkCount := ".", fs.ModeDir, 0
	for name != "" {
		var element string
		element, name, _ = strings.Cut(name, "/")
		next := path.Join(current, element)
		if next == ".." {
			return "", ErrOutside
		}
		info, err := fs.Lstat(r.FS, next)
		if err != nil && matchFolded {
			if match, ok := r.listDirectory(current)[FoldName(element)]; ok {
				next = path.Join(current, match)
				info, err = fs.Lstat(r.FS, next)
			}
		}
		if err != nil {
			return "", budget.StripPath(err)
		}
		target, isLink, err := r.readLink(next, info.Mode())
		if err != nil {
			return "", budget.StripPath(err)
		}
		if !isLink {
			current, mode = next, info.Mode()&^fs.ModeIrregular
			continue
		}
		linkCount++
		if linkCount > maxLinkCount {
			return "", ErrTooManyLinks
		}
		if path.IsAbs(target) || filepath.VolumeName(target) != "" {
			return "", ErrOutside
		}
		name = target + "/" + name
	}
	if !mode.IsRegular() { // Opening a pipe could block indefinitely.
		return "", ErrNotRegular
	}
	return current, nil
}

// readLink returns the target of a file, if it is a link. Windows reports ModeIrregular
// both for a junction, which is a link, and for a OneDrive file or directory, which is not.
func (r *Resolver) readLink(name string, mode fs.FileMode) (target string, isLink bool, err error) {
	if mode&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return "", false, nil
	}
	target, err = fs.ReadLink(r.FS, name)
	if err != nil && mode&fs.ModeSymlink == 0 {
		return "", false, nil
	}
	return filepath.ToSlash(target), true, err
}

// buildFullPath returns the path by which the caller knows a file in FS.
func (r *Resolver) buildFullPath(filePath string) string {
	if root, ok := r.FS.(rootFS); ok {
		return filepath.Join(root.root.Name(), filepath.FromSlash(filePath))
	}
	return filePath
}

// NewRootFS returns the file system of root. Unlike root.FS(), it accepts names that are not UTF-8.
func NewRootFS(root *os.Root) fs.FS { return rootFS{root} }

type rootFS struct{ root *os.Root }

func (r rootFS) Open(name string) (fs.File, error)      { return r.root.Open(name) }
func (r rootFS) Stat(name string) (fs.FileInfo, error)  { return r.root.Stat(name) }
func (r rootFS) Lstat(name string) (fs.FileInfo, error) { return r.root.Lstat(name) }
func (r rootFS) ReadLink(name string) (string, error)   { return r.root.Readlink(name) }
