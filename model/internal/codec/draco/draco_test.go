package draco

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	pointCloudHeader  = "DRACO\x02\x03\x00\x00\x00\x00"
	sequentialHeader  = "DRACO\x02\x02\x01\x00\x00\x00"
	edgebreakerHeader = "DRACO\x02\x02\x01\x01\x00\x00"
	metadataHeader    = "DRACO\x02\x02\x01\x00\x00\x80"

	// falseFlags and trueFlags are flag sequences with the initial state 4096 + slot.
	falseFlags = "\xff\x01\x3f"
	trueFlags  = "\x01\x01\x00"
	// zeroSymbols is a block in which the only symbol is 0, so that it has any length.
	zeroSymbols = "\x01\x01" + "\x01\x01\x40" + "\x01\x00"
	// triangleConnectivity is one E symbol.
	triangleConnectivity = edgebreakerHeader + "\x00\x03\x01\x00\x01\x00\x00" + "\x01\x07" + falseFlags
)

var errBudget = errors.New("budget exceeded")

// newReserver returns a callback that fails when the total exceeds limit.
func newReserver(limit int64) func(int64) error {
	return func(byteCount int64) error {
		if limit -= byteCount; limit < 0 {
			return errBudget
		}
		return nil
	}
}

func encodeVarints(values ...uint64) string {
	var data []byte
	for _, value := range values {
		data = binary.AppendUvarint(data, value)
	}
	return string(data)
}

// newPointCloud returns a stream with one attribute, whose encoded values are payload.
func newPointCloud(pointCount uint32, dataType DataType, componentCount, encoding byte, payload string) string {
	descriptor := []byte{1, 1, 0, byte(dataType), componentCount, 0, 7, encoding}
	return pointCloudHeader + string(binary.LittleEndian.AppendUint32(nil, pointCount)) + string(descriptor) + payload
}

// assertValidMesh checks the guarantees in the documentation of Mesh.
func assertValidMesh(t *testing.T, mesh *Mesh) {
	t.Helper()
	if len(mesh.Indices)%3 != 0 || len(mesh.Indices) > 0 && int(slices.Max(mesh.Indices)) >= mesh.PointCount {
		t.Fatalf("the indices are %v, expected a multiple of 3 values below %d", mesh.Indices, mesh.PointCount)
	}
	for _, a := range mesh.Attributes {
		if expected := mesh.PointCount * a.ComponentCount * a.DataType.Size(); len(a.Data) != expected {
			t.Fatalf("attribute %d: expected %d bytes, actual %d", a.UniqueID, expected, len(a.Data))
		}
	}
}

// These streams use features that the JavaScript encoder cannot select.
func TestDecodeHandwrittenStreams(t *testing.T) {
	newPoints := func(pointCount int, dataType DataType, data string) Mesh {
		return Mesh{PointCount: pointCount, Attributes: []Attribute{{7, dataType, 1, false, []byte(data)}}}
	}
	const fourBitTags = "\x00\x05\x0f\x01\x40\x01\x00"
	for name, test := range map[string]struct {
		data     string
		expected Mesh
	}{
		"delta-coded indices": {sequentialHeader + "\x02\x05\x00" + fourBitTags + "\x20\x02\x34" + "\x00", Mesh{5, []uint32{0, 1, 2, 2, 4, 3}, nil}},
		"32-bit indices": {sequentialHeader + encodeVarints(1, 1<<21) + "\x01" + "\x01\x00\x00\x00\x00\x01\x00\x00\x00\x00\x01\x00" + "\x00",
			Mesh{1 << 21, []uint32{1, 1 << 8, 1 << 16}, nil}},
		"varint indices": {sequentialHeader + encodeVarints(2, 1<<16, 1, 65535, 128, 127, 16384, 1, 0) + "\x00", Mesh{1 << 16, []uint32{65535, 128, 127, 16384, 1, 0}, nil}},
		"nested metadata": {metadataHeader + "\x00" + "\x00\x01" + strings.Repeat("\x01a\x01\x01k\x01v\x01", 100000) + "\x01z\x00\x00" + "\x01\x03\x01\x00\x01\x02\x00",
			Mesh{3, []uint32{0, 1, 2}, nil}},
		"one E symbol":         {triangleConnectivity + "\x00", Mesh{3, []uint32{0, 1, 2}, nil}},
		"unpredicted integers": {newPointCloud(2, Int16, 1, integerEncoding, "\xfe\x00\x02"+"\x01\x00\x00\x02"), newPoints(2, Int16, "\xff\xff\x00\x01")},
		"generic float64":      {newPointCloud(1, Float64, 1, genericEncoding, "12345678"), newPoints(1, Float64, "12345678")},
		"infinite extent":      {newPointCloud(1, Float32, 1, quantizedEncoding, "\xfe\x01"+zeroSymbols+"\x00\x00\x00\x00\x00\x00\x80\x7f\x08"), newPoints(1, Float32, "\x00\x00\xc0\x7f")},
	} {
		actual, err := Decode(t.Context(), []byte(test.data), reserveUnlimited)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		hasEqualAttributes := slices.EqualFunc(actual.Attributes, test.expected.Attributes, func(a, b Attribute) bool { return reflect.DeepEqual(a, b) })
		if actual.PointCount != test.expected.PointCount || !slices.Equal(actual.Indices, test.expected.Indices) || !hasEqualAttributes {
			t.Errorf("%s: expected %v, actual %v", name, test.expected, *actual)
		}
	}
}

