package framing

import (
	"cmp"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
)

// maxDepthRatio limits the ratio of the far plane's distance to the near plane's. Occlusion
// needs depths that are roughly linear.
const maxDepthRatio = 16

// cameraMatrices are a View and a Projection of a raster.Scene.
type cameraMatrices struct{ view, projection mgl64.Mat4 }

// IsSupportedProjection reports whether p is a perspective or orthographic projection along
// the z axis of eye space, in either direction.
func IsSupportedProjection(p *mgl32.Mat4) bool {
	return p[2] == 0 && p[6] == 0 && p[3] == 0 && p[7] == 0 && p[0] != 0 && p[5] != 0 &&
		(p[11] != 0 && p[15] == 0 || p[11] == 0 && p[15] > 0)
}

// NewView returns the view that has the matrices of a raster.Scene. view must be affine, and
// projection must satisfy IsSupportedProjection.
func (e *Extent) NewView(view, projection mgl32.Mat4, size image.Point) View {
	imageMatrices := &cameraMatrices{cmp.Or(exact.WidenMat(&view), mgl64.Ident4()), exact.WidenMat(&projection)}
	// Mirroring an axis in both matrices leaves their product unchanged.
	p := &imageMatrices.projection
	mirror := mgl64.Scale3D(math.Copysign(1, p[0]), math.Copysign(1, p[5]), math.Copysign(1, -cmp.Or(p[11], p[10])))
	v := View{ToEye: exact.MulMat(&mirror, &imageMatrices.view), Projection: exact.MulMat(p, &mirror), Size: size, imageMatrices: imageMatrices}

	inEye := e.bounds.transform(&v.ToEye)
	if !inEye.isEmpty() {
		axis := v.ToEye.Row(0).Vec3()
		span := float64(e.bounds.extent() * math.Sqrt(exact.Dot(axis, axis)))
		distance := max(-(inEye.min[2]+inEye.max[2])/2, span/maxDepthRatio)
		w := float64(-v.Projection[11]*distance) + v.Projection[15]
		half := mgl64.Vec2{min(1, span/2*v.Projection[0]/w), min(1, span/2*v.Projection[5]/w)}
		if exact.IsFinite(half[:]...) {
			v.spanRect = ndcRect{half.Mul(-1), half}
		}
	}
	return e.Refit(v)
}

// Orbit returns v with its eye rotated about center: by yaw toward the right, around
// the up axis, and by pitch toward the top of the image. The image is then scaled by zoom about
// its center, and translated by pan, in pixels.
func (e *Extent) Orbit(v View, center mgl64.Vec3, yaw, pitch, zoom float64, pan mgl64.Vec2) View {
	eye := v.EyeBasis()
	aboutRight := Basis{eye[2], exact.Cross(eye[1], eye[2]), eye[1]}.rotateAround(center, pitch)
	rotation := exact.MulMat(&aboutRight, new(e.Upright.rotateAround(center, -yaw)))
	toImage := mgl64.Scale3D(zoom, zoom, 1)
	v.spanRect = v.spanRect.transform(&toImage)
	toImage[12], toImage[13] = 2*pan[0]/float64(v.Size.X), -2*pan[1]/float64(v.Size.Y)

	v.ToEye, v.Projection = exact.MulMat(&v.ToEye, &rotation), exact.MulMat(&toImage, &v.Projection)
	if v.imageMatrices != nil {
		v.imageMatrices = &cameraMatrices{exact.MulMat(&v.imageMatrices.view, &rotation), exact.MulMat(&toImage, &v.imageMatrices.projection)}
	}
	return e.Refit(v)
}

// Refit returns v with the depth range and the model's pixels that the bounds of e have in it.
func (e *Extent) Refit(v View) View {
	v.DepthRange, v.modelRect = 1, emptyRect
	inEye, p := e.bounds.transform(&v.ToEye), &v.Projection
	margin := float64(inEye.extent()/16) + float64(math.Abs(inEye.min[2])*0x1p-16)
	near, far, isPerspective := -inEye.max[2]-margin, -inEye.min[2]+margin, p[11] != 0
	if !(near < far) || isPerspective && far <= 0 {
		return v // The model is empty, or behind the eye.
	}
	isTooNear := isPerspective && near < far/maxDepthRatio
	if isTooNear || e.exceedsBounds {
		v.DepthRange = ExtendedDepth
	}
	if isPerspective {
		near = max(near, far/maxDepthRatio)
		p[10], p[14] = -p[11]*(near+far)/(near-far), -2*p[11]*near*far/(near-far)
	} else {
		p[10], p[14] = 2*p[15]/(near-far), p[15]*(near+far)/(near-far)
	}

	if v.modelRect = fullRect; !isTooNear {
		toClip, r := exact.MulMat(p, &v.ToEye), emptyRect
		for k := range 8 {
			clip := exact.MulVec(&toClip, e.bounds.selectCorner(k).Vec4(1))
			corner := mgl64.Vec2{min(max(clip[0]/clip[3], -1), 1), min(max(clip[1]/clip[3], -1), 1)}
			r = r.unite(ndcRect{corner, corner})
		}
		v.modelRect = r
	}
	return v
}
