// Package draco decodes the Draco meshes of the glTF extension
// KHR_draco_mesh_compression, and sequentially encoded point clouds. It follows
// the Draco Bitstream Specification, version 2.2.
//
// A stream has a header, optional metadata, the connectivity, and the
// attributes. Decoding takes time and memory linear in the size of the result,
// and produces the same bytes on every architecture.
package draco

import (
	"context"
	"fmt"

	"github.com/raster/raster/internal/unsupported"
)

// A Mesh is a decoded triangle mesh or point cloud.
type Mesh struct {
	// PointCount is the number of elements of each attribute. A point is what
	// glTF calls a vertex.
	PointCount int
	// Indices has three point indices for each triangle, each less than
	// PointCount. It is empty for a point cloud.
	Indices []uint32
	// Attributes is in stream order.
	Attributes []Attribute
}

// An Attribute has one element for each point of a Mesh.
type Attribute struct {
	// UniqueID is the value by which the glTF extension refers to the attribute.
	UniqueID uint32
	// DataType is the type of a component.
	DataType DataType
	// ComponentCount is the number of components of an element, at least 1.
	ComponentCount int
	// Normalized reports whether integer components represent fractions of their maximum.
	Normalized bool
	// Data holds the elements, little-endian and without padding.
	Data []byte
}

// A DataType is the type of the components of an Attribute.
type DataType uint8

// The data types have the values that identify them in a stream.
const (
	Int8 DataType = iota + 1
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
	Float32
	Float64
	Bool
)

// Size returns the size of a component in bytes. The type must be one of the constants.
func (t DataType) Size() int {
	return int([...]uint8{Int8: 1, Uint8: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4, Int64: 8, Uint64: 8, Float32: 4, Float64: 8, Bool: 1}[t])
}

// These limits keep every corner and vertex index within an int32.
const (
	maxFaceCount  = 1 << 28
	maxPointCount = 3 * maxFaceCount
)

// Decode decodes the stream at the start of data. The result does not alias data.
//
// Before each allocation whose size depends on the stream, temporary or not,
// Decode calls reserve with the size in bytes. It first rejects any count that
// data is too short to encode. However, the entropy coder stores a run of equal
// symbols in constant space, so only reserve limits the size of the result.
//
// If reserve fails or ctx is canceled, the error wraps the cause.
func Decode(ctx context.Context, data []byte, reserve func(byteCount int64) error) (*Mesh, error) {
	s := &stream{ctx: ctx, reserve: reserve, unread: data}
	mesh, err := decodeMesh(s)
	if err != nil {
		return nil, fmt.Errorf("decoding Draco stream: %w", err)
	}
	return mesh, nil
}

func decodeMesh(s *stream) (*Mesh, error) {
	const (
		pointCloud, triangleMesh            = 0, 1
		sequentialMethod, edgebreakerMethod = 0, 1
		metadataFlag                        = 0x8000
	)
	if signature := s.readBytes(5); string(signature) != "DRACO" {
		return nil, s.failf(`invalid signature %q: must be "DRACO"`, signature)
	}
	major, minor := s.readByte(), s.readByte()
	geometryType, method := s.readByte(), s.readByte()
	flags := s.readUint(2)
	// Version 2.3 changes only the k-d tree method of point clouds.
	if major != 2 || minor != 2 && (minor != 3 || geometryType != pointCloud) {
		return nil, s.failf("%w", unsupported.Errorf("unsupported bitstream version %d.%d: must be 2.2", major, minor))
	}
	if flags&metadataFlag != 0 {
		skipMetadata(s)
	}
	if s.pollContext() {
		return nil, s.err
	}

	var (
		mesh     Mesh
		topology *meshTopology
		err      error
	)
	switch {
	case geometryType == pointCloud && method == sequentialMethod:
		mesh.PointCount = s.checkCount("point count", uint64(s.readUint(4)), maxPointCount)
	case geometryType == triangleMesh && method == sequentialMethod:
		err = decodeSequentialConnectivity(s, &mesh)
	case geometryType == triangleMesh && method == edgebreakerMethod:
		topology, err = decodeEdgebreakerConnectivity(s, &mesh)
	default:
		err = s.failf("%w", unsupported.Errorf("unsupported encoding method %d for geometry type %d", method, geometryType))
	}
	if err != nil {
		return nil, err
	}
	return &mesh, decodeAttributes(s, &mesh, topology)
}
