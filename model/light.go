package model

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/assemble"
	"github.com/raster/raster/model/internal/asset"
)

// ErrLightsNotApplied is wrapped by the warning for a model that has Lights, since its shaders
// do not use them. A caller that applies the lights can ignore that warning.
var ErrLightsNotApplied = asset.ErrLightsNotApplied

// A Light is a punctual light of a glTF scene, in the space of the model's objects.
type Light struct {
	// Name is that of the light or else of its node. It may be empty.
	Name string
	Type LightType
	// Position is for a point or spot light. Direction is that in which a directional or spot
	// light emits, and has length 1.
	Position, Direction mgl32.Vec3
	// Color is in linear light.
	Color mgl32.Vec3
	// Intensity is in lux for a directional light, and otherwise in candela.
	Intensity float32
	// Range is the distance at which the intensity reaches zero, or zero if it is unlimited.
	Range float32
	// InnerConeAngle and OuterConeAngle bound a spot light's falloff, in radians from Direction.
	InnerConeAngle, OuterConeAngle float32
}

// A LightType is the way in which a Light emits.
type LightType uint8

// The light types.
const (
	DirectionalLight = LightType(asset.DirectionalLight)
	PointLight       = LightType(asset.PointLight)
	SpotLight        = LightType(asset.SpotLight)
)

func convertLight(instance assemble.Instance[asset.Light]) Light {
	l := instance.Definition
	return Light{
		Name: cmp.Or(l.Name, instance.NodeName), Type: LightType(l.Type),
		Position: exact.NarrowVec(instance.Transform.Col(3).Vec3()), Direction: exact.NarrowVec(computeDirection(&instance.Transform)),
		Color: l.Color, Intensity: l.Intensity, Range: l.Range, InnerConeAngle: l.InnerConeAngle, OuterConeAngle: l.OuterConeAngle,
	}
}
