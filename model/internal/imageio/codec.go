package imageio

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/raster/raster/hdr"
	"github.com/raster/raster/internal/unsupported"
	"github.com/raster/raster/model/internal/codec/ktx2"
	"github.com/raster/raster/model/internal/imageio/pngstrips"
	"github.com/raster/raster/model/internal/scan"
	"github.com/raster/raster/tga"
)

// A codec is an image format.
type codec struct {
	decodeConfig func(data []byte) (image.Config, error)
	decode       func(io.Reader) (image.Image, error)
	estimateCost func(data []byte, c image.Config) (Cost, error)
	// newLevelDecoder, if not nil, implements File.NewDecoder for a format that can decode
	// a mipmap level or strips directly. A nil result selects decode.
	newLevelDecoder func(f *File, target Target) *Decoder
}

// codecs is indexed by the format names of package image.
var codecs = map[string]*codec{
	"png":  {adaptDecodeConfig(png.DecodeConfig), png.Decode, estimatePNGCost, newPNGDecoder},
	"jpeg": {adaptDecodeConfig(jpeg.DecodeConfig), decodeJPEG, estimateJPEGCost, newJPEGLevelDecoder},
	"gif":  {adaptDecodeConfig(gif.DecodeConfig), gif.Decode, estimateGIFCost, nil},
	"bmp":  {adaptDecodeConfig(bmp.DecodeConfig), bmp.Decode, estimateBMPCost, nil},
	"tiff": {adaptDecodeConfig(tiff.DecodeConfig), tiff.Decode, estimateTIFFCost, nil},
	"webp": {adaptDecodeConfig(webp.DecodeConfig), webp.Decode, estimateWebPCost, newWebPDecoder},
	"hdr":  {adaptDecodeConfig(hdr.DecodeConfig), hdr.Decode, estimateHDRCost, newHDRDecoder},
	"tga":  {decodeTGAConfig, tga.Decode, estimateTGACost, nil},
}

// registeredCodec decodes any other format that the program has registered with package image.
var registeredCodec = &codec{
	decodeConfig: func(data []byte) (image.Config, error) {
		c, _, err := image.DecodeConfig(bytes.NewReader(data))
		return c, err
	},
	decode: decodeRegisteredFormat,
	estimateCost: func(data []byte, c image.Config) (Cost, error) {
		return Cost{ImageBytes: 8 * countPixels(c), ScratchBytes: 8*countPixels(c) + 2*int64(len(data)), Work: countPixels(c)}, nil
	},
}

// decodeRegisteredFormat copies the parts of an image that package texels would modify or reuse,
// because the program's decoder may retain them.
func decodeRegisteredFormat(r io.Reader) (image.Image, error) {
	img, _, err := image.Decode(r)
	if err != nil {
		return nil, err
	}
	switch img := img.(type) {
	case *image.RGBA:
		return cloneImage(img), nil
	case *image.NRGBA:
		return (*image.NRGBA)(cloneImage((*image.RGBA)(img))), nil
	case *image.Paletted:
		return &image.Paletted{Pix: img.Pix, Stride: img.Stride, Rect: img.Rect, Palette: slices.Clone(img.Palette)}, nil
	case *image.Alpha:
		return &image.Alpha{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}, nil
	case *image.NRGBA64:
		return &image.NRGBA64{Pix: slices.Clone(img.Pix), Stride: img.Stride, Rect: img.Rect}, nil
	case *image.NYCbCrA:
		return &image.NYCbCrA{YCbCr: img.YCbCr, A: slices.Clone(img.A), AStride: img.AStride}, nil
	case *image.Gray, *image.Gray16, *image.CMYK:
	case draw.RGBA64Image:
		clone := image.NewRGBA64(img.Bounds())
		draw.Draw(clone, clone.Rect, img, clone.Rect.Min, draw.Src)
		return clone, nil
	}
	return img, nil
}

func cloneImage(src *image.RGBA) *image.RGBA {
	dst := image.NewRGBA(src.Rect)
	draw.Draw(dst, dst.Rect, src, src.Rect.Min, draw.Src)
	return dst
}

// findCodec returns the codec for a file that starts with prefix, or nil.
func findCodec(name string, prefix []byte) *codec {
	if scan.HasPrefixAt(prefix, 0, ktx2.Signature) {
		return ktx2Codec
	}
	// The TIFF decoder would allocate 10 MB before it detects that the prefix is too short.
	if scan.HasPrefixAt(prefix, 0, "II*\x00", "MM\x00*") {
		return codecs["tiff"]
	}
	// DecodeConfig returns the format's name even though it fails on so few bytes.
	const maxSignatureBytes = 32
	_, format, err := image.DecodeConfig(bytes.NewReader(prefix[:min(len(prefix), maxSignatureBytes)]))
	switch {
	case codecs[format] != nil:
		return codecs[format]
	case !errors.Is(err, image.ErrFormat):
		return registeredCodec
	case strings.EqualFold(path.Ext(name), ".tga"): // TGA has no signature, and its header may be unusual.
		return codecs["tga"]
	}
	return nil
}

