package surface

import (
	"math"

	"github.com/raster/raster/internal/layout"
)

// A Pick identifies the primitive that is visible at a pixel, if any.
type Pick uint32

// NoPick is the Pick of a pixel at which no primitive is visible.
const NoPick Pick = 0

// PickOf returns the Pick of a primitive.
func PickOf(r layout.Ref) Pick { return Pick(r + 1) }

// Ref is the inverse of PickOf.
func (p Pick) Ref() layout.Ref { return layout.Ref(p - 1) }

// storePicks resolves each pixel to the pick of its nearest sample that is not NoPick, and stores
// it in the target. The picks also remain at the start of colors[0], one for each pixel.
func (v *TileView) storePicks(colors *layout.Colors, depths []float32) {
	if samples := v.target.Samples; samples > 1 {
		// In ascending order of blocks, a result overwrites only samples that have been resolved.
		for y := v.loaded.Top; y < v.loaded.Bottom; y++ {
			for block := int(y*layout.BlocksPerRow + v.loaded.Left); block < int(y*layout.BlocksPerRow+v.loaded.Right); block++ {
				for lane := range layout.Lanes {
					colors[0][block*layout.Lanes+lane] = uint32(findNearestPick(colors, depths, block*layout.Lanes*samples+lane, samples))
				}
			}
		}
	}
	stride := v.target.Bounds.Dx()
	v.storeWords(sliceTileBytes(v, v.target.Picks, stride), 4*stride, colors[0][:], v.loaded)
}

// findNearestPick resolves the pixel whose first sample has the index first.
func findNearestPick(colors *layout.Colors, depths []float32, first, samples int) Pick {
	best, minDepth := NoPick, Infinity
	for i := first; i < first+samples*layout.Lanes; i += layout.Lanes {
		pick, depth := Pick(colors[0][i]), depths[i]
		if fragmentDepth := math.Float32frombits(colors[1][i]); fragmentDepth < depth {
			depth = fragmentDepth
		}
		if pick != NoPick && (best == NoPick || depth < minDepth) {
			best, minDepth = pick, depth
		}
	}
	return best
}
