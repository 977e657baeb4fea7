package tile

import (
	"slices"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// A triangleTable performs triangle setup into the slots of layout.Table.
type triangleTable struct {
	mem              *layout.Tile
	scene            *Scene
	kernels          *kernelSet
	geometry         *geometry.Stage
	shading          *shading.Stage
	clip             layout.Rect // the pixels of the tile that are being drawn
	hasPolygonOffset bool        // whether any line or point in the tile is coplanar with a face
	anyOrder         bool        // whether depth ties resolve by layout.Tile.DepthOwner

	nextSerial    int32 // the serial number of the next triangle, for its layout.SampleID
	slotCount     int   // the number of slots in use
	runs          []run
	occluderDepth float32 // the table's triangles are occluded beyond this depth

	constantShaded [layout.SlotCount]bool // by slot; valid in runs with mayBeConstantShaded
	conservative   *conservativeState     // allocated for the first conservative object
}

// A run is a range of consecutive slots with the same object and runState.
type run struct {
	object           int // the index in the scene
	drawState        *DrawState
	from, to         int
	footprint        layout.Footprint
	hasDepthGradient layout.Flag       // as in layout.Summary
	varying          layout.Attributes // the subset of layout.AllVarying that its triangles have
	runState
}

// merge extends r by the run next, which must follow it.
func (r *run) merge(next *run) {
	r.to = next.to
	r.footprint |= next.footprint
	r.hasDepthGradient |= next.hasDepthGradient
	r.varying |= next.varying
}

// A setupMode selects which attributes triangle setup computes.
type setupMode uint8

const (
	setupCoverage setupMode = iota // none
	setupDraw                      // those that the objects' shaders read
	setupOutputs                   // those that the outputs' shaders read
)

// origin returns the tile's top left pixel, relative to the target's origin.
func (t *triangleTable) origin() (x, y int32) {
	return int32(t.mem.Origin[0].Floor()), int32(t.mem.Origin[1].Floor())
}

// hasCapacity reports whether any one more primitive fits in the table.
func (t *triangleTable) hasCapacity() bool {
	return t.slotCount+t.geometry.PendingCount()+geometry.MaxSubtriangles <= layout.SlotCount
}

func (t *triangleTable) reset() {
	t.runs, t.slotCount, t.occluderDepth = t.runs[:0], 0, surface.Infinity
}

// A refOrder specifies how a list of refs is sorted.
type refOrder bool

const (
	ascending refOrder = true
	unsorted  refOrder = false
)

// fillSlots empties the table, sets up as many of refs as fit, and returns their count.
func (t *triangleTable) fillSlots(refs []layout.Ref, mode setupMode, order refOrder) int {
	t.reset()
	return t.addRefs(refs, mode, order)
}

// addRefs is fillSlots without emptying the table first. After cancellation it may stop early.
func (t *triangleTable) addRefs(refs []layout.Ref, mode setupMode, order refOrder) (count int) {
	scene := &t.scene.Geometry
	for next := 0; count < len(refs) && t.hasCapacity(); {
		remaining := refs[count:]
		if remaining[0].Primitive() < scene.Objects[next].First {
			next = 0
		}
		object := scene.FindObject(remaining[0].Primitive(), next)
		o := &scene.Objects[object]
		n := t.copyChunkRefs(remaining, o)

		next = object
		if n < len(remaining) && remaining[n].Primitive() >= o.End {
			next = scene.FindObject(remaining[n].Primitive(), object)
			kernel.PrefetchSlice(scene.Objects[next : next+1])
			kernel.PrefetchSlice(t.scene.drawStates[next : next+1])
		}
		t.geometry.Bind(o)
		if order == ascending {
			isFirstChunk := count == 0 || refs[count-1].Primitive() < o.First
			t.geometry.PrefetchRefs(remaining, n, isFirstChunk)
		}

		screen := t.geometry.ProjectRefs(t.mem.Table.Ref[t.slotCount:], n)
		if remaining[0].NeedsTessellation() {
			n = t.addTessellated(object, remaining[:n], mode)
		} else {
			t.addTriangles(object, screen, mode)
		}
		count += n
		// Primitives that miss the clip occupy no slots, so capacity does not bound the loop.
		if count > layout.SlotCount && t.scene.Cancellation.IsCanceled() {
			break
		}
	}
	return count
}

// copyChunkRefs copies to the next free slots the leading refs that belong to o and agree in
// NeedsTessellation, up to one chunk. It returns their count.
func (t *triangleTable) copyChunkRefs(refs []layout.Ref, o *geometry.Object) int {
	refs = refs[:min(len(refs), layout.SlotCount-t.slotCount, layout.ChunkSize)]
	dst, needsTessellation := t.mem.Table.Ref[t.slotCount:][:len(refs)], refs[0].NeedsTessellation()
	first, count := layout.MakeRef(o.First), layout.MakeRef(o.End-o.First)
	for i, ref := range refs {
		if ref-first >= count || ref.NeedsTessellation() != needsTessellation {
			return i
		}
		dst[i] = ref
	}
	return len(refs)
}

// usesQuads reports whether the rectangles of o's lines or points are drawn as quads. Multisampled
// points remain two triangles, which a shader may evaluate at different samples.
func (t *triangleTable) usesQuads(o *geometry.Object) bool {
	return o.IsStroke() && !o.Conservative && (o.Primitive != mesh.Points || t.scene.Target.Samples == 1)
}

// addTessellated tessellates refs, which were projected last, and adds the subtriangles that
// may overlap t.clip. It returns the number of primitives that fit.
func (t *triangleTable) addTessellated(object int, refs []layout.Ref, mode setupMode) (count int) {
	g, clip, asQuads := t.geometry, t.clip.Add(t.origin()).Rectangle(), t.usesQuads(&t.scene.Geometry.Objects[object])
	add := func(subtriangles *layout.Screen) { t.addTriangles(object, subtriangles, mode) }
	for ; count < len(refs) && t.hasCapacity(); count++ {
		if n := t.addRectangles(count, refs[count:], asQuads, add); n > 0 {
			count += n - 1
			continue
		}
		subtriangles := g.TessellateVisible(count, refs[count], asQuads, clip)
		if g.PendingCount()+len(subtriangles) > layout.ChunkSize {
			g.FlushSubtriangles(add)
		}
		for _, index := range subtriangles {
			t.mem.Table.Ref[t.slotCount+g.PendingCount()] = refs[count]
			g.QueueSubtriangle(index, count)
		}
	}
	g.FlushSubtriangles(add)
	return count
}

// addRectangles is the fast path of addTessellated for the leading refs that are unclipped
// rectangles. refs[0] has the index from in the last projection.
func (t *triangleTable) addRectangles(from int, refs []layout.Ref, asQuads bool, add func(*layout.Screen)) (count int) {
	g := t.geometry
	subtriangles, count := g.TessellateRectangles(from, refs[:min(len(refs), (layout.SlotCount-t.slotCount-g.PendingCount())/2)], asQuads)
	if count == 0 {
		return 0
	}
	g.FlushSubtriangles(add)
	if slots := t.mem.Table.Ref[t.slotCount:][:subtriangles.Len]; asQuads {
		copy(slots, refs)
	} else {
		for i := range slots {
			slots[i] = refs[i/2]
		}
	}
	add(subtriangles)
	return count
}

// addTriangles sets up triangles of object. Their refs must already be in the next free
// slots.
func (t *triangleTable) addTriangles(object int, screen *layout.Screen, mode setupMode) {
	o, drawState, summary := &t.scene.Geometry.Objects[object], &t.scene.drawStates[object], &t.mem.Summary
	unclipped := t.scissorTo(object)
	switch {
	case o.Conservative:
		t.setupConservative(screen, o.DepthBias)
	case t.usesQuads(o):
		kernel.SetupQuads(t.mem, screen, t.slotCount, o.DepthBias)
	default:
		kernel.SetupTriangles(t.mem, screen, t.slotCount, o.DepthBias)
	}
	if summary.Footprint == 0 {
		return
	}
	r := run{object: object, drawState: drawState, from: t.slotCount, to: t.slotCount + int(screen.Len), footprint: summary.Footprint, hasDepthGradient: summary.HasDepthGradient}
	material, shaded := &drawState.Material, drawState.pipeline.runsShader
	var outputs shading.Material
	if len(t.scene.Outputs) > 0 {
		outputs = t.scene.selectOutputMaterial(object)
	}
	var colors layout.ColorTraits
	if shaded && material.Attributes&layout.VertexColor != 0 || outputs.Attributes&layout.VertexColor != 0 {
		colors = t.shading.FetchColors(o, screen, t.mem.Table.Color[r.from:])
	}
	r.runState = selectRunState(drawState, colors, t.needsPolygonOffset(drawState), t.anyOrder)
	if mode == setupOutputs || r.method == methodDeferred && t.scene.Target.HasPicks() { // Only the outputs' shaders run.
		material, shaded = &outputs, true
	}
	switch {
	case r.method == methodFlat && drawState.Attributes == 0:
		for slot := r.from; slot < r.to; slot++ {
			t.mem.Table.Color[slot] = drawState.Color
		}
	case r.method != methodFlat && mode != setupCoverage && shaded && (material.Attributes != 0 || material.ReadsFront):
		if t.shading.SetupAttributes(o, screen, layout.AttributeSetup{Requested: material.Attributes, Origin: t.mem.Origin}, r.from) {
			r.varying = layout.Perspective
		}
		if colors&layout.AnyVaryingColor != 0 {
			r.varying |= layout.VaryingColor
		}
	}
	if r.mayBeConstantShaded && mode == setupDraw {
		t.markConstantShaded(o, screen)
	}
	if r.occludes && unclipped {
		t.occluderDepth = min(t.occluderDepth, summary.OccluderDepth)
	}
	t.addRun(&r)
}

// computeCoverage fills layout.Tile.Covered for triangles of r, starting at slot from. It
// returns the first slot that it has not processed.
func (t *triangleTable) computeCoverage(r *run, from int) int {
	switch o := &t.scene.Geometry.Objects[r.object]; {
	case o.Conservative:
		return t.computeConservativeCoverage(r, from)
	case t.usesQuads(o):
		return t.kernels.computeQuadCoverage(t.mem, from, r.to, t.scene.ScanlineThreshold)
	}
	return t.kernels.computeCoverage(t.mem, from, r.to, t.scene.ScanlineThreshold)
}

// needsPolygonOffset reports whether an object with state reads layout.Tile.PolygonOffset.
func (t *triangleTable) needsPolygonOffset(state *DrawState) bool {
	return t.hasPolygonOffset && state.pipeline.offsetRole == roleLine
}

func (t *triangleTable) addRun(r *run) {
	t.slotCount = r.to
	if len(t.runs) > 0 {
		if last := &t.runs[len(t.runs)-1]; last.object == r.object && last.runState == r.runState {
			last.merge(r)
			return
		}
	}
	t.runs = append(t.runs, *r)
}

func (t *triangleTable) needsSorting() bool {
	return slices.ContainsFunc(t.runs, func(r run) bool { return r.needsSorting })
}

// forEachFill fills the table with consecutive parts of refs, without attributes, and calls
// visit after each until it returns false.
func (t *triangleTable) forEachFill(refs []layout.Ref, visit func() bool) {
	for more := true; more && len(refs) > 0 && !t.scene.Cancellation.IsCanceled(); more = visit() {
		refs = refs[t.fillSlots(refs, setupCoverage, ascending):]
	}
}

// appendOverlapping appends to dst the refs that may cover a sample within t.clip.
func (t *triangleTable) appendOverlapping(dst, refs []layout.Ref) []layout.Ref {
	start := len(dst)
	t.forEachFill(refs, func() bool {
		for slot, ref := range t.mem.Table.Ref[:t.slotCount] {
			if !t.mem.Table.Box[slot].Empty() && (len(dst) == start || dst[len(dst)-1] != ref) {
				dst = append(dst, ref)
			}
		}
		return true
	})
	return dst
}
