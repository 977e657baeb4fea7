package preview

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview/internal/framing"
)

// An Orbit is a change to the camera of a Stage. The zero value is no change.
type Orbit struct {
	// Yaw moves the eye to the right, around the up axis through the center of the model or
	// of Options.Frame. Pitch moves it toward the top of the image. Both are in radians.
	Yaw, Pitch float32
	// Zoom magnifies the image about its center. Zero means 1.
	Zoom float32
	// Pan then moves the model to the right and down, in pixels.
	Pan mgl32.Vec2
}

// SetOrbit replaces the Orbit that is applied to the camera. The model is not framed again,
// so its scale is fixed. Only the effects that depend on the view are computed again.
func (s *Stage) SetOrbit(ctx context.Context, orbit Orbit) error {
	switch {
	case !exact.IsFinite(orbit.Yaw, orbit.Pitch):
		return fmt.Errorf("preview: invalid Orbit.Yaw %v or Pitch %v: must be finite", orbit.Yaw, orbit.Pitch)
	case !exact.IsFinite(orbit.Zoom) || orbit.Zoom < 0:
		return fmt.Errorf("preview: invalid Orbit.Zoom %v: must be finite and >= 0", orbit.Zoom)
	case !exact.IsFinite(orbit.Pan[:]...):
		return fmt.Errorf("preview: invalid Orbit.Pan %v: must be finite", orbit.Pan)
	}
	state := s.state
	state.orbit = orbit
	return s.applyState(ctx, state)
}

// SetCamera replaces the camera with one that has the given matrices, as [Options] describes
// for View and Projection. Only the effects that depend on the view are computed again.
func (s *Stage) SetCamera(ctx context.Context, view, projection mgl32.Mat4) error {
	if err := validateCamera(&view, &projection); err != nil {
		return err
	}
	state := s.state
	state.view, state.projection = view, projection
	return s.applyState(ctx, state)
}

// validateCamera returns an error unless view and projection are valid for [Options].
func validateCamera(view, projection *mgl32.Mat4) error {
	isInvertible := func(m *mgl32.Mat4) bool {
		_, ok := exact.InvertMat(exact.WidenMat(m))
		return ok && exact.IsFinite(m[:]...)
	}
	switch {
	case *view != mgl32.Mat4{} && (!isInvertible(view) || view.Row(3) != mgl32.Vec4{0, 0, 0, 1}):
		return fmt.Errorf("preview: invalid View %v: must be finite, affine and not singular", [16]float32(*view))
	case !isInvertible(projection):
		return fmt.Errorf("preview: invalid Projection %v: must be finite and not singular", [16]float32(*projection))
	case !framing.IsSupportedProjection(projection):
		return fmt.Errorf("preview: invalid Projection %v: must be perspective or orthographic along z, with any rotation in View", [16]float32(*projection))
	}
	return nil
}

// validateMatrices returns an error if the matrices of scene have overflowed.
func validateMatrices(scene *raster.Scene) error {
	if !exact.IsFinite(scene.View[:]...) || !exact.IsFinite(scene.Projection[:]...) {
		return fmt.Errorf("preview: the camera's View %v or Projection %v exceeds the range of float32", [16]float32(scene.View), [16]float32(scene.Projection))
	}
	return nil
}

// frameViews sets s.fittedView, and returns count views over which the model of state rotates once.
func (s *Stage) frameViews(ctx context.Context, state *stageState, count int) (views []framing.View, err error) {
	o := &s.options
	if o.Camera == nil && o.Projection == (mgl32.Mat4{}) {
		if views, err = s.fitViews(ctx, state.pose, count); err != nil {
			return nil, err
		}
		if s.fittedView = views[0]; o.Frame == (raster.Box{}) && o.Animation == nil {
			return views, nil
		}
	}
	views = make([]framing.View, count)
	for i := range views {
		rotated := *state
		rotated.orbit.Yaw = float32(-2 * math.Pi * float64(i) / float64(count))
		if views[i], err = s.computeView(&rotated); err != nil {
			return nil, err
		}
	}
	return views, nil
}

// fitViews fits count views to Options.Frame, or else to the animation, or else to pose.
func (s *Stage) fitViews(ctx context.Context, pose *preparedModel, count int) ([]framing.View, error) {
	o, extent, geometries := &s.options, &s.extent, pose.geometry.Sequence()
	if o.Frame != (raster.Box{}) {
		box := framing.NewBoxGeometry(o.Frame, s.extent.Upright)
		extent, geometries = &box.Extent, box.Sequence()
	} else if o.Animation != nil {
		geometries = s.measureFrames(ctx)
	}
	camera := raster.Camera{From: o.From, Up: o.Up, Orthographic: o.Orthographic}
	if camera.From == (mgl32.Vec3{}) {
		_, size := extent.Upright.Measure(extent.Bounds)
		camera.From = exact.NarrowVec(extent.Upright.ToWorld(o.Side.computeEyeDirection(size)))
	}
	return extent.FitViews(ctx, geometries, camera, o.Size, count)
}

