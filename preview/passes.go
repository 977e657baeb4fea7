package preview

import (
	"cmp"
	"context"
	"runtime"

	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/preview/internal/framing"
)

// splitWorkers divides the cores between the depth passes of the shadow and of ambient
// occlusion. Running them concurrently overlaps the serial parts of each with the other.
func splitWorkers() (shadowCount, occlusionCount int) {
	n := runtime.GOMAXPROCS(0)
	return max(1, n/2), n - n/2
}

// runDepthPasses computes the shadow of pose if that needs one, sets the uniforms of s for pose
// in v, and returns the objects that read them.
func (s *Stage) runDepthPasses(ctx context.Context, pose *preparedModel, v framing.View) (result shading, err error) {
	if !pose.needsShadow {
		return s.updateShading(ctx, pose, v, 0)
	}
	shadowWorkers, occlusionWorkers := splitWorkers()
	if s.options.NoOcclusion {
		shadowWorkers = 0
	}
	var shadowErr error
	parallel.ForEachTask(2, 1, func(task int) {
		if task == 0 {
			result, err = s.updateShading(ctx, pose, v, occlusionWorkers)
		} else {
			shadowErr = pose.computeShadow(ctx, &s.extent, shadowWorkers)
		}
	})
	return result, cmp.Or(err, shadowErr)
}

// updateShading is runDepthPasses without the shadow. workerCount is as raster.Scene.Workers.
func (s *Stage) updateShading(ctx context.Context, pose *preparedModel, v framing.View, workerCount int) (shading, error) {
	u := &s.uniforms
	if s.options.Mode == Lit && !s.options.NoOcclusion && (pose != s.state.pose || v != s.view || s.err != nil) {
		if err := u.occlusion.Update(ctx, pose.occluders, v, workerCount); err != nil {
			return shading{}, err
		}
	}
	for k, axis := range v.EyeBasis() {
		u.worldToEye.SetRow(k, exact.NarrowVec(axis))
	}
	return s.shading.update(ctx, s, pose, u.occlusion.IsOccluded())
}
