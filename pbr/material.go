// Package pbr implements the physically based material of glTF 2.0, with punctual and
// image-based lights. The zero values give light gray plastic in a photo studio:
//
//	object.Shader = pbr.Material{}.Shader(nil)
//
// Colors and lights are in linear light, to which [Linear] converts. The output is
// exposed, tone mapped and encoded as sRGB.
//
// Nearly every field is an expression of package shade. It can be a constant such as
// shade.F(0.3), change between frames through a shade.Uniform, or vary across the surface.
// A field with the zero value takes its default, and shade.F(0) is not the zero value.
package pbr

import (
	"cmp"
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/shade"
)

// A Material describes how a surface reflects, emits and transmits light. Each factor is
// multiplied by its map, if there is one, and its default is then 1.
type Material struct {
	// Color is the base color and alpha, not premultiplied. The default is light gray. For
	// vertex colors, multiply it by Linear(shade.VertexColor) or, if they are linear as in
	// glTF, by a shade.Attribute4.
	Color    shade.Vec4
	ColorMap Map

	// Metallic is 0 by default, and 1 for a metal. Roughness is 0 for a mirror, 1 for a
	// fully rough surface, and 0.5 by default. The map has roughness in green and metallic
	// in blue.
	Metallic, Roughness  shade.Float
	MetallicRoughnessMap Map

	// NormalMap is in tangent space, with green up. NormalScale, by default 1, multiplies
	// its x and y. Tangent is as for shade.TangentFrameFrom, and also serves Anisotropy and
	// Clearcoat. By default, tangents are derived from the map's UVs.
	NormalMap   Map
	NormalScale shade.Float
	Tangent     shade.Vec4

	// OcclusionMap has the ambient occlusion in red, which multiplies the environment's
	// light. OcclusionStrength, by default 1, interpolates between 1 and that value.
	OcclusionMap      Map
	OcclusionStrength shade.Float

	// Emissive is the emitted radiance, which may exceed 1.
	Emissive    shade.Vec3
	EmissiveMap Map

	// Transmission is the fraction of light that passes through the surface instead of
	// being diffused, as in KHR_materials_transmission, and 0 by default. The map has it in
	// red. The base color tints that light, Roughness blurs it, and metal transmits none.
	// Reflections and emission keep their full strength. It combines with every AlphaMode.
	//
	// Refraction and blur require [Lighting.Backdrop]. Without one, the surface is blended
	// with the alpha and the color that are correct over white.
	Transmission    shade.Float
	TransmissionMap Map

	// IOR is the index of refraction, as in KHR_materials_ior, and 1.5 by default. It
	// determines the reflectance of a dielectric, and the refraction in a Volume. The
	// constant 0 stands for infinity.
	IOR shade.Float

	// These are the other material extensions of glTF. Nil disables one, as does a
	// constant Strength of 0, and it then has no cost.
	Specular            *Specular
	Iridescence         *Iridescence
	Anisotropy          *Anisotropy
	Volume              *Volume
	DiffuseTransmission *DiffuseTransmission
	Sheen               *Sheen
	Clearcoat           *Clearcoat

	// SpecularGlossiness, if it is not nil, replaces Metallic, Roughness and their map, and
	// the reflectance that IOR determines. Color is then the diffuse color.
	SpecularGlossiness *SpecularGlossiness

	// Alpha selects how the base color's alpha is used. Cutoff is the alpha test's
	// threshold for AlphaMask and AlphaCoverage, and 0.5 by default.
	Alpha  AlphaMode
	Cutoff shade.Float

	// Unlit outputs the base color plus Emissive, with no lighting, exposure or tone mapping.
	// It ignores the extensions, except that a Transmission of 1 reduces alpha: by 70% for
	// white, and by 20% for black or a saturated color.
	Unlit bool
}

// SpecularGlossiness holds the parameters of KHR_materials_pbrSpecularGlossiness.
type SpecularGlossiness struct {
	// Specular is the reflectance at normal incidence, and Glossiness is 1 - roughness.
	// Both are 1 by default. Map has Specular in its color channels, and Glossiness in its
	// alpha.
	Specular   shade.Vec3
	Glossiness shade.Float
	Map        Map
}

// An AlphaMode selects how a material uses its base color's alpha.
type AlphaMode uint8

// The alpha modes.
const (
	// AlphaBlend blends by alpha. It has no cost if alpha is known to be 1.
	AlphaBlend AlphaMode = iota
	// AlphaOpaque ignores alpha.
	AlphaOpaque
	// AlphaMask discards the fragments whose alpha is under Cutoff, as shade.Discard does,
	// and gives the others an alpha of 1.
	AlphaMask
	// AlphaCoverage is AlphaMask for a ColorMap whose alpha is 0 or 1 in every texel. Where
	// the map is magnified, the edge is sharp, at a filtered alpha of 0.5. Where it is
	// minified, the filtered alpha is blended as coverage, so that a fine net keeps its
	// density. Fragments with no coverage are discarded, as are those where the alpha of
	// Color is under Cutoff. Create the map with raster.SRGB and without raster.Straight,
	// so that transparent texels contribute no color.
	AlphaCoverage
)

// A Map is a texture with its texture coordinates. The zero Map has no texture.
type Map struct {
	// Texture should have the encoding raster.SRGB|raster.Straight for colors, and
	// raster.Straight for other data, for which SRGB is an error.
	Texture *raster.Texture
	// UV is shade.UV by default. A second set is a shade.Attribute2, and a transform is
	// shade.M3(matrix).Point(shade.UV).
	UV shade.Vec2
}

// Linear converts a premultiplied sRGB color, such as shade.Color, shade.VertexColor and
// shade.Of return, to the linear color with straight alpha that a Material takes.
func Linear(c shade.Vec4) shade.Vec4 {
	return shade.ToLinear(shade.Unpremultiply(c).RGB()).Vec4(c.A())
}

func (m *Material) validate() error {
	err := validateDataMaps(
		namedMap{"MetallicRoughnessMap", m.MetallicRoughnessMap}, namedMap{"NormalMap", m.NormalMap},
		namedMap{"OcclusionMap", m.OcclusionMap}, namedMap{"TransmissionMap", m.TransmissionMap},
	)
	for _, e := range m.listExtensions() {
		if e.isEnabled(m) {
			err = cmp.Or(err, validateDataMaps(e.listDataMaps()...))
		}
	}
	if m.Alpha > AlphaCoverage {
		return fmt.Errorf("invalid pbr.Material.Alpha: unknown pbr.AlphaMode %d", m.Alpha)
	}
	return err
}

// A namedMap is a Map with the path of its field in a Material.
type namedMap struct {
	name string
	Map
}

// validateDataMaps returns an error if one of maps, which hold no colors, is sRGB-encoded.
func validateDataMaps(maps ...namedMap) error {
	for _, m := range maps {
		if m.Texture.Encoding()&raster.SRGB != 0 {
			return fmt.Errorf("invalid pbr.Material.%s: its texture's Encoding cannot be SRGB", m.name)
		}
	}
	return nil
}

func (m Material) clone() Material {
	clonePointee(&m.SpecularGlossiness)
	clonePointee(&m.Specular)
	clonePointee(&m.Iridescence)
	clonePointee(&m.Anisotropy)
	clonePointee(&m.Volume)
	clonePointee(&m.DiffuseTransmission)
	clonePointee(&m.Sheen)
	clonePointee(&m.Clearcoat)
	return m
}

// clonePointee points *field at a copy of its value, unless it is nil.
func clonePointee[T any](field **T) {
	if *field != nil {
		*field = new(**field)
	}
}
