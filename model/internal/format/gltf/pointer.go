package gltf

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// An animatedProperty is a property, and its number of components. That of the morph
// weights is zero, because it depends on the mesh.
type animatedProperty struct {
	property       asset.Property
	componentCount int
}

// pointerProperties has the JSON pointers that a channel can target, without their index.
var pointerProperties = map[string]animatedProperty{
	"nodes/translation": {asset.NodeTranslation, 3},
	"nodes/rotation":    {asset.NodeRotation, 4},
	"nodes/scale":       {asset.NodeScale, 3},
	"nodes/weights":     {asset.NodeMorphWeights, 0},

	"nodes/extensions/KHR_node_visibility/visible": {asset.NodeVisibility, 1},

	"materials/alphaCutoff":                          {asset.MaterialAlphaCutoff, 1},
	"materials/emissiveFactor":                       {asset.MaterialEmissive, 3},
	"materials/normalTexture/scale":                  {asset.MaterialNormalScale, 1},
	"materials/occlusionTexture/strength":            {asset.MaterialOcclusionStrength, 1},
	"materials/pbrMetallicRoughness/baseColorFactor": {asset.MaterialBaseColor, 4},
	"materials/pbrMetallicRoughness/metallicFactor":  {asset.MaterialMetallic, 1},
	"materials/pbrMetallicRoughness/roughnessFactor": {asset.MaterialRoughness, 1},

	"materials/extensions/KHR_materials_emissive_strength/emissiveStrength":     {asset.MaterialEmissiveStrength, 1},
	"materials/extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor":    {asset.MaterialBaseColor, 4},
	"materials/extensions/KHR_materials_pbrSpecularGlossiness/glossinessFactor": {asset.MaterialGlossiness, 1},
	"materials/extensions/KHR_materials_pbrSpecularGlossiness/specularFactor":   {asset.MaterialSpecular, 3},
	"materials/extensions/KHR_materials_transmission/transmissionFactor":        {asset.MaterialTransmission, 1},

	"materials/extensions/KHR_materials_ior/ior":                                             {asset.MaterialIOR, 1},
	"materials/extensions/KHR_materials_specular/specularFactor":                             {asset.MaterialSpecularStrength, 1},
	"materials/extensions/KHR_materials_specular/specularColorFactor":                        {asset.MaterialSpecularColor, 3},
	"materials/extensions/KHR_materials_clearcoat/clearcoatFactor":                           {asset.MaterialClearcoat, 1},
	"materials/extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor":                  {asset.MaterialClearcoatRoughness, 1},
	"materials/extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale":              {asset.MaterialClearcoatNormalScale, 1},
	"materials/extensions/KHR_materials_sheen/sheenColorFactor":                              {asset.MaterialSheenColor, 3},
	"materials/extensions/KHR_materials_sheen/sheenRoughnessFactor":                          {asset.MaterialSheenRoughness, 1},
	"materials/extensions/KHR_materials_iridescence/iridescenceFactor":                       {asset.MaterialIridescence, 1},
	"materials/extensions/KHR_materials_iridescence/iridescenceIor":                          {asset.MaterialFilmIOR, 1},
	"materials/extensions/KHR_materials_iridescence/iridescenceThicknessMinimum":             {asset.MaterialMinFilmThickness, 1},
	"materials/extensions/KHR_materials_iridescence/iridescenceThicknessMaximum":             {asset.MaterialMaxFilmThickness, 1},
	"materials/extensions/KHR_materials_anisotropy/anisotropyStrength":                       {asset.MaterialAnisotropy, 1},
	"materials/extensions/KHR_materials_anisotropy/anisotropyRotation":                       {asset.MaterialAnisotropyRotation, 1},
	"materials/extensions/KHR_materials_volume/thicknessFactor":                              {asset.MaterialThickness, 1},
	"materials/extensions/KHR_materials_volume/attenuationDistance":                          {asset.MaterialAttenuationDistance, 1},
	"materials/extensions/KHR_materials_volume/attenuationColor":                             {asset.MaterialAttenuationColor, 3},
	"materials/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionFactor":      {asset.MaterialDiffuseTransmission, 1},
	"materials/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionColorFactor": {asset.MaterialDiffuseTransmissionColor, 3},
}

// corePaths has the values of a channel's target.path other than "pointer".
var corePaths = map[string]animatedProperty{
	"translation": pointerProperties["nodes/translation"], "rotation": pointerProperties["nodes/rotation"],
	"scale": pointerProperties["nodes/scale"], "weights": pointerProperties["nodes/weights"],
}

// A channelTarget is a property of one node or one material.
type channelTarget struct {
	animatedProperty
	index      schema.Index
	isMaterial bool
}

// parseTarget returns the target of a channel, or an error if it is not supported.
func parseTarget(target *schema.ChannelTarget) (channelTarget, error) {
	path := target.Path.Lower()
	if path != "pointer" {
		property, ok := corePaths[path]
		if !ok {
			return channelTarget{}, fmt.Errorf("target.path %.40q is not supported", target.Path)
		}
		return channelTarget{animatedProperty: property, index: target.Node}, nil
	}
	pointer := target.Extensions.AnimationPointer.Pointer
	collection, remainder, _ := strings.Cut(strings.TrimPrefix(pointer, "/"), "/")
	digits, member, _ := strings.Cut(remainder, "/")
	index, err := strconv.ParseUint(digits, 10, 31)
	property, ok := pointerProperties[collection+"/"+member]
	if err != nil || !ok {
		return channelTarget{}, fmt.Errorf("the KHR_animation_pointer target %.200q is not supported", pointer)
	}
	return channelTarget{property, schema.NewIndex(int(index)), collection == "materials"}, nil
}

// findAnimatedMaterials returns the set of materials that a channel targets.
func (s *source) findAnimatedMaterials() map[schema.Index]bool {
	isAnimated := map[schema.Index]bool{}
	for _, animation := range s.document.Animations.Value {
		for i := range animation.Value.Channels {
			s.Budget.CheckContextAt(i)
			definition := &animation.Value.Channels[i].Target
			if definition.Extensions.AnimationPointer.Pointer == "" {
				continue
			}
			if target, err := parseTarget(definition); err == nil && target.isMaterial && !isAnimated[target.index] {
				s.Scratch.Reserve(mapEntryBytes)
				isAnimated[target.index] = true
			}
		}
	}
	return isAnimated
}
