package raster

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/geometry"
)

// A Camera defines a view of a box of any position and size. The zero Camera is a
// perspective view from the front, right and above, with y up.
type Camera struct {
	// From is the direction from the box to the eye. Zero means a
	// three-quarter view, in which the front is +z, or -y if Up is z.
	//
	// Up is the direction that points up in the image. Zero means y. Seen
	// from straight above, the front of the box is at the bottom.
	//
	// Their lengths do not matter. One that is not finite counts as zero.
	From, Up mgl32.Vec3
	// FieldOfView is the angle from the top of the image to the bottom, in
	// radians, from 0.001 to 3. Zero, or anything else, means 30°.
	FieldOfView float32
	// Orthographic projects in parallel, and ignores FieldOfView.
	Orthographic bool
}

const (
	// frameFraction is the fraction of the image's width or height that the box spans.
	frameFraction = 0.94
	// minEyeClearance is the minimum distance from the eye to the box, divided by the box's
	// radius. A smaller one costs depth precision.
	minEyeClearance = 0.25
)

// Fit returns a Scene's View and Projection that show all of b, centered and as large as a
// small margin allows, in an image of the given size. The near and far planes lie just
// outside the box. A box that is empty or a point is replaced by a cube around it.
//
// Eye space has the world's unit of length, unless the box is so large or so small (beyond
// 1e±18) that float32 could not represent the matrices.
func (c Camera) Fit(b Box, size image.Point) (view, projection mgl32.Mat4) {
	axes := c.computeAxes()
	center, half := computeFramedBox(b)
	if r := math.Sqrt(exact.Dot(half, half)); r < 1e-18 || r > 1e18 {
		for i := range axes {
			axes[i] = exact.ScaleVec(axes[i], 0x1p-4/math.Sqrt(r))
		}
	}
	var points [8]mgl64.Vec3 // the box's corners along the axes, from its center
	var extent mgl64.Vec3    // their maximum coordinates
	for i := range points {
		p := half
		for k := range p {
			if i>>k&1 != 0 {
				p[k] = -p[k]
			}
		}
		for k, axis := range axes {
			points[i][k] = exact.Dot(axis, p)
			extent[k] = max(extent[k], points[i][k])
		}
	}
	radius := math.Sqrt(exact.Dot(points[0], points[0]))
	clearance := float64(minEyeClearance * radius)
	aspect := float64(max(size.X, 1)) / float64(max(size.Y, 1))

	eye := mgl64.Vec3{0, 0, extent[2] + clearance}
	var height float64 // half the image's height, at distance 1 if in perspective
	if c.Orthographic {
		height = max(extent[0]/aspect, extent[1], radius/1024) / frameFraction
	} else {
		height = c.tanHalfFieldOfView()
		for k, tangent := range [2]float64{height * aspect * frameFraction, height * frameFraction} {
			_, z := findWedgeApex(&points, k, tangent)
			eye[2] = max(eye[2], z)
		}
		for k := range 2 {
			eye[k], _ = findWedgeApex(&points, k, findWedgeTangent(&points, k, eye[2]))
		}
	}

	v := mgl64.Ident4()
	for k, axis := range axes {
		v.SetRow(k, axis.Vec4(-exact.Dot(axis, center)-eye[k]))
	}
	depthMargin := float64(clearance/4) + float64(eye[2]*0x1p-16)
	near, far := eye[2]-extent[2]-depthMargin, eye[2]+extent[2]+depthMargin
	near = max(near, clearance/4)
	p := mgl64.Mat4{0: 1 / (height * aspect), 5: 1 / height}
	if c.Orthographic {
		p[10], p[14], p[15] = 2/(near-far), (near+far)/(near-far), 1
	} else {
		p[10], p[11], p[14] = (near+far)/(near-far), -1, 2*near*far/(near-far)
	}
	return exact.NarrowMat(&v), exact.NarrowMat(&p)
}

