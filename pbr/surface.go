package pbr

import (
	"math"

	"github.com/raster/raster/shade"
)

// A surface holds the BSDF parameters at each fragment. It is a mix of a metal and of a
// dielectric interface over a diffuse base, under any number of layers. Its methods repeat
// some subexpressions, which the compiler eliminates.
type surface struct {
	normal     shade.Vec3
	base       shade.Vec3 // the diffuse color, and the metal's reflectance at normal incidence
	dielectric shade.Vec3 // the dielectric's reflectance at normal incidence

	metallic, roughness, occlusion shade.Float
	// diffuseWeight is the fraction of the surface that is neither metal nor transmissive.
	diffuseWeight shade.Float
	specular      specularLobe

	// Only extensions change the remaining fields.
	specularWeight   shade.Float // the dielectric's reflectance at grazing incidence
	inverseIOR       shade.Float
	thickness        shade.Float // in world units
	attenuation      shade.Vec3  // the transmittance of that thickness
	fresnelModifiers []fresnelModifier
	layers           []func(below bsdf) bsdf // from the bottom up
}

func newSurface(normal, base shade.Vec3) *surface {
	return &surface{
		normal: normal, base: base, dielectric: shade.F(defaultReflectance).Vec3(), occlusion: one,
		specularWeight: one, inverseIOR: shade.F(1 / defaultIOR), attenuation: white,
	}
}

// A bsdf is the response of a surface with some of its layers.
type bsdf struct {
	// scatterLight returns the BSDF for the direction toLight, times the absolute cosine
	// to the light.
	scatterLight func(toLight shade.Vec3) shade.Vec3
	// scatterEnvironment returns the image-based light that is scattered toward the eye.
	scatterEnvironment func(environment environmentSampler) shade.Vec3
	// transmittance multiplies the backdrop, and emission is the radiance that leaves.
	transmittance, emission shade.Vec3
}

// reflectances holds the Fresnel terms of the two components of a surface.
type reflectances struct{ dielectric, metal shade.Vec3 }

// A fresnelModifier changes the Fresnel terms f. integrate converts a reflectance that is
// equal on all microfacets to the same quantity as f.
type fresnelModifier func(f reflectances, integrate func(shade.Vec3) shade.Vec3) reflectances

// buildBSDF returns the response of s with all its layers.
func (s *surface) buildBSDF(emitted shade.Vec3) bsdf {
	b := bsdf{scatterLight: s.reflectLight, scatterEnvironment: s.reflectEnvironment, emission: emitted}
	for _, addLayer := range s.layers {
		b = addLayer(b)
	}
	return b
}

// computeColor returns the premultiplied display color of s under the lighting l.
func (s *surface) computeColor(l *Lighting, emitted shade.Vec3) shade.Vec4 {
	b := s.buildBSDF(emitted)
	color := l.Show(l.computeRadiance(b, s.occlusion).Add(b.emission))
	if isZero(b.transmittance) {
		return color.Vec4(one)
	}
	return compositeTransmission(color, b.transmittance, refractBackdrop(l.Backdrop, s), l.Backdrop.maxHaze())
}

// reflectLight is bsdf.scatterLight without layers: the BRDF of Appendix B of the glTF
// specification.
func (s *surface) reflectLight(toLight shade.Vec3) shade.Vec3 {
	specular, lightCosine := s.specular.reflectLight(toLight), s.normal.Dot(toLight).Max(zero)
	diffuse := s.base.Scale(s.diffuseWeight)
	if s.fresnelModifiers != nil {
		reflectance, baseWeight := s.splitLight(toLight)
		return reflectance.Scale(specular).Add(diffuse.Mul(baseWeight).Scale(lightCosine.Mul(shade.F(1 / math.Pi))))
	}
	// Schlick's term is linear in its weight, so the colors are computed once for all lights.
	fresnel := computeSchlickWeight(shade.Sqrt(computeViewHalfCosineSquared(toLight)))
	fresnelComplement := one.Sub(fresnel)
	reflectance := shade.Mix(s.dielectric, s.base, s.metallic)
	lambert := diffuse.Mul(white.Sub(s.dielectric).Scale(shade.F(1 / math.Pi)))
	tinted, scattered, untinted := specular.Mul(fresnelComplement), lightCosine.Mul(fresnelComplement), specular.Mul(fresnel)
	return reflectance.Scale(tinted).Add(lambert.Scale(scattered)).Add(untinted.Vec3())
}

// reflectEnvironment is bsdf.scatterEnvironment without layers.
//
// Multiple scattering between microfacets is included, and the diffuse base receives
// exactly the energy that the dielectric does not reflect. A white surface therefore
// conserves energy.
func (s *surface) reflectEnvironment(environment environmentSampler) shade.Vec3 {
	albedo, baseWeight := s.splitEnvironment()
	specular := albedo.Mul(s.specular.sampleEnvironment(environment))
	return specular.Add(s.base.Scale(s.diffuseWeight).Mul(baseWeight).Mul(environment(s.normal, one)))
}

// splitLight returns the Fresnel reflectance for the direction toLight, and the fraction
// of the light that passes the dielectric interface.
func (s *surface) splitLight(toLight shade.Vec3) (reflectance, baseWeight shade.Vec3) {
	weight := computeSchlickWeight(shade.Sqrt(computeViewHalfCosineSquared(toLight)))
	f := reflectances{shade.Mix(s.dielectric, white, weight), shade.Mix(s.base, white, weight)}
	return s.applyFresnelModifiers(f, func(reflectance shade.Vec3) shade.Vec3 { return reflectance })
}

// splitEnvironment is splitLight, integrated over the specular lobe.
func (s *surface) splitEnvironment() (albedo, baseWeight shade.Vec3) {
	a := ggxLobe{s.normal, s.roughness}.lookUpAlbedo()
	return s.applyFresnelModifiers(reflectances{a.applySchlick(s.dielectric), a.applySchlick(s.base)}, a.applyConstant)
}

func (s *surface) applyFresnelModifiers(f reflectances, integrate func(shade.Vec3) shade.Vec3) (reflectance, baseWeight shade.Vec3) {
	reflected := f.dielectric
	for _, modify := range s.fresnelModifiers {
		f = modify(f, integrate)
		// With the maximum, a colored reflection does not give the base its complementary color.
		reflected = findMaxComponent(f.dielectric).Vec3()
	}
	return shade.Mix(f.dielectric, f.metal, s.metallic), white.Sub(reflected)
}

// mirrorLight reflects toLight in the tangent plane. A light behind the surface is
// transmitted as its mirror image would be reflected.
func (s *surface) mirrorLight(toLight shade.Vec3) shade.Vec3 { return shade.Reflect(toLight, s.normal) }
