package preview_test

import (
	"context"
	"errors"
	"image"
	"sync/atomic"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/preview"
)

// A countingContext is cancelled by the call of Err that reaches limit.
type countingContext struct {
	context.Context
	cancel    context.CancelFunc
	limit     int64
	callCount atomic.Int64
}

func newCountingContext(t *testing.T, limit int64) *countingContext {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return &countingContext{Context: ctx, cancel: cancel, limit: limit}
}

func (c *countingContext) Err() error {
	if c.callCount.Add(1) == c.limit {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellationAtAnyPointIsReported(t *testing.T) {
	m := newMixedModel()
	m.Objects = append(m.Objects, newSphere(), raster.Object{Mesh: newQuad(), Model: mgl32.Scale3D(1000, 0.001, 1)})
	o := preview.Options{Size: image.Pt(24, 24), Normals: preview.SmoothNormals}
	complete := newCountingContext(t, 0)
	_, err := preview.Turntable(complete, m, o, 2)
	requireNoError(t, err)
	for limit, total := int64(1), complete.callCount.Load(); limit < total*9/10; limit += 1 + limit/8 {
		if _, err := preview.Turntable(newCountingContext(t, limit), m, o, 2); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at check %d of %d: error %v, expected context.Canceled", limit, total, err)
		}
	}
}

func TestCancellationChecksGrowWithWork(t *testing.T) {
	countChecks := func(mesh *raster.Mesh, o preview.Options) int64 {
		ctx := newCountingContext(t, 0)
		_, err := preview.NewStage(ctx, newModel(raster.Object{Mesh: mesh}), o)
		requireNoError(t, err)
		return ctx.callCount.Load()
	}
	small, large := shapes.NewKnot(20, 6), shapes.NewKnot(400, 50)
	framingOnly := preview.Options{Size: image.Pt(8, 8), Mode: preview.Unlit}
	if extra := countChecks(large, framingOnly) - countChecks(small, framingOnly); extra < int64(len(large.Vertices)/4096) {
		t.Errorf("framing %d vertices adds only %d checks, expected one per 4096 vertices", len(large.Vertices), extra)
	}
	if extra := countChecks(small, preview.Options{Size: image.Pt(256, 256)}) - countChecks(small, preview.Options{Size: image.Pt(8, 8)}); extra < 256 {
		t.Errorf("occlusion of 256 rows adds only %d checks, expected at least 256", extra)
	}
}
