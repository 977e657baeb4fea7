package shade_test

import (
	"image"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/shade"
)

// The filter skips the weights of a vector that is entirely lit or entirely shadowed. Single texels
// within large regions of each kind must still count, at every position in a window.
func TestShadowFilterFindsSingleTexels(t *testing.T) {
	depth, shadows := rastertest.Must(raster.NewDepthBuffer(image.Rect(0, 0, imageSize, imageSize))), new(shade.ShadowMap)
	for i := range imageSize * imageSize {
		p := convertIndexToPixel(i)
		if isLeft, isException := p.X < imageSize/2, p.X%13 == 5 && p.Y%11 == 4; isLeft != isException {
			depth.TestAndSet(p.X, p.Y, -100)
		}
	}
	if err := shadows.Load(depth, new(raster.Scene)); err != nil {
		t.Fatal(err)
	}
	assertTentFilter(t, shadows, depth)
}
