package portable

import (
	"fmt"
	"strconv"

	"github.com/raster/raster/internal/gen/ir"
)

var goTypes = map[ir.Kind]string{ir.Floats: "float32", ir.Ints: "int32"}

// formatPointer returns a Go expression for the address a, plus the byte offset expression extraOffset.
func (w *sourceWriter) formatPointer(a *ir.Address, extraOffset string) string {
	base := "unsafe.Pointer(" + a.Param.Name + ")"
	if a.Param.Class == ir.ByValue {
		base = "unsafe.Pointer(&" + a.Param.Name + ")"
	}
	offset := strconv.Itoa(a.Offset)
	if a.Index != nil {
		offset += fmt.Sprintf("+%s*%d", w.formatValue(a.Index), a.Scale)
	}
	return "unsafe.Add(" + base + ", " + offset + extraOffset + ")"
}

// formatWord returns a Go expression for the word at the same address as formatPointer.
func (w *sourceWriter) formatWord(k ir.Kind, a *ir.Address, extraOffset string) string {
	return "*(*" + goTypes[k] + ")(" + w.formatPointer(a, extraOffset) + ")"
}

func (w *sourceWriter) emitLoad(in *ir.Instr) {
	w.emitBlankAssignments(in.Args...)
	w.defineResult(in, w.formatWord(in.Results[0].Kind, in.At, ""))
}

func (w *sourceWriter) emitLoadBits(in *ir.Instr) {
	w.defineResult(in, fmt.Sprintf("%s>>(%s&31)&1 != 0", w.formatWord(ir.Ints, in.At, ""), w.formatValue(in.Args[0])))
}

func (w *sourceWriter) emitLookup(in *ir.Instr) {
	w.defineResult(in, w.formatWord(ir.Ints, in.At, fmt.Sprintf("+int(%s&%d)*4", w.formatValue(in.Args[0]), ir.BlockLanes-1)))
}

func (w *sourceWriter) emitStore(in *ir.Instr) {
	w.emitBlankAssignments(in.Args[1:]...)
	w.emitStoreValue(in.At, in.Args[0])
}

func (w *sourceWriter) emitStoreValue(a *ir.Address, v *ir.Value) {
	w.writeLinef("%s = %s", w.formatWord(v.Kind, a, ""), w.formatValue(v))
}

func (w *sourceWriter) emitStoreMasked(in *ir.Instr) {
	w.writeLinef("if %s {", w.formatValue(in.Args[1]))
	w.emitStoreValue(in.At, in.Args[0])
	w.writeLinef("}")
}

func (w *sourceWriter) emitFetch(in *ir.Instr) {
	index := w.declareLocal(w.formatWord(ir.Ints, in.Indices, ""))
	record := w.declareLocal(fmt.Sprintf("(*[%d]int32)(%s)", len(in.Results), w.formatPointer(in.At, "+int(uint32("+index+"))*4")))
	for i, field := range in.Results {
		if w.used[field] {
			w.names[field] = w.declareLocal(fmt.Sprintf("%s[%d]", record, i))
		}
	}
}

func (w *sourceWriter) emitStoreRecords(in *ir.Instr) {
	for i, field := range in.Args {
		w.emitStoreValue(in.At.AddWords(i), field)
	}
}

// declarePixelPointer returns a pointer to a pixel's bytes, which need no alignment and are independent of the
// byte order. The compiler combines the byte accesses where it can.
func (w *sourceWriter) declarePixelPointer(in *ir.Instr) string {
	row, column := in.Imm/4, in.Imm%4
	return w.declareLocal("(*[4]byte)(" + w.formatPointer(in.At, fmt.Sprintf("+%s*%d+%d", w.formatValue(in.Args[0]), row, 4*column)) + ")")
}

func (w *sourceWriter) emitLoadRows(in *ir.Instr) {
	w.defineResult(in, fmt.Sprintf("int32(uint32(%s[0]) | uint32(%[1]s[1])<<8 | uint32(%[1]s[2])<<16 | uint32(%[1]s[3])<<24)", w.declarePixelPointer(in)))
}

func (w *sourceWriter) emitStoreRows(in *ir.Instr) {
	w.writeLinef("%s[0], %[1]s[1], %[1]s[2], %[1]s[3] = byte(%s), byte(%[2]s>>8), byte(%[2]s>>16), byte(%[2]s>>24)", w.declarePixelPointer(in), w.formatValue(in.Args[1]))
}
