package schema

// A Material is the appearance of a Primitive. A nil member has its default value.
type Material struct {
	Name                 Name                         `json:"name"`
	PBRMetallicRoughness MetallicRoughness            `json:"pbrMetallicRoughness"`
	NormalTexture        Optional[TextureInfo]        `json:"normalTexture"`
	OcclusionTexture     Optional[TextureInfo]        `json:"occlusionTexture"`
	EmissiveTexture      Optional[TextureInfo]        `json:"emissiveTexture"`
	EmissiveFactor       [3]float32                   `json:"emissiveFactor"`
	AlphaMode            Enum                         `json:"alphaMode"`
	AlphaCutoff          *float32                     `json:"alphaCutoff"`
	DoubleSided          bool                         `json:"doubleSided"`
	Extensions           Optional[MaterialExtensions] `json:"extensions"`
}

// MetallicRoughness is the core model of a Material.
type MetallicRoughness struct {
	BaseColorFactor          *[4]float32           `json:"baseColorFactor"`
	MetallicFactor           *float32              `json:"metallicFactor"`
	RoughnessFactor          *float32              `json:"roughnessFactor"`
	BaseColorTexture         Optional[TextureInfo] `json:"baseColorTexture"`
	MetallicRoughnessTexture Optional[TextureInfo] `json:"metallicRoughnessTexture"`
}

// MaterialExtensions are the extensions of a Material.
type MaterialExtensions struct {
	Unlit    *struct{} `json:"KHR_materials_unlit"`
	Emission struct {
		EmissiveStrength *float32 `json:"emissiveStrength"`
	} `json:"KHR_materials_emissive_strength"`
	SpecularGlossiness Optional[SpecularGlossiness] `json:"KHR_materials_pbrSpecularGlossiness"`
	Transmission       struct {
		TransmissionFactor  float32               `json:"transmissionFactor"`
		TransmissionTexture Optional[TextureInfo] `json:"transmissionTexture"`
	} `json:"KHR_materials_transmission"`

	Anisotropy Lenient[struct {
		AnisotropyStrength float32               `json:"anisotropyStrength"`
		AnisotropyRotation float32               `json:"anisotropyRotation"`
		AnisotropyTexture  Optional[TextureInfo] `json:"anisotropyTexture"`
	}] `json:"KHR_materials_anisotropy"`
	Clearcoat Lenient[struct {
		ClearcoatFactor           float32               `json:"clearcoatFactor"`
		ClearcoatRoughnessFactor  float32               `json:"clearcoatRoughnessFactor"`
		ClearcoatTexture          Optional[TextureInfo] `json:"clearcoatTexture"`
		ClearcoatRoughnessTexture Optional[TextureInfo] `json:"clearcoatRoughnessTexture"`
		ClearcoatNormalTexture    Optional[TextureInfo] `json:"clearcoatNormalTexture"`
	}] `json:"KHR_materials_clearcoat"`
	DiffuseTransmission Lenient[struct {
		DiffuseTransmissionFactor       float32               `json:"diffuseTransmissionFactor"`
		DiffuseTransmissionColorFactor  *[3]float32           `json:"diffuseTransmissionColorFactor"`
		DiffuseTransmissionTexture      Optional[TextureInfo] `json:"diffuseTransmissionTexture"`
		DiffuseTransmissionColorTexture Optional[TextureInfo] `json:"diffuseTransmissionColorTexture"`
	}] `json:"KHR_materials_diffuse_transmission"`
	Dispersion Lenient[struct {
		Dispersion float32 `json:"dispersion"`
	}] `json:"KHR_materials_dispersion"`
	IOR Lenient[struct {
		IOR *float32 `json:"ior"`
	}] `json:"KHR_materials_ior"`
	Iridescence Lenient[struct {
		IridescenceFactor           float32               `json:"iridescenceFactor"`
		IridescenceIOR              *float32              `json:"iridescenceIor"`
		IridescenceThicknessMinimum *float32              `json:"iridescenceThicknessMinimum"`
		IridescenceThicknessMaximum *float32              `json:"iridescenceThicknessMaximum"`
		IridescenceTexture          Optional[TextureInfo] `json:"iridescenceTexture"`
		IridescenceThicknessTexture Optional[TextureInfo] `json:"iridescenceThicknessTexture"`
	}] `json:"KHR_materials_iridescence"`
	Sheen Lenient[struct {
		SheenColorFactor      [3]float32            `json:"sheenColorFactor"`
		SheenRoughnessFactor  float32               `json:"sheenRoughnessFactor"`
		SheenColorTexture     Optional[TextureInfo] `json:"sheenColorTexture"`
		SheenRoughnessTexture Optional[TextureInfo] `json:"sheenRoughnessTexture"`
	}] `json:"KHR_materials_sheen"`
	Specular Lenient[struct {
		SpecularFactor       *float32              `json:"specularFactor"`
		SpecularColorFactor  *[3]float32           `json:"specularColorFactor"`
		SpecularTexture      Optional[TextureInfo] `json:"specularTexture"`
		SpecularColorTexture Optional[TextureInfo] `json:"specularColorTexture"`
	}] `json:"KHR_materials_specular"`
	Volume Lenient[struct {
		ThicknessFactor     float32               `json:"thicknessFactor"`
		AttenuationDistance float32               `json:"attenuationDistance"`
		AttenuationColor    *[3]float32           `json:"attenuationColor"`
		ThicknessTexture    Optional[TextureInfo] `json:"thicknessTexture"`
	}] `json:"KHR_materials_volume"`
}

// SpecularGlossiness is the model of KHR_materials_pbrSpecularGlossiness.
type SpecularGlossiness struct {
	DiffuseFactor             *[4]float32           `json:"diffuseFactor"`
	SpecularFactor            *[3]float32           `json:"specularFactor"`
	GlossinessFactor          *float32              `json:"glossinessFactor"`
	DiffuseTexture            Optional[TextureInfo] `json:"diffuseTexture"`
	SpecularGlossinessTexture Optional[TextureInfo] `json:"specularGlossinessTexture"`
}

// A TextureInfo is a texture and the coordinates at which it is sampled.
type TextureInfo struct {
	Index      Index    `json:"index"`
	TexCoord   Int      `json:"texCoord"`
	Scale      *float32 `json:"scale"`    // of a normal map
	Strength   *float32 `json:"strength"` // of an occlusion map
	Extensions struct {
		Transform Optional[TextureTransform] `json:"KHR_texture_transform"`
	} `json:"extensions"`
}

// A TextureTransform scales, rotates and then translates texture coordinates.
type TextureTransform struct {
	Offset   [2]float32  `json:"offset"`
	Rotation float32     `json:"rotation"`
	Scale    *[2]float32 `json:"scale"`
	TexCoord *Int        `json:"texCoord"`
}
