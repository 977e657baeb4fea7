package bin

import (
	"image"
	"math"
	"unsafe"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A Merger reads a Set, for one goroutine. After cancellation its results are incomplete.
type Merger struct {
	readers     []listReader
	filters     []*entryFilter
	filterCount int // those in use
	refs        []uint32
	nodes       []geometry.ClusterNode
}

// MergeRefs returns the primitives that may touch tile, in ascending order. It reports
// false if there are more than maxCount. The result is valid until the next call.
func (m *Merger) MergeRefs(set *Set, tile image.Point, maxCount int) (_ []layout.Ref, ok bool) {
	m.refs = m.refs[:0]
	for readers := m.openRefLists(set, tile); len(readers) > 0; {
		best, smallest, limit := 0, uint32(math.MaxUint32), uint32(math.MaxUint32)
		for i := range readers {
			if ref := readers[i].pending[0]; ref < smallest {
				best, smallest, limit = i, ref, smallest
			} else {
				limit = min(limit, ref)
			}
		}
		r := &readers[best]
		run := r.readBelow(limit)
		if count := len(m.refs) + len(run); count > maxCount {
			return nil, false
		} else if count > cap(m.refs) {
			m.ReserveRefs(min(max(2*count, maxPageWords), maxCount))
		}
		m.refs = append(m.refs, run...)
		if len(r.pending) == 0 && !r.refillPending() {
			*r = readers[len(readers)-1]
			readers = readers[:len(readers)-1]
		}
	}
	return unsafe.Slice((*layout.Ref)(unsafe.SliceData(m.refs)), len(m.refs)), true
}

// ReserveRefs makes room for count results of MergeRefs.
func (m *Merger) ReserveRefs(count int) {
	if count > cap(m.refs) {
		m.refs = append(make([]uint32, 0, count), m.refs...)
	}
}

// CountRefs returns the number of primitives that may touch tile.
func (m *Merger) CountRefs(set *Set, tile image.Point) (count int) {
	readers := m.openRefLists(set, tile)
	for i := range readers {
		for hasEntries := true; hasEntries; hasEntries = readers[i].refillPending() {
			count += len(readers[i].pending)
		}
	}
	return count
}

// CollectNodes returns the cluster nodes that may touch tile, in no particular order.
// They are valid until the next call, and the caller may modify them.
func (m *Merger) CollectNodes(set *Set, tile image.Point) []geometry.ClusterNode {
	m.nodes = m.nodes[:0]
	for _, p := range set.partitions {
		if p.nodes.count == 0 {
			continue
		}
		m.readers, m.filterCount = m.readers[:0], 0
		m.openLists(p, &p.nodeBins, tile)
		for i := range m.readers {
			for hasEntries := true; hasEntries; hasEntries = m.readers[i].refillPending() {
				for _, index := range m.readers[i].pending {
					m.nodes = append(m.nodes, *p.nodes.at(index))
				}
			}
		}
	}
	return m.nodes
}

// End drops all references to the Set.
func (m *Merger) End() { clear(m.readers[:cap(m.readers)]) }

func (m *Merger) openRefLists(set *Set, tile image.Point) []listReader {
	m.readers, m.filterCount = m.readers[:0], 0
	for _, p := range set.partitions {
		m.openLists(p, &p.refBins, tile)
	}
	return m.readers
}

// openLists adds a reader for each list of t that has entries for tile.
func (m *Merger) openLists(p *partition, t *binTable, tile image.Point) {
	for level := range t.usedLevels {
		if l := &t.lists[t.grid.computeCellIndex(level, tile.X>>(2*level), tile.Y>>(2*level))]; !l.isEmpty() {
			var filter *entryFilter
			if level > 0 {
				filter = m.acquireFilter(tile, false)
			}
			m.openList(p, l, filter)
		}
	}
	for level := 1; level < levelCount && t.hasOverflow; level++ {
		x, y := tile.X>>(2*level), tile.Y>>(2*level)
		for _, cell := range [...]image.Point{{x, y}, {x - 1, y}, {x, y - 1}, {x - 1, y - 1}} {
			if cell.X < 0 || cell.Y < 0 {
				continue
			}
			if l := &t.lists[t.grid.computeOverflowIndex(level, cell.X, cell.Y)]; !l.isEmpty() {
				m.openList(p, l, m.acquireFilter(computeOverflowOffset(tile, cell, level), true))
			}
		}
	}
}

func (m *Merger) openList(p *partition, l *list, filter *entryFilter) {
	m.readers = append(m.readers, listReader{partition: p, nextPage: l.firstPage, tail: l.tail, filter: filter})
	if last := len(m.readers) - 1; !m.readers[last].refillPending() {
		m.readers = m.readers[:last]
	}
}

func (m *Merger) acquireFilter(tile image.Point, isOverflow bool) *entryFilter {
	if m.filterCount == len(m.filters) {
		m.filters = append(m.filters, new(entryFilter))
	}
	f := m.filters[m.filterCount]
	m.filterCount++
	f.tile, f.isOverflow = tile, isOverflow
	return f
}
