package preview

import (
	"github.com/raster/raster"
	"github.com/raster/raster/preview/internal/depthpass"
)

// An alphaMask is a shader with the color of fill. It discards the fragments that source
// discards, or gives an alpha below minAlpha.
type alphaMask struct {
	source, fill raster.Shader
	minAlpha     float32
}

func (m *alphaMask) Inputs() raster.Inputs { return m.source.Inputs() | m.fill.Inputs() }

func (m *alphaMask) Shade(f *raster.Fragments) {
	m.source.Shade(f)
	for i, alpha := range f.Color[3][:f.Len] {
		if !(alpha >= m.minAlpha) {
			f.Discard(i)
		}
	}
	m.fill.Shade(f)
}

// applyAlphaMask restricts object, which has a solid color, to the fragments at which surface
// has a depth in Stage.DrawDepth. The shader of surface is as package depthpass describes.
func applyAlphaMask(object *raster.Object, surface raster.Object) {
	if surface.Shader == depthpass.Opaque {
		return
	}
	if raster.IsOpaque(object.Shader) {
		object.Cutout = 0.5 // With a Cutout, the primitives need no sorting.
	}
	applyDepthAlphaTest(&surface)
	object.Shader = &alphaMask{surface.Shader, object.Shader, surface.Cutout}
}

// canShadeLines reports whether a shader of triangles is also valid on lines between their
// vertices. One that indexes its own attributes by triangle is not.
func canShadeLines(shader raster.Shader) bool {
	return shader.Inputs()&(raster.InputTriangle|raster.InputBarycentric) == 0
}
