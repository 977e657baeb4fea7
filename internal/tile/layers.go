package tile

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/surface"
)

// A layerStore holds translucent fragments until they are sorted by depth. Each vector of
// samples in the tile has a stack of layers, stored as a linked list.
type layerStore struct {
	table *triangleTable
	view  *surface.TileView

	words []int32
	// expectedCount is an upper bound for the number of layers that the current sort
	// strategy creates, counted per sample index of a block.
	expectedCount int64

	// These are scratch buffers for sorting a large stack.
	stack     []int32 // the word offsets of its layers, newest first
	fragments []layerFragment
}

const (
	// firstLayer is the word offset of the first layer. Offset 0 terminates a list.
	firstLayer = layout.Lanes
	// maxLayerWords limits the storage for layers.
	maxLayerWords = 1 << 26
	// maxRetainedLayerWords limits the storage that is retained between tiles.
	maxRetainedLayerWords = 1 << 23
	// maxKernelLayers is the maximum number of layers that one kernel call sorts, which
	// takes up to about a millisecond. The Go runtime cannot preempt a kernel, even for
	// garbage collection.
	maxKernelLayers = 4096
)

// isEmpty reports whether the tile has no layers.
func (l *layerStore) isEmpty() bool { return l.table.mem.LayerEnd == firstLayer }

// trimStorage frees storage larger than maxRetainedLayerWords.
func (l *layerStore) trimStorage() {
	if len(l.words) > maxRetainedLayerWords {
		l.words, l.stack, l.fragments = nil, nil, nil
	}
}

// blockLayerWords returns the size of one layer for one sample index of a block.
func (l *layerStore) blockLayerWords() int {
	return (layout.LayerColor + l.table.scene.Target.WordsPerSample()) * layout.Lanes
}

// maxStackSize returns an upper bound for the number of layers in any stack. A triangle adds
// at most one.
func (l *layerStore) maxStackSize() int {
	return min(int(l.table.nextSerial-l.table.mem.FirstID.Serial())+1, int(l.expectedCount))
}

// reserveForPass reserves the storage that pass may need for the blocks in list, and reports
// whether it succeeded.
func (l *layerStore) reserveForPass(pass *layout.Pass, list *layout.Coverage) bool {
	switch {
	case pass.Layered != 0:
		return l.reserveLayers(int(list.Len) * l.table.scene.Target.Samples)
	case pass.FlushesLayers != 0:
		return l.reserveLayers(l.maxStackSize()) // for a temporary copy of a stack
	}
	return true
}

// reserveLayers ensures storage for count more block layers, and reports whether it succeeded.
func (l *layerStore) reserveLayers(count int) bool {
	size := int64(l.blockLayerWords())
	words := int64(l.table.mem.LayerEnd) + int64(count+1)*size
	if words <= int64(len(l.words)) {
		return true
	}
	if words > maxLayerWords {
		l.table.scene.Cancellation.Fail(fmt.Errorf("raster: sorting the translucent fragments of one 4×4 block needs %d bytes: must be <= %d (256 MB)", 4*words, 4*maxLayerWords))
		return false
	}
	capacity := words + words/2
	if capacity > maxRetainedLayerWords/2 {
		// Grow to the final size at once, since each step leaves a large array as garbage.
		capacity = max(capacity, (l.expectedCount+2*maxKernelLayers)*size)
	}
	grown := make([]int32, min(capacity, maxLayerWords))
	const copyWords = 1 << 20 // between polls
	for from := 0; from < len(l.words); from += copyWords {
		if l.table.scene.Cancellation.IsCanceled() {
			return false
		}
		copy(grown[from:], l.words[from:min(from+copyWords, len(l.words))])
	}
	l.words = grown
	return true
}

// forEachLoadedRange calls f with the word ranges of a layout.Plane that make up the loaded
// blocks. Each range has at most maxWords words.
func (l *layerStore) forEachLoadedRange(maxWords int, f func(from, to int)) {
	loaded, samples := l.view.Loaded().Pixels(), l.table.scene.Target.Samples
	for y := loaded.Min.Y; y < loaded.Max.Y; y += 4 {
		start := layout.ComputeSampleIndex(loaded.Min.X, y, samples)
		for from, end := start, start+4*loaded.Dx()*samples; from < end; from += maxWords {
			if l.table.scene.Cancellation.IsCanceled() {
				return
			}
			f(from, min(from+maxWords, end))
		}
	}
}

