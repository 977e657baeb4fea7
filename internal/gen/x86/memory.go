package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	avox86 "github.com/mmcloughlin/avo/x86"
	"github.com/raster/raster/internal/gen/ir"
)

// A statement emits an instruction that is not pure. a holds its Args.
type statement func(x *assemblyWriter, in *ir.Instr, a []*value)

// newResultStatement adapts a function that returns an instruction's single result to a statement.
func newResultStatement(f func(x *assemblyWriter, in *ir.Instr, a []*value) *value) statement {
	return func(x *assemblyWriter, in *ir.Instr, a []*value) { x.values[in.Results[0]] = f(x, in, a) }
}

// statements holds the operations that are not pure.
var statements = map[*ir.Op]statement{
	ir.Constant: newResultStatement(func(x *assemblyWriter, in *ir.Instr, _ []*value) *value {
		return x.loadConstant(in.Results[0].Kind, uint32(in.Imm))
	}),
	ir.Table: newResultStatement(func(x *assemblyWriter, in *ir.Instr, a []*value) *value {
		return x.loadTable([ir.BlockLanes]int32(in.Words), a[0].n)
	}),
	ir.Variable: newResultStatement(func(x *assemblyWriter, _ *ir.Instr, a []*value) *value { return x.newVariable(a[0]) }),
	ir.Assign:   func(x *assemblyWriter, _ *ir.Instr, a []*value) { x.emitAssign(a[0], a[1]) },

	ir.LoadScalar: newResultStatement((*assemblyWriter).emitLoadScalar),
	ir.Load:       newResultStatement(func(x *assemblyWriter, in *ir.Instr, _ []*value) *value { return x.emitLoad(in, avox86.VMOVUPS) }),
	ir.Splat:      newResultStatement((*assemblyWriter).emitSplat),
	ir.LoadBits:   newResultStatement((*assemblyWriter).emitLoadBits),
	ir.Lookup:     newResultStatement((*assemblyWriter).emitLookup),
	ir.Permute:    newResultStatement(func(x *assemblyWriter, in *ir.Instr, a []*value) *value { return x.emitPermute(in.At, a[0]) }),
	ir.Expand:     newResultStatement((*assemblyWriter).emitExpand),
	ir.Fetch:      (*assemblyWriter).emitFetch,
	ir.LoadRows:   newResultStatement((*assemblyWriter).emitLoadRows),
	ir.Prefetch:   func(x *assemblyWriter, in *ir.Instr, _ []*value) { x.PREFETCHT0(x.toMemoryOperand(in.At)) },

	ir.StoreScalar: func(x *assemblyWriter, in *ir.Instr, a []*value) {
		x.MOVL(getLow32(x.toRegister(a[0])), x.toMemoryOperand(in.At))
	},
	ir.Store:        func(x *assemblyWriter, in *ir.Instr, a []*value) { x.VMOVUPS(a[0].reg, x.toMemoryOperand(in.At)) },
	ir.StoreMasked:  (*assemblyWriter).emitStoreMasked,
	ir.Compress:     (*assemblyWriter).emitCompress,
	ir.Stream:       (*assemblyWriter).emitStream,
	ir.StoreRecords: (*assemblyWriter).emitStoreRecords,
	ir.StoreRows: func(x *assemblyWriter, in *ir.Instr, a []*value) {
		x.storeQuads(a[1].reg, x.computeRowAddresses(in, a[0]))
	},
}

func (x *assemblyWriter) toMemoryOperand(a *ir.Address) operand.Mem {
	if a.Param.Class == ir.ByValue {
		return operand.NewParamAddr(a.Param.FormatWordName(a.Offset), x.frame.Offset[a.Param]+a.Offset)
	}
	m := operand.Mem{Base: x.pointers[a.Param], Disp: a.Offset}
	if a.Index != nil {
		m.Index, m.Scale = x.values[a.Index].reg, uint8(a.Scale)
	}
	return m
}

// toUnindexedOperand returns a as a memory operand whose index register is unused.
func (x *assemblyWriter) toUnindexedOperand(a *ir.Address) operand.Mem {
	if a.Index == nil {
		return x.toMemoryOperand(a)
	}
	base := x.GP64()
	x.LEAQ(x.toMemoryOperand(a), base)
	return operand.Mem{Base: base}
}

func (x *assemblyWriter) emitLoadScalar(in *ir.Instr, _ []*value) *value {
	d := x.defineValue(ir.Scalar)
	x.MOVLQSX(x.toMemoryOperand(in.At), d.reg)
	return d
}

// emitLoad emits a Load or a Splat.
func (x *assemblyWriter) emitLoad(in *ir.Instr, load loadConstructor) *value {
	if in.Invariant {
		return x.loadInvariant(in.Results[0].Kind, load, x.toMemoryOperand(in.At))
	}
	return x.loadUnhoisted(in.Results[0].Kind, load, in.At)
}

