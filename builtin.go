package raster

import (
	"errors"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
)

type binder = program.Binder[Shader]

// A builtInShader is one of this module's shaders. They pass color rows to each other
// without copying.
type builtInShader interface {
	// bindShader validates the shader and returns its requirements.
	bindShader(b *binder) (program.Binding, error)
	// shadeRows returns the colors of a batch, given its vertex colors in. The result is
	// dst, which may alias in, or in itself.
	shadeRows(f *Fragments, dst, in *layout.ColorRows) *layout.ColorRows
}

// asBuiltIn switches on the concrete type, because a custom shader inherits the methods
// of a built-in shader that it embeds.
func asBuiltIn(s Shader) (builtInShader, bool) {
	switch s := s.(type) {
	case vertexColors:
		return s, true
	case *solidShader:
		return s, true
	case *productShader:
		return s, true
	case *Phong:
		return s, true
	case *Texture:
		return s, true
	case *program.Shader[Inputs, *Fragments]:
		return (*programShader)(s), true
	}
	return nil, false
}

// shaderDispatcher implements program.Dispatcher.
type shaderDispatcher struct{}

func (*shaderDispatcher) IsBuiltIn(s Shader) bool {
	_, ok := asBuiltIn(s)
	return ok
}

func (*shaderDispatcher) BindShader(b *binder, s Shader) (program.Binding, error) {
	if builtIn, ok := asBuiltIn(s); ok {
		return builtIn.bindShader(b)
	}
	f, isFunc := s.(*funcShader)
	if isFunc && f.shadeFragment == nil {
		return program.Binding{}, errors.New("the shade argument of ShaderFunc or OpaqueFunc is nil")
	}
	declaration, ok := s.(interface{ Opaque() bool })
	isOpaque := ok && declaration.Opaque()
	return program.BindCustom(program.Inputs(s.Inputs()), isOpaque, !isFunc && !isOpaque), nil
}

// IsOpaque reports whether s is known to discard nothing and to give every fragment an
// alpha of 1. For a built-in shader, that follows from its colors and texels. A custom
// shader declares it with an Opaque method; see [Shader].
//
// It is false for nil, for an invalid shader, and for one whose alpha depends on the
// vertex colors. It compiles a shader of package shade or pbr, as its first draw would.
func IsOpaque(s Shader) bool {
	if s == nil {
		return false
	}
	binding, err := (&binder{Dispatcher: new(shaderDispatcher)}).Bind(s)
	return err == nil && binding.Material.Opacity == shading.Opaque
}

// collectInputs returns the inputs of s, except those of shaders that are in visited.
func collectInputs(s Shader, visited *program.VisitedSet[Shader]) Inputs {
	if _, ok := asBuiltIn(s); ok && !visited.Visit(s) {
		return 0
	}
	switch s := s.(type) {
	case *Phong:
		return InputNormal | collectInputs(s.baseShader(), visited)
	case *productShader:
		if s.isSquare {
			return collectInputs(s.a, visited)
		}
		return collectInputs(s.a, visited) | collectInputs(s.b, visited)
	case *program.Shader[Inputs, *Fragments]:
		return Inputs(program.CollectSourceInputs(s.Source, func(callee *expr.Callee) program.Inputs {
			return program.Inputs(collectInputs(callee.Shader.(Shader), visited))
		}))
	}
	return s.Inputs()
}

// A programShader is a shader of package shade or pbr, as a builtInShader.
type programShader program.Shader[Inputs, *Fragments]

func (s *programShader) bindShader(b *binder) (program.Binding, error) {
	return program.BindSource(s.Source, b.IsDepthOnly, func(callee *expr.Callee) (program.Binding, error) {
		return b.Bind(callee.Shader.(Shader))
	})
}

func (s *programShader) shadeRows(f *Fragments, dst, in *layout.ColorRows) *layout.ColorRows {
	f.context().RunProgram(s.Source, dst, in)
	return dst
}

// A programCaller is Fragments as a shading.Caller.
type programCaller Fragments

func (c *programCaller) Call(callee *expr.Callee, dst, in *layout.ColorRows) {
	f := (*Fragments)(c)
	f.batch().Copy(dst, f.runShader(callee.Shader.(Shader), dst, in))
}
