package asset

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
)

// A LayeredMaterial is the material of 3MF files. Without Layers, its color is the first
// that is available of Texture, the vertex colors and Color.
type LayeredMaterial struct {
	// Color is the color of the base material. It is the zero value if the file gives none.
	Color color.NRGBA
	// Texture may be nil. Its alpha is ignored.
	Texture *Texture
	// Layers are blended with each other in order, and the result is blended over Color.
	// If there is no Color, the first layer is opaque. A material with layers belongs to one
	// mesh, whose Vertex.UV holds the barycentric weights of each triangle's second and
	// third corners.
	Layers []Layer
}

func (*LayeredMaterial) isMaterial() {}

// A Layer is a texture or vertex colors. Its slices have one element for each corner of
// each triangle of the mesh.
type Layer struct {
	// Texture is nil in a layer of Colors. UVs are in the convention of raster.Vertex.
	Texture *Texture
	UVs     []mgl32.Vec2
	Colors  []color.NRGBA
	// HasBorder reports, for u and for v, that alpha is 0 outside the range 0 to 1.
	HasBorder [2]bool
	// Multiplies selects multiplication instead of interpolation by alpha.
	Multiplies bool
}
