package draco

import "fmt"

// The encodings of attribute values.
const (
	genericEncoding   = iota // uncompressed values of any type
	integerEncoding          // predicted integers
	quantizedEncoding        // floats that are quantized to predicted integers
	normalEncoding           // unit vectors as predicted octahedral coordinates
)

// An attributeGroup is a list of attributes whose values have the same order.
type attributeGroup struct {
	// orderKey is zero in a sequential mesh, whose values are in point order.
	orderKey
	attributes []encodedAttribute
}

// An orderKey determines a valueOrder.
type orderKey struct {
	table           *cornerTable
	traversalMethod byte
}

// An encodedAttribute is an attribute during decoding.
type encodedAttribute struct {
	Attribute
	isPosition bool
	encoding   byte
	// order is nil if the values are in point order.
	order *valueOrder
	// rawValues has the values of genericEncoding.
	rawValues []byte
	// integers has the values of the other encodings.
	integers []int32
}

// integerComponentCount returns the number of integers for each value.
func (a *encodedAttribute) integerComponentCount() int {
	if a.encoding == normalEncoding {
		return 2
	}
	return a.ComponentCount
}

// decodeAttributes sets mesh.Attributes. topology is nil for a sequential mesh.
func decodeAttributes(s *stream, mesh *Mesh, topology *meshTopology) error {
	groups := s.allocateSlice[attributeGroup](int64(s.readByte()))
	if topology != nil {
		for i := range groups {
			groups[i].orderKey = readOrderKey(s, topology)
		}
	}
	var attributeCount int64
	for i := range groups {
		groups[i].attributes = readAttributeDescriptors(s)
		attributeCount += int64(len(groups[i].attributes))
	}
	mesh.Attributes = s.allocateSlice[Attribute](attributeCount)[:0]
	if s.err != nil {
		return s.err
	}

	// Attributes without seams have the same key, and share one traversal.
	orders := map[orderKey]*valueOrder{}
	var positions *encodedAttribute
	for _, group := range groups {
		order, valueCount := orders[group.orderKey], mesh.PointCount
		if topology != nil {
			if order == nil {
				var err error
				if order, err = computeValueOrder(s, group.table, group.traversalMethod, topology.pointCorners); err != nil {
					return err
				}
				orders[group.orderKey] = order
			}
			valueCount = len(order.visits)
		}
		for i := range group.attributes {
			a := &group.attributes[i]
			a.order = order
			if err := decodeValues(s, a, valueCount, positions); err != nil {
				return fmt.Errorf("attribute %d: %w", a.UniqueID, err)
			}
			if positions == nil && a.isPosition {
				positions = a
			}
		}
		// The dequantization parameters follow the values of the entire group.
		for i := range group.attributes {
			a := &group.attributes[i]
			if err := convertValues(s, a, mesh.PointCount); err != nil {
				return fmt.Errorf("attribute %d: %w", a.UniqueID, err)
			}
			mesh.Attributes = append(mesh.Attributes, a.Attribute)
		}
	}
	return nil
}

func readOrderKey(s *stream, topology *meshTopology) orderKey {
	const perVertex, perCorner = 0, 1
	tableIndex, elementType, method := int(int8(s.readByte())), s.readByte(), s.readByte()
	switch {
	case method != depthFirstTraversal && method != predictionDegreeTraversal:
		_ = s.failf("invalid attribute traversal method %d: must be 0 or 1", method)
	case tableIndex >= len(topology.seamTables), tableIndex < 0 && elementType == perCorner:
		_ = s.failf("invalid attribute connectivity index %d: must be in [0, %d)", tableIndex, len(topology.seamTables))
	case elementType == perVertex:
		return orderKey{topology.positionTable, method}
	case elementType == perCorner:
		return orderKey{topology.seamTables[tableIndex], method}
	default:
		_ = s.failf("invalid attribute element type %d: must be 0 or 1", elementType)
	}
	return orderKey{}
}

func readAttributeDescriptors(s *stream) []encodedAttribute {
	const minDescriptorSize, positionSemantic = 6, 0
	attributes := s.allocateSlice[encodedAttribute](int64(s.readCount("attribute count", len(s.unread)/minDescriptorSize)))
	for i := 0; i < len(attributes) && !s.shouldStop(); i++ {
		a := &attributes[i]
		a.isPosition = s.readByte() == positionSemantic
		a.DataType = DataType(s.readByte())
		a.ComponentCount = int(s.readByte())
		a.Normalized = s.readByte() != 0
		a.UniqueID = uint32(s.readVarint())
	}
	for i := 0; i < len(attributes) && !s.shouldStop(); i++ {
		a := &attributes[i]
		a.encoding = s.readByte()
		if !a.hasValidFormat() {
			_ = s.failf("attribute %d: invalid combination of data type %d, component count %d and encoding %d", a.UniqueID, a.DataType, a.ComponentCount, a.encoding)
		}
	}
	return attributes
}

func (a *encodedAttribute) hasValidFormat() bool {
	if a.DataType < Int8 || a.DataType > Bool || a.ComponentCount == 0 {
		return false
	}
	switch a.encoding {
	case genericEncoding:
		return true
	case integerEncoding:
		return a.DataType <= Uint32
	case quantizedEncoding:
		return a.DataType == Float32
	case normalEncoding:
		return a.DataType == Float32 && a.ComponentCount == 3
	}
	return false
}
