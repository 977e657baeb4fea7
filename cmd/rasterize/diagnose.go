package main

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/preview"
)

// The likely causes of a blank image.
const (
	causeBackgroundColor = "the model has the color of the background; try another -background"
	causeTransparent     = "its materials, textures or vertex colors are transparent; -mode faces shows its shape"
	causeBackFacing      = "its faces are single-sided and back-facing; try another -view"
	causeNoObjects       = "no object is visible in this pose"
	causeOutsideView     = "the model is outside the view of that -camera"
	causeNonFinite       = "every face has a position that is NaN or infinite"
	causeNoCoverage      = "its faces have no area, are seen edge-on or are thinner than a pixel; " +
		"try another -view or a larger -size, or look for an outlier vertex"
)

// causeLowCoverage is the likely cause of an image that is nearly blank.
const causeLowCoverage = "its parts are small and far apart, or very thin; try a larger -size, or look for an outlier vertex"

// causeLargeMotion is a further cause of low coverage in a clip, whose frames share one framing.
const causeLargeMotion = "; or the clip moves the model over many times its size, and -time frames one pose"

// backgroundTolerance is the maximum difference from the background, in a 16-bit
// channel, of a pixel that counts as background.
const backgroundTolerance = 2 * 0x101

// computeMinForegroundPixels returns the pixel count below which an image is nearly blank: a
// thousandth of the largest square that fits in it.
func (o *options) computeMinForegroundPixels() int {
	size := min(o.preview.Size.X, o.preview.Size.Y)
	return 1 + size*size/1000
}

// diagnoseImage returns a warning with the likely cause if img, the image of stage, is
// blank or nearly blank. Otherwise it returns "".
func (o *options) diagnoseImage(ctx context.Context, stage *preview.Stage, img image.RGBA64Image) (string, error) {
	background := o.preview.Background
	if o.isDepthMode {
		background = color.White
	}
	var motionCause string
	if o.playsClip() && o.camera == nil {
		motionCause = causeLargeMotion
	}
	minCount := o.computeMinForegroundPixels()
	count := countForeground(img, background, minCount)
	if count == 0 {
		cause, err := findBlankCause(ctx, stage.Scene())
		if cause == causeNoCoverage && o.camera != nil {
			cause = causeOutsideView
		} else if cause == causeNoCoverage {
			cause += motionCause
		}
		return "the image is blank: " + cause, err
	}
	// Lines and points cover few pixels by design.
	hasTriangles := func(object raster.Object) bool { return object.Mesh.Primitive == raster.Triangles }
	if count < minCount && slices.ContainsFunc(stage.Scene().Objects, hasTriangles) {
		return fmt.Sprintf("the model covers only %d pixels: %s", count, causeLowCoverage+motionCause), nil
	}
	return "", nil
}

// findBlankCause draws scene repeatedly, and eliminates one possible cause each time
// until a pixel is covered. It modifies scene.
func findBlankCause(ctx context.Context, scene *raster.Scene) (string, error) {
	if len(scene.Objects) == 0 {
		return causeNoObjects, nil
	}
	coverage, black := image.NewAlpha(scene.Viewport), raster.Solid(color.Black)
	var stats raster.Stats
	for _, step := range []struct {
		cause     string
		eliminate func(*raster.Object)
	}{
		{causeBackgroundColor, func(*raster.Object) {}}, // coverage has no background.
		{causeTransparent, func(o *raster.Object) { o.Shader = black }},
		{causeBackFacing, func(o *raster.Object) { o.Cull = raster.CullNone }},
	} {
		for i := range scene.Objects {
			step.eliminate(&scene.Objects[i])
		}
		var err error
		if stats, err = raster.Draw(ctx, coverage, scene); err != nil {
			return "", err
		}
		if countForeground(coverage, color.Transparent, 1) > 0 {
			return step.cause, nil
		}
	}
	if stats.Invalid == stats.Primitives {
		return causeNonFinite, nil
	}
	return causeNoCoverage, nil
}

// countForeground counts the pixels of img that differ from background, up to limit.
func countForeground(img image.RGBA64Image, background color.Color, limit int) (count int) {
	b := color.RGBA64Model.Convert(background).(color.RGBA64)
	absDiff := func(x, y uint16) uint16 { return max(x, y) - min(x, y) }
	bounds := img.Bounds()
	// The model is centered, so a scan that starts at the middle row reaches limit early.
	for row := range bounds.Dy() {
		y := bounds.Min.Y + (row+bounds.Dy()/2)%bounds.Dy()
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			c := img.RGBA64At(x, y)
			if max(absDiff(c.R, b.R), absDiff(c.G, b.G), absDiff(c.B, b.B), absDiff(c.A, b.A)) > backgroundTolerance {
				if count++; count == limit {
					return count
				}
			}
		}
	}
	return count
}
