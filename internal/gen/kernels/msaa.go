package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// In these kernels, shift is log2 of the sample count. samples is laid out as a layout.Plane, and
// pixels as a layout.Plane with one sample.

func listMultisampleKernels() []Kernel {
	return []Kernel{{
		Name: "FillDepth",
		Doc:  "sets every sample of plane within blocks to +Inf.",
		Body: func() { fillPlane(DeclareSliceParam[float32]("plane", ReadWrite), FloatInf().AsInts()) },
	}, {
		Name: "FillZero",
		Doc:  "sets every sample of plane within blocks to zero.",
		Body: func() { fillPlane(DeclareSliceParam[uint32]("plane", ReadWrite), Int(0)) },
	}, {
		Name: "InvalidateEdgePixels",
		Doc:  "removes from EdgePixels the pixels within blocks that differ between current and previous.",
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			current, previous := DeclareSliceParam[uint32]("current", ReadOnly), DeclareSliceParam[uint32]("previous", ReadOnly)
			forEachEdgeBlock(DeclareStructParam[layout.Rect]("blocks"), func(block, edgeMask Scalar) {
				pixel := block.MulConst(layout.Lanes)
				same := PackBlockMask(func(lane Scalar) Mask {
					return current.Word(pixel).Word(lane).Ints().Equal(previous.Word(pixel).Word(lane).Ints())
				})
				edgeMask.And(same).Store(AddrOf(&transfer.EdgePixels).Word(block))
			})
		},
	}, {
		Name: "BroadcastSamples",
		Doc:  "sets each sample within blocks to the color of its pixel.",
		Body: func() {
			samples, pixels := DeclareSliceParam[uint32]("samples", ReadWrite), DeclareSliceParam[uint32]("pixels", ReadOnly)
			blocks, shift := declareBlockParams()
			specializeForFourSamples(shift, func(s sampling) {
				forEachBlock(blocks, func(block Scalar) {
					forEachSubvectorRolled(func(lane Scalar) {
						word := pixels.Word(block.MulConst(layout.Lanes)).Word(lane).Ints()
						s.forEachSampleIn(samples, block, lane, shift, word.Store)
					})
				})
			})
		},
	}, {
		Name: "SaveEdgePixels",
		Doc: `copies the samples and the pixels of the blocks that have a pixel in EdgePixels to
saved and resolved, which must be aligned to a cache line.`,
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			saved, samples := DeclareSliceParam[uint32]("saved", ReadWrite), DeclareSliceParam[uint32]("samples", ReadOnly)
			resolved, pixels := DeclareSliceParam[uint32]("resolved", ReadWrite), DeclareSliceParam[uint32]("pixels", ReadOnly)
			blocks, shift := declareBlockParams()
			forEachEdgeBlock(blocks, func(block, _ Scalar) {
				copyBlock := func(dst, src Address, word Scalar) {
					forEachSubvectorRolled(func(lane Scalar) { src.Word(word).Word(lane).Ints().Stream(dst.Word(word).Word(lane)) })
				}
				forEachSampleOf(block, Num(0), shift, func(word Scalar) { copyBlock(saved, samples, word) })
				copyBlock(resolved, pixels, block.MulConst(layout.Lanes))
			})
		},
	}, {
		Name: "RestoreEdgePixels",
		Doc:  "copies the samples of the EdgePixels within blocks from saved to samples.",
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			samples, saved := DeclareSliceParam[uint32]("samples", ReadWrite), DeclareSliceParam[uint32]("saved", ReadOnly)
			blocks, shift := declareBlockParams()
			forEachEdgeBlock(blocks, func(block, _ Scalar) {
				ForEachActiveSubvector(AddrOf(&transfer.EdgePixels).Word(block), func(lane Scalar, m Mask) {
					forEachSampleOf(block, lane, shift, func(index Scalar) { saved.Word(index).Ints().StoreMasked(samples.Word(index), m) })
				})
			})
		},
	}, {
		Name: "ResolveSamples",
		Doc: `sets each pixel within blocks to the rounded mean of its samples. It records in
EdgePixels the pixels whose samples differ, and reports whether there are any. is16Bit selects
16-bit channels. With isSecondPlane, it adds to EdgePixels instead of overwriting it.`,
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			pixels, samples := DeclareSliceParam[uint32]("pixels", ReadWrite), DeclareSliceParam[uint32]("samples", ReadOnly)
			blocks, shift := declareBlockParams()
			ReturnBool(resolveSamples(pixels, samples, blocks, shift, DeclareBoolParam("is16Bit").Scalar(), DeclareBoolParam("isSecondPlane").Scalar()))
		},
	}}
}

func declareBlockParams() (blocks *layout.Rect, shift Scalar) {
	return DeclareStructParam[layout.Rect]("blocks"), DeclareIntParam("shift")
}

func fillPlane(plane Address, word Ints) {
	blocks, shift := declareBlockParams()
	forEachBlockRow(blocks, shift, func(from, to Scalar) {
		ForRange(from, to, layout.Lanes, func(index Scalar) {
			ForEachSubvector(func(lane Scalar) { word.Store(plane.Word(index).Word(lane)) })
		})
	})
}

