package pbr

import (
	"cmp"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

var (
	zero, half, one = shade.F(0), shade.F(0.5), shade.F(1)
	white           = one.Vec3()
	opaqueWhite     = one.Vec4()
	defaultColor    = shade.F(0.6).Vec3().Vec4(one)
)

// materialInputs is a Material with its defaults applied and its values replaced by
// parameters. Fields that the material's modes do not read are zero.
type materialInputs struct {
	alphaMode                     AlphaMode
	isUnlit, isSpecularGlossiness bool
	isFilter                      bool // The output is that of surface.computeFilter.

	color, emissive, specular       shade.Vec3
	alpha, cutoff                   shade.Float
	transmission                    factorInput // only if isUnlit
	metallic, roughness, glossiness shade.Float
	occlusionStrength               shade.Float

	colorMap, emissiveMap, occlusionMap         mapInput
	metallicRoughnessMap, specularGlossinessMap mapInput
	normal                                      normalInput

	extensions []surfaceModifier
}

// A mapInput is a Map whose texture is a parameter.
type mapInput struct {
	isSet    bool
	texture  expr.Source
	encoding raster.Encoding
	uv       shade.Vec2
}

// parameterize adds the structure and the values of m to p. A value is a literal only
// where that removes steps from the program, or where shade.Mix would round differently.
func (m *Material) parameterize(p *expr.Parameterizer) materialInputs {
	const zeroOrOne = expr.LiteralZero | expr.LiteralOne
	in := materialInputs{alphaMode: m.Alpha, isUnlit: m.Unlit, isSpecularGlossiness: m.SpecularGlossiness != nil}
	p.AddInteger(int(m.Alpha))
	addFlag(p, in.isUnlit)
	addFlag(p, in.isSpecularGlossiness)

	color := applyDefault(m.Color, m.ColorMap, opaqueWhite, defaultColor)
	in.color = addValue(p, color.RGB(), expr.ComponentPattern|expr.LiteralOne)
	in.colorMap = addMap(p, m.ColorMap)
	if m.Alpha != AlphaOpaque {
		in.alpha = addValue(p, color.A(), expr.LiteralOne)
	}
	if m.Alpha == AlphaMask || m.Alpha == AlphaCoverage {
		in.cutoff = addValue(p, cmp.Or(m.Cutoff, half), 0)
	}
	in.emissive = addValue(p, applyDefault(m.Emissive, m.EmissiveMap, white, shade.Vec3{}), zeroOrOne)
	in.emissiveMap = addMap(p, m.EmissiveMap)
	isUnlitTransmissive := addFlag(p, m.Unlit && m.Transmits())
	if isUnlitTransmissive {
		in.transmission = addFactor(p, m.Transmission, m.TransmissionMap, zero, red)
	}

	if !in.isSpecularGlossiness && (!m.Unlit || isUnlitTransmissive) {
		in.metallic = addValue(p, clampUnmapped(applyDefault(m.Metallic, m.MetallicRoughnessMap, one, zero), m.MetallicRoughnessMap), zeroOrOne)
		in.metallicRoughnessMap = addMap(p, m.MetallicRoughnessMap)
	}
	if m.Unlit {
		return in
	}
	if s := m.SpecularGlossiness; s != nil {
		in.specular = addValue(p, cmp.Or(s.Specular, white), zeroOrOne)
		in.glossiness = addValue(p, clampUnmapped(cmp.Or(s.Glossiness, one), s.Map), zeroOrOne)
		in.specularGlossinessMap = addMap(p, s.Map)
	} else {
		in.roughness = addValue(p, clampUnmapped(applyDefault(m.Roughness, m.MetallicRoughnessMap, one, half), m.MetallicRoughnessMap), zeroOrOne)
	}
	if in.occlusionMap = addMap(p, m.OcclusionMap); in.occlusionMap.isSet {
		in.occlusionStrength = addValue(p, cmp.Or(m.OcclusionStrength, one), expr.LiteralOne)
	}
	in.normal = addNormal(p, m.NormalMap, m.NormalScale, m.Tangent)
	for _, e := range m.listExtensions() {
		if addFlag(p, e.isEnabled(m)) {
			in.extensions = append(in.extensions, e.parameterize(p, m))
		}
	}
	return in
}

// applyDefault returns factor if it is set, and otherwise its default, which depends on
// whether m has a texture.
func applyDefault[V comparable](factor V, m Map, withMap, withoutMap V) V {
	if m.Texture != nil {
		return cmp.Or(factor, withMap)
	}
	return cmp.Or(factor, withoutMap)
}

// clampUnmapped clamps a constant factor to [0, 1] if m has no texture, so that it
// selects the same program as the bound that it exceeds.
func clampUnmapped(factor shade.Float, m Map) shade.Float {
	switch value, isConstant := listNodes(factor)[0].ConstantValue(); {
	case !isConstant || m.Texture != nil:
		return factor
	case value < 0:
		return zero
	case value > 1:
		return one
	}
	return factor
}

func listNodes[V shade.Value](v V) [4]*expr.Node { return expr.Vector(v).Nodes() }

// isZero reports whether every component of v is the constant 0.
func isZero[V shade.Value](v V) bool {
	nodes := listNodes(v)
	return nodes[0].Is(0) && nodes[1].Is(0) && nodes[2].Is(0) && nodes[3].Is(0)
}

// addFlag adds flag to the key of p, and returns it.
func addFlag(p *expr.Parameterizer, flag bool) bool {
	if flag {
		p.AddInteger(1)
	} else {
		p.AddInteger(0)
	}
	return flag
}

func addIdentity[V shade.Value](p *expr.Parameterizer, values ...V) {
	for _, v := range values {
		nodes := listNodes(v)
		p.AddIdentity(nodes[:]...)
	}
}

func addValue[V shade.Value](p *expr.Parameterizer, v V, literals expr.Literals) V {
	nodes, size := listNodes(v), 4
	switch any(v).(type) {
	case shade.Float:
		size = 1
	case shade.Vec2:
		size = 2
	case shade.Vec3:
		size = 3
	}
	return V(expr.NewVector(p.AddVector(nodes[:size], literals)))
}

func addMap(p *expr.Parameterizer, m Map) mapInput {
	if !addFlag(p, m.Texture != nil) {
		return mapInput{}
	}
	p.AddInteger(int(m.Texture.Encoding()))
	texture := p.AddSource(listNodes(shade.Size(m.Texture))[0].Source)
	return mapInput{true, texture, m.Texture.Encoding(), addValue(p, cmp.Or(m.UV, shade.UV), 0)}
}

// addOptional is addValue for a field that has no default. It preserves the zero value.
func addOptional[V shade.Value](p *expr.Parameterizer, v V) V {
	var unset V
	if !addFlag(p, v != unset) {
		return unset
	}
	return addValue(p, v, 0)
}
