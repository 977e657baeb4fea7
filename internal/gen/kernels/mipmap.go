package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

var mipmapping = new(layout.Mipmapping)

func listMipmapKernels() []Kernel {
	return []Kernel{{
		Name: "DownsampleBox",
		Doc: `sets the first n words of dst to the means of 2×2 texels of the first two rows of src,
which are stride words apart. It accesses up to one vector past n in dst, and two past 2n in a row.`,
		Body: func() {
			f := declareMipmapFilter()
			f.specialize(f.filterBox)
		},
	}, {
		Name: "DownsampleWeighted",
		Doc:  "is like DownsampleBox, for 3×3 texels with ColumnWeights and rowWeights.",
		Body: func() {
			f := declareMipmapFilter()
			w := DeclareStructParam[layout.TapWeights]("rowWeights")
			f.specialize(func(x Scalar, bits int) Ints {
				return f.filterWeighted(x, bits, [3]*uint32{&w.First, &w.Second, &w.Third})
			})
		},
	}, {
		Name: "StoreStrips",
		Doc: `fills rowCount rows of stripCount strips that are stripStride words apart,
from rows of texels that are rowStride words apart.`,
		Body: func() { copyStrips(ReadWrite, ReadOnly) },
	}, {
		Name: "LoadStrips",
		Doc:  "is the inverse of StoreStrips. It does not read the duplicated texel of a strip's row.",
		Body: func() { copyStrips(ReadOnly, ReadWrite) },
	}}
}

// copyStrips copies blocks of 4×4 texels to the parameter whose mode is ReadWrite.
func copyStrips(stripMode, texelMode AccessMode) {
	const stripWords, blockSize, wordBytes = layout.StripWidth + 1, 4, 4
	strips, texels := DeclareSliceParam[uint32]("strips", stripMode), DeclareSliceParam[uint32]("texels", texelMode)
	stripStride, rowStride := DeclareIntParam("stripStride"), DeclareIntParam("rowStride")
	stripCount, rowCount := DeclareIntParam("stripCount"), DeclareIntParam("rowCount")
	stripRowBytes, rowBytes := Num(wordBytes*stripWords).Var(), rowStride.MulConst(wordBytes)
	ForRange(Num(0), stripCount, 1, func(i Scalar) {
		stripOffset, rowOffset := i.Mul(stripStride).Var(), i.MulConst(layout.StripWidth).Var()
		strip, row := strips.Word(stripOffset), texels.Word(rowOffset)
		advance := func(rows int) {
			stripOffset.Set(stripOffset.AddConst(rows * stripWords))
			rowOffset.Set(rowOffset.Add(rowStride.MulConst(rows)))
		}
		ForRange(Num(blockSize-1), rowCount, blockSize, func(Scalar) {
			ifVectorized(func() { // The processor does not predict the jump between strips.
				ahead := strip.Word(stripStride.Add(stripStride))
				ahead.Prefetch()
				ahead.Word(Num(blockSize * stripWords / 2)).Prefetch()
			})
			ForEachSubvector(func(lane Scalar) {
				if stripMode == ReadOnly {
					strip.LoadRows(stripRowBytes, lane).StoreRows(row, rowBytes, lane)
					return
				}
				for x := range 2 { // The second block overlaps the first, and adds the fifth column.
					row.Word(Num(x)).LoadRows(rowBytes, lane).StoreRows(strip.Word(Num(x)), stripRowBytes, lane)
				}
			})
			advance(blockSize)
		})
		ForRange(Num(0), rowCount.And(Num(blockSize-1)), 1, func(Scalar) {
			dst, src, wordCount := strip, row, stripWords
			if stripMode == ReadOnly {
				dst, src, wordCount = row, strip, layout.StripWidth
			}
			for x := range wordCount {
				src.Word(Num(x)).Scalar().Store(dst.Word(Num(x)))
			}
			advance(1)
		})
	})
}

