package quantize

import (
	"context"
	"errors"
	"image"
	"image/color"
	"testing"
)

var white = color.RGBA{255, 255, 255, 255}

func newImage(colorAt func(x, y uint8) color.RGBA) *image.RGBA {
	m := image.NewRGBA(image.Rect(0, 0, 128, 128))
	for i := range 128 * 128 {
		m.SetRGBA(i%128, i/128, colorAt(uint8(i%128), uint8(i/128)))
	}
	return m
}

func buildPalette(t *testing.T, m *image.RGBA) *Palette {
	t.Helper()
	var h Histogram
	h.Add(m)
	p, err := h.BuildPalette(t.Context(), white)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func convertImage(t *testing.T, p *Palette, m *image.RGBA) *image.Paletted {
	t.Helper()
	result, err := p.Convert(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestCancellation(t *testing.T) {
	m := newImage(func(x, y uint8) color.RGBA { return color.RGBA{x, y, 0, 255} })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var h Histogram
	h.Add(m)
	_, buildError := h.BuildPalette(ctx, white)
	_, convertError := buildPalette(t, m).Convert(ctx, m)
	if !errors.Is(buildError, context.Canceled) || !errors.Is(convertError, context.Canceled) {
		t.Errorf("BuildPalette returned %v and Convert %v, expected context.Canceled", buildError, convertError)
	}
}

func TestFewColorsAreExact(t *testing.T) {
	for _, m := range []*image.RGBA{
		newImage(func(_, _ uint8) color.RGBA { return white }),
		newImage(func(x, y uint8) color.RGBA { return color.RGBA{x + y, x + y, 7, 255} }),
	} {
		actual := convertImage(t, buildPalette(t, m), m)
		for i := range actual.Pix {
			if x, y := i%128, i/128; actual.At(x, y) != m.At(x, y) {
				t.Fatalf("expected color %v, actual %v", m.At(x, y), actual.At(x, y))
			}
		}
	}
}

func TestManyColors(t *testing.T) {
	m := newImage(func(x, y uint8) color.RGBA { return color.RGBA{2 * x, 2 * y, 90, 255} })
	p := buildPalette(t, m)
	before := convertImage(t, p, m)
	if len(p.Colors) != 256 || p.Colors[0] != white {
		t.Errorf("%d colors, of which the first is %v, expected 256 and white", len(p.Colors), p.Colors[0])
	}
	// Away from the extremes, the dither preserves the mean of each 4×4 tile.
	for y := 8; y < 120; y += 4 {
		for x := 8; x < 120; x += 4 {
			errorSum := 0
			for i := range 16 {
				errorSum += int(before.At(x+i%4, y+i/4).(color.RGBA).R) - int(m.RGBAAt(x+i%4, y+i/4).R)
			}
			if max(errorSum, -errorSum) > 16*3 {
				t.Fatalf("at (%d, %d), the error in red is %d/16, expected at most 3", x, y, errorSum)
			}
		}
	}
	m.SetRGBA(0, 0, white)
	for i, index := range convertImage(t, p, m).Pix {
		if changed := index != before.Pix[i]; changed != (i == 0) {
			t.Fatalf("after a change to the first pixel, pixel %d has changed: %v, expected %v", i, changed, !changed)
		}
	}
}
