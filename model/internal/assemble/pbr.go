package assemble

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shadercost"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/textures"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// mapBindings has the texture in each slot of a material, or nil.
type mapBindings [asset.MapSlotCount]*textures.Binding

// A pbrShaderKey is everything that determines the shader of a submesh.
type pbrShaderKey struct {
	material *asset.PBRMaterial
	bindings mapBindings
	// hasNoNormals is set for lines and points without normals, which cannot be lit.
	hasNoNormals bool
	secondUVs    arrayID[mgl32.Vec2]
	tangents     arrayID[mgl32.Vec4]
	colors       arrayID[mgl32.Vec4]
}

func newPBRShaderKey(s *asset.Submesh, bindings *mapBindings) pbrShaderKey {
	return pbrShaderKey{
		material: s.Material.(*asset.PBRMaterial), bindings: *bindings,
		hasNoNormals: s.Mesh.Primitive != raster.Triangles && s.Attributes&asset.HasNormal == 0,
		secondUVs:    newArrayID(s.SecondUVs), tangents: newArrayID(s.Tangents), colors: newArrayID(s.LinearColors),
	}
}

// An arrayID is the comparable identity of a slice.
type arrayID[T any] struct {
	first  *T
	length int
}

func newArrayID[T any](values []T) arrayID[T] {
	if len(values) == 0 {
		return arrayID[T]{}
	}
	return arrayID[T]{&values[0], len(values)}
}

// A pbrShaderCache shares shaders between submeshes. The zero value is empty.
type pbrShaderCache struct {
	shaders map[pbrShaderKey]raster.Shader
	cost    shadercost.Counter
}

