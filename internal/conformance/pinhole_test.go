package conformance

import (
	"image"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

func TestPinholeDrawsPointsAtOpenCVPixels(t *testing.T) {
	rng, r := NewRNG(1), image.Rect(0, 0, 64, 48)
	for range IterationCount(100) {
		pose := mgl32.Translate3D(rng.FloatIn(-3, 3), 1, 2).Mul4(mgl32.HomogRotate3D(rng.FloatIn(0, 6), mgl32.Vec3{0.6, 0, 0.8}))
		c := raster.Pinhole{
			FX: rng.FloatIn(30, 90), FY: rng.FloatIn(30, 90), CX: rng.FloatIn(0, 64), CY: rng.FloatIn(0, 48), Skew: rng.FloatIn(-9, 9),
			Extrinsics: pose.Inv(), Far: float32(rng.IntBelow(2) * 50),
		}
		u, v, z := rng.IntBelow(r.Dx()), rng.IntBelow(r.Dy()), rng.FloatIn(1, 40)
		y := (float32(v) - c.CY) / c.FY
		world := mgl32.TransformCoordinate(mgl32.Vec3{(float32(u) - c.CX - c.Skew*y) / c.FX, y, 1}.Mul(z), pose)

		// A square of a tenth of a pixel covers a sample only if it is centered on it.
		s := NewScene(raster.Object{Width: 0.1, Mesh: &raster.Mesh{Primitive: raster.Points, Vertices: []raster.Vertex{{Position: world}}}})
		var err error
		if s.View, s.Projection, err = c.Matrices(r.Size()); err != nil {
			t.Fatal(err)
		}
		d, plane := Must(raster.NewDepthBuffer(r)), raster.NewPlane(r)
		Must(d.Draw(t.Context(), s))
		if err := d.ReadMetricDepth(plane, s); err != nil || !(mgl32.Abs(plane.At(u, v)/z-1) < 1e-5) {
			t.Fatalf("%+v: pixel (%d,%d) has the metric depth %v, expected %v; error %v", c, u, v, plane.At(u, v), z, err)
		}
	}
}

func TestPinholeClipsAtNearAndFar(t *testing.T) {
	for _, c := range []struct {
		near, far, z float32
		isVisible    bool
	}{
		{0.5, 4, 0.4999, false}, {0.5, 4, 0.5001, true}, {0.5, 4, 3.9999, true}, {0.5, 4, 4.0001, false},
		{0, 900, 899.99, true}, {0, 900, 900.01, false}, {0, 0, 0.0009, false}, {0, 0, 1e9, true}, {0, Inf, 1e9, true}, {0, 0, -1, false},
	} {
		s, m := NewScene(newWall(1e10, -c.z, Red)), NewImage(2, 2, Black)
		var err error
		if s.View, s.Projection, err = (raster.Pinhole{FX: 2, FY: 2, Near: c.near, Far: c.far}).Matrices(m.Rect.Size()); err != nil {
			t.Fatal(err)
		}
		if MustDraw(t, m, s); (m.RGBAAt(1, 1) == Red) != c.isVisible {
			t.Errorf("%+v: the pixel is %v, expected red only if isVisible", c, m.RGBAAt(1, 1))
		}
	}
}

func TestPinholeRejectsInvalidFields(t *testing.T) {
	for expected, c := range map[string]raster.Pinhole{
		"Pinhole.FX 0":    {FY: 1},
		"Pinhole.FY -2":   {FX: 1, FY: -2},
		"Pinhole.CY NaN":  {FX: 1, FY: 1, CY: NaN},
		"Pinhole.Near -1": {FX: 1, FY: 1, Near: -1},
		"Pinhole.Far 1":   {FX: 1, FY: 1, Near: 2, Far: 1},
		"must be finite":  {FX: 1, FY: 1, Extrinsics: mgl32.Translate3D(Inf, 0, 0)},
		"is singular":     {FX: 1, FY: 1, Extrinsics: mgl32.Scale3D(1, 0, 1)},
		"column-major":    {FX: 1, FY: 1, Extrinsics: mgl32.Translate3D(1, 2, 3).Transpose()},
		"overflows":       {FX: 3e38, FY: 1},
	} {
		_, _, err := c.Matrices(image.Pt(1, 1))
		AssertErrorContains(t, err, expected)
	}
	_, _, err := raster.Pinhole{FX: 1, FY: 1}.Matrices(image.Pt(0, 5))
	AssertErrorContains(t, err, "size (0,5)")
}
