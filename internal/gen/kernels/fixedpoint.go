package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listFixedColorKernels() []Kernel {
	return []Kernel{{
		Name: "FillFixedColor",
		Doc:  "is FillColor for the two words of a fixed-point color.",
		Body: func() {
			dst := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite)
			c := fixedColor{DeclareIntegerParam[int32]("redBlue").Broadcast(), DeclareIntegerParam[int32]("greenAlpha").Broadcast()}
			ForEachVector(DeclareIntParam("n"), func(i Scalar) { c.store(dst, i) })
		},
	}, {
		Name: "MultiplyFixedColors",
		Doc:  "is MultiplyColors for fixed-point colors.",
		Body: func() {
			dst := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite)
			x, y := DeclareArrayParam[layout.ColorRows]("x", ReadOnly), DeclareArrayParam[layout.ColorRows]("y", ReadOnly)
			ForEachVectorInterleaved(4, DeclareIntParam("n"), func(i Scalar) { loadFixedColor(x, i).multiply(loadFixedColor(y, i)).store(dst, i) })
		},
	}, {
		Name: "ConvertFixedColors",
		Doc:  "converts the first n colors from fixed point to floats, in place.",
		Body: func() {
			colors := DeclareArrayParam[layout.ColorRows]("colors", ReadWrite)
			ForEachVectorInterleaved(4, DeclareIntParam("n"), func(i Scalar) {
				c := loadFixedColor(colors, i)
				for k := range colors {
					c.convertChannel(k).Store(AddrOf(&colors[k]).Word(i))
				}
			})
		},
	}, {
		Name: "PackFixedColors",
		Doc:  "is PackColors for fixed-point colors. It ignores Is16Bit, HasDiscards and ForceOpaque.",
		Body: func() {
			DeclarePointerParam("fragments", &tile.Fragments, ReadWrite)
			colors, packing := DeclareArrayParam[layout.ColorRows]("colors", ReadOnly), DeclareStructParam[layout.Packing]("packing")
			ReturnBool(packFixedColors(colors, packing, DeclareIntParam("to"), DeclareIntParam("n")))
		},
	}}
}

// A fixedColor is a fixed-point color: see layout.FixedOne. Each operation processes two channels.
type fixedColor [2]Ints

func loadFixedColor(rows *layout.ColorRows, i Scalar) fixedColor {
	return fixedColor{AddrOf(&rows[0]).Word(i).Ints(), AddrOf(&rows[1]).Word(i).Ints()}
}

func (c fixedColor) store(rows *layout.ColorRows, i Scalar) {
	for k, word := range c {
		word.Store(AddrOf(&rows[k]).Word(i))
	}
}

// expandToFixedColor converts a color with 8-bit channels.
func expandToFixedColor(word Ints) fixedColor {
	return fixedColor{word.And(Int(0x00ff00ff)).ShiftAllLeft(7), word.ShiftHalvesRight(8).ShiftAllLeft(7)}
}

// narrowToFixedColor converts a color from quantizeColorPairs. An 8-bit channel times 257 converts
// exactly.
func narrowToFixedColor(pairs [2]Ints) (c fixedColor) {
	for k, pair := range pairs {
		c[k] = pair.Sub(pair.ShiftHalvesRight(8)).ShiftHalvesRight(1)
	}
	return c
}

// convertChannel returns channel k, in [0, 1].
func (c fixedColor) convertChannel(k int) Floats {
	return extractHalf(c[k%2], k/2).ConvertToFloats().Mul(Float(1.0 / layout.FixedOne))
}

// quantize rounds c to 8 bits per channel, as quantizeColor rounds its convertChannel.
func (c fixedColor) quantize() Ints {
	half := Int(64 * layout.UnitXY)
	return c[0].Add(half).ShiftHalvesRight(7).Or(c[1].Add(half).ShiftHalvesRight(7).ShiftAllLeft(8))
}

// lerp interpolates linearly from c to other by t/256.
func (c fixedColor) lerp(other fixedColor, t Ints) (result fixedColor) {
	t = t.Mul(Int(0x800080))
	for k := range c {
		result[k] = c[k].LerpHalves(other[k], t)
	}
	return result
}

// multiply returns the product of each channel. ScaleHalves divides by 32768 instead of
// layout.FixedOne, so its result is multiplied by 257/256. That rounds with the only bias for which
// a factor of one never changes the result of quantize.
func (c fixedColor) multiply(other fixedColor) (product fixedColor) {
	for k := range c {
		scaled := c[k].ScaleHalves(other[k])
		product[k] = scaled.Add(scaled.Add(Int(192 * layout.UnitXY)).ShiftHalvesRight(8))
	}
	return product
}

func packFixedColors(colors *layout.ColorRows, packing *layout.Packing, to, n Scalar) Cond {
	f, classes := &tile.Fragments, newClassWriter(to, n)
	IfElse(isSet(&packing.Classify), func() {
		classes.packAndClassify(packing, func(i Scalar) (word Ints, alpha Floats) {
			c := loadFixedColor(colors, i)
			return c.quantize(), c.convertChannel(3)
		})
	}, func() {
		ForEachVectorInterleaved(4, n, func(i Scalar) {
			loadFixedColor(colors, i).quantize().Or(Int(-1 << 24)).Store(AddrOf(&f.Color[0]).Word(to.Add(i)))
		})
	})
	return classes.anyOpaque()
}
