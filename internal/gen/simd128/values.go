package simd128

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
)

// A Value is a virtual register, or the literal text of an operand.
type Value struct {
	IsConst bool // a scalar with the constant value N
	N       int
	Words   *Words // the lanes of a constant vector
	// Op is the pure operation that defined the value, if any. Args and Imm are its operands,
	// unless one of them is mutable.
	Op   *ir.Op
	Args []*Value
	Imm  int

	literal string
	reg     regalloc.Virtual
	mutable bool
	version int // counts the assignments to a variable
}

// NewLiteral returns a value that needs no register.
func NewLiteral(text string) *Value { return &Value{literal: text} }

// IsLiteral reports whether v needs no register.
func (v *Value) IsLiteral() bool { return v.literal != "" }

// String returns the placeholder for v in an instruction. It changes on each assignment to v, so
// two instructions with the same text have the same operand values.
func (v *Value) String() string {
	if v.IsLiteral() {
		return v.literal
	}
	return fmt.Sprintf("{%d:%d.%d}", v.reg.Class, v.reg.ID, v.version)
}

// placeholderPattern matches the result of Value.String for a register.
var placeholderPattern = regexp.MustCompile(`\{(\d):(\d+)\.\d+\}`)

func parsePlaceholders(text string) (registers []regalloc.Virtual) {
	for _, match := range placeholderPattern.FindAllStringSubmatch(text, -1) {
		class, _ := strconv.Atoi(match[1]) // The pattern matches only digits.
		id, _ := strconv.Atoi(match[2])
		if v := (regalloc.Virtual{Class: regalloc.Class(class), ID: id}); !slices.Contains(registers, v) {
			registers = append(registers, v)
		}
	}
	return registers
}

// FillTemplate substitutes operands into template.
func FillTemplate(template string, operands ...*Value) string {
	for i, v := range operands {
		template = strings.ReplaceAll(template, "{"+strconv.Itoa(i)+"}", v.String())
	}
	return template
}

func formatWithImmediate(template string, n int) string {
	return strings.ReplaceAll(template, "{n}", strconv.Itoa(n))
}

// NewConst returns the constant scalar n.
func (w *KernelWriter) NewConst(n int) *Value {
	return &Value{IsConst: true, N: n, literal: w.machine.FormatConst(n)}
}

func getRegisterClass(k ir.Kind) regalloc.Class {
	if k == ir.Scalar {
		return Scalar
	}
	return Vector
}

// An instruction is assembly text with its description for the register allocator.
type instruction struct {
	regalloc.Instr
	text string
}

func newInstruction(text string, results ...*Value) instruction {
	in := instruction{regalloc.Instr{Reads: parsePlaceholders(text)}, text}
	for _, v := range results {
		in.Writes = append(in.Writes, v.reg)
	}
	return in
}

func (w *KernelWriter) newValue(class regalloc.Class) *Value {
	w.registerCount++
	return &Value{reg: regalloc.Virtual{Class: class, ID: w.registerCount}}
}

// DefineValue returns the result of an instruction that depends only on its operands. It emits the
// instruction unless the result is already available.
func (w *KernelWriter) DefineValue(class regalloc.Class, template string, operands ...*Value) *Value {
	text := FillTemplate(template, operands...)
	return w.emitOnce(text, class, text)
}

// EmitRead is like DefineValue, for an instruction that also reads memory.
func (w *KernelWriter) EmitRead(class regalloc.Class, template string, operands ...*Value) *Value {
	text := FillTemplate(template, operands...)
	return w.emitOnce(fmt.Sprint(text, " after store ", w.storeCount), class, text)
}

func (w *KernelWriter) emitOnce(key string, class regalloc.Class, text string) *Value {
	if w.available[key] == nil {
		w.available[key] = w.newValue(class)
		w.code = append(w.code, newInstruction(text, w.available[key]))
	}
	return w.available[key]
}

// EmitReadPair emits an instruction that has two results.
func (w *KernelWriter) EmitReadPair(class regalloc.Class, text string) (d, e *Value) {
	d, e = w.newValue(class), w.newValue(class)
	w.code = append(w.code, newInstruction(text, d, e))
	return d, e
}

// DefineInvariant is like DefineValue, for an instruction whose result is the same anywhere in the kernel. It
// is hoisted out of the outermost loop or, if registers run out, rematerialized at each use. Only a
// vector invariant may have a register operand, which must be a scalar invariant.
func (w *KernelWriter) DefineInvariant(class regalloc.Class, template string, operands ...*Value) *Value {
	text := FillTemplate(template, operands...)
	code, available := &w.code, w.available
	if w.outermost != nil {
		code, available = &w.outermost.code, w.outermost.available
	}
	if available[text] == nil {
		available[text] = w.newValue(class)
		in := newInstruction(text, available[text])
		in.Rematerializable = true
		*code = append(*code, in)
	}
	return available[text]
}

// EmitInstruction emits an instruction that has no result. It must not modify memory that the kernel reads.
func (w *KernelWriter) EmitInstruction(template string, operands ...*Value) {
	w.code = append(w.code, newInstruction(FillTemplate(template, operands...)))
}

// EmitWrite is like EmitInstruction, for a store.
func (w *KernelWriter) EmitWrite(template string, operands ...*Value) {
	w.EmitInstruction(template, operands...)
	w.storeCount++
}

func (w *KernelWriter) newVariable(class regalloc.Class, initial *Value) *Value {
	v := w.newValue(class)
	v.mutable = true
	w.emitAssign(v, initial)
	return v
}

func (w *KernelWriter) emitAssign(dst, src *Value) {
	in := newInstruction(FillTemplate(w.syntax.Move[dst.reg.Class], src), dst)
	in.Move = !src.IsLiteral()
	w.code = append(w.code, in)
	dst.version++
}

// snapshotValue returns the current value of v. It emits a copy only if v is mutable.
func (w *KernelWriter) snapshotValue(v *Value) *Value {
	if !v.mutable {
		return v
	}
	immutable := w.newValue(v.reg.Class)
	w.emitAssign(immutable, v)
	return immutable
}
