package shade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/surface"
)

// A ShadowMap holds the depths of a scene from a light's view. Fill it with Draw or Load
// before drawing with it, and again whenever the light or the objects have moved. The
// shaders that use it need not be rebuilt. It must not be copied.
type ShadowMap struct {
	// Size is the width and the height, in texels, that Draw renders. Zero means 2,048,
	// and the maximum is 16,384. A texel takes 8 bytes.
	Size int

	depth  *raster.DepthBuffer // the target of Draw
	strips surface.Strips
	depths expr.ShadowMap // the view of strips that programs read
}

const (
	maxShadowSize = 16384
	maxSoftness   = 32
)

// Draw renders the objects of fromLight into the map. The scene's View and Projection are
// those of the light: orthographic for a directional light, and perspective for a
// spotlight. Positions outside that view are lit. Objects are treated as opaque, except
// for the fragments that a Cutout or the shader discards. Their shaders may use this map and
// others: one that is still empty counts as lit, here and in raster.DepthBuffer.Draw.
func (m *ShadowMap) Draw(ctx context.Context, fromLight *raster.Scene) error {
	size := cmp.Or(m.Size, 2048)
	if size < 0 || size > maxShadowSize {
		return fmt.Errorf("shade: invalid ShadowMap.Size %d: must be from 0 to %d", size, maxShadowSize)
	}
	if bounds := image.Rect(0, 0, size, size); m.depth == nil || m.depth.Bounds() != bounds {
		depth, err := raster.NewDepthBuffer(bounds)
		if err != nil {
			return err
		}
		m.depth = depth
	}
	m.depth.Clear()
	if _, err := m.depth.Draw(ctx, fromLight); err != nil {
		return err
	}
	return m.Load(m.depth, fromLight)
}

// DrawSun is like Draw, for a directional light in the direction toward. It fits the
// light's view to casters, which must contain every shadow caster.
func (m *ShadowMap) DrawSun(ctx context.Context, objects []raster.Object, toward mgl32.Vec3, casters raster.Box) error {
	if toward == (mgl32.Vec3{}) || !exact.IsFinite(toward[:]...) {
		return fmt.Errorf("shade: invalid direction toward %v: must be finite and nonzero", toward)
	}
	fromSun := &raster.Scene{Objects: objects}
	fromSun.View, fromSun.Projection = raster.Camera{From: toward, Orthographic: true}.Fit(casters, image.Pt(1, 1))
	return m.Draw(ctx, fromSun)
}

// Load fills the map with a copy of depth, which was drawn with the view of fromLight.
func (m *ShadowMap) Load(depth *raster.DepthBuffer, fromLight *raster.Scene) error {
	if depth == nil || fromLight == nil {
		return errors.New("shade: ShadowMap.Load: depth and fromLight must not be nil")
	}
	bounds := depth.Bounds()
	if bounds.Empty() || max(bounds.Dx(), bounds.Dy()) > maxShadowSize {
		return fmt.Errorf("shade: invalid DepthBuffer size %d×%d for a ShadowMap: width and height must be from 1 to %d", bounds.Dx(), bounds.Dy(), maxShadowSize)
	}
	if _, err := fromLight.Projector(bounds); err != nil {
		return err
	}
	depthOrigin := m.setView(fromLight, bounds)
	m.strips.Copy(sealed.ValueOf(depth), depthOrigin)
	m.updateProgramView()
	return nil
}

// setView computes the light's matrices from s, which has been validated. They yield
// depths relative to depthOrigin.
func (m *ShadowMap) setView(s *raster.Scene, bounds image.Rectangle) (depthOrigin float32) {
	var view geometry.View
	if viewport := cmp.Or(s.Viewport, bounds); geometry.IsZeroMatrix(&s.Projection) {
		view.SetPixels(viewport)
	} else {
		view.SetCamera(viewport, &s.View, &s.Projection)
	}
	toPixels := view.PixelMatrix()
	toMap := exact.MulMat(&mgl64.Mat4{0: 1, 5: 1, 10: 1, 12: float64(-bounds.Min.X), 13: float64(-bounds.Min.Y), 15: 1}, &toPixels)
	light := view.Eye().Position
	m.depths.View.ToMap, m.depths.View.Light = exact.NarrowMat(&toMap), exact.NarrowVec(light.Vec3()).Vec4(float32(light[3]))

	// The length of each row, perpendicular to the view direction, is the texels per world
	// unit.
	forward, minScale := exact.Normalize(toMap.Row(3).Vec3()), math.Inf(1)
	for k := range 2 {
		row := toMap.Row(k).Vec3()
		perpendicular := row.Sub(exact.ScaleVec(forward, exact.Dot(row, forward)))
		minScale = min(minScale, math.Sqrt(exact.Dot(perpendicular, perpendicular)))
	}
	m.depths.View.TexelSize = float32(1 / minScale)
	return view.DepthOrigin
}

// updateProgramView points m.depths at the current strips.
func (m *ShadowMap) updateProgramView() {
	v, size := &m.depths.View, m.strips.Size
	v.Width, v.Height, v.StripWords = int32(size.X), int32(size.Y), int32(m.strips.WordsPerStrip)
	m.depths.Depths = m.strips.Depths
}

// Lit returns the light's visibility at each fragment, in [0, 1]. softness is the filter
// radius in texels, from 1 to 32. Zero means 2, and no smaller radius is faster. The cost
// is proportional to its square.
//
// A normal offset prevents shadow acne, so no depth bias is needed.
func (m *ShadowMap) Lit(softness float32) Float { return m.LitAt(Position, Normal, softness) }

// LitAt is like [ShadowMap.Lit], for any surface position with a unit normal. It is for
// baking, where a fragment's Position is in texture space.
func (m *ShadowMap) LitAt(position, normal Vec3, softness float32) Float {
	if m == nil {
		return newInvalid[Float](errors.New("the ShadowMap is nil"))
	}
	radius := cmp.Or(softness, 2)
	if !(radius >= 1 && radius <= maxSoftness) {
		return newInvalid[Float](fmt.Errorf("invalid shadow softness %v: must be 0, or from 1 to %d", softness, maxSoftness))
	}
	return newFloat(expr.NewShadowLookup(&m.depths, radius, expr.Vector(position), expr.Vector(normal)))
}
