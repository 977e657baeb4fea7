// Package xmlread is a streaming reader of the elements and attributes of an XML document.
// It buffers only a window of the document, and allocates nothing for a typical element.
package xmlread

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"iter"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan"
)

const (
	// initialWindowSize is the size of the window in bytes, unless a token is larger.
	initialWindowSize = 32 << 10
	// maxTokenSize is the maximum size of a tag, a comment or a text node, in bytes.
	maxTokenSize = 64 << 20
	// maxAttributeCount is the maximum number of attributes of an element.
	maxAttributeCount = 256
)

// An Attribute is a name and a value in which entities and character references are decoded.
type Attribute struct{ Name, Value []byte }

// A Reader reads one document. It stops at the first error.
type Reader struct {
	// Attributes are the attributes without a prefix of the element that Children last yielded.
	Attributes []Attribute
	prefixed   []Attribute // the other attributes, with their full names

	source       io.Reader
	allocator    *budget.Allocator
	window       []byte
	isLastWindow bool // the window has all the remaining input
	hasReference bool // the window contains an ampersand
	lineCount    int  // before the window
	input        *parse.Input
	lexer        *xml.Lexer

	scope   namespaceScope
	name    []byte // the full name of the last start tag
	isEmpty bool   // the last element has no end tag, and is still counted in depth
	depth   int    // the number of open elements
	err     error
}

// NewReader returns a Reader of the UTF-8 in source. classify converts the URI of each
// namespace to the caller's bit for it, or to zero for a namespace that is to be ignored.
func NewReader(source io.Reader, allocator *budget.Allocator, classify func(uri string) Namespaces) *Reader {
	allocator.Reserve(budget.SizeOf[Attribute](4 * maxAttributeCount))
	r := &Reader{
		source: source, allocator: allocator, window: allocator.Make[byte](initialWindowSize)[:0],
		input: parse.NewInputBytes(nil), scope: namespaceScope{classify: classify},
	}
	r.advanceWindow(0)
	return r
}

// Children yields the local name of each child of the current element that is in one of
// namespaces. The first call yields the root element. The name and the attributes are valid
// until the Reader advances. Content that the caller does not read is skipped.
func (r *Reader) Children(namespaces Namespaces) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for depth := r.depth; r.findNextChild(depth, nil); {
			if namespace, name := r.scope.resolveName(r.name); namespace&namespaces != 0 && !yield(name) {
				return
			}
		}
	}
}

// ReadText returns the first maxLength bytes of the text before the current element's first
// child or its end, without leading and trailing white space.
func (r *Reader) ReadText(maxLength int) string {
	var text []byte
	r.findNextChild(r.depth, func(chunk []byte) {
		if len(text) == 0 {
			chunk = bytes.TrimSpace(chunk)
		}
		text = append(text, chunk[:min(len(chunk), maxLength-len(text))]...)
	})
	return html.UnescapeString(string(bytes.TrimSpace(text)))
}

// findNextChild advances to the next child of the open element at depth, and reports
// whether there is one. onText, if not nil, receives the text that is skipped.
func (r *Reader) findNextChild(depth int, onText func([]byte)) bool {
	for r.err == nil && r.depth >= depth {
		if r.isEmpty {
			r.isEmpty = false
			r.closeElement()
			continue
		}
		token := xml.StartTagToken
		if onText != nil || !r.readSimpleTag() {
			token = r.readToken()
		}
		switch token {
		case xml.StartTagToken:
			r.openElement()
			if r.depth == depth+1 {
				return r.err == nil
			}
		case xml.EndTagToken:
			r.closeElement()
		case xml.TextToken, xml.CDATAToken:
			if onText != nil {
				onText(r.lexer.Text())
			}
		case xml.ErrorToken:
			if r.depth > 0 {
				r.Fail(errors.New("the XML is truncated"))
			}
			return false
		}
	}
	return false
}

// openElement decodes the attributes of a start tag, and applies its namespace declarations.
func (r *Reader) openElement() {
	r.depth++
	if r.hasReference {
		decodeReferences(r.Attributes)
		decodeReferences(r.prefixed)
	}
	for _, a := range r.prefixed {
		if prefix, ok := bytes.CutPrefix(a.Name, []byte("xmlns")); ok && (len(prefix) == 0 || prefix[0] == ':') {
			r.scope.declarePrefix(r.allocator, string(bytes.TrimPrefix(prefix, []byte(":"))), string(a.Value), r.depth)
		}
	}
	if r.depth == 1 {
		r.scope.setRoot(r.name)
	}
}

