// Compare benchmarks raster against Mesa's llvmpipe, and checks that their images
// match.
//
// A frame is clear, draw, resolve and wait. The two renderers alternate frames, and
// the ratio is llvmpipe's median time divided by raster's. Uploads, shader
// compilation and readback from llvmpipe are not timed. A scene that image/draw can
// draw has a second row, with image/draw as the baseline.
//
// Building it needs cgo, EGL and Mesa. On Debian:
//
//	apt-get install libegl-dev libgles-dev libegl-mesa0 libgl1-mesa-dri
//	go run . -models DIR
//
// To use a Mesa installed under PREFIX, set LD_LIBRARY_PATH to PREFIX/lib and
// __EGL_VENDOR_LIBRARY_FILENAMES to PREFIX/share/glvnd/egl_vendor.d/50_mesa.json.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime/pprof"
	"slices"

	"github.com/raster/raster"
)

var (
	modelDirectory   = flag.String("models", "", "`directory` with bunny.obj, spot.obj and spot.png; without it their scenes are skipped")
	scenePattern     = flag.String("run", "", "run only the scenes whose names match this `regexp`")
	includeAllScenes = flag.Bool("wide", false, "also run the variant scenes (other sizes, cameras, sample counts and shaders) and the application scenes")
	frameCount       = flag.Int("frames", 21, "number of timed frames per scene")
	workerCount      = flag.Int("workers", 0, "number of threads per renderer; 0 means all cores")
	rasterizerName   = flag.String("rasterizer", "auto", "rasterization algorithm: auto, scanline or boundingbox")
	rasterOnly       = flag.Bool("alone", false, "time raster only")
	outputDirectory  = flag.String("out", "", "write the images to this `directory`")
	cpuProfilePath   = flag.String("cpuprofile", "", "write a CPU profile to this `file`; samples are labeled by scene")
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("compare: ")
	flag.Parse()
	if err := runComparison(); err != nil {
		log.Fatal(err)
	}
}

func runComparison() (err error) {
	filter, err := regexp.Compile(*scenePattern)
	if err != nil {
		return fmt.Errorf("invalid -run %q: %w", *scenePattern, err)
	}
	c := comparison{frameCount: *frameCount, workerCount: *workerCount, outputDirectory: *outputDirectory, rasterizer: map[string]raster.Rasterizer{
		"auto": raster.Auto, "scanline": raster.Scanline, "boundingbox": raster.BoundingBox,
	}[*rasterizerName]}
	suites := [][]namedScene{mainScenes}
	if *includeAllScenes {
		suites = append(suites, variantScenes, applicationScenes)
	}
	for i := range suites {
		suites[i] = slices.DeleteFunc(slices.Clone(suites[i]), func(e namedScene) bool { return !filter.MatchString(e.name) })
	}
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case c.rasterizer == nil:
		return fmt.Errorf("invalid -rasterizer %q: must be auto, scanline or boundingbox", *rasterizerName)
	case c.frameCount < 1:
		return fmt.Errorf("invalid -frames %d: must be >= 1", c.frameCount)
	case c.workerCount < 0:
		return fmt.Errorf("invalid -workers %d: must be >= 0", c.workerCount)
	case len(slices.Concat(suites...)) == 0:
		return fmt.Errorf("no scene matches -run %q; -wide enables more scenes", *scenePattern)
	}
	if !*rasterOnly {
		if c.llvmpipe, err = openLLVMpipe(c.workerCount); err != nil {
			return err
		}
		fmt.Println(c.llvmpipe.name)
	}
	if *cpuProfilePath != "" {
		f, createErr := os.Create(*cpuProfilePath)
		if createErr != nil {
			return createErr
		}
		defer func() {
			pprof.StopCPUProfile()
			err = errors.Join(err, f.Close())
		}()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
	}
	fmt.Printf("%-14s %9s %11s %7s %9s\n", "scene", "raster ms", "llvmpipe ms", "ratio", "mismatch")
	for _, suite := range suites {
		err = errors.Join(err, reportScenes(&c, suite))
	}
	return err
}

// reportScenes runs the scenes and prints a row for each, and then the geometric mean
// of the ratios. A scene whose images do not match has no ratio, and is an error.
func reportScenes(c *comparison, entries []namedScene) (failures error) {
	var logSum, count float64
	for _, e := range entries {
		s, err := e.build(modelLoader(*modelDirectory))
		if errors.Is(err, errNoModels) {
			fmt.Printf("%-14s skipped: %v\n", e.name, err)
			continue
		}
		var r sceneResult
		if err == nil {
			r, err = c.measureScene(e.name, s)
		}
		switch {
		case err != nil:
			fmt.Printf("%-14s failed\n", e.name)
		case r.llvmpipe.millis == 0:
			fmt.Printf("%-14s %9.3f\n", e.name, r.rasterMillis)
		default:
			err = printRow(e.name, r.rasterMillis, r.llvmpipe, s.maxMismatch())
			if err == nil {
				logSum += math.Log(r.llvmpipe.millis / r.rasterMillis)
				count++
			}
			if r.imageDraw.millis > 0 {
				err = errors.Join(err, printRow("  image/draw", r.rasterMillis, r.imageDraw, s.maxMismatch()))
			}
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", e.name, err))
		}
	}
	if count > 1 {
		fmt.Printf("%-36s %7.2f\n", fmt.Sprint("geometric mean of ", count), math.Exp(logSum/count))
	}
	return failures
}

// printRow prints raster's time and a baseline's. It returns an error if the baseline's
// mismatch fraction exceeds maxMismatch.
func printRow(label string, rasterMillis float64, r baselineResult, maxMismatch float64) (err error) {
	ratio := fmt.Sprintf("%.2f", r.millis/rasterMillis)
	if r.mismatchFraction > maxMismatch {
		ratio, err = "invalid", fmt.Errorf("%.2f%% of drawn pixels differ, above the limit of %.2f%%; -out saves the images", 100*r.mismatchFraction, 100*maxMismatch)
	}
	fmt.Printf("%-14s %9.3f %11.3f %7s %8.2f%%\n", label, rasterMillis, r.millis, ratio, 100*r.mismatchFraction)
	return err
}
