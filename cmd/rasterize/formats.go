package main

import (
	"bufio"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"io"
	"os"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/raster/raster/fastpng"
	"github.com/raster/raster/internal/quantize"
	"github.com/raster/raster/tga"
)

// A format is an image file format.
type format struct {
	extension string
	hasAlpha  bool // it stores partial transparency
	encode    func(io.Writer, image.Image) error
}

var (
	jpegFormat = &format{"jpg", false, func(w io.Writer, m image.Image) error {
		return jpeg.Encode(w, m, &jpeg.Options{Quality: 92})
	}}
	tiffFormat = &format{"tiff", true, func(w io.Writer, m image.Image) error {
		return tiff.Encode(w, m, &tiff.Options{Compression: tiff.Deflate})
	}}

	// formats maps each file extension to its format.
	formats = map[string]*format{
		"png": {"png", true, fastpng.Encode},
		"gif": {"gif", false, encodeGIF},
		"bmp": {"bmp", false, bmp.Encode},
		"tga": {"tga", true, tga.Encode},
		"jpg": jpegFormat, "jpeg": jpegFormat,
		"tif": tiffFormat, "tiff": tiffFormat,
	}
)

// encodeGIF writes m with an adaptive palette. A fixed palette has too few shades of any
// one hue for a lit model.
func encodeGIF(w io.Writer, m image.Image) error {
	rgba, ok := m.(*image.RGBA)
	if !ok { // It is a depth image.
		grays := make(color.Palette, 256)
		for i := range grays {
			grays[i] = color.Gray{Y: uint8(i)}
		}
		gray := image.NewGray(m.Bounds())
		draw.Draw(gray, gray.Rect, m, gray.Rect.Min, draw.Src)
		return gif.Encode(w, &image.Paletted{Pix: gray.Pix, Stride: gray.Stride, Rect: gray.Rect, Palette: grays}, nil)
	}
	var colors quantize.Histogram
	colors.Add(rgba)
	background := rgba.RGBAAt(0, 0)
	ctx := context.Background() // An interrupted command does not wait for its encoders.
	palette, err := colors.BuildPalette(ctx, background)
	if err != nil {
		return err
	}
	quantized, err := palette.Convert(ctx, rgba)
	if err != nil {
		return err
	}
	return gif.Encode(w, quantized, nil)
}

// checkIsImage returns an error unless f is an image, which an output may replace.
func (c *command) checkIsImage(f *os.File) error {
	// With ReadAt, the TIFF decoder does not buffer the entire file.
	_, formatName, err := image.DecodeConfig(struct {
		*bufio.Reader
		io.ReaderAt
	}{bufio.NewReader(f), f})
	// TGA has no signature, so other binary files can be mistaken for it.
	if err != nil || formatName == "tga" && c.format != formats["tga"] {
		return errors.New("it is not an image")
	}
	return nil
}