func (r *Reader) closeElement() {
	if r.scope.depth == r.depth {
		r.scope.pop(r.allocator)
	}
	r.depth--
}

func decodeReferences(attributes []Attribute) {
	for i, a := range attributes {
		if bytes.IndexByte(a.Value, '&') >= 0 {
			attributes[i].Value = []byte(html.UnescapeString(string(a.Value)))
		}
	}
}

// readToken reads a complete tag or another token, and returns its type.
func (r *Reader) readToken() xml.TokenType {
	for r.err == nil {
		start := r.input.Offset()
		token, _ := r.lexer.Next()
		if token == xml.StartTagToken {
			token = r.readStartTag()
		}
		if r.input.Offset() >= len(r.window) && !r.isLastWindow { // The token may continue.
			r.advanceWindow(start)
			continue
		}
		if token == xml.ErrorToken && r.input.Offset() < len(r.window) {
			r.Fail(errors.New("the XML contains a zero byte"))
		}
		return token
	}
	return xml.ErrorToken
}

// readStartTag reads the attributes and the end of a start tag.
func (r *Reader) readStartTag() xml.TokenType {
	r.name, r.Attributes, r.prefixed = r.lexer.Text(), r.Attributes[:0], r.prefixed[:0]
	for range maxAttributeCount + 1 {
		switch token, _ := r.lexer.Next(); token {
		case xml.AttributeToken:
			if a := (Attribute{r.lexer.Text(), trimQuotes(r.lexer.AttrVal())}); findColon(a.Name) >= 0 || string(a.Name) == "xmlns" {
				r.prefixed = append(r.prefixed, a)
			} else {
				r.Attributes = append(r.Attributes, a)
			}
		case xml.ErrorToken:
			return token
		default:
			r.isEmpty = token == xml.StartTagCloseVoidToken
			return xml.StartTagToken
		}
	}
	r.Fail(fmt.Errorf("element %.40q has more than %d attributes", r.name, maxAttributeCount))
	return xml.ErrorToken
}

func trimQuotes(value []byte) []byte {
	if n := len(value); n >= 2 && (value[0] == '"' || value[0] == '\'') {
		return value[1 : n-1]
	}
	return value
}

// advanceWindow discards the bytes before index start, and refills the window.
func (r *Reader) advanceWindow(start int) {
	r.allocator.CheckContext()
	r.lineCount += bytes.Count(r.window[:start], []byte("\n"))
	r.window = append(r.window[:0], r.window[start:]...)
	if 2*len(r.window) > cap(r.window) {
		if cap(r.window) >= 2*maxTokenSize {
			r.Fail(fmt.Errorf("a tag or a text node is longer than %d MiB", maxTokenSize>>20))
			return
		}
		r.window = r.allocator.Resize(r.window, 2*cap(r.window))
	}
	var err error
	for end := cap(r.window) - 1; len(r.window) < end && err == nil; { // The lexer appends a byte.
		var n int
		n, err = r.source.Read(r.window[len(r.window):end])
		r.window = r.window[:len(r.window)+n]
	}
	r.hasReference = bytes.IndexByte(r.window, '&') >= 0
	r.input = parse.NewInputBytes(r.window)
	r.lexer, r.isEmpty, r.isLastWindow = xml.NewLexer(r.input), false, err != nil
	if err != nil && err != io.EOF {
		r.err = err
	}
}

// Value returns the value of an attribute without a prefix, or "" if there is none.
func (r *Reader) Value(name string) string {
	for _, a := range r.Attributes {
		if string(a.Name) == name {
			return string(a.Value)
		}
	}
	return ""
}

// ReadPrefixedValue returns the value of an attribute in one of namespaces, or nil if there is none.
func (r *Reader) ReadPrefixedValue(namespaces Namespaces, localName string) []byte {
	for _, a := range r.prefixed {
		if colon := findColon(a.Name); string(a.Name[colon+1:]) == localName && colon >= 0 && string(a.Name[:colon]) != "xmlns" {
			if namespace, _ := r.scope.resolveName(a.Name); namespace&namespaces != 0 {
				return a.Value
			}
		}
	}
	return nil
}

// Fail stops the Reader with an error at the current line, unless it has already stopped.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		consumed := r.window[:min(r.input.Offset(), len(r.window))]
		r.err = scan.WrapLine(1+r.lineCount+bytes.Count(consumed, []byte("\n")), err)
	}
}

// Err returns the error that stopped the Reader, or nil.
func (r *Reader) Err() error { return r.err }
