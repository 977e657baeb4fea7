package gltf

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/accessor"
	"github.com/raster/raster/model/internal/format/gltf/schema"
	"github.com/raster/raster/model/internal/meshops"
)

// An indexKey identifies an indexList. vertexCount is zero if there is an accessor.
type indexKey struct {
	accessor    schema.Index
	mode        schema.Int
	vertexCount int
}

// An indexList is the topology of a primitive, with strips, fans and loops expanded.
type indexList struct {
	primitive raster.Primitive
	// indices are relative to firstVertex, since many primitives may each use a small
	// range of one accessor. They are nil if each vertex is used once, in order.
	indices                []uint32
	firstVertex, endVertex int

	usedVertices, compactIndices []uint32 // the results of compactVertices, or nil
}

// readIndices returns the topology of a primitive, or nil if it has too few vertices to draw.
func (r *meshReader) readIndices(primitive *schema.Primitive, vertexCount int) (*indexList, error) {
	key := indexKey{accessor: primitive.Indices, mode: schema.ValueOr(primitive.Mode, schema.Triangles)}
	if !key.accessor.IsSet() {
		key.vertexCount = vertexCount
	}
	list := r.indexLists[key]
	if list == nil {
		var err error
		if list, err = r.expandIndices(key); list == nil {
			return nil, err
		}
		r.Scratch.Reserve(mapEntryBytes + budget.SizeOf[indexList](1))
		r.indexLists[key] = list
	}
	if list.endVertex > vertexCount {
		return nil, fmt.Errorf("vertex %d is out of range: there are %d", list.endVertex-1, vertexCount)
	}
	return list, nil
}

func (r *meshReader) expandIndices(key indexKey) (*indexList, error) {
	if key.mode > schema.TriangleFan {
		return nil, fmt.Errorf("invalid mode %d: must be at most %d", key.mode, schema.TriangleFan)
	}
	var array *accessor.Array
	length := key.vertexCount
	if key.accessor.IsSet() {
		var err error
		if array, err = r.store.LoadArray(key.accessor, 0); err != nil {
			return nil, err
		}
		length = array.Len
	}
	primitive, primitiveCount, findElement := describeMode(key.mode, length)
	if primitiveCount <= 0 {
		return nil, nil
	}
	if primitiveCount > asset.MaxElements {
		return nil, asset.ErrTooManyElements
	}
	indexCount := primitiveCount * meshops.CountCorners(primitive)
	if array == nil && findElement == nil && indexCount == length {
		return &indexList{primitive: primitive, endVertex: length}, nil
	}

	indices := r.Retained.Make[uint32](indexCount)
	minIndex, maxIndex := uint32(math.MaxUint32), uint32(0)
	for i := range indices {
		r.Budget.CheckContextAt(i)
		element := i
		if findElement != nil {
			element = findElement(i)
		}
		index := uint32(element)
		if array != nil {
			index = array.ReadIndex(element)
		}
		indices[i], minIndex, maxIndex = index, min(minIndex, index), max(maxIndex, index)
	}
	if maxIndex >= asset.MaxElements {
		return nil, fmt.Errorf("vertex %d is out of range: the limit is %d vertices", maxIndex, asset.MaxElements)
	}
	if minIndex > 0 {
		for i := range indices {
			r.Budget.CheckContextAt(i)
			indices[i] -= minIndex
		}
	}
	return &indexList{primitive: primitive, indices: indices, firstVertex: int(minIndex), endVertex: int(maxIndex) + 1}, nil
}

// describeMode returns the type and the number of the primitives that length elements
// form in a mode. findElement maps an index of the expanded list to an element. It is nil
// for the identity.
func describeMode(mode schema.Int, length int) (primitive raster.Primitive, count int, findElement func(int) int) {
	switch mode {
	case schema.Points:
		return raster.Points, length, nil
	case schema.Lines:
		return raster.Lines, length / 2, nil
	case schema.LineLoop:
		return raster.Lines, length, func(i int) int { return (i + 1) / 2 % length }
	case schema.LineStrip:
		return raster.Lines, length - 1, func(i int) int { return (i + 1) / 2 }
	case schema.TriangleStrip: // Odd triangles are reversed, so that all have one winding.
		return raster.Triangles, length - 2, func(i int) int { return i/3 + [6]int{0, 1, 2, 0, 2, 1}[i%6] }
	case schema.TriangleFan:
		return raster.Triangles, length - 2, func(i int) int { return [3]int{i/3 + 1, i/3 + 2, 0}[i%3] }
	}
	return raster.Triangles, length / 3, nil
}

// compactVertices returns the accessor's vertices that are used, in ascending order, and
// the list's indices into those.
func (l *indexList) compactVertices(allocator *budget.Allocator) (usedVertices, indices []uint32) {
	if l.usedVertices != nil {
		return l.usedVertices, l.compactIndices
	}
	// A block is the set of used vertices among 64, and the number in all earlier blocks.
	type block struct {
		usedMask uint64
		rank     int
	}
	blocks := allocator.Make[block]((l.endVertex-l.firstVertex)/64 + 1)
	defer allocator.Free(blocks)
	allocator.ChargeWork(int64(len(blocks)))
	for i, index := range l.indices {
		allocator.CheckContextAt(i)
		blocks[index/64].usedMask |= 1 << (index % 64)
	}
	usedCount := 0
	for i := range blocks {
		blocks[i].rank = usedCount
		usedCount += bits.OnesCount64(blocks[i].usedMask)
	}
	usedVertices, indices = allocator.Make[uint32](usedCount), allocator.Make[uint32](len(l.indices))
	for i, index := range l.indices {
		allocator.CheckContextAt(i)
		b := blocks[index/64]
		rank := b.rank + bits.OnesCount64(b.usedMask&(1<<(index%64)-1))
		indices[i], usedVertices[rank] = uint32(rank), uint32(l.firstVertex)+index
	}
	l.usedVertices, l.compactIndices = usedVertices, indices
	return usedVertices, indices
}
