package budget

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestDefaultLimitGrowsWithInput(t *testing.T) {
	b := New(t.Context(), 0, nil)
	if err := b.Check(DefaultBase + 32_000); !errors.Is(err, ErrExceeded) {
		t.Errorf("before reading: actual error %v, expected ErrExceeded", err)
	}
	_, err := io.Copy(io.Discard, b.NewReader(bytes.NewReader(make([]byte, 1000))))
	if err := errors.Join(err, b.Check(DefaultBase+32_000)); err != nil {
		t.Errorf("after reading: error %v, expected nil", err)
	}
}

func TestErrorHasNonZeroFigures(t *testing.T) {
	b := New(t.Context(), 1<<20, nil)
	err := b.Run(func() error {
		allocator := b.NewAllocator()
		allocator.Make[uint32](1<<18 - 10)
		allocator.Reserve(300)
		return nil
	})
	const expected = "1024.0 KiB is in use and 300 B more is required, but the limit (Loader.Budget) is 1.0 MiB"
	if !errors.Is(err, ErrExceeded) || !strings.HasSuffix(err.Error(), expected) {
		t.Errorf("actual error %v, expected %q", err, expected)
	}
}
