package expr

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/raster/raster/internal/layout"
)

// Arguments are the values of a program's parameters.
type Arguments struct {
	Constants []float32 // indexed by the Index of a Parameter node
	Sources   []*Source // indexed by Source.Parameter - 1
}

// A Template is an expression with parameters. It is compiled on first use, and its
// code is shared by the programs for all Arguments.
type Template struct{ compile func() (*Program, error) }

// NewTemplate returns the template of the expression that build returns. It calls build
// at most once, and then drops the reference to it.
func NewTemplate(build func() Result) *Template {
	return &Template{sync.OnceValues(func() (*Program, error) { return Compile(build()) })}
}

// Instantiate returns the program that runs the template's code with arguments.
func (t *Template) Instantiate(arguments Arguments) (Program, error) {
	p, err := t.compile()
	if err != nil {
		return Program{}, err
	}
	return Program{p.Code, arguments}, nil
}

// A Signature separates the structure of some expressions from their values.
type Signature struct {
	// Key is equal for two sets of expressions only if one Template serves both. It
	// references no memory of theirs.
	Key       string
	Arguments Arguments
	// NodeCount is the number of nodes that were visited.
	NodeCount int
}

// maxParameterizedNodes is the size above which expressions are keyed by identity. Large
// expressions are rarely repeated, and gain the most from their constants being known.
const maxParameterizedNodes = 512

// Parameterize returns the signature of the expressions that visit passes to a
// Parameterizer. build calls visit again, and the Parameterizer then returns copies of
// the expressions that read parameters instead of the Arguments.
func Parameterize[T any](visit func(*Parameterizer) T) (s Signature, build func() T) {
	p := &Parameterizer{key: make([]byte, 0, 256)}
	visit(p)
	nodeCount, byIdentity := p.nodeCount, p.nodeCount > maxParameterizedNodes
	if byIdentity {
		p = &Parameterizer{byIdentity: true}
		visit(p)
	}
	s = Signature{string(p.key), Arguments{slices.Clone(p.arguments.Constants), slices.Clone(p.arguments.Sources)}, nodeCount}
	return s, func() T { return visit(&Parameterizer{byIdentity: byIdentity, isBuilding: true}) }
}

// A Parameterizer serializes the structure of expressions into a key, and collects their
// constants, variables, textures and attributes as arguments. Equal arguments share a
// parameter, so that the compiler still finds the common subexpressions.
type Parameterizer struct {
	byIdentity bool // only the roots that are constants become parameters
	isBuilding bool // copies of the nodes are created

	key       []byte
	arguments Arguments
	nodeCount int

	indices        map[*Node]int // the position of each visited node in copies
	copies         []*Node       // all nil unless isBuilding
	innerConstants []int         // the parameters that replace operands, as opposed to roots
}

// Literals selects the constant values that become part of the key instead of
// parameters. Each multiplies the number of templates, so it must either save steps or
// affect rounding.
type Literals uint8

// The literals.
const (
	LiteralZero      Literals = 1 << iota // all components are 0
	LiteralOne                            // all components are 1
	ComponentPattern                      // which components are 0, and which are equal to each other
)

// Each record of a key starts with an Op or one of these tags.
const (
	tagInteger = iota + uint64(Discard) + 1
	tagIdentity
	tagNil
	tagRoot
)

func (p *Parameterizer) appendKey(values ...uint64) {
	for _, v := range values {
		p.key = binary.AppendUvarint(p.key, v)
	}
}

// AddInteger adds value to the key.
func (p *Parameterizer) AddInteger(value int) { p.appendKey(tagInteger, uint64(value)) }

// AddIdentity adds nodes to the key without parameterizing them: a constant by its
// value, and any other node by its serial number.
func (p *Parameterizer) AddIdentity(nodes ...*Node) {
	for _, n := range nodes {
		switch {
		case n == nil:
			p.appendKey(tagNil)
		case n.Op == Constant:
			p.appendKey(uint64(Constant), uint64(math.Float32bits(n.Value)))
		default:
			p.appendKey(tagIdentity, n.serial)
		}
	}
}

// AddSource adds source to the arguments, and returns the placeholder that stands for it.
func (p *Parameterizer) AddSource(source *Source) Source {
	index := slices.IndexFunc(p.arguments.Sources, source.readsSameData)
	if index < 0 {
		index, p.arguments.Sources = len(p.arguments.Sources), append(p.arguments.Sources, source)
	}
	p.AddInteger(index)
	return Source{Parameter: index + 1}
}

