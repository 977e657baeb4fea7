// Package pngstrips decodes a PNG image as a sequence of strips of rows, so that a caller that
// downsamples it never holds the whole image. It is several times as fast as package image/png,
// and returns the same pixels.
//
// It reads only the common files: those that are not interlaced, have 8 bits per channel, have no
// color key, and whose chunks are in a valid order. It verifies the CRC of every chunk, and
// therefore omits the Adler-32 checksum, which covers the same data.
package pngstrips

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"iter"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/model/internal/imageio/readahead"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// The color types.
const (
	gray      = 0
	rgb       = 2
	paletted  = 3
	grayAlpha = 4
	rgba      = 6
)

// channelCounts is indexed by color type.
var channelCounts = [256]uint8{gray: 1, rgb: 3, paletted: 1, grayAlpha: 2, rgba: 4}

// readBufferBytes is the amount of compressed data between two checks of the context.
const readBufferBytes = 16 << 10

// A Decoder decodes one file, any number of times.
type Decoder struct {
	size                  image.Point
	colorType             byte
	palette, paletteAlpha []byte // the payloads of PLTE and tRNS
	chunks, dataChunks    []byte // from IHDR to IEND, and the IDAT chunks among them
}

// NewDecoder returns a decoder for a file that png.DecodeConfig accepts, or nil if the file is
// unusual or invalid, and requires package image/png.
func NewDecoder(data []byte) *Decoder {
	const signatureBytes, headerBytes = 8, 13
	data = data[signatureBytes:]
	first, _ := cutChunk(data)
	if first == nil || first.readType() != "IHDR" || len(first.readPayload()) != headerBytes {
		return nil
	}
	header := first.readPayload()
	d := &Decoder{size: image.Pt(int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:]))), colorType: header[9]}
	if depth, interlace := header[8], header[12]; depth != 8 || interlace != 0 || !d.findChunks(data) {
		return nil
	}
	return d
}

// findChunks sets the fields that refer to chunks, and reports whether their order is supported.
func (d *Decoder) findChunks(data []byte) bool {
	const maxChunkCount = 1 << 18 // It bounds the loops over chunks that do not check a context.
	dataStart, dataEnd, chunkCount := 0, 0, 0
	for offset, c := range iterateChunks(data) {
		payload, isValid := c.readPayload(), true
		switch c.readType() {
		case "IHDR":
			isValid = offset == 0
		case "PLTE":
			isValid = d.palette == nil && dataEnd == 0 && d.colorType&rgb != 0 && len(payload)%3 == 0 && len(payload) > 0 && len(payload) <= 3*256
			d.palette = payload
		case "tRNS":
			isValid = d.paletteAlpha == nil && dataEnd == 0 && d.colorType == paletted && d.palette != nil && len(payload) <= 256
			d.paletteAlpha = payload
		case "IDAT":
			if dataEnd == 0 {
				dataStart, dataEnd = offset, offset
			}
			isValid = offset == dataEnd && (d.colorType != paletted || d.palette != nil)
			dataEnd = offset + len(c)
		case "IEND":
			d.chunks, d.dataChunks = data[:offset+len(c)], data[dataStart:dataEnd]
			return dataEnd > 0 && len(payload) == 0
		}
		if chunkCount++; !isValid || chunkCount > maxChunkCount {
			return false
		}
	}
	return false
}

// IsOpaque reports whether the file's format excludes transparency.
func (d *Decoder) IsOpaque() bool { return d.colorType < grayAlpha && d.paletteAlpha == nil }

// StripHeight returns the smallest height of a strip.
func (d *Decoder) StripHeight() int { return layout.Lanes }

// EstimateMemory returns the memory of a strip, and the memory that DecodeStrips uses in addition.
func (d *Decoder) EstimateMemory(stripHeight int) (stripBytes, scratchBytes int64) {
	const inflateBytes = 96 << 10
	stripBytes = texels.CountTexels(image.Pt(d.size.X, stripHeight))
	if channelCounts[d.colorType] > 1 {
		stripBytes *= 4
	}
	return stripBytes, inflateBytes + readBufferBytes + d.newRowLayout().estimateMemory()
}

