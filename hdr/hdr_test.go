package hdr_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/hdr"
)

const prefix = "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n"

func decodeString(t *testing.T, file string) *hdr.Image {
	t.Helper()
	m, format, err := image.Decode(strings.NewReader(file))
	if err != nil || format != "hdr" {
		t.Fatalf("format %q, error %v, expected \"hdr\" and nil", format, err)
	}
	return m.(*hdr.Image)
}

// encodedScanlines holds three encodings of 2 pixels of one color and 298 of another.
var encodedScanlines = map[string]string{
	"flat":        strings.Repeat("\x80\x40\x20\x81", 2) + strings.Repeat("\x01\x01\xc0\x81", 298),
	"interleaved": "\x80\x40\x20\x81\x01\x01\x01\x01" + "\x01\x01\xc0\x81\x01\x01\x01\x29\x01\x01\x01\x01",
	"planar": "\x02\x02\x01\x2c" + "\x02\x80\x80\xff\x01\xff\x01\xac\x01" + "\x82\x40\xff\x01\xff\x01\xac\x01" +
		"\x82\x20\x80" + strings.Repeat("\xc0", 128) + "\xff\xc0\xab\xc0" + "\xff\x81\xff\x81\xae\x81",
}

func TestEncodingsMayBeMixed(t *testing.T) {
	m := decodeString(t, prefix+"-Y 3 +X 300\n"+encodedScanlines["planar"]+encodedScanlines["interleaved"]+encodedScanlines["flat"])
	if string(m.Pix) != strings.Repeat(encodedScanlines["flat"], 3) {
		t.Errorf("actual pixels %x, expected three copies of the flat scanline", m.Pix)
	}
	if actual, expected := m.RadianceAt(1, 2), (mgl32.Vec3{128.5 / 128, 64.5 / 128, 32.5 / 128}); actual != expected {
		t.Errorf("actual radiance %v, expected %v", actual, expected)
	}
}

func TestOrientations(t *testing.T) {
	// The image has the rows abc and def, from the top.
	for resolution, order := range map[string]string{
		"-Y 2 +X 3": "abcdef", "-Y 2 -X 3": "cbafed", "+Y 2 +X 3": "defabc", "+Y 2 -X 3": "fedcba",
		"+X 3 -Y 2": "adbecf", "+X 3 +Y 2": "daebfc", "-X 3 -Y 2": "cfbead", "-X 3 +Y 2": "fcebda",
	} {
		expand := func(letters string) string { return strings.Join(strings.Split(letters, ""), "xyz") + "xyz" }
		if m := decodeString(t, prefix+resolution+"\n"+expand(order)); m.Rect != image.Rect(0, 0, 3, 2) || string(m.Pix) != expand("abcdef") {
			t.Errorf("%s: actual bounds %v and pixels %q, expected 3×2 and %q", resolution, m.Rect, m.Pix, expand("abcdef"))
		}
	}
}

func TestExposureIsRemoved(t *testing.T) {
	m := decodeString(t, "#?RGBE\r\nEXPOSURE=2\r\n\tEXPOSURE=7\r\nEXPOSURE= 4e0\r\nCOLORCORR=1 2 0.5\r\n\r\n-Y 1 +X 1\r\n\x80\x80\x80\x88")
	if actual, expected := m.RadianceAt(0, 0), (mgl32.Vec3{128.5 / 8, 128.5 / 16, 128.5 / 4}); actual != expected {
		t.Errorf("actual radiance %v, expected %v", actual, expected)
	}
}

func TestAtEncodesSRGB(t *testing.T) {
	for i := range 16 * 128 {
		m := &hdr.Image{Pix: []byte{byte(128 + i%128), 0, 0, byte(116 + i/128)}, Rect: image.Rect(0, 0, 1, 1), Scale: mgl32.Vec3{1, 1, 1}}
		linear := min(float64(m.RadianceAt(0, 0)[0]), 1)
		expected := 255 * (1.055*math.Pow(linear, 1/2.4) - 0.055)
		if linear < 0.0031308 {
			expected = 255 * 12.92 * linear
		}
		if actual := m.At(0, 0).(color.RGBA).R; math.Abs(float64(actual)-expected) > 0.501 {
			t.Fatalf("radiance %v: actual value %d, expected %v", linear, actual, expected)
		}
	}
}

