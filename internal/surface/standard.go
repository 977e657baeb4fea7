package surface

import (
	"encoding/binary"
	"image"
	"image/color"
)

// The types of package image are staged by accessing Pix directly. The results equal those
// of their RGBA64At and SetRGBA64 methods.

// readStandard stages a row of a standard image.
func (m *Image) readStandard(row *stagedRow) {
	n := row.len()
	pix := m.sliceRow(row.start, n)
	switch typed := m.Image.(type) {
	case *image.RGBA, *image.NRGBA:
		copy(row.read[0], pix)
	case *image.Paletted:
		readPaletted(row, pix, typed.Palette)
	case *image.Gray:
		for i, y := range pix {
			storeWord(row.read[0], i, uint32(y)*0x010101|0xff<<24)
		}
	case *image.Alpha:
		for i, a := range pix {
			storeWord(row.read[0], i, uint32(a)*0x01010101)
		}
	case *image.CMYK:
		for i := range n {
			r, g, b, a := color.CMYK{pix[4*i], pix[4*i+1], pix[4*i+2], pix[4*i+3]}.RGBA()
			row.set8Bit(i, channels{r, g, b, a})
		}
	case *image.Gray16:
		for i := range n {
			y := uint32(binary.BigEndian.Uint16(pix[2*i : 2*i+2]))
			row.set16Bit(i, channels{y, y, y, 0xffff})
		}
	case *image.Alpha16:
		for i := range n {
			a := uint32(binary.BigEndian.Uint16(pix[2*i : 2*i+2]))
			row.set16Bit(i, channels{a, a, a, a})
		}
	case *image.RGBA64:
		for i := range n {
			v := binary.BigEndian.Uint64(pix[8*i : 8*i+8])
			row.set16Bit(i, channels{uint32(v >> 48), uint32(v>>32) & 0xffff, uint32(v) >> 16, uint32(v) & 0xffff})
		}
	case *image.NRGBA64:
		for i := range n {
			v := binary.BigEndian.Uint64(pix[8*i : 8*i+8])
			r, g, b, a := color.NRGBA64{uint16(v >> 48), uint16(v >> 32), uint16(v >> 16), uint16(v)}.RGBA()
			row.set16Bit(i, channels{r, g, b, a})
		}
	}
}

// writeStandard writes the modified pixels of row to a standard image.
func (m *Image) writeStandard(row stagedRow) {
	const format8Bit, format16Bit = false, true
	pix := m.sliceRow(row.start, row.len())
	switch m.Image.(type) {
	case *image.Gray:
		for i, c := range row.changedPixels(format8Bit) {
			pix[i] = uint8(c.clamped().luma() >> 8)
		}
	case *image.Alpha:
		for i, c := range row.changedPixels(format8Bit) {
			pix[i] = uint8(c.a >> 8)
		}
	case *image.Gray16:
		for i, c := range row.changedPixels(format16Bit) {
			binary.BigEndian.PutUint16(pix[2*i:], c.clamped().luma())
		}
	case *image.Alpha16:
		for i, c := range row.changedPixels(format16Bit) {
			binary.BigEndian.PutUint16(pix[2*i:], uint16(c.a))
		}
	case *image.RGBA64:
		for i, c := range row.changedPixels(format16Bit) {
			binary.BigEndian.PutUint64(pix[8*i:], uint64(c.r)<<48|uint64(c.g)<<32|uint64(c.b)<<16|uint64(c.a))
		}
	default: // CMYK and NRGBA64, whose conversions divide
		m.writeGeneric(row)
	}
}

// luma computes the same value as color.Gray16Model, without allocating.
func (c channels) luma() uint16 { return uint16((19595*c.r + 38470*c.g + 7471*c.b + 1<<15) >> 16) }
