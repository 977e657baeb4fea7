// Package kernels is the source of the library's inner loops, in the language of package vec.
// docs/kernels.md explains how to add one.
package kernels

import (
	"slices"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// These are the prototypes of a worker's working memory. Only the addresses of their fields are
// used, and a kernel can access only those that it declares as parameters.
var (
	geometry  = new(layout.Geometry)
	screen    = new(layout.Screen)
	tile      = new(layout.Tile)
	shading   = new(layout.Shading)
	lighting  = new(layout.Lighting)
	filtering = new(layout.Filtering)
	gathering = new(layout.Gathering)
	transfer  = new(layout.Transfer)
	direct    = new(layout.Direct)
)

// ListKernels lists every kernel, in the order in which a frame uses them.
func ListKernels() []Kernel {
	return slices.Concat(
		listTexelConversionKernels(), listMipmapKernels(),
		listProjectKernels(), listCullKernels(), listStrokeKernels(), listPointKernels(), listSetupKernels(), listAttributeKernels(), listCoverageKernels(), listDepthKernels(), listPolygonOffsetKernels(),
		listFragmentKernels(), listInterpolateKernels(), listTextureKernels(), listFootprintKernels(), listPhongKernels(),
		listInputKernels(), listCustomAttributeKernels(), listStepKernels(), listLookupTableKernels(), listShadowKernels(), listOcclusionKernels(), listColorKernels(), listFixedColorKernels(),
		listMergeKernels(), listOutputKernels(), listLayerKernels(), listMultisampleKernels(), listImageKernels(), listDepthConversionKernels(), listPaletteKernels(), listDirectKernels(), listPrefetchKernels(),
		listPNGKernels(), listJPEGKernels(), listDownsampleKernels(),
	)
}

// isSet is true if the flag f is set.
func isSet(f *layout.Flag) Cond { return AddrOf(f).Scalar().NotZero() }

// isAnySet is true if any of the flags is set. It needs only one branch.
func isAnySet(first *layout.Flag, others ...*layout.Flag) Cond {
	combined := AddrOf(first).Scalar()
	for _, f := range others {
		combined = combined.Or(AddrOf(f).Scalar())
	}
	return combined.NotZero()
}

// broadcastConstant returns a constant of one of package layout's types in every lane.
func broadcastConstant[T ~int32](c T) Ints { return Int(int(c)) }

// hasAnyBit returns the lanes in which x&bits is not zero.
func hasAnyBit[T ~int32](x Ints, bits T) Mask { return Int(0).Less(x.And(broadcastConstant(bits))) }

// maskLanesBelow returns the lanes of the vector at i whose index is below n.
func maskLanesBelow(i, n Scalar) Mask { return EnumerateLanes(i).Less(n.Broadcast()) }

// extractByte returns byte k of a word.
func extractByte(word Ints, k int) Ints {
	if k > 0 {
		word = word.ShiftAllRight(8 * k)
	}
	if k < 3 {
		word = word.And(Int(255))
	}
	return word
}

// joinBytes is the inverse of extractByte.
func joinBytes(b [4]Ints) Ints {
	return b[0].Or(b[1].ShiftAllLeft(8)).Or(b[2].ShiftAllLeft(16)).Or(b[3].ShiftAllLeft(24))
}

// extractHalf returns 16-bit half k of word, where half 0 is the low one.
func extractHalf(word Ints, k int) Ints {
	if k == 1 {
		return word.ShiftAllRight(16)
	}
	return word.And(Int(0xffff))
}

// joinHalves is the inverse of extractHalf. It packs x and y as a layout.XY.
func joinHalves(low, high Ints) Ints { return low.Or(high.ShiftAllLeft(16)) }
