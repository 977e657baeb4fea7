// Package rastertest provides the scenes, images, random data and assertions that the tests
// of several packages share.
package rastertest

import (
	"image/color"
	"math"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

// Opaque colors, and the values that tests iterate over.
var (
	Black = color.RGBA{0, 0, 0, 255}
	White = color.RGBA{255, 255, 255, 255}
	Red   = color.RGBA{255, 0, 0, 255}
	Green = color.RGBA{0, 255, 0, 255}
	Blue  = color.RGBA{0, 0, 255, 255}

	SampleCounts = []int{1, 2, 4, 8, 16}
	Rasterizers  = []struct {
		Name string
		raster.Rasterizer
	}{{"scanline", raster.Scanline}, {"box", raster.BoundingBox}, {"auto", raster.Auto}}
)

// ForEachISA runs f on each instruction set that this processor has.
func ForEachISA(f func(kernel.ISA)) {
	defer kernel.SetISA(kernel.BestISA())
	for _, isa := range kernel.SupportedISAs() {
		kernel.SetISA(isa)
		f(isa)
	}
}

// ForEachBackend runs a subtest for each instruction set and rasterizer. With -short, the
// instruction sets other than the best run only raster.Auto, which uses both of the others.
func ForEachBackend(t *testing.T, f func(t *testing.T, r raster.Rasterizer)) {
	ForEachISA(func(isa kernel.ISA) {
		for _, r := range Rasterizers {
			if testing.Short() && isa != kernel.BestISA() && r.Rasterizer != raster.Auto {
				continue
			}
			t.Run(isa.String()+"/"+r.Name, func(t *testing.T) { f(t, r.Rasterizer) })
		}
	})
}

// Must returns v, and panics if err is not nil.
func Must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// IterationCount returns the number of seeds for a property test: n, or a tenth of it with
// -short.
func IterationCount(n int) int {
	if testing.Short() {
		return (n + 9) / 10
	}
	return n
}

// Special values, and a red with an alpha of one half.
var (
	NaN = float32(math.NaN())
	Inf = float32(math.Inf(1))

	HalfRed = color.RGBA{128, 0, 0, 128}
)

// AllInputs is the set of all fragment inputs.
const AllInputs = raster.InputPosition<<1 - 1
