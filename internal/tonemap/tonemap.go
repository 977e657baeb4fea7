// Package tonemap holds the highlight compression that packages pbr and preview share.
package tonemap

import "github.com/raster/raster/shade"

// CompressPeak compresses the maximum channel of a gamma-encoded color. grayness is the
// ratio of its minimum channel to its maximum.
//
// The result equals peak up to a knee, and then continues with a constant, smaller
// derivative, so that a bright surface keeps its shading. The knee is lower for a color that
// is nearly gray: a lit white surface must stay darker than a white background, whereas a
// saturated one differs from it at any brightness.
func CompressPeak(peak, grayness shade.Float) shade.Float {
	const (
		saturatedKnee, grayKnee = 0.93, 0.778
		// The knee is interpolated over this range of grayness.
		minGrayness, maxGrayness = 0.7, 0.95
		// The two linear segments are joined by a parabola, within kneeRadius of the knee.
		kneeRadius, derivative = 0.07, 0.25
		kneeGradient           = (grayKnee - saturatedKnee) / (maxGrayness - minGrayness)
	)
	kneeStart := shade.Clamp(grayness, shade.F(minGrayness), shade.F(maxGrayness)).Mul(shade.F(kneeGradient)).
		Add(shade.F(saturatedKnee - kneeRadius - kneeGradient*minGrayness))
	excess := peak.Sub(kneeStart).Max(shade.F(0))
	curved := excess.Min(shade.F(2 * kneeRadius))
	reduction := excess.Sub(curved.Mul(shade.F(0.5))).Mul(curved).Mul(shade.F((1 - derivative) / (2 * kneeRadius)))
	return peak.Sub(reduction)
}