// computeView returns the view of state. It reads no vertices.
func (s *Stage) computeView(state *stageState) (framing.View, error) {
	o, extent, center := &s.options, s.extent, s.extent.Center()
	extent.Unite(&state.pose.geometry.Extent) // A pose between two frames may exceed their extent.
	v := s.fittedView
	switch {
	case state.projection != mgl32.Mat4{}:
		v = extent.NewView(state.view, state.projection, o.Size)
	case o.Camera != nil:
		view, projection, err := convertCamera(state.pose.cameras, *o.Camera, o.Size)
		if err != nil {
			return v, err
		}
		v = extent.NewView(view, projection, o.Size)
	case o.Frame != raster.Box{} || o.Animation != nil:
		v = extent.Refit(v)
	}
	orbit := state.orbit
	if orbit == (Orbit{}) {
		return v, nil
	}
	if o.Frame != (raster.Box{}) {
		center, _ = extent.Upright.Measure(o.Frame)
	}
	pan := mgl64.Vec2{float64(orbit.Pan[0]), float64(orbit.Pan[1])}
	return extent.Orbit(v, center, float64(orbit.Yaw), float64(orbit.Pitch), float64(cmp.Or(orbit.Zoom, 1)), pan), nil
}

// convertCamera returns the matrices of cameras[index] for an image of the given size. If the
// camera has another aspect ratio, the image shows all of its view, and more along one axis.
func convertCamera(cameras []model.Camera, index int, size image.Point) (view, projection mgl32.Mat4, err error) {
	if index < 0 || index >= len(cameras) {
		return view, projection, fmt.Errorf("preview: invalid Camera %d: the model has %d cameras", index, len(cameras))
	}
	c := &cameras[index]
	up, back := exact.WidenVec(c.Up), exact.ScaleVec(exact.WidenVec(c.Direction), -1)
	toEye := framing.Basis{exact.Cross(up, back), up, back}.WorldToLocal(exact.WidenVec(c.Position))

	var p mgl64.Mat4
	halfWidth, halfHeight := math.Abs(c.HalfWidth), math.Abs(c.HalfHeight)
	if c.Orthographic {
		p[10], p[14], p[15] = 2/(c.Near-c.Far), (c.Near+c.Far)/(c.Near-c.Far), 1
	} else {
		sin, cos := exact.Sincos(c.VerticalFOV / 2)
		halfWidth, halfHeight = c.AspectRatio*sin/cos, sin/cos
		if p[10], p[11], p[14] = -1, -1, -2*c.Near; c.Far != 0 {
			p[10], p[14] = (c.Near+c.Far)/(c.Near-c.Far), 2*c.Near*c.Far/(c.Near-c.Far)
		}
	}
	aspectRatio := float64(size.X) / float64(size.Y)
	halfHeight = max(halfHeight, halfWidth/aspectRatio)
	p[0], p[5] = 1/(halfHeight*aspectRatio), 1/halfHeight

	view, projection = exact.NarrowMat(&toEye), exact.NarrowMat(&p)
	if err := validateCamera(&view, &projection); err != nil {
		return view, projection, fmt.Errorf("%w, in camera %d of the model", err, index)
	}
	return view, projection, nil
}

// computeEyeDirection returns the direction to the eye in the upright basis, for a model of the
// given size in that basis.
func (s Side) computeEyeDirection(size mgl64.Vec3) mgl64.Vec3 {
	// These are relative to the smaller of the other two dimensions. A flat model is seen
	// more face-on, and a low one from a higher elevation.
	const maxFlatThickness, maxLowHeight = 1.0 / 8, 0.4
	switch {
	case s != Corner:
	case size[0] < maxFlatThickness*min(size[1], size[2]):
		return mgl64.Vec3{1, 0.3, 0.4}
	case size[1] < maxFlatThickness*min(size[0], size[2]):
		return mgl64.Vec3{0.3, 1.2, 0.8}
	case size[1] < maxLowHeight*min(size[0], size[2]):
		return mgl64.Vec3{0.5, 0.9, 1}
	}
	return [...]mgl64.Vec3{
		Corner: {0.6, 0.45, 1},
		Front:  {0, 0, 1}, Back: {0, 0, -1}, Left: {-1, 0, 0}, Right: {1, 0, 0}, Top: {0, 1, 0}, Bottom: {0, -1, 0},
	}[s]
}
