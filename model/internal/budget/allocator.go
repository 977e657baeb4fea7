package budget

import (
	"io"
	"unsafe"
)

// An Allocator reserves memory from a Budget for values that have the same lifetime.
// Its methods abort the load if the memory is not available.
type Allocator struct {
	*Budget
	bytes int64
}

// NewAllocator returns an allocator that has reserved nothing.
func (b *Budget) NewAllocator() *Allocator { return &Allocator{Budget: b} }

// Bytes returns the number of bytes that a has reserved.
func (a *Allocator) Bytes() int64 { return a.bytes }

// Reserve counts bytes that are about to be allocated.
func (a *Allocator) Reserve(bytes int64) {
	a.reserve(bytes)
	a.bytes += bytes
}

// Release returns bytes that are no longer referenced to the budget.
func (a *Allocator) Release(bytes int64) {
	a.release(bytes)
	a.bytes -= bytes
}

// ReleaseAll returns all of a's bytes to the budget.
func (a *Allocator) ReleaseAll() { a.Release(a.bytes) }

// Transfer moves a reservation to another allocator of the same budget.
func (a *Allocator) Transfer(bytes int64, destination *Allocator) {
	a.bytes -= bytes
	destination.bytes += bytes
}

// SizeOf returns the size in bytes of count values of type T.
func SizeOf[T any](count int) int64 {
	var value T
	return int64(count) * int64(unsafe.Sizeof(value))
}

// Make allocates a slice of length elements.
func (a *Allocator) Make[T any](length int) []T {
	a.Reserve(SizeOf[T](length))
	return make([]T, length)
}

// Free releases a slice that a allocated.
func (a *Allocator) Free[T any](s []T) { a.Release(SizeOf[T](cap(s))) }

// Resize copies a slice that a allocated to an array of the given capacity.
func (a *Allocator) Resize[T any](s []T, capacity int) []T {
	resized := a.Make[T](capacity)[:len(s)]
	copy(resized, s)
	a.Free(s)
	return resized
}

// Grow returns a slice that a allocated, with at least the given capacity.
func (a *Allocator) Grow[T any](s []T, capacity int) []T {
	if capacity <= cap(s) {
		return s
	}
	return a.Resize(s, max(capacity, 2*cap(s)))
}

// Append appends a value to a slice that a allocated.
func (a *Allocator) Append[T any](s []T, value T) []T {
	if len(s) == cap(s) {
		s = a.Grow(s, len(s)+1)
	}
	return append(s, value)
}

// ReadAppend appends to data, which a allocated, until r ends or data has maxLength
// bytes. sizeHint is the size of the whole input, or 0 if that is unknown.
func (a *Allocator) ReadAppend(r io.Reader, data []byte, maxLength int, sizeHint int64) ([]byte, error) {
	const minCapacity = 4096
	for len(data) < maxLength {
		if length := int64(len(data)); len(data) == cap(data) {
			// The buffer grows no faster than the default limit does.
			capacity := min(max(8*length, minCapacity), int64(maxLength))
			if sizeHint >= length && sizeHint > 0 {
				capacity = min(capacity, sizeHint+1) // The extra byte lets Read report EOF.
			} else {
				capacity = min(capacity, max(2*length, minCapacity))
			}
			data = a.Resize(data, int(capacity))
		}
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		if err == io.EOF {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}
