package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// These kernels convert an image's pixels to texels. Each may access one vector past n.

func listTexelConversionKernels() []Kernel {
	return []Kernel{{
		Name: "CountTranslucentTexels",
		Doc:  "returns the number of the first n words whose upper half is below opaque.",
		Body: func() {
			words, n, opaque := DeclareSliceParam[uint32]("words", ReadOnly), DeclareIntParam("n"), DeclareIntParam("opaque").Broadcast()
			count, fullCount := Num(0).Var(), n.And(Num(-LaneCount()))
			isTranslucent := func(i Scalar) Mask { return extractHalf(words.Word(i).Ints(), 1).Less(opaque) }
			ForEachVector(fullCount, func(i Scalar) { count.Set(count.Add(isTranslucent(i).Count())) })
			Return(count.Add(isTranslucent(fullCount).And(maskLanesBelow(fullCount, n)).Count()))
		},
	}, {
		Name: "PremultiplyTexels",
		Doc:  "multiplies the colors of the first n texels by alpha, and rounds as package draw does.",
		Body: func() {
			mapTexelColors(func(channel, alpha Ints) Ints {
				// For 8-bit operands, this equals channel * alpha * 0x101 / 0xff >> 8.
				return channel.Mul(alpha.Mul(Int(66050))).ShiftAllRight(24)
			})
		},
	}, {
		Name: "UnpremultiplyTexels",
		Doc:  "divides the colors of the first n texels by alpha, and rounds as color.NRGBAModel does.",
		Body: func() {
			mapTexelColors(func(channel, alpha Ints) Ints {
				quotient := divideIntegers(channel.ShiftAllLeft(16).Sub(channel), alpha.Max(Int(1)))
				return extractByte(quotient, 1).Masked(Int(0).Less(alpha))
			})
		},
	}, {
		Name: "PremultiplyWideTexels",
		Doc:  "multiplies the colors of the first n wide texels by alpha, and rounds to nearest.",
		Body: func() {
			first, second := DeclareSliceParam[uint32]("first", ReadWrite), DeclareSliceParam[uint32]("second", ReadWrite)
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				redBlue, greenAlpha := first.Word(i).Ints(), second.Word(i).Ints()
				alpha := greenAlpha.ShiftAllRight(layout.WideAlphaShift)
				scale := func(channel Ints) Ints { return divideIntegers(channel.Mul(alpha).Add(Int(127)), Int(255)) }
				joinHalves(scale(extractHalf(redBlue, 0)), scale(extractHalf(redBlue, 1))).Store(first.Word(i))
				joinHalves(scale(extractHalf(greenAlpha, 0)), extractHalf(greenAlpha, 1)).Store(second.Word(i))
			})
		},
	}, {
		Name: "ConvertYCbCrTexels",
		Doc: `sets the first n texels from one byte of each plane, as color.YCbCrToRGB does. It
accesses up to 4*layout.Lanes elements past n.`,
		Body: func() {
			texels := DeclareSliceParam[uint32]("texels", ReadWrite)
			planes := [3]Address{DeclareSliceParam[byte]("luma", ReadOnly), DeclareSliceParam[byte]("cb", ReadOnly), DeclareSliceParam[byte]("cr", ReadOnly)}
			ForRange(Num(0), DeclareIntParam("n"), 4*LaneCount(), func(i Scalar) {
				var group [4]Ints
				for k := range group {
					load := func(plane int) Ints { return extractByte(planes[plane].Byte(i).Ints().FromLittleEndian(), k) }
					group[k] = convertYCbCr(load(0), load(1).Sub(Int(128)), load(2).Sub(Int(128)))
				}
				texels.Word(i).StoreRecords(4, group[0], group[1], group[2], group[3])
			})
		},
	}}
}

// divideIntegers returns x / y, rounded down. It is exact for x in [0, 2²⁴) and y > 0.
func divideIntegers(x, y Ints) Ints {
	return x.ConvertToFloats().Div(y.ConvertToFloats()).ConvertToInts()
}

// mapTexelColors declares the parameters texels and n, and applies convert to each color channel.
func mapTexelColors(convert func(channel, alpha Ints) Ints) {
	texels := DeclareSliceParam[uint32]("texels", ReadWrite)
	ForEachVector(DeclareIntParam("n"), func(i Scalar) {
		texel := texels.Word(i).Ints()
		channels := [4]Ints{3: extractByte(texel, 3)}
		for k := range 3 {
			channels[k] = convert(extractByte(texel, k), channels[3])
		}
		joinBytes(channels).Store(texels.Word(i))
	})
}

// convertYCbCr returns an opaque texel. cb and cr are centered on zero, and the factors are those
// of JFIF, with 16 fractional bits.
func convertYCbCr(luma, cb, cr Ints) Ints {
	luma = luma.Mul(Int(0x10101))
	quantize := func(x Ints) Ints { return x.ShiftAllRightSigned(16).Max(Int(0)).Min(Int(255)) }
	return joinBytes([4]Ints{
		quantize(luma.Add(cr.Mul(Int(91881)))),
		quantize(luma.Sub(cb.Mul(Int(22554))).Sub(cr.Mul(Int(46802)))),
		quantize(luma.Add(cb.Mul(Int(116130)))),
		Int(255),
	})
}
