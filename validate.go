package raster

import (
	"errors"
	"fmt"
	"image"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/mesh"
)

// Limits that keep every index within 32 bits.
const (
	maxVertices = 1 << 28 // in a mesh
	maxWidth    = 4096
)

// setView validates the scene's matrices and viewport, and sets v for a target with bounds.
func (s *Scene) setView(v *geometry.View, bounds image.Rectangle) error {
	viewport := s.Viewport
	if viewport == (image.Rectangle{}) {
		viewport = bounds
	} else if err := checkCoordinates("Scene.Viewport", viewport); err != nil {
		return err
	}
	switch projected := !geometry.IsZeroMatrix(&s.Projection); {
	case !projected && !geometry.IsZeroMatrix(&s.View):
		return errors.New("raster: the Scene has a View but no Projection")
	case !projected:
		v.SetPixels(viewport)
	case !exact.IsFinite(s.View[:]...):
		return fmt.Errorf("raster: invalid Scene.View matrix %v: must be finite (LookAtV gives NaN when it looks along its up vector)", [16]float32(s.View))
	case !exact.IsFinite(s.Projection[:]...):
		return fmt.Errorf("raster: invalid Scene.Projection matrix %v: must be finite", [16]float32(s.Projection))
	default:
		v.SetCamera(viewport, &s.View, &s.Projection)
	}
	return nil
}

// validate checks all of o except its shader and its indices. Those are checked as they are
// read, before any pixel changes.
func (o *Object) validate() error {
	switch {
	case !geometry.IsZeroMatrix(&o.Model) && !exact.IsFinite(o.Model[:]...):
		return fmt.Errorf("invalid Object.Model matrix %v: must be finite", [16]float32(o.Model))
	case o.Cull > CullFront:
		return fmt.Errorf("unknown Object.Cull %d", o.Cull)
	case o.Blend > BlendScreen:
		return fmt.Errorf("unknown Object.Blend %d", o.Blend)
	case !(o.Cutout >= 0 && o.Cutout <= 1):
		return fmt.Errorf("invalid Object.Cutout %v: must be from 0 to 1", o.Cutout)
	case !(o.Width >= 0 && o.Width <= maxWidth):
		return fmt.Errorf("invalid Object.Width %v: must be from 0 to %d", o.Width, maxWidth)
	case !exact.IsFinite(o.DepthBias):
		return fmt.Errorf("invalid Object.DepthBias %v: must be finite", o.DepthBias)
	case o.Mesh != nil && o.Prepared != nil:
		return errors.New("both Object.Mesh and Object.Prepared are set")
	case o.Mesh == nil:
		return nil
	}
	switch m := o.Mesh.toInternal(); {
	case m.Primitive > mesh.Points:
		return fmt.Errorf("unknown Mesh.Primitive %d", m.Primitive)
	case len(m.Vertices) > maxVertices:
		return fmt.Errorf("len(Mesh.Vertices) %d exceeds the limit of %d", len(m.Vertices), maxVertices)
	case m.CornerCount()%m.Primitive.CornerCount() != 0:
		return fmt.Errorf("the length %d of Mesh.Indices, or of Mesh.Vertices if that is nil, is not a multiple of %d", m.CornerCount(), m.Primitive.CornerCount())
	case len(m.Vertices) == 0:
		return mesh.CheckIndices(m.Indices, 0, 0)
	}
	return nil
}