// mapRequests has the way in which the image in each slot is decoded.
var mapRequests = [asset.MapSlotCount]textures.Request{
	asset.BaseColorMap:          {Usage: textures.OpaqueColor, Encoding: raster.SRGB | raster.Straight},
	asset.MetallicRoughnessMap:  {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.SpecularGlossinessMap: {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.NormalMap:             {Usage: textures.OpaqueColor, Encoding: raster.Straight, IsNormalMap: true},
	asset.OcclusionMap:          {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.EmissiveMap:           {Usage: textures.OpaqueColor, Encoding: raster.SRGB | raster.Straight},
	asset.TransmissionMap:       {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.ClearcoatMap:          {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.ClearcoatRoughnessMap: {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.ClearcoatNormalMap:    {Usage: textures.OpaqueColor, Encoding: raster.Straight, IsNormalMap: true},
	asset.IridescenceMap:        {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.FilmThicknessMap:      {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.AnisotropyMap:         {Usage: textures.OpaqueColor, Encoding: raster.Straight},
	asset.ThicknessMap:          {Usage: textures.OpaqueColor, Encoding: raster.Straight},

	// Each pair is a color and a value in alpha. If they are in one image, they share a texture.
	asset.SpecularColorMap:            {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.SpecularStrengthMap:         {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.SheenColorMap:               {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.SheenRoughnessMap:           {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.DiffuseTransmissionColorMap: {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
	asset.DiffuseTransmissionMap:      {Usage: textures.Channels, Encoding: raster.SRGB | raster.Straight},
}

// bindPBR returns the factory for a submesh of a glTF file. It stores the submesh's textures
// in bindings. The factory also accepts a deformed copy of the submesh.
func (b *builder) bindPBR(s *asset.Submesh, m *asset.PBRMaterial, bindings *mapBindings) objectFactory {
	for slot, textureMap := range m.Maps {
		if textureMap != nil && !b.omitsMap(m, asset.MapSlot(slot)) {
			bindings[slot] = b.requestMap(s, m, asset.MapSlot(slot))
		}
	}
	// Textures can take all the memory that remains, so an estimate for the shader is
	// reserved before they are decoded.
	estimatedBytes := b.pbrShaders.estimateBytes(b.Scratch, newPBRShaderKey(s, bindings))
	b.Scratch.Reserve(estimatedBytes)
	return func(s *asset.Submesh) raster.Object {
		b.Scratch.Release(estimatedBytes)
		estimatedBytes = 0
		return b.pbrShaders.newObject(b.Retained, s, newPBRShaderKey(s, bindings))
	}
}

// requestMap requests the texture in one slot, or returns nil if s cannot use it.
func (b *builder) requestMap(s *asset.Submesh, m *asset.PBRMaterial, slot asset.MapSlot) *textures.Binding {
	textureMap := m.Maps[slot]
	if textureMap.UsesSecondUVs && s.SecondUVs == nil || !textureMap.UsesSecondUVs && s.Attributes&asset.HasUV == 0 {
		b.Warnings.AddOnce("glTF UVs", errors.New("a primitive that has no texture coordinates is drawn without its texture"))
		return nil
	}
	b.Scratch.ChargeWork(int64(s.Mesh.Len()))
	request := mapRequests[slot]
	request.Texture, request.Mesh = &textureMap.Texture, s.Mesh
	if slot == asset.BaseColorMap && !m.IsOpaque() {
		// The texels are premultiplied, so that transparent ones contribute no color when filtered.
		request.Usage, request.Encoding, request.AlphaCutoff = textures.ColorAndAlpha, raster.SRGB, findTexelCutoff(s, m)
	}
	if t := &textureMap.Transform; textureMap.UsesSecondUVs || *t != mgl32.Ident3() {
		request.UV = func(vertex uint32) mgl32.Vec2 {
			uv := s.Mesh.Vertices[vertex].UV
			if textureMap.UsesSecondUVs {
				uv = s.SecondUVs[vertex]
			}
			return mgl32.Vec2{float32(t[0]*uv[0]) + float32(t[3]*uv[1]) + t[6], float32(t[1]*uv[0]) + float32(t[4]*uv[1]) + t[7]}
		}
	}
	return b.requestTexture(request)
}

// findTexelCutoff returns the alpha below which a texel of the base color map fails the
// alpha test. It returns 0 if there is no test, or if its result also depends on the
// vertex or the time.
func findTexelCutoff(s *asset.Submesh, m *asset.PBRMaterial) float32 {
	if m.AlphaMode != asset.AlphaMask || m.IsAnimated || m.BaseColor[3] < m.AlphaCutoff {
		return 0
	}
	if s.LinearColors != nil {
		for corner := range s.Mesh.Len() * meshops.CountCorners(s.Mesh.Primitive) {
			if s.LinearColors[meshops.FindVertexIndex(s.Mesh, corner)][3] != 1 {
				return 0
			}
		}
	}
	return m.AlphaCutoff / m.BaseColor[3]
}

// estimateBytes returns the expected cost of a key's shader the first time that it is
// called with the key, and 0 afterwards.
func (c *pbrShaderCache) estimateBytes(scratch *budget.Allocator, key pbrShaderKey) int64 {
	if _, ok := c.shaders[key]; ok {
		return 0
	}
	scratch.Reserve(2 * budget.SizeOf[pbrShaderKey](1)) // for the entry of c.shaders
	if c.shaders == nil {
		c.shaders = map[pbrShaderKey]raster.Shader{}
	}
	c.shaders[key] = nil
	const typicalNodeCount, typicalProgramCount = 32, 16
	bytes := int64(shadercost.MaterialBytes + typicalNodeCount*shadercost.NodeBytes)
	if len(c.shaders) <= typicalProgramCount {
		bytes += shadercost.ProgramBytes
	}
	return bytes
}

// newObject returns the object for the submesh that key describes.
func (c *pbrShaderCache) newObject(allocator *budget.Allocator, s *asset.Submesh, key pbrShaderKey) raster.Object {
	object := raster.Object{Shader: c.shaders[key]}
	if object.Shader == nil {
		object.Shader = key.convertMaterial(s).Shader(nil)
		allocator.Reserve(c.cost.Add(object.Shader))
		c.shaders[key] = object.Shader
	}
	if s.Mesh.Primitive != raster.Triangles {
		object.Width = chooseWidth(s.Mesh)
	}
	if key.selectAlphaMode() == pbr.AlphaMask && !hasTransmission(key.material) {
		object.Cutout = 0.5 // The shader's alpha is 0 or 1.
	}
	return object
}

func hasTransmission(m *asset.PBRMaterial) bool { return m.Transmission > 0 && !m.Unlit }

func (k *pbrShaderKey) selectAlphaMode() pbr.AlphaMode {
	switch {
	case k.material.IsOpaque():
		return pbr.AlphaOpaque
	case k.material.AlphaMode == asset.AlphaBlend:
		return pbr.AlphaBlend
	case k.bindings[asset.BaseColorMap].IsCoverage():
		return pbr.AlphaCoverage
	}
	return pbr.AlphaMask
}

// convertMaterial returns the material of package pbr for the submesh that k describes.
func (k *pbrShaderKey) convertMaterial(s *asset.Submesh) pbr.Material {
	m := k.material
	if m.IsDefault && s.LinearColors == nil && s.Mesh.Primitive == raster.Triangles {
		// glTF's default is white metal. An unset color lets package preview supply one.
		return pbr.Material{Alpha: pbr.AlphaOpaque}
	}
	maps := k.convertMaps(s)
	result := pbr.Material{
		Color: k.convertBaseColor(s), ColorMap: maps[asset.BaseColorMap], NormalMap: maps[asset.NormalMap], OcclusionMap: maps[asset.OcclusionMap],
		Alpha: k.selectAlphaMode(), Cutoff: shade.F(m.AlphaCutoff), Unlit: k.hasNoNormals || m.Unlit,
	}
	// A factor is usually 1 and scaled by its map. If the map is missing, the factor alone
	// would make the whole surface metallic or emissive, so it is omitted too.
	isMissing := func(slot asset.MapSlot) bool { return m.Maps[slot] != nil && maps[slot].Texture == nil }
	switch {
	case isMissing(asset.MetallicRoughnessMap) || isMissing(asset.SpecularGlossinessMap):
	case m.HasSpecularGlossiness:
		result.SpecularGlossiness = &pbr.SpecularGlossiness{Specular: shade.RGB(m.Specular.Elem()), Glossiness: shade.F(m.Glossiness), Map: maps[asset.SpecularGlossinessMap]}
	default:
		result.Metallic, result.Roughness, result.MetallicRoughnessMap = shade.F(m.Metallic), shade.F(m.Roughness), maps[asset.MetallicRoughnessMap]
	}
	if m.Emissive != (mgl32.Vec3{}) && !m.Unlit && !isMissing(asset.EmissiveMap) {
		result.Emissive, result.EmissiveMap = shade.RGB(m.Emissive.Elem()).Scale(shade.F(m.EmissiveStrength)), maps[asset.EmissiveMap]
	}
	if result.NormalMap.Texture != nil {
		result.NormalScale = shade.F(m.NormalScale)
	}
	if s.Tangents != nil {
		result.Tangent = shade.Attribute4(s.Tangents)
	}
	if result.OcclusionMap.Texture != nil {
		result.OcclusionStrength = shade.F(m.OcclusionStrength)
	}
	if hasTransmission(m) {
		result.Transmission, result.TransmissionMap = shade.F(m.Transmission), maps[asset.TransmissionMap]
	}
	if !result.Unlit {
		convertExtensions(&result, &m.ExtensionFactors, &maps)
	}
	return result
}

func (k *pbrShaderKey) convertMaps(s *asset.Submesh) (maps [asset.MapSlotCount]pbr.Map) {
	for slot, textureMap := range k.material.Maps {
		texture := k.bindings[slot].Texture()
		if texture == nil {
			continue
		}
		uv := shade.UV
		if textureMap.UsesSecondUVs {
			uv = shade.Attribute2(s.SecondUVs)
		}
		if textureMap.Transform != mgl32.Ident3() {
			uv = shade.M3(textureMap.Transform).Point(uv)
		}
		maps[slot] = pbr.Map{Texture: texture, UV: uv}
	}
	return maps
}

// convertBaseColor returns the base color factor times the vertex colors.
func (k *pbrShaderKey) convertBaseColor(s *asset.Submesh) shade.Vec4 {
	m, one := k.material, shade.F(1)
	alpha := shade.F(m.BaseColor[3])
	if m.IsOpaque() {
		alpha = one
	}
	factor := shade.RGB(m.BaseColor.Vec3().Elem()).Vec4(alpha)
	switch {
	case s.LinearColors != nil && m.IsOpaque():
		return factor.Mul(shade.Attribute4(s.LinearColors).RGB().Vec4(one))
	case s.LinearColors != nil:
		return factor.Mul(shade.Attribute4(s.LinearColors))
	case k.hasNoNormals && m.IsDefault:
		return pbr.Linear(shade.RGB(mgl32.Vec3(defaultLineColor).Elem()).Vec4(one))
	}
	return factor
}
