package pbr

import (
	"math"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// DiffuseTransmission holds the parameters of KHR_materials_diffuse_transmission, which
// scatters light from behind a surface to its front, as paper and leaves do. The surface
// stays opaque. The zero value transmits half of the diffuse light.
type DiffuseTransmission struct {
	// Strength is the fraction of the diffuse light that is transmitted instead of
	// reflected, and 0.5 by default. The map has it in alpha.
	Strength    shade.Float
	StrengthMap Map
	// Color tints the transmitted light, and is white by default.
	Color    shade.Vec3
	ColorMap Map
}

func (e *DiffuseTransmission) isEnabled(*Material) bool { return e != nil && !isSetToZero(e.Strength) }

// listDataMaps omits StrengthMap, because alpha is linear in every encoding.
func (e *DiffuseTransmission) listDataMaps() []namedMap { return nil }

func (e *DiffuseTransmission) parameterize(p *expr.Parameterizer, _ *Material) surfaceModifier {
	strength, color := addFactor(p, e.Strength, e.StrengthMap, half, alpha), addColor(p, e.Color, e.ColorMap)
	return func(s *surface) {
		weight := s.diffuseWeight.Mul(strength.sample())
		s.diffuseWeight = s.diffuseWeight.Sub(weight)
		tint := shade.Saturate(color.sample()).Mul(s.attenuation).Scale(weight)
		s.layers = append(s.layers, func(below bsdf) bsdf { return addDiffuseTransmission(below, s, tint) })
	}
}

// addDiffuseTransmission returns below plus a Lambertian BTDF with the albedo tint, under
// the dielectric interface of s.
func addDiffuseTransmission(below bsdf, s *surface, tint shade.Vec3) bsdf {
	sum := below
	sum.scatterLight = func(toLight shade.Vec3) shade.Vec3 {
		_, baseWeight := s.splitLight(s.mirrorLight(toLight))
		lambert := s.normal.Dot(toLight).Min(zero).Mul(shade.F(-1 / math.Pi))
		return below.scatterLight(toLight).Add(tint.Mul(baseWeight).Scale(lambert))
	}
	sum.scatterEnvironment = func(environment environmentSampler) shade.Vec3 {
		_, baseWeight := s.splitEnvironment()
		return below.scatterEnvironment(environment).Add(tint.Mul(baseWeight).Mul(environment(s.normal.Neg(), one)))
	}
	return sum
}
