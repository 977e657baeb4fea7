package accessor

import (
	"encoding/binary"
	"math"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// The values of an accessor's componentType.
const (
	typeInt8    schema.Int = 5120
	typeUint8   schema.Int = 5121
	typeInt16   schema.Int = 5122
	typeUint16  schema.Int = 5123
	typeInt32   schema.Int = 5124 // occurs only in Draco streams
	typeUint32  schema.Int = 5125
	typeFloat32 schema.Int = 5126
)

var (
	componentSizes = map[schema.Int]int{typeInt8: 1, typeUint8: 1, typeInt16: 2, typeUint16: 2, typeUint32: 4, typeFloat32: 4}
	// No mesh, skin or animation uses the types MAT2 and MAT3.
	componentCounts = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
)

// An Array is the elements of an accessor, all of which lie within their buffer.
type Array struct {
	// Len is the number of elements, and ComponentCount the number of components in each.
	Len, ComponentCount int

	data          []byte
	stride        int
	componentType schema.Int
	isNormalized  bool
}

func (a *Array) elementSize() int { return a.ComponentCount * componentSizes[a.componentType] }

// sliceElement returns the data from the start of element i.
func (a *Array) sliceElement(i int) []byte { return a.data[i*a.stride:] }

// Normalized returns a view of the array in which integers are scaled to the range 0 to 1.
func (a *Array) Normalized() *Array {
	view := *a
	view.isNormalized = true
	return &view
}

// ReadIndex returns the first component of element i, as an unsigned integer.
func (a *Array) ReadIndex(i int) uint32 {
	switch element := a.sliceElement(i); a.componentType {
	case typeUint8, typeInt8:
		return uint32(element[0])
	case typeUint16, typeInt16:
		return uint32(binary.LittleEndian.Uint16(element))
	default:
		return binary.LittleEndian.Uint32(element)
	}
}

// ReadElement copies as many components of element i as fit into destination.
func (a *Array) ReadElement(i int, destination []float32) {
	element, destination := a.sliceElement(i), destination[:min(len(destination), a.ComponentCount)]
	if a.componentType == typeFloat32 {
		for k := range destination {
			destination[k] = math.Float32frombits(binary.LittleEndian.Uint32(element[4*k:]))
		}
		return
	}
	for k := range destination {
		value, maxValue := a.readInteger(element, k)
		if a.isNormalized {
			value = max(value/maxValue, -1)
		}
		destination[k] = value
	}
}

// readInteger returns component k of an element, and the maximum value of its type.
func (a *Array) readInteger(element []byte, k int) (value, maxValue float32) {
	switch a.componentType {
	case typeInt8:
		return float32(int8(element[k])), math.MaxInt8
	case typeUint8:
		return float32(element[k]), math.MaxUint8
	case typeInt16:
		return float32(int16(binary.LittleEndian.Uint16(element[2*k:]))), math.MaxInt16
	case typeUint16:
		return float32(binary.LittleEndian.Uint16(element[2*k:])), math.MaxUint16
	case typeInt32:
		return float32(int32(binary.LittleEndian.Uint32(element[4*k:]))), math.MaxInt32
	}
	return float32(binary.LittleEndian.Uint32(element[4*k:])), math.MaxUint32
}

// ReadAll returns the components of all elements.
func (a *Array) ReadAll(allocator *budget.Allocator) []float32 {
	values := allocator.Make[float32](a.Len * a.ComponentCount)
	if a.componentType == typeFloat32 && a.stride == 4*a.ComponentCount { // The elements are contiguous.
		for i := range values {
			allocator.CheckContextAt(i)
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(a.data[4*i:]))
		}
		return values
	}
	for i := range a.Len {
		allocator.CheckContextAt(i)
		a.ReadElement(i, values[i*a.ComponentCount:])
	}
	return values
}
