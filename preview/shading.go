package preview

import (
	"context"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview/internal/pointcloud"
	"github.com/raster/raster/preview/internal/ssao"
	"github.com/raster/raster/shade"
)

// viewUniforms holds all that the shaders of a Stage read of its view, so that a new view
// needs no new shader.
type viewUniforms struct {
	worldToEye mgl32.Mat3 // a rotation
	occlusion  ssao.Map
	eyeDome    pointcloud.EyeDome
	backdrop   pbr.Backdrop
}

// A shading holds the objects of a pose with the shaders of a mode.
type shading struct {
	pose    *preparedModel
	objects []raster.Object
	rig     *lightRig // nil in the modes that replace the materials
	// readsOcclusion is false until a view has any. A convex model has none in any view,
	// and its shaders are faster without it.
	readsOcclusion bool
	hasRefraction  bool
}

// update returns the shading of pose on stage. It reuses as much of s as it can.
func (s shading) update(ctx context.Context, stage *Stage, pose *preparedModel, hasOcclusion bool) (shading, error) {
	needsOcclusion := hasOcclusion && !s.readsOcclusion
	if pose == s.pose && !needsOcclusion {
		return s, nil
	}
	o, worldToEye := &stage.options, shade.UniformMat3(&stage.uniforms.worldToEye)
	if (o.Mode == Lit || o.Mode == Unlit) && (s.rig == nil || needsOcclusion || !slices.Equal(pose.lights, s.pose.lights)) {
		var occlusion *ssao.Map
		if s.readsOcclusion = s.readsOcclusion || hasOcclusion; s.readsOcclusion {
			occlusion = &stage.uniforms.occlusion
		}
		s.rig = newLightRig(o, worldToEye, occlusion, &stage.uniforms.backdrop)
		if o.hasFileLights() {
			applyFileLights(&s.rig.lighting, pose.lights, stage.lightScale)
		}
	}
	var err error
	if s.objects, err = applyMode(ctx, pose.objects, o, worldToEye, s.rig); err != nil {
		return s, err
	}
	for i := range s.objects {
		pose.prepared.restorePrepared(&s.objects[i])
	}
	if o.Mode == Lit {
		if s.hasRefraction, err = setUpTransmission(ctx, s.objects); err != nil {
			return s, err
		}
	}
	s.pose = pose
	return s, validateChains(ctx, s.objects)
}