// The budget is small, so a count must be rejected before memory is reserved for it.
func TestDecodeRejectsInvalidStreams(t *testing.T) {
	const largeCount = 1 << 27
	const twoSymbolBlock = "\x02\x01\x20\x01\x20" + "\x01\x00"
	newIntegers := func(pointCount uint32, payload string) string {
		return newPointCloud(pointCount, Uint8, 1, integerEncoding, payload)
	}
	for _, test := range []struct{ data, expectedMessage string }{
		{"", "truncated"},
		{"DRACU\x02\x02\x01\x00\x00\x00", `signature "DRACU"`},
		{"DRACO\x02\x01\x01\x00\x00\x00", "version 2.1"},
		{"DRACO\x02\x03\x00\x01\x00\x00", "encoding method 1 for geometry type 0"},
		{metadataHeader + encodeVarints(largeCount), "attribute metadata count 134217728"},
		{sequentialHeader + encodeVarints(math.MaxUint32, 3), "face count 4294967295"},
		{sequentialHeader + encodeVarints(largeCount, 3, 1), "index count 402653184"},
		{sequentialHeader + encodeVarints(largeCount, 3, 0, 1, 1) + twoSymbolBlock, "symbol count 402653184"},
		{sequentialHeader + "\x01\x03\x01\x00\x01\x03", "point index 3"},
		{sequentialHeader + "\x01\x03\x02", "connectivity method 2"},
		{edgebreakerHeader + "\x01", "traversal type 1"},
		{edgebreakerHeader + encodeVarints(0, largeCount, 1, 0, 1, 0), "vertex count 134217728"},
		{edgebreakerHeader + encodeVarints(0, 3, largeCount, 0, 1, 0), "face count 134217728"},
		{edgebreakerHeader + encodeVarints(0, 3, largeCount, 0, largeCount, 0, largeCount), "split event count 134217728"},
		{edgebreakerHeader + encodeVarints(0, 3, largeCount, 0, largeCount, 0, 0, 1, 7), "symbol count 134217728"},
		{edgebreakerHeader + encodeVarints(2, 3, largeCount, 0, largeCount, 0, 0) + falseFlags + "\x00\x00\x00\x00\x00\x00", "valence contexts encode 1"},
		{edgebreakerHeader + "\x00\x03\x01\x00\x01\x00\x00\x01\x00" + falseFlags, "symbol 0 is invalid at face 0"},
		{edgebreakerHeader + "\x00\x03\x01\x00\x01\x00\x00\x01\x07" + trueFlags, "unexpected start face 1"},
		{edgebreakerHeader + "\x00\x04\x02\x01\x02\x00\x00\x01\x2f" + falseFlags + trueFlags, "too few seam flags for 2 faces"},
		{triangleConnectivity + "\x01\x00\x00\x00", "connectivity index 0"},
		{triangleConnectivity + "\x01\xff\x00\x02", "traversal method 2"},
		{triangleConnectivity + "\x01\xff\x00\x00" + encodeVarints(largeCount), "attribute count 134217728"},
		{triangleConnectivity + "\x01\xff\x00\x00" + "\x01\x03\x04\x02\x00\x00\x01" + "\x05\x01\x01" + zeroSymbols, "requires preceding integer positions"},
		{newPointCloud(1, 12, 1, genericEncoding, ""), "data type 12"},
		{newPointCloud(1, Float32, 2, normalEncoding, ""), "component count 2 and encoding 3"},
		{newPointCloud(largeCount, Float32, 3, genericEncoding, ""), "attribute 7: truncated"},
		{newPointCloud(1, Float32, 1, quantizedEncoding, "\xfe\x01"+zeroSymbols+"12345678\x1f"), "quantization bit count 31"},
		{newPointCloud(1, Float32, 3, normalEncoding, "\x00\x03\x01"+zeroSymbols+"\x04\x00\x00\x00"), "octahedral coordinate 4"},
		{newIntegers(largeCount, "\xfe\x00\x01"), "truncated"},
		{newIntegers(largeCount, "\xfe\x01\x00"+twoSymbolBlock), "symbol count 134217728"},
		{newIntegers(largeCount, "\xfe\x01\x00\x02\x03\x01\x40\x01\x00"), "symbol count 134217728"},
		{newIntegers(1, "\xfe\x01\x01\x01"+encodeVarints(largeCount)), "alphabet size 134217728"},
		{newIntegers(1, "\xfe\x01\x01\x01\x01\x04"), "frequencies 1"},
		{newIntegers(1, "\xfe\x01\x01\x01"+twoSymbolBlock), "final state"},
		{newIntegers(1, "\x01\x01\x01"+zeroSymbols), "requires Edgebreaker"},
		{newIntegers(1, "\x00\x03\x01"+zeroSymbols), "transform 3"},
		{newIntegers(1, "\x00\x01\x01"+zeroSymbols+"\x01\x00\x00\x00\x00\x00\x00\x00"), "value range [1, 0]"},
	} {
		if _, err := Decode(t.Context(), []byte(test.data), newReserver(1<<12)); err == nil || !strings.Contains(err.Error(), test.expectedMessage) {
			t.Errorf("%q: expected an error containing %q, actual %v", test.data, test.expectedMessage, err)
		}
	}
}

