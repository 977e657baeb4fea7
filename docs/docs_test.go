// Package docs_test compiles and runs the Go code in the manual.
package docs_test

import (
	"fmt"
	"go/doc/comment"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// programTemplate runs the snippets that are not complete programs, each with these
// variables, in a directory that contains a small spider.obj and walker.gltf.
const programTemplate = `package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/meshes"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
	"github.com/raster/raster/shade"
)

var (
	_, _, _, _ = color.White, mgl32.Abs, model.Load, time.Second
	_, _, _, _ = pbr.Studio, shade.F, preview.Image, meshes.NewBox

	ctx   = context.Background()
	mesh  *raster.Mesh
	img   *image.NRGBA
	scene *raster.Scene
	err   error
)

func runSnippet(name string, snippet func() error) {
	mesh, img, err = shapes.NewKnot(40, 8), image.NewNRGBA(image.Rect(0, 0, 64, 48)), nil
	scene = &raster.Scene{Projection: mgl32.Ident4(), Objects: []raster.Object{{Mesh: mesh}}}
	err := snippet()
	if err == nil { // Draw, so that any shader that the snippet created also runs.
		_, err = raster.Draw(ctx, img, scene)
	}
	if err != nil {
		log.Fatal(fmt.Errorf("%%s: %%w", name, err))
	}
}

%s
func main() {
%s}
`

var goFencePattern = regexp.MustCompile("(?ms)^```go\n(.*?)^```")

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// collectSnippets returns the code in the Markdown files and the package comment, keyed by location.
func collectSnippets(t *testing.T) map[string]string {
	snippets := map[string]string{}
	pages, err := filepath.Glob("*.md")
	requireNoError(t, err)
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		requireNoError(t, err)
		for i, m := range goFencePattern.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1) {
			snippets[fmt.Sprintf("%s snippet %d", page, i+1)] = m[1]
		}
	}
	file, err := parser.ParseFile(token.NewFileSet(), "../doc.go", nil, parser.ParseComments)
	requireNoError(t, err)
	for i, block := range new(comment.Parser).Parse(file.Doc.Text()).Content {
		if code, ok := block.(*comment.Code); ok {
			snippets[fmt.Sprintf("doc.go block %d", i+1)] = code.Text
		}
	}
	return snippets
}

func runProgram(t *testing.T, source string) {
	// The directory is inside the module, so that the program can import internal packages.
	dir, err := os.MkdirTemp(".", "_snippet")
	requireNoError(t, err)
	defer func() { requireNoError(t, os.RemoveAll(dir)) }()
	requireNoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o644))
	requireNoError(t, os.WriteFile(filepath.Join(dir, "spider.obj"), []byte("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), 0o644))
	requireNoError(t, os.WriteFile(filepath.Join(dir, "courtyard.hdr"), []byte("#?RADIANCE\n\n-Y 1 +X 1\n\x80\x80\x80\x81"), 0o644))
	walker, err := os.ReadFile("../preview/testdata/walker.gltf")
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(filepath.Join(dir, "walker.gltf"), walker, 0o644))
	if out, err := exec.Command("go", "-C", dir, "run", "main.go").CombinedOutput(); err != nil {
		t.Errorf("the program failed with %v, expected it to compile and run:\n%s", err, out)
	}
}

func TestSnippets(t *testing.T) {
	var declarations, calls strings.Builder
	programCount := 0
	for name, code := range collectSnippets(t) {
		switch {
		case strings.HasPrefix(code, "package main"):
			programCount++
			t.Run(name, func(t *testing.T) { runProgram(t, code) })
		case strings.HasPrefix(code, "type "):
			declarations.WriteString(code)
		default:
			fmt.Fprintf(&calls, "runSnippet(%q, func() error {\n//line %s:1\n%s\nreturn err\n})\n", name, name, code)
		}
	}
	if programCount == 0 || calls.Len() == 0 {
		t.Fatalf("found %d programs and %d bytes of other snippets, expected some of each", programCount, calls.Len())
	}
	runProgram(t, fmt.Sprintf(programTemplate, declarations.String(), calls.String()))
}

var linkPattern = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)

func TestLinks(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	requireNoError(t, err)
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		requireNoError(t, err)
		for _, m := range linkPattern.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s: the link %q gives the error %v, expected an existing file", page, m[1], err)
			}
		}
	}
}
