package x86

import (
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/raster/raster/internal/gen/emit"
	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/probes"
	"github.com/raster/raster/internal/gen/vec"
)

func generateAssembly(b emit.Backend, k vec.Kernel) (text string, err error) {
	fn, err := k.Compile(b.Target)
	if err != nil {
		return "", err
	}
	err = ir.CatchFailure(func() { text = b.GenerateCode([]*ir.Func{fn}) })
	return text, err
}

// The probe's base parameter holds only the spill area, and its address is in DI.
func TestSpillProbeSpillsEachRegisterClass(t *testing.T) {
	all := probes.ListKernels()
	spilled := all[slices.IndexFunc(all, func(k vec.Kernel) bool { return k.Name == "RunSpilled" })]
	for _, c := range []struct {
		backend emit.Backend
		saves   []string
	}{
		{AVX2, []string{`MOVQ +\w+`, `VMOVUPS +Y\d+`}},
		{AVX512, []string{`MOVQ +\w+`, `VMOVUPS +Z\d+`, `KMOVW +K\d`}},
	} {
		text, err := generateAssembly(c.backend, spilled)
		if err != nil {
			t.Fatal(err)
		}
		for _, save := range c.saves {
			if n := len(regexp.MustCompile(save+`, \d*\(DI\)`).FindAllString(text, -1)); n < 40 {
				t.Errorf("%s: %d spills match %s, expected at least 40", c.backend.ISA, n, save)
			}
		}
	}
}

type Spill [16]int32

func TestSpillRequiresSpillField(t *testing.T) {
	type small struct{ Spill Spill }
	for expected, declare := range map[string]func(){
		"first struct pointer parameter must be declared": func() {},
		"must be declared ReadWrite":                      func() { vec.DeclarePointerParam("p", new(small), vec.ReadOnly) },
		"needs a field of type Spill":                     func() { vec.DeclarePointerParam("p", new(struct{ Spill [999]int32 }), vec.ReadWrite) },
		"of type Spill with":                              func() { vec.DeclarePointerParam("p", new(small), vec.ReadWrite) },
	} {
		_, err := generateAssembly(AVX2, vec.Kernel{Name: "Test", Body: func() {
			declare()
			words := vec.DeclareSliceParam[int32]("words", vec.ReadWrite)
			var all []vec.Ints
			for k := range 40 {
				all = append(all, words.Word(vec.Num(k)).Ints())
			}
			for _, v := range all {
				v.Store(words)
			}
		}})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v, expected one containing %q", err, expected)
		}
	}
}

func TestExpandInvertsCompress(t *testing.T) {
	for m := range 256 {
		pack, unpack := computePermutation(m, false), computePermutation(m, true)
		for lane := range 8 {
			packedIndex := unpack >> (8 * lane) & 255
			if m>>lane&1 == 1 && (int(packedIndex) >= bits.OnesCount(uint(m)) || pack>>(8*packedIndex)&255 != uint64(lane)) {
				t.Fatalf("mask %08b: expand reads packed lane %d, expected the one to which compress moved lane %d", m, packedIndex, lane)
			}
		}
	}
}
