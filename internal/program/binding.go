// Package program binds shaders for a draw and runs compiled shader programs. Packages
// raster, shade and pbr all import it.
//
// Binding validates a shader and derives what the pipeline must know before the shader
// runs. Package raster walks its own shader types and combines their [Binding] values.
// Packages shade and pbr wrap a [Source] in a [Shader], which package raster recognizes
// by its concrete type.
package program

import (
	"fmt"
	"slices"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
)

// Inputs is a set of fragment inputs, with the same bits as raster.Inputs.
type Inputs uint16

// The fragment inputs.
const (
	InputPixel Inputs = 1 << iota
	InputDepth
	InputTriangle
	InputFront
	InputBarycentric
	InputColor
	InputUV
	InputNormal
	InputPosition
)

// attributes returns the inputs that are interpolated. Both sets have their bits in
// the same order.
func (i Inputs) attributes() layout.Attributes {
	const interpolated = InputBarycentric | InputColor | InputUV | InputNormal | InputPosition
	return layout.Attributes(i&interpolated/InputBarycentric) * layout.Weights
}

// getRequiredInputs returns the inputs that p reads, without those of its callees.
func getRequiredInputs(p *expr.Program) Inputs {
	inputs := Inputs(p.Attributes/layout.Weights) * InputBarycentric
	if p.Inputs.Has(expr.Front, 1) {
		inputs |= InputFront
	}
	return inputs
}

// CollectSourceInputs returns the inputs of the program of source and of its callees, or none if
// it does not compile.
func CollectSourceInputs(source Source, calleeInputs func(*expr.Callee) Inputs) Inputs {
	p, err := source.Program()
	if err != nil {
		return 0
	}
	inputs := getRequiredInputs(p)
	for _, n := range p.Fetches {
		if n.Op == expr.Call {
			inputs |= calleeInputs(n.Source.Callee)
		}
	}
	return inputs
}

// A Binding describes a validated shader.
type Binding struct {
	Inputs   Inputs
	Material shading.Material
	// attributePrograms lists the nested programs that read per-vertex attributes.
	attributePrograms []*expr.Program
}

// BindLeaf returns the binding of a shader that contains no other shader.
func BindLeaf(inputs Inputs, opaque bool) Binding {
	b := Binding{Inputs: inputs}
	b.Material = shading.Material{Attributes: inputs.attributes(), Opacity: shading.MaybeTranslucent, ReadsFront: inputs&InputFront != 0}
	if opaque {
		b.Material.Opacity = shading.Opaque
	}
	return b
}

// BindCustom returns the binding of a shader that the caller implements.
func BindCustom(inputs Inputs, opaque, mayDiscard bool) Binding {
	b := BindLeaf(inputs, opaque)
	b.Material.HasCustomShader, b.Material.MayDiscard = true, mayDiscard
	if inputs&InputUV != 0 { // It may pass the batch to a Texture with any filter.
		b.Material.Attributes |= layout.UVRange | layout.UVDerivative
	}
	return b
}

// BindSource compiles and validates the program of source. bindCallee binds the shaders
// that the program calls. isDepthOnly is as in [Binder].
func BindSource(source Source, isDepthOnly bool, bindCallee func(*expr.Callee) (Binding, error)) (Binding, error) {
	p, err := source.Program()
	if err != nil {
		return Binding{}, fmt.Errorf("shade: %w", err)
	}
	b := Binding{Inputs: getRequiredInputs(p)}
	if p.ReadsCorners {
		b.attributePrograms = []*expr.Program{p}
	}
	callees := map[*expr.Callee]shading.Material{}
	for _, n := range p.Fetches {
		if n.Op != expr.Call {
			continue
		}
		callee, err := bindCallee(n.Source.Callee)
		if err != nil {
			return b, err
		}
		b, callees[n.Source.Callee] = b.Combine(callee), callee.Material
	}
	if err := shading.ValidateSources(p, isDepthOnly); err != nil {
		return b, fmt.Errorf("shade: %w", err)
	}
	b.Material = shading.DescribeProgram(p, func(c *expr.Callee) shading.Material { return callees[c] })
	return b, nil
}

// Combine returns b with the requirements of a shader that it contains.
func (b Binding) Combine(inner Binding) Binding {
	b.Inputs, b.Material = b.Inputs|inner.Inputs, b.Material.Combine(inner.Material)
	for _, p := range inner.attributePrograms {
		if !slices.Contains(b.attributePrograms, p) {
			b.attributePrograms = append(slices.Clip(b.attributePrograms), p) // Other bindings may share the array.
		}
	}
	return b
}

// CheckVertexCount checks that each per-vertex attribute has vertexCount values.
func (b *Binding) CheckVertexCount(vertexCount int) error {
	for _, p := range b.attributePrograms {
		if err := shading.ValidateVertexCount(p, vertexCount); err != nil {
			return fmt.Errorf("shade: %w", err)
		}
	}
	return nil
}
