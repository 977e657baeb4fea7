package textures

import (
	"context"
	"image"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/texture"
	"github.com/raster/raster/model/internal/imageio"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// maxSmallSide is the maximum width and height of an image whose single texels are
// expected to be visible, such as pixel art.
const maxSmallSide = 64

// A job converts an image file to a texture. Its memory is reserved before it runs, and
// it shares no mutable state, so several jobs may run concurrently.
type job struct {
	entryKey
	decoder *imageio.Decoder
	filter  texels.Filter
	used    *texels.Mask // from findUsedTexels at decodedSize; nil disables padding

	maxSide           int
	decodedSize, size image.Point
	isSmall           bool
	cost              int64 // an estimate of the time of run, in the unit of imageio.Cost.Work
	// retainedBytes and mipmapScratchBytes are the memory of raster.NewTextureAs.
	retainedBytes, mipmapScratchBytes int64
}

// A result is a texture and the properties of its texels.
type result struct {
	texture             *raster.Texture
	alpha               texels.AlphaRange
	isSmall, isCoverage bool
}

// newJob returns a job for a texture whose sides do not exceed maxSide, unless that is zero.
// With minimizesMemory, a JPEG is decoded more slowly, or is not averaged in linear light.
func newJob(e *entry, file *imageio.File, maxSide int, minimizesMemory bool) *job {
	level, isSmall := findLevel(file.Size(), maxSide), max(file.Size().X, file.Size().Y) <= maxSmallSide
	target := imageio.Target{
		Level: level, LinearLight: e.isLinearLight && !minimizesMemory, MinimizesMemory: minimizesMemory,
		IsNormalMap: e.isNormalMap,
		// In the excluded cases, the alpha test depends on the whole image or replaces it.
		AcceptsStrips: level > 0 && !isSmall && e.minAlpha <= 0xff,
	}
	j := &job{
		entryKey: e.entryKey,
		decoder:  file.NewDecoder(target),
		filter:   e.selectDownsamplingFilter(),
		maxSide:  maxSide,
		size:     texels.ComputeLevelSize(file.Size(), level),
		isSmall:  isSmall,
	}
	if j.decoder.HasStrips() && texels.IsNarrow(texels.ComputeLevelSize(file.Size(), j.decoder.Level)) { // It will be transposed.
		target.AcceptsStrips = false
		j.decoder = file.NewDecoder(target)
	}
	const workPerFileByte = 4 // Decompression takes longer than the work on each pixel.
	j.cost = j.decoder.Work + workPerFileByte*file.Len()
	j.decodedSize = texels.ComputeLevelSize(file.Size(), j.decoder.Level)
	j.retainedBytes, j.mipmapScratchBytes = texture.EstimateMemory(j.size, texture.Encoding(e.encoding))
	return j
}

// findLevel returns the first mipmap level whose sides do not exceed maxSide, or 0 if
// maxSide is zero.
func findLevel(size image.Point, maxSide int) (level int) {
	for maxSide > 0 && max(size.X, size.Y)>>level > maxSide {
		level++
	}
	return level
}

// selectDownsamplingFilter returns the filter with which the texture is minified when it
// is drawn. The rendered image then does not depend on the size at which it was loaded.
func (e *entry) selectDownsamplingFilter() texels.Filter {
	switch {
	case !e.samplers.hasMipmaps && !e.samplers.hasLinear:
		return texels.Point
	case !e.isLinearLight:
		return texels.Box
	case e.usage == Channels:
		return texels.BoxSRGBStraight
	}
	return texels.BoxSRGB
}

// estimatePeakBytes returns an upper bound of the memory that run uses, including its result.
func (j *job) estimatePeakBytes() int64 {
	bytes := j.retainedBytes + j.mipmapScratchBytes
	pixelCount := texels.CountTexels(j.decodedSize)
	if j.decoder.HasStrips() {
		pixelCount = j.decoder.ImageBytes // A pixel has at least one byte.
	}
	switch j.usage {
	case Mask:
		bytes += pixelCount
	case Channels:
		bytes += 4 * pixelCount
	}
	if srcSize, size := j.decodedSize, j.size; srcSize != size || j.used != nil {
		if texels.IsNarrow(srcSize) {
			srcSize, size = texels.TransposeSize(srcSize), texels.TransposeSize(size)
			bytes += 4 * (2*texels.CountTexels(srcSize) + texels.CountTexels(size))
		}
		bytes += 4*texels.CountTexels(size) + texels.DownsampleBytes(srcSize, size)
		if j.used != nil {
			bytes += texels.FillBytes(size)
		}
	}
	if j.decoder.HasStrips() { // The decoder and the downsampler are active together.
		bytes += j.decoder.ScratchBytes
	}
	return j.decoder.ImageBytes + max(j.decoder.ScratchBytes, bytes)
}

// run decodes the image and creates its texture.
func (j *job) run(ctx context.Context) (r result, err error) {
	convert := j.convertImage
	if j.decoder.HasStrips() {
		convert = j.convertStrips
	}
	img, isCoverage, err := convert(ctx)
	if err != nil {
		return result{}, err
	}
	if channels, ok := img.(*image.RGBA); ok && j.usage == Channels {
		img = (*image.NRGBA)(channels)
	}
	r = result{alpha: texels.OpaqueAlpha, isSmall: j.isSmall, isCoverage: isCoverage}
	if !j.decoder.IsOpaque || j.usage == Mask || j.minAlpha > 0xff {
		r.alpha = texels.ScanAlpha(ctx, img)
	}
	if err := ctx.Err(); err != nil {
		return result{}, err
	}
	r.texture, err = raster.NewTextureAs(img, j.encoding)
	texels.RecycleImage(img)
	return r, err
}

// convertImage returns the texels of an image that is decoded as a whole.
func (j *job) convertImage(ctx context.Context) (img image.Image, isCoverage bool, err error) {
	img, err = j.decoder.Decode(ctx)
	if err != nil {
		return nil, false, err
	}
	img = j.selectChannels(ctx, img, j.scanAlpha(ctx, img))
	if j.minAlpha > 0 && (!j.isSmall || !texels.ScanAlpha(ctx, img).HasFraction) {
		img, isCoverage = j.applyAlphaTest(ctx, img), true
	}
	return j.resampleImage(ctx, img), isCoverage, nil
}

// convertStrips is convertImage for an image that is downsampled while it is decoded.
func (j *job) convertStrips(ctx context.Context) (img image.Image, isCoverage bool, err error) {
	alpha, err := j.scanLeadingStrips(ctx)
	if err != nil {
		return nil, false, err
	}
	downsampler := texels.NewDownsampler(j.decodedSize, j.used, j.size, j.filter)
	for strip, err := range j.decoder.DecodeStrips(ctx) {
		if err != nil {
			return nil, false, err
		}
		if j.usage == OpaqueColor || j.usage == Channels { // Each strip can be converted independently.
			alpha = j.scanAlpha(ctx, strip)
		}
		if strip = j.selectChannels(ctx, strip, alpha); j.minAlpha > 0 {
			strip = j.applyAlphaTest(ctx, strip)
		}
		downsampler.AddStrip(ctx, strip)
	}
	downsampled, used := downsampler.Result()
	texels.FillUnused(ctx, downsampled, used)
	return downsampled, j.minAlpha > 0, nil
}

// scanLeadingStrips returns the range of alpha for the usages in which it determines the meaning of
// the channel. It decodes only the strips that it needs, which is usually the first.
func (j *job) scanLeadingStrips(ctx context.Context) (alpha texels.AlphaRange, err error) {
	if j.decoder.IsOpaque || j.usage != Color && j.usage != Mask {
		return texels.OpaqueAlpha, nil
	}
	for strip, err := range j.decoder.DecodeStrips(ctx) {
		if err != nil {
			return alpha, err
		}
		alpha = alpha.Union(texels.ScanAlpha(ctx, strip))
		if j.usage == Color && alpha.IsOpacity() || j.usage == Mask && !alpha.IsOpaque() {
			break
		}
	}
	return alpha, nil
}

// scanAlpha returns the range of alpha in decoded pixels, if selectChannels requires it.
func (j *job) scanAlpha(ctx context.Context, img image.Image) texels.AlphaRange {
	if j.decoder.IsOpaque || j.usage == ColorAndAlpha {
		return texels.OpaqueAlpha
	}
	return texels.ScanAlpha(ctx, img)
}

// selectChannels returns the channels of img that the usage reads. It may modify img.
func (j *job) selectChannels(ctx context.Context, img image.Image, alpha texels.AlphaRange) image.Image {
	switch {
	case j.usage == Mask:
		return texels.ExtractAlpha(ctx, img, alpha.IsOpaque())
	case alpha.IsOpaque(), j.usage == Color && alpha.IsOpacity():
		return img
	case j.usage == Channels:
		return texels.ExtractChannels(ctx, img)
	}
	return texels.RemoveAlpha(ctx, img)
}

// applyAlphaTest returns img with an alpha of 1 where it passes the test, and 0 elsewhere.
func (j *job) applyAlphaTest(ctx context.Context, img image.Image) image.Image {
	if j.minAlpha > 0xff {
		return image.NewAlpha(image.Rect(0, 0, 1, 1))
	}
	if !texels.ScanAlpha(ctx, img).IsOpaque() {
		texels.ThresholdAlpha(ctx, img, uint8(j.minAlpha))
	}
	return img
}

// resampleImage returns img at the texture's size, with its unused texels padded. It may
// modify img.
func (j *job) resampleImage(ctx context.Context, img image.Image) image.Image {
	size, used := j.size, j.used
	if actual := img.Bounds().Size(); actual != j.decodedSize { // A GIF's frame may be smaller than its screen.
		size, used = texels.ComputeLevelSize(actual, findLevel(actual, j.maxSide)), nil
	}
	if size == img.Bounds().Size() && used == nil {
		return img
	}
	if !texels.IsNarrow(img.Bounds().Size()) {
		return j.downsampleAndPad(ctx, img, used, size)
	}
	transposed := texels.TransposeImage(ctx, img)
	defer texels.RecycleImage(transposed)
	return texels.TransposeImage(ctx, j.downsampleAndPad(ctx, transposed, used, texels.TransposeSize(size)))
}

func (j *job) downsampleAndPad(ctx context.Context, img image.Image, used *texels.Mask, size image.Point) *image.RGBA {
	if size == img.Bounds().Size() && j.decoder.Level == 0 {
		return texels.PadAtlas(ctx, img, used)
	}
	// After any downsampling, the texels adjacent to used ones are padded too.
	downsampled, used := texels.DownsampleImage(ctx, img, used, size, j.filter)
	texels.FillUnused(ctx, downsampled, used)
	return downsampled
}
