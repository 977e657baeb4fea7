package asset

import (
	"errors"

	"github.com/go-gl/mathgl/mgl32"
)

// A Camera is a projection. It looks along its node's -Z axis, with +Y up.
type Camera struct {
	Name           string
	IsOrthographic bool
	// VerticalFOV is a perspective camera's field of view, in radians. AspectRatio is its
	// width divided by its height, or zero to use the viewport's.
	VerticalFOV, AspectRatio float64
	// HalfWidth and HalfHeight are the extent of an orthographic camera's view.
	HalfWidth, HalfHeight float64
	// Near and Far are the distances of the clip planes. Far is zero if it is infinite.
	Near, Far float64
}

// A Light is a punctual light at its node's origin. It points along the node's -Z axis.
type Light struct {
	Name string
	Type LightType
	// Color is linear. Intensity is in lux for a directional light, and otherwise in candela.
	Color     mgl32.Vec3
	Intensity float32
	// Range is the distance at which the intensity reaches zero, or zero if it is unlimited.
	Range float32
	// InnerConeAngle and OuterConeAngle bound a spot light's falloff, in radians from its axis.
	InnerConeAngle, OuterConeAngle float32
}

// A LightType is the way in which a Light emits.
type LightType uint8

// The light types.
const (
	DirectionalLight LightType = iota
	PointLight
	SpotLight
)

// ErrLightsNotApplied is the warning for a scene that has lights. It does not apply to a
// caller that shades the model with them.
var ErrLightsNotApplied = errors.New("the file's lights (KHR_lights_punctual) are not applied")

// A Variant is what replaces a Submesh in some of the material variants.
type Variant struct {
	// Indices are indices into Asset.VariantNames.
	Indices []int
	// Submesh has the same geometry with another material, and the vertex attributes that
	// this material requires.
	Submesh *Submesh
}
