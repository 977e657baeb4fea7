package expr

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/raster/raster/internal/layout"
)

// MaxNodes bounds the time and the memory that one compilation takes.
const MaxNodes = 1 << 16

// A Result holds the outputs of an expression.
type Result struct {
	Color [4]*Node
	// Discard, if it is not nil, is true for the fragments to discard.
	Discard *Node
	// IgnoreAlpha means that Color[3] is data, and that the fragments are opaque.
	IgnoreAlpha bool
}

// A value represents all the nodes of an expression that compute the same result.
type value struct {
	node     *Node // the first of those nodes
	op       Op
	args     []*value
	uses     int  // the number of references from other values and from the Result
	uniform  bool // it is constant over all fragments of an object
	register Register
}

// Compile returns the program that computes r.
func Compile(r Result) (*Program, error) {
	roots := make([]*Node, 0, 5)
	for _, n := range r.Color {
		roots = append(roots, defaultToZero(n))
	}
	if r.Discard != nil {
		roots = append(roots, initNode(&Node{Op: Discard, Args: []*Node{r.Discard}}))
	}
	nodes, err := collectNodes(roots)
	if err != nil {
		return nil, err
	}
	values, valueOf := mergeCommonSubexpressions(nodes)
	for _, root := range roots {
		valueOf[root].uses++
	}
	fuseValues(values)
	var color [4]*value
	for k := range color {
		color[k] = valueOf[roots[k]]
	}
	code := allocateRegisters(slices.DeleteFunc(values, func(v *value) bool { return v.uses == 0 }), color)
	code.Discards, code.IgnoresAlpha = r.Discard != nil, r.IgnoreAlpha
	if !r.IgnoreAlpha {
		code.AlphaFactors = findAlphaFactors(roots[3], valueOf)
	}
	return &Program{Code: code}, nil
}

// collectNodes returns the nodes that are reachable from roots, in creation order.
func collectNodes(roots []*Node) (nodes []*Node, err error) {
	seen := make(map[*Node]bool, 256)
	visit := func(candidates []*Node) {
		for _, n := range candidates {
			if !seen[n] {
				seen[n], nodes = true, append(nodes, n)
			}
		}
	}
	visit(roots)
	for i := 0; i < len(nodes); i++ {
		if nodes[i].Op == Invalid {
			return nil, *nodes[i].Source.Err
		}
		if i >= MaxNodes {
			return nil, fmt.Errorf("the expression exceeds the limit of %d operations", MaxNodes)
		}
		visit(nodes[i].Args)
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return cmp.Compare(a.serial, b.serial) })
	return nodes, nil
}

// A valueKey is equal for nodes that compute the same value.
type valueKey struct {
	op            Op
	bits          uint32
	index, source int
	args          [layout.MaxOperands]*value
}

// A valueTable eliminates common subexpressions by value numbering.
type valueTable struct {
	values    []*value // in evaluation order
	valueOf   map[*Node]*value
	byKey     map[valueKey]*value
	sourceIDs map[any]int // by Source.identity, starting at 1
}

// mergeCommonSubexpressions returns the distinct values of nodes, and the value of each node.
func mergeCommonSubexpressions(nodes []*Node) (values []*value, valueOf map[*Node]*value) {
	t := valueTable{valueOf: make(map[*Node]*value, len(nodes)), byKey: make(map[valueKey]*value, len(nodes)), sourceIDs: map[any]int{}}
	for _, n := range nodes {
		t.insertNode(n)
	}
	return t.values, t.valueOf
}

// insertNode returns the value of n. It recurses only into expanded interpolations, since
// all other operands have been inserted before their users.
func (t *valueTable) insertNode(n *Node) *value {
	if v := t.valueOf[n]; v != nil {
		return v
	}
	if n.Op == Interpolated {
		t.valueOf[n] = t.insertNode(expandInterpolation(n))
		return t.valueOf[n]
	}
	key := valueKey{op: n.Op, bits: math.Float32bits(n.Value), index: n.Index}
	for k, arg := range n.Args {
		key.args[k] = t.insertNode(arg)
	}
	if n.Source != nil {
		identity := n.Source.identity()
		key.source = cmp.Or(t.sourceIDs[identity], len(t.sourceIDs)+1)
		t.sourceIDs[identity] = key.source
	}
	v := t.byKey[key]
	if v == nil {
		v = newValue(n, slices.Clone(key.args[:len(n.Args)]))
		t.byKey[key], t.values = v, append(t.values, v)
	}
	t.valueOf[n] = v
	return v
}

// identity returns a comparable value that is equal for sources that give the same
// results. Calls of one shader have the same identity if the shader is comparable.
func (s *Source) identity() any {
	if s.Callee != nil && reflect.ValueOf(s.Callee.Shader).Comparable() {
		return *s.Callee
	}
	return *s
}

func newValue(n *Node, args []*value) *value {
	v := &value{node: n, op: n.Op, args: args, uniform: n.Op < InputRow || n.Op.isArithmetic()}
	for _, arg := range args {
		arg.uses++
		v.uniform = v.uniform && arg.uniform
	}
	return v
}

// findAlphaFactors returns the Code.AlphaFactors for the alpha n.
func findAlphaFactors(n *Node, valueOf map[*Node]*value) (leaves []*Node) {
	seen := map[*Node]bool{}
	var walk func(n *Node)
	walk = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		switch n.Op {
		case Mul, Min:
			walk(n.Args[0])
			walk(n.Args[1])
		case Max:
			walk(n.Args[0])
		case Select:
			walk(n.Args[1])
			walk(n.Args[2])
		default:
			if n.Op == Component && n.Index == 3 {
				n = n.Args[0]
			}
			leaves = append(leaves, valueOf[n].node.withoutOperands())
		}
	}
	walk(n)
	return leaves
}
