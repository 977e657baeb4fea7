package simd128

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
)

// A KernelWriter emits one kernel.
type KernelWriter struct {
	machine Machine
	syntax  Syntax
	pool    *constantPool
	fn      *ir.Func
	frame   ir.Frame

	values   map[*ir.Value]*Value
	pointers map[*ir.Param]*Value

	codeSequence
	outermost *codeSequence // the invariants of the outermost open loop, if there is one

	registerCount, labelCount, storeCount int // running counts
}

// A codeSequence is a list of instructions, and the results that are available after it, keyed by
// their text.
type codeSequence struct {
	code      []instruction
	available map[string]*Value
}

func newKernelWriter(m Machine, fn *ir.Func, constants *constantPool) *KernelWriter {
	return &KernelWriter{
		machine: m, syntax: m.Syntax(), pool: constants, fn: fn, frame: fn.ComputeFrame(),
		values: map[*ir.Value]*Value{}, pointers: map[*ir.Param]*Value{}, available: map[string]*Value{},
	}
}

func formatStackOperand(name string, offset int) string {
	return fmt.Sprintf("%s+%d(FP)", name, offset)
}

// emitKernel returns the lines of the kernel.
func (w *KernelWriter) emitKernel() []string {
	w.EmitInstruction(w.syntax.Enter)
	for _, p := range w.fn.Params {
		stackOperand := formatStackOperand(p.Name, w.frame.Offset[p])
		switch {
		case p == w.fn.BaseParam():
			w.EmitInstruction(w.syntax.SetBase, NewLiteral(stackOperand))
			w.pointers[p] = NewLiteral(w.syntax.Base)
		case p.IsPointer():
			w.pointers[p] = w.DefineInvariant(Scalar, w.machine.FormatArgumentLoad(p, stackOperand))
		case p.Class == ir.Integer:
			w.values[p.Value] = w.DefineInvariant(Scalar, w.machine.FormatArgumentLoad(p, stackOperand))
		}
	}
	w.emitBlock(w.fn.Body)
	if w.fn.Result != nil {
		w.machine.EmitReturn(w, w.resolveValue(w.fn.Result), w.fn.ResultType.Size(), formatStackOperand("ret", w.frame.Result))
	}
	return append(w.allocateRegisters(), "RET")
}

func (w *KernelWriter) resolveValue(v *ir.Value) *Value {
	if v != nil && v.IsConst {
		return w.NewConst(v.N)
	}
	return w.values[v]
}

func (w *KernelWriter) emitBlock(b ir.Block) {
	for _, in := range b {
		var args []*Value
		for _, v := range in.Args {
			args = append(args, w.resolveValue(v))
		}
		switch {
		case in.Op == ir.If:
			w.emitBranch(in)
		case in.Op == ir.While:
			w.emitLoop(in)
		case in.Op.Pure:
			w.values[in.Results[0]] = w.ApplyImmediate(in.Op, in.Imm, args...)
		default:
			ir.LookUpOp(statements, in.Op)(w, in, args)
		}
	}
}

// withScope runs f in a scope whose results are not available afterward.
func (w *KernelWriter) withScope(f func()) {
	outer := w.available
	w.available = maps.Clone(outer)
	f()
	w.available = outer
}

func (w *KernelWriter) newLabel() string {
	w.labelCount++
	return fmt.Sprint("l", w.labelCount)
}

// openForwardLabel returns the label of a forward jump.
func (w *KernelWriter) openForwardLabel() string {
	w.EmitInstruction(w.syntax.Open)
	return w.newLabel()
}

func (w *KernelWriter) emitLabel(template, label string) {
	w.EmitInstruction(strings.ReplaceAll(template, "{label}", label))
	w.code[len(w.code)-1].Label = label
}

func (w *KernelWriter) emitJump(template, label string) {
	w.EmitInstruction(strings.ReplaceAll(template, "{label}", label))
	w.code[len(w.code)-1].Jump = label
}

func (w *KernelWriter) emitJumpIf(c ir.Cond, test ir.Predicate, label string) {
	w.emitJump(w.machine.FormatJumpIf(w, test, w.resolveValue(c.X), w.resolveValue(c.Y)), label)
}

