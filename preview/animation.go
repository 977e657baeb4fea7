package preview

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"iter"
	"math"

	"github.com/raster/raster/model"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/preview/internal/gifloop"
)

// MaxFrames is the maximum number of frames in a GIF. In a turntable, more frames would each
// last less than 1/50 second, and browsers lengthen such delays.
const MaxFrames = 200

// turntablePaletteFrames is the number of views that show all colors of a model.
const turntablePaletteFrames = 6

// These times are in hundredths of a second, the unit of GIF.
const (
	revolutionTime = 400 // of a turntable
	frameTime      = 4   // of an animation, unless it would exceed MaxFrames
	minFrameTime   = 2
	maxFrameTime   = math.MaxUint16
)

// Turntable returns a looping animation, for [gif.EncodeAll], in which m rotates once in
// four seconds. 36 frames suit a thumbnail. The frames may have MaxPixels pixels in total,
// at one byte each, and the background must be opaque. o.Animation must be nil.
//
// The frames have one scale and one palette, so the model neither jitters nor flickers.
func Turntable(ctx context.Context, m *model.Model, o Options, frames int) (*gif.GIF, error) {
	if frames < 1 || frames > MaxFrames {
		return nil, fmt.Errorf("preview: invalid frame count %d: must be from 1 to %d", frames, MaxFrames)
	}
	if o.Animation != nil {
		return nil, fmt.Errorf("preview: invalid Animation %d: must be nil for a turntable", *o.Animation)
	}
	s, views, err := newStage(ctx, m, o, frames)
	if err != nil {
		return nil, err
	}
	loop := gifloop.Loop{FrameCount: frames, PaletteFrameCount: turntablePaletteFrames, Duration: revolutionTime}
	return s.assembleGIF(ctx, loop, func(index int) error { return s.applyView(ctx, s.state, views[index]) })
}

// Animate returns the clip o.Animation of m as a looping animation, for [gif.EncodeAll]. It
// has the clip's duration, and [Options.FrameCount] frames. The background must be opaque.
//
// The frames have one framing, one ground and one palette.
func Animate(ctx context.Context, m *model.Model, o Options) (*gif.GIF, error) {
	if o.Animation == nil {
		return nil, errors.New("preview: Animation is nil: Animate needs the index of a clip")
	}
	s, err := NewStage(ctx, m, o)
	if err != nil {
		return nil, err
	}
	duration, frameCount := m.Animations[*o.Animation].Duration, o.FrameCount(m)
	// The palette is built from all frames, because a color may appear in only one.
	loop := gifloop.Loop{FrameCount: frameCount, PaletteFrameCount: frameCount, Duration: convertDuration(duration, frameCount)}
	return s.assembleGIF(ctx, loop, func(index int) error {
		return s.SetTime(ctx, duration*float64(index)/float64(frameCount))
	})
}

// FrameCount returns the number of frames that [Animate] draws for m: 25 a second, or fewer if
// that would exceed MaxFrames, or MaxPixels in total. Each takes one byte a pixel. It returns
// 0 if o.Animation is not a clip of m.
func (o Options) FrameCount(m *model.Model) int {
	if m == nil || o.Animation == nil || *o.Animation < 0 || *o.Animation >= len(m.Animations) {
		return 0
	}
	size := o.withDefaults(m).clampSize()
	return max(1, min(countFrames(m.Animations[*o.Animation].Duration), MaxPixels/(size.X*size.Y)))
}

// countFrames returns the number of frames for a duration in seconds, at any image size.
func countFrames(duration float64) int {
	return max(1, min((convertDuration(duration, MaxFrames)+frameTime/2)/frameTime, MaxFrames))
}

// convertDuration converts seconds to the nearest duration that frameCount frames can have.
func convertDuration(seconds float64, frameCount int) int {
	if !(seconds > minFrameTime/100.0) {
		return minFrameTime
	}
	return int(min(math.Round(100*seconds), float64(frameCount*maxFrameTime)))
}

// SetTime replaces the pose with that of Options.Animation at a time in seconds, as
// [model.Model.SampleAnimation] describes. The framing, the ground and the exposure do not change.
func (s *Stage) SetTime(ctx context.Context, time float64) error {
	if s.options.Animation == nil {
		return fmt.Errorf("preview: cannot set the time to %v: Options.Animation is nil", time)
	}
	state := s.state
	var err error
	if state.pose, err = s.preparePose(ctx, time); err != nil {
		return err
	}
	return s.applyState(ctx, state)
}

// measureFrames returns the geometry at each frame of the animation, and at its end. It holds
// one pose at a time.
func (s *Stage) measureFrames(ctx context.Context) iter.Seq2[*framing.Geometry, error] {
	duration := s.source.Animations[*s.options.Animation].Duration
	return func(yield func(*framing.Geometry, error) bool) {
		for i, count := 0, countFrames(duration); i <= count; i++ {
			pose, err := s.measurePose(ctx, duration*float64(i)/float64(count))
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(pose.geometry, nil) {
				return
			}
		}
	}
}

// measureAnimation sets s.extent to that of the animation, if there is one.
func (s *Stage) measureAnimation(ctx context.Context) error {
	if s.options.Animation == nil {
		return nil
	}
	s.extent = framing.NewEmptyExtent(framing.NewUprightBasis(s.options.Up))
	for geometry, err := range s.measureFrames(ctx) {
		if err != nil {
			return err
		}
		s.extent.Unite(&geometry.Extent)
	}
	return nil
}

// assembleGIF completes loop, and draws each of its frames after a call of selectFrame. The
// first frame must be current.
func (s *Stage) assembleGIF(ctx context.Context, loop gifloop.Loop, selectFrame func(index int) error) (*gif.GIF, error) {
	loop.Size, loop.Background = s.options.Size, color.RGBAModel.Convert(s.options.Background).(color.RGBA)
	if loop.Size.X*loop.Size.Y > MaxPixels/loop.FrameCount {
		return nil, fmt.Errorf("preview: %d frames of Size %d×%d exceed the limit of %d pixels", loop.FrameCount, loop.Size.X, loop.Size.Y, MaxPixels)
	}
	if loop.Background.A != 0xff {
		return nil, fmt.Errorf("preview: invalid Background alpha %d: must be 255 for a GIF", loop.Background.A)
	}
	currentIndex := 0
	loop.DrawFrame = func(ctx context.Context, dst *image.RGBA, index int) error {
		if index != currentIndex {
			if err := selectFrame(index); err != nil {
				return err
			}
			currentIndex = index
		}
		return s.Draw(ctx, dst)
	}
	return loop.Assemble(ctx)
}
