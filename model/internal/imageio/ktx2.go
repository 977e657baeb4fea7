package imageio

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/raster/raster/model/internal/codec/ktx2"
)

// ktx2Codec is not registered with package image. All its levels come from newLevelDecoder.
var ktx2Codec = &codec{
	decodeConfig: func(data []byte) (image.Config, error) {
		file, err := ktx2.ParseFile(data)
		if err != nil {
			return image.Config{}, err
		}
		return image.Config{ColorModel: color.NRGBAModel, Width: file.Levels[0].Width, Height: file.Levels[0].Height}, nil
	},
	estimateCost:    func([]byte, image.Config) (Cost, error) { return Cost{}, nil },
	newLevelDecoder: newKTX2LevelDecoder,
}

// newKTX2LevelDecoder returns a decoder of the smallest stored level that is at least as
// large as the target. As for other formats, the material and not the file determines
// whether the texels are sRGB.
func newKTX2LevelDecoder(f *File, target Target) *Decoder {
	file, err := ktx2.ParseFile(f.data)
	if err != nil {
		return &Decoder{decode: func(context.Context) (image.Image, error) { return nil, err }}
	}
	d := &Decoder{Level: min(target.Level, len(file.Levels)-1)}
	level := file.Levels[d.Level]
	d.ImageBytes, d.ScratchBytes = level.EstimateMemory()
	const scratchBytesPerWork = 32 // Even the smallest level requires the codebooks.
	d.Work = int64(level.Width)*int64(level.Height) + d.ScratchBytes/scratchBytesPerWork
	d.decode = func(ctx context.Context) (image.Image, error) {
		pixels, err := level.Decode(ctx)
		if err != nil {
			return nil, err
		}
		img := &image.NRGBA{Pix: pixels, Stride: 4 * level.Width, Rect: image.Rect(0, 0, level.Width, level.Height)}
		switch {
		case file.IsRedGreen() && target.IsNormalMap:
			return img, mapPixels(ctx, img, reconstructNormalZ)
		case file.IsPremultiplied:
			return (*image.RGBA)(img), mapPixels(ctx, img, clampColorToAlpha)
		}
		return img, nil
	}
	return d
}

func mapPixels(ctx context.Context, img *image.NRGBA, mapPixel func(pixel *[4]uint8)) error {
	for y := range img.Rect.Dy() {
		if err := ctx.Err(); err != nil {
			return err
		}
		for x := range img.Rect.Dx() {
			mapPixel((*[4]uint8)(img.Pix[y*img.Stride+4*x:]))
		}
	}
	return nil
}

// reconstructNormalZ sets blue to the Z of the unit normal whose X and Y are red and green.
func reconstructNormalZ(pixel *[4]uint8) {
	x, y := 2*int(pixel[0])-255, 2*int(pixel[1])-255
	z := int(math.Sqrt(float64(max(255*255-x*x-y*y, 0))))
	pixel[2] = uint8((z + 256) / 2)
}

// clampColorToAlpha restores the invariant of image.RGBA, which lossy compression violates.
func clampColorToAlpha(pixel *[4]uint8) {
	for i := range 3 {
		pixel[i] = min(pixel[i], pixel[3])
	}
}
