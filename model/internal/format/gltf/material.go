package gltf

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// A material is a converted material, and the attributes that its maps require.
type material struct {
	*asset.PBRMaterial
	// uvSets are the n of TEXCOORD_n for the first and the second UVs. There are at most two.
	uvSets []schema.Int
}

// A materialReader converts materials when they are first used.
type materialReader struct {
	*source
	isAnimated map[schema.Index]bool
	byIndex    map[schema.Index]material
	// byValue merges equal materials, which some exporters repeat for each of thousands
	// of meshes. Its keys have no name.
	byValue     map[asset.PBRMaterial]*asset.PBRMaterial
	textureMaps map[asset.TextureMap]*asset.TextureMap
	// images has textures without their samplers.
	images       map[*schema.Texture]asset.Texture
	requiresKTX2 bool
}

func newMaterialReader(file *source, isAnimated map[schema.Index]bool) *materialReader {
	return &materialReader{
		source: file, isAnimated: isAnimated, byIndex: map[schema.Index]material{},
		byValue:     map[asset.PBRMaterial]*asset.PBRMaterial{},
		textureMaps: map[asset.TextureMap]*asset.TextureMap{}, images: map[*schema.Texture]asset.Texture{},
		requiresKTX2: slices.Contains(file.document.ExtensionsRequired, ktx2Extension),
	}
}

// readMaterial returns a material of the file or, if index is unset, the default material.
func (r *materialReader) readMaterial(index schema.Index) (material, error) {
	if cached, ok := r.byIndex[index]; ok {
		return cached, nil
	}
	definition := &schema.Material{}
	if index.IsSet() {
		var err error
		if definition, err = r.document.Materials.At(index, "material"); err != nil {
			return material{}, err
		}
	}
	r.Scratch.Reserve(2 * (mapEntryBytes + budget.SizeOf[asset.PBRMaterial](1)))
	extensions := definition.Extensions.OrZero()
	result := material{PBRMaterial: convertFactors(definition, &extensions)}
	result.IsDefault, result.IsAnimated, result.AlphaMode = !index.IsSet(), r.isAnimated[index], r.convertAlphaMode(definition.AlphaMode)
	r.addMaps(&result, definition, &extensions)
	if !result.Unlit {
		r.warnOfMaterialExtensions(&extensions)
	}

	if equal := r.byValue[*result.PBRMaterial]; equal != nil && !result.IsAnimated {
		result.PBRMaterial = equal
	} else {
		r.byValue[*result.PBRMaterial] = result.PBRMaterial
		result.Name = r.retainName(definition.Name)
	}
	r.byIndex[index] = result
	return result, nil
}

func convertFactors(definition *schema.Material, extensions *schema.MaterialExtensions) *asset.PBRMaterial {
	white, core := [4]float32{1, 1, 1, 1}, &definition.PBRMetallicRoughness
	result := &asset.PBRMaterial{
		BaseColor:         schema.ValueOr(core.BaseColorFactor, white),
		Metallic:          schema.ValueOr(core.MetallicFactor, 1),
		Roughness:         schema.ValueOr(core.RoughnessFactor, 1),
		NormalScale:       schema.ValueOr(definition.NormalTexture.OrZero().Scale, 1),
		OcclusionStrength: schema.ValueOr(definition.OcclusionTexture.OrZero().Strength, 1),
		Emissive:          definition.EmissiveFactor,
		EmissiveStrength:  schema.ValueOr(extensions.Emission.EmissiveStrength, 1),
		Transmission:      extensions.Transmission.TransmissionFactor,
		ExtensionFactors:  convertExtensionFactors(extensions),
		AlphaCutoff:       schema.ValueOr(definition.AlphaCutoff, 0.5),
		Unlit:             extensions.Unlit != nil,
		DoubleSided:       definition.DoubleSided,
	}
	if legacy := extensions.SpecularGlossiness.Value; legacy != nil {
		result.HasSpecularGlossiness = true
		result.BaseColor = schema.ValueOr(legacy.DiffuseFactor, white)
		result.Specular = schema.ValueOr(legacy.SpecularFactor, [3]float32{1, 1, 1})
		result.Glossiness = schema.ValueOr(legacy.GlossinessFactor, 1)
	}
	return result
}

func (r *materialReader) convertAlphaMode(mode schema.Enum) asset.AlphaMode {
	switch mode.Upper() {
	case "BLEND":
		return asset.AlphaBlend
	case "MASK":
		return asset.AlphaMask
	case "OPAQUE", "":
	default:
		r.warnOnce(fmt.Errorf("invalid alphaMode %.40q: the material is drawn as OPAQUE", mode))
	}
	return asset.AlphaOpaque
}

