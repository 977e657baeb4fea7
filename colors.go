package raster

import (
	"image/color"
	"reflect"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/shading"
)

// VertexColors shades with the vertices' colors, interpolated.
var VertexColors Shader = vertexColors{}

type vertexColors struct{}

func (vertexColors) Inputs() Inputs       { return InputColor }
func (s vertexColors) Shade(f *Fragments) { f.shadeInPlace(s) }

var vertexColorsBinding = program.Binding{
	Inputs:   program.InputColor,
	Material: shading.Material{Attributes: layout.VertexColor, Opacity: shading.OpaqueIfVertexColors, IsPassThrough: true},
}

func (vertexColors) bindShader(*binder) (program.Binding, error) { return vertexColorsBinding, nil }

func (vertexColors) shadeRows(f *Fragments, _, in *layout.ColorRows) *layout.ColorRows {
	f.requireInputs(InputColor)
	return in
}

// Solid returns a shader with a constant color. Nil is transparent.
func Solid(c color.Color) Shader {
	s := new(solidShader)
	if c != nil {
		*s.color() = toFloatColor(c)
	}
	return s
}

func toFloatColor(c color.Color) [4]float32 {
	r, g, b, a := c.RGBA()
	return [4]float32{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff, float32(a) / 0xffff}
}

type solidShader struct{ colorField }

// colorField shares the color with package preview.
type colorField = sealed.Field[[4]float32]

func (s *solidShader) color() *[4]float32 { return sealed.FieldValue(&s.colorField) }

func (*solidShader) Inputs() Inputs { return 0 }

func (s *solidShader) Shade(f *Fragments) { f.shadeInPlace(s) }

func (s *solidShader) bindShader(*binder) (program.Binding, error) {
	b := program.BindLeaf(0, s.color()[3] >= 1)
	b.Material.IsPassThrough = true
	for k, c := range s.color() {
		b.Material.Color |= uint32(float32(min(c, 1)*255)+0.5) << (8 * k)
	}
	return b, nil
}

func (s *solidShader) shadeRows(f *Fragments, dst, _ *layout.ColorRows) *layout.ColorRows {
	f.batch().Fill(dst, s.color())
	return dst
}

// Multiply returns a shader whose color is that of a times that of b. It tints
// a texture, or fades any shader by a Solid. Nil means VertexColors.
func Multiply(a, b Shader) Shader {
	a, b = defaultToVertexColors(a), defaultToVertexColors(b)
	return &productShader{a: a, b: b, isSquare: reflect.ValueOf(a).Comparable() && a == b}
}

func defaultToVertexColors(s Shader) Shader {
	if s == nil {
		return VertexColors
	}
	return s
}

type productShader struct {
	a, b     Shader
	isSquare bool // a and b are the same shader, which then runs once
}

func (p *productShader) Inputs() Inputs { return collectInputs(p, new(program.VisitedSet[Shader])) }

func (p *productShader) Shade(f *Fragments) { f.shadeInPlace(p) }

func (p *productShader) bindShader(b *binder) (program.Binding, error) {
	first, err := b.Bind(p.a)
	if err != nil {
		return first, err
	}
	if p.isSquare {
		return first.Combine(first), nil
	}
	second, err := b.Bind(p.b)
	return first.Combine(second), err
}

func (p *productShader) shadeRows(f *Fragments, dst, in *layout.ColorRows) *layout.ColorRows {
	if p.isSquare {
		colors := f.runShader(p.a, dst, in)
		f.batch().Multiply(dst, colors, colors)
		return dst
	}
	// Both shaders read in, which may alias dst. So the first writes to scratch, and so
	// does the second if the first has returned in itself.
	scratch := f.batch().AcquireRows()
	a := f.runShader(p.a, scratch, in)
	second := dst
	if a != scratch {
		second = scratch
	}
	f.batch().Multiply(dst, a, f.runShader(p.b, second, in))
	f.batch().ReleaseRows(scratch)
	return dst
}
