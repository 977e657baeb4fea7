package preview

import (
	"context"
	"image"
	"unsafe"

	"github.com/raster/raster"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// isRefractive reports whether m reads the backdrop in mode Lit.
func isRefractive(m *pbr.Material) bool { return !m.Unlit && m.Transmits() }

// setUpTransmission sets the blend mode of the objects that have refractive materials, and
// reports whether there are any.
func setUpTransmission(ctx context.Context, objects []raster.Object) (hasRefraction bool, err error) {
	isCovering := map[raster.Shader]bool{} // for each refractive shader
	for i := range objects {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		object := &objects[i]
		material, ok := pbr.MaterialOf(object.Shader)
		if !ok || !isRefractive(&material) {
			continue
		}
		if _, ok := isCovering[object.Shader]; !ok {
			isCovering[object.Shader] = hasFullCoverage(material)
		}
		// The shader's color includes all that is behind it, with the background's alpha.
		if isCovering[object.Shader] && object.Blend == raster.BlendOver && object.Cutout == 0 {
			object.Blend = raster.BlendSrc
		}
	}
	return len(isCovering) > 0, nil
}

// drawBackdrop draws the image that the stage's refractive materials read, if it has any.
func (s *Stage) drawBackdrop(ctx context.Context) error {
	scene := s.scene
	scene.Objects = scene.Objects[:len(s.shading.objects)] // A surface would refract its own edges, and show them twice.
	switch backdrop := &s.uniforms.backdrop; {
	case !s.shading.hasRefraction:
		return nil
	case s.shadow == nil:
		return backdrop.Draw(ctx, s.Bounds(), s.options.Background, &scene)
	default:
		return backdrop.Draw(ctx, s.Bounds(), s.options.Background, s.shadow, &scene)
	}
}

// hasFullCoverage reports whether every fragment that m keeps would be opaque without its
// transmission.
func hasFullCoverage(m pbr.Material) bool {
	if m.Alpha == pbr.AlphaOpaque || m.Alpha == pbr.AlphaMask {
		return true
	}
	m.Unlit, m.Transmission = true, shade.F(0)
	return raster.IsOpaque(m.Shader(nil))
}

// estimateTransmissionBytes returns an upper bound of what drawBackdrop allocates
// outside of its draws, if some material is refractive.
func estimateTransmissionBytes(size image.Point, objectCount int64) int64 {
	// Two copies of an Object are exact, and one is in a slice that grows. The remainder is for
	// the shaders that wrap its own.
	const bytesPerObject = 5*int64(unsafe.Sizeof(raster.Object{})) + 128
	return new(pbr.Backdrop).Bytes(size) + bytesPerObject*objectCount
}
