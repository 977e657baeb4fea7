package layout

const (
	// MaxOperands is the maximum number of rows that one step of a shader program reads.
	MaxOperands = 10
	// UniformLanes is the number of copies of a uniform value that let it substitute for a row. It
	// is the maximum number of lanes that one iteration of a step's loop reads.
	UniformLanes = 4 * Lanes
	// MinSquaredLength is the lower bound on the squared length in normalization, so that a zero
	// vector normalizes to zero.
	MinSquaredLength = 1e-36
)

// Operands describes the rows that a step reads. An index into a row is first ANDed with its Mask:
// all ones for a varying row, and zero for UniformLanes copies of a uniform value.
type Operands struct{ Mask [MaxOperands]int32 }

// Derivatives holds the per-pixel derivatives of each component of an attribute, along x and y.
type Derivatives = [2]ColorRows

// An Origin is the position of a tile's corner, as an integer pixel part and a subpixel part.
type Origin struct {
	Pixels    [2]int32
	Subpixels [2]Fixed
}

// A TableLayout locates the levels of a color lookup table. Each level is a square of texels in
// row-major order. A texel is four floats, of which three are used.
type TableLayout struct {
	Start    [16]int32 // the word offset of each level
	Size     [16]int32 // the width and height of each level, at least 2
	MaxLevel float32   // the index of the last level
}

// Gathering is the working memory of the kernels that sample lookup tables and shadow maps.
type Gathering struct {
	Spill    Spill
	Index    [2][BatchSize + Lanes]uint32
	Fraction [3]Row // the interpolation fractions along x, along y and between levels
	Position [3]Row // in a shadow map: x and y in texels, and depth
	Weight   Row    // the accumulated weight of the shadow filter

	Table TableLayout
}
