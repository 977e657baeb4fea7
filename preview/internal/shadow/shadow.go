// Package shadow computes the soft shadow that a model casts on the ground under a
// uniform sky. It blurs a height map of the model, drawn from below.
package shadow

import (
	"context"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/shade"
)

const (
	// modelTexels is the number of texels that the model's largest dimension would span.
	modelTexels = 14 * coarsestTexel
	// MaxTextureSize is the maximum width and height of the shadow's texture, in texels.
	MaxTextureSize = modelTexels + 2*marginTexels
	// minCasterAlpha is the alpha below which a surface casts no shadow. Clear glass is above it.
	minCasterAlpha = 0.25
)

// A Shadow is a texture on the ground under a model.
type Shadow struct {
	mesh         *raster.Mesh
	toWorld      mgl64.Mat4 // the model matrix of mesh
	texture      *raster.Texture
	borderShader raster.Shader
	// These are the uniforms of borderShader: the image's bounds, and the width of its border.
	minPixel, maxPixel mgl32.Vec2
	margin             float32
}

// New returns the shadow of objects, whose shaders are as package depthpass describes, on
// the ground under bounds. It returns nil if bounds has no usable size. workerCount is as
// raster.Scene.Workers.
func New(ctx context.Context, objects []raster.Object, bounds raster.Box, upright framing.Basis, workerCount int) (*Shadow, error) {
	center, size := upright.Measure(bounds)
	extent := max(size[0], size[1], size[2])
	if !(extent > 0) || !exact.IsFinite(extent) {
		return nil, nil
	}
	// The texture covers only the model's footprint and a margin, so its texels are small.
	countTexels := func(length float64) int {
		return int(math.Ceil(length/extent*(modelTexels/coarsestTexel)))*coarsestTexel + 2*marginTexels
	}
	textureSize, halfTexel := image.Pt(countTexels(size[0]), countTexels(size[2])), extent/(2*modelTexels)
	halfWidth, halfLength := float64(textureSize.X)*halfTexel, float64(textureSize.Y)*halfTexel
	ground := framing.Basis{upright[0], exact.ScaleVec(upright[2], -1), upright[1]} // z is up.
	origin := center.Sub(exact.ScaleVec(ground[2], size[1]/2))

	// Seen from below, depth is groundDepth plus half of the height relative to extent.
	const groundDepth = 1.0 / 8
	scale := mgl64.Mat4{0: 1 / halfWidth, 5: 1 / halfLength, 10: 1 / extent, 14: 2*groundDepth - 1, 15: 1}
	toClip := exact.MulMat(&scale, new(ground.WorldToLocal(origin)))
	toWorld := exact.MulMat(new(ground.LocalToWorld(origin)), new(mgl64.Scale3D(halfWidth, halfLength, extent)))
	fromBelow := &raster.Scene{Projection: exact.NarrowMat(&toClip), Workers: workerCount}
	if narrow := exact.NarrowMat(&toWorld); !exact.IsFinite(fromBelow.Projection[:]...) || !exact.IsFinite(narrow[:]...) {
		return nil, nil // The size is at the limits of float32.
	}
	var err error
	if fromBelow.Objects, err = depthpass.SelectOccluders(ctx, objects, minCasterAlpha); err != nil {
		return nil, err
	}
	for i := range fromBelow.Objects {
		caster := &fromBelow.Objects[i]
		caster.Cull, caster.Clip = raster.CullNone, nil
	}
	heights, err := depthpass.DrawDepths(ctx, fromBelow, image.Rectangle{Max: textureSize})
	if err != nil {
		return nil, err
	}
	for i, depth := range heights {
		heights[i] = 2 * (depth - groundDepth)
	}
	texels := sumLevels(heights, textureSize)
	texture, err := raster.NewTexture(texels)
	if err != nil {
		return nil, err
	}
	texture.Filter, texture.WrapU, texture.WrapV = raster.Bilinear, raster.Clamp, raster.Clamp
	s := &Shadow{mesh: newOutlineMesh(texels), toWorld: toWorld, texture: texture}
	s.borderShader = s.newBorderShader()
	return s, nil
}

// newBorderShader returns the shader of the ground near the image's border. It attenuates the
// shadow, which the border would otherwise clip.
func (s *Shadow) newBorderShader() raster.Shader {
	toBorder := shade.Pixel.Sub(shade.Uniform2(&s.minPixel)).Min(shade.Uniform2(&s.maxPixel).Sub(shade.Pixel))
	attenuation := shade.Smoothstep(shade.F(0), shade.Uniform(&s.margin), toBorder.Sub(shade.F(0.5).Vec2()))
	opacity := shade.Sample(s.texture, shade.UV).A().Mul(attenuation.X()).Mul(attenuation.Y())
	return shade.Shader(shade.Vec3{}.Vec4(opacity))
}

// BuildScene returns the scene that draws the shadow in v, for an image with the given bounds. It
// invalidates the previous scene. Draw it before the model, no part of which is behind it.
func (s *Shadow) BuildScene(v framing.View, r image.Rectangle) *raster.Scene {
	s.minPixel, s.maxPixel = mgl32.Vec2{float32(r.Min.X), float32(r.Min.Y)}, mgl32.Vec2{float32(r.Max.X), float32(r.Max.Y)}
	s.margin = (1 - framing.FillRatio) * float32(min(r.Dx(), r.Dy()))
	interior := r.Inset(int(s.margin) + 1) // The attenuation is 1 here.
	clips := []image.Rectangle{
		interior,
		image.Rect(r.Min.X, r.Min.Y, r.Max.X, interior.Min.Y), image.Rect(r.Min.X, interior.Max.Y, r.Max.X, r.Max.Y),
		image.Rect(r.Min.X, interior.Min.Y, interior.Min.X, interior.Max.Y), image.Rect(interior.Max.X, interior.Min.Y, r.Max.X, interior.Max.Y),
	}
	objects := make([]raster.Object, len(clips))
	for i := range objects {
		objects[i] = raster.Object{
			Mesh: s.mesh, Model: exact.NarrowMat(&s.toWorld), Shader: s.borderShader, Clip: &clips[i],
			Cull: raster.CullBack, NoDepthTest: true, NoDepthWrite: true,
		}
	}
	objects[0].Shader = s.texture
	v.DepthRange = framing.ExtendedDepth // The ground extends beyond the model's bounds.
	scene := v.BuildScene(objects)
	scene.Viewport = r
	return scene
}
