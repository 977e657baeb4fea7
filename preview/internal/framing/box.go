package framing

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// A box is an axis-aligned bounding box in float64.
type box struct{ min, max mgl64.Vec3 }

var (
	emptyBox = newCube(mgl64.Vec3{}, math.Inf(-1))
	// finiteBox holds the points that are finite in float32.
	finiteBox = newCube(mgl64.Vec3{}, math.MaxFloat32)
)

func newCube(center mgl64.Vec3, radius float64) box {
	diagonal := mgl64.Vec3{radius, radius, radius}
	return box{center.Sub(diagonal), center.Add(diagonal)}
}

func (b *box) isEmpty() bool { return b.min[0] > b.max[0] }

// extent returns the length of the longest edge, or zero if b is empty.
func (b *box) extent() float64 {
	return max(0, b.max[0]-b.min[0], b.max[1]-b.min[1], b.max[2]-b.min[2])
}

func (b *box) containsPoint(p mgl64.Vec3) bool {
	return p[0] >= b.min[0] && p[0] <= b.max[0] && p[1] >= b.min[1] && p[1] <= b.max[1] && p[2] >= b.min[2] && p[2] <= b.max[2]
}

func (b *box) containsBox(c *box) bool { return b.containsPoint(c.min) && b.containsPoint(c.max) }

// touchesBoundary reports whether c, which b contains, extends to a face of b.
func (b *box) touchesBoundary(c *box) bool {
	for k := range b.min {
		if c.min[k] == b.min[k] || c.max[k] == b.max[k] {
			return true
		}
	}
	return false
}

// addPoint grows b to contain p.
func (b *box) addPoint(p mgl64.Vec3) { b.addBox(&box{p, p}) }

// addBox grows b to contain c.
func (b *box) addBox(c *box) {
	for k := range b.min {
		if c.min[k] < b.min[k] {
			b.min[k] = c.min[k]
		}
		if c.max[k] > b.max[k] {
			b.max[k] = c.max[k]
		}
	}
}

// selectCorner returns one of the eight corners.
func (b *box) selectCorner(index int) mgl64.Vec3 {
	p := b.min
	for k := range p {
		if index>>k&1 != 0 {
			p[k] = b.max[k]
		}
	}
	return p
}

// transform returns the bounding box of b under the affine transform m.
func (b *box) transform(m *mgl64.Mat4) box {
	result := emptyBox
	if !b.isEmpty() {
		for i := range 8 {
			result.addPoint(transformPoint(m, b.selectCorner(i)))
		}
	}
	return result
}

// narrow rounds b to float32.
func (b *box) narrow() raster.Box {
	if b.isEmpty() {
		return raster.Box{}
	}
	return raster.Box{Min: exact.NarrowVec(b.min), Max: exact.NarrowVec(b.max)}
}

// transformPoint applies the affine transform m to p.
func transformPoint(m *mgl64.Mat4, p mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{transformRow(m, 0, p[0], p[1], p[2]), transformRow(m, 1, p[0], p[1], p[2]), transformRow(m, 2, p[0], p[1], p[2])}
}

// transformRow returns component k of m times the point (x, y, z).
func transformRow(m *mgl64.Mat4, k int, x, y, z float64) float64 {
	return float64(m[k]*x) + float64(m[4+k]*y) + float64(m[8+k]*z) + m[12+k]
}
