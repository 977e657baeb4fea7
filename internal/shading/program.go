package shading

import (
	"errors"
	"fmt"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/layout"
)

// ValidateSources validates the data that p reads and that may change between draws,
// except for the shaders that it calls. A depth-only draw may read a shadow map that is still
// empty, because it may be the draw that fills that map or another one.
func ValidateSources(p *expr.Program, isDepthOnly bool) error {
	for _, nodes := range [][]*expr.Node{p.Uniforms, p.Fetches} {
		for _, n := range nodes {
			if err := checkSource(p, n, isDepthOnly); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSource(p *expr.Program, n *expr.Node, isDepthOnly bool) error {
	switch n.Op {
	case expr.Variable:
		if v := *p.Resolve(n).Variable; v != v {
			return errors.New("a Uniform is NaN")
		}
	case expr.Sample, expr.TextureSize:
		_, err := p.Resolve(n).Texture.Sampler()
		return err
	case expr.Shadow:
		if n.Source.Shadows.Depths == nil && !isDepthOnly {
			return errors.New("the ShadowMap has not been drawn or loaded")
		}
	}
	return nil
}

// ValidateVertexCount checks that each attribute of p has one value for each vertex.
func ValidateVertexCount(p *expr.Program, vertexCount int) error {
	for _, n := range p.Fetches {
		if n.Op == expr.Corners && p.Resolve(n).Attribute.Len() != vertexCount {
			return fmt.Errorf("an Attribute has %d values, and the mesh has %d vertices", p.Resolve(n).Attribute.Len(), vertexCount)
		}
	}
	return nil
}

// DescribeProgram returns the material of p, which must be valid. callee returns the
// material of each shader that p calls.
func DescribeProgram(p *expr.Program, callee func(*expr.Callee) Material) Material {
	m := Material{Attributes: p.Attributes, ReadsFront: p.Inputs.Has(expr.Front, 1), PerObject: p.PerObject, MayDiscard: p.Discards, HasProgram: true}
	if p.ReadsUVDerivative {
		m.Attributes |= layout.UVDerivative
	}
	for _, n := range p.Fetches {
		switch n.Op {
		case expr.Call:
			m = m.Combine(callee(n.Source.Callee))
		case expr.Sample:
			if s, _ := p.Resolve(n).Texture.Sampler(); p.Attributes&layout.UV != 0 {
				m.Attributes |= s.RequiredAttributes()
			}
		}
	}
	m.Opacity, m.IgnoresAlpha = Opaque, p.IgnoresAlpha
	for _, n := range p.AlphaFactors {
		m.Opacity = max(m.Opacity, classifyOpacity(p, n, callee))
	}
	if m.MayDiscard {
		m.Opacity = MaybeTranslucent
	}
	return m
}

// classifyOpacity returns the condition under which n, one of p.AlphaFactors, is at least 1.
func classifyOpacity(p *expr.Program, n *expr.Node, callee func(*expr.Callee) Material) Opacity {
	opaque := false
	switch n.Op {
	case expr.InputRow:
		if n == expr.Color.Node(3) {
			return OpaqueIfVertexColors
		}
	case expr.Call:
		return callee(n.Source.Callee).Opacity
	case expr.Sample:
		s, _ := p.Resolve(n).Texture.Sampler()
		opaque = s.Mipmap.Opaque()
	case expr.Constant:
		opaque = n.Value >= 1
	case expr.Parameter:
		opaque = p.Arguments.Constants[n.Index] >= 1
	case expr.Variable:
		opaque = *p.Resolve(n).Variable >= 1
	}
	if opaque {
		return Opaque
	}
	return MaybeTranslucent
}
