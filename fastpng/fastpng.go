// Package fastpng encodes rendered images as PNG, several times as fast as package image/png.
//
// It divides an image into strips, which it filters and compresses on all cores. Every row
// has the Up filter, which suits the smooth shading and flat background of a rendered image;
// a photograph compresses better with image/png. The output does not depend on the number of
// cores.
package fastpng

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/raster/raster/internal/parallel"
)

// stripSize is the target number of filtered bytes in a strip. Smaller strips would compress
// worse, because a match cannot refer to another strip.
const stripSize = 128 << 10

// Encode writes m to w as a PNG. An *image.RGBA, *image.NRGBA or *image.Gray16 is encoded in
// parallel, and decodes to the same pixels as from image/png. That package encodes other types.
func Encode(w io.Writer, m image.Image) error {
	size := m.Bounds().Size()
	if min(size.X, size.Y) <= 0 || max(size.X, size.Y) > math.MaxInt32/8 {
		return fmt.Errorf("fastpng: invalid image size %d×%d: width and height must be from 1 to %d", size.X, size.Y, math.MaxInt32/8)
	}
	source, ok := newRowSource(m)
	if !ok {
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, m)
	}
	header := binary.BigEndian.AppendUint64(nil, uint64(size.X)<<32|uint64(size.Y))
	header = append(header, source.bitDepth, source.colorType, 0, 0, 0)
	if _, err := w.Write(appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", header)); err != nil {
		return err
	}

	// Strips are encoded in rounds, which bounds the memory of those that wait to be written.
	rowsPerStrip := max(stripSize/source.filteredRowSize(), 1)
	stripCount := (size.Y + rowsPerStrip - 1) / rowsPerStrip
	strips, checksum := make([]strip, min(stripCount, 16*runtime.GOMAXPROCS(0))), uint32(1)
	for firstStrip := 0; firstStrip < stripCount; firstStrip += len(strips) {
		round := strips[:min(len(strips), stripCount-firstStrip)]
		parallel.ForEachTask(len(round), 1, func(i int) {
			startRow := (firstStrip + i) * rowsPerStrip
			round[i].encode(source, startRow, min(startRow+rowsPerStrip, size.Y))
		})
		for i := range round {
			checksum = combineAdler32(checksum, round[i].checksum, round[i].filteredSize)
			if _, err := w.Write(round[i].chunk); err != nil {
				return err
			}
		}
	}
	_, err := w.Write(appendChunk(appendChunk(nil, "IDAT", binary.BigEndian.AppendUint32(nil, checksum)), "IEND", nil))
	return err
}

// A strip is consecutive rows, as one IDAT chunk of whole DEFLATE blocks.
type strip struct {
	chunk        []byte
	checksum     uint32 // the Adler-32 of the filtered rows
	filteredSize int
}

// A stripEncoder is the working memory for one strip.
type stripEncoder struct {
	rows       rowBuffers
	filtered   []byte
	compressed bytes.Buffer
	compressor *flate.Writer
}

var stripEncoders = sync.Pool{New: func() any {
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // Only an invalid level fails.
	return &stripEncoder{compressor: compressor}
}}

func (s *strip) encode(source *rowSource, startRow, endRow int) {
	e := stripEncoders.Get().(*stripEncoder)
	defer stripEncoders.Put(e)
	e.filtered = source.filterRows(e.filtered, &e.rows, startRow, endRow)
	e.compressed.Reset()
	if startRow == 0 {
		e.compressed.WriteString("\x78\x01") // the zlib header
	}
	// Writes to a bytes.Buffer cannot fail. Flush ends on a byte boundary, so strips can be concatenated.
	e.compressor.Reset(&e.compressed)
	_, _ = e.compressor.Write(e.filtered)
	if endRow == source.height {
		_ = e.compressor.Close()
	} else {
		_ = e.compressor.Flush()
	}
	s.chunk, s.checksum, s.filteredSize = appendChunk(s.chunk[:0], "IDAT", e.compressed.Bytes()), adler32.Checksum(e.filtered), len(e.filtered)
}

func appendChunk(dst []byte, chunkType string, data []byte) []byte {
	dst = binary.BigEndian.AppendUint32(slices.Grow(dst, 12+len(data)), uint32(len(data)))
	start := len(dst)
	dst = append(append(dst, chunkType...), data...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

// combineAdler32 returns the checksum of a concatenation, given those of its two parts.
func combineAdler32(first, second uint32, secondSize int) uint32 {
	const modulus = 65521
	// Each byte of the second part sees a running sum that is larger by this much.
	offset := uint64(first&0xffff) + modulus - 1
	low := (uint64(second&0xffff) + offset) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + uint64(secondSize)*offset) % modulus
	return uint32(high<<16 | low)
}
