// Package polygon triangulates planar polygons.
package polygon

import (
	"context"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
)

// BytesPerCorner is an upper bound of a Triangulator's memory for each corner of its
// largest polygon, including the arrays that its tables outgrow.
const BytesPerCorner = 320

// A Triangulator triangulates polygons by ear clipping. An ear is a corner whose triangle
// contains no reflex corner. The ear with the shortest diagonal is clipped first, which
// keeps triangles small, and a k-d tree finds the reflex corners near it. The zero value is
// ready to use, and reuses its memory for successive polygons.
type Triangulator struct {
	points    []point
	ring      []ringCorner
	reflex    kdTree
	ears      earQueue
	triangles []int32
}

// A point is a position in a polygon's plane.
type point struct{ x, y float64 }

// A ringCorner is a node of the circular list of unclipped corners.
type ringCorner struct {
	prev, next int32
	version    int32 // incremented when the corner changes, which invalidates its queued ears
}

// computeSignedArea returns twice the area of the triangle abc, positive if it is counter-clockwise.
func computeSignedArea(a, b, c point) float64 { return exact.Det(b.x-a.x, b.y-a.y, c.x-a.x, c.y-a.y) }

// computeDot returns the dot product of b-a and c-a.
func computeDot(a, b, c point) float64 {
	return float64((b.x-a.x)*(c.x-a.x)) + float64((b.y-a.y)*(c.y-a.y))
}

// Triangulate returns len(corners)-2 triangles with the polygon's winding, as indices into
// corners that are valid until the next call. They cover the polygon exactly if it is planar
// and does not cross itself. It may touch itself, as along a bridge to a hole. Triangulate
// fails if ctx ends, or if the polygon exceeds the step limit.
func (t *Triangulator) Triangulate(ctx context.Context, corners []mgl64.Vec3) ([]int32, error) {
	t.triangles = t.triangles[:0]
	t.projectCorners(corners)
	n := int32(len(corners))
	t.ring = t.ring[:0]
	for i := range n {
		t.ring = append(t.ring, ringCorner{prev: i - 1, next: i + 1})
	}
	t.ring[0].prev, t.ring[n-1].next = n-1, 0
	start := int32(0)
	for i := range n {
		if computeSignedArea(t.listCornerPoints(i)) <= 0 {
			var err error
			start, err = t.clipEars(ctx)
			if err != nil {
				return nil, err
			}
			break
		}
	}
	// The remainder is convex, or crosses itself and has no exact triangulation.
	for i := t.ring[start].next; t.ring[i].next != start; i = t.ring[i].next {
		t.triangles = append(t.triangles, start, i, t.ring[i].next)
	}
	return t.triangles, nil
}

// projectCorners projects corners along the axis nearest their normal, so that they are
// counter-clockwise.
func (t *Triangulator) projectCorners(corners []mgl64.Vec3) {
	var normal mgl64.Vec3
	for i := 2; i < len(corners); i++ {
		normal = normal.Add(exact.Cross(corners[i-1].Sub(corners[0]), corners[i].Sub(corners[0])))
	}
	axis := 2
	for i := range 2 {
		if math.Abs(normal[i]) > math.Abs(normal[axis]) {
			axis = i
		}
	}
	x, y := (axis+1)%3, (axis+2)%3
	if normal[axis] < 0 {
		x, y = y, x
	}
	t.points = t.points[:0]
	for i := range corners {
		t.points = append(t.points, point{corners[i][x], corners[i][y]})
	}
}

// listCornerPoints returns the positions of corner i and its neighbors.
func (t *Triangulator) listCornerPoints(i int32) (prev, current, next point) {
	return t.points[t.ring[i].prev], t.points[i], t.points[t.ring[i].next]
}

