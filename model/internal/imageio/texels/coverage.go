package texels

import "github.com/go-gl/mathgl/mgl32"

// AddTriangle adds the texels that a triangle overlaps. Its vertices range from 0 to 1
// across the image. It returns false once the triangles have overlapped each other so
// often that the mask should be abandoned.
//
// Unlike raster.Triangle.ConservativeSpans, it covers degenerate triangles, with which
// lines, points and palette lookups are mapped, and tolerates rounded coordinates.
func (m *Mask) AddTriangle(a, b, c mgl32.Vec2) bool {
	const writesPerTriangle = 32
	m.remainingWrites += writesPerTriangle
	p, q, r := m.scaleUV(a), m.scaleUV(b), m.scaleUV(c)
	if q.y < p.y {
		p, q = q, p
	}
	if r.y < q.y {
		q, r = r, q
	}
	if q.y < p.y {
		p, q = q, p
	}
	top, bottom := findTexelRange(toSubtexels(p.y), toSubtexels(r.y), m.size.Y)
	if top == bottom {
		px, qx, rx := toSubtexels(p.x), toSubtexels(q.x), toSubtexels(r.x)
		m.addSpan(top, min(px, qx, rx), max(px, qx, rx))
		return m.remainingWrites >= 0
	}
	// Within a row, x has its extremes on the row's boundaries or at the middle vertex q.
	long, upper, lower := newEdge(p, r), newEdge(p, q), newEdge(q, r)
	var previousLeft, previousRight int
	for y := top; y <= bottom+1; y++ {
		boundary, short := float64(y), &lower
		if boundary < p.y {
			boundary = p.y
		} else if boundary > r.y {
			boundary = r.y
		}
		if boundary < q.y {
			short = &upper
		}
		longX, shortX := long.evaluateX(boundary), short.evaluateX(boundary)
		left, right := min(longX, shortX), max(longX, shortX)
		if y > top {
			rowLeft, rowRight := min(left, previousLeft), max(right, previousRight)
			if int(q.y) == y-1 {
				rowLeft, rowRight = min(rowLeft, toSubtexels(q.x)), max(rowRight, toSubtexels(q.x))
			}
			m.addSpan(y-1, rowLeft, rowRight)
		}
		previousLeft, previousRight = left, right
	}
	return m.remainingWrites >= 0
}

// A point is a position in an image, in texels.
type point struct{ x, y float64 }

func (m *Mask) scaleUV(uv mgl32.Vec2) point {
	return point{float64(float64(min(max(uv[0], 0), 1)) * float64(m.size.X)), float64(float64(min(max(uv[1], 0), 1)) * float64(m.size.Y))}
}

// subtexelBits is the number of fractional bits of a coordinate in subtexels. One subtexel is the
// tolerance for an exporter's rounding error.
const subtexelBits = 6

func toSubtexels(coordinate float64) int { return int(coordinate * (1 << subtexelBits)) }

// findTexelRange returns the first and last of count texels that the interval from low to
// high overlaps by at least one subtexel.
func findTexelRange(low, high, count int) (first, last int) {
	first = min(max((low+1)>>subtexelBits, 0), count-1)
	return first, min(max((high-1)>>subtexelBits, first), count-1)
}

// An edge is an edge of a triangle.
type edge struct {
	top  point
	dxdy float64
}

func newEdge(top, bottom point) edge {
	if top.y == bottom.y { // Its other endpoint is also on another edge.
		return edge{top: top}
	}
	return edge{top, (bottom.x - top.x) / (bottom.y - top.y)}
}

// evaluateX returns the x of e at y, in subtexels.
func (e *edge) evaluateX(y float64) int { return toSubtexels(e.top.x + float64((y-e.top.y)*e.dxdy)) }

// addSpan adds the texels of row y that the interval from left to right overlaps, in subtexels.
func (m *Mask) addSpan(y, left, right int) {
	first, last := findTexelRange(left, right, m.size.X)
	row := m.words[y*m.stride+first>>5 : y*m.stride+last>>5+1]
	m.remainingWrites -= int64(len(row))
	word := allBits << (first & 31)
	for i := range len(row) - 1 {
		row[i] |= word
		word = allBits
	}
	row[len(row)-1] |= word & (allBits >> (31 - last&31))
}
