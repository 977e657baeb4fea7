package preview

import (
	"context"
	"image"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/preview/internal/pointcloud"
)

// measureClouds sets p.densities.
func (p *preparedModel) measureClouds(ctx context.Context) (err error) {
	for i := range p.alphaObjects {
		m := p.alphaObjects[i].Mesh
		if !pointcloud.IsCloud(m) || p.densities[m] != nil {
			continue
		}
		if p.densities == nil {
			p.densities = map[*raster.Mesh]*pointcloud.Density{}
		}
		if p.densities[m], err = pointcloud.MeasureDensity(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// shadeClouds returns a copy of objects in which the point clouds of pose have their size and
// their lighting for v. position is that of the image in the target.
func (s *Stage) shadeClouds(ctx context.Context, objects []raster.Object, pose *preparedModel, v framing.View, position image.Point) ([]raster.Object, error) {
	objects = slices.Clone(objects)
	eyeDome, worldToClip := &s.uniforms.eyeDome, exact.MulMat(&v.Projection, &v.ToEye)
	var litClouds []raster.Object
	for i := range pose.alphaObjects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		source, object := &pose.alphaObjects[i], &objects[i]
		density := pose.densities[source.Mesh]
		if density == nil {
			continue
		}
		if mesh.IsDefaultPointSize(source.Width) {
			toClip := exact.MulMat(&worldToClip, new(framing.WidenModelMatrix(source)))
			object.Width = density.ChooseSize(&toClip, v.Size.X, v.Size.Y)
		}
		if s.options.Mode == Lit && !s.options.NoOcclusion && isRelit(pose.objects[i].Shader) {
			object.Shader = eyeDome.NewShader(object.Shader, source.Shader == depthpass.Opaque)
			occluder := raster.Object{Mesh: source.Mesh, Model: source.Model, Width: object.Width, Shader: source.Shader, Cutout: source.Cutout}
			applyDepthAlphaTest(&occluder)
			litClouds = append(litClouds, occluder)
		}
	}
	if eyeDome.Position = position; len(litClouds) == 0 {
		return objects, nil
	}
	return objects, eyeDome.Update(ctx, litClouds, v)
}
