package accessor

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/codec/draco"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// dracoEntryBytes is reserved for each decoded array: for the Array, and for its cache entries.
const dracoEntryBytes = 256

var dracoComponentTypes = map[draco.DataType]schema.Int{
	draco.Int8: typeInt8, draco.Uint8: typeUint8, draco.Int16: typeInt16, draco.Uint16: typeUint16,
	draco.Int32: typeInt32, draco.Uint32: typeUint32, draco.Float32: typeFloat32,
}

// A DracoMesh is a decoded Draco stream. LoadArray accepts the synthetic accessor indices
// of its arrays. The file's own indices do not identify them, because primitives with
// different streams may share an accessor that has no buffer view.
type DracoMesh struct {
	// Indices has three elements for each triangle.
	Indices schema.Index
	// HasFaces is false for a point cloud.
	HasFaces bool

	store      *Store
	pointCount int
	attributes []draco.Attribute
	arrays     map[dracoArrayKey]schema.Index
}

// A dracoArrayKey is the unique ID of an attribute, and the accessor that describes it.
type dracoArrayKey struct{ uniqueID, accessor schema.Index }

// DecodeDraco decodes the stream in a buffer view.
func (s *Store) DecodeDraco(view schema.Index) (*DracoMesh, error) {
	data, err := s.LoadView(view)
	if err != nil {
		return nil, err
	}
	allocator := s.allocator.NewAllocator()
	defer allocator.ReleaseAll()
	reserve := func(byteCount int64) error {
		if err := allocator.Check(byteCount); err != nil {
			return err
		}
		allocator.Reserve(byteCount)
		return nil
	}
	prefetched, ok := s.dracoPrefetcher.consumeResult(view)
	decoded := prefetched.mesh
	if !ok || reserve(prefetched.allocatedBytes) != nil {
		decoded, err = draco.Decode(allocator.Context(), data, reserve)
	}
	if err != nil {
		return nil, fmt.Errorf("buffer view %v: %w", view, err)
	}
	// Many buffer views can cover one stream, and the temporary memory is released each time.
	const bytesPerWorkStep = 32
	allocator.ChargeWork((int64(len(data)) + allocator.Bytes()) / bytesPerWorkStep)

	allocator.Transfer(countAttributeBytes(decoded), s.allocator)
	allocator.Release(allocator.Bytes() - budget.SizeOf[uint32](len(decoded.Indices)))

	indices := &Array{Len: len(decoded.Indices), ComponentCount: 1, stride: 4, componentType: typeUint32}
	indices.data = s.allocator.Make[byte](4 * indices.Len)
	for i, index := range decoded.Indices {
		s.allocator.CheckContextAt(i)
		binary.LittleEndian.PutUint32(indices.data[4*i:], index)
	}
	return &DracoMesh{
		Indices: s.addSyntheticArray(indices), HasFaces: indices.Len > 0,
		store: s, pointCount: decoded.PointCount, attributes: decoded.Attributes, arrays: map[dracoArrayKey]schema.Index{},
	}, nil
}

func countAttributeBytes(mesh *draco.Mesh) int64 {
	byteCount := budget.SizeOf[draco.Attribute](len(mesh.Attributes))
	for _, attribute := range mesh.Attributes {
		byteCount += int64(len(attribute.Data))
	}
	return byteCount
}

// queueDracoViews queues the streams of the primitives that have no uncompressed positions.
func (s *Store) queueDracoViews() {
	s.dracoPrimitives = map[schema.Index]*schema.Primitive{}
	for _, mesh := range s.document.Meshes {
		for i := range mesh.Primitives {
			primitive := &mesh.Primitives[i]
			compression := primitive.Extensions.OrZero().Value.Draco.Value
			if compression == nil || s.dracoPrimitives[compression.BufferView] != nil || !compression.BufferView.IsBelow(len(s.document.BufferViews)) {
				continue
			}
			positions, err := s.findAccessor(primitive.Attributes.Find("POSITION"), 0)
			if err == nil && !positions.BufferView.IsSet() && s.dracoPrefetcher.enqueueView(compression.BufferView) {
				s.dracoPrimitives[compression.BufferView] = primitive
			}
		}
	}
}

