package simd128

import (
	"slices"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
)

// Each machine must also implement these operations.
var (
	// Swizzle selects bytes of Args[0] by the indices in Args[1]. An index of 16 or more yields
	// zero.
	Swizzle = &ir.Op{Name: "Swizzle", Pure: true, Result: ir.Ints}
	// HasBit is set where Args[0] contains the single bit of Args[1].
	HasBit = &ir.Op{Name: "HasBit", Pure: true, Result: ir.Mask}
)

// An Emitter emits a pure operation, and returns its result.
type Emitter func(w *KernelWriter, imm int, a ...*Value) *Value

// NewTemplateEmitter returns the emitter of one template.
func NewTemplateEmitter(class regalloc.Class, template string) Emitter {
	return func(w *KernelWriter, imm int, a ...*Value) *Value {
		return w.DefineValue(class, formatWithImmediate(template, imm), a...)
	}
}

// ApplyOp emits a pure operation.
func (w *KernelWriter) ApplyOp(op *ir.Op, a ...*Value) *Value { return w.ApplyImmediate(op, 0, a...) }

// ApplyImmediate emits a pure operation that has an immediate.
func (w *KernelWriter) ApplyImmediate(op *ir.Op, imm int, a ...*Value) *Value {
	switch op {
	case ir.AsInts, ir.AsFloats, ir.FromLittleEndian:
		return w.snapshotValue(a[0])
	case ir.ShiftAllLeft, ir.ShiftAllRight, ir.ShiftAllRightSigned, ir.ShiftHalvesRight:
		if imm == 0 {
			return w.snapshotValue(a[0])
		}
	case ir.FromBits:
		return w.emitFromBits(a[0])
	}
	if equivalent := intEquivalents[op]; equivalent != nil {
		op = equivalent
	}
	d := w.machine.LookUpEmitter(op)(w, imm, a...)
	if d.Op == nil {
		d.Op = op
		if !slices.ContainsFunc(a, func(v *Value) bool { return v.mutable }) {
			d.Args, d.Imm = a, imm
		}
	}
	return d
}

// intEquivalents maps operations to the Ints operations that are bitwise equivalent.
var intEquivalents = map[*ir.Op]*ir.Op{
	ir.AndMasks: ir.And, ir.OrMasks: ir.Or, ir.AndNotMasks: ir.AndNot, ir.Masked: ir.And, ir.MergeFloats: ir.Merge,
}

// matchConstOperand returns x and n if v is the result of op on x and a constant n.
func (v *Value) matchConstOperand(op *ir.Op) (x *Value, n int, ok bool) {
	if v.Op != op || v.Args == nil || v.Args[0].IsConst || !v.Args[1].IsConst {
		return nil, 0, false
	}
	return v.Args[0], v.Args[1].N, true
}

// emitFromBits lets the vectors of a block share one broadcast of its mask.
func (w *KernelWriter) emitFromBits(bits *Value) *Value {
	if blockMask, lane, ok := bits.matchConstOperand(ir.ShiftScalarRight); ok && lane < ir.BlockLanes {
		return w.extractLaneMask(w.ApplyOp(ir.Broadcast, blockMask), lane)
	}
	return w.extractLaneMask(w.ApplyOp(ir.Broadcast, bits), 0)
}

// extractLaneMask returns as a mask the bits, starting at bit lane, of a word that is in every
// lane.
func (w *KernelWriter) extractLaneMask(word *Value, lane int) *Value {
	return w.ApplyOp(HasBit, word, w.LoadConstant(Words{1 << lane, 2 << lane, 4 << lane, 8 << lane}))
}

// A statement emits an instruction that is not pure. a holds its Args.
type statement func(w *KernelWriter, in *ir.Instr, a []*Value)

// newResultStatement adapts a function that returns an instruction's single result to a statement.
func newResultStatement(f func(w *KernelWriter, in *ir.Instr, a []*Value) *Value) statement {
	return func(w *KernelWriter, in *ir.Instr, a []*Value) { w.values[in.Results[0]] = f(w, in, a) }
}

// statements holds the operations that are not pure.
var statements = map[*ir.Op]statement{
	ir.Constant: newResultStatement(func(w *KernelWriter, in *ir.Instr, _ []*Value) *Value { return w.SplatConstant(uint32(in.Imm)) }),
	ir.Table:    newResultStatement((*KernelWriter).loadTable),
	ir.Variable: newResultStatement(func(w *KernelWriter, in *ir.Instr, a []*Value) *Value {
		return w.newVariable(getRegisterClass(in.Args[0].Kind), a[0])
	}),
	ir.Assign: func(w *KernelWriter, _ *ir.Instr, a []*Value) { w.emitAssign(a[0], a[1]) },

	ir.LoadScalar: newResultStatement((*KernelWriter).emitLoad),
	ir.Load:       newResultStatement((*KernelWriter).emitLoad),
	ir.Splat:      newResultStatement((*KernelWriter).emitLoad),
	ir.LoadBits:   newResultStatement((*KernelWriter).emitLoadBits),
	ir.Lookup:     newResultStatement((*KernelWriter).emitLookup),
	ir.Permute:    newResultStatement((*KernelWriter).emitPermute),
	ir.Expand:     newResultStatement((*KernelWriter).emitExpand),
	ir.Fetch:      (*KernelWriter).emitFetch,
	ir.LoadRows: newResultStatement(func(w *KernelWriter, in *ir.Instr, a []*Value) *Value {
		return w.LoadValue(ir.Load, w.computeRowAddress(in, a[0]))
	}),
	ir.Prefetch: func(w *KernelWriter, in *ir.Instr, _ []*Value) { w.machine.EmitPrefetch(w, w.resolveAddress(in.At)) },

	ir.StoreScalar:  (*KernelWriter).emitStoreScalar,
	ir.Store:        (*KernelWriter).emitStore,
	ir.Stream:       (*KernelWriter).emitStore,
	ir.StoreMasked:  (*KernelWriter).emitStoreMasked,
	ir.Compress:     (*KernelWriter).emitCompress,
	ir.StoreRecords: (*KernelWriter).emitStoreRecords,
	ir.StoreRows:    func(w *KernelWriter, in *ir.Instr, a []*Value) { w.StoreVector(w.computeRowAddress(in, a[0]), a[1]) },
}

func (w *KernelWriter) loadTable(in *ir.Instr, a []*Value) *Value {
	var words Words
	for i := range words {
		words[i] = uint32(in.Words[a[0].N+i])
	}
	return w.LoadConstant(words)
}
