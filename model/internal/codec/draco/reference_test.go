package draco

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"flag"
	"fmt"
	"os"
	"testing"
)

var streamsPath = flag.String("streams", "testdata/streams.json", "path of the output of testdata/generate.mjs")

// A referenceStream is a stream with the digest of the reference decoder's output for it.
type referenceStream struct {
	Name   string
	SHA256 string
	Data   []byte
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

func reserveUnlimited(int64) error { return nil }

// computeDigest hashes mesh in the same way as testdata/generate.mjs.
func computeDigest(mesh *Mesh) string {
	var data []byte
	for _, index := range mesh.Indices {
		data = binary.LittleEndian.AppendUint32(data, index)
	}
	for _, a := range mesh.Attributes {
		data = append(data, byte(a.UniqueID), byte(a.DataType), byte(a.ComponentCount))
		data = append(data, a.Data...)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

func TestDecodeMatchesReferenceDecoder(t *testing.T) {
	for _, s := range loadReferenceStreams(t) {
		mesh, err := Decode(t.Context(), s.Data, reserveUnlimited)
		if err != nil {
			t.Errorf("%s: %v", s.Name, err)
		} else if actual := computeDigest(mesh); actual != s.SHA256 {
			t.Errorf("%s: expected digest %.8s, actual %.8s", s.Name, s.SHA256, actual)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, s := range loadReferenceStreams(b) {
		b.Run(s.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Decode(b.Context(), s.Data, reserveUnlimited); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