// compositeLayers sorts all layers, blends those in front of depths into the tile, and empties
// the store.
func (l *layerStore) compositeLayers(depths []float32) {
	if l.isEmpty() {
		return
	}
	blend := kernel.CompositeLayers
	if l.table.scene.Target.WordsPerSample() == 2 {
		blend = kernel.CompositeLayers16Bit
	}
	maxStackSize, lanes := l.maxStackSize(), kernel.LayerLanes()
	if l.reserveLayers(min(maxStackSize, maxKernelLayers)) {
		// Each kernel call processes stacks with at most maxKernelLayers layers in total.
		l.forEachLoadedRange(lanes*max(maxKernelLayers/max(maxStackSize, 1), 1), func(from, to int) {
			if maxStackSize > maxKernelLayers && l.sortIfLarge(from, lanes) {
				l.blendLargeStack(depths, from, lanes, blend)
			} else {
				blend(l.table.mem, depths, l.words, from, to)
			}
		})
	}
	if l.table.scene.Cancellation.IsCanceled() {
		clear(l.table.mem.TopLayer[:])
	}
	l.table.mem.LayerEnd = firstLayer
}

// sortLargeStacks sorts the stacks that have more than maxKernelLayers layers.
func (l *layerStore) sortLargeStacks() {
	if lanes := kernel.LayerLanes(); l.maxStackSize() > maxKernelLayers {
		l.forEachLoadedRange(lanes, func(from, _ int) { l.sortIfLarge(from, lanes) })
	}
}

// A layerFragment is one lane of one layer.
type layerFragment struct {
	depth float32
	id    layout.SampleID
	color [2]int32
}

// compareFrontToBack orders fragments by depth. At equal depths, the later one is in front.
func compareFrontToBack(a, b layerFragment) int {
	if order := cmp.Compare(a.depth, b.depth); order != 0 {
		return order
	}
	return int(b.id - a.id)
}

// sortIfLarge lists in l.stack the layers of the vector at the offset word of a
// layout.Plane. If there are more than maxKernelLayers, it sorts each lane with the nearest
// fragment on top, and reports true. After cancellation the stack must be discarded.
func (l *layerStore) sortIfLarge(word, lanes int) bool {
	words, cancellation := l.table.scene.Target.WordsPerSample(), &l.table.scene.Cancellation
	l.stack = l.stack[:0]
	for layer := l.table.mem.TopLayer[word/lanes]; layer != 0; layer = l.words[layer+layout.LayerLink] {
		if cancellation.IsCanceledAt(len(l.stack)) {
			return true
		}
		l.stack = append(l.stack, layer)
	}
	if len(l.stack) <= maxKernelLayers {
		return false
	}
	l.fragments = slices.Grow(l.fragments[:0], len(l.stack))[:len(l.stack)]
	for lane := 0; lane < lanes && !cancellation.IsCanceled(); lane++ {
		field := func(i, vector int) *int32 { return &l.words[int(l.stack[i])+vector*lanes+lane] }
		for i := range l.fragments {
			if cancellation.IsCanceledAt(i) {
				return true
			}
			f := &l.fragments[i]
			f.depth, f.id = math.Float32frombits(uint32(*field(i, layout.LayerDepth))), layout.SampleID(*field(i, layout.LayerID))
			for k := range words {
				f.color[k] = *field(i, layout.LayerColor+k)
			}
		}
		sortCancelable(cancellation, l.fragments, compareFrontToBack)
		for i, f := range l.fragments {
			if cancellation.IsCanceledAt(i) {
				return true
			}
			*field(i, layout.LayerDepth), *field(i, layout.LayerID) = int32(math.Float32bits(f.depth)), int32(f.id)
			for k := range words {
				*field(i, layout.LayerColor+k) = f.color[k]
			}
		}
	}
	return true
}

// blendLargeStack blends the stack that sortIfLarge has sorted, back to front, in groups of
// maxKernelLayers layers.
func (l *layerStore) blendLargeStack(depths []float32, word, lanes int, blend func(mem *layout.Tile, depth []float32, layers []int32, from, to int)) {
	for end := len(l.stack); end > 0 && !l.table.scene.Cancellation.IsCanceled(); end -= maxKernelLayers {
		l.words[l.stack[end-1]+layout.LayerLink] = 0
		l.table.mem.TopLayer[word/lanes] = l.stack[max(end-maxKernelLayers, 0)]
		blend(l.table.mem, depths, l.words, word, word+lanes)
	}
}
