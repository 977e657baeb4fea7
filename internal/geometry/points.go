package geometry

import (
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// HasSquaresUpTo reports whether o consists of points that cover the pixel centers in their
// squares, and are at most maxWidth pixels wide. It is false if their width rounds to almost zero.
func (o *Object) HasSquaresUpTo(maxWidth layout.Fixed) bool {
	return o.Primitive == mesh.Points && !o.Conservative && o.pointRadius() > 2 && 2*o.pointRadius() <= maxWidth*layout.Subpixels
}

// LocatePoints finds the pixels that the points of the last projection cover, with one sample per
// pixel. It completes parameters from the bound object. invalidCount is the number of points that
// are not finite. The result is valid until the next call.
func (s *Stage) LocatePoints(parameters layout.Splatting) (_ *layout.Splats, invalidCount int) {
	o, screen := s.object, &s.mem.Unclipped
	if kernel.RejectPoints(s.mem, o.Vertices) {
		for i, code := range screen.Code[0][:screen.Len] {
			if code == 0 || code == layout.Rejected {
				continue
			}
			if !s.loadCorners(i) {
				invalidCount++
			} else if center, _ := s.clipper.clipSegment(0, 0); center != nil {
				screen.X[0][i], screen.Y[0][i], screen.Z[0][i], screen.Code[0][i] = center.X, center.Y, center.z, 0
			}
		}
	}
	parameters.Clip, parameters.Radius, parameters.DepthBias = o.Clip, o.pointRadius(), o.DepthBias
	kernel.LocatePoints(s.mem, o.Vertices[o.Stride-4:], parameters)
	return &s.mem.Splats, invalidCount
}
