// Package vec is the embedded language that kernels are written in. It operates on vectors of
// 32-bit lanes, whose lane count depends on the target.
//
// Calling one of its functions computes nothing: it appends an instruction to the kernel that is
// being compiled. Go's own loops and branches therefore run at generation time, and unroll or
// specialize code, while [While] and [If] run in the kernel. The methods are named as in Go's
// experimental simd package.
//
// It is meant for a dot import. docs/kernels.md is the guide.
package vec

import (
	"fmt"
	"reflect"

	"github.com/raster/raster/internal/gen/interleave"
	"github.com/raster/raster/internal/gen/ir"
)

// A Kernel is a function to be generated.
type Kernel struct {
	Name string
	// Doc continues the sentence that starts with the name.
	Doc string
	// Body declares the parameters in order, with [DeclarePointerParam], [DeclareIntParam] and the other Param
	// functions, and emits the code. It runs once for each target.
	Body func()
}

// A kernelBuilder holds the kernel that is being compiled.
type kernelBuilder struct {
	fn         *ir.Func
	target     ir.Target
	prototypes []prototype
	block      ir.Block // the innermost open block
	depth      int      // the number of open blocks that enclose it
	lanes      int      // the current lane count, which interleaving multiplies
}

var activeBuilder *kernelBuilder

// Compile translates k to IR for the target t. It is not safe for concurrent use.
func (k Kernel) Compile(t ir.Target) (*ir.Func, error) {
	fn := &ir.Func{Name: k.Name, Lanes: t.Lanes}
	activeBuilder = &kernelBuilder{fn: fn, target: t, lanes: t.Lanes}
	defer func() { activeBuilder = nil }()
	err := ir.CatchFailure(func() {
		k.Body()
		fn.Body = activeBuilder.block
		interleave.ExpandRegions(fn)
		fn.Finalize()
	})
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	return fn, nil
}

// Return makes x the kernel's result, an int. It must come last.
func Return(x Scalar) { setResult(x, reflect.TypeFor[int]()) }

// ReturnBool makes c the kernel's result, a bool. It must come last.
func ReturnBool(c Cond) { setResult(c.Scalar(), reflect.TypeFor[bool]()) }

func setResult(x Scalar, t reflect.Type) {
	if activeBuilder.depth > 0 || activeBuilder.fn.Result != nil {
		ir.Failf("Return must be called at most once, outside any branch or loop")
	}
	activeBuilder.fn.Result, activeBuilder.fn.ResultType = x.v, t
}

// emitInstr adds an instruction to the open block.
func emitInstr(in ir.Instr) *ir.Instr {
	if activeBuilder.fn.Result != nil {
		ir.Failf("instruction %s follows Return", in.Op.Name)
	}
	for _, v := range in.Args {
		if v == nil {
			ir.Failf("an operand of %s is uninitialized", in.Op.Name)
		}
	}
	activeBuilder.block = append(activeBuilder.block, &in)
	return &in
}

// emitPure emits a pure operation.
func emitPure(op *ir.Op, args ...*ir.Value) *ir.Value {
	return emitInstr(ir.Instr{Op: op, Args: args}).DefineResult(op.Result)
}

// captureBlock returns the instructions that f emits, as a separate block.
func captureBlock(f func()) ir.Block {
	outer := activeBuilder.block
	activeBuilder.block = nil
	activeBuilder.depth++
	f()
	activeBuilder.depth--
	inner := activeBuilder.block
	activeBuilder.block = outer
	return inner
}
