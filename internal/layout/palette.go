package layout

// CellBits is the number of high bits per channel that select the PaletteCell of an opaque color.
const CellBits = 5

// A CandidateList packs the start offset of a list of palette entries with its length, which is in
// the low CandidateCountBits. Zero means that the list has not been built.
type CandidateList uint32

// CandidateCountBits is the bit width of a CandidateList's length.
const CandidateCountBits = 9

// MakeCandidateList packs a start offset and a length.
func MakeCandidateList(start, length int) CandidateList {
	return CandidateList(start<<CandidateCountBits | length)
}

// Start returns the offset of the first entry.
func (s CandidateList) Start() int { return int(s >> CandidateCountBits) }

// Len returns the number of entries.
func (s CandidateList) Len() int { return int(s & (1<<CandidateCountBits - 1)) }

// A PaletteCell holds the candidates for the palette entry nearest to any color in one cell of the
// RGB cube.
type PaletteCell struct {
	List CandidateList
	// First holds the first four candidates, one per byte. The last is repeated if there are fewer.
	First uint32
}

// Palette holds the tables for the search of the nearest palette entry.
type Palette struct {
	Entries [256][4]uint32                   // with 16-bit channels
	Cells   [1<<(3*CellBits) + 1]PaletteCell // the last cell is padding for Fetch
}

// A Match is the palette index of a pixel, or one of the negative constants below.
type Match int32

// The Match values that are not palette indices.
const (
	Unchanged  Match = -1 - iota
	Unresolved       // the color is translucent, or its cell has no candidates or more than four
)

// Matching is the working memory of the kernel that maps a row of pixels to palette indices.
type Matching struct {
	Spill   Spill
	Cell    [TileSize]uint32 // the word offset of each pixel's cell
	Entry   [4][Lanes]uint32 // the word offsets of the First candidates of one vector
	Matches [TileSize]Match
}
