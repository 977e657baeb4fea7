package program

import (
	"sync"

	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/sealed"
)

// A Source compiles the program of a shader. Every call returns the same result.
type Source interface {
	Program() (*expr.Program, error)
}

// An Expression is a Source that compiles an expression graph on first use.
type Expression struct {
	Result expr.Result

	once    sync.Once
	program *expr.Program
	err     error
}

// Program implements [Source].
func (e *Expression) Program() (*expr.Program, error) {
	e.once.Do(func() { e.program, e.err = expr.Compile(e.Result) })
	return e.program, e.err
}

// A Shader runs the program of a Source. Its type parameters stand for types of package
// raster, which imports this one: *Shader[raster.Inputs, *raster.Fragments] implements
// raster.Shader.
type Shader[I ~uint16, F sealed.Holder[Context]] struct{ Source Source }

// Inputs returns the inputs of the program and its callees, or none if it is invalid.
func (s *Shader[I, F]) Inputs() I { return I(s.collectInputs(new(VisitedSet[*Shader[I, F]]))) }

func (s *Shader[I, F]) collectInputs(visited *VisitedSet[*Shader[I, F]]) Inputs {
	if !visited.Visit(s) {
		return 0
	}
	return CollectSourceInputs(s.Source, func(callee *expr.Callee) Inputs {
		if nested, ok := callee.Shader.(*Shader[I, F]); ok {
			return nested.collectInputs(visited)
		}
		return Inputs(callee.Shader.(interface{ Inputs() I }).Inputs())
	})
}

// Shade runs the program in place, on behalf of a custom shader.
func (s *Shader[I, F]) Shade(fragments F) {
	c := sealed.ValueOf(fragments)
	c.RequireBatch()
	c.RunProgram(s.Source, c.Color, c.Color)
}

// SourceOf returns the source of shader if it is a [Shader], and otherwise nil.
func SourceOf[I ~uint16, F sealed.Holder[Context]](shader interface {
	Inputs() I
	Shade(F)
},
) Source {
	if s, ok := shader.(*Shader[I, F]); ok {
		return s.Source
	}
	return nil
}
