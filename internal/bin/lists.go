package bin

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/kernel"
)

// A list is a linked list of pages. A page starts with the address of the next page and
// the address of its own end, followed by entries. The zero list is empty.
type list struct {
	firstPage, lastPage uint32
	tail, end           uint32                // the address of the next entry, and the end of lastPage
	segment             *[segmentWords]uint32 // contains lastPage
}

func (l *list) isEmpty() bool { return l.firstPage == 0 }

// Each page of a list is twice as long as the previous one, up to a limit, because
// following a link is a cache miss. All lengths are even, so the two words of an
// overflow entry are in one page.
const (
	pageHeaderWords = 2
	minPageWords    = 32
	maxPageWords    = 512
)

// computeNextPageLength returns the length of the page that follows a page of length words.
func computeNextPageLength(length uint32) uint32 {
	return min(max(2*length, minPageWords), maxPageWords)
}

// A binTable has a list for each index of a grid.
type binTable struct {
	tiles       image.Rectangle // contains every tile that has an entry
	grid        *grid
	storage     *storage
	lists       []list
	usedLists   []int32 // the indices of the lists that are not empty
	usedLevels  int
	hasOverflow bool
}

func (t *binTable) reset(g *grid, s *storage) {
	for _, index := range t.usedLists {
		t.lists[index] = list{}
	}
	if g.listCount > cap(t.lists) {
		t.lists, t.usedLists = make([]list, g.listCount), slices.Grow(t.usedLists[:0], g.listCount)
	}
	t.grid, t.storage, t.lists, t.usedLists = g, s, t.lists[:g.listCount], t.usedLists[:0]
	t.usedLevels, t.hasOverflow, t.tiles = 1, false, image.Rectangle{}
}

func (t *binTable) mayHaveEntries(tile image.Point) bool {
	return t.usedLevels > 1 || t.hasOverflow || !t.lists[t.grid.computeCellIndex(0, tile.X, tile.Y)].isEmpty()
}

// prefetchTile prefetches the first page of the list of tile.
func (t *binTable) prefetchTile(tile image.Point) {
	if l := &t.lists[t.grid.computeCellIndex(0, tile.X, tile.Y)]; !l.isEmpty() {
		kernel.PrefetchSlice(t.storage.sliceWords(l.firstPage)[:minPageWords])
	}
}

// addWord appends word to the list with an index.
func (t *binTable) addWord(index int, word uint32) {
	l := &t.lists[index]
	if l.tail == l.end {
		t.addPage(index)
	}
	l.segment[l.tail%segmentWords] = word
	l.tail++
}

// addUniqueWord is addWord, unless the list already ends with word.
func (t *binTable) addUniqueWord(index int, word uint32) {
	if l := &t.lists[index]; l.isEmpty() || l.segment[(l.tail-1)%segmentWords] != word {
		t.addWord(index, word)
	}
}

func (t *binTable) addPage(index int) {
	l := &t.lists[index]
	length := computeNextPageLength(l.end - l.lastPage)
	page := t.storage.allocatePage(length)
	if l.isEmpty() {
		l.firstPage, t.usedLists = page, append(t.usedLists, int32(index))
		if index < t.grid.cellCount {
			t.tiles = t.tiles.Union(t.grid.computeCellTiles(index))
		}
	} else {
		l.segment[l.lastPage%segmentWords] = page
	}
	l.segment = t.storage.segments[page/segmentWords]
	l.segment[(page+1)%segmentWords] = page + length
	l.lastPage, l.tail, l.end = page, page+pageHeaderWords, page+length
}
