package draco

import "github.com/raster/raster/internal/unsupported"

// The prediction methods. Each value is stored as a correction to a prediction
// from the values before it.
const (
	noPrediction                            = -2
	differencePrediction                    = 0
	parallelogramPrediction                 = 1
	multiParallelogramPrediction            = 2
	constrainedMultiParallelogramPrediction = 4
	texCoordPrediction                      = 5
	geometricNormalPrediction               = 6
)

// The transforms, which combine a prediction and a correction.
const (
	wrapTransformType                = 1
	octahedralTransformType          = 2
	canonicalOctahedralTransformType = 3
)

// decodeValues sets a.rawValues or a.integers. positions is the position
// attribute, or nil if it has not been decoded.
func decodeValues(s *stream, a *encodedAttribute, valueCount int, positions *encodedAttribute) error {
	if s.shouldStop() {
		return s.err
	}
	if a.encoding == genericEncoding {
		a.rawValues = s.readBytes(uint64(valueCount) * uint64(a.ComponentCount*a.DataType.Size()))
		return s.err
	}
	method := int8(s.readByte())
	var transformType byte
	if method != noPrediction {
		transformType = s.readByte()
	}
	var err error
	if a.integers, err = decodeCorrections(s, valueCount, a.integerComponentCount()); err != nil {
		return err
	}

	isNormal := a.encoding == normalEncoding
	isOctahedral := transformType == octahedralTransformType || transformType == canonicalOctahedralTransformType
	usesPositions := method == texCoordPrediction || method == geometricNormalPrediction
	switch {
	case method == noPrediction:
		for i := 0; i < len(a.integers) && !s.shouldStop(); i++ {
			a.integers[i] = decodeZigzag(a.integers[i])
		}
		return s.err
	case isNormal && !isOctahedral, !isNormal && transformType != wrapTransformType:
		return s.failf("invalid prediction transform %d for encoding %d", transformType, a.encoding)
	case method != differencePrediction && a.order == nil:
		return s.failf("invalid prediction method %d: requires Edgebreaker connectivity", method)
	case usesPositions && (positions == nil || positions.encoding == genericEncoding || positions.integerComponentCount() != 3):
		return s.failf("invalid prediction method %d: requires preceding integer positions with 3 components", method)

	case isNormal && method == differencePrediction:
		return predictNormalDifferences(s, a.integers, readOctahedralTransform(s, transformType))
	case isNormal && method == geometricNormalPrediction:
		return predictGeometricNormals(s, a, positions, readOctahedralTransform(s, transformType))
	case isNormal:
	case method == differencePrediction:
		return predictDifferences(s, a)
	case method == parallelogramPrediction:
		return predictParallelograms(s, a)
	case method == multiParallelogramPrediction:
		return predictMultiParallelograms(s, a)
	case method == constrainedMultiParallelogramPrediction:
		return predictConstrainedParallelograms(s, a)
	case method == texCoordPrediction && a.ComponentCount == 2:
		return predictTexCoords(s, a, positions)
	}
	return s.failf("%w", unsupported.Errorf("unsupported prediction method %d for encoding %d with %d components", method, a.encoding, a.ComponentCount))
}

// decodeCorrections decodes the corrections, which are entropy coded or have a fixed size.
func decodeCorrections(s *stream, valueCount, componentCount int) ([]int32, error) {
	if isCompressed := s.readByte() != 0; isCompressed {
		return decodeSymbols(s, valueCount, componentCount)
	}
	size := int(s.readByte())
	if size < 1 || size > 4 {
		return nil, s.failf("invalid integer size %d: must be in [1, 4]", size)
	}
	count := int64(valueCount) * int64(componentCount)
	data := s.readBytes(uint64(count) * uint64(size))
	corrections := s.allocateSlice[int32](count)
	for i := 0; i < len(corrections) && !s.shouldStop(); i++ {
		corrections[i] = int32(loadUint(data[i*size:][:size]))
	}
	return corrections, s.err
}

// getPosition returns the integer position at c. The attribute must have 3 components.
func (a *encodedAttribute) getPosition(c corner) vector3 {
	p := a.integers[3*int(a.order.getValueIndex(c)):][:3]
	return vector3{int64(p[0]), int64(p[1]), int64(p[2])}
}
