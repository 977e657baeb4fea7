package ply

import (
	"bufio"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/raster/raster/model/internal/scan"
)

// A valueReader reads the numbers in the body of a PLY file.
type valueReader interface {
	// startRow is called before the values of each row.
	startRow()
	// rowHasValues reports whether the row has unread values.
	rowHasValues() bool
	// readValue returns the next number. After an error, the result is unspecified.
	readValue(scalarType) float64
	// readScalarRow is a fast path that reads a row of scalar properties into values. It returns
	// false, and consumes nothing, unless the row is buffered and valid.
	readScalarRow(properties []propertyInfo, values []float64) bool
	// readPolygonRow is a similar fast path, for a row that is only a list of 3 to len(indices)
	// indices below vertexCount. It returns their number, or 0.
	readPolygonRow(list *propertyInfo, vertexCount uint32, indices []uint32) int
	// hasTrailingData reports whether anything but padding follows the last row.
	hasTrailingData() bool
	// wrapLocation prefixes err with the current line or offset.
	wrapLocation(err error) error
	// fail records err at the current location, unless there is an earlier error.
	fail(err error)
	// firstError returns the first error, or nil.
	firstError() error
}

var errMissingRows = errors.New("the file has fewer rows than its header declares")

// textValues reads a text body, which has one line for each row.
type textValues struct{ *scan.Scanner }

func (t textValues) startRow() {
	if !t.Next() {
		t.Fail(errMissingRows)
	}
}

func (t textValues) rowHasValues() bool           { return t.HasWord() }
func (t textValues) wrapLocation(err error) error { return scan.WrapLine(t.LineNumber, err) }
func (t textValues) readValue(scalarType) float64 { return t.ReadFloat() }
func (t textValues) hasTrailingData() bool        { return t.Next() }
func (t textValues) firstError() error            { return t.Err }
func (t textValues) fail(err error)               { t.Fail(err) }

func (t textValues) readScalarRow(_ []propertyInfo, values []float64) bool {
	return t.ReadRow("", values)
}

func (t textValues) readPolygonRow(_ *propertyInfo, vertexCount uint32, indices []uint32) int {
	text := t.Lookahead
	count, end := scan.ParseShortInteger(text, scan.SkipBlanks(text, 0))
	if count < 3 || count > uint32(len(indices)) {
		return 0
	}
	if indexCount, end := scan.ParseIndexList(text, end, 0, vertexCount, indices[:count]); indexCount < int(count) || !t.ConsumeLine(end) {
		return 0
	}
	return int(count)
}

// binaryValues reads a binary body.
type binaryValues struct {
	source        *bufio.Reader
	isBigEndian   bool
	buffered      []byte // the bytes that source has buffered
	consumedCount int    // of buffered
	offset        int64  // of buffered in the file
	err           error
}

func (b *binaryValues) startRow()          {}
func (b *binaryValues) rowHasValues() bool { return false }
func (b *binaryValues) firstError() error  { return b.err }

func (b *binaryValues) wrapLocation(err error) error {
	return scan.WrapOffset(b.offset+int64(b.consumedCount), err)
}

func (b *binaryValues) fail(err error) {
	if b.err == nil {
		b.err = b.wrapLocation(err)
	}
}

// refillBuffer discards the consumed bytes and refills the buffer. If the buffer is then not
// full, it returns the cause.
func (b *binaryValues) refillBuffer() (err error) {
	_, _ = b.source.Discard(b.consumedCount) // Peek has returned these bytes, so this cannot fail.
	b.offset, b.consumedCount = b.offset+int64(b.consumedCount), 0
	b.buffered, err = b.source.Peek(b.source.Size())
	return err
}

func (b *binaryValues) hasTrailingData() bool {
	_ = b.refillBuffer() // The model is complete, so a read error does not matter.
	return !scan.IsPadding(b.buffered)
}

func (b *binaryValues) readValue(t scalarType) float64 {
	size := int(t.size)
	if len(b.buffered)-b.consumedCount < size {
		err := b.refillBuffer()
		if len(b.buffered) < size {
			b.fail(scan.WrapEOF(err, "before the end of the rows that the header declares"))
			return 0
		}
	}
	b.consumedCount += size
	return b.decodeValue(b.buffered[b.consumedCount-size:], t)
}

func (b *binaryValues) readScalarRow(properties []propertyInfo, values []float64) bool {
	data := b.buffered[b.consumedCount:]
	for i := range properties {
		t := properties[i].valueType
		switch {
		case len(data) < 8:
			return false
		case t.isFloat && t.size == 4:
			values[i] = float64(math.Float32frombits(b.decodeWord(data)))
		default:
			values[i] = b.decodeValue(data, t)
		}
		data = data[t.size:]
	}
	b.consumedCount = len(b.buffered) - len(data)
	return true
}

// readPolygonRow handles the usual types: one byte for the length, and 32-bit integers.
func (b *binaryValues) readPolygonRow(list *propertyInfo, vertexCount uint32, indices []uint32) int {
	data := b.buffered[b.consumedCount:]
	if list.count.size != 1 || list.valueType.size != 4 || list.valueType.isFloat || len(data) == 0 {
		return 0
	}
	count := int(data[0])
	if count < 3 || count > len(indices) || len(data) < 1+4*count {
		return 0
	}
	for i := range indices[:count] {
		if indices[i] = b.decodeWord(data[1+4*i:]); indices[i] >= vertexCount {
			return 0
		}
	}
	b.consumedCount += 1 + 4*count
	return count
}

func (b *binaryValues) decodeWord(data []byte) uint32 {
	if b.isBigEndian {
		return binary.BigEndian.Uint32(data)
	}
	return binary.LittleEndian.Uint32(data)
}

// decodeValue returns the number at the start of data.
func (b *binaryValues) decodeValue(data []byte, t scalarType) float64 {
	size := int(t.size)
	var v uint64
	switch size {
	case 1:
		v = uint64(data[0])
	case 2:
		v = uint64(binary.LittleEndian.Uint16(data))
	case 4:
		v = uint64(binary.LittleEndian.Uint32(data))
	default:
		v = binary.LittleEndian.Uint64(data)
	}
	paddingBits := uint(64-8*size) & 63
	if b.isBigEndian {
		v = bits.ReverseBytes64(v) >> paddingBits
	}
	switch {
	case t.isFloat && size == 4:
		return float64(math.Float32frombits(uint32(v)))
	case t.isFloat:
		return math.Float64frombits(v)
	case t.isSigned:
		return float64(int64(v<<paddingBits) >> paddingBits)
	}
	return float64(v)
}
