package pbr

import "github.com/raster/raster/shade"

// maxBlur is the width of the blur at a roughness of 1, as a fraction of the image's size.
const maxBlur = 0.15

// refractBackdrop returns the premultiplied color that is seen through s. b may be nil.
func refractBackdrop(b *Backdrop, s *surface) shade.Vec4 {
	if b == nil {
		return shade.Vec4{}
	}
	b.initOnce.Do(b.clear)
	bounds := shade.Uniform4(&b.bounds)
	extent := shade.XY(bounds.Z(), bounds.W())
	uv := projectExitPoint(s, shade.UniformMat4(&b.toImage)).Sub(bounds.XY()).Div(extent)
	if isZero(s.roughness) {
		return shade.SampleLevel(&b.texture, uv, zero)
	}

	// Microfacets deflect no light at an IOR of 1. The blur has its full width from 1.5 on.
	deflection := shade.Saturate(one.Sub(s.inverseIOR).Mul(shade.F(3)))
	roughness, size := shade.Saturate(s.roughness), shade.Size(&b.texture)
	blurTexels := roughness.Mul(roughness).Mul(deflection).Mul(shade.F(maxBlur)).Mul(size.X().Max(size.Y()))
	step := blurTexels.Max(one).Vec2().Div(size)

	// Four taps, a texel of the level apart, smooth the creases of bilinear magnification.
	// They coincide at level 0.
	offset := step.Sub(one.Vec2().Div(size)).Scale(half)
	var sum shade.Vec4
	for _, corner := range [...][2]float32{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		tap := uv.Add(offset.Mul(shade.V2(corner)))
		sum = sum.Add(shade.SampleSlopes(&b.texture, tap, shade.XY(step.X(), zero), shade.XY(zero, step.Y())))
	}
	return sum.Scale(shade.F(0.25))
}

// projectExitPoint returns the pixel coordinates of the point where the refracted ray leaves
// the volume. It projects an offset from the fragment, which stays precise far from the origin.
func projectExitPoint(s *surface, toImage shade.Mat4) shade.Vec2 {
	// At a multisampled edge, shade.Pixel is off center, which would blur the backdrop there.
	center := shade.Floor(shade.Pixel).Add(half.Vec2())
	if isZero(s.thickness) {
		return center
	}
	ray := shade.Refract(shade.ToEye.Neg(), s.normal, s.inverseIOR).Scale(s.thickness)
	offset, entryW := toImage.MulVec(ray.Vec4(zero)), toImage.MulVec(shade.Position.Vec4(one)).W()
	return center.Add(offset.XY().Sub(center.Scale(offset.W())).Scale(one.Div(entryW.Add(offset.W()))))
}
