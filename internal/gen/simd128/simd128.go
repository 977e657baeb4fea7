// Package simd128 is the code shared by the back ends with four-lane vectors. It traverses a
// kernel, lowers complex operations to simpler ones, eliminates common subexpressions, and passes
// the result to package regalloc. A [Machine] supplies the syntax of the remaining operations.
//
// Instructions are represented as text. In a template, {0}, {1} and so on are operands,
// {n} is an immediate, and {d} and {e} are results.
package simd128

import (
	"fmt"
	"strings"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
)

// The size of a vector.
const (
	Lanes      = 4
	VectorSize = Lanes * ir.WordSize
)

// The classes of register. A mask is a vector of all ones or all zeros in each lane.
const (
	Scalar regalloc.Class = iota
	Vector
)

// A Machine is an instruction set. Its methods that take a KernelWriter may emit instructions.
type Machine interface {
	// CountRegisters returns the number of allocatable registers of each class in fn.
	CountRegisters(fn *ir.Func) []int
	// FormatRegister formats an allocatable register, as an operand or as a result.
	FormatRegister(class regalloc.Class, index int, isResult bool) string
	// FormatConst formats a constant scalar.
	FormatConst(n int) string
	// Syntax returns the templates that are the same in every kernel.
	Syntax() Syntax
	// TranslateInstruction converts an instruction with physical registers to lines of assembly.
	TranslateInstruction(text string) []string

	// FormatArgumentLoad returns a template that loads a pointer or an integer from the stack.
	FormatArgumentLoad(p *ir.Param, stackOperand string) string
	// EmitReturn emits the store of a result of size bytes to the stack.
	EmitReturn(w *KernelWriter, v *Value, size uintptr, stackOperand string)
	// FormatJumpIf returns an instruction that jumps to {label} if test is true.
	FormatJumpIf(w *KernelWriter, test ir.Predicate, x, y *Value) string

	// LoadConstant returns a constant vector of words.
	LoadConstant(w *KernelWriter, words Words) *Value
	// LookUpEmitter returns the machine's emitter for a pure operation, which may be one of this package's.
	LookUpEmitter(op *ir.Op) Emitter

	// FormatAccess returns a template for a Load, a Splat or a LoadScalar, or for a Store or a
	// StoreScalar of {0}. If at has no index, it may emit only invariants.
	FormatAccess(w *KernelWriter, op *ir.Op, at Address) string
	// EmitLookup selects from 64 bytes, as [Swizzle] does from 16.
	EmitLookup(w *KernelWriter, at Address, bytes *Value) *Value
	// EmitFetch, EmitStoreRecords and EmitPrefetch emit those operations. stride is in bytes.
	EmitFetch(w *KernelWriter, at, indices Address, fields int) []*Value
	EmitStoreRecords(w *KernelWriter, at Address, stride int, fields []*Value)
	EmitPrefetch(w *KernelWriter, at Address)
}

// Syntax holds a machine's fixed templates. An empty template emits nothing.
type Syntax struct {
	// Base and Pool are the operands for the addresses of a kernel's base parameter and of the
	// file's constant pool. They use none of the allocatable registers.
	Base, Pool string
	// PoolSymbol is the symbol of the constant pool. Enter is each kernel's prologue, and SetBase
	// loads Base from the argument at {0}.
	PoolSymbol, Enter, SetBase string
	// These are indexed by class. Save and Restore access the offset {n} from Base.
	Move, Save, Restore [2]string
	// Open starts the code that may jump forward to a Label. Jump goes to the end of an else
	// branch, skipping that branch's label.
	Open, Label, Jump string
	// Loop is a label to jump back to, and EndLoop follows that jump.
	Loop, EndLoop string
}

// NewBackend returns the back end for a machine.
func NewBackend(m Machine, isa, file string, interleaveFactor func(limit int) int) emit.Backend {
	code := func(funcs []*ir.Func) string {
		var text strings.Builder
		text.WriteString("#include \"textflag.h\"\n")
		constants := newConstantPool()
		for _, fn := range funcs {
			fmt.Fprintf(&text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", emit.FormatSymbolName(fn, isa), fn.ComputeFrame().Size)
			for _, line := range newKernelWriter(m, fn, constants).emitKernel() {
				if !strings.HasSuffix(line, ":") {
					text.WriteByte('\t')
				}
				text.WriteString(line + "\n")
			}
		}
		return text.String() + constants.formatData(m.Syntax().PoolSymbol)
	}
	return emit.Backend{ISA: isa, Target: ir.Target{Lanes: Lanes, InterleaveFactor: interleaveFactor}, File: file, GenerateCode: code}
}
