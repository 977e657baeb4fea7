package layout

// A Span is the half-open pixel range [Left, Right) of one row, packed as two 16-bit values.
type Span uint32

// EmptySpan has no pixels. It is the identity of the union of spans.
const EmptySpan Span = 0xffff

// MakeSpan packs a span. It is empty unless left < right.
func MakeSpan(left, right int) Span { return Span(right<<16 | left) }

// Left returns the first pixel.
func (s Span) Left() int { return int(s & 0xffff) }

// Right returns the pixel after the last.
func (s Span) Right() int { return int(s >> 16) }

// Empty reports whether the span has no pixels.
func (s Span) Empty() bool { return s.Left() >= s.Right() }

// DirectSamples is the maximum sample count per pixel that the direct kernels support.
const DirectSamples = 4

// Direct is the working memory of the kernels that draw one triangle directly into an image, one
// tile per call.
type Direct struct {
	Spill Spill
	// Spans holds, for each sample, the span of each row of the tile, relative to the target's left
	// edge.
	Spans [DirectSamples][TileSize + Lanes]Span
	// Bands holds, for each row of blocks, the range of blocks that Spans overlaps, relative to the
	// same edge.
	Bands [BlocksPerRow]Span
	// Left and Right are the spans of one band, for each pixel of a block.
	Left, Right [DirectSamples][Lanes]int32

	X, Y            [3]Fixed // the vertex positions, relative to the target's origin
	Z               [3]float32
	Color           [3]uint32
	HasVaryingColor Flag // the vertex colors differ
	Translucent     Flag // at least one vertex alpha is below 255
	StraightAlpha   Flag // the image is not premultiplied
	IsUniformOpaque Flag // the three flags above are clear, and any tested depth is constant
	Packing         Packing
	Column, Row     int32 // the tile's first block, relative to the target's origin
}
