package bin

import (
	"image"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// A listReader reads the entries of one list for one tile, a page at a time.
type listReader struct {
	partition      *partition
	nextPage, tail uint32       // the address of the next page to read, or zero, and list.tail
	pending        []uint32     // entries that have been read from a page and not consumed
	filter         *entryFilter // nil for a list of level 0
}

// readBelow consumes the pending entries that are less than limit, and returns them.
// They are valid until refill.
func (r *listReader) readBelow(limit uint32) (entries []uint32) {
	count := len(r.pending)
	if r.pending[count-1] >= limit {
		for count = 0; r.pending[count] < limit; {
			count++
		}
	}
	entries, r.pending = r.pending[:count], r.pending[count:]
	return entries
}

// refillPending replaces pending with the next entries, and reports whether there are any.
func (r *listReader) refillPending() bool {
	for r.nextPage != 0 {
		storage := &r.partition.storage
		address, end := r.nextPage, r.tail
		page := storage.sliceWords(address)
		if r.nextPage = page[0]; r.nextPage != 0 {
			end = page[1]
			if end-address == maxPageWords && r.partition.config.Cancellation.IsCanceled() {
				return false
			}
			kernel.PrefetchSlice(storage.sliceWords(page[0])[:computeNextPageLength(end-address)])
		}
		if r.pending = page[pageHeaderWords : end-address]; r.filter != nil {
			r.pending = r.filter.filterPage(r.pending, &storage.slabs)
		}
		if len(r.pending) > 0 {
			return true
		}
	}
	return false
}

// An entryFilter selects the entries for one tile from a list that many tiles share.
type entryFilter struct {
	tile       image.Point // for an overflow list, as from computeOverflowOffset
	isOverflow bool
	buffer     [maxPageWords]uint32
}

// filterPage returns the entries of a page that may touch the tile.
func (f *entryFilter) filterPage(words []uint32, slabs *segmentedList[slab]) []uint32 {
	count, tile := uint(0), f.tile
	if f.isOverflow {
		// Each entry is stored, and counted only if it passes, which needs no branch.
		for ; len(words) >= 2; words = words[2:] {
			f.buffer[count%maxPageWords] = words[0]
			count += uint(layout.MakeFlag(packedBounds(words[1]).contains(tile)))
		}
		return f.buffer[:count]
	}
	x, y, list := float32(tile.X), float32(tile.Y), *slabs
	for _, index := range words {
		if s := list.at(index); s.overlapsTile(x, y) {
			f.buffer[count%maxPageWords] = s.entry
			count++
		}
	}
	return f.buffer[:count]
}
