package asset

// A Material is a *DiffuseMaterial, a *LayeredMaterial or a *PBRMaterial.
type Material interface{ isMaterial() }

// A DiffuseMaterial is the material of OBJ, STL and PLY files. Its color is the first that
// is available of ColorMap, the vertex colors and Color.
type DiffuseMaterial struct {
	Name string
	// Color is sRGB in the range 0 to 1, or nil if the file has none.
	Color *[3]float32
	// Opacity is in the range 0 to 1.
	Opacity float32
	// ColorMap and OpacityMap may be nil. If they have the same Image, its alpha is
	// applied once.
	ColorMap, OpacityMap *Texture
}

// NewDiffuseMaterial returns an opaque material with no color.
func NewDiffuseMaterial() *DiffuseMaterial { return &DiffuseMaterial{Opacity: 1} }

func (*DiffuseMaterial) isMaterial() {}
