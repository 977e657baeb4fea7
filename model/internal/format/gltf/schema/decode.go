package schema

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/scan"
)

// ErrNotGLTF reports valid JSON that is not a glTF document.
var ErrNotGLTF = errors.New("the JSON has no asset.version and no meshes")

// lenientOptions accept the deviations from the specification that exporters produce.
var lenientOptions = json.JoinOptions(
	jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true), jsonv1.UnmarshalArrayFromAnyLength(true),
)

// Decode decodes JSON in UTF-8, and reserves the document's memory from allocator. The
// document refers to text.
func Decode(allocator *budget.Allocator, text []byte) (*Document, error) {
	text = bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00\x1a")
	document := &Document{}
	err := unmarshalText(allocator, text, document)
	if err != nil {
		// Another version has other types, so the version is the cause to report.
		var header struct{ Asset Asset }
		if unmarshalText(allocator, text, &header) != nil {
			return nil, err
		}
		document.Asset = header.Asset
	}
	switch asset := document.Asset; {
	case asset.Version != "" && asset.Version != "2" && !strings.HasPrefix(asset.Version, "2."):
		return nil, unsupported.Errorf("unsupported glTF version %.20q: asset.version must be 2.x", asset.Version)
	case asset.MinVersion != "" && asset.MinVersion != "2.0":
		return nil, unsupported.Errorf("unsupported glTF version %.20q: asset.minVersion must be 2.0", asset.MinVersion)
	case err != nil:
		return nil, err
	case asset.Version == "" && len(document.Meshes) == 0:
		return nil, ErrNotGLTF
	}
	return document, nil
}

func unmarshalText[T any](allocator *budget.Allocator, text []byte, destination *T) error {
	state := &decodeState{allocator: allocator, text: text, isValidUTF8: utf8.Valid(text)}
	unmarshalers := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value budgetedValue) error {
		return value.decodeFrom(decoder, state)
	})
	// json.UnmarshalRead would reuse the buffer of an earlier load, whose size would change the reservations.
	decoder := jsontext.NewDecoder(state, lenientOptions)
	err := json.UnmarshalDecode(decoder, destination, lenientOptions, json.WithUnmarshalers(unmarshalers))
	if errors.Is(err, io.EOF) {
		err = &jsontext.SyntacticError{ByteOffset: int64(len(text)), Err: io.ErrUnexpectedEOF}
	} else if remainder := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"); err == nil && len(remainder) > 0 {
		err = &jsontext.SyntacticError{ByteOffset: int64(len(text) - len(remainder)), Err: fmt.Errorf("unexpected text %.20q after the document", remainder)}
	}
	allocator.Release(state.bufferBytes)
	if err != nil {
		return state.describeError(err)
	}
	return nil
}

// A decodeState supplies the text to a decoder, and accounts for the decoder's memory.
type decodeState struct {
	allocator   *budget.Allocator
	text        []byte
	isValidUTF8 bool
	readOffset  int
	bufferBytes int64 // reserved for the decoder's buffer

	lineOffset, newlineCount int // text[:lineOffset] has newlineCount newlines
}

// Read implements io.Reader. It checks the context, and reserves memory for what the
// bytes can decode to outside a budgetedValue: strings and pointers to numbers.
func (s *decodeState) Read(p []byte) (int, error) {
	if s.readOffset == len(s.text) {
		return 0, io.EOF
	}
	// The decoder's buffer has just doubled when p is longest, and p is then about half of it.
	if bufferBytes := 3 * int64(len(p)); bufferBytes > s.bufferBytes {
		s.allocator.Reserve(bufferBytes - s.bufferBytes)
		s.bufferBytes = bufferBytes
	}
	const maxReadLength = 256 << 10
	n := copy(p[:min(len(p), maxReadLength)], s.text[s.readOffset:])
	s.readOffset += n
	if s.isValidUTF8 {
		s.allocator.Reserve(int64(n))
	} else {
		s.allocator.Reserve(int64(n * utf8.RuneLen(utf8.RuneError)))
	}
	return n, nil
}

// findLine returns the number of the line that contains an offset. Successive errors have
// increasing offsets, so it continues from the previous call.
func (s *decodeState) findLine(offset int64) int {
	end := max(int(min(offset, int64(len(s.text)))), s.lineOffset)
	s.newlineCount += bytes.Count(s.text[s.lineOffset:end], []byte("\n"))
	s.lineOffset = end
	return 1 + s.newlineCount
}

// describeError converts an error of package json to one with a line and a JSON pointer.
func (s *decodeState) describeError(err error) error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return scan.WrapLine(s.findLine(e.ByteOffset), fmt.Errorf("the glTF JSON is malformed at %.100q: %w", e.JSONPointer, e.Err))
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("the glTF JSON is malformed: %w", err)
	}
	cause := e.Err
	if cause == nil {
		cause = fmt.Errorf("expected %s, found %s", describeType(e.GoType), describeKind(e.JSONKind))
	}
	return scan.WrapLine(s.findLine(e.ByteOffset), fmt.Errorf("invalid glTF value at %.100q: %w", e.JSONPointer, cause))
}

func describeKind(kind jsontext.Kind) string {
	switch kind {
	case jsontext.KindString:
		return "a string"
	case jsontext.KindNumber:
		return "a number"
	case jsontext.KindTrue, jsontext.KindFalse:
		return "a boolean"
	case jsontext.KindBeginArray:
		return "an array"
	}
	return "an object"
}

func describeType(goType reflect.Type) string {
	switch goType.Kind() {
	case reflect.String:
		return describeKind(jsontext.KindString)
	case reflect.Float32, reflect.Float64:
		return describeKind(jsontext.KindNumber)
	case reflect.Bool:
		return describeKind(jsontext.KindTrue)
	case reflect.Array:
		return describeKind(jsontext.KindBeginArray)
	}
	return describeKind(jsontext.KindBeginObject)
}
