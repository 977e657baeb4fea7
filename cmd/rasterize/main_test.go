package main

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// squareOBJ is in the plane z = 0.
const squareOBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n"

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// chdirToFiles changes to a new directory that holds the files.
func chdirToFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		requireNoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		requireNoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

// assertFiles checks that these are all the files in and below dir.
func assertFiles(t *testing.T, dir string, expected ...string) {
	t.Helper()
	var actual []string
	requireNoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			actual = append(actual, name)
		}
		return err
	}))
	if !slices.Equal(actual, expected) {
		t.Errorf("the files are %q, expected %q", actual, expected)
	}
}

func assertContent(t *testing.T, name, expected string) {
	t.Helper()
	if actual, err := os.ReadFile(name); err != nil || string(actual) != expected {
		t.Errorf("%s holds %.20q (error %v), expected %q", name, actual, err, expected)
	}
}

// runRasterize runs the command, and checks its exit status.
func runRasterize(t *testing.T, status int, stdin string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	if actual := runCommand(t.Context(), args, strings.NewReader(stdin), &out, &messages); actual != status {
		t.Fatalf("rasterize %q: status %d, expected %d\n%s", args, actual, status, &messages)
	}
	return out.String(), messages.String()
}

func TestHelpIsInTheManual(t *testing.T) {
	help, _ := runRasterize(t, exitOK, "", "-h")
	manual, err := os.ReadFile("../../docs/command.md")
	requireNoError(t, err)
	if help != usage || !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), help) {
		t.Errorf("-h printed this text, expected it to equal usage and to be in docs/command.md:\n%s", help)
	}
}

func TestInvalidArguments(t *testing.T) {
	chdirToFiles(t, nil)
	for args, expected := range map[string]string{
		"-nothing":                             "-nothing",
		"-size 512":                            "640x480",
		"-size 0x5":                            "from 1 to 32768",
		"-size 32768x32768":                    "at most",
		"-samples 3":                           "1, 2, 4, 8, 16",
		"-mode x":                              "wireframe",
		"-view 1,2":                            "front",
		"-view 0,0,0":                          "not be zero",
		"-view 1,nan,0":                        "finite",
		"-up w":                                "x, y, z",
		"-normals none":                        "smooth",
		"-turntable 1":                         "from 2 to 200",
		"-turntable 9 -o a.png":                "needs gif",
		"-turntable 9 -mode depth":             "cannot be combined",
		"-turntable 9 -size 8192x8192":         "in total",
		"-turntable 9 -background transparent": "not gif",
		"-background #12":                      "#rrggbb",
		"-o a.webp":                            "png",
		"-o a.png -format gif":                 "does not match",
		"-o a.png a.obj b.obj":                 "directory",
		"-o - a.obj b.obj":                     "directory",
		"-o=":                                  "empty",
		"- -":                                  "only once",
		"-o a.jpg -background transparent":     "needs png",
	} {
		if _, actual := runRasterize(t, exitUsage, "", strings.Fields(args)...); !strings.Contains(actual, expected) {
			t.Errorf("%s: the message is %q, expected it to contain %q", args, actual, expected)
		}
	}
	assertFiles(t, ".")
}

func TestFlagsAmongFiles(t *testing.T) {
	o, err := parseArgs([]string{"a", "-o", "out", "-", "--", "-ortho", "-o"})
	requireNoError(t, err)
	if o.output != "out" || o.preview.Orthographic || !slices.Equal(o.inputs, []string{"a", "-", "-ortho", "-o"}) {
		t.Errorf("output %q, Orthographic %v and inputs %q, expected out, false and [a - -ortho -o]", o.output, o.preview.Orthographic, o.inputs)
	}
}

func TestNoArguments(t *testing.T) {
	chdirToFiles(t, nil)
	if stdout, stderr := runRasterize(t, exitOK, ""); stdout+stderr != "" {
		t.Errorf("the command printed %q and %q, expected nothing", stdout, stderr)
	}
	assertFiles(t, ".", "knot.png")
}

func TestTextureIsNotReplaced(t *testing.T) {
	chdirToFiles(t, map[string]string{"spot.obj": squareOBJ, "spot.png": "texture"})
	runRasterize(t, exitOK, "", "-size", "8x8", "spot.obj")
	assertFiles(t, ".", "spot.obj", "spot.obj.png", "spot.png")
	assertContent(t, "spot.png", "texture")
}

func TestManyFiles(t *testing.T) {
	chdirToFiles(t, map[string]string{"a/m.obj": squareOBJ, "bad.obj": squareOBJ + "f 1 2 99\n", "b/M.obj": squareOBJ, "out/bad.obj.tga": oldImage})
	_, stderr := runRasterize(t, exitFailed, "", "-o", "out", "-size", "8x8", "-format", "tga", "a/m.obj", "bad.obj", "missing.obj", "b/M.obj")
	for _, expected := range []string{`"bad.obj": line 6`, `"missing.obj"`, "drew 2 of 4 files"} {
		if !strings.Contains(stderr, expected) {
			t.Errorf("the messages are %q, expected them to contain %q", stderr, expected)
		}
	}
	assertFiles(t, "out", "M.obj-2.tga", "bad.obj.tga", "m.obj.tga")
	assertContent(t, "out/bad.obj.tga", oldImage)
}

func TestImageNames(t *testing.T) {
	actual := chooseImageNames([]string{"a/m", "m-2", "b/m", "c/M", "m-3", "-"})
	if expected := []string{"m", "m-2", "m-3", "M-4", "m-3-2", "stdin"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestInterrupt(t *testing.T) {
	chdirToFiles(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr bytes.Buffer
	if status := runCommand(ctx, nil, nil, io.Discard, &stderr); status != exitFailed || stderr.String() != "rasterize: interrupted\n" {
		t.Errorf("status %d, messages %q, expected %d and \"interrupted\"", status, &stderr, exitFailed)
	}
	assertFiles(t, ".")
}

func TestMessagesEscapeControlCharacters(t *testing.T) {
	chdirToFiles(t, nil)
	const name = "é\x1b[2J\r\n\x9b\u202e"
	for status, args := range map[int][]string{exitFailed: {"-root", name, name}, exitUsage: {"-" + name}} {
		_, actual := runRasterize(t, status, "", args...)
		hasControl := strings.ContainsAny(strings.TrimSuffix(actual, "\n"), "\x1b\r\n\u202e") || !utf8.ValidString(actual)
		if hasControl || !strings.Contains(actual, `é\x1b[2J\r\n\x9b\u202e`) {
			t.Errorf("the message is %q, expected escaped control characters", actual)
		}
	}
}

func TestProgress(t *testing.T) {
	var screen strings.Builder
	c := &console{w: &screen}
	c.startProgress(2)
	c.print("message")
	c.advanceProgress()
	c.advanceProgress()
	const erase = "\r            \r"
	if expected := "0 of 2 files" + erase + "rasterize: message\n0 of 2 files" + erase + "1 of 2 files" + erase; screen.String() != expected {
		t.Errorf("actual %q, expected %q", screen.String(), expected)
	}
}
