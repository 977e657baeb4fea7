package ktx2_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/raster/raster/model/internal/codec/ktx2"
	"github.com/raster/raster/model/internal/codec/ktx2/ktx2test"
)

var filesPath = flag.String("files", "testdata/files.json", "the output of testdata/generate.mjs")

// The byte offsets of header fields.
const (
	vkFormatOffset, widthOffset, heightOffset, depthOffset = 12, 20, 24, 28
	layerCountOffset, faceCountOffset, levelCountOffset    = 32, 36, 40
	schemeOffset, descriptorOffset, globalDataOffset       = 44, 48, 64
	levelIndexOffset                                       = 80
)

// The byte offsets of fields in the data format descriptor.
const colorModelOffset, transferOffset, flagsOffset, channelOffset, secondChannelOffset = 12, 14, 15, 31, 47

// A referenceFile has the digest of the reference transcoder's output for each level.
type referenceFile struct {
	Name    string
	Data    []byte
	Digests []string
}

func readReferenceFiles(t testing.TB) []referenceFile {
	t.Helper()
	data, err := os.ReadFile(*filesPath)
	if err != nil {
		t.Fatal(err)
	}
	var files []referenceFile
	if err := json.Unmarshal(data, &files, json.MatchCaseInsensitiveNames(true)); err != nil || len(files) == 0 {
		t.Fatalf("%s has %d files: %v", *filesPath, len(files), err)
	}
	return files
}

// findFile returns the first reference file whose name contains substring.
func findFile(t testing.TB, substring string) []byte {
	t.Helper()
	for _, file := range readReferenceFiles(t) {
		if strings.Contains(file.Name, substring) {
			return file.Data
		}
	}
	t.Fatalf("no reference file matches %q, expected at least one", substring)
	return nil
}

func readOffset(data []byte, offset int) int { return int(binary.LittleEndian.Uint32(data[offset:])) }

func patchUint32(data []byte, offset int, value uint32) []byte {
	data = slices.Clone(data)
	binary.LittleEndian.PutUint32(data[offset:], value)
	return data
}

func patchDescriptor(data []byte, offset int, value byte) []byte {
	data = slices.Clone(data)
	data[readOffset(data, descriptorOffset)+offset] = value
	return data
}

func patchSize(data []byte, side uint32) []byte {
	return patchUint32(patchUint32(data, widthOffset, side), heightOffset, side)
}

func decodeLevel(ctx context.Context, data []byte, level int) ([]byte, error) {
	f, err := ktx2.ParseFile(data)
	if err != nil {
		return nil, err
	}
	return f.Levels[level].Decode(ctx)
}

func mustDecode(t *testing.T, data []byte) []byte {
	t.Helper()
	texels, err := decodeLevel(t.Context(), data, 0)
	if err != nil {
		t.Fatal(err)
	}
	return texels
}

