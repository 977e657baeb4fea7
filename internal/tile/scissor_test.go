package tile

import (
	"testing"

	"github.com/raster/raster/internal/layout"
)

func TestRectMaskMatchesRect(t *testing.T) {
	for _, r := range []layout.Rect{{}, {Right: 64, Bottom: 64}, {Left: 5, Top: 2, Right: 7, Bottom: 3}, {Left: 3, Top: 31, Right: 61, Bottom: 64}} {
		mask := makeRectMask(r)
		for y := range layout.TileSize {
			for x := range layout.TileSize {
				index := uint(layout.ComputeSampleIndex(x, y, 1))
				if actual := mask.maskBlock(index/layout.Lanes)>>(index%layout.Lanes)&1 != 0; actual != r.Contains(x, y) {
					t.Fatalf("rect %v: pixel (%d, %d) is in the mask = %t, expected %t", r, x, y, actual, !actual)
				}
			}
		}
	}
}
