package meshopt

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

var streamsPath = flag.String("streams", "testdata/streams.json", "path of the output of testdata/generate.mjs")

// A referenceStream is a stream with the digest of meshoptimizer's output for it.
type referenceStream struct {
	Stream
	SHA256 string
}

func loadReferenceStreams(tb testing.TB) []referenceStream {
	tb.Helper()
	data, err := os.ReadFile(*streamsPath)
	if err != nil {
		tb.Fatal(err)
	}
	var streams []referenceStream
	if err := json.Unmarshal(data, &streams); err != nil || len(streams) == 0 {
		tb.Fatalf("parsed %d streams from %s: %v", len(streams), *streamsPath, err)
	}
	return streams
}

// decodeStream decodes s into a buffer that initially contains fillByte.
func decodeStream(ctx context.Context, s Stream, fillByte byte) ([]byte, error) {
	size, err := s.DecodedSize()
	if err != nil {
		return nil, err
	}
	dst := bytes.Repeat([]byte{fillByte}, size)
	return dst, s.Decode(ctx, dst)
}

func newData(prefix []byte, zeroCount int, suffix ...byte) []byte {
	return slices.Concat(prefix, make([]byte, zeroCount), suffix)
}

func TestDecodeMatchesReferenceDecoder(t *testing.T) {
	for i, s := range loadReferenceStreams(t) {
		decoded, err := decodeStream(t.Context(), s.Stream, 0xcd)
		if actual := fmt.Sprintf("%x", sha256.Sum256(decoded)); err != nil || actual != s.SHA256 {
			t.Errorf("stream %d (%s, %s, byteStride %d): expected digest %.8s, actual %.8s, error %v", i, s.Mode, s.Filter, s.ByteStride, s.SHA256, actual, err)
		}
	}
}

func TestDecodeRejectsInvalidStreams(t *testing.T) {
	attributes := newData([]byte{0xa1, 0xaa}, 24)
	for _, test := range []struct {
		stream          Stream
		expectedMessage string
	}{
		{Stream{"POINTS", "", 1, 4, attributes}, `mode "POINTS"`},
		{Stream{"ATTRIBUTES", "DELTA", 1, 4, attributes}, `filter "DELTA"`},
		{Stream{"ATTRIBUTES", "", 1, 0, attributes}, "byteStride 0"},
		{Stream{"ATTRIBUTES", "", 1, 6, attributes}, "byteStride 6"},
		{Stream{"ATTRIBUTES", "", 1, 260, attributes}, "byteStride 260"},
		{Stream{"ATTRIBUTES", "OCTAHEDRAL", 1, 12, attributes}, "must be 4 or 8 for filter OCTAHEDRAL"},
		{Stream{"ATTRIBUTES", "COLOR", 1, 12, attributes}, "must be 4 or 8 for filter COLOR"},
		{Stream{"ATTRIBUTES", "QUATERNION", 1, 4, attributes}, "must be 8 for filter QUATERNION"},
		{Stream{"ATTRIBUTES", "", -1, 4, attributes}, "invalid count -1"},
		{Stream{"ATTRIBUTES", "", math.MaxInt, 4, attributes}, "invalid count"},
		{Stream{"ATTRIBUTES", "", math.MaxInt / 4, 4, attributes}, "byteLength 26"},
		{Stream{"ATTRIBUTES", "", 1, 4, nil}, "byteLength 0"},
		{Stream{"ATTRIBUTES", "", 1, 4, newData([]byte{0xa2}, 40)}, "header byte 0xa2: must be one of [0xa0 0xa1]"},
		{Stream{"ATTRIBUTES", "", 1, 4, newData([]byte{0xa1, 0xaa}, 23, 3)}, "mode byte 0x03 of channel 0"},
		{Stream{"ATTRIBUTES", "", 1, 4, newData([]byte{0xa1, 0xaa}, 23, 0x11)}, "mode byte 0x11 of channel 0"},
		{Stream{"ATTRIBUTES", "", 200, 4, newData([]byte{0xa1, 0xff}, 24)}, "truncated"},
		{Stream{"ATTRIBUTES", "", 1, 4, newData(attributes, 2)}, "2 unread bytes"},
		{Stream{"INDICES", "", 1, 3, newData([]byte{0xd1}, 5)}, "byteStride 3"},
		{Stream{"INDICES", "COLOR", 1, 4, newData([]byte{0xd1}, 5)}, `filter "COLOR"`},
		{Stream{"INDICES", "", 1, 4, newData([]byte{0xe1}, 5)}, "header byte 0xe1"},
		{Stream{"INDICES", "", 1, 4, newData([]byte{0xd1, 0x80}, 4)}, "truncated"},
		{Stream{"INDICES", "", 1, 4, newData([]byte{0xd1, 0x80, 0x80, 0x80, 0x80, 0x80}, 5)}, "varint"},
		{Stream{"TRIANGLES", "", 4, 2, newData([]byte{0xe1, 0xf0}, 16)}, "count 4"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0x00}, 16)}, "entry 0 of the edge FIFO"},
		{Stream{"TRIANGLES", "", 6, 2, newData([]byte{0xe1, 0xf0, 0x03}, 16)}, "entry 3 of the vertex FIFO"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xfe, 0x10}, 16)}, "entry 0 of the vertex FIFO"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xfe}, 16)}, "truncated"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xff, 0x00}, 16)}, "truncated"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xff, 0x00, 0x80, 0x80, 0x80, 0x80, 0x80}, 17)}, "varint"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xf0, 0x0f}, 15)}, "codeaux[0] 0x0f"},
		{Stream{"TRIANGLES", "", 3, 2, newData([]byte{0xe1, 0xf0}, 15, 1)}, "codeaux[15] 0x01"},
	} {
		if _, err := decodeStream(t.Context(), test.stream, 0); err == nil || !strings.Contains(err.Error(), test.expectedMessage) {
			t.Errorf("%+v: expected an error containing %q, actual %v", test.stream, test.expectedMessage, err)
		}
	}
	for _, length := range []int{3, 5} {
		err := Stream{"ATTRIBUTES", "", 1, 4, attributes}.Decode(t.Context(), make([]byte, length))
		if err == nil || !strings.Contains(err.Error(), "destination length") {
			t.Errorf("len(dst) = %d: expected a destination length error, actual %v", length, err)
		}
	}
}

