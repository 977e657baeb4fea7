package rastertest

import (
	"bytes"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/raster/raster"
)

func computeColorDistance(a, b color.RGBA) int {
	d := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
	return max(d(a.R, b.R), d(a.G, b.G), d(a.B, b.B), d(a.A, b.A))
}

// CountDifferences counts the pixels in which a channel differs by more than tolerance.
func CountDifferences(a, b *image.RGBA, tolerance int) (n int, first image.Point) {
	if bytes.Equal(a.Pix, b.Pix) {
		return 0, first
	}
	ForEachPixel(a.Rect, func(x, y int) {
		if computeColorDistance(a.RGBAAt(x, y), b.RGBAAt(x, y)) > tolerance {
			if n++; n == 1 {
				first = image.Pt(x, y)
			}
		}
	})
	return n, first
}

// AssertEqualImages ends the test unless actual equals expected.
func AssertEqualImages(t testing.TB, label string, actual, expected *image.RGBA) {
	t.Helper()
	if actual.Rect.Size() != expected.Rect.Size() {
		t.Fatalf("%s: the size is %v, expected %v", label, actual.Rect.Size(), expected.Rect.Size())
	}
	if n, p := CountDifferences(actual, expected, 0); n > 0 {
		t.Fatalf("%s: %d pixels differ; at %v actual %v, expected %v", label, n, p, actual.At(p.X, p.Y), expected.At(p.X, p.Y))
	}
}

// AssertEqualSlices ends the test unless actual equals expected.
func AssertEqualSlices[T comparable](t testing.TB, label string, actual, expected []T) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("%s: the length is %d, expected %d", label, len(actual), len(expected))
	}
	for i := range actual {
		if actual[i] != expected[i] {
			t.Fatalf("%s: element %d is %v, expected %v", label, i, actual[i], expected[i])
		}
	}
}

// AssertEqualPicks ends the test unless actual equals expected at every pixel of r.
func AssertEqualPicks(t testing.TB, label string, r image.Rectangle, actual, expected *raster.Picks) {
	t.Helper()
	ForEachPixel(r, func(x, y int) {
		object, primitive, _ := actual.At(x, y)
		if expectedObject, expectedPrimitive, _ := expected.At(x, y); object != expectedObject || primitive != expectedPrimitive {
			t.Fatalf("%s: the pick at (%d,%d) is object %d, primitive %d, expected %d and %d", label, x, y, object, primitive, expectedObject, expectedPrimitive)
		}
	})
}

// AssertAllPixels ends the test unless every pixel of m is c.
func AssertAllPixels(t testing.TB, m *image.RGBA, c color.RGBA) {
	t.Helper()
	AssertEqualImages(t, "image", m, NewImageIn(m.Rect, c))
}

// AssertPixel checks that each channel of a pixel is within tolerance of expected.
func AssertPixel(t testing.TB, m *image.RGBA, x, y int, expected color.RGBA, tolerance int) {
	if actual := m.RGBAAt(x, y); computeColorDistance(actual, expected) > tolerance {
		t.Helper() // It is too slow to call for every pixel.
		t.Errorf("pixel (%d,%d) is %v, expected %v", x, y, actual, expected)
	}
}

// AssertErrorContains checks that err is not nil, and that its message contains expected.
func AssertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("error = %v, expected one that contains %q", err, expected)
	}
}
