// Package safefile writes the output files of a batch without destroying other data.
//
// A [Writer] writes each file under a temporary name and then renames it, so no reader
// sees a partial file. It refuses to replace a protected file, a read-only file, or a
// file that its CheckContent function rejects. It identifies a file by device and inode,
// so those rules hold under every name and link.
package safefile

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/term"
)

// A Writer writes the outputs of one batch. It is safe for concurrent use.
type Writer struct {
	// Stdout receives the output named [StandardStream].
	Stdout io.Writer
	// CheckContent returns an error if an existing file that is not empty must not be replaced.
	CheckContent func(*os.File) error
	// Protected holds the files that no output may replace.
	Protected ProtectedSet

	temporaries  temporarySet
	writtenCount atomic.Int64
}

// A PendingFile is a complete temporary file that is to replace an existing file.
type PendingFile struct {
	destination   Destination
	description   string
	temporaryPath string
}

// Write writes the bytes of encode to d. If that would replace a file, Write only returns a
// PendingFile, for the caller to commit once it knows all the protected files of the batch.
// description names the output in the error for a later attempt to replace it.
func (w *Writer) Write(d Destination, description string, encode func(io.Writer) error) (*PendingFile, error) {
	encodeBuffered := func(dst io.Writer) error {
		buffered := bufio.NewWriterSize(dst, 64<<10)
		if err := encode(buffered); err != nil {
			return err
		}
		return buffered.Flush()
	}
	var err error
	switch d.Kind {
	case File:
		pending := &PendingFile{destination: d, description: description}
		if pending.temporaryPath, err = w.temporaries.write(d, encodeBuffered); err != nil {
			return nil, err
		}
		if pathExists(d.Path) {
			return pending, nil
		}
		return nil, w.Commit(pending)
	case Stream:
		err = writeStream(d.Path, encodeBuffered)
	case Stdout:
		err = encodeBuffered(w.Stdout)
	}
	if err == nil {
		w.writtenCount.Add(1)
	}
	return nil, err
}

// ProtectIfReferenced protects the file that p would replace, if [ProtectedSet.AddReference]
// was given its path. Call it for all pending files before the first Commit, because one
// output may be a link to another.
func (w *Writer) ProtectIfReferenced(p *PendingFile) {
	if path, err := ResolveRealPath(p.destination.Path); err == nil {
		w.Protected.addIfReferenced(path)
	}
	if path, err := filepath.Abs(p.destination.name); err == nil {
		w.Protected.addIfReferenced(path)
	}
}

// Commit renames p to its destination, unless that is no longer replaceable.
func (w *Writer) Commit(p *PendingFile) error {
	return w.temporaries.commit(p.temporaryPath, func() error {
		d, err := w.CheckDestination(p.destination.name)
		if err != nil {
			return err
		}
		if d.Kind != File {
			return errors.New("the path is no longer a regular file")
		}
		if err := os.Rename(p.temporaryPath, d.Path); err != nil {
			return err
		}
		w.Protected.AddPath(d.Path, "it is "+p.description) // Links can resolve two outputs to one file.
		w.writtenCount.Add(1)
		return nil
	})
}

// WrittenCount returns the number of outputs that have reached their destinations.
func (w *Writer) WrittenCount() int { return int(w.writtenCount.Load()) }

// Close removes the temporary files, and the new directories that are empty. It does not
// wait for writes in progress, which then fail.
func (w *Writer) Close() error { return w.temporaries.close() }

// writeStream writes to the pipe, device or open descriptor at path.
func writeStream(path string, encode func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	if IsTerminal(f) {
		err = errTerminal
	} else {
		err = encode(f)
	}
	return errors.Join(err, f.Close())
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
