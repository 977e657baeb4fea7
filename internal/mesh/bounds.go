package mesh

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/internal/exact"
)

// MeasureCorners returns the bounding box of the corners of m from start to end, except those
// whose index is out of range or whose position is not finite. If there is none, minimum
// exceeds maximum.
func (m *Mesh) MeasureCorners(start, end int) (minimum, maximum mgl32.Vec3) {
	// Go keeps scalars in registers, but not arrays.
	var minX, minY, minZ, maxX, maxY, maxZ float32 = math.MaxFloat32, math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32
	vertices, indices := m.Vertices, m.Indices
	for i := start; i < end; i++ {
		index := uint(i)
		if indices != nil {
			index = uint(indices[i])
		}
		if index >= uint(len(vertices)) {
			continue
		}
		p := &vertices[index].Position
		x, y, z := p[0], p[1], p[2]
		if x >= minX && x <= maxX && y >= minY && y <= maxY && z >= minZ && z <= maxZ || !exact.IsFinite(x, y, z) {
			continue
		}
		minX, minY, minZ = min(minX, x), min(minY, y), min(minZ, z)
		maxX, maxY, maxZ = max(maxX, x), max(maxY, y), max(maxZ, z)
	}
	return mgl32.Vec3{minX, minY, minZ}, mgl32.Vec3{maxX, maxY, maxZ}
}