// computeAxes returns the unit vectors that point right, up and toward the eye.
func (c Camera) computeAxes() [3]mgl64.Vec3 {
	// perpendicular returns the unit vector perpendicular to a and b, or to a and fallback
	// if b is parallel to a.
	perpendicular := func(a, b, fallback mgl64.Vec3) mgl64.Vec3 {
		if n := exact.Cross(b, a); exact.Dot(n, n) > 1e-12 {
			return exact.Normalize(n)
		}
		return exact.Normalize(exact.Cross(fallback, a))
	}
	up := exact.Normalize(exact.WidenVec(c.Up))
	if up == (mgl64.Vec3{}) {
		up = mgl64.Vec3{0, 1, 0}
	}
	lateral := perpendicular(up, mgl64.Vec3{0, 0, -1}, mgl64.Vec3{0, up[2], 0})
	front := exact.Cross(lateral, up)
	back := exact.Normalize(exact.WidenVec(c.From))
	if back == (mgl64.Vec3{}) {
		back = exact.Normalize(front.Add(exact.ScaleVec(lateral, 0.6)).Add(exact.ScaleVec(up, 0.45)))
	}
	right := perpendicular(back, up, exact.ScaleVec(front, -exact.Dot(back, up)))
	return [3]mgl64.Vec3{right, exact.Cross(back, right), back}
}

// tanHalfFieldOfView returns the tangent of half the field of view.
func (c Camera) tanHalfFieldOfView() float64 {
	angle := float64(c.FieldOfView)
	if !(angle >= 0.001 && angle <= 3) {
		angle = math.Pi / 6
	}
	sin, cos := exact.Sincos(float64(angle / 2))
	return sin / cos
}

// computeFramedBox returns the center and half the size of the box to frame for b. It
// exceeds b by the error of rounding the matrices to float32.
func computeFramedBox(b Box) (center, half mgl64.Vec3) {
	if b.Empty() {
		b = Box{}
	}
	lo, hi := exact.WidenVec(b.Min), exact.WidenVec(b.Max)
	center, half = exact.ScaleVec(hi.Add(lo), 0.5), exact.ScaleVec(hi.Sub(lo), 0.5)
	pad := float64(math.Sqrt(exact.Dot(center, center)) * 0x1p-21)
	if max(half[0], half[1], half[2]) <= math.SmallestNonzeroFloat32 {
		pad = max(1, float64(pad*1024))
	}
	return center, half.Add(mgl64.Vec3{pad, pad, pad})
}

// findWedgeApex returns the apex of the tightest wedge that contains points and opens
// toward -z. Its faces move by tangent along axis k for each unit of z.
func findWedgeApex(points *[8]mgl64.Vec3, k int, tangent float64) (offset, z float64) {
	hi, lo := math.Inf(-1), math.Inf(1)
	for _, p := range points {
		d := float64(tangent * p[2])
		hi, lo = max(hi, p[k]+d), min(lo, p[k]-d)
	}
	return float64((hi + lo) / 2), (hi - lo) / (2 * tangent)
}

// findWedgeTangent returns the tangent of the narrowest such wedge whose apex is at z.
func findWedgeTangent(points *[8]mgl64.Vec3, k int, z float64) (tangent float64) {
	for _, p := range points {
		for _, q := range points {
			tangent = max(tangent, (p[k]-q[k])/((z-p[2])+(z-q[2])))
		}
	}
	return tangent
}

// A Pinhole is a calibrated camera, in OpenCV's conventions: x points right, y down and z
// forward, and the center of the top left pixel is (0, 0). A point that OpenCV projects to
// (u, v) is drawn at (u+0.5, v+0.5) from the corner of the viewport, so whole coordinates
// name the same pixel in both. There is no lens distortion.
type Pinhole struct {
	// FX, FY, CX, CY and Skew are the intrinsics, in pixels: the camera matrix has the rows
	// (FX, Skew, CX), (0, FY, CY) and (0, 0, 1). FX and FY must be positive.
	FX, FY, CX, CY, Skew float32
	// Extrinsics transforms world space to camera space, as OpenCV's [R|t] does. It is the
	// inverse of the camera's pose. Zero means the identity. A Mat4 is column-major, so copy
	// OpenCV's rows with mgl32.Mat4FromRows.
	Extrinsics mgl32.Mat4
	// Near and Far are the least and the greatest z that is drawn. A Near of zero means 0.001.
	// A Far of zero or +Inf means no limit. If Far is about ten million times Near or more,
	// a float32 matrix cannot represent it, and there is no limit either.
	Near, Far float32
}

