package preview

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/tonemap"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// newStudioFilter returns a filter that lights a base color about as pbr.Studio lights a
// matte material, with the orientation and the exposure of lighting. It computes in sRGB and
// reads no table, which is much faster. All channels get the same factor, which preserves the
// hue and the saturation.
func newStudioFilter(lighting *pbr.Lighting, visibility shade.Float) *colorFilter {
	dotNormal := func(right, up, back, scale float64) shade.Float {
		direction := exact.ScaleVec(exact.Normalize(mgl64.Vec3{right, up, back}), scale)
		return shade.Normal.Dot(lighting.Turn.Transpose().MulVec(shade.V3(exact.NarrowVec(direction))))
	}
	zero := shade.F(0)
	sky := dotNormal(0.3, 0.5, 1, 0.2).Add(shade.F(0.768))
	key := dotNormal(-0.5, 0.6, 0.62, 0.46).Max(zero)
	rim := dotNormal(0.75, 0.45, -0.5, 0.2).Max(zero)
	irradiance := sky.Add(key).Add(rim)
	gain := visibility.Mul(shade.Pow(lighting.Exposure, shade.F(1/2.2)))
	halfway := dotNormal(-0.5, 0.6, 1.62, 1) // between the key light and the eye
	// (1 - n/9·(1 - cos))⁹ approximates cosⁿ, and takes two steps.
	const shininess = 64
	base := halfway.Mul(shade.F(shininess / 9.0)).Add(shade.F(1 - shininess/9.0)).Max(zero)
	cube := base.Mul(base).Mul(base)
	specular := cube.Mul(cube).Mul(cube).Mul(gain.Mul(shade.F(0.3)).Min(shade.F(1)))
	// The gray that is added to black has more contrast than a color, to show the shape.
	blackShading := irradiance.Mul(shade.F(0.24)).Sub(shade.F(0.125)).Max(shade.F(0.1))

	return newColorFilter(func(c shade.Vec4) shade.Vec4 {
		const epsilon = 1e-6
		gray, peak := findChannelRange(shade.Unpremultiply(c).RGB())
		grayness := gray.Div(peak.Max(shade.F(epsilon)))
		// A color near the gamut boundary has no headroom. Its compression starts at a lower peak,
		// as that of a gray does, and a fraction of the removed intensity is added as white.
		excess := shade.Clamp(peak.Sub(shade.F(0.9)), zero, shade.F(0.1))
		kneeGrayness, whitening := grayness.Max(excess.Add(shade.F(0.7))), excess.Mul(shade.F(3).Sub(grayness.Mul(shade.F(3))))
		darkness := shade.F(1).Sub(peak.Mul(shade.F(3))).Max(zero)
		scale, offset := irradiance.Mul(gain), darkness.Mul(darkness).Mul(blackShading).Mul(gain)
		peak = peak.Mul(scale).Add(offset).Max(shade.F(epsilon))
		compression := tonemap.CompressPeak(peak, kneeGrayness).Min(shade.F(1)).Div(peak)
		// White is blended after the compression, so that it is visible on a bright color.
		white := specular.Add(whitening.Mul(shade.F(1).Sub(compression)))
		weight := compression.Mul(shade.F(1).Sub(white))
		return c.RGB().Scale(scale.Mul(weight)).Add(offset.Mul(weight).Add(white).Mul(c.A()).Vec3()).Vec4(c.A())
	})
}

// newEnvironmentFilter returns a filter that lights a base color as a fairly rough plastic,
// under the Environment of lighting.
func newEnvironmentFilter(lighting *pbr.Lighting) *colorFilter {
	const reflectance, roughness = 0.04, 0.5
	sample := func(direction shade.Vec3, roughness float32) shade.Vec3 {
		return lighting.Environment.Light(lighting.Turn.MulVec(direction), shade.F(roughness))
	}
	diffuse := sample(shade.Normal, 1).Scale(shade.F(1 - reflectance))
	specular := sample(shade.Reflect(shade.ToEye.Neg(), shade.Normal), roughness).Scale(shade.F(reflectance))
	return newColorFilter(func(c shade.Vec4) shade.Vec4 {
		radiance := pbr.Linear(c).RGB().Mul(diffuse).Add(specular).Scale(lighting.Ambient)
		return lighting.Show(radiance).Scale(c.A()).Vec4(c.A())
	})
}

// toneUnlit makes a premultiplied color that is nearly black or nearly white visible on a
// background of that color. Other colors are unchanged.
func toneUnlit(c shade.Vec4) shade.Vec4 {
	// A color is changed if all its channels are below maxDark or above minLight. Its
	// distance from that threshold is halved.
	const maxDark, minLight = 51.0 / 255, 215.0 / 255
	gray, peak := findChannelRange(c.RGB())
	darkness := c.A().Mul(shade.F(maxDark)).Sub(peak).Max(shade.F(0))
	lightness := gray.Sub(c.A().Mul(shade.F(minLight))).Max(shade.F(0))
	return c.RGB().Add(darkness.Sub(lightness).Mul(shade.F(0.5)).Vec3()).Vec4(c.A())
}

// findChannelRange returns the minimum and the maximum channel of c.
func findChannelRange(c shade.Vec3) (minimum, maximum shade.Float) {
	return c.X().Min(c.Y()).Min(c.Z()), c.X().Max(c.Y()).Max(c.Z())
}
