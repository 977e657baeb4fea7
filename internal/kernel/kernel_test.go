package kernel

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// The kernels themselves are tested through package raster, against an oracle.

func TestSetISARejectsUnsupportedISA(t *testing.T) {
	defer SetISA(BestISA())
	for _, requested := range []ISA{Portable, AVX2, AVX512, NEON, WasmSIMD} {
		panicked := func() (panicked bool) {
			defer func() { panicked = recover() != nil }()
			SetISA(requested)
			return false
		}()
		if listed := slices.Contains(SupportedISAs(), requested); panicked == listed || (activeISA == requested) != listed {
			t.Errorf("selecting %v: panicked is %v, active instruction set %v, expected a panic unless it is one of %v", requested, panicked, activeISA, SupportedISAs())
		}
	}
}

// The other tests run on whichever instruction sets exist, and so would pass with only Portable.
func TestBuildIncludesVectorISA(t *testing.T) {
	info, ok := debug.ReadBuildInfo()
	if !ok || slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-tags" }) {
		t.Skip("build tags may have selected the instruction set")
	}
	expected := Portable
	switch runtime.GOARCH {
	case "amd64":
		t.Skip("the processor determines the instruction set")
	case "arm64":
		expected = NEON
	case "wasm":
		expected = WasmSIMD
	}
	if BestISA() != expected {
		t.Errorf("actual instruction set %v, expected %v", BestISA(), expected)
	}
}

func TestGODEBUGDisablesAVX512(t *testing.T) {
	if !strings.Contains(os.Getenv("GODEBUG"), "cpu.avx512f=off") {
		t.Skip("requires GODEBUG=cpu.avx512f=off")
	}
	if BestISA() == AVX512 {
		t.Error("actual instruction set AVX-512, expected GODEBUG=cpu.avx512f=off to disable it")
	}
}
