// Package ssao computes screen-space ambient occlusion once for a full image, from the
// depths of its view.
//
// Each texel of a [Map] measures the concavity of the depths between pairs of opposite taps.
// Planes and convex surfaces have none, whatever their orientation and tessellation. The taps
// are the same for all texels, so there is no dither to remove. The map is usually smaller than the image,
// and each fragment interpolates the texels that are at its own depth.
package ssao

import (
	"context"
	"image"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/shade"
)

const (
	// An image of up to maxFullSize pixels on each axis has a map of the same size. Above that,
	// the map's size grows as the square root of the image's, up to maxMapSize.
	maxFullSize, maxMapSize = 256, 1024
	// relativeRadius is the sampling radius, relative to the map's larger dimension.
	relativeRadius = 1.0 / 14
	// margin is the width of the map around the model, whose edge interpolates those texels.
	margin = 1
	// maxStride is the maximum length of a map's row, with its margins and its padding.
	maxStride = maxMapSize + 2*layout.Lanes
	// bandHeight is the number of rows in one task, and minTexelsPerWorker is the number of
	// texels that justifies a goroutine.
	bandHeight, minTexelsPerWorker = 32, 8192
	// minOccluderAlpha is the alpha below which a surface is omitted from the map. The map
	// has one layer, so it holds the surface that contributes most to the pixel.
	minOccluderAlpha = 0.85
)

// A Map holds the ambient occlusion of a view. It must not be copied, and must be updated
// before a shader that reads it is drawn.
type Map struct{ source expr.OcclusionMap }

// rendererPool keeps the buffers of the depth pass for the next view, such as the next frame
// of a turntable.
var rendererPool = sync.Pool{New: func() any { return new(depthpass.Renderer) }}

// Visibility returns the fraction of ambient light at each fragment, as of the last Update
// before each draw.
func (m *Map) Visibility() shade.Float {
	fetch := expr.NewFetch(expr.Occlusion, 0, expr.Source{Occlusion: &m.source}, expr.Screen.Node(0), expr.Screen.Node(1), expr.Depth.Node(0))
	return shade.Vec4(expr.NewVector(fetch)).X()
}

// IsOccluded reports whether Visibility may be below 1.
func (m *Map) IsOccluded() bool { return m.source.View.Stride != 0 }

// clearTexels makes Visibility 1. With a zero view, every fragment reads the first texels.
func (m *Map) clearTexels() {
	m.source = expr.OcclusionMap{Texels: append(m.source.Texels[:0], 0, 0, 0, 0)}
}

// computeMapSize returns the resolution of the map for an image of the given size.
func computeMapSize(imageSize image.Point) image.Point {
	longest := max(imageSize.X, imageSize.Y)
	scaled := min(longest, int(math.Sqrt(float64(maxFullSize*longest))), maxMapSize)
	return image.Pt(max(1, imageSize.X*scaled/longest), max(1, imageSize.Y*scaled/longest))
}

// computeRadius returns the sampling radius for a model that covers the given number of texels.
func computeRadius(covered image.Point) int {
	return max(2, int(relativeRadius*float64(max(covered.X, covered.Y))/framing.FillRatio))
}

// computeBounds returns the texels of the map for a model that covers the given ones, and the
// depths that are needed to compute them.
func computeBounds(covered image.Rectangle, radius int) (texels, depths image.Rectangle) {
	texels = covered.Inset(-margin)
	texels.Max.X += -texels.Dx() & (layout.Lanes - 1)
	depths = texels.Inset(-1 - radius) // The blur reads one more texel.
	depths.Max.X += layout.Lanes
	return texels, depths
}

// ComputePassSize returns the maximum size of the depth pass for an image.
func ComputePassSize(imageSize image.Point) image.Point {
	size := computeMapSize(imageSize)
	_, depths := computeBounds(image.Rectangle{Max: size}, computeRadius(size))
	return depths.Size()
}

// EstimateBytes returns an upper bound of what Map.Update allocates for an image, apart from its draw
// and its copy of the objects.
func EstimateBytes(imageSize image.Point) int64 {
	const texelBytes = 4 + 4 + 4       // the depth buffer, its row-major copy and the map
	size := ComputePassSize(imageSize) // A depth buffer is allocated in tiles.
	return texelBytes * int64(size.X+layout.TileSize) * int64(size.Y+layout.TileSize)
}

