package geometry

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
)

// A clipVertex is a vertex in homogeneous screen space, during clipping.
type clipVertex struct {
	v [6]float64 // x, y, z, w, and barycentrics 1 and 2
	// inside is set for a vertex that the projection kernel found inside all planes. Such a
	// vertex retains the kernel's screen position, which adjacent unclipped triangles also
	// use, so that no crack opens between them.
	inside bool
	screen ScreenVertex
}

// MaxPolygonVertices is the maximum vertex count of a clipped triangle: each of the six clip
// planes adds at most one vertex.
const MaxPolygonVertices = 9

// A clipper clips and tessellates one primitive at a time into subtriangles.
type clipper struct {
	matrix    mgl64.Mat4 // from the primitive's model space to screen space
	center    [2]float64 // as in layout.Frustum
	shift     [2]layout.Fixed
	projected bool    // whether the near and far planes apply
	near, far float64 // the stored depths of those planes

	corners       [3]clipVertex
	buffers       [2][MaxPolygonVertices]clipVertex
	polygonBuffer [MaxPolygonVertices]ScreenVertex
	endpoints     [2]ScreenVertex
	subtriangles  [MaxSubtriangles]Subtriangle
	count         int // the number of subtriangles in use
	// If makesQuads is set, a rectangle is one subtriangle, which isQuad marks: see layout.Screen.
	makesQuads bool
	isQuad     [MaxSubtriangles]bool
}

func (c *clipper) setView(v *View) {
	f := &v.frustum
	c.center, c.shift, c.projected = [2]float64{float64(f.Center[0]), float64(f.Center[1])}, f.Shift, v.Projected
	c.near, c.far = float64(f.Near), float64(f.Far)
}

// ClipTriangle clips a triangle to the guard band and appends the resulting convex polygon
// to dst. corners are in pixel coordinates and must be finite. v.CenterGuardBand must have
// been called.
func ClipTriangle(v *View, corners *[3]mgl32.Vec3, dst []ScreenVertex) []ScreenVertex {
	c := clipper{matrix: pixelMatrix}
	c.setView(v)
	for k := range corners {
		c.setCorner(k, corners[k][:])
	}
	return append(dst, c.clipTriangle()...)
}

// A clipPlane is the half-space in which sign * (v[axis] - limit*w) >= 0.
type clipPlane struct {
	axis        int
	limit, sign float64
}

// findActivePlanes stores the view's clip planes in buffer and returns them.
func (c *clipper) findActivePlanes(buffer *[6]clipPlane) []clipPlane {
	const x, y, z = 0, 1, 2
	*buffer = [6]clipPlane{
		{z, c.near, 1}, {z, c.far, -1},
		{x, c.center[x] - layout.GuardBand, 1}, {x, c.center[x] + layout.GuardBand, -1},
		{y, c.center[y] - layout.GuardBand, 1}, {y, c.center[y] + layout.GuardBand, -1},
	}
	if !c.projected {
		return buffer[2:]
	}
	return buffer[:]
}

func (p clipPlane) computeDistance(a *clipVertex) float64 {
	return p.sign * (a.v[p.axis] - float64(p.limit*a.v[3]))
}

func (p clipPlane) contains(a *clipVertex) bool { return a.inside || p.computeDistance(a) >= 0 }

// intersectEdge returns the intersection of the plane with the edge from in to out. The products
// are grouped so that p.limit is not lost to rounding when coordinates are as large as 1e38.
func (p clipPlane) intersectEdge(in, out *clipVertex) (m clipVertex) {
	if p.computeDistance(in) <= 0 {
		return *in
	}
	a, b := &in.v, &out.v
	inverse := 1 / (float64(p.limit*(a[3]-b[3])) - (a[p.axis] - b[p.axis]))
	for k := range m.v {
		m.v[k] = a[k]
		if a[k] != b[k] {
			m.v[k] = float64((float64(p.limit*exact.Det(a[3], a[k], b[3], b[k])) - exact.Det(a[p.axis], a[k], b[p.axis], b[k])) * inverse)
		}
	}
	m.v[p.axis] = float64(p.limit * m.v[3])
	return m
}

// snapVertex divides a clipped vertex by w and snaps it to the subpixel grid. It reports false if
// w <= 0 or the result is NaN.
func (c *clipper) snapVertex(a *clipVertex) (ScreenVertex, bool) {
	if a.inside {
		return a.screen, true
	}
	w := a.v[3]
	x, y, z := a.v[0]/w, a.v[1]/w, a.v[2]/w
	if !(w > 0) || math.IsNaN(x+y+z) {
		return ScreenVertex{}, false
	}
	snapAxis := func(v float64, axis int) layout.Fixed {
		return layout.Fixed(min(max(math.RoundToEven(v)-c.center[axis], -layout.GuardBand), layout.GuardBand)) + c.shift[axis]
	}
	return ScreenVertex{
		X: snapAxis(x, 0), Y: snapAxis(y, 1), z: float32(min(max(z, -math.MaxFloat32), math.MaxFloat32)),
		q: float32(min(max(1/w, 1e-37), 1e37)), b1: a.v[4], b2: a.v[5],
	}, true
}

