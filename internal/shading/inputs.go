package shading

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// derivedInputs holds the inputs of a program that Stage.Interpolate does not compute.
type derivedInputs struct {
	pixel, screen          [2]layout.Row
	depth, triangle, front layout.Row

	weightDerivatives, colorDerivatives, normalDerivatives, positionDerivatives layout.Derivatives

	primitives [layout.BatchSize]int32
}

// newInputBank returns the rows of the expr.InputBank.
func (d *derivedInputs) newInputBank(b *Batch) (rows []*layout.Row) {
	at := b.Coordinates
	for _, group := range [][]layout.Row{
		b.Color[:], b.Weight[:], at.UV[:], at.Derivative[0][:], at.Derivative[1][:], b.Normal[:], b.Position[:], d.pixel[:], d.screen[:],
	} {
		rows = appendRows(rows, group)
	}
	rows = append(rows, &d.depth, &d.triangle, &d.front)
	for _, derivatives := range []*layout.Derivatives{&d.weightDerivatives, &d.colorDerivatives, &d.normalDerivatives, &d.positionDerivatives} {
		rows = appendRows(appendRows(rows, derivatives[0][:]), derivatives[1][:])
	}
	return slices.Clip(rows)
}

// computeInputs computes the derived inputs that p reads.
func (d *derivedInputs) computeInputs(b *Batch, p *expr.Program) {
	if !p.Inputs.Has(expr.Pixel, int(expr.InputCount-expr.Pixel)) {
		return
	}
	n, reads := b.Len, p.Inputs.Has
	if reads(expr.Pixel, 2) {
		kernel.ComputePixelPositions(&d.pixel, b.positions, layout.Origin{Pixels: [2]int32{int32(b.tileOrigin.X), int32(b.tileOrigin.Y)}}, n)
	}
	if reads(expr.Screen, 2) {
		kernel.ComputePixelPositions(&d.screen, b.positions, layout.Origin{Subpixels: b.lighting.Eye.Corner}, n)
	}
	if reads(expr.Depth, 1) {
		b.Tile.Depths(d.depth[:n])
	}
	if reads(expr.Triangle, 1) {
		b.Tile.Primitives(d.primitives[:n])
		for i, primitive := range d.primitives[:n] {
			d.triangle[i] = float32(primitive)
		}
	}
	if reads(expr.Front, 1) {
		kernel.FetchFrontFacing(b.mem, &d.front, b.ids, b.serial, n)
	}
	if reads(expr.WeightDerivative, 8) {
		kernel.ComputeWeightDerivatives(b.mem, &d.weightDerivatives, b.positions, b.ids, b.serial)
	}
	if reads(expr.ColorDerivative, 8) {
		kernel.ComputeColorDerivatives(b.mem, &d.colorDerivatives, b.positions, b.ids, b.serial)
	}
	if reads(expr.NormalDerivative, 8) {
		kernel.ComputeNormalDerivatives(b.mem, &d.normalDerivatives, b.positions, b.ids, b.serial)
	}
	if reads(expr.PositionDerivative, 8) {
		kernel.ComputePositionDerivatives(b.mem, &d.positionDerivatives, b.positions, b.ids, b.serial)
	}
}

// readUniform returns the current value of n, which is one of p.Uniforms.
func (b *Batch) readUniform(p *expr.Program, n *expr.Node) float32 {
	switch n.Op {
	case expr.Parameter:
		return p.Arguments.Constants[n.Index]
	case expr.Variable:
		return *p.Resolve(n).Variable
	case expr.TextureSize:
		s, _ := p.Resolve(n).Texture.Sampler() // It has been validated.
		return float32([2]int{s.Mipmap.Size.X, s.Mipmap.Size.Y}[n.Index])
	case expr.SettingValue:
		return b.readSetting(expr.Setting(n.Index))
	}
	return n.Value
}

func (b *Batch) readSetting(s expr.Setting) float32 {
	switch o := b.Geometry; {
	case s < expr.Model:
		return b.stage.loadViewSettings()[s]
	case s == expr.Object:
		return float32(b.Object)
	case s == expr.Width:
		return float32(o.Radius() * (2.0 / layout.Subpixels))
	case geometry.IsZeroMatrix(&o.Model):
		return mgl32.Ident4()[s-expr.Model]
	default:
		return o.Model[s-expr.Model]
	}
}

// loadViewSettings returns the per-view settings, which it computes on first use.
func (s *Stage) loadViewSettings() *[expr.Model]float32 {
	if s.hasSettings {
		return &s.settings
	}
	s.computeEye()
	toScreen := s.view.AnchoredPixelMatrix()
	position := s.eye.Position.Vec3()
	if s.eye.Position[3] == 0 { // In an orthographic view, the eye is the center of the near plane.
		toWorld, _ := exact.InvertMat(toScreen)
		position = toWorld.Col(3).Vec3()
	}
	*(*mgl32.Vec3)(s.settings[expr.Eye:]) = exact.NarrowVec(position)
	for k, scale := range [3]float64{layout.Subpixels, layout.Subpixels, 1} {
		*(*mgl32.Vec3)(s.settings[int(expr.EyeDirections)+3*k:]) = exact.NarrowVec(exact.ScaleVec(s.eye.Directions[k], scale))
	}
	*(*mgl32.Mat4)(s.settings[expr.ToScreen:]) = exact.NarrowMat(&toScreen)
	s.settings[expr.Handedness] = float32(1 - 2*layout.MakeFlag(s.eye.Mirrored))
	s.hasSettings = true
	return &s.settings
}
