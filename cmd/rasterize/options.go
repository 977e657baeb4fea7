package main

import (
	"cmp"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/colornames"

	"github.com/raster/raster"
	"github.com/raster/raster/preview"
)

const usage = `Usage: rasterize [flags] [file...]

Draws OBJ, STL, PLY, glTF, GLB and 3MF models. The file - is standard input.
With no file, it draws a knot.

  -o path           an image, a directory, or - for standard output (default .)
  -format name      png, jpeg, gif, bmp, tiff or tga (default: by -o, else png)
  -size WxH         in pixels (default 512x512)
  -samples n        1, 2, 4, 8 or 16 in each pixel (default 4)
  -mode name        lit, unlit, faces, wireframe, lines, normals or depth (default lit)
  -edges            draw creases, boundaries and silhouettes as lines
  -background color a name, #rrggbb, #rrggbbaa or transparent (default white)
  -color color      of surfaces that have none (default #94a1b4)
  -view side        front, back, left, right, top, bottom, or x,y,z to the eye
  -up axis          x, y, z, -x, -y or -z (default: z for STL and 3MF, else y)
  -ortho            orthographic projection
  -turntable n      an animated GIF of one revolution, in n frames, such as 36
  -animation clip   a name or an index: an animated GIF, or with -time one pose
  -time seconds     the time in that clip
  -camera camera    the name or index of one of the file's cameras
  -lights source    studio, or file for the file's own (default studio)
  -variant name     one of the file's material variants
  -plate n          a build plate of a 3MF project, from 1, or all
  -environment file a panorama to light with: Radiance .hdr, or an sRGB image
  -exposure factor  multiplies the light, so 2 is one stop brighter (default 1)
  -normals source   file, or smooth or flat to regenerate them (default file)
  -no-occlusion     disable ambient occlusion
  -no-shadow        disable the ground shadow
  -root directory   an enclosing directory that may hold materials and textures
  -rasterizer name  auto, scanline or boundingbox (default auto)

Examples:
  rasterize -o bunny.png bunny.obj
  rasterize -o plan.png -view top -ortho -background transparent part.stl
  rasterize -o spin.gif -turntable 36 -size 256x256 robot.glb
  rasterize -o walk.gif -animation Walk fox.glb
  rasterize -o thumbnails -size 256x256 -format jpeg *.stl
`

// options holds the parsed command line.
type options struct {
	inputs          []string
	output, root    string
	format          *format // nil until -format or planJobs sets it
	preview         preview.Options
	environmentPath string // of the file that loadEnvironment reads, or empty
	isDepthMode     bool
	frameCount      int // of a turntable, or zero
	selection
}

var (
	sides = map[string]preview.Side{
		"front": preview.Front, "back": preview.Back, "left": preview.Left, "right": preview.Right,
		"top": preview.Top, "bottom": preview.Bottom,
	}
	axes = map[string]mgl32.Vec3{
		"x": {1, 0, 0}, "+x": {1, 0, 0}, "-x": {-1, 0, 0},
		"y": {0, 1, 0}, "+y": {0, 1, 0}, "-y": {0, -1, 0},
		"z": {0, 0, 1}, "+z": {0, 0, 1}, "-z": {0, 0, -1},
	}
	modes = map[string]preview.Mode{
		"lit": preview.Lit, "unlit": preview.Unlit, "faces": preview.FaceColors, "wireframe": preview.Wireframe,
		"lines": preview.LineDrawing, "normals": preview.NormalColors,
		"depth": preview.Unlit, // the cheapest mode that preserves alpha
	}
	normals = map[string]preview.Normals{
		"file": preview.FileNormals, "smooth": preview.SmoothNormals, "flat": preview.FlatNormals,
	}
)

// parseArgs reads flags and files, in any order. All arguments after "--" are files.
func parseArgs(args []string) (*options, error) {
	o := &options{preview: preview.Options{Size: image.Pt(512, 512), Background: color.White}}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.output, "o", ".", "")
	flags.StringVar(&o.root, "root", "", "")
	flags.BoolVar(&o.preview.Orthographic, "ortho", false, "")
	flags.BoolVar(&o.preview.NoOcclusion, "no-occlusion", false, "")
	flags.BoolVar(&o.preview.Edges, "edges", false, "")
	flags.BoolVar(&o.preview.NoShadow, "no-shadow", false, "")
	flags.Func("turntable", "", o.setFrameCount)
	flags.Func("animation", "", newStringParser(&o.animation))
	flags.Func("time", "", o.setTime)
	flags.Func("camera", "", newStringParser(&o.camera))
	flags.Func("lights", "", newChoiceParser(&o.preview.Lights, lights))
	flags.Func("variant", "", o.setVariant)
	flags.Func("plate", "", o.setPlate)
	flags.Func("normals", "", newChoiceParser(&o.preview.Normals, normals))
	flags.Func("size", "", o.setSize)
	flags.Func("view", "", o.setView)
	flags.Func("background", "", newColorParser(&o.preview.Background))
	flags.Func("color", "", newColorParser(&o.preview.Color))
	flags.Func("environment", "", o.setEnvironmentPath)
	flags.Func("exposure", "", o.setExposure)
	flags.Func("format", "", newChoiceParser(&o.format, formats))
	flags.Func("mode", "", o.setMode)
	flags.Func("up", "", newChoiceParser(&o.preview.Up, axes))
	flags.Func("samples", "", newChoiceParser(&o.preview.Samples, map[string]int{"1": 1, "2": 2, "4": 4, "8": 8, "16": 16}))
	flags.Func("rasterizer", "", newChoiceParser(&o.preview.Rasterizer, map[string]raster.Rasterizer{
		"auto": raster.Auto, "scanline": raster.Scanline, "boundingbox": raster.BoundingBox,
	}))
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		remaining := flags.Args()
		if n := len(args) - len(remaining); len(remaining) == 0 || n > 0 && args[n-1] == "--" {
			o.inputs = append(o.inputs, remaining...)
			return o, cmp.Or(o.checkTurntable(), o.checkSelection())
		}
		o.inputs, args = append(o.inputs, remaining[0]), remaining[1:]
	}
}

