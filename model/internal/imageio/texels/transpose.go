package texels

import (
	"context"
	"image"
	"image/draw"

	"github.com/raster/raster/internal/layout"
)

// IsNarrow reports whether an image is processed faster if it is transposed first. This package
// has a fixed cost for each row, and its kernels have one lane for each column.
func IsNarrow(size image.Point) bool { return size.X < layout.Lanes && size.Y > 4*layout.Lanes }

// TransposeSize exchanges the width and the height.
func TransposeSize(size image.Point) image.Point { return image.Pt(size.Y, size.X) }

// TransposeImage returns a copy of src with its rows and columns exchanged. It allocates up to two
// images of that size.
func TransposeImage(ctx context.Context, src image.Image) *image.RGBA {
	size := src.Bounds().Size()
	img, ok := src.(*image.RGBA)
	if !ok {
		img = NewImage(size)
		draw.Draw(img, img.Rect, src, src.Bounds().Min, draw.Src)
	}
	dst := NewImage(TransposeSize(size))
	for x := range iterateRows(ctx, size.X) {
		row := dst.Pix[x*dst.Stride:]
		for y := range size.Y {
			*(*[4]byte)(row[4*y:]) = [4]byte(img.Pix[y*img.Stride+4*x:])
		}
	}
	return dst
}
