package texels

import (
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
)

// An AlphaRange summarizes the 8-bit alpha values of an image.
type AlphaRange struct {
	// HasZero and HasFraction report that some value is 0, and that some value is from 1
	// to 254. If HasFraction is set, HasZero may be incomplete.
	HasZero, HasFraction bool
	// Max is the maximum value, or any value that is sufficient for IsOpacity.
	Max uint8
}

// IsOpaque reports whether every value is 255.
func (r AlphaRange) IsOpaque() bool { return !r.HasZero && !r.HasFraction }

// IsOpacity reports whether some texel is at least about half opaque. If none is, the
// channel is unused or holds other data, such as gloss.
func (r AlphaRange) IsOpacity() bool { return r.Max >= 120 }

func (r *AlphaRange) add(alpha uint8) {
	r.HasZero, r.HasFraction, r.Max = r.HasZero || alpha == 0, r.HasFraction || alpha != 0 && alpha != 0xff, max(r.Max, alpha)
}

// Union returns the range of the values of r and other.
func (r AlphaRange) Union(other AlphaRange) AlphaRange {
	return AlphaRange{r.HasZero || other.HasZero, r.HasFraction || other.HasFraction, max(r.Max, other.Max)}
}

// OpaqueAlpha is the range of an image whose every value is 255.
var OpaqueAlpha = AlphaRange{Max: 0xff}

// ScanAlpha returns the range of the alpha channel of img.
func ScanAlpha(ctx context.Context, img image.Image) (r AlphaRange) {
	switch src := img.(type) {
	case *image.YCbCr, *image.Gray, *image.Gray16, *image.CMYK:
		return OpaqueAlpha
	case *image.Paletted:
		return scanPalettedAlpha(ctx, src)
	case *image.NRGBA:
		img = (*image.RGBA)(src) // Only alpha is read, so the rows require no conversion.
	}
	reader := openImage(img)
	for y := range iterateRows(ctx, img.Bounds().Dy()) {
		row := reader.readRow(y)
		if isRowOpaque(row) {
			r.Max = 0xff
			continue
		}
		for i := 3; i < len(row); i += 4 {
			r.add(row[i])
		}
		if r.HasFraction && r.IsOpacity() {
			break
		}
	}
	return r
}

// scanPalettedAlpha returns the range of alpha of the palette entries that img uses.
func scanPalettedAlpha(ctx context.Context, img *image.Paletted) (r AlphaRange) {
	var isUsed [256]bool
	for y := range iterateRows(ctx, img.Rect.Dy()) {
		for _, index := range img.Pix[y*img.Stride:][:img.Rect.Dx()] {
			isUsed[index] = true
		}
	}
	for index, c := range openImage(img).palette {
		if isUsed[index] {
			r.add(c[3])
		}
	}
	return r
}

// isRowOpaque reports whether every RGBA texel in row has an alpha of 255.
func isRowOpaque(row []byte) bool {
	const alphaBytes = 0xff<<56 | 0xff<<24
	intersection := uint64(alphaBytes)
	for ; len(row) >= 16; row = row[16:] {
		intersection &= binary.LittleEndian.Uint64(row) & binary.LittleEndian.Uint64(row[8:])
	}
	for ; len(row) >= 4; row = row[4:] {
		intersection &= uint64(binary.LittleEndian.Uint32(row)) | 0xff<<56
	}
	return intersection == alphaBytes
}

// RemoveAlpha makes img opaque, with its unpremultiplied colors. It modifies img.
func RemoveAlpha(ctx context.Context, img image.Image) image.Image {
	if img, ok := img.(*image.NYCbCrA); ok {
		return &img.YCbCr
	}
	ThresholdAlpha(ctx, img, 0)
	return img
}

// ThresholdAlpha makes the texels of img opaque whose 8-bit alpha is at least minAlpha,
// and makes the others transparent. It does not change an image that has no alpha channel.
func ThresholdAlpha(ctx context.Context, img image.Image, minAlpha uint8) {
	var table [256]uint8
	for alpha := int(minAlpha); alpha < len(table); alpha++ {
		table[alpha] = 0xff
	}
	bounds := img.Bounds()
	// applyTable converts a channel of channelBytes bytes at the end of each pixel.
	applyTable := func(pix []byte, stride, pixelBytes, channelBytes int) {
		for y := range iterateRows(ctx, bounds.Dy()) {
			row := pix[y*stride:][:pixelBytes*bounds.Dx()]
			for i := pixelBytes - channelBytes; i < len(row); i += pixelBytes {
				alpha := table[row[i]]
				row[i], row[i+channelBytes-1] = alpha, alpha
			}
		}
	}
	switch img := img.(type) {
	case *image.Gray, *image.Gray16, *image.CMYK:
	case *image.Paletted:
		for i, c := range img.Palette {
			straight := color.NRGBAModel.Convert(c).(color.NRGBA)
			straight.A = table[straight.A]
			img.Palette[i] = straight
		}
	case *image.Alpha:
		applyTable(img.Pix, img.Stride, 1, 1)
	case *image.NYCbCrA:
		applyTable(img.A, img.AStride, 1, 1)
	case *image.NRGBA:
		applyTable(img.Pix, img.Stride, 4, 1)
	case *image.NRGBA64:
		applyTable(img.Pix, img.Stride, 8, 2)
	case draw.RGBA64Image:
		for y := range iterateRows(ctx, bounds.Dy()) {
			for x := bounds.Min.X; x < bounds.Max.X; x++ {
				c := img.RGBA64At(x, bounds.Min.Y+y)
				if table[c.A>>8] == 0 {
					c = color.RGBA64{}
				} else {
					c = unpremultiplyColor(c)
				}
				img.SetRGBA64(x, bounds.Min.Y+y, c)
			}
		}
	}
}

// unpremultiplyColor returns c with an alpha of 1.
func unpremultiplyColor(c color.RGBA64) color.RGBA64 {
	divide := func(value uint16) uint16 { return uint16(min(uint32(value)*0xffff/max(uint32(c.A), 1), 0xffff)) }
	return color.RGBA64{divide(c.R), divide(c.G), divide(c.B), 0xffff}
}

// ExtractAlpha returns the alpha channel of img or, with useBrightness, the maximum of
// its color channels.
func ExtractAlpha(ctx context.Context, img image.Image, useBrightness bool) *image.Alpha {
	dst, reader := image.NewAlpha(image.Rectangle{Max: img.Bounds().Size()}), openImage(img)
	for y := range iterateRows(ctx, dst.Rect.Dy()) {
		srcRow, dstRow := reader.readRow(y), dst.Pix[y*dst.Stride:][:dst.Stride]
		for x := range dstRow {
			texel := [4]byte(srcRow[4*x:])
			dstRow[x] = texel[3]
			if useBrightness {
				dstRow[x] = max(texel[0], texel[1], texel[2])
			}
		}
	}
	return dst
}

// ExtractChannels returns the unpremultiplied channels of img. The result has the type
// image.RGBA so that no function of this package multiplies them by alpha.
func ExtractChannels(ctx context.Context, img image.Image) *image.RGBA {
	straight, ok := img.(*image.NRGBA)
	if !ok {
		straight = image.NewNRGBA(img.Bounds())
		for y := range iterateRows(ctx, straight.Rect.Dy()) {
			row := image.Rect(0, y, straight.Rect.Dx(), y+1).Add(straight.Rect.Min)
			draw.Draw(straight, row, img, row.Min, draw.Src)
		}
	}
	return (*image.RGBA)(straight)
}