// addMaps adds the maps that can affect the image.
func (r *materialReader) addMaps(m *material, definition *schema.Material, extensions *schema.MaterialExtensions) {
	var infos [asset.MapSlotCount]*schema.TextureInfo
	if legacy := extensions.SpecularGlossiness.Value; legacy != nil {
		infos[asset.BaseColorMap] = legacy.DiffuseTexture.Value
		infos[asset.SpecularGlossinessMap] = legacy.SpecularGlossinessTexture.Value
	} else {
		infos[asset.BaseColorMap] = definition.PBRMetallicRoughness.BaseColorTexture.Value
		infos[asset.MetallicRoughnessMap] = definition.PBRMetallicRoughness.MetallicRoughnessTexture.Value
	}
	infos[asset.NormalMap], infos[asset.OcclusionMap] = definition.NormalTexture.Value, definition.OcclusionTexture.Value
	if m.Emissive != (mgl32.Vec3{}) || m.IsAnimated {
		infos[asset.EmissiveMap] = definition.EmissiveTexture.Value
	}
	selectExtensionMaps(&infos, m.PBRMaterial, extensions)
	for slot, info := range infos {
		if info == nil || m.Unlit && asset.MapSlot(slot) != asset.BaseColorMap {
			continue
		}
		var err error
		if m.Maps[slot], err = r.readMap(m, info); err != nil {
			r.warnOnce(fmt.Errorf("a texture is omitted: %w", err))
		}
	}
	if m.IsAnisotropic() && len(m.uvSets) == 0 { // Without TANGENT, the UVs define the tangents.
		m.uvSets = []schema.Int{0}
	}
}

// readMap converts one map of m, and adds its UV set to m's. Equal maps have one address.
func (r *materialReader) readMap(m *material, info *schema.TextureInfo) (*asset.TextureMap, error) {
	texture, err := r.document.Textures.At(info.Index, "texture")
	if err != nil {
		return nil, err
	}
	sampler := &schema.Sampler{}
	if texture.Sampler.IsSet() {
		if sampler, err = r.document.Samplers.At(texture.Sampler, "sampler"); err != nil {
			return nil, err
		}
	}
	result, uvSet := asset.TextureMap{Transform: mgl32.Ident3()}, info.TexCoord
	if transform := info.Extensions.Transform.Value; transform != nil {
		uvSet, result.Transform = schema.ValueOr(transform.TexCoord, uvSet), convertUVTransform(transform)
	}
	if !slices.Contains(m.uvSets, uvSet) {
		if len(m.uvSets) == 2 {
			return nil, fmt.Errorf("its material uses TEXCOORD_%d, TEXCOORD_%d and TEXCOORD_%d: at most two sets are supported", m.uvSets[0], m.uvSets[1], uvSet)
		}
		m.uvSets = append(m.uvSets, uvSet)
	}
	result.UsesSecondUVs = uvSet != m.uvSets[0]

	if _, ok := r.images[texture]; !ok {
		r.Scratch.Reserve(mapEntryBytes + budget.SizeOf[asset.Texture](2))
		r.images[texture] = r.selectImages(texture, r.requiresKTX2)
	}
	result.Texture = r.images[texture]
	result.Sampler = r.convertSampler(sampler)
	if r.textureMaps[result] == nil {
		r.Scratch.Reserve(mapEntryBytes + budget.SizeOf[asset.TextureMap](2))
		r.Retained.Reserve(budget.SizeOf[asset.TextureMap](1))
		r.textureMaps[result] = &result
	}
	return r.textureMaps[result], nil
}

func (r *materialReader) convertSampler(sampler *schema.Sampler) asset.Sampler {
	result := asset.Sampler{Magnification: asset.FilterLinear}
	if sampler.MagFilter == schema.Nearest {
		result.Magnification = asset.FilterNearest
	}
	result.NoMipmaps = sampler.MinFilter.Value == schema.Nearest || sampler.MinFilter.Value == schema.Linear
	for axis, wrap := range [...]schema.Int{sampler.WrapS, sampler.WrapT} {
		switch wrap {
		case schema.ClampToEdge:
			result.Wrap[axis] = raster.Clamp
		case schema.MirroredRepeat:
			result.Wrap[axis] = raster.Mirror
		case schema.Repeat, 0:
		default:
			r.warnOnce(fmt.Errorf("invalid sampler.wrap%c %d: REPEAT is used", "ST"[axis], wrap))
		}
	}
	return result
}

func convertUVTransform(transform *schema.TextureTransform) mgl32.Mat3 {
	scale := schema.ValueOr(transform.Scale, [2]float32{1, 1})
	sin, cos := exact.Sincos(math.Mod(float64(transform.Rotation), 2*math.Pi))
	return mgl32.Mat3{
		scale[0] * float32(cos), scale[0] * float32(-sin), 0,
		scale[1] * float32(sin), scale[1] * float32(cos), 0,
		transform.Offset[0], transform.Offset[1], 1,
	}
}

// readVariantNames returns the names of KHR_materials_variants.
func (s *source) readVariantNames() []string {
	list := &s.document.Extensions.Value.Variants
	if list.Err != nil {
		s.warnOnce(fmt.Errorf("the material variants are omitted: %w", list.Err))
	}
	var names []string
	for _, variant := range list.Value.Variants {
		names = s.Retained.Append(names, s.retainName(variant.Name))
	}
	return names
}
