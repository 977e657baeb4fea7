package pbr_test

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// This file follows the specifications of the KHR_materials extensions, term by term and in
// float64. It shares no code with the package.

// An oracleMaterial holds glTF's parameters, with the maps applied.
type oracleMaterial struct {
	base, emissive                                vec
	metallic, roughness, ior                      float64
	specular                                      float64
	specularColor                                 vec
	iridescence, iridescenceIOR, filmThickness    float64
	anisotropy, anisotropyRotation                float64
	transmission, thickness, attenuationDistance  float64
	attenuationColor                              vec
	diffuseTransmission                           float64
	diffuseTransmissionColor, sheenColor          vec
	sheenRoughness, clearcoat, clearcoatRoughness float64
	clearcoatNormal                               vec // in tangent space
}

func findMaxChannel(c vec) float64 { return max(c[0], c[1], c[2]) }

func evaluateSchlickFresnel(f0 vec, cosine float64) vec {
	return mixVectors(f0, newGray(1), math.Pow(1-math.Abs(cosine), 5))
}

func convertIORToF0(a, b float64) float64 { return (a - b) * (a - b) / ((a + b) * (a + b)) }

// computeRadiance returns the radiance toward v under a light of the given color from l. The
// columns of frame are the tangent, the bitangent and the normal.
func (m *oracleMaterial) computeRadiance(frame mgl64.Mat3, v, l, lightColor vec) vec {
	n, alpha := frame.Col(2), m.roughness*m.roughness
	var specular float64
	var underInterface vec
	sameSide := l
	if n.Dot(l) > 0 {
		specular = evaluateSpecularBRDF(alpha, n, v, l)
		if m.anisotropy > 0 {
			direction := frame.Mul3x1(vec{math.Cos(m.anisotropyRotation), math.Sin(m.anisotropyRotation), 0})
			specular = evaluateAnisotropicBRDF(alpha+(1-alpha)*m.anisotropy*m.anisotropy, alpha, direction, n, v, l)
		}
		underInterface = m.base.Mul((1 - m.diffuseTransmission) * (1 - m.transmission) / math.Pi)
	} else {
		sameSide = l.Sub(n.Mul(2 * n.Dot(l)))
		btdf := mixVectors(m.diffuseTransmissionColor.Mul(m.diffuseTransmission/math.Pi), m.base.Mul(evaluateSpecularBRDF(alpha, n, v, sameSide)), m.transmission)
		underInterface = multiplyComponents(btdf, mapComponents(m.attenuationColor, func(c float64) float64 {
			return math.Exp(math.Log(c) / m.attenuationDistance * m.thickness)
		}))
	}

	viewHalfCosine := v.Dot(v.Add(sameSide).Normalize())
	f0 := mapComponents(m.specularColor.Mul(convertIORToF0(m.ior, 1)), func(x float64) float64 { return min(x, 1) })
	dielectricFresnel, metalFresnel := evaluateSchlickFresnel(f0, viewHalfCosine).Mul(m.specular), evaluateSchlickFresnel(m.base, viewHalfCosine)
	if m.iridescence > 0 {
		dielectricFresnel = mixVectors(dielectricFresnel, m.evaluateIridescentFresnel(f0.Mul(m.specular), math.Abs(n.Dot(v))), m.iridescence)
		metalFresnel = mixVectors(metalFresnel, m.evaluateIridescentFresnel(m.base, math.Abs(n.Dot(v))), m.iridescence)
	}
	dielectric := underInterface.Mul(1 - findMaxChannel(dielectricFresnel)).Add(dielectricFresnel.Mul(specular))
	bsdf := mixVectors(dielectric, metalFresnel.Mul(specular), m.metallic)

	if m.sheenColor != (vec{}) {
		albedo := max(integrateSheenBRDF(m.sheenRoughness, math.Abs(n.Dot(v))), integrateSheenBRDF(m.sheenRoughness, math.Abs(n.Dot(l))))
		bsdf = bsdf.Mul(1 - findMaxChannel(m.sheenColor)*min(albedo, 1)).Add(m.sheenColor.Mul(evaluateSheenBRDF(m.sheenRoughness, n, v, l)))
	}
	radiance := multiplyComponents(bsdf, lightColor).Mul(math.Abs(n.Dot(l))).Add(m.emissive)
	if m.clearcoat > 0 {
		normal := frame.Mul3x1(m.clearcoatNormal).Normalize()
		clearcoatBRDF := evaluateSpecularBRDF(m.clearcoatRoughness*m.clearcoatRoughness, normal, v, l) * max(normal.Dot(l), 0)
		radiance = mixVectors(radiance, lightColor.Mul(clearcoatBRDF), m.clearcoat*evaluateSchlickFresnel(newGray(0.04), normal.Dot(v))[0])
	}
	return radiance
}

