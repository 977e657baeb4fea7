package pbr_test

import (
	"image/color"
	"math"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

func TestShowClampsOutOfRangeRadiance(t *testing.T) {
	infinity := float32(math.Inf(1))
	runTimeZero := shade.Uniform(new(float32))
	for _, toneMap := range []pbr.ToneMap{pbr.Neutral, pbr.Clip, pbr.Product} {
		lighting := &pbr.Lighting{ToneMap: toneMap}
		assertColor := func(name string, s raster.Shader, expected vec) {
			if actual := measureShader(t, s); !(measureMaxDifference(actual, func(int) vec { return expected }) < 0.1) {
				t.Errorf("tone map %d, %s: actual color %v, expected %v", toneMap, name, actual[0], expected)
			}
		}
		for _, c := range []struct {
			name     string
			radiance shade.Float
			expected float64
		}{
			{"-0.5", shade.F(-0.5), 0}, {"uniform -0.5", shade.Uniform(new(float32(-0.5))), 0}, {"-1e30", shade.F(-1e30), 0},
			{"-Inf", shade.F(-infinity), 0}, {"NaN", runTimeZero.Div(runTimeZero), 0},
			{"MaxFloat32", shade.F(math.MaxFloat32), 1}, {"+Inf", shade.F(infinity), 1}, {"uniform +Inf", shade.Uniform(&infinity), 1},
		} {
			assertColor(c.name, shade.Raw(lighting.Show(c.radiance.Vec3())), newGray(c.expected))
			if c.expected == 1 {
				assertColor("Emissive "+c.name, pbr.Material{Emissive: c.radiance.Vec3()}.Shader(lighting), newGray(1))
			}
		}
		assertColor("one negative channel", shade.Raw(lighting.Show(shade.RGB(-0.5, 0.5, 0))), vec{0, encodeSRGB(0.5), 0})
	}
}

func TestInfiniteEmissiveWithBlackTexelEmitsNothing(t *testing.T) {
	material := pbr.Material{Emissive: shade.F(float32(math.Inf(1))).Vec3(), EmissiveMap: newUniformMap(color.NRGBA{A: 255}, raster.SRGB)}
	expected := measureShader(t, pbr.Material{}.Shader(nil))
	if difference := measureMaxDifference(measureShader(t, material.Shader(nil)), func(i int) vec { return expected[i] }); difference != 0 {
		t.Errorf("the color differs by %.2f/255 from that without emission, expected 0", difference)
	}
}