// newDracoJob returns a job that fails if it needs more memory than the accessors' counts suggest.
func (s *Store) newDracoJob(view schema.Index) (decodeJob, bool) {
	const fixedBytes, bytesPerIndex, bytesPerElement = 256 << 10, 48, 96
	primitive, definition := s.dracoPrimitives[view], &s.document.BufferViews[view.Int()]
	if primitive == nil || findMeshoptCompression(definition) != nil {
		return decodeJob{}, false
	}
	countElements := func(index schema.Index) int64 {
		if !index.IsBelow(len(s.document.Accessors)) {
			return 0
		}
		return int64(min(s.document.Accessors[index.Int()].Count, maxCount))
	}
	elementCount := int64(min(len(primitive.Attributes), math.MaxUint8)) * countElements(primitive.Attributes.Find("POSITION"))
	maxBytes := fixedBytes + bytesPerIndex*countElements(primitive.Indices) + bytesPerElement*elementCount
	data := s.findLoadedRange(definition.Buffer, definition.ByteOffset, definition.ByteLength)
	return decodeJob{view, maxBytes, func(ctx context.Context) (result decodedView, err error) {
		result.mesh, err = draco.Decode(ctx, data, func(byteCount int64) error {
			if result.allocatedBytes += byteCount; result.allocatedBytes > maxBytes {
				return budget.ErrExceeded
			}
			return nil
		})
		if err == nil {
			result.retainedBytes = countAttributeBytes(result.mesh) + budget.SizeOf[uint32](len(result.mesh.Indices))
		}
		return result, err
	}}, data != nil
}

func (s *Store) addSyntheticArray(array *Array) schema.Index {
	s.allocator.Reserve(dracoEntryBytes)
	s.syntheticArrays = s.allocator.Append(s.syntheticArrays, array)
	return schema.NewSyntheticIndex(len(s.syntheticArrays) - 1)
}

// BindAttribute returns a synthetic accessor index for the attribute with uniqueID, which
// the file's accessor at index describes. The stream determines the number of elements,
// because some exporters write the count from before compression.
func (m *DracoMesh) BindAttribute(uniqueID, index schema.Index) (schema.Index, error) {
	key := dracoArrayKey{uniqueID, index}
	if cached, ok := m.arrays[key]; ok {
		return cached, nil
	}
	accessor, err := m.store.findAccessor(index, 0)
	if err != nil {
		return schema.Index{}, err
	}
	m.store.allocator.ChargeWork(int64(len(m.attributes)))
	i := slices.IndexFunc(m.attributes, func(a draco.Attribute) bool { return schema.NewIndex(int(a.UniqueID)) == uniqueID })
	if i < 0 {
		return schema.Index{}, fmt.Errorf("the Draco stream has no attribute with unique ID %v", uniqueID)
	}
	array, err := m.newArray(&m.attributes[i], accessor)
	if err != nil {
		return schema.Index{}, fmt.Errorf("accessor %v: %w", index, err)
	}
	m.arrays[key] = m.store.addSyntheticArray(array)
	return m.arrays[key], nil
}

func (m *DracoMesh) newArray(attribute *draco.Attribute, accessor *schema.Accessor) (*Array, error) {
	array := &Array{
		Len: m.pointCount, ComponentCount: attribute.ComponentCount,
		data: attribute.Data, stride: attribute.ComponentCount * attribute.DataType.Size(),
		componentType: dracoComponentTypes[attribute.DataType], isNormalized: accessor.Normalized,
	}
	switch {
	case array.componentType == 0:
		return nil, fmt.Errorf("unsupported Draco data type %d: must be float32 or an integer of at most 32 bits", attribute.DataType)
	case accessor.Sparse.Value != nil:
		if array.componentType != accessor.ComponentType || array.ComponentCount != componentCounts[accessor.Type.Upper()] || schema.Int(array.Len) != accessor.Count {
			return nil, fmt.Errorf("invalid sparse accessor of count %d, type %.20q and componentType %d: its Draco attribute has %d elements of %d components of type %d",
				accessor.Count, accessor.Type, accessor.ComponentType, array.Len, array.ComponentCount, array.componentType)
		}
		return array, m.store.applySparse(array, accessor)
	case array.componentType == accessor.ComponentType, array.componentType == typeFloat32:
	case accessor.ComponentType == typeFloat32:
		array.isNormalized = attribute.Normalized
	case accessor.Normalized:
		// The integers are stored in another type, but the accessor's type determines their scale.
		_, maxValue := (&Array{componentType: accessor.ComponentType}).readInteger(zeroElement[:], 0)
		return m.normalizeIntegers(array, maxValue), nil
	}
	return array, nil
}

// normalizeIntegers returns the elements of an integer array, divided by maxValue, as floats.
func (m *DracoMesh) normalizeIntegers(integers *Array, maxValue float32) *Array {
	floats := &Array{Len: integers.Len, ComponentCount: integers.ComponentCount, stride: 4 * integers.ComponentCount, componentType: typeFloat32}
	m.store.allocator.Reserve(int64(floats.Len) * int64(floats.stride)) // The product may overflow an int.
	floats.data = make([]byte, floats.Len*floats.stride)
	for i := range floats.Len * floats.ComponentCount {
		m.store.allocator.CheckContextAt(i)
		value, _ := integers.readInteger(integers.data, i)
		binary.LittleEndian.PutUint32(floats.data[4*i:], math.Float32bits(max(value/maxValue, -1)))
	}
	return floats
}
