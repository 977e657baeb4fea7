// Package listing is the back end of the bounds-checking interpreter. It emits each kernel as a
// text listing, which package checked documents and interprets.
package listing

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/kernel/checked"
)

const isaName = "Checked"

// Backend uses the widest vectors and the highest interleave factor, since those access the most
// padding past the end of a list.
var Backend = emit.Backend{
	ISA:          isaName,
	Target:       ir.Target{Lanes: ir.BlockLanes, InterleaveFactor: func(limit int) int { return limit }},
	File:         "listings.go",
	GenerateCode: generateCode,
	PassSlices:   true,
}

func generateCode(funcs []*ir.Func) string {
	var text strings.Builder
	for _, fn := range funcs {
		text.WriteString(formatFunction(fn))
	}
	return emit.AddImports(text.String(), funcs, "unsafe", "github.com/raster/raster/internal/kernel/checked")
}

// formatFunction returns a kernel's Go function and its listing.
func formatFunction(fn *ir.Func) string {
	var args []string
	for _, p := range fn.Params {
		args = append(args, formatArgument(p))
	}
	name := emit.FormatSymbolName(fn, isaName)
	call := fmt.Sprintf("%sProgram.Run(%s)", name, strings.Join(args, ", "))
	if fn.Result != nil {
		call = "return " + call
		if fn.ResultType.Kind() == reflect.Bool {
			call += " != 0"
		}
	}
	return fmt.Sprintf("\nfunc %s%s {\n%s\n}\n\nvar %[1]sProgram = checked.New(%[4]q, `\n%[5]s`)\n",
		name, emit.FormatSignature(fn, true), call, fn.Name, formatListing(fn))
}

func formatArgument(p *ir.Param) string {
	wrap := map[ir.ParamClass]string{
		ir.StructPointer: "PointerArg(", ir.Array: "PointerArg(", ir.Slice: "SliceArg(", ir.ByValue: "PointerArg(&", ir.Integer: "IntegerArg(",
	}[p.Class]
	if p.Type.Kind() == reflect.Bool {
		wrap = "BoolArg("
	}
	if p.Type.Kind() == reflect.Uint32 {
		return "checked.IntegerArg(int32(" + p.Name + "))"
	}
	return "checked." + wrap + p.Name + ")"
}

// A listingWriter emits one listing.
type listingWriter struct {
	fn         *ir.Func
	lines      []string
	extents    []string
	slots      map[*ir.Value]string
	free       struct{ vector, scalar int } // the first free slot of each kind
	labelCount int
}

func formatListing(fn *ir.Func) string {
	fn.RemoveDeadCode()
	l := &listingWriter{fn: fn, slots: map[*ir.Value]string{}}
	for i, p := range fn.Params {
		if p.Class == ir.Integer {
			l.emitLine("Argument", l.allocateSlot(p.Value), strconv.Itoa(i))
		}
	}
	l.emitAliasChecks()
	l.emitInstructions(fn.Body)
	if fn.Result != nil {
		l.emitLine("Return", l.formatValue(fn.Result))
	}
	return strings.Join(append(append(l.extents, l.lines...), ""), "\n")
}

// emitAliasChecks emits the run-time check of the assumption behind ir.Instr.Invariant.
func (l *listingWriter) emitAliasChecks() {
	var invariants []string
	for in := range l.fn.Body.All() {
		if in.Invariant && in.At.Param.Class == ir.StructPointer {
			emit.InternConstant(&invariants, l.internExtent(in.At))
		}
	}
	for i, p := range l.fn.Params {
		if p.Writable && (p.Class == ir.Slice || p.Class == ir.Array) && invariants != nil {
			l.emitLine(append([]string{"CheckDisjoint", strconv.Itoa(i)}, invariants...)...)
		}
	}
}

func (l *listingWriter) emitLine(words ...string) {
	l.lines = append(l.lines, strings.Join(words, " "))
}

// allocateSlot allocates a slot for v. A mask is stored as bits, like a scalar.
func (l *listingWriter) allocateSlot(v *ir.Value) string {
	prefix, free := "v", &l.free.vector
	if v.Kind == ir.Scalar || v.Kind == ir.Mask {
		prefix, free = "s", &l.free.scalar
	}
	l.slots[v] = prefix + strconv.Itoa(*free)
	*free++
	return l.slots[v]
}

