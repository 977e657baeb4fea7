package fastpng

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"
)

// The color types and the filter of the PNG specification.
const (
	colorTypeGray = 0
	colorTypeRGB  = 2
	colorTypeRGBA = 6
	filterUp      = 2
)

// A rowSource is the pixels of an image, and their PNG format.
type rowSource struct {
	pixels              []byte
	stride, rowSize     int // in bytes
	height              int
	bitDepth, colorType byte
	isPremultiplied     bool
}

// newRowSource reports false for a type of image that it does not support.
func newRowSource(m image.Image) (*rowSource, bool) {
	size := m.Bounds().Size()
	s := &rowSource{rowSize: 4 * size.X, height: size.Y, bitDepth: 8, colorType: colorTypeRGBA}
	switch m := m.(type) {
	case *image.Gray16:
		s.pixels, s.stride, s.rowSize, s.bitDepth, s.colorType = m.Pix, m.Stride, 2*size.X, 16, colorTypeGray
		return s, true
	case *image.NRGBA:
		s.pixels, s.stride = m.Pix, m.Stride
	case *image.RGBA:
		s.pixels, s.stride, s.isPremultiplied = m.Pix, m.Stride, true
	default:
		return nil, false
	}
	if s.isOpaque() {
		s.colorType, s.isPremultiplied = colorTypeRGB, false
	}
	return s, true
}

func (s *rowSource) readRow(y int) []byte { return s.pixels[y*s.stride:][:s.rowSize] }

// isOpaque is the Opaque method of package image, for four pixels at a time.
func (s *rowSource) isOpaque() bool {
	const alphaMask = 0xff000000_ff000000
	for y := range s.height {
		row, bits := s.readRow(y), uint64(alphaMask)
		for ; len(row) >= 16; row = row[16:] {
			bits &= binary.LittleEndian.Uint64(row) & binary.LittleEndian.Uint64(row[8:])
		}
		for ; len(row) >= 4; row = row[4:] {
			bits &= uint64(binary.LittleEndian.Uint32(row)) | 0xff000000<<32
		}
		if bits != alphaMask {
			return false
		}
	}
	return true
}

// filteredRowSize returns the size of a row in the PNG, including its filter type.
func (s *rowSource) filteredRowSize() int {
	if s.colorType == colorTypeRGB {
		return 1 + s.rowSize/4*3
	}
	return 1 + s.rowSize
}

// rowBuffers hold the current and the previous row, if they differ from the image's memory.
type rowBuffers [2][]byte

// filterRows returns the filtered rows from startRow to endRow, in the memory of dst if it has enough.
func (s *rowSource) filterRows(dst []byte, buffers *rowBuffers, startRow, endRow int) []byte {
	const padding = 2 // subtractRGB stores 8 bytes for every 6
	filteredSize := s.filteredRowSize()
	dst = slices.Grow(dst[:0], (endRow-startRow)*filteredSize+padding)[:(endRow-startRow)*filteredSize]
	readRow := func(y int) []byte {
		if y >= 0 && !s.isPremultiplied {
			return s.readRow(y)
		}
		buffer := slices.Grow(buffers[y&1][:0], s.rowSize)[:s.rowSize]
		if y < 0 {
			clear(buffer)
		} else {
			unpremultiplyRow(buffer, s.readRow(y))
		}
		buffers[y&1] = buffer
		return buffer
	}
	previous := readRow(startRow - 1)
	for y := startRow; y < endRow; y++ {
		current, filtered := readRow(y), dst[(y-startRow)*filteredSize:cap(dst)]
		filtered[0] = filterUp
		if s.colorType == colorTypeRGB {
			subtractRGB(filtered[1:], current, previous)
		} else {
			subtractRow(filtered[1:], current, previous)
		}
		previous = current
	}
	return dst
}

// subtractBytes subtracts each byte of b from that of a, with no borrow between bytes.
func subtractBytes(a, b uint64) uint64 {
	const highBits = 0x8080808080808080
	return ((a | highBits) - (b &^ highBits)) ^ ((a ^ ^b) & highBits)
}

// subtractRow stores current minus previous in dst.
func subtractRow(dst, current, previous []byte) {
	for ; len(current) >= 8 && len(previous) >= 8 && len(dst) >= 8; dst, current, previous = dst[8:], current[8:], previous[8:] {
		binary.LittleEndian.PutUint64(dst, subtractBytes(binary.LittleEndian.Uint64(current), binary.LittleEndian.Uint64(previous)))
	}
	for i := range current {
		dst[i] = current[i] - previous[i]
	}
}

// subtractRGB is like subtractRow, and omits every fourth byte. It overwrites two more bytes of dst.
func subtractRGB(dst, current, previous []byte) {
	const blockPixels = 32
	for ; ; dst = dst[3*blockPixels:] {
		size := min(4*blockPixels, len(current))
		if bytes.Equal(current[:size], previous[:size]) { // It is usually the background.
			clear(dst[:size/4*3])
		} else {
			subtractRGBBlock(dst, current[:size], previous[:size])
		}
		if current, previous = current[size:], previous[size:]; len(current) == 0 {
			return
		}
	}
}

func subtractRGBBlock(dst, current, previous []byte) {
	i, j := 0, 0
	for ; i+8 <= len(current); i, j = i+8, j+6 {
		difference := subtractBytes(binary.LittleEndian.Uint64(current[i:i+8]), binary.LittleEndian.Uint64(previous[i:i+8]))
		binary.LittleEndian.PutUint64(dst[j:j+8], difference&0xffffff|difference>>32<<24)
	}
	if i < len(current) {
		subtractRow(dst[j:], current[i:i+3], previous[i:i+3])
	}
}

// unpremultiplyRow converts pixels as color.NRGBAModel does.
func unpremultiplyRow(dst, src []byte) {
	for ; len(src) >= 4 && len(dst) >= 4; dst, src = dst[4:], src[4:] {
		switch alpha := uint32(src[3]); alpha {
		case 0:
			*(*[4]byte)(dst) = [4]byte{}
		case 0xff:
			*(*[4]byte)(dst) = [4]byte(src)
		default:
			for i := range 3 {
				dst[i] = uint8(uint32(src[i]) * 0xffff / alpha >> 8)
			}
			dst[3] = src[3]
		}
	}
}
