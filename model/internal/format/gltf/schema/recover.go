package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan"
)

// RecoverURIs yields the value of every "uri" member in data that cannot be decoded, if
// it has at most maxLength bytes. After a syntax error, an opening quote cannot be
// distinguished from a closing one, so every quote is tried as the start of a name.
func RecoverURIs(b *budget.Budget, data []byte, maxLength int) iter.Seq[URI] {
	const maxEscapeLength = len(`\u0000`)
	return func(yield func(URI) bool) {
		for quoteCount, remainder := 0, data; ; quoteCount++ {
			b.CheckContextAt(quoteCount)
			_, remainder, _ = bytes.Cut(remainder, []byte(`"`))
			if len(remainder) == 0 {
				return
			}
			name, afterName := cutString(remainder, len("uri")*maxEscapeLength)
			if !scan.EqualsKeyword(name, "uri") {
				continue
			}
			value, isString := bytes.CutPrefix(bytes.TrimLeft(afterName, ": \t\r\n"), []byte(`"`))
			if !isString {
				continue
			}
			b.CheckContext()
			if uri, _ := cutString(value, maxLength*maxEscapeLength); len(uri) > 0 && !yield(uri) {
				return
			}
		}
	}
}

// cutString returns the content of a string whose opening quote precedes text, and the
// text after it. A control character or the end of text also terminates the string. Both
// results are nil if it has more than maxLength bytes before unescaping.
func cutString(text []byte, maxLength int) (content, remainder []byte) {
	length, hasEscape := 0, false
	for ; length < len(text) && text[length] != '"' && text[length] >= ' '; length++ {
		if length >= maxLength {
			return nil, nil
		}
		if text[length] == '\\' && length+1 < len(text) {
			length, hasEscape = length+1, true
		}
	}
	content, remainder = text[:length], text[min(length+1, len(text)):]
	if hasEscape {
		// An invalid escape sequence is usually a Windows path that was not escaped.
		if unescaped, err := jsontext.AppendUnquote(nil, `"`+string(content)+`"`); err == nil {
			content = unescaped
		}
	}
	return content, remainder
}