// forEachBlock runs body for each block of r.
func forEachBlock(r *layout.Rect, body func(block Scalar)) {
	ForRange(AddrOf(&r.Top).Scalar(), AddrOf(&r.Bottom).Scalar(), 1, func(y Scalar) {
		row := y.MulConst(layout.BlocksPerRow)
		ForRange(row.Add(AddrOf(&r.Left).Scalar()), row.Add(AddrOf(&r.Right).Scalar()), 1, body)
	})
}

// forEachBlockRow runs body for each row of the blocks r, with its range in a layout.Plane.
func forEachBlockRow(r *layout.Rect, shift Scalar, body func(from, to Scalar)) {
	ForRange(AddrOf(&r.Top).Scalar(), AddrOf(&r.Bottom).Scalar(), 1, func(y Scalar) {
		row := y.MulConst(layout.BlocksPerRow)
		body(computeBlockStart(row.Add(AddrOf(&r.Left).Scalar()), shift), computeBlockStart(row.Add(AddrOf(&r.Right).Scalar()), shift))
	})
}

// computeBlockStart returns the index of a block's first sample in a layout.Plane.
func computeBlockStart(block, shift Scalar) Scalar {
	return block.MulConst(layout.Lanes).ShiftLeft(shift)
}

func forEachEdgeBlock(r *layout.Rect, body func(block, edgeMask Scalar)) {
	forEachBlock(r, func(block Scalar) {
		edgeMask := AddrOf(&transfer.EdgePixels).Word(block).Scalar()
		If(edgeMask.NotZero(), func() { body(block, edgeMask) })
	})
}

func forEachSampleOf(block, lane, shift Scalar, body func(index Scalar)) {
	ForRange(computeBlockStart(block, shift).Add(lane), computeBlockStart(block.AddConst(1), shift), layout.Lanes, body)
}

// specializeForFourSamples emits body for four samples, and for any other count above one.
func specializeForFourSamples(shift Scalar, body func(s sampling)) {
	IfElse(shift.Equal(Num(2)), func() { body(4) }, func() { body(multiSample) })
}

// forEachSampleIn is forEachSampleOf with addresses in plane. It is unrolled if the count is known.
func (s sampling) forEachSampleIn(plane Address, block, lane, shift Scalar, body func(sample Address)) {
	if s == multiSample {
		forEachSampleOf(block, lane, shift, func(index Scalar) { body(plane.Word(index)) })
		return
	}
	first := plane.Word(s.computeBlockOffset(block)).Word(lane)
	s.forEachSampleIndex(func(sample Scalar) { body(first.Word(sample.MulConst(layout.Lanes))) })
}

// A colorAverager computes the rounded mean of colors. It sums the even and the odd channels
// separately, so that each sum has spare bits for carries.
type colorAverager struct{ evenMask, channelBits, shift, half Ints }

// newColorAverager returns the colorAverager of 1<<shift colors. is16Bit is 1 for 16-bit channels, and 0
// otherwise.
func newColorAverager(shift, is16Bit Scalar) colorAverager {
	byBitDepth := func(value8, value16 int) Ints { return is16Bit.MulConst(value16 - value8).AddConst(value8).Broadcast() }
	shiftVector := shift.Broadcast()
	return colorAverager{byBitDepth(0x00ff00ff, 0xffff), byBitDepth(8, 16), shiftVector, byBitDepth(0x10001, 1).ShiftLeft(shiftVector.Sub(Int(1)))}
}

// computeMean returns the mean of the colors that forEach passes to add, and the lanes in which any of
// them differs from first.
func (a colorAverager) computeMean(first Ints, forEach func(add func(word Ints))) (mean Ints, edgeMask Mask) {
	even, odd, differ := a.half.Var(), a.half.Var(), Int(0).Var()
	forEach(func(word Ints) {
		even.Set(even.Add(word.And(a.evenMask)))
		odd.Set(odd.Add(word.ShiftRight(a.channelBits).And(a.evenMask)))
		differ.Set(differ.Or(word.Xor(first)))
	})
	mean = even.ShiftRight(a.shift).And(a.evenMask).Or(odd.ShiftRight(a.shift).And(a.evenMask).ShiftLeft(a.channelBits))
	return mean, differ.Equal(Int(0)).Not()
}

func resolveSamples(pixels, samples Address, blocks *layout.Rect, shift, is16Bit, isSecondPlane Scalar) Cond {
	a, anyEdge := newColorAverager(shift, is16Bit), Num(0).Var()
	specializeForFourSamples(shift, func(s sampling) {
		forEachBlock(blocks, func(block Scalar) {
			edgeMask := AddrOf(&transfer.EdgePixels).Word(block).Scalar().Mul(isSecondPlane).Var()
			forEachSubvectorRolled(func(lane Scalar) {
				mean, differs := a.computeMean(samples.Word(computeBlockStart(block, shift)).Word(lane).Ints(), func(add func(Ints)) {
					s.forEachSampleIn(samples, block, lane, shift, func(sample Address) { add(sample.Ints()) })
				})
				mean.Store(pixels.Word(block.MulConst(layout.Lanes)).Word(lane))
				edgeMask.Set(edgeMask.Or(differs.ToBits().ShiftLeft(lane)))
			})
			edgeMask.Store(AddrOf(&transfer.EdgePixels).Word(block))
			anyEdge.Set(anyEdge.Or(edgeMask))
		})
	})
	return anyEdge.NotZero()
}