func measureAllocation(function func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	function()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

func compressZstandard(t testing.TB, data []byte, options ...zstd.EOption) []byte {
	t.Helper()
	var buffer bytes.Buffer
	encoder, err := zstd.NewWriter(&buffer, append(options, zstd.WithEncoderConcurrency(1))...)
	if err != nil {
		t.Fatal(err)
	}
	// Flushing first makes the encoder omit the content size.
	_, err = encoder.Write(data)
	if err := errors.Join(err, encoder.Flush(), encoder.Close()); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

// newZstandardFile returns an R8G8B8A8 file with one level, whose data is compressed.
func newZstandardFile(width, height int, compressed []byte) []byte {
	return patchUint32(ktx2test.NewRGBAFile(width, height, compressed), schemeOffset, 2)
}

func TestDecodeMatchesReference(t *testing.T) {
	for _, file := range readReferenceFiles(t) {
		f, err := ktx2.ParseFile(file.Data)
		if err != nil || len(f.Levels) != len(file.Digests) {
			t.Fatalf("%s: expected %d levels, actual %+v, error %v", file.Name, len(file.Digests), f, err)
		}
		for i, level := range f.Levels {
			texels, err := level.Decode(t.Context())
			if actual := fmt.Sprintf("%x", sha256.Sum256(texels)); err != nil || actual != file.Digests[i] {
				t.Errorf("%s, level %d: expected digest %s, actual %s, error %v", file.Name, i, file.Digests[i], actual, err)
			}
		}
	}
}

func TestEstimateMemoryBoundsAllocation(t *testing.T) {
	texels := make([]byte, 4*512*512)
	for i := range texels {
		texels[i] = byte(i * i >> 9)
	}
	files := append(readReferenceFiles(t), referenceFile{Name: "Zstandard", Data: newZstandardFile(512, 512, compressZstandard(t, texels))})
	for _, file := range files {
		f, err := ktx2.ParseFile(file.Data)
		if err != nil {
			t.Fatal(err)
		}
		mustDecode(t, file.Data) // This initializes the global tables.
		imageBytes, scratchBytes := f.Levels[0].EstimateMemory()
		actual := measureAllocation(func() { texels, err = f.Levels[0].Decode(t.Context()) })
		if err != nil || int64(cap(texels)) != imageBytes || actual > imageBytes+scratchBytes {
			t.Errorf("%s: expected %d + %d bytes, actual capacity %d and allocation %d, error %v", file.Name, imageBytes, scratchBytes, cap(texels), actual, err)
		}
	}
}

func TestChannelLayouts(t *testing.T) {
	const linear, sRGB = 1, 2
	for _, test := range []struct {
		file       string
		transfer   byte
		channelIDs []byte
		swizzle    string
	}{
		{"uastc-modes", linear, []byte{0}, "rgb1"},
		{"uastc-modes", linear, []byte{4}, "rrr1"},
		{"uastc-modes", linear, []byte{5}, "ra01"},
		{"uastc-modes", sRGB, []byte{5}, "rgba"},
		{"uastc-modes", linear, []byte{6}, "rg01"},
		{"etc1s-rgb-", linear, []byte{3}, "rrr1"},
		{"etc1s-rgba", linear, []byte{3, 4}, "ra01"},
		{"etc1s-rgba", sRGB, []byte{3, 15}, "rgba"},
	} {
		data := findFile(t, test.file)
		var expected []byte
		for texel := range slices.Chunk(mustDecode(t, data), 4) {
			for _, letter := range test.swizzle {
				expected = append(expected, append(texel, 0, 255)[strings.IndexRune("rgba01", letter)])
			}
		}
		data = patchDescriptor(data, transferOffset, test.transfer)
		for i, id := range test.channelIDs {
			data = patchDescriptor(data, []int{channelOffset, secondChannelOffset}[i], id)
		}
		if !bytes.Equal(mustDecode(t, data), expected) {
			t.Errorf("%+v: the texels are %v, expected %v", test, mustDecode(t, data), expected)
		}
		if f, _ := ktx2.ParseFile(data); f.IsSRGB != (test.transfer == sRGB) || f.IsRedGreen() != (test.swizzle[2] == '0') {
			t.Errorf("%+v: actual descriptor %+v, expected the case's transfer function and channels", test, f.Descriptor)
		}
	}
}

func TestPremultipliedFlag(t *testing.T) {
	for flags, expected := range []bool{false, true} {
		f, err := ktx2.ParseFile(patchDescriptor(findFile(t, "etc1s-rgba"), flagsOffset, byte(flags)))
		if err != nil || f.IsPremultiplied != expected {
			t.Errorf("flags %d: expected IsPremultiplied %v, actual %+v, error %v", flags, expected, f, err)
		}
	}
}

func TestUncompressedFormats(t *testing.T) {
	const width, height, rgb8UNorm = 5, 3, 23
	var rgb, rgba []byte
	for i := range byte(width * height) {
		rgb, rgba = append(rgb, i, 2*i, 3*i), append(rgba, i, 2*i, 3*i, 255)
	}
	for name, data := range map[string][]byte{
		"R8G8B8":       patchUint32(ktx2test.NewRGBAFile(width, height, rgb), vkFormatOffset, rgb8UNorm),
		"R8G8B8A8":     ktx2test.NewRGBAFile(width, height, rgba),
		"levelCount 0": patchUint32(ktx2test.NewRGBAFile(width, height, rgba), levelCountOffset, 0),
		"Zstandard":    newZstandardFile(width, height, compressZstandard(t, rgba)),
	} {
		if actual := mustDecode(t, data); !bytes.Equal(actual, rgba) {
			t.Errorf("%s: expected %v, actual %v", name, rgba, actual)
		}
	}
}

func TestInvalidFilesFailWithoutLargeAllocation(t *testing.T) {
	etc1s, uastc := findFile(t, "etc1s-rgba"), findFile(t, "uastc-modes")
	globalData, firstBlock := readOffset(etc1s, globalDataOffset), readOffset(uastc, levelIndexOffset)
	smallWindow := zstd.WithWindowSize(zstd.MinWindowSize)
	frame := compressZstandard(t, make([]byte, 64), smallWindow)
	for _, test := range []struct {
		data     []byte
		expected string
	}{
		{uastc[1:], "signature"},
		{uastc[:50], "truncated KTX2 header"},
		{patchUint32(uastc, depthOffset, 2), "3D texture"},
		{patchUint32(uastc, layerCountOffset, 2), "array or video"},
		{patchUint32(uastc, faceCountOffset, 6), "cube map"},
		{patchUint32(uastc, heightOffset, 0), "invalid KTX2 size"},
		{patchSize(uastc, 1<<31), "invalid KTX2 size"},
		{patchUint32(uastc, levelCountOffset, 1<<32-1), "levelCount 4294967295"},
		{patchUint32(uastc, vkFormatOffset, 1000066000), "HDR"},
		{patchDescriptor(uastc, colorModelOffset, 167), "HDR"},
		{patchDescriptor(uastc, transferOffset, 15), "transferFunction 15"},
		{patchDescriptor(uastc, channelOffset, 9), "channel IDs [9]"},
		{patchUint32(uastc, schemeOffset, 1), "supercompressionScheme 1"},
		{patchUint32(uastc, schemeOffset, 3), "supercompressionScheme 3"},
		{patchUint32(etc1s, schemeOffset, 0), "supercompressionScheme 0"},
		{patchUint32(uastc, levelIndexOffset+4, 1<<32-1), "mip level 0: byte offset"},
		{patchUint32(uastc, firstBlock, 0x45), "mode 19"},
		{patchUint32(uastc, firstBlock, 0x1d|31<<20), "partition pattern 31"},
		{patchSize(uastc, ktx2.MaxSide), "invalid byteLength"},
		{patchSize(etc1s, ktx2.MaxSide), "corrupt ETC1S slice"},
		{patchUint32(etc1s, globalData, 1<<16|0xffff), "endpointCount 65535"},
		{patchUint32(etc1s, globalData, 0xffff<<16|1), "selectorCount 65535"},
		{patchUint32(etc1s, globalData+12, 1), "slice tables: unexpected end"},
		{patchUint32(etc1s, globalData+20, 2), "P-frame"},
		{patchUint32(etc1s, globalData+28, 1), "unexpected end"},
		{patchUint32(etc1s, globalData+36, 0), "unexpected end"},
		{newZstandardFile(ktx2.MaxSide, ktx2.MaxSide, frame), "Zstandard requires"},
		{newZstandardFile(4, 5, frame), "Zstandard data in row 4"},
		{newZstandardFile(4, 3, frame), "more than 48 bytes"},
		{newZstandardFile(4, 4, patchUint32(frame, len(frame)-4, 0)), "CRC"},
		{newZstandardFile(4, 4, frame[1:]), "frame header"},
		{newZstandardFile(4, 4, []byte("\x28\xb5\x2f\xfd\x20\xff\x01\x00\x00")), "content size 255"},
		{newZstandardFile(4, 4, []byte("\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00")), "window size 268435456"},
		{newZstandardFile(4, 4, slices.Concat(frame, []byte("\x28\xb5\x2f\xfd\x00\x90\x01\x00\x00"))), "window size exceeded"},
	} {
		var err error
		allocation := measureAllocation(func() { _, err = decodeLevel(t.Context(), test.data, 0) })
		if err == nil || !strings.Contains(err.Error(), test.expected) || allocation > 1<<20 {
			t.Errorf("expected an error with %q and at most 1 MiB, actual %v and %d bytes", test.expected, err, allocation)
		}
	}
}

func TestTruncatedFilesAreRejected(t *testing.T) {
	for _, file := range readReferenceFiles(t)[:4] {
		for length := range file.Data {
			if _, err := ktx2.ParseFile(file.Data[:length]); err == nil {
				t.Fatalf("%s: expected an error for %d of %d bytes", file.Name, length, len(file.Data))
			}
		}
	}
}

func TestDecodeReadsOnlyRequestedLevel(t *testing.T) {
	for _, file := range readReferenceFiles(t) {
		if len(file.Digests) < 2 {
			continue
		}
		const preservedBytes = 16 // ParseFile reads the header of a Zstandard frame.
		level := file.Data[readOffset(file.Data, levelIndexOffset):][:readOffset(file.Data, levelIndexOffset+8)]
		clear(level[min(preservedBytes, len(level)):])
		texels, err := decodeLevel(t.Context(), file.Data, 1)
		if actual := fmt.Sprintf("%x", sha256.Sum256(texels)); err != nil || actual != file.Digests[1] {
			t.Errorf("%s: expected digest %s, actual %s, error %v", file.Name, file.Digests[1], actual, err)
		}
	}
}

func TestDecodeReturnsContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, file := range readReferenceFiles(t) {
		if _, err := decodeLevel(ctx, file.Data, 0); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: expected context.Canceled, actual %v", file.Name, err)
		}
	}
}

