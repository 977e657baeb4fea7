package texture

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"golang.org/x/sys/cpu"
)

const wideOne = layout.WideOne

// convertPixels converts the pixels of src starting at sp to the texels of each plane, which
// must have the same bounds. It returns the number of translucent texels.
func (b *tileBuffers) convertPixels(src image.Image, sp image.Point, e Encoding) (translucentCount int) {
	m := &b.planes[0]
	isStraight := e != 0 // SRGB texels are premultiplied after they are linearized.
	wasStraight := b.readPixels(src, m.rect.Add(sp.Sub(m.rect.Min)), isStraight)
	texels, n := m.paddedTexels(), len(m.texels)
	translucentCount = kernel.CountTranslucentTexels(texels, n, narrowOpaque)
	switch {
	case translucentCount == 0 || wasStraight == isStraight:
	case isStraight:
		kernel.UnpremultiplyTexels(texels, n)
	default:
		kernel.PremultiplyTexels(texels, n)
	}
	if e&SRGB != 0 {
		linearizeTexels(m.texels, b.planes[1].texels, linearTable())
		if e&Straight == 0 && translucentCount > 0 {
			kernel.PremultiplyWideTexels(texels, b.planes[1].paddedTexels(), n)
		}
	}
	return translucentCount
}

// readPixels sets the first plane to the pixels r of src, with 8-bit channels, and reports whether
// their alpha is straight. It follows preferStraight unless it can copy the pixels.
func (b *tileBuffers) readPixels(src image.Image, r image.Rectangle, preferStraight bool) (isStraight bool) {
	texels := b.planes[0].texels
	b.pixels = image.RGBA{Pix: unsafe.Slice((*byte)(unsafe.Pointer(&texels[0])), 4*len(texels)), Stride: 4 * r.Dx(), Rect: r}
	isStraight = preferStraight
	switch src := src.(type) {
	case *image.RGBA:
		copyRows(b.pixels.Pix, src.Pix[src.PixOffset(r.Min.X, r.Min.Y):], b.pixels.Stride, src.Stride)
		isStraight = false
	case *image.NRGBA:
		copyRows(b.pixels.Pix, src.Pix[src.PixOffset(r.Min.X, r.Min.Y):], b.pixels.Stride, src.Stride)
		isStraight = true
	case *image.Gray:
		lookUpRows(texels, src.Pix[src.PixOffset(r.Min.X, r.Min.Y):], r.Dx(), src.Stride, grayTable())
		return isStraight
	case *image.Paletted:
		lookUpRows(texels, src.Pix[src.PixOffset(r.Min.X, r.Min.Y):], r.Dx(), src.Stride, b.convertPalette(src.Palette, isStraight))
		return isStraight
	case *image.YCbCr:
		if b.convertYCbCr(src, r) {
			return isStraight
		}
		draw.Draw(&b.pixels, r, src, r.Min, draw.Src)
	case *image.Gray16, *image.CMYK:
		draw.Draw(&b.pixels, r, src, r.Min, draw.Src)
	default:
		if isStraight {
			copyStraight(&b.pixels, src)
		} else {
			draw.Draw(&b.pixels, r, src, r.Min, draw.Src)
		}
	}
	if cpu.IsBigEndian {
		for i, texel := range texels {
			texels[i] = bits.ReverseBytes32(texel)
		}
	}
	return isStraight
}

// copyRows fills dst with rows of rowBytes bytes that are stride bytes apart in src.
func copyRows(dst, src []byte, rowBytes, stride int) {
	if stride == rowBytes {
		copy(dst, src)
		return
	}
	for offset := 0; len(dst) > 0; dst, offset = dst[rowBytes:], offset+stride {
		copy(dst[:rowBytes], src[offset:])
	}
}

// lookUpRows is like copyRows, but replaces each byte with its entry of table.
func lookUpRows(dst []uint32, src []byte, width, stride int, table *[256]uint32) {
	for offset := 0; len(dst) > 0; dst, offset = dst[width:], offset+stride {
		row, indices := dst[:width], src[offset:][:width]
		for ; len(row) >= 4 && len(indices) >= 4; row, indices = row[4:], indices[4:] {
			row[0], row[1], row[2], row[3] = table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]
		}
		for x, index := range indices {
			row[x] = table[index]
		}
	}
}

var grayTable = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for i := range table {
		table[i] = 0xff000000 | uint32(i)*0x010101
	}
	return table
})

// convertPalette returns the texel of each index. An index outside the palette is transparent.
func (b *tileBuffers) convertPalette(palette color.Palette, isStraight bool) *[256]uint32 {
	clear(b.palette[:])
	for i, entry := range palette[:min(len(palette), len(b.palette))] {
		var c color.NRGBA
		switch {
		case entry == nil:
		case isStraight:
			c = toNRGBA(entry)
		default:
			c = truncateChannels(entry.RGBA())
		}
		b.palette[i] = binary.LittleEndian.Uint32([]byte{c.R, c.G, c.B, c.A})
	}
	return &b.palette
}