func TestDecodeRejectsTruncatedStreams(t *testing.T) {
	for i, s := range loadReferenceStreams(t) {
		for length := len(s.Data) - 1; length >= 0; length -= 1 + length/32 {
			s.Data = s.Data[:length:length]
			if _, err := decodeStream(t.Context(), s.Stream, 0); err == nil {
				t.Fatalf("stream %d truncated to %d bytes: expected an error", i, length)
			}
		}
	}
}

// newMinimalStreams returns, for each bitstream format, a stream with the
// largest Count that its length can encode. Each spans several batches or blocks.
func newMinimalStreams() []Stream {
	const count = 3 * batchSize
	return []Stream{
		{"ATTRIBUTES", "", 3*256 + 64, 4, newData([]byte{0xa0}, 3*16+4+32)},
		{"ATTRIBUTES", "", 3 * 256, 4, newData([]byte{0xa1, 0xaa, 0xaa, 0xaa}, 24)},
		{"ATTRIBUTES", "", 3 * 32, 256, newData(append([]byte{0xa1}, bytes.Repeat([]byte{0xaa}, 3*64)...), 256+64)},
		{"TRIANGLES", "", 3 * count, 4, newData(append([]byte{0xe1}, bytes.Repeat([]byte{0xf0}, count)...), 16)},
		{"INDICES", "", count, 2, newData([]byte{0xd1}, count+4)},
	}
}

func TestDecodedSizeBoundIsTight(t *testing.T) {
	for i, s := range newMinimalStreams() {
		if _, err := decodeStream(t.Context(), s, 0); err != nil {
			t.Errorf("stream %d: %v", i, err)
		}
		if s.Count++; s.Mode == "TRIANGLES" {
			s.Count += 2
		}
		if _, err := s.DecodedSize(); err == nil || !strings.Contains(err.Error(), "invalid byteLength") {
			t.Errorf("stream %d with count %d: expected a byteLength error, actual %v", i, s.Count, err)
		}
	}
}

// A countdownContext reports cancellation after remainingCalls calls of Err.
type countdownContext struct {
	context.Context
	remainingCalls int
}

