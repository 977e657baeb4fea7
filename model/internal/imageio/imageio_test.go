package imageio

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio/imagetest"
)

func readFile(t *testing.T, data string) (*File, error) {
	return ReadFile(budget.New(t.Context(), 0, nil).NewAllocator(), strings.NewReader(data), "", 0)
}

func decodeLevel(t *testing.T, data string, level int) (image.Image, error) {
	file, err := readFile(t, data)
	if err != nil {
		return nil, err
	}
	return file.NewDecoder(Target{Level: level}).Decode(t.Context())
}

// runDecoder decodes an image, and discards its pixels.
func runDecoder(ctx context.Context, d *Decoder) (err error) {
	if !d.HasStrips() {
		_, err = d.Decode(ctx)
		return err
	}
	for _, err := range d.DecodeStrips(ctx) {
		if err != nil {
			return err
		}
	}
	return nil
}

func readTestdata(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// assertSimilarImages decodes two files at each level, and compares their pixels.
func assertSimilarImages(t *testing.T, actualFile, expectedFile string, tolerance int) {
	t.Helper()
	for level := range 5 {
		actual, actualErr := decodeLevel(t, actualFile, level)
		expected, expectedErr := decodeLevel(t, expectedFile, level)
		if err := errors.Join(actualErr, expectedErr); err != nil || actual.Bounds() != expected.Bounds() {
			t.Fatalf("level %d: the bounds differ, or the error is %v, expected the level's bounds and nil", level, err)
		}
		for y := range expected.Bounds().Dy() {
			for x := range expected.Bounds().Dx() {
				a, e := color.RGBAModel.Convert(actual.At(x, y)).(color.RGBA), color.RGBAModel.Convert(expected.At(x, y)).(color.RGBA)
				for _, difference := range []int{int(a.R) - int(e.R), int(a.G) - int(e.G), int(a.B) - int(e.B)} {
					if max(difference, -difference) > tolerance {
						t.Fatalf("level %d, pixel (%d,%d): expected %v, actual %v", level, x, y, e, a)
					}
				}
			}
		}
	}
}

func TestDecodingCosts(t *testing.T) {
	for name, data := range imagetest.NewFiles(512) {
		file, err := readFile(t, data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, target := range []Target{{}, {Level: 1}, {Level: 4, LinearLight: true}, {Level: 1, AcceptsStrips: true}, {Level: 3, LinearLight: true, AcceptsStrips: true}} {
			d := file.NewDecoder(target)
			actual := imagetest.MeasureAllocation(func() { err = runDecoder(t.Context(), d) })
			if limit := d.ImageBytes + d.ScratchBytes; err != nil || actual > limit {
				t.Errorf("%s, %+v: allocated %d bytes with error %v, expected at most %d and nil", name, target, actual, err, limit)
			}
		}
	}
}

func TestDecodersObserveCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, data := range imagetest.NewFiles(16) {
		file, err := readFile(t, data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for level := range 2 {
			// Package gif does not wrap the errors of its reader, so errors.Is would not match.
			if err := runDecoder(ctx, file.NewDecoder(Target{Level: level, AcceptsStrips: level > 0})); !strings.Contains(fmt.Sprint(err), context.Canceled.Error()) {
				t.Errorf("%s, level %d: expected context.Canceled, actual %v", name, level, err)
			}
		}
	}
}

func TestEmptyImagesAreRejected(t *testing.T) {
	const jfif = "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
	for name, data := range map[string]string{
		"JPEG of height 0": jfif + "\xff\xc0\x00\x0b\x08\x00\x00\x00\x10\x01\x01\x11\x00\xff\xd9",
		"JPEG of width 0":  jfif + "\xff\xc0\x00\x0b\x08\x00\x10\x00\x00\x01\x01\x11\x00\xff\xd9",
		"GIF of height 0":  "GIF89a\x10\x00\x00\x00\x00\x00\x00",
	} {
		if _, err := readFile(t, data); err == nil || !strings.Contains(err.Error(), "invalid image size") {
			t.Errorf("%s: expected an invalid size, actual error %v", name, err)
		}
	}
}

func TestProgressiveJPEGWithRestarts(t *testing.T) {
	// Two inverse transforms may differ by 1 in each of Y, Cb and Cr.
	assertSimilarImages(t, readTestdata(t, "testdata/420-progressive-restarts.jpg"), readTestdata(t, "testdata/420-without-restarts.jpg"), 3)
}

func TestJPEGWithoutEndMarker(t *testing.T) {
	for _, path := range []string{"testdata/420-without-restarts.jpg", "testdata/420-progressive-restarts.jpg", "smalljpeg/testdata/420-progressive.jpg"} {
		data := readTestdata(t, path)
		for _, suffix := range []string{"", "\xff", "\x00\x00\x00"} {
			assertSimilarImages(t, data[:len(data)-2]+suffix, data, 0)
		}
		for _, length := range []int{len(data) - 12, strings.LastIndex(data, "\xff\xda"), len(data) * 3 / 4} {
			for level := range 2 {
				if _, err := decodeLevel(t, data[:length], level); err == nil {
					t.Errorf("%s, level %d: expected an error for %d of %d bytes", path, level, length, len(data))
				}
			}
		}
	}
}

func TestJPEGScansCountAsWork(t *testing.T) {
	data := imagetest.NewGrayJPEG(8, 1, 1)
	scan := data[strings.Index(data, "\xff\xda") : len(data)-2]
	file, err := readFile(t, strings.Replace(data, scan, strings.Repeat(scan, 900), 1))
	if err != nil {
		t.Fatal(err)
	}
	if actual, minimum := file.NewDecoder(Target{}).Work, int64(50*8*8); actual < minimum {
		t.Errorf("expected work of at least %d, actual %d", minimum, actual)
	}
}

func TestTIFFStripsCannotRereadWithoutLimit(t *testing.T) {
	// Each one-pixel strip is the same zlib stream, which is mostly empty blocks.
	const stripCount, headerBytes = 1024, 8
	stream := "\x78\x01" + strings.Repeat("\x00\x00\x00\xff\xff", 8000) + "\x01\x01\x00\xfe\xff\x00" + "\x00\x01\x00\x01"
	order := binary.LittleEndian
	arrays := uint32(headerBytes + len(stream))
	data := append(order.AppendUint32([]byte("II*\x00"), arrays+8*stripCount), stream...)
	for _, value := range []uint32{headerBytes, uint32(len(stream))} {
		for range stripCount {
			data = order.AppendUint32(data, value)
		}
	}
	fields := [][3]uint32{ // tag, count, value
		{256, 1, 1}, {257, 1, stripCount}, {258, 1, 8}, {259, 1, 8}, {262, 1, 1},
		{273, stripCount, arrays}, {278, 1, 1}, {279, stripCount, arrays + 4*stripCount},
	}
	data = order.AppendUint16(data, uint16(len(fields)))
	for _, field := range fields {
		const longType = 4
		data = order.AppendUint32(order.AppendUint32(order.AppendUint32(data, field[0]|longType<<16), field[1]), field[2])
	}
	if _, err := decodeLevel(t, string(data), 0); err == nil || !strings.Contains(err.Error(), "same bytes") {
		t.Errorf("expected an error about repeated bytes, actual %v", err)
	}
}

func TestLossyWebPHasFullRange(t *testing.T) {
	img, err := decodeLevel(t, imagetest.NewLossyWebP(), 0)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[color.RGBA]int{}
	for i := range 64 * 64 {
		counts[color.RGBAModel.Convert(img.At(i%64, i/64)).(color.RGBA)]++
	}
	if black, white := counts[color.RGBA{A: 255}], counts[color.RGBA{255, 255, 255, 255}]; black != 1024 || white != 1024 {
		t.Errorf("expected 1024 black and 1024 white pixels, actual %d and %d", black, white)
	}
	for c := range counts {
		if c.R > c.B && (c.R < 253 || c.G > 2 || c.B > 2) {
			t.Errorf("expected pure red, actual %v", c)
		}
	}
}
