package imageio

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"strings"

	"github.com/raster/raster/model/internal/imageio/smalljpeg"
	"github.com/raster/raster/model/internal/scan"
)

// decodeJPEG decodes a file at full size, and supplies its end-of-image marker in case
// that is missing. A scan that is truncated is still an error.
func decodeJPEG(r io.Reader) (image.Image, error) {
	return jpeg.Decode(io.MultiReader(r, strings.NewReader("\xff\xd9")))
}

// newJPEGLevelDecoder returns a decoder from package smalljpeg, if that supports the file.
func newJPEGLevelDecoder(f *File, target Target) *Decoder {
	structure := smalljpeg.ReadStructure(f.data)
	if structure.IsTruncated {
		return &Decoder{decode: func(context.Context) (image.Image, error) {
			return nil, errors.New("the file is truncated: it ends before the last JPEG scan")
		}}
	}
	if !isGrayOrYCbCr(f.config) {
		return nil
	}
	// At full size, the planes from image/jpeg are smaller than RGBA. But in a scan of one component,
	// it counts the restart interval in interleaved MCUs, where the standard counts blocks.
	if target.MinimizesMemory && target.Level == 0 && (!structure.HasRestarts || structure.ScanCount == 1) {
		return nil
	}
	for _, level := range []int{selectJPEGLevel(structure, target), 0} {
		source, err := smalljpeg.NewDecoder(f.data, structure, smalljpeg.Options{Level: level, LinearLight: target.LinearLight})
		if err != nil {
			continue
		}
		d := newStripDecoder(source, source.Size().Y, target.AcceptsStrips && (level == 0 || target.LinearLight))
		d.Level, d.Work = level, countPixels(f.config)>>min(target.Level, 1)+estimateScanWork(f.config, structure.ScanCount)
		return d
	}
	return nil
}

// selectJPEGLevel returns the level to decode. Strips at full size are faster than the first two
// levels, and let the downsampler exclude unused texels exactly, but require every coefficient of
// a file that has several scans.
func selectJPEGLevel(structure smalljpeg.Structure, target Target) int {
	switch {
	case target.Level > 2: // The last halving uses a box filter, which is more accurate and by then cheap.
		return min(target.Level-1, smalljpeg.MaxLevel)
	case target.AcceptsStrips && (target.LinearLight || structure.ScanCount == 1):
		return 0
	}
	return target.Level
}

func isGrayOrYCbCr(c image.Config) bool {
	return c.ColorModel == color.GrayModel || c.ColorModel == color.YCbCrModel
}

// estimateScanWork returns the work of the scans that a file has in addition to those of
// common encoders. Each scan of a progressive file can traverse all blocks in a few bytes.
func estimateScanWork(c image.Config, scanCount int) int64 {
	const commonScanCount, scansPerImage = 16, 16
	return countPixels(c) * int64(max(scanCount-commonScanCount, 0)) / scansPerImage
}

// estimateJPEGCost searches for byte sequences and does not parse segments, so its result
// is an upper bound however the decoder resynchronizes in an invalid file.
func estimateJPEGCost(data []byte, c image.Config) (Cost, error) {
	const maxScanCount = 1000
	scanCount := bytes.Count(data, []byte("\xff\xda"))
	if scanCount > maxScanCount {
		return Cost{}, fmt.Errorf("the JPEG has %d scans: the limit is %d", scanCount, maxScanCount)
	}
	cost := Cost{
		Work:         countPixels(c) + estimateScanWork(c, scanCount),
		minFileBytes: countPixels(c) / 64 / 8, // one bit per block
	}
	// A frame header is a marker, a length, the precision, the size and the components.
	// A thumbnail also has one, so the cost covers every match.
	pattern := binary.BigEndian.AppendUint32([]byte{8}, uint32(c.Height)<<16|uint32(c.Width))
	for offset := 0; ; offset++ {
		distance := bytes.Index(data[offset:], pattern)
		if distance < 0 {
			break
		}
		offset += distance
		if offset < 4 || !scan.HasPrefixAt(data, offset-4, "\xff\xc0", "\xff\xc1", "\xff\xc2") {
			continue
		}
		sampleCount := countJPEGSamples(data[offset+len(pattern):], c)
		cost.ImageBytes = max(cost.ImageBytes, sampleCount)
		if isProgressive := data[offset-3] == 0xc2; isProgressive {
			cost.ScratchBytes = max(cost.ScratchBytes, 4*sampleCount) // Every coefficient is stored.
		}
	}
	if !isGrayOrYCbCr(c) { // The planes are converted.
		cost.ImageBytes, cost.ScratchBytes = 4*countPixels(c), cost.ScratchBytes+cost.ImageBytes
	}
	return cost, nil
}

// countJPEGSamples returns the number of samples in all planes. components is the end of
// a frame header: a count, and three bytes for each component.
func countJPEGSamples(components []byte, c image.Config) int64 {
	const maxMCUSide = 32
	if len(components) == 0 {
		return 0
	}
	var totalBlocks, maxBlocks int64 = 0, 1
	for i := 0; i < min(int(components[0]), 4) && 2+3*i < len(components); i++ {
		sampling := components[2+3*i]
		blockCount := int64(sampling>>4) * int64(sampling&15)
		totalBlocks, maxBlocks = totalBlocks+blockCount, max(maxBlocks, blockCount)
	}
	return int64(c.Width+maxMCUSide) * int64(c.Height+maxMCUSide) * totalBlocks / maxBlocks
}
