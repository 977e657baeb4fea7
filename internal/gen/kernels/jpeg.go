package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// Each lane of these kernels has its own MCU (minimum coded unit) of a JPEG image.
func listJPEGKernels() []Kernel {
	return []Kernel{{
		Name: "TransformBlocks",
		Doc: `dequantizes blockCount blocks and computes their inverse DCT, with samples from -128 to 127.
coefficients and steps are in row-major order, and each word has two coefficients, the first in its low half.`,
		Body: func() {
			t := new(layout.BlockTransform)
			DeclarePointerParam("transform", t, ReadWrite)
			samples := DeclareArrayParam[layout.BlockSamples]("samples", ReadWrite)
			transformBlocks(t, AddrOf(samples), DeclareSliceParam[uint32]("coefficients", ReadOnly), AddrOf(DeclareArrayParam[[64]float32]("steps", ReadOnly)), DeclareIntParam("blockCount"))
		},
	}, {
		Name: "ConvertMCUs",
		Doc: `converts the n pixels of mcuCount MCUs from the samples that sources selects to RGBA. For
each 4 pixels of an MCU, it writes those of every lane to pixels.`,
		Body: func() {
			DeclarePointerParam("transform", new(layout.BlockTransform), ReadWrite)
			pixels, samples := DeclareSliceParam[[layout.Lanes][16]byte]("pixels", ReadWrite), DeclareSliceParam[layout.BlockSamples]("samples", ReadOnly)
			convertMCUs(pixels, samples, DeclareSliceParam[layout.PixelSource]("sources", ReadOnly), DeclareIntParam("n"), DeclareIntParam("mcuCount"))
		},
	}, {
		Name: "AverageMCUs",
		Doc: `is ConvertMCUs for n texels, each of which is the mean in linear light of cellSize
consecutive sources. For each texel of an MCU, it writes that of every lane to texels.`,
		Body: func() {
			DeclarePointerParam("transform", new(layout.BlockTransform), ReadWrite)
			texels, samples := DeclareSliceParam[[layout.Lanes][4]byte]("texels", ReadWrite), DeclareSliceParam[layout.BlockSamples]("samples", ReadOnly)
			averageMCUs(texels, samples, DeclareSliceParam[layout.PixelSource]("sources", ReadOnly), DeclareIntParam("n"), DeclareIntParam("cellSize"), DeclareIntParam("mcuCount"))
		},
	}}
}

func transformBlocks(t *layout.BlockTransform, samples, coefficients, steps Address, blockCount Scalar) {
	const rowWords = 8 * layout.Lanes
	ForEachVector(blockCount, func(lane Scalar) {
		ForRange(Num(0), Num(8), 1, func(row Scalar) {
			pairs := coefficients.Word(row.MulConst(4)).Fetch(AddrOf(&t.BlockStart).Word(lane), 4)
			rowSteps, dst := steps.Word(row.MulConst(8)), AddrOf(&t.Rows).Word(row.MulConst(rowWords).Add(lane))
			transformLine(func(u int) Floats {
				pair := pairs[u/2]
				if u%2 == 0 {
					pair = pair.ShiftAllLeft(16)
				}
				return pair.ShiftAllRightSigned(16).ConvertToFloats().Mul(rowSteps.Word(Num(u)).Float())
			}, func(x int, value Floats) { value.Store(dst.Word(Num(x * layout.Lanes))) })
		})
		ForRange(lane, Num(rowWords), layout.Lanes, func(column Scalar) {
			transformLine(func(v int) Floats { return AddrOf(&t.Rows).Word(column).Word(Num(v * rowWords)).Floats() }, func(y int, value Floats) {
				value.Mul(Float(1.0/8)).Clamp(Float(-128), Float(127)).Store(samples.Word(column).Word(Num(y * rowWords)))
			})
		})
	})
}

