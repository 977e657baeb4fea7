package texels

import (
	"context"
	"encoding/binary"
	"image"
	"math/bits"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// PadAtlas returns src with the colors of its used texels extended over the others, so that no
// mipmap level shows the background between the charts of an atlas. Texels adjacent to
// used ones are preserved, because a bilinear filter reads them even at level 0. PadAtlas may
// modify src. used must not be empty.
func PadAtlas(ctx context.Context, src image.Image, used *Mask) *image.RGBA {
	img, ok := src.(*image.RGBA)
	if straight, isStraight := src.(*image.NRGBA); isStraight { // It is premultiplied in place.
		img = (*image.RGBA)(straight)
	}
	if img == nil || !hasPadding(img.Pix) {
		img, ok = NewImage(used.size), false
	}
	if !ok {
		reader := openImage(src)
		for y := range iterateRows(ctx, used.size.Y) {
			copy(img.Pix[y*img.Stride:], reader.readRow(y))
		}
	}
	fillDistantTexels(ctx, img, used, used.dilate(ctx))
	return img
}

// FillUnused extends the colors of the used texels of img, which is from NewImage, over all the others.
func FillUnused(ctx context.Context, img *image.RGBA, used *Mask) {
	if !used.IsPartial() {
		return
	}
	dilated := used.dilate(ctx)
	for y := range iterateRows(ctx, used.size.Y) {
		usedRow := used.findRow(y)
		for i, word := range dilated.findRow(y) {
			for word &^= usedRow[i]; word != 0; word &= word - 1 {
				x := i*wordBits + bits.TrailingZeros32(word)
				binary.LittleEndian.PutUint32(img.Pix[y*img.Stride+4*x:], averageUsedNeighbors(img, used, x, y))
			}
		}
	}
	fillDistantTexels(ctx, img, used, dilated)
}

// A texelSum is the sum of each channel of up to 8 texels.
type texelSum struct {
	channels uint64 // red, blue, green and alpha, in 16 bits each
	count    uint32
}

// averageUsedNeighbors returns the mean of the used texels that are adjacent to (x, y). It
// wraps around the image's edges only if there is no other used neighbor.
func averageUsedNeighbors(img *image.RGBA, used *Mask, x, y int) (texel uint32) {
	var direct, wrapped texelSum
	for dy := -1; dy <= 1; dy++ {
		for dx := -1; dx <= 1; dx++ {
			sum, p := &direct, image.Pt(x+dx, y+dy)
			if uint(p.X) >= uint(used.size.X) || uint(p.Y) >= uint(used.size.Y) {
				sum, p = &wrapped, p.Mod(image.Rectangle{Max: used.size})
			}
			if used.Has(p.X, p.Y) {
				t := uint64(binary.LittleEndian.Uint32(img.Pix[p.Y*img.Stride+4*p.X:]))
				sum.channels, sum.count = sum.channels+t&0x00ff00ff+t&0xff00ff00<<24, sum.count+1
			}
		}
	}
	if direct.count == 0 {
		direct = wrapped
	}
	for i, shift := range [...]int{0, 32, 16, 48} {
		texel |= (uint32(uint16(direct.channels>>shift)) + direct.count/2) / direct.count << (8 * i)
	}
	return texel
}

// fillDistantTexels sets each texel outside dilated to the color at its position in a
// filled image of half the size.
func fillDistantTexels(ctx context.Context, img *image.RGBA, used, dilated *Mask) {
	size, halfSize := used.size, ComputeLevelSize(used.size, 1)
	if dilated.Len() == CountTexels(size) {
		return
	}
	half, halfUsed := DownsampleImage(ctx, img, used, halfSize, Box)
	defer RecycleImage(half)
	FillUnused(ctx, half, halfUsed)
	columns := make([]uint32, size.X+layout.Lanes)
	for x := range size.X {
		columns[x] = uint32(x * halfSize.X / size.X)
	}
	for y := range iterateRows(ctx, size.Y) {
		row, halfRow := img.Pix[y*img.Stride:][:4*size.X], half.Pix[y*halfSize.Y/size.Y*half.Stride:][:half.Stride]
		kernel.FillUnmasked(includePadding(row), includePadding(halfRow), columns, dilated.findRow(y), size.X)
	}
}

// FillBytes returns an upper bound of the memory that FillUnused uses for an image of the
// given size. PadAtlas uses the same, and a copy of the image.
func FillBytes(size image.Point) (bytes int64) {
	for ; size != image.Pt(1, 1); size = ComputeLevelSize(size, 1) {
		halfSize := ComputeLevelSize(size, 1)
		bytes += 4*(CountTexels(halfSize)+int64(size.X)) + MaskBytes(size) + DownsampleBytes(size, halfSize)
	}
	return bytes
}