func (c *countdownContext) Err() error {
	if c.remainingCalls--; c.remainingCalls < 0 {
		return context.Canceled
	}
	return nil
}

func TestDecodeStopsOnCancellation(t *testing.T) {
	for i, s := range newMinimalStreams() {
		decoded, err := decodeStream(&countdownContext{t.Context(), 2}, s, 0xcd)
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("stream %d: expected context.Canceled, actual %v", i, err)
		}
		if first, last := decoded[0], decoded[len(decoded)-1]; first != 0 || last != 0xcd {
			t.Errorf("stream %d: expected first byte 0x00 and unwritten last byte 0xcd, actual %#02x and %#02x", i, first, last)
		}
	}
}

func TestDecodePreservesStateBetweenBatches(t *testing.T) {
	const count = 3 * (batchSize + 1)
	var expected []byte
	for i := range count {
		expected = append(expected, byte(i), byte(i>>8))
	}
	for _, s := range []Stream{
		{"TRIANGLES", "", count, 2, newData(append([]byte{0xe1}, bytes.Repeat([]byte{0xf0}, count/3)...), 16)},
		{"INDICES", "", count, 2, newData(append([]byte{0xd1, 0}, bytes.Repeat([]byte{4}, count-1)...), 4)},
	} {
		if actual, err := decodeStream(t.Context(), s, 0); err != nil || !bytes.Equal(actual, expected) {
			t.Errorf("%s: expected the indices 0 to %d in order, error %v", s.Mode, count-1, err)
		}
	}
}

// The specification leaves the output for out-of-range elements open, but it
// must not depend on the architecture.
func TestFiltersAreDeterministicForArbitraryInput(t *testing.T) {
	input := make([]byte, 1<<16)
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range input {
		input[i] = []byte{0, 0, 0x80, 0xff, byte(rng.Uint32())}[rng.Uint32()%5]
	}
	var output []byte
	for _, applyFilter := range []filterFunc{filterOctahedral8, filterOctahedral16, filterQuaternion, filterExponential, filterColor8, filterColor16} {
		output = append(output, input...)
		applyFilter(output[len(output)-len(input):])
	}
	const expected = "f1937810658b8033bd9c062fd7fc94889f80404e76855d2fda38f74d20836c50"
	if actual := fmt.Sprintf("%x", sha256.Sum256(output)); actual != expected {
		t.Errorf("expected digest %s, actual %s", expected, actual)
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range loadReferenceStreams(f) {
		f.Add(s.Mode, s.Filter, s.Count, s.ByteStride, s.Data)
	}
	f.Fuzz(func(t *testing.T, modeName, filterName string, count, byteStride int, data []byte) {
		s := Stream{modeName, filterName, count, byteStride, slices.Clip(data)}
		if size, _ := s.DecodedSize(); size < 0 || size/1024 > len(data) {
			t.Fatalf("DecodedSize %d: expected at most 1024 * %d", size, len(data))
		}
		expected, err := decodeStream(t.Context(), s, 0)
		if err != nil {
			return
		}
		if actual, err := decodeStream(t.Context(), s, 0xff); err != nil || !bytes.Equal(actual, expected) {
			t.Fatalf("with dst filled with 0xff, the output is %x and the error %v, expected %x and nil", actual, err, expected)
		}
	})
}

// BenchmarkDecode reports decoded bytes per second. The streams in testdata are
// tiny, so pass the large set with -streams to measure sustained throughput.
func BenchmarkDecode(b *testing.B) {
	allStreams := loadReferenceStreams(b)
	for _, name := range []string{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", "TRIANGLES", "INDICES"} {
		b.Run(name, func(b *testing.B) {
			var streams []Stream
			totalSize := 0
			for _, s := range allStreams {
				if s.Mode == name || s.Mode == "ATTRIBUTES" && s.Filter == name {
					streams = append(streams, s.Stream)
					totalSize += s.Count * s.ByteStride
				}
			}
			dst := make([]byte, totalSize)
			b.SetBytes(int64(totalSize))
			b.ReportAllocs()
			for b.Loop() {
				for _, s := range streams {
					if err := s.Decode(b.Context(), dst[:s.Count*s.ByteStride]); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
