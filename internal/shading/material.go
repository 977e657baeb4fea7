package shading

import "github.com/raster/raster/internal/layout"

// A Material holds the static properties of a shader.
type Material struct {
	Attributes      layout.Attributes // the vertex attributes that it reads
	Opacity         Opacity
	ReadsFront      bool // it reads the facing, even if Attributes is empty
	HasCustomShader bool // it contains user code, which may be slow or declare its opacity wrongly
	PerObject       bool // each batch must belong to one object, as with HasCustomShader
	MayDiscard      bool // if set, Opacity is not Opaque, whatever the alpha
	IgnoresAlpha    bool // its fourth channel is data, so each fragment that it does not discard is opaque
	HasProgram      bool // it contains a program, which may read a fragment's position
	// IsPassThrough means that the shader outputs the vertex colors unchanged or, if
	// Attributes is empty, the constant Color.
	IsPassThrough bool
	Color         uint32 // with 8-bit channels
}

// An Opacity is the condition under which a shader's alpha is guaranteed to be 1.
type Opacity uint8

// The opacities, from the strongest guarantee to the weakest.
const (
	Opaque               Opacity = iota
	OpaqueIfVertexColors         // if the vertex colors are opaque
	MaybeTranslucent
)

// AllowsConstantShading reports whether the shader outputs one color over a triangle whose
// vertices have equal colors and UVs.
func (m *Material) AllowsConstantShading() bool {
	return !m.HasCustomShader && !m.HasProgram && m.Attributes&^(layout.VertexColor|layout.AllUV|layout.FloatColors) == 0
}

// AllowsFixedColors reports whether the shader is a texture, or a product of textures and
// colors, that can run with layout.FixedColors.
func (m *Material) AllowsFixedColors() bool {
	return m.AllowsConstantShading() && m.Attributes&(layout.UV|layout.FloatColors) == layout.UV
}

// Combine returns the material of a shader that combines the results of m and other.
func (m Material) Combine(other Material) Material {
	return Material{
		Attributes:      m.Attributes | other.Attributes,
		Opacity:         max(m.Opacity, other.Opacity),
		ReadsFront:      m.ReadsFront || other.ReadsFront,
		HasCustomShader: m.HasCustomShader || other.HasCustomShader,
		PerObject:       m.PerObject || other.PerObject,
		HasProgram:      m.HasProgram || other.HasProgram,
		MayDiscard:      m.MayDiscard || other.MayDiscard,
	}
}

// BatchLimit returns the maximum fragment count of a batch for the shader.
func (m *Material) BatchLimit() int {
	if m.HasCustomShader {
		return layout.CustomBatchSize
	}
	return layout.BatchSize
}
