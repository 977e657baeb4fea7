package safefile

import (
	"errors"
	"io"
	"os"
	"testing"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWriter changes to a new directory that holds only the file "old", and returns a
// Writer that may replace it.
func newWriter(t *testing.T) *Writer {
	t.Helper()
	t.Chdir(t.TempDir())
	requireNoError(t, os.WriteFile("old", []byte("old content"), 0o666))
	return &Writer{CheckContent: func(*os.File) error { return nil }}
}

// writeOutput writes "new content" to the named output, with an encoder that returns encodeError.
func writeOutput(t *testing.T, w *Writer, name string, encodeError error) (*PendingFile, error) {
	t.Helper()
	d, err := w.CheckDestination(name)
	requireNoError(t, err)
	return w.Write(d, "an output", func(dst io.Writer) error {
		_, err := io.WriteString(dst, "new content")
		return errors.Join(err, encodeError)
	})
}

// assertOnlyFile checks that the working directory holds only "old", with the expected content.
func assertOnlyFile(t *testing.T, expected string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	requireNoError(t, err)
	actual, err := os.ReadFile("old")
	requireNoError(t, err)
	if len(entries) != 1 || string(actual) != expected {
		t.Errorf("directory entries %v and content %q, expected one file with %q", entries, actual, expected)
	}
}

func TestFailedWriteLeavesNoFiles(t *testing.T) {
	w := newWriter(t)
	for _, name := range []string{"old", "new/nested/file"} {
		if _, err := writeOutput(t, w, name, io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: error %v, expected the encoder's", name, err)
		}
	}
	requireNoError(t, w.Close())
	assertOnlyFile(t, "old content")
}

func TestCommitChecksProtectionAgain(t *testing.T) {
	for isProtected, expected := range map[bool]string{false: "new content", true: "old content"} {
		w := newWriter(t)
		pending, err := writeOutput(t, w, "old", nil)
		requireNoError(t, err)
		if isProtected {
			path, err := ResolveRealPath("old")
			requireNoError(t, err)
			w.Protected.AddReference(path, "it is referenced")
		}
		w.ProtectIfReferenced(pending)
		if err := w.Commit(pending); (err != nil) != isProtected {
			t.Errorf("protected %v: Commit returned %v, expected an error only if protected", isProtected, err)
		}
		requireNoError(t, w.Close())
		assertOnlyFile(t, expected)
	}
}

func TestCommitFailsAfterClose(t *testing.T) {
	w := newWriter(t)
	pending, err := writeOutput(t, w, "old", nil)
	requireNoError(t, err)
	requireNoError(t, w.Close())
	if err := w.Commit(pending); !errors.Is(err, errClosed) || w.WrittenCount() != 0 {
		t.Errorf("error %v and %d outputs written, expected errClosed and 0", err, w.WrittenCount())
	}
	assertOnlyFile(t, "old content")
}
