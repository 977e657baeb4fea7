// Package x86 is the back end that generates AVX-512 and AVX2 assembly, through avo. A mask is a K
// register in AVX-512, and a vector of all-ones or all-zeros lanes in AVX2.
package x86

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
	avox86 "github.com/mmcloughlin/avo/x86"
	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
)

// The back ends. AVX2 has half the registers, and so uses half the interleave limit.
var (
	AVX2   = newBackend("AVX2", ir.Target{Lanes: 8, InterleaveFactor: func(limit int) int { return limit / 2 }})
	AVX512 = newBackend("AVX512", ir.Target{Lanes: 16, InterleaveFactor: func(limit int) int { return limit }})
)

func newBackend(isa string, t ir.Target) emit.Backend {
	return emit.Backend{ISA: isa, Target: t, File: strings.ToLower(isa) + "_amd64.s", GenerateCode: func(funcs []*ir.Func) string {
		x := &assemblyWriter{Context: build.NewContext(), isa: isa, laneCount: t.Lanes, isAVX512: t.Lanes == 16}
		return x.generateFile(funcs)
	}}
}

// An assemblyWriter emits one file.
type assemblyWriter struct {
	*build.Context
	isa        string
	laneCount  int
	isAVX512   bool
	labelCount int

	words  []uint32
	tables [][ir.BlockLanes]int32

	*kernelState
}

// A kernelState is the assemblyWriter's state for the current kernel.
type kernelState struct {
	fn             *ir.Func
	frame          ir.Frame
	values         map[*ir.Value]*value
	pointers       map[*ir.Param]reg.Register
	cache          map[expressionKey]cachedValue // the results available in the current block
	operationCount int                           // the number of values computed so far

	scope            avoir.Label // where invariants are loaded
	loopDepth        int         // the current loop depth
	hasStreamStores  bool
	hasVectors       bool
	invariants       []invariantLoad
	rematerializable map[*avoir.Instruction]bool // the loads of invariants and of arguments
}

// baseRegister holds the address of a kernel's base parameter for the entire kernel.
var baseRegister = reg.RDI

func (x *assemblyWriter) generateFile(funcs []*ir.Func) string {
	var functions []*kernelState
	for _, fn := range funcs {
		x.emitKernel(fn)
		functions = append(functions, x.kernelState)
	}
	x.emitData()
	file := mustSucceed(x.Result())
	for i, code := range file.Functions() {
		x.kernelState = functions[i]
		x.allocateRegisters(code)
	}
	checkError(pass.IncludeTextFlagHeader(file))
	_, text, _ := strings.Cut(string(mustSucceed(printer.NewGoAsm(printer.Config{}).Print(file))), "\n\n") // avo's own header
	return text
}

func (x *assemblyWriter) emitKernel(fn *ir.Func) {
	x.kernelState = &kernelState{
		fn: fn, frame: fn.ComputeFrame(),
		values: map[*ir.Value]*value{}, pointers: map[*ir.Param]reg.Register{}, rematerializable: map[*avoir.Instruction]bool{},
	}
	x.Function(emit.FormatSymbolName(fn, x.isa))
	x.Attributes(attr.NOSPLIT)
	x.SignatureExpr(formatSignature(fn))

	// Struct pointers are loaded before the invariants that are read through them.
	for _, p := range fn.Params {
		if p.Class == ir.StructPointer {
			x.loadParam(p)
		}
	}
	x.newScope()
	for _, p := range fn.Params {
		if p.Class != ir.StructPointer {
			x.loadParam(p)
		}
	}
	x.emitBlock(fn.Body)

	result := operand.NewParamAddr("ret", x.frame.Result)
	switch {
	case fn.Result == nil:
	case fn.ResultType.Kind() == reflect.Bool:
		x.MOVB(x.toRegister(x.resolveValue(fn.Result)).(reg.GP).As8(), result)
	default:
		x.MOVQ(x.toRegister(x.resolveValue(fn.Result)), result)
	}
	if x.hasStreamStores { // Order the non-temporal stores before any later store.
		x.SFENCE()
	}
	if x.hasVectors {
		x.VZEROUPPER()
	}
	x.RET()
}

// formatSignature returns a signature for avo with the sizes of a kernel's arguments, and no named
// types.
func formatSignature(fn *ir.Func) string {
	var params []string
	for _, p := range fn.Params {
		t := p.Type.Kind().String()
		switch {
		case p.IsPointer():
			t = "*byte"
		case p.Type.Kind() == reflect.Struct:
			t = fmt.Sprintf("[%d]int32", p.Type.Size()/ir.WordSize)
		}
		params = append(params, p.Name+" "+t)
	}
	s := "func(" + strings.Join(params, ", ") + ")"
	if fn.Result != nil {
		s += " " + fn.ResultType.String()
	}
	return s
}

func (x *assemblyWriter) loadParam(p *ir.Param) {
	var to reg.Register
	load := avox86.MOVQ
	switch {
	case p.Class == ir.ByValue: // It is loaded at each use.
		return
	case p == x.fn.BaseParam():
		to, x.pointers[p] = baseRegister, baseRegister
	case p.IsPointer():
		to = x.GP64()
		x.pointers[p] = to
	default:
		x.values[p.Value] = x.defineValue(ir.Scalar)
		to, load = x.values[p.Value].reg, integerLoads[p.Type.Kind()]
	}
	in := mustSucceed(load(operand.NewParamAddr(p.Name, x.frame.Offset[p]), to))
	x.Instruction(in)
	x.rematerializable[in] = to != baseRegister
}

// integerLoads holds the instruction that extends each kind of argument to a scalar.
var integerLoads = map[reflect.Kind]func(from, to operand.Op) (*avoir.Instruction, error){
	reflect.Bool: avox86.MOVBQZX, reflect.Uint8: avox86.MOVBQZX, reflect.Uint16: avox86.MOVWQZX,
	reflect.Int32: avox86.MOVLQSX, reflect.Uint32: avox86.MOVLQSX, reflect.Int: avox86.MOVQ,
}

func checkError(err error) {
	if err != nil {
		ir.Failf("%v", err)
	}
}

func mustSucceed[T any](v T, err error) T {
	checkError(err)
	return v
}
