package imageio

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"iter"
	"slices"
)

// A Decoder decodes a File once, at full size or at the size of one of its mipmap levels.
type Decoder struct {
	// Level is the mipmap level that Decode returns. Level 0 is the full image.
	Level int
	// IsOpaque reports that the format has no alpha. If it is false, the image may still be opaque.
	IsOpaque bool
	Cost

	// Exactly one of these is set.
	decode       func(ctx context.Context) (image.Image, error)
	decodeStrips func(ctx context.Context) iter.Seq2[image.Image, error]
}

// A Cost is an upper bound of the resources that decoding uses.
type Cost struct {
	// ImageBytes is the memory of the decoded image, or of one strip.
	ImageBytes int64
	// ScratchBytes is the memory that is required in addition, until Decode returns.
	ScratchBytes int64
	// Work is a measure of time: the number of pixels, weighted by how slow they are to
	// decode relative to those of an 8-bit PNG.
	Work int64

	minFileBytes int64 // the size of the smallest file that could encode the pixels
}

// A Target is the image that the caller of a Decoder requires.
type Target struct {
	// Level is a mipmap level.
	Level int
	// LinearLight requests that a decoder that averages sRGB colors do so in linear light.
	LinearLight bool
	// AcceptsStrips permits a decoder for which HasStrips is true.
	AcceptsStrips bool
	// MinimizesMemory permits a slower decoder whose image is smaller.
	MinimizesMemory bool
	// IsNormalMap requests the Z of a unit vector in blue, if the file has only red and green.
	IsNormalMap bool
}

// NewDecoder returns a decoder of the target's level or of a larger one, whichever is
// cheapest in the file's format.
func (f *File) NewDecoder(target Target) *Decoder {
	var d *Decoder
	if f.codec.newLevelDecoder != nil {
		d = f.codec.newLevelDecoder(f, target)
	}
	if d == nil {
		d = &Decoder{Cost: f.cost, decode: f.decodeFullSize}
	}
	// This covers every decoder's tables and row buffers, and the allocator's rounding.
	const fixedBytes, bytesPerColumn = 192 << 10, 64
	d.ScratchBytes += fixedBytes + bytesPerColumn*int64(f.config.Width)
	return d
}

// A stripSource is a decoder that can yield an image in strips of rows.
type stripSource interface {
	IsOpaque() bool
	StripHeight() int
	EstimateMemory(stripHeight int) (stripBytes, scratchBytes int64)
	DecodeStrips(ctx context.Context, stripHeight int) iter.Seq2[image.Image, error]
}

// newStripDecoder returns a decoder of the smallest strips of source or, unless usesStrips is
// set, of one strip of the image's height.
func newStripDecoder(source stripSource, height int, usesStrips bool) *Decoder {
	d := &Decoder{IsOpaque: source.IsOpaque()}
	if usesStrips {
		height = source.StripHeight()
		d.decodeStrips = func(ctx context.Context) iter.Seq2[image.Image, error] { return source.DecodeStrips(ctx, height) }
	} else {
		d.decode = func(ctx context.Context) (img image.Image, err error) {
			for img, err = range source.DecodeStrips(ctx, height) {
				continue // An error may follow the strip.
			}
			return img, err
		}
	}
	d.ImageBytes, d.ScratchBytes = source.EstimateMemory(height)
	return d
}

// HasStrips reports whether the caller must use DecodeStrips instead of Decode.
func (d *Decoder) HasStrips() bool { return d.decodeStrips != nil }

// DecodeStrips yields the image in strips from top to bottom, and then any error. The caller may
// modify the pixels of a strip, whose memory the next one reuses. Unless d.IsOpaque, the image can
// be decoded again, so that its alpha can be examined first.
func (d *Decoder) DecodeStrips(ctx context.Context) iter.Seq2[image.Image, error] {
	return d.decodeStrips(ctx)
}

// Decode returns the image, which the caller may modify. It returns promptly once ctx ends.
func (d *Decoder) Decode(ctx context.Context) (image.Image, error) {
	img, err := d.decode(ctx)
	if err != nil {
		return nil, markUnsupported(err)
	}
	if img.Bounds().Empty() {
		return nil, fmt.Errorf("invalid image bounds %v: must contain at least one pixel", img.Bounds())
	}
	if p, ok := img.(*image.Paletted); ok { // A decoder may not have validated the indices.
		p.Palette = append(p.Palette, slices.Repeat(color.Palette{color.RGBA64{}}, max(256-len(p.Palette), 0))...)
	}
	return img, nil
}

func (f *File) decodeFullSize(ctx context.Context) (image.Image, error) {
	// The tiles of a TIFF may refer to the same bytes any number of times.
	const maxBytesPerWork = 8
	return f.codec.decode(&boundedReader{ctx, bytes.NewReader(f.data), 2*f.Len() + maxBytesPerWork*f.cost.Work})
}

// A boundedReader stops a decoder by failing once its context has ended, or once it has
// returned too many bytes.
type boundedReader struct {
	ctx            context.Context
	source         *bytes.Reader
	remainingBytes int64
}

func (r *boundedReader) Read(p []byte) (int, error) {
	// Short reads keep the checks frequent: one byte can expand to 8,256 pixels.
	const maxReadBytes = 1024
	if err := r.checkLimits(); err != nil {
		return 0, err
	}
	return r.source.Read(p[:min(len(p), maxReadBytes)])
}

// ReadAt lets the TIFF decoder work without a copy of the file.
func (r *boundedReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.checkLimits(); err != nil {
		return 0, err
	}
	n, err := r.source.ReadAt(p, offset)
	r.remainingBytes -= int64(n)
	return n, err
}

func (r *boundedReader) checkLimits() error {
	if r.remainingBytes < 0 {
		return fmt.Errorf("the image's strips or tiles refer to the same bytes too many times: the file has only %d bytes", r.source.Size())
	}
	return r.ctx.Err()
}
