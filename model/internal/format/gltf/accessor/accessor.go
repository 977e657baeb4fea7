// Package accessor reads the binary data of a glTF document: buffer views, which may be
// compressed, and the typed arrays within them.
package accessor

import (
	"cmp"
	"fmt"
	"math"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// maxCount is the maximum number of elements in an accessor. Their size fits an int.
const maxCount = min(math.MaxInt/64, math.MaxInt32)

// zeroElement is every element of an accessor that has no buffer view.
var zeroElement [16 * 4]byte

// A Store loads the data of a document when it is first requested.
type Store struct {
	document   *schema.Document
	allocator  *budget.Allocator
	loadBuffer func(*schema.Buffer) ([]byte, error)

	// The caches are parallel to the document's lists.
	buffers      []loadedBytes
	decodedViews []loadedBytes
	arrays       []*Array

	// syntheticArrays has the arrays of the synthetic accessor indices.
	syntheticArrays []*Array

	dracoPrefetcher, meshoptPrefetcher prefetcher
	// dracoPrimitives has a primitive for each view that dracoPrefetcher has queued.
	dracoPrimitives map[schema.Index]*schema.Primitive
}

// loadedBytes is a cached result. Errors are cached too, because the reader continues
// after some, and a file can refer to one invalid buffer many times.
type loadedBytes struct {
	data     []byte
	err      error
	isLoaded bool
}

func (l *loadedBytes) loadOnce(load func() ([]byte, error)) ([]byte, error) {
	if !l.isLoaded {
		l.data, l.err = load()
		l.isLoaded = true
	}
	return l.data, l.err
}

// NewStore returns a store that calls loadBuffer at most once for each buffer.
func NewStore(allocator *budget.Allocator, document *schema.Document, loadBuffer func(*schema.Buffer) ([]byte, error)) *Store {
	s := &Store{
		document: document, allocator: allocator, loadBuffer: loadBuffer,
		buffers:      allocator.Make[loadedBytes](len(document.Buffers)),
		decodedViews: allocator.Make[loadedBytes](len(document.BufferViews)),
		arrays:       allocator.Make[*Array](len(document.Accessors)),
	}
	s.dracoPrefetcher = prefetcher{allocator: allocator.NewAllocator(), newJob: s.newDracoJob}
	s.meshoptPrefetcher = prefetcher{allocator: allocator.NewAllocator(), newJob: s.newMeshoptJob}
	return s
}

// LoadView returns the bytes of a buffer view, after any decompression.
func (s *Store) LoadView(index schema.Index) (data []byte, err error) {
	view, err := s.document.BufferViews.At(index, "buffer view")
	if err != nil {
		return nil, err
	}
	// The buffer of a compressed view is a fallback, which need not have data.
	if compression := findMeshoptCompression(view); compression != nil {
		data, err = s.decodedViews[index.Int()].loadOnce(func() ([]byte, error) { return s.decodeMeshopt(index, compression) })
	} else if data, err = s.loadRange(view.Buffer, view.ByteOffset, view.ByteLength); err != nil {
		err = cmp.Or(view.Extensions.OrZero().Err, err)
	}
	if err != nil {
		return nil, fmt.Errorf("buffer view %v: %w", index, err)
	}
	return data, nil
}

func (s *Store) loadRange(index schema.Index, offset, length schema.Int) ([]byte, error) {
	buffer, err := s.document.Buffers.At(index, "buffer")
	if err != nil {
		return nil, err
	}
	data, err := s.buffers[index.Int()].loadOnce(func() ([]byte, error) { return s.loadBuffer(buffer) })
	if err != nil {
		return nil, fmt.Errorf("buffer %v: %w", index, err)
	}
	if end := offset + length; end > schema.Int(len(data)) {
		return nil, fmt.Errorf("it ends at byte %d of a buffer that has %d", end, len(data))
	}
	return data[offset:][:length], nil
}

// LoadArray returns the elements of an accessor, which must have at least minLength.
func (s *Store) LoadArray(index schema.Index, minLength int) (*Array, error) {
	if index.IsSynthetic() {
		array := s.syntheticArrays[index.Int()]
		if array.Len < minLength {
			return nil, fmt.Errorf("the Draco stream has %d vertices, but %d are required", array.Len, minLength)
		}
		return array, nil
	}
	accessor, err := s.findAccessor(index, minLength)
	if err != nil {
		return nil, err
	}
	if array := s.arrays[index.Int()]; array != nil {
		return array, nil
	}
	array, err := s.loadDense(accessor)
	if err == nil && accessor.Sparse.Value != nil {
		err = s.applySparse(array, accessor)
	}
	if err != nil {
		return nil, fmt.Errorf("accessor %v: %w", index, err)
	}
	s.allocator.Reserve(budget.SizeOf[Array](1))
	s.arrays[index.Int()] = array
	return array, nil
}

// LoadNonZero is like LoadArray for an accessor that may be mostly zero. Unless indices is
// nil, values has only the elements at those indices, and the others are zero.
func (s *Store) LoadNonZero(index schema.Index, minLength int) (indices, values *Array, err error) {
	accessor, err := s.findAccessor(index, minLength)
	if err != nil {
		return nil, nil, err
	}
	if accessor.BufferView.IsSet() {
		values, err = s.LoadArray(index, minLength)
		return nil, values, err
	}
	if accessor.Sparse.Value == nil {
		return &Array{}, &Array{}, nil
	}
	indices, values, err = s.loadSparse(accessor)
	if err != nil {
		return nil, nil, fmt.Errorf("accessor %v: %w", index, err)
	}
	return indices, values, nil
}

func (s *Store) findAccessor(index schema.Index, minLength int) (*schema.Accessor, error) {
	accessor, err := s.document.Accessors.At(index, "accessor")
	if err == nil && accessor.Count < schema.Int(minLength) {
		return nil, fmt.Errorf("accessor %v has %d elements, but %d are required", index, accessor.Count, minLength)
	}
	return accessor, err
}

// loadDense returns the elements of an accessor, ignoring its sparse member.
func (s *Store) loadDense(accessor *schema.Accessor) (*Array, error) {
	array := &Array{
		Len: int(accessor.Count), ComponentCount: componentCounts[accessor.Type.Upper()],
		componentType: accessor.ComponentType, isNormalized: accessor.Normalized,
	}
	size := schema.Int(array.elementSize())
	switch {
	case size == 0:
		return nil, fmt.Errorf("type %.20q with componentType %d is not supported", accessor.Type, accessor.ComponentType)
	case accessor.Count > maxCount:
		return nil, fmt.Errorf("count %d is too many elements: the limit is %d", accessor.Count, maxCount)
	case !accessor.BufferView.IsSet() || array.Len == 0:
		array.data = zeroElement[:]
		return array, nil
	}
	view, err := s.LoadView(accessor.BufferView)
	if err != nil {
		return nil, err
	}
	stride := max(s.document.BufferViews[accessor.BufferView.Int()].ByteStride, size)
	if end := accessor.ByteOffset + (accessor.Count-1)*stride + size; end > schema.Int(len(view)) {
		return nil, fmt.Errorf("it ends at byte %d of a buffer view that has %d", end, len(view))
	}
	array.data, array.stride = view[accessor.ByteOffset:], int(stride)
	return array, nil
}

// loadSparse returns the arrays of an accessor's sparse member. The indices are in range.
func (s *Store) loadSparse(accessor *schema.Accessor) (indices, values *Array, err error) {
	sparse := accessor.Sparse.Value
	if sparse.Count > accessor.Count {
		return nil, nil, fmt.Errorf("sparse.count %d exceeds count %d", sparse.Count, accessor.Count)
	}
	indices, err = s.loadDense(&schema.Accessor{
		BufferView: sparse.Indices.BufferView, ByteOffset: sparse.Indices.ByteOffset, Count: sparse.Count,
		ComponentType: sparse.Indices.ComponentType, Type: "SCALAR",
	})
	if err != nil {
		return nil, nil, fmt.Errorf("sparse indices: %w", err)
	}
	values, err = s.loadDense(&schema.Accessor{
		BufferView: sparse.Values.BufferView, ByteOffset: sparse.Values.ByteOffset, Count: sparse.Count,
		ComponentType: accessor.ComponentType, Type: accessor.Type, Normalized: accessor.Normalized,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("sparse values: %w", err)
	}
	s.allocator.ChargeWork(int64(indices.Len))
	for i := range indices.Len {
		s.allocator.CheckContextAt(i)
		if index := indices.ReadIndex(i); schema.Int(index) >= accessor.Count {
			return nil, nil, fmt.Errorf("sparse index %d is out of range: count is %d", index, accessor.Count)
		}
	}
	return indices, values, nil
}

// applySparse replaces array's data with a copy that has the accessor's sparse elements.
func (s *Store) applySparse(array *Array, accessor *schema.Accessor) error {
	indices, values, err := s.loadSparse(accessor)
	if err != nil {
		return err
	}
	size := array.elementSize()
	data := s.allocator.Make[byte](array.Len * size)
	for i := range array.Len {
		s.allocator.CheckContextAt(i)
		copy(data[i*size:], array.sliceElement(i)[:size])
	}
	for i := range indices.Len {
		s.allocator.CheckContextAt(i)
		copy(data[int(indices.ReadIndex(i))*size:], values.sliceElement(i)[:size])
	}
	array.data, array.stride = data, size
	return nil
}