func (w *KernelWriter) emitBranch(in *ir.Instr) {
	end := w.openForwardLabel()
	if len(in.Else) == 0 {
		w.emitJumpIf(in.Cond, in.Cond.Predicate.Negate(), end)
		w.withScope(func() { w.emitBlock(in.Body) })
	} else {
		otherwise := w.openForwardLabel()
		w.emitJumpIf(in.Cond, in.Cond.Predicate.Negate(), otherwise)
		w.withScope(func() { w.emitBlock(in.Body) })
		w.emitJump(w.syntax.Jump, end)
		w.emitLabel(w.syntax.Label, otherwise)
		w.withScope(func() { w.emitBlock(in.Else) })
	}
	w.emitLabel(w.syntax.Label, end)
}

// emitLoop emits a rotated loop: it tests once before the loop, and then at the end of each iteration.
func (w *KernelWriter) emitLoop(in *ir.Instr) {
	end := w.openForwardLabel()
	w.withScope(func() {
		w.emitBlock(in.Head)
		w.emitJumpIf(in.Cond, in.Cond.Predicate.Negate(), end)
	})
	if w.outermost != nil {
		w.emitLoopBody(in)
	} else {
		start := len(w.code)
		w.outermost = &codeSequence{available: map[string]*Value{}}
		w.emitLoopBody(in)
		w.code = slices.Insert(w.code, start, w.outermost.code...)
		w.outermost = nil
	}
	w.emitLabel(w.syntax.Label, end)
}

func (w *KernelWriter) emitLoopBody(loop *ir.Instr) {
	// An earlier iteration may have stored to memory or assigned variables, so invalidate the
	// results from before the loop.
	w.storeCount++
	for in := range slices.Concat(loop.Head, loop.Body).All() {
		if in.Op == ir.Assign && w.values[in.Args[0]] != nil {
			w.values[in.Args[0]].version++
		}
	}
	top := w.newLabel()
	w.emitLabel(w.syntax.Loop, top)
	w.withScope(func() {
		w.emitBlock(loop.Body)
		w.emitBlock(loop.Head)
		w.emitJumpIf(loop.Cond, loop.Cond.Predicate, top)
	})
	w.EmitInstruction(w.syntax.EndLoop)
}

// allocateRegisters returns the code with physical registers.
func (w *KernelWriter) allocateRegisters() (lines []string) {
	var code []regalloc.Instr
	for _, in := range w.code {
		code = append(code, in.Instr)
	}
	steps, slots := regalloc.AllocateRegisters(code, w.machine.CountRegisters(w.fn))
	for _, s := range steps {
		var in instruction
		if s.Action == regalloc.Run {
			in = w.code[s.Instr]
		} else {
			in = w.newSpillInstruction(s, w.fn.FindSpillArea(slots*VectorSize))
		}
		if in.text == "" || in.Move && s.Registers[in.Reads[0]] == s.Registers[in.Writes[0]] {
			continue
		}
		lines = append(lines, w.machine.TranslateInstruction(w.bindRegisters(in, s.Registers))...)
	}
	return lines
}

// newSpillInstruction returns the instruction for a Save or a Restore.
func (w *KernelWriter) newSpillInstruction(s regalloc.Step, space ir.Address) instruction {
	v, offset := &Value{reg: s.Value}, space.Offset+s.Slot*VectorSize
	if s.Action == regalloc.Save {
		return newInstruction(FillTemplate(formatWithImmediate(w.syntax.Save[s.Value.Class], offset), v))
	}
	return newInstruction(formatWithImmediate(w.syntax.Restore[s.Value.Class], offset), v)
}

// bindRegisters substitutes physical registers into an instruction.
func (w *KernelWriter) bindRegisters(in instruction, registers map[regalloc.Virtual]int) string {
	text := placeholderPattern.ReplaceAllStringFunc(in.text, func(operand string) string {
		v := parsePlaceholders(operand)[0]
		return w.machine.FormatRegister(v.Class, registers[v], false)
	})
	for i, v := range in.Writes {
		text = strings.ReplaceAll(text, []string{"{d}", "{e}"}[i], w.machine.FormatRegister(v.Class, registers[v], true))
	}
	return text
}