const defaultPinholeNear = 0.001

// Matrices returns a Scene's View and Projection, for an image or a Viewport of the size
// that the camera was calibrated for.
func (c Pinhole) Matrices(size image.Point) (view, projection mgl32.Mat4, err error) {
	c.Near, c.Far = cmp.Or(c.Near, defaultPinholeNear), cmp.Or(c.Far, float32(math.Inf(1)))
	if err := c.validate(size); err != nil {
		return view, projection, fmt.Errorf("raster: %w", err)
	}
	toCamera := geometry.WidenOrIdentity(&c.Extrinsics)
	toEye := exact.MulMat(&mgl64.Mat4{0: 1, 5: -1, 10: -1, 15: 1}, &toCamera)

	width, height := float64(size.X), float64(size.Y)
	p := mgl64.Mat4{
		0: 2 * float64(c.FX) / width, 4: -2 * float64(c.Skew) / width, 8: 1 - (float64(c.CX)+0.5)*2/width,
		5: 2 * float64(c.FY) / height, 9: (float64(c.CY)+0.5)*2/height - 1, 11: -1,
	}
	// The ratio of Far to Near is rounded in p[10]. Round it up, and keep Far exact: an error
	// in Near is far smaller in world units.
	near, far := float64(c.Near), float64(c.Far)
	p[10], p[14] = -1, -2*near
	if excess := float64(math.Floor(2*near/(far-near)*0x1p23) * 0x1p-23); excess > 0 {
		p[10] = float64(float32(-1 - excess))
		p[14] = (p[10] + 1) * far
	}
	if projection = exact.NarrowMat(&p); !exact.IsFinite(projection[:]...) {
		return view, mgl32.Mat4{}, fmt.Errorf("raster: invalid Pinhole %+v: its projection matrix overflows float32", c)
	}
	return exact.NarrowMat(&toEye), projection, nil
}

// validate checks c, whose defaults have been applied.
func (c *Pinhole) validate(size image.Point) error {
	for _, field := range [...]struct {
		name           string
		value          float32
		mustBePositive bool
	}{{"FX", c.FX, true}, {"FY", c.FY, true}, {"CX", c.CX, false}, {"CY", c.CY, false}, {"Skew", c.Skew, false}, {"Near", c.Near, true}} {
		if !exact.IsFinite(field.value) {
			return fmt.Errorf("invalid Pinhole.%s %v: must be finite", field.name, field.value)
		}
		if field.mustBePositive && field.value <= 0 {
			return fmt.Errorf("invalid Pinhole.%s %v: must be > 0", field.name, field.value)
		}
	}
	toCamera := geometry.WidenOrIdentity(&c.Extrinsics)
	x, y, z := toCamera.Row(0).Vec3(), toCamera.Row(1).Vec3(), toCamera.Row(2).Vec3()
	// The rows of a singular matrix are dependent only to within their float32 rounding.
	const minVolume = 1e-6
	volume := exact.Dot(exact.Cross(exact.Normalize(x), exact.Normalize(y)), exact.Normalize(z))
	switch elements := [16]float32(c.Extrinsics); {
	case size.X < 1 || size.Y < 1:
		return fmt.Errorf("invalid image size %v: width and height must be >= 1", size)
	case !(c.Far > c.Near):
		return fmt.Errorf("invalid Pinhole.Far %v: must be 0, or greater than Near %v", c.Far, c.Near)
	case !exact.IsFinite(elements[:]...):
		return fmt.Errorf("invalid Pinhole.Extrinsics matrix %v: must be finite", elements)
	case math.Abs(volume) < minVolume:
		return fmt.Errorf("invalid Pinhole.Extrinsics matrix %v: it is singular", elements)
	case toCamera.Row(3).Vec3() != (mgl64.Vec3{}) || math.Abs(toCamera[15]-1) > 1e-5:
		return fmt.Errorf("invalid Pinhole.Extrinsics matrix %v: its last row must be (0, 0, 0, 1), and a Mat4 is column-major", elements)
	}
	return nil
}
