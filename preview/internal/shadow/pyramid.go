package shadow

import "image"

// A level is one term of the shadow. Each level has half the resolution of the previous one.
type level struct {
	// maxHeight, relative to the model's largest dimension, is where a surface adds nothing.
	maxHeight float32
	opacity   float32 // the maximum, under a surface on the ground
	blurCount int
}

// levels sum to a shadow that is dark and sharp where the model is near the ground, and
// faint and wide where it is high above it.
var levels = [...]level{{0.03, 0.22, 1}, {0.35, 0.2, 1}, {0.7, 0.14, 1}, {1.5, 0.2, 2}}

const (
	// coarsestTexel is the width of a texel of the last level, in texels of the first.
	coarsestTexel = 1 << (len(levels) - 1)
	// contactWeight is the extra weight of a surface that touches the ground. Without it, the
	// blurs would erase the shadow around a thin leg.
	contactWeight = 5
	// marginTexels is at least the sum of the radii of all the blurs.
	marginTexels = 3 * coarsestTexel
)

// sumLevels returns a black image whose alpha is the shadow of a height map. The width and
// the height in size are multiples of coarsestTexel. It overwrites heights.
func sumLevels(heights []float32, size image.Point) *image.RGBA {
	var planes [len(levels)][]float32
	var gradients [len(levels)]float32 // of a texel's contribution, with respect to its height
	planes[0] = heights
	for k, l := range levels {
		gradients[k] = l.opacity / l.maxHeight / float32(int(1)<<(2*k))
		if k > 0 {
			planes[k] = make([]float32, len(heights)>>(2*k))
		}
	}
	// The margin has a height only under an outlier, whose shadow would be clipped.
	interior := image.Rectangle{Max: size}.Inset(marginTexels - 1)
	for y := range size.Y {
		row := heights[y*size.X:][:size.X]
		if y < interior.Min.Y || y >= interior.Max.Y {
			clear(row)
			continue
		}
		clear(row[:interior.Min.X])
		clear(row[interior.Max.X:])
		for x := interior.Min.X; x < interior.Max.X; x++ {
			height := max(row[x], 0)
			row[x] = 0
			weight := float32(1)
			if height < levels[0].maxHeight {
				weight += float32((levels[0].maxHeight - height) * (contactWeight / levels[0].maxHeight))
			}
			for k := len(levels) - 1; k >= 0 && height < levels[k].maxHeight; k-- {
				texel := &planes[k][(y>>k)*(size.X>>k)+x>>k]
				*texel += float32((levels[k].maxHeight - height) * gradients[k] * weight)
				if *texel > levels[k].opacity {
					*texel = levels[k].opacity
				}
			}
		}
	}

	for k := len(levels) - 1; k >= 0; k-- {
		width := size.X >> k
		if k+1 < len(levels) {
			addUpsampled(planes[k], planes[k+1], width)
		}
		for range levels[k].blurCount {
			blurPlane(planes[k], width)
		}
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i, opacity := range planes[0] {
		img.Pix[4*i+3] = uint8(float32(opacity*255) + 0.5)
	}
	return img
}

// addUpsampled adds each texel of src to 2×2 texels of dst, whose rows have the given width.
func addUpsampled(dst, src []float32, width int) {
	for y := range len(dst) / width {
		row := dst[y*width:][:width]
		for x, value := range src[y/2*(width/2):][:width/2] {
			row[2*x] += value
			row[2*x+1] += value
		}
	}
}

// blurPlane applies a 3×3 box filter to plane, which is zero beyond its borders.
func blurPlane(plane []float32, width int) {
	previous, zeros := make([]float32, width), make([]float32, width) // previous is the row above, unfiltered.
	for ; len(plane) > 0; plane = plane[width:] {
		row, next := plane[:width], zeros
		if len(plane) > width {
			next = plane[width:][:width]
		}
		left, center := float32(0), previous[0]+row[0]+next[0]
		for x := 1; x < width; x++ {
			right := previous[x] + row[x] + next[x]
			previous[x-1], row[x-1] = row[x-1], (left+center+right)*(1.0/9)
			left, center = center, right
		}
		previous[width-1], row[width-1] = row[width-1], (left+center)*(1.0/9)
	}
}
