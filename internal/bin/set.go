// Package bin finds the primitives that may touch each tile.
//
// A bin lists the primitives of one cell of the target. Each goroutine fills its own
// partition of the bins in ascending order, so the list of a tile needs no lock and no
// sort: it is a merge.
//
// The cells of level 0 are tiles, and each further level has cells four times as wide.
// A large triangle can go in a few large cells, so bins do not grow as triangles times
// tiles. There its entry is the index of its slab.
//
// Memory is bounded by a [Budget]. A partition that has exceeded it stores each further
// primitive exactly once, in an overflow list, until it is within the budget again.
package bin

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
)

// A Config describes the draw that a Set is filled for.
type Config struct {
	Scene          *geometry.Scene
	TargetSize     image.Point
	Clip           image.Rectangle // contains the clip rectangles of all objects
	SampleRadius   layout.Fixed    // as in layout.Pattern
	FirstPrimitive int             // the primitives before it are not binned
	WorkerCount    int
	Budget         Budget
	Cancellation   *parallel.Cancellation
}

// A Set holds the bins of one scene.
type Set struct {
	config     Config
	grid       grid
	partitions []*partition // one for each goroutine
}

// Totals summarizes what has been binned.
type Totals struct {
	Drawn, Invalid  int
	HasInvalidIndex bool            // some mesh has an index out of range
	Tiles           image.Rectangle // contains every tile that has an entry
	Cost            int             // an estimate of the work to draw them, in pixels
}

// Add includes work that is not in the bins: primitives that are drawn and invalid, and pixels
// that are written.
func (t *Totals) Add(drawn, invalid int, pixels image.Rectangle) {
	t.Drawn, t.Invalid = t.Drawn+drawn, t.Invalid+invalid
	if !pixels.Empty() {
		t.Tiles, t.Cost = t.Tiles.Union(convertPixelsToTiles(pixels)), min(t.Cost+pixels.Dx()*pixels.Dy()/2, maxCost)
	}
}

// maxCost is far more than the cost at which every core is worth starting.
const maxCost = 1 << 26

// Reset empties the set for another draw.
func (s *Set) Reset(config Config) {
	s.config = config
	s.grid.setSize(config.TargetSize)
	s.partitions = slices.Grow(s.partitions[:0], config.WorkerCount)[:config.WorkerCount]
	for i := range s.partitions {
		if s.partitions[i] == nil {
			s.partitions[i] = new(partition)
		}
		s.partitions[i].reset(s)
	}
}

// Totals returns the sum of the totals of all partitions.
func (s *Set) Totals() (t Totals) {
	for _, p := range s.partitions {
		t.Drawn, t.Invalid, t.HasInvalidIndex = t.Drawn+p.Drawn, t.Invalid+p.Invalid, t.HasInvalidIndex || p.HasInvalidIndex
		t.Tiles, t.Cost = t.Tiles.Union(p.refBins.tiles).Union(p.nodeBins.tiles), min(t.Cost+p.Cost, maxCost)
	}
	t.Tiles = t.Tiles.Intersect(convertPixelsToTiles(s.config.Clip))
	return t
}

// MayHaveEntries reports whether tile may have primitives or cluster nodes.
func (s *Set) MayHaveEntries(tile image.Point) bool {
	return slices.ContainsFunc(s.partitions, func(p *partition) bool {
		return p.refBins.mayHaveEntries(tile) || p.nodeBins.mayHaveEntries(tile)
	})
}

// PrefetchTile prefetches the start of the lists of tile, which other cores may have written.
func (s *Set) PrefetchTile(tile image.Point) {
	for _, p := range s.partitions {
		p.refBins.prefetchTile(tile)
	}
}

// A partition holds what one goroutine has binned.
type partition struct {
	Totals
	refBins  binTable // of layout.Ref values, in ascending order
	nodeBins binTable // of indices in nodes
	nodes    segmentedList[geometry.ClusterNode]
	storage  storage

	config       *Config
	allowedBytes int64 // its part of the budget, for the primitives so far
	sinceCheck   int   // primitives since cancellation was last checked

	_ [64]byte // keeps the next partition off these cache lines
}

func (p *partition) reset(s *Set) {
	p.Totals, p.config, p.sinceCheck = Totals{}, &s.config, 0
	p.allowedBytes = s.config.Budget.BaseBytes / int64(s.config.WorkerCount)
	p.nodes.reset()
	p.storage.reset()
	p.refBins.reset(&s.grid, &p.storage)
	p.nodeBins.reset(&s.grid, &p.storage)
}

// cancellationInterval is the number of primitives between two checks for cancellation.
const cancellationInterval = 1024

// admitPrimitives adds the budget of count more primitives. It reports false if the
// draw has been canceled.
func (p *partition) admitPrimitives(count int) bool {
	p.allowedBytes += int64(count) * p.config.Budget.BytesPerPrimitive
	if p.sinceCheck += count; p.sinceCheck < cancellationInterval {
		return true
	}
	if p.config.Cancellation.IsCanceled() {
		return false
	}
	p.sinceCheck = 0
	return true
}

// countDrawn adds count primitives, which may cover the pixels of box, to the Totals.
func (p *partition) countDrawn(count int, box image.Rectangle) {
	p.Drawn += count
	p.addCost(box.Dx()*box.Dy()/2 + smallTriangleCost)
}

func (p *partition) addCost(cost int) { p.Cost = min(p.Cost+min(cost, maxCost), maxCost) }
