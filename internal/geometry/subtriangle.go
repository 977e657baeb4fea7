package geometry

import (
	"image"

	"github.com/raster/raster/internal/layout"
)

// A Subtriangle is a triangle produced by clipping or tessellation. It lies between the near
// and far planes and inside the guard band, as the kernels require.
type Subtriangle [3]ScreenVertex

// MaxSubtriangles is the maximum number of subtriangles per primitive. A wireframe triangle
// reaches it, with three lines and three joins.
const MaxSubtriangles = 3 * (2 + 1<<maxJoinSubdivisions)

// A ScreenVertex is a projected and snapped vertex of a Subtriangle.
type ScreenVertex struct {
	X, Y   layout.Fixed // relative to the target's origin
	z, q   float32      // depth and 1/w
	b1, b2 float64      // barycentrics 1 and 2 in the original primitive
}

// cornerWeights holds b1 and b2 at the three vertices of the original primitive.
var cornerWeights = [3][2]float64{{0, 0}, {1, 0}, {0, 1}}

// setTranslated sets v to from translated by delta. It assigns each field separately,
// because copying a struct right after writing one of its fields causes a store-forwarding
// stall.
func (v *ScreenVertex) setTranslated(from *ScreenVertex, delta offset) {
	v.X, v.Y, v.z, v.q, v.b1, v.b2 = from.X+delta.x, from.Y+delta.y, from.z, from.q, from.b1, from.b2
}

// An offset is a screen-space displacement in subpixels.
type offset struct{ x, y layout.Fixed }

func (a offset) reversed() offset { return offset{-a.x, -a.y} }

// cross is positive if b is clockwise from a in the image.
func (a offset) cross(b offset) int64 { return int64(a.x)*int64(b.y) - int64(a.y)*int64(b.x) }

func (v *ScreenVertex) offsetTo(w *ScreenVertex) offset { return offset{w.X - v.X, w.Y - v.Y} }

func computeDoubleArea(a, b, c *ScreenVertex) int64 { return a.offsetTo(b).cross(a.offsetTo(c)) }

// DoubleArea returns twice the signed area, which is positive for clockwise winding in the
// image.
func (p *Subtriangle) DoubleArea() int64 { return computeDoubleArea(&p[0], &p[1], &p[2]) }

// MinDepth returns the minimum depth of the vertices.
func (p *Subtriangle) MinDepth() float32 { return min(p[0].z, p[1].z, p[2].z) }

// Bounds returns the bounding box in pixels.
func (p *Subtriangle) Bounds() image.Rectangle {
	return image.Rectangle{
		Min: image.Pt(min(p[0].X, p[1].X, p[2].X).Floor(), min(p[0].Y, p[1].Y, p[2].Y).Floor()),
		Max: image.Pt(max(p[0].X, p[1].X, p[2].X).Ceil(), max(p[0].Y, p[1].Y, p[2].Y).Ceil()),
	}
}
