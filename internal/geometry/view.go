package geometry

import (
	"image"
	"math"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
)

// UnclippedRange is the distance from the viewport's center, in pixels, within which the
// guard band never clips a vertex.
const UnclippedRange = 16384

// pixelMatrix is the screen matrix of a scene in pixel coordinates.
var (
	pixelMatrix   = mgl64.Mat4{0: layout.Subpixels, 5: layout.Subpixels, 10: 1, 15: 1}
	pixelMatrix32 = exact.NarrowMat(&pixelMatrix)
)

// A View is the transform from world space to screen space.
type View struct {
	Viewport  image.Rectangle
	Projected bool // false for a scene in pixel coordinates
	// DepthOrigin is the documented depth that is stored as zero: 1 in a perspective view,
	// and otherwise 0. Perspective depths cluster at the far plane, and a float32 is most
	// precise near zero. All stages work with stored depths, and only results that reach the
	// caller have DepthOrigin added.
	DepthOrigin float32
	// DepthRounding bounds the rounding error of stored depths.
	DepthRounding layout.DepthRounding

	// toScreen yields stored depth, and x and y in subpixels relative to anchor. It depends on the
	// viewport and not on the target, so that separately rendered regions of an image match
	// exactly.
	toScreen   mgl64.Mat4
	toScreen32 mgl32.Mat4 // toScreen rounded to float32
	anchor     [2]int64
	frustum    layout.Frustum
}

// SetPixels makes v a view in pixel coordinates.
func (v *View) SetPixels(viewport image.Rectangle) {
	v.Viewport, v.Projected, v.DepthOrigin = viewport, false, 0
	v.toScreen, v.toScreen32, v.anchor = pixelMatrix, pixelMatrix32, [2]int64{}
	v.frustum.Near, v.frustum.Far, v.DepthRounding = -math.MaxFloat32, math.MaxFloat32, parallelDepthRounding
}

// SetCamera sets v from finite view and projection matrices. A zero view is the identity.
func (v *View) SetCamera(viewport image.Rectangle, view, projection *mgl32.Mat4) {
	v.Viewport, v.Projected, v.DepthOrigin = viewport, true, 0
	toClip, toEye := exact.WidenMat(projection), WidenOrIdentity(view)
	if hasPerspective(projection) || hasPerspective(view) {
		// The rows nearly cancel, so subtract them before any product rounds them.
		v.DepthOrigin = 1
		for i := 2; i < len(toClip); i += 4 {
			toClip[i] -= toClip[i+1]
		}
	}
	camera := exact.MulMat(&toClip, &toEye)
	lo, hi := viewport.Min, viewport.Max
	const half = layout.Subpixels / 2
	v.anchor = [2]int64{(int64(lo.X) + int64(hi.X)) * half, (int64(lo.Y) + int64(hi.Y)) * half}
	scale := mgl64.Mat4{
		0: (float64(hi.X) - float64(lo.X)) * half, 5: (float64(lo.Y) - float64(hi.Y)) * half,
		10: 0.5, 14: float64(1-v.DepthOrigin) / 2, 15: 1,
	}
	v.toScreen = exact.MulMat(&scale, &camera)
	v.toScreen32 = exact.NarrowMat(&v.toScreen)
	v.frustum.Near, v.frustum.Far, v.DepthRounding = 0-v.DepthOrigin, 1-v.DepthOrigin, v.computeDepthRounding()
}

// hasPerspective reports whether the w that m yields depends on x, y or z.
func hasPerspective(m *mgl32.Mat4) bool { return m[3] != 0 || m[7] != 0 || m[11] != 0 }

// parallelDepthRounding is the DepthRounding of a view without perspective.
var parallelDepthRounding = layout.DepthRounding{Relative: 0x1p-21}

func (v *View) computeDepthRounding() layout.DepthRounding {
	if v.DepthOrigin == 0 {
		return parallelDepthRounding
	}
	// A stored perspective depth is a - b/w. It inherits the relative error of w, which is
	// itself a rounded sum. At the far plane the terms cancel, and the error of a remains.
	const relative = 0x1p-19
	sumMagnitudes := func(row int) float64 {
		return math.Abs(v.toScreen[row]) + math.Abs(v.toScreen[4+row]) + math.Abs(v.toScreen[8+row])
	}
	a := 1.0
	if z, w := sumMagnitudes(2), sumMagnitudes(3); z < w {
		a = z / w
	}
	return layout.DepthRounding{Relative: relative, Absolute: float32(a * relative)}
}

// CenterGuardBand centers the guard band on the viewport or, if it would then not contain
// clip, on clip. Screen positions become relative to origin.
func (v *View) CenterGuardBand(clip image.Rectangle, origin image.Point) {
	f := &v.frustum
	axis := func(k, viewMin, viewMax, clipMin, clipMax, origin int) {
		center := (toSubpixels(viewMin) + toSubpixels(viewMax)) / 2
		if max(center-toSubpixels(clipMin), toSubpixels(clipMax)-center) > toSubpixels(UnclippedRange) {
			center = (toSubpixels(clipMin) + toSubpixels(clipMax)) / 2
		}
		f.Center[k] = float32(center - v.anchor[k])
		f.Shift[k] = layout.Fixed(v.anchor[k] + int64(f.Center[k]) - toSubpixels(origin))
	}
	axis(0, v.Viewport.Min.X, v.Viewport.Max.X, clip.Min.X, clip.Max.X, origin.X)
	axis(1, v.Viewport.Min.Y, v.Viewport.Max.Y, clip.Min.Y, clip.Max.Y, origin.Y)
}