// A mipmapFilter computes one row of a mipmap level. A word holds four 8-bit channels, or two
// 16-bit channels of a wide texel.
type mipmapFilter struct {
	dst, src  Address
	stride, n Scalar
	isWide    Cond
}

func declareMipmapFilter() mipmapFilter {
	DeclarePointerParam("mipmapping", mipmapping, ReadWrite)
	return mipmapFilter{
		DeclareSliceParam[uint32]("dst", ReadWrite), DeclareSliceParam[uint32]("src", ReadOnly),
		DeclareIntParam("stride"), DeclareIntParam("n"), DeclareBoolParam("isWide"),
	}
}

// specialize emits a loop that stores the result of filter, for each bit width of a channel.
func (f mipmapFilter) specialize(filter func(x Scalar, bits int) Ints) {
	GenerateLanes(Num(0), func(lane int) int { return 2 * lane }).Store(AddrOf(&mipmapping.Index))
	emitLoop := func(bits int) func() {
		return func() { ForEachVector(f.n, func(x Scalar) { filter(x, bits).Store(f.dst.Word(x)) }) }
	}
	IfElse(f.isWide, emitLoop(16), emitLoop(8))
}

// fetchTaps returns the source texels from column 2x on, in the given row.
func (f mipmapFilter) fetchTaps(x Scalar, row int) []Ints {
	return f.src.Word(x.Add(x).Add(f.stride.MulConst(row))).Fetch(AddrOf(&mipmapping.Index), 4)
}

// splitChannels returns the even and the odd channels of word, each zero-extended to twice its
// bit width.
func splitChannels(word Ints, bits int) [2]Ints {
	if bits == 16 {
		return [2]Ints{extractHalf(word, 0), extractHalf(word, 1)}
	}
	return [2]Ints{word.And(Int(0x00ff00ff)), word.ShiftHalvesRight(8)}
}

func (f mipmapFilter) filterBox(x Scalar, bits int) Ints {
	rounding := Int(2)
	if bits == 8 {
		rounding = Int(0x00020002)
	}
	sums := [2]Ints{rounding, rounding}
	for row := range 2 {
		taps := f.fetchTaps(x, row)[:2]
		if bits == 16 { // The sum of two wide channels fits in 16 bits.
			taps = []Ints{taps[0].Add(taps[1])}
		}
		for _, tap := range taps {
			for k, channels := range splitChannels(tap, bits) {
				sums[k] = sums[k].Add(channels)
			}
		}
	}
	if bits == 16 {
		return joinHalves(sums[0].ShiftAllRight(2), sums[1].ShiftAllRight(2))
	}
	return sums[0].ShiftHalvesRight(2).Or(sums[1].ShiftHalvesRight(2).ShiftAllLeft(8))
}

func (f mipmapFilter) filterWeighted(x Scalar, bits int, rowWeights [3]*uint32) Ints {
	half := Int(1 << 15)
	sums := []Ints{half, half, half, half}[:32/bits]
	for row, rowWeight := range rowWeights {
		rowSums := []Ints{Int(0), Int(0)}
		for column, tap := range f.fetchTaps(x, row)[:3] {
			weight := AddrOf(&mipmapping.ColumnWeights[column]).Word(x).Ints()
			multiply := Ints.Mul
			if bits == 8 {
				multiply, weight = Ints.MulHalves, joinHalves(weight, weight)
			}
			for k, channels := range splitChannels(tap, bits) {
				rowSums[k] = rowSums[k].Add(multiply(channels, weight))
			}
		}
		for k := range sums {
			channel := rowSums[k%2]
			if bits == 8 {
				channel = extractHalf(channel, k/2)
			}
			sums[k] = sums[k].Add(channel.Mul(AddrOf(rowWeight).Int()))
		}
	}
	word := sums[0].ShiftAllRight(16)
	for k := 1; k < len(sums); k++ {
		word = word.Or(sums[k].ShiftAllRight(16).ShiftAllLeft(k * bits))
	}
	return word
}
