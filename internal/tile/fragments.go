package tile

import (
	"fmt"
	"math"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// A fragmentShader computes the color and class of each fragment in layout.Fragments, using
// the shading stage. It implements shading.Tile for its batches.
type fragmentShader struct {
	mem    *layout.Tile
	scene  *Scene
	stage  *shading.Stage
	shader Shader
	view   *surface.TileView

	// lazyClasses is as in layout.Packing. It applies only to fragments that form a single batch.
	lazyClasses bool

	batchStart     int    // the index of the current batch's first fragment
	firstPrimitive uint32 // the first primitive of the current batch's object
}

// computeColors sets the colors or picks of the fragments, which belong to r. It reports
// false if the draw has been canceled.
func (s *fragmentShader) computeColors(r *run) bool {
	f, target := &s.mem.Fragments, &s.scene.Target
	f.AnyOpaque = layout.MakeFlag(!target.HasColors())
	switch {
	case target.HasColors() || r.method == methodForward && r.drawState.pipeline.runsShader:
		if !s.shadeFragments(r) {
			return false
		}
	case r.method == methodForward:
		for i := range f.Len {
			f.Class[i] = layout.Opaque
		}
	}
	if target.HasPicks() {
		s.writePicks(r)
	}
	return true
}

// shadeFragments runs the shader on the fragments, which belong to r, and packs their colors. It
// reports false if the draw has been canceled.
func (s *fragmentShader) shadeFragments(r *run) bool {
	f, drawState, o := &s.mem.Fragments, r.drawState, &s.scene.Geometry.Objects[r.object]
	packing := drawState.selectPacking(&s.scene.Target)
	packing.Classify = layout.MakeFlag(r.method == methodForward)
	packing.LazyClasses = layout.MakeFlag(s.lazyClasses && int(f.Len) <= drawState.BatchLimit())
	declaredOpaque := drawState.HasCustomShader && (drawState.Opacity == shading.Opaque || r.method == methodDeferred)
	flags := r.varying
	if drawState.pipeline.usesFixedColors {
		flags |= layout.FixedColors
	}

	for s.batchStart = 0; s.batchStart < int(f.Len); s.batchStart += drawState.BatchLimit() {
		if s.scene.Cancellation.IsCanceled() {
			return false
		}
		s.view.Prefetch()
		colors := s.shadeBatch(drawState, o, flags)
		violatesOpacity := declaredOpaque && !s.stage.IsOpaque(colors)
		f.AnyOpaque |= layout.MakeFlag(s.stage.Pack(f, s.batchStart, colors, packing))
		if violatesOpacity {
			s.scene.Cancellation.Fail(fmt.Errorf("raster: object %d: its shader's Opaque method returned true, but Shade discarded a fragment or produced alpha < 1", drawState.ObjectIndex))
			return false
		}
	}
	return true
}

// shadeBatch runs the shader on the batch that starts at s.batchStart, and returns its
// colors. flags is added to the attributes of drawState.
func (s *fragmentShader) shadeBatch(drawState *DrawState, o *geometry.Object, flags layout.Attributes) *layout.ColorRows {
	f, interpolation := &s.mem.Fragments, layout.Interpolation{Requested: drawState.Attributes | flags, Serial: s.mem.Serial}
	batch := s.stage.Interpolate(f, s.batchStart, min(int(f.Len)-s.batchStart, drawState.BatchLimit()), interpolation)
	batch.Geometry, batch.Tile, s.firstPrimitive = o, s, o.First
	return s.shader.Shade(drawState, batch)
}

// fragmentRef returns the primitive of the fragment with the given index.
func (s *fragmentShader) fragmentRef(fragment int) layout.Ref {
	return s.mem.Table.Ref[s.mem.Fragments.ID[fragment].Serial()-s.mem.Serial]
}

// Depths sets dst to the documented depths of the current batch.
func (s *fragmentShader) Depths(dst []float32) {
	kernel.ComputeFragmentDepths(s.mem, dst, s.batchStart, len(dst), 0-s.scene.Geometry.View.DepthOrigin)
}

// Primitives sets dst to the primitive indices of the current batch, relative to its object.
func (s *fragmentShader) Primitives(dst []int32) {
	for i := range dst {
		dst[i] = int32(s.fragmentRef(s.batchStart+i).Primitive() - s.firstPrimitive)
	}
}

// writePicks replaces the fragments' colors with picks: see [surface.Target.WordsPerSample].
func (s *fragmentShader) writePicks(r *run) {
	f, table, serial := &s.mem.Fragments, &s.mem.Table, s.mem.Serial
	for i, id := range f.ID[:f.Len] {
		f.Color[0][i] = uint32(surface.PickOf(table.Ref[id.Serial()-serial]))
	}
	if s.scene.Target.WordsPerSample() == 1 {
		return
	}
	for i := range int(f.Len) {
		depth := [1]float32{surface.Infinity}
		if r.method == methodForward && (r.drawState.pipeline.preservesDepth || f.Class[i] == layout.Blended) {
			kernel.ComputeFragmentDepths(s.mem, depth[:], i, 1, 0)
		}
		f.Color[1][i] = math.Float32bits(depth[0])
	}
}
