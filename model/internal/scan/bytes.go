// Package scan reads text as lines, words and numbers.
package scan

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DecodeText decodes r according to its byte order mark. Without one, the bytes are
// unchanged, so names in any 8-bit encoding still match each other.
func DecodeText(r io.Reader) io.Reader {
	if buffered, ok := r.(interface{ Peek(int) ([]byte, error) }); ok {
		// Every byte order mark starts with 0xef or above. Without one, the decoder would only copy.
		if start, _ := buffered.Peek(1); len(start) > 0 && start[0] < 0xef {
			return r
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// HasPrefixAt reports whether data has one of the prefixes at an offset.
func HasPrefixAt(data []byte, offset int, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return len(data) >= offset && bytes.HasPrefix(data[offset:], []byte(prefix))
	})
}

// ContainsAny reports whether data contains one of the substrings.
func ContainsAny(data []byte, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return bytes.Contains(data, []byte(substring)) })
}

// EqualsKeyword reports whether word equals keyword, ignoring case.
func EqualsKeyword(word []byte, keyword string) bool {
	return len(word) == len(keyword) && (string(word) == keyword || strings.EqualFold(string(word), keyword))
}

// IsIdentifier reports whether word consists of ASCII letters and underscores, as keywords do.
func IsIdentifier(word string) bool {
	return strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz_") == ""
}

// isSpace reports whether c separates words. Control characters do, which covers the
// Ctrl-Z or the zeros that end some files.
func isSpace(c byte) bool { return c <= ' ' }

// WrapLine prefixes err with a line number.
func WrapLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// WrapOffset prefixes err with a byte offset.
func WrapOffset(offset int64, err error) error { return fmt.Errorf("offset %d: %w", offset, err) }

// WrapEOF converts an end-of-file error to io.ErrUnexpectedEOF followed by location, such
// as "in the header". It returns other errors unchanged.
func WrapEOF(err error, location string) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("%w %s", io.ErrUnexpectedEOF, location)
	}
	return err
}

// IsPadding reports whether data has only the bytes that programs append to a binary file.
func IsPadding(data []byte) bool { return len(bytes.TrimLeft(data, "\x00\x1a\t\n\r ")) == 0 }
