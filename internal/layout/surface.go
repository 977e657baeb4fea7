package layout

// StageStride is the length in bytes of a row of Transfer.Read and Transfer.Write.
const StageStride = 4 * TileSize

// StagedRows holds one plane of rows for each word of a color, each with one vector of padding.
type StagedRows [2][TileSize*StageStride + 4*Lanes]byte

// Transfer is the working memory of the surface stage, which copies a tile's colors from and to an
// image.
type Transfer struct {
	Spill      Spill
	Pixels     [2][TilePixels + Lanes]uint32 // one color for each pixel, block by block
	EdgePixels [TileBlocks]BlockMask         // the pixels whose samples differ
	// Read and Write are the input and output staging buffers for an image that the kernels cannot
	// access directly.
	Read, Write StagedRows
}

// A DistanceMap converts stored depths to distances from the eye. At the pixel (x, y), the distance
// along the camera's axis is Scale*z + offset in a parallel view, and Scale/(offset - z) in a
// perspective one, where offset is Offset + OffsetPerX*x + OffsetPerY*y.
type DistanceMap struct {
	Scale, Offset, OffsetPerX, OffsetPerY float32
	IsPerspective                         Flag
	// If IsRadial is set, a perspective distance is then multiplied by the length of the pixel's
	// ray, whose square is (x - RayX - RayXPerY*y)² + RayScaleY*(y - RayY)² + RayMin in the units of Scale.
	IsRadial                     Flag
	RayScaleY                    float32
	RayX, RayXPerY, RayY, RayMin float32
}

// NaNBits is the bit pattern of the NaN that marks a pixel without a value.
const NaNBits = 0x7fc00000
