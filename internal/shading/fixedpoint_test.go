package shading

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// packProduct returns the packed product of two colors, and its class.
func (f *fixture) packProduct(x, y [4]float32, flags layout.Attributes, packing layout.Packing) (uint32, layout.Class) {
	b := f.Interpolate(&f.fragments, 0, 1, layout.Interpolation{Requested: flags})
	b.Fill(&f.result, &x)
	b.Fill(b.Color, &y)
	b.Multiply(&f.result, &f.result, b.Color)
	packing.Classify = layout.MakeFlag(true)
	f.Pack(&f.fragments, 0, &f.result, packing)
	return f.fragments.Color[0][0], f.fragments.Class[0]
}

// Direct3D 11 allows an error of 0.6 in the conversion to 8 bits.
func TestFixedPointProductIsWithinTolerance(t *testing.T) {
	defer kernel.SetISA(kernel.BestISA())
	for _, isa := range kernel.SupportedISAs() {
		kernel.SetISA(isa)
		f, rng := newFixture(), rand.New(rand.NewPCG(1, 2))
		for range 2000 {
			var x, y [4]float32
			for k := range x {
				x[k], y[k] = float32(rng.IntN(layout.FixedOne+1))/layout.FixedOne, float32(rng.IntN(256))/255
			}
			word, _ := f.packProduct(x, y, layout.FixedColors, layout.Packing{OpaqueAlpha: 1})
			if !f.batch.isFixedPoint {
				t.Fatal("the batch has float colors, expected fixed point")
			}
			for k := range x {
				if actual, expected := float64(word>>(8*k)&255), 255*float64(x[k])*float64(y[k]); math.Abs(actual-expected) > 0.52 {
					t.Fatalf("%v: channel %d of %v × %v is %v, expected %v", isa, k, x, y, actual, expected)
				}
			}
		}
	}
}

func TestFixedPointFactorOfOneMatchesFloats(t *testing.T) {
	f, one := newFixture(), [4]float32{1, 1, 1, 1}
	additive := layout.Packing{MinChannel: 0.5 / 255, OpaqueAlpha: float32(math.Inf(1))}
	for _, packing := range []layout.Packing{NewPacking(false), additive} {
		for level := range 255 {
			for _, fraction := range []int{0, 63, 64, 127} { // 64 is a tie in the rounding to 8 bits.
				value := float32(128*level+fraction) * (1.0 / layout.FixedOne)
				x := [4]float32{value, 0, value, value}
				actual, actualClass := f.packProduct(x, one, layout.FixedColors, packing)
				if expected, expectedClass := f.packProduct(x, one, 0, packing); actual != expected || actualClass != expectedClass {
					t.Fatalf("%+v, value %v: color %#x of class %d, expected %#x of class %d", packing, value, actual, actualClass, expected, expectedClass)
				}
			}
		}
	}
}
