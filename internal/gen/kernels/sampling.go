package kernels

import (
	"strconv"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A sampling is the sample count that a kernel is specialized for.
type sampling int

const (
	multiSample  sampling = 0 // any count above one
	singleSample sampling = 1
)

// commonSamplings includes four, the most common count, for which loops are unrolled.
var commonSamplings = []sampling{singleSample, 4, multiSample}

// deferredSamplings are for opaque meshes, which are also often drawn with eight samples.
var deferredSamplings = []sampling{singleSample, 4, 8, multiSample}

// genericSamplings are for kernels that gain too little from unrolling.
var genericSamplings = []sampling{singleSample, multiSample}

// specializeForSamplings returns one variant of a kernel for each sample count in all.
func specializeForSamplings(all []sampling, newKernel func(s sampling) Kernel) (kernels []Kernel) {
	for _, s := range all {
		k := newKernel(s)
		if s == multiSample {
			k.Name, k.Doc = k.Name+"Multi", "is "+k.Name+" for more than one sample."
		} else if s != singleSample {
			n := strconv.Itoa(int(s))
			k.Name, k.Doc = k.Name+n, "is "+k.Name+" for "+n+" samples."
		}
		kernels = append(kernels, k)
	}
	return kernels
}

// forEachSampleIndex runs body for each sample index.
func (s sampling) forEachSampleIndex(body func(sample Scalar)) {
	if s == multiSample {
		ForRange(Num(0), AddrOf(&tile.Pattern.Count).Scalar(), 1, body)
		return
	}
	for i := range int(s) {
		body(Num(i))
	}
}

// forEachSampleIndexReversed is forEachSampleIndex, from the last sample to the first.
func (s sampling) forEachSampleIndexReversed(body func(sample Scalar)) {
	s.forEachSampleIndex(func(i Scalar) {
		if s == multiSample {
			body(AddrOf(&tile.Pattern.Count).Scalar().AddConst(-1).Sub(i))
		} else {
			body(Num(int(s) - 1 - i.ConstValue()))
		}
	})
}

// computeBlockOffset returns the index of a block's first sample in a layout.Plane.
func (s sampling) computeBlockOffset(block Scalar) Scalar {
	if s == multiSample {
		return computeBlockStart(block, AddrOf(&tile.Pattern.Shift).Scalar())
	}
	return block.MulConst(layout.Lanes * int(s))
}

// A planeIndex is the index of one vector in a layout.Plane, as the sum of two terms. A constant
// second term is folded into the address displacement.
type planeIndex [2]Scalar

// getAddressIn returns the address of the vector in plane.
func (c planeIndex) getAddressIn(plane Address) Address { return plane.Word(c[0]).Word(c[1]) }

// forEachCoveredSample runs body for each sample of the vector at lane of an entry, with the lanes
// in which that sample is covered. pixels is the lanes in which any sample is covered.
func (s sampling) forEachCoveredSample(list *layout.Coverage, entry, start, lane Scalar, pixels Mask,
	body func(sample Scalar, index planeIndex, m Mask),
) {
	if s == singleSample {
		body(Num(0), planeIndex{start, lane}, pixels)
		return
	}
	s.forEachSampleIndex(func(sample Scalar) {
		m := RowAddr(list.Mask[:], sample).Word(entry).LoadLaneMask(lane)
		SkipIfInactive(m, func() { body(sample, planeIndex{start, sample.MulConst(layout.Lanes).Add(lane)}, m) })
	})
}
