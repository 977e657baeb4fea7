package resolve

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// MaxNameLength is the maximum length of the name of a material or a file, in bytes.
	MaxNameLength = 4096
	// maxSuffixElements is the maximum number of trailing elements that are tried of a
	// path that was written on another machine.
	maxSuffixElements = 3
)

// CheckNameLength returns an error if name is longer than MaxNameLength.
func CheckNameLength(name string) error {
	if len(name) > MaxNameLength {
		return fmt.Errorf("the name is too long: %d bytes, and the limit is %d", len(name), MaxNameLength)
	}
	return nil
}

// UnescapeURI decodes the percent escapes of a URI's path. An invalid URI is returned
// unchanged, because its writer did not escape it.
func UnescapeURI(uri string) string {
	name, err := url.PathUnescape(uri)
	if err != nil {
		return uri
	}
	return name
}

// FoldName returns a key that is equal for names that Windows or macOS treats as one file:
// those that differ only in case or in Unicode normalization.
func FoldName(name string) string {
	if utf8.ValidString(name) {
		return strings.ToLower(norm.NFC.String(name))
	}
	// ToLower would map every invalid byte to the same character.
	folded := []byte(name)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c - 'A' + 'a'
		}
	}
	return string(folded)
}

// isAbsolute reports whether a slash-separated name is absolute on any operating system.
func isAbsolute(name string) bool { return path.IsAbs(name) || len(name) > 1 && name[1] == ':' }

// listCandidatePaths returns the relative paths that a slash-separated name may refer to,
// in order of preference.
func listCandidatePaths(name string) (paths []string) {
	name = path.Clean(name)
	if !isAbsolute(name) {
		paths = append(paths, name)
	}
	elements := strings.Split(name, "/")
	for i := max(1, len(elements)-maxSuffixElements); i < len(elements); i++ {
		if elements[i] != ".." {
			paths = append(paths, path.Join(elements[i:]...))
		}
	}
	return paths
}

// convertDoubleByteSeparators replaces backslashes with slashes, except those that are the
// second byte of a character, as they can be in Shift-JIS, GBK and Big5.
func convertDoubleByteSeparators(name string) string {
	converted := []byte(name)
	for i := 0; i < len(converted); i++ {
		switch {
		case converted[i] >= utf8.RuneSelf:
			i++
		case converted[i] == '\\':
			converted[i] = '/'
		}
	}
	return string(converted)
}
