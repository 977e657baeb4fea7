package kernels

import (
	"math"

	. "github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/layout"
)

func listColorKernels() []Kernel {
	return []Kernel{{
		Name: "FillColor",
		Doc:  "sets the first n elements of dst to color.",
		Body: func() {
			dst, color := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite), DeclareArrayParam[[4]float32]("color", ReadOnly)
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				for k := range dst {
					AddrOf(&color[k]).Float().Store(AddrOf(&dst[k]).Word(i))
				}
			})
		},
	}, {
		Name: "MultiplyColors",
		Doc:  "sets the first n elements of dst to x times y. dst may alias x or y.",
		Body: func() {
			dst := DeclareArrayParam[layout.ColorRows]("dst", ReadWrite)
			x, y := DeclareArrayParam[layout.ColorRows]("x", ReadOnly), DeclareArrayParam[layout.ColorRows]("y", ReadOnly)
			ForEachVector(DeclareIntParam("n"), func(i Scalar) {
				for k := range dst {
					AddrOf(&x[k]).Word(i).Floats().Mul(AddrOf(&y[k]).Word(i).Floats()).Store(AddrOf(&dst[k]).Word(i))
				}
			})
		},
	}, {
		Name: "AnyTranslucent",
		Doc:  "reports whether any of the first n alphas does not round to 255.",
		Body: func() {
			alphas, n := DeclareArrayParam[layout.Row]("alphas", ReadOnly), DeclareIntParam("n")
			found := Num(0).Var()
			ForEachVector(n, func(i Scalar) {
				opaque := Float(254.5 / 255).LessEqual(AddrOf(alphas).Word(i).Floats())
				found.Set(found.Or(maskLanesBelow(i, n).AndNot(opaque).ToBits()))
			})
			ReturnBool(found.NotZero())
		},
	}, {
		Name: "PackColors",
		Doc: `quantizes the first n colors into fragments, starting at index to. It reports
whether any is Opaque. A Dropped fragment gets the color zero.`,
		Body: func() {
			DeclarePointerParam("shading", shading, ReadWrite)
			DeclarePointerParam("fragments", &tile.Fragments, ReadWrite)
			colors, packing := DeclareArrayParam[layout.ColorRows]("colors", ReadOnly), DeclareStructParam[layout.Packing]("packing")
			ReturnBool(packColors(colors, packing, DeclareIntParam("to"), DeclareIntParam("n")))
		},
	}}
}

// quantizeChannel rounds x in [0, 1] to an integer in [0, maxValue].
func quantizeChannel(x Floats, maxValue float32) Ints {
	return x.Mul(Float(maxValue)).Add(Float(0.5)).ConvertToInts()
}

// quantizeColor rounds a color in [0, 1] to 8 bits per channel.
func quantizeColor(c [4]Floats) Ints {
	return joinBytes([4]Ints{quantizeChannel(c[0], 255), quantizeChannel(c[1], 255), quantizeChannel(c[2], 255), quantizeChannel(c[3], 255)})
}

// classifyByAlpha returns the layout.Class of a color, based on its alpha.
func classifyByAlpha(alpha Floats, packing *layout.Packing) Ints {
	opaque := AddrOf(&packing.OpaqueAlpha).Float().LessEqual(alpha)
	return broadcastConstant(layout.Opaque).Merge(broadcastConstant(layout.Blended), opaque).
		Masked(AddrOf(&packing.MinAlpha).Float().LessEqual(alpha))
}

// isBelowMinChannel returns the lanes that are Dropped because all their channels are below
// MinChannel.
func isBelowMinChannel(c [4]Floats, packing *layout.Packing) Mask {
	return c[0].Max(c[1]).Max(c[2].Max(c[3])).Less(AddrOf(&packing.MinChannel).Float())
}

// A classWriter sets Fragments.Class for n fragments, starting at the index to.
type classWriter struct {
	to, n     Scalar
	remaining Ints // n minus the index of each lane of the next vector
	union     Ints
}

func newClassWriter(to, n Scalar) classWriter {
	return classWriter{to, n, n.Broadcast().Sub(EnumerateLanes(Num(0))).Var(), broadcastConstant(layout.Dropped).Var()}
}

// store stores the classes of the next vector, which is at i, and returns the lanes that are not
// Dropped.
func (w classWriter) store(i Scalar, class Ints) Mask {
	class.Store(AddrOf(&tile.Fragments.Class).Word(w.to.Add(i)))
	w.union.Set(w.union.Or(class.Masked(Int(0).Less(w.remaining))))
	w.remaining.Set(w.remaining.Sub(Int(LaneCount())))
	return broadcastConstant(layout.Dropped).Less(class)
}

