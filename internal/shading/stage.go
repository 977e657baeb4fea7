// Package shading is the fragment shading stage. It computes the plane equations of each
// triangle's attributes, interpolates them for a batch of fragments, interprets shader
// programs, and quantizes the resulting colors. A row is an array of one scalar for each
// fragment of a batch.
package shading

import (
	"image"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// A Stage holds the shading state of one goroutine.
type Stage struct {
	// IsDepthOnly is set in a draw that runs shaders only to find the fragments that they drop.
	IsDepthOnly bool

	mem   *layout.Shading
	batch Batch

	view              *geometry.View
	eye               geometry.Eye
	hasEye            bool             // eye is computed on first use
	transformedObject *geometry.Object // the object that mem.Transform was computed for

	settings    [expr.Model]float32 // the per-view settings of programs
	hasSettings bool
}

// NewStage allocates a Stage.
func NewStage() *Stage {
	s := &Stage{mem: new(layout.Shading)}
	s.batch.init(s)
	return s
}

// Begin prepares for the objects of a view.
func (s *Stage) Begin(v *geometry.View) { s.view, s.hasEye, s.hasSettings = v, false, false }

// End drops the references to the view and its objects.
func (s *Stage) End() {
	s.view, s.transformedObject, s.batch.Geometry = nil, nil, nil
	s.batch.resetCalls()
}

// BeginTile prepares for the tile whose top-left pixel is corner.
func (s *Stage) BeginTile(corner image.Point) {
	s.batch.tileOrigin = corner
	s.batch.lighting.Eye.Corner = s.view.AnchorOffset(corner)
}

// FetchColors reads the vertex colors of the triangles of o in screen, and classifies
// them. It stores each triangle's first color in first, which needs one vector of padding.
func (s *Stage) FetchColors(o *geometry.Object, screen *layout.Screen, first []uint32) layout.ColorTraits {
	return layout.ColorTraits(kernel.FetchColors(s.mem, screen, o.Vertices[o.Stride-4:], first))
}

// SetupAttributes computes the attribute planes of the triangles of o in screen, and
// stores them starting at slot. If setup requests colors, FetchColors must precede it. It
// reports whether any triangle has layout.Perspective.
func (s *Stage) SetupAttributes(o *geometry.Object, screen *layout.Screen, setup layout.AttributeSetup, slot int) bool {
	if setup.Requested&(layout.Normal|layout.Position) != 0 && s.transformedObject != o {
		s.setTransform(o)
	}
	if setup.Requested&layout.Weights != 0 {
		setup.StrideShift, setup.StrideInverse = invertStride(uint32(o.Stride))
	}
	setup.IsMirrored = layout.MakeFlag(o.Transform.Mirrors)
	return kernel.SetupAttributes(s.mem, screen, o.Vertices, setup, slot)
}

// invertStride returns the number of trailing zeros of stride, and the inverse of its odd factor
// modulo 2³².
func invertStride(stride uint32) (shift, inverse uint32) {
	shift = uint32(bits.TrailingZeros32(stride))
	odd := stride >> shift
	inverse = odd // It is correct in 3 bits, and each Newton iteration doubles that.
	for range 4 {
		inverse *= 2 - odd*inverse
	}
	return shift, inverse
}

// computeEye stores the view's eye parameters for the kernels.
func (s *Stage) computeEye() {
	if s.hasEye {
		return
	}
	s.eye, s.hasEye = s.view.Eye(), true
	s.mem.DefaultNormal = exact.NarrowVec(s.eye.Backward)
	for k, direction := range s.eye.Directions {
		s.batch.lighting.Eye.Direction[k] = exact.NarrowVec(direction)
	}
}

// setTransform stores the model and normal matrices of o for the kernels.
func (s *Stage) setTransform(o *geometry.Object) {
	s.computeEye()
	s.transformedObject = o
	transform := &s.mem.Transform
	transform.Model, transform.NormalMatrix = o.Model, o.Transform.Normals
	if geometry.IsZeroMatrix(&o.Model) {
		transform.Model = mgl32.Ident4()
	}
	// Lines and points have no back face.
	transform.TwoSided = layout.MakeFlag(o.Primitive == mesh.Triangles)
	transform.BackIsClockwise = layout.MakeFlag(o.Transform.Mirrors == s.eye.Mirrored)
}

// Interpolate returns the batch of the n fragments of f that start at index from, with the
// requested attributes. The batch is valid until the next call.
func (s *Stage) Interpolate(f *layout.Fragments, from, n int, interpolation layout.Interpolation) *Batch {
	b := &s.batch
	b.Len, b.ids, b.positions, b.serial = n, f.ID[from:], f.Position[from:], interpolation.Serial
	if interpolation.Requested&layout.UVDerivative != 0 {
		interpolation.Requested &^= layout.UVStep
	}
	b.Coordinates.HasSquaredStep = layout.MakeFlag(interpolation.Requested&layout.UVStep != 0)
	b.isFixedPoint = interpolation.Requested&layout.FixedColors != 0
	if interpolation.Requested&^layout.AllVarying != 0 {
		kernel.InterpolateAttributes(s.mem, b.ids, b.positions, interpolation, n)
	}
	return b
}

// IsOpaque reports whether no fragment of the batch has been discarded, and every alpha in
// colors rounds to 1 in 8 bits.
func (s *Stage) IsOpaque(colors *layout.ColorRows) bool {
	return !s.batch.discarded && !kernel.AnyTranslucent(&colors[3], s.batch.Len)
}

// Pack quantizes the colors of the batch and stores them in f, starting at index from. It
// reports whether it classified any fragment as layout.Opaque.
func (s *Stage) Pack(f *layout.Fragments, from int, colors *layout.ColorRows, packing layout.Packing) (anyOpaque bool) {
	if s.batch.isFixedPoint {
		return kernel.PackFixedColors(f, colors, packing, from, s.batch.Len)
	}
	packing.HasDiscards = layout.MakeFlag(s.batch.discarded)
	anyOpaque = kernel.PackColors(s.mem, f, colors, packing, from, s.batch.Len)
	s.clearDiscards()
	return anyOpaque
}

// clearDiscards resets the discard mask for the next batch.
func (s *Stage) clearDiscards() {
	if s.batch.discarded {
		clear(s.mem.Discard[:])
		s.batch.discarded = false
	}
}
