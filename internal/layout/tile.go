package layout

const (
	// SlotCount is the capacity of a Table in triangles. A tile with more is drawn in several
	// passes, and may shade pixels that a later pass occludes.
	SlotCount = 2048
	// CoverageThreshold is the length at which a Coverage is flushed. Longer lists need fewer
	// calls, but exceed the L1 cache.
	CoverageThreshold = 256
	// FragmentThreshold is the length at which Fragments is flushed. One more row of blocks still
	// fits in BatchSize.
	FragmentThreshold = BatchSize - BlocksPerRow*Lanes + 1
	// BandThreshold is the length at which the scanline rasterizer's Bands is flushed.
	BandThreshold = 128
	// BoxThreshold flushes Bands earlier, once its triangles' bounding boxes total this many
	// blocks.
	BoxThreshold = 1536

	// A list exceeds its threshold by at most one triangle, or one row of blocks.
	maxCoverage  = BoxThreshold + TileBlocks + Lanes
	maxBands     = BandThreshold + BlocksPerRow + Lanes
	maxFragments = BatchSize + BlocksPerRow*Lanes*(MaxSamples-1) + 5*Lanes
)

// A Table holds the triangles of a tile, one per slot, in draw order. Positions are relative to the
// tile's corner.
type Table struct {
	Ref [SlotCount + Lanes]Ref
	// Box is the range of blocks that may be covered.
	Box [SlotCount + Lanes]BlockBox
	// The center of the pixel at offset (x, y) from the tile's center pixel is inside the triangle
	// if E[k] + A[k]*x + B[k]*y >= 0 for each edge k. Byte k of Remainder is the fraction of E[k]
	// in sixteenths. Edge 0 joins the top and bottom corners. Edge 1 is the upper and edge 2 the
	// lower of the other two, which meet at y = MiddleY[0].
	//
	// A slot may instead hold a quad, which is a parallelogram. Its edge 0 then ends at y =
	// MiddleY[1], and edge 3 continues to the bottom corner. Only the kernels for quads access these.
	// In a triangle that they set up, edge 3 repeats edge 0.
	A, B, E   [4][SlotCount + Lanes]int32
	Remainder [SlotCount + Lanes]int32
	MiddleY   [2][SlotCount + Lanes]int32
	// The depth at (x, y) is Z + ZX*(x-OriginX) + ZY*(y-OriginY), clamped to [ZMin, ZMax].
	OriginX, OriginY, Z, ZX, ZY, ZMin, ZMax [SlotCount + Lanes]float32
	// Color is the color of a triangle with a uniform color.
	Color [SlotCount + Lanes]uint32
}

// A Summary describes the triangles last added to the Table.
type Summary struct {
	Footprint        Footprint
	HasDepthGradient Flag    // at least one triangle has a non-constant depth
	OccluderDepth    float32 // the minimum ZMax of the triangles that cover the entire tile
}

// A Coverage lists blocks, each with the mask of the samples that one triangle covers in it.
type Coverage struct {
	Slot, Block [maxCoverage]int32
	Any, All    [maxCoverage]BlockMask // the pixels with any, and with every, sample set
	Mask        [MaxSamples][maxCoverage]BlockMask

	Len           int32
	TriangleCount int32 // an upper bound on the number of triangles in Tile.Covered
	_             [Lanes - 2]int32
}

// PassedMasks holds the samples that pass the early depth test, for as many consecutive entries of
// a Coverage as fill a batch.
type PassedMasks struct {
	Any  [BatchSize/Lanes + Lanes]BlockMask
	Mask [MaxSamples][BatchSize/Lanes + Lanes]BlockMask
}

// Bands lists rows of blocks of triangles, for the scanline rasterizer.
type Bands struct {
	Slot, Blocks [maxBands]int32
	First        [maxBands]int32 // the band's index<<8 | its first block
	// Left and Right are the spans of the band's four rows, a byte each.
	Left, Right [MaxSamples][maxBands]int32
}

// A Class selects how a shaded fragment is merged.
type Class int32

// The classes.
const (
	Dropped Class = iota
	Blended
	Opaque
)

// Fragments is the densely packed list of the pixels of Tile.Shaded. The tile stage sets ID and
// Position, and the shading stage sets Class and Color.
type Fragments struct {
	ID       [maxFragments]SampleID
	Position [maxFragments]XY // the shading position in the tile, in subpixels
	Class    [maxFragments]Class
	Color    [2][maxFragments]uint32 // as in Colors

	Len int32
	// AnyOpaque may be clear only if no fragment is Opaque and every Dropped fragment has the color
	// zero.
	AnyOpaque Flag
	_         [Lanes - 2]int32
}

// A BlendMode selects how a Blended fragment is combined with the destination. A layer stores it in
// the low bits of its ID, so each mode except BlendOver is a single bit.
type BlendMode int32

