package pipeline

import (
	"image"

	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/splat"
	"github.com/raster/raster/internal/tile"
)

// A worker holds the pipeline stages of one goroutine of a job.
type worker[S comparable] struct {
	job      *Job[S]
	geometry *geometry.Stage
	splatter *splat.Splatter // allocated on first use
	binner   *bin.Binner
	merger   bin.Merger
	renderer *tile.Renderer
	runner   ShaderRunner[S]
}

func newWorker[S comparable](runner ShaderRunner[S]) *worker[S] {
	w := &worker[S]{geometry: geometry.NewStage(), runner: runner}
	w.binner, w.renderer = bin.NewBinner(w.geometry), tile.NewRenderer(w.geometry, w)
	return w
}

func acquireWorker[S comparable](j *Job[S]) *worker[S] {
	w := j.pool.workers.Get().(*worker[S])
	w.job = j
	w.geometry.Begin(&j.Scene.Geometry.View)
	w.renderer.Begin(&j.Scene)
	return w
}

// release drops all references to the job, and returns w to the pool.
func (w *worker[S]) release() {
	pool := w.job.pool
	w.job = nil
	w.geometry.End()
	w.merger.End()
	w.renderer.End()
	pool.workers.Put(w)
}

func (w *worker[S]) runTask(workerIndex, task int) {
	switch s := &w.job.schedule; s.phase {
	case splatBatches:
		if w.splatter == nil {
			w.splatter = splat.NewSplatter(w.geometry)
		}
		w.splatter.SplatBatch(&w.job.Scene.Splats, &w.job.splatJob, task)
	case binBatches:
		w.binner.BinBatch(&w.job.bins, workerIndex, task)
	case drawTiles:
		w.drawTile(s.tileAt(task), s.tileAt(task+1))
	case drawDenseTiles:
		w.merger.ReserveRefs(s.maxTileRefs)
		w.drawTile(s.denseTiles[task], s.tiles.Max)
	}
}

// drawTile draws current, and prefetches next if that is among the scheduled tiles.
func (w *worker[S]) drawTile(current, next image.Point) {
	bins, s := &w.job.bins, &w.job.schedule
	refs, ok := w.merger.MergeRefs(bins, current, s.maxTileRefs)
	if !ok {
		s.deferDenseTile(current, w.merger.CountRefs(bins, current))
		return
	}
	nodes := w.merger.CollectNodes(bins, current)
	if len(refs) == 0 && len(nodes) == 0 && !w.job.Scene.Splats.MayHavePoints(current) {
		w.renderer.ClearOutputs(current)
		return
	}
	drawsNext := next.In(s.tiles) && bins.MayHaveEntries(next)
	if drawsNext {
		bins.PrefetchTile(next)
	}
	w.renderer.SetNextTile(next, drawsNext)
	w.renderer.Draw(current, refs, nodes)
}

var opaqueWhite = [4]float32{1, 1, 1, 1}

// Shade implements tile.Shader.
func (w *worker[S]) Shade(state *tile.DrawState, batch *shading.Batch) *layout.ColorRows {
	entry := &w.job.shaders.Entries[state.ShaderIndex]
	batch.Object, batch.UnusedChannelCount = int(state.ObjectIndex), int(state.UnusedChannelCount)
	colors := w.runner.RunShader(entry, batch, &w.job.Scene.Cancellation)
	if entry.IgnoresColor {
		colors = batch.Color
		batch.Fill(colors, &opaqueWhite)
	}
	return colors
}
