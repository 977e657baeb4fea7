package preview_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

// colorChart holds the sRGB values of the 24 patches of a photographic color chart.
var colorChart = []color.RGBA{
	{115, 82, 68, 255}, {194, 150, 130, 255}, {98, 122, 157, 255}, {87, 108, 67, 255}, {133, 128, 177, 255}, {103, 189, 170, 255},
	{214, 126, 44, 255}, {80, 91, 166, 255}, {193, 90, 99, 255}, {94, 60, 108, 255}, {157, 188, 64, 255}, {224, 163, 46, 255},
	{56, 61, 150, 255}, {70, 148, 73, 255}, {175, 54, 60, 255}, {231, 199, 31, 255}, {187, 86, 149, 255}, {8, 133, 161, 255},
	chartWhite, {200, 200, 200, 255}, {160, 160, 160, 255}, {122, 122, 122, 255}, {85, 85, 85, 255}, {52, 52, 52, 255},
}

var chartWhite = color.RGBA{243, 243, 242, 255}

func newPBR(c color.Color, metallic, roughness float32) raster.Shader {
	return pbr.Material{Color: pbr.Linear(shade.Color(c)), Metallic: shade.F(metallic), Roughness: shade.F(roughness)}.Shader(nil)
}

// renderSphere returns the opaque pixels of a sphere with shader.
func renderSphere(t *testing.T, shader raster.Shader, o preview.Options) (pixels []color.RGBA) {
	t.Helper()
	o.Size, o.Background, o.NoShadow, o.NoOcclusion = image.Pt(64, 64), color.Transparent, true, true
	img := renderImage(t, newModel(raster.Object{Mesh: shapes.NewSphere(32, 16), Shader: shader}), o)
	for p := range slices.Chunk(img.Pix, 4) {
		if p[3] == 255 {
			pixels = append(pixels, color.RGBA{p[0], p[1], p[2], p[3]})
		}
	}
	return pixels
}

// An hsv is a color's hue in degrees, its saturation from 0 to 1, and its value from 0 to 255.
type hsv struct{ hue, saturation, value float64 }

func computeMeanHSV(pixels ...color.RGBA) hsv {
	var r, g, b float64
	for _, p := range pixels {
		r, g, b = r+float64(p.R), g+float64(p.G), b+float64(p.B)
	}
	peak := max(r, g, b, 1)
	return hsv{math.Atan2(math.Sqrt(3)*(g-b), 2*r-g-b) * 180 / math.Pi, 1 - min(r, g, b)/peak, peak / float64(len(pixels))}
}

// computeFraction returns the fraction of pixels whose green channel is from lo to hi.
func computeFraction(pixels []color.RGBA, lo, hi uint8) float64 {
	matches := slices.DeleteFunc(slices.Clone(pixels), func(p color.RGBA) bool { return p.G < lo || p.G > hi })
	return float64(len(matches)) / float64(len(pixels))
}

func TestMatteSpherePreservesChartColors(t *testing.T) {
	for _, patch := range colorChart {
		expected := computeMeanHSV(patch)
		for name, shader := range map[string]raster.Shader{
			"roughness 1": newPBR(patch, 0, 1), "roughness 0.7": newPBR(patch, 0, 0.7), "Phong": &raster.Phong{Base: raster.Solid(patch)},
		} {
			actual := computeMeanHSV(renderSphere(t, shader, preview.Options{})...)
			minValue := expected.value
			if patch == chartWhite {
				minValue = 210
			}
			if expected.saturation > 0.1 && math.Abs(math.Remainder(actual.hue-expected.hue, 360)) > 3 ||
				math.Abs(actual.saturation-expected.saturation) > 0.07 || actual.value < minValue || actual.value > expected.value+25 {
				t.Errorf("%s, %v: actual mean HSV %.2f, expected %.2f", name, patch, actual, expected)
			}
		}
	}
}

func TestFullySaturatedColorsAreShaded(t *testing.T) {
	for _, base := range []color.RGBA{{255, 128, 0, 255}, {255, 0, 0, 255}, {255, 255, 0, 255}} {
		pixels := renderSphere(t, &raster.Phong{Base: raster.Solid(base)}, preview.Options{})
		var clippedCount int
		for _, p := range pixels {
			if p.R == 255 {
				clippedCount++
			}
		}
		if clippedCount > len(pixels)/20 {
			t.Errorf("%v: red is clipped in %d of %d pixels, expected at most 5%%", base, clippedCount, len(pixels))
		}
		actual, expected := computeMeanHSV(pixels...), computeMeanHSV(base)
		if math.Abs(actual.hue-expected.hue) > 1 || actual.saturation < 0.93 || actual.value < 230 {
			t.Errorf("%v: actual mean HSV %.2f, expected about %.2f", base, actual, expected)
		}
	}
}

