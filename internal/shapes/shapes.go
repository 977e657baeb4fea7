// Package shapes generates meshes for tests, documentation and the command.
//
// Each is centered on the origin and fits the cube from -1 to 1. Its triangles
// are counter-clockwise seen from outside, and its vertices have unit normals,
// UVs and opaque colors. They are bit-identical on every architecture.
package shapes

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// NewKnot returns a (2,3) torus knot around the z axis, of 2*segments*sides
// triangles. U runs along the tube and V around it.
func NewKnot(segments, sides int) *raster.Mesh {
	const majorRadius, tubeRadius = 2, 0.45 // the knot winds on a torus of radii majorRadius and 1
	m := tessellateSurface(segments, sides, func(u, v float64) (position, normal mgl64.Vec3) {
		sin2, cos2 := sincosCycles(2 * u)
		sin3, cos3 := sincosCycles(3 * u)
		radial, z := mgl64.Vec3{cos2, sin2, 0}, mgl64.Vec3{0, 0, 1}
		torusNormal := addScaled(radial, cos3, z, sin3) // the torus's normal, perpendicular to the knot
		tangent := addScaled(mgl64.Vec3{-sin2, cos2, 0}, 2*(majorRadius+cos3), addScaled(radial, -sin3, z, cos3), 3)
		sin, cos := sincosCycles(v)
		normal = addScaled(torusNormal, cos, exact.Normalize(exact.Cross(tangent, torusNormal)), sin)
		return addScaled(addScaled(radial, majorRadius, torusNormal, 1), 1, normal, tubeRadius), normal
	})
	NormalizeMesh(m)
	return m
}

// NewSphere returns a sphere of 2*slices*stacks triangles, of which those with an
// edge at a pole have no area. U runs around the y axis and V from the top down.
func NewSphere(slices, stacks int) *raster.Mesh {
	return tessellateSurface(slices, stacks, func(u, v float64) (position, normal mgl64.Vec3) {
		sin, cos := sincosCycles(u)
		radius, y := sincosCycles(float64(v / 2))
		if v == 1 {
			radius, y = 0, -1
		}
		p := mgl64.Vec3{radius * sin, y, radius * cos}
		return p, p
	})
}

// NewCube returns a cube of 12 triangles. Each face has its own four vertices, its
// own color and the full UV range.
func NewCube() *raster.Mesh {
	m := new(raster.Mesh)
	for i, normal := range []mgl64.Vec3{{0, 0, 1}, {1, 0, 0}, {0, 0, -1}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}} {
		up := mgl64.Vec3{0, 1 - math.Abs(normal[1]), -normal[1]}
		face := tessellateSurface(1, 1, func(u, v float64) (_, _ mgl64.Vec3) {
			return normal.Add(addScaled(exact.Cross(up, normal), 2*u-1, up, 1-2*v)), normal
		})
		for _, index := range face.Indices {
			m.Indices = append(m.Indices, uint32(len(m.Vertices))+index)
		}
		for _, v := range face.Vertices {
			v.Color = convertHue(float64(i) / 6)
			m.Vertices = append(m.Vertices, v)
		}
	}
	return m
}

// NormalizeMesh translates and uniformly scales m so that it is centered on the origin
// and the longest axis of its bounding box spans [-1, 1].
func NormalizeMesh(m *raster.Mesh) {
	b := m.Bounds()
	lo, hi := exact.WidenVec(b.Min), exact.WidenVec(b.Max)
	center, size := exact.ScaleVec(hi.Add(lo), 0.5), hi.Sub(lo)
	scale := 2 / max(size[0], size[1], size[2])
	for i := range m.Vertices {
		p := &m.Vertices[i].Position
		*p = exact.NarrowVec(exact.ScaleVec(exact.WidenVec(*p).Sub(center), scale))
	}
}

// tessellateSurface samples evaluate on a grid over the unit square. Seen from the front,
// u increases to the right and v downward. The hue of the vertex color is u.
func tessellateSurface(columns, rows int, evaluate func(u, v float64) (position, normal mgl64.Vec3)) *raster.Mesh {
	m := &raster.Mesh{
		Vertices: make([]raster.Vertex, 0, (columns+1)*(rows+1)),
		Indices:  make([]uint32, 0, 6*columns*rows),
	}
	for i := range columns + 1 {
		u := float64(i) / float64(columns)
		c := convertHue(u)
		for j := range rows + 1 {
			v := float64(j) / float64(rows)
			if i < columns && j < rows {
				left := uint32(len(m.Vertices))
				right := left + uint32(rows) + 1
				m.Indices = append(m.Indices, left, left+1, right, right, left+1, right+1)
			}
			p, n := evaluate(u, v)
			m.Vertices = append(m.Vertices, raster.Vertex{
				Position: exact.NarrowVec(p), Normal: exact.NarrowVec(n), UV: mgl32.Vec2{float32(u), float32(v)}, Color: c,
			})
		}
	}
	return m
}

// sincosCycles returns the sine and cosine of 2πt. They have a period of exactly 1 in t,
// so that a closed surface has no crack at its seam.
func sincosCycles(t float64) (sin, cos float64) {
	t = float64(t)
	return exact.Sincos(float64(2 * math.Pi * (t - math.Floor(t))))
}

// addScaled returns a*s + b*t.
func addScaled(a mgl64.Vec3, s float64, b mgl64.Vec3, t float64) mgl64.Vec3 {
	return exact.ScaleVec(a, s).Add(exact.ScaleVec(b, t))
}

// convertHue returns a desaturated color of hue t, which has a period of 1.
func convertHue(t float64) color.RGBA {
	channel := func(phase float64) uint8 {
		_, cos := sincosCycles(t - phase)
		return uint8(150 + float64(100*cos))
	}
	return color.RGBA{channel(0), channel(1.0 / 3), channel(2.0 / 3), 255}
}
