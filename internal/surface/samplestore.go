package surface

import (
	"image"
	"unsafe"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A SampleStore holds a Framebuffer's per-sample colors between draws. It stores them only
// for edge pixels, whose samples differ. Every sample of any other pixel has the image's
// color.
type SampleStore struct {
	bounds image.Rectangle
	tiles  []*sampleTile
}

type sampleTile struct {
	used      bool // if false, the tile has no edge pixels and edgeMasks is stale
	edgeMasks [layout.TileBlocks]layout.BlockMask
	samples   [2][]uint32 // as in layout.Colors
	// resolved is the image's content after the tile was stored. If an edge pixel later
	// differs from it, the caller has overwritten the pixel, and its samples are discarded.
	resolved [2][]uint32
}

// Reset sets the bounds of s to r, and clears it.
func (s *SampleStore) Reset(r image.Rectangle) {
	s.bounds, s.tiles = r, resizeTiles(s.tiles, r)
	s.Clear()
}

// Clear discards all stored samples.
func (s *SampleStore) Clear() {
	for _, t := range s.tiles {
		if t != nil {
			t.used = false
		}
	}
}

// InvalidatePixel discards the stored samples of pixel (x, y).
func (s *SampleStore) InvalidatePixel(x, y int) {
	if !image.Pt(x, y).In(s.bounds) {
		return
	}
	tileIndex, p := locatePixel(s.bounds, x, y)
	if t := s.tiles[tileIndex]; t != nil {
		i := layout.ComputeSampleIndex(p.X, p.Y, 1)
		t.edgeMasks[i/layout.Lanes] &^= 1 << (i % layout.Lanes)
	}
}

// findTile returns the tile with the given index, or nil if it has no edge pixels. s may be
// nil.
func (s *SampleStore) findTile(tileIndex int) *sampleTile {
	if s != nil && s.tiles[tileIndex] != nil && s.tiles[tileIndex].used {
		return s.tiles[tileIndex]
	}
	return nil
}

// allocateTile returns the tile with the given index, with storage for its samples.
func (s *SampleStore) allocateTile(tileIndex, words, samples int) *sampleTile {
	if s.tiles[tileIndex] == nil {
		s.tiles[tileIndex] = new(sampleTile)
	}
	t := s.tiles[tileIndex]
	if !t.used {
		t.used = true
		clear(t.edgeMasks[:])
	}
	for k := range words {
		if t.resolved[k] == nil {
			memory := make([]uint32, layout.TilePixels*(samples+1)+layout.Lanes)
			alignmentWords := -uintptr(unsafe.Pointer(&memory[0])) / 4 % layout.Lanes
			t.resolved[k], t.samples[k] = memory[alignmentWords:][:layout.TilePixels], memory[alignmentWords+layout.TilePixels:]
		}
	}
	return t
}

// AcquireTile returns the writable state of a tile with 8-bit channels: the masks of its
// edge pixels, their samples, and their resolved colors.
func (s *SampleStore) AcquireTile(tile image.Point, samples int) (edgeMasks []layout.BlockMask, colors, resolved []uint32) {
	t := s.allocateTile(computeTileIndex(s.bounds, tile), 1, samples)
	return t.edgeMasks[:], t.samples[0], t.resolved[0]
}

func copyEdgeMasks(dst, src *[layout.TileBlocks]layout.BlockMask, r layout.Rect) {
	for row := r.Top * layout.BlocksPerRow; row < r.Bottom*layout.BlocksPerRow; row += layout.BlocksPerRow {
		copy(dst[row+r.Left:row+r.Right], src[row+r.Left:])
	}
}

// loadSamples loads the samples of blocks from the image and the SampleStore.
func (v *TileView) loadSamples(colors colorPlanes, blocks layout.Rect) {
	pixels, words, shift := v.pixelPlanes(), v.target.WordsPerSample(), sampleShift(v.target.Samples)
	v.loadPixels(pixels, blocks)
	for k := range words {
		kernel.BroadcastSamples(colors[k], pixels[k], blocks, shift)
	}
	if t := v.target.SampleStore.findTile(v.tileIndex); t != nil {
		copyEdgeMasks(&v.mem.EdgePixels, &t.edgeMasks, blocks)
		for k := range words {
			kernel.InvalidateEdgePixels(v.mem, pixels[k], t.resolved[k], blocks)
		}
		for k := range words {
			kernel.RestoreEdgePixels(v.mem, colors[k], t.samples[k], blocks, shift)
		}
	}
}

// storeSamples resolves the samples of blocks to the image, and saves the samples of edge
// pixels in the SampleStore.
func (v *TileView) storeSamples(colors colorPlanes, blocks layout.Rect) {
	target := v.target
	pixels, words, shift := v.pixelPlanes(), target.WordsPerSample(), sampleShift(target.Samples)
	hasEdgePixels := false
	for k := range words {
		hasEdgePixels = kernel.ResolveSamples(v.mem, pixels[k], colors[k], blocks, shift, target.Image.Is16Bit, k == 1)
	}
	v.storePixels(pixels, blocks)

	if target.SampleStore == nil || !hasEdgePixels && target.SampleStore.findTile(v.tileIndex) == nil {
		return
	}
	t := target.SampleStore.allocateTile(v.tileIndex, words, target.Samples)
	copyEdgeMasks(&t.edgeMasks, &v.mem.EdgePixels, blocks)
	if !hasEdgePixels {
		return
	}
	if m := &target.Image; !m.Direct || m.Straight { // Such an image may store a color lossily.
		v.loadPixels(pixels, blocks)
	}
	for k := range words {
		kernel.SaveEdgePixels(v.mem, t.samples[k], colors[k], t.resolved[k], pixels[k], blocks, shift)
	}
}

func (v *TileView) pixelPlanes() colorPlanes {
	return colorPlanes{v.mem.Pixels[0][:], v.mem.Pixels[1][:]}
}
