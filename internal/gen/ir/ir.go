// Package ir is the intermediate representation between package vec and the back ends: a tree of
// instructions on typed values, for one vector width.
//
// A back end may rely on these rules, which [Func.Finalize] enforces:
//
//   - A value is set by one instruction, unless it is Mutable.
//   - A value is used only after that instruction, in the same block or in one
//     nested in it. The Head of a loop is a block of its own.
//   - Every access is to a parameter, and every store to one that is Writable.
//   - An access at a constant offset lies within its Extent.
//   - No instruction is an Interleave.
package ir

import (
	"fmt"
	"iter"
)

// BlockLanes is the width of the widest vector, and the number of bits in a mask that is stored in
// memory.
const BlockLanes = 16

// WordSize is the size of a lane in bytes.
const WordSize = 4

// A Target describes the properties of an instruction set that a kernel's source may depend on.
type Target struct {
	// Lanes is the width of a vector: 1, 4, 8 or 16.
	Lanes int
	// InterleaveFactor returns the number of vectors to interleave (1, 2 or 4), where the source
	// allows up to limit, which is 2 or 4. A nil function means 1.
	InterleaveFactor func(limit int) int
}

// A Kind is the type of a value.
type Kind int

// The kinds of value.
const (
	Scalar Kind = iota // one signed integer, as wide as a pointer
	Floats             // a float32 in each lane
	Ints               // an int32 in each lane
	Mask               // a bool in each lane
)

// A Value is a result of an instruction, a parameter or a constant scalar.
type Value struct {
	Kind    Kind
	Def     *Instr // nil for a parameter or a constant scalar
	Mutable bool   // the result of Variable, which Assign may change
	IsConst bool   // a scalar with the constant value N
	N       int
}

// NewConst returns the constant scalar n.
func NewConst(n int) *Value { return &Value{Kind: Scalar, IsConst: true, N: n} }

// An Instr is one operation. The comment on its [Op] says which fields it uses.
type Instr struct {
	Op      *Op
	Results []*Value
	Args    []*Value
	Imm     int

	At, Indices *Address
	// Invariant marks a Load or a Splat, at a constant offset, of memory that does not change
	// during the call. It may be hoisted, delayed or repeated.
	Invariant bool
	Words     []int32

	Cond             Cond
	Head, Body, Else Block
}

// DefineResult adds a result to the instruction, and returns it.
func (in *Instr) DefineResult(k Kind) *Value {
	v := &Value{Kind: k, Def: in, Mutable: in.Op == Variable}
	in.Results = append(in.Results, v)
	return v
}

// listAddresses lists the addresses that the instruction accesses.
func (in *Instr) listAddresses() []*Address {
	switch {
	case in.Indices != nil:
		return []*Address{in.At, in.Indices}
	case in.At != nil:
		return []*Address{in.At}
	}
	return nil
}

// Operands lists every value that the instruction itself references, other than its results.
func (in *Instr) Operands() (all []*Value) {
	all = append(all, in.Args...)
	optional := []*Value{in.Cond.X, in.Cond.Y}
	for _, a := range in.listAddresses() {
		optional = append(optional, a.Index, a.Extent.Row)
	}
	for _, v := range optional {
		if v != nil {
			all = append(all, v)
		}
	}
	return all
}

// A Block is a list of instructions, to be run in order.
type Block []*Instr

// All yields the instructions of b and of the blocks nested in it.
func (b Block) All() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { b.walkInstrs(yield) }
}

func (b Block) walkInstrs(yield func(*Instr) bool) bool {
	for _, in := range b {
		if !yield(in) || !in.Head.walkInstrs(yield) || !in.Body.walkInstrs(yield) || !in.Else.walkInstrs(yield) {
			return false
		}
	}
	return true
}

// A Predicate is the test that a branch or a loop applies to its operands.
type Predicate string

// The first four predicates compare the scalars X and Y, and use Go's operator syntax. The others test
// the lanes of the mask X.
const (
	IsEqual    Predicate = "=="
	IsNotEqual Predicate = "!="
	IsLess     Predicate = "<"
	IsAtLeast  Predicate = ">="
	AnySet     Predicate = "any"
	NoneSet    Predicate = "none"
)

// Negate returns the opposite predicate.
func (t Predicate) Negate() Predicate {
	return map[Predicate]Predicate{
		IsEqual: IsNotEqual, IsNotEqual: IsEqual,
		IsLess: IsAtLeast, IsAtLeast: IsLess,
		AnySet: NoneSet, NoneSet: AnySet,
	}[t]
}

// A Cond is a predicate with its operands.
type Cond struct {
	Predicate Predicate
	X, Y      *Value
}

// An Error is a defect in a kernel's source, or an operation that a back end does not support.
type Error string

func (e Error) Error() string { return string(e) }

// Failf stops generation, by a panic that [CatchFailure] turns into an error.
func Failf(format string, args ...any) { panic(Error(fmt.Sprintf(format, args...))) }

// CatchFailure runs f, and returns the error if it calls [Failf].
func CatchFailure(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case Error:
			err = r
		default:
			panic(r)
		}
	}()
	f()
	return nil
}
