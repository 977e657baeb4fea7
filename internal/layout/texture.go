package layout

// StripWidth is the width in texels of the strips that a texture is stored in.
const StripWidth = 4

// Levels locates the mipmap levels in a texture's texel array.
type Levels struct {
	Start       [16]uint32 // the word offset of each level
	MaxOffset   uint32     // the greatest offset at which eight words can be read
	PlaneStride int32      // the distance in words from the first to the second word of a wide texel
}

// Axis describes one dimension of a texture.
type Axis struct {
	Size   int32   // of level 0, in texels
	Period float32 // 1 to repeat, 2 to mirror, 0 to clamp
	Margin float32 // the minimum distance of a filter's center from an edge, in 1/256 texel
}

// Texels locates the four texels that each fragment of a batch filters.
type Texels struct {
	Index    [BatchSize + Lanes]uint32
	Position [2][BatchSize + Lanes]uint32 // along u and v, in 1/256 texel
}

// Footprints holds the anisotropic filter taps of each fragment of a batch.
type Footprints struct {
	First, Step [2]Row    // the u and v of the first tap, and the step between taps
	TapCount    Row       // per fragment
	Color       ColorRows // the color sampled at the current tap
}

// Filtering is the working memory of the texture stage.
type Filtering struct {
	Spill Spill
	LOD   [BatchSize + Lanes]int32 // the level of detail, in 1/256 level
	Texel [2]Texels                // for each of two adjacent levels

	// Tap and Footprint are for filters that are composed of several basic lookups.
	Tap       Coordinates
	Footprint Footprints

	Levels Levels
	Axis   [2]Axis
	// MaxStepSquared is the squared width of a texel of the last level in use, in 1/256 texel of level 0.
	MaxStepSquared float32
	Aspect         float32 // the height divided by the width
	SquaredWidth   float32 // of level 0, in units of 1/256 texel
}
