// Package ktx2test creates KTX 2.0 files for tests.
package ktx2test

import (
	"encoding/binary"
	"slices"

	"github.com/raster/raster/model/internal/codec/ktx2"
)

// A Format is the fields of a file that identify its encoding.
type Format struct {
	VkFormat                            uint32
	ColorModel, TransferFunction, Flags uint8
	// ChannelID is that of the only sample in the data format descriptor.
	ChannelID uint8
}

// NewRGBAFile returns an R8G8B8A8_SRGB file with the given data for each mip level.
func NewRGBAFile(width, height int, levels ...[]byte) []byte {
	return NewFile(Format{VkFormat: 43, ColorModel: 1, TransferFunction: 2}, width, height, levels...)
}

// NewSolidUASTCLevel returns the UASTC blocks of a square level of one color.
func NewSolidUASTCLevel(size int, rgba [4]uint8) []byte {
	const solidModeCode, codeLength = 0x17, 5
	block := make([]byte, 16)
	binary.LittleEndian.PutUint64(block, solidModeCode|uint64(binary.LittleEndian.Uint32(rgba[:]))<<codeLength)
	columnCount := (size + 3) / 4
	return slices.Repeat(block, columnCount*columnCount)
}

// NewFile returns a file without supercompression, with the given data for each mip level.
func NewFile(format Format, width, height int, levels ...[]byte) []byte {
	const headerBytes, levelEntryBytes, descriptorBytes = 80, 24, 44
	data := []byte(ktx2.Signature)
	appendWords := func(words ...int) {
		for _, word := range words {
			data = binary.LittleEndian.AppendUint32(data, uint32(word))
		}
	}
	offset := headerBytes + levelEntryBytes*len(levels)
	appendWords(int(format.VkFormat), 1, width, height, 0, 0, 1, len(levels), 0, offset, descriptorBytes, 0, 0, 0, 0, 0, 0)
	offset += descriptorBytes
	for _, level := range levels {
		appendWords(offset, 0, len(level), 0, len(level), 0)
		offset += len(level)
	}
	const version = 2
	appendWords(descriptorBytes, 0, (descriptorBytes-4)<<16|version)
	data = append(data, format.ColorModel, 0, format.TransferFunction, format.Flags)
	appendWords(0, 0, 0, int(format.ChannelID)<<24, 0, 0, 0)
	return append(data, slices.Concat(levels...)...)
}
