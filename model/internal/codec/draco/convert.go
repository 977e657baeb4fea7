package draco

import (
	"encoding/binary"
	"math"
)

// convertValues reads the dequantization parameters of a, if it has any, and
// sets a.Data to the value of each point in the data type of a.
func convertValues(s *stream, a *encodedAttribute, pointCount int) error {
	var writeElements elementWriter
	switch a.encoding {
	case genericEncoding:
		writeElements = a.writeRawValues
	case integerEncoding:
		writeElements = a.writeIntegers
	case quantizedEncoding:
		writeElements = readQuantizedWriter(s, a)
	case normalEncoding:
		writeElements = readNormalWriter(s, a)
	}
	elementSize := a.ComponentCount * a.DataType.Size()
	a.Data = s.allocateSlice[byte](int64(pointCount) * int64(elementSize))
	var sequentialIndices []uint32
	if a.order == nil {
		sequentialIndices = s.allocateSlice[uint32](int64(min(pointCount, pollInterval)))
	}
	for start := 0; start < pointCount && !s.pollContext(); start += pollInterval {
		end := min(start+pollInterval, pointCount)
		if a.order != nil {
			writeElements(a.Data[start*elementSize:], a.order.pointValues[start:end])
			continue
		}
		for i := range sequentialIndices {
			sequentialIndices[i] = uint32(start + i)
		}
		writeElements(a.Data[start*elementSize:], sequentialIndices[:end-start])
	}
	return s.err
}

// An elementWriter converts the values at valueIndices, and stores them consecutively in dst.
type elementWriter func(dst []byte, valueIndices []uint32)

func (a *encodedAttribute) writeRawValues(dst []byte, valueIndices []uint32) {
	size := a.ComponentCount * a.DataType.Size()
	for i, index := range valueIndices {
		copy(dst[i*size:], a.rawValues[int(index)*size:][:size])
	}
}

func (a *encodedAttribute) writeIntegers(dst []byte, valueIndices []uint32) {
	integers, componentCount, size := a.integers, a.ComponentCount, a.DataType.Size()
	offset := 0
	for _, index := range valueIndices {
		for _, value := range integers[int(index)*componentCount:][:componentCount] {
			switch size {
			case 1:
				dst[offset] = byte(value)
			case 2:
				binary.LittleEndian.PutUint16(dst[offset:offset+2], uint16(value))
			default:
				binary.LittleEndian.PutUint32(dst[offset:offset+4], uint32(value))
			}
			offset += size
		}
	}
}

// readQuantizedWriter reads the origin and the extent of a uniform quantization grid.
func readQuantizedWriter(s *stream, a *encodedAttribute) elementWriter {
	origin := s.allocateSlice[float32](int64(a.ComponentCount))
	for i := range origin {
		origin[i] = s.readFloat()
	}
	extent := s.readFloat()
	step := extent / float32(int32(1)<<readQuantizationBits(s, 1)-1)
	return func(dst []byte, valueIndices []uint32) {
		dequantizeElements(dst, a.integers, valueIndices, origin, step)
	}
}

// dequantizeElements converts elements that have one component for each of origin.
func dequantizeElements(dst []byte, integers []int32, valueIndices []uint32, origin []float32, step float32) {
	dequantize := func(dst []byte, integer int32, offset float32) {
		// The bits of a computed NaN depend on the architecture, so one fixed NaN replaces it.
		bits := uint32(0x7fc00000)
		if value := float32(float32(integer)*step) + offset; value == value {
			bits = math.Float32bits(value)
		}
		binary.LittleEndian.PutUint32(dst, bits)
	}
	switch len(origin) {
	case 2:
		for i, index := range valueIndices {
			element, value := (*[8]byte)(dst[8*i:8*i+8]), (*[2]int32)(integers[2*int(index):2*int(index)+2])
			dequantize(element[0:], value[0], origin[0])
			dequantize(element[4:], value[1], origin[1])
		}
	case 3:
		for i, index := range valueIndices {
			element, value := (*[12]byte)(dst[12*i:12*i+12]), (*[3]int32)(integers[3*int(index):3*int(index)+3])
			dequantize(element[0:], value[0], origin[0])
			dequantize(element[4:], value[1], origin[1])
			dequantize(element[8:], value[2], origin[2])
		}
	default:
		for i, index := range valueIndices {
			for component, offset := range origin {
				dequantize(dst[4*(i*len(origin)+component):], integers[int(index)*len(origin)+component], offset)
			}
		}
	}
}

// readNormalWriter reads the precision of octahedral coordinates.
func readNormalWriter(s *stream, a *encodedAttribute) elementWriter {
	scale := 2 / float32(int32(1)<<readQuantizationBits(s, minOctahedralBits)-2)
	return func(dst []byte, valueIndices []uint32) { dequantizeNormals(dst, a.integers, valueIndices, scale) }
}

func dequantizeNormals(dst []byte, integers []int32, valueIndices []uint32, scale float32) {
	for i, index := range valueIndices {
		y := float32(float32(integers[2*int(index)])*scale) - 1
		z := float32(float32(integers[2*int(index)+1])*scale) - 1
		x := 1 - absFloat(y) - absFloat(z)
		if x < 0 {
			y, z = foldCoordinate(y, x), foldCoordinate(z, x)
		}
		squaredLength := float32(x*x) + float32(y*y) + float32(z*z)
		if squaredLength < 1e-6 {
			continue // The element remains zero.
		}
		inverseLength := 1 / float32(math.Sqrt(float64(squaredLength)))
		element := (*[12]byte)(dst[12*i:])
		binary.LittleEndian.PutUint32(element[0:], math.Float32bits(x*inverseLength))
		binary.LittleEndian.PutUint32(element[4:], math.Float32bits(y*inverseLength))
		binary.LittleEndian.PutUint32(element[8:], math.Float32bits(z*inverseLength))
	}
}

func readQuantizationBits(s *stream, minBitCount byte) byte {
	const maxBitCount = 30
	bitCount := s.readByte()
	if bitCount < minBitCount || bitCount > maxBitCount {
		_ = s.failf("invalid quantization bit count %d: must be in [%d, %d]", bitCount, minBitCount, maxBitCount)
	}
	return bitCount
}

// foldCoordinate maps a coordinate of an outer triangle to the hemisphere x < 0.
func foldCoordinate(coordinate, x float32) float32 {
	if coordinate < 0 {
		return coordinate - x
	}
	return coordinate + x
}

func absFloat(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
