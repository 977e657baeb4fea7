// Package layout defines the memory that the kernels share with the Go code that calls them. Each
// pipeline stage has its own struct of working memory, in its own file.
//
// No field is a pointer or an int, so the offsets that internal/gen compiles into the kernels are
// valid on every architecture. In each struct the arrays come first, and their sizes are multiples
// of a cache line. Run go generate after any change here.
package layout

const (
	// Lanes is the lane count of the widest vector, and the pixel count of a 4×4 block. An array
	// that kernels iterate over ends with one vector of padding, which also maps arrays that are
	// accessed together to different cache sets.
	Lanes = 16

	// TileShift is log2 of TileSize.
	TileShift = 6
	// TileSize is the width and height of a tile in pixels.
	TileSize = 1 << TileShift
	// TilePixels is the number of pixels in a tile.
	TilePixels = TileSize * TileSize
	// BlocksPerRow is the width and height of a tile in blocks.
	BlocksPerRow = TileSize / 4
	// TileBlocks is the number of blocks in a tile.
	TileBlocks = BlocksPerRow * BlocksPerRow
	// MaxSamples is the maximum sample count per pixel.
	MaxSamples = 16
)

// Spill is the spill area for values that do not fit in registers. It is the first field of each
// stage's working memory.
type Spill [128][Lanes]int32

// A Flag is a bool stored as a 32-bit word, so that kernels can read it.
type Flag int32

// MakeFlag converts a bool to a Flag.
func MakeFlag(value bool) Flag {
	if value {
		return 1
	}
	return 0
}

// A Plane holds one word for each sample of a tile, ordered by block, then by sample, then by
// pixel.
type Plane[T ~int32 | ~uint32 | ~float32] [TilePixels*MaxSamples + 5*Lanes]T

// ComputeSampleIndex returns the index in a Plane of the first sample of the tile's pixel (x, y). The
// other samples follow with a stride of Lanes.
func ComputeSampleIndex(x, y, samples int) int {
	block, pixel := y>>2*BlocksPerRow+x>>2, y&3*4+x&3
	return block*samples*Lanes + pixel
}

// Colors holds a color for each sample of a tile. With 8-bit channels a color is
// one word, red lowest. With 16-bit ones it is two, in separate planes: red and
// green, then blue and alpha.
type Colors = [2]Plane[uint32]
