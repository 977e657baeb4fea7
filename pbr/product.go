package pbr

import (
	"github.com/raster/raster/internal/tonemap"
	"github.com/raster/raster/shade"
)

// toneMapProduct implements the tone map Product. It scales all channels by one factor,
// which preserves the hue and the saturation, except in highlights.
func toneMapProduct(c shade.Vec3) shade.Vec3 {
	const (
		// reflectance is the gray that a dielectric reflects in the Studio.
		reflectance = 0.039
		// toeFraction of a dark gray remains, which shows the shape of a black surface.
		toeFraction = 0.2
		// A color is desaturated as its maximum channel exceeds maxSaturatedPeak.
		maxSaturatedPeak, desaturation = 0.9, 0.1
		// minPeak is far below the knee, and prevents a division by zero.
		minPeak = 0.01
	)
	gray, peak := shade.Clamp(findMinComponent(c), zero, shade.F(maxRadiance)), shade.Clamp(findMaxComponent(c), shade.F(minPeak), shade.F(maxRadiance))
	// The toe applies only to dark colors, because it would desaturate the others.
	toe := shade.F(toeFraction).Sub(peak.Sub(gray)).Max(zero)
	offset := gray.Sub(gray.Mul(toe)).Min(shade.F(reflectance))
	c, gray, peak = c.Sub(offset.Vec3()), gray.Sub(offset), peak.Sub(offset).Max(shade.F(minPeak))

	// The square root approximates the gamma encoding.
	inversePeak := one.Div(peak)
	encoded := tonemap.CompressPeak(shade.Sqrt(peak), shade.Sqrt(gray.Mul(inversePeak)))
	limited := encoded.Min(one)
	limited = limited.Mul(limited)
	saturation := one.Div(peak.Max(shade.F(maxSaturatedPeak)).Mul(shade.F(desaturation)).Add(shade.F(1 - desaturation*maxSaturatedPeak)))
	saturated := limited.Mul(saturation)
	return c.Scale(saturated.Mul(inversePeak)).Add(limited.Sub(saturated).Vec3())
}

// raiseBlack returns the base color to shade a surface with. Under the tone map Product, it
// adds gray to a rough surface that is nearly black, which has no highlights to show its shape.
func (l *Lighting) raiseBlack(base shade.Vec3, roughness shade.Float) shade.Vec3 {
	if l.ToneMap != Product {
		return base
	}
	// The addition is blackAlbedo for black, and decreases to 0 at a maximum channel of maxDark.
	const blackAlbedo, maxDark = 0.019, 0.072
	const minRoughness, maxRoughness = 0.25, 0.5
	darkness := one.Sub(findMaxComponent(base).Mul(shade.F(1 / maxDark))).Max(zero)
	weight := shade.Clamp(roughness.Sub(shade.F(minRoughness)), zero, shade.F(maxRoughness-minRoughness))
	return base.Add(darkness.Mul(darkness).Mul(weight.Mul(shade.F(blackAlbedo / (maxRoughness - minRoughness)))).Vec3())
}
