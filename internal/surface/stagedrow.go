package surface

import (
	"encoding/binary"
	"image"
	"image/color"
	"iter"
)

// channels holds premultiplied red, green, blue and alpha, with 16 bits each.
type channels struct{ r, g, b, a uint32 }

// toChannels returns c.RGBA(), without an indirect call for color.RGBA.
func toChannels(c color.Color) channels {
	if c, ok := c.(color.RGBA); ok {
		return channels{uint32(c.R) * 257, uint32(c.G) * 257, uint32(c.B) * 257, uint32(c.A) * 257}
	}
	r, g, b, a := c.RGBA()
	return channels{r, g, b, a}
}

// clamped limits each channel to alpha, because unpremultiplying a larger value would
// overflow.
func (c channels) clamped() channels {
	return channels{min(c.r, c.a), min(c.g, c.a), min(c.b, c.a), c.a}
}

func (c channels) rgba64() color.RGBA64 {
	return color.RGBA64{uint16(c.r), uint16(c.g), uint16(c.b), uint16(c.a)}
}

func (c channels) packWords() (first, second uint32) { return c.r | c.g<<16, c.b | c.a<<16 }

// unpackChannels is the inverse of packWords.
func unpackChannels(first, second uint32) channels {
	return channels{first & 0xffff, first >> 16, second & 0xffff, second >> 16}
}

// A stagedRow is a range of pixels in one row of the staging buffers. An 8-bit color is one
// word in plane 0. A 16-bit color has red and green in plane 0, and blue and alpha in plane
// 1.
type stagedRow struct {
	start       image.Point // in image coordinates
	read, write [2][]byte   // the colors before and after drawing, by plane
}

func (r *stagedRow) len() int { return len(r.read[0]) / 4 }

func loadWord(plane []byte, i int) uint32 { return binary.LittleEndian.Uint32(plane[4*i : 4*i+4]) }

func storeWord(plane []byte, i int, v uint32) { binary.LittleEndian.PutUint32(plane[4*i:4*i+4], v) }

func storeEightWords(plane []byte, i int, v uint32) {
	b, two := plane[4*i:4*i+32], uint64(v)<<32|uint64(v)
	binary.LittleEndian.PutUint64(b, two)
	binary.LittleEndian.PutUint64(b[8:], two)
	binary.LittleEndian.PutUint64(b[16:], two)
	binary.LittleEndian.PutUint64(b[24:], two)
}

// set8Bit records the color read from pixel i of an 8-bit image.
func (r *stagedRow) set8Bit(i int, c channels) {
	storeWord(r.read[0], i, c.r>>8|c.g&0xff00|c.b>>8<<16|c.a>>8<<24)
}

// set16Bit records the color read from pixel i of a 16-bit image.
func (r *stagedRow) set16Bit(i int, c channels) {
	first, second := c.packWords()
	storeWord(r.read[0], i, first)
	storeWord(r.read[1], i, second)
}

// set16BitRun is set16Bit for the eight pixels that start at i.
func (r *stagedRow) set16BitRun(i int, c channels) {
	first, second := c.packWords()
	storeEightWords(r.read[0], i, first)
	storeEightWords(r.read[1], i, second)
}

// changedPixels yields the index and new color of each pixel that drawing has modified.
func (r *stagedRow) changedPixels(is16Bit bool) iter.Seq2[int, channels] {
	return func(yield func(int, channels) bool) {
		for i := range r.len() {
			var c channels
			if first := loadWord(r.write[0], i); is16Bit {
				second := loadWord(r.write[1], i)
				if first == loadWord(r.read[0], i) && second == loadWord(r.read[1], i) {
					continue
				}
				c = unpackChannels(first, second)
			} else {
				if first == loadWord(r.read[0], i) {
					continue
				}
				c = channels{first & 255 * 257, first >> 8 & 255 * 257, first >> 16 & 255 * 257, first >> 24 * 257}
			}
			if !yield(i, c) {
				return
			}
		}
	}
}