// clipEars clips ears until one triangle or no ear remains, and returns a corner of the remainder.
func (t *Triangulator) clipEars(ctx context.Context) (start int32, err error) {
	// The limit keeps the time linear for a polygon that overlaps itself many times.
	// A star of 100,000 thin rays, which is a hard case, takes 200 steps per corner.
	const maxStepsPerCorner = 4096
	remainingCount := len(t.points)
	maxSteps := maxStepsPerCorner * int64(remainingCount)
	const stepsPerContextCheck = 1 << 16
	nextContextCheck := int64(stepsPerContextCheck)
	t.reflex.reset(t.points)
	t.ears = t.ears[:0]
	// One pass clips a simple polygon. In one that touches itself, a corner can become
	// an ear although no neighbor was clipped, and the next pass finds it.
	for previousCount := 0; remainingCount > 3 && remainingCount != previousCount; {
		previousCount = remainingCount
		for i, n := start, 0; n < remainingCount; i, n = t.ring[i].next, n+1 {
			t.classifyCorner(i)
		}
		t.reflex.stepCount += int64(remainingCount)
		for len(t.ears) > 0 && remainingCount > 3 {
			if t.reflex.stepCount > maxSteps {
				return 0, fmt.Errorf("the polygon has too many self-intersections: triangulation exceeds the limit of %d steps per corner", maxStepsPerCorner)
			}
			if t.reflex.stepCount >= nextContextCheck {
				if err := ctx.Err(); err != nil {
					return 0, err
				}
				nextContextCheck = t.reflex.stepCount + stepsPerContextCheck
			}
			e := t.ears.pop()
			c := t.ring[e.corner]
			if e.version != c.version || !e.isDegenerate && t.reflex.hasMarkedPointIn(t.listCornerPoints(e.corner)) {
				continue
			}
			t.triangles = append(t.triangles, c.prev, e.corner, c.next)
			t.ring[c.prev].next, t.ring[c.next].prev = c.next, c.prev
			t.ring[e.corner].version++
			t.reflex.setMarked(e.corner, false)
			t.classifyCorner(c.prev)
			t.classifyCorner(c.next)
			start, remainingCount = c.prev, remainingCount-1
		}
	}
	return start, nil
}

// classifyCorner marks corner i as reflex, or queues it as a candidate ear.
func (t *Triangulator) classifyCorner(i int32) {
	a, b, c := t.listCornerPoints(i)
	area := computeSignedArea(a, b, c)
	// A spike or a repeated corner has no area, and can always be clipped. A collinear
	// corner has none either, but is retained because an adjacent face may share it.
	isDegenerate := area == 0 && computeDot(b, a, c) >= 0
	t.ring[i].version++
	t.reflex.setMarked(i, area <= 0 && !isDegenerate)
	if isDegenerate {
		t.ears.push(ear{isDegenerate: true, corner: i, version: t.ring[i].version})
	} else if area > 0 {
		t.ears.push(ear{diagonalSquared: computeDot(a, c, c), corner: i, version: t.ring[i].version})
	}
}

// An ear is a corner that is a candidate for clipping.
type ear struct {
	diagonalSquared float64 // the squared distance between its neighbors
	corner, version int32
	isDegenerate    bool // it has no area, and diagonalSquared is 0
}

// precedes reports whether e is clipped before f: degenerate ears first, then by diagonal length.
func (e ear) precedes(f ear) bool {
	return e.diagonalSquared < f.diagonalSquared || e.isDegenerate && !f.isDegenerate
}

// An earQueue is a binary heap whose root is the next ear to clip.
type earQueue []ear

func (q *earQueue) push(e ear) {
	h := append(*q, e)
	for i := len(h) - 1; i > 0 && h[i].precedes(h[(i-1)/2]); i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
	*q = h
}

func (q *earQueue) pop() ear {
	top, h := (*q)[0], (*q)[:len(*q)-1]
	(*q)[0] = (*q)[len(h)]
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1].precedes(h[child]) {
			child++
		}
		if !h[child].precedes(h[i]) {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	*q = h
	return top
}
