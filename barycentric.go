package raster

import "github.com/go-gl/mathgl/mgl32"

// Barycentric returns the weights of the three vertices at p. They sum to 1, and one is
// negative if p is outside. Each is the area of the triangle that p forms with the other
// two vertices, as a fraction of the area of t.
//
// A triangle with no area, or one that is not finite, gives three zeros.
func (t Triangle) Barycentric(p mgl32.Vec2) (weights mgl32.Vec3) {
	v, finite := t.snapVertices()
	totalArea, point := evaluateEdgeFunction(v[0], v[1], v[2]), snapPoint(p)
	if !finite || totalArea == 0 {
		return weights
	}
	for k := range weights {
		weights[k] = float32(evaluateEdgeFunction(v[(k+1)%3], v[(k+2)%3], point)/totalArea) + 0 // Adding 0 converts -0 to 0.
	}
	return weights
}
