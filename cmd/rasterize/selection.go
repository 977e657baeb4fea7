package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/preview"
)

// A selection holds the flags that refer to the content of a model file.
type selection struct {
	animation, camera *string  // a name or an index, or nil
	time              *float64 // in seconds, or nil
	plate             int      // as model.Loader.Plate
}

var lights = map[string]preview.Lights{"studio": preview.StudioLights, "file": preview.FileLights}

// newStringParser returns a function that sets *p, even to an empty string.
func newStringParser(p **string) func(string) error {
	return func(s string) error {
		*p = &s
		return nil
	}
}

func (s *selection) setTime(text string) error {
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || !(seconds >= 0) || math.IsInf(seconds, 0) {
		return errors.New("expected a number of seconds that is finite and >= 0, such as 0.5")
	}
	s.time = &seconds
	return nil
}

func (o *options) setVariant(name string) error {
	if name == "" { // preview.Options would select the default materials.
		return errors.New("expected the name of a variant")
	}
	o.preview.Variant = name
	return nil
}

func (s *selection) setPlate(text string) (err error) {
	if strings.EqualFold(text, "all") {
		s.plate = model.AllPlates
	} else if s.plate, err = strconv.Atoi(text); err != nil || s.plate < 1 {
		return errors.New("expected a plate number from 1, or all")
	}
	return nil
}

// playsClip reports whether the output has all frames of an animation clip.
func (s *selection) playsClip() bool { return s.animation != nil && s.time == nil }

// checkSelection returns an error if a flag of o.selection conflicts with another.
func (o *options) checkSelection() error {
	switch p := &o.preview; {
	case o.time != nil && o.animation == nil:
		return errors.New("-time needs -animation")
	case o.playsClip() && o.frameCount > 0:
		return errors.New("-turntable with -animation needs -time, which selects the pose to rotate")
	case o.playsClip() && o.isDepthMode:
		return errors.New("-mode depth with -animation needs -time")
	case o.camera != nil && (p.Side != preview.Corner || p.From != mgl32.Vec3{} || p.Orthographic):
		return errors.New("-camera cannot be combined with -view or -ortho")
	case o.plate > 1 && len(o.inputs) == 0:
		return fmt.Errorf("-plate %d needs a file", o.plate)
	case p.Lights == preview.FileLights && p.Mode != preview.Lit:
		return errors.New("-lights file needs -mode lit")
	}
	return nil
}

// resolveSelection returns a copy of o whose preview options have the indices in m of the
// selected animation and camera.
func (o *options) resolveSelection(m *model.Model) (*options, error) {
	resolved := *o
	var animationError, cameraError error
	resolved.preview.Animation, animationError = findIndex(o.animation, len(m.Animations), m.FindAnimation)
	resolved.preview.Camera, cameraError = findIndex(o.camera, len(m.Cameras), m.FindCamera)
	return &resolved, cmp.Or(animationError, cameraError)
}

// findIndex returns the index of the element that has the name reference, or else reference as
// an index below count. It returns nil if reference is nil.
func findIndex(reference *string, count int, findName func(string) (int, error)) (*int, error) {
	if reference == nil {
		return nil, nil
	}
	index, err := findName(*reference)
	if err == nil {
		return &index, nil
	}
	if index, parseError := strconv.Atoi(*reference); parseError == nil && index >= 0 && index < count {
		return &index, nil
	}
	if count == 1 {
		err = fmt.Errorf("%w (index 0)", err)
	} else if count > 1 {
		err = fmt.Errorf("%w (indices 0 to %d)", err, count-1)
	}
	return nil, err
}

// selectPose returns m in the pose of -time, if that is set. The preview options then have no
// animation, so that they frame that pose alone.
func (o *options) selectPose(ctx context.Context, m *model.Model) (*model.Model, error) {
	if o.time == nil {
		return m, nil
	}
	index := *o.preview.Animation
	o.preview.Animation = nil
	return m.SampleAnimationContext(ctx, index, *o.time)
}

// listWarnings returns the warnings of m, with the flags that resolve them.
func (o *options) listWarnings(m *model.Model) (messages []string) {
	for _, warning := range m.Warnings {
		switch {
		case !errors.Is(warning, model.ErrLightsNotApplied):
			messages = append(messages, warning.Error())
		case o.preview.Lights != preview.FileLights && o.preview.Mode == preview.Lit:
			messages = append(messages, warning.Error()+"; -lights file applies them")
		}
	}
	return messages
}
