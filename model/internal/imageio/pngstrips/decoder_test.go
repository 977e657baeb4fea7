package pngstrips

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/model/internal/imageio/imagetest"
	"github.com/raster/raster/model/internal/imageio/readahead"
)

var colorTypes = []byte{gray, rgb, paletted, grayAlpha, rgba}

// newFile returns a PNG of filtered rows, whose data is split into two chunks. Its palette lacks
// most indices.
func newFile(size image.Point, colorType byte, rows []byte) []byte {
	var chunks []string
	if colorType == paletted {
		chunks = []string{"PLTE" + strings.Repeat("palette", 30), "tRNS" + strings.Repeat("\x00\x80\xff", 30)}
	}
	stream := imagetest.CompressZlib(rows)
	return []byte(imagetest.NewPNG(size, 8, colorType, 0, append(chunks, "IDAT"+stream[:5], "IDAT", "IDAT"+stream[5:], "tEXtkey\x00value")...))
}

// newRandomRows returns rows with random filters, whose differences are below maxDifference.
func newRandomRows(r *rand.Rand, size image.Point, colorType byte, maxDifference int) []byte {
	rowBytes := 1 + size.X*int(channelCounts[colorType])
	rows := make([]byte, size.Y*rowBytes)
	for i := range rows {
		if rows[i] = byte(r.IntN(maxDifference)); i%rowBytes == 0 {
			rows[i] = byte(min(r.IntN(maxFilterType+3), maxFilterType))
		}
	}
	return rows
}

// compareWithStandardDecoder checks that a file, which NewDecoder must accept, gives the pixels of
// package image/png or, like it, an error.
func compareWithStandardDecoder(t *testing.T, data []byte, stripHeight int) {
	t.Helper()
	expected, expectedErr := png.Decode(bytes.NewReader(data))
	top, err := 0, error(nil)
	for strip, stripErr := range NewDecoder(data).DecodeStrips(t.Context(), stripHeight) {
		if err = stripErr; err != nil || expectedErr != nil {
			continue
		}
		size := strip.Bounds().Size()
		if reflect.TypeOf(strip) != reflect.TypeOf(expected) || size.X != expected.Bounds().Dx() {
			t.Fatalf("expected a strip of %T %v, actual %T %v", expected, expected.Bounds(), strip, size)
		}
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			if a, e := color.NRGBAModel.Convert(strip.At(x, y)), color.NRGBAModel.Convert(expected.At(x, top+y)); a != e {
				t.Fatalf("%T %v, pixel (%d,%d): expected %v, actual %v", expected, expected.Bounds(), x, top+y, e, a)
			}
		}
		top += size.Y
	}
	if (err == nil) != (expectedErr == nil) || err == nil && top != expected.Bounds().Dy() {
		t.Fatalf("expected error %v, actual %v after %d rows", expectedErr, err, top)
	}
}

func TestPixelsMatchStandardDecoder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, colorType := range colorTypes {
		for i, size := range []image.Point{{1, 40}, {maxNarrowWidth, 33}, {maxNarrowWidth + 1, 1}, {16, 16}, {37, 50}, {64, 17}} {
			// Small differences cause ties in Paeth's predictor.
			data := newFile(size, colorType, newRandomRows(r, size, colorType, []int{256, 3}[i%2]))
			rastertest.ForEachISA(func(kernel.ISA) {
				compareWithStandardDecoder(t, data, 16)
				compareWithStandardDecoder(t, data, size.Y)
			})
		}
	}
}

func TestReadingAheadMatchesStandardDecoder(t *testing.T) {
	size := image.Pt(1024, 260)
	if readahead.CountSlots(size) == 1 {
		t.Fatalf("expected several slots for the size %v", size)
	}
	rows := bytes.Repeat(newRandomRows(rand.New(rand.NewPCG(1, 2)), image.Pt(size.X, 13), gray, 256), size.Y/13)
	compareWithStandardDecoder(t, newFile(size, gray, rows), 16)
}

func TestInvalidDataIsAnError(t *testing.T) {
	for _, width := range []int{maxNarrowWidth, maxNarrowWidth + 1} {
		checkInvalidData(t, image.Pt(width, 20))
	}
}

func checkInvalidData(t *testing.T, size image.Point) {
	t.Helper()
	rows := make([]byte, (1+size.X)*size.Y)
	corrupted := newFile(size, gray, rows)
	corrupted[len(corrupted)-20] ^= 1
	for expected, data := range map[string][]byte{
		"not enough pixel data": newFile(size, gray, rows[1:]),
		"too much pixel data":   newFile(size, gray, append(rows, 0)),
		"filter type 5":         newFile(size, gray, append([]byte{5}, rows[1:]...)),
		"invalid checksum":      corrupted,
		"invalid zlib header":   []byte(imagetest.NewPNG(size, 8, gray, 0, "IDATtext")),
		"corrupt input":         []byte(imagetest.NewPNG(size, 8, gray, 0, "IDAT\x78\x01\xff\xff\xff\xff")),
	} {
		var actual error
		for _, err := range NewDecoder(data).DecodeStrips(t.Context(), 16) {
			actual = err
		}
		if actual == nil || !strings.Contains(actual.Error(), expected) {
			t.Errorf("expected %q in the error, actual %v", expected, actual)
		}
	}
}

func TestUnusualFilesAreDeclined(t *testing.T) {
	size, data := image.Pt(1, 1), "IDAT"+imagetest.CompressZlib([]byte{0, 0})
	for name, file := range map[string]string{
		"16 bits":         imagetest.NewPNG(size, 16, gray, 0, data),
		"interlaced":      imagetest.NewPNG(size, 8, gray, 1, data),
		"color key":       imagetest.NewPNG(size, 8, gray, 0, "tRNS\x00\x00", data),
		"no palette":      imagetest.NewPNG(size, 8, paletted, 0, data),
		"no data":         imagetest.NewPNG(size, 8, gray, 0),
		"separated IDATs": imagetest.NewPNG(size, 8, gray, 0, data, "tEXt", "IDAT"),
		"truncated":       imagetest.NewPNG(size, 8, gray, 0, data)[:50],
	} {
		if NewDecoder([]byte(file)) != nil {
			t.Errorf("%s: expected no decoder", name)
		}
	}
}

func TestCancellationEndsDecoding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range NewDecoder(newFile(image.Pt(1, 64), gray, make([]byte, 2*64))).DecodeStrips(ctx, 16) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("expected one strip and context.Canceled, actual %v", errs)
	}
}

// FuzzRows compares the decoders on any filtered rows. Mutations of a whole file would almost
// never have valid checksums.
func FuzzRows(f *testing.F) {
	for i, colorType := range colorTypes {
		f.Add(newRandomRows(rand.New(rand.NewPCG(1, 2)), image.Pt(5, 18), colorType, 256), uint8(4), uint8(i))
	}
	f.Fuzz(func(t *testing.T, rows []byte, lastColumn, typeIndex uint8) {
		colorType, width := colorTypes[int(typeIndex)%len(colorTypes)], int(lastColumn)+1
		height := max(len(rows)/(1+width*int(channelCounts[colorType])), 1)
		compareWithStandardDecoder(t, newFile(image.Pt(width, height), colorType, rows), 16)
	})
}
