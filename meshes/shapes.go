// Package meshes builds common meshes, and extracts the feature edges of any mesh.
//
// Its meshes have no vertex colors, and are bit-identical on every machine. Triangles are
// counter-clockwise as seen from outside.
package meshes

import (
	"fmt"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/shapes"
)

// NewBox returns the 12 triangles of the surface of b. Each face has its own normal, and the
// full range of UVs.
func NewBox(b raster.Box) (*raster.Mesh, error) {
	if err := validateBox(b); err != nil {
		return nil, err
	}
	m := shapes.NewCube()
	for i := range m.Vertices {
		v := &m.Vertices[i]
		v.Position, v.Color = selectCorner(b, v.Position[0] > 0, v.Position[1] > 0, v.Position[2] > 0), color.RGBA{}
	}
	return m, nil
}

// NewBoxOutline returns the 12 edges of b, as lines.
func NewBoxOutline(b raster.Box) (*raster.Mesh, error) {
	if err := validateBox(b); err != nil {
		return nil, err
	}
	m := &raster.Mesh{Primitive: raster.Lines}
	for i := range uint32(8) {
		m.Vertices = append(m.Vertices, raster.Vertex{Position: selectCorner(b, i&1 != 0, i&2 != 0, i&4 != 0)})
		for _, axis := range []uint32{1, 2, 4} {
			if i&axis == 0 {
				m.Indices = append(m.Indices, i, i|axis)
			}
		}
	}
	return m, nil
}

func validateBox(b raster.Box) error {
	if b.Empty() || !exact.IsFinite(append(b.Min[:], b.Max[:]...)...) {
		return fmt.Errorf("meshes: invalid box %v: must be finite and not empty", b)
	}
	return nil
}

// selectCorner returns the corner of b that has the maximum on each axis for which isMax is true.
func selectCorner(b raster.Box, isMax ...bool) mgl32.Vec3 {
	corner := b.Min
	for k := range corner {
		if isMax[k] {
			corner[k] = b.Max[k]
		}
	}
	return corner
}

// MaxSegments is the largest segmentCount of a sphere.
const MaxSegments = 2048

// NewSphere returns a sphere with segmentCount segments around its equator, from 3 to
// MaxSegments. Zero means 48. Its poles are on the y axis. U runs around that axis, and V
// from the top down.
func NewSphere(center mgl32.Vec3, radius float32, segmentCount int) (*raster.Mesh, error) {
	switch {
	case !exact.IsFinite(center[:]...):
		return nil, fmt.Errorf("meshes: invalid center %v: must be finite", center)
	case !exact.IsFinite(radius) || radius <= 0:
		return nil, fmt.Errorf("meshes: invalid radius %v: must be finite and > 0", radius)
	case segmentCount == 0:
		segmentCount = 48
	case segmentCount < 3 || segmentCount > MaxSegments:
		return nil, fmt.Errorf("meshes: invalid segmentCount %d: must be 0, or from 3 to %d", segmentCount, MaxSegments)
	}
	m := shapes.NewSphere(segmentCount, (segmentCount+1)/2)
	for i := range m.Vertices {
		v := &m.Vertices[i]
		v.Position, v.Color = exact.NarrowVec(exact.ScaleVec(exact.WidenVec(v.Position), float64(radius)).Add(exact.WidenVec(center))), color.RGBA{}
	}
	return m, nil
}
