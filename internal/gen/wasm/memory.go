package wasm

import (
	"fmt"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/simd128"
)

// formatWithImmediate formats a store with its offset, or an instruction with its lane. The assembler
// reads those from the second operand, and ignores a single operand for SIMD instructions.
func formatWithImmediate(name string, n int) string { return fmt.Sprintf("%s $0, $%d", name, n) }

// pushAddress returns the instructions that push an address, and the offset that the access must
// add.
func pushAddress(at address) (push string, offset int) {
	push = at.Base.String() + "; I32WrapI64"
	if at.Index != nil {
		push += fmt.Sprintf("; %v; I32WrapI64; I32Const $%d; I32Shl; I32Add", at.Index, at.Shift)
	}
	if at.Offset < 0 {
		return fmt.Sprintf("%s; I32Const $%d; I32Add", push, at.Offset), 0
	}
	return push, at.Offset
}

// formatLoad returns the instructions that push the value at the address at.
func formatLoad(name string, at address) string {
	if at.Base == nil {
		return name + " " + at.Argument
	}
	push, offset := pushAddress(at)
	return fmt.Sprintf("%s; %s $%d", push, name, offset)
}

// formatStore returns the instructions that store the value that steps pushes to the address at.
func formatStore(name string, at address, steps string) string {
	push, offset := pushAddress(at)
	return fmt.Sprintf("%s; %s; %s", push, steps, formatWithImmediate(name, offset))
}

// FormatAccess moves single words as floats, which stay in vector registers and keep their bits.
func (machine) FormatAccess(_ *kernelWriter, op *ir.Op, at address) string {
	switch op {
	case ir.Load:
		return formatLoad("V128Load", at) + "; {d}"
	case ir.Store:
		return formatStore("V128Store", at, "{0}")
	case ir.LoadScalar:
		return formatLoad("I64Load32S", at) + "; {d}"
	case ir.StoreScalar:
		return formatStore("I64Store32", at, "{0}")
	}
	return formatLoad("F32Load", at) + "; F32x4Splat; {d}"
}

// EmitLookup swizzles each quarter of the table, which yields zero for indices in the other quarters.
func (machine) EmitLookup(w *kernelWriter, at address, bytes *value) *value {
	found := w.ApplyOp(simd128.Swizzle, w.LoadValue(ir.Load, at), bytes)
	for start := simd128.VectorSize; start < ir.BlockLanes*ir.WordSize; start += simd128.VectorSize {
		localIndices := w.ApplyOp(ir.Xor, bytes, w.SplatConstant(0x01010101*uint32(start)))
		found = w.ApplyOp(ir.Or, found, w.ApplyOp(simd128.Swizzle, w.LoadValue(ir.Load, at.AddBytes(start)), localIndices))
	}
	return found
}

// EmitFetch reads one word at a time, because shuffles are unavailable. An unused field costs nothing.
func (machine) EmitFetch(w *kernelWriter, at, indices address, fields int) (record []*value) {
	var starts [simd128.Lanes]address
	base, offset := pushAddress(at)
	for lane := range starts {
		index := formatLoad("I32Load", indices.AddBytes(lane*ir.WordSize))
		starts[lane] = address{Base: w.EmitRead(scalar, base+"; "+index+"; I32Const $2; I32Shl; I32Add; I64ExtendI32U; {d}"), Offset: offset}
	}
	for field := range fields {
		var steps strings.Builder
		steps.WriteString(formatLoad("F32Load", starts[0].AddBytes(field*ir.WordSize)) + "; F32x4Splat")
		for lane := 1; lane < len(starts); lane++ {
			fmt.Fprintf(&steps, "; %s; %s", formatLoad("F32Load", starts[lane].AddBytes(field*ir.WordSize)), formatWithImmediate("F32x4ReplaceLane", lane))
		}
		record = append(record, w.EmitRead(vector, steps.String()+"; {d}"))
	}
	return record
}

func (machine) EmitStoreRecords(w *kernelWriter, at address, stride int, fields []*value) {
	for lane := range simd128.Lanes {
		for field, v := range fields {
			w.EmitWrite(formatStore("F32Store", at.AddBytes(lane*stride+field*ir.WordSize), v.String()+"; "+formatWithImmediate("F32x4ExtractLane", lane)))
		}
	}
}

// EmitPrefetch does nothing, as WebAssembly has no such instruction.
func (machine) EmitPrefetch(*kernelWriter, address) {}
