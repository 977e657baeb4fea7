package format

import (
	"bytes"
	"slices"
	"strings"

	"github.com/raster/raster/model/internal/scan"
)

// A Header is the start of a file, from which its format is detected. It is valid until
// the file is read.
type Header struct {
	// FileSize is an upper bound of the file's size, or 0 if that is unknown.
	FileSize int64
	// Bytes are the first bytes, and Text the same after decoding any byte order mark.
	Bytes, Text []byte
	// FirstWord is the first word of Text outside a comment.
	FirstWord []byte
	// FirstWordEndsLine reports that no other word follows FirstWord on its line.
	FirstWordEndsLine bool
}

// IsBinary reports whether the file cannot be text. Binary STL has no signature, and its
// comment often starts with "solid" as text STL does. However, the high byte of any
// triangle count below 150 million is a control character, as are many bytes of the facets.
func (h *Header) IsBinary() bool {
	const maxControlCount, stlCountHighByte = 8, 83
	controlCount := 0
	for _, c := range bytes.TrimRight(h.Text, "\x00") {
		if c < '\t' {
			controlCount++
		}
	}
	return controlCount > maxControlCount || len(h.Text) > stlCountHighByte && h.Text[stlCountHighByte] < '\t'
}

// HasSignature reports whether the file has one of the signatures at an offset.
func (h *Header) HasSignature(offset int, signatures ...string) bool {
	return scan.HasPrefixAt(h.Bytes, offset, signatures...)
}

// HasTextPrefix reports whether the file is text that starts with prefix, after any white space.
func (h *Header) HasTextPrefix(prefix string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(h.Text), []byte(prefix)) && !h.IsBinary()
}

// HasFirstWord reports whether the file is text whose first word, in lower case, is one of words.
func (h *Header) HasFirstWord(words ...string) bool {
	return slices.Contains(words, strings.ToLower(string(h.FirstWord))) && !h.IsBinary()
}
