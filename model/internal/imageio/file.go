// Package imageio reads and decodes image files in bounded memory and time.
//
// [ReadFile] validates a file's header, and [File.NewDecoder] states what decoding will cost
// before anything is allocated for it. A Decoder does not use the load's budget, so
// several may run concurrently.
package imageio

import (
	"fmt"
	"image"
	"io"

	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/budget"
)

const (
	// MaxSide is the maximum width and height of an image, in pixels.
	MaxSide = 16384
	// maxFileBytes holds the largest image uncompressed, at 32 bits per pixel.
	maxFileBytes = 1<<30 + 1<<20
	// prefixBytes are read before the format is identified.
	prefixBytes = 64 << 10
	// maxSingleReadBytes is the largest file whose buffer is allocated at once. The buffer of a
	// larger one grows in steps, as reading it raises the default budget.
	maxSingleReadBytes = 64 << 20
)

// A File is an encoded image whose header is valid.
type File struct {
	data   []byte
	codec  *codec
	config image.Config
	cost   Cost // at full size
}

// ReadFile reads an image file into memory that it reserves from allocator. The extension of
// name identifies an unusual TGA file. sizeHint is the file's size, or 0 if it is unknown.
func ReadFile(allocator *budget.Allocator, r io.Reader, name string, sizeHint int64) (*File, error) {
	data, err := allocator.ReadAppend(r, nil, prefixBytes, sizeHint)
	if err != nil {
		return nil, err
	}
	codec := findCodec(name, data)
	if codec == nil {
		return nil, unsupported.Errorf("%w", image.ErrFormat)
	}
	if int64(cap(data)) <= sizeHint && sizeHint <= maxSingleReadBytes {
		data = allocator.Resize(data, int(sizeHint)+1) // The extra byte lets Read report EOF.
	}
	data, err = allocator.ReadAppend(r, data, maxFileBytes+1, sizeHint)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("the file exceeds the limit of %d bytes", maxFileBytes)
	}
	config, err := codec.decodeConfig(data)
	if err != nil {
		return nil, markUnsupported(err)
	}
	if min(config.Width, config.Height) < 1 || max(config.Width, config.Height) > MaxSide {
		return nil, fmt.Errorf("invalid image size %d×%d: width and height must be from 1 to %d", config.Width, config.Height, MaxSide)
	}
	cost, err := codec.estimateCost(data, config)
	if err != nil {
		return nil, err
	}
	if int64(len(data)) < cost.minFileBytes {
		return nil, fmt.Errorf("the file is truncated: %d bytes cannot encode %d×%d pixels", len(data), config.Width, config.Height)
	}
	return &File{data, codec, config, cost}, nil
}

// Size returns the image's size in pixels.
func (f *File) Size() image.Point { return image.Pt(f.config.Width, f.config.Height) }

// Len returns the file's size in bytes.
func (f *File) Len() int64 { return int64(len(f.data)) }
