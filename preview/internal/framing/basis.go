package framing

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

// A Basis is three orthonormal directions in world space: right, up and toward the viewer.
type Basis [3]mgl64.Vec3

// NewUprightBasis returns the right, up and front of a model, as raster.Camera defines them.
func NewUprightBasis(up mgl32.Vec3) Basis {
	topView, _ := raster.Camera{From: up, Up: up}.Fit(raster.Box{}, image.Point{})
	b := View{ToEye: exact.WidenMat(&topView)}.EyeBasis()
	return Basis{b[0], b[2], exact.ScaleVec(b[1], -1)}
}

// ToWorld returns the direction that has the coordinates v in b.
func (b Basis) ToWorld(v mgl64.Vec3) mgl64.Vec3 {
	return exact.ScaleVec(b[0], v[0]).Add(exact.ScaleVec(b[1], v[1])).Add(exact.ScaleVec(b[2], v[2]))
}

// LocalToWorld returns the transform to world space from the coordinates in b around origin.
func (b Basis) LocalToWorld(origin mgl64.Vec3) mgl64.Mat4 {
	return mgl64.Mat4FromCols(b[0].Vec4(0), b[1].Vec4(0), b[2].Vec4(0), origin.Vec4(1))
}

// WorldToLocal returns the inverse of LocalToWorld.
func (b Basis) WorldToLocal(origin mgl64.Vec3) mgl64.Mat4 {
	m := mgl64.Ident4()
	for k, axis := range b {
		m.SetRow(k, axis.Vec4(-exact.Dot(axis, origin)))
	}
	return m
}

// Measure returns the center of bounds, and its size along each axis of b.
func (b Basis) Measure(bounds raster.Box) (center, size mgl64.Vec3) {
	if bounds.Empty() {
		return center, size
	}
	lo, hi := exact.WidenVec(bounds.Min), exact.WidenVec(bounds.Max)
	for k, axis := range b {
		size[k] = exact.Dot(hi.Sub(lo), mgl64.Vec3{math.Abs(axis[0]), math.Abs(axis[1]), math.Abs(axis[2])})
	}
	return exact.ScaleVec(lo.Add(hi), 0.5), size
}

// rotateAround returns the rotation by angle about the up axis through center, which
// moves the front toward the right.
func (b Basis) rotateAround(center mgl64.Vec3, angle float64) mgl64.Mat4 {
	sin, cos := exact.Sincos(angle)
	rotated := Basis{b.ToWorld(mgl64.Vec3{cos, 0, -sin}), b[1], b.ToWorld(mgl64.Vec3{sin, 0, cos})}
	toLocal, toWorld := b.WorldToLocal(center), rotated.LocalToWorld(center)
	return exact.MulMat(&toWorld, &toLocal)
}
