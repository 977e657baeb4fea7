package pbr

import (
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// buildResult returns the expression of the material under the lighting l.
func (in *materialInputs) buildResult(l *Lighting) expr.Result {
	base := in.color.Vec4(in.alpha).Mul(in.colorMap.sampleColor())
	emitted := in.emissive
	if in.emissiveMap.isSet {
		// A finite factor makes a black texel emit nothing, where +Inf would give NaN.
		emitted = shade.F(math.MaxFloat32).Vec3().Min(emitted).Mul(in.emissiveMap.sampleColor().RGB())
	}
	var color shade.Vec4
	switch {
	case in.isUnlit:
		color = in.computeUnlitColor(base.RGB(), emitted)
	case in.isFilter:
		color = in.buildSurface(weakenBackFaceTint(base.RGB()), l).computeFilter()
	default:
		color = in.buildSurface(base.RGB(), l).computeColor(l, emitted)
	}
	coverage, discarded := in.applyAlphaMode(base.A())
	return expr.Result{Color: listNodes(color.Scale(coverage)), Discard: listNodes(discarded.Float())[0]}
}

// computeUnlitColor returns the premultiplied color of an unlit material.
func (in *materialInputs) computeUnlitColor(base, emitted shade.Vec3) shade.Vec4 {
	const minTransparency, maxTransparency = 0.2, 0.7
	color := shade.ToSRGB(base.Add(emitted)).Vec4(one)
	if isZero(in.transmission.factor) {
		return color
	}
	// A dark or saturated color is more opaque, because blending would desaturate it.
	transparency := shade.Mix(shade.F(minTransparency), shade.F(maxTransparency), findMinComponent(shade.ToSRGB(base)))
	transparency = transparency.Mul(in.transmission.sample()).Mul(one.Sub(in.computeMetallic()))
	// The transmitting fraction of the surface emits too. Its alpha is the minimum for
	// which the emission is a valid premultiplied color.
	var emission shade.Vec4
	if !isZero(emitted) {
		emission = shade.ToSRGB(emitted).Vec4(findMaxComponent(shade.ToSRGB(emitted)))
	}
	return shade.Mix(color, emission, transparency)
}

// applyAlphaMode converts the base color's alpha to coverage. discarded is the zero Bool
// if the mode never discards.
func (in *materialInputs) applyAlphaMode(alpha shade.Float) (coverage shade.Float, discarded shade.Bool) {
	m := in.colorMap
	switch {
	case in.alphaMode == AlphaOpaque:
		return one, discarded
	case in.alphaMode == AlphaBlend:
		return shade.Saturate(alpha), discarded
	case in.alphaMode == AlphaMask || !m.isSet:
		return one, alpha.Less(in.cutoff)
	}
	filtered, size := m.sampleData().A(), shade.Vec2(expr.NewTextureSize(m.texture))
	dx, dy := shade.DX(m.uv).Mul(size), shade.DY(m.uv).Mul(size)
	// This rises from 0 at one texel per pixel to 1 at √2 texels per pixel.
	minification := shade.Saturate(dx.Dot(dx).Max(dy.Dot(dy)).Sub(one))
	coverage = shade.Mix(shade.Step(half, filtered), filtered, minification)
	return coverage, coverage.LessEqual(zero).Or(in.alpha.Less(in.cutoff))
}

func (in *materialInputs) computeMetallic() shade.Float {
	return shade.Saturate(in.metallic.Mul(in.metallicRoughnessMap.sampleData().Z()))
}

func (in *materialInputs) buildSurface(base shade.Vec3, l *Lighting) *surface {
	s := newSurface(in.normal.sample(), base)
	if in.occlusionMap.isSet {
		s.occlusion = shade.Mix(one, in.occlusionMap.sampleData().X(), in.occlusionStrength)
	}
	if in.isSpecularGlossiness {
		texel := in.specularGlossinessMap.sampleColor()
		s.dielectric = shade.Saturate(in.specular.Mul(texel.RGB()))
		s.roughness = one.Sub(in.glossiness.Mul(texel.A()))
		s.diffuseWeight = one.Sub(findMaxComponent(s.dielectric))
	} else {
		s.metallic = in.computeMetallic()
		s.roughness = in.roughness.Mul(in.metallicRoughnessMap.sampleData().Y())
		s.diffuseWeight = one.Sub(s.metallic)
	}
	s.base = l.raiseBlack(s.base, s.roughness)
	s.specular = ggxLobe{s.normal, s.roughness}
	for _, modify := range in.extensions {
		modify(s)
	}
	return s
}

// sampleData returns the map's four channels with straight alpha, or 1 if there is no map.
func (m mapInput) sampleData() shade.Vec4 {
	if !m.isSet {
		return opaqueWhite
	}
	texel := shade.Vec4(expr.NewSample(m.texture, expr.Vector(m.uv), expr.Vector(shade.DX(m.uv)), expr.Vector(shade.DY(m.uv))))
	if m.encoding&raster.Straight == 0 {
		return shade.Unpremultiply(texel)
	}
	return texel
}

// sampleColor is sampleData with the color converted to linear light.
func (m mapInput) sampleColor() shade.Vec4 {
	c := m.sampleData()
	if !m.isSet || m.encoding&raster.SRGB != 0 {
		return c
	}
	return shade.ToLinear(c.RGB()).Vec4(c.A())
}

func findMaxComponent(c shade.Vec3) shade.Float { return c.X().Max(c.Y()).Max(c.Z()) }
func findMinComponent(c shade.Vec3) shade.Float { return c.X().Min(c.Y()).Min(c.Z()) }
