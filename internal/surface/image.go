package surface

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/raster/raster/internal/parallel"
)

// A Layout describes the pixel memory of one of the standard image types.
type Layout struct {
	Pix       []byte
	Stride    int
	PixelSize int // in bytes; zero for any other image type
}

// An Image is a validated draw.Image.
type Image struct {
	Layout
	Image   draw.Image
	Bounds  image.Rectangle
	Is16Bit bool // whether samples have 16 bits per channel
	// Direct is set if the kernels access Pix directly. Straight is set if those pixels have
	// straight (not premultiplied) alpha.
	Direct, Straight bool
	// allowsAdditive is set if the color model can represent a channel greater than alpha.
	allowsAdditive bool
}

// SetDirect initializes m, which must be zero, if dst is an *image.RGBA or an *image.NRGBA,
// and reports whether it is.
func (m *Image) SetDirect(dst draw.Image) bool {
	if rgba, _ := dst.(*image.RGBA); rgba != nil {
		m.Pix, m.Stride, m.Bounds = rgba.Pix, rgba.Stride, rgba.Rect
	} else if nrgba, _ := dst.(*image.NRGBA); nrgba != nil {
		m.Pix, m.Stride, m.Bounds, m.Straight = nrgba.Pix, nrgba.Stride, nrgba.Rect, true
	} else {
		return false
	}
	m.Image, m.PixelSize, m.Direct = dst, 4, true
	return true
}

// Set initializes m for an image that SetDirect rejects. m must be zero except for its
// Layout.
func (m *Image) Set(dst draw.Image) {
	m.Image = dst
	switch dst := dst.(type) {
	case *image.Paletted:
		m.Bounds, m.Is16Bit = dst.Rect, true
	default:
		model := dst.ColorModel()
		m.Bounds, m.Is16Bit = dst.Bounds(), !slices.Contains(models8Bit, model)
		m.allowsAdditive = model == color.RGBAModel || model == color.RGBA64Model
	}
}

var models8Bit = []color.Model{
	color.RGBAModel, color.NRGBAModel, color.GrayModel, color.AlphaModel, color.CMYKModel,
	color.YCbCrModel, color.NYCbCrAModel,
}

// isStandard reports whether the image's type is one of package image.
func (m *Image) isStandard() bool { return m.PixelSize != 0 }

// sliceBytes returns the bytes of a standard image, starting at pixel p.
func (m *Image) sliceBytes(p image.Point) []byte {
	return m.Pix[(p.Y-m.Bounds.Min.Y)*m.Stride+(p.X-m.Bounds.Min.X)*m.PixelSize:]
}

// sliceRow returns the bytes of the n pixels that start at p.
func (m *Image) sliceRow(p image.Point, n int) []byte { return m.sliceBytes(p)[:n*m.PixelSize] }

// Clear sets every pixel to c.
func (m *Image) Clear(c color.Color) {
	r := m.Bounds
	if r.Empty() {
		return
	}
	if !m.isStandard() {
		if model := m.Image.ColorModel(); model != nil {
			c = model.Convert(c) // Convert once, instead of in every call of Set.
		}
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				m.Image.Set(x, y, c)
			}
		}
		return
	}
	m.setFirstPixel(c)
	first := m.sliceRow(r.Min, r.Dx())
	RepeatPrefix(first, m.PixelSize)

	const bandBytes, minBandsPerWorker = 1 << 18, 4
	rows := rowCopier{m.Pix, m.Stride, len(first), r.Dy(), bandBytes/len(first) + 1}
	bands := (rows.height + rows.bandRows - 1) / rows.bandRows
	if bands < 2*minBandsPerWorker { // The serial path does not allocate.
		for i := range bands {
			rows.copyBand(i)
		}
		return
	}
	parallel.ForEachTask(bands, minBandsPerWorker, rows.copyBand)
}

// setFirstPixel sets the top left pixel of a standard image to c. It avoids the allocation
// of a color conversion where it can.
func (m *Image) setFirstPixel(c color.Color) {
	p := m.Bounds.Min
	_, paletted := m.Image.(*image.Paletted)
	switch c.(type) {
	case color.NRGBA, color.NRGBA64, color.CMYK: // An image with the same color model stores these losslessly.
	default:
		if !paletted {
			r, g, b, a := c.RGBA()
			m.Image.(draw.RGBA64Image).SetRGBA64(p.X, p.Y, color.RGBA64{uint16(r), uint16(g), uint16(b), uint16(a)})
			return
		}
	}
	m.Image.Set(p.X, p.Y, c)
}

// A rowCopier copies the first row of an image to the other rows, one band at a time.
type rowCopier struct {
	pix                             []byte
	stride, width, height, bandRows int
}

func (r rowCopier) copyBand(i int) {
	for y := max(i*r.bandRows, 1); y < min((i+1)*r.bandRows, r.height); y++ {
		copy(r.pix[y*r.stride:], r.pix[:r.width])
	}
}

// RepeatPrefix fills b with copies of b[:n].
func RepeatPrefix(b []byte, n int) {
	for ; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
