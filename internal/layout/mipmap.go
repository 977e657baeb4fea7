package layout

const (
	// WideOne is the value 1.0 in a channel of a wide texel. The filters use this scale for all
	// textures.
	WideOne = FixedOne
	// WideAlphaShift is the bit offset of the 8-bit alpha in the second word of a wide texel of level 0.
	WideAlphaShift = 16 + 7
	// MaxMipmapRow is the maximum number of texels that one call of a mipmap filter computes.
	MaxMipmapRow = 128
)

// TapWeights are the weights, in 256ths, of source texels 2i, 2i+1 and 2i+2 along one axis in
// texel i of the next mipmap level.
type TapWeights struct{ First, Second, Third uint32 }

// Mipmapping is the working memory of the kernels that filter mipmap levels.
type Mipmapping struct {
	ColumnWeights [3][MaxMipmapRow + Lanes]uint32 // the TapWeights of each column
	Index         [Lanes]uint32                   // the word offset of the first tap of each lane
}
