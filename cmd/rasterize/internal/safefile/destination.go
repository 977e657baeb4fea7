package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// StandardStream is the name of standard output as an output, and of standard input as an input.
const StandardStream = "-"

// A Destination is what the name of an output resolves to.
type Destination struct {
	Kind     Kind
	Path     string      // free of symbolic links, if Kind is File
	Existing fs.FileInfo // the file that is at Path now, or nil
	name     string      // before resolution
}

// A Kind says how a destination is written.
type Kind int

// The kinds of destination.
const (
	File   Kind = iota // written to a temporary file in its directory, and renamed
	Stream             // a pipe, a device or an open descriptor, written directly
	Stdout             // standard output, under any name
)

var (
	errReadOnly = errors.New("it is read-only")
	errTerminal = errors.New("the output is a terminal")
)

// CheckDestination is like Locate, but returns an error if writing the output would
// destroy data.
func (w *Writer) CheckDestination(name string) (Destination, error) {
	d, err := w.Locate(name)
	if err != nil || d.Existing == nil {
		return d, err
	}
	err = w.Protected.check(d.Existing)
	if err == nil && d.Kind != Stdout { // A user who redirects standard output has chosen to overwrite that file.
		err = w.checkReplaceable(d)
	}
	if err != nil {
		return d, fmt.Errorf("refused, because %w", err)
	}
	return d, nil
}

// Locate resolves the name of an output.
func (w *Writer) Locate(name string) (Destination, error) {
	var stdout fs.FileInfo
	if f, ok := w.Stdout.(*os.File); ok {
		stdout, _ = f.Stat() // If that fails, no path is recognized as standard output.
	}
	if name == StandardStream {
		return Destination{Kind: Stdout, Existing: stdout}, nil
	}
	// The system may refuse to follow a link, as Linux does for another user's link in /tmp.
	existing, err := os.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Destination{}, err
	}
	if existing != nil && !existing.Mode().IsRegular() && existing.Mode()&fs.ModeIrregular == 0 {
		return newStreamDestination(name, existing, stdout), nil
	}
	path, err := resolvePath(name)
	if err != nil {
		return Destination{}, err
	}
	// path may exist although name does not, as for "missing/../a.png".
	existing, err = os.Stat(path)
	if isDescriptor(path) {
		return newStreamDestination(path, existing, stdout), err
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return Destination{File, path, existing, name}, err
}

func newStreamDestination(path string, existing, stdout fs.FileInfo) Destination {
	if os.SameFile(existing, stdout) {
		return Destination{Kind: Stdout, Path: path, Existing: existing}
	}
	return Destination{Kind: Stream, Path: path, Existing: existing}
}

// checkReplaceable returns an error unless d.Existing may be overwritten.
func (w *Writer) checkReplaceable(d Destination) error {
	const ownerWrite = 0o200
	mode := d.Existing.Mode()
	switch {
	case mode&ownerWrite == 0: // The system would let root write it.
		return errReadOnly
	case d.Kind == Stream && mode&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0:
		return nil
	case mode.Type()&^fs.ModeIrregular != 0: // Windows reports OneDrive's files as irregular.
		return fmt.Errorf("it is not a regular file: its mode is %v", mode)
	}
	// A rename needs no write permission for the file that it replaces, so test for that.
	f, err := os.OpenFile(d.Path, os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("it is not writable: %w", err)
	}
	defer f.Close() //nolint:errcheck // it is only read

	if d.Existing.Size() == 0 { // mktemp creates such a file.
		return nil
	}
	return w.CheckContent(f)
}
