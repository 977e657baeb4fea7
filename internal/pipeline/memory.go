package pipeline

import (
	"image"
	"unsafe"

	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/tile"
)

// Limits bounds the memory of a draw. It has no effect on the result.
type Limits struct {
	Bins bin.Budget
	// BaseTileRefs is the total length of the lists of primitives that workers merge for
	// their tiles. A tile with more than one worker's part of it is a dense tile.
	BaseTileRefs int
}

var limits = Limits{Bins: bin.DefaultBudget, BaseTileRefs: 1 << 21}

// SetLimits replaces the limits and returns the previous ones. It is for tests, and must
// not be called during a draw.
func SetLimits(l Limits) (previous Limits) {
	previous, limits = limits, l
	return previous
}

// computeDenseTileLimit is BaseTileRefs for the dense tiles. Any two of them fit.
func (l *Limits) computeDenseTileLimit(primitiveCount int64) int64 {
	return max(int64(l.BaseTileRefs), 2*primitiveCount)
}

// A Workload describes a draw by upper bounds that are known before its scene is built.
type Workload struct {
	// ObjectCount is len(Scene.Objects).
	ObjectCount int64
	// PrimitiveCount is the number of triangles, lines and points, over all objects. The
	// next three count subsets of them.
	PrimitiveCount int64
	// TranslucentCount counts those that may be blended: the objects that have BlendAdd,
	// BlendMultiply or BlendScreen, or have BlendOver, no Cutout and an alpha that may be under 1.
	TranslucentCount int64
	// StrokeCount counts lines, points and wireframe triangles.
	StrokeCount int64
	// PreparedCount counts those of PreparedMesh objects.
	PreparedCount int64
	// ClipsTranslucent says that the near plane, the far plane or the guard band may clip
	// translucent triangles.
	ClipsTranslucent bool

	TargetSize  image.Point
	SampleCount int // zero means 1
	WorkerLimit int // Scene.Workers
}

const (
	// appendFactor is the memory of a slice that append grows, over its length: the old
	// array and the new one exist together.
	appendFactor = 3
	refBytes     = int64(unsafe.Sizeof(layout.Ref(0)))

	// workerBytes is the fixed memory of the stages of a worker, about 4 MiB, plus room for
	// the registers of shader programs, which take 4 KiB each.
	workerBytes = 8 << 20
	// objectBytes covers an object's geometry, draw state and shader entries, and its keys
	// in two maps.
	objectBytes = int64(unsafe.Sizeof(geometry.Object{}))*9/8 + 2*128 +
		appendFactor*int64(4+unsafe.Sizeof(tile.DrawState{})+2*unsafe.Sizeof(program.Entry[any]{}))
	// strokeBytes covers the joins of a line, and the hash table that finds them, or a point's
	// part of a splat.Buffer.
	strokeBytes = 128
	// nodeBytes is the most that a tile takes for one triangle of a PreparedMesh: two
	// copies of its node, its blocks and heap key in the queue, and three lists of refs.
	nodeBytes = appendFactor * (2*int64(unsafe.Sizeof(geometry.ClusterNode{})) + 24 + 3*refBytes)

	// These describe how package tile sorts translucent primitives.
	sortUnitBytes   = appendFactor * (24 + refBytes) // for each translucent primitive of a tile
	sortRefBytes    = 9 * refBytes * 9 / 4           // for each primitive: a list per subdivision of the tile, and one of the opaque ones
	layerBytes      = (layout.LayerColor + 2) * layout.Lanes * 4
	plannedLayers   = 1 << 15   // the most for more than one block
	scratchLayers   = 2 << 12   // to sort a stack
	maxLayerStorage = 256 << 20 // in bytes
)

// MaxBytes returns an upper bound of the memory that one draw holds at any time: bins,
// per-object state, and the workers' buffers, lists and translucent layers. It does not
// include the caller's meshes, shaders, textures and target.
func (w Workload) MaxBytes() int64 {
	tileCount := int64(max(w.TargetSize.X, 0)/layout.TileSize+1) * int64(max(w.TargetSize.Y, 0)/layout.TileSize+1)
	binnerCount := limitWorkers(int(min(w.PrimitiveCount/primitivesPerWorker, maxWorkers)), w.WorkerLimit)
	drawerCount := int64(limitWorkers(int(min(tileCount, maxWorkers)), w.WorkerLimit))
	workerCount := max(int64(binnerCount), drawerCount)

	total := w.ObjectCount*objectBytes + w.StrokeCount*strokeBytes + appendFactor*tileCount*int64(unsafe.Sizeof(image.Point{}))
	total += limits.Bins.MaxBytes(w.ObjectCount, w.PrimitiveCount, w.TargetSize, binnerCount)
	total += workerCount*workerBytes + drawerCount*(bin.EstimateMergerBytes(binnerCount)+w.PreparedCount*nodeBytes)

	// The lists of ordinary tiles grow by doubling, and those of dense tiles are allocated once.
	refCount := min(drawerCount*w.PrimitiveCount, int64(limits.BaseTileRefs))
	total += 3 * refCount * refBytes
	if refCount < drawerCount*w.PrimitiveCount {
		denseCount := min(drawerCount*w.PrimitiveCount, limits.computeDenseTileLimit(w.PrimitiveCount))
		refCount, total = refCount+denseCount, total+denseCount*refBytes
	}
	if w.TranslucentCount > 0 {
		total += (refCount+drawerCount*w.PreparedCount)*sortRefBytes + min(refCount, drawerCount*w.TranslucentCount)*sortUnitBytes
		total += drawerCount * w.maxLayerBytes()
	}
	return total
}

// maxLayerBytes returns the most that one worker holds for translucent layers.
func (w Workload) maxLayerBytes() int64 {
	triangleCount := w.TranslucentCount
	if w.ClipsTranslucent {
		triangleCount *= geometry.MaxPolygonVertices - 2
	}
	triangleCount += min(w.StrokeCount, w.TranslucentCount) * geometry.MaxSubtriangles

	// A triangle adds at most one layer for each sample of each block. A tile is subdivided
	// until its layers fit plannedLayers, or one block is left.
	sampleCount := int64(max(w.SampleCount, 1))
	blockLayers := triangleCount * sampleCount
	layerCount := min(blockLayers*layout.TileBlocks, max(blockLayers, plannedLayers))
	// Storage is reserved for a full list of blocks in advance.
	layerCount += min(layerCount, (layout.BoxThreshold+2*layout.TileBlocks)*sampleCount) + scratchLayers
	// It grows by half, and the old array and the new one exist together. Sorting a stack
	// takes 24 bytes for each layer.
	storage := min(layerCount*layerBytes*3/2, maxLayerStorage)
	return storage + min(layerCount*layerBytes, maxLayerStorage) + storage/layerBytes*24*appendFactor
}
