package quantize

import (
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"sync/atomic"

	"github.com/raster/raster/internal/parallel"
)

// A Palette converts images to its colors. It is safe for concurrent use.
type Palette struct {
	// Colors starts with the background.
	Colors  color.Palette
	entries []rgb
	// mixes is a direct-mapped cache, indexed by a hash of the pixel. Each element has an opaque
	// pixel in its high half, and that pixel's mix in its low half.
	mixes []atomic.Uint64
}

const cacheBits = 17

// A mix dithers a color. Its first byte is the nearest entry, its second byte another entry, and
// its third byte the number of pixels out of 16 that use the latter.
type mix uint32

// thresholds is a Bayer matrix: the order in which the pixels of a tile use the secondary entry.
var thresholds = [4][4]uint8{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}}

// Convert returns m in the palette's colors, with an ordered dither. The only error is that of ctx.
func (p *Palette) Convert(ctx context.Context, m *image.RGBA) (*image.Paletted, error) {
	const minPixelsPerWorker = 1 << 15
	result, width := image.NewPaletted(m.Rect, p.Colors), m.Rect.Dx()
	parallel.ForEachTask(m.Rect.Dy(), 1+minPixelsPerWorker/max(1, width), func(y int) {
		if ctx.Err() == nil {
			p.convertRow(result.Pix[y*result.Stride:][:width], m.Pix[y*m.Stride:][:4*width], &thresholds[y%4])
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

// convertRow converts the pixels in src. dst must be zero, which is the index of the background.
func (p *Palette) convertRow(dst, src []uint8, thresholds *[4]uint8) {
	const opaque = 0xff << 24
	background := uint32(p.entries[0][0]|p.entries[0][1]<<8|p.entries[0][2]<<16) | opaque
	for x := range dst {
		pixel := binary.LittleEndian.Uint32(src[4*x:]) | opaque
		if pixel == background {
			continue
		}
		element := &p.mixes[pixel*0x9e3779b1>>(32-cacheBits)]
		cached := element.Load()
		if uint32(cached>>32) != pixel {
			cached = uint64(pixel)<<32 | uint64(p.computeMix(readPixel(src[4*x:])))
			element.Store(cached)
		}
		index := uint8(cached)
		if thresholds[x&3] < uint8(cached>>16) {
			index = uint8(cached >> 8)
		}
		dst[x] = index
	}
}

func (p *Palette) computeMix(c rgb) mix {
	primaryIndex := p.findNearest(c)
	primary := p.entries[primaryIndex]
	secondaryIndex := p.findNearest(c.sub(primary.sub(c))) // the primary color, reflected through c
	var secondaryCount uint8
	if direction := p.entries[secondaryIndex].sub(primary); direction != (rgb{}) {
		secondaryCount = uint8(max(0, 16*c.sub(primary).dot(direction)/direction.dot(direction)))
	}
	return mix(primaryIndex) | mix(secondaryIndex)<<8 | mix(secondaryCount)<<16
}

func (p *Palette) findNearest(c rgb) (index uint8) {
	minDistance := int32(1 << 30)
	for i := range p.entries {
		e := &p.entries[i]
		r, g, b := e[0]-c[0], e[1]-c[1], e[2]-c[2]
		if distance := r*r + g*g + b*b; distance < minDistance {
			index, minDistance = uint8(i), distance
		}
	}
	return index
}
