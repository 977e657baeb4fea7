package preview

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/parallel"
)

// clearTarget sets the pixels of dst within bounds to background. If dst is a Framebuffer,
// it also clears all its depths.
func clearTarget(ctx context.Context, dst draw.Image, bounds image.Rectangle, background color.Color) error {
	// Filling no triangles validates dst. Package image/draw would panic on an invalid one.
	if err := raster.Fill(dst); err != nil {
		return err
	}
	bounds = bounds.Intersect(dst.Bounds())
	switch target := dst.(type) {
	case *raster.Framebuffer:
		if bounds == target.Bounds() {
			target.Clear(background)
			return nil
		}
		target.Depth().Clear()
	case *image.NRGBA:
		// Package image/draw has a fast path only for RGBA, which can hold any four bytes.
		dst, background = (*image.RGBA)(target), color.RGBA(color.NRGBAModel.Convert(background).(color.NRGBA))
	}
	const bandPixels = 1 << 16 // in one task
	src, bandHeight := image.NewUniform(background), bandPixels/max(1, bounds.Dx())
	bandCount, minBandsPerWorker := (bounds.Dy()+bandHeight-1)/bandHeight, math.MaxInt
	if _, ok := dst.(*image.RGBA); ok { // Other types may not allow concurrent calls.
		minBandsPerWorker = 2
	}
	parallel.ForEachTask(bandCount, minBandsPerWorker, func(band int) {
		if y := bounds.Min.Y + band*bandHeight; ctx.Err() == nil {
			draw.Draw(dst, image.Rect(bounds.Min.X, y, bounds.Max.X, min(y+bandHeight, bounds.Max.Y)), src, image.Point{}, draw.Src)
		}
	})
	return ctx.Err()
}