// These modes compute source + destination*factor. The comment on each gives its factor.
const (
	BlendOver    BlendMode = iota // 1 - alpha
	BlendAdd                      // 1
	BlendReplace                  // 0
)

// These modes multiply the channels of the source by those of the destination.
const (
	BlendMultiply BlendMode = 4 << iota
	BlendScreen

	ProductBlends = BlendMultiply | BlendScreen
)

// A Pass holds the depth and blend state with which a group of triangles is merged into the tile.
type Pass struct {
	DepthTestLimit   float32 // the upper bound on a tested depth: +Inf, or -Inf to disable the test
	IDFlags          int32   // zero or NoDepthWritten, ORed into the IDs of opaque fragments
	Blend            BlendMode
	Layered          Flag // Blended fragments are stored in layers, to be sorted
	FlushesLayers    Flag // a fragment first composites the layers under it
	HasPolygonOffset Flag // the triangles are lines or points, whose depths come from Tile.PolygonOffset
	HasDepthGradient Flag // as in Summary
	Unordered        Flag // depth ties are resolved by Tile.DepthOwner
	NeedsIDs         Flag // a later kernel reads the IDs of opaque fragments
}

// A layer holds at most one translucent fragment for each lane of one vector of the tile. It
// consists of the following vectors, in order. An empty lane has depth +Inf and ID zero, and so is
// never visible.
const (
	LayerLink = iota // its first word is the offset of the previous layer, or zero
	LayerDepth
	LayerID
	LayerColor // one vector for each word of a color
)

// A DepthRounding bounds the difference between two evaluations of the same stored depth z, by
// Relative*|z| + Absolute.
type DepthRounding struct{ Relative, Absolute float32 }

// PolygonOffset marks the samples at which lines and points are coplanar with a face. One whose
// depth is at most Limit is coplanar, and uses Depth, which is just in front of the face.
type PolygonOffset struct{ Limit, Depth Plane[float32] }

// A Pattern describes the samples of a pixel.
type Pattern struct {
	X, Y     [MaxSamples][Lanes]float32 // the position of each sample of each pixel, relative to its block's corner
	Position [MaxSamples]XY             // the position of each sample, relative to its pixel's corner
	DX, DY   [MaxSamples]int32          // the offset from the pixel's center, in 1/16 pixel
	Count    int32
	Shift    int32 // log2(Count)
	Radius   Fixed // the maximum distance of a sample from the center on either axis
	_        [Lanes - 3]int32
}

// A Scissor is the pixels of a tile that may be drawn.
type Scissor struct {
	Columns, Rows [BlocksPerRow]BlockMask // the mask of each column and each row of blocks
	Rect          Rect
	Left, Right   float32 // as in Rect
}

// InverseAlphaTable holds a factor for each alpha, in both halves of a word. For any channel value
// x, x*factor/2¹⁵ rounds to the same integer as x*(255-alpha)/255.
type InverseAlphaTable [256]int32

// Init fills f. One of the two integers adjacent to the exact factor always rounds correctly.
func (f *InverseAlphaTable) Init() {
	for alpha := range f {
		inverseAlpha := int32(255 - alpha)
		factor := min(inverseAlpha<<15/255, 1<<15-1)
		for x := range int32(256) {
			if (x*factor+1<<14)>>15 != (x*inverseAlpha+127)/255 {
				factor++
				break
			}
		}
		f[alpha] = factor * UnitXY
	}
}

// Tile is the working memory of the tile stage.
type Tile struct {
	Spill   Spill
	Pending [MaxSamples][Lanes]int32 // a value for each sample of one vector or block
	// BlockX and BlockY are the corner of each block, in subpixels.
	BlockX, BlockY [TileBlocks]float32
	BlockPosition  [TileBlocks]XY // the same corner, packed as an XY

	InverseAlpha InverseAlphaTable

	WorkItems       [2][maxCoverage]int32 // scratch lists, valid during one kernel call
	Bands           Bands
	Covered, Shaded Coverage
	Passed          PassedMasks
	Fragments       Fragments
	Table           Table

	Color Colors
	// Depth is used where no DepthBuffer holds the tile's depths.
	Depth, VisibleDepth Plane[float32]
	ID                  Plane[SampleID]
	// DepthOwner is the Ref that wrote each depth, while primitives are drawn out of order.
	DepthOwner    Plane[uint32]
	TopLayer      Plane[int32] // the offset of each vector's newest layer, or zero
	PolygonOffset PolygonOffset

	Pattern     Pattern
	Scissor     Scissor
	Summary     Summary
	Origin      [2]Fixed          // the tile's corner, relative to the target's origin
	Supersample int32             // all ones to shade every sample, or zero
	SampleIndex [MaxSamples]int32 // each sample's index, ANDed with Supersample
	Serial      int32             // the serial number of slot 0
	FirstID     SampleID          // smaller IDs are stale values from earlier tiles
	BlendModes  BlendMode         // the union of the modes that a layer may have
	LayerEnd    int32             // the first free word of the layers
}
