package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// A color is one word with 8-bit channels, or two words with 16-bit ones.
type color []Ints

func buildColor(wordCount int, word func(k int) Ints) (c color) {
	for k := range wordCount {
		c = append(c, word(k))
	}
	return c
}

// A blendFunc returns the result of blending a fragment into the destination color dst.
type blendFunc func(dst color) color

// newOverBlend is newModeBlend for layout.BlendOver.
func newOverBlend(src color) blendFunc { return newFactorBlend(src, computeInverseAlpha(src)) }

// newModeBlend returns the blend for the layout.BlendMode in the low bits of mode, which must not
// be one of layout.ProductBlends.
func newModeBlend(src color, mode Ints) blendFunc {
	maxFactor := Int(1<<(8*len(src)) - 1)
	return newFactorBlend(src, maxFactor.Merge(computeInverseAlpha(src), hasAnyBit(mode, layout.BlendAdd)).Masked(hasAnyBit(mode, layout.BlendReplace).Not()))
}

// newAnyModeBlend is newModeBlend for every mode.
func newAnyModeBlend(src color, mode Ints) blendFunc {
	return func(dst color) color {
		product, scaled := newProductBlend(src, mode)(dst), newModeBlend(src, mode)(dst)
		return buildColor(len(src), func(k int) Ints { return product[k].Merge(scaled[k], hasAnyBit(mode, layout.ProductBlends)) })
	}
}

// hasProductBlend is true if modes includes one of layout.ProductBlends.
func hasProductBlend(modes *layout.BlendMode) Cond {
	return AddrOf(modes).Scalar().HasAnyBit(int(layout.ProductBlends))
}

// newProductBlend returns layout.BlendScreen in the lanes whose mode has that bit, and
// layout.BlendMultiply in the others. Multiply is s*(1-da) + d*(1-sa) + s*d for each channel,
// including alpha. Screen is the same with each channel in place of its color's alpha. The sum is
// rounded once. It saturates if a channel exceeds alpha.
func newProductBlend(src color, mode Ints) blendFunc {
	channelBits := 8 * len(src)
	channelsPerWord, maxValue := 32/channelBits, uint32(1)<<channelBits-1
	return func(dst color) color {
		maxChannel, maxSum, isScreen := Int(int(maxValue)), Int(int(int32(maxValue*maxValue))), hasAnyBit(mode, layout.BlendScreen)
		srcInverseAlpha, dstInverseAlpha := computeInverseAlpha(src), computeInverseAlpha(dst)
		blendChannel := func(s, d Ints) Ints {
			sum := s.Mul(d)
			sum = sum.Add(s.Mul(d.Xor(maxChannel).Merge(dstInverseAlpha, isScreen)).MinUnsigned(maxSum.Sub(sum)))
			sum = sum.Add(d.Mul(s.Xor(maxChannel).Merge(srcInverseAlpha, isScreen)).MinUnsigned(maxSum.Sub(sum)))
			return divideByMaxChannel(sum, channelBits)
		}
		return buildColor(len(src), func(k int) Ints {
			word := blendChannel(src[k].And(maxChannel), dst[k].And(maxChannel))
			for i := 1; i < channelsPerWord; i++ {
				shift := i * channelBits
				word = word.Or(blendChannel(src[k].ShiftAllRight(shift).And(maxChannel), dst[k].ShiftAllRight(shift).And(maxChannel)).ShiftAllLeft(shift))
			}
			return word
		})
	}
}

// divideByMaxChannel returns x/n rounded, for n = 1<<channelBits - 1 and an unsigned x <= n². With
// t = x + (n+1)/2, that is (t + t/(n+1)) / (n+1).
func divideByMaxChannel(x Ints, channelBits int) Ints {
	t := x.Add(Int(1 << (channelBits - 1)))
	return t.Add(t.ShiftAllRight(channelBits)).ShiftAllRight(channelBits)
}

// computeInverseAlpha returns 1 - alpha as an integer channel value.
func computeInverseAlpha(c color) Ints {
	return Int(-1).AndNot(c[len(c)-1]).ShiftAllRight(32 - 8*len(c))
}

// newFactorBlend returns the blend src + dst*dstFactor, rounded and clamped.
func newFactorBlend(src color, dstFactor Ints) blendFunc {
	if len(src) == 1 {
		scaleBytes := newByteScaler(dstFactor)
		return func(dst color) color { return newAdditiveBlend(src)(color{scaleBytes(dst[0])}) }
	}
	scale := func(x, _ Ints) Ints { return divideByMaxChannel(x.Mul(dstFactor), 16) }
	return func(dst color) color {
		return newAdditiveBlend(src)(buildColor(2, func(k int) Ints { return mapHalves(dst[k], dst[k], scale) }))
	}
}

// newByteScaler returns a function that multiplies each byte of a word by factor/255.
func newByteScaler(factor Ints) func(word Ints) Ints {
	factor = joinHalves(factor, factor)
	return func(word Ints) Ints {
		return mapBytes(word, func(x Ints) Ints { return x.MulHalves(factor).Add(Int(0x00800080)).Div255Halves() })
	}
}

// specializeOverBlend calls body with the source-over blend of the color word. No sum needs
// clamping unless a channel exceeds alpha. Testing for that pays off only with one lane, where
// clamping costs many instructions.
func specializeOverBlend(word Scalar, body func(blendFunc)) {
	src := color{word.Broadcast()}
	if LaneCount() > 1 {
		body(newOverBlend(src))
		return
	}
	limit := word.Byte(3).AddConst(1)
	IfElse(areAllNegative(word.Byte(0).Sub(limit), word.Byte(1).Sub(limit), word.Byte(2).Sub(limit)), func() {
		scaleBytes := newByteScaler(computeInverseAlpha(src))
		body(func(dst color) color { return color{src[0].Add(scaleBytes(dst[0]))} })
	}, func() { body(newOverBlend(src)) })
}

// newUniformOverBlend is newOverBlend for an 8-bit color that is uniform across lanes. The factor
// from Tile.InverseAlpha halves the number of multiplications.
func newUniformOverBlend(src Address) blendFunc {
	c := color{src.Int()}
	if LaneCount() == 1 {
		return newOverBlend(c)
	}
	factor := AddrOf(&tile.InverseAlpha).Word(src.Scalar().Byte(3)).Int()
	return func(dst color) color {
		return newAdditiveBlend(c)(color{mapBytes(dst[0], func(x Ints) Ints { return Int(0).LerpHalves(x, factor) })})
	}
}

// mapBytes applies f to the bytes of word, two at a time in the 16-bit halves of its argument.
func mapBytes(word Ints, f func(x Ints) Ints) Ints {
	return f(word.And(Int(0x00ff00ff))).Or(f(word.ShiftHalvesRight(8)).ShiftAllLeft(8))
}

// newAdditiveBlend returns the blend src + dst, clamped.
func newAdditiveBlend(src color) blendFunc {
	return func(dst color) color {
		if len(src) == 1 {
			return color{src[0].AddSaturatedBytes(dst[0])}
		}
		return buildColor(2, func(k int) Ints {
			return mapHalves(src[k], dst[k], func(x, y Ints) Ints { return x.Add(y).Min(Int(math.MaxUint16)) })
		})
	}
}

// mapHalves applies f to the low halves of a and b, and to their high halves.
func mapHalves(a, b Ints, f func(x, y Ints) Ints) Ints {
	return joinHalves(f(extractHalf(a, 0), extractHalf(b, 0)), f(extractHalf(a, 1), extractHalf(b, 1)))
}
