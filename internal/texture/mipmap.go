package texture

import (
	"image"
	"math/bits"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// An Encoding is a raster.Encoding.
type Encoding uint8

// The bits of an Encoding.
const (
	SRGB Encoding = 1 << iota
	Straight
)

// A Mipmap is an image and its successively halved levels, down to 1×1.
//
// A texel is a 32-bit word with one byte per channel, red in the low byte. An SRGB image has
// wide texels instead: linear 16-bit channels from 0 to wideOne, in one word of each of two
// planes. The first plane holds red and blue, and the second green and alpha.
//
// Each level has a one-texel border copied from the opposite edges. It is stored in vertical
// strips 4 texels wide, and each strip row has a fifth texel duplicated from the next strip.
// The four texels of a bilinear sample are therefore always within seven words, and one
// vector load fetches them.
type Mipmap struct {
	Texels   []uint32
	Encoding Encoding
	Size     image.Point

	translucentCount int // the number of texels of level 0 with alpha below 1
	levelCount       int
	layout           layout.Levels
}

// NewMipmap builds a Mipmap from the pixels r of src. The caller must have validated both.
func NewMipmap(src image.Image, r image.Rectangle, e Encoding) *Mipmap {
	t := &Mipmap{Encoding: e, Size: r.Size(), levelCount: countLevels(r.Size())}
	k, words := &t.layout, 0
	for n := range t.levelCount {
		k.Start[n] = uint32(words)
		words += countLevelWords(computeLevelSize(t.Size, n))
	}
	t.Texels, k.MaxOffset, k.PlaneStride = make([]uint32, t.countPlanes()*words+paddingWords), uint32(words), int32(words)
	t.replaceTexels(image.Rectangle{Max: t.Size}, src, r.Min, maxTaskCount)
	return t
}

// Update replaces the texels r, which must not be empty, with the pixels of src starting at
// sp. Every level is then identical to that of a rebuilt Mipmap. It starts no goroutine, so
// that it allocates nothing.
func (t *Mipmap) Update(r image.Rectangle, src image.Image, sp image.Point) {
	t.replaceTexels(r, src, sp, 1)
}

// Opaque reports whether every texel is opaque.
func (t *Mipmap) Opaque() bool { return t.translucentCount == 0 }

func (t *Mipmap) isWide() bool { return t.Encoding&SRGB != 0 }

func (t *Mipmap) countPlanes() int { return 1 + int(t.Encoding&SRGB) }

// A level is one plane of one mipmap level.
type level struct {
	size   image.Point
	texels []uint32
}

// countLevels returns the number of levels for a base level of the given size.
func countLevels(size image.Point) int { return bits.Len(uint(max(size.X, size.Y))) }

func computeLevelSize(size image.Point, n int) image.Point {
	return image.Pt(max(size.X>>n, 1), max(size.Y>>n, 1))
}

func (t *Mipmap) level(plane, n int) level {
	return level{computeLevelSize(t.Size, n), t.Texels[plane*int(t.layout.PlaneStride)+int(t.layout.Start[n]):]}
}

func (l level) bounds() image.Rectangle { return image.Rectangle{Max: l.size} }

const stripWords = layout.StripWidth + 1 // words per strip row

// paddingWords follow the last level, so that an 8-word load at any texel is in bounds.
const paddingWords = 8

// countLevelWords returns the storage size of a level, including its border.
func countLevelWords(size image.Point) int {
	return (size.X/layout.StripWidth + 1) * (size.Y + 2) * stripWords
}

// computeOffset returns the word offset of texel (x, y). The border is at x = 0 and y = 0.
func (l level) computeOffset(x, y int) int {
	return (x/layout.StripWidth*(l.size.Y+2)+y)*stripWords + x%layout.StripWidth
}

// stripStride returns the distance in words between neighboring strips.
func (l level) stripStride() int { return (l.size.Y + 2) * stripWords }

// storeRegion stores the texels r of m in the level, and their copies in the border. r must start
// where m does.
func (l level) storeRegion(m *region, r image.Rectangle) {
	stride := m.rect.Dx()
	l.storeRows(r.Add(image.Pt(0, 1)), m.texels, stride)
	if r.Min.Y == 0 {
		l.storeRows(image.Rect(r.Min.X, l.size.Y+1, r.Max.X, l.size.Y+2), m.texels, stride)
	}
	if r.Max.Y == l.size.Y {
		l.storeRows(image.Rect(r.Min.X, 0, r.Max.X, 1), m.texels[(r.Dy()-1)*stride:], stride)
	}
}

// storeRows stores the texels r from rows of src that are stride words apart. The y coordinates
// of r include the border, and the x coordinates do not.
func (l level) storeRows(r image.Rectangle, src []uint32, stride int) {
	height := r.Dy()
	// Word k of a strip's row holds column first+k.
	for first := r.Min.X&^(layout.StripWidth-1) - 1; first < r.Max.X; {
		strips := l.texels[l.computeOffset(first+1, r.Min.Y):]
		if count := (r.Max.X - first - 1) / layout.StripWidth; first >= r.Min.X && count > 0 {
			kernel.StoreStrips(strips, src[first-r.Min.X:], l.stripStride(), stride, count, height)
			first += count * layout.StripWidth
			continue
		}
		for x := max(first, r.Min.X); x < min(first+stripWords, r.Max.X); x++ {
			copyColumn(strips[x-first:], stripWords, src[x-r.Min.X:], stride, height)
		}
		first += layout.StripWidth
	}
	if r.Min.X == 0 { // The right border follows the last column within its strip.
		copyColumn(l.texels[l.computeOffset(l.size.X, r.Min.Y)+1:], stripWords, src, stride, height)
	}
	if r.Max.X == l.size.X {
		copyColumn(l.texels[l.computeOffset(0, r.Min.Y):], stripWords, src[r.Dx()-1:], stride, height)
	}
}

// copyColumn copies count words. The strides are in words.
func copyColumn(dst []uint32, dstStride int, src []uint32, srcStride, count int) {
	for y := range count {
		dst[y*dstStride] = src[y*srcStride]
	}
}

// loadRegion sets m to the texels r of the level.
func (l level) loadRegion(m *region, r image.Rectangle) {
	m.setBounds(r)
	width := r.Dx()
	for x := 0; x < width; {
		column := r.Min.X + x + 1
		strips := l.texels[l.computeOffset(column, r.Min.Y+1):]
		if count := (width - x) / layout.StripWidth; column%layout.StripWidth == 0 && count > 0 {
			kernel.LoadStrips(strips, m.texels[x:], l.stripStride(), width, count, r.Dy())
			x += count * layout.StripWidth
			continue
		}
		copyColumn(m.texels[x:], width, strips, stripWords, r.Dy())
		x++
	}
}