func (l *listingWriter) formatValue(v *ir.Value) string {
	switch {
	case v == nil:
		return "0"
	case v.IsConst:
		return strconv.Itoa(v.N)
	}
	return l.slots[v]
}

// internExtent returns the index of the Extent line that describes the bounds of a.
func (l *listingWriter) internExtent(a *ir.Address) string {
	e, param := a.Extent, 0
	for l.fn.Params[param] != a.Param {
		param++
	}
	return strconv.Itoa(emit.InternConstant(&l.extents, fmt.Sprint("Extent ", e.Name, " ", param, e.Start, e.Size, e.RowSize)))
}

func (l *listingWriter) formatAddress(a *ir.Address) string {
	terms := []string{l.internExtent(a), strconv.Itoa(a.Offset - a.Extent.Start)}
	if a.Index != nil {
		terms = append(terms, l.formatValue(a.Index), strconv.Itoa(a.Scale))
	}
	if a.Extent.Row != nil {
		terms = append(terms, l.formatValue(a.Extent.Row))
	}
	return "@" + strings.Join(terms, ",")
}

// emitBlock emits a nested block, whose slots are free again afterward.
func (l *listingWriter) emitBlock(b ir.Block) {
	free := l.free
	l.emitInstructions(b)
	l.free = free
}

func (l *listingWriter) emitInstructions(b ir.Block) {
	for _, in := range b {
		switch in.Op {
		case ir.If:
			l.emitBranch(in)
		case ir.While:
			l.emitLoop(in)
		case ir.Prefetch: // Any address is valid, so there is nothing to check.
		default:
			l.emitInstruction(in)
		}
	}
}

func (l *listingWriter) emitInstruction(in *ir.Instr) {
	words := []string{in.Op.Name}
	for _, v := range in.Results {
		words = append(words, l.allocateSlot(v))
	}
	for _, v := range in.Args {
		words = append(words, l.formatValue(v))
	}
	if in.Op == ir.Variable || in.Op == ir.Assign {
		words[0] = map[byte]string{'v': "Move", 's': "MoveScalar"}[words[1][0]]
	}
	if !checked.HasOperation(words[0]) {
		ir.Failf("package checked does not implement the operation %s", words[0])
	}
	if in.Imm != 0 {
		words = append(words, strconv.Itoa(in.Imm))
	}
	for _, w := range in.Words {
		words = append(words, strconv.Itoa(int(w)))
	}
	for _, a := range []*ir.Address{in.At, in.Indices} {
		if a != nil {
			words = append(words, l.formatAddress(a))
		}
	}
	l.emitLine(words...)
}

func (l *listingWriter) newLabel() string {
	l.labelCount++
	return "l" + strconv.Itoa(l.labelCount)
}

// emitJumpUnless emits a jump to label that is taken if c is false.
func (l *listingWriter) emitJumpUnless(c ir.Cond, label string) {
	jump := map[ir.Predicate]string{
		ir.IsEqual: "JumpEqual", ir.IsNotEqual: "JumpNotEqual", ir.IsLess: "JumpLess", ir.IsAtLeast: "JumpAtLeast",
		ir.NoneSet: "JumpEqual", ir.AnySet: "JumpNotEqual", // compared with zero
	}[c.Predicate.Negate()]
	l.emitLine(jump, l.formatValue(c.X), l.formatValue(c.Y), label)
}

func (l *listingWriter) emitBranch(in *ir.Instr) {
	skip := l.newLabel()
	l.emitJumpUnless(in.Cond, skip)
	l.emitBlock(in.Body)
	if len(in.Else) > 0 {
		done := l.newLabel()
		l.emitLine("Jump", done)
		l.emitLine("Label", skip)
		l.emitBlock(in.Else)
		skip = done
	}
	l.emitLine("Label", skip)
}

func (l *listingWriter) emitLoop(in *ir.Instr) {
	top, done := l.newLabel(), l.newLabel()
	l.emitLine("Label", top)
	l.emitBlock(in.Head)
	l.emitJumpUnless(in.Cond, done)
	l.emitBlock(in.Body)
	l.emitLine("Jump", top)
	l.emitLine("Label", done)
}
