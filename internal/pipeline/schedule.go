package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"runtime"
	"sync"

	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/parallel"
)

const (
	// These amounts of work justify starting another worker, which takes about 20 µs.
	primitivesPerWorker = 2048
	pixelsPerWorker     = 4 * layout.TilePixels

	// maxWorkers bounds the memory of a job.
	maxWorkers = 256
)

// Stats has the fields of raster.Stats.
type Stats struct{ Primitives, Drawn, Culled, Invalid int }

// A phase is a kind of task.
type phase uint8

const (
	splatBatches phase = iota
	binBatches
	drawTiles
	// drawDenseTiles draws the tiles whose lists of primitives were too long for every
	// worker to hold one. It uses only as many workers as fit in memory.
	drawDenseTiles
)

// A schedule is the state that the workers of a job share.
type schedule struct {
	phase       phase
	queue       parallel.Queue
	tiles       image.Rectangle // contains every tile that has anything to draw
	maxTileRefs int             // the longest list that a worker may merge in this phase

	denseMutex   sync.Mutex
	denseTiles   []image.Point
	maxDenseRefs int
}

// tileAt returns the tile of a task of drawTiles.
func (s *schedule) tileAt(task int) image.Point {
	return s.tiles.Min.Add(image.Pt(task%s.tiles.Dx(), task/s.tiles.Dx()))
}

// deferDenseTile leaves tile, which has refCount primitives, for drawDenseTiles.
func (s *schedule) deferDenseTile(tile image.Point, refCount int) {
	s.denseMutex.Lock()
	defer s.denseMutex.Unlock()
	s.denseTiles, s.maxDenseRefs = append(s.denseTiles, tile), max(s.maxDenseRefs, refCount)
}

// Run draws the scene.
func (j *Job[S]) Run() (Stats, error) {
	if err := j.checkCancellation(); err != nil {
		return Stats{}, err
	}
	scene, s := &j.Scene, &j.schedule
	target, primitiveCount := &scene.Target, scene.Geometry.PrimitiveCount()

	splattedCount := j.splatPoints()
	cost := scene.Geometry.BinningCost() - splattedCount
	if size := scene.Clip.Size(); max(size.X, size.Y) <= layout.TileSize {
		cost /= 4 // A worker would start for binning alone.
	}
	workerCount := limitWorkers(cost/primitivesPerWorker, j.workerLimit)
	j.bins.Reset(bin.Config{
		Scene: &scene.Geometry, TargetSize: target.Bounds.Size(), Clip: scene.Clip, SampleRadius: scene.Pattern.Radius,
		FirstPrimitive: splattedCount, WorkerCount: workerCount, Budget: limits.Bins, Cancellation: &scene.Cancellation,
	})
	s.phase = binBatches
	s.queue.Reset(j.bins.BatchCount(), 1)
	handoff := parallel.RunWithHandoff(workerCount, j)
	totals, splats := j.bins.Totals(), scene.Splats.Totals()
	totals.Add(splats.Drawn, splats.Invalid, splats.Pixels)
	if totals.HasInvalidIndex || splats.HasInvalidIndex {
		return Stats{}, j.findInvalidIndex()
	}

	if len(scene.Outputs) > 0 && !target.Bounds.Empty() { // Every pixel of an output is written.
		totals.Add(0, 0, image.Rectangle{Max: target.Bounds.Size()})
	}
	tileCount := totals.Tiles.Dx() * totals.Tiles.Dy()
	if workerCount = 1; !target.IsSingleThreaded() {
		workerCount = limitWorkers(min(tileCount, totals.Cost/(pixelsPerWorker/target.Samples)), j.workerLimit)
	}
	s.phase, s.tiles, s.maxTileRefs = drawTiles, totals.Tiles, limits.BaseTileRefs/workerCount
	s.denseTiles, s.maxDenseRefs = s.denseTiles[:0], 0
	s.queue.Reset(tileCount, workerCount)
	handoff.Run(workerCount, j)

	if len(s.denseTiles) > 0 && !scene.Cancellation.IsCanceled() {
		fittingCount := min(limits.computeDenseTileLimit(int64(primitiveCount))/int64(s.maxDenseRefs), math.MaxInt32)
		s.phase, s.maxTileRefs = drawDenseTiles, s.maxDenseRefs
		s.queue.Reset(len(s.denseTiles), 1)
		parallel.RunJob(min(workerCount, len(s.denseTiles), int(fittingCount)), j)
	}
	if err := scene.Cancellation.Err(); err != nil {
		return Stats{}, err
	}
	scene.Splats.Clear(true)
	return Stats{primitiveCount, totals.Drawn, primitiveCount - totals.Drawn - totals.Invalid, totals.Invalid}, nil
}

// limitWorkers returns the number of workers for a phase that could use usefulCount.
// workerLimit is as in raster.Scene.Workers.
func limitWorkers(usefulCount, workerLimit int) int {
	if usefulCount < 2 {
		return 1
	}
	return min(usefulCount, cmp.Or(workerLimit, maxWorkers), maxWorkers, runtime.GOMAXPROCS(0))
}

var errGoexit = errors.New("raster: a shader called runtime.Goexit")

// Work implements parallel.Job. It runs tasks of the current phase until none is left.
func (j *Job[S]) Work(workerIndex int) {
	var w *worker[S] // acquired with the first task
	hasReturned := false
	defer func() {
		// A worker that a panic has interrupted is in an unknown state, and is left to the
		// garbage collector.
		if !hasReturned {
			j.Scene.Cancellation.Fail(errGoexit)
		} else if w != nil {
			w.release()
		}
	}()
	for task := range j.schedule.queue.Tasks(workerIndex) {
		if j.Scene.Cancellation.IsCanceled() {
			break
		}
		if w == nil {
			w = acquireWorker(j)
		}
		w.runTask(workerIndex, task)
	}
	hasReturned = true
}

// findInvalidIndex describes the first index that is out of range, after binning has
// found that there is one.
func (j *Job[S]) findInvalidIndex() error {
	for i := range j.Scene.Geometry.Objects {
		o := &j.Scene.Geometry.Objects[i]
		for from := 0; from < len(o.Indices); from += cancellationInterval {
			if err := j.checkCancellation(); err != nil {
				return err
			}
			to := from + min(cancellationInterval, len(o.Indices)-from)
			if err := mesh.CheckIndices(o.Indices[:to], from, o.VertexCount()); err != nil {
				return fmt.Errorf("raster: object %d: %w", j.Scene.DrawState(i).ObjectIndex, err)
			}
		}
	}
	return errors.New("raster: Mesh.Indices was modified during the draw")
}
