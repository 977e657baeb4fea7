package assemble

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// convertExtensions sets the extensions of m that have an effect.
func convertExtensions(m *pbr.Material, e *asset.ExtensionFactors, maps *[asset.MapSlotCount]pbr.Map) {
	if e.IOR != 1.5 {
		m.IOR = shade.F(e.IOR)
	}
	strengthMap, colorMap := maps[asset.SpecularStrengthMap], maps[asset.SpecularColorMap]
	if e.SpecularStrength != 1 || e.SpecularColor != (mgl32.Vec3{1, 1, 1}) || strengthMap.Texture != nil || colorMap.Texture != nil {
		m.Specular = &pbr.Specular{Strength: shade.F(e.SpecularStrength), StrengthMap: strengthMap, Color: shade.V3(e.SpecularColor), ColorMap: colorMap}
	}
	if e.Clearcoat > 0 {
		m.Clearcoat = &pbr.Clearcoat{
			Strength: shade.F(e.Clearcoat), StrengthMap: maps[asset.ClearcoatMap],
			Roughness: shade.F(e.ClearcoatRoughness), RoughnessMap: maps[asset.ClearcoatRoughnessMap],
			NormalScale: shade.F(e.ClearcoatNormalScale), NormalMap: maps[asset.ClearcoatNormalMap],
		}
	}
	if e.SheenColor != (mgl32.Vec3{}) {
		m.Sheen = &pbr.Sheen{
			Color: shade.V3(e.SheenColor), ColorMap: maps[asset.SheenColorMap],
			Roughness: shade.F(e.SheenRoughness), RoughnessMap: maps[asset.SheenRoughnessMap],
		}
	}
	if e.Iridescence > 0 {
		m.Iridescence = &pbr.Iridescence{
			Strength: shade.F(e.Iridescence), StrengthMap: maps[asset.IridescenceMap], IOR: shade.F(e.FilmIOR),
			MinThickness: shade.F(e.MinFilmThickness), Thickness: shade.F(e.MaxFilmThickness), ThicknessMap: maps[asset.FilmThicknessMap],
		}
	}
	if e.Anisotropy > 0 {
		m.Anisotropy = &pbr.Anisotropy{Strength: shade.F(e.Anisotropy), Rotation: shade.F(e.AnisotropyRotation), Map: maps[asset.AnisotropyMap]}
	}
	if e.DiffuseTransmission > 0 {
		m.DiffuseTransmission = &pbr.DiffuseTransmission{
			Strength: shade.F(e.DiffuseTransmission), StrengthMap: maps[asset.DiffuseTransmissionMap],
			Color: shade.V3(e.DiffuseTransmissionColor), ColorMap: maps[asset.DiffuseTransmissionColorMap],
		}
	}
	if e.Thickness > 0 { // The shader multiplies it by the scale of Object.Model, which is the node's.
		m.Volume = &pbr.Volume{Thickness: shade.F(e.Thickness), ThicknessMap: maps[asset.ThicknessMap]}
		if e.AttenuationDistance > 0 {
			m.Volume.AttenuationColor, m.Volume.AttenuationDistance = shade.V3(e.AttenuationColor), shade.F(e.AttenuationDistance)
		}
	}
}
