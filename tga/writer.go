package tga

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"math"
	"slices"
)

// Encode writes m to w as a run-length encoded TGA image. A gray image is
// written as 8-bit gray, and an [*image.Paletted] with its color map. The colors
// of that map, or of any other image, have 24 bits if they are opaque, and otherwise 32.
// An image must report its opacity through an Opaque method. The width and height must
// be from 1 to 65,535 pixels.
func Encode(w io.Writer, m image.Image) error {
	b := m.Bounds()
	if b.Empty() || uint(b.Dx()) > math.MaxUint16 || uint(b.Dy()) > math.MaxUint16 {
		return fmt.Errorf("tga: cannot encode an image of %dx%d pixels: width and height must be in [1, 65535]", b.Dx(), b.Dy())
	}
	h := header{Width: uint16(b.Dx()), Height: uint16(b.Dy()), Descriptor: topToBottom}
	colorMap, readRow := chooseFormat(&h, m)
	h.Type |= typeRLE
	if h.Bits == 32 || h.MapBits == 32 {
		h.Descriptor |= 8 // bits of alpha
	}
	buf, err := binary.Append(nil, binary.LittleEndian, &h)
	if err != nil {
		return err
	}
	buf = append(buf, colorMap...)
	for y := b.Min.Y; y < b.Max.Y; y++ {
		pix := readRow(y)
		if h.HasMap == 1 && uint16(slices.Max(pix)) >= h.MapLength {
			return fmt.Errorf("tga: cannot encode index %d with a palette of %d colors", slices.Max(pix), h.MapLength)
		}
		if buf = appendPackets(buf, pix, countBytes(h.Bits)); len(buf) >= 32<<10 {
			if _, err := w.Write(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	buf = append(buf, make([]byte, footerSize-len(signature))...)
	_, err = w.Write(append(buf, signature...))
	return err
}

// chooseFormat sets the pixel format in h that suits m. It returns the color
// map, and a function that returns a row's pixels, valid until its next call.
func chooseFormat(h *header, m image.Image) (colorMap []byte, readRow func(y int) []byte) {
	b := m.Bounds()
	rowBounds := image.Rect(0, 0, b.Dx(), 1)
	if p, ok := m.(*image.Paletted); ok {
		palette := p.Palette[:min(len(p.Palette), 256)]
		h.Type, h.Bits = typeMapped, 8
		h.HasMap, h.MapLength, h.MapBits = 1, uint16(len(palette)), 24
		if slices.ContainsFunc(palette, hasAlpha) {
			h.MapBits = 32
		}
		for _, entry := range palette {
			c := color.NRGBAModel.Convert(entry).(color.NRGBA)
			colorMap = append(colorMap, []byte{c.B, c.G, c.R, c.A}[:countBytes(h.MapBits)]...)
		}
		return colorMap, func(y int) []byte { return p.Pix[p.PixOffset(b.Min.X, y):][:b.Dx()] }
	}
	if model := m.ColorModel(); model == color.GrayModel || model == color.Gray16Model {
		h.Type, h.Bits = typeGray, 8
		gray := image.NewGray(rowBounds)
		return nil, func(y int) []byte {
			draw.Draw(gray, rowBounds, m, image.Pt(b.Min.X, y), draw.Src)
			return gray.Pix
		}
	}
	h.Type, h.Bits = typeColor, 32
	if o, ok := m.(interface{ Opaque() bool }); ok && o.Opaque() {
		h.Bits = 24
	}
	size := countBytes(h.Bits)
	scratch, out := image.NewNRGBA(rowBounds), make([]byte, 4*b.Dx())
	return nil, func(y int) []byte {
		src := scratch.Pix
		if n, ok := m.(*image.NRGBA); ok { // drawing it would round through premultiplied color
			src = n.Pix[n.PixOffset(b.Min.X, y):]
		} else {
			draw.Draw(scratch, rowBounds, m, image.Pt(b.Min.X, y), draw.Src)
		}
		for x := range b.Dx() {
			s, d := src[4*x:][:4], out[size*x:][:4]
			d[0], d[1], d[2], d[3] = s[2], s[1], s[0], s[3]
		}
		return out[:size*b.Dx()]
	}
}

func hasAlpha(c color.Color) bool {
	_, _, _, a := c.RGBA()
	return a != 0xffff
}

// appendPackets appends the run-length packets of a row, whose pixels have size
// bytes each.
func appendPackets(buf, row []byte, size int) []byte {
	// equalsNext reports whether pixel i of the remaining row equals the next.
	equalsNext := func(i int) bool {
		p := row[i*size:]
		return len(p) > size && bytes.Equal(p[:size], p[size:2*size])
	}
	for len(row) > 0 {
		n, limit := 1, min(len(row)/size, maxPacketPixels)
		if equalsNext(0) {
			for n < limit && equalsNext(n-1) {
				n++
			}
			buf = append(append(buf, packetRun|byte(n-1)), row[:size]...)
		} else {
			for n < limit && !equalsNext(n) {
				n++
			}
			buf = append(append(buf, byte(n-1)), row[:n*size]...)
		}
		row = row[n*size:]
	}
	return buf
}
