package main

import (
	"image/png"
	"os"
	"strings"
	"testing"
)

func TestEnvironmentAndExposure(t *testing.T) {
	chdirToFiles(t, map[string]string{
		"m.obj": "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n",
		"e.hdr": "#?RADIANCE\n\n-Y 1 +X 1\n\x80\x00\x00\x85", // a red of 16
	})
	stdout, _ := runRasterize(t, exitOK, "", "-size", "16x16", "-color", "white", "-environment", "e.hdr", "-exposure", "0.016", "-o", "-", "m.obj")
	img, err := png.Decode(strings.NewReader(stdout))
	requireNoError(t, err)
	if r, g, _, _ := img.At(8, 9).RGBA(); r>>8 < 132 || r>>8 > 142 || g>>8 > 5 {
		t.Errorf("actual color %v, expected a red of about 137", img.At(8, 9))
	}
}

func TestEnvironmentIsProtected(t *testing.T) {
	chdirToFiles(t, nil)
	runRasterize(t, exitOK, "", "-size", "8x4", "-o", "e.png")
	before := string(readFile(t, "e.png"))
	requireNoError(t, os.Link("e.png", "link.png"))
	// Each run prefilters the environment. TestModelIsProtected covers the other kinds of alias.
	for _, output := range []string{"e.png", "link.png"} {
		if _, stderr := runRasterize(t, exitFailed, "", "-size", "8x8", "-environment", "./e.png", "-o", output); !strings.Contains(stderr, "the -environment") {
			t.Errorf("-o %s: the message is %q, expected a refusal that names -environment", output, stderr)
		}
		assertContent(t, output, before)
	}
}

func TestInvalidEnvironmentIsAnError(t *testing.T) {
	chdirToFiles(t, map[string]string{"e.hdr": "#?RADIANCE\n\n-Y 8192 +X 16384\nabcd"})
	for file, expected := range map[string]string{"e.hdr": "truncated", "missing.hdr": `-environment "missing.hdr"`} {
		if _, stderr := runRasterize(t, exitFailed, "", "-environment", file); !strings.Contains(stderr, expected) {
			t.Errorf("%s: actual message %q, expected %q in it", file, stderr, expected)
		}
	}
	for _, flag := range []string{"-exposure=0", "-exposure=-1", "-exposure=nan", "-exposure=1e-60", "-exposure=inf", "-environment=", "-environment=-"} {
		runRasterize(t, exitUsage, "", flag)
	}
	assertFiles(t, ".", "e.hdr")
}
