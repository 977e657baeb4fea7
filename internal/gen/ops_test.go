package main

import (
	"reflect"
	"strings"
	"testing"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/kernels"
	"github.com/raster/raster/internal/gen/portable"
)

func listBackends() []emit.Backend {
	all := []emit.Backend{portable.Backend}
	for _, p := range platforms {
		all = append(all, p.Backends...)
	}
	return all
}

func TestMissingOperationFailsAtGeneration(t *testing.T) {
	for _, b := range listBackends() {
		for _, op := range []*ir.Op{{Name: "Novel", Pure: true}, {Name: "Novel"}} {
			in := &ir.Instr{Op: op, Args: []*ir.Value{ir.NewConst(1)}}
			fn := &ir.Func{Name: "Test", Lanes: b.Target.Lanes, Body: ir.Block{in}}
			fn.Result, fn.ResultType = in.DefineResult(ir.Scalar), reflect.TypeFor[int]()
			err := ir.CatchFailure(func() { b.GenerateCode([]*ir.Func{fn}) })
			if err == nil || !strings.Contains(err.Error(), "does not implement the operation Novel") {
				t.Errorf("%s: actual error %v, expected one for the unimplemented operation Novel", b.ISA, err)
			}
		}
	}
}

// Every back end must implement each operation, so none may be unused.
func TestEachOperationIsUsedByAKernel(t *testing.T) {
	used := map[*ir.Op]bool{}
	for _, b := range listBackends() {
		for _, k := range kernels.ListKernels() {
			fn, err := k.Compile(b.Target)
			if err != nil {
				t.Fatal(err)
			}
			for in := range fn.Body.All() {
				used[in.Op] = true
			}
		}
	}
	for _, op := range ir.Ops {
		if !used[op] {
			t.Errorf("no kernel uses %s, expected at least one", op.Name)
		}
	}
}
