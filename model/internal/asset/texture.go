package asset

import (
	"io"

	"github.com/raster/raster"
)

// An Image is an encoded image. Its address identifies it, so a reader returns one Image
// for each file. It is read only if a visible submesh uses it.
type Image struct {
	// Name identifies the image in warnings. Its extension identifies an unusual TGA file.
	Name string
	// Open returns the encoded bytes.
	Open func() (io.ReadCloser, error)
	// Embedded reports that the bytes are part of a file that the load has already read.
	Embedded bool
}

// A Texture is an image and the way in which it is sampled.
type Texture struct {
	// Image is nil if the file names an image that was not found. The reader has then
	// added a warning.
	Image *Image
	// Fallback, if not nil, is used without a warning if Image cannot be decoded.
	Fallback *Image
	Sampler  Sampler
}

// ReleaseImages removes the references from the texture's images to the file. They cannot
// be opened afterwards.
func (t *Texture) ReleaseImages() {
	for _, image := range [...]*Image{t.Image, t.Fallback} {
		if image != nil {
			image.Open = nil
		}
	}
}

// A Sampler is the filtering and the wrap modes of a Texture.
type Sampler struct {
	Magnification Filter
	// NoMipmaps reports that the file asks for minification without mipmaps.
	NoMipmaps bool
	// Wrap has the wrap modes for u and v.
	Wrap [2]raster.Wrap
}

// A Filter is a way to interpolate between texels.
type Filter uint8

// The filters.
const (
	// FilterBySize is for formats that have no filter setting. A small image is treated
	// as pixel art and is not filtered.
	FilterBySize Filter = iota
	FilterLinear
	FilterNearest
)

// IsOutsideImage reports whether a texture coordinate is outside the range 0 to 1 by
// more than an exporter's rounding error.
func IsOutsideImage(coordinate float32) bool {
	const tolerance = 1.0 / 1024
	return !(coordinate >= -tolerance && coordinate <= 1+tolerance)
}
