package tile

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// This file fills the float planes of a pick target, in one of two ways. Both need no depth test
// or sorting of their own, and always agree with the picks.
//
// With one sample, the fragments of methodDeferred are exactly the pixels whose picks change, so
// the outputs are shaded from the same list. If a tile has more samples, or a run that addRun
// excludes, a second pass follows its picks: the picked primitives are rasterized again, and shaded
// only at the pixels that picked them.

// An Output is a set of planes, and the shaders whose color channels are written to them.
type Output struct {
	Planes     []surface.Plane
	DrawStates []DrawState // one for each object of Geometry
}

// selectOutputMaterial returns the union of all outputs' shader requirements for object.
func (s *Scene) selectOutputMaterial(object int) (m shading.Material) {
	for i := range s.Outputs {
		m = m.Combine(s.Outputs[i].DrawStates[object].Material)
	}
	return m
}

// An outputWriter computes the scene's outputs, one tile at a time.
type outputWriter struct {
	table     *triangleTable
	fragments *fragmentShader
	view      *surface.TileView

	needsSecondPass bool  // for the current tile
	prefetchedRows  int32 // the number of block rows that prefetchPlanes has covered
	pickedRefs      []layout.Ref
	planes          []surface.ValueTile // one for each plane of each output
	values          [4][]float32        // an output's channels, for fragments that exceed one batch
}

func (w *outputWriter) beginTile() {
	w.prefetchedRows, w.needsSecondPass = 0, w.table.scene.Target.Samples > 1
	w.clearPlanes()
}

// addRun selects the second pass unless the deferred fragments of r yield the same values. Where
// the subtriangles of a primitive overlap, they have the nearest one, and the second pass the last.
func (w *outputWriter) addRun(r *run) {
	if r.method != methodDeferred || w.table.scene.Geometry.Objects[r.object].HasOverlappingSubtriangles() {
		w.needsSecondPass = true
	}
}

// clearPlanes sets all values to NaN.
func (w *outputWriter) clearPlanes() {
	w.planes = w.planes[:0]
	for _, out := range w.table.scene.Outputs {
		for range out.Planes {
			w.planes = slices.Grow(w.planes, 1)[:len(w.planes)+1]
			kernel.FillNaN(w.planes[len(w.planes)-1][:], layout.FullTile, 0)
		}
	}
}

// endTile completes the values after the tile's picks have been stored, and stores them.
func (w *outputWriter) endTile() {
	if w.needsSecondPass {
		w.clearPlanes()
		for refs := w.listPickedRefs(); len(refs) > 0 && !w.table.scene.Cancellation.IsCanceled(); {
			refs = refs[w.table.fillSlots(refs, setupOutputs, ascending):]
			w.table.mem.Serial = 0 // These IDs never reach the ID plane, so they need not be unique.
			for i := range w.table.runs {
				w.shadePicked(&w.table.runs[i])
			}
		}
	}
	w.storePlanes()
}

// storePlanes copies the values to the tile's pixels of the outputs.
func (w *outputWriter) storePlanes() {
	next := 0
	for _, out := range w.table.scene.Outputs {
		for _, plane := range out.Planes {
			w.view.StoreValues(plane, &w.planes[next])
			next++
		}
	}
}

// ClearOutputs replaces Draw for a tile that has no primitives. It sets the tile's outputs to NaN.
func (r *Renderer) ClearOutputs(tile image.Point) {
	if len(r.scene.Outputs) > 0 {
		r.view.Open(tile)
		r.outputs.clearPlanes()
		r.outputs.storePlanes()
	}
}

// canShareBatches reports whether the fragments of two methodDeferred runs may be shaded together.
func (s *Scene) canShareBatches(a, b *run) bool {
	if !s.Target.HasPicks() {
		return a.drawState.ShaderIndex == b.drawState.ShaderIndex && a.drawState.pipeline.usesFixedColors == b.drawState.pipeline.usesFixedColors
	}
	for i := range s.Outputs {
		states := s.Outputs[i].DrawStates
		if state := &states[a.object]; state.ShaderIndex != states[b.object].ShaderIndex || state.HasCustomShader || state.PerObject {
			return a.object == b.object
		}
	}
	return true
}

