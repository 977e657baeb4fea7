package x86

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/raster/raster/internal/gen/ir"
)

// This file implements the accesses that move four words at a time: records, and rows of pixels.

// loadQuads builds a vector from groups of four words.
func (x *assemblyWriter) loadQuads(quad func(i int) operand.Mem) reg.Register {
	d := x.newVector()
	x.VMOVUPS(quad(0), d.AsX())
	for i := 1; i < x.laneCount/4; i++ {
		if x.isAVX512 {
			x.VINSERTF32X4(operand.U8(i), quad(i), d, d)
		} else {
			x.VINSERTF128(operand.U8(i), quad(i), d, d)
		}
	}
	return d
}

// storeQuads is the inverse of loadQuads.
func (x *assemblyWriter) storeQuads(v reg.Register, quad func(i int) operand.Mem) {
	x.VMOVUPS(getLow128(v), quad(0))
	for i := 1; i < x.laneCount/4; i++ {
		if x.isAVX512 {
			x.VEXTRACTF32X4(operand.U8(i), v, quad(i))
		} else {
			x.VEXTRACTF128(operand.U8(i), v, quad(i))
		}
	}
}

// emitTranspose transposes the 4×4 matrix in each 128-bit lane of src, into dst.
func (x *assemblyWriter) emitTranspose(dst []*value, src [4]reg.Register) {
	for half, unpack := range []func(...operand.Op){x.VUNPCKLPS, x.VUNPCKHPS} {
		p, q := x.newVector(), x.newVector()
		unpack(src[1], src[0], p)
		unpack(src[3], src[2], q)
		x.VUNPCKLPD(q, p, dst[2*half].reg)
		x.VUNPCKHPD(q, p, dst[2*half+1].reg)
	}
}

func (x *assemblyWriter) defineVectors(n int) (values []*value) {
	for range n {
		values = append(values, x.defineValue(ir.Ints))
	}
	return values
}

func (x *assemblyWriter) emitFetch(in *ir.Instr, _ []*value) {
	record, base := x.defineVectors(len(in.Results)), x.toUnindexedOperand(in.At)
	loadRecordAddress := func(lane int) operand.Mem {
		i := x.GP64()
		x.MOVL(x.toMemoryOperand(in.Indices.AddWords(lane)), i.As32())
		return base.Idx(i, 4)
	}
	var rows [2][4]reg.Register
	for j := range 4 {
		if len(record) == 8 && x.isAVX512 { // Half as many loads, each twice as wide.
			var pairs [2]reg.Register
			for p := range pairs {
				pairs[p] = x.newVector()
				x.VMOVUPS(loadRecordAddress(j+8*p), getLow256(pairs[p]))
				x.VINSERTF32X8(operand.U8(1), loadRecordAddress(j+8*p+4), pairs[p], pairs[p])
			}
			for h, selector := range []operand.U8{0x88, 0xdd} {
				rows[h][j] = x.newVector()
				x.VSHUFF32X4(selector, pairs[1], pairs[0], rows[h][j])
			}
			continue
		}
		var starts []operand.Mem
		for i := range x.laneCount / 4 {
			starts = append(starts, loadRecordAddress(j+4*i))
		}
		for h := range len(record) / 4 {
			rows[h][j] = x.loadQuads(func(i int) operand.Mem { return starts[i].Offset(16 * h) })
		}
	}
	for h := range len(record) / 4 {
		x.emitTranspose(record[4*h:], rows[h])
	}
	for i, field := range in.Results {
		x.values[field] = record[i]
	}
}

func (x *assemblyWriter) emitStoreRecords(in *ir.Instr, f []*value) {
	rows := x.defineVectors(4)
	x.emitTranspose(rows, [4]reg.Register{f[0].reg, f[1].reg, f[2].reg, f[3].reg})
	for j, row := range rows {
		x.storeQuads(row.reg, func(i int) operand.Mem { return x.toMemoryOperand(in.At.AddWords(in.Imm * (j + 4*i))) })
	}
}

// computeRowAddresses returns the address of each row of pixels of a LoadRows or a StoreRows.
func (x *assemblyWriter) computeRowAddresses(in *ir.Instr, stride *value) func(i int) operand.Mem {
	if stride.isConst {
		return func(i int) operand.Mem { return x.toMemoryOperand(in.At).Offset((in.Imm/4 + i) * stride.n) }
	}
	base := x.toUnindexedOperand(in.At)
	return func(i int) operand.Mem {
		switch row := in.Imm/4 + i; row {
		case 0:
			return base
		case 3:
			return base.Idx(x.applyOp(ir.MulScalars, 0, stride, newConst(3)).reg, 1)
		default:
			return base.Idx(stride.reg, uint8(row))
		}
	}
}

func (x *assemblyWriter) emitLoadRows(in *ir.Instr, a []*value) *value {
	return &value{kind: ir.Ints, reg: x.loadQuads(x.computeRowAddresses(in, a[0]))}
}