// newChoiceParser returns a function that sets *p to one of the named choices.
func newChoiceParser[T any](p *T, choices map[string]T) func(string) error {
	return func(name string) error {
		v, ok := choices[strings.ToLower(name)]
		if !ok {
			return fmt.Errorf("expected one of %s", listChoices(choices))
		}
		*p = v
		return nil
	}
}

// listChoices lists the keys of choices, shortest first, which sorts numbers by value.
func listChoices[T any](choices map[string]T) string {
	return strings.Join(slices.SortedFunc(maps.Keys(choices), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	}), ", ")
}

func (o *options) setSize(s string) error {
	width, height, _ := strings.Cut(strings.ToLower(s), "x")
	w, errW := strconv.Atoi(width)
	h, errH := strconv.Atoi(height)
	if errW != nil || errH != nil {
		return errors.New("expected a width and a height, such as 640x480")
	}
	if min(w, h) < 1 || max(w, h) > preview.MaxSide || w*h > preview.MaxPixels {
		return fmt.Errorf("expected a width and a height from 1 to %d, and at most %d pixels", preview.MaxSide, preview.MaxPixels)
	}
	o.preview.Size = image.Pt(w, h)
	return nil
}

func (o *options) setMode(s string) error {
	o.isDepthMode = strings.EqualFold(s, "depth")
	return newChoiceParser(&o.preview.Mode, modes)(s)
}

func (o *options) setFrameCount(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 2 || n > preview.MaxFrames {
		return fmt.Errorf("expected a frame count from 2 to %d", preview.MaxFrames)
	}
	o.frameCount = n
	return nil
}

// checkTurntable returns an error if -turntable conflicts with another flag.
func (o *options) checkTurntable() error {
	switch size := o.preview.Size; {
	case o.frameCount == 0:
	case o.isDepthMode:
		return errors.New("-turntable cannot be combined with -mode depth")
	case size.X*size.Y > preview.MaxPixels/o.frameCount:
		return fmt.Errorf("-turntable %d at -size %dx%d exceeds the limit of %d pixels in total", o.frameCount, size.X, size.Y, preview.MaxPixels)
	}
	return nil
}

// isAnimated reports whether the output has several frames.
func (o *options) isAnimated() bool { return o.frameCount > 0 || o.playsClip() }

func (o *options) hasOpaqueBackground() bool {
	_, _, _, alpha := o.preview.Background.RGBA()
	return alpha == 0xffff
}

func (o *options) setView(s string) error {
	o.preview.Side, o.preview.From = preview.Corner, mgl32.Vec3{}
	components := strings.Split(s, ",")
	if len(components) != len(o.preview.From) {
		if err := newChoiceParser(&o.preview.Side, sides)(s); err != nil {
			return fmt.Errorf("%w, or a direction such as 1,0.5,2", err)
		}
		return nil
	}
	for i, component := range components {
		v, err := strconv.ParseFloat(strings.TrimSpace(component), 32)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("%q is not a finite number", component)
		}
		o.preview.From[i] = float32(v)
	}
	if o.preview.From == (mgl32.Vec3{}) {
		return errors.New("the direction must not be zero")
	}
	return nil
}

// newColorParser returns a function that sets *p to a color written as in CSS, where
// the # is optional.
func newColorParser(p *color.Color) func(string) error {
	return func(s string) error {
		s = strings.ToLower(s)
		if c, ok := colornames.Map[s]; ok || s == "transparent" {
			*p = color.NRGBA(c)
			return nil
		}
		b, err := hex.DecodeString(strings.TrimPrefix(s, "#"))
		if err != nil || len(b) < 3 || len(b) > 4 {
			return errors.New("expected a name such as navy, #rrggbb, #rrggbbaa or transparent")
		}
		b = append(b, 0xff)
		*p = color.NRGBA{b[0], b[1], b[2], b[3]}
		return nil
	}
}
