package layout

// A shadow map is stored in vertical strips, each one tile wide and in row-major order. A strip
// starts with a copy of the last columns of the previous strip, so every filter window lies within
// one strip and a few cache lines. The map has a border of +Inf on all sides.
const (
	// ShadowWindow is the size of the square windows of depths that are compared at once. It is
	// also the width of the copied columns and of the border.
	ShadowWindow = 4
	// ShadowStride is the length of a strip's rows.
	ShadowStride = ShadowWindow + TileSize
)

// A ShadowView describes a shadow map and its projection.
type ShadowView struct {
	Width, Height int32 // without the border
	StripWords    int32

	ToMap     [16]float32 // maps world space to texels and depth
	Light     [4]float32  // the light's position, or its direction if w is zero
	TexelSize float32     // the world-space size of a texel where ToMap's w is 1
}

// A ShadowFilter is a tent filter over a shadow map.
type ShadowFilter struct {
	Radius         float32 // in texels
	WindowCount    int32   // the number of windows that span the filter on each axis
	IsOrthographic Flag    // the light is directional, and ToMap's w is 1 everywhere
}
