package texture

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A region is a rectangle of a level's texels in row-major order.
type region struct {
	rect   image.Rectangle // in the level's coordinates
	texels []uint32
}

// countRegionWords returns the storage size of a region. The kernels read two rows past a region
// of one row, with a weight of zero, and access up to four vectors past the last texel.
func countRegionWords(size image.Point) int { return size.X*(size.Y+2) + 4*layout.Lanes }

// setBounds sets the bounds of m to r, reusing its storage.
func (m *region) setBounds(r image.Rectangle) {
	m.rect, m.texels = r, slices.Grow(m.texels[:0], countRegionWords(r.Size()))[:r.Dx()*r.Dy()]
}

// paddedTexels returns the texels, followed by the padding that the kernels access.
func (m *region) paddedTexels() []uint32 { return m.texels[:countRegionWords(m.rect.Size())] }

// downsampleRegion sets b.filtered to the texels r of the level that follows a level of the given
// size. Each is the area-weighted mean of its texels in source, which must start at 2*r.Min.
func (b *tileBuffers) downsampleRegion(source *region, size image.Point, r image.Rectangle, isWide bool) {
	b.filtered.setBounds(r)
	dst, src, stride := b.filtered.paddedTexels(), source.paddedTexels(), source.rect.Dx()
	if size.X == 1 { // A column has the layout of a row, and filtering it as one uses every lane.
		size, r, stride = image.Pt(size.Y, 1), image.Rect(r.Min.Y, 0, r.Max.Y, 1), 0
	}
	width := r.Dx()
	if size.X%2 == 0 && (size.Y%2 == 0 || size.Y == 1) {
		if size.Y == 1 {
			stride = 0
		}
		for y := range r.Dy() {
			kernel.DownsampleBox(&b.mipmapping, dst[y*width:], src[2*y*stride:], stride, width, isWide)
		}
		return
	}
	for x, columns := 0, &b.mipmapping.ColumnWeights; x < width; x++ {
		w := computeTapWeights(r.Min.X+x, size.X)
		columns[0][x], columns[1][x], columns[2][x] = w.First, w.Second, w.Third
	}
	for y := range r.Dy() {
		kernel.DownsampleWeighted(&b.mipmapping, dst[y*width:], src[2*y*stride:], stride, width, isWide, computeTapWeights(r.Min.Y+y, size.Y))
	}
}

// computeTapWeights returns the weights for texel i of the next level, along an axis of size texels.
func computeTapWeights(i, size int) layout.TapWeights {
	switch {
	case size == 1:
		return layout.TapWeights{First: 256}
	case size%2 == 0:
		return layout.TapWeights{First: 128, Second: 128}
	}
	first, third := uint32(256*(size/2-i)+size/2)/uint32(size), uint32(256*(i+1)+size/2)/uint32(size)
	return layout.TapWeights{First: first, Second: 256 - first - third, Third: third}
}

// computeFootprint returns the texels of l that the texels r of the next level are filtered from.
// Along an axis of odd size, neighboring texels share a source texel.
func (l level) computeFootprint(r image.Rectangle) image.Rectangle {
	return image.Rectangle{r.Min.Mul(2), r.Max.Mul(2).Add(l.size.Mod(image.Rect(0, 0, 2, 2)))}.Intersect(l.bounds())
}

// findDependents returns the texels of the next level whose footprints overlap the texels r of l.
func (l level) findDependents(r image.Rectangle) image.Rectangle {
	dependents := image.Rectangle{r.Min.Sub(l.size.Mod(image.Rect(0, 0, 2, 2))).Div(2), r.Max.Add(image.Pt(1, 1)).Div(2)}
	return dependents.Intersect(image.Rectangle{Max: computeLevelSize(l.size, 1)})
}
