package hdr

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
)

func init() { image.RegisterFormat("hdr", signature, Decode, DecodeConfig) }

// DecodeConfig returns the size of the image in r, from its header.
func DecodeConfig(r io.Reader) (image.Config, error) {
	var data []byte
	buffered := bufio.NewReader(io.LimitReader(r, maxHeaderBytes))
	// The header ends with the line after the first empty one.
	for isLast, isDone := false, false; !isDone; {
		line, err := buffered.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return image.Config{}, err
		}
		data, isDone, isLast = append(data, line...), isLast || err != nil, len(trimNewline(line)) == 0
	}
	h, err := parseHeader(data)
	if err != nil {
		return image.Config{}, err
	}
	return image.Config{ColorModel: color.RGBAModel, Width: h.size.X, Height: h.size.Y}, nil
}

// Decode reads r to its end, and returns an [*Image]. See [DecodeBytes].
func Decode(r io.Reader) (image.Image, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	m, err := DecodeBytes(context.Background(), data)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// DecodeBytes decodes a file. It stops with the context's error when ctx is done. The error
// for a truncated file wraps [io.ErrUnexpectedEOF], and that for another FORMAT, such as XYZE,
// wraps [errors.ErrUnsupported].
//
// Memory for the pixels, 4 bytes each, is allocated only once the file is known to be valid.
// A small valid file can encode a large image, so check [DecodeConfig] for untrusted input.
func DecodeBytes(ctx context.Context, data []byte) (*Image, error) {
	h, err := parseHeader(data)
	if err != nil {
		return nil, err
	}
	data = data[h.byteCount:]
	if err := decodeScanlines(ctx, &h, data, nil); err != nil {
		return nil, err
	}
	m := &Image{make([]byte, pixelBytes*h.size.X*h.size.Y), image.Rectangle{Max: h.size}, h.scale}
	if err := decodeScanlines(ctx, &h, data, m.Pix); err != nil {
		return nil, err
	}
	return m, nil
}

// decodeScanlines decodes data into pix. If pix is nil, it only validates data.
func decodeScanlines(ctx context.Context, h *header, data, pix []byte) (err error) {
	scanline := make([][pixelBytes]byte, h.pixels.count)
	for i := range h.scanlines.count {
		if err := ctx.Err(); err != nil {
			return err
		}
		decode := decodeInterleaved
		if isPlanar(data, len(scanline)) {
			decode = decodePlanar
		}
		if data, err = decode(scanline, data); err != nil {
			return fmt.Errorf("hdr: scanline %d of %d: %w", i+1, h.scanlines.count, err)
		}
		if pix != nil {
			start := h.scanlines.start + i*h.scanlines.step + h.pixels.start
			for j, pixel := range scanline {
				*(*[pixelBytes]byte)(pix[pixelBytes*(start+j*h.pixels.step):]) = pixel
			}
		}
	}
	return nil
}

func newLongRunError(length, maxLength int) error {
	return fmt.Errorf("a run exceeds the scanline's length: it has %d pixels, and %d remain", length, maxLength)
}

// isPlanar reports whether data starts with the marker of the newer run-length encoding. No
// normalized pixel looks like it, because one of its mantissas is at least 128.
func isPlanar(data []byte, length int) bool {
	const minLength = 8
	return length >= minLength && len(data) >= pixelBytes && data[0] == 2 && data[1] == 2 && data[2] < 128
}

// decodePlanar decodes a scanline whose four components are run-length encoded one after
// another, and returns the remaining data.
func decodePlanar(scanline [][pixelBytes]byte, data []byte) ([]byte, error) {
	if length := int(data[2])<<8 | int(data[3]); length != len(scanline) {
		return nil, fmt.Errorf("invalid length %d: expected %d", length, len(scanline))
	}
	data = data[pixelBytes:]
	for component := range pixelBytes {
		for remaining := scanline; len(remaining) > 0; {
			if len(data) == 0 {
				return nil, io.ErrUnexpectedEOF
			}
			// A code above maxLiteralCount repeats one byte, and any other precedes that many bytes.
			const maxLiteralCount = 128
			count, byteCount, step := int(data[0]), int(data[0]), 1
			if count > maxLiteralCount {
				count, byteCount, step = count-maxLiteralCount, 1, 0
			}
			switch {
			case count == 0:
				return nil, errors.New("a run has length 0")
			case count > len(remaining):
				return nil, newLongRunError(count, len(remaining))
			case byteCount >= len(data):
				return nil, io.ErrUnexpectedEOF
			}
			for i := range count {
				remaining[i][component] = data[1+i*step]
			}
			remaining, data = remaining[count:], data[1+byteCount:]
		}
	}
	return data, nil
}

// decodeInterleaved decodes a scanline of whole pixels, and returns the remaining data. In
// the older run-length encoding, the pixel (1, 1, 1, n) repeats the previous one n times.
// Consecutive markers hold successively higher bytes of the count.
func decodeInterleaved(scanline [][pixelBytes]byte, data []byte) ([]byte, error) {
	const maxShift = 8 // A longer count would exceed MaxSide.
	for x, shift := 0, 0; x < len(scanline); data = data[pixelBytes:] {
		if len(data) < pixelBytes {
			return nil, io.ErrUnexpectedEOF
		}
		pixel := [pixelBytes]byte(data)
		if [3]byte(data) != [3]byte{1, 1, 1} {
			scanline[x] = pixel
			x, shift = x+1, 0
			continue
		}
		end := x + int(pixel[3])<<shift
		switch {
		case x == 0:
			return nil, errors.New("a run precedes the first pixel")
		case shift > maxShift:
			return nil, fmt.Errorf("a run exceeds the scanline's length: its count has more than %d bits", maxShift+8)
		case end > len(scanline):
			return nil, newLongRunError(end-x, len(scanline)-x)
		}
		for ; x < end; x++ {
			scanline[x] = scanline[x-1]
		}
		shift += 8
	}
	return data, nil
}
