package imageio

import (
	"cmp"
	"context"
	"encoding/binary"
	"image"
	"slices"

	"github.com/raster/raster/model/internal/scan"
)

func estimateWebPCost(data []byte, c image.Config) (Cost, error) {
	paddedPixels := int64(c.Width+15) * int64(c.Height+15)
	cost := Cost{
		ImageBytes:   paddedPixels * 3 / 2,
		ScratchBytes: paddedPixels/32 + int64(len(data)),
		Work:         2 * countPixels(c),
		minFileBytes: int64(binary.LittleEndian.Uint32(data[4:])), // The decoder trusts chunk sizes up to the RIFF size.
	}
	if scan.ContainsAny(data, "VP8L", "ALPH") { // lossless color, or alpha
		// Each group of Huffman trees belongs to a tile of at least 16 pixels, and
		// occupies some bytes of the file.
		const maxGroupCount, bytesPerGroup = 2600, 54 << 10
		groupCount := min(maxGroupCount, paddedPixels/16, int64(len(data))/8)
		cost.ImageBytes = 4 * paddedPixels
		cost.ScratchBytes += 5*paddedPixels + groupCount*bytesPerGroup
	}
	return cost, nil
}

// newWebPDecoder decodes at full size. A lossy image has the limited range of video, with luma
// from 16 to 235 and chroma from 16 to 240, but package webp returns it as an image.YCbCr,
// which has the full range of JPEG.
func newWebPDecoder(f *File, _ Target) *Decoder {
	return &Decoder{Cost: f.cost, decode: func(ctx context.Context) (image.Image, error) {
		img, err := f.decodeFullSize(ctx)
		var planes *image.YCbCr
		switch img := img.(type) {
		case *image.YCbCr:
			planes = img
		case *image.NYCbCrA:
			planes = &img.YCbCr
		default:
			return img, err
		}
		expandRange(ctx, planes.Y, 16, 0, 219)
		expandRange(ctx, planes.Cb, 128, 128, 224)
		expandRange(ctx, planes.Cr, 128, 128, 224)
		return img, cmp.Or(err, ctx.Err())
	}}
}

// expandRange scales samples by 255/srcRange, and offsets them to map srcOrigin to dstOrigin.
// It stops early if ctx ends.
func expandRange(ctx context.Context, samples []byte, srcOrigin, dstOrigin, srcRange int) {
	var table [256]byte
	for value := range table {
		table[value] = byte(min(max(((value-srcOrigin)*255+dstOrigin*srcRange+srcRange/2)/srcRange, 0), 255))
	}
	const samplesPerCheck = 64 << 10
	for chunk := range slices.Chunk(samples, samplesPerCheck) {
		if ctx.Err() != nil {
			return
		}
		for i, value := range chunk {
			chunk[i] = table[value]
		}
	}
}
