package obj

import (
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/format"
	"github.com/raster/raster/model/internal/meshbuild"
)

// A material is the statements of one MTL material.
type material struct {
	name                 string
	directory            string          // of the MTL file
	color                meshbuild.Color // Kd and d
	transparency         float32         // Tr, which applies if there is no d
	emission             [3]float32      // Ke
	colorMap, opacityMap textureMap
	ambientMapName       string
	// unsupported is the first statement or option that affects the image and is not applied.
	unsupported string

	converted   *asset.DiffuseMaterial // the result of convert, once it has been called
	foundImages bool                   // convert has searched for the maps' images
}

// A textureMap is the file name and the options of a map statement.
type textureMap struct {
	name      string // empty if there is no map
	transform meshbuild.UVTransform
	clamp     bool
}

var noMap = textureMap{transform: meshbuild.IdentityUVTransform}

func newMaterial(directory string) *material {
	return &material{color: meshbuild.NoColor, colorMap: noMap, opacityMap: noMap, directory: directory}
}

// uvTransform returns the transform that is applied to the vertices of the material's faces.
func (m *material) uvTransform() meshbuild.UVTransform {
	if m.colorMap.name == "" {
		return m.opacityMap.transform
	}
	return m.colorMap.transform
}

// opacity returns the material's alpha, from 0 to 1.
func (m *material) opacity() float32 {
	if meshbuild.IsSet(m.color[3]) {
		return meshbuild.NormalizeChannel(m.color[3], 1, 1)
	}
	// Some exporters write opacity in Tr, and none intends to hide a surface, so Tr 1 is opaque.
	if transparency := meshbuild.NormalizeChannel(m.transparency, 1, 0); transparency < 1 {
		return 1 - transparency
	}
	return 1
}

func (m *material) isBlack() bool { return m.color[0]+m.color[1]+m.color[2] == 0 }

// convertToAsset returns the asset's material, and warns of what it omits. The maps' images are
// searched for only when a mesh that has texture coordinates uses the material.
func (m *material) convertToAsset(in *format.Input, meshHasUVs bool) *asset.DiffuseMaterial {
	warnOnce := func(key, text string) { in.Warnings.AddOnce(key, fmt.Errorf("material %.200q: %s", m.name, text)) }
	if m.converted == nil {
		m.converted = &asset.DiffuseMaterial{
			Name: m.name, Color: m.normalizeColor(), Opacity: m.opacity(), ColorMap: m.colorMap.convertToAsset(), OpacityMap: m.opacityMap.convertToAsset(),
		}
		if m.unsupported != "" {
			warnOnce("statement "+m.unsupported, fmt.Sprintf("%q is not supported, and is ignored in every material", m.unsupported))
		}
	}
	if c := m.converted; meshHasUVs && !m.foundImages {
		m.foundImages = true
		if c.ColorMap != nil {
			c.ColorMap.Image = in.FindTextureImage(m.colorMap.name, m.directory)
		}
		if c.OpacityMap != nil {
			c.OpacityMap.Image = in.FindTextureImage(m.opacityMap.name, m.directory)
		}
		if c.ColorMap != nil && c.OpacityMap != nil && m.colorMap.name != m.opacityMap.name && m.colorMap.transform != m.opacityMap.transform {
			warnOnce("map transform", "map_d uses the -s and -o options of map_Kd, not its own")
		}
	}
	return m.converted
}

// normalizeColor returns the diffuse color in the range 0 to 1, or nil if there is none.
func (m *material) normalizeColor() *[3]float32 {
	if !meshbuild.IsSet(m.color[0]) {
		return nil
	}
	color := m.color
	if m.colorMap.name != "" && m.isBlack() { // Some exporters write black for any textured material.
		color = meshbuild.NoColor
	}
	fullScale := meshbuild.FloatChannel.FullScale(max(color[0], color[1], color[2]))
	var normalized [3]float32
	for i := range normalized {
		normalized[i] = meshbuild.NormalizeChannel(color[i], fullScale, meshbuild.DefaultGray)
	}
	return &normalized
}

// convertToAsset returns the map's texture with no image, or nil if there is no map.
func (t *textureMap) convertToAsset() *asset.Texture {
	switch {
	case t.name == "":
		return nil
	case t.clamp:
		return &asset.Texture{Sampler: asset.Sampler{Wrap: [2]raster.Wrap{raster.Clamp, raster.Clamp}}}
	}
	return &asset.Texture{}
}
