package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/raster/raster/internal/posebound"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/model/internal/assemble"
	"github.com/raster/raster/model/internal/asset"
)

// An Animation describes one of a model's animation clips.
type Animation struct {
	// Name may be empty.
	Name string
	// Duration is the time of the last keyframe, in seconds.
	Duration float64
}

// SampleAnimation returns the model at a time, in seconds, of one of its Animations. Before
// the first keyframe and after the last, it holds their values; to loop, pass the time modulo
// the Duration. Objects is empty if the animation hides everything.
//
// The result shares the textures of m, and the meshes and shaders that the animation does
// not change. It has the variant of m, and the changes of [Model.WithoutPart] and
// [Model.WithPartColor], but no direct changes to m.Objects. m is not modified, so concurrent
// calls are safe. Each call may allocate as much as the load's budget.
func (m *Model) SampleAnimation(animationIndex int, time float64) (*Model, error) {
	return m.SampleAnimationContext(context.Background(), animationIndex, time)
}

// SampleAnimationContext is like [Model.SampleAnimation], and fails when ctx ends.
func (m *Model) SampleAnimationContext(ctx context.Context, animationIndex int, time float64) (*Model, error) {
	if count := m.scene.ClipCount(); animationIndex < 0 || animationIndex >= count {
		return nil, fmt.Errorf("invalid animationIndex %d: the model has %d animations", animationIndex, count)
	}
	if math.IsNaN(time) {
		return nil, fmt.Errorf("invalid time %v: must be a number", time)
	}
	state := m.state
	state.Clip, state.Time = animationIndex, time
	return m.evaluateScene(ctx, state)
}

// FindAnimation returns the index of the first animation that has a name. If there is none,
// the error lists the names.
func (m *Model) FindAnimation(name string) (int, error) {
	return findName("animation", name, m.Animations, func(a Animation) string { return a.Name })
}

// WithVariant returns the model with the materials of one of its Variants. It retains the pose
// of m, and shares data with m as [Model.SampleAnimation] does. If there is no such variant,
// the error lists the names.
func (m *Model) WithVariant(ctx context.Context, name string) (*Model, error) {
	index, err := findName("variant", name, m.scene.VariantNames(), func(name string) string { return name })
	if err != nil {
		return nil, err
	}
	state := m.state
	state.Variant = index
	return m.evaluateScene(ctx, state)
}

// evaluateScene returns a copy of m in another state.
func (m *Model) evaluateScene(ctx context.Context, state assemble.State) (*Model, error) {
	frame, err := m.scene.Evaluate(ctx, state)
	if err != nil {
		return nil, err
	}
	result := *m
	result.state = state
	result.setFrame(frame)
	for _, edit := range m.partEdits {
		edit(&result)
	}
	return &result, nil
}

func (m *Model) setFrame(frame *assemble.Frame) {
	m.Objects, m.Bounds, m.Origin = frame.Objects, frame.Bounds, frame.Origin
	if m.scene != nil {
		*sealed.FieldValue(&m.poseBoundField) = posebound.Selection{Source: m.scene, Variant: m.state.Variant}
	}
	m.Parts = convertEach(frame.Parts, func(part assemble.Part) Part { return Part(part) })
	m.Cameras, m.Lights = convertEach(frame.Cameras, convertCamera), convertEach(frame.Lights, convertLight)
}

func convertClip(clip asset.Clip) Animation {
	return Animation{Name: clip.Name, Duration: clip.Duration}
}

// convertEach converts each element of a slice. It returns nil for an empty one.
func convertEach[From, To any](values []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(values))
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}

// findName returns the index of the first element that has a name, or an error that lists the
// names. noun says what the elements are.
func findName[T any](noun, name string, elements []T, getName func(T) string) (int, error) {
	const maxListedCount = 100
	if index := slices.IndexFunc(elements, func(element T) bool { return getName(element) == name }); index >= 0 {
		return index, nil
	}
	if len(elements) == 0 {
		return 0, fmt.Errorf("unknown %s %.200q: the model has no %[1]ss", noun, name)
	}
	var quotedNames []string
	for _, element := range elements {
		if len(quotedNames) == maxListedCount {
			quotedNames = append(quotedNames, "...")
			break
		}
		if quoted := fmt.Sprintf("%.200q", getName(element)); !slices.Contains(quotedNames, quoted) {
			quotedNames = append(quotedNames, quoted)
		}
	}
	if slices.Equal(quotedNames, []string{`""`}) {
		return 0, fmt.Errorf("unknown %s %.200q: the model has only unnamed %[1]ss", noun, name)
	}
	return 0, fmt.Errorf("unknown %s %.200q: the model has %s", noun, name, strings.Join(quotedNames, ", "))
}
