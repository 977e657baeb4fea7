package pbr

import (
	"math"

	"github.com/raster/raster/shade"
)

// A specularLobe is a microfacet BRDF without its Fresnel term.
type specularLobe interface {
	// reflectLight returns the BRDF for the direction toLight, times the cosine to the light.
	reflectLight(toLight shade.Vec3) shade.Float
	// sampleEnvironment returns the mean radiance of the environment over the lobe.
	sampleEnvironment(environment environmentSampler) shade.Vec3
}

// An environmentSampler returns the prefiltered radiance for a direction and a roughness.
type environmentSampler func(direction shade.Vec3, roughness shade.Float) shade.Vec3

// A ggxLobe is the isotropic specularLobe of Appendix B of the glTF specification.
type ggxLobe struct {
	normal    shade.Vec3
	roughness shade.Float
}

// minRoughness keeps a highlight wide enough for float32 precision.
const minRoughness = 0.04

func (g ggxLobe) reflectLight(toLight shade.Vec3) shade.Float {
	alphaSquared := shade.Pow(shade.Clamp(g.roughness, shade.F(minRoughness), one), shade.F(4))
	masking := func(cosine shade.Float) shade.Float {
		return cosine.Add(shade.Sqrt(cosine.Mul(cosine).Mul(one.Sub(alphaSquared)).Add(alphaSquared)))
	}
	viewCosine, lightCosine := g.normal.Dot(shade.ToEye), g.normal.Dot(toLight).Max(zero)
	scale := alphaSquared.Mul(shade.F(1 / math.Pi)).Div(masking(shade.Abs(viewCosine)))

	// The cosines of the half vector are derived from the others, without computing the
	// vector.
	sum := viewCosine.Add(lightCosine)
	normalHalfCosine := sum.Mul(sum).Div(computeViewHalfCosineSquared(toLight)).Min(shade.F(4)) // squared, and times 4
	denominator := normalHalfCosine.Mul(alphaSquared.Sub(one).Mul(shade.F(0.25))).Add(one)
	return shade.Select(zero.Less(sum), scale.Mul(lightCosine).Div(denominator.Mul(denominator).Mul(masking(lightCosine))), zero)
}

func (g ggxLobe) sampleEnvironment(environment environmentSampler) shade.Vec3 {
	// The lobe of a rough surface shifts from the mirror direction toward the normal.
	roughness, viewCosine := shade.Saturate(g.roughness), g.normal.Dot(shade.ToEye)
	mirrored := g.normal.Scale(viewCosine.Add(viewCosine)).Sub(shade.ToEye)
	return environment(shade.Mix(mirrored, g.normal, roughness.Mul(roughness)), roughness)
}

// lookUpAlbedo returns the lobe's directional albedo toward the eye.
func (g ggxLobe) lookUpAlbedo() splitSumAlbedo {
	uv := shade.XY(shade.Sqrt(shade.Abs(g.normal.Dot(shade.ToEye))), shade.Saturate(g.roughness))
	texel := sampleTable(albedoTable(), uv, zero)
	return splitSumAlbedo{texel.X(), texel.Y(), texel.Z()}
}

// A splitSumAlbedo is a texel of albedoTable.
type splitSumAlbedo struct{ tinted, untinted, multipleScattering shade.Float }

// applySchlick returns the albedo for Schlick's Fresnel term, with the given reflectance
// at normal incidence.
func (a splitSumAlbedo) applySchlick(reflectance shade.Vec3) shade.Vec3 {
	return reflectance.Scale(a.tinted).Add(a.untinted.Vec3()).Mul(reflectance.Scale(a.multipleScattering).Add(white))
}

// applyConstant returns the albedo for a reflectance that is equal on all microfacets. It
// is limited to 1, which a saturated interference color can exceed in one channel.
func (a splitSumAlbedo) applyConstant(reflectance shade.Vec3) shade.Vec3 {
	reflectance = reflectance.Min(white)
	return reflectance.Scale(a.tinted.Add(a.untinted)).Mul(reflectance.Scale(a.multipleScattering).Add(white))
}

// computeViewHalfCosineSquared returns the squared cosine between the direction to the eye
// and the half vector. It is positive.
func computeViewHalfCosineSquared(toLight shade.Vec3) shade.Float {
	return shade.ToEye.Dot(toLight).Mul(half).Add(half).Max(shade.F(1e-9))
}

// computeSchlickWeight returns the weight of white in Schlick's Fresnel approximation.
func computeSchlickWeight(cosine shade.Float) shade.Float {
	return shade.Pow(one.Sub(cosine), shade.F(5))
}
