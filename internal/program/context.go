package program

import (
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/shading"
)

// A Context is the private state of a raster.Fragments.
type Context struct {
	Batch  *shading.Batch
	Inputs Inputs            // the inputs that the draw has computed
	Color  *layout.ColorRows // the memory of Fragments.Color
	Caller shading.Caller    // runs the shaders that a program calls

	Cancellation *parallel.Cancellation
	callCount    int // of shaders, for this batch
}

// ShouldSkipShader counts a call of a shader, and reports whether the draw has been
// canceled. A graph of shaders can make exponentially many calls for one batch.
func (c *Context) ShouldSkipShader() bool {
	c.callCount++
	return c.callCount > untrackedVisits && c.Cancellation.IsCanceled()
}

// RequireBatch panics if the Fragments were not created by a draw.
func (c *Context) RequireBatch() {
	if c.Batch == nil {
		panic("raster: Shade of a built-in shader was called with Fragments that Draw did not create")
	}
}

// RequireInputs panics if the draw has not computed inputs. That happens when a custom
// shader calls a built-in one without requesting its inputs.
func (c *Context) RequireInputs(inputs Inputs) {
	if c.Inputs&inputs != inputs {
		panic("raster: a shader calls another shader whose Inputs it does not include in its own")
	}
}

// RunProgram sets dst to the result of the program of source, given the vertex colors
// in. It panics on an invalid program, which binding cannot detect inside a custom shader.
func (c *Context) RunProgram(source Source, dst, in *layout.ColorRows) {
	p, err := source.Program()
	if err == nil {
		c.RequireInputs(getRequiredInputs(p))
		err = c.Batch.Run(p, dst, in, c.Caller)
	}
	if err != nil {
		panic("raster: shade: " + err.Error())
	}
}
