package gltf

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// convertExtensionFactors applies the defaults of the extensions' specifications.
func convertExtensionFactors(e *schema.MaterialExtensions) asset.ExtensionFactors {
	white := [3]float32{1, 1, 1}
	clearcoat, film, volume, diffuse := &e.Clearcoat.Value, &e.Iridescence.Value, &e.Volume.Value, &e.DiffuseTransmission.Value
	return asset.ExtensionFactors{
		IOR:              schema.ValueOr(e.IOR.Value.IOR, 1.5),
		SpecularStrength: schema.ValueOr(e.Specular.Value.SpecularFactor, 1),
		SpecularColor:    schema.ValueOr(e.Specular.Value.SpecularColorFactor, white),

		Clearcoat:            clearcoat.ClearcoatFactor,
		ClearcoatRoughness:   clearcoat.ClearcoatRoughnessFactor,
		ClearcoatNormalScale: schema.ValueOr(clearcoat.ClearcoatNormalTexture.OrZero().Scale, 1),

		SheenColor:     e.Sheen.Value.SheenColorFactor,
		SheenRoughness: e.Sheen.Value.SheenRoughnessFactor,

		Iridescence:      film.IridescenceFactor,
		FilmIOR:          schema.ValueOr(film.IridescenceIOR, 1.3),
		MinFilmThickness: schema.ValueOr(film.IridescenceThicknessMinimum, 100),
		MaxFilmThickness: schema.ValueOr(film.IridescenceThicknessMaximum, 400),

		Anisotropy:         e.Anisotropy.Value.AnisotropyStrength,
		AnisotropyRotation: e.Anisotropy.Value.AnisotropyRotation,

		Thickness:           volume.ThicknessFactor,
		AttenuationDistance: volume.AttenuationDistance,
		AttenuationColor:    schema.ValueOr(volume.AttenuationColor, white),

		DiffuseTransmission:      diffuse.DiffuseTransmissionFactor,
		DiffuseTransmissionColor: schema.ValueOr(diffuse.DiffuseTransmissionColorFactor, white),
	}
}

// selectExtensionMaps stores in infos the maps of the extensions that can affect the image.
func selectExtensionMaps(infos *[asset.MapSlotCount]*schema.TextureInfo, m *asset.PBRMaterial, e *schema.MaterialExtensions) {
	clearcoat, film, diffuse := &e.Clearcoat.Value, &e.Iridescence.Value, &e.DiffuseTransmission.Value
	hasSheen, hasVolume := m.SheenColor != mgl32.Vec3{}, m.Thickness > 0 && (m.Transmission > 0 || m.DiffuseTransmission > 0)
	for _, row := range [...]struct {
		slot      asset.MapSlot
		info      *schema.TextureInfo
		hasEffect bool
	}{
		{asset.TransmissionMap, e.Transmission.TransmissionTexture.Value, m.Transmission > 0},
		{asset.SpecularStrengthMap, e.Specular.Value.SpecularTexture.Value, m.SpecularStrength > 0},
		{asset.SpecularColorMap, e.Specular.Value.SpecularColorTexture.Value, m.SpecularStrength > 0},
		{asset.ClearcoatMap, clearcoat.ClearcoatTexture.Value, m.Clearcoat > 0},
		{asset.ClearcoatRoughnessMap, clearcoat.ClearcoatRoughnessTexture.Value, m.Clearcoat > 0},
		{asset.ClearcoatNormalMap, clearcoat.ClearcoatNormalTexture.Value, m.Clearcoat > 0},
		{asset.SheenColorMap, e.Sheen.Value.SheenColorTexture.Value, hasSheen},
		{asset.SheenRoughnessMap, e.Sheen.Value.SheenRoughnessTexture.Value, hasSheen},
		{asset.IridescenceMap, film.IridescenceTexture.Value, m.Iridescence > 0},
		{asset.FilmThicknessMap, film.IridescenceThicknessTexture.Value, m.Iridescence > 0},
		{asset.AnisotropyMap, e.Anisotropy.Value.AnisotropyTexture.Value, m.Anisotropy > 0},
		{asset.ThicknessMap, e.Volume.Value.ThicknessTexture.Value, hasVolume},
		{asset.DiffuseTransmissionMap, diffuse.DiffuseTransmissionTexture.Value, m.DiffuseTransmission > 0},
		{asset.DiffuseTransmissionColorMap, diffuse.DiffuseTransmissionColorTexture.Value, m.DiffuseTransmission > 0},
	} {
		if row.hasEffect || m.IsAnimated {
			infos[row.slot] = row.info
		}
	}
}

// warnOfMaterialExtensions warns of a material's extensions that are invalid, and of those
// that are not applied although they would change the image.
func (s *source) warnOfMaterialExtensions(e *schema.MaterialExtensions) {
	for _, err := range [...]error{
		e.Anisotropy.Err, e.Clearcoat.Err, e.DiffuseTransmission.Err, e.IOR.Err, e.Iridescence.Err, e.Sheen.Err, e.Specular.Err, e.Volume.Err,
	} {
		if err != nil {
			s.Warnings.AddOnce("glTF material extension", fmt.Errorf("a material extension is omitted: %w", err))
		}
	}
	if e.Dispersion.Value.Dispersion > 0 && e.Volume.Value.ThicknessFactor > 0 && e.Transmission.TransmissionFactor > 0 {
		s.warnOfExtension("KHR_materials_dispersion")
	}
}
