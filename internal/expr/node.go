// Package expr compiles the expressions of package shade into programs.
//
// An expression is a directed acyclic graph of nodes, each with one float32 value per
// fragment. A node is immutable and is created after its operands, so creation order is a
// topological order. [Compile] eliminates common subexpressions, fuses operations, and
// allocates a register for each value. A register is a row, with one lane per fragment of
// a batch. Package shading interprets the resulting steps.
//
// A [Template] is compiled once for many expressions that differ only in their leaves.
package expr

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/texture"
)

// A Node is one scalar operation of an expression. As an operand, nil is the constant 0.
type Node struct {
	Op     Op
	Value  float32 // the value of a Constant, or the radius of a Shadow
	Args   []*Node
	Index  int // its meaning depends on Op
	Source *Source

	serial      uint64
	derivatives [2]atomic.Pointer[Node] // cached by Differentiate, for each axis
}

// A Source is external data that a node reads. The Op determines which field is set.
type Source struct {
	Variable  *float32
	Texture   Texture
	Callee    *Callee
	Attribute *Attribute
	Table     *Table
	Shadows   *ShadowMap
	Occlusion *OcclusionMap
	Err       *error
	// Parameter, if it is not 0, makes this a placeholder. See [Program.Resolve].
	Parameter int
}

// A Texture is a *raster.Texture.
type Texture interface {
	// Sampler validates the texture, and returns its current state.
	Sampler() (texture.Sampler, error)
}

// A Callee holds a raster.Shader. The field is untyped because package raster imports this
// one.
type Callee struct{ Shader any }

// A Table is a lookup table of finite colors, which may exceed 1.
type Table struct {
	Layout layout.TableLayout
	Texels []float32
}

// A ShadowMap holds depths, in the layout that layout.ShadowWindow describes.
type ShadowMap struct {
	View   layout.ShadowView
	Depths []float32
}

// An OcclusionMap holds rows of texels, in the format that layout.OcclusionBits describes.
type OcclusionMap struct {
	View   layout.OcclusionView
	Texels []uint32
}

var lastSerial atomic.Uint64

// initNode assigns the serial number of a new node, and replaces its nil operands with 0.
func initNode(n *Node) *Node {
	for i, arg := range n.Args {
		n.Args[i] = defaultToZero(arg)
	}
	n.serial = lastSerial.Add(1)
	return n
}

var (
	zero = &Node{Op: Constant}
	one  = NewConstant(1)
)

func defaultToZero(n *Node) *Node {
	if n == nil {
		return zero
	}
	return n
}

// NewConstant returns a constant, or an Invalid node if v is NaN.
func NewConstant(v float32) *Node {
	if v != v {
		return NewInvalid(errors.New("a constant is NaN (mathgl's Normalize returns NaN for a zero vector)"))
	}
	return initNode(&Node{Op: Constant, Value: v})
}

// NewNaN returns the canonical NaN, which NewConstant rejects.
func NewNaN() *Node { return initNode(&Node{Op: Constant, Value: math.Float32frombits(0x7fc00000)}) }

// NewInvalid returns a node that makes Compile return err for any expression that contains
// it.
func NewInvalid(err error) *Node { return NewLeaf(Invalid, 0, Source{Err: &err}) }

// NewLeaf returns a node for an op that has a Source and no operands.
func NewLeaf(op Op, index int, s Source) *Node {
	return initNode(&Node{Op: op, Index: index, Source: &s})
}

// NewFetch returns the four components of a fetch op.
func NewFetch(op Op, index int, s Source, args ...*Node) [4]*Node {
	return splitComponents(initNode(&Node{Op: op, Index: index, Source: &s, Args: args}))
}

func splitComponents(fetch *Node) (p [4]*Node) {
	for k := range p {
		p[k] = initNode(&Node{Op: Component, Index: k, Args: []*Node{fetch}})
	}
	return p
}

// NewShadowLookup returns the visibility of a light from position, filtered over radius
// texels of m.
func NewShadowLookup(m *ShadowMap, radius float32, position, normal Vector) *Node {
	args := slices.Concat(position.nodes[:3], normal.nodes[:3])
	return splitComponents(initNode(&Node{Op: Shadow, Value: radius, Source: &Source{Shadows: m}, Args: args}))[0]
}

// withoutOperands returns n, or a copy that does not keep its operands reachable.
func (n *Node) withoutOperands() *Node {
	if len(n.Args) == 0 {
		return n
	}
	return &Node{Op: n.Op, Value: n.Value, Index: n.Index, Source: n.Source}
}

// Is reports whether n is the constant v.
func (n *Node) Is(v float32) bool {
	value, ok := n.ConstantValue()
	return ok && value == v
}

// ConstantValue returns the value of n, if it is a constant.
func (n *Node) ConstantValue() (value float32, ok bool) {
	return defaultToZero(n).Value, defaultToZero(n).Op == Constant
}

// ApplyOp returns the result of an arithmetic op. It retains args.
func ApplyOp(op Op, args ...*Node) *Node {
	for i, arg := range args {
		args[i] = defaultToZero(arg)
	}
	if simplified := simplifyOp(op, args); simplified != nil {
		return simplified
	}
	return initNode(&Node{Op: op, Args: args})
}

// simplifyOp applies constant folding and algebraic identities. It returns nil if none
// applies.
func simplifyOp(op Op, args []*Node) *Node {
	if len(args) < 2 {
		return nil
	}
	a, b := args[0], args[1]
	if value, ok := foldConstants(op, a, b); ok {
		return NewConstant(value)
	}
	switch {
	case op == Add && a.Is(0), op == Mul && (a.Is(1) || b.Is(0)), op == Mix && args[2].Is(1):
		return b
	case (op == Add || op == Sub) && b.Is(0), op == Mul && (b.Is(1) || a.Is(0)), op == Div && (b.Is(1) || a.Is(0)),
		op == Mix && (args[2].Is(0) || a.Is(0) && b.Is(0)):
		return a
	case op == Select && (a.Is(1) || b.Is(0) && args[2].Is(0)):
		return b
	case op == Select && a.Is(0):
		return args[2]
	}
	return nil
}

// foldConstants computes op as its kernel would. ok is false unless a and b are constants
// and the result is not NaN.
func foldConstants(op Op, a, b *Node) (value float32, ok bool) {
	if a.Op != Constant || b.Op != Constant {
		return 0, false
	}
	switch x, y := a.Value, b.Value; op {
	case Add:
		value = x + y
	case Sub:
		value = x - y
	case Mul:
		value = x * y
	case Div:
		value = x / y
	case Min:
		value = min(x, y)
	case Max:
		value = max(x, y)
	default:
		return 0, false
	}
	return value, value == value
}
