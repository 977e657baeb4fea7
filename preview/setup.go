package preview

import (
	"context"
	"fmt"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/preview/internal/pointcloud"
	"github.com/raster/raster/preview/internal/shadow"
)

// A preparedModel holds the state that is common to all views of a model in one pose.
type preparedModel struct {
	// objects are the model's, with default colors and the requested normals.
	objects []raster.Object
	// alphaObjects are the same, with shaders as package depthpass describes.
	alphaObjects []raster.Object
	// occluders are the alphaObjects that count for framing, in mode Lit. The others have no
	// mesh. Only these have their PreparedMesh instead of a Mesh.
	occluders   []raster.Object
	prepared    preparedMeshes
	geometry    *framing.Geometry
	shadow      *shadow.Shadow                       // or nil
	needsShadow bool                                 // computeShadow has yet to succeed.
	edges       edgeSets                             // nil unless the options select them
	densities   map[*raster.Mesh]*pointcloud.Density // of the point clouds, or nil
	cameras     []model.Camera
	lights      []model.Light // nil unless the options select them
}

// applyVariant returns m with the materials of o.Variant.
func (o *Options) applyVariant(ctx context.Context, m *model.Model) (*model.Model, error) {
	if o.Variant == "" {
		return m, nil
	}
	variant, err := m.WithVariant(ctx, o.Variant)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("preview: %w", err)
	}
	return variant, err
}

// measurePose returns the model at a time of the animation, if there is one. It has no
// generated normals or occluders.
func (s *Stage) measurePose(ctx context.Context, time float64) (*preparedModel, error) {
	m, o := s.source, &s.options
	var err error
	if o.Animation != nil {
		if m, err = m.SampleAnimationContext(ctx, *o.Animation, time); err != nil {
			return nil, err
		}
	}
	p := &preparedModel{prepared: preparedMeshes{}, cameras: m.Cameras}
	if o.hasFileLights() {
		if p.lights = m.Lights; len(p.lights) > MaxLights {
			return nil, fmt.Errorf("preview: the model has %d lights: FileLights supports at most %d", len(p.lights), MaxLights)
		}
	}
	if p.objects, p.alphaObjects, err = resolveObjects(ctx, m.Objects, o, p.prepared); err != nil {
		return nil, err
	}
	p.geometry, err = framing.MeasureGeometry(ctx, p.alphaObjects, framing.NewUprightBasis(o.Up))
	return p, err
}

// preparePose is like measurePose, and completes the result.
func (s *Stage) preparePose(ctx context.Context, time float64) (*preparedModel, error) {
	p, err := s.measurePose(ctx, time)
	if err != nil {
		return nil, err
	}
	o := &s.options
	if err := replaceNormals(ctx, p.objects, o.Normals); err != nil {
		return nil, err
	}
	if err := p.measureClouds(ctx); err != nil {
		return nil, err
	}
	if o.hasEdges() {
		if err := p.extractEdges(ctx, s.state.pose); err != nil {
			return nil, err
		}
	}
	if o.Mode != Lit || o.NoShadow && o.NoOcclusion {
		return p, nil
	}
	p.occluders = make([]raster.Object, len(p.objects))
	for i := range p.occluders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !p.geometry.IsExcluded(i) {
			p.occluders[i] = p.alphaObjects[i]
			p.prepared.restorePrepared(&p.occluders[i])
		}
	}
	p.needsShadow = !o.NoShadow
	return p, nil
}

// computeShadow sets p.shadow, on the ground under extent. workerCount is as raster.Scene.Workers.
func (p *preparedModel) computeShadow(ctx context.Context, extent *framing.Extent, workerCount int) (err error) {
	p.shadow, err = shadow.New(ctx, p.occluders, extent.Bounds, extent.Upright, workerCount)
	p.needsShadow = err != nil
	return err
}
