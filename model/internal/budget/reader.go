package budget

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"
)

// NewReader returns a reader of a caller's file or stream. Each byte raises the default
// limit. Once the context has ended, it starts no Read of r and waits for none.
func (b *Budget) NewReader(r io.Reader) io.Reader {
	return &creditingReader{b, newInterruptibleReader(b.ctx, r), limitPerByte}
}

// NewImageReader is like NewReader for an image file, which raises the limit further.
func (b *Budget) NewImageReader(r io.Reader) io.Reader {
	return &creditingReader{b, newInterruptibleReader(b.ctx, r), limitPerImageByte}
}

// NewEmbeddedReader returns a reader of data that derives from input already read, such
// as an archive member. It fails once the context has ended, and does not raise the limit.
func (b *Budget) NewEmbeddedReader(r io.Reader) io.Reader { return &creditingReader{b, r, 0} }

// maxReadLength bounds the time between two checks of the context.
const maxReadLength = 4 << 20

type creditingReader struct {
	budget        *Budget
	source        io.Reader
	creditPerByte int64
}

func (r *creditingReader) Read(p []byte) (int, error) {
	if err := r.budget.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p[:min(len(p), maxReadLength)])
	r.budget.inputCredit += r.creditPerByte * int64(n)
	if r.creditPerByte > 0 {
		r.budget.inputBytes += int64(n)
	}
	if r.creditPerByte == limitPerByte {
		r.budget.nonImageBytes += int64(n)
	}
	return n, StripPath(err)
}

// StripPath returns the cause of a file system error. The path in such an error is not
// quoted, and the caller names the file itself.
func StripPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// InputSize returns an upper bound of the bytes that r can yield, or 0 if it is unknown.
// An arbitrary fs.File is not trusted: in an archive, its size only repeats a header.
func InputSize(r io.Reader) int64 {
	switch r := r.(type) {
	case *os.File:
		if info, err := r.Stat(); err == nil {
			return info.Size()
		}
	case interface{ Len() int }:
		return int64(r.Len())
	}
	return 0
}

// canBlock reports whether a Read of r may wait indefinitely.
func canBlock(r io.Reader) bool {
	switch r := r.(type) {
	case *bytes.Reader, *bytes.Buffer, *strings.Reader:
		return false
	case *os.File:
		info, err := r.Stat()
		return err != nil || !info.Mode().IsRegular()
	}
	return true
}

// An interruptibleReader calls its source's Read in another goroutine, with a buffer of
// its own. A Read that stays blocked after cancellation thus retains only that buffer.
type interruptibleReader struct {
	ctx    context.Context
	source io.Reader
	buffer []byte
}

func newInterruptibleReader(ctx context.Context, source io.Reader) io.Reader {
	if ctx.Done() == nil || !canBlock(source) {
		return source
	}
	return &interruptibleReader{ctx: ctx, source: source}
}

func (r *interruptibleReader) Read(p []byte) (int, error) {
	const maxBufferSize = 256 << 10
	length := min(len(p), maxBufferSize)
	if len(r.buffer) < length {
		r.buffer = make([]byte, length)
	}
	buffer, source := r.buffer[:length], r.source
	// The grace period lets a Read that was about to start do so before this call returns.
	const gracePeriod = 5 * time.Millisecond
	n, err := RunInterruptibly(r.ctx, gracePeriod, func() (int, error) { return source.Read(buffer) }, func() {})
	return copy(p, buffer[:n]), err
}
