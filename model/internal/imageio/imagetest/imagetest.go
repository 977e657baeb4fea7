// Package imagetest creates image files for tests.
package imagetest

import (
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"runtime"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/raster/raster/tga"
)

// MeasureAllocation returns the number of bytes that are allocated while function runs.
func MeasureAllocation(function func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	function()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}

func panicOnError(err error) {
	if err != nil {
		panic(err)
	}
}

func encodeImage(img image.Image, encode func(io.Writer, image.Image) error) string {
	var b strings.Builder
	panicOnError(encode(&b, img))
	return b.String()
}

// EncodePNG returns img as a PNG file.
func EncodePNG(img image.Image) string { return encodeImage(img, png.Encode) }

// EncodeJPEG returns img as a sequential JPEG file of the highest quality.
func EncodeJPEG(img image.Image) string {
	return encodeImage(img, func(w io.Writer, img image.Image) error { return jpeg.Encode(w, img, &jpeg.Options{Quality: 100}) })
}

// NewBlankPNG returns a square PNG whose pixel data is dataBytes zeros, preceded by chunks.
func NewBlankPNG(size int, depth, colorType, interlace byte, dataBytes int, chunks ...string) string {
	return NewPNG(image.Pt(size, size), depth, colorType, interlace, append(chunks, "IDAT"+CompressZlib(make([]byte, dataBytes)))...)
}

// CompressZlib returns data as a zlib stream.
func CompressZlib(data []byte) string {
	var stream strings.Builder
	w := zlib.NewWriter(&stream)
	_, err := w.Write(data)
	panicOnError(errors.Join(err, w.Close()))
	return stream.String()
}

// NewPNG returns a PNG with the given chunks between IHDR and IEND. A chunk is its type and its payload.
func NewPNG(size image.Point, depth, colorType, interlace byte, chunks ...string) string {
	header := binary.BigEndian.AppendUint64([]byte("IHDR"), uint64(size.X)<<32|uint64(size.Y))
	header = append(header, depth, colorType, 0, 0, interlace)
	file := []byte("\x89PNG\r\n\x1a\n")
	for _, chunk := range append(append([]string{string(header)}, chunks...), "IEND") {
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(chunk)-4)), chunk...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE([]byte(chunk)))
	}
	return string(file)
}

// NewGrayJPEG returns a square progressive JPEG with up to four components at full
// resolution. It has one scan of scanBytes bytes, in which each block occupies one bit.
func NewGrayJPEG(width, componentCount, scanBytes int) string {
	newSegment := func(marker byte, payload string) string {
		return string(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(payload)+2))) + payload
	}
	size, count := string(binary.BigEndian.AppendUint32(nil, uint32(width<<16|width))), string(byte(componentCount))
	return "\xff\xd8" + newSegment(0xee, "Adobe\x00\x64\x00\x00\x00\x00\x01") + newSegment(0xdb, "\x00"+strings.Repeat("\x01", 64)) +
		newSegment(0xc2, "\x08"+size+count+"\x01\x11\x00\x02\x11\x00\x03\x11\x00\x04\x11\x00"[:3*componentCount]) +
		newSegment(0xc4, "\x00\x01"+strings.Repeat("\x00", 16)) +
		newSegment(0xda, count+"\x01\x00\x02\x00\x03\x00\x04\x00"[:2*componentCount]+"\x00\x00\x00") +
		strings.Repeat("\x00", scanBytes) + "\xff\xd9"
}

// NewLossyWebP returns a lossy WebP of 64×64 pixels, whose quadrants include black, white and red.
func NewLossyWebP() string {
	data, err := base64.StdEncoding.DecodeString("UklGRmwAAABXRUJQVlA4IGAAAACQBACdASpAAEAAAAAAJYwhwAR4H8A/ADVCuAfgB+gH8A3QACYfe0Sl" +
		"VEul+QAA/v327qv74Mg+/f+Dm7deXkbFU9PiI1AuU/KkiOJiHnCXW2cb8CPafIvWTi+uhwAAAAA=")
	panicOnError(err)
	return string(data)
}

// NewFiles returns a file of each kind, by description. size must be a multiple of 8.
func NewFiles(size int) map[string]string {
	r, pixelCount := image.Rect(0, 0, size, size), size*size
	paletted := image.NewPaletted(r, color.Palette{color.RGBA{255, 0, 0, 255}})
	webpSize := binary.LittleEndian.AppendUint32(nil, uint32((size-1)<<14|(size-1)))
	return map[string]string{
		"PNG":              EncodePNG(image.NewNRGBA(r)),
		"gray PNG":         NewBlankPNG(size, 8, 0, 0, pixelCount+size, "tRNS\x00\x01"),
		"interlaced PNG":   NewBlankPNG(size, 16, 6, 1, 8*pixelCount+size*15/8),
		"JPEG":             EncodeJPEG(image.NewRGBA(r)),
		"progressive JPEG": NewGrayJPEG(size, 3, 3*pixelCount/512+1),
		"CMYK JPEG":        NewGrayJPEG(size, 4, 4*pixelCount/512+1),
		"GIF":              encodeImage(paletted, func(w io.Writer, img image.Image) error { return gif.Encode(w, img, nil) }),
		"BMP":              encodeImage(image.NewRGBA(r), bmp.Encode),
		"TIFF": encodeImage(image.NewRGBA64(r), func(w io.Writer, img image.Image) error {
			return tiff.Encode(w, img, &tiff.Options{Compression: tiff.Deflate})
		}),
		"TGA":           encodeImage(image.NewNRGBA(r), tga.Encode),
		"paletted TGA":  encodeImage(paletted, tga.Encode),
		"lossy WebP":    NewLossyWebP(),
		"lossless WebP": "RIFF\x14\x00\x00\x00WEBPVP8L\x08\x00\x00\x00\x2f" + string(webpSize) + "\x88\x88\x08",
	}
}
