package vec

import (
	"slices"
	"strings"
	"testing"

	"github.com/raster/raster/internal/gen/ir"
)

type innerStruct struct {
	Size  int32
	Words [64]int32
}

type outerStruct struct {
	Count, Other int32
	Inner        innerStruct
	Pairs        [2]struct{ A, B [16]int32 }
}

var (
	outerProto, innerProto = new(outerStruct), new(innerStruct)
	widestTarget           = ir.Target{Lanes: 16, InterleaveFactor: func(limit int) int { return limit }}
)

func compileBody(t *testing.T, body func()) *ir.Func {
	t.Helper()
	fn, err := Kernel{Name: "Test", Body: body}.Compile(widestTarget)
	if err != nil {
		t.Fatal(err)
	}
	return fn
}

func TestInvalidKernelsFailAtGeneration(t *testing.T) {
	var otherKernelAddress Address
	compileBody(t, func() { otherKernelAddress = DeclareSliceParam[int32]("s", ReadOnly) })
	words := func() Address { return AddrOf(&outerProto.Inner.Words) }
	interleaved := func(f func()) func() { return func() { InterleaveVectors(2, f) } }
	for _, c := range []struct {
		expected string
		body     func()
	}{
		{"not within a declared parameter", func() { AddrOf(&innerProto.Size) }},
		{"store to r.Size: parameter r is ReadOnly", func() { DeclarePointerParam("r", innerProto, ReadOnly); Num(1).Store(AddrOf(&innerProto.Size)) }},
		{"parameter s is ReadOnly", func() { Int(1).Store(DeclareSliceParam[int32]("s", ReadOnly)) }},
		{"parameters p and q overlap", func() { DeclarePointerParam("q", &outerProto.Inner, ReadOnly) }},
		{"belongs to another kernel", func() { otherKernelAddress.Ints() }},
		{"Load is out of bounds of p.Count", func() { AddrOf(&outerProto.Count).Ints() }},
		{"Store is out of bounds of p.Inner.Words", func() { Int(1).Store(words().Word(Num(49))) }},
		{"LoadScalar is out of bounds", func() { words().Word(Num(-1)).Scalar() }},
		{"is out of bounds", interleaved(func() { words().Word(Num(40)).Ints() })},
		{"passed by value", func() { AddrOf(&DeclareStructParam[innerStruct]("v").Words).Ints() }},
		{"invalid type *int32", func() { DeclarePointerParam("q", new(struct{ P *int32 }), ReadOnly) }},
		{"invalid type int", func() { DeclareSliceParam[int]("s", ReadOnly) }},
		{"must be of kind array", func() { DeclareArrayParam[innerStruct]("s", ReadOnly) }},
		{`invalid parameter name "p"`, func() { DeclareIntParam("p") }},
		{`invalid parameter name "math"`, func() { DeclareIntParam("math") }},
		{`invalid parameter name "layout"`, func() { DeclareIntParam("layout") }},

		{"not a Var", func() { Int(1).Set(Int(2)) }},
		{"is uninitialized", func() { Int(1).Add(Ints{}) }},
		{"is uninitialized", func() { Address{}.Ints() }},
		{"outside the branch, loop or kernel", func() {
			var v Ints
			If(DeclareIntParam("n").NotZero(), func() { v = Int(1) })
			v.Store(words())
		}},
		{"outside the branch, loop or kernel", func() {
			var s Scalar
			While(func() Cond { s = words().Scalar(); return s.NotZero() }, func() { s.Store(words()) })
		}},
		{"at most once", func() { If(DeclareBoolParam("b"), func() { Return(Num(1)) }) }},
		{"follows Return", func() { Return(Num(1)); Int(1) }},
		{"must be a generation-time constant", func() { GenerateLanes(DeclareIntParam("n"), func(int) int { return 0 }) }},
		{"invalid lane 4", func() { words().LoadLaneMask(Num(4)) }},
		{"ShiftAllLeft: invalid shift count 32", func() { Int(1).ShiftAllLeft(32) }},
		{"ShiftScalarLeft: invalid shift count 32", func() { Num(1).ShiftLeft(Num(32)) }},
		{"invalid field count 5", func() { words().Fetch(words(), 5) }},
		{"invalid stride 3", func() { words().StoreRecords(3, Int(1), Int(1), Int(1), Int(1)) }},

		{"invalid interleave limit 3", func() { InterleaveVectors(3, func() {}) }},
		{"ToBits operates on one subvector", interleaved(func() { words().Ints().Negative().ToBits() })},
		{"FromBits operates on one subvector", interleaved(func() { Num(1).ToLaneMask(Num(0)) })},
		{"LoadBits operates on one subvector", interleaved(func() { words().LoadLaneMask(Num(0)) })},
		{"Permute operates on one subvector", interleaved(func() { words().Permute(Int(1)) })},
		{"LoadRows operates on one subvector", interleaved(func() { words().LoadRows(Num(16), Num(0)) })},
		{"ForEachSubvector cannot be interleaved", interleaved(func() { ForEachSubvector(func(Scalar) {}) })},
		{"must not be a Var", func() {
			v := Int(0).Var()
			InterleaveVectors(2, func() { v.Set(words().Ints()) })
		}},
		{"outside the branch, loop or kernel", func() {
			var v Ints
			InterleaveVectors(2, func() { v = words().Ints() })
			v.Store(words())
		}},
		{"must be uniform across lanes", func() {
			v := EnumerateLanes(Num(0))
			InterleaveVectors(2, func() { v.Store(words()) })
		}},
		{"must be uniform across lanes", func() {
			v := Int(0).Var()
			InterleaveVectors(2, func() { v.Add(Int(1)).Store(words()) })
			v.Set(words().Ints())
		}},
	} {
		_, err := Kernel{Name: "Test", Body: func() {
			DeclarePointerParam("p", outerProto, ReadWrite)
			c.body()
		}}.Compile(widestTarget)
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("actual error %v, expected one containing %q", err, c.expected)
		}
	}
}

