package layout

const (
	// BatchSize is the maximum number of fragments that are shaded per kernel call. The fixed
	// overhead of a call costs more in small batches than cache misses do in large ones.
	BatchSize = 1024
	// CustomBatchSize is the maximum number of fragments that are passed to a user-defined shader.
	CustomBatchSize = 256
)

// A Row is one value for each fragment of a batch.
type Row = [BatchSize + Lanes]float32

// ColorRows are red, green, blue and alpha from 0 to 1, premultiplied.
type ColorRows = [4]Row

// FixedOne is the value 1 in a fixed-point color, whose channels have 16 bits and are 128 times
// the 8-bit value. Such colors occupy the first two rows of a ColorRows, as integers: red and blue
// in the low and high halves of the first, and green and alpha in those of the second.
const FixedOne = 255 * 128

// Coordinates holds the texture coordinates of a batch.
type Coordinates struct {
	UV         [2]Row
	Derivative [2][2]Row // the derivatives of u and v, along x and y
	Range      [2][2]Row // the minimum and maximum u and v of the face, minus UV
	// SquaredStep is the squared length of the longer of the UV derivatives along x and y. It
	// replaces Derivative if HasSquaredStep is set, and suffices for a square texture.
	SquaredStep Row

	HasSquaredStep Flag
	_              [Lanes - 1]int32
}

// Attributes is a set of the values that are interpolated across a triangle.
type Attributes int32

// The attributes.
const (
	Weights Attributes = 1 << iota
	VertexColor
	UV
	Normal
	Position
	UVRange
	UVDerivative
	UVStep // Coordinates.SquaredStep, which UVDerivative overrides
	// FloatColors is not interpolated. It marks a shader that does not support FixedColors.
	FloatColors
	// FixedColors selects fixed point for all colors of a batch, including VertexColor.
	FixedColors

	AllUV = UV | UVRange | UVDerivative | UVStep // the attributes in Coordinates
)

// These flags mark additional values that vary across at least one triangle. When one is clear, the
// kernels compute the same result with less work.
const (
	VaryingColor Attributes = FixedColors << (1 + iota)
	Perspective             // w varies

	AllVarying = VaryingColor | Perspective
)

// AttributeSetup holds the parameters of attribute plane setup.
type AttributeSetup struct {
	Requested  Attributes
	Origin     [2]Fixed // as in Tile
	IsMirrored Flag     // the object's model matrix has a negative determinant
	// The index of the vertex at a word offset is offset>>StrideShift * StrideInverse, modulo 2³².
	StrideShift, StrideInverse uint32
}

// Interpolation selects the attribute rows to compute.
type Interpolation struct {
	Requested Attributes
	Serial    int32 // as in Tile
}

// ColorTraits summarizes the vertex colors of a set of triangles.
type ColorTraits int32

// The bits of ColorTraits.
const (
	AnyTranslucent  ColorTraits = 1 << iota // a vertex has an alpha below 255
	AnyVaryingColor                         // a triangle has more than one color
	AnyOpaque                               // a triangle's first corner has an alpha of 255
)

// ObjectTransform holds an object's transform from model space to world space.
type ObjectTransform struct {
	Model        [16]float32
	NormalMatrix [9]float32
	// If triangles are TwoSided, the normals of a back face are reversed.
	TwoSided, BackIsClockwise Flag
}

// Packing holds the parameters of the conversion of shaded colors to Fragments.
type Packing struct {
	Is16Bit  Flag // channels have 16 bits
	Classify Flag // Fragments.Class is required; if clear, all fragments are known to be Opaque
	// LazyClasses allows Fragments.Class to be left unset if no fragment is Opaque.
	LazyClasses Flag
	HasDiscards Flag // Shading.Discard marks at least one fragment
	ForceOpaque Flag // colors are unpremultiplied, and alpha is set to 1
	// A fragment is Dropped if its alpha is below MinAlpha, or all its channels are below
	// MinChannel. Otherwise it is Opaque if its alpha is at least OpaqueAlpha.
	MinAlpha, MinChannel, OpaqueAlpha float32
}

// A FetchOrder partitions the vectors of a batch by how they read the records of their triangles.
// A divergent vector has several triangles, and a uniform one has a single triangle, whose record is
// broadcast. A uniform pair is two adjacent vectors that share those broadcasts.
type FetchOrder struct {
	Lists [3][BatchSize/4 + Lanes]int32 // the first fragments of the divergent vectors, uniform vectors and pairs
	// EqualLanes has, for each two vectors, a bit for each lane that has the triangle of a first lane:
	// within the first vector, within the second, and in the second compared with the first.
	EqualLanes [3][BatchSize/8 + Lanes]int32
	Len        [Lanes]int32 // of each list
}

// Shading is the working memory of the shading stage.
type Shading struct {
	Spill Spill
	Index [BatchSize + Lanes]uint32 // the word offset of each fragment's record, in divergent vectors
	Order FetchOrder
	// CornerOffset is the word offset in a custom attribute of each corner of a fragment's triangle.
	CornerOffset [3][BatchSize + Lanes]int32

	Color            ColorRows
	Weight           [3]Row
	Coordinates      Coordinates
	Normal, Position [3]Row
	Discard          [BatchSize + Lanes]int32 // all ones for a fragment that the shader discarded

	// CornerColor holds the vertex colors of the triangles of a Screen.
	CornerColor [3][ChunkSize + Lanes]uint32
	// FrontFacing is 1 for a front-facing triangle of the Table, and 0 otherwise.
	FrontFacing [SlotCount + Lanes]int32
	// Record holds the attribute planes of each triangle, laid out for Fetch by slot.
	Record [7][SlotCount + Lanes + 2][8]int32

	Transform     ObjectTransform
	DefaultNormal [3]float32 // replaces a degenerate normal
}

// Eye describes the viewpoint of a tile. The unnormalized direction to the eye from the tile
// position (x, y) is Direction[0]*(x+Corner[0]) + Direction[1]*(y+Corner[1]) + Direction[2].
type Eye struct {
	Direction [3][3]float32
	Corner    [2]Fixed
}

// Light describes one light on a Phong surface.
type Light struct {
	Direction         [3]float32
	Headlight         Flag // use the direction to the eye instead of Direction
	Diffuse, Specular [3]float32
	Ambient           float32
	Shininess         float32 // zero disables the highlight
	UseSquaring       Flag    // squaring (n·h)² SquaringCount times yields (n·h)^Shininess
	SquaringCount     int32
	HighlightCutoff   float32 // the (n·h)² below which the highlight is invisible
	// IsSingleDefault is set for the only light of a Phong whose highlight takes
	// DefaultSquaringCount squarings.
	IsSingleDefault Flag
}

// DefaultSquaringCount is the SquaringCount of the default shininess, 32.
const DefaultSquaringCount = 4

// Lighting is the working memory of the Phong kernel.
type Lighting struct {
	Spill              Spill
	Sum                [3]Row // accumulates the contributions of the lights
	Diffuse, Highlight Row

	Eye   Eye
	Light Light
}