func TestDecodeRejectsTruncatedStreams(t *testing.T) {
	for _, s := range loadReferenceStreams(t) {
		for length := len(s.Data) - 1; length >= 0; length -= 1 + len(s.Data)/40 {
			if _, err := Decode(t.Context(), s.Data[:length], reserveUnlimited); err == nil {
				t.Errorf("%s: expected an error for the first %d of %d bytes", s.Name, length, len(s.Data))
			}
		}
	}
}

func TestDecodeCorruptStreams(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, s := range loadReferenceStreams(t) {
		for range 50 {
			data := slices.Clone(s.Data)
			// The distribution favors the start, which has the connectivity.
			data[rng.IntN(1+rng.IntN(len(data)))] ^= 1 << rng.IntN(8)
			if mesh, err := Decode(t.Context(), data, newReserver(1<<22)); err == nil {
				assertValidMesh(t, mesh)
			}
		}
	}
}

// Random symbols produce degenerate faces, loops and handles that no encoder writes.
func TestDecodeRandomConnectivity(t *testing.T) {
	const valueRange = "\x00\x00\x00\x00\x09\x00\x00\x00"
	const octahedralRange = "\x07\x00\x00\x00\x03\x00\x00\x00"
	rng := rand.New(rand.NewPCG(3, 4))
	newRandomFlags := func() string {
		return "\x80\x09" + string(binary.LittleEndian.AppendUint64(nil, rng.Uint64())) + "\x00"
	}
	validCount := 0
	for range 40000 {
		symbolCount := 2 + rng.Uint64N(10)
		splitEvents := "\x00"
		if rng.IntN(2) == 0 {
			source := 1 + rng.Uint64N(symbolCount-1)
			splitEvents = encodeVarints(1, source, 1+rng.Uint64N(source), rng.Uint64N(2))
		}
		data := edgebreakerHeader + encodeVarints(0, 3*symbolCount, symbolCount+rng.Uint64N(2), 1, symbolCount, symbolCount) + splitEvents +
			"\x08" + string(binary.LittleEndian.AppendUint64(nil, rng.Uint64()|7)) + newRandomFlags() + newRandomFlags() +
			// Positions use either traversal and a parallelogram method, and normals have seams.
			"\x02" + "\xff\x00" + encodeVarints(rng.Uint64N(2)) + "\x00\x01\x00" + "\x01\x00\x02\x03\x00\x00\x01" + "\x01\x01\x09\x03\x00\x01\x03" +
			encodeVarints(1+rng.Uint64N(2)) + "\x01\x01" + zeroSymbols + valueRange +
			"\x06\x03\x01" + zeroSymbols + octahedralRange + newRandomFlags() + "\x03"
		if mesh, err := Decode(t.Context(), []byte(data), reserveUnlimited); err == nil {
			assertValidMesh(t, mesh)
			validCount++
		} else if strings.Contains(err.Error(), "attribute") {
			t.Fatalf("%q: expected valid attributes, actual %v", data, err)
		}
	}
	if validCount < 1000 {
		t.Errorf("expected at least 1000 valid streams, actual %d", validCount)
	}
}

