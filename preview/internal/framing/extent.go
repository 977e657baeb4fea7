package framing

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// An Extent is the space that the visible geometry of a model occupies, in one pose or several.
type Extent struct {
	// Bounds is its smallest bounding box in world space.
	Bounds raster.Box
	// Upright is the model's right, up and front.
	Upright Basis

	bounds box // equals Bounds, but distinguishes an empty box from the origin
	// exceedsBounds says that outliers or a shadow plane are drawn outside Bounds.
	exceedsBounds bool
}

// NewEmptyExtent returns the Extent of no geometry.
func NewEmptyExtent(upright Basis) Extent { return Extent{Upright: upright, bounds: emptyBox} }

func (e *Extent) setBounds(b *box) {
	e.Bounds, e.bounds = b.narrow(), emptyBox
	if !b.isEmpty() {
		e.bounds = box{exact.WidenVec(e.Bounds.Min), exact.WidenVec(e.Bounds.Max)}
	}
}

// Unite extends e to contain other.
func (e *Extent) Unite(other *Extent) {
	e.bounds.addBox(&other.bounds)
	e.Bounds, e.exceedsBounds = e.bounds.narrow(), e.exceedsBounds || other.exceedsBounds
}

// Center returns the center of e.Bounds.
func (e *Extent) Center() mgl64.Vec3 {
	center, _ := e.Upright.Measure(e.Bounds)
	return center
}

// NewBoxGeometry returns the geometry that consists of the corners of b.
func NewBoxGeometry(b raster.Box, upright Basis) *Geometry {
	bounds, corners := box{exact.WidenVec(b.Min), exact.WidenVec(b.Max)}, make([]raster.Vertex, 8)
	for k := range corners {
		corners[k].Position = exact.NarrowVec(bounds.selectCorner(k))
	}
	vertices := &vertexSet{vertices: corners, chunks: []box{bounds}, bounds: bounds}
	return &Geometry{
		Extent:    Extent{Bounds: b, Upright: upright, bounds: bounds},
		instances: []instance{{object: &raster.Object{}, vertices: vertices, bounds: bounds}},
		region:    finiteBox,
	}
}
