package main

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"os"
	"strings"
	"testing"
)

// oldImage is a PNG of one gray pixel.
var oldImage = func() string {
	var b strings.Builder
	if err := png.Encode(&b, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
		panic(err)
	}
	return b.String()
}()

// assertNewImage checks that data is an image drawn with -size 8x8.
func assertNewImage(t *testing.T, data []byte) {
	t.Helper()
	if m, _, err := image.Decode(bytes.NewReader(data)); err != nil || m.Bounds().Dx() != 8 {
		t.Errorf("the file starts with %.20q (error %v), expected an image that is 8 pixels wide", data, err)
	}
}

// fileExists reports whether name has a directory entry.
func fileExists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	requireNoError(t, err)
	return data
}

func createSymlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err)
	}
}

// createAliases creates links to a file, and returns one path of each kind that resolves to it.
func createAliases(t *testing.T, name string) []string {
	t.Helper()
	requireNoError(t, os.MkdirAll("links/deep", 0o777))
	requireNoError(t, os.Link(name, "links/hard.png"))
	createSymlink(t, "../"+name, "links/soft.png")
	createSymlink(t, "soft.png", "links/chain.png")
	createSymlink(t, "..", "links/up")
	createSymlink(t, "links/deep", "down")
	workingDirectory, err := os.Getwd()
	requireNoError(t, err)
	names := []string{
		name, workingDirectory + "/" + name, "links/hard.png", "links/soft.png", "links/chain.png",
		"links/up/" + name, "missing/../" + name, "missing/../links/soft.png",
	}
	// These resolve to it only on some systems.
	for _, other := range []string{strings.ToUpper(name), "down/../../" + name} {
		if fileExists(other) {
			names = append(names, other)
		}
	}
	return names
}

// assertProtected checks that no name of a file is accepted as the output.
func assertProtected(t *testing.T, name, reason string, args ...string) {
	t.Helper()
	before := string(readFile(t, name))
	for _, output := range createAliases(t, name) {
		_, stderr := runRasterize(t, exitFailed, "", append([]string{"-size", "8x8", "-format", "png", "-o", output}, args...)...)
		if !strings.Contains(stderr, "refused") || !strings.Contains(stderr, reason) {
			t.Errorf("-o %s: the message is %q, expected a refusal that contains %q", output, stderr, reason)
		}
		assertContent(t, name, before)
	}
	assertContent(t, "links/hard.png", before)
}

func TestModelIsProtected(t *testing.T) {
	chdirToFiles(t, map[string]string{"m.obj": squareOBJ})
	assertProtected(t, "m.obj", `the model "m.obj"`, "m.obj")
}

func TestNonImageIsProtected(t *testing.T) {
	for name, content := range map[string]string{
		"a.stl":     triangleSTL,
		"notes.png": "BM is how these notes start",
		"notes":     "text",
		"tga.stl":   "\x00\x00\x02" + strings.Repeat("\x00", 9) + "\x01\x00\x01\x00\x18\x00" + strings.Repeat("\x00", 66),
	} {
		t.Run(name, func(t *testing.T) {
			chdirToFiles(t, map[string]string{name: content, "b.stl": triangleSTL})
			assertProtected(t, name, "not an image", "b.stl")
		})
	}
}

func TestReadOnlyImageIsProtected(t *testing.T) {
	chdirToFiles(t, map[string]string{"a.png": oldImage})
	requireNoError(t, os.Chmod("a.png", 0o444))
	assertProtected(t, "a.png", "read-only")
}

func TestRedirectedModelIsProtected(t *testing.T) {
	chdirToFiles(t, map[string]string{"m.obj": squareOBJ})
	f, err := os.OpenFile("m.obj", os.O_RDWR|os.O_APPEND, 0)
	requireNoError(t, err)
	defer func() { requireNoError(t, f.Close()) }()
	var stderr strings.Builder
	status := runCommand(t.Context(), []string{"-format", "png", "-o", "m.obj", "-"}, f, io.Discard, &stderr)
	if status != exitFailed || !strings.Contains(stderr.String(), "the model on standard input") {
		t.Errorf("as standard input: status %d, messages %q, expected %d and a refusal", status, &stderr, exitFailed)
	}
	if status := runCommand(t.Context(), []string{"-o", "-", "m.obj"}, nil, f, io.Discard); status != exitFailed {
		t.Errorf("as standard output: status %d, expected %d", status, exitFailed)
	}
	assertContent(t, "m.obj", squareOBJ)
}

func TestImageIsReplaced(t *testing.T) {
	chdirToFiles(t, map[string]string{"old.png": oldImage, "empty.png": ""})
	requireNoError(t, os.Chmod("old.png", 0o600))
	before, err := os.Stat("old.png")
	requireNoError(t, err)
	createSymlink(t, "old.png", "link.png")
	for _, name := range []string{"link.png", "empty.png"} {
		runRasterize(t, exitOK, "", "-size", "8x8", "-o", name)
	}
	assertNewImage(t, readFile(t, "old.png"))
	assertNewImage(t, readFile(t, "empty.png"))
	if after, err := os.Stat("old.png"); err != nil || after.Mode() != before.Mode() {
		t.Errorf("file info %v and error %v, expected the mode %v", after, err, before.Mode())
	}
	assertFiles(t, ".", "empty.png", "link.png", "old.png")
}

func TestEveryFormatReplacesSameFormat(t *testing.T) {
	chdirToFiles(t, nil)
	for extension := range formats {
		for _, size := range []string{"4x4", "8x8"} {
			runRasterize(t, exitOK, squareOBJ, "-size", size, "-o", "a."+extension, "-")
		}
		assertNewImage(t, readFile(t, "a."+extension))
	}
}

func TestDanglingLink(t *testing.T) {
	for _, c := range []struct{ link, target, output, expected string }{
		{"a.png", "b.png", "a.png", "b.png"},
		{"a.png", "new/deep/b.png", "a.png", "new/deep/b.png"},
		{"d/a.png", "../b.png", "d/a.png", "b.png"},
		{"latest", "b.png", "latest", "b.png"},
		{"out", "new", "out/a.png", "new/a.png"},
		{"out", "new", "out", "new/knot.png"},
	} {
		chdirToFiles(t, map[string]string{"d/file": ""})
		createSymlink(t, c.target, c.link)
		runRasterize(t, exitOK, "", "-size", "8x8", "-o", c.output)
		assertNewImage(t, readFile(t, c.expected))
		if _, err := os.Readlink(c.link); err != nil {
			t.Errorf("%+v: Readlink returned %v, expected the link to remain", c, err)
		}
	}
}

func TestLinkLoop(t *testing.T) {
	chdirToFiles(t, nil)
	createSymlink(t, "a.png", "a.png")
	createSymlink(t, "missing/../b.png", "b.png")
	for _, name := range []string{"a.png", "b.png"} {
		runRasterize(t, exitFailed, "", "-size", "8x8", "-o", name)
	}
	assertFiles(t, ".", "a.png", "b.png")
}

func TestTwoOutputsResolveToOneFile(t *testing.T) {
	chdirToFiles(t, map[string]string{"a.obj": squareOBJ, "b.obj": squareOBJ})
	createSymlink(t, "b.obj.png", "a.obj.png")
	for range 2 { // new, and then replaced
		if _, stderr := runRasterize(t, exitFailed, "", "-size", "8x8", "a.obj", "b.obj"); !strings.Contains(stderr, "drew 1 of 2") {
			t.Errorf("the messages are %q, expected \"drew 1 of 2\"", stderr)
		}
		assertFiles(t, ".", "a.obj", "a.obj.png", "b.obj", "b.obj.png")
	}
}
