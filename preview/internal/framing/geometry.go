// Package framing finds the visible geometry of a model and fits a camera to it.
//
// [MeasureGeometry] works from the objects alone. It excludes unused vertices, objects of
// no size, transparent objects, baked shadow planes and outliers. [Extent.FitViews] then
// centers the remainder in the image. [Extent.NewView] and [Extent.Orbit] create other views
// from its bounding box alone.
package framing

import (
	"cmp"
	"context"
	"iter"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// minRelativeExtent is the size, relative to the model, below which the triangles of an
// object are smaller than a pixel in the largest image. Animators hide objects that way.
const minRelativeExtent = 1.0 / (1 << 15)

// Geometry is the visible geometry of a model.
type Geometry struct {
	Extent

	instances []instance // one for each object
	region    box        // Vertices outside it are outliers.
}

// An instance is an object with its measurements.
type instance struct {
	object     *raster.Object
	vertices   *vertexSet
	bounds     box // in world space; not the smallest, if the object is rotated
	isExcluded bool
}

// modelMatrix returns the transform from the object's mesh to world space.
func (n *instance) modelMatrix() mgl64.Mat4 { return WidenModelMatrix(n.object) }

// WidenModelMatrix returns the object's Model, or the identity if that is zero.
func WidenModelMatrix(object *raster.Object) mgl64.Mat4 {
	return cmp.Or(exact.WidenMat(&object.Model), mgl64.Ident4())
}

// MeasureGeometry finds the visible geometry of objects, each of which must have a Mesh and
// a valid shader as package depthpass describes. The result refers to objects.
func MeasureGeometry(ctx context.Context, objects []raster.Object, upright Basis) (*Geometry, error) {
	g := &Geometry{Extent: NewEmptyExtent(upright), instances: make([]instance, len(objects)), region: finiteBox}
	vertexSets := map[*raster.Mesh]*vertexSet{}
	for i := range objects {
		err := ctx.Err()
		mesh := objects[i].Mesh
		if err == nil && vertexSets[mesh] == nil {
			vertexSets[mesh], err = newVertexSet(ctx, mesh)
		}
		if err != nil {
			return nil, err
		}
		n := &g.instances[i]
		n.object, n.vertices = &objects[i], vertexSets[mesh]
		n.bounds = n.vertices.bounds.transform(new(n.modelMatrix()))
		n.isExcluded = n.bounds.isEmpty() || n.isDegenerate()
	}
	for _, step := range []func(context.Context) error{g.excludeTransparent, g.excludeSubpixel, g.excludeOutliers, g.computeBounds} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Sequence returns the sequence that holds only g.
func (g *Geometry) Sequence() iter.Seq2[*Geometry, error] {
	return func(yield func(*Geometry, error) bool) { yield(g, nil) }
}

// IsExcluded reports whether the object at index does not count for framing.
func (g *Geometry) IsExcluded(index int) bool { return g.instances[index].isExcluded }

// isDegenerate reports whether the model matrix collapses the object to a point, or its
// triangles to a line.
func (n *instance) isDegenerate() bool {
	m := n.modelMatrix()
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	if n.object.Mesh.Primitive == raster.Triangles && !n.object.Wireframe {
		x, y, z = exact.Cross(x, y), exact.Cross(y, z), exact.Cross(z, x)
	}
	return [3]mgl64.Vec3{x, y, z} == [3]mgl64.Vec3{}
}

// uniteBounds returns the union of the bounds of the included instances that pass filter,
// which may be nil.
func (g *Geometry) uniteBounds(filter func(*instance) bool) box {
	bounds := emptyBox
	for i := range g.instances {
		if n := &g.instances[i]; !n.isExcluded && (filter == nil || filter(n)) {
			bounds.addBox(&n.bounds)
		}
	}
	return bounds
}

// excludeSubpixel excludes the triangle meshes that are smaller than minRelativeExtent,
// unless all are.
func (g *Geometry) excludeSubpixel(context.Context) error {
	all := g.uniteBounds(nil)
	minExtent := minRelativeExtent * all.extent()
	isVisible := func(n *instance) bool {
		return n.bounds.extent() >= minExtent || n.object.Mesh.Primitive != raster.Triangles
	}
	if visible := g.uniteBounds(isVisible); !visible.isEmpty() && visible != all {
		for i := range g.instances {
			// An object within the others' bounds may be visible once outliers are excluded.
			if n := &g.instances[i]; !isVisible(n) && !visible.containsBox(&n.bounds) {
				n.isExcluded = true
			}
		}
	}
	return nil
}

// computeBounds sets g.Bounds.
func (g *Geometry) computeBounds(ctx context.Context) error {
	bounds := emptyBox
	for i := range g.instances {
		n := &g.instances[i]
		if n.isExcluded || bounds.containsBox(&n.bounds) {
			continue
		}
		toWorld := n.modelMatrix()
		if preservesAxes(&toWorld) && g.region.containsBox(&n.bounds) {
			bounds.addBox(&n.bounds)
			continue
		}
		isContained := func(local *box) bool { return bounds.containsBox(new(local.transform(&toWorld))) }
		err := n.vertices.forEachPosition(ctx, isContained, func(position *mgl32.Vec3) {
			if p := transformPoint(&toWorld, exact.WidenVec(*position)); g.region.containsPoint(p) {
				bounds.addPoint(p)
			}
		})
		if err != nil {
			return err
		}
	}
	g.setBounds(&bounds)
	return nil
}

// preservesAxes reports whether m maps an axis-aligned box to an axis-aligned box.
func preservesAxes(m *mgl64.Mat4) bool {
	for row := range 3 {
		x, y, z := m[row] != 0, m[4+row] != 0, m[8+row] != 0
		if x && y || y && z || z && x {
			return false
		}
	}
	return true
}
