package program

import (
	"fmt"

	"github.com/raster/raster/internal/parallel"
)

// A Dispatcher knows the concrete types of the shader interface S, which is raster.Shader.
type Dispatcher[S comparable] interface {
	// IsBuiltIn reports whether shader is one of this module's. Only those are known to
	// be comparable.
	IsBuiltIn(shader S) bool
	// BindShader validates shader, and binds the shaders that it contains with binder.
	BindShader(binder *Binder[S], shader S) (Binding, error)
}

const (
	// maxNestingDepth stops the recursion into a shader that contains itself.
	maxNestingDepth = 64
	// untrackedVisits is the number of shaders that a traversal visits before it starts
	// to detect repeats. Most traversals end sooner, and need no map.
	untrackedVisits = 16
)

// A Binder binds graphs of shaders, in time linear in the number of distinct shaders.
type Binder[S comparable] struct {
	Dispatcher   Dispatcher[S]
	Cancellation *parallel.Cancellation // optional
	IsDepthOnly  bool                   // as in shading.ValidateSources

	depth, visitCount int
	bindings          map[S]Binding // of the current graph
}

// Bind validates shader and returns its binding.
func (b *Binder[S]) Bind(shader S) (binding Binding, err error) {
	if b.Cancellation != nil && b.Cancellation.IsCanceled() {
		return Binding{}, b.Cancellation.Err()
	}
	if b.depth > maxNestingDepth {
		return Binding{}, fmt.Errorf("shaders are nested over %d levels deep", maxNestingDepth)
	}
	if b.depth == 0 {
		b.visitCount, b.bindings = 0, nil
	}
	b.visitCount++
	b.depth++
	if b.visitCount > untrackedVisits && b.Dispatcher.IsBuiltIn(shader) {
		binding, err = b.bindMemoized(shader)
	} else {
		binding, err = b.Dispatcher.BindShader(b, shader)
	}
	b.depth--
	return binding, err
}

func (b *Binder[S]) bindMemoized(shader S) (Binding, error) {
	if binding, ok := b.bindings[shader]; ok {
		return binding, nil
	}
	binding, err := b.Dispatcher.BindShader(b, shader)
	if err == nil {
		if b.bindings == nil {
			b.bindings = map[S]Binding{}
		}
		b.bindings[shader] = binding
	}
	return binding, err
}

// A VisitedSet keeps the traversal of a graph of shaders linear. The zero value is empty.
type VisitedSet[S comparable] struct {
	visitCount int
	visited    map[S]bool
}

// Visit reports whether to descend into shader. It may report true for a repeat among
// the first few visits.
func (v *VisitedSet[S]) Visit(shader S) bool {
	if v.visitCount++; v.visitCount <= untrackedVisits {
		return true
	}
	if v.visited == nil {
		v.visited = map[S]bool{}
	}
	isNew := !v.visited[shader]
	v.visited[shader] = true
	return isNew
}
