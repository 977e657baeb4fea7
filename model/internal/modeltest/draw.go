package modeltest

import (
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
)

// The eye's z for a view of each side of the unit square.
const (
	Front = 100
	Back  = -100
)

// DrawUnitSquare draws the region from (0,0) to (1,1) of a model, orthographically and
// under a headlight, into a square image.
func DrawUnitSquare(t testing.TB, m *model.Model, size int, eyeZ float32) *image.RGBA {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	_, err := raster.Draw(t.Context(), img, &raster.Scene{
		Objects:    m.Objects,
		View:       mgl32.LookAt(0.5, 0.5, eyeZ, 0.5, 0.5, 0, 0, 1, 0),
		Projection: mgl32.Ortho(-0.5, 0.5, -0.5, 0.5, 90, 110),
	})
	RequireNoError(t, err)
	return img
}

// AssertUniformColor checks that a model covers the unit square with one color.
func AssertUniformColor(t testing.TB, label string, m *model.Model, eyeZ float32, expected color.RGBA) {
	t.Helper()
	AssertEqual(t, label, CountColors(DrawUnitSquare(t, m, 16, eyeZ)), map[color.RGBA]int{expected: 16 * 16})
}
