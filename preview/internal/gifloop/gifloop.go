// Package gifloop assembles a looping GIF animation whose frames share one palette.
package gifloop

import (
	"context"
	"image"
	"image/color"
	"image/gif"
	"math"

	"github.com/raster/raster/internal/quantize"
)

// maxSampleCount limits the pixels that a palette is built from, and so the histogram's memory.
const maxSampleCount = 6 * quantize.MaxSamplesPerAxis * quantize.MaxSamplesPerAxis

// A Loop describes an animation.
type Loop struct {
	Size       image.Point
	FrameCount int
	// PaletteFrameCount is the number of evenly spaced frames that the palette is built from.
	PaletteFrameCount int
	Duration          int        // of all frames together, in hundredths of a second
	Background        color.RGBA // an opaque color that the palette holds exactly
	// DrawFrame replaces every pixel of dst with the frame at index.
	DrawFrame func(ctx context.Context, dst *image.RGBA, index int) error
}

// Assemble draws the frames and quantizes them.
func (l Loop) Assemble(ctx context.Context) (*gif.GIF, error) {
	var histogram quantize.Histogram
	count := min(l.FrameCount, l.PaletteFrameCount)
	samplesPerAxis := min(int(math.Sqrt(float64(maxSampleCount/count))), quantize.MaxSamplesPerAxis)
	// The palette's frames are retained if they take less memory than the result will, with 4
	// bytes a pixel and then 1 more. Otherwise they are drawn twice.
	retainsFrames, retained := (4+1)*count <= l.FrameCount, map[int]*image.RGBA{}
	var frame *image.RGBA
	for i := range count {
		index := i * l.FrameCount / count
		if frame == nil || retainsFrames {
			frame = image.NewRGBA(image.Rectangle{Max: l.Size})
		}
		if err := l.DrawFrame(ctx, frame, index); err != nil {
			return nil, err
		}
		histogram.AddGrid(frame, samplesPerAxis)
		if retainsFrames {
			retained[index] = frame
		}
	}
	palette, err := histogram.BuildPalette(ctx, l.Background)
	if err != nil {
		return nil, err
	}

	animation := &gif.GIF{
		Config: image.Config{ColorModel: palette.Colors, Width: l.Size.X, Height: l.Size.Y},
		Image:  make([]*image.Paletted, l.FrameCount), Delay: make([]int, l.FrameCount),
	}
	for index, frame := range retained {
		if animation.Image[index], err = palette.Convert(ctx, frame); err != nil {
			return nil, err
		}
	}
	for i := range l.FrameCount {
		animation.Delay[i] = l.computeStartTime(i+1) - l.computeStartTime(i)
		if animation.Image[i] != nil {
			continue
		}
		if err := l.DrawFrame(ctx, frame, i); err != nil {
			return nil, err
		}
		if animation.Image[i], err = palette.Convert(ctx, frame); err != nil {
			return nil, err
		}
	}
	return animation, nil
}

// computeStartTime returns when the frame at index starts. Rounding the start times, instead of
// the delays, keeps the rounding errors from accumulating.
func (l Loop) computeStartTime(index int) int {
	return int(int64(index) * int64(l.Duration) / int64(l.FrameCount))
}
