package shadow

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// bandHeight is the number of rows of texels in one trapezoid of an outline mesh.
const bandHeight = 2 * coarsestTexel

// newOutlineMesh returns a strip of trapezoids that covers every point at which texels, with
// bilinear filtering, is not transparent. The whole texture would extend from -1 to 1 in x and y.
func newOutlineMesh(texels *image.RGBA) *raster.Mesh {
	size, mesh := texels.Rect.Size(), &raster.Mesh{Indices: []uint32{}}
	extent := findVisibleExtent(texels, texels.Rect)
	for y := extent.Min.Y; !extent.Empty(); y = min(y+bandHeight, extent.Max.Y) {
		// This edge of the strip is shared by the bands above and below it.
		span := findVisibleExtent(texels, image.Rect(0, y-bandHeight-1, size.X, y+bandHeight+1))
		for _, x := range [2]int{span.Min.X, span.Max.X} {
			u, v := float32(x)/float32(size.X), float32(y)/float32(size.Y)
			mesh.Vertices = append(mesh.Vertices, raster.Vertex{Position: mgl32.Vec3{u + u - 1, 1 - v - v}, UV: mgl32.Vec2{u, v}})
		}
		if n := uint32(len(mesh.Vertices)); n >= 4 {
			mesh.Indices = append(mesh.Indices, n-4, n-2, n-3, n-3, n-2, n-1)
		}
		if y == extent.Max.Y {
			break
		}
	}
	return mesh
}

// findVisibleExtent returns the bounding box of the texels in r that are not transparent, with a
// margin of one texel for the filter.
func findVisibleExtent(texels *image.RGBA, r image.Rectangle) (extent image.Rectangle) {
	r = r.Intersect(texels.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row, left, right := texels.Pix[y*texels.Stride:], r.Min.X, r.Max.X
		for left < right && row[4*left+3] == 0 {
			left++
		}
		for left < right && row[4*right-1] == 0 {
			right--
		}
		if left < right {
			extent = extent.Union(image.Rect(left-1, y-1, right+1, y+2))
		}
	}
	return extent.Intersect(texels.Rect)
}
