package pbr

import (
	"cmp"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// A normalInput is a parameterized normal map. Its zero value is the interpolated normal.
type normalInput struct {
	texture mapInput
	scale   shade.Float
	tangent shade.Vec4
}

func addNormal(p *expr.Parameterizer, m Map, scale shade.Float, tangent shade.Vec4) (in normalInput) {
	if in.texture = addMap(p, m); in.texture.isSet {
		in.scale = addValue(p, cmp.Or(scale, one), expr.LiteralOne)
		in.tangent = addOptional(p, tangent)
	}
	return in
}

// sample returns the unit normal in world space.
func (in normalInput) sample() shade.Vec3 {
	if !in.texture.isSet {
		return shade.Normal
	}
	tangentSpace := in.texture.sampleData().XYZ().Scale(shade.F(2)).Sub(white).Mul(shade.XYZ(in.scale, in.scale, one))
	return buildTangentFrame(in.tangent, in.texture.uv).MulVec(tangentSpace).Normalize()
}

// buildTangentFrame returns the frame of tangent or, if that is the zero value, of uv.
func buildTangentFrame(tangent shade.Vec4, uv shade.Vec2) shade.Mat3 {
	if tangent != (shade.Vec4{}) {
		return shade.TangentFrameFrom(tangent)
	}
	return shade.TangentFrameOf(uv)
}
