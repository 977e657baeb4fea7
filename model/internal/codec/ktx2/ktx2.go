// Package ktx2 decodes the KTX 2.0 images of the glTF extension KHR_texture_basisu to
// 8-bit RGBA: ETC1S with BasisLZ supercompression, and UASTC LDR 4×4 with or without
// Zstandard. It also decodes the R8G8B8 and R8G8B8A8 formats. It follows the KTX 2.0
// specification with its BasisLZ appendices, and the Khronos Data Format Specification.
//
// Decoding reads only the requested mip level, takes time linear in the sizes of the file
// and of that level, and produces the same bytes on every architecture.
package ktx2

import (
	"context"
	"fmt"
)

const (
	// Signature is the start of every KTX 2.0 file.
	Signature = "\xabKTX 20\xbb\r\n\x1a\n"
	// MaxSide is the maximum width and height. The size of a decoded level fits a 32-bit int.
	MaxSide = 16384

	blockSide     = 4 // the width and height of an ETC1S or UASTC block, in texels
	bytesPerTexel = 4 // in the decoded image
)

// A File is a 2D texture whose header and level index are valid. It refers to the bytes
// that it was parsed from, and is safe for concurrent use.
type File struct {
	Descriptor
	// Levels are the stored mip levels, from the largest. There is at least one.
	Levels []Level
}

// A Level is one mip level of a File.
type Level struct {
	// Width and Height are in texels.
	Width, Height int

	index   int
	layout  channelLayout
	payload payload
}

// A payload is the encoded texels of a level.
type payload interface {
	// scratchBytes returns an upper bound of the memory that decode allocates in addition
	// to its result.
	scratchBytes() int64
	// decode returns the stored channels.
	decode(ctx context.Context) (*surface, error)
}

// EstimateMemory returns the capacity of the result of Decode, and an upper bound of the
// other memory that Decode allocates, in bytes.
func (l Level) EstimateMemory() (imageBytes, scratchBytes int64) {
	return int64(newBlockGrid(l.Width, l.Height).decodedBytes()), l.payload.scratchBytes()
}

// Decode returns Width × Height texels in row-major order, as R, G, B and A bytes. It does
// not convert the transfer function or premultiplied alpha. A texture with one color
// channel is gray, one with two has zero blue, and one without alpha is opaque. If ctx is
// canceled, the error wraps ctx.Err().
func (l Level) Decode(ctx context.Context) ([]byte, error) {
	s, err := l.payload.decode(ctx)
	if err == nil {
		err = s.packTexels(ctx, l.Width, l.Height, l.layout)
	}
	if err != nil {
		return nil, wrapLevelError(l.index, err)
	}
	return s.texels, nil
}

func wrapLevelError(index int, err error) error {
	return fmt.Errorf("KTX2 mip level %d: %w", index, err)
}
