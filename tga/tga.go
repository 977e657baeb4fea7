// Package tga implements a decoder and an encoder for Truevision TGA images.
//
// It reads true-color, gray and color-mapped images, raw or run-length encoded,
// with the origin at any corner.
//
// Importing the package registers the format with [image.Decode]. TGA has no
// signature, so only headers whose type, color map and pixel size are
// consistent are detected as TGA, and other formats still reach their own decoders.
package tga

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
)

// A FormatError reports that the input is not a valid TGA image.
type FormatError string

// Error implements the error interface.
func (e FormatError) Error() string { return "tga: invalid format: " + string(e) }

// Is makes e match [errors.ErrUnsupported] if it reports an image type, a pixel size or a row
// order that this package does not decode.
func (e FormatError) Is(target error) bool {
	return target == errors.ErrUnsupported && strings.HasPrefix(string(e), unsupportedPrefix)
}

// unsupportedPrefix starts the message of each FormatError that matches errors.ErrUnsupported.
const unsupportedPrefix = "unsupported "

// header is the start of a file. An ID, the color map and the pixels follow it.
type header struct {
	IDLength            uint8
	HasMap              uint8
	Type                uint8
	MapFirst, MapLength uint16
	MapBits             uint8
	X, Y                uint16 // the screen position, which is ignored
	Width, Height       uint16
	Bits                uint8
	Descriptor          uint8
}

const headerSize = 18

// The values of header.Type. The flag typeRLE may be added to each.
const (
	typeMapped = 1
	typeColor  = 2
	typeGray   = 3
	typeRLE    = 8
)

// The fields of header.Descriptor.
const (
	alphaBits   = 0x0f
	rightToLeft = 0x10
	topToBottom = 0x20
	interleaved = 0xc0
)

// A version 2 file ends with the offsets of its extension area and developer
// area, and this signature.
const (
	signature  = "TRUEVISION-XFILE.\x00"
	footerSize = 8 + len(signature)
)

// A run-length packet starts with its pixel count minus one. With the flag
// packetRun it holds one pixel to repeat, and without it every pixel.
const (
	packetRun       = 0x80
	maxPacketPixels = 128
)

// pixelBits lists the pixel sizes of each type. A color map's entries have
// the sizes of typeColor.
var pixelBits = map[uint8][]uint8{
	typeMapped: {8, 16},
	typeColor:  {15, 16, 24, 32},
	typeGray:   {8, 16},
}

func init() {
	register := func(baseType uint8, hasMap uint8, colorMap string) {
		for _, bits := range pixelBits[baseType] {
			for _, t := range []uint8{baseType, baseType | typeRLE} {
				magic := string([]byte{'?', hasMap, t}) + colorMap + "????????" + string([]byte{bits})
				image.RegisterFormat("tga", magic, Decode, DecodeConfig)
			}
		}
	}
	for baseType := range pixelBits {
		if baseType != typeMapped {
			register(baseType, 0, "\x00\x00\x00\x00?")
		}
		for _, bits := range pixelBits[typeColor] {
			register(baseType, 1, "????"+string([]byte{bits}))
		}
	}
}

func readHeader(r io.Reader) (h header, err error) {
	if err := binary.Read(r, binary.LittleEndian, &h); err != nil {
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		return h, fmt.Errorf("tga: reading the header: %w", err)
	}
	switch {
	case pixelBits[h.baseType()] == nil:
		err = FormatError(unsupportedPrefix + fmt.Sprintf("image type %d", h.Type))
	case !slices.Contains(pixelBits[h.baseType()], h.Bits):
		err = FormatError(unsupportedPrefix + fmt.Sprintf("%d-bit pixels in image type %d", h.Bits, h.Type))
	case h.HasMap > 1:
		err = FormatError(fmt.Sprintf("color map type %d: must be 0 or 1", h.HasMap))
	case h.HasMap == 1 && !slices.Contains(pixelBits[typeColor], h.MapBits):
		err = FormatError(fmt.Sprintf("%d-bit color map entries: must have 15, 16, 24 or 32 bits", h.MapBits))
	case h.baseType() == typeMapped && (h.HasMap == 0 || h.MapLength == 0):
		err = FormatError(fmt.Sprintf("color-mapped image type %d without a color map", h.Type))
	case h.Width == 0 || h.Height == 0:
		err = FormatError(fmt.Sprintf("size %dx%d: width and height must be >= 1", h.Width, h.Height))
	case h.Descriptor&interleaved != 0:
		err = FormatError(unsupportedPrefix + fmt.Sprintf("interleaved rows in image descriptor %#02x", h.Descriptor))
	}
	return h, err
}

// baseType returns the image type without the typeRLE flag.
func (h *header) baseType() uint8 { return h.Type &^ typeRLE }

// countBytes returns the size in bytes of a pixel or color map entry of the given bit count.
func countBytes(bits uint8) int { return (int(bits) + 7) / 8 }
