package x86

import (
	"fmt"
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	avox86 "github.com/mmcloughlin/avo/x86"
	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
)

// An invariantLoad is a vector that is loaded once, before the outermost loop. If
// registers run out, it is loaded for each use instead.
type invariantLoad struct {
	scope avoir.Label // the label at which it is loaded
	from  operand.Mem
	reg   reg.Register
	load  *avoir.Instruction
}

// A loadConstructor makes an instruction that loads a vector.
type loadConstructor func(...operand.Op) (*avoir.Instruction, error)

func (x *assemblyWriter) loadInvariant(k ir.Kind, load loadConstructor, from operand.Mem) *value {
	v := x.defineValue(k)
	in := mustSucceed(load(from, v.reg))
	for _, old := range x.invariants {
		if old.scope == x.scope && old.load.Opcode == in.Opcode && old.from == from {
			return &value{kind: k, reg: old.reg}
		}
	}
	x.invariants = append(x.invariants, invariantLoad{x.scope, from, v.reg, in})
	x.rematerializable[in] = true
	return v
}

func newStaticAddress(name string, offset int) operand.Mem {
	return operand.NewDataAddr(operand.NewStaticSymbol(name), offset)
}

func (x *assemblyWriter) loadConstant(k ir.Kind, bits uint32) *value {
	load, copies := loadConstructor(avox86.VPBROADCASTD), x.countWordCopies()
	if copies > 1 {
		load = avox86.VMOVUPS
	}
	v := x.loadInvariant(k, load, newStaticAddress("words", ir.WordSize*copies*emit.InternConstant(&x.words, bits)))
	v.isZero = bits == 0
	return v
}

// countWordCopies returns the number of copies of each constant in memory. AVX2 stores full vectors,
// which an instruction can use as a memory operand when registers run out.
func (x *assemblyWriter) countWordCopies() int {
	if x.isAVX512 {
		return 1
	}
	return x.laneCount
}

func (x *assemblyWriter) loadInteger(n int) *value { return x.loadConstant(ir.Ints, uint32(n)) }

func (x *assemblyWriter) loadTable(words [ir.BlockLanes]int32, lane int) *value {
	return x.loadInvariant(ir.Ints, avox86.VMOVUPS, newStaticAddress(fmt.Sprint("table", emit.InternConstant(&x.tables, words)), ir.WordSize*lane))
}

// loadPerLane returns f(lane), f(lane+1) and so on.
func (x *assemblyWriter) loadPerLane(lane int, f func(lane int) int) *value {
	var words [ir.BlockLanes]int32
	for i := range words {
		words[i] = int32(f(i))
	}
	return x.loadTable(words, lane)
}

// emitData emits the constants that the kernels refer to.
func (x *assemblyWriter) emitData() {
	beginSymbol := func(name string) {
		x.StaticGlobal(name)
		x.DataAttributes(attr.RODATA | attr.NOPTR)
	}
	beginSymbol("words")
	for _, w := range x.words {
		for range x.countWordCopies() {
			x.AppendDatum(operand.U32(w))
		}
	}
	for i, table := range x.tables {
		beginSymbol(fmt.Sprint("table", i))
		for _, w := range table {
			x.AppendDatum(operand.U32(w))
		}
	}
	if x.isAVX512 {
		return
	}
	beginSymbol("masks")
	for m := range 256 {
		x.AppendDatum(operand.U64(expandToByteMask(m)))
	}
	for _, name := range []string{"compress", "expand"} {
		beginSymbol(name)
		for m := range 256 {
			x.AppendDatum(operand.U64(computePermutation(m, name == "expand")))
		}
	}
}

// expandToByteMask returns one byte per lane, which is all ones where m is set.
func expandToByteMask(m int) (bytes uint64) {
	for lane := range 8 {
		bytes |= uint64(m>>lane&1*0xff) << (8 * lane)
	}
	return bytes
}

// computePermutation returns, with one byte per lane, the permutation that packs the lanes set in
// m, or that unpacks them.
func computePermutation(m int, unpack bool) (permutation uint64) {
	for lane := range 8 {
		rank := bits.OnesCount(uint(m & (1<<lane - 1)))
		switch {
		case m>>lane&1 == 0:
		case unpack:
			permutation |= uint64(rank) << (8 * lane)
		default:
			permutation |= uint64(lane) << (8 * rank)
		}
	}
	return permutation
}
