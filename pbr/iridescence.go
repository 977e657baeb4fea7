package pbr

import (
	"cmp"
	"math"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Iridescence holds the parameters of KHR_materials_iridescence: a thin film, whose
// interference colors the reflection as on a soap bubble. The zero value is a uniform film
// of 400 nm.
type Iridescence struct {
	// Strength is from 0 to 1, and 1 by default. The map has it in red.
	Strength    shade.Float
	StrengthMap Map
	// IOR is the film's index of refraction. It is at least 1, and 1.3 by default.
	IOR shade.Float
	// The green of ThicknessMap interpolates from MinThickness to Thickness, which are in
	// nanometers, and 100 and 400 by default. Without a map, the film has Thickness.
	MinThickness, Thickness shade.Float
	ThicknessMap            Map
}

func (e *Iridescence) isEnabled(*Material) bool { return e != nil && !isSetToZero(e.Strength) }

func (e *Iridescence) listDataMaps() []namedMap {
	return []namedMap{{"Iridescence.StrengthMap", e.StrengthMap}, {"Iridescence.ThicknessMap", e.ThicknessMap}}
}

func (e *Iridescence) parameterize(p *expr.Parameterizer, _ *Material) surfaceModifier {
	strength, ior := addFactor(p, e.Strength, e.StrengthMap, one, red), addValue(p, cmp.Or(e.IOR, shade.F(1.3)), 0)
	minThickness, maxThickness := addValue(p, cmp.Or(e.MinThickness, shade.F(100)), 0), addValue(p, cmp.Or(e.Thickness, shade.F(400)), 0)
	thicknessMap := addMap(p, e.ThicknessMap)
	return func(s *surface) {
		// These limits keep the phases finite. Far below them, interference has no visible effect.
		const maxFilmIOR, maxFilmThickness = 100, 1e5
		thickness := shade.Mix(minThickness, maxThickness, green(thicknessMap.sampleData()))
		film := thinFilm{
			ior: shade.Clamp(ior, one, shade.F(maxFilmIOR)), thickness: shade.Clamp(thickness, zero, shade.F(maxFilmThickness)),
			viewCosine: shade.Abs(s.normal.Dot(shade.ToEye)),
		}
		dielectric, metal := film.computeReflectance(s.dielectric.Scale(s.specularWeight)), film.computeReflectance(s.base)
		weight := strength.sample()
		s.fresnelModifiers = append(s.fresnelModifiers, func(f reflectances, integrate func(shade.Vec3) shade.Vec3) reflectances {
			return reflectances{shade.Mix(f.dielectric, integrate(dielectric), weight), shade.Mix(f.metal, integrate(metal), weight)}
		})
	}
}

// A thinFilm is a film in air, seen at an angle whose cosine is viewCosine.
type thinFilm struct{ ior, thickness, viewCosine shade.Float }

// computeReflectance returns the reflectance of the film over a base whose reflectance in
// air at normal incidence is baseReflectance. It sums the first three terms of Belcour and
// Barla's series. The film's IOR is at least 1, so there is no total internal reflection.
func (f thinFilm) computeReflectance(baseReflectance shade.Vec3) shade.Vec3 {
	sineSquared := one.Sub(f.viewCosine.Mul(f.viewCosine)).Div(f.ior.Mul(f.ior))
	filmCosine := shade.Sqrt(shade.Saturate(one.Sub(sineSquared)))
	pathDifference := f.ior.Mul(f.thickness).Mul(shade.F(2)).Mul(filmCosine)

	amplitude := shade.Sqrt(shade.Clamp(baseReflectance.Add(shade.F(1e-4).Vec3()), zero, shade.F(0.9999)))
	baseIOR := white.Add(amplitude).Div(white.Sub(amplitude))
	upper := shade.Mix(computeNormalReflectance(f.ior.Vec3(), white), white, computeSchlickWeight(f.viewCosine))
	lower := shade.Mix(computeNormalReflectance(baseIOR, f.ior.Vec3()), white, computeSchlickWeight(filmCosine))

	transmittance := white.Sub(upper)
	roundTrip := shade.Clamp(upper.Mul(lower), shade.F(1e-5), shade.F(0.9999))
	internal := transmittance.Mul(transmittance).Mul(lower).Div(white.Sub(roundTrip))

	// A round trip shifts the phase by π, or by 2π if the base is less dense than the film.
	// That negates the first order of interference, or has no effect.
	phaseSign := white.Sub(shade.Step(zero, baseIOR.Sub(f.ior.Vec3())).Scale(shade.F(2)))
	first := convertXYZToRGB(computeSensitivity(pathDifference).Mul(phaseSign)).Mul(shade.Sqrt(roundTrip))
	second := convertXYZToRGB(computeSensitivity(pathDifference.Add(pathDifference))).Mul(roundTrip)
	return upper.Add(internal).Add(internal.Sub(transmittance).Mul(first.Add(second)).Scale(shade.F(2))).Max(shade.Vec3{})
}

// computeSensitivity returns the Fourier transform of the CIE XYZ color matching functions,
// fitted by Gaussians, at an optical path difference in nanometers.
func computeSensitivity(pathDifference shade.Float) shade.Vec3 {
	phase := pathDifference.Mul(shade.F(2e-9 * math.Pi))
	evaluateGaussian := func(height, mean, variance float64) shade.Float {
		scale := height * math.Sqrt(2*math.Pi*variance) / 1.0685e-7
		envelope := shade.Exp(phase.Mul(phase).Mul(shade.F(float32(-variance))))
		return shade.Cos(phase.Mul(shade.F(float32(mean)))).Mul(envelope).Mul(shade.F(float32(scale)))
	}
	return shade.XYZ(
		evaluateGaussian(5.4856e-13, 1.6810e6, 4.3278e9).Add(evaluateGaussian(9.7470e-14, 2.2399e6, 4.5282e9)),
		evaluateGaussian(4.4201e-13, 1.7953e6, 9.3046e9),
		evaluateGaussian(5.2481e-13, 2.2084e6, 6.6121e9),
	)
}

// convertXYZToRGB converts from CIE XYZ to linear sRGB.
func convertXYZToRGB(c shade.Vec3) shade.Vec3 {
	return shade.Mat3{
		shade.RGB(3.2404542, -0.9692660, 0.0556434),
		shade.RGB(-1.5371385, 1.8760108, -0.2040259),
		shade.RGB(-0.4985314, 0.0415560, 1.0572252),
	}.MulVec(c)
}
