package tga

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
)

// buildFile returns h followed by body. The size defaults to 2×1.
func buildFile(h header, body string) []byte {
	if h.Width == 0 && h.Height == 0 {
		h.Width, h.Height = 2, 1
	}
	b, err := binary.Append(nil, binary.LittleEndian, h)
	if err != nil {
		panic(err)
	}
	return append(b, body...)
}

// appendExtensionArea adds an extension area with the given attributes type, and a footer.
func appendExtensionArea(data []byte, attributes byte) []byte {
	area := make([]byte, 495)
	area[494] = attributes
	area = binary.LittleEndian.AppendUint64(area, uint64(len(data)))
	return append(append(data, area...), signature...)
}

func listColors(m image.Image) (colors []color.NRGBA) {
	b := m.Bounds()
	for y := b.Min.Y; y < b.Max.Y; y++ {
		for x := b.Min.X; x < b.Max.X; x++ {
			colors = append(colors, color.NRGBAModel.Convert(m.At(x, y)).(color.NRGBA))
		}
	}
	return colors
}

// checkDecode checks that image.Decode returns the expected colors, and that
// image.DecodeConfig describes the same image.
func checkDecode(t *testing.T, data []byte, expected []color.NRGBA) image.Image {
	t.Helper()
	m, format, err := image.Decode(bytes.NewReader(data))
	if err != nil || format != "tga" {
		t.Fatalf("format %q, error %v, expected format tga", format, err)
	}
	if actual := listColors(m); !reflect.DeepEqual(actual, expected) {
		t.Fatalf("actual %v, expected %v", actual[:min(len(actual), 8)], expected[:min(len(expected), 8)])
	}
	c, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || image.Rect(0, 0, c.Width, c.Height) != m.Bounds() || !reflect.DeepEqual(c.ColorModel, m.ColorModel()) {
		t.Fatalf("DecodeConfig = %v, %v, expected the size and color model of the %T of %v", c, err, m, m.Bounds())
	}
	return m
}

var (
	red, blue = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 0, 255, 255}

	samples = map[string]struct {
		data     []byte
		expected []color.NRGBA
	}{
		"15 bits":                             {buildFile(header{Type: 2, Bits: 15, Descriptor: 1}, "\x00\x7c\x1f\x80"), []color.NRGBA{red, blue}},
		"16 bits":                             {buildFile(header{Type: 2, Bits: 16}, "\x00\x7c\x10\x82"), []color.NRGBA{red, {0, 132, 132, 255}}},
		"16 bits and alpha":                   {buildFile(header{Type: 2, Bits: 16, Descriptor: 1}, "\x00\x7c\x1f\x80"), []color.NRGBA{{255, 0, 0, 0}, blue}},
		"24 bits and an ID":                   {buildFile(header{Type: 2, Bits: 24, IDLength: 2}, "id\x00\x00\xff\xff\x00\x00"), []color.NRGBA{red, blue}},
		"transparent":                         {buildFile(header{Type: 10, Bits: 32, Descriptor: 8}, "\x81\x01\x02\x03\x00"), []color.NRGBA{{3, 2, 1, 0}, {3, 2, 1, 0}}},
		"padding":                             {buildFile(header{Type: 10, Bits: 32}, "\x81\x00\x00\xff\x00"), []color.NRGBA{red, red}},
		"undeclared alpha":                    {buildFile(header{Type: 2, Bits: 32}, "\x00\x00\xff\xff\x01\x02\x03\x04"), []color.NRGBA{red, {3, 2, 1, 4}}},
		"alpha ignored by the extension area": {appendExtensionArea(buildFile(header{Type: 10, Bits: 32, Descriptor: 8}, "\x81\x00\x00\xff\x07"), 2), []color.NRGBA{red, red}},
		"premultiplied":                       {appendExtensionArea(buildFile(header{Type: 2, Bits: 32}, "\x00\x11\x40\x33\x00\x00\x00\x00"), 4), []color.NRGBA{{255, 85, 0, 51}, {}}},
		"gray and alpha":                      {buildFile(header{Type: 3, Bits: 16, Descriptor: 8}, "\x01\x02\x03\x04"), []color.NRGBA{{1, 1, 1, 2}, {3, 3, 3, 4}}},
		"run across rows":                     {buildFile(header{Type: 10, Bits: 24, Width: 2, Height: 2}, "\x82\x00\x00\xff\x00\xff\x00\x00"), []color.NRGBA{red, blue, red, red}},
		"unused map":                          {buildFile(header{Type: 10, Bits: 24, HasMap: 1, MapLength: 1, MapBits: 15}, "xx\x81\x00\x00\xff"), []color.NRGBA{red, red}},
		"map from 5":                          {buildFile(header{Type: 1, Bits: 8, HasMap: 1, MapFirst: 5, MapLength: 2, MapBits: 16}, "\x00\x7c\x1f\x00\x06\x05"), []color.NRGBA{blue, red}},
		"16-bit indices":                      {buildFile(header{Type: 1, Bits: 16, HasMap: 1, MapFirst: 256, MapLength: 2, MapBits: 16}, "\x00\x7c\x1f\x00\x01\x01\x00\x01"), []color.NRGBA{blue, red}},
	}
)

func TestDecode(t *testing.T) {
	for name, s := range samples {
		t.Run(name, func(t *testing.T) { checkDecode(t, s.data, s.expected) })
	}
}

