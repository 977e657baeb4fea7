package safefile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A temporarySet tracks the temporary files and new directories of a batch, so that the
// batch can be interrupted at any time and remove them. It is safe for concurrent use.
type temporarySet struct {
	mu          sync.Mutex
	files       map[string]*os.File // by path
	directories []string            // parents first
	closed      bool
}

var errClosed = errors.New("the Writer is closed")

// write creates a temporary file in the directory of d with the bytes of encode, and
// returns its path. It has the permissions of d.Existing.
func (s *temporarySet) write(d Destination, encode func(io.Writer) error) (string, error) {
	f, err := s.createFile(filepath.Dir(d.Path))
	if err != nil {
		return "", err
	}
	if d.Existing != nil {
		err = f.Chmod(d.Existing.Mode().Perm())
	}
	if err == nil {
		err = encode(f)
	}
	err = errors.Join(err, f.Close())
	if err != nil {
		return "", errors.Join(err, os.Remove(f.Name())) // Remove it now: the disk may be full.
	}
	return f.Name(), nil
}

// createFile creates a temporary file in directory, and the directory if it is missing.
func (s *temporarySet) createFile(directory string) (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	if err := s.createDirectory(directory); err != nil {
		return nil, err
	}
	// Unlike os.CreateTemp, this gives the file the permissions that the umask allows.
	path := filepath.Join(directory, ".rasterize-"+rand.Text())
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if s.files == nil {
		s.files = map[string]*os.File{}
	}
	s.files[path] = f
	return f, nil
}

// createDirectory calls os.MkdirAll, and records the directories that were missing.
func (s *temporarySet) createDirectory(directory string) error {
	firstNew := len(s.directories)
	for ancestor := directory; ancestor != filepath.Dir(ancestor) && !pathExists(ancestor); ancestor = filepath.Dir(ancestor) {
		s.directories = slices.Insert(s.directories, firstNew, ancestor)
	}
	return os.MkdirAll(directory, 0o777)
}

// commit calls rename, which moves the temporary file at path to its destination. The
// calls are serialized, and none is made after close.
func (s *temporarySet) commit(path string, rename func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	err := rename()
	if err == nil {
		delete(s.files, path)
	}
	return err
}

// close implements [Writer.Close].
func (s *temporarySet) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	var failures []error
	for path, f := range s.files {
		_ = f.Close() // Windows cannot remove an open file. It is usually closed already.
		err := os.Remove(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	for _, directory := range slices.Backward(s.directories) {
		_ = os.Remove(directory) // This fails if it is not empty.
	}
	return errors.Join(failures...)
}
