// Package texels prepares a decoded image to become a texture. It converts alpha,
// downsamples the image, and keeps texels that no face uses out of its mipmaps.
//
// The results are the same bytes on every machine. A function that takes a context
// returns promptly once the context has ended. Its result is then incomplete, and the
// caller must discard it.
package texels

import (
	"context"
	"image"
	"image/draw"
	"iter"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/model/internal/imageio/buffers"
)

// iterateRows yields the row indices from 0 to rowCount-1, and stops early if ctx ends.
func iterateRows(ctx context.Context, rowCount int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for y := 0; y < rowCount && ctx.Err() == nil; y++ {
			if !yield(y) {
				return
			}
		}
	}
}

// NewImage returns a transparent image whose capacity has the padding that kernels require, so
// that no function of this package needs to copy it.
func NewImage(size image.Point) *image.RGBA {
	length := 4 * size.X * size.Y
	return &image.RGBA{Pix: buffers.MakeSlice[uint8](length + layout.RowPadding)[:length], Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}
}

// RecycleImage lets NewImage reuse the pixels of img, to which nothing may refer afterwards.
func RecycleImage(img image.Image) {
	switch img := img.(type) {
	case *image.RGBA:
		buffers.RecycleSlice(img.Pix)
	case *image.NRGBA:
		buffers.RecycleSlice(img.Pix)
	}
}

// AsGroups returns a view of pix as groups of 16 bytes, which one instruction copies. It omits a
// partial group at the end.
func AsGroups(pix []byte) [][16]byte {
	return unsafe.Slice((*[16]byte)(unsafe.Pointer(unsafe.SliceData(pix))), len(pix)/16)
}

// hasPadding reports whether includePadding accepts pix.
func hasPadding(pix []byte) bool { return cap(pix)-len(pix) >= layout.RowPadding }

// includePadding extends pix by the bytes that a kernel may access after it.
func includePadding(pix []byte) []byte { return pix[:len(pix)+layout.RowPadding] }

// A rowReader reads the rows of any image as premultiplied RGBA.
type rowReader struct {
	src image.Image
	row *image.RGBA
	// An image with one byte per pixel is converted through a table of its colors.
	indices []byte
	stride  int
	palette [256][4]byte
}

// newRowReader returns a reader for images of the given width.
func newRowReader(width int) *rowReader { return &rowReader{row: NewImage(image.Pt(width, 1))} }

// openImage returns a reader of the rows of src.
func openImage(src image.Image) *rowReader {
	r := newRowReader(src.Bounds().Dx())
	r.setImage(src)
	return r
}

func (r *rowReader) setImage(src image.Image) {
	r.src = src
	switch src := src.(type) {
	case *image.Paletted:
		r.indices, r.stride = src.Pix, src.Stride
		for i, c := range src.Palette[:min(len(src.Palette), len(r.palette))] {
			red, green, blue, alpha := c.RGBA()
			r.palette[i] = [4]byte{byte(red >> 8), byte(green >> 8), byte(blue >> 8), byte(alpha >> 8)}
		}
	case *image.Gray:
		r.indices, r.stride = src.Pix, src.Stride
		for i := range r.palette {
			r.palette[i] = [4]byte{byte(i), byte(i), byte(i), 0xff}
		}
	case *image.Alpha:
		r.indices, r.stride = src.Pix, src.Stride
		for i := range r.palette {
			r.palette[i] = [4]byte{byte(i), byte(i), byte(i), byte(i)}
		}
	}
}

// readRow returns row y, counted from the top. It has padding, and is valid until the next call.
func (r *rowReader) readRow(y int) []byte {
	row := r.row.Pix
	switch src := r.src.(type) {
	case *image.RGBA:
		srcRow := src.Pix[y*src.Stride:][:len(row)]
		if hasPadding(srcRow) {
			return srcRow
		}
		copy(row, srcRow)
	case *image.NRGBA:
		copy(row, src.Pix[y*src.Stride:])
		kernel.PremultiplyRow(includePadding(row), len(row)/4)
	case *image.Paletted, *image.Gray, *image.Alpha:
		for x, index := range r.indices[y*r.stride:][:len(row)/4] {
			*(*[4]byte)(row[4*x:]) = r.palette[index]
		}
	default:
		draw.Draw(r.row, r.row.Rect, src, src.Bounds().Min.Add(image.Pt(0, y)), draw.Src)
	}
	return row
}

// CountTexels returns the number of texels in an image of the given size.
func CountTexels(size image.Point) int64 { return int64(size.X) * int64(size.Y) }

// ComputeLevelSize returns the size of a mipmap level, given the size of level 0.
func ComputeLevelSize(size image.Point, level int) image.Point {
	return image.Pt(max(size.X>>level, 1), max(size.Y>>level, 1))
}
