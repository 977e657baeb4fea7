package layout

// RowPadding is the number of bytes after a row of RGBA pixels that the kernels that downsample
// and pad an image may access.
const RowPadding = 4 * Lanes

// Downsampling is the working memory of the kernels that downsample an image.
type Downsampling struct {
	Spill    Spill
	MaskWord [Lanes]uint32 // the word offsets in the mask for one vector of cells
}

// A CellGroup describes Lanes consecutive texels of a downsampled row. The cell of such a texel
// is the rectangle of source texels that it averages.
type CellGroup struct {
	// Start and Width are the source columns of each cell. Both are zero past the row's end.
	Start, Width [Lanes]uint32
	// Sums has the sum of each channel over the Count texels that have been added.
	Sums  [4][Lanes]float32
	Count [Lanes]float32
}

// A ColorSpace is the space in which the channels of texels are averaged.
type ColorSpace int32

// The color spaces.
const (
	// StoredValues averages the bytes of each channel.
	StoredValues ColorSpace = iota
	// LinearPremultiplied averages premultiplied sRGB colors in linear light.
	LinearPremultiplied
	// LinearStraight averages sRGB colors that are independent of alpha in linear light.
	LinearStraight
)

// The filter types of PNG, other than 0, which is no filter.
const (
	FilterSub = 1 + iota
	FilterUp
	FilterAverage
	FilterPaeth
)

// PixelChannels has, by the channel count of a PNG, the channel in each byte of an unfiltered
// pixel. -1 is the alpha of an opaque pixel.
var PixelChannels = [...][]int{1: {0}, 2: {0, 0, 0, 1}, 3: {0, 1, 2, -1}, 4: {0, 1, 2, 3}}

// Unfiltering is the working memory of the kernel that reverses the filters of Lanes rows of a PNG.
type Unfiltering struct {
	Spill    Spill
	Filter   [Lanes]int32  // the filter type of each row
	RowStart [Lanes]uint32 // the word offset of each filtered row
	Record   [Lanes]uint32 // 4 times the index of each row
}

// A Wavefront is a group of 16 bytes of unfiltered pixels for each of Lanes rows, and for the row
// above them, which is at index 0. Each row is one group behind the row above it, on which it
// depends: group g of the row at index i is in the Wavefront at index g+i.
type Wavefront [1 + Lanes][16]byte

// FilteredGroupBytes returns the number of filtered bytes that a group of a Wavefront is computed
// from. A group has 4 RGBA pixels, or 16 pixels of one channel.
func FilteredGroupBytes(channelCount int) int {
	if channelCount == 1 {
		return 16
	}
	return 4 * channelCount
}

// BlockTransform is the working memory of the kernels that convert Lanes MCUs of a JPEG to pixels.
type BlockTransform struct {
	Spill      Spill
	Rows       BlockSamples  // after the horizontal pass
	BlockStart [Lanes]uint32 // the word offset of the coefficients of each lane's block
}

// BlockSamples has the samples of Lanes blocks of a JPEG, by row, column and block.
type BlockSamples [8][8][Lanes]float32

// A PixelSource has the word offsets of a pixel's Y, Cb and Cr in a list of BlockSamples.
type PixelSource [3]int32
