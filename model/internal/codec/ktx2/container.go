package ktx2

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/raster/raster/internal/unsupported"
)

// The values of header.SupercompressionScheme.
const (
	schemeNone      = 0
	schemeBasisLZ   = 1
	schemeZstandard = 2
)

// A header is the start of a file, which the level index follows.
type header struct {
	Signature                           [len(Signature)]byte
	VkFormat, TypeSize                  uint32
	PixelWidth, PixelHeight, PixelDepth uint32
	LayerCount, FaceCount, LevelCount   uint32
	SupercompressionScheme              uint32
	DescriptorOffset, DescriptorLength  uint32
	MetadataOffset, MetadataLength      uint32
	GlobalDataOffset, GlobalDataLength  uint64
}

// A levelEntry is an element of the level index.
type levelEntry struct {
	Offset, Length, UncompressedLength uint64
}

// ParseFile validates the structure of a file, and rejects a level whose data is too short to
// encode its size. It allocates only a few kilobytes. It ignores the key/value metadata,
// in which glTF permits no swizzle or orientation other than the default.
func ParseFile(data []byte) (*File, error) {
	if !bytes.HasPrefix(data, []byte(Signature)) {
		return nil, fmt.Errorf("invalid KTX2 signature %q: must be %q", data[:min(len(data), len(Signature))], Signature)
	}
	var h header
	levelIndex, err := parseStruct(data, &h, "header")
	if err != nil {
		return nil, err
	}
	if err := h.validateDimensions(); err != nil {
		return nil, err
	}
	entries := make([]levelEntry, max(h.LevelCount, 1)) // 0 requests generated mipmaps.
	if _, err := parseStruct(levelIndex, entries, "level index"); err != nil {
		return nil, err
	}
	descriptor, err := parseDescriptor(data, &h)
	if err != nil {
		return nil, err
	}
	var globalData *basisGlobalData
	if descriptor.encoding == encodingETC1S {
		if globalData, err = parseBasisGlobalData(data, &h, len(entries)); err != nil {
			return nil, err
		}
	}

	f := &File{Descriptor: descriptor, Levels: make([]Level, len(entries))}
	for i, entry := range entries {
		level := Level{Width: max(int(h.PixelWidth)>>i, 1), Height: max(int(h.PixelHeight)>>i, 1), index: i, layout: descriptor.layout}
		levelData, err := sliceRange(data, entry.Offset, entry.Length, fmt.Sprint("mip level ", i))
		if err != nil {
			return nil, err
		}
		if descriptor.encoding == encodingETC1S {
			level.payload, err = newETC1SPayload(level, levelData, globalData, descriptor.sliceCount)
		} else {
			level.payload, err = newFixedRatePayload(level, levelData, descriptor.encoding, h.SupercompressionScheme)
		}
		if err != nil {
			return nil, wrapLevelError(i, err)
		}
		f.Levels[i] = level
	}
	return f, nil
}

// validateDimensions checks that h describes one 2D image of a supported size.
func (h *header) validateDimensions() error {
	maxLevelCount := uint32(bits.Len32(max(h.PixelWidth, h.PixelHeight)))
	switch {
	case h.PixelDepth != 0:
		return unsupported.Errorf("unsupported KTX2 3D texture: pixelDepth is %d and must be 0", h.PixelDepth)
	case h.LayerCount != 0:
		return unsupported.Errorf("unsupported KTX2 array or video texture: layerCount is %d and must be 0", h.LayerCount)
	case h.FaceCount != 1:
		return unsupported.Errorf("unsupported KTX2 cube map: faceCount is %d and must be 1", h.FaceCount)
	case min(h.PixelWidth, h.PixelHeight) < 1 || max(h.PixelWidth, h.PixelHeight) > MaxSide:
		return fmt.Errorf("invalid KTX2 size %d×%d: pixelWidth and pixelHeight must be in [1, %d]", h.PixelWidth, h.PixelHeight, MaxSide)
	case h.LevelCount > maxLevelCount:
		return fmt.Errorf("invalid KTX2 levelCount %d: must be <= %d for %d×%d texels", h.LevelCount, maxLevelCount, h.PixelWidth, h.PixelHeight)
	}
	return nil
}

// parseStruct fills dst, a pointer or a slice of fixed-size values, from the start of data,
// and returns the remaining bytes.
func parseStruct[T any](data []byte, dst T, name string) ([]byte, error) {
	length, err := binary.Decode(data, binary.LittleEndian, dst)
	if err != nil {
		return nil, fmt.Errorf("truncated KTX2 %s: it has %d of %d bytes", name, len(data), binary.Size(dst))
	}
	return data[length:], nil
}

// sliceRange returns a range of data, which is the file or a section of it.
func sliceRange(data []byte, offset, length uint64, name string) ([]byte, error) {
	if size := uint64(len(data)); offset > size || length > size-offset {
		return nil, fmt.Errorf("truncated or corrupt KTX2 %s: byte offset %d and length %d exceed the %d available bytes", name, offset, length, size)
	}
	return data[offset : offset+length], nil
}
