package geometry

import (
	"math"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
)

// A line is expanded to a rectangle of its width between its endpoints, and a point to a
// square. Both are drawn as one quad or as two triangles, which cover the same samples by the
// triangle fill rules.

// addRectangle adds the rectangle with the corners a ± normal and b ± normal.
// clockwise selects the winding, and thus the visible face.
func (c *clipper) addRectangle(a, b *ScreenVertex, normal offset, clockwise bool) {
	if normal = normal.orientNormal(a.offsetTo(b), clockwise); normal == (offset{}) {
		return
	}
	p, other := c.subtriangles[c.count:][:2], normal.reversed()
	p[0][0].setTranslated(a, other)
	p[0][1].setTranslated(b, other)
	p[0][2].setTranslated(b, normal)
	if c.makesQuads {
		c.isQuad[c.count] = true
		c.count++
		return
	}
	c.count += 2
	p[1][0].setTranslated(a, other)
	p[1][1].setTranslated(b, normal)
	p[1][2].setTranslated(a, normal)
}

// orientNormal returns a or -a, whichever gives the requested winding to a rectangle with the axis
// along and the normal a. It returns zero if the rectangle is degenerate.
func (a offset) orientNormal(along offset, clockwise bool) offset {
	signedArea := along.cross(a)
	if signedArea == 0 {
		return offset{}
	}
	reverse := layout.Fixed(0) // a mask of all ones or zero, which avoids an unpredictable branch
	if signedArea > 0 != clockwise {
		reverse = -1
	}
	return offset{a.x ^ reverse - reverse, a.y ^ reverse - reverse}
}

// addPoint adds the square centered on c.corners[0].
func (c *clipper) addPoint(radius layout.Fixed, clockwise bool) {
	if center, _ := c.clipSegment(0, 0); center != nil {
		var left, right ScreenVertex
		left.setTranslated(center, offset{x: -radius})
		right.setTranslated(center, offset{x: radius})
		c.addRectangle(&left, &right, offset{y: radius}, clockwise)
	}
}

// A strokeStyle holds the parameters for tessellating lines.
type strokeStyle struct {
	radius      float64 // half the width, in subpixels
	clockwise   bool
	depthOffset *polygonOffset // nil except for wireframe edges
}

// A direction is a screen-space vector of arbitrary length.
type direction struct{ x, y float64 }

// computeLineNormal returns the direction to the right of a line. It uses unsnapped
// positions, because snapping would rotate a very short line. Swapping the endpoints negates
// the result exactly.
func computeLineNormal(from, to homogeneousPoint) direction {
	return direction{exact.Det(from.y, to.y, from.w, to.w), exact.Det(to.x, from.x, to.w, from.w)}
}

// computeNormalOffset returns the offset of length p.radius to the right of a line, or zero if the
// line is degenerate.
func (p *strokeStyle) computeNormalOffset(from, to homogeneousPoint) offset {
	return p.scaleToRadius(computeLineNormal(from, to))
}

// scaleToRadius returns the offset of length p.radius along d, or zero if d is degenerate.
func (p *strokeStyle) scaleToRadius(d direction) offset {
	length := computeLength(d.x, d.y)
	if !(length > 0 && length <= math.MaxFloat64) {
		return offset{}
	}
	scale := p.radius / length
	return offset{layout.Fixed(math.RoundToEven(d.x * scale)), layout.Fixed(math.RoundToEven(d.y * scale))}
}

// applyDepthOffset returns v if there is no polygon offset, and otherwise a copy of v in
// scratch with the offset applied.
func (p *strokeStyle) applyDepthOffset(v, scratch *ScreenVertex) *ScreenVertex {
	if p.depthOffset == nil {
		return v
	}
	scratch.setTranslated(v, offset{})
	scratch.z = float32(max(float64(v.z)-p.depthOffset.amount, p.depthOffset.minDepth, -math.MaxFloat32))
	return scratch
}

func (c *clipper) cornerPoint(k int) homogeneousPoint {
	v := &c.corners[k].v
	return homogeneousPoint{v[0], v[1], v[3]}
}

// addLine adds the line from c.corners[i] to c.corners[j].
func (c *clipper) addLine(i, j int, p *strokeStyle) {
	if a, b := c.clipSegment(i, j); a != nil {
		var scratch [2]ScreenVertex
		normal := p.computeNormalOffset(c.cornerPoint(i), c.cornerPoint(j))
		c.addRectangle(p.applyDepthOffset(a, &scratch[0]), p.applyDepthOffset(b, &scratch[1]), normal, p.clockwise)
	}
}

const (
	// joinTolerance is the maximum distance between a round join's chords and its arc, in
	// subpixels.
	joinTolerance = layout.Subpixels / 16
	// maxJoinSubdivisions limits how often the arc is bisected to meet joinTolerance.
	maxJoinSubdivisions = 5
)