func evaluateAnisotropicBRDF(alphaT, alphaB float64, t, n, v, l vec) float64 {
	b, h, a2 := n.Cross(t), v.Add(l).Normalize(), alphaT*alphaB
	w2 := a2 / vec{alphaB * t.Dot(h), alphaT * b.Dot(h), a2 * n.Dot(h)}.LenSqr()
	scaledLength := func(w vec) float64 { return vec{alphaT * t.Dot(w), alphaB * b.Dot(w), n.Dot(w)}.Len() }
	visibility := 0.5 / (n.Dot(l)*scaledLength(v) + math.Abs(n.Dot(v))*scaledLength(l))
	return a2 * w2 * w2 / math.Pi * min(visibility, 1) * heavisideStep(n.Dot(h))
}

func evaluateSheenLambda(alpha, cosine float64) float64 {
	t := (1 - alpha) * (1 - alpha)
	mix := func(a, b float64) float64 { return a + (b-a)*t }
	fit := func(x float64) float64 {
		return mix(21.5473, 25.3245)/(1+mix(3.82987, 3.32435)*math.Pow(x, mix(0.19823, 0.16801))) + mix(-1.97760, -1.27393)*x + mix(-4.32054, -4.85967)
	}
	if cosine < 0.5 {
		return math.Exp(fit(cosine))
	}
	return math.Exp(2*fit(0.5) - fit(max(1-cosine, 0)))
}

func evaluateSheenBRDF(roughness float64, n, v, l vec) float64 {
	alpha, nh, nv, nl := roughness*roughness, n.Dot(v.Add(l).Normalize()), math.Abs(n.Dot(v)), n.Dot(l)
	if nl <= 0 {
		return 0
	}
	distribution := (2 + 1/alpha) * math.Pow(1-nh*nh, 0.5/alpha) / (2 * math.Pi)
	return distribution / ((1 + evaluateSheenLambda(alpha, nv) + evaluateSheenLambda(alpha, nl)) * 4 * nv * nl)
}

// integrateSheenBRDF returns the directional albedo that the specification calls E.
func integrateSheenBRDF(roughness, cosine float64) (albedo float64) {
	const elevationSteps, azimuthSteps = 20, 8
	v := vec{math.Sqrt(max(1-cosine*cosine, 0)), 0, cosine}
	for i := range elevationSteps * azimuthSteps {
		u, azimuth := (float64(i/azimuthSteps)+0.5)/elevationSteps, (float64(i%azimuthSteps)+0.5)/azimuthSteps*math.Pi
		z := u * u
		l := vec{math.Sqrt(1-z*z) * math.Cos(azimuth), math.Sqrt(1-z*z) * math.Sin(azimuth), z}
		albedo += evaluateSheenBRDF(roughness, vec{0, 0, 1}, v, l) * z * 4 * math.Pi * u / (elevationSteps * azimuthSteps)
	}
	return albedo
}

func (m *oracleMaterial) evaluateIridescentFresnel(baseF0 vec, cosTheta1 float64) vec {
	ior := m.iridescenceIOR
	cosTheta2 := math.Sqrt(1 - (1-cosTheta1*cosTheta1)/(ior*ior))
	baseIOR := mapComponents(baseF0, func(f0 float64) float64 { return (1 + math.Sqrt(f0+1e-4)) / (1 - math.Sqrt(f0+1e-4)) })
	r12 := evaluateSchlickFresnel(newGray(convertIORToF0(ior, 1)), cosTheta1)[0]
	r23 := evaluateSchlickFresnel(mapComponents(baseIOR, func(n float64) float64 { return convertIORToF0(n, ior) }), cosTheta2)
	phi := mapComponents(baseIOR, func(n float64) float64 { return math.Pi + math.Pi*heavisideStep(ior-n) })
	var result vec
	for k := range result {
		t121, r123 := 1-r12, mgl64.Clamp(r12*r23[k], 1e-5, 0.9999)
		rs := t121 * t121 * r23[k] / (1 - r123)
		sum, amplitude := r12+rs, rs-t121
		for _, order := range []float64{1, 2} {
			amplitude *= math.Sqrt(r123)
			sum += amplitude * 2 * evaluateSensitivity(order*2*ior*m.filmThickness*cosTheta2, phi.Mul(order))[k]
		}
		result[k] = max(sum, 0)
	}
	return result
}

func evaluateSensitivity(pathDifference float64, shift vec) vec {
	phase := 2 * math.Pi * pathDifference * 1e-9
	term := func(value, position, variance, shift float64) float64 {
		return value * math.Sqrt(2*math.Pi*variance) * math.Cos(position*phase+shift) * math.Exp(-phase*phase*variance) / 1.0685e-7
	}
	return mgl64.Mat3{3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252}.Mul3x1(vec{
		term(5.4856e-13, 1.6810e6, 4.3278e9, shift[0]) + term(9.7470e-14, 2.2399e6, 4.5282e9, shift[0]),
		term(4.4201e-13, 1.7953e6, 9.3046e9, shift[1]),
		term(5.2481e-13, 2.2084e6, 6.6121e9, shift[2]),
	})
}
