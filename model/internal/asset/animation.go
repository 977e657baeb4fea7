package asset

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
)

// A TRS is a transform that scales, rotates and then translates.
type TRS struct {
	Translation mgl64.Vec3
	// Rotation is a quaternion (x, y, z, w) of any length. Zero is no rotation.
	Rotation mgl64.Vec4
	Scale    mgl64.Vec3
}

// Matrix returns the transform as a matrix.
func (t *TRS) Matrix() mgl64.Mat4 {
	axis, w := t.Rotation.Vec3(), t.Rotation[3]
	squaredNorm := exact.Dot(axis, axis) + float64(w*w)
	matrix := mgl64.Translate3D(t.Translation[0], t.Translation[1], t.Translation[2])
	for i, scale := range t.Scale {
		var column mgl64.Vec3
		column[i] = scale
		if squaredNorm > 0 {
			cross := exact.ScaleVec(exact.Cross(axis, column), 2/squaredNorm)
			column = column.Add(exact.ScaleVec(cross, w)).Add(exact.Cross(axis, cross))
		}
		matrix.SetCol(i, column.Vec4(0))
	}
	return matrix
}

// A Clip is an animation.
type Clip struct {
	Name string
	// Duration is the time of the last keyframe, in seconds.
	Duration float64
	Channels []Channel
}

// A Channel is the keyframes of one property.
type Channel struct {
	Property Property
	// Node is the target of a node's property: an index into Asset.Nodes. That node has a
	// TRS if Property is part of one, and at least ComponentCount MorphWeights if it is those.
	Node int
	// Material is the target of a material's property, and otherwise nil.
	Material *PBRMaterial

	Interpolation Interpolation
	// Times are in seconds. There is at least one, and they are finite and do not decrease.
	Times []float32
	// Values has ComponentCount finite values for each time. For CubicSpline it has three
	// such groups: the incoming tangent, the value and the outgoing tangent.
	Values         []float32
	ComponentCount int
}

// An Interpolation is a way to compute values between keyframes.
type Interpolation uint8

// The interpolations. For a rotation, Linear is spherical.
const (
	Linear Interpolation = iota
	Step
	CubicSpline
)

// A Property is a value that a Channel animates.
type Property uint8

// The properties of a Node, and then those of a PBRMaterial.
const (
	NodeTranslation Property = iota
	NodeRotation
	NodeScale
	NodeMorphWeights
	NodeVisibility

	MaterialBaseColor
	MaterialMetallic
	MaterialRoughness
	MaterialSpecular
	MaterialGlossiness
	MaterialNormalScale
	MaterialOcclusionStrength
	MaterialEmissive
	MaterialEmissiveStrength
	MaterialTransmission
	MaterialAlphaCutoff

	MaterialIOR
	MaterialSpecularStrength
	MaterialSpecularColor
	MaterialClearcoat
	MaterialClearcoatRoughness
	MaterialClearcoatNormalScale
	MaterialSheenColor
	MaterialSheenRoughness
	MaterialIridescence
	MaterialFilmIOR
	MaterialMinFilmThickness
	MaterialMaxFilmThickness
	MaterialAnisotropy
	MaterialAnisotropyRotation
	MaterialThickness
	MaterialAttenuationDistance
	MaterialAttenuationColor
	MaterialDiffuseTransmission
	MaterialDiffuseTransmissionColor
)

// SetProperty sets a material's property to the given components.
func (m *PBRMaterial) SetProperty(property Property, components []float32) {
	switch property {
	case MaterialBaseColor:
		copy(m.BaseColor[:], components)
	case MaterialMetallic:
		m.Metallic = components[0]
	case MaterialRoughness:
		m.Roughness = components[0]
	case MaterialSpecular:
		copy(m.Specular[:], components)
	case MaterialGlossiness:
		m.Glossiness = components[0]
	case MaterialNormalScale:
		m.NormalScale = components[0]
	case MaterialOcclusionStrength:
		m.OcclusionStrength = components[0]
	case MaterialEmissive:
		copy(m.Emissive[:], components)
	case MaterialEmissiveStrength:
		m.EmissiveStrength = components[0]
	case MaterialTransmission:
		m.Transmission = components[0]
	case MaterialAlphaCutoff:
		m.AlphaCutoff = components[0]
	case MaterialIOR:
		m.IOR = components[0]
	case MaterialSpecularStrength:
		m.SpecularStrength = components[0]
	case MaterialSpecularColor:
		copy(m.SpecularColor[:], components)
	case MaterialClearcoat:
		m.Clearcoat = components[0]
	case MaterialClearcoatRoughness:
		m.ClearcoatRoughness = components[0]
	case MaterialClearcoatNormalScale:
		m.ClearcoatNormalScale = components[0]
	case MaterialSheenColor:
		copy(m.SheenColor[:], components)
	case MaterialSheenRoughness:
		m.SheenRoughness = components[0]
	case MaterialIridescence:
		m.Iridescence = components[0]
	case MaterialFilmIOR:
		m.FilmIOR = components[0]
	case MaterialMinFilmThickness:
		m.MinFilmThickness = components[0]
	case MaterialMaxFilmThickness:
		m.MaxFilmThickness = components[0]
	case MaterialAnisotropy:
		m.Anisotropy = components[0]
	case MaterialAnisotropyRotation:
		m.AnisotropyRotation = components[0]
	case MaterialThickness:
		m.Thickness = components[0]
	case MaterialAttenuationDistance:
		m.AttenuationDistance = components[0]
	case MaterialAttenuationColor:
		copy(m.AttenuationColor[:], components)
	case MaterialDiffuseTransmission:
		m.DiffuseTransmission = components[0]
	case MaterialDiffuseTransmissionColor:
		copy(m.DiffuseTransmissionColor[:], components)
	}
}
