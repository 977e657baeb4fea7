package pbr_test

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// This file follows the glTF 2.0 specification's Appendix B, KHR_lights_punctual and
// Khronos PBR Neutral, term by term and in float64.

type vec = mgl64.Vec3

func newGray(x float64) vec                            { return vec{x, x, x} }
func multiplyComponents(a, b vec) vec                  { return vec{a[0] * b[0], a[1] * b[1], a[2] * b[2]} }
func mixVectors(a, b vec, t float64) vec               { return a.Mul(1 - t).Add(b.Mul(t)) }
func heavisideStep(x float64) float64                  { return max(math.Copysign(1, x), 0) }
func mapComponents(c vec, f func(float64) float64) vec { return vec{f(c[0]), f(c[1]), f(c[2])} }

func evaluateSpecularBRDF(alpha float64, n, v, l vec) float64 {
	h, a2 := v.Add(l).Normalize(), alpha*alpha
	nh := n.Dot(h)
	denominator := nh*nh*(a2-1) + 1
	d := a2 * heavisideStep(nh) / (math.Pi * denominator * denominator)
	visibility := func(w vec) float64 {
		nw := n.Dot(w)
		return heavisideStep(h.Dot(w)) / (math.Abs(nw) + math.Sqrt(a2+(1-a2)*nw*nw))
	}
	return visibility(l) * visibility(v) * d
}

func evaluateMaterialBRDF(base vec, metallic, roughness float64, n, v, l vec) vec {
	specular := evaluateSpecularBRDF(roughness*roughness, n, v, l)
	schlick := math.Pow(1-math.Abs(v.Dot(v.Add(l).Normalize())), 5)
	metal := base.Add(newGray(1).Sub(base).Mul(schlick)).Mul(specular)
	dielectric := mixVectors(base.Mul(1/math.Pi), newGray(specular), 0.04+0.96*schlick)
	return mixVectors(dielectric, metal, metallic)
}

func computeSpotFalloff(cosine, inner, outer float64) float64 {
	scale := 1 / max(0.001, math.Cos(inner)-math.Cos(outer))
	return math.Pow(mgl64.Clamp((cosine-math.Cos(outer))*scale, 0, 1), 2)
}

func evaluateNeutralToneMap(c vec) vec {
	const f90, start, desaturation = 0.04, 0.8 - 0.04, 0.15
	offset := f90
	if x := min(c[0], c[1], c[2]); x <= 2*f90 {
		offset = x - x*x/(4*f90)
	}
	c = c.Sub(newGray(offset))
	peak := max(c[0], c[1], c[2])
	if peak <= start {
		return c
	}
	newPeak := 1 - (1-start)*(1-start)/(peak+1-2*start)
	return mixVectors(newGray(newPeak), c.Mul(newPeak/peak), 1/(desaturation*(peak-newPeak)+1))
}

func encodeSRGB(x float64) float64 {
	if x <= 0.0031308 {
		return 12.92 * x
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}

func decodeSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}