// markUnsupported makes err match errors.ErrUnsupported if it is a decoder's own error for a
// feature that it does not implement.
func markUnsupported(err error) error {
	if errors.As(err, new(png.UnsupportedError)) || errors.As(err, new(jpeg.UnsupportedError)) ||
		errors.As(err, new(tiff.UnsupportedError)) || errors.Is(err, bmp.ErrUnsupported) {
		return unsupported.Errorf("%w", err)
	}
	return err
}

func adaptDecodeConfig(decodeConfig func(io.Reader) (image.Config, error)) func([]byte) (image.Config, error) {
	return func(data []byte) (image.Config, error) { return decodeConfig(bytes.NewReader(data)) }
}

func countPixels(c image.Config) int64 { return int64(c.Width) * int64(c.Height) }

// estimateImageBytes returns the memory of an image with the size and color model of c.
func estimateImageBytes(c image.Config) int64 {
	if _, isPaletted := c.ColorModel.(color.Palette); isPaletted {
		return countPixels(c)
	}
	switch c.ColorModel {
	case color.GrayModel:
		return countPixels(c)
	case color.Gray16Model:
		return 2 * countPixels(c)
	case color.RGBA64Model, color.NRGBA64Model:
		return 8 * countPixels(c)
	}
	return 4 * countPixels(c)
}

func estimatePNGCost(data []byte, c image.Config) (Cost, error) {
	const (
		// These offsets are in the IHDR chunk, which DecodeConfig has read completely.
		depthOffset, colorTypeOffset, interlaceOffset = 24, 25, 28
		grayColorType                                 = 0
		maxDeflateRatio                               = 1032
	)
	if !scan.HasPrefixAt(data, 12, "IHDR") { // The decoder accepts other chunks before it.
		return Cost{}, png.FormatError("IHDR is not the first chunk")
	}
	depth := int64(data[depthOffset])
	cost := Cost{ImageBytes: estimateImageBytes(c), Work: countPixels(c), minFileBytes: countPixels(c) * depth / 8 / maxDeflateRatio}
	if data[colorTypeOffset] == grayColorType && scan.ContainsAny(data, "tRNS") { // It is decoded as RGBA.
		cost.ImageBytes *= 4
	}
	if depth == 16 {
		cost.Work *= 2
	}
	if data[interlaceOffset] != 0 { // Each pass is a separate image.
		cost.ScratchBytes, cost.Work = cost.ImageBytes, 2*cost.Work
	}
	return cost, nil
}

// newPNGDecoder returns a decoder from package pngstrips, if that supports the file.
func newPNGDecoder(f *File, target Target) *Decoder {
	source := pngstrips.NewDecoder(f.data)
	if source == nil || f.config.Height < source.StripHeight() { // Most of its lanes would be idle.
		return nil
	}
	d := newStripDecoder(source, f.config.Height, target.AcceptsStrips)
	d.Work = f.cost.Work
	return d
}

func estimateGIFCost(_ []byte, c image.Config) (Cost, error) {
	// An interlaced image is copied.
	return Cost{ImageBytes: countPixels(c), ScratchBytes: countPixels(c), Work: countPixels(c)}, nil
}

func estimateBMPCost(_ []byte, c image.Config) (Cost, error) {
	return Cost{ImageBytes: estimateImageBytes(c), Work: countPixels(c), minFileBytes: countPixels(c) / 8}, nil
}

func estimateTIFFCost(data []byte, c image.Config) (Cost, error) {
	// At any depth, the decoder decompresses up to 8 bytes per pixel of a strip or tile
	// into a buffer that doubles. A tile may be larger than the image.
	blockPixels := max(int64(c.Width+16)*int64(c.Height+16), 1024*1024)
	offsetBytes := 2 * 8 * min(int64(len(data)), countPixels(c))
	return Cost{ImageBytes: estimateImageBytes(c), ScratchBytes: 3*8*blockPixels + offsetBytes, Work: 2 * blockPixels}, nil
}

func estimateHDRCost(_ []byte, c image.Config) (Cost, error) {
	const minScanlineBytes = 4
	return Cost{
		ImageBytes: estimateImageBytes(c), ScratchBytes: 4 * int64(c.Height), Work: 2 * countPixels(c),
		minFileBytes: minScanlineBytes * int64(min(c.Width, c.Height)),
	}, nil
}

// newHDRDecoder decodes at full size. Unlike hdr.Decode, it checks the context and does not copy the file.
func newHDRDecoder(f *File, _ Target) *Decoder {
	return &Decoder{Cost: f.cost, decode: func(ctx context.Context) (image.Image, error) { return hdr.DecodeBytes(ctx, f.data) }}
}

// decodeTGAConfig prevents the decoder from copying the whole file to find its palette's alpha.
func decodeTGAConfig(data []byte) (image.Config, error) {
	const maxHeaderBytes = 18 + 255 + 4*65535 // the fixed fields, the ID and the color map
	return tga.DecodeConfig(bytes.NewReader(data[:min(len(data), maxHeaderBytes)]))
}

func estimateTGACost(data []byte, c image.Config) (Cost, error) {
	// The decoder copies the file and expands its runs. 8-bit pixels stay in that copy.
	const maxRunLength = 128
	return Cost{
		ImageBytes:   max(estimateImageBytes(c), int64(len(data))),
		ScratchBytes: estimateImageBytes(c) + 3*int64(len(data)),
		Work:         countPixels(c),
		minFileBytes: countPixels(c) / maxRunLength * 2,
	}, nil
}
