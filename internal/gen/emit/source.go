package emit

import (
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/raster/raster/internal/gen/ir"
)

// FormatSymbolName returns the name of a kernel's function for the instruction set isa.
func FormatSymbolName(fn *ir.Func, isa string) string {
	return strings.ToLower(fn.Name[:1]) + fn.Name[1:] + isa
}

// FormatSignature returns a kernel's parameters and result in Go syntax. Unless passSlices is set,
// each slice becomes a pointer to its data.
func FormatSignature(fn *ir.Func, passSlices bool) string {
	var params []string
	for _, p := range fn.Params {
		t := p.Type
		if p.Class == ir.Slice && !passSlices {
			t = reflect.PointerTo(t.Elem())
		}
		params = append(params, p.Name+" "+formatTypeName(t))
	}
	signature := "(" + strings.Join(params, ", ") + ")"
	if fn.Result != nil {
		signature += " " + fn.ResultType.String()
	}
	return signature
}

// importPathPattern matches what reflect puts before the package of a type argument.
var importPathPattern = regexp.MustCompile(`[\w./-]+/`)

func formatTypeName(t reflect.Type) string { return importPathPattern.ReplaceAllString(t.String(), "") }

// AddImports prepends an import declaration to source. The candidates are packages and the
// packages of the parameter types of funcs, and it imports those that source uses.
func AddImports(source string, funcs []*ir.Func, packages ...string) string {
	for _, fn := range funcs {
		for _, p := range fn.Params {
			t := p.Type
			for t.Name() == "" && t.Kind() != reflect.Struct {
				t = t.Elem()
			}
			packages = append(packages, t.PkgPath())
		}
	}
	var standard, others string
	for _, p := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		used := regexp.MustCompile(`(?m)^[^/\n]*\b` + regexp.QuoteMeta(path.Base(p)) + `\.[A-Z]`)
		switch {
		case p == "" || !used.MatchString(source):
		case strings.Contains(p, "."):
			others += fmt.Sprintf("%q\n", p)
		default:
			standard += fmt.Sprintf("%q\n", p)
		}
	}
	return "import (\n" + standard + "\n" + others + ")\n\n" + source
}

// InternConstant returns the index of v in list, and appends v first if it is absent.
func InternConstant[T comparable](list *[]T, v T) int {
	if !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
	return slices.Index(*list, v)
}