func TestUnlitColorsAreExact(t *testing.T) {
	for _, patch := range append([]color.RGBA{{255, 0, 0, 255}, {0, 0, 128, 255}, {255, 255, 0, 255}}, colorChart...) {
		if patch == chartWhite {
			continue
		}
		for name, pixels := range map[string][]color.RGBA{
			"an unlit material":   renderSphere(t, pbr.Material{Color: pbr.Linear(shade.Color(patch)), Unlit: true}.Shader(nil), preview.Options{Exposure: 2}),
			"PBR in mode Unlit":   renderSphere(t, newPBR(patch, 0, 1), preview.Options{Mode: preview.Unlit}),
			"Phong in mode Unlit": renderSphere(t, &raster.Phong{Base: raster.Solid(patch)}, preview.Options{Mode: preview.Unlit}),
		} {
			if actual := pixels[len(pixels)/2]; actual != patch {
				t.Errorf("%s: actual color %v, expected %v", name, actual, patch)
			}
		}
	}
}

func TestChromeHasDarkAndBrightRegions(t *testing.T) {
	pixels := renderSphere(t, newPBR(color.White, 1, 0.05), preview.Options{})
	if dark, bright := computeFraction(pixels, 0, 90), computeFraction(pixels, 245, 255); dark < 0.08 || bright < 0.02 {
		t.Errorf("the dark fraction is %.3f and the bright fraction %.3f, expected at least 0.08 and 0.02", dark, bright)
	}
}

func TestGlossyBlackIsBlackWithHighlights(t *testing.T) {
	pixels := renderSphere(t, newPBR(color.Black, 0, 0.1), preview.Options{})
	if dark, bright := computeFraction(pixels, 0, 25), computeFraction(pixels, 160, 255); dark < 0.7 || bright < 0.01 {
		t.Errorf("the dark fraction is %.3f and the bright fraction %.3f, expected at least 0.7 and 0.01", dark, bright)
	}
}

func TestExposureScalesLight(t *testing.T) {
	gray := color.Gray{110}
	for name, shader := range map[string]raster.Shader{"PBR": newPBR(gray, 0, 1), "Phong": &raster.Phong{Base: raster.Solid(gray)}} {
		for _, environment := range []*pbr.Environment{nil, pbr.Studio()} {
			normal := computeMeanHSV(renderSphere(t, shader, preview.Options{Environment: environment})...)
			doubled := computeMeanHSV(renderSphere(t, shader, preview.Options{Environment: environment, Exposure: 2})...)
			if ratio := doubled.value / normal.value; ratio < 1.3 || ratio > 1.6 {
				t.Errorf("%s, custom environment %v: one stop multiplies the sRGB value by %.2f, expected about 1.4", name, environment != nil, ratio)
			}
		}
	}
	for _, exposure := range []float32{-1, float32(math.NaN()), float32(math.Inf(1))} {
		if _, err := preview.Image(t.Context(), newMixedModel(), preview.Options{Exposure: exposure}); err == nil {
			t.Errorf("Exposure %v: expected an error", exposure)
		}
	}
}

func TestEnvironmentIsFixedToUprightAxes(t *testing.T) {
	// It is red on the right, green above and blue in front.
	environment, err := pbr.EnvironmentOf(func(direction shade.Vec3) shade.Vec3 { return shade.Saturate(direction) })
	requireNoError(t, err)
	for name, shader := range map[string]raster.Shader{"PBR": newPBR(color.White, 0, 1), "Phong": &raster.Phong{Base: raster.Solid(color.White)}} {
		for _, up := range []mgl32.Vec3{{0, 1, 0}, {0, 0, 1}} {
			for side, expected := range map[preview.Side]float64{preview.Right: 0, preview.Top: 120, preview.Front: -120} {
				actual := computeMeanHSV(renderSphere(t, shader, preview.Options{Environment: environment, Up: up, Side: side})...)
				if math.Abs(actual.hue-expected) > 5 || actual.saturation < 0.3 {
					t.Errorf("%s, Up %v, Side %d: actual mean HSV %.2f, expected the hue %v", name, up, side, actual, expected)
				}
			}
		}
	}
}