// readsSameData reports whether s and other are equal, or are attributes of one slice.
func (s *Source) readsSameData(other *Source) bool {
	a, b := s.Attribute, other.Attribute
	if a == nil || b == nil {
		return *s == *other
	}
	return a.Width == b.Width && len(a.Values) == len(b.Values) && unsafe.SliceData(a.Values) == unsafe.SliceData(b.Values)
}

// AddVector parameterizes the components of a vector, and returns their copies. If all
// are the same constant, they share one parameter.
func (p *Parameterizer) AddVector(components []*Node, literals Literals) (copies [4]*Node) {
	first, isSplat := components[0].ConstantValue()
	for _, n := range components[1:] {
		isSplat = isSplat && n.Is(first)
	}
	isLiteral := isSplat && (first == 0 && literals&LiteralZero != 0 || first == 1 && literals&LiteralOne != 0)
	var parameters [4]int
	for k, n := range components {
		switch value, isConstant := n.ConstantValue(); {
		case !isConstant:
			index := p.addNode(n)
			p.appendKey(tagRoot, uint64(index))
			copies[k] = p.copies[index]
			continue
		case isLiteral || value == 0 && literals&ComponentPattern != 0:
			copies[k] = defaultToZero(n)
			p.AddIdentity(copies[k])
		default:
			equal := slices.IndexFunc(components[:k], func(other *Node) bool { return other.Is(value) })
			if equal >= 0 && (isSplat || literals&ComponentPattern != 0) {
				parameters[k] = parameters[equal]
			} else {
				parameters[k] = p.addConstant(value)
			}
			copies[k] = p.newParameter(parameters[k])
		}
		p.nodeCount++
	}
	return copies
}

func (p *Parameterizer) addConstant(value float32) (index int) {
	p.arguments.Constants = append(p.arguments.Constants, value)
	return len(p.arguments.Constants) - 1
}

func (p *Parameterizer) newParameter(index int) *Node {
	p.appendKey(uint64(Parameter), uint64(index))
	if !p.isBuilding {
		return nil
	}
	return initNode(&Node{Op: Parameter, Index: index})
}

// addNode visits n and its operands once each, and returns the index of n in p.copies.
func (p *Parameterizer) addNode(n *Node) int {
	if index, ok := p.indices[n]; ok {
		return index
	}
	p.nodeCount++
	copied := n
	switch {
	case p.byIdentity || p.nodeCount > maxParameterizedNodes || !n.isParameterizable():
		p.AddIdentity(n)
	case n.Op == Constant:
		copied = p.newParameter(p.addInnerConstant(n.Value))
	default:
		copied = p.addOperation(n)
	}
	if p.indices == nil {
		p.indices = map[*Node]int{}
	}
	p.indices[n], p.copies = len(p.copies), append(p.copies, copied)
	return len(p.copies) - 1
}

// isParameterizable is false for the nodes that a template uses unchanged: inputs, which
// are global; calls, shadows and tables, which the rest of the template may read too; and
// the constants that simplification and fusion look for.
func (n *Node) isParameterizable() bool {
	switch n.Op {
	case Constant:
		return n.Value != 0 && n.Value != 1 && n.Value != layout.MinSquaredLength
	case Variable, TextureSize, Interpolated, Component, Sample, Corners:
		return true
	}
	return n.Op.isArithmetic()
}

func (p *Parameterizer) addInnerConstant(value float32) (index int) {
	for _, index := range p.innerConstants {
		if p.arguments.Constants[index] == value {
			return index
		}
	}
	index = p.addConstant(value)
	p.innerConstants = append(p.innerConstants, index)
	return index
}

// addOperation visits the operands and the source of n, and returns its copy.
func (p *Parameterizer) addOperation(n *Node) *Node {
	var operands [layout.MaxOperands]int
	for k, arg := range n.Args {
		operands[k] = p.addNode(arg)
	}
	p.appendKey(uint64(n.Op), uint64(n.Index), uint64(len(n.Args)))
	for _, index := range operands[:len(n.Args)] {
		p.appendKey(uint64(index))
	}
	var placeholder Source
	if n.Source != nil {
		placeholder = p.AddSource(n.Source)
	}
	if !p.isBuilding {
		return nil
	}
	copied := &Node{Op: n.Op, Index: n.Index}
	if n.Source != nil {
		copied.Source = new(placeholder)
	}
	for _, index := range operands[:len(n.Args)] {
		copied.Args = append(copied.Args, p.copies[index])
	}
	return initNode(copied)
}
