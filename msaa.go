package raster

import (
	"fmt"
	"math/bits"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/surface"
)

// With multisampling, coverage, depth and color are stored for several samples in each
// pixel, but a triangle is shaded only once there. The pixel is the mean of its samples, so
// edges are antialiased for much less than the cost of a larger image.

// sampleOffsets holds Direct3D's standard sample patterns, in sixteenths of a pixel from
// its center, indexed by log2 of the sample count.
var sampleOffsets = [...][][2]int32{
	{{0, 0}},
	{{4, 4}, {-4, -4}},
	{{-2, -6}, {6, -2}, {-6, 2}, {2, 6}},
	{{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}},
	{
		{1, 1}, {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3}, {3, -5},
		{-2, 6}, {0, -7}, {-4, -6}, {-6, 4}, {-8, 0}, {7, -4}, {6, 7}, {-7, -8},
	},
}

func checkSamples(n int) error {
	if n < 1 || n > layout.MaxSamples || n&(n-1) != 0 {
		return fmt.Errorf("raster: invalid count of %d samples: must be 1, 2, 4, 8 or 16", n)
	}
	return nil
}

// setSamples sets the sample count of t to n. Zero means one.
func setSamples(t *surface.Target, n int) error {
	if t.Samples = 1; n == 0 {
		return nil
	}
	t.Samples = n
	return checkSamples(n)
}

// samplePattern returns the pattern for a sample count, in the layout of the kernels.
func samplePattern(samples int) *layout.Pattern { return &patterns[bits.TrailingZeros(uint(samples))] }

var patterns = func() (all [len(sampleOffsets)]layout.Pattern) {
	const sixteenth = layout.Subpixels / 16
	for shift, offsets := range sampleOffsets {
		p := &all[shift]
		p.Count, p.Shift = int32(len(offsets)), int32(shift)
		for i, d := range offsets {
			x, y := int(8+d[0])*sixteenth, int(8+d[1])*sixteenth
			p.DX[i], p.DY[i], p.Position[i] = d[0], d[1], layout.MakeXY(x, y)
			p.Radius = max(p.Radius, sixteenth*layout.Fixed(max(d[0], -d[0], d[1], -d[1])))
			for lane := range layout.Lanes {
				p.X[i][lane], p.Y[i][lane] = float32(lane%4*layout.Subpixels+x), float32(lane/4*layout.Subpixels+y)
			}
		}
	}
	return all
}()
