package asset

import "github.com/go-gl/mathgl/mgl32"

// A PBRMaterial is the physically based material of glTF. Colors are linear, and each
// factor is multiplied by its map. It is comparable.
type PBRMaterial struct {
	// Name is that of the first of the file's materials that have these values.
	Name string
	// IsDefault reports that the file assigns no material.
	IsDefault bool
	// IsAnimated reports that a Channel targets the material.
	IsAnimated bool

	// BaseColor is not premultiplied. With HasSpecularGlossiness, it is the diffuse color.
	BaseColor           mgl32.Vec4
	Metallic, Roughness float32
	// HasSpecularGlossiness selects Specular and Glossiness instead of Metallic and Roughness.
	HasSpecularGlossiness bool
	Specular              mgl32.Vec3
	Glossiness            float32

	NormalScale, OcclusionStrength float32
	// The emitted light is Emissive times EmissiveStrength.
	Emissive         mgl32.Vec3
	EmissiveStrength float32
	Transmission     float32
	ExtensionFactors

	AlphaMode   AlphaMode
	AlphaCutoff float32
	// Unlit selects the base color alone, without lighting or emission.
	Unlit       bool
	DoubleSided bool

	// Maps are indexed by MapSlot. An element is nil if it cannot affect the image.
	Maps [MapSlotCount]*TextureMap
}

// ExtensionFactors are the factors of the KHR_materials extensions that add to the
// metallic-roughness model, with their defaults applied.
type ExtensionFactors struct {
	IOR              float32
	SpecularStrength float32
	SpecularColor    mgl32.Vec3

	Clearcoat, ClearcoatRoughness, ClearcoatNormalScale float32

	SheenColor     mgl32.Vec3
	SheenRoughness float32

	// The thicknesses of the film are in nanometers.
	Iridescence, FilmIOR, MinFilmThickness, MaxFilmThickness float32

	Anisotropy, AnisotropyRotation float32

	// An AttenuationDistance that is not positive stands for infinity.
	Thickness, AttenuationDistance float32
	AttenuationColor               mgl32.Vec3

	DiffuseTransmission      float32
	DiffuseTransmissionColor mgl32.Vec3
}

func (*PBRMaterial) isMaterial() {}

// IsOpaque reports whether the alpha of the base color is ignored.
func (m *PBRMaterial) IsOpaque() bool {
	return m.AlphaMode == AlphaOpaque || m.AlphaMode == AlphaMask && m.AlphaCutoff <= 0
}

// IsAnisotropic reports whether the material may need a tangent frame without a normal map.
func (m *PBRMaterial) IsAnisotropic() bool { return !m.Unlit && (m.Anisotropy > 0 || m.IsAnimated) }

// An AlphaMode is the interpretation of the base color's alpha.
type AlphaMode uint8

// The alpha modes.
const (
	AlphaOpaque AlphaMode = iota
	AlphaMask
	AlphaBlend
)

// A MapSlot is the role of a texture in a PBRMaterial.
type MapSlot uint8

// The map slots.
const (
	BaseColorMap MapSlot = iota
	MetallicRoughnessMap
	SpecularGlossinessMap
	NormalMap
	OcclusionMap
	EmissiveMap
	TransmissionMap
	SpecularStrengthMap
	SpecularColorMap
	ClearcoatMap
	ClearcoatRoughnessMap
	ClearcoatNormalMap
	SheenColorMap
	SheenRoughnessMap
	IridescenceMap
	FilmThicknessMap
	AnisotropyMap
	ThicknessMap
	DiffuseTransmissionMap
	DiffuseTransmissionColorMap
	MapSlotCount
)

// A TextureMap is a texture and the coordinates at which it is sampled.
type TextureMap struct {
	Texture
	// UsesSecondUVs selects Submesh.SecondUVs instead of the vertices' UVs.
	UsesSecondUVs bool
	// Transform is an affine transform of the coordinates.
	Transform mgl32.Mat3
}
