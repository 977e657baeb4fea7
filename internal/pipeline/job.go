// Package pipeline sets up the objects of a draw, and schedules its work.
//
// A [Job] is one draw. Package raster validates its arguments and adds them to the job.
// [Job.Run] then has two phases, each distributed over workers: binning finds the tiles
// that each primitive touches, and then each tile is drawn by one worker.
//
// The type parameter S is raster.Shader, which this package cannot name, because package
// raster imports it.
package pipeline

import (
	"context"
	"sync"

	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/splat"
	"github.com/raster/raster/internal/tile"
)

// A ShaderRunner runs shaders for one worker.
type ShaderRunner[S comparable] interface {
	// RunShader returns the colors of batch. After cancellation they may be arbitrary.
	RunShader(entry *program.Entry[S], batch *shading.Batch, cancellation *parallel.Cancellation) *layout.ColorRows
}

// A Pool recycles jobs and workers. Idle ones keep their memory until the garbage
// collector frees them.
type Pool[S comparable] struct{ jobs, workers sync.Pool }

// NewPool returns a pool whose jobs bind shaders with dispatcher, and whose workers each
// get a runner from newRunner.
func NewPool[S comparable](dispatcher program.Dispatcher[S], newRunner func() ShaderRunner[S]) *Pool[S] {
	p := new(Pool[S])
	p.jobs.New = func() any {
		j := &Job[S]{pool: p, colorScans: map[vertexRange]bool{}}
		j.shaders = program.NewTable(dispatcher, &j.Scene.Cancellation)
		return j
	}
	p.workers.New = func() any { return newWorker(newRunner()) }
	return p
}

// A Job is one call of Fill or Draw. The caller sets Scene.Target and Scene.Geometry.View,
// calls Configure, adds the objects and any outputs, and calls Run and Release.
type Job[S comparable] struct {
	Scene tile.Scene

	pool        *Pool[S]
	shaders     program.Table[S]
	workerLimit int // as in raster.Scene.Workers
	splatJob    splat.Job
	bins        bin.Set
	schedule    schedule

	colorScans   map[vertexRange]bool // results of HasVertexColors
	fillVertices []float32
}

// A vertexRange identifies a slice of vertices.
type vertexRange struct {
	first *mesh.Vertex
	count int
}

// NewJob returns an empty job, which stops when ctx is done.
func (p *Pool[S]) NewJob(ctx context.Context, scanlineThreshold int) *Job[S] {
	j := p.jobs.Get().(*Job[S])
	j.Scene.ScanlineThreshold = scanlineThreshold
	j.Scene.Cancellation.Watch(ctx)
	return j
}

// Release drops all references to the caller's data, and returns j to its pool.
func (j *Job[S]) Release() {
	j.Scene.Reset()
	j.shaders.Reset()
	clear(j.colorScans)
	j.pool.jobs.Put(j)
}

// cancellationInterval is the number of vertices or indices that a loop scans between two
// checks for cancellation.
const cancellationInterval = 1 << 16

// checkCancellation returns the cause of the job's cancellation, if there is one.
func (j *Job[S]) checkCancellation() error {
	if j.Scene.Cancellation.IsCanceled() {
		return j.Scene.Cancellation.Err()
	}
	return nil
}
