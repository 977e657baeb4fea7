package ssao

import (
	"image"
	"math"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
)

// The concavity of a pair of taps is sin² of the angle by which the surface bends between them, up
// to a right angle. Lengths are in texels, and sums are means over all pairs.
const (
	// Only sharp creases occlude at a short distance, where a facet or a wrinkle would show as a
	// line. The bias falls from nearBias to farBias at farBiasDistance times the radius.
	nearBias, farBias, farBiasDistance = 0.95, 0.2, 0.45
	// An engraving may be too shallow for that bias, so steps are detected separately. These are as
	// in layout.OcclusionFilter, and a step's term is stepGain times its height over the taps' distance.
	stepStrictness, minStepHeight, stepGain, maxStep = 8, 0.1, 4, 1.2
	// sumThreshold and stepSumThreshold are the sums that have no effect.
	sumThreshold, stepSumThreshold = 0.02, 0.04
	// The occlusion approaches maxOcclusion, and is about half of that at halfSum. It is attenuated
	// below toeSum, so that it starts smoothly.
	maxOcclusion, halfSum, toeSum = 0.85, 0.17, 0.05
	// A pair's weight is 0 where its heights differ by the radius plus rangePerDistance times its
	// distance, or where one of them is that much divided by heightRatio.
	rangePerDistance, heightRatio = 2, 0.5
	// The sums are halved on a surface whose depth gradient has the length grazingGradient. That is
	// measured over gradientSpan times the radius, which hides the edges of facets.
	grazingGradient, gradientSpan = 3, 0.12
	// radiusPerLineGroup is the increase in the radius that needs layout.ProbeLineCount more lines.
	radiusPerLineGroup = 22
)

// newFilter returns the filter for depths whose rows are stride words apart. Its taps are at most
// radius texels away on each axis, which must be at least 2.
func newFilter(radius, stride int, texelsPerDepth float32) *layout.OcclusionFilter {
	groupCount := min(2+radius/radiusPerLineGroup, layout.MaxTapLines/layout.ProbeLineCount)
	lineCount := groupCount * layout.ProbeLineCount
	pairCount, texel := float32(2*lineCount), 1/float64(texelsPerDepth)
	span := max(1, int(gradientSpan*float64(radius)))
	filter := &layout.OcclusionFilter{
		GradientOffset: [2]int32{int32(span), int32(span * stride)}, GradientScale: texelsPerDepth / float32(grazingGradient*span),
		LineCount: int32(lineCount), HeightRatio: heightRatio, TexelsPerDepth: texelsPerDepth,
		StepStrictness: stepStrictness, MinStepHeight: float32(minStepHeight * texel), MaxStep: maxStep,
		InitialSum: -sumThreshold * pairCount, InitialStepSum: -stepSumThreshold * pairCount,
		Limit: maxOcclusion * layout.MaxOcclusion, Linear: (halfSum + toeSum) * pairCount, Constant: halfSum * toeSum * pairCount * pairCount,
	}
	for line := range lineCount {
		// Each group of lines, and so the probe, spans all distances.
		rank := line%layout.ProbeLineCount*groupCount + line/layout.ProbeLineCount
		tap := locateInnerTap(line, (float64(rank)+0.5)/float64(lineCount), radius)
		distance := math.Sqrt(float64(tap.X*tap.X + tap.Y*tap.Y))
		filter.Offset[line], filter.StepScale[line] = int32(tap.Y*stride+tap.X), float32(stepGain/(distance*texel))
		setPair(&filter.Inner, line, distance, float64(radius), texel)
		setPair(&filter.Outer, line, 2*distance, float64(radius), texel)
	}
	return filter
}

// locateInnerTap returns the offset of a line's inner tap, whose distance grows with fraction from
// about 1 to half of radius. The lines' directions follow the golden ratio, and the taps are denser
// near the center, so that narrow concavities are detected.
func locateInnerTap(line int, fraction float64, radius int) image.Point {
	const minDistance = 1.2
	maxDistance := max(minDistance, float64(radius-1)/2)
	distance := minDistance + float64(fraction*math.Sqrt(math.Sqrt(fraction))*(maxDistance-minDistance))
	sin, cos := exact.Sincos(float64(math.Pi / math.Phi * float64(line)))
	return image.Pt(int(math.Round(distance*cos)), int(math.Round(distance*sin)))
}

// setPair sets the pair of one line. distance and radius are in texels, whose width in the unit of
// depths is texel.
func setPair(pairs *layout.TapPairs, line int, distance, radius, texel float64) {
	bias := nearBias + float64((farBias-nearBias)*min(1, distance/(farBiasDistance*radius)))
	halfAngleTangent := math.Sqrt(bias) / (1 + math.Sqrt(1-bias))
	length := float64(distance * texel)
	pairs.Distance[line], pairs.SquaredDistance[line] = float32(length), float32(length*length)
	pairs.ConcavityBias[line], pairs.MinHeightSum[line] = float32(bias), float32(2*length*halfAngleTangent)
	pairs.InverseRange[line] = float32(1 / (texel * (radius + float64(rangePerDistance*distance))))
}
