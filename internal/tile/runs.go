package tile

import (
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/surface"
)

// drawTable draws the runs of the table.
func (r *Renderer) drawTable(strategy sortStrategy) {
	t := &r.table
	var footprint layout.Footprint
	allTested, writesDepth := !t.hasPolygonOffset, false
	for i := range t.runs {
		run := &t.runs[i]
		footprint |= run.footprint
		allTested = allTested && run.drawState.pipeline.depthMode != depthOverlay
		// A blending forward run often has no opaque fragment, so drawForward acquires the depths on demand.
		writesDepth = writesDepth || run.mayWriteDepth && (!run.blends || run.method != methodForward)
	}
	if footprint == 0 {
		return
	}
	r.loadBlocks(footprint.Rect(), writesDepth)
	if t.occluderDepth < surface.Infinity && allTested {
		kernel.DropHidden(r.mem, t.slotCount, t.occluderDepth)
	}
	r.assignSerials()
	t.nextSerial += int32(t.slotCount)

	firstUnshaded := 0 // Runs before this index have no pending deferred shading.
	for i := range t.runs {
		run := &t.runs[i]
		layered := strategy == sortByFragment && run.needsSorting
		if readsDestination := run.blends && !layered || run.drawState.pipeline.flushesLayers && strategy == sortByFragment; readsDestination {
			r.shadeDeferred(t.runs[firstUnshaded:i])
			firstUnshaded = i
		}
		if run.mayBeConstantShaded {
			r.drawSubruns(run, layered)
		} else {
			r.drawRun(run, layered)
		}
	}
	r.shadeDeferred(t.runs[firstUnshaded:])
}

// makePass returns the kernel parameters for drawing run.
func (r *Renderer) makePass(run *run, layered bool) layout.Pass {
	p := &run.drawState.pipeline
	pass := layout.Pass{
		DepthTestLimit:   surface.Infinity,
		Blend:            p.blendMode,
		Layered:          layout.MakeFlag(layered),
		FlushesLayers:    layout.MakeFlag(p.flushesLayers && !r.layers.isEmpty()),
		HasPolygonOffset: layout.MakeFlag(r.table.needsPolygonOffset(run.drawState)),
		HasDepthGradient: run.hasDepthGradient,
		Unordered:        layout.MakeFlag(r.table.anyOrder),
	}
	if !r.scene.Target.DepthOnly() {
		// An ID overrides a deferred triangle's claim on a sample, and orders the fragment
		// relative to layers.
		hasLayers := layered || !r.layers.isEmpty()
		pass.NeedsIDs = layout.MakeFlag(run.method == methodDeferred || r.hasDeferred || hasLayers || r.hasUnwrittenDepth || p.preservesDepth)
	}
	if p.depthMode == depthOverlay || !r.hasDepths && !run.mayWriteDepth {
		pass.DepthTestLimit = -surface.Infinity
	}
	if p.preservesDepth {
		pass.IDFlags = layout.NoDepthWritten
	}
	return pass
}

// drawRun rasterizes run. If layered is set, its translucent fragments are stored in layers.
func (r *Renderer) drawRun(run *run, layered bool) {
	mem, k, pass := r.mem, r.table.kernels, r.makePass(run, layered)
	r.hasUnwrittenDepth = r.hasUnwrittenDepth || run.drawState.pipeline.preservesDepth
	if run.mayWriteDepth && run.method != methodForward {
		r.beginDepthWrite()
	}
	r.hasDeferred = r.hasDeferred || run.method == methodDeferred
	if len(r.scene.Outputs) > 0 {
		r.outputs.addRun(run)
	}
	writeDepth := k.writeDepth
	if r.table.anyOrder {
		writeDepth = k.writeDepthUnordered
	}
	if pass.FlushesLayers != 0 {
		r.layers.sortLargeStacks()
	}
	r.table.scissorTo(run.object)
	for slot := run.from; slot < run.to && !r.scene.Cancellation.IsCanceled(); {
		r.view.Prefetch()
		from := slot
		slot = r.table.computeCoverage(run, from)
		r.view.Prefetch()
		switch run.method {
		case methodDeferred:
			writeDepth(mem, r.depths, pass)
		case methodFlat:
			if r.layers.reserveForPass(&pass, &mem.Covered) {
				k.mergeFlat(mem, r.depths, r.selectWrittenDepths(run), r.layers.words, pass)
			}
		case methodForward:
			if !r.drawForward(run, &pass, from, slot) {
				return
			}
		}
	}
}