// listPickedRefs returns the primitives that are visible in the tile, in ascending order.
func (w *outputWriter) listPickedRefs() []layout.Ref {
	var recent [1024]surface.Pick // a direct-mapped cache that removes most duplicates before sorting
	pixels, refs, last := w.view.Loaded().Pixels(), w.pickedRefs[:0], surface.NoPick
	for y := pixels.Min.Y; y < pixels.Max.Y; y += 4 {
		for _, word := range w.table.mem.Color[0][layout.ComputeSampleIndex(pixels.Min.X, y, 1):][:4*pixels.Dx()] {
			if pick := surface.Pick(word); pick != last {
				last = pick
				if cached := &recent[uint(pick>>1)%uint(len(recent))]; *cached != pick && pick != surface.NoPick {
					*cached, refs = pick, append(refs, pick.Ref())
				}
			}
		}
	}
	slices.Sort(refs)
	w.pickedRefs = slices.Compact(refs)
	return w.pickedRefs
}

// shadePicked rasterizes run, and shades the pixels that picked its primitives.
func (w *outputWriter) shadePicked(run *run) {
	t, collect := w.table, kernel.CollectPickedFragments
	if t.scene.Target.Samples > 1 {
		collect = kernel.CollectPickedFragmentsMulti
	}
	t.scissorTo(run.object)
	for slot := run.from; slot < run.to && !t.scene.Cancellation.IsCanceled(); {
		slot = t.computeCoverage(run, slot)
		for entry := 0; entry < int(t.mem.Covered.Len); {
			entry = collect(t.mem, entry)
			w.shadeOutputs(run)
		}
	}
}

// shadeDeferred shades the outputs for the fragments of the methodDeferred run r, unless the tile
// has no outputs or needs a second pass.
func (w *outputWriter) shadeDeferred(r *run) {
	if len(w.table.scene.Outputs) > 0 && !w.needsSecondPass {
		w.prefetchPlanes()
		w.shadeOutputs(r)
	}
}

// prefetchPlanes prefetches the next quarter of the tile in each plane. A tile has about four
// lists of fragments.
func (w *outputWriter) prefetchPlanes() {
	top := w.prefetchedRows
	w.prefetchedRows = min(top+layout.BlocksPerRow/4, layout.BlocksPerRow)
	for _, out := range w.table.scene.Outputs {
		for _, plane := range out.Planes {
			w.view.PrefetchValues(plane, top, w.prefetchedRows)
		}
	}
}

// shadeOutputs runs each output's shader on the fragments, which belong to r, and writes the
// results to w.planes.
func (w *outputWriter) shadeOutputs(r *run) {
	scene, mem, shader := w.table.scene, w.table.mem, w.fragments
	count, planes := int(mem.Fragments.Len), w.planes
	for i := 0; i < len(scene.Outputs) && count > 0; i++ {
		state, planeCount := &scene.Outputs[i].DrawStates[r.object], len(scene.Outputs[i].Planes)
		var channels [4][]float32
		for shader.batchStart = 0; shader.batchStart < count; shader.batchStart += state.BatchLimit() {
			if scene.Cancellation.IsCanceled() {
				return
			}
			batch := shader.shadeBatch(state, &scene.Geometry.Objects[r.object], r.varying)
			shader.stage.FinishRawBatch(batch, surface.NaN)
			for k := range planeCount {
				if channels[k] = batch[k][:]; count > state.BatchLimit() {
					w.values[k] = append(w.values[k][:shader.batchStart], batch[k][:state.BatchLimit()+layout.Lanes]...)
					channels[k] = w.values[k]
				}
			}
		}
		for k := range planeCount {
			kernel.ScatterValues(mem, planes[k][:], channels[k])
		}
		planes = planes[planeCount:]
	}
}
