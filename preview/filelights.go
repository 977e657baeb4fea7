package preview

import (
	"cmp"
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/shade"
)

// MaxLights is the maximum number of lights that a model may have with [FileLights].
const MaxLights = 32

const (
	// fileAmbient is the fraction of the environment's light that remains with a model's own
	// lights, so that the surfaces which they do not reach still show their shape.
	fileAmbient = 0.12

	// The exposure is measured in an image of luxImageSize×luxImageSize, whose 8-bit values are
	// levelsPerStop for each doubling of the illuminance, with 1 lux at oneLuxLevel.
	luxImageSize, levelsPerStop, oneLuxLevel = 64, 4, 128
	// exposurePercentile is the percentage of the lit pixels that receive at most targetIrradiance,
	// under which a white diffuse surface is just below the tone map's shoulder.
	exposurePercentile, targetIrradiance = 90, 0.8 * math.Pi
	// exposurePoseCount is the number of poses of an animation that are measured.
	exposurePoseCount = 8
)

func (o *Options) hasFileLights() bool { return o.Lights == FileLights && o.Mode == Lit }

// applyFileLights replaces most of the environment's light in lighting with lights, whose
// intensities are multiplied by scale.
func applyFileLights(lighting *pbr.Lighting, lights []model.Light, scale float32) {
	lighting.Ambient = lighting.Ambient.Mul(shade.F(fileAmbient))
	for i := range lights {
		lighting.Lights = append(lighting.Lights, convertLight(&lights[i], scale))
	}
}

// convertLight returns l as KHR_lights_punctual defines it. Its Color is in lux, times scale.
func convertLight(l *model.Light, scale float32) pbr.Light {
	color, position, direction := shade.V3(l.Color.Mul(l.Intensity*scale)), shade.V3(l.Position), shade.V3(l.Direction)
	var light pbr.Light
	switch l.Type {
	case model.DirectionalLight:
		return pbr.Sun(direction.Neg(), color)
	case model.SpotLight:
		light = pbr.Spot(position, direction, color, shade.F(l.InnerConeAngle), shade.F(l.OuterConeAngle))
	default:
		light = pbr.Point(position, color)
	}
	if l.Range > 0 {
		offset := position.Sub(shade.Position).Scale(shade.F(1 / l.Range))
		squaredRatio := offset.Dot(offset)
		light = light.Times(shade.Saturate(shade.F(1).Sub(squaredRatio.Mul(squaredRatio))))
	}
	return light
}

// measureLightScale sets s.lightScale for the view of state, and for the brightest pose of
// an animation. Files use any scale from 1 lux to daylight, and have no exposure.
func (s *Stage) measureLightScale(ctx context.Context, state stageState) error {
	o := &s.options
	if !o.hasFileLights() {
		return nil
	}
	poseCount, maxLevel, hasLights := 1, 0, false
	if o.Animation != nil {
		poseCount = exposurePoseCount
	}
	for i := range poseCount {
		var err error
		if i > 0 {
			if state.pose, err = s.measurePose(ctx, s.source.Animations[*o.Animation].Duration*float64(i)/float64(poseCount-1)); err != nil {
				return err
			}
		}
		level, err := s.measureIlluminance(ctx, &state)
		if err != nil {
			return err
		}
		maxLevel, hasLights = max(maxLevel, level), hasLights || len(state.pose.lights) > 0
	}
	if !hasLights && len(s.source.Lights) == 0 {
		return errors.New("preview: invalid Lights FileLights: the model has no lights")
	}
	level := cmp.Or(maxLevel, oneLuxLevel)
	fractionalStops := [levelsPerStop]float64{1, 1.189207115002721, math.Sqrt2, 1.681792830507429}
	illuminance := math.Ldexp(fractionalStops[level%levelsPerStop], (level-oneLuxLevel)>>2)
	s.lightScale = float32(targetIrradiance / illuminance)
	return nil
}

// measureIlluminance returns the level of the illuminance at exposurePercentile of the lit pixels, or 0
// if there are none. A surface counts as lit from either side.
func (s *Stage) measureIlluminance(ctx context.Context, state *stageState) (level int, err error) {
	v, err := s.computeView(state)
	if err != nil {
		return 0, err
	}
	var total shade.Vec3
	for i := range state.pose.lights {
		light := convertLight(&state.pose.lights[i], 1)
		total = total.Add(light.Color.Scale(shade.Abs(light.Toward.Dot(shade.Normal))))
	}
	stops := shade.Log2(total.X().Max(total.Y()).Max(total.Z()))
	shader := shade.Opaque(stops.Mul(shade.F(levelsPerStop / 255.0)).Add(shade.F(oneLuxLevel / 255.0)).Vec3())

	scene, levels := v.ImageScene(), image.NewGray(image.Rect(0, 0, luxImageSize, luxImageSize))
	scene.Viewport = levels.Rect
	for i, object := range state.pose.objects {
		if !state.pose.geometry.IsExcluded(i) {
			scene.Objects = append(scene.Objects, raster.Object{Mesh: object.Mesh, Model: object.Model, Cull: object.Cull, Shader: shader})
		}
	}
	if _, err := raster.Draw(ctx, levels, scene); err != nil {
		return 0, err
	}
	lit := slices.DeleteFunc(levels.Pix, func(level uint8) bool { return level == 0 })
	if len(lit) == 0 {
		return 0, nil
	}
	slices.Sort(lit)
	return int(lit[len(lit)*exposurePercentile/100]), nil
}
