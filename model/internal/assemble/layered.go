package assemble

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/textures"
)

// bindLayered returns the factory for a submesh of a 3MF file.
func (b *builder) bindLayered(s *asset.Submesh, m *asset.LayeredMaterial) objectFactory {
	if len(m.Layers) > 0 {
		return b.bindLayers(s, m)
	}
	binding := b.requestTexture(textures.Request{Texture: m.Texture, Usage: textures.OpaqueColor, Mesh: s.Mesh})
	return func(s *asset.Submesh) raster.Object {
		phong := &raster.Phong{}
		switch texture := binding.Texture(); {
		case texture != nil:
			phong.Base = texture
		case s.Attributes&asset.HasColor != 0:
			phong.Base = raster.VertexColors
		case m.Color != color.NRGBA{}:
			phong.Base = raster.Solid(m.Color)
		}
		return raster.Object{Shader: phong}
	}
}

// bindLayers returns the factory for a submesh whose material has layers.
func (b *builder) bindLayers(s *asset.Submesh, m *asset.LayeredMaterial) objectFactory {
	hasBaseColor := m.Color != color.NRGBA{}
	bindings := b.Scratch.Make[*textures.Binding](len(m.Layers))
	// The layers' UVs are indexed by corner, as the vertices of a mesh without indices are.
	var cornerMesh *raster.Mesh
	for i, layer := range m.Layers {
		if layer.Texture == nil {
			continue
		}
		if cornerMesh == nil {
			cornerMesh = &raster.Mesh{Vertices: b.Scratch.Make[raster.Vertex](len(s.Mesh.Indices))}
		}
		request := textures.Request{
			Texture: layer.Texture, Usage: textures.ColorAndAlpha, Mesh: cornerMesh,
			UV: func(corner uint32) mgl32.Vec2 { return layer.UVs[corner] },
		}
		switch {
		case i == 0 && (!hasBaseColor || layer.Multiplies):
			request.Usage = textures.OpaqueColor
		case layer.Multiplies || i == 0 && len(m.Layers) > 1: // The color of transparent texels matters.
			request.Usage, request.Encoding = textures.Channels, raster.Straight
		}
		bindings[i] = b.requestTexture(request)
	}
	b.Retained.Reserve(budget.SizeOf[shaderLayer](len(m.Layers)))
	return func(*asset.Submesh) raster.Object {
		shader := &layerShader{baseColor: m.Color, layers: make([]shaderLayer, 0, len(m.Layers))}
		for i, layer := range m.Layers {
			if texture := bindings[i].Texture(); texture != nil || layer.Texture == nil {
				shader.layers = append(shader.layers, shaderLayer{layer.UVs, layer.Colors, texture, layer.HasBorder, layer.Multiplies})
			} else if i == 0 && !hasBaseColor {
				shader.baseColor = color.NRGBA{204, 204, 204, 0xff} // Phong's default replaces the missing texture.
			}
		}
		return raster.Object{Shader: &raster.Phong{Base: shader}}
	}
}
