package pbr

import (
	"context"
	"errors"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/hdr"
	"github.com/raster/raster/internal/exact"
)

// PanoramaWidth is the width of a panorama that has all the detail that an [Environment] holds.
const PanoramaWidth = 4 * environmentCells

// newHDREnvironment adds each pixel of panorama to the four nearest texels of level 0.
// Sampling the panorama at each texel instead could miss a sun, or overweight it.
func newHDREnvironment(panorama *hdr.Image) (*Environment, error) {
	if panorama == nil {
		return nil, errors.New("pbr: NewEnvironment: the panorama is nil")
	}
	const width, height = PanoramaWidth, PanoramaWidth / 2
	// Several pixels then fall within each texel.
	panorama, err := panorama.Resize(context.Background(), image.Pt(width, height))
	if err != nil {
		return nil, err
	}
	const size = environmentCells + 1
	sums := make([]mgl64.Vec4, size*size) // the weighted radiance, and the weight
	var azimuths [width]struct{ sin, cos float64 }
	for x := range azimuths {
		azimuths[x].sin, azimuths[x].cos = exact.Sincos((float64(x) + 0.5 - width/2) * (2 * math.Pi / width))
	}
	for y := range height {
		// sin is also proportional to the solid angle of a pixel.
		sin, cos := exact.Sincos((float64(y) + 0.5) * (math.Pi / height))
		for x, azimuth := range azimuths {
			u, v := encodeOctahedral(mgl64.Vec3{float64(sin * azimuth.sin), cos, float64(-sin * azimuth.cos)})
			u, v = float64(u*environmentCells), float64(v*environmentCells)
			radiance := exact.WidenVec(panorama.RadianceAt(x, y)).Vec4(1)
			for corner := range 4 {
				column, row := min(int(u), environmentCells-1)+corner%2, min(int(v), environmentCells-1)+corner/2
				weight := sin * (1 - math.Abs(u-float64(column))) * (1 - math.Abs(v-float64(row)))
				sum := &sums[findCanonicalTexel(column, row)]
				for k, value := range radiance {
					sum[k] += float64(weight * min(value, maxRadiance))
				}
			}
		}
	}
	e := &Environment{newEnvironmentTable(environmentCells)}
	sharp := selectLevel(&e.table, 0)
	for i := range sums {
		sum := sums[findCanonicalTexel(i%size, i/size)]
		*sharp.at(i%size, i/size) = exact.NarrowVec(exact.ScaleVec(sum.Vec3(), 1/sum[3]))
	}
	prefilterEnvironment(&e.table)
	return e, nil
}

// encodeOctahedral is toOctahedron on the CPU.
func encodeOctahedral(d mgl64.Vec3) (u, v float64) {
	scale, below := 0.5/(math.Abs(d[0])+math.Abs(d[1])+math.Abs(d[2])), min(d[1], 0)
	unfold := func(x float64) float64 { return float64((x+math.Copysign(below, x))*scale) + 0.5 }
	return unfold(d[0]), unfold(d[2])
}

// findCanonicalTexel returns one index for all the texels of level 0 that have the direction
// of (column, row). The two halves of each border have the same directions.
func findCanonicalTexel(column, row int) int {
	isSide, isTopOrBottom := column%environmentCells == 0, row%environmentCells == 0
	if isSide {
		row = min(row, environmentCells-row)
	}
	if isTopOrBottom {
		column = min(column, environmentCells-column)
	}
	return row*(environmentCells+1) + column
}
