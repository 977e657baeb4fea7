package safefile

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// A ProtectedSet holds the files that no output may replace, each with the reason for
// the error message. The zero value is empty, and it is safe for concurrent use.
type ProtectedSet struct {
	mu         sync.Mutex
	files      map[uint64][]protectedFile // by hashFile
	references map[string]string          // the reasons, by foldPath
}

type protectedFile struct {
	info   fs.FileInfo
	reason string
}

// AddPath protects the file that path resolves to, if it exists.
func (s *ProtectedSet) AddPath(path, reason string) {
	if info, err := os.Stat(path); err == nil {
		s.Add(info, reason)
	}
}

// Add protects a file. It ignores one that is not regular, such as a socket that is both
// standard input and standard output, because that has no content to destroy.
func (s *ProtectedSet) Add(info fs.FileInfo, reason string) {
	if !info.Mode().IsRegular() || s.check(info) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[uint64][]protectedFile{}
	}
	hash := hashFile(info)
	s.files[hash] = append(s.files[hash], protectedFile{info, reason})
}

// AddReference records an absolute path without accessing it, for
// [Writer.ProtectIfReferenced] to compare as text.
func (s *ProtectedSet) AddReference(path, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.references == nil {
		s.references = map[string]string{}
	}
	s.references[foldPath(path)] = reason
}

// addIfReferenced protects the file at an absolute path, if that matches a reference.
func (s *ProtectedSet) addIfReferenced(path string) {
	s.mu.Lock()
	reason, isReferenced := s.references[foldPath(path)]
	s.mu.Unlock()
	if isReferenced {
		s.AddPath(path, reason)
	}
}

// foldPath removes the differences of case and Unicode normalization that Windows or macOS ignores.
func foldPath(path string) string { return strings.ToLower(norm.NFC.String(path)) }

// check returns the reason why a file is protected, or nil if it is not.
func (s *ProtectedSet) check(info fs.FileInfo) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.files[hashFile(info)] {
		if os.SameFile(file.info, info) {
			return errors.New(file.reason)
		}
	}
	return nil
}