func TestDecodeReturnsEachReserveError(t *testing.T) {
	for _, s := range loadReferenceStreams(t) {
		for failingCall := 1; ; failingCall++ {
			callCount := 0
			_, err := Decode(t.Context(), s.Data, func(int64) error {
				if callCount++; callCount == failingCall {
					return errBudget
				}
				return nil
			})
			if callCount < failingCall {
				break
			}
			if !errors.Is(err, errBudget) || callCount != failingCall {
				t.Fatalf("%s: expected the error of call %d, actual %v after %d calls", s.Name, failingCall, err, callCount)
			}
		}
	}
}

func TestDecodeReservesAllocatedMemory(t *testing.T) {
	for _, s := range loadReferenceStreams(t) {
		var reserved uint64
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(t.Context(), s.Data, func(byteCount int64) error { reserved += uint64(byteCount); return nil })
		runtime.ReadMemStats(&after)
		// The margin covers the allocator's size classes and the fixed-size structures.
		if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > reserved+reserved/8+8<<10 {
			t.Errorf("%s: allocated %d bytes, reserved %d, error %v, expected at most 9/8 of the reservation plus 8 KiB, and nil", s.Name, allocated, reserved, err)
		}
	}
}

// A countingContext is canceled after a number of calls of Err.
type countingContext struct {
	context.Context
	remainingCalls int
}

func (c *countingContext) Err() error {
	if c.remainingCalls--; c.remainingCalls < 0 {
		return context.Canceled
	}
	return nil
}

func TestDecodeStopsAtEachContextCheck(t *testing.T) {
	const pointCount = 20 * pollInterval
	largeStream := referenceStream{Name: "large", Data: []byte(newPointCloud(pointCount, Uint8, 1, integerEncoding, "\xfe\x01"+zeroSymbols))}
	for _, s := range append(loadReferenceStreams(t), largeStream) {
		checkCount := 0
		for ; ; checkCount++ {
			ctx := &countingContext{t.Context(), checkCount}
			_, err := Decode(ctx, s.Data, reserveUnlimited)
			if ctx.remainingCalls >= 0 {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: expected cancellation at check %d, actual %v", s.Name, checkCount, err)
			}
		}
		// The large stream has three passes: entropy decoding, sign decoding and conversion.
		if minCount := 3*pointCount/pollInterval - 3; s.Name == largeStream.Name && checkCount < minCount {
			t.Errorf("expected at least %d context checks, actual %d", minCount, checkCount)
		}
	}
}

func TestFloorSqrt(t *testing.T) {
	for _, root := range []uint64{1, 2, 1<<26 + 1, 1<<31 - 1, 3037000500, math.MaxUint32} {
		square := root * root
		for n, expected := range map[uint64]uint64{square - 1: root - 1, square: root, square + 2*root: root} {
			if actual := floorSqrt(n); actual != expected {
				t.Errorf("floorSqrt(%d): expected %d, actual %d", n, expected, actual)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range loadReferenceStreams(f) {
		f.Add(s.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if mesh, err := Decode(t.Context(), data, newReserver(1<<22)); err == nil {
			assertValidMesh(t, mesh)
		}
	})
}
