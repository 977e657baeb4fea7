package tga

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
)

// Decode reads a TGA image from r, to its end. The result is an [*image.Gray]
// for 8-bit gray, an [*image.Paletted] for 8-bit color map indices, and an
// [*image.NRGBA] otherwise.
//
// A version 2 file says in its extension area whether the attribute bits of a pixel
// are alpha. Without an extension area, they are alpha if the header's attribute bit
// count is nonzero. Many programs leave that count at zero, so a full attribute byte
// is alpha even then, unless it is zero in every pixel.
//
// Memory for the pixels is allocated only once the input is known to contain them.
func Decode(r io.Reader) (image.Image, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	d, err := readBody(r, h)
	if err != nil {
		return nil, err
	}
	pix, err := d.decompressPixels()
	if err != nil {
		return nil, err
	}
	d.normalizeOrigin(pix)
	width := int(h.Width)
	rect := image.Rect(0, 0, width, int(h.Height))
	switch {
	case h.baseType() == typeMapped:
		return d.applyColorMap(pix, rect)
	case h.Bits == 8:
		return &image.Gray{Pix: pix, Stride: width, Rect: rect}, nil
	}
	return &image.NRGBA{Pix: d.convertToNRGBA(pix, h.Bits), Stride: 4 * width, Rect: rect}, nil
}

// DecodeConfig returns the color model and size of a TGA image without decoding
// its pixels. It reads only the header, unless the model is a palette, whose
// alpha depends on the end of the file.
func DecodeConfig(r io.Reader) (image.Config, error) {
	h, err := readHeader(r)
	if err != nil {
		return image.Config{}, err
	}
	c := image.Config{ColorModel: color.NRGBAModel, Width: int(h.Width), Height: int(h.Height)}
	if h.Bits == 8 {
		c.ColorModel = color.GrayModel
		if h.baseType() == typeMapped {
			d, err := readBody(r, h)
			if err != nil {
				return image.Config{}, err
			}
			c.ColorModel = d.decodePalette()
		}
	}
	return c, nil
}

// A decoder holds the sections of a file.
type decoder struct {
	header
	colorMap []byte
	data     []byte // from the first pixel to the end of the file
	alpha    alphaMode
}

// An alphaMode is the meaning of a pixel's attribute bits.
type alphaMode uint8

const (
	alphaUndeclared alphaMode = iota
	alphaIgnored
	alphaStraight
	alphaPremultiplied
)

func readBody(r io.Reader, h header) (*decoder, error) {
	body, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("tga: %w", err)
	}
	start := int(h.IDLength)
	end := start + int(h.HasMap)*int(h.MapLength)*countBytes(h.MapBits)
	if end > len(body) {
		return nil, fmt.Errorf("tga: reading the ID and color map: %w", io.ErrUnexpectedEOF)
	}
	return &decoder{header: h, colorMap: body[start:end], data: body[end:], alpha: readAlphaMode(h, body)}, nil
}

// readAlphaMode returns the mode that the extension area declares, or else the header.
func readAlphaMode(h header, body []byte) alphaMode {
	const attributesType = 494 // its offset in the extension area
	if footer := len(body) - footerSize; footer >= 0 && bytes.HasSuffix(body, []byte(signature)) {
		area := int64(binary.LittleEndian.Uint32(body[footer:])) - headerSize
		if area >= 0 && area+attributesType < int64(footer) {
			switch body[area+attributesType] {
			case 3:
				return alphaStraight
			case 4:
				return alphaPremultiplied
			}
			return alphaIgnored
		}
	}
	if h.Descriptor&alphaBits != 0 {
		return alphaStraight
	}
	return alphaUndeclared
}

var errTruncatedPixels = fmt.Errorf("tga: reading the pixels: %w", io.ErrUnexpectedEOF)

// decompressPixels returns the pixels in file order, with run-length packets expanded.
func (d *decoder) decompressPixels() ([]byte, error) {
	count := int64(d.Width) * int64(d.Height)
	if 4*count > math.MaxInt {
		return nil, fmt.Errorf("tga: %dx%d pixels exceed the maximum slice length on this architecture", d.Width, d.Height)
	}
	size := countBytes(d.Bits)
	total := int(count) * size
	if d.Type&typeRLE == 0 {
		if len(d.data) < total {
			return nil, errTruncatedPixels
		}
		return d.data[:total:total], nil
	}
	if !forEachPacket(d.data, size, total, func(_, _ int, _ []byte) {}) {
		return nil, errTruncatedPixels
	}
	pix := make([]byte, total)
	forEachPacket(d.data, size, total, func(start, end int, pattern []byte) {
		run := pix[start:end]
		for n := copy(run, pattern); n < len(run); {
			n += copy(run[n:], run[:n])
		}
	})
	return pix, nil
}

