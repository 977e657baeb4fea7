package main

import (
	"context"
	"errors"
	"image"
	"image/gif"
	"io"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// A renderResult is the image or the animation of a model.
type renderResult struct {
	encode  func(io.Writer) error
	warning string // set if the image is blank or nearly blank
}

// renderModel draws m, for which o is from resolveSelection. The result is valid until target
// is reused.
func (o *options) renderModel(ctx context.Context, m *model.Model, target renderTarget) (renderResult, error) {
	m, err := o.selectPose(ctx, m)
	switch {
	case err != nil:
		return renderResult{}, err
	case o.preview.Lights == preview.FileLights && len(m.Lights) == 0 && !o.playsClip():
		return renderResult{}, errors.New("-lights file: the model has no lights, or none is visible in this pose")
	case o.isAnimated():
		return o.renderAnimation(ctx, m, target)
	}
	return o.renderImage(ctx, m, target)
}

// renderImage is renderModel for a still image, or for one frame of a turntable or a clip.
func (o *options) renderImage(ctx context.Context, m *model.Model, target renderTarget) (renderResult, error) {
	stage, err := preview.NewStage(ctx, m, o.preview)
	if err != nil {
		return renderResult{}, err
	}
	if o.playsClip() {
		if err := o.seekFirstVisibleFrame(ctx, stage, m); err != nil {
			return renderResult{}, err
		}
	}
	var img image.Image = target.color
	if o.isDepthMode {
		img, err = o.renderDepth(ctx, stage, target.depth)
	} else {
		err = stage.Draw(ctx, target.color)
	}
	if err != nil {
		return renderResult{}, err
	}
	warning, err := o.diagnoseImage(ctx, stage, img.(image.RGBA64Image))
	return renderResult{func(w io.Writer) error { return o.format.encode(w, img) }, warning}, err
}

// seekFirstVisibleFrame sets stage to the first frame of its clip that has an object, or else
// to the last frame.
func (o *options) seekFirstVisibleFrame(ctx context.Context, stage *preview.Stage, m *model.Model) error {
	duration, frameCount := m.Animations[*o.preview.Animation].Duration, o.preview.FrameCount(m)
	for i := 1; i < frameCount && len(stage.Scene().Objects) == 0; i++ {
		if err := stage.SetTime(ctx, duration*float64(i)/float64(frameCount)); err != nil {
			return err
		}
	}
	return nil
}

// renderAnimation is renderModel for a turntable or a clip.
func (o *options) renderAnimation(ctx context.Context, m *model.Model, target renderTarget) (_ renderResult, err error) {
	var animation *gif.GIF
	if o.playsClip() {
		animation, err = preview.Animate(ctx, m, o.preview)
	} else {
		animation, err = preview.Turntable(ctx, m, o.preview, o.frameCount)
	}
	if err != nil {
		return renderResult{}, err
	}
	var still renderResult
	minCount := o.computeMinForegroundPixels()
	isLegible := func(frame *image.Paletted) bool {
		return countForeground(frame, o.preview.Background, minCount) == minCount
	}
	if !slices.ContainsFunc(animation.Image, isLegible) {
		still, err = o.renderImage(ctx, m, target)
	}
	return renderResult{func(w io.Writer) error { return encodeAnimation(w, animation) }, still.warning}, err
}

// renderDepth returns a depth image that is black at the model's nearest point. White is
// reserved for the background.
func (o *options) renderDepth(ctx context.Context, stage *preview.Stage, depth *raster.DepthBuffer) (image.Image, error) {
	if err := stage.DrawDepth(ctx, depth); err != nil {
		return nil, err
	}
	minMargin := float32(1e-3) // It hides the rounding errors of a plane that faces the eye.
	if o.camera != nil {
		minMargin = 1e-6 // A file's near plane may leave the model a tiny range of depths.
	}
	near, far := depth.Range()
	return depth.Gray16(near, far+max(float32((far-near)/8), minMargin)), nil
}
