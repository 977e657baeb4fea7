package tile

import (
	"image"
	"math"
	"sync"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// A Renderer draws tiles. Each goroutine has its own. It must not be reused after a panic.
type Renderer struct {
	mem   *layout.Tile
	scene *Scene
	view  *surface.TileView

	table         triangleTable
	fragments     fragmentShader
	sorter        primitiveSorter
	queue         nodeQueue
	layers        layerStore
	offsetPrepass offsetPrepass
	outputs       outputWriter

	// These fields describe the current tile.
	depths            []float32    // in the target or in mem
	hasDeferred       bool         // whether the table has rasterized methodDeferred triangles
	hasDepths         bool         // whether any depth may be less than +Inf
	depthBound        depthBound   // of depths
	hasUnwrittenDepth bool         // whether an object that preserves the depth buffer has been drawn
	splatRefs         []layout.Ref // the visible points of Scene.Splats
	splitRefs         []layout.Ref // a stack of the lists of drawHalves
}

var inverseAlphaTable = sync.OnceValue(func() *layout.InverseAlphaTable {
	f := new(layout.InverseAlphaTable)
	f.Init()
	return f
})

// NewRenderer returns a Renderer that projects with g and shades with shader.
func NewRenderer(g *geometry.Stage, shader Shader) *Renderer {
	mem, stage := new(layout.Tile), shading.NewStage()
	mem.LayerEnd, mem.InverseAlpha = firstLayer, *inverseAlphaTable()
	for b := range layout.TileBlocks {
		x, y := b%layout.BlocksPerRow*4*layout.Subpixels, b/layout.BlocksPerRow*4*layout.Subpixels
		mem.BlockX[b], mem.BlockY[b], mem.BlockPosition[b] = float32(x), float32(y), layout.MakeXY(x, y)
	}
	r := &Renderer{mem: mem, view: surface.NewTileView()}
	r.table = triangleTable{mem: mem, geometry: g, shading: stage, nextSerial: 1}
	r.fragments = fragmentShader{mem: mem, stage: stage, shader: shader, view: r.view}
	r.layers = layerStore{table: &r.table, view: r.view}
	r.outputs = outputWriter{table: &r.table, fragments: &r.fragments, view: r.view}
	return r
}

// Begin sets the scene for subsequent calls. The transforms of its objects must be set, and
// Begin must have been called on the geometry stage.
func (r *Renderer) Begin(s *Scene) {
	r.scene, r.table.scene, r.fragments.scene = s, s, s
	r.table.kernels = selectKernels(s.Target.Samples)
	if r.mem.Pattern.Count != s.Pattern.Count {
		r.mem.Pattern = *s.Pattern
	}
	r.mem.BlendModes = s.blendModes
	r.mem.Supersample = -int32(layout.MakeFlag(s.Supersample))
	for sample := range s.Pattern.Count {
		r.mem.SampleIndex[sample] = sample & r.mem.Supersample
	}
	r.view.Begin(&s.Target)
	r.fragments.stage.Begin(&s.Geometry.View)
	r.fragments.stage.IsDepthOnly = s.Target.DepthOnly()
}

// End drops all references to the scene.
func (r *Renderer) End() {
	r.scene, r.table.scene, r.fragments.scene, r.depths = nil, nil, nil, nil
	r.view.End()
	r.fragments.stage.End()
}

// SetNextTile may precede Draw, and specifies the tile to prefetch for the following Draw.
func (r *Renderer) SetNextTile(tile image.Point, hasTriangles bool) {
	r.view.SetNextTile(tile, hasTriangles)
}

// Draw draws one tile of the target. refs are its primitives in ascending order, and nodes
// are its cluster nodes, which Draw may modify.
func (r *Renderer) Draw(tile image.Point, refs []layout.Ref, nodes []geometry.ClusterNode) {
	r.table.clip = r.beginTile(tile)
	if len(r.scene.Outputs) > 0 {
		r.outputs.beginTile()
	}
	if r.scene.Splats.MayHavePoints(tile) {
		r.drawSplats(tile)
	}
	if r.scene.hasLines && r.scene.hasFaces {
		if len(nodes) > 0 && r.offsetPrepass.classifyRefs(r.scene, refs) {
			refs, nodes = r.queue.flattenNodes(&r.table, refs, nodes), nil
		}
		r.table.hasPolygonOffset = r.offsetPrepass.computeOffsets(&r.table, refs)
	}
	if len(nodes) > 0 {
		refs = r.drawNodes(refs, nodes)
	}
	r.drawRefs(refs, allowPrimitiveSort)
	r.view.Store(&r.mem.Color, r.depths)
	r.layers.trimStorage()
	if len(r.scene.Outputs) > 0 {
		r.outputs.endTile()
	}
}

// Serial numbers keep increasing from tile to tile, so that the ID plane needs clearing only
// before they overflow. That happens between tiles above maxTileStartSerial, and within a
// tile above maxSerial.
const (
	maxSerial          = math.MaxInt32>>layout.IDShift - 2*layout.SlotCount
	maxTileStartSerial = maxSerial / 4
)

// resetIDs clears the ID plane and restarts the serial numbers.
func (r *Renderer) resetIDs() {
	clear(r.mem.ID[:])
	r.table.nextSerial, r.mem.FirstID = 1, 0
}

// beginTile resets the per-tile state, and returns the pixels of tile that may be modified.
func (r *Renderer) beginTile(tile image.Point) layout.Rect {
	r.fragments.stage.BeginTile(r.view.Open(tile))
	r.hasDepths, r.depthBound = r.view.HasDepths(), depthBound{}
	r.hasUnwrittenDepth, r.table.hasPolygonOffset, r.table.anyOrder = false, false, false
	if r.table.nextSerial > maxTileStartSerial {
		r.resetIDs()
	}
	offset := tile.Mul(layout.TileSize)
	r.mem.Origin = [2]layout.Fixed{layout.Fixed(offset.X * layout.Subpixels), layout.Fixed(offset.Y * layout.Subpixels)}
	r.mem.FirstID = layout.MakeFirstID(r.table.nextSerial)
	return layout.MakeRect(r.scene.Clip.Sub(offset).Intersect(image.Rect(0, 0, layout.TileSize, layout.TileSize)))
}

// drawRefs draws primitives, which must be in ascending order, one table at a time.
func (r *Renderer) drawRefs(refs []layout.Ref, option sortOption) {
	strategy := sortUndecided
	for len(refs) > 0 && !r.scene.Cancellation.IsCanceled() {
		n := r.table.fillSlots(refs, setupDraw, ascending)
		if strategy == sortUndecided && r.table.needsSorting() {
			// Draw the background separately, so that the remainder can be sorted.
			if background := r.scene.countBackground(refs); background > 0 {
				r.drawPresorted(refs[:background], ascending)
				refs = refs[background:]
				continue
			}
			strategy = r.chooseSortStrategy(refs, n, option)
		}
		switch strategy {
		case sortByPrimitive:
			r.drawBackToFront(refs)
			return
		case sortAfterSplit:
			r.drawHalves(refs)
			return
		}
		r.drawTable(strategy)
		refs = refs[n:]
	}
	r.layers.compositeLayers(r.depths)
}

// drawPresorted draws primitives whose order is already correct for blending.
func (r *Renderer) drawPresorted(refs []layout.Ref, order refOrder) {
	for len(refs) > 0 && !r.scene.Cancellation.IsCanceled() {
		refs = refs[r.table.fillSlots(refs, setupDraw, order):]
		r.drawTable(sortNone)
	}
}

// drawHalves draws each half of the clip rectangle with only the primitives that overlap it.
func (r *Renderer) drawHalves(refs []layout.Ref) {
	clip := r.table.clip
	for _, half := range bisectRect(clip) {
		r.table.clip = half
		start := len(r.splitRefs)
		r.splitRefs = r.table.appendOverlapping(r.splitRefs, refs)
		r.drawRefs(r.splitRefs[start:], noPrimitiveSort)
		r.splitRefs = r.splitRefs[:start]
	}
	r.table.clip = clip
}

// allowAnyOrder makes depth ties resolve by scene order instead of draw order, for the
// remainder of the tile.
func (r *Renderer) allowAnyOrder() {
	if !r.table.anyOrder && !r.scene.Target.DepthOnly() {
		r.table.anyOrder = true
		kernel.FillZero(r.mem.DepthOwner[:], layout.FullTile, int(r.mem.Pattern.Shift))
	}
}

// loadBlocks loads blocks from the target for drawing.
func (r *Renderer) loadBlocks(blocks layout.Rect, writesDepth bool) {
	r.depths = r.view.Load(blocks, &r.mem.Color, r.mem.Depth[:], writesDepth)
}

// assignSerials assigns serial numbers to the slots of the table.
func (r *Renderer) assignSerials() {
	if r.table.nextSerial > maxSerial {
		r.layers.compositeLayers(r.depths)
		r.resetIDs()
	}
	r.mem.Serial, r.hasDeferred = r.table.nextSerial, false
}