// forEachPacket calls fill with the output byte range of each run-length packet and the
// pattern to repeat over it. It reports whether data decodes to at least total bytes.
// A packet may cross a row boundary, and may extend past the last row.
func forEachPacket(data []byte, size, total int, fill func(start, end int, pattern []byte)) bool {
	for offset := 0; offset < total; {
		if len(data) == 0 {
			return false
		}
		n := min((int(data[0]&^packetRun)+1)*size, total-offset)
		stored := n
		if data[0]&packetRun != 0 {
			stored = size
		}
		if len(data) <= stored {
			return false
		}
		fill(offset, offset+n, data[1:1+stored])
		data, offset = data[1+stored:], offset+n
	}
	return true
}

// normalizeOrigin reorders pix so that the origin is the top left corner.
func (d *decoder) normalizeOrigin(pix []byte) {
	size := countBytes(d.Bits)
	stride := int(d.Width) * size
	if d.Descriptor&topToBottom == 0 {
		reverseChunks(pix, stride)
	}
	if d.Descriptor&rightToLeft != 0 {
		for row := range slices.Chunk(pix, stride) {
			reverseChunks(row, size)
		}
	}
}

// reverseChunks reverses the order of the size-byte chunks of b.
func reverseChunks(b []byte, size int) {
	for ; len(b) > size; b = b[size : len(b)-size] {
		last := b[len(b)-size:]
		for i := range last {
			b[i], last[i] = last[i], b[i]
		}
	}
}

// convertToNRGBA converts pixels or color map entries to the bytes of an NRGBA image.
func (d *decoder) convertToNRGBA(src []byte, bits uint8) []byte {
	size := countBytes(bits)
	pix := make([]byte, len(src)/size*4)
	gray := d.baseType() == typeGray
	var anyAlpha byte
	for p := pix; len(p) >= 4; p, src = p[4:], src[size:] {
		switch {
		case size == 4:
			p[0], p[1], p[2], p[3] = src[2], src[1], src[0], src[3]
		case size == 3:
			p[0], p[1], p[2], p[3] = src[2], src[1], src[0], 0xff
		case gray:
			p[0], p[1], p[2], p[3] = src[0], src[0], src[0], src[1]
		default:
			v := binary.LittleEndian.Uint16(src)
			p[0], p[1], p[2], p[3] = expand5Bits(v>>10), expand5Bits(v>>5), expand5Bits(v), byte(v>>15)*0xff
		}
		anyAlpha |= p[3]
	}
	hasAttributeByte := size == 4 || gray
	switch {
	case bits == 15, d.alpha == alphaIgnored, d.alpha == alphaUndeclared && (!hasAttributeByte || anyAlpha == 0):
		for p := range slices.Chunk(pix, 4) {
			p[3] = 0xff
		}
	case d.alpha == alphaPremultiplied:
		for p := range slices.Chunk(pix, 4) {
			for i, a := 0, int(p[3]); i < 3 && a != 0; i++ {
				p[i] = byte(min((int(p[i])*0xff+a/2)/a, 0xff))
			}
		}
	}
	return pix
}

// expand5Bits scales the low five bits of v to eight.
func expand5Bits(v uint16) byte { return byte(v&31<<3 | v&31>>2) }

// decodePalette returns the colors of the 8-bit indices up to the last color map entry.
// Indices below MapFirst are black.
func (d *decoder) decodePalette() color.Palette {
	p := slices.Repeat(color.Palette{color.NRGBA{A: 0xff}}, min(int(d.MapFirst), 256))
	for c := range slices.Chunk(d.convertToNRGBA(d.colorMap, d.MapBits), 4) {
		if len(p) == 256 {
			break
		}
		p = append(p, color.NRGBA{c[0], c[1], c[2], c[3]})
	}
	return p
}

// applyColorMap returns the image whose pixels are the given color map indices.
func (d *decoder) applyColorMap(indices []byte, rect image.Rectangle) (image.Image, error) {
	size := countBytes(d.Bits)
	var pix, entries []byte
	if size == 2 {
		pix, entries = make([]byte, 0, 2*len(indices)), d.convertToNRGBA(d.colorMap, d.MapBits)
	}
	for b := range slices.Chunk(indices, size) {
		index := int(b[0])
		if size == 2 {
			index = int(binary.LittleEndian.Uint16(b))
		}
		entry := index - int(d.MapFirst)
		if entry < 0 || entry >= int(d.MapLength) {
			return nil, FormatError(fmt.Sprintf("index %d is outside the color map range [%d, %d)", index, d.MapFirst, int(d.MapFirst)+int(d.MapLength)))
		}
		if size == 2 {
			pix = append(pix, entries[4*entry:][:4]...)
		}
	}
	if size == 2 {
		return &image.NRGBA{Pix: pix, Stride: 4 * rect.Dx(), Rect: rect}, nil
	}
	return &image.Paletted{Pix: indices, Stride: rect.Dx(), Rect: rect, Palette: d.decodePalette()}, nil
}
