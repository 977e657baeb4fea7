package pbr

import "github.com/raster/raster/shade"

// computeStudioRadiance returns the radiance of the studio along the direction d.
func computeStudioRadiance(d shade.Vec3) shade.Vec3 {
	// rectangle returns the coverage of a rectangle at distance 1, whose edges are blurred
	// over the radius softness.
	rectangle := func(x, y, z, width, height, softness float32) shade.Float {
		forward := shade.F3(x, y, z).Normalize()
		right := shade.F3(0, 1, 0).Cross(forward).Normalize()
		computeCoverage := func(axis shade.Vec3, size float32) shade.Float {
			offset := shade.Abs(d.Dot(axis)).Div(d.Dot(forward).Max(shade.F(1e-3)))
			return shade.Smoothstep(shade.F(size/2+softness), shade.F(size/2-softness), offset)
		}
		// Squaring makes the outer edge gradual, which is the part of a bright light that does not clip.
		return shade.Pow(computeCoverage(right, width).Mul(computeCoverage(forward.Cross(right), height)), shade.F(2))
	}
	ramp := func(fromY, toY, from, to float32) shade.Float {
		return shade.Mix(shade.F(from), shade.F(to), shade.Smoothstep(shade.F(fromY), shade.F(toY), d.Y()))
	}
	// The floor is brightest under the subject. At the horizon it meets the darkest part of the wall.
	floor, wall := ramp(-1, -0.4, 1.15, 0.32), ramp(-0.1, 0.8, 0.08, 0.38)
	// One side is brighter, to distinguish flat metal faces that reflect only the wall.
	wall = wall.Mul(d.Dot(shade.F3(-0.6, 0, 0)).Add(one))
	room := shade.Mix(floor, wall, ramp(-0.24, -0.1, 0, 1))
	for _, r := range []struct{ x, y, z, width, height, softness, radiance float32 }{
		{0.3, 0.2, 1, 0.6, 0.9, 0.15, 0.03},        // a black panel beside the camera
		{-1, 0.2, -0.05, 0.55, 1, 0.15, 0.03},      // a black panel on the left
		{-0.64, 0.29, 0.71, 0.31, 0.28, 0.055, 48}, // the key light
		{0.1, 1, 0.25, 0.5, 0.125, 0.055, 36},      // the top light
		// Surfaces that face upward reflect these three.
		{-0.6, 0.75, -0.3, 0.3, 0.9, 0.15, 0.04}, // a black panel
		{0.1, 0.87, -0.48, 0.4, 0.16, 0.12, 12},  // the softbox behind the subject
		{0.7, 0.62, -0.4, 0.12, 0.2, 0.07, 10},   // the rim light on the right
		{1, 0.12, 0.65, 0.115, 0.5, 0.055, 48},   // the fill light on the right
		{-1, 0.3, -0.7, 0.1, 0.45, 0.055, 36},    // the rim light on the left
	} {
		room = shade.Mix(room, shade.F(r.radiance), rectangle(r.x, r.y, r.z, r.width, r.height, r.softness))
	}
	return room.Vec3()
}
