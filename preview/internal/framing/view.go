package framing

import (
	"context"
	"image"
	"iter"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

const (
	// FillRatio is the fraction of the image's width or height that a model spans.
	FillRatio = 0.88
	// ExtendedDepth is the View.DepthRange for geometry that lies outside the model's bounds.
	ExtendedDepth = 16
	// maxZoom limits the magnification of a model that is seen end-on.
	maxZoom = 4
)

// A View is one camera position, for an image of a given size.
type View struct {
	// Projection has its near and far planes just outside the model's bounds.
	ToEye, Projection mgl64.Mat4
	// DepthRange is the factor by which Scene extends the depth range of Projection.
	DepthRange float64
	Size       image.Point

	modelRect ndcRect // contains the model
	spanRect  ndcRect // has the typical size of the model
	// imageMatrices, if not nil, are the matrices of the image. They differ from ToEye and
	// Projection in their depth range, and possibly in the directions of their axes.
	imageMatrices *cameraMatrices
}

// EyeBasis returns the axes of eye space.
func (v View) EyeBasis() (b Basis) {
	for k := range b {
		b[k] = exact.Normalize(v.ToEye.Row(k).Vec3())
	}
	return b
}

// ModelPixels returns the bounding rectangle of the model in the image.
func (v View) ModelPixels() image.Rectangle { return v.modelRect.toPixels(v.Size) }

// ModelSize returns the approximate size of the model in pixels, up to that of the image. It
// does not change as the eye orbits.
func (v View) ModelSize() image.Point { return v.spanRect.toPixels(v.Size).Size() }

// ImageScene returns the scene of the image, without objects.
func (v View) ImageScene() *raster.Scene {
	scene := v.BuildScene(nil)
	if v.imageMatrices != nil {
		scene.View, scene.Projection = exact.NarrowMat(&v.imageMatrices.view), exact.NarrowMat(&v.imageMatrices.projection)
	}
	return scene
}

// ImageDepthMapping returns the scale and then the offset that convert a depth in ImageScene to
// the depth under v.Projection.
func (v View) ImageDepthMapping() (scale, offset float32) {
	if v.imageMatrices == nil {
		return float32(v.DepthRange), float32((1 - v.DepthRange) / 2)
	}
	// In normalized device coordinates, z is a + b·t, where t is 1/w in perspective, and
	// otherwise the distance along the view.
	computeCoefficients := func(p *mgl64.Mat4) (a, b float64) {
		if p[11] != 0 {
			return p[10] / p[11], p[14]
		}
		return p[14] / p[15], math.Abs(p[10]) / p[15]
	}
	imageA, imageB := computeCoefficients(&v.imageMatrices.projection)
	a, b := computeCoefficients(&v.Projection)
	k := b / imageB
	return float32(k), float32((1 + a - float64(k*(1+imageA))) / 2)
}

// TexelsPerDepth returns the length of the depth range in texel widths, at the middle
// of that range. That scale preserves planes and, with a narrow field of view, nearly
// preserves angles.
func (v View) TexelsPerDepth() float32 {
	p := &v.Projection
	perUnit := -p[10] // of z in clip space, for each unit of distance
	if p[11] != 0 {   // in perspective, where both that and x are divided by the distance
		middle := p[14] / p[10]
		perUnit = -p[14] / middle
	}
	return float32(p[5] * float64(v.Size.Y) / perUnit)
}

// ComputeDepthBias returns the raster.Object.DepthBias that moves an object of ImageScene toward
// the eye, by about the given number of pixel widths.
func (v View) ComputeDepthBias(pixelCount float32) float32 {
	scale, _ := v.ImageDepthMapping()
	if bias := -pixelCount / (v.TexelsPerDepth() * scale); exact.IsFinite(bias) {
		return bias
	}
	return 0
}

// BuildScene returns the scene that draws objects in this view, with the depth range of v.DepthRange.
func (v View) BuildScene(objects []raster.Object) *raster.Scene {
	projection := exact.MulMat(new(mgl64.Scale3D(1, 1, 1/v.DepthRange)), &v.Projection)
	return &raster.Scene{
		View: exact.NarrowMat(&v.ToEye), Projection: exact.NarrowMat(&projection),
		Viewport: image.Rectangle{Max: v.Size}, Objects: objects,
	}
}

// FitViews returns count views, over which the model rotates once about its up axis in
// equal steps. They have one projection, with which its poses together fill an image of the
// given size. e must be the extent of the poses.
func (e *Extent) FitViews(ctx context.Context, poses iter.Seq2[*Geometry, error], camera raster.Camera, size image.Point, count int) ([]View, error) {
	center, modelSize := e.Upright.Measure(e.Bounds)
	bounds := e.Bounds
	if count > 1 { // The bounds must contain the model at every angle.
		cube := newCube(center, float64(math.Sqrt(exact.Dot(modelSize, modelSize))/2))
		bounds = cube.narrow()
	}
	firstToEye, fitted := camera.Fit(bounds, size)
	toEye, projection := exact.WidenMat(&firstToEye), exact.WidenMat(&fitted)

	views, union := make([]View, count), emptyRect
	for i := range views {
		v := &views[i]
		v.ToEye, v.DepthRange, v.Size, v.modelRect = toEye, 1, size, emptyRect
		if e.exceedsBounds {
			v.DepthRange = ExtendedDepth
		}
		if i > 0 {
			v.ToEye = exact.MulMat(&toEye, new(e.Upright.rotateAround(center, 2*math.Pi*float64(i)/float64(count))))
		}
	}
	for g, err := range poses {
		for i := 0; i < count && err == nil; i++ {
			v := &views[i]
			v.modelRect, err = g.project(ctx, exact.MulMat(&projection, &v.ToEye), v.modelRect)
			union = union.unite(v.modelRect)
		}
		if err != nil {
			return nil, err
		}
	}

	// The camera fits a box, whose corners are usually far outside the model's silhouette.
	zoom := union.computeZoom()
	for i := range views {
		v := &views[i]
		v.Projection, v.modelRect = exact.MulMat(&zoom, &projection), v.modelRect.transform(&zoom)
		v.spanRect = v.modelRect
	}
	return views, nil
}

// project returns r, extended to contain the included vertices that are in the view.
func (g *Geometry) project(ctx context.Context, worldToClip mgl64.Mat4, r ndcRect) (ndcRect, error) {
	for i := range g.instances {
		n := &g.instances[i]
		if n.isExcluded {
			continue
		}
		toWorld := n.modelMatrix()
		toClip, hasOutliers := exact.MulMat(&worldToClip, &toWorld), !g.region.containsBox(&n.bounds)
		// projectPoint returns the projection of a point, and whether that is within r.
		projectPoint := func(x, y, z float64) (ndcX, ndcY float64, isInside bool) {
			w := transformRow(&toClip, 3, x, y, z)
			ndcX, ndcY = transformRow(&toClip, 0, x, y, z)/w, transformRow(&toClip, 1, x, y, z)/w
			return ndcX, ndcY, w > 0 && r.contains(ndcX, ndcY)
		}
		canSkip := func(local *box) bool {
			for k := range 8 {
				corner := local.selectCorner(k)
				if _, _, isInside := projectPoint(corner[0], corner[1], corner[2]); !isInside {
					return false
				}
			}
			return true
		}
		err := n.vertices.forEachPosition(ctx, canSkip, func(p *mgl32.Vec3) {
			x, y, isInside := projectPoint(float64(p[0]), float64(p[1]), float64(p[2]))
			if isInside || !(math.Abs(x) <= 1 && math.Abs(y) <= 1) { // The second test also rejects NaN.
				return
			}
			if !hasOutliers || g.region.containsPoint(transformPoint(&toWorld, exact.WidenVec(*p))) {
				r = r.unite(ndcRect{mgl64.Vec2{x, y}, mgl64.Vec2{x, y}})
			}
		})
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

// An ndcRect is a rectangle in normalized device coordinates: from -1 to 1, with y up.
type ndcRect struct{ min, max mgl64.Vec2 }

var (
	emptyRect = ndcRect{min: mgl64.Vec2{1, 1}, max: mgl64.Vec2{-1, -1}}
	fullRect  = ndcRect{min: emptyRect.max, max: emptyRect.min}
)

func (r *ndcRect) contains(x, y float64) bool {
	return x >= r.min[0] && x <= r.max[0] && y >= r.min[1] && y <= r.max[1]
}

func (r ndcRect) unite(s ndcRect) ndcRect {
	for k := range r.min {
		r.min[k], r.max[k] = min(r.min[k], s.min[k]), max(r.max[k], s.max[k])
	}
	return r
}

// computeZoom returns the transform that centers r, and scales it to FillRatio of the image.
func (r ndcRect) computeZoom() mgl64.Mat4 {
	k := min(2*FillRatio/max(math.Abs(r.max[0]-r.min[0]), math.Abs(r.max[1]-r.min[1])), maxZoom)
	return mgl64.Mat4{0: k, 5: k, 10: 1, 12: -k * (r.min[0] + r.max[0]) / 2, 13: -k * (r.min[1] + r.max[1]) / 2, 15: 1}
}

func (r ndcRect) transform(m *mgl64.Mat4) ndcRect {
	return ndcRect{exact.MulVec(m, r.min.Vec4(0, 1)).Vec2(), exact.MulVec(m, r.max.Vec4(0, 1)).Vec2()}
}

// toPixels returns the pixels that r touches in an image of the given size.
func (r ndcRect) toPixels(size image.Point) image.Rectangle {
	toPixel := func(x float64, pixelCount int) int { return int((min(max(x, -2), 2) + 1) * float64(pixelCount) / 2) }
	return image.Rectangle{
		Min: image.Pt(toPixel(r.min[0], size.X), toPixel(-r.max[1], size.Y)),
		Max: image.Pt(toPixel(r.max[0], size.X)+1, toPixel(-r.min[1], size.Y)+1),
	}.Intersect(image.Rectangle{Max: size})
}