// DecodeStrips yields the image from top to bottom, and then any error. stripHeight must be a
// multiple of StripHeight, or the image's height. The caller may modify the pixels of a strip,
// whose memory the next strip reuses.
func (d *Decoder) DecodeStrips(ctx context.Context, stripHeight int) iter.Seq2[image.Image, error] {
	return texels.IterateStrips(func(emit func(image.Image) error) error { return d.decode(ctx, stripHeight, emit) })
}

func (d *Decoder) decode(ctx context.Context, stripHeight int, emit func(image.Image) error) error {
	if err := verifyChecksums(ctx, d.chunks); err != nil {
		return err
	}
	inflater, err := newInflater(&payloadReader{ctx: ctx, chunks: d.dataChunks})
	if err != nil {
		return err
	}
	rowLayout := d.newRowLayout()
	rows := newRowDecoder(rowLayout)
	countRows := func(step int) int { return min(layout.Lanes, d.size.Y-step*layout.Lanes) }
	strip, pix, bounds := d.newStrip(image.Pt(d.size.X, min(stripHeight, d.size.Y)))
	err = readahead.RunStages((d.size.Y+layout.Lanes-1)/layout.Lanes, rowLayout.slotCount, func(step int) error {
		return cmp.Or(ctx.Err(), convertEOF(rows.readRows(inflater, step%rowLayout.slotCount, countRows(step))))
	}, func(step int) error {
		top := step * layout.Lanes % stripHeight
		if err := rows.unfilterRows(pix[top*rowLayout.outputBytes:], step%rowLayout.slotCount, countRows(step)); err != nil {
			return err
		}
		bounds.Max.Y = top + countRows(step)
		if isComplete := bounds.Max.Y == stripHeight || (step+1)*layout.Lanes >= d.size.Y; isComplete {
			return emit(strip)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if _, err := io.ReadFull(inflater, make([]byte, 1)); !errors.Is(err, io.EOF) {
		if err == nil {
			err = png.FormatError("too much pixel data")
		}
		return err
	}
	return nil
}

// newInflater returns a reader of the data in a zlib stream (RFC 1950).
func newInflater(stream io.Reader) (io.Reader, error) {
	const deflateMethod, maxWindowLog, dictionaryFlag = 8, 7, 0x20
	buffered := bufio.NewReaderSize(stream, readBufferBytes)
	var header [2]byte
	if _, err := io.ReadFull(buffered, header[:]); err != nil {
		return nil, convertEOF(err)
	}
	if header[0]&15 != deflateMethod || header[0]>>4 > maxWindowLog || header[1]&dictionaryFlag != 0 || binary.BigEndian.Uint16(header[:])%31 != 0 {
		return nil, png.FormatError(fmt.Sprintf("invalid zlib header %#x", header))
	}
	return flate.NewReader(buffered), nil
}

// convertEOF describes an error that reports the end of the compressed data.
func convertEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return png.FormatError("not enough pixel data")
	}
	return err
}

// newStrip returns an image of the type that package image/png uses, its pixels and its bounds.
func (d *Decoder) newStrip(size image.Point) (strip image.Image, pix []byte, bounds *image.Rectangle) {
	switch d.colorType {
	case gray:
		img := image.NewGray(image.Rectangle{Max: size})
		return img, img.Pix, &img.Rect
	case paletted:
		img := image.NewPaletted(image.Rectangle{Max: size}, d.newPalette())
		return img, img.Pix, &img.Rect
	}
	img := texels.NewImage(size)
	if d.colorType == rgb {
		return img, img.Pix, &img.Rect
	}
	return (*image.NRGBA)(img), img.Pix, &img.Rect
}

// newPalette returns 256 colors. As in package image/png, those that the file lacks are black.
func (d *Decoder) newPalette() color.Palette {
	palette := slices.Repeat(color.Palette{color.NRGBA{A: 0xff}}, 256)
	for i := range max(len(d.palette)/3, len(d.paletteAlpha)) {
		c := color.NRGBA{A: 0xff}
		if 3*i < len(d.palette) {
			c.R, c.G, c.B = d.palette[3*i], d.palette[3*i+1], d.palette[3*i+2]
		}
		if i < len(d.paletteAlpha) {
			c.A = d.paletteAlpha[i]
		}
		palette[i] = c
	}
	return palette
}
