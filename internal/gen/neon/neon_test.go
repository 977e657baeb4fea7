package neon

import (
	byteorder "encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/raster/raster/internal/gen/ir"
	"github.com/raster/raster/internal/gen/kernels"
	"github.com/raster/raster/internal/gen/probes"
	"github.com/raster/raster/internal/gen/vec"
	"golang.org/x/arch/arm64/arm64asm"
)

func generateAssembly(all ...vec.Kernel) string {
	var funcs []*ir.Func
	for _, k := range all {
		fn, err := k.Compile(Backend.Target)
		if err != nil {
			panic(err)
		}
		funcs = append(funcs, fn)
	}
	return Backend.GenerateCode(funcs)
}

var allAssembly = sync.OnceValue(func() string { return generateAssembly(slices.Concat(kernels.ListKernels(), probes.ListKernels())...) })

func TestEachWordDisassemblesToItsComment(t *testing.T) {
	encoded := regexp.MustCompile(`WORD \$0x(\w{8}) // (.*)`)
	words := encoded.FindAllStringSubmatch(allAssembly(), -1)
	if all := strings.Count(allAssembly(), "WORD"); len(words) != all {
		t.Errorf("%d WORD directives have a comment, expected all %d", len(words), all)
	}
	for _, match := range words {
		word, err := strconv.ParseUint(match[1], 16, 32)
		if err != nil {
			t.Fatal(err)
		}
		in, err := arm64asm.Decode(byteorder.LittleEndian.AppendUint32(nil, uint32(word)))
		if actual := arm64asm.GNUSyntax(in); err != nil || actual != match[2] {
			t.Fatalf("%#x disassembles to %q, expected %q; error: %v", word, actual, match[2], err)
		}
	}
	if len(words) == 0 {
		t.Error("the assembly has no WORD directive, expected at least one for sqrdmulh")
	}
}

func TestReservedRegistersAreUnused(t *testing.T) {
	if name := regexp.MustCompile(`\b(R18\w*|R2[789]|R30|RSP|LR|g)\b`).FindString(allAssembly()); name != "" {
		t.Errorf("the assembly uses %s, expected no reserved register", name)
	}
}

// The probe's base parameter holds only the spill area, and its address is in R0.
func TestSpillProbeSpillsEachRegisterClass(t *testing.T) {
	all := probes.ListKernels()
	text := generateAssembly(all[slices.IndexFunc(all, func(k vec.Kernel) bool { return k.Name == "RunSpilled" })])
	for _, save := range []string{`MOVD R\d+`, `FMOVQ F\d+`} {
		if n := len(regexp.MustCompile(save+`, \d+\(R0\)`).FindAllString(text, -1)); n < 40 {
			t.Errorf("%d spills match %s, expected at least 40", n, save)
		}
	}
}
