package bin

import (
	"image"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

const (
	// A goroutine bins from minBatchSize to maxBatchSize primitives at a time, unless
	// they are in clusters. Long batches leave tiles less to merge, and batchesPerWorker
	// of them still balance the load.
	minBatchSize, maxBatchSize = 1 << 10, 1 << 14
	batchesPerWorker           = 16

	// smallTriangleCost is the cost of drawing a small triangle, in pixels.
	smallTriangleCost = 128
)

// A Binner culls primitives and adds the visible ones to bins, for one goroutine.
type Binner struct {
	geometry *geometry.Stage
	clusters []geometry.ClusterNode
}

// NewBinner returns a Binner that projects with g.
func NewBinner(g *geometry.Stage) *Binner { return &Binner{geometry: g} }

// batchSize returns the number of primitives in a batch.
func (s *Set) batchSize() int {
	count, totalCost := s.config.Scene.PrimitiveCount()-s.config.FirstPrimitive, s.config.Scene.BinningCost()-s.config.FirstPrimitive
	cost := min(max(totalCost/(batchesPerWorker*len(s.partitions)), minBatchSize), maxBatchSize)
	return cost * max(count/max(totalCost, cost), 1)
}

// BatchCount returns the number of batches in the scene.
func (s *Set) BatchCount() int {
	size := int64(s.batchSize())
	return int((int64(s.config.Scene.PrimitiveCount()-s.config.FirstPrimitive) + size - 1) / size)
}

// BinBatch bins one batch of the scene's primitives into the partition of workerIndex.
// Each worker must take its batches in ascending order.
func (b *Binner) BinBatch(set *Set, workerIndex, batch int) {
	p, scene, size := set.partitions[workerIndex], set.config.Scene, set.batchSize()
	from := uint32(set.config.FirstPrimitive + batch*size)
	to := from + uint32(min(size, scene.PrimitiveCount()-int(from)))
	for i, ok := 0, true; ok && from < to; {
		i = scene.FindObject(from, i)
		o := &scene.Objects[i]
		end := min(to, o.End)
		kernel.PrefetchSlice(scene.Objects[i+1 : min(i+2, len(scene.Objects))])
		if o.UsesClusters() {
			ok = b.binGroups(p, o, i, from, end)
		} else {
			ok = b.binRange(p, o, from, end)
		}
		from = end
	}
}

// binRange bins the primitives [from, to) of o. It reports false after cancellation.
func (b *Binner) binRange(p *partition, o *geometry.Object, from, to uint32) bool {
	g, radius := b.geometry, p.config.SampleRadius
	if !g.TransformAndBind(o, from) {
		return true
	}
	if o.Conservative {
		radius = layout.Subpixels / 2
	}
	for from < to {
		count := min(to-from, layout.ChunkSize)
		if !p.admitPrimitives(int(count)) {
			return false
		}
		g.PrefetchRange(from + count)
		screen, ok := g.ProjectRange(from, int(count))
		p.HasInvalidIndex = p.HasInvalidIndex || !ok
		visible, visibleCount := g.Cull(layout.MakeRef(from), o.Clip, radius)
		if p.isOverBudget() {
			b.binOverflow(p, from, visible, visibleCount, o)
		} else {
			b.binVisible(p, screen, from, visible, visibleCount, o)
		}
		from += count
	}
	return true
}

// binVisible bins the first count primitives of visible. first is the scene index of the
// first primitive of screen.
func (b *Binner) binVisible(p *partition, screen *layout.Screen, first uint32, visible *layout.VisibleList, count int, o *geometry.Object) {
	bins, columnCount, smallCount := &p.refBins, p.refBins.grid.columnCount[0], count
	strokeBit := computeStrokeBit(o)
	for i := bins.addSingleTileRun(visible, 0, count, strokeBit); i < count; i = bins.addSingleTileRun(visible, i+1, count, strokeBit) {
		ref, tile := visible.Ref[i], visible.Min[i].Tile()
		extent := visible.Max[i].Tile().Sub(tile)
		if !ref.NeedsTessellation() && extent.IsAtMostOne() { // in up to 2×2 tiles
			cell, entry := tile.Y()*columnCount+tile.X(), uint32(ref|strokeBit)
			bins.addWord(cell, entry)
			if extent != 0 {
				bins.addWord(cell+extent.Y()*columnCount+extent.X(), entry)
			}
			if extent == layout.UnitXY {
				bins.addWord(cell+1, entry)
				bins.addWord(cell+columnCount, entry)
			}
			continue
		}
		smallCount--
		k := int(ref.Primitive() - first)
		if !ref.NeedsTessellation() {
			box := unpackBox(visible.Min[i], visible.Max[i])
			p.countDrawn(1, box)
			bins.addShape(uint32(ref), box, []geometry.Subtriangle{getScreenTriangle(screen, k)})
		} else if subtriangles, box := b.tessellatePrimitive(p, ref, k, o); !box.Empty() {
			bins.addShape(uint32(ref), box, subtriangles)
		}
	}
	p.Drawn += smallCount
	p.addCost(smallCount * smallTriangleCost << strokeBit)
}

// binOverflow is binVisible for a partition that is over its budget. It counts the same
// primitives as drawn.
func (b *Binner) binOverflow(p *partition, first uint32, visible *layout.VisibleList, count int, o *geometry.Object) {
	for i, ref := range visible.Ref[:count] {
		box := unpackBox(visible.Min[i], visible.Max[i])
		if ref.NeedsTessellation() {
			_, box = b.tessellatePrimitive(p, ref, int(ref.Primitive()-first), o)
		} else {
			p.countDrawn(1, box)
		}
		if !box.Empty() {
			p.refBins.addOverflow(uint32(ref|computeStrokeBit(o)), box)
		}
	}
}

// computeStrokeBit returns the bit of a layout.Ref that makes tiles tessellate a primitive,
// if o consists of lines or points. Binning does not tessellate small ones.
func computeStrokeBit(o *geometry.Object) layout.Ref {
	return layout.Ref(layout.MakeFlag(o.IsStroke()))
}

// addSingleTileRun is the fast path of binVisible. It adds the primitives [i, count) of
// visible while each is unclipped, lies within one tile and needs no new page. It returns
// the index of the first that it did not add.
func (t *binTable) addSingleTileRun(visible *layout.VisibleList, i, count int, strokeBit layout.Ref) int {
	lists, columnCount := t.lists, t.grid.columnCount[0]
	for refs := visible.Ref[:count]; uint(i) < uint(len(refs)); i++ {
		ref, tile := refs[i], visible.Min[i].Tile()
		if ref.NeedsTessellation() || visible.Max[i].Tile() != tile {
			break
		}
		l := &lists[tile.Y()*columnCount+tile.X()]
		tail := l.tail
		if tail == l.end {
			break
		}
		l.segment[tail%segmentWords] = uint32(ref | strokeBit)
		l.tail = tail + 1
	}
	return i
}

// unpackBox returns the rectangle from the pixel first to the pixel last, inclusive.
func unpackBox(first, last layout.XY) image.Rectangle {
	return image.Rectangle{Min: first.Point(), Max: last.Point().Add(image.Pt(1, 1))}
}

// getScreenTriangle returns the x and y of triangle i of s.
func getScreenTriangle(s *layout.Screen, i int) geometry.Subtriangle {
	return geometry.Subtriangle{{X: s.X[0][i], Y: s.Y[0][i]}, {X: s.X[1][i], Y: s.Y[1][i]}, {X: s.X[2][i], Y: s.Y[2][i]}}
}

// tessellatePrimitive tessellates primitive i of the last projection, and counts it. It
// returns its subtriangles and the pixels that they may cover.
func (b *Binner) tessellatePrimitive(p *partition, ref layout.Ref, i int, o *geometry.Object) (subtriangles []geometry.Subtriangle, box image.Rectangle) {
	subtriangles, isFinite := b.geometry.Tessellate(i, ref)
	if !isFinite {
		p.Invalid++
	}
	for k := range subtriangles {
		box = box.Union(subtriangles[k].Bounds().Intersect(o.Clip.Rectangle()))
	}
	if !box.Empty() {
		p.countDrawn(1, box)
	}
	return subtriangles, box
}
