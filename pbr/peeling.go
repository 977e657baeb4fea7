package pbr

import (
	"context"
	"image"
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/shade"
)

// A depthPeeler removes the nearest layer of transmissive surfaces from a scene.
type depthPeeler struct {
	transmissive raster.Scene // those objects only, with at most maxPeelingSamples
	// nearest has the depth of their nearest sample in each pixel of the current band, and
	// of a margin of one pixel. Where one surface covers part of a pixel, the one behind it
	// therefore remains, and no gap appears along the silhouette.
	nearest *raster.Plane
}

const maxPeelingSamples = 4

// newDepthPeeler replaces scene.Objects, which must be valid, with a copy whose shaders
// discard that layer. b is the backdrop that the scene is drawn into.
func newDepthPeeler(ctx context.Context, scene *raster.Scene, b *Backdrop) (*depthPeeler, error) {
	p := &depthPeeler{transmissive: *scene}
	p.transmissive.Objects, p.transmissive.Samples, p.transmissive.Supersample = nil, min(max(scene.Samples, 1), maxPeelingSamples), false
	objects := make([]raster.Object, 0, 2*len(scene.Objects))
	for _, object := range scene.Objects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if source, ok := program.SourceOf(object.Shader).(*materialSource); ok && source.material.readsBackdrop() {
			p.transmissive.Objects = append(p.transmissive.Objects, object)
			objects = p.appendInnerPasses(objects, object, source, b)
			continue
		}
		if isBlended(&object) { // In front of that layer, it would be blended twice.
			object.Shader = &peeledShader{shader: object.Shader, isPeeled: p.isInFront}
		}
		objects = append(objects, object)
	}
	scene.Objects = objects
	return p, nil
}

// appendInnerPasses appends the objects that draw a transmissive object, whose shader has
// source, behind the nearest layer. One alpha cannot filter the channels separately, so the
// first multiplies by the transmittance, and the second adds the surface's own light. That is
// the shader's output if it reads b, which is black during these passes.
func (p *depthPeeler) appendInnerPasses(objects []raster.Object, object raster.Object, source *materialSource, b *Backdrop) []raster.Object {
	// The front faces of a solid account for all of its attenuation.
	if source.material.Volume.isEnabled(&source.material) && object.Cull == raster.CullNone {
		object.Cull = raster.CullBack
	}
	shader := &peeledShader{shader: object.Shader, isPeeled: p.isNearestLayer}
	if source.backdrop == b {
		object.Shader = &peeledShader{shader: source.getFilter(), isPeeled: p.isNearestLayer}
		object.Blend, object.Cutout = raster.BlendMultiply, 0
		objects = append(objects, object)
		object.Blend, shader.isAdditive = raster.BlendScreen, true
	} else if object.Blend == raster.BlendSrc {
		object.Blend = raster.BlendOver
	}
	object.Shader = shader
	return append(objects, object)
}

// isBlended reports whether object may be translucent. It is false for a shader that reads
// the vertex colors: those are usually opaque, which a draw cannot detect in a peeledShader.
func isBlended(object *raster.Object) bool {
	return object.Shader != nil && object.Cutout == 0 && !raster.IsOpaque(object.Shader) && object.Shader.Inputs()&raster.InputColor == 0
}

// drawNearestDepths prepares the shaders for the pixels of band.
func (p *depthPeeler) drawNearestDepths(ctx context.Context, band image.Rectangle) error {
	bounds := image.Rect(band.Min.X, band.Min.Y-1, band.Max.X, band.Max.Y+1)
	if bounds.Dy() > maxImageSize {
		bounds = band
	}
	framebuffer, err := raster.NewFramebuffer(image.NewGray(bounds), p.transmissive.Samples)
	if err != nil {
		return err
	}
	depths := framebuffer.Depth()
	if _, err := depths.Draw(ctx, &p.transmissive); err != nil {
		return err
	}
	p.nearest = raster.NewPlane(bounds)
	return depths.Read(p.nearest)
}

// isNearestLayer reports whether a transmissive fragment belongs to the nearest layer.
// variation is the range of its plane's depths within the pixel.
func (p *depthPeeler) isNearestLayer(x, y int, depth, variation float32) bool {
	const relativeTolerance = 1.0 / (1 << 20)
	nearest := p.nearest.At(x, y)
	tolerance := float32(relativeTolerance * max(1, nearest, -nearest))
	if p.transmissive.Samples > 1 {
		// The nearest sample may be on an adjacent triangle of the same surface.
		tolerance += max(variation, limitGradient(p.nearest.At(x-1, y), nearest, p.nearest.At(x+1, y))+limitGradient(p.nearest.At(x, y-1), nearest, p.nearest.At(x, y+1)))
	}
	return !(depth-nearest > tolerance)
}

// limitGradient returns the magnitude of the gradient of three consecutive depths, by the
// minmod limiter, which ignores a discontinuity on either side. Depths may be +Inf or NaN.
func limitGradient(a, b, c float32) float32 {
	if a < b && b < c || a > b && b > c {
		return min(max(a-b, b-a), max(b-c, c-b))
	}
	return 0
}

// isInFront reports whether a fragment has a transmissive surface behind it.
func (p *depthPeeler) isInFront(x, y int, depth, _ float32) bool {
	nearest := p.nearest.At(x, y)
	return depth <= nearest && nearest <= math.MaxFloat32
}

// A peeledShader is a shader that discards the fragments for which isPeeled is true.
type peeledShader struct {
	shader   raster.Shader
	isPeeled func(x, y int, depth, variation float32) bool
	// isAdditive replaces the shader's alpha with the lowest that is valid for its color.
	isAdditive bool
}

// depthVariation outputs the range of a triangle's depths within a pixel.
var depthVariation = shade.Raw(shade.FWidth(shade.Depth))

func (s *peeledShader) Inputs() raster.Inputs {
	return s.shader.Inputs() | depthVariation.Inputs() | raster.InputPixel | raster.InputDepth
}

func (s *peeledShader) Shade(f *raster.Fragments) {
	var vertexColors [4][raster.MaxFragments]float32
	for k, channel := range f.Color {
		copy(vertexColors[k][:], channel[:f.Len])
	}
	depthVariation.Shade(f)
	remainingCount := f.Len
	for i := range f.Len {
		if s.isPeeled(int(f.X[i]), int(f.Y[i]), f.Depth[i], f.Color[0][i]) {
			f.Discard(i)
			remainingCount--
		}
	}
	for k, channel := range f.Color {
		copy(channel[:f.Len], vertexColors[k][:])
	}
	if remainingCount == 0 {
		return
	}
	s.shader.Shade(f)
	if s.isAdditive {
		for i := range f.Len {
			f.Color[3][i] = max(f.Color[0][i], f.Color[1][i], f.Color[2][i])
		}
	}
}
