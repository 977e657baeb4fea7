package probes

import (
	"slices"
	"strings"
	"testing"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/vec"
	"github.com/raster/raster/internal/kernel/optest/reference"
)

// countInstructions counts the instructions with the operation op in a kernel of the given cases.
func countInstructions(t *testing.T, op *ir.Op, cases ...int) (count int) {
	k := vec.Kernel{Name: "Test", Body: func() {
		declareParams()
		o := newOperandsAt(vec.DeclareIntParam("i"))
		for _, n := range cases {
			o.emitProbe(n)
		}
	}}
	fn, err := k.Compile(ir.Target{Lanes: 4, InterleaveFactor: func(limit int) int { return limit }})
	if err != nil {
		t.Fatal(err)
	}
	for in := range fn.Body.All() {
		if in.Op == op {
			count++
		}
	}
	return count
}

func TestEachOperationHasACase(t *testing.T) {
	for _, op := range ir.Ops {
		var cases []int
		for n, c := range reference.Cases {
			if name, _, _ := strings.Cut(c.Name, "/"); name == op.Name {
				cases = append(cases, n)
			}
		}
		if countInstructions(t, op, cases...) == countInstructions(t, op) {
			t.Errorf("reference.Cases has no case that is named for %s and uses it, expected one", op.Name)
		}
	}
}

func TestEachProbeHasACase(t *testing.T) {
	for name := range probes {
		if !slices.ContainsFunc(reference.Cases, func(c reference.Case) bool { return c.Name == name }) {
			t.Errorf("reference.Cases has no case for the probe %q, expected one", name)
		}
	}
}
