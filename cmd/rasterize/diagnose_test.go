package main

import (
	"strings"
	"testing"
)

func TestBlankImageWarning(t *testing.T) {
	const header = "mtllib m.mtl\nusemtl "
	chdirToFiles(t, map[string]string{
		"m.mtl":           "newmtl transparent\nd 0.001\nnewmtl black\nKd 0 0 0\n",
		"square.obj":      squareOBJ,
		"transparent.obj": header + "transparent\n" + squareOBJ,
		"black.obj":       header + "black\nv 0 0 0\nv 1 1 0\nl 1 2\n",
		"flat.obj":        "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n",
		"nan.obj":         "v 0 0 0\nv 1 0 0\nv nan 1 0\nf 1 2 3\n",
	})
	for args, expected := range map[string]string{
		"square.obj":                                            "",
		"square.obj -mode depth":                                "",
		"square.obj -background transparent":                    "",
		"transparent.obj -mode faces":                           "",
		"black.obj":                                             "",
		"square.obj -view left -ortho":                          causeNoCoverage,
		"square.obj -view left -ortho -mode depth":              causeNoCoverage,
		"flat.obj":                                              causeNoCoverage,
		"transparent.obj":                                       causeTransparent,
		"transparent.obj -background 11223344":                  causeTransparent,
		"square.obj -color transparent -background transparent": causeTransparent,
		"black.obj -background black":                           "",
		"black.obj -mode wireframe -background 202834":          causeBackgroundColor,
		"square.obj -turntable 4 -view left -ortho":             "",
		"transparent.obj -turntable 2":                          causeTransparent,
		"nan.obj":                                               causeNonFinite,
	} {
		_, actual := runRasterize(t, exitOK, "", strings.Fields("-o - -size 32x32 "+args)...)
		if expected == "" && actual != "" || expected != "" && !strings.Contains(actual, `.obj": the image is blank: `+expected) {
			t.Errorf("%s: the messages are %q, expected %q", args, actual, expected)
		}
	}
}

func TestBackFacingWarning(t *testing.T) {
	const triangle = `{"asset": {"version": "2.0"},
		"buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
		"bufferViews": [{"buffer": 0, "byteLength": 36}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
		"materials": [{}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
		"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}`
	for side, expected := range map[string]bool{"front": false, "back": true} {
		_, actual := runRasterize(t, exitOK, triangle, "-o", "-", "-size", "32x32", "-view", side, "-")
		if strings.Contains(actual, causeBackFacing) != expected {
			t.Errorf("from the %s, the messages are %q, expected a warning about back faces: %v", side, actual, expected)
		}
	}
}

func TestLowCoverageWarning(t *testing.T) {
	const distantSquare = "v 60 0 0\nv 61 0 0\nv 61 1 0\nv 60 1 0\nf 5 6 7 8\n"
	for text, expected := range map[string]bool{squareOBJ + distantSquare: true, squareOBJ: false, "v 0 0 0\nv 1 1 0\np 1 2\n": false} {
		for _, flags := range []string{"", "-turntable 2"} {
			_, stderr := runRasterize(t, exitOK, text, strings.Fields("-o - -size 200x200 -view front - "+flags)...)
			if strings.Contains(stderr, causeLowCoverage) != expected {
				t.Errorf("%q with %q: the messages are %q, expected a warning about low coverage: %v", text, flags, stderr, expected)
			}
		}
	}
}
