package emit

import (
	"fmt"
	"go/build/constraint"
	"go/doc/comment"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/vec"
)

// An exportedFunc describes a kernel's exported function.
type exportedFunc struct {
	doc           string
	fn            *ir.Func // for its signature
	reads, writes []string // the union over all instruction sets
}

// mergeAccesses merges in the accesses of fn, which is k compiled for one instruction set.
func (e *exportedFunc) mergeAccesses(k vec.Kernel, fn *ir.Func) {
	if e.fn != nil && FormatSignature(e.fn, true) != FormatSignature(fn, true) {
		ir.Failf("the parameters of %s depend on the target", k.Name)
	}
	reads, writes := fn.ListAccessedFields()
	e.doc, e.fn = k.Name+" "+k.Doc, fn
	e.reads, e.writes = append(e.reads, reads...), append(e.writes, writes...)
}

// formatComment returns the function's doc comment.
func (e *exportedFunc) formatComment() string {
	text := e.doc + "\n\n" + formatFieldList("It reads", e.reads) + "\n\n" + formatFieldList("It writes", e.writes)
	printer := comment.Printer{TextPrefix: "// ", TextWidth: 96}
	return string(printer.Text(new(comment.Parser).Parse(text)))
}

// formatFieldList returns a sentence that lists names. It groups the fields of one struct, as in
// a.Screen.{X, Y}.
func formatFieldList(prefix string, names []string) string {
	var owners []string
	fields := map[string][]string{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		nameStart := strings.LastIndex(name, ".") + 1
		owner := name[:nameStart]
		if fields[owner] == nil {
			owners = append(owners, owner)
		}
		fields[owner] = append(fields[owner], name[nameStart:])
	}
	if owners == nil {
		return ""
	}
	var groups []string
	for _, owner := range owners {
		group := strings.Join(fields[owner], ", ")
		if owner != "" && len(fields[owner]) > 1 {
			group = "{" + group + "}"
		}
		groups = append(groups, owner+group)
	}
	return prefix + " " + strings.Join(groups, ", ") + "."
}

// formatDispatch returns the source of the exported functions for a platform with the given back ends.
// They switch on the variable activeISA, which the package must declare.
func (w *packageWriter) formatDispatch(backends []Backend) string {
	var text strings.Builder
	text.WriteString("// compiledISAs lists the instruction sets that this build has code for, slowest first.\nvar compiledISAs = []" + w.qualifyName("ISA") + "{" + w.qualifyName(w.Portable.ISA))
	for _, b := range backends {
		text.WriteString(", " + w.qualifyName(b.ISA))
	}
	text.WriteString("}\n")

	var funcs []*ir.Func
	for _, e := range w.exports {
		funcs = append(funcs, e.fn)
		fmt.Fprintf(&text, "\n%sfunc %s%s {\n", e.formatComment(), e.fn.Name, FormatSignature(e.fn, true))
		if len(backends) == 0 {
			text.WriteString(formatCall(e.fn, w.Portable) + "}\n")
			continue
		}
		text.WriteString("switch activeISA {\n")
		for _, b := range slices.Backward(backends) {
			text.WriteString("case " + w.qualifyName(b.ISA) + ":\n" + formatCall(e.fn, b))
		}
		text.WriteString("default:\n" + formatCall(e.fn, w.Portable) + "}\n}\n")
		for _, b := range slices.Backward(backends) {
			if filepath.Ext(b.File) == ".s" {
				fmt.Fprintf(&text, "\n//go:noescape\nfunc %s%s\n", FormatSymbolName(e.fn, b.ISA), FormatSignature(e.fn, b.PassSlices))
			}
		}
	}
	return AddImports(text.String(), funcs, "unsafe", w.ISAPackage)
}

// qualifyName returns the qualified name of the type ISA or one of its constants.
func (w *packageWriter) qualifyName(name string) string {
	if w.ISAPackage == "" {
		return name
	}
	return path.Base(w.ISAPackage) + "." + name
}

// formatCall returns the statement that forwards a call to the function of the back end b.
func formatCall(fn *ir.Func, b Backend) string {
	var args []string
	for _, p := range fn.Params {
		if p.Class == ir.Slice && !b.PassSlices {
			args = append(args, "unsafe.SliceData("+p.Name+")")
		} else {
			args = append(args, p.Name)
		}
	}
	statement := FormatSymbolName(fn, b.ISA) + "(" + strings.Join(args, ", ") + ")\n"
	if fn.Result != nil {
		return "return " + statement
	}
	return statement
}

// formatBuildLine returns the go:build line for a constraint, if there is one.
func formatBuildLine(expr string) string {
	if expr == "" {
		return ""
	}
	parsed, err := constraint.Parse("//go:build " + expr)
	if err != nil {
		ir.Failf("invalid build constraint %q: %v", expr, err)
	}
	return "//go:build " + parsed.String() + "\n\n"
}
