// Package portable is the back end that generates Go, with one lane.
package portable

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
)

const isaName = "Portable"

// Backend generates the portable code that every build includes.
var Backend = emit.Backend{ISA: isaName, Target: ir.Target{Lanes: 1}, File: "portable.go", GenerateCode: generateCode}

// A sourceWriter emits one file.
type sourceWriter struct {
	text   strings.Builder
	tables [][ir.BlockLanes]int32

	// These fields describe the current function.
	names      map[*ir.Value]string
	used       map[*ir.Value]bool
	localCount int
}

func generateCode(funcs []*ir.Func) string {
	w := new(sourceWriter)
	for _, fn := range funcs {
		w.emitFunction(fn)
	}
	if w.tables != nil {
		w.writeLinef("\nvar tables = [...]%s", strings.TrimPrefix(fmt.Sprintf("%#v", w.tables), "[]"))
	}
	return emit.AddImports(w.text.String(), funcs, "math", "math/bits", "unsafe", "golang.org/x/sys/cpu")
}

func (w *sourceWriter) writeLinef(format string, args ...any) {
	fmt.Fprintf(&w.text, format+"\n", args...)
}

func (w *sourceWriter) emitFunction(fn *ir.Func) {
	fn.RemoveDeadCode() // Go rejects unused variables.
	w.names, w.used, w.localCount = map[*ir.Value]string{}, map[*ir.Value]bool{fn.Result: true}, 0
	for in := range fn.Body.All() {
		for _, v := range in.Operands() {
			w.used[v] = true
		}
	}
	w.writeLinef("\nfunc %s%s {", emit.FormatSymbolName(fn, isaName), emit.FormatSignature(fn, false))
	for _, p := range fn.Params {
		if p.Class == ir.Integer && w.used[p.Value] {
			w.names[p.Value] = w.declareInteger(p)
		}
	}
	w.emitBlock(fn.Body)
	switch {
	case fn.Result == nil:
	case fn.ResultType.Kind() == reflect.Bool:
		w.writeLinef("return %s != 0", w.formatValue(fn.Result))
	default:
		w.writeLinef("return %s", w.formatValue(fn.Result))
	}
	w.writeLinef("}")
}

// declareInteger returns the name of an int that holds a parameter.
func (w *sourceWriter) declareInteger(p *ir.Param) string {
	switch {
	case p.Type == reflect.TypeFor[int]():
		return p.Name
	case p.Type.Kind() == reflect.Bool:
		return w.declareLocal(p.Name + " ? 1 : 0")
	case p.Type.Kind() == reflect.Uint32:
		return w.declareLocal("int(int32(" + p.Name + "))")
	}
	return w.declareLocal("int(" + p.Name + ")")
}

func (w *sourceWriter) emitBlock(b ir.Block) {
	for _, in := range b {
		switch in.Op {
		case ir.If:
			w.emitBranch(in)
		case ir.While:
			w.emitLoop(in)
		default:
			w.emitInstruction(in)
		}
	}
}

func (w *sourceWriter) emitInstruction(in *ir.Instr) {
	if !in.Op.Pure {
		ir.LookUpOp(statements, in.Op)(w, in)
		return
	}
	pairs := []string{"{n}", strconv.Itoa(in.Imm)}
	for i, v := range in.Args {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", w.formatValue(v))
	}
	w.defineResult(in, strings.NewReplacer(pairs...).Replace(ir.LookUpOp(expressions, in.Op)))
}

func (w *sourceWriter) formatValue(v *ir.Value) string {
	if v.IsConst {
		return "(" + strconv.Itoa(v.N) + ")"
	}
	return w.names[v]
}

// declareLocal declares a variable, and returns its name. The expression may have the
// form a ? b : c.
func (w *sourceWriter) declareLocal(expr string) string {
	w.localCount++
	name := "v" + strconv.Itoa(w.localCount)
	test, choices, conditional := strings.Cut(expr, " ? ")
	if !conditional {
		w.writeLinef("%s := %s", name, expr)
		return name
	}
	ifTrue, ifFalse, _ := strings.Cut(choices, " : ")
	w.writeLinef("%s := %s\nif %s { %[1]s = %[4]s }", name, ifFalse, test, ifTrue)
	return name
}

// defineResult sets the result of an instruction.
func (w *sourceWriter) defineResult(in *ir.Instr, expr string) {
	w.names[in.Results[0]] = w.declareLocal(expr)
}

// emitBlankAssignments emits blank assignments for operands that are unused with one lane, which Go would
// otherwise reject.
func (w *sourceWriter) emitBlankAssignments(values ...*ir.Value) {
	for _, v := range slices.DeleteFunc(values, func(v *ir.Value) bool { return v == nil }) {
		w.writeLinef("_ = %s", w.formatValue(v))
	}
}

func (w *sourceWriter) formatCondition(c ir.Cond) string {
	switch c.Predicate {
	case ir.AnySet:
		return w.formatValue(c.X)
	case ir.NoneSet:
		return "!" + w.formatValue(c.X)
	}
	return w.formatValue(c.X) + string(c.Predicate) + w.formatValue(c.Y)
}

func (w *sourceWriter) emitBranch(in *ir.Instr) {
	w.writeLinef("if %s {", w.formatCondition(in.Cond))
	w.emitBlock(in.Body)
	if len(in.Else) > 0 {
		w.writeLinef("} else {")
		w.emitBlock(in.Else)
	}
	w.writeLinef("}")
}

func (w *sourceWriter) emitLoop(in *ir.Instr) {
	w.writeLinef("for {")
	w.emitBlock(in.Head)
	w.writeLinef("if !(%s) {\nbreak\n}", w.formatCondition(in.Cond))
	w.emitBlock(in.Body)
	w.writeLinef("}")
}