func TestOnlyUnaliasedLoadsAreInvariant(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func()
		invariant     bool
	}{
		"no store":      {invariant: true},
		"stored before": {before: func() { Num(1).Store(AddrOf(&outerProto.Inner.Size)) }},
		"stored after":  {after: func() { Num(1).Store(AddrOf(&outerProto.Inner.Size)) }},
		"in a branch":   {after: func() { If(DeclareBoolParam("b"), func() { Num(1).Store(AddrOf(&outerProto.Inner.Size)) }) }},
		"by an index":   {after: func() { Num(1).Store(AddrOf(&outerProto.Inner).Word(DeclareIntParam("i"))) }},
		"adjacent fields": {invariant: true, before: func() {
			Num(1).Store(AddrOf(&outerProto.Other))
			Int(1).Store(AddrOf(&outerProto.Inner.Words).Word(DeclareIntParam("i")))
		}},
		"a parameter that may alias": {before: func() {
			DeclarePointerParam("q", innerProto, ReadWrite)
			Num(1).Store(AddrOf(&innerProto.Size))
		}},
		"a parameter that cannot alias": {invariant: true, before: func() {
			other := new(struct{ Unrelated uint32 })
			DeclarePointerParam("q", other, ReadWrite)
			Num(1).Store(AddrOf(&other.Unrelated))
		}},
	} {
		fn := compileBody(t, func() {
			DeclarePointerParam("p", outerProto, ReadWrite)
			for _, f := range []func(){c.before, func() { AddrOf(&outerProto.Inner.Size).Int() }, c.after} {
				if f != nil {
					f()
				}
			}
		})
		load := fn.Body[slices.IndexFunc(fn.Body, func(in *ir.Instr) bool { return in.Op == ir.Splat })]
		if load.Invariant != c.invariant {
			t.Errorf("%s: actual Invariant %v, expected %v", name, load.Invariant, c.invariant)
		}
	}
}

func TestPointerParamMayBeFieldOfPrototype(t *testing.T) {
	fn := compileBody(t, func() {
		DeclarePointerParam("part", &outerProto.Inner, ReadOnly)
		AddrOf(&outerProto.Inner.Words[2]).Scalar()
	})
	if at := fn.Body[0].At; at.Offset != 12 || at.Extent.Name != "part.Words" {
		t.Errorf("actual address %s at offset %d, expected part.Words at offset 12", at.Extent.Name, at.Offset)
	}
}

func TestAccessesNameFields(t *testing.T) {
	reads, writes := compileBody(t, func() {
		DeclarePointerParam("p", outerProto, ReadWrite)
		src, hint, v := DeclareSliceParam[uint32]("src", ReadOnly), DeclareSliceParam[byte]("hint", ReadOnly), DeclareStructParam[innerStruct]("v")
		hint.Prefetch()
		src.Fetch(AddrOf(&outerProto.Pairs[1].B), 4)[0].Store(RowAddr(outerProto.Pairs[:], AddrOf(&v.Size).Scalar()))
		AddrOf(&outerProto.Count).Scalar().Store(AddrOf(&outerProto.Inner.Words[3]))
	}).ListAccessedFields()
	if expected := []string{"p.Count", "p.Pairs.B", "src"}; !slices.Equal(reads, expected) {
		t.Errorf("actual reads %v, expected %v", reads, expected)
	}
	if expected := []string{"p.Inner.Words", "p.Pairs"}; !slices.Equal(writes, expected) {
		t.Errorf("actual writes %v, expected %v", writes, expected)
	}
}
