package budget

// BlockLength is the number of elements in each block of a List.
const BlockLength = 1 << 13

// A List is a sequence that grows one block at a time. Unlike a slice, it leaves no
// outgrown arrays as garbage, which would be most of the memory of a large model. The
// zero value is empty. All calls on one List must pass the same Allocator.
type List[T any] struct {
	blocks    [][]T
	lastBlock []T
	length    int
	capacity  int // of all blocks
}

// Len returns the number of elements.
func (l *List[T]) Len() int { return l.length }

// Append appends a value.
func (l *List[T]) Append(allocator *Allocator, value T) { *l.AppendZero(allocator) = value }

// AppendZero appends a zero element and returns its address.
func (l *List[T]) AppendZero(allocator *Allocator) *T {
	if l.length == l.capacity {
		l.grow(allocator)
	}
	l.length++
	return &l.lastBlock[uint(l.length-1)%BlockLength]
}

// AppendSlice appends values.
func (l *List[T]) AppendSlice(allocator *Allocator, values []T) {
	for len(values) > 0 {
		if l.length == l.capacity {
			l.grow(allocator)
		}
		count := copy(l.lastBlock[uint(l.length)%BlockLength:], values)
		l.length, values = l.length+count, values[count:]
	}
}

// Span returns the elements from start up to end, or up to the end of the block if that is earlier.
func (l *List[T]) Span(start, end int) []T {
	span := l.blocks[uint(start)/BlockLength][uint(start)%BlockLength:]
	return span[:min(len(span), end-start)]
}

// grow adds a block, or enlarges the first one, which starts small.
func (l *List[T]) grow(allocator *Allocator) {
	if l.length < BlockLength {
		l.capacity = max(2*l.length, 4)
		l.lastBlock = allocator.Resize(l.lastBlock, l.capacity)[:l.capacity]
		l.blocks = append(l.blocks[:0], l.lastBlock)
		return
	}
	l.lastBlock = allocator.Make[T](BlockLength)
	l.capacity += BlockLength
	l.blocks = append(l.blocks, l.lastBlock)
}

// Free empties the list and releases its memory.
func (l *List[T]) Free(allocator *Allocator) {
	allocator.Release(SizeOf[T](l.capacity))
	*l = List[T]{}
}

// At returns the address of an element.
func (l *List[T]) At(index int) *T {
	return &l.blocks[uint(index)/BlockLength][uint(index)%BlockLength]
}

// Lookup returns an element, or the zero value if index is out of range.
func (l *List[T]) Lookup(index uint32) (value T) {
	if index < uint32(l.length) {
		return *l.At(int(index))
	}
	return value
}

// All yields the elements in order.
func (l *List[T]) All(yield func(T) bool) {
	for i := range l.length {
		if !yield(*l.At(i)) {
			return
		}
	}
}