// packAndClassify stores the 8-bit colors that colorAt returns, and their classes unless LazyClasses
// makes those unnecessary.
func (w classWriter) packAndClassify(packing *layout.Packing, colorAt func(i Scalar) (word Ints, alpha Floats)) {
	needsClasses, colors := Num(1).Var(), AddrOf(&tile.Fragments.Color[0])
	If(isSet(&packing.LazyClasses), func() {
		maxAlpha := Float(0).Var() // It includes the padding lanes, which at worst cause a second pass.
		ForEachVector(w.n, func(i Scalar) {
			word, alpha := colorAt(i)
			word.Masked(AddrOf(&packing.MinAlpha).Float().LessEqual(alpha)).Store(colors.Word(w.to.Add(i)))
			maxAlpha.Set(maxAlpha.Max(alpha))
		})
		needsClasses.Set(AddrOf(&packing.OpaqueAlpha).Float().LessEqual(maxAlpha).Any().Scalar())
	})
	If(needsClasses.NotZero(), func() {
		nonzeroBit := Int(1).Masked(AddrOf(&packing.MinChannel).Int().Equal(Int(0))) // A MinChannel drops the color zero.
		ForEachVector(w.n, func(i Scalar) {
			word, alpha := colorAt(i)
			class := Int(0).Merge(classifyByAlpha(alpha, packing), word.Or(nonzeroBit).Equal(Int(0)))
			word.Masked(w.store(i, class)).Store(colors.Word(w.to.Add(i)))
		})
	})
}

// anyOpaque is true if any stored class is Opaque.
func (w classWriter) anyOpaque() Cond { return hasAnyBit(w.union, layout.Opaque).Any() }

// packColors has specialized loops for the two common cases: opaque colors, and source-over
// blending of arbitrary colors.
func packColors(colors *layout.ColorRows, packing *layout.Packing, to, n Scalar) Cond {
	f, zero, one := &tile.Fragments, Float(0), Float(1)
	loadClampedColor := func(i Scalar) (c [4]Floats) {
		for k := range c {
			c[k] = AddrOf(&colors[k]).Word(i).Floats().Clamp(zero, one)
		}
		return c
	}
	classes := newClassWriter(to, n)
	needsGeneralPath := AddrOf(&packing.Is16Bit).Scalar().Or(AddrOf(&packing.ForceOpaque).Scalar()).
		Or(AddrOf(&packing.HasDiscards).Scalar()).Or(AddrOf(&packing.MinChannel).Scalar())
	IfElse(needsGeneralPath.NotZero(), func() {
		ForEachVector(n, func(i Scalar) {
			c := loadClampedColor(i)
			retained := classes.store(i, classifyByAlpha(c[3], packing).
				Masked(isBelowMinChannel(c, packing).Or(AddrOf(&shading.Discard).Word(i).Ints().Negative()).Not()))
			packColorsGeneral(c, packing, to.Add(i), retained)
		})
	}, func() {
		IfElse(isSet(&packing.Classify), func() {
			classes.packAndClassify(packing, func(i Scalar) (word Ints, alpha Floats) {
				c := loadClampedColor(i)
				return quantizeColor(c), c[3]
			})
		}, func() {
			ForEachVectorInterleaved(2, n, func(i Scalar) {
				c := loadClampedColor(i)
				joinBytes([4]Ints{quantizeChannel(c[0], 255), quantizeChannel(c[1], 255), quantizeChannel(c[2], 255), Int(255)}).
					Store(AddrOf(&f.Color[0]).Word(to.Add(i)))
			})
		})
	})
	return classes.anyOpaque()
}

// packColorsGeneral stores the colors of a vector of fragments, and zero in the lanes outside
// retained.
func packColorsGeneral(colors [4]Floats, packing *layout.Packing, fragment Scalar, retained Mask) {
	f, zero, one := &tile.Fragments, Float(0), Float(1)
	var c [4]Floats
	for k := range c {
		c[k] = colors[k].Var()
	}
	If(isSet(&packing.ForceOpaque), func() {
		for k := range 3 {
			c[k].Set(c[k].Div(c[3]).Clamp(zero, one))
		}
		c[3].Set(one)
	})
	IfElse(isSet(&packing.Is16Bit), func() {
		for k := range f.Color {
			joinHalves(quantizeChannel(c[2*k], math.MaxUint16), quantizeChannel(c[2*k+1], math.MaxUint16)).
				Masked(retained).Store(AddrOf(&f.Color[k]).Word(fragment))
		}
	}, func() {
		quantizeColor(c).Masked(retained).Store(AddrOf(&f.Color[0]).Word(fragment))
	})
}
