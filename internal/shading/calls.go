package shading

import (
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/layout"
)

// A Caller runs the shaders that a program calls.
type Caller interface {
	// Call sets dst to the colors of shader, given the vertex colors in.
	Call(shader *expr.Callee, dst, in *layout.ColorRows)
}

// A callScope is the extent of one outermost Run. Within it, the results of nested
// programs are memoized, because one program may be reached by exponentially many paths.
//
// A custom shader may change the fragments' inputs between the calls that it makes. It
// passes its own color rows as in, so each of those calls starts a new scope.
type callScope struct {
	in          *layout.ColorRows // the vertex colors, or nil outside any Run
	firstResult int               // the scope's first index in Batch.results
}

// A programResult holds the colors of a program that has run in the current scope.
type programResult struct {
	program *expr.Program
	colors  *layout.ColorRows
}

// Run sets dst to the colors of p, given the vertex colors in, which dst may alias. It
// returns an error only if p, or its attributes' length, has not been validated.
func (b *Batch) Run(p *expr.Program, dst, in *layout.ColorRows, caller Caller) error {
	switch {
	case !p.HasCalls: // Running it once for each caller is linear already.
		return b.interpretProgram(p, dst, in, caller)
	case in == b.scope.in:
		return b.runMemoized(p, dst, in, caller)
	}
	outer := b.scope
	b.scope = callScope{in, len(b.results)}
	err := b.interpretProgram(p, dst, in, caller)
	b.releaseResults(b.scope.firstResult)
	b.scope = outer
	return err
}

func (b *Batch) runMemoized(p *expr.Program, dst, in *layout.ColorRows, caller Caller) error {
	for _, result := range b.results[b.scope.firstResult:] {
		if result.program == p {
			b.Copy(dst, result.colors)
			return nil
		}
	}
	if err := b.interpretProgram(p, dst, in, caller); err != nil {
		return err
	}
	colors := b.AcquireRows()
	b.Copy(colors, dst)
	b.results = append(b.results, programResult{p, colors})
	return nil
}

// releaseResults drops the memoized results from index first on.
func (b *Batch) releaseResults(first int) {
	for _, result := range b.results[first:] {
		b.ReleaseRows(result.colors)
	}
	clear(b.results[first:])
	b.results = b.results[:first]
}

// interpretProgram runs p on the interpreter for the current call depth.
func (b *Batch) interpretProgram(p *expr.Program, dst, in *layout.ColorRows, caller Caller) error {
	if b.callDepth == len(b.interpreters) {
		b.interpreters = append(b.interpreters, newInterpreter(b))
	}
	m := b.interpreters[b.callDepth]
	b.callDepth++
	err := m.runProgram(p, dst, in, caller)
	b.callDepth--
	return err
}

// resetCalls drops every reference to a program, and the state that a panic in a
// custom shader leaves behind.
func (b *Batch) resetCalls() {
	b.releaseResults(0)
	b.scope, b.callDepth = callScope{}, 0
	for _, m := range b.interpreters {
		m.releaseReferences()
	}
}
