package texels

import (
	"context"
	"image"
	"math/bits"
)

// A Mask is a set of an image's texels. A nil *Mask contains all of them.
type Mask struct {
	size   image.Point
	stride int      // words per row
	words  []uint32 // followed by maskPaddingWords in its capacity
	// remainingWrites is the number of words that AddTriangle may still write. It keeps
	// the time for overlapping triangles in proportion to the image and the mesh.
	remainingWrites int64
}

const (
	wordBits = 32
	allBits  = ^uint32(0)
	// maskPaddingWords is the number of words that kernels may read after a mask.
	maskPaddingWords = 4
)

// countMaskWords returns the number of words in a row of width texels.
func countMaskWords(width int) int { return (width + wordBits - 1) / wordBits }

// NewMask returns an empty mask for an image of the given size.
func NewMask(size image.Point) *Mask {
	const passCount, spansPerWord = 16, 4
	stride := countMaskWords(size.X)
	wordCount := stride * size.Y
	return &Mask{size, stride, make([]uint32, wordCount, wordCount+maskPaddingWords), passCount * spansPerWord * int64(wordCount)}
}

// MaskBytes returns the memory of a mask for an image of the given size.
func MaskBytes(size image.Point) int64 {
	return 4 * (int64(countMaskWords(size.X))*int64(size.Y) + maskPaddingWords)
}

// findRow returns the words of row y.
func (m *Mask) findRow(y int) []uint32 { return m.words[y*m.stride:][:m.stride] }

// Has reports whether the mask contains a texel.
func (m *Mask) Has(x, y int) bool { return m == nil || m.words[y*m.stride+x>>5]>>(x&31)&1 != 0 }

func (m *Mask) add(x, y int) { m.words[y*m.stride+x>>5] |= 1 << (x & 31) }

// Len returns the number of texels in the mask, which must not be nil.
func (m *Mask) Len() (count int64) {
	for _, word := range m.words {
		count += int64(bits.OnesCount32(word))
	}
	return count
}

// IsPartial reports whether the mask contains some texels, but not all.
func (m *Mask) IsPartial() bool {
	if m == nil {
		return false
	}
	count := m.Len()
	return count > 0 && count < CountTexels(m.size)
}

// dilate returns the mask with the eight neighbors of each texel added. Opposite edges
// are neighbors, as they are in a texture that repeats.
func (m *Mask) dilate(ctx context.Context) *Mask {
	dilated := NewMask(m.size)
	width, height := m.size.X, m.size.Y
	for y := range iterateRows(ctx, height) {
		above, row, below, dst := m.findRow((y+height-1)%height), m.findRow(y), m.findRow((y+1)%height), dilated.findRow(y)
		var previous uint32
		for i := range dst {
			word := above[i] | row[i] | below[i]
			dst[i] = word | word<<1 | word>>1 | previous>>(wordBits-1)
			if i > 0 {
				dst[i-1] |= word << (wordBits - 1)
			}
			previous = word
		}
		dst[len(dst)-1] = m.clipWord(dst[len(dst)-1], len(dst)-1)
		if (above[0]|row[0]|below[0])&1 != 0 {
			dilated.add(width-1, y)
		}
		dst[0] |= previous >> ((width - 1) % wordBits)
	}
	return dilated
}

// Erode returns the mask without the texels on the boundaries of its regions. A region
// that is too thin to have interior texels is preserved. Erode allocates four masks.
func (m *Mask) Erode(ctx context.Context) *Mask {
	exterior := NewMask(m.size)
	exterior.setComplement(m)
	interior := exterior.dilate(ctx)
	interior.setComplement(interior)
	for i, nearInterior := range interior.dilate(ctx).dilate(ctx).words {
		interior.words[i] |= m.words[i] &^ nearInterior
	}
	return interior
}

// setComplement sets m to the texels that src, which has the same size, does not contain.
func (m *Mask) setComplement(src *Mask) {
	for start := 0; start < len(m.words); start += m.stride {
		for i, word := range src.words[start:][:m.stride] {
			m.words[start+i] = m.clipWord(^word, i)
		}
	}
}

// clipWord clears the bits beyond the image's width in the word at an index within a row.
func (m *Mask) clipWord(word uint32, index int) uint32 {
	return word & (allBits >> max(0, (index+1)*wordBits-m.size.X))
}