func (x *assemblyWriter) loadUnhoisted(k ir.Kind, load loadConstructor, at *ir.Address) *value {
	d := x.defineValue(k)
	x.Instruction(mustSucceed(load(x.toMemoryOperand(at), d.reg)))
	return d
}

func (x *assemblyWriter) emitSplat(in *ir.Instr, _ []*value) *value {
	if in.At.Param.Class == ir.ByValue {
		return x.emitLoad(in, avox86.VBROADCASTSS) // go vet interprets a D suffix as an eight-byte access.
	}
	return x.emitLoad(in, avox86.VPBROADCASTD)
}

func (x *assemblyWriter) emitPermute(at *ir.Address, index *value) *value {
	d := x.defineValue(ir.Ints)
	x.VPERMD(x.toMemoryOperand(at), index.reg, d.reg)
	return d
}

func (x *assemblyWriter) emitLookup(in *ir.Instr, a []*value) *value {
	lower := x.emitPermute(in.At, a[0])
	if x.isAVX512 {
		return lower
	}
	upper := x.emitPermute(in.At.AddWords(x.laneCount), a[0])
	inUpper := x.applyOp(ir.Negative, 0, x.applyOp(ir.ShiftAllLeft, 28, a[0]))
	return x.applyOp(ir.Merge, 0, upper, lower, inUpper)
}

func (x *assemblyWriter) emitLoadBits(in *ir.Instr, a []*value) *value {
	if x.isAVX512 {
		d := x.defineValue(ir.Mask)
		x.KMOVW(x.toMemoryOperand(in.At), d.reg)
		return d
	}
	bits, d := x.defineValue(ir.Scalar), x.defineValue(ir.Mask)
	x.MOVBQZX(x.toMemoryOperand(in.At).Offset(a[0].n/8), bits.reg)
	x.VPMOVSXBD(x.getTableRowAddress("masks", bits.reg), d.reg)
	// A Count, Compress or Expand that follows need not extract the bits from the vector again.
	x.reuseOrEmit(ir.ToBits.Name, 0, []*value{d}, func() *value { return bits })
	return d
}

func (x *assemblyWriter) emitStoreMasked(in *ir.Instr, a []*value) {
	if x.isAVX512 {
		x.VMOVUPS(a[0].reg, a[1].reg, x.toMemoryOperand(in.At))
		return
	}
	// VMASKMOVPS is very slow on AMD.
	old := x.loadUnhoisted(ir.Ints, avox86.VMOVUPS, in.At)
	x.VMOVUPS(x.applyOp(ir.Merge, 0, a[0], old, a[1]).reg, x.toMemoryOperand(in.At))
}

// loadPermutation looks up the permutation for mask in the table with the given name.
func (x *assemblyWriter) loadPermutation(name string, mask *value) reg.Register {
	return x.reuseOrEmit(name, 0, []*value{mask}, func() *value {
		indices := x.defineValue(ir.Ints)
		x.VPMOVZXBD(x.getTableRowAddress(name, x.getMaskBits(mask)), indices.reg)
		return indices
	}).reg
}

// getTableRowAddress returns the address of an eight-byte row of the table with the given name.
func (x *assemblyWriter) getTableRowAddress(name string, row reg.Register) operand.Mem {
	table := x.reuseOrEmit(name, 0, nil, func() *value {
		start := x.defineValue(ir.Scalar)
		load := mustSucceed(avox86.LEAQ(newStaticAddress(name, 0), start.reg))
		x.Instruction(load)
		x.rematerializable[load] = true
		return start
	})
	return operand.Mem{Base: table.reg, Index: row, Scale: 8}
}

// emitCompress packs into a register, because the memory form is very slow on Zen 4. That register is
// initialized first, since Zen has a false dependency on its old value even when zeroing.
func (x *assemblyWriter) emitCompress(in *ir.Instr, a []*value) {
	v, mask, packed := a[0], a[1], x.defineValue(ir.Ints)
	if x.isAVX512 {
		x.emitAssign(packed, v)
		x.VPCOMPRESSD(v.reg, mask.reg, packed.reg)
	} else {
		x.VPERMD(v.reg, x.loadPermutation("compress", mask), packed.reg)
	}
	x.VMOVUPS(packed.reg, x.toMemoryOperand(in.At))
}

func (x *assemblyWriter) emitExpand(in *ir.Instr, a []*value) *value {
	d, packed := x.defineValue(ir.Ints), x.loadUnhoisted(ir.Ints, avox86.VMOVUPS, in.At)
	if x.isAVX512 {
		x.emitAssign(d, packed)
		x.VPEXPANDD(packed.reg, a[0].reg, d.reg)
	} else {
		x.VPERMD(packed.reg, x.loadPermutation("expand", a[0]), d.reg)
	}
	return d
}

func (x *assemblyWriter) emitStream(in *ir.Instr, a []*value) {
	x.VMOVNTPS(a[0].reg, x.toMemoryOperand(in.At))
	x.hasStreamStores = true
}
