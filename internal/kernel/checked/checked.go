// Package checked interprets kernels, and panics on any access outside the field, array or slice
// that its address was derived from. The build tag rastercheck selects it as the instruction set,
// for tests and fuzzing.
//
// It has 16 lanes, and accesses all the memory that an operation may access on any instruction set.
// It writes a poison value to each lane that the language leaves undefined.
//
// # Listings
//
// internal/gen/listing emits each kernel as lines of tokens. The first lines, numbered from 0,
// declare the bounds of accesses:
//
//	Extent name argument start size rowSize
//
// start and size are in bytes, and a size of 0 means the entire slice. Each other line is an
// operation with its results, its operands, an immediate unless that is 0, and its addresses. v3 is
// a vector, s3 a scalar or a mask, l3 a label and 3 a constant. An address is
//
//	@extent,offset[,index,scale[,row]]
package checked

import (
	"sync"
	"unsafe"
)

// An Argument is one argument of a kernel: a memory range, or an integer.
type Argument struct {
	data    unsafe.Pointer
	size    int // the size of data, in bytes
	integer int
}

// PointerArg passes the memory at p.
func PointerArg[T any](p *T) Argument {
	return Argument{data: unsafe.Pointer(p), size: int(unsafe.Sizeof(*p))}
}

// SliceArg passes the memory of s, up to its length.
func SliceArg[T any](s []T) Argument {
	return Argument{data: unsafe.Pointer(unsafe.SliceData(s)), size: len(s) * int(unsafe.Sizeof(s[0]))}
}

// IntegerArg passes n.
func IntegerArg[T ~int | ~int32 | ~uint16 | ~uint8](n T) Argument { return Argument{integer: int(n)} }

// BoolArg passes b as 1 or 0.
func BoolArg(b bool) Argument { return Argument{integer: boolToInt(b)} }

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A Program is one kernel. Several goroutines may run it at once.
type Program struct {
	name, listing string

	mu   sync.Mutex
	idle []*machine
}

// New returns the program that a listing describes.
func New(name, listing string) *Program {
	return &Program{name: name, listing: listing, idle: []*machine{parseListing(name, listing)}}
}

// Run runs the program, and returns its result, or 0 if it has none. It keeps the arguments on the
// stack, so that a kernel allocates no more than on other instruction sets.
func (p *Program) Run(args ...Argument) int {
	m := p.acquireMachine()
	defer p.releaseMachine(m)
	m.next, m.result = 0, 0
	for m.next < len(m.instrs) {
		in := m.instrs[m.next]
		m.next++
		if in.run == nil {
			in.executeAccess(args)
		} else {
			in.run(in)
		}
	}
	return m.result
}

func (p *Program) acquireMachine() *machine {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return parseListing(p.name, p.listing)
	}
	m := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return m
}

func (p *Program) releaseMachine(m *machine) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, m)
}
