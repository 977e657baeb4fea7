package pbr

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Specular holds the parameters of KHR_materials_specular, which scales and tints the
// reflection of a dielectric. It has no effect on metal. The zero value changes nothing.
type Specular struct {
	// Strength multiplies the reflection at every angle. It is from 0 to 1, and 1 by
	// default. The map has it in alpha.
	Strength    shade.Float
	StrengthMap Map
	// Color multiplies the reflectance at normal incidence. It may exceed 1, and is white
	// by default.
	Color    shade.Vec3
	ColorMap Map
}

func (e *Specular) isEnabled(*Material) bool { return e != nil && *e != Specular{} }

// listDataMaps omits StrengthMap, because alpha is linear in every encoding.
func (e *Specular) listDataMaps() []namedMap { return nil }

func (e *Specular) parameterize(p *expr.Parameterizer, _ *Material) surfaceModifier {
	strength, color := addFactor(p, e.Strength, e.StrengthMap, one, alpha), addColor(p, e.Color, e.ColorMap)
	return func(s *surface) {
		s.dielectric, s.specularWeight = shade.Saturate(s.dielectric.Mul(color.sample())), strength.sample()
		s.fresnelModifiers = append(s.fresnelModifiers, func(f reflectances, _ func(shade.Vec3) shade.Vec3) reflectances {
			return reflectances{f.dielectric.Scale(s.specularWeight), f.metal}
		})
	}
}
