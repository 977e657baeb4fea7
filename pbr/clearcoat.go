package pbr

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Clearcoat holds the parameters of KHR_materials_clearcoat: a transparent layer with an
// index of refraction of 1.5, over all others and over the emission. The zero value is a
// smooth varnish.
type Clearcoat struct {
	// Strength is from 0 to 1, and 1 by default. The map has it in red.
	Strength    shade.Float
	StrengthMap Map
	// Roughness is 0 by default. The map has it in green.
	Roughness    shade.Float
	RoughnessMap Map
	// NormalMap and NormalScale are as in a Material, whose own do not affect the clearcoat.
	NormalMap   Map
	NormalScale shade.Float
}

func (e *Clearcoat) isEnabled(*Material) bool { return e != nil && !isSetToZero(e.Strength) }

func (e *Clearcoat) listDataMaps() []namedMap {
	return []namedMap{{"Clearcoat.StrengthMap", e.StrengthMap}, {"Clearcoat.RoughnessMap", e.RoughnessMap}, {"Clearcoat.NormalMap", e.NormalMap}}
}

func (e *Clearcoat) parameterize(p *expr.Parameterizer, m *Material) surfaceModifier {
	strength, roughness := addFactor(p, e.Strength, e.StrengthMap, one, red), addFactor(p, e.Roughness, e.RoughnessMap, zero, green)
	normal := addNormal(p, e.NormalMap, e.NormalScale, m.Tangent)
	return func(s *surface) {
		s.layers = append(s.layers, func(below bsdf) bsdf {
			return addClearcoat(below, ggxLobe{normal.sample(), roughness.sample()}, strength.sample())
		})
	}
}

// addClearcoat returns below with a clearcoat over it.
func addClearcoat(below bsdf, lobe ggxLobe, strength shade.Float) bsdf {
	// The specification evaluates this Fresnel term at the normal, not at the half vector.
	schlickWeight := computeSchlickWeight(shade.Abs(lobe.normal.Dot(shade.ToEye)))
	fresnel := shade.Mix(shade.F(defaultReflectance), one, schlickWeight).Mul(strength)
	albedo := lobe.lookUpAlbedo().applySchlick(shade.F(defaultReflectance).Vec3()).X().Mul(strength)
	return bsdf{
		scatterLight: func(toLight shade.Vec3) shade.Vec3 {
			return shade.Mix(below.scatterLight(toLight), lobe.reflectLight(toLight).Vec3(), fresnel)
		},
		scatterEnvironment: func(environment environmentSampler) shade.Vec3 {
			return shade.Mix(below.scatterEnvironment(environment), lobe.sampleEnvironment(environment), albedo)
		},
		transmittance: below.transmittance.Scale(one.Sub(albedo)),
		emission:      below.emission.Scale(one.Sub(fresnel)),
	}
}
