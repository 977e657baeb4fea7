package assemble

import (
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/textures"
)

// requestTexture is textures.Set.Request, unless the options omit all maps.
func (b *builder) requestTexture(request textures.Request) *textures.Binding {
	if b.OmitsAllMaps {
		return nil
	}
	return b.textures.Request(request)
}

// omitsMap reports whether the options omit the map in a slot of m. Any map of a material
// that transmits light may change its alpha.
func (b *builder) omitsMap(m *asset.PBRMaterial, slot asset.MapSlot) bool {
	isColor := slot == asset.BaseColorMap || slot == asset.EmissiveMap
	return b.OmitsLightingMaps && !isColor && !hasTransmission(m) && !m.IsAnimated
}

// RemoveVariants removes the material variants of a, so that their textures are not decoded.
func RemoveVariants(a *asset.Asset) {
	a.VariantNames = nil
	for i := range a.Nodes {
		for _, submesh := range a.Nodes[i].Submeshes {
			submesh.Variants = nil
		}
	}
}
