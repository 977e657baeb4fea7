package ply

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/scan"
)

// maxHeaderSize is the maximum size of the header, in bytes.
const maxHeaderSize = 1 << 20

// A header describes the body of a PLY file.
type header struct {
	byteOrder       binary.ByteOrder // nil for text
	elements        []element
	textureNames    []string
	size, lineCount int
}

// An element is a table of count rows with the same properties.
type element struct {
	name       string
	count      int
	properties []propertyInfo
	line       int
}

// A propertyInfo describes a column of numbers, or of lists of numbers.
type propertyInfo struct {
	name             string
	valueType, count scalarType // count is the type of a list's length, or zero
}

func (p *propertyInfo) isList() bool { return p.count.size > 0 }

// A scalarType is a numeric type.
type scalarType struct {
	size              uint8 // in bytes
	isSigned, isFloat bool
}

var scalarTypes = map[string]scalarType{
	"char": {1, true, false}, "int8": {1, true, false},
	"uchar": {1, false, false}, "uint8": {1, false, false},
	"short": {2, true, false}, "int16": {2, true, false},
	"ushort": {2, false, false}, "uint16": {2, false, false},
	"int": {4, true, false}, "int32": {4, true, false},
	"uint": {4, false, false}, "uint32": {4, false, false},
	"int64": {8, true, false}, "uint64": {8, false, false},
	"float": {4, true, true}, "float32": {4, true, true},
	"double": {8, true, true}, "float64": {8, true, true},
}

var byteOrders = map[string]binary.ByteOrder{
	"ascii":                nil,
	"binary_little_endian": binary.LittleEndian,
	"binary_big_endian":    binary.BigEndian,
}

// readHeaderText consumes the input up to and including the end_header line.
func readHeaderText(allocator *budget.Allocator, in *bufio.Reader) ([]byte, error) {
	var text []byte
	for start := 0; len(text) < maxHeaderSize; {
		c, err := in.ReadByte()
		if err != nil {
			return nil, scan.WrapOffset(int64(len(text)), scan.WrapEOF(err, `before "end_header"`))
		}
		text = allocator.Append(text, c)
		if c != '\n' && c != '\r' {
			continue
		}
		if next, _ := in.Peek(1); c == '\r' && string(next) == "\n" {
			continue
		}
		if scan.EqualsKeyword(bytes.TrimSpace(text[start:]), "end_header") {
			return text, nil
		}
		start = len(text)
	}
	return nil, fmt.Errorf(`no "end_header" in the first %d bytes`, maxHeaderSize)
}

func readHeader(input *format.Input, allocator *budget.Allocator, in *bufio.Reader) (*header, error) {
	text, err := readHeaderText(allocator, in)
	if err != nil {
		return nil, err
	}
	h, hasFormat := &header{size: len(text)}, false
	allocator.Reserve(8 * int64(len(text))) // for the elements and properties
	s := scan.NewScanner(allocator, bytes.NewReader(text))
	for s.Next() {
		switch word := s.ReadWord(); strings.ToLower(string(word)) {
		case "ply", "obj_info":
		case "comment":
			if scan.EqualsKeyword(s.ReadWord(), "TextureFile") {
				name := s.ReadName()
				h.textureNames = append(h.textureNames, name)
				input.ReportTexture(expandModelName(input, name), input.Files.ModelDirectory())
			}
		case "format":
			word = s.ReadWord()
			h.byteOrder, hasFormat = byteOrders[strings.ToLower(string(word))]
			if !hasFormat {
				s.FailExpected("ascii, binary_little_endian or binary_big_endian", word)
			}
		case "element":
			h.elements = append(h.elements, parseElement(s))
		case "property":
			if len(h.elements) == 0 {
				s.Fail(errors.New("a property precedes the first element"))
				break
			}
			e := &h.elements[len(h.elements)-1]
			e.properties = append(e.properties, parseProperty(s))
		case "end_header":
			h.lineCount = s.LineNumber
			if !hasFormat {
				s.Fail(errors.New(`the header has no "format"`))
			}
		default:
			// Some exporters omit the keyword from the first comments.
			if len(h.elements) > 0 {
				s.FailExpected(`"element", "property" or "comment"`, word)
			}
		}
	}
	return h, s.Err
}

func parseElement(s *scan.Scanner) element {
	name, word := strings.ToLower(string(s.ReadWord())), s.ReadWord()
	count, err := strconv.ParseUint(string(word), 10, 64)
	if err != nil {
		s.FailExpected("a count", word)
	} else if count > asset.MaxElements {
		s.Fail(asset.ErrTooManyElements)
	}
	return element{name: name, count: int(count), line: s.LineNumber}
}

func parseProperty(s *scan.Scanner) (p propertyInfo) {
	parseType := func(word []byte) scalarType {
		t, ok := scalarTypes[strings.ToLower(string(word))]
		if !ok {
			s.FailExpected("a type such as float, int or uchar", word)
		}
		return t
	}
	word := s.ReadWord()
	if scan.EqualsKeyword(word, "list") {
		p.count, word = parseType(s.ReadWord()), s.ReadWord()
	}
	p.valueType = parseType(word)
	if !s.HasWord() {
		s.FailExpected("a name", nil)
	}
	p.name = strings.ToLower(string(s.ReadWord()))
	return p
}