// clipTriangle clips c.corners with the Sutherland-Hodgman algorithm.
func (c *clipper) clipTriangle() []ScreenVertex {
	corners := c.corners[:]
	if corners[0].inside && corners[1].inside && corners[2].inside {
		for k := range corners {
			c.polygonBuffer[k].setTranslated(&corners[k].screen, offset{})
		}
		return c.polygonBuffer[:3]
	}
	bufferIndex := 0
	for _, p := range c.findActivePlanes(new([6]clipPlane)) {
		if output, isClipped := p.clipPolygon(corners, c.buffers[bufferIndex][:0]); isClipped {
			corners, bufferIndex = output, 1-bufferIndex
		}
	}
	polygon := c.polygonBuffer[:0]
	for i := range corners {
		if v, ok := c.snapVertex(&corners[i]); ok {
			polygon = append(polygon, v)
		}
	}
	return polygon
}

// clipPolygon appends to output the part of the polygon corners that is inside p. If the
// entire polygon is inside, it returns nil and false.
func (p clipPlane) clipPolygon(corners, output []clipVertex) (_ []clipVertex, isClipped bool) {
	var isInside [MaxPolygonVertices]bool
	for i := range corners {
		isInside[i] = p.contains(&corners[i])
		isClipped = isClipped || !isInside[i]
	}
	if !isClipped {
		return nil, false
	}
	add := func(v clipVertex) {
		if len(output) < MaxPolygonVertices { // false only if rounding has made the polygon concave
			output = append(output, v)
		}
	}
	for i := range corners {
		next := (i + 1) % len(corners)
		if isInside[i] {
			add(corners[i])
			if !isInside[next] {
				add(p.intersectEdge(&corners[i], &corners[next]))
			}
		} else if isInside[next] {
			add(p.intersectEdge(&corners[next], &corners[i]))
		}
	}
	return output, true
}

// clipSegment clips the line from c.corners[i] to c.corners[j]. It returns nil endpoints if
// the line is entirely outside.
func (c *clipper) clipSegment(i, j int) (a, b *ScreenVertex) {
	if c.corners[i].inside && c.corners[j].inside {
		return &c.corners[i].screen, &c.corners[j].screen
	}
	u, v := c.corners[i], c.corners[j]
	for _, p := range c.findActivePlanes(new([6]clipPlane)) {
		switch containsU, containsV := p.contains(&u), p.contains(&v); {
		case !containsU && !containsV:
			return nil, nil
		case !containsU:
			u = p.intersectEdge(&v, &u)
		case !containsV:
			v = p.intersectEdge(&u, &v)
		}
	}
	var okA, okB bool
	c.endpoints[0], okA = c.snapVertex(&u)
	c.endpoints[1], okB = c.snapVertex(&v)
	if !okA || !okB {
		return nil, nil
	}
	return &c.endpoints[0], &c.endpoints[1]
}

// addTriangleFan triangulates a convex polygon, omitting subtriangles whose area has the
// sign cull. The fan starts at the vertex nearest to the eye, because plane equations are
// most accurate near their origin and errors are most visible near the eye. Ties are broken
// by screen position, so the result does not depend on the vertex order.
func (c *clipper) addTriangleFan(polygon []ScreenVertex, cull int32) {
	pivot := 0
	for i := range polygon {
		if v, h := &polygon[i], &polygon[pivot]; cmp.Or(cmp.Compare(h.q, v.q), cmp.Compare(v.Y, h.Y), cmp.Compare(v.X, h.X), cmp.Compare(v.z, h.z)) < 0 {
			pivot = i
		}
	}
	for i := 2; i < len(polygon); i++ {
		p := Subtriangle{polygon[pivot], polygon[(pivot+i-1)%len(polygon)], polygon[(pivot+i)%len(polygon)]}
		if area := p.DoubleArea(); area != 0 && area*int64(cull) <= 0 {
			c.subtriangles[c.count] = p
			c.count++
		}
	}
}

// A homogeneousPoint is a screen position before the division by w.
type homogeneousPoint struct{ x, y, w float64 }

// transformPoint transforms the model-space position at the start of vertex.
func (c *clipper) transformPoint(vertex []float32) homogeneousPoint {
	m, x, y, z := &c.matrix, float64(vertex[0]), float64(vertex[1]), float64(vertex[2])
	return homogeneousPoint{exact.MulRow(m, 0, x, y, z, 1), exact.MulRow(m, 1, x, y, z, 1), exact.MulRow(m, 3, x, y, z, 1)}
}

// setCorner sets c.corners[k] from a finite model-space position.
func (c *clipper) setCorner(k int, position []float32) {
	v, x, y, z := &c.corners[k].v, float64(position[0]), float64(position[1]), float64(position[2])
	for row := range 4 {
		v[row] = exact.MulRow(&c.matrix, row, x, y, z, 1)
	}
	v[4], v[5] = cornerWeights[k][0], cornerWeights[k][1]
}
