package expr

import (
	"github.com/raster/raster/internal/layout"
)

// A Program is compiled code with the arguments for its parameters. It is immutable.
type Program struct {
	*Code
	Arguments Arguments
}

// Resolve returns the source that n reads, which is an argument if n has a placeholder.
func (p *Program) Resolve(n *Node) *Source {
	if index := n.Source.Parameter; index != 0 {
		return p.Arguments.Sources[index-1]
	}
	return n.Source
}

// Code is the sequence of steps that computes a Result. It is immutable. Its nodes have
// no Args, so it does not keep the expression graph reachable.
type Code struct {
	// Uniforms has the nodes that initialize the first rows of the UniformBank, and Setup
	// the steps that compute its other rows.
	Uniforms []*Node
	Setup    []Step
	// Steps run on each batch, and write its colors to the ResultBank.
	Steps []Step
	// RowCounts is the number of rows that the steps use in each bank of variable size.
	RowCounts [BankCount]int

	Inputs       InputSet          // the inputs that the steps read
	Attributes   layout.Attributes // the vertex attributes that Inputs are computed from
	Fetches      []*Node           // the nodes with four components
	ReadsCorners bool              // some fetch has the Op Corners
	HasCalls     bool              // some fetch is a Call
	PerObject    bool              // all fragments of a batch must belong to one object
	// ReadsUVDerivative is set if a step other than a Sample with InInputs reads that input.
	ReadsUVDerivative bool
	Discards          bool
	IgnoresAlpha      bool // as Result.IgnoreAlpha
	// AlphaFactors has nodes such that alpha is 1 wherever all of them are at least 1. A
	// fetch stands for its fourth component.
	AlphaFactors []*Node
}

// A Bank is a register file: a list of rows.
type Bank uint8

// The banks.
const (
	InputBank   Bank = iota // indexed by Input
	ResultBank              // four rows, which may alias those of the input Color
	SingleBank              // temporaries of one row
	QuadBank                // temporaries of four rows, each a layout.ColorRows
	UniformBank             // rows of layout.UniformLanes lanes
	BankCount               // the number of banks
)

// A Register identifies one row.
type Register struct {
	Bank Bank
	Row  int32
}

// A Step is one instruction. An operand in the UniformBank is broadcast to all fragments.
type Step struct {
	Op Op
	// Coordinates is where a Sample reads its texture coordinates.
	Coordinates CoordinateSource
	Dst         Register // the first of four rows, for a fetch
	Args        []Register
	Node        *Node // nil unless Op is a fetch
}

// A CoordinateSource is the location of the texture coordinates of a Sample.
type CoordinateSource uint8

// The coordinate sources.
const (
	InArgs        CoordinateSource = iota // in Args, from where they must be copied to contiguous rows
	InInputs                              // in the inputs UV and UVDerivative
	AlreadyCopied                         // in the rows that the latest InArgs step copied
)
