package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listImageKernels() []Kernel {
	return []Kernel{{
		Name: "LoadBlocks",
		Doc: `copies blocks from rows of 4-byte pixels, which start at the corner of blocks, to
one word per pixel. straightAlpha means that rows is not premultiplied.`,
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			copyBlocks(DeclareSliceParam[uint32]("pixels", ReadWrite), DeclareSliceParam[byte]("rows", ReadOnly), loadVector)
		},
	}, {
		Name: "StoreBlocks",
		Doc:  "is the inverse of LoadBlocks. A straight-alpha pixel keeps its bytes if its color is unchanged.",
		Body: func() {
			DeclarePointerParam("transfer", transfer, ReadWrite)
			copyBlocks(DeclareSliceParam[uint32]("pixels", ReadOnly), DeclareSliceParam[byte]("rows", ReadWrite), storeVector)
		},
	}, {
		Name: "ResolveMinDepth",
		Doc: `writes the minimum depth of each pixel, minus bias, to rows, which start at the corner of
blocks and are stride bytes apart. A pixel has 1<<shift samples.`,
		Body: func() {
			depth, rows := DeclareSliceParam[float32]("depth", ReadOnly), DeclareSliceParam[float32]("rows", ReadWrite)
			resolveMinDepth(depth, rows, DeclareStructParam[layout.Rect]("blocks"), DeclareIntParam("stride"), DeclareIntParam("shift"), DeclareFloatParam("bias"))
		},
	}}
}

func resolveMinDepth(depth, rows Address, r *layout.Rect, stride, shift Scalar, bias Floats) {
	storeDepths := func(t blockPair, lane Scalar, _ bool) {
		t.block.Word(lane).Floats().Sub(bias).AsInts().StoreRows(t.rows, t.stride, lane)
	}
	IfElse(shift.NotZero(), func() {
		forEachBlockInRows(r, stride, func(block, offset Scalar) {
			ForEachSubvector(func(lane Scalar) {
				minimum := depth.Word(computeBlockStart(block, shift)).Word(lane).Floats().Var()
				forEachSampleOf(block, lane, shift, func(index Scalar) { minimum.Set(depth.Word(index).Floats().Min(minimum)) })
				minimum.Sub(bias).AsInts().StoreRows(rows.Byte(offset), stride, lane)
			})
		})
	}, func() { forEachBlockPair(depth, rows, r, stride, storeDepths, false) })
}

// forEachBlockInRows runs body for each block of r, with its offset in rows that start at
// the corner of r.
func forEachBlockInRows(r *layout.Rect, stride Scalar, body func(block, offset Scalar)) {
	const blockBytes = 16 // of one row
	ForRange(AddrOf(&r.Top).Scalar(), AddrOf(&r.Bottom).Scalar(), 1, func(y Scalar) {
		row, offset := y.MulConst(layout.BlocksPerRow), y.Sub(AddrOf(&r.Top).Scalar()).Mul(stride).MulConst(4).Var()
		ForRange(row.Add(AddrOf(&r.Left).Scalar()), row.Add(AddrOf(&r.Right).Scalar()), 1, func(block Scalar) {
			body(block, offset)
			offset.Set(offset.AddConst(blockBytes))
		})
	})
}

// A blockPair is the location of one block in both the tiled and the row-major layout.
type blockPair struct {
	block, rows Address
	stride      Scalar
}

// A copyFunc copies the vector at lane of a block from one layout to the other.
type copyFunc func(t blockPair, lane Scalar, straightAlpha bool)

func copyBlocks(pixels, rows Address, copyVector copyFunc) {
	r, stride := DeclareStructParam[layout.Rect]("blocks"), DeclareIntParam("stride")
	newSpecializedLoop := func(straightAlpha bool) func() {
		return func() { forEachBlockPair(pixels, rows, r, stride, copyVector, straightAlpha) }
	}
	IfElse(DeclareBoolParam("straightAlpha"), newSpecializedLoop(true), newSpecializedLoop(false))
}

func forEachBlockPair(pixels, rows Address, r *layout.Rect, stride Scalar, copyVector copyFunc, straightAlpha bool) {
	forEachBlockInRows(r, stride, func(block, offset Scalar) {
		t := blockPair{pixels.Word(block.MulConst(layout.Lanes)), rows.Byte(offset), stride}
		ForEachSubvector(func(lane Scalar) { copyVector(t, lane, straightAlpha) })
	})
}

// rescaleChannels multiplies the color channels of word, where it is not opaque, by the ratio that
// f computes from its alpha. The ratios and the truncation are those of package color, and a
// float32 quotient is precise enough to match it exactly.
func rescaleChannels(word Ints, f func(alpha Floats) (numerator, denominator Floats)) Ints {
	result, alpha := word.Var(), extractByte(word, 3)
	If(alpha.Less(Int(255)).And(word.Equal(Int(0)).Not()).Any(), func() {
		numerator, denominator := f(alpha.ConvertToFloats())
		sum := alpha.ShiftAllLeft(24)
		for k := range 3 {
			c := extractByte(word, k).ConvertToFloats().Mul(numerator).Div(denominator).Clamp(Float(0), Float(255))
			sum = sum.Or(c.ConvertToInts().ShiftAllLeft(8 * k))
		}
		result.Set(sum)
	})
	return result
}

func premultiplyColor(word Ints) Ints {
	return rescaleChannels(word, func(alpha Floats) (numerator, denominator Floats) { return alpha.Mul(Float(257)), Float(255 * 256) })
}

func unpremultiplyColor(word Ints) Ints {
	return rescaleChannels(word, func(alpha Floats) (numerator, denominator Floats) {
		return alpha.Min(Float(1)).Mul(Float(65535)), alpha.Mul(Float(256))
	})
}

// unpremultiplyIfChanged is unpremultiplyColor, but returns old where that encodes the same color.
func unpremultiplyIfChanged(word, old Ints) Ints {
	return old.Merge(unpremultiplyColor(word), premultiplyColor(old).Equal(word))
}

func loadVector(t blockPair, lane Scalar, straightAlpha bool) {
	word := t.rows.LoadRows(t.stride, lane)
	if straightAlpha {
		word = premultiplyColor(word)
	}
	word.Store(t.block.Word(lane))
}

func storeVector(t blockPair, lane Scalar, straightAlpha bool) {
	word := t.block.Word(lane).Ints()
	if straightAlpha {
		word = unpremultiplyIfChanged(word, t.rows.LoadRows(t.stride, lane))
	}
	word.StoreRows(t.rows, t.stride, lane)
}