// addJoin adds a round join at c.corners[at], between the line that comes from far and the
// line that continues to c.corners[to]. It adds only the sector between the two rectangles,
// so that the join does not blend any sample a second time.
func (c *clipper) addJoin(at, to int, far homogeneousPoint, p *strokeStyle) {
	in, out := p.computeNormalOffset(far, c.cornerPoint(at)), p.computeNormalOffset(c.cornerPoint(at), c.cornerPoint(to))
	if in == out || in == (offset{}) && out == (offset{}) {
		return
	}
	center, _ := c.clipSegment(at, at)
	if center == nil {
		return
	}
	// If one line is degenerate on the screen, the other gets a round cap.
	if in == (offset{}) {
		in = out.reversed()
	} else if out == (offset{}) {
		out = in.reversed()
	}
	// The sector is on the outside of the bend, and always runs clockwise from the offset from
	// to the offset until.
	from, until := in.reversed(), out.reversed()
	if in.cross(out) < 0 {
		from, until = out, in
	}
	var scratch ScreenVertex
	c.addSector(p.applyDepthOffset(center, &scratch), from, until, p, maxJoinSubdivisions)
}

// addSector adds the circular sector of at most 180° from the offset from clockwise to the
// offset until, bisecting it at most subdivisions times.
func (c *clipper) addSector(center *ScreenVertex, from, until offset, p *strokeStyle, subdivisions int) {
	dx, dy := float64(until.x-from.x), float64(until.y-from.y)
	// A chord of length l deviates from an arc of radius r by about l²/8r.
	if subdivisions > 0 && float64(dx*dx)+float64(dy*dy) > 8*joinTolerance*p.radius {
		middle := p.scaleToRadius(direction{dy, -dx})
		c.addSector(center, from, middle, p, subdivisions-1)
		c.addSector(center, middle, until, p, subdivisions-1)
		return
	}
	if !p.clockwise {
		from, until = until, from
	}
	subtriangle := &c.subtriangles[c.count]
	subtriangle[0].setTranslated(center, offset{})
	subtriangle[1].setTranslated(center, from)
	subtriangle[2].setTranslated(center, until)
	if subtriangle.DoubleArea() != 0 {
		c.count++
	}
}

// A polygonOffset moves the wireframe edges of a triangle toward the eye. Within half a line
// width of an edge, the triangle's surface may be nearer than the edge, and would otherwise
// occlude it.
type polygonOffset struct {
	amount float64
	// minDepth clamps the result to slightly less than the triangle's minimum depth. Without
	// it, the edges of a triangle seen edge-on would pass through occluders.
	minDepth float64
}

// addWireframe adds the three edges of the triangle c.corners.
func (c *clipper) addWireframe(radius float64, joined bool, cull int32, rounding layout.DepthRounding) {
	polygon := c.clipTriangle()
	if len(polygon) < 3 {
		return
	}
	var largest int // the largest triangle of the fan has the vertices 0, largest and largest+1
	var area int64
	lo, hi := polygon[0].z, polygon[0].z
	for i := 1; i < len(polygon); i++ {
		lo, hi = min(lo, polygon[i].z), max(hi, polygon[i].z)
		if i+1 < len(polygon) {
			if a := computeDoubleArea(&polygon[0], &polygon[i], &polygon[i+1]); max(a, -a) >= max(area, -area) {
				largest, area = i, a
			}
		}
	}
	if cull != 0 && area*int64(cull) >= 0 {
		return
	}
	var depthOffset polygonOffset
	span := float64(hi) - float64(lo)
	if span > 0 || c.projected { // Constant depth in pixel coordinates has no rounding error.
		depthOffset.amount = float64(float64(max(hi, -lo))*float64(rounding.Relative)) + float64(rounding.Absolute)
	}
	depthOffset.minDepth = float64(lo) - depthOffset.amount - float64(span/16)
	if area != 0 {
		p, q, r := &polygon[0], &polygon[largest], &polygon[largest+1]
		z1, z2 := float64(q.z)-float64(p.z), float64(r.z)-float64(p.z)
		depthGradient := computeLength(exact.Det(z1, z2, float64(q.Y-p.Y), float64(r.Y-p.Y)), exact.Det(z1, z2, float64(q.X-p.X), float64(r.X-p.X))) /
			math.Abs(float64(area))
		depthOffset.amount += float64(depthGradient * (radius + 2))
	}
	p := strokeStyle{radius: radius, clockwise: area > 0, depthOffset: &depthOffset}
	for k := range c.corners {
		c.addLine(k, (k+1)%3, &p)
		if joined {
			c.addJoin(k, (k+1)%3, c.cornerPoint((k+2)%3), &p)
		}
	}
}

// computeLength is math.Hypot with results that are identical on every architecture.
func computeLength(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
