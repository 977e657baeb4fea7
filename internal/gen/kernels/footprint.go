package kernels

import (
	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

// listFootprintKernels returns the kernels that run before and after a texture's basic filter, to
// compose other filters from it.
func listFootprintKernels() []Kernel {
	return []Kernel{{
		Name: "SnapToTexels",
		Doc: `copies the first n coordinates to Tap. It moves each to the center of its texel,
if the texel is at least as large as a pixel or only level 0 is in use.`,
		Body: func() {
			DeclarePointerParam("filtering", filtering, ReadWrite)
			sampler{coordinates: declareCoordinatesParam(), n: DeclareIntParam("n")}.snapToTexels()
		},
	}, {
		Name: "ComputeFootprints",
		Doc: `distributes up to maxTaps taps along the footprint of each of n pixels, and
returns the greatest tap count. It sets Footprint and the derivatives of Tap, which coordinates
may alias.`,
		Body: func() {
			DeclarePointerParam("filtering", filtering, ReadWrite)
			Return(computeFootprints(declareCoordinatesParam(), DeclareFloatParam("maxTaps"), DeclareIntParam("n")))
		},
	}, {
		Name: "ComputeTapCoordinates",
		Doc:  "sets the first n coordinates of Tap to those of the given tap of Footprint.",
		Body: func() {
			DeclarePointerParam("filtering", filtering, ReadWrite)
			tap, f := DeclareFloatParam("tap"), &filtering.Footprint
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				for k := range f.First {
					AddrOf(&f.Step[k]).Word(i).Floats().Mul(tap).Add(AddrOf(&f.First[k]).Word(i).Floats()).Store(AddrOf(&filtering.Tap.UV[k]).Word(i))
				}
			})
		},
	}, {
		Name: "AddTap",
		Doc: `adds Footprint.Color, divided by the tap count, to those of the first n elements
of dst whose footprint has the given tap.`,
		Body: func() {
			DeclarePointerParam("filtering", filtering, ReadWrite)
			dst, tap, f := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), DeclareFloatParam("tap"), &filtering.Footprint
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				taps := AddrOf(&f.TapCount).Word(i).Floats()
				weight := Float(1).Div(taps).Merge(Float(0), tap.Less(taps))
				for k := range dst {
					AddrOf(&f.Color[k]).Word(i).Floats().Mul(weight).Add(AddrOf(&dst[k]).Word(i).Floats()).Store(AddrOf(&dst[k]).Word(i))
				}
			})
		},
	}, {
		Name: "ConvertToDisplay",
		Doc:  "converts the first n colors to premultiplied sRGB. straightAlpha and linear describe the input.",
		Body: func() {
			colors, straightAlpha, linear := DeclareArrayParam[layout.ColorRows]("colors", ReadWrite), DeclareBoolParam("straightAlpha"), DeclareBoolParam("linear")
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				alpha := AddrOf(&colors[3]).Word(i).Floats()
				for k := range 3 {
					c := AddrOf(&colors[k]).Word(i).Floats().Var()
					If(straightAlpha.Not(), func() { c.Set(c.Div(alpha).Clamp(Float(0), Float(1))) })
					If(linear, func() { c.Set(encodeSRGB(c)) })
					c.Mul(alpha).Store(AddrOf(&colors[k]).Word(i))
				}
			})
		},
	}}
}

func (s sampler) snapToTexels() {
	ForEachVector(s.n, func(i Scalar) {
		isMagnified := s.computeSquaredStep(i).Equal(Float(magnifiedSquaredStep))
		for k := range s.coordinates.UV {
			center := s.findNearestTexel(k, i).ConvertToFloats().Add(Float(0.5)).Div(AddrOf(&filtering.Axis[k].Size).Int().ConvertToFloats())
			center.Merge(AddrOf(&s.coordinates.UV[k]).Word(i).Floats(), isMagnified).Store(AddrOf(&filtering.Tap.UV[k]).Word(i))
			for axis := range 2 {
				AddrOf(&s.coordinates.Derivative[k][axis]).Word(i).Floats().Store(AddrOf(&filtering.Tap.Derivative[k][axis]).Word(i))
			}
		}
	})
}

// computeFootprints defines a footprint's length as the longer of a pixel's two derivative vectors,
// and its width as its area divided by that length, as Direct3D does.
func computeFootprints(coordinates *layout.Coordinates, maxTaps Floats, n Scalar) Scalar {
	f, zero, one := &filtering.Footprint, Float(0), Float(1)
	maxTapCount := one.Var()
	ForEachVector(n, func(i Scalar) {
		var derivative, texels [2][2]Floats // indexed by screen axis, then by u and v
		var squared [2]Floats
		for axis := range derivative {
			for k := range 2 {
				derivative[axis][k] = AddrOf(&coordinates.Derivative[k][axis]).Word(i).Floats().Clamp(Float(-1e9), Float(1e9))
				texels[axis][k] = derivative[axis][k].Mul(AddrOf(&filtering.Axis[k].Size).Int().ConvertToFloats())
			}
			squared[axis] = texels[axis][0].Mul(texels[axis][0]).Add(texels[axis][1].Mul(texels[axis][1]))
		}
		maxSquaredLength := squared[0].Max(squared[1])
		area := texels[0][0].Mul(texels[1][1]).Sub(texels[0][1].Mul(texels[1][0])).Abs()
		// No tap need be narrower than a texel.
		ratio := maxSquaredLength.Div(area).Min(maxSquaredLength.Sqrt()).Clamp(one, maxTaps)
		taps := ratio.Add(Float(0.99)).Floor()
		taps.Store(AddrOf(&f.TapCount).Word(i))
		maxTapCount.Set(maxTapCount.Max(taps.Merge(one, maskLanesBelow(i, n))))

		width := one.Div(ratio)
		spread := one.Sub(width).Merge(zero, one.Less(taps))
		for k := range 2 {
			length := derivative[1][k].Merge(derivative[0][k], squared[0].Less(squared[1]))
			extent := length.Mul(spread)
			AddrOf(&coordinates.UV[k]).Word(i).Floats().Sub(extent.Mul(Float(0.5))).Store(AddrOf(&f.First[k]).Word(i))
			extent.Div(taps.Sub(one).Max(one)).Store(AddrOf(&f.Step[k]).Word(i))
			length.Mul(width).Store(AddrOf(&filtering.Tap.Derivative[k][0]).Word(i))
			zero.Store(AddrOf(&filtering.Tap.Derivative[k][1]).Word(i))
		}
	})
	return zero.Sub(zero.Sub(maxTapCount).ReduceMin()).ConvertToInts().First()
}
