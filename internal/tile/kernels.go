package tile

import (
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A kernelSet holds the kernel variants for one sample count.
type kernelSet struct {
	computeCoverage      func(mem *layout.Tile, from, to, scanlineThreshold int) int
	computeQuadCoverage  func(mem *layout.Tile, from, to, scanlineThreshold int) int
	writeDepth           func(mem *layout.Tile, depth []float32, pass layout.Pass)
	writeDepthUnordered  func(mem *layout.Tile, depth []float32, pass layout.Pass)
	collect              func(mem *layout.Tile, blocks layout.Rect, from, to int) int
	scatter              func(mem *layout.Tile, plane int)
	earlyDepthTest       func(mem *layout.Tile, depth []float32, pass layout.Pass, from int) int
	mergeFlat            mergeKernel
	merge                [2]mergeKernel // indexed by WordsPerSample - 1
	findNearestLine      func(mem *layout.Tile, radius float32)
	computePolygonOffset func(mem *layout.Tile, rounding layout.DepthRounding, flatScale float32) bool
}

type mergeKernel func(mem *layout.Tile, depth, written []float32, layers []int32, pass layout.Pass)

var (
	singleSampleKernels = kernelSet{
		computeCoverage:      kernel.ComputeCoverage,
		computeQuadCoverage:  kernel.ComputeQuadCoverage,
		writeDepth:           kernel.WriteDepth,
		writeDepthUnordered:  kernel.WriteDepthUnordered,
		collect:              kernel.CollectFragments,
		scatter:              kernel.ScatterColors,
		earlyDepthTest:       kernel.EarlyDepthTest,
		mergeFlat:            kernel.MergeFlat,
		merge:                [2]mergeKernel{kernel.MergeFragments, kernel.MergeFragments16Bit},
		findNearestLine:      kernel.FindNearestLine,
		computePolygonOffset: kernel.ComputePolygonOffset,
	}
	multisampleKernels = kernelSet{
		computeCoverage:      kernel.ComputeCoverageMulti,
		computeQuadCoverage:  kernel.ComputeQuadCoverageMulti,
		writeDepth:           kernel.WriteDepthMulti,
		writeDepthUnordered:  kernel.WriteDepthUnorderedMulti,
		collect:              kernel.CollectFragmentsMulti,
		scatter:              kernel.ScatterColorsMulti,
		earlyDepthTest:       kernel.EarlyDepthTestMulti,
		mergeFlat:            kernel.MergeFlatMulti,
		merge:                [2]mergeKernel{kernel.MergeFragmentsMulti, kernel.MergeFragments16BitMulti},
		findNearestLine:      kernel.FindNearestLineMulti,
		computePolygonOffset: kernel.ComputePolygonOffsetMulti,
	}
	fourSampleKernels = func() kernelSet {
		k := multisampleKernels
		k.writeDepth, k.collect, k.scatter, k.mergeFlat = kernel.WriteDepth4, kernel.CollectFragments4, kernel.ScatterColors4, kernel.MergeFlat4
		k.writeDepthUnordered, k.earlyDepthTest, k.merge[0] = kernel.WriteDepthUnordered4, kernel.EarlyDepthTest4, kernel.MergeFragments4
		return k
	}()
	eightSampleKernels = func() kernelSet {
		k := multisampleKernels
		k.writeDepth, k.collect, k.scatter = kernel.WriteDepth8, kernel.CollectFragments8, kernel.ScatterColors8
		return k
	}()
)

func selectKernels(samples int) *kernelSet {
	switch samples {
	case 1:
		return &singleSampleKernels
	case 4:
		return &fourSampleKernels
	case 8:
		return &eightSampleKernels
	}
	return &multisampleKernels
}
