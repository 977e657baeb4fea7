package pbr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Lighting holds the lights, the exposure and the tone map for materials. The zero value
// is the [Studio] environment with no other lights.
type Lighting struct {
	// Lights are added to the environment.
	Lights []Light

	// Environment is the image-based light. Nil means the Studio.
	Environment *Environment
	// Ambient multiplies the environment's light, and is 1 by default. It may be a
	// constant, where shade.F(0) leaves only the Lights, or an ambient occlusion term,
	// such as a texture sampled at shade.Pixel.
	Ambient shade.Float
	// Turn rotates directions from world space to the space of the environment, in which
	// +y is up. Zero is the identity. With the rotation of Scene.View, the environment
	// follows the camera.
	Turn shade.Mat3

	// Backdrop is what transmissive materials refract. It may be nil, and has no effect on
	// other materials.
	Backdrop *Backdrop

	// Exposure multiplies all light, and is 1 by default.
	Exposure shade.Float
	// ToneMap maps the exposed radiance to [0, 1].
	ToneMap ToneMap
}

// A ToneMap is a tone mapping operator.
type ToneMap uint8

// The tone maps.
const (
	// Neutral is Khronos PBR Neutral. It preserves base colors, and compresses highlights.
	Neutral ToneMap = iota
	// Clip clamps each channel to 1.
	Clip
	// Product is for product images on a white background. It preserves base colors as
	// Neutral does, but compresses bright grays earlier and more gradually, so that a white
	// surface in the Studio is light gray and keeps its shading.
	Product
)

// A Light is a punctual light, as its direction and color at each fragment. [Sun], [Point]
// and [Spot] create the standard types. The zero Light is a white headlight.
type Light struct {
	// Toward is the unit vector toward the light. The default is shade.ToEye.
	Toward shade.Vec3
	// Color is the irradiance on a surface that faces the light, and 1 by default. π makes
	// a white diffuse surface about white.
	Color shade.Vec3
}

// Sun returns a directional light. toward need not have unit length.
func Sun(toward, color shade.Vec3) Light { return Light{toward.Normalize(), color} }

// Point returns a point light that has color at distance 1, with inverse-square falloff.
func Point(position, color shade.Vec3) Light {
	offset := position.Sub(shade.Position)
	inverseDistance := one.Div(shade.Sqrt(offset.Dot(offset).Max(shade.F(1e-18))))
	return Light{offset.Scale(inverseDistance), cmp.Or(color, white).Scale(inverseDistance.Mul(inverseDistance))}
}

// Spot returns a spotlight along direction. It has full intensity up to the half-angle
// inner, in radians, and falls to 0 at outer.
func Spot(position, direction, color shade.Vec3, inner, outer shade.Float) Light {
	l := Point(position, color)
	outerCosine := shade.Cos(outer)
	cosineMargin := l.Toward.Dot(direction.Normalize().Neg()).Sub(outerCosine)
	falloff := shade.Saturate(cosineMargin.Mul(one.Div(shade.Cos(inner).Sub(outerCosine).Max(shade.F(0.001)))))
	return l.Times(falloff.Mul(falloff))
}

// Times returns l with its color multiplied by factor. With the result of
// shade.ShadowMap.Lit as the factor, the light casts shadows.
func (l Light) Times(factor shade.Float) Light {
	return Light{l.Toward, cmp.Or(l.Color, white).Scale(factor)}
}

// clone returns a deep copy of l, or the zero Lighting if l is nil.
func (l *Lighting) clone() (c Lighting) {
	if l != nil {
		c = *l
		c.Lights = slices.Clone(l.Lights)
	}
	return c
}

// addToKey adds every field but Environment and Backdrop to the key of p.
func (l *Lighting) addToKey(p *expr.Parameterizer) {
	addIdentity(p, l.Ambient, l.Exposure)
	addIdentity(p, l.Turn[:]...)
	p.AddInteger(int(l.ToneMap))
	p.AddInteger(len(l.Lights))
	for _, light := range l.Lights {
		addIdentity(p, light.Toward, light.Color)
	}
}

func (l *Lighting) validate() error {
	if l.ToneMap > Product {
		return fmt.Errorf("invalid pbr.Lighting.ToneMap: unknown pbr.ToneMap %d", l.ToneMap)
	}
	return nil
}

// Show converts radiance to a display color: it applies the exposure and the tone map, and
// encodes the result as sRGB. Negative values and NaN become 0, and +Inf becomes 1. Use it
// for a sky, or any other shader that must match the materials.
func (l *Lighting) Show(light shade.Vec3) shade.Vec3 {
	c := l.clone()
	light = light.Scale(cmp.Or(c.Exposure, one))
	switch c.ToneMap {
	case Neutral:
		light = toneMapNeutral(light)
	case Product:
		light = toneMapProduct(light)
	}
	return shade.ToSRGB(light)
}

// toneMapNeutral subtracts the Fresnel reflectance of a dielectric, which leaves the base
// color. Above the knee, it compresses the maximum channel and desaturates toward white.
func toneMapNeutral(c shade.Vec3) shade.Vec3 {
	const reflectance, knee, desaturation = 0.04, 0.76, 0.15
	gray := shade.Clamp(findMinComponent(c), zero, shade.F(2*reflectance))
	c = c.Sub(gray.Sub(gray.Mul(gray).Mul(shade.F(1 / (4 * reflectance)))).Vec3())

	// At the knee, the compression is the identity. The upper bound keeps +Inf from becoming NaN.
	peak := shade.Clamp(findMaxComponent(c), shade.F(knee), shade.F(maxRadiance))
	compressed := one.Sub(shade.F((1 - knee) * (1 - knee)).Div(peak.Add(shade.F(1 - 2*knee))))
	saturation := one.Div(peak.Sub(compressed).Mul(shade.F(desaturation)).Add(one))
	return c.Scale(compressed.Mul(saturation).Div(peak)).Add(compressed.Sub(compressed.Mul(saturation)).Vec3())
}

// computeRadiance returns the radiance that b scatters toward the eye. occlusion multiplies
// the environment's light.
func (l *Lighting) computeRadiance(b bsdf, occlusion shade.Float) shade.Vec3 {
	environment := l.Environment
	if environment == nil {
		environment = Studio()
	}
	environmentLight := func(direction shade.Vec3, roughness shade.Float) shade.Vec3 {
		if l.Turn != (shade.Mat3{}) {
			direction = l.Turn.MulVec(direction)
		}
		return environment.Light(direction, roughness)
	}
	total := b.scatterEnvironment(environmentLight).Scale(occlusion.Mul(cmp.Or(l.Ambient, one)))
	for _, light := range l.Lights {
		total = total.Add(b.scatterLight(cmp.Or(light.Toward, shade.ToEye)).Mul(cmp.Or(light.Color, white)))
	}
	return total
}
