package geometry

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
)

// A DistanceKind selects how the distance of a point from the eye is measured. The two
// kinds are equal in a parallel view.
type DistanceKind bool

// The kinds of distance.
const (
	Axial  DistanceKind = false // along the camera's axis
	Radial DistanceKind = true  // along the pixel's ray
)

// NewDistanceMap returns the conversion of v's stored depths, the pixel that its x and y are
// relative to, and whether v's matrices have an inverse. eyeZ is the row of the view matrix that
// yields z in eye space, from which a parallel view measures.
func (v *View) NewDistanceMap(kind DistanceKind, eyeZ mgl64.Vec4) (m layout.DistanceMap, origin image.Point, ok bool) {
	toWorld, ok := exact.InvertMat(v.toScreen)
	if !ok {
		return m, origin, false
	}
	// pixelToScreen converts (x, y, depth, 1) to the screen position of the pixel's center.
	origin = image.Pt(int(v.anchor[0]>>layout.SubpixelBits), int(v.anchor[1]>>layout.SubpixelBits))
	pixelToScreen, corner := pixelMatrix, v.AnchorOffset(origin)
	pixelToScreen[12], pixelToScreen[13] = float64(corner[0]+layout.Subpixels/2), float64(corner[1]+layout.Subpixels/2)
	toWorld = exact.MulMat(&toWorld, &pixelToScreen)

	var scale, divisor float64
	plane := toWorld.Row(3) // yields 1/w
	if forward := v.toScreen.Row(3).Vec3(); forward != (mgl64.Vec3{}) {
		divisor = -plane[2]
		scale = 1 / (divisor * math.Sqrt(exact.Dot(forward, forward)))
		m.IsPerspective, m.IsRadial = layout.MakeFlag(true), layout.MakeFlag(kind == Radial)
		if kind == Radial {
			d := v.Eye().Directions
			center := exact.ScaleVec(d[0], pixelToScreen[12]).Add(exact.ScaleVec(d[1], pixelToScreen[13])).Add(d[2])
			scale *= setRays(&m, center, exact.ScaleVec(d[0], layout.Subpixels), exact.ScaleVec(d[1], layout.Subpixels))
		}
	} else {
		transposed := toWorld.Transpose()
		divisor, plane = -plane[3], exact.MulVec(&transposed, eyeZ)
		scale = plane[2] / divisor
	}
	m.Scale, m.Offset = float32(scale), float32(plane[3]/divisor)
	m.OffsetPerX, m.OffsetPerY = float32(plane[0]/divisor), float32(plane[1]/divisor)
	return m, origin, exact.IsFinite(m.Scale, m.OffsetPerX, m.RayMin)
}

// setRays sets the coefficients for the squared length of the ray center + perX*x + perY*y, by
// completing the square in x and then in y. It returns the length of perX, which is their unit.
func setRays(m *layout.DistanceMap, center, perX, perY mgl64.Vec3) (unit float64) {
	// minimize returns the t for which v + t*direction is shortest, and that vector.
	minimize := func(v, direction mgl64.Vec3) (float32, mgl64.Vec3) {
		t := -exact.Dot(v, direction) / exact.Dot(direction, direction)
		return float32(t), v.Add(exact.ScaleVec(direction, t))
	}
	m.RayX, center = minimize(center, perX)
	m.RayXPerY, perY = minimize(perY, perX)
	m.RayY, center = minimize(center, perY)
	squaredUnit := exact.Dot(perX, perX)
	m.RayScaleY, m.RayMin = float32(exact.Dot(perY, perY)/squaredUnit), float32(exact.Dot(center, center)/squaredUnit)
	return math.Sqrt(squaredUnit)
}
