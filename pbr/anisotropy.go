package pbr

import (
	"cmp"
	"math"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Anisotropy holds the parameters of KHR_materials_anisotropy, which stretches highlights
// along a direction, as on brushed metal. It requires Material.Tangent or UVs, and has no
// effect without them. The zero value stretches them along the tangent.
type Anisotropy struct {
	// Strength is from 0 to 1. The default is 0.7, or 1 with a map.
	Strength shade.Float
	// Rotation is the angle from the tangent toward the bitangent, in radians.
	Rotation shade.Float
	// Map has a direction in red and green, encoded as in a normal map, to which Rotation
	// is applied. Its blue multiplies Strength.
	Map Map
}

func (e *Anisotropy) isEnabled(*Material) bool { return e != nil && !isSetToZero(e.Strength) }

func (e *Anisotropy) listDataMaps() []namedMap { return []namedMap{{"Anisotropy.Map", e.Map}} }

func (e *Anisotropy) parameterize(p *expr.Parameterizer, m *Material) surfaceModifier {
	strength, rotation := addFactor(p, e.Strength, e.Map, shade.F(0.7), blue), addValue(p, e.Rotation, 0)
	frameUV := e.Map.UV
	if m.NormalMap.Texture != nil {
		frameUV = m.NormalMap.UV
	}
	tangent, uv := addOptional(p, m.Tangent), addValue(p, cmp.Or(frameUV, shade.UV), 0)
	return func(s *surface) {
		d := shade.XY(one, zero)
		if strength.texture.isSet {
			d = strength.texture.sampleData().XY().Scale(shade.F(2)).Sub(one.Vec2())
		}
		rotated := d.Scale(shade.Cos(rotation)).Add(shade.XY(d.Y().Neg(), d.X()).Scale(shade.Sin(rotation)))
		direction := buildTangentFrame(tangent, uv).MulVec(rotated.Vec3(zero))
		direction = direction.Sub(s.normal.Scale(s.normal.Dot(direction))).Normalize()
		// Where there is no tangent frame, direction is zero, and so is the strength.
		s.specular = anisotropicLobe{s.normal, direction, s.roughness, strength.sample().Mul(direction.Dot(direction))}
	}
}

// An anisotropicLobe is a GGX specularLobe whose roughness is greater along direction.
type anisotropicLobe struct {
	normal, direction   shade.Vec3
	roughness, strength shade.Float
}

func (a anisotropicLobe) reflectLight(toLight shade.Vec3) shade.Float {
	minAlpha := shade.Pow(shade.Clamp(a.roughness, shade.F(minRoughness), one), shade.F(2))
	maxAlpha := shade.Mix(minAlpha, one, a.strength.Mul(a.strength))
	// measureScaled returns the squared length of v, with its components along direction
	// and perpendicular to it multiplied by the two scales. It needs no bitangent, so it
	// also holds for a zero direction.
	measureScaled := func(v shade.Vec3, parallelScale, perpendicularScale shade.Float) shade.Float {
		height, parallel := a.normal.Dot(v), a.direction.Dot(v)
		perpendicular := v.Sub(a.normal.Scale(height)).Sub(a.direction.Scale(parallel)).Scale(perpendicularScale)
		planar := shade.XY(height, parallel.Mul(parallelScale))
		return planar.Dot(planar).Add(perpendicular.Dot(perpendicular))
	}
	halfVector := shade.ToEye.Add(toLight).Normalize()
	denominator := measureScaled(halfVector, one.Div(maxAlpha), one.Div(minAlpha))
	distribution := shade.F(1 / math.Pi).Div(minAlpha.Mul(maxAlpha)).Div(denominator.Mul(denominator))

	viewCosine, lightCosine := shade.Abs(a.normal.Dot(shade.ToEye)), a.normal.Dot(toLight)
	masking := lightCosine.Mul(shade.Sqrt(measureScaled(shade.ToEye, maxAlpha, minAlpha))).
		Add(viewCosine.Mul(shade.Sqrt(measureScaled(toLight, maxAlpha, minAlpha))))
	visibility := half.Div(masking).Min(one)
	return shade.Select(zero.Less(lightCosine.Min(a.normal.Dot(halfVector))), distribution.Mul(visibility).Mul(lightCosine), zero)
}

// sampleEnvironment bends the normal toward that of the cylindrical groove that faces the
// eye. This approximation stretches the reflection with a single lookup.
func (a anisotropicLobe) sampleEnvironment(environment environmentSampler) shade.Vec3 {
	axis := a.normal.Cross(a.direction)
	grooveNormal := shade.ToEye.Sub(axis.Scale(axis.Dot(shade.ToEye))).Normalize()
	isotropy := shade.Pow(one.Sub(a.strength.Mul(one.Sub(shade.Saturate(a.roughness)))), shade.F(4))
	return ggxLobe{shade.Mix(grooveNormal, a.normal, isotropy).Normalize(), a.roughness}.sampleEnvironment(environment)
}
