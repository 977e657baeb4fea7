package bin

import (
	"image"
	"unsafe"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A Budget limits the bytes that the entries of a Set take.
type Budget struct {
	BaseBytes, BytesPerPrimitive int64
}

// DefaultBudget is not exceeded by ordinary scenes, whose primitives take 4 to 6 bytes
// each. BytesPerPrimitive is more than the 8 bytes of an overflow entry, so that a
// partition returns to the faster lists after it has exceeded the budget.
var DefaultBudget = Budget{BaseBytes: 32 << 20, BytesPerPrimitive: 10}

const (
	wordBytes = 4
	slabBytes = int64(unsafe.Sizeof(slab{}))
	nodeBytes = int64(unsafe.Sizeof(geometry.ClusterNode{}))

	// maxPrimitiveBytes is the most that one primitive takes outside the overflow lists,
	// once a partition has more than fineBinningWords.
	maxPrimitiveBytes = maxCoarseCells*wordBytes + slabBytes + nodeBytes
	// maxOvershootBytes is the most that a partition allocates between two checks of its
	// budget: a new page for each cell of a chunk of primitives, plus the fine binning of
	// the first primitives, in which new pages can triple the size of the lists.
	maxOvershootBytes = layout.ChunkSize*(maxCoarseCells*maxPageWords*wordBytes+maxPrimitiveBytes) +
		(3*fineBinningWords+maxFineCells*minPageWords)*wordBytes
)

// isOverBudget reports whether further primitives must go in the overflow lists.
func (p *partition) isOverBudget() bool {
	return int64(p.storage.wordCount)*wordBytes+int64(p.storage.slabs.count)*slabBytes+int64(p.nodes.count)*nodeBytes > p.allowedBytes
}

// MaxBytes returns an upper bound of the memory that a Set allocates to bin a scene with
// workerCount goroutines. BytesPerPrimitive must be at least 9.
func (b Budget) MaxBytes(objectCount, primitiveCount int64, targetSize image.Point, workerCount int) int64 {
	var g grid
	g.setSize(targetSize)
	listCount, overflowCount := int64(g.listCount), int64(g.listCount-g.cellCount)

	// A page is at most twice as long as the previous one, and the first has minPageWords.
	unbudgeted := 3*primitiveCount*maxPrimitiveBytes + int64(workerCount)*(maxOvershootBytes+2*listCount*minPageWords*wordBytes)
	// The last page of each overflow list may be almost empty, and the last group of each
	// object may have too few triangles to pay for its node.
	overflow := int64(workerCount)*(maxOvershootBytes+2*overflowCount*maxPageWords*wordBytes) + objectCount*(nodeBytes+2*wordBytes)
	entries := min(unbudgeted, b.BaseBytes+primitiveCount*b.BytesPerPrimitive+overflow)

	tables := 2 * listCount * (int64(unsafe.Sizeof(list{})) + wordBytes)
	lastSegments := segmentWords*wordBytes + segmentLength*(slabBytes+nodeBytes)
	// A further 1/8 covers the allocator's size classes and the slices of segments.
	total := entries + int64(workerCount)*(tables+lastSegments)
	return total + total/8
}

// EstimateMergerBytes returns an upper bound of the memory of one Merger, without its results,
// for a Set that workerCount goroutines have filled.
func EstimateMergerBytes(workerCount int) int64 {
	const listsPerTile = levelCount + 4*(levelCount-1)
	return int64(workerCount) * listsPerTile * int64(3*unsafe.Sizeof(listReader{})+unsafe.Sizeof(entryFilter{})*9/8)
}
