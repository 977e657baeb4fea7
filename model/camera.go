package model

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model/internal/assemble"
	"github.com/raster/raster/model/internal/asset"
)

// A Camera is a camera of a glTF scene, in the space of the model's objects.
type Camera struct {
	// Name is that of the camera or else of its node. It may be empty.
	Name     string
	Position mgl32.Vec3
	// Direction is the direction of view, and Up is perpendicular to it. Both have length 1.
	Direction, Up mgl32.Vec3
	// Orthographic selects HalfWidth and HalfHeight instead of VerticalFOV and AspectRatio.
	Orthographic bool
	// VerticalFOV is the field of view in radians. AspectRatio is the width divided by the
	// height, or zero for that of the image.
	VerticalFOV, AspectRatio float64
	// HalfWidth and HalfHeight are the extent of an orthographic view.
	HalfWidth, HalfHeight float64
	// Near and Far are the distances of the clip planes. Far is zero if it is infinite.
	Near, Far float64
}

// FindCamera returns the index of the first camera that has a name. If there is none, the
// error lists the names.
func (m *Model) FindCamera(name string) (int, error) {
	return findName("camera", name, m.Cameras, func(c Camera) string { return c.Name })
}

func convertCamera(instance assemble.Instance[asset.Camera]) Camera {
	c, direction := instance.Definition, computeDirection(&instance.Transform)
	up := exact.Normalize(exact.Cross(exact.Cross(direction, instance.Transform.Col(1).Vec3()), direction))
	return Camera{
		Name: cmp.Or(c.Name, instance.NodeName), Position: exact.NarrowVec(instance.Transform.Col(3).Vec3()),
		Direction: exact.NarrowVec(direction), Up: cmp.Or(exact.NarrowVec(up), yUp),
		Orthographic: c.IsOrthographic, VerticalFOV: c.VerticalFOV, AspectRatio: c.AspectRatio,
		HalfWidth: c.HalfWidth, HalfHeight: c.HalfHeight, Near: c.Near, Far: c.Far,
	}
}

// computeDirection returns the -z axis of a node, along which cameras and lights point.
func computeDirection(transform *mgl64.Mat4) mgl64.Vec3 {
	return cmp.Or(exact.Normalize(mgl64.Vec3{}.Sub(transform.Col(2).Vec3())), mgl64.Vec3{0, 0, -1})
}