// assertConsistentResult decodes the small levels of data, each of which must either fail
// or have its stated size.
func assertConsistentResult(t *testing.T, data []byte) {
	t.Helper()
	f, err := ktx2.ParseFile(data)
	if err != nil {
		return
	}
	for i, level := range f.Levels {
		if imageBytes, _ := level.EstimateMemory(); imageBytes > 1<<20 {
			continue
		}
		if texels, err := level.Decode(t.Context()); err == nil && len(texels) != 4*level.Width*level.Height {
			t.Fatalf("level %d: expected %d×%d texels, actual %d bytes", i, level.Width, level.Height, len(texels))
		}
	}
}

func TestCorruptFilesFailOrDecodeToStatedSize(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, file := range readReferenceFiles(t) {
		for range 30 {
			data := slices.Clone(file.Data)
			data[rng.IntN(len(data))] ^= byte(1 + rng.IntN(255))
			assertConsistentResult(t, data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range readReferenceFiles(f) {
		f.Add(file.Data)
	}
	f.Add(ktx2test.NewRGBAFile(2, 1, make([]byte, 8)))
	f.Fuzz(assertConsistentResult)
}

// BenchmarkDecode decodes level 0 of all files of each encoding. Its bytes are decoded ones.
func BenchmarkDecode(b *testing.B) {
	for scheme, name := range []string{"UASTC", "ETC1S", "UASTC+Zstandard"} {
		b.Run(name, func(b *testing.B) {
			var levels []ktx2.Level
			var decodedBytes int64
			for _, file := range readReferenceFiles(b) {
				if f, err := ktx2.ParseFile(file.Data); err == nil && readOffset(file.Data, schemeOffset) == scheme {
					levels = append(levels, f.Levels[0])
					decodedBytes += 4 * int64(f.Levels[0].Width*f.Levels[0].Height)
				}
			}
			if len(levels) == 0 {
				b.Skipf("%s has no such file", *filesPath)
			}
			b.SetBytes(decodedBytes)
			b.ReportAllocs()
			for b.Loop() {
				for _, level := range levels {
					if _, err := level.Decode(b.Context()); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