func TestInvalidFiles(t *testing.T) {
	for file, expected := range map[string]string{
		"P6\n":                                                             "invalid signature",
		"#?" + strings.Repeat("a\n", 1<<19):                                "header exceeds",
		"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n":                           `unsupported FORMAT "32-bit_rle_xyze"`,
		"#?RADIANCE\nEXPOSURE=0\n\n":                                       `invalid EXPOSURE "0"`,
		"#?RADIANCE\nEXPOSURE=NaN\n\n":                                     `invalid EXPOSURE "NaN"`,
		"#?RADIANCE\nCOLORCORR=1 2\n\n":                                    `invalid COLORCORR "1 2"`,
		"#?\nEXPOSURE=1e30\nEXPOSURE=1e30\n\n-Y 1 +X 1\n":                  "invalid product",
		prefix + "-Y 1 +Y 1\n":                                             "invalid resolution",
		prefix + "*Y 1 +X 1\n":                                             "invalid resolution",
		prefix + "-Y 0 +X 1\n":                                             "invalid size 1×0",
		prefix + "-Y 32767 +X 32767\n":                                     "invalid size 32767×32767",
		prefix + "-Y 1 +X 8\n\x02\x02\x00\x09":                             "scanline 1 of 1: invalid length 9",
		prefix + "-Y 1 +X 8\n\x02\x02\x00\x08\x89a":                        "a run exceeds",
		prefix + "-Y 1 +X 8\n\x02\x02\x00\x08\x00a":                        "length 0",
		prefix + "-Y 1 +X 8\n\x01\x01\x01\x08":                             "precedes the first pixel",
		prefix + "-Y 1 +X 8\nabcd\x01\x01\x01\x08":                         "a run exceeds",
		prefix + "-Y 1 +X 8\nabcd" + strings.Repeat("\x01\x01\x01\x00", 9): "a run exceeds",
	} {
		if _, err := hdr.Decode(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.80q: actual error %v, expected %q", file, err, expected)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for name, scanline := range encodedScanlines {
		file := []byte(prefix + "-Y 1 +X 300\n" + scanline)
		for length := range file {
			if _, err := hdr.DecodeBytes(t.Context(), file[:length]); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("%s, %d bytes: actual error %v, expected io.ErrUnexpectedEOF", name, length, err)
			}
		}
	}
}

func TestInvalidFileAllocatesNoPixels(t *testing.T) {
	file := []byte(prefix + "-Y 4000 +X 300\n" + strings.Repeat(encodedScanlines["interleaved"], 3999))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := hdr.DecodeBytes(t.Context(), file)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 1<<20 {
		t.Errorf("error %v after allocating %d bytes, expected an error and under 1 MiB", err, allocated)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	file := prefix + "-Y 1 +X 1\nabcd"
	_, decodeError := hdr.DecodeBytes(ctx, []byte(file))
	_, resizeError := decodeString(t, file).Resize(ctx, image.Pt(2, 2))
	if !errors.Is(decodeError, context.Canceled) || !errors.Is(resizeError, context.Canceled) {
		t.Errorf("actual errors %v and %v, expected context.Canceled", decodeError, resizeError)
	}
}

func TestResizePreservesEnergy(t *testing.T) {
	computeMean := func(m *hdr.Image) (mean float64) {
		size := m.Rect.Size()
		for i := range size.X * size.Y {
			mean += float64(m.RadianceAt(i%size.X, i/size.X)[0]) / float64(size.X*size.Y)
		}
		return mean
	}
	for x := 40; x < 50; x++ {
		m := &hdr.Image{Pix: make([]byte, 4*100*50), Rect: image.Rect(0, 0, 100, 50), Scale: mgl32.Vec3{3, 3, 3}}
		copy(m.Pix[4*(25*100+x):], "\xc0\xc0\xc0\x90")
		for _, size := range []image.Point{{16, 8}, {37, 19}, {100, 50}, {256, 128}} {
			resized, err := m.Resize(t.Context(), size)
			if err != nil {
				t.Fatal(err)
			}
			if ratio := computeMean(resized) / computeMean(m); math.Abs(ratio-1) > 0.05 {
				t.Errorf("x = %d, size %v: the mean changes by a factor of %v, expected 1 within 0.05", x, size, ratio)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, scanline := range encodedScanlines {
		f.Add(fmt.Appendf(nil, "#?RGBE\nEXPOSURE=2\n\n+X 2 -Y 300\n%s%[1]s", scanline))
	}
	f.Add([]byte("#?\nCOLORCORR=1 2 3\n\n-Y 1 +X 2\n\xff\xff\xff\xff\x00\x00\x00\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, configError := hdr.DecodeConfig(bytes.NewReader(data))
		if config.Width*config.Height > 1<<16 {
			return
		}
		m, err := hdr.DecodeBytes(t.Context(), data)
		if err != nil {
			return
		}
		if configError != nil || m.Rect != image.Rect(0, 0, config.Width, config.Height) {
			t.Fatalf("DecodeConfig returns %v and %v, expected the size of %v and nil", config, configError, m.Rect)
		}
		resized, err := m.Resize(t.Context(), image.Pt(3, 2))
		if err != nil {
			t.Fatal(err)
		}
		if radiance := resized.RadianceAt(1, 1); slices.ContainsFunc(radiance[:], func(v float32) bool { return !(v >= 0 && v <= math.MaxFloat32) }) {
			t.Fatalf("the radiance is %v, expected finite values >= 0", radiance)
		}
	})
}

func TestOnlyAnotherFormatIsErrUnsupported(t *testing.T) {
	for file, expected := range map[string]bool{"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n": true, prefix + "-Y 0 +X 0\n": false} {
		if _, err := hdr.DecodeBytes(t.Context(), []byte(file)); err == nil || errors.Is(err, errors.ErrUnsupported) != expected {
			t.Errorf("%q: actual error %v, expected errors.Is(err, errors.ErrUnsupported) to be %v", file, err, expected)
		}
	}
}
