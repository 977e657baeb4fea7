package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// goPhong is the Phong lighting of the lit scenes as a user of the library would write
// it: a batch shader in scalar Go.
type goPhong struct{ base, eye mgl32.Vec3 }

func (*goPhong) Inputs() raster.Inputs { return raster.InputNormal | raster.InputPosition }

func (*goPhong) Opaque() bool { return true }

func (s *goPhong) Shade(f *raster.Fragments) {
	n := f.Len // slices of one known length need no bounds checks
	nx, ny, nz := f.Normal[0][:n], f.Normal[1][:n], f.Normal[2][:n]
	px, py, pz := f.Position[0][:n], f.Position[1][:n], f.Position[2][:n]
	r, g, b, a := f.Color[0][:n], f.Color[1][:n], f.Color[2][:n], f.Color[3][:n]
	lx, ly, lz := lightDirection.Elem()
	for i := range n {
		intensity, highlight := float32(ambient), float32(0)
		if nl := nx[i]*lx + ny[i]*ly + nz[i]*lz; nl > 0 {
			intensity += diffuse * nl
			vx, vy, vz := s.eye[0]-px[i], s.eye[1]-py[i], s.eye[2]-pz[i]
			d := float32(math.Sqrt(float64(vx*vx + vy*vy + vz*vz)))
			hx, hy, hz := vx+d*lx, vy+d*ly, vz+d*lz
			if nh := nx[i]*hx + ny[i]*hy + nz[i]*hz; nh > 0 {
				// The square of n·h needs no square root. Below 1/4 its 16th power is
				// negligible, and can underflow to denormal numbers, which are slow.
				if p := nh * nh / (hx*hx + hy*hy + hz*hz); p > 0.25 {
					p *= p
					p *= p
					p *= p
					highlight = specular * p * p
				}
			}
		}
		r[i], g[i], b[i], a[i] = s.base[0]*intensity+highlight, s.base[1]*intensity+highlight, s.base[2]*intensity+highlight, 1
	}
}
