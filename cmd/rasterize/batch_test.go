package main

import (
	"fmt"
	"image"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/raster/raster/model"
)

// createModels changes to a directory of n models that each reference a
// missing material library, and returns their names.
func createModels(t *testing.T, n int) (names []string) {
	t.Helper()
	files := map[string]string{}
	for i := range n {
		name := fmt.Sprintf("m%d.obj", i)
		files[name] = fmt.Sprintf("mtllib missing%d.mtl\n", i) + squareOBJ
		names = append(names, name)
	}
	chdirToFiles(t, files)
	return names
}

// Listing the directory for each model would allocate in proportion to its size.
func TestAllocationsPerModelAreIndependentOfDirectorySize(t *testing.T) {
	const modelCount = 50
	allocations := func(fileCount int) uint64 {
		args := append([]string{"-size", "1x1", "-format", "bmp"}, createModels(t, fileCount)[:modelCount]...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		runRasterize(t, exitOK, "", args...)
		runtime.ReadMemStats(&after)
		return after.Mallocs - before.Mallocs
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const extraFileCount = 1000
	if small, large := allocations(modelCount), allocations(modelCount+extraFileCount); large > small+modelCount*extraFileCount/4 {
		t.Errorf("%d allocations in a small directory, and %d in a large one, expected at most %d more", small, large, modelCount*extraFileCount/4)
	}
}

func TestImageSizeLimitsConcurrency(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for flags, expected := range map[string]int{
		"-size 512x512": 8, "-size 8192x8192": 2, "-size 1024x1024 -turntable 200": 2, "-size 8192x8192 -mode depth": 1, "-size 16384x16384": 1,
	} {
		o, err := parseArgs(strings.Fields(flags))
		requireNoError(t, err)
		if actual := o.computeJobLimit(); actual != expected {
			t.Errorf("%s: %d concurrent jobs, expected %d", flags, actual, expected)
		}
	}
}

func TestModelsUseOnePool(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	o, err := parseArgs(append([]string{"-size", "8x8"}, createModels(t, 8)...))
	requireNoError(t, err)
	c := newCommand(nil, io.Discard, io.Discard)
	c.options, c.pool.Size = o, 1
	jobs, err := c.planJobs()
	requireNoError(t, err)

	var mu sync.Mutex
	var activeCount, maxActive int
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		activeCount += change
		maxActive = max(maxActive, activeCount)
	}
	c.format = &format{encode: func(io.Writer, image.Image) error {
		count(+1)
		time.Sleep(20 * time.Millisecond) // lets other jobs reach the encoder, if the pool admits them
		count(-1)
		return nil
	}}
	c.runJobs(t.Context(), jobs)
	// No model fits in the pool, which lets one at a time exceed its size.
	if maxActive != 1 || c.writer.WrittenCount() != 8 {
		t.Errorf("%d concurrent images and %d in total, expected 1 and 8", maxActive, c.writer.WrittenCount())
	}
}

func TestEveryWarningIsPrinted(t *testing.T) {
	const text = "mtllib a.mtl\nmtllib b.mtl\n" + squareOBJ + "v nan 0 0\nf 1 2 5\n"
	chdirToFiles(t, map[string]string{"m.obj": text})
	m, err := model.Load("m.obj")
	requireNoError(t, err)
	for input, name := range map[string]string{"m.obj": `"m.obj"`, "-": "standard input"} {
		_, stderr := runRasterize(t, exitOK, text, "-size", "8x8", "-o", "-", input)
		if actual := strings.Count(stderr, "warning: "+name+": "); actual != len(m.Warnings) || actual < 3 {
			t.Errorf("%s: %d warnings were printed, expected %d and at least 3:\n%s", input, actual, len(m.Warnings), stderr)
		}
	}
}

func TestReusedRenderTargetIsCleared(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that both use one render target
	chdirToFiles(t, map[string]string{"a.obj": squareOBJ, "b.obj": triangleOBJ})
	for _, flags := range []string{"", "-background transparent", "-mode depth"} {
		expected, _ := runRasterize(t, exitOK, "", strings.Fields("-size 16x16 -o - b.obj "+flags)...)
		runRasterize(t, exitOK, "", strings.Fields("-size 16x16 a.obj b.obj "+flags)...)
		assertContent(t, "b.obj.png", expected)
	}
}