func toSubpixels(pixels int) int64 { return int64(pixels) * layout.Subpixels }

// AnchorOffset returns the top left corner of pixel p relative to the view's anchor, which
// is the coordinate system of [Eye.Directions].
func (v *View) AnchorOffset(p image.Point) [2]layout.Fixed {
	return [2]layout.Fixed{layout.Fixed(toSubpixels(p.X) - v.anchor[0]), layout.Fixed(toSubpixels(p.Y) - v.anchor[1])}
}

// PixelMatrix returns the matrix from world space to pixel coordinates and stored depth.
func (v *View) PixelMatrix() mgl64.Mat4 {
	const step = 1.0 / layout.Subpixels
	scale := mgl64.Mat4{0: step, 5: step, 10: 1, 12: float64(v.anchor[0]) * step, 13: float64(v.anchor[1]) * step, 15: 1}
	return exact.MulMat(&scale, &v.toScreen)
}

// AnchoredPixelMatrix is PixelMatrix with x and y relative to the view's anchor, and with
// documented depth.
func (v *View) AnchoredPixelMatrix() mgl64.Mat4 {
	const step = 1.0 / layout.Subpixels
	return exact.MulMat(&mgl64.Mat4{0: step, 5: step, 10: 1, 14: float64(v.DepthOrigin), 15: 1}, &v.toScreen)
}

func (v *View) transformFromModel(model *mgl32.Mat4) mgl64.Mat4 {
	if IsZeroMatrix(model) {
		return v.toScreen
	}
	model64 := exact.WidenMat(model)
	return exact.MulMat(&v.toScreen, &model64)
}

// An Eye describes the camera in world space.
type Eye struct {
	Position mgl64.Vec4 // at infinity (w = 0) for a parallel projection
	Backward mgl64.Vec3 // the direction toward the eye at the center of the view
	// At the screen position (x, y), the direction toward the eye is Directions[0]*x +
	// Directions[1]*y + Directions[2].
	Directions [3]mgl64.Vec3
	Mirrored   bool // whether the view reverses handedness
}

func newParallelEye(backward mgl64.Vec3) Eye {
	return Eye{Position: backward.Vec4(0), Backward: backward, Directions: [3]mgl64.Vec3{2: backward}}
}

// Eye derives the camera from the view's matrix.
func (v *View) Eye() Eye {
	if !v.Projected {
		return newParallelEye(mgl64.Vec3{0, 0, -1})
	}
	inverse, ok := exact.InvertMat(v.toScreen)
	if !ok {
		return newParallelEye(mgl64.Vec3{0, 0, 1})
	}
	// In homogeneous screen space the eye is (0, 0, -1, 0): its x, y and w are all zero.
	position := exact.MulVec(&inverse, mgl64.Vec4{0, 0, -1, 0})
	e := newParallelEye(exact.Normalize(position.Vec3()))
	if forward := v.toScreen.Row(3).Vec3(); forward != (mgl64.Vec3{}) && position[3] != 0 {
		e.Position, e.Backward = exact.ScaleVec(position.Vec3(), 1/position[3]).Vec4(1), exact.Normalize(exact.ScaleVec(forward, -1))
		for k, column := range [3]int{0, 1, 3} { // These columns combine to a point whose stored depth is 0.
			p := inverse.Col(column)
			e.Directions[k] = exact.ScaleVec(e.Position.Vec3(), p[3]).Sub(p.Vec3())
		}
		scale := 1 / exact.Dot(e.Directions[2], e.Backward)
		for k := range e.Directions {
			e.Directions[k] = exact.ScaleVec(e.Directions[k], scale)
		}
	}
	xAxis, yAxis := v.toScreen.Row(0).Vec3(), v.toScreen.Row(1).Vec3()
	e.Mirrored = exact.Dot(exact.Cross(xAxis, yAxis), e.Backward) > 0
	return e
}

// IsZeroMatrix reports whether m is the zero matrix. Every object is tested several times, and
// combining the bits takes far fewer instructions than comparing each float.
func IsZeroMatrix(m *mgl32.Mat4) bool {
	if m[15] != 0 {
		return false
	}
	b := (*[16]uint32)(unsafe.Pointer(m))
	return (b[0]|b[1]|b[2]|b[3]|b[4]|b[5]|b[6]|b[7]|b[8]|b[9]|b[10]|b[11]|b[12]|b[13]|b[14])<<1 == 0 // The shift discards the signs.
}

// WidenOrIdentity converts m to float64. It returns the identity if m is zero.
func WidenOrIdentity(m *mgl32.Mat4) mgl64.Mat4 {
	if IsZeroMatrix(m) {
		return mgl64.Ident4()
	}
	return exact.WidenMat(m)
}
