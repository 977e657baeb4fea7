package ktx2

import (
	"fmt"
	"slices"

	"github.com/raster/raster/internal/unsupported"
)

// A Descriptor is what the data format descriptor says about the decoded texels.
type Descriptor struct {
	// IsSRGB reports that the transfer function of the color channels is sRGB, not linear.
	IsSRGB bool
	// IsPremultiplied reports that the color channels are multiplied by alpha.
	IsPremultiplied bool

	encoding   encoding
	layout     channelLayout
	sliceCount int // for ETC1S: 1, or 2 if a second slice holds the stored alpha channel
}

// IsRedGreen reports that the texture has only red and green channels.
func (d Descriptor) IsRedGreen() bool { return d.layout == layoutRG || d.layout == layoutRRRG }

// An encoding is a format of texels or blocks.
type encoding uint8

const (
	encodingETC1S encoding = iota
	encodingUASTC
	encodingRGB8
	encodingRGBA8
)

// A channelLayout maps the four stored channels to those of the texture.
type channelLayout uint8

const (
	layoutRGBA channelLayout = iota
	layoutRGB
	layoutRRR
	layoutRG
	layoutRRRG // The stored alpha channel holds green.
)

// A descriptorBlock is the total size of the data format descriptor, and its basic block
// without the samples.
type descriptorBlock struct {
	TotalSize, VendorAndType                       uint32
	Version, BlockSize                             uint16
	ColorModel, Primaries, TransferFunction, Flags uint8
	TexelBlockDimensions                           [4]uint8
	PlaneSizes                                     [8]uint8
}

// A format is a supported combination of a color model and its samples.
type format struct {
	colorModel uint8
	channelIDs []uint8
	encoding   encoding
	layout     channelLayout
}

const (
	colorModelETC1S = 163
	colorModelUASTC = 166
)

// basisFormats lists the formats of a file whose vkFormat is VK_FORMAT_UNDEFINED.
var basisFormats = []format{
	{colorModelETC1S, []uint8{0}, encodingETC1S, layoutRGB},
	{colorModelETC1S, []uint8{0, 15}, encodingETC1S, layoutRGBA},
	{colorModelETC1S, []uint8{3}, encodingETC1S, layoutRRR},
	{colorModelETC1S, []uint8{3, 4}, encodingETC1S, layoutRRRG},
	{colorModelETC1S, []uint8{3, 15}, encodingETC1S, layoutRGBA},
	{colorModelUASTC, []uint8{0}, encodingUASTC, layoutRGB},
	{colorModelUASTC, []uint8{3}, encodingUASTC, layoutRGBA},
	{colorModelUASTC, []uint8{4}, encodingUASTC, layoutRRR},
	{colorModelUASTC, []uint8{5}, encodingUASTC, layoutRRRG},
	{colorModelUASTC, []uint8{6}, encodingUASTC, layoutRG},
}

// parseDescriptor reads the data format descriptor of the file data, and checks that it
// agrees with the file's header.
func parseDescriptor(data []byte, h *header) (Descriptor, error) {
	const (
		name                                 = "data format descriptor"
		fixedBlockBytes, bytesPerSample      = 24, 16
		maxSampleCount, channelTypeOffset    = 4, 3
		transferSRGB, premultipliedAlphaFlag = 2, 1
	)
	data, err := sliceRange(data, uint64(h.DescriptorOffset), uint64(h.DescriptorLength), name)
	if err != nil {
		return Descriptor{}, err
	}
	var block descriptorBlock
	samples, err := parseStruct(data, &block, name)
	if err != nil {
		return Descriptor{}, err
	}
	sampleCount := (int(block.BlockSize) - fixedBlockBytes) / bytesPerSample
	if block.VendorAndType != 0 || sampleCount < 1 || sampleCount > len(samples)/bytesPerSample {
		return Descriptor{}, fmt.Errorf("invalid KTX2 %s: a block of type %#x and size %d is not a basic block with samples", name, block.VendorAndType, block.BlockSize)
	}
	channelIDs := make([]uint8, min(sampleCount, maxSampleCount))
	for i := range channelIDs {
		channelIDs[i] = samples[i*bytesPerSample+channelTypeOffset] & 15 // The high bits are qualifiers.
	}
	f, err := findFormat(h.VkFormat, block.ColorModel, channelIDs)
	if err != nil {
		return Descriptor{}, err
	}
	if block.TransferFunction > transferSRGB {
		return Descriptor{}, unsupported.Errorf("unsupported KTX2 transferFunction %d: must be unspecified (0), linear (1) or sRGB (2)", block.TransferFunction)
	}
	if scheme := h.SupercompressionScheme; scheme > schemeZstandard || (scheme == schemeBasisLZ) != (f.encoding == encodingETC1S) {
		return Descriptor{}, unsupported.Errorf("unsupported KTX2 supercompressionScheme %d: must be BasisLZ (1) for ETC1S, and otherwise none (0) or Zstandard (2)", scheme)
	}
	d := Descriptor{
		IsSRGB:          block.TransferFunction == transferSRGB,
		IsPremultiplied: block.Flags&premultipliedAlphaFlag != 0,
		encoding:        f.encoding,
		layout:          f.layout,
		sliceCount:      sampleCount,
	}
	// A red-green texture must be linear, so two sRGB channels are luminance and alpha.
	if d.layout == layoutRRRG && d.IsSRGB {
		d.layout = layoutRGBA
	}
	return d, nil
}

func findFormat(vkFormat uint32, colorModel uint8, channelIDs []uint8) (format, error) {
	const undefined, rgb8UNorm, rgb8SRGB, rgba8UNorm, rgba8SRGB = 0, 23, 29, 37, 43
	switch {
	case vkFormat == rgb8UNorm || vkFormat == rgb8SRGB:
		return format{encoding: encodingRGB8, layout: layoutRGB}, nil
	case vkFormat == rgba8UNorm || vkFormat == rgba8SRGB:
		return format{encoding: encodingRGBA8, layout: layoutRGBA}, nil
	case vkFormat != undefined:
		return format{}, unsupported.Errorf("unsupported KTX2 vkFormat %d: must be ETC1S, UASTC LDR 4×4, R8G8B8 or R8G8B8A8, not an HDR or GPU-specific format", vkFormat)
	case colorModel != colorModelETC1S && colorModel != colorModelUASTC:
		return format{}, unsupported.Errorf("unsupported KTX2 colorModel %d: must be ETC1S (%d) or UASTC LDR 4×4 (%d), not an HDR or other model", colorModel, colorModelETC1S, colorModelUASTC)
	}
	for _, f := range basisFormats {
		if f.colorModel == colorModel && slices.Equal(f.channelIDs, channelIDs) {
			return f, nil
		}
	}
	return format{}, fmt.Errorf("invalid KTX2 channel IDs %v for colorModel %d", channelIDs, colorModel)
}