func TestOrigins(t *testing.T) {
	expected := []color.NRGBA{{'a', 'A', '1', 255}, {'b', 'B', '2', 255}, {'c', 'C', '3', 255}, {'d', 'D', '4', 255}}
	for descriptor, body := range map[uint8]string{
		0x00: "3Cc4Dd1Aa2Bb",
		0x10: "4Dd3Cc2Bb1Aa",
		0x20: "1Aa2Bb3Cc4Dd",
		0x30: "2Bb1Aa4Dd3Cc",
	} {
		checkDecode(t, buildFile(header{Type: 2, Bits: 24, Width: 2, Height: 2, Descriptor: descriptor}, body), expected)
	}
}

func TestTruncated(t *testing.T) {
	for name, s := range samples {
		if bytes.HasSuffix(s.data, []byte(signature)) {
			continue
		}
		for n := range s.data {
			if _, err := Decode(bytes.NewReader(s.data[:n])); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s truncated to %d bytes: error %v, expected io.ErrUnexpectedEOF", name, n, err)
			}
		}
	}
}

func TestInvalid(t *testing.T) {
	for expected, data := range map[string][]byte{
		"image type 0":        buildFile(header{Bits: 8}, ""),
		"24-bit pixels":       buildFile(header{Type: 3, Bits: 24}, ""),
		"color map type 2":    buildFile(header{Type: 3, Bits: 8, HasMap: 2}, ""),
		"7-bit color map":     buildFile(header{Type: 1, Bits: 8, HasMap: 1, MapBits: 7}, ""),
		"without a color map": buildFile(header{Type: 1, Bits: 8}, ""),
		"size 0x3":            buildFile(header{Type: 3, Bits: 8, Height: 3}, ""),
		"interleaved":         buildFile(header{Type: 3, Bits: 8, Descriptor: 0x40}, ""),
		"index 1":             buildFile(header{Type: 1, Bits: 8, HasMap: 1, MapLength: 1, MapBits: 16}, "xx\x00\x01"),
		"index 0":             buildFile(header{Type: 1, Bits: 8, HasMap: 1, MapFirst: 1, MapLength: 1, MapBits: 16}, "xx\x00\x01"),
	} {
		_, err := Decode(bytes.NewReader(data))
		if _, ok := errors.AsType[FormatError](err); !ok || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected a FormatError with %q", err, expected)
		}
	}
}

func TestTruncatedFileDoesNotAllocateDeclaredSize(t *testing.T) {
	for _, baseType := range []uint8{typeColor, typeColor | typeRLE} {
		data := buildFile(header{Type: baseType, Bits: 32, Width: 20000, Height: 20000}, strings.Repeat("\xff", 1000))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Decode(bytes.NewReader(data))
		runtime.ReadMemStats(&after)
		if n := after.TotalAlloc - before.TotalAlloc; err == nil || n > 1<<20 {
			t.Errorf("type %d: error %v after allocating %d bytes, expected an error and at most 1 MiB", baseType, err, n)
		}
	}
}

func TestOtherFormatsAreNotDetectedAsTGA(t *testing.T) {
	for expected, encode := range map[string]func(io.Writer, image.Image) error{
		"png":  png.Encode,
		"bmp":  bmp.Encode,
		"gif":  func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
		"jpeg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		"tiff": func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) },
	} {
		var buf bytes.Buffer
		if err := encode(&buf, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
			t.Fatal(err)
		}
		if _, actual, err := image.Decode(&buf); actual != expected || err != nil {
			t.Errorf("expected format %s, actual %q and error %v", expected, actual, err)
		}
	}
	// These have no decoder here, so that the order of registration cannot hide a false match.
	for name, start := range map[string]string{
		"ICO":  "\x00\x00\x01\x00\x01\x00",
		"CUR":  "\x00\x00\x02\x00\x01\x00",
		"AVIF": "\x00\x00\x00\x20ftypavif",
		"WebP": "RIFF\x00\x01\x00\x00WEBPVP8 ",
		"PCX":  "\x0a\x00\x01\x01",
	} {
		if _, _, err := image.Decode(strings.NewReader(start + strings.Repeat("\x20", 99))); err != image.ErrFormat {
			t.Errorf("%s: error %v, expected image.ErrFormat", name, err)
		}
	}
}

// TestTruevisionSamples reads the TGA 2.0 sample set from the directory tga in
// $RASTER_FILES.
func TestTruevisionSamples(t *testing.T) {
	dir := os.Getenv("RASTER_FILES")
	if dir == "" {
		t.Skip("RASTER_FILES is not set")
	}
	for referenceName, names := range map[string][]string{
		"bw.png":    {"cbw8", "ubw8"},
		"color.png": {"ccm8", "ctc16", "ctc24", "ctc32", "ucm8", "utc16", "utc32"},
	} {
		expected, err := png.Decode(bytes.NewReader(readFile(t, dir, referenceName)))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			t.Run(name, func(t *testing.T) { checkDecode(t, readFile(t, dir, name+".tga"), listColors(expected)) })
		}
	}
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "tga", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// FuzzDecode checks that every decodable input round-trips through Encode.
func FuzzDecode(f *testing.F) {
	for _, s := range samples {
		f.Add(s.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := Decode(bytes.NewReader(data)); err == nil {
			checkRoundTrip(t, m)
		}
	})
}
