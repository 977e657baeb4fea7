// Package wasm is the back end that generates WebAssembly with SIMD, for Go's assembler.
//
// A template pushes its operands, operates on them and pops the result. Registers are the locals
// that the assembler has names for, and scalars are 64 bits wide.
//
// The assembler cannot encode the lane indices of i8x16.shuffle, nor an offset for single-lane
// loads and stores, so this package does not use those instructions.
package wasm

import (
	"fmt"
	"reflect"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/regalloc"
	"github.com/raster/raster/internal/gen/simd128"
)

// Backend generates WebAssembly SIMD code. With 16 registers, it uses half the interleave limit.
var Backend = simd128.NewBackend(machine{}, "WasmSIMD", "simd_wasm.s", func(limit int) int { return limit / 2 })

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

// CountRegisters excludes R15, which holds the base parameter.
func (machine) CountRegisters(*ir.Func) []int { return []int{scalar: 15, vector: 16} }

func (machine) FormatRegister(class regalloc.Class, index int, isResult bool) string {
	local := fmt.Sprint([]string{scalar: "R", vector: "V"}[class], index)
	if isResult {
		return "Set " + local
	}
	return "Get " + local
}

func (machine) FormatConst(n int) string { return fmt.Sprint("I64Const $", n) }

func (machine) Syntax() simd128.Syntax {
	const pushBase = "Get R15; I32WrapI64; "
	return simd128.Syntax{
		Base: "Get R15", SetBase: "I64Load {0}; Set R15",
		Pool: "I64Const $·vectorConstants(SB)", PoolSymbol: "·vectorConstants",
		Move:    [2]string{"{0}; {d}", "{0}; {d}"},
		Save:    [2]string{scalar: pushBase + "{0}; I64Store ${n}", vector: pushBase + "{0}; V128Store $0, ${n}"},
		Restore: [2]string{scalar: pushBase + "I64Load ${n}; {d}", vector: pushBase + "V128Load ${n}; {d}"},
		Open:    "Block", Label: "End", Jump: "Br $1", Loop: "Loop", EndLoop: "End",
	}
}

func (machine) TranslateInstruction(text string) []string { return []string{text} }

// integerLoads holds the instruction that extends each kind of argument to a scalar.
var integerLoads = map[reflect.Kind]string{
	reflect.Bool: "I64Load8U", reflect.Uint8: "I64Load8U", reflect.Uint16: "I64Load16U",
	reflect.Int32: "I64Load32S", reflect.Uint32: "I64Load32S", reflect.Int: "I64Load",
}

func (machine) FormatArgumentLoad(p *ir.Param, stackOperand string) string {
	if p.IsPointer() {
		return "I64Load " + stackOperand + "; {d}"
	}
	return integerLoads[p.Type.Kind()] + " " + stackOperand + "; {d}"
}

func (machine) EmitReturn(w *kernelWriter, v *value, size uintptr, stackOperand string) {
	w.EmitInstruction("Get SP; {0}; "+map[uintptr]string{1: "I64Store8 ", 8: "I64Store "}[size]+stackOperand, v)
}

var predicateTemplates = map[ir.Predicate]string{
	ir.IsEqual: "{0}; {1}; I64Eq", ir.IsNotEqual: "{0}; {1}; I64Ne", ir.IsLess: "{0}; {1}; I64LtS", ir.IsAtLeast: "{0}; {1}; I64GeS",
	ir.AnySet: "{0}; I32x4Bitmask", ir.NoneSet: "{0}; I32x4Bitmask; I32Eqz",
}

// FormatJumpIf needs no label, as each such jump is to the innermost block or loop.
func (machine) FormatJumpIf(_ *kernelWriter, test ir.Predicate, x, y *value) string {
	if y == nil {
		return simd128.FillTemplate(predicateTemplates[test], x) + "; BrIf $0"
	}
	return simd128.FillTemplate(predicateTemplates[test], x, y) + "; BrIf $0"
}
