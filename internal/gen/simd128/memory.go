package simd128

import (
	"math/bits"

	"github.com/raster/raster/internal/gen/ir"
)

// An Address is Base + Index<<Shift + Offset, or a word of an argument.
type Address struct {
	Base, Index   *Value // Index may be nil
	Shift, Offset int
	Argument      string // the stack operand, if Base is nil
}

// AddBytes returns a advanced by the given number of bytes.
func (a Address) AddBytes(bytes int) Address {
	a.Offset += bytes
	return a
}

func (w *KernelWriter) resolveAddress(a *ir.Address) Address {
	if a.Param.Class == ir.ByValue {
		return Address{Argument: formatStackOperand(a.Param.FormatWordName(a.Offset), w.frame.Offset[a.Param]+a.Offset)}
	}
	at := Address{Base: w.pointers[a.Param], Offset: a.Offset}
	if a.Index != nil {
		at.Index, at.Shift = w.values[a.Index], bits.TrailingZeros(uint(a.Scale))
	}
	return at.foldConstantTerms()
}

// foldConstantTerms folds the constant terms of the index into Shift and Offset.
func (a Address) foldConstantTerms() Address {
	if a.Index == nil {
		return a
	}
	if x, n, ok := a.Index.matchConstOperand(ir.MulScalars); ok && n > 0 && n&(n-1) == 0 {
		a.Index, a.Shift = x, a.Shift+bits.TrailingZeros(uint(n))
		return a.foldConstantTerms()
	}
	if x, n, ok := a.Index.matchConstOperand(ir.AddScalars); ok && 0 <= n && n <= ir.BlockLanes {
		a.Index, a.Offset = x, a.Offset+n<<a.Shift
		return a.foldConstantTerms()
	}
	return a
}

// LoadValue emits a Load, a Splat or a LoadScalar.
func (w *KernelWriter) LoadValue(op *ir.Op, at Address) *Value {
	class := Vector
	if op == ir.LoadScalar {
		class = Scalar
	}
	return w.EmitRead(class, w.machine.FormatAccess(w, op, at))
}

// StoreVector emits the store of a vector.
func (w *KernelWriter) StoreVector(at Address, v *Value) {
	w.EmitWrite(w.machine.FormatAccess(w, ir.Store, at), v)
}

func (w *KernelWriter) emitLoad(in *ir.Instr, _ []*Value) *Value {
	if in.Invariant {
		return w.DefineInvariant(Vector, w.machine.FormatAccess(w, in.Op, w.resolveAddress(in.At)))
	}
	return w.LoadValue(in.Op, w.resolveAddress(in.At))
}

func (w *KernelWriter) emitLoadBits(in *ir.Instr, a []*Value) *Value {
	return w.extractLaneMask(w.LoadValue(ir.Splat, w.resolveAddress(in.At)), a[0].N)
}

// computeSwizzleIndices returns the Swizzle indices that select, from a table of the given number of words,
// the word that the low bits of index specify.
func (w *KernelWriter) computeSwizzleIndices(index *Value, words uint32) *Value {
	starts := w.ApplyOp(ir.Mul, w.ApplyOp(ir.And, index, w.SplatConstant(words-1)), w.SplatConstant(ComputeByteIndices(1)-ComputeByteIndices(0)))
	return w.ApplyOp(ir.Add, starts, w.SplatConstant(ComputeByteIndices(0)))
}

func (w *KernelWriter) emitLookup(in *ir.Instr, a []*Value) *Value {
	return w.machine.EmitLookup(w, w.resolveAddress(in.At), w.computeSwizzleIndices(a[0], ir.BlockLanes))
}

func (w *KernelWriter) emitPermute(in *ir.Instr, a []*Value) *Value {
	return w.ApplyOp(Swizzle, w.LoadValue(ir.Load, w.resolveAddress(in.At)), w.computeSwizzleIndices(a[0], Lanes))
}

// loadSwizzleIndices returns the Swizzle operand for mask from table. No store modifies it.
func (w *KernelWriter) loadSwizzleIndices(table MaskTable, mask *Value) *Value {
	return w.DefineValue(Vector, w.machine.FormatAccess(w, ir.Load, w.IndexByMask(table, mask)))
}

func (w *KernelWriter) emitExpand(in *ir.Instr, a []*Value) *Value {
	return w.ApplyOp(Swizzle, w.LoadValue(ir.Load, w.resolveAddress(in.At)), w.loadSwizzleIndices(expandTable, a[0]))
}

func (w *KernelWriter) emitCompress(in *ir.Instr, a []*Value) {
	w.StoreVector(w.resolveAddress(in.At), w.ApplyOp(Swizzle, a[0], w.loadSwizzleIndices(compressTable, a[1])))
}

func (w *KernelWriter) emitFetch(in *ir.Instr, _ []*Value) {
	for i, field := range w.machine.EmitFetch(w, w.resolveAddress(in.At), w.resolveAddress(in.Indices), len(in.Results)) {
		w.values[in.Results[i]] = field
	}
}

// computeRowAddress returns the address of the single pixel row that a LoadRows or a StoreRows accesses.
func (w *KernelWriter) computeRowAddress(in *ir.Instr, stride *Value) Address {
	at, row := w.resolveAddress(in.At), in.Imm/Lanes
	if stride.IsConst {
		return at.AddBytes(row * stride.N)
	}
	if at.Index != nil {
		at.Base = w.ApplyOp(ir.AddScalars, at.Base, w.ApplyOp(ir.ShiftScalarLeft, at.Index, w.NewConst(at.Shift)))
		at.Index = nil
	}
	for range row {
		at.Base = w.ApplyOp(ir.AddScalars, at.Base, stride)
	}
	return at
}

func (w *KernelWriter) emitStoreScalar(in *ir.Instr, a []*Value) {
	v := a[0]
	if v.IsConst {
		v = w.DefineInvariant(Scalar, w.syntax.Move[Scalar], v)
	}
	w.EmitWrite(w.machine.FormatAccess(w, ir.StoreScalar, w.resolveAddress(in.At)), v)
}

func (w *KernelWriter) emitStore(in *ir.Instr, a []*Value) {
	w.StoreVector(w.resolveAddress(in.At), a[0])
}

func (w *KernelWriter) emitStoreMasked(in *ir.Instr, a []*Value) {
	at := w.resolveAddress(in.At)
	w.StoreVector(at, w.ApplyOp(ir.Merge, a[0], w.LoadValue(ir.Load, at), a[1]))
}

func (w *KernelWriter) emitStoreRecords(in *ir.Instr, a []*Value) {
	w.machine.EmitStoreRecords(w, w.resolveAddress(in.At), in.Imm*ir.WordSize, a)
}
