package preview_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// newLensModel returns a solid transmissive sphere of the given color. If hasTarget is true,
// a small red sphere is behind its center.
func newLensModel(tint shade.Vec3, hasTarget bool) *model.Model {
	sphere, one := shapes.NewSphere(32, 16), shade.F(1)
	lens := pbr.Material{Color: tint.Vec4(one), Roughness: shade.F(0), Transmission: one, Volume: &pbr.Volume{Thickness: shade.F(2)}}
	m := &model.Model{Objects: []raster.Object{{Mesh: sphere, Shader: lens.Shader(nil)}}}
	if hasTarget {
		transform := mgl32.Mat4{0: 0.2, 5: 0.2, 10: 0.2, 14: -1.5, 15: 1}
		m.Objects = append(m.Objects, raster.Object{Mesh: sphere, Model: transform, Shader: raster.Solid(color.RGBA{255, 0, 0, 255})})
	}
	return m
}

func drawLens(t *testing.T, m *model.Model, background color.Color) *image.RGBA {
	t.Helper()
	img, err := preview.Image(t.Context(), m, preview.Options{Size: image.Pt(64, 64), Side: preview.Front, Orthographic: true, NoShadow: true, Background: background})
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestClearLensPreservesTheBackgroundColor(t *testing.T) {
	m := newLensModel(shade.RGB(1, 1, 1), false)
	for _, background := range []color.RGBA{{255, 255, 255, 255}, {230, 120, 90, 255}} {
		actual := drawLens(t, m, background).RGBAAt(32, 36)
		for k, expected := range [...]uint8{background.R, background.G, background.B} {
			if channel := [...]uint8{actual.R, actual.G, actual.B}[k]; max(channel, expected)-min(channel, expected) > 12 {
				t.Errorf("actual color %v, expected about %v", actual, background)
			}
		}
	}
	if actual := drawLens(t, m, color.Transparent).RGBAAt(32, 36); actual.A > 100 {
		t.Errorf("actual color %v on a transparent background, expected a low alpha", actual)
	}
}

func TestTintedLensIsSaturatedOnATransparentBackground(t *testing.T) {
	actual := drawLens(t, newLensModel(shade.RGB(1, 0.2, 0), false), color.Transparent).RGBAAt(32, 36)
	if actual.A == 255 || actual.R < 200 || actual.G > 140 || actual.B > 70 {
		t.Errorf("actual color %v, expected a translucent, saturated orange", actual)
	}
}

func TestLensMagnifies(t *testing.T) {
	countRedPixels := func(m *model.Model) (count int) {
		img := drawLens(t, m, color.Transparent)
		for i := 0; i < len(img.Pix); i += 4 {
			if img.Pix[i] > 200 && img.Pix[i+1] < 100 {
				count++
			}
		}
		return count
	}
	m := newLensModel(shade.RGB(1, 1, 1), true)
	magnified := countRedPixels(m)
	m.Objects[0].Shader = pbr.Material{Color: shade.F(1).Vec4(), Roughness: shade.F(0), Transmission: shade.F(1)}.Shader(nil)
	if original := countRedPixels(m); original < 50 || magnified < 3*original {
		t.Errorf("the target covers %d pixels behind a thin shell and %d behind a solid, expected at least 3 times as many", original, magnified)
	}
}

func TestTransmissionIsIdenticalInBandsAndTurntables(t *testing.T) {
	m, options := newLensModel(shade.RGB(0.2, 0.5, 1), true), preview.Options{Size: image.Pt(48, 48)}
	stage, err := preview.NewStage(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	expected, actual := image.NewRGBA(stage.Bounds()), image.NewRGBA(stage.Bounds())
	if err := stage.Draw(t.Context(), expected); err != nil {
		t.Fatal(err)
	}
	for y := 0; y < 48; y += 5 {
		if err := stage.Draw(t.Context(), actual.SubImage(image.Rect(0, y, 48, y+5)).(*image.RGBA)); err != nil {
			t.Fatal(err)
		}
	}
	rastertest.AssertEqualImages(t, "in bands", actual, expected)

	// In the first frame, the lens filters the red target to a dark color, which no blending gives.
	options.Side, options.Orthographic = preview.Front, true
	animation, err := preview.Turntable(t.Context(), newLensModel(shade.RGB(0, 0.5, 1), true), options, 4)
	if err != nil {
		t.Fatal(err)
	}
	if r, g, b, _ := animation.Image[0].At(24, 25).RGBA(); max(r, g, b)>>8 > 90 {
		t.Errorf("actual color (%d, %d, %d) in the first frame, expected nearly black", r>>8, g>>8, b>>8)
	}
}

func TestBytesIncludesTheBackdrop(t *testing.T) {
	options, m := preview.Options{Size: image.Pt(1000, 1000)}, newLensModel(shade.RGB(1, 1, 1), false)
	refractive := options.Bytes(m)
	m.Objects[0].Shader = pbr.Material{Color: shade.F(0.5).Vec4()}.Shader(nil)
	if actual, expected := refractive-options.Bytes(m), new(pbr.Backdrop).Bytes(options.Size); actual < expected {
		t.Errorf("transmission adds %d bytes, expected at least %d", actual, expected)
	}
}
