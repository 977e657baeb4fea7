package shade

import (
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/texture"
)

// Sample samples t at uv, with the Filter and Wrap modes that t has at each draw. The
// result is in the texture's Encoding: premultiplied unless that has raster.Straight, and
// in linear light if it has raster.SRGB. The mipmap level is selected from the derivatives
// of uv, which may be any expression.
func Sample(t *raster.Texture, uv Vec2) Vec4 { return SampleSlopes(t, uv, DX(uv), DY(uv)) }

// SampleSlopes is like [Sample], with the explicit derivatives dx and dy instead of DX(uv)
// and DY(uv).
func SampleSlopes(t *raster.Texture, uv, dx, dy Vec2) Vec4 {
	return Vec4(expr.NewSample(newTextureSource(t), expr.Vector(uv), expr.Vector(dx), expr.Vector(dy)))
}

// SampleLevel is like [Sample], at an explicit mipmap level. Level 0 is the full image,
// and each further level has half the size.
func SampleLevel(t *raster.Texture, uv Vec2, level Float) Vec4 {
	step := Exp2(level).Vec2().Div(Size(t))
	return SampleSlopes(t, uv, XY(step.X(), F(0)), XY(F(0), step.Y()))
}

// NormalMap returns the world-space normal from the tangent-space normal map t at uv.
// Green is up, as in glTF and OpenGL. Create t with raster.Straight.
func NormalMap(t *raster.Texture, uv Vec2) Vec3 {
	return TangentFrameOf(uv).MulVec(Sample(t, uv).XYZ().Scale(F(2)).Sub(splatConstant[Vec3](1))).Normalize()
}

// Size returns the width and the height of a texture, in texels.
func Size(t *raster.Texture) Vec2 { return Vec2(expr.NewTextureSize(newTextureSource(t))) }

// Panorama returns the UV of direction in an equirectangular image, whose top is +y and
// whose center is -z, with +x to the right of the center.
func Panorama(direction Vec3) Vec2 {
	azimuth := Atan2(direction.X(), direction.Z().Neg())
	polar := Atan2(direction.XZ().Len(), direction.Y())
	return XY(azimuth.Mul(F(0.5/math.Pi)).Add(F(0.5)), polar.Mul(F(1/math.Pi)))
}

func newTextureSource(t *raster.Texture) expr.Source {
	return expr.Source{Texture: (*textureSource)(t)}
}

// A textureSource is a raster.Texture as an expr.Texture.
type textureSource raster.Texture

func (t *textureSource) Sampler() (texture.Sampler, error) {
	if t == nil {
		return texture.Sampler{}, program.ErrNoMipmap
	}
	return program.NewSampler(t, t.Filter, t.WrapU, t.WrapV, t.Anisotropy)
}
