package pipeline

import (
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/splat"
)

// Splatting pays off if there are at most this many pixels for each point. With splat.Refs it only
// removes occluded points, so it needs more of them.
var maxPixelsPerPoint = map[splat.Payload]int64{splat.Colors: 16, splat.Refs: 1}

// minSplatPoints is the smallest number of points for which the additional phase pays off.
const minSplatPoints = 256

// splatPoints splats the small opaque points at the start of the scene, if that is faster than
// binning them and fits the memory that their bins could take. It returns their count.
func (j *Job[S]) splatPoints() int {
	scene, s := &j.Scene, &j.schedule
	objects, payload := scene.ListSplatObjects(j.splatJob.Objects[:0])
	j.splatJob = splat.Job{Scene: &scene.Geometry, Objects: objects, Cancellation: &scene.Cancellation}
	pointCount, pixelCount := int64(j.splatJob.PointCount()), int64(scene.Clip.Dx())*int64(scene.Clip.Dy())
	if pointCount < minSplatPoints || pixelCount > pointCount*maxPixelsPerPoint[payload] ||
		pixelCount*splat.BytesPerPixel >= limits.Bins.BaseBytes+pointCount*limits.Bins.BytesPerPrimitive {
		return 0
	}
	scene.Splats.Begin(scene.Clip, payload)
	s.phase = splatBatches
	s.queue.Reset(j.splatJob.BatchCount(), 1)
	parallel.RunJob(limitWorkers(min(int(pointCount)/primitivesPerWorker/2, j.splatJob.BatchCount()), j.workerLimit), j)
	if scene.Splats.IsAborted() {
		scene.Splats.Clear(false)
		return 0
	}
	return int(pointCount)
}
