package layout

// A texel of an occlusion map is one word: the float32 bits of a depth, with the low
// OcclusionBits replaced by the fraction of ambient light that is blocked.
const (
	// OcclusionBits is the number of bits of a texel that hold its occlusion.
	OcclusionBits = 8
	// MaxOcclusion is the mask of those bits, and their value where all light is blocked.
	MaxOcclusion = 1<<OcclusionBits - 1
	// ProbeLineCount is the number of lines through each texel along which depths are always sampled.
	// If any of them finds a concavity, the others are sampled too, up to MaxTapLines in total.
	ProbeLineCount = 12
	// MaxTapLines is the maximum number of lines in an OcclusionFilter.
	MaxTapLines = 48
)

// TapPairs describes one pair of opposite taps on each line through a texel. The height of a tap
// is the texel's depth minus its own.
type TapPairs struct {
	Distance, SquaredDistance [MaxTapLines]float32 // from the texel to either tap
	// ConcavityBias is subtracted from the pair's concavity. The result is 0 unless the sum of the
	// heights exceeds MinHeightSum.
	ConcavityBias, MinHeightSum [MaxTapLines]float32
	// InverseRange is the reciprocal of the height difference at which the pair's weight falls to 0.
	InverseRange [MaxTapLines]float32
}

// OcclusionFilter holds the parameters of the kernels that compute an occlusion map. Its lengths
// are in the unit of depths.
type OcclusionFilter struct {
	// Offset is from a texel to an inner tap of each line, in words. The outer taps are twice as far.
	Offset       [MaxTapLines]int32
	Inner, Outer TapPairs
	LineCount    int32
	// A line's step height is the inner pair's height sum, minus StepStrictness times its difference
	// from the outer pair's, minus MinStepHeight. The line's step term is that times StepScale, up to
	// MaxStep.
	StepScale                              [MaxTapLines]float32
	StepStrictness, MinStepHeight, MaxStep float32
	// HeightRatio times the height of either tap of a pair is a lower bound of its height difference.
	HeightRatio float32
	// GradientOffset is from a texel to the taps that measure its depth gradient on each axis, in words.
	// The sums are halved where the heights of those taps, times GradientScale, have a length of 1.
	GradientOffset [2]int32
	GradientScale  float32
	// InitialSum and InitialStepSum are the negative values from which the concavities and the step
	// terms are summed. Their total s, in which the second counts only if it is positive, gives the
	// occlusion Limit·s²/(s² + Linear·s + Constant), in units of 1/MaxOcclusion.
	InitialSum, InitialStepSum float32
	Limit, Linear, Constant    float32
	TexelsPerDepth             float32 // the length of the unit of depths, in texels
}

// An OcclusionView locates fragments in an occlusion map.
type OcclusionView struct {
	// A fragment's pixel coordinates and depth, times Scale plus Offset, are its texel coordinates
	// and its depth in the map. Texel centers have integer coordinates.
	Scale, Offset [3]float32
	// Max holds the upper bounds of the texel coordinates. The map extends one row and three words
	// beyond the texel that contains them.
	Max            [2]float32
	Stride         int32   // the length of a row, in words
	TexelsPerDepth float32 // as in OcclusionFilter
	// CreviceOcclusion is the occlusion, from 0 to 1, of a fragment just behind all texels around it.
	CreviceOcclusion float32
}
