package kernels

import (
	"unsafe"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// These kernels prepare decoded images for textures. A mask has one bit for each texel of a row.
func listDownsampleKernels() []Kernel {
	return []Kernel{{
		Name: "PremultiplyRow",
		Doc:  "multiplies the colors of the first n pixels of row by their alpha.",
		Body: func() {
			row := DeclareSliceParam[byte]("row", ReadWrite)
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				premultiplyColor(row.Word(i).Ints().FromLittleEndian()).FromLittleEndian().Store(row.Word(i))
			})
		},
	}, {
		Name: "AccumulateCells",
		Doc: `adds the texels of row that are in mask to the sums of the first n cells, of which none
is wider than maxWidth. mask is followed by 4 words of padding.`,
		Body: func() {
			a := cellAccumulator{Downsampling: new(layout.Downsampling)}
			DeclarePointerParam("downsampling", a.Downsampling, ReadWrite)
			a.cells, a.row, a.mask = DeclareSliceParam[layout.CellGroup]("cells", ReadWrite), DeclareSliceParam[byte]("row", ReadOnly), DeclareSliceParam[uint32]("mask", ReadOnly)
			a.n, a.maxWidth, a.space = DeclareIntParam("n"), DeclareIntParam("maxWidth"), DeclareIntegerParam[layout.ColorSpace]("space")
			specializeWidth := func(isLinear bool) func() {
				return func() {
					IfElse(a.maxWidth.Less(Num(3)), func() { a.accumulateRow(2, isLinear) }, func() { a.accumulateRow(4, isLinear) })
				}
			}
			IfElse(a.space.Equal(Num(int(layout.StoredValues))), specializeWidth(false), specializeWidth(true))
		},
	}, {
		Name: "ResolveCells",
		Doc: `writes the means of the first n cells to row, and resets their sums. It adds the cells
that have texels to mask, and the others become transparent.`,
		Body: func() {
			DeclarePointerParam("downsampling", new(layout.Downsampling), ReadWrite)
			cells, row, mask := DeclareSliceParam[layout.CellGroup]("cells", ReadWrite), DeclareSliceParam[byte]("row", ReadWrite), DeclareSliceParam[uint32]("mask", ReadWrite)
			resolveCells(cells, row, mask, DeclareIntParam("n"), DeclareIntegerParam[layout.ColorSpace]("space"))
		},
	}, {
		Name: "FillUnmasked",
		Doc: `sets each of the first n texels of row that is not in mask to the texel of src at its index
in columns. The indices must not decrease, nor increase by more than 1.`,
		Body: func() {
			row, src := DeclareSliceParam[byte]("row", ReadWrite), DeclareSliceParam[byte]("src", ReadOnly)
			columns, mask, n := DeclareSliceParam[uint32]("columns", ReadOnly), DeclareSliceParam[uint32]("mask", ReadOnly), DeclareIntParam("n")
			ForEachVector(n, func(i Scalar) {
				isFilled := maskLanesBelow(i, n).AndNot(mask.Word(i.ShiftRight(Num(5))).Scalar().ToLaneMask(i.And(Num(31))))
				If(isFilled.Any(), func() {
					first := columns.Word(i)
					src.Word(first.Scalar()).Permute(first.Ints().Sub(first.Int())).StoreMasked(row.Word(i), isFilled)
				})
			})
		},
	}}
}

// A cellVector is the address of a vector of cells within their layout.CellGroup.
type cellVector struct{ Address }

func findCellVector(cells Address, i Scalar) cellVector {
	const groupWords = int(unsafe.Sizeof(layout.CellGroup{})) / 4
	return cellVector{cells.Word(i.And(Num(-layout.Lanes)).MulConst(groupWords / layout.Lanes).Add(i.And(Num(layout.Lanes - 1))))}
}

func (c cellVector) findField(offset uintptr) Address { return c.Word(Num(int(offset) / 4)) }

func (c cellVector) findStart() Address {
	return c.findField(unsafe.Offsetof(layout.CellGroup{}.Start))
}
func (c cellVector) findWidth() Address {
	return c.findField(unsafe.Offsetof(layout.CellGroup{}.Width))
}
func (c cellVector) findCount() Address {
	return c.findField(unsafe.Offsetof(layout.CellGroup{}.Count))
}

func (c cellVector) findSum(channel int) Address {
	return c.findField(unsafe.Offsetof(layout.CellGroup{}.Sums)).Word(Num(channel * layout.Lanes))
}

type cellAccumulator struct {
	*layout.Downsampling
	cells, row, mask   Address
	n, maxWidth, space Scalar
}