// transformLine computes √8 times the inverse DCT of 8 coefficients (ITU-T T.81, A.3.3). The basis
// functions of even frequencies are symmetric, and those of odd ones are antisymmetric.
func transformLine(load func(frequency int) Floats, store func(i int, sample Floats)) {
	var c [8]Floats
	for frequency := range c {
		c[frequency] = load(frequency)
	}
	weigh := func(frequency, i int) Floats {
		return c[frequency].Mul(Float(float32(math.Sqrt2 * math.Cos(float64((2*i+1)*frequency)*math.Pi/16))))
	}
	for i, low := range []Floats{c[0].Add(c[4]), c[0].Sub(c[4])} {
		high := weigh(2, i).Add(weigh(6, i))
		storePair := func(i int, even Floats) {
			odd := weigh(1, i).Add(weigh(3, i)).Add(weigh(5, i).Add(weigh(7, i)))
			store(i, even.Add(odd))
			store(7-i, even.Sub(odd))
		}
		storePair(i, low.Add(high))
		storePair(3-i, low.Sub(high))
	}
}

// loadJPEGPixel returns the color of the pixel that a layout.PixelSource selects, plus bias, and
// clamped to [0, 255]. The factors are those of JFIF (ITU-T T.871).
func loadJPEGPixel(samples, source Address, lane Scalar, bias float32) vec3 {
	load := func(component int) Floats {
		return samples.Word(source.Word(Num(component)).Scalar().Add(lane)).Floats()
	}
	y, cb, cr := load(0).Add(Float(128+bias)), load(1), load(2)
	c := vec3{y.Add(cr.Mul(Float(1.402))), y.Sub(cb.Mul(Float(0.344136))).Sub(cr.Mul(Float(0.714136))), y.Add(cb.Mul(Float(1.772)))}
	return newVec3(func(k int) Floats { return c[k].Clamp(Float(0), Float(255)) })
}

// truncateToPixel returns the bytes of an opaque pixel, in the order of memory.
func truncateToPixel(c vec3) Ints {
	return joinBytes([4]Ints{c[0].ConvertToInts(), c[1].ConvertToInts(), c[2].ConvertToInts(), Int(255)}).FromLittleEndian()
}

const pixelSourceWords = len(layout.PixelSource{})

func convertMCUs(pixels, samples, sources Address, n, mcuCount Scalar) {
	ForRange(Num(0), n, 4, func(first Scalar) {
		ForEachVector(mcuCount, func(lane Scalar) {
			var words [4]Ints
			for i := range words {
				words[i] = truncateToPixel(loadJPEGPixel(samples, sources.Word(first.MulConst(pixelSourceWords)).Word(Num(i*pixelSourceWords)), lane, 0.5))
			}
			pixels.Word(first.MulConst(layout.Lanes).Add(lane.MulConst(4))).StoreRecords(4, words[0], words[1], words[2], words[3])
		})
	})
}

func averageMCUs(texels, samples, sources Address, n, cellSize, mcuCount Scalar) {
	cellWords := cellSize.MulConst(pixelSourceWords)
	ForRange(Num(0), n, 1, func(texel Scalar) {
		ForEachVector(mcuCount, func(lane Scalar) {
			sum, start := newVec3(func(int) Floats { return Float(0).Var() }), texel.Mul(cellWords)
			ForRange(start, start.Add(cellWords), pixelSourceWords, func(i Scalar) {
				for k, value := range loadJPEGPixel(samples, sources.Word(i), lane, 0) {
					sum[k].Set(sum[k].Add(approximateLinear(value.Mul(Float(1.0 / 255)))))
				}
			})
			count := cellSize.Broadcast().ConvertToFloats()
			mean := newVec3(func(k int) Floats { return encodeSRGB(sum[k].Div(count)).Mul(Float(255)).Add(Float(0.5)) })
			truncateToPixel(mean).Store(texels.Word(texel.MulConst(layout.Lanes).Add(lane)))
		})
	})
}
