package neon

import (
	"fmt"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/simd128"
)

// immediateRange is the number of values that the offset of an access, or the immediate of an ADD,
// can encode. The offset is scaled by the size of the access.
const immediateRange = 1 << 12

func (m machine) LoadConstant(w *kernelWriter, words simd128.Words) *value {
	return w.DefineInvariant(vector, m.FormatAccess(w, ir.Load, w.InternInPool(words)))
}

func (machine) FormatAccess(w *kernelWriter, op *ir.Op, at address) string {
	switch op {
	case ir.Load:
		return "FMOVQ " + formatAddress(w, at, simd128.VectorSize) + ", {d}"
	case ir.Store:
		return "FMOVQ {0}, " + formatAddress(w, at, simd128.VectorSize)
	case ir.LoadScalar:
		return "MOVW " + formatAddress(w, at, ir.WordSize) + ", {d}"
	case ir.StoreScalar:
		return "MOVW {0}, " + formatAddress(w, at, ir.WordSize)
	}
	return "FMOVS " + formatAddress(w, at, ir.WordSize) + ", {d}; VDUP {d}.S[0], {d}.S4"
}

// formatAddress returns the operand for an access of size bytes. No addressing mode has both an
// index and an offset, so it adds the index first, and adjacent accesses share that sum. The
// assembler handles an offset that is still out of range.
func formatAddress(w *kernelWriter, at address, size int) string {
	if at.Base == nil {
		return at.Argument
	}
	if at.Index == nil && !at.Base.IsLiteral() { // An invariant's address must come from invariants.
		return fmt.Sprintf("%d(%v)", at.Offset, at.Base)
	}
	displacement := at.Offset % (immediateRange * size)
	return fmt.Sprintf("%d(%v)", displacement, materializeAddress(w, at.AddBytes(-displacement)))
}

// materializeAddress returns a register that holds the address at.
func materializeAddress(w *kernelWriter, at address) *value {
	p := at.Base
	if at.Offset != 0 && p.IsLiteral() {
		p, at.Offset = w.DefineInvariant(scalar, "ADD {1}, {0}, {d}", p, w.NewConst(at.Offset)), 0
	}
	if at.Index != nil {
		p = w.DefineValue(scalar, fmt.Sprintf("ADD {1}<<%d, {0}, {d}", at.Shift), p, at.Index)
	}
	if at.Offset != 0 {
		p = w.ApplyOp(ir.AddScalars, p, w.NewConst(at.Offset))
	}
	return p
}

// firstLookupRegister is the first of the last four registers. A TBL table must be in consecutive
// registers, so a kernel with a Lookup reserves these.
const firstLookupRegister = 28

func (machine) EmitLookup(w *kernelWriter, at address, bytes *value) *value {
	const table = "[V28.B16, V29.B16, V30.B16, V31.B16]"
	return w.EmitRead(vector, "VLD1 ({0}), "+table+"; VTBL {1}.B16, "+table+", {d}.B16", materializeAddress(w, at), bytes)
}

// transposeMatrix transposes a 4×4 matrix. LD4 and ST4 would do the same, but are slower.
func transposeMatrix(w *kernelWriter, rows []*value) (columns []*value) {
	for _, zip := range []string{"VZIP1", "VZIP2"} {
		upper := w.DefineValue(vector, zip+" {1}.S4, {0}.S4, {d}.S4", rows[0], rows[1])
		lower := w.DefineValue(vector, zip+" {1}.S4, {0}.S4, {d}.S4", rows[2], rows[3])
		columns = append(columns,
			w.DefineValue(vector, "VZIP1 {1}.D2, {0}.D2, {d}.D2", upper, lower),
			w.DefineValue(vector, "VZIP2 {1}.D2, {0}.D2, {d}.D2", upper, lower))
	}
	return columns
}

func (machine) EmitFetch(w *kernelWriter, at, indices address, fields int) []*value {
	var starts [simd128.Lanes]*value
	list, base := materializeAddress(w, indices), materializeAddress(w, at)
	for lane := 0; lane < len(starts); lane += 2 {
		starts[lane], starts[lane+1] = w.EmitReadPair(scalar, fmt.Sprintf("LDPW %d(%v), ({d}, {e})", ir.WordSize*lane, list))
	}
	var first, second [simd128.Lanes]*value
	for lane, start := range starts {
		record := materializeAddress(w, address{Base: base, Index: start, Shift: 2})
		if fields == simd128.Lanes {
			first[lane] = w.LoadValue(ir.Load, address{Base: record})
		} else {
			first[lane], second[lane] = w.EmitReadPair(vector, simd128.FillTemplate("FLDPQ ({0}), ({d}, {e})", record))
		}
	}
	if fields == simd128.Lanes {
		return transposeMatrix(w, first[:])
	}
	return append(transposeMatrix(w, first[:]), transposeMatrix(w, second[:])...)
}

func (machine) EmitStoreRecords(w *kernelWriter, at address, stride int, fields []*value) {
	for lane, record := range transposeMatrix(w, fields) {
		w.StoreVector(at.AddBytes(lane*stride), record)
	}
}

func (machine) EmitPrefetch(w *kernelWriter, at address) {
	w.EmitInstruction("PRFM ({0}), PLDL2KEEP", materializeAddress(w, at))
}
