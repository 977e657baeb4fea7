package assemble

import (
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/meshbuild"
	"github.com/raster/raster/model/internal/textures"
)

// bindDiffuse returns the factory for a submesh of an OBJ, STL or PLY file.
func (b *builder) bindDiffuse(s *asset.Submesh, m *asset.DiffuseMaterial) objectFactory {
	warnOnce := func(key, text string) { b.Warnings.AddOnce(key+m.Name, fmt.Errorf("material %.200q%s", m.Name, text)) }
	request := func(texture *asset.Texture, usage textures.Usage) *textures.Binding {
		return b.requestTexture(textures.Request{Texture: texture, Usage: usage, Mesh: s.Mesh})
	}
	var colorMap, opacityMap *textures.Binding
	switch {
	case m.ColorMap == nil && m.OpacityMap == nil:
	case s.Attributes&asset.HasUV == 0:
		if s.Mesh.Primitive == raster.Triangles {
			warnOnce("UVs ", ": faces that have no texture coordinates are drawn without its texture")
		}
	case m.ColorMap != nil && m.OpacityMap != nil && m.ColorMap.Image == m.OpacityMap.Image:
		colorMap = request(m.ColorMap, textures.ColorAndAlpha)
	default:
		colorMap, opacityMap = request(m.ColorMap, textures.Color), request(m.OpacityMap, textures.Mask)
	}
	return func(s *asset.Submesh) raster.Object {
		if m.Opacity == 0 || colorMap.IsClear() || opacityMap.IsClear() {
			warnOnce("opacity ", " has opacity 0, so it is invisible")
		}
		phong := &raster.Phong{Base: newDiffuseBase(s, m, colorMap.Texture(), opacityMap.Texture())}
		object := raster.Object{Shader: phong}
		// If every sample's alpha is 0 or 1, an alpha test equals blending and is faster. A
		// filtered texture is blended: when it is minified, the alpha of thin features such
		// as wires falls below any threshold.
		if max(colorMap.AlphaKind(), opacityMap.AlphaKind()) == textures.Binary && m.Opacity == 1 {
			object.Cutout = 0.5
		}
		if s.Mesh.Primitive != raster.Triangles {
			object.Width = chooseWidth(s.Mesh)
			phong.Ambient = 0.85 // below 1, so that white lines and points are visible on white
			if meshbuild.HasNormals(s.Mesh) {
				phong.Ambient, phong.Diffuse = 0.45, 0.4
			}
		}
		return object
	}
}

// newDiffuseBase returns the shader of a submesh's unlit color, or nil for Phong's default.
// Either texture may be nil.
func newDiffuseBase(s *asset.Submesh, m *asset.DiffuseMaterial, colorMap, opacityMap *raster.Texture) (base raster.Shader) {
	newSolid := func(rgb [3]float32) raster.Shader {
		return raster.Solid(meshbuild.Color{rgb[0], rgb[1], rgb[2], m.Opacity}.Premultiply(1, 1))
	}
	switch {
	case colorMap != nil:
		base = colorMap
	case s.Attributes&asset.HasColor != 0:
		base = raster.VertexColors
	}
	switch {
	case base != nil:
		if m.Opacity < 1 {
			base = raster.Multiply(base, newSolid([3]float32{1, 1, 1}))
		}
	case m.Color != nil:
		base = newSolid(*m.Color)
	case s.Mesh.Primitive != raster.Triangles:
		base = newSolid(defaultLineColor)
	case m.Opacity < 1 || opacityMap != nil:
		base = newSolid([3]float32{meshbuild.DefaultGray, meshbuild.DefaultGray, meshbuild.DefaultGray})
	}
	if opacityMap != nil {
		return multiplyShaders(base, opacityMap)
	}
	return base
}
