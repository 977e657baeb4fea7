package pbr

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// defaultReflectance is the reflectance at normal incidence for defaultIOR.
const defaultIOR, defaultReflectance = 1.5, 0.04

// iorExtension is KHR_materials_ior, whose parameter is Material.IOR.
type iorExtension struct{}

func (iorExtension) isEnabled(m *Material) bool {
	return m.IOR != shade.Float{} && !listNodes(m.IOR)[0].Is(defaultIOR)
}

func (iorExtension) listDataMaps() []namedMap { return nil }

func (iorExtension) parameterize(p *expr.Parameterizer, m *Material) surfaceModifier {
	parameter, setsReflectance := addValue(p, m.IOR, 0), m.SpecularGlossiness == nil
	return func(s *surface) {
		const maxIOR = 1e6 // It keeps the reflectance of +Inf from being NaN.
		ior := shade.Clamp(parameter, zero, shade.F(maxIOR))
		s.inverseIOR = shade.Select(zero.Less(ior), one.Div(ior).Min(one), zero)
		if setsReflectance {
			s.dielectric = computeNormalReflectance(ior.Vec3(), white)
		}
	}
}

// computeNormalReflectance returns the reflectance at normal incidence of the interface
// between two indices of refraction.
func computeNormalReflectance(a, b shade.Vec3) shade.Vec3 {
	amplitude := a.Sub(b).Div(a.Add(b))
	return amplitude.Mul(amplitude)
}
