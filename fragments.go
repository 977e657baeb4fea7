package raster

import (
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
)

// A shaderRunner runs shaders for one worker. It implements pipeline.ShaderRunner.
type shaderRunner struct {
	fragments Fragments

	// These hold the inputs that are not interpolated.
	x, y, triangle [layout.CustomBatchSize]int32
	depth          [layout.CustomBatchSize]float32
	front          [layout.CustomBatchSize]bool
}

func newShaderRunner() pipeline.ShaderRunner[Shader] { return new(shaderRunner) }

func (r *shaderRunner) RunShader(entry *program.Entry[Shader], b *shading.Batch, cancellation *parallel.Cancellation) *layout.ColorRows {
	f := &r.fragments
	if entry.Material.HasCustomShader {
		r.exposeInputs(b, Inputs(entry.Inputs))
	}
	*f.context() = program.Context{Batch: b, Inputs: entry.Inputs, Caller: (*programCaller)(f), Cancellation: cancellation}
	return f.runShader(entry.Shader, b.Color, b.Color)
}

// exposeInputs sets the exported fields of the Fragments, which only custom shaders read.
func (r *shaderRunner) exposeInputs(b *shading.Batch, inputs Inputs) {
	f, n := &r.fragments, b.Len
	*f = Fragments{Len: n, Object: b.Object}
	if inputs&InputPixel != 0 {
		f.X, f.Y = r.x[:n:n], r.y[:n:n]
		b.Pixels(f.X, f.Y)
	}
	if inputs&InputDepth != 0 {
		f.Depth = r.depth[:n:n]
		b.Tile.Depths(f.Depth)
	}
	if inputs&InputTriangle != 0 {
		f.Triangle = r.triangle[:n:n]
		b.Tile.Primitives(f.Triangle)
	}
	if inputs&InputFront != 0 {
		f.Front = r.front[:n:n]
		b.FrontFacing(f.Front)
	}
	if inputs&InputBarycentric != 0 {
		sliceRows(f.Barycentric[:], b.Weight[:], n)
	}
	if inputs&InputUV != 0 {
		sliceRows(f.UV[:], b.Coordinates.UV[:], n)
		sliceRows(f.UVSlope[0][:], b.Coordinates.Derivative[0][:], n)
		sliceRows(f.UVSlope[1][:], b.Coordinates.Derivative[1][:], n)
	}
	if inputs&InputNormal != 0 {
		sliceRows(f.Normal[:], b.Normal[:], n)
	}
	if inputs&InputPosition != 0 {
		sliceRows(f.Position[:], b.Position[:], n)
	}
	if inputs&InputColor == 0 {
		b.Fill(b.Color, new([4]float32))
	}
}

func sliceRows(dst [][]float32, rows []layout.Row, n int) {
	for k := range dst {
		dst[k] = rows[k][:n:n]
	}
}

// runShader is builtInShader.shadeRows for any shader.
func (f *Fragments) runShader(s Shader, dst, in *layout.ColorRows) *layout.ColorRows {
	if f.context().ShouldSkipShader() {
		return dst
	}
	if b, ok := asBuiltIn(s); ok {
		return b.shadeRows(f, dst, in)
	}
	f.batch().Copy(dst, in)
	outer, outerRows := f.Color, f.context().Color
	sliceRows(f.Color[:], dst[:], f.batch().Len)
	f.context().Color = dst
	s.Shade(f)
	f.Color, f.context().Color = outer, outerRows
	return dst
}

// shadeInPlace implements the Shade method of a built-in shader, which a custom shader has
// called.
func (f *Fragments) shadeInPlace(s builtInShader) {
	f.context().RequireBatch()
	s.shadeRows(f, f.context().Color, f.context().Color)
}

// requireInputs panics if a custom shader has called a built-in one without requesting
// inputs.
func (f *Fragments) requireInputs(inputs Inputs) {
	f.context().RequireInputs(program.Inputs(inputs))
}