// accumulateRow adds texelCount consecutive texels at a time to each cell.
func (a cellAccumulator) accumulateRow(texelCount int, isLinear bool) {
	ForRange(Num(0), a.maxWidth, texelCount, func(column Scalar) {
		ForEachVector(a.n, func(i Scalar) {
			cell := findCellVector(a.cells, i)
			bits := a.fetchMaskBits(cell, column)
			If(hasAnyBit(bits, int32(1<<texelCount-1)).Any(), func() {
				texels, count := a.row.Word(column).Fetch(cell.findStart(), 4)[:texelCount], Int(0)
				for k := range texels {
					bit := bits.ShiftAllLeft(31 - k).ShiftAllRightSigned(31)
					texels[k], count = texels[k].FromLittleEndian().And(bit), count.Sub(bit)
				}
				add := func(total Address, x Floats) { total.Floats().Add(x).Store(total) }
				add(cell.findCount(), count.ConvertToFloats())
				sums := sumChannels
				if isLinear {
					sums = a.sumLinearChannels
				}
				sums(texels, func(channel int, sum Floats) { add(cell.findSum(channel), sum) })
			})
		})
	})
}

// fetchMaskBits returns the mask's bits for up to 4 texels of each cell, from a column within it.
func (a cellAccumulator) fetchMaskBits(cell cellVector, column Scalar) Ints {
	x := cell.findStart().Ints().Add(column.Broadcast())
	x.ShiftAllRight(5).Store(AddrOf(&a.MaskWord))
	words, shift := a.mask.Fetch(AddrOf(&a.MaskWord), 4), x.And(Int(31))
	bits := words[0].ShiftRight(shift).Or(words[1].ShiftLeft(Int(32).Sub(shift)))
	remainingWidth := cell.findWidth().Ints().Sub(column.Broadcast()).Max(Int(0)).Min(Int(4))
	return bits.AndNot(Int(-1).ShiftLeft(remainingWidth))
}

// sumChannels calls use with the sum of each channel of texels.
func sumChannels(texels []Ints, use func(channel int, sum Floats)) {
	for parity := range 2 {
		halves := Int(0)
		for _, texel := range texels {
			if parity == 1 {
				texel = texel.ShiftAllRight(8)
			}
			halves = halves.Add(texel.And(Int(0x00ff00ff)))
		}
		for half := range 2 {
			use(2*half+parity, extractHalf(halves, half).ConvertToFloats())
		}
	}
}

// sumLinearChannels is sumChannels with the colors in linear light, from 0 to 255.
func (a cellAccumulator) sumLinearChannels(texels []Ints, use func(channel int, sum Floats)) {
	minAlpha := selectMinAlpha(a.space, 1)
	var sums [4]Floats
	for i, texel := range texels {
		alpha := extractByte(texel, 3).ConvertToFloats()
		weight := alpha.Max(minAlpha)
		scale := Float(1).Div(weight)
		for k := range sums {
			value := alpha
			if k < 3 {
				value = approximateLinear(extractByte(texel, k).ConvertToFloats().Mul(scale).Min(Float(1))).Mul(weight)
			}
			if i > 0 {
				value = sums[k].Add(value)
			}
			sums[k] = value
		}
	}
	for channel, sum := range sums {
		use(channel, sum)
	}
}

// selectMinAlpha returns the lower bound of the alpha that colors are divided by. It is 255 in
// layout.LinearStraight, where they are independent of alpha, and otherwise premultipliedMin.
func selectMinAlpha(space Scalar, premultipliedMin float32) Floats {
	return Float(255).Merge(Float(premultipliedMin), space.Broadcast().Equal(broadcastConstant(layout.LinearStraight)))
}

// approximateLinear is decodeSRGB for x in [0, 1], with an error of at most 0.06 steps of 8-bit
// sRGB. The polynomial is a minimax fit of that error, among those that preserve white.
func approximateLinear(x Floats) Floats {
	curve := evaluatePolynomial(x, 0.001079481, 0.02761874, 0.5654172, 0.515723, -0.1098365)
	return curve.Merge(x.Mul(Float(1/12.92)), Float(0.04045).Less(x))
}

func resolveCells(cells, row, mask Address, n, space Scalar) {
	ForEachVector(n, func(i Scalar) {
		cell, texel := findCellVector(cells, i), Int(0).Var()
		hasTexels := Float(0).Less(cell.findCount().Floats())
		If(hasTexels.Any(), func() {
			word := mask.Word(i.ShiftRight(Num(5)))
			word.Scalar().Or(hasTexels.ToBits().ShiftLeft(i.And(Num(31)))).Store(word)
			scale := Float(1).Div(cell.findCount().Floats().Max(Float(1)))
			Float(0).Store(cell.findCount())
			var means [4]Floats
			for k := range means {
				means[k] = cell.findSum(k).Floats().Mul(scale).Var()
				Float(0).Store(cell.findSum(k))
			}
			If(space.NotEqual(Num(int(layout.StoredValues))), func() {
				weight := means[3].Max(selectMinAlpha(space, 1e-9))
				for _, mean := range means[:3] {
					mean.Set(encodeSRGB(mean.Div(weight)).Mul(weight))
				}
			})
			var bytes [4]Ints
			for k, mean := range means {
				bytes[k] = mean.Add(Float(0.5)).Min(Float(255)).ConvertToInts()
			}
			texel.Set(joinBytes(bytes))
		})
		texel.FromLittleEndian().Store(row.Word(i))
	})
}