// selectWrittenDepths returns the plane that receives the depths of the opaque fragments of run.
func (r *Renderer) selectWrittenDepths(run *run) []float32 {
	if run.drawState.pipeline.preservesDepth {
		return r.mem.VisibleDepth[:]
	}
	return r.depths
}

// drawForward tests, shades and merges layout.Tile.Covered, which belongs to the slots [from, to)
// of run. It reports false if the draw has been canceled.
func (r *Renderer) drawForward(run *run, pass *layout.Pass, from, to int) bool {
	mem, k := r.mem, r.table.kernels
	// The merge kernel repeats the depth test if a batch writes depths, so earlyPass need hold
	// only at the start of each batch.
	earlyPass := *pass
	if pass.DepthTestLimit > 0 && pass.HasPolygonOffset == 0 && r.passesDepthTest(from, to) {
		earlyPass.DepthTestLimit = -surface.Infinity
	}
	// The merge kernel reads no class if all fragments blend immediately.
	blendsImmediately := pass.Layered|pass.FlushesLayers == 0 && r.scene.Target.HasColors()
	for entry := 0; entry < int(mem.Covered.Len); {
		entry = k.earlyDepthTest(mem, r.depths, earlyPass, entry)
		// An opaque fragment would cause a second pass, so the previous batch predicts whether there is one.
		r.fragments.lazyClasses = blendsImmediately && mem.Fragments.AnyOpaque == 0
		if !r.fragments.computeColors(run) || !r.layers.reserveForPass(pass, &mem.Shaded) {
			return false
		}
		if run.mayWriteDepth && mem.Fragments.AnyOpaque != 0 {
			r.beginDepthWrite()
			earlyPass = *pass
		}
		k.merge[r.scene.Target.WordsPerSample()-1](mem, r.depths, r.selectWrittenDepths(run), r.layers.words, *pass)
	}
	return true
}

// drawSubruns is drawRun for a run that may contain constant-shaded triangles.
func (r *Renderer) drawSubruns(fullRun *run, layered bool) {
	constantShaded, boxes := &r.table.constantShaded, &r.mem.Table.Box
	r.fragments.shadeConstant(fullRun, constantShaded)
	for subrun := *fullRun; subrun.from < fullRun.to; subrun.from = subrun.to {
		subrun.to = subrun.from + 1
		for subrun.to < fullRun.to && (constantShaded[subrun.to] == constantShaded[subrun.from] || boxes[subrun.to].Empty()) {
			subrun.to++
		}
		if subrun.method = methodForward; constantShaded[subrun.from] {
			subrun.method = methodFlat
		}
		r.drawRun(&subrun, layered)
	}
}

// shadeDeferred shades the visible fragments of the methodDeferred runs in runs.
func (r *Renderer) shadeDeferred(runs []run) {
	target := &r.scene.Target
	if target.DepthOnly() {
		return
	}
	for i := 0; i < len(runs); i++ {
		if runs[i].method != methodDeferred {
			continue
		}
		merged := runs[i]
		for i+1 < len(runs) && runs[i+1].method == methodDeferred && r.scene.canShareBatches(&merged, &runs[i+1]) {
			i++
			merged.merge(&runs[i])
		}
		for blocks := merged.footprint.Rect(); !blocks.Empty(); {
			blocks.Top = int32(r.table.kernels.collect(r.mem, blocks, merged.from, merged.to))
			if !r.fragments.computeColors(&merged) {
				return
			}
			r.outputs.shadeDeferred(&merged)
			for plane := range target.WordsPerSample() {
				r.table.kernels.scatter(r.mem, plane)
			}
		}
	}
}
