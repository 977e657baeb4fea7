package preview

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview/internal/framing"
)

// A Stage is a model that is framed, lit and ready to draw. Use one to draw into an existing
// image, in bands, from several views, or at several times of an animation.
//
// The methods whose names start with Set each change one property, unless they fail. After
// one is cancelled, Draw and DrawDepth may fail until another succeeds. They must not run
// concurrently with any other method. The other methods are safe for concurrent use.
type Stage struct {
	options Options      // with the defaults applied
	source  *model.Model // with Options.Variant applied
	// extent is that of the model or, with Options.Animation, of all its poses.
	extent framing.Extent
	// fittedView frames the model or Options.Frame. It is unset if the options have a camera.
	fittedView framing.View
	// lightScale is the factor from the intensities of the model's lights to those of package pbr.
	lightScale float32

	state stageState
	view  framing.View // of state
	err   error        // why the remaining fields are not those of state, or nil

	uniforms viewUniforms
	shading  shading
	scene    raster.Scene
	shadow   *raster.Scene // or nil
}

// A stageState holds the properties from which Stage.applyState derives an image.
type stageState struct {
	pose *preparedModel
	// view and projection are the caller's camera, unless projection is zero.
	view, projection mgl32.Mat4
	orbit            Orbit
	position         image.Point
}

// NewStage sets up the image of m. The Stage refers to the model's meshes and textures.
func NewStage(ctx context.Context, m *model.Model, o Options) (*Stage, error) {
	s, _, err := newStage(ctx, m, o, 1)
	return s, err
}

// newStage also returns viewCount views, over which the model rotates once. The Stage has the first.
func newStage(ctx context.Context, m *model.Model, o Options, viewCount int) (*Stage, []framing.View, error) {
	if m == nil {
		return nil, nil, errors.New("preview: the model is nil")
	}
	s := &Stage{options: o.withDefaults(m)}
	err := s.options.validate(m)
	if err != nil {
		return nil, nil, err
	}
	if s.source, err = s.options.applyVariant(ctx, m); err != nil {
		return nil, nil, err
	}
	state := stageState{view: o.View, projection: o.Projection}
	if err := s.measureAnimation(ctx); err != nil {
		return nil, nil, err
	}
	if state.pose, err = s.preparePose(ctx, 0); err != nil {
		return nil, nil, err
	}
	if o.Animation == nil {
		s.extent = state.pose.geometry.Extent
	}
	views, err := s.frameViews(ctx, &state, viewCount)
	if err != nil {
		return nil, nil, err
	}
	if err := s.measureLightScale(ctx, state); err != nil {
		return nil, nil, err
	}
	if err := s.applyView(ctx, state, views[0]); err != nil {
		return nil, nil, err
	}
	return s, views, nil
}

// applyState makes state current.
func (s *Stage) applyState(ctx context.Context, state stageState) error {
	v, err := s.computeView(&state)
	if err != nil {
		return err
	}
	return s.applyView(ctx, state, v)
}

// applyView makes state current, with the view v. It computes all that depends on the view.
func (s *Stage) applyView(ctx context.Context, state stageState, v framing.View) error {
	scene := v.ImageScene()
	if err := validateMatrices(scene); err != nil {
		return err
	}
	scene.Viewport, scene.Samples = scene.Viewport.Add(state.position), s.options.Samples
	if s.err = s.buildScenes(ctx, &state, v, scene); s.err == nil {
		s.state, s.view = state, v
	}
	return s.err
}

// buildScenes sets the scenes and the uniforms of s. scene is that of the image, without objects.
func (s *Stage) buildScenes(ctx context.Context, state *stageState, v framing.View, scene *raster.Scene) (err error) {
	pose := state.pose
	shading, err := s.runDepthPasses(ctx, pose, v)
	if err != nil {
		return err
	}
	scene.Objects = shading.objects
	for i := range pose.objects {
		if clip := pose.objects[i].Clip; clip != nil {
			scene.Objects[i].Clip = new(clip.Add(state.position))
		}
	}
	if pose.densities != nil {
		if scene.Objects, err = s.shadeClouds(ctx, scene.Objects, pose, v, state.position); err != nil {
			return err
		}
	}
	if pose.edges != nil {
		if scene.Objects, err = s.appendEdges(ctx, scene.Objects, pose, v); err != nil {
			return err
		}
	}
	s.shading, s.scene, s.shadow = shading, *scene, nil
	if pose.shadow != nil {
		s.shadow = pose.shadow.BuildScene(v, scene.Viewport)
	}
	return s.drawBackdrop(ctx)
}

// SetPosition moves the top left corner of the image to position, in the coordinates of the
// targets of later draws.
func (s *Stage) SetPosition(ctx context.Context, position image.Point) error {
	const maxCoordinate = 1 << 22 // Shaders have pixel centers as float32.
	if min(position.X, position.Y) < -maxCoordinate || max(position.X, position.Y) > maxCoordinate {
		return fmt.Errorf("preview: invalid position %v: coordinates must be within ±%d", position, maxCoordinate)
	}
	state := s.state
	state.position = position
	return s.applyView(ctx, state, s.view)
}

// Bounds returns the bounds of the full image. They start at (0, 0), or as [Stage.SetPosition] set.
func (s *Stage) Bounds() image.Rectangle { return s.scene.Viewport }

// Draw replaces the pixels of dst within Bounds with those of the image, including the
// background. If dst is a [raster.Framebuffer], Draw first clears its depths. After an
// error, the pixels are undefined.
func (s *Stage) Draw(ctx context.Context, dst draw.Image) error {
	if s.err != nil {
		return s.wrapUpdateError()
	}
	if err := clearTarget(ctx, dst, s.Bounds(), s.options.Background); err != nil {
		return err
	}
	if s.shadow != nil {
		if _, err := s.options.Rasterizer.Draw(ctx, dst, s.shadow); err != nil {
			return err
		}
	}
	_, err := s.options.Rasterizer.Draw(ctx, dst, &s.scene)
	return err
}

// DrawDepth replaces the depths in dst with those of the model. Fragments that are discarded
// or fully transparent have no depth. Nor do those of a blended, textured surface whose
// alpha is below 0.25. Other translucent fragments count as opaque.
func (s *Stage) DrawDepth(ctx context.Context, dst *raster.DepthBuffer) error {
	if dst == nil {
		return errors.New("preview: the DepthBuffer is nil")
	}
	if s.err != nil {
		return s.wrapUpdateError()
	}
	scene := s.Scene()
	scene.Samples, scene.Objects = 0, scene.Objects[:len(s.shading.objects)] // without the edges
	for i, object := range s.state.pose.alphaObjects {
		if err := ctx.Err(); err != nil {
			return err
		}
		applyDepthAlphaTest(&object)
		s.state.pose.prepared.restorePrepared(&object)
		object.Clip, object.Width = scene.Objects[i].Clip, scene.Objects[i].Width
		scene.Objects[i] = object
	}
	dst.Clear()
	_, err := dst.Draw(ctx, scene)
	return err
}

func (s *Stage) wrapUpdateError() error {
	return fmt.Errorf("preview: the last update of the Stage failed: %w", s.err)
}

// Scene returns a copy of the scene that Draw draws over the background and the shadow.
// It starts with the model's objects, in their order, so it suits [raster.Pick], and a
// [raster.Projector] that positions labels. Its shaders are valid until the next call of a
// method whose name starts with Set.
func (s *Stage) Scene() *raster.Scene {
	scene := s.scene
	scene.Objects = slices.Clone(scene.Objects)
	return &scene
}
