// Package meshopt decodes the buffer views of the glTF extensions
// EXT_meshopt_compression and KHR_meshopt_compression. It follows appendices A
// (bitstream) and B (filters) of the KHR specification, a superset of the EXT one.
//
// Decoding takes time linear in the decoded size, and produces the same bytes
// on every architecture.
package meshopt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Stream is one compressed buffer view, as the extension's JSON describes it.
type Stream struct {
	// Mode is "ATTRIBUTES", "TRIANGLES" or "INDICES".
	Mode string
	// Filter is "NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL" or "COLOR".
	// The empty string means "NONE".
	Filter string
	// Count is the number of elements: vertices or indices.
	Count int
	// ByteStride is the size of a decoded element in bytes.
	ByteStride int
	// Data is exactly the compressed byte range, because the decoder locates
	// the tail block relative to its end.
	Data []byte
}

// A mode is one of the bitstream formats.
type mode struct {
	// headerBytes lists the valid values of Data[0].
	headerBytes []byte
	// validateLayout checks Count, ByteStride and Filter.
	validateLayout func(Stream) error
	// minEncodedSize returns a lower bound of len(Data), given a valid layout
	// and header byte.
	minEncodedSize func(Stream) uint64
	// decode fills dst from a stream that DecodedSize has accepted.
	decode func(ctx context.Context, s Stream, dst []byte) error
}

var modes = map[string]mode{
	"ATTRIBUTES": {[]byte{attributesHeaderV0, attributesHeaderV1}, validateAttributesLayout, computeMinAttributesSize, decodeAttributes},
	"TRIANGLES":  {[]byte{trianglesHeader}, validateTrianglesLayout, computeMinTrianglesSize, decodeTriangles},
	"INDICES":    {[]byte{indicesHeader}, validateIndicesLayout, computeMinIndicesSize, decodeIndices},
}

var errTruncated = errors.New("truncated or corrupt data: the encoded elements extend into the tail block")

// DecodedSize returns Count * ByteStride. It first validates the fields of s
// and the header byte, and rejects a Count that Data is too short to encode, so
// the result is at most 1024 * len(s.Data). It takes constant time.
func (s Stream) DecodedSize() (int, error) {
	m, ok := modes[s.Mode]
	if !ok {
		return 0, fmt.Errorf("invalid meshopt mode %q: must be ATTRIBUTES, TRIANGLES or INDICES", s.Mode)
	}
	if err := s.validateParameters(m); err != nil {
		return 0, s.wrapError(err)
	}
	return s.Count * s.ByteStride, nil
}

// Decode decompresses and filters s into dst, whose length must equal
// DecodedSize, and which must not overlap s.Data. Multibyte values are
// little-endian. If ctx is canceled, the error wraps ctx.Err(). After an error
// the contents of dst are unspecified.
func (s Stream) Decode(ctx context.Context, dst []byte) error {
	size, err := s.DecodedSize()
	if err != nil {
		return err
	}
	if len(dst) != size {
		return s.wrapError(fmt.Errorf("invalid destination length %d: must be count * byteStride = %d", len(dst), size))
	}
	if err := modes[s.Mode].decode(ctx, s, dst); err != nil {
		return s.wrapError(err)
	}
	return nil
}

// validateParameters checks the fields of s against the constraints of m.
func (s Stream) validateParameters(m mode) error {
	if err := m.validateLayout(s); err != nil {
		return err
	}
	if maxCount := math.MaxInt / s.ByteStride; s.Count < 0 || s.Count > maxCount {
		return fmt.Errorf("invalid count %d: must be in [0, %d] for byteStride %d", s.Count, maxCount, s.ByteStride)
	}
	if len(s.Data) == 0 {
		return errors.New("invalid byteLength 0: the header byte is missing")
	}
	if !slices.Contains(m.headerBytes, s.Data[0]) {
		return fmt.Errorf("invalid header byte %#02x: must be one of [% #x]", s.Data[0], m.headerBytes)
	}
	if minSize := m.minEncodedSize(s); uint64(len(s.Data)) < minSize {
		return fmt.Errorf("invalid byteLength %d: must be >= %d to encode count %d with byteStride %d", len(s.Data), minSize, s.Count, s.ByteStride)
	}
	return nil
}

func (s Stream) hasFilter() bool { return s.Filter != "" && s.Filter != "NONE" }

func (s Stream) wrapError(err error) error {
	return fmt.Errorf("meshopt %s stream: %w", s.Mode, err)
}

// checkTailSize checks that unread, the input that remains after the last
// element, is exactly the tail block of tailSize bytes.
func checkTailSize(unread []byte, tailSize int) error {
	switch {
	case len(unread) < tailSize:
		return errTruncated
	case len(unread) > tailSize:
		return fmt.Errorf("corrupt data: %d unread bytes between the last element and the tail block", len(unread)-tailSize)
	}
	return nil
}
