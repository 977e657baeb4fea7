package raster

import (
	"fmt"
	"image"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/surface"
)

// A Projector converts between a scene's world space and its screen space,
// where x and y are pixel coordinates and z is depth. The center of pixel
// (x, y) is at (x+0.5, y+0.5). It is safe for concurrent use.
type Projector struct {
	toScreen, toWorld mgl64.Mat4 // for depths relative to depthOrigin
	depthOrigin       float64
	eye               mgl64.Vec4
	toEye             mgl64.Mat4
}

// Projector returns the Projector for the scene as it is now, drawn into a
// target with the given bounds.
func (s *Scene) Projector(bounds image.Rectangle) (*Projector, error) {
	var v geometry.View
	if err := s.setView(&v, bounds); err != nil {
		return nil, err
	}
	p := &Projector{toScreen: v.PixelMatrix(), depthOrigin: float64(v.DepthOrigin), eye: v.Eye().Position, toEye: s.eyeMatrix()}
	var ok bool
	if p.toWorld, ok = exact.InvertMat(p.toScreen); !ok {
		return nil, s.newSingularError(&v)
	}
	return p, nil
}

// eyeMatrix returns the matrix from world space to eye space, which looks along -z.
func (s *Scene) eyeMatrix() mgl64.Mat4 {
	if geometry.IsZeroMatrix(&s.Projection) {
		return mgl64.Scale3D(1, 1, -1) // Pixel coordinates look along +z.
	}
	return geometry.WidenOrIdentity(&s.View)
}

// newSingularError names the field of s that leaves its view v with no inverse.
func (s *Scene) newSingularError(v *geometry.View) error {
	if v.Viewport.Dx() == 0 || v.Viewport.Dy() == 0 {
		return fmt.Errorf("raster: invalid viewport %v: must not be empty", v.Viewport)
	}
	if _, ok := exact.InvertMat(s.eyeMatrix()); !ok {
		return fmt.Errorf("raster: invalid Scene.View matrix %v: it has no inverse", [16]float32(s.View))
	}
	return fmt.Errorf("raster: invalid Scene.Projection matrix %v: it has no inverse", [16]float32(s.Projection))
}

// Project transforms a point from world space to screen space. The point is between the
// near and far planes if its depth is from 0 to 1.
func (p *Projector) Project(world mgl32.Vec3) mgl32.Vec3 {
	screen := transformPoint(&p.toScreen, exact.WidenVec(world))
	screen[2] += p.depthOrigin
	return exact.NarrowVec(screen)
}

// Unproject transforms a point with a finite depth from screen space to world space.
func (p *Projector) Unproject(screen mgl32.Vec3) mgl32.Vec3 {
	return exact.NarrowVec(p.unproject(screen))
}

func (p *Projector) unproject(screen mgl32.Vec3) mgl64.Vec3 {
	return transformPoint(&p.toWorld, exact.WidenVec(screen).Sub(mgl64.Vec3{2: p.depthOrigin}))
}

// Distance returns the distance of a screen-space point from the eye, in world
// units. In a parallel view, that is along the line of sight from the View's
// origin. A depth of +Inf, where nothing was drawn, gives +Inf.
//
// A float32 depth limits the relative accuracy in a perspective view to about 1e-7 times
// the distance divided by that of the near plane. [DepthBuffer.ReadDistance] has no such
// limit.
func (p *Projector) Distance(screen mgl32.Vec3) float32 {
	if screen[2] == surface.Infinity {
		return surface.Infinity
	}
	world := p.unproject(screen)
	if p.eye[3] == 0 {
		return float32(-transformPoint(&p.toEye, world)[2])
	}
	if !exact.IsFinite(world[:]...) && exact.IsFinite(screen[:]...) { // on a far plane at infinity
		return surface.Infinity
	}
	d := world.Sub(p.eye.Vec3())
	return float32(exact.Dot(d, exact.Normalize(d)))
}

func transformPoint(m *mgl64.Mat4, p mgl64.Vec3) mgl64.Vec3 {
	v := exact.MulVec(m, p.Vec4(1))
	return exact.ScaleVec(v.Vec3(), 1/v[3])
}
