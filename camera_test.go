package raster_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
)

import . "github.com/raster/raster/internal/rastertest"

// computeFittedExtent returns the range of b's corners in normalized device
// coordinates under c.
func computeFittedExtent(c raster.Camera, b raster.Box, size image.Point) (lo, hi mgl64.Vec3) {
	view, projection := c.Fit(b, size)
	m := exact.WidenMat(&projection).Mul4(exact.WidenMat(&view))
	lo, hi = mgl64.Vec3{9, 9, 9}, mgl64.Vec3{-9, -9, -9}
	for i := range 8 {
		ends := [2]mgl32.Vec3{b.Min, b.Max}
		p := mgl64.TransformCoordinate(exact.WidenVec(mgl32.Vec3{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]}), m)
		for k := range p {
			lo[k], hi[k] = min(lo[k], p[k]), max(hi[k], p[k])
		}
	}
	return lo, hi
}

func newTestCameras() (cameras []raster.Camera) {
	nan := float32(math.NaN())
	for _, from := range []mgl32.Vec3{{}, {0, 1, 0}, {0, -1e-30, 0}, {0, 0, 1}, {0, 0, -1}, {1e-7, 1, 0}, {-3e30, 1e30, 2e30}, {nan, 0, 0}} {
		for _, up := range []mgl32.Vec3{{}, {0, 0, 1}, {0, 0, -2}, {1, 1, 0}} {
			cameras = append(cameras,
				raster.Camera{From: from, Up: up},
				raster.Camera{From: from, Up: up, FieldOfView: 0.01},
				raster.Camera{From: from, Up: up, FieldOfView: nan},
				raster.Camera{From: from, Up: up, Orthographic: true})
		}
	}
	return cameras
}

func TestCameraFitsTightly(t *testing.T) {
	for _, c := range newTestCameras() {
		for _, scale := range []float32{1e-36, 1e-7, 1, 1e12, 5e37} {
			for _, size := range []image.Point{{512, 512}, {1920, 1080}, {100, 700}} {
				b := raster.Box{Min: mgl32.Vec3{1, -2, 3}.Mul(scale), Max: mgl32.Vec3{4, 0, 5.5}.Mul(scale)}
				lo, hi := computeFittedExtent(c, b, size)
				extent := max(hi[0], hi[1])
				if !(extent > 0.9 && extent < 0.96 && lo.Add(hi).Vec2().Len() < 1e-3 && lo[2] > -1 && hi[2] < 1 && hi[2]-lo[2] > 1) {
					t.Fatalf("%+v, scale %g, size %v: the box spans %v to %v, expected it centered and over 0.9 to 0.96 of the image", c, scale, size, lo, hi)
				}
			}
		}
	}
}

func TestCameraFitsDegenerateBoxes(t *testing.T) {
	const huge = math.MaxFloat32
	for name, b := range map[string]raster.Box{
		"empty":       {},
		"origin":      newPositionMesh(mgl32.Vec3{}).Bounds(),
		"point":       {Min: mgl32.Vec3{5, 1e9, 5}, Max: mgl32.Vec3{5, 1e9, 5}},
		"line":        {Max: mgl32.Vec3{0, 1, 0}},
		"flat":        {Max: mgl32.Vec3{1, 1, 0}},
		"far away":    {Min: mgl32.Vec3{4e6, 4e6, 0}, Max: mgl32.Vec3{4e6 + 1, 4e6 + 1, 1}},
		"all numbers": {Min: mgl32.Vec3{-huge, -huge, -huge}, Max: mgl32.Vec3{huge, huge, huge}},
	} {
		for _, c := range append(newTestCameras(), raster.Camera{FieldOfView: 3}) {
			lo, hi := computeFittedExtent(c, b, image.Point{})
			if !(min(lo[0], lo[1], lo[2]) > -1 && max(hi[0], hi[1], hi[2]) < 1) {
				t.Fatalf("%s, %+v: the box spans %v to %v, expected it within -1 to 1", name, c, lo, hi)
			}
		}
	}
}

func TestCameraOrientation(t *testing.T) {
	x, y, z := mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}
	for _, c := range []struct {
		camera    raster.Camera
		right, up mgl32.Vec3
		cosine    float32
	}{
		{raster.Camera{}, x, y, 0.8},
		{raster.Camera{Up: z}, x, z, 0.8},
		{raster.Camera{From: z}, x, y, 1},
		{raster.Camera{From: x}, z.Mul(-1), y, 1},
		{raster.Camera{From: y}, x, z.Mul(-1), 1},
		{raster.Camera{From: y.Mul(-1)}, x, z, 1},
		{raster.Camera{From: z, Up: z}, x, y, 1},
	} {
		view, _ := c.camera.Fit(raster.Box{}, image.Pt(1, 1))
		if view.Row(0).Vec3().Dot(c.right) < c.cosine || view.Row(1).Vec3().Dot(c.up) < c.cosine || math.Abs(float64(view.Det()-1)) > 1e-6 {
			t.Errorf("%+v: expected %v to the right and %v up; the view is\n%v", c.camera, c.right, c.up, view)
		}
	}
}

func TestCameraDigest(t *testing.T) {
	h := sha256.New()
	for _, c := range newTestCameras() {
		view, projection := c.Fit(raster.Box{Min: mgl32.Vec3{0.1, -0.7, 3}, Max: mgl32.Vec3{1.3, 0.2, 3.9}}, image.Pt(640, 481))
		if err := binary.Write(h, binary.LittleEndian, []mgl32.Mat4{view, projection}); err != nil {
			t.Fatal(err)
		}
	}
	if actual, expected := fmt.Sprintf("%.8x", h.Sum(nil)), "7d6abfae0b36b891"; actual != expected {
		t.Errorf("digest %s, expected %s", actual, expected)
	}
}

func TestProjector(t *testing.T) {
	eye, point, r := mgl32.Vec3{1, 2, 5}, mgl32.Vec3{0.3, -0.2, 0}, image.Rect(10, 20, 210, 120)
	view := mgl32.LookAtV(eye, mgl32.Vec3{}, mgl32.Vec3{0, 1, 0})
	for expected, projection := range map[float32]mgl32.Mat4{
		eye.Sub(point).Len():                mgl32.Perspective(0.7, 2, 1, 20),
		eye.Sub(point).Dot(eye.Normalize()): mgl32.Ortho(-2, 2, -1, 1, 1, 20),
	} {
		s := &raster.Scene{View: view, Projection: projection, Objects: []raster.Object{{Mesh: NewMesh(NewRectangle(-1, -1, 1, 1, 0, Red)...)}}}
		depth, p := Must(raster.NewDepthBuffer(r)), Must(s.Projector(r))
		Must(depth.Draw(t.Context(), s))
		projected := p.Project(point)
		x, y := int(projected[0]), int(projected[1])
		seen := p.Unproject(mgl32.Vec3{float32(x) + 0.5, float32(y) + 0.5, depth.At(x, y)})
		if seen.Sub(point).Len() > 0.04 || math.Abs(float64(seen[2])) > 1e-3 || math.Abs(float64(p.Distance(projected)-expected)) > 1e-4 {
			t.Errorf("%v was unprojected to %v, at distance %v, expected %v", point, seen, p.Distance(projected), expected)
		}
		if actual := p.Distance(mgl32.Vec3{0, 0, Inf}); actual != Inf {
			t.Errorf("Distance of depth +Inf = %v, expected +Inf", actual)
		}
	}
}
