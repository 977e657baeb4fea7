package raster

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
)

// Phong is a shader that lights the color of another. Its zero value is matte light gray
// under a headlight. With n the normal, l the direction to a light and h halfway between l
// and the direction to the eye, a color is
//
//	base*Ambient
//
// plus, for each light where n·l > 0, that light's color times
//
//	base*Diffuse*(n·l) + alpha*Specular*max(n·h, 0)^Shininess
//
// and each channel is clamped to alpha. Back faces are lit like front faces.
type Phong struct {
	// Base is the color of the surface. Nil means light gray.
	Base Shader
	// Lights are the lights. None means one white light at the eye.
	Lights []Light
	// Ambient and Diffuse are 0.2 and 0.8 if both are zero.
	Ambient, Diffuse float32
	// Specular is the strength of highlights, and Shininess makes them smaller.
	// A Shininess of zero means 32.
	Specular, Shininess float32
}

// A Light is a directional light.
type Light struct {
	// Toward points from the surface to the light, in world space, and may have
	// any length. Zero means toward the eye.
	Toward mgl32.Vec3
	// Color is the light's color. Nil means white.
	Color color.Color
}

var (
	lightGray = Solid(color.Gray{Y: 204})
	headlight = []Light{{}}
)

func (p *Phong) baseShader() Shader {
	if p.Base == nil {
		return lightGray
	}
	return p.Base
}

func (p *Phong) effectiveLights() []Light {
	if len(p.Lights) == 0 {
		return headlight
	}
	return p.Lights
}

func (p *Phong) validate() error {
	if p == nil {
		return errors.New("the Phong is nil")
	}
	for i, value := range [...]float32{p.Ambient, p.Diffuse, p.Specular} {
		if !exact.IsFinite(value) {
			return fmt.Errorf("invalid Phong.%s %v: a Phong's factors must be finite", [...]string{"Ambient", "Diffuse", "Specular"}[i], value)
		}
	}
	if !exact.IsFinite(p.Shininess) || p.Shininess < 0 {
		return fmt.Errorf("invalid Phong.Shininess %v: must be finite and >= 0", p.Shininess)
	}
	for i := range p.Lights {
		if !exact.IsFinite(p.Lights[i].Toward[:]...) {
			return fmt.Errorf("invalid Phong.Lights[%d].Toward %v: must be finite", i, p.Lights[i].Toward)
		}
	}
	return nil
}

// Inputs implements [Shader].
func (p *Phong) Inputs() Inputs { return collectInputs(p, new(program.VisitedSet[Shader])) }

// Shade implements [Shader].
func (p *Phong) Shade(f *Fragments) { f.shadeInPlace(p) }

func (p *Phong) bindShader(b *binder) (program.Binding, error) {
	if err := p.validate(); err != nil {
		return program.Binding{}, err
	}
	base, err := b.Bind(p.baseShader())
	return program.BindLeaf(program.InputNormal, true).Combine(base), err
}

func (p *Phong) shadeRows(f *Fragments, dst, in *layout.ColorRows) *layout.ColorRows {
	f.requireInputs(InputNormal)
	factors := shading.Phong{Ambient: p.Ambient, Diffuse: p.Diffuse, Specular: p.Specular, Shininess: cmp.Or(p.Shininess, 32)}
	if p.Ambient == 0 && p.Diffuse == 0 {
		factors.Ambient, factors.Diffuse = 0.2, 0.8
	}
	lights := p.effectiveLights()
	var base *layout.ColorRows
	if s, ok := p.Base.(*solidShader); ok {
		base = f.batch().ConstantRows(s.color())
	} else {
		base = f.runShader(p.baseShader(), dst, in)
	}
	f.batch().Illuminate(dst, base, factors, len(lights), func(i int) shading.Light {
		l := shading.Light{Direction: lights[i].Toward, Color: [3]float32{1, 1, 1}}
		if c := lights[i].Color; c != nil {
			rgba := toFloatColor(c)
			l.Color = [3]float32(rgba[:])
		}
		return l
	})
	return dst
}
