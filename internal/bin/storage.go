package bin

// Entries are stored in fixed-size segments, so growth copies nothing and leaves no
// garbage.

const (
	segmentWords  = 1 << 15
	segmentLength = 1 << 10
)

// storage holds the pages and the slabs of one partition.
type storage struct {
	segments  []*[segmentWords]uint32
	wordCount uint32 // the address of the next page
	slabs     segmentedList[slab]
}

func (s *storage) reset() {
	s.wordCount = 1 // Address 0 means no page.
	s.slabs.reset()
}

// sliceWords returns the words from address to the end of its segment.
func (s *storage) sliceWords(address uint32) []uint32 {
	return s.segments[address/segmentWords][address%segmentWords:]
}

// allocatePage returns the address of length zeroed words within one segment.
func (s *storage) allocatePage(length uint32) (address uint32) {
	address = s.wordCount
	if address%segmentWords+length > segmentWords {
		address += segmentWords - address%segmentWords
	}
	if int(address/segmentWords) == len(s.segments) {
		s.segments = append(s.segments, new([segmentWords]uint32))
	}
	s.wordCount = address + length
	// Clearing acquires all cache lines at once from the core that read them last.
	clear(s.sliceWords(address)[:length])
	return address
}

// A segmentedList is an append-only list.
type segmentedList[T any] struct {
	segments []*[segmentLength]T
	count    uint32
}

func (l *segmentedList[T]) reset() { l.count = 0 }

func (l *segmentedList[T]) at(index uint32) *T {
	return &l.segments[index/segmentLength][index%segmentLength]
}

// add appends value and returns its index.
func (l *segmentedList[T]) add(value T) (index uint32) {
	index = l.count
	if int(index/segmentLength) == len(l.segments) {
		l.segments = append(l.segments, new([segmentLength]T))
	}
	*l.at(index) = value
	l.count++
	return index
}
