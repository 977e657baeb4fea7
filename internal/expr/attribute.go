package expr

// An Attribute has Width values for each vertex of a mesh.
type Attribute struct {
	Values []float32
	Width  int
}

// Len returns the number of vertices.
func (a *Attribute) Len() int { return len(a.Values) / a.Width }

// NewInterpolation returns the value of a, interpolated across each primitive.
func NewInterpolation(a *Attribute) (v Vector) {
	source := &Source{Attribute: a}
	for k := range a.Width {
		v.nodes[k] = initNode(&Node{Op: Interpolated, Index: k, Source: source})
	}
	return v
}

// These are the values of Index in a Corners fetch.
const (
	WithoutBase = iota
	WithBase    // the value at the first corner is added
)

// expandInterpolation returns the fetch that an Interpolated node stands for. It is built only for
// compilation, since a model may hold thousands of attributes. It is exact where all corners have
// the same value.
func expandInterpolation(n *Node) *Node {
	return NewFetch(Corners, WithBase, *n.Source, Weight.Node(1), Weight.Node(2))[n.Index]
}

// differentiateInterpolation returns the derivative of the Interpolated node n along axis.
func differentiateInterpolation(n *Node, axis int) *Node {
	return NewFetch(Corners, WithoutBase, *n.Source, differentiateInput(Weight+1, axis), differentiateInput(Weight+2, axis))[n.Index]
}