// convertYCbCr sets the first plane to the pixels r of src. It returns false, and does nothing,
// unless a chroma sample covers either one column or two, starting at an even one.
func (b *tileBuffers) convertYCbCr(src *image.YCbCr, r image.Rectangle) bool {
	isHalved := src.SubsampleRatio == image.YCbCrSubsampleRatio422 || src.SubsampleRatio == image.YCbCrSubsampleRatio420
	isFull := src.SubsampleRatio == image.YCbCrSubsampleRatio444 || src.SubsampleRatio == image.YCbCrSubsampleRatio440
	if !isFull && (!isHalved || r.Min.X < 0) {
		return false
	}
	width, n := r.Dx(), r.Dx()*r.Dy()
	b.ycbcr = slices.Grow(b.ycbcr[:0], 3*n+4*layout.Lanes)[:3*n+4*layout.Lanes]
	copyRows(b.ycbcr[:n], src.Y[src.YOffset(r.Min.X, r.Min.Y):], width, src.YStride)
	for i, samples := range [][]byte{src.Cb, src.Cr} {
		plane, previousOffset := b.ycbcr[(i+1)*n:], -1
		for y := range r.Dy() {
			row, offset := plane[y*width:][:width], src.COffset(r.Min.X, r.Min.Y+y)
			switch {
			case isFull:
				copy(row, samples[offset:])
			case offset == previousOffset:
				copy(row, plane[(y-1)*width:])
			default:
				row[0] = samples[offset]
				duplicateBytes(row[r.Min.X%2:], samples[offset+r.Min.X%2:])
			}
			previousOffset = offset
		}
	}
	kernel.ConvertYCbCrTexels(b.planes[0].paddedTexels(), b.ycbcr, b.ycbcr[n:], b.ycbcr[2*n:], n)
	return true
}

// duplicateBytes sets each dst[i] to src[i/2].
func duplicateBytes(dst, src []byte) {
	for ; len(dst) >= 8 && len(src) >= 4; dst, src = dst[8:], src[4:] {
		word := uint64(binary.LittleEndian.Uint32(src))
		word = (word | word<<16) & 0x0000ffff_0000ffff
		binary.LittleEndian.PutUint64(dst, (word|word<<8)&0x00ff00ff_00ff00ff*0x101)
	}
	for i := range dst {
		dst[i] = src[i/2]
	}
}

// copyStraight fills the memory of dst from src without premultiplying. Unlike package draw,
// it preserves the color of a pixel whose alpha is low or zero. It avoids the method At of the
// standard image types, which allocates.
func copyStraight(dst *image.RGBA, src image.Image) {
	r, pixels := dst.Rect, dst.Pix
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x, pixels = x+1, pixels[4:] {
			var c color.NRGBA
			switch src := src.(type) {
			case *image.NRGBA64:
				c = truncateNRGBA64(src.NRGBA64At(x, y))
			case *image.NYCbCrA:
				c = convertNYCbCrA(src.NYCbCrAAt(x, y))
			case *image.RGBA64:
				c = unpremultiplyColor(src.RGBA64At(x, y).RGBA())
			case *image.Alpha16:
				c = unpremultiplyColor(src.RGBA64At(x, y).RGBA())
			default:
				c = toNRGBA(src.At(x, y))
			}
			*(*[4]byte)(pixels) = [4]byte{c.R, c.G, c.B, c.A}
		}
	}
}

func toNRGBA(c color.Color) color.NRGBA {
	switch c := c.(type) {
	case color.NRGBA:
		return c
	case color.NRGBA64:
		return truncateNRGBA64(c)
	case color.NYCbCrA:
		return convertNYCbCrA(c)
	}
	return unpremultiplyColor(c.RGBA())
}

// truncateChannels returns the high bytes of 16-bit channels.
func truncateChannels(r, g, b, a uint32) color.NRGBA {
	return color.NRGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), uint8(a >> 8)}
}

func truncateNRGBA64(c color.NRGBA64) color.NRGBA { return truncateChannels(color.RGBA64(c).RGBA()) }

func convertNYCbCrA(c color.NYCbCrA) color.NRGBA {
	r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
	return color.NRGBA{r, g, b, c.A}
}

// unpremultiplyColor converts 16-bit channels as color.NRGBAModel does, but does not allocate.
func unpremultiplyColor(r, g, b, a uint32) color.NRGBA {
	switch a {
	case 0:
		return color.NRGBA{}
	case 0xffff:
		return truncateChannels(r, g, b, a)
	}
	return truncateChannels(r*0xffff/a, g*0xffff/a, b*0xffff/a, a)
}

// linearizeTexels converts straight-alpha sRGB texels in place to the first words of wide texels,
// and stores the second words. Scalar table lookups are faster than a kernel's Fetch.
func linearizeTexels(texels, second []uint32, linear *[256]uint32) {
	second = second[:len(texels)]
	for i, t := range texels {
		texels[i], second[i] = linear[uint8(t)]|linear[uint8(t>>16)]<<16, linear[uint8(t>>8)]|t>>24<<layout.WideAlphaShift
	}
}

// linearTable maps an 8-bit sRGB value to a channel of a wide texel.
var linearTable = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for i := range table {
		table[i] = uint32(float64(ToLinear(float64(i)/255)*wideOne) + 0.5)
	}
	return table
})

// ToLinear decodes an sRGB value. It avoids math.Pow, whose results differ between
// architectures.
func ToLinear(c float64) float64 {
	if c <= 0.04045 {
		return c / 12.92
	}
	c = (c + 0.055) / 1.055
	square, root := float64(c*c), 1.0 // c^2.4 = square * square^(1/5)
	for range 12 {                    // Newton's method
		root = (float64(4*root) + square/(root*root*root*root)) / 5
	}
	return square * root
}
