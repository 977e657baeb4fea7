// Package neon is the back end that generates arm64 assembly, for baseline ARMv8.
//
// A lower-case instruction in a template is in ARM's syntax, with the result first, and
// encode.go translates it. An upper-case instruction is in Go's syntax, with the result last.
package neon

import (
	"fmt"
	"reflect"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
	"github.com/raster/raster/internal/gen/simd128"
)

// Backend generates NEON code. With 32 registers, it uses the full interleave limit.
var Backend = simd128.NewBackend(machine{}, "NEON", "neon_arm64.s", func(limit int) int { return limit })

type (
	machine      struct{}
	kernelWriter = simd128.KernelWriter
	value        = simd128.Value
	address      = simd128.Address
)

const (
	scalar = simd128.Scalar
	vector = simd128.Vector
)

// generalRegisters lists the registers that can be allocated to scalars. R0 holds the base
// parameter and R26 the constant pool. R18 is reserved by the platform, R27 by the assembler and
// R28 for the goroutine, and R29 and R30 are the frame pointer and the link register. A kernel
// makes no call and has no frame, so it does not modify those.
var generalRegisters = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25}

func (machine) CountRegisters(fn *ir.Func) []int {
	for in := range fn.Body.All() {
		if in.Op == ir.Lookup {
			return []int{len(generalRegisters), firstLookupRegister}
		}
	}
	return []int{len(generalRegisters), 32}
}

func (machine) FormatRegister(class regalloc.Class, index int, _ bool) string {
	if class == scalar {
		return fmt.Sprint("R", generalRegisters[index])
	}
	return fmt.Sprint("V", index)
}

func (machine) FormatConst(n int) string { return fmt.Sprint("$", n) }

func (machine) Syntax() simd128.Syntax {
	return simd128.Syntax{
		Base: "R0", SetBase: "MOVD {0}, R0",
		Pool: "R26", PoolSymbol: "constants<>", Enter: "MOVD $constants<>(SB), R26",
		Move:    [2]string{scalar: "MOVD {0}, {d}", vector: "VMOV {0}.B16, {d}.B16"},
		Save:    [2]string{scalar: "MOVD {0}, {n}(R0)", vector: "FMOVQ {0}, {n}(R0)"},
		Restore: [2]string{scalar: "MOVD {n}(R0), {d}", vector: "FMOVQ {n}(R0), {d}"},
		Label:   "{label}:", Jump: "B {label}", Loop: "{label}:",
	}
}

// integerLoads holds the instruction that extends each kind of argument to a scalar.
var integerLoads = map[reflect.Kind]string{
	reflect.Bool: "MOVBU", reflect.Uint8: "MOVBU", reflect.Uint16: "MOVHU",
	reflect.Int32: "MOVW", reflect.Uint32: "MOVW", reflect.Int: "MOVD",
}

func (machine) FormatArgumentLoad(p *ir.Param, stackOperand string) string {
	if p.IsPointer() {
		return "MOVD " + stackOperand + ", {d}"
	}
	return integerLoads[p.Type.Kind()] + " " + stackOperand + ", {d}"
}

func (machine) EmitReturn(w *kernelWriter, v *value, size uintptr, stackOperand string) {
	w.EmitInstruction(map[uintptr]string{1: "MOVB", 8: "MOVD"}[size]+" {0}, "+stackOperand, ensureInRegister(w, v))
}

// ensureInRegister returns v, loaded into a register if it is an immediate.
func ensureInRegister(w *kernelWriter, v *value) *value {
	if v.IsConst {
		return w.DefineInvariant(scalar, "MOVD {0}, {d}", v)
	}
	return v
}

// The conditional branches that follow a comparison, and those that compare with zero themselves.
var (
	jumps       = map[ir.Predicate]string{ir.IsEqual: "BEQ", ir.IsNotEqual: "BNE", ir.IsLess: "BLT", ir.IsAtLeast: "BGE"}
	jumpsOnZero = map[ir.Predicate]string{
		ir.IsEqual: "CBZ", ir.IsNotEqual: "CBNZ", ir.IsLess: "TBNZ $63,", ir.IsAtLeast: "TBZ $63,",
		ir.NoneSet: "CBZ", ir.AnySet: "CBNZ",
	}
)

func (machine) FormatJumpIf(w *kernelWriter, test ir.Predicate, x, y *value) string {
	if y == nil { // Half a vector fits in a scalar.
		x, y = w.DefineValue(scalar, "FMOVD {0}, {d}", w.DefineValue(vector, "umaxp.4s {d}, {0}, {0}", x)), w.NewConst(0)
	}
	if y.IsConst && y.N == 0 {
		return simd128.FillTemplate(jumpsOnZero[test]+" {0}, {label}", ensureInRegister(w, x))
	}
	return simd128.FillTemplate("CMP {1}, {0}; "+jumps[test]+" {label}", ensureInRegister(w, x), y)
}
