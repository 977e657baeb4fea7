package pbr

import (
	"cmp"
	"math"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/shade"
)

// Volume holds the parameters of KHR_materials_volume. It makes a mesh the boundary of a
// solid, which refracts and absorbs the light of Transmission and DiffuseTransmission.
// Without it, the surface is a thin sheet. The zero value is a clear solid of thickness 1.
type Volume struct {
	// Thickness is the distance that light travels in the solid, and 1 by default. It is in
	// model space, so the mean scale of Object.Model multiplies it. The map has it in green.
	Thickness    shade.Float
	ThicknessMap Map
	// White light has AttenuationColor, by default white, after it has traveled
	// AttenuationDistance, which is in world space and 1 by default.
	AttenuationColor    shade.Vec3
	AttenuationDistance shade.Float
}

func (e *Volume) isEnabled(m *Material) bool {
	return e != nil && !isSetToZero(e.Thickness) && (m.Transmits() || m.DiffuseTransmission.isEnabled(m))
}

func (e *Volume) listDataMaps() []namedMap {
	return []namedMap{{"Volume.ThicknessMap", e.ThicknessMap}}
}

func (e *Volume) parameterize(p *expr.Parameterizer, _ *Material) surfaceModifier {
	thickness, thicknessMap := addValue(p, cmp.Or(e.Thickness, one), 0), addMap(p, e.ThicknessMap)
	color, distance := addValue(p, cmp.Or(e.AttenuationColor, white), 0), addValue(p, cmp.Or(e.AttenuationDistance, one), 0)
	return func(s *surface) {
		// The clamps keep 0 times infinity from giving NaN.
		const minColor, maxFinite = 1e-30, math.MaxFloat32
		axes := shade.Model.Mat3()
		scale := axes[0].Len().Add(axes[1].Len()).Add(axes[2].Len()).Mul(shade.F(1.0 / 3))
		s.thickness = shade.Clamp(thickness.Mul(scale).Mul(green(thicknessMap.sampleData())), zero, shade.F(maxFinite))
		opticalDepth := shade.Clamp(s.thickness.Div(distance), zero, shade.F(1e30))
		s.attenuation = shade.Exp2(shade.Log2(shade.Clamp(color, shade.F(minColor), one)).Scale(opticalDepth))
	}
}