// Update computes the occlusion of objects in v, and reuses the memory of m. Their shaders are
// as package depthpass describes. After an error, nothing is occluded. workerCount is the
// raster.Scene.Workers of the depth pass.
func (m *Map) Update(ctx context.Context, objects []raster.Object, v framing.View, workerCount int) error {
	m.clearTexels()
	mapView := v
	mapView.Size, mapView.DepthRange = computeMapSize(v.Size), 1
	covered, radius := mapView.ModelPixels(), computeRadius(mapView.ModelSize())
	if covered.Empty() {
		return nil
	}
	occluders, err := depthpass.SelectOccluders(ctx, objects, minOccluderAlpha)
	if err != nil {
		return err
	}
	bounds, depthBounds := computeBounds(covered, radius)
	renderer := rendererPool.Get().(*depthpass.Renderer)
	defer rendererPool.Put(renderer)
	scene := mapView.BuildScene(occluders)
	scene.Workers = workerCount
	depths, err := renderer.DrawDepths(ctx, scene, depthBounds)
	if err != nil {
		return err
	}

	m.source.View = newView(v, mapView, bounds)
	// Behind opaque texels, a fragment is visible only in a crevice that is narrower than a
	// texel. Behind translucent ones, entire surfaces are visible.
	if !slices.ContainsFunc(objects, isTranslucentSurface) {
		m.source.View.CreviceOcclusion = maxOcclusion / 2
	}
	filter := newFilter(radius, depthBounds.Dx(), m.source.View.TexelsPerDepth)
	isOccluded := m.computeTexels(ctx, filter, bounds, depths, depthBounds)
	if err = ctx.Err(); err != nil || !isOccluded {
		m.clearTexels()
	}
	return err
}

func isTranslucentSurface(o raster.Object) bool {
	mesh := depthpass.FindMesh(&o)
	return mesh != nil && mesh.Primitive == raster.Triangles && depthpass.IsBlended(&o)
}

// newView returns the transform from the fragments of imageView to the texels of mapView
// within bounds.
func newView(imageView, mapView framing.View, bounds image.Rectangle) layout.OcclusionView {
	depthScale, depthOffset := imageView.ImageDepthMapping()
	// The origin of expr.Screen is the center of the image.
	twiceCenter := mapView.Size.Sub(bounds.Min.Mul(2)).Sub(image.Pt(1, 1))
	return layout.OcclusionView{
		Scale:          [3]float32{float32(mapView.Size.X) / float32(imageView.Size.X), float32(mapView.Size.Y) / float32(imageView.Size.Y), depthScale},
		Offset:         [3]float32{float32(twiceCenter.X) / 2, float32(twiceCenter.Y) / 2, depthOffset},
		Max:            [2]float32{float32(bounds.Dx()) - 1.01, float32(bounds.Dy()) - 1.01},
		Stride:         int32(bounds.Dx()),
		TexelsPerDepth: mapView.TexelsPerDepth(),
	}
}

// computeTexels sets the texels of m, which cover bounds, and reports whether any is occluded.
// They are incomplete if ctx is done.
func (m *Map) computeTexels(ctx context.Context, filter *layout.OcclusionFilter, bounds image.Rectangle, depths []float32, depthBounds image.Rectangle) bool {
	width, height := bounds.Dx(), bounds.Dy()
	count := width*height + 2 // The kernel fetches four texels to use two.
	m.source.Texels = depthpass.ResizeBuffer(m.source.Texels, count)
	origin := bounds.Min.Sub(depthBounds.Min)
	var isOccluded atomic.Bool
	parallel.ForEachTask((height+bandHeight-1)/bandHeight, minTexelsPerWorker/(width*bandHeight)+1, func(band int) {
		// Each row of the map is blurred from three unblurred ones, which start one texel to its left.
		var ring [3][maxStride + layout.Lanes]uint32
		above, middle, below := ring[0][:], ring[1][:], ring[2][:]
		top := band * bandHeight
		for y := top - 1; y <= min(top+bandHeight, height) && ctx.Err() == nil; y++ {
			above, middle, below = middle, below, above
			if kernel.GatherOcclusion(filter, below, depths, (origin.Y+y)*depthBounds.Dx()+origin.X-1, width+layout.Lanes) {
				isOccluded.Store(true)
			}
			if y > top && ctx.Err() == nil {
				kernel.BlurOcclusion(filter, m.source.Texels[(y-1)*width:][:width], above, middle, below, width)
			}
		}
	})
	return isOccluded.Load()
}
