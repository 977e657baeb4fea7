package rastertest

import (
	"image"
	"image/draw"
	"testing"

	"github.com/raster/raster"
)

// MustDraw is MustDrawWith for raster.Auto.
func MustDraw(t testing.TB, dst draw.Image, s *raster.Scene) raster.Stats {
	t.Helper()
	return MustDrawWith(t, raster.Auto, dst, s)
}

// MustDrawWith draws s with r, and fails the test on an error.
func MustDrawWith(t testing.TB, r raster.Rasterizer, dst draw.Image, s *raster.Scene) raster.Stats {
	t.Helper()
	stats, err := r.Draw(t.Context(), dst, s)
	if err != nil {
		t.Fatal(err)
	}
	return stats
}

// DrawInBands draws s into m in bands of the given height.
func DrawInBands(t testing.TB, m draw.Image, s *raster.Scene, height int) {
	t.Helper()
	r, scene := m.Bounds(), *s
	if scene.Viewport == (image.Rectangle{}) {
		scene.Viewport = r
	}
	for y := r.Min.Y; y < r.Max.Y; y += height {
		MustDraw(t, SubImage(m, image.Rect(r.Min.X, y, r.Max.X, y+height)), &scene)
	}
}

// MustFill calls raster.Fill, and fails the test on an error.
func MustFill(t testing.TB, dst draw.Image, triangles ...raster.Triangle) {
	t.Helper()
	if err := raster.Fill(dst, triangles...); err != nil {
		t.Fatal(err)
	}
}
