package pbr

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Transmits reports whether Transmission may be above zero on a part of m that is not
// metal. The shader of such a material is not opaque, and a [Backdrop] improves it.
func (m Material) Transmits() bool {
	isMetal := m.SpecularGlossiness == nil && m.MetallicRoughnessMap.Texture == nil && listNodes(clampUnmapped(m.Metallic, Map{}))[0].Is(1)
	return !isMetal && !isZero(applyDefault(m.Transmission, m.TransmissionMap, one, zero))
}

func (m *Material) readsBackdrop() bool { return !m.Unlit && m.Transmits() }

// transmissionExtension is KHR_materials_transmission, whose parameters are
// Material.Transmission and its map.
type transmissionExtension struct{}

func (transmissionExtension) isEnabled(m *Material) bool { return m.Transmits() }

// listDataMaps omits TransmissionMap, which Material.validate checks.
func (transmissionExtension) listDataMaps() []namedMap { return nil }

func (transmissionExtension) parameterize(p *expr.Parameterizer, m *Material) surfaceModifier {
	strength := addFactor(p, m.Transmission, m.TransmissionMap, zero, red)
	return func(s *surface) {
		weight := s.diffuseWeight.Mul(strength.sample())
		s.diffuseWeight = s.diffuseWeight.Sub(weight)
		tint := shade.Saturate(s.base).Mul(s.attenuation).Scale(weight)
		s.layers = append(s.layers, func(below bsdf) bsdf { return addTransmission(below, s, tint) })
	}
}

// addTransmission returns below plus a thin microfacet BTDF with the color tint, under the
// dielectric interface of s. It transmits the backdrop instead of the environment.
func addTransmission(below bsdf, s *surface, tint shade.Vec3) bsdf {
	sum := below
	sum.scatterLight = func(toLight shade.Vec3) shade.Vec3 {
		mirrored := s.mirrorLight(toLight)
		_, baseWeight := s.splitLight(mirrored)
		return below.scatterLight(toLight).Add(tint.Mul(baseWeight).Scale(ggxLobe{s.normal, s.roughness}.reflectLight(mirrored)))
	}
	_, baseWeight := s.splitEnvironment()
	sum.transmittance = tint.Mul(baseWeight)
	return sum
}

// computeFilter returns the most transparent premultiplied color with which
// raster.BlendMultiply multiplies the destination by the transmittance of s.
func (s *surface) computeFilter() shade.Vec4 {
	transmittance := shade.ToSRGB(s.buildBSDF(shade.Vec3{}).transmittance)
	transparency := findMinComponent(transmittance)
	return transmittance.Sub(transparency.Vec3()).Vec4(one.Sub(transparency))
}

// weakenBackFaceTint returns the base color of a filter, which is nearer to white on a back
// face. Real-time renderers draw at most two transmissive layers, and models are authored for
// them. Nested double-sided shells would be black if every face had its full tint.
func weakenBackFaceTint(base shade.Vec3) shade.Vec3 {
	const backFaceWeight = 0.25
	// The square root approximates the gamma encoding.
	encoded := shade.Mix(white, shade.Sqrt(shade.Saturate(base)), shade.F(backFaceWeight))
	return shade.Select(shade.Front, base, encoded.Mul(encoded))
}

// compositeTransmission returns the premultiplied color of a surface that has the display
// color surfaceColor over black, and transmits backdrop, which is premultiplied. The backdrop
// is already tone mapped, so it is added after the tone map.
//
// Where backdrop is not opaque, the background is unknown, and one alpha cannot filter its
// channels separately. The result is then correct over white, and the tint is added to the
// color, so that it is visible over black too. Up to the fraction maxHaze of the remaining
// transparency is replaced by white, which does the same for clear glass.
func compositeTransmission(surfaceColor, transmittance shade.Vec3, backdrop shade.Vec4, maxHaze shade.Float) shade.Vec4 {
	// minTransparency, times the mean transmittance, keeps a saturated tint from being opaque.
	const minTransparency = 0.15
	reflected, uncovered := shade.ToLinear(surfaceColor), one.Sub(backdrop.A())
	transmit := func(behind shade.Vec3) shade.Vec3 {
		return shade.ToSRGB(reflected.Add(transmittance.Mul(shade.ToLinear(behind))))
	}
	overBlack, overWhite := transmit(backdrop.RGB()), transmit(backdrop.RGB().Add(uncovered.Vec3()))

	filter := shade.ToSRGB(transmittance).Scale(uncovered)
	tint := filter.Sub(findMinComponent(filter).Vec3())
	color := overBlack.Add(tint.Mul(white.Sub(overBlack)))
	if !isZero(maxHaze) {
		// Ordinary glass, which transmits 96%, has nearly all of the haze, and a perfect transmitter has none.
		// Nor does a saturated tint, which it would make pale.
		lowest := findMinComponent(transmittance)
		grayness := shade.Saturate(lowest.Div(findMaxComponent(transmittance).Max(shade.F(1e-6))).Mul(shade.F(4)).Sub(half))
		haze := shade.Saturate(one.Sub(lowest).Mul(shade.F(20))).Mul(grayness).Mul(maxHaze)
		color = color.Add(findMinComponent(overWhite.Sub(color)).Max(zero).Mul(haze).Vec3())
	}
	transparency := findMinComponent(overWhite.Sub(color)).Max(filter.Dot(shade.F(minTransparency / 3).Vec3()))
	color = color.Min(overWhite.Sub(transparency.Vec3())).Max(overBlack)
	return color.Vec4(one.Sub(transparency).Max(findMaxComponent(color)))
}
