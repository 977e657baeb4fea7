package gltf

import (
	"cmp"
	"fmt"
	"math"

	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/format/gltf/schema"
)

// attachCamera sets node.Camera. An invalid camera causes a warning.
func (r *sceneReader) attachCamera(node *asset.Node, definition *schema.Node) {
	index, err := definition.Camera.Value, definition.Camera.Err
	if index.IsSet() && r.cameras[index] == nil {
		r.cameras[index], err = r.readCamera(index)
	}
	if err != nil {
		r.warnOnce(fmt.Errorf("a camera is omitted: %w", err))
	}
	node.Camera = r.cameras[index]
}

func (r *sceneReader) readCamera(index schema.Index) (*asset.Camera, error) {
	r.Retained.Reserve(mapEntryBytes + budget.SizeOf[asset.Camera](1))
	definition, err := schema.LenientAt(r.document.Cameras.Value, index, "camera")
	if err != nil {
		return nil, cmp.Or(r.document.Cameras.Err, err)
	}
	camera := &asset.Camera{Name: r.retainName(definition.Name)}
	switch definition.Type.Lower() {
	case "perspective":
		p := definition.Perspective
		if p.YFov <= 0 || p.YFov >= math.Pi {
			return nil, fmt.Errorf("camera %v: invalid yfov %v: must be > 0 and < pi", index, p.YFov)
		}
		camera.VerticalFOV, camera.AspectRatio, camera.Near, camera.Far = p.YFov, max(p.AspectRatio, 0), p.ZNear, p.ZFar
	case "orthographic":
		p := definition.Orthographic
		if p.XMag == 0 || p.YMag == 0 {
			return nil, fmt.Errorf("camera %v: invalid xmag %v and ymag %v: must not be 0", index, p.XMag, p.YMag)
		}
		camera.IsOrthographic, camera.HalfWidth, camera.HalfHeight, camera.Near, camera.Far = true, p.XMag, p.YMag, p.ZNear, p.ZFar
	default:
		return nil, fmt.Errorf("camera %v: invalid type %.40q: must be perspective or orthographic", index, definition.Type)
	}
	return camera, nil
}

// attachLight sets node.Light. An invalid light causes a warning.
func (r *sceneReader) attachLight(node *asset.Node, definition *schema.Node) {
	reference := definition.Extensions.OrZero().Light
	index, err := reference.Value.Light, reference.Err
	if index.IsSet() && r.lights[index] == nil {
		r.lights[index], err = r.readLight(index)
	}
	if err != nil {
		r.warnOnce(fmt.Errorf("a light of KHR_lights_punctual is omitted: %w", err))
	}
	if node.Light = r.lights[index]; node.Light != nil {
		r.warnOnce(asset.ErrLightsNotApplied)
	}
}

var lightTypes = map[string]asset.LightType{"directional": asset.DirectionalLight, "point": asset.PointLight, "spot": asset.SpotLight}

func (r *sceneReader) readLight(index schema.Index) (*asset.Light, error) {
	r.Retained.Reserve(mapEntryBytes + budget.SizeOf[asset.Light](1))
	list := &r.document.Extensions.Value.Lights
	definition, err := schema.LenientAt(list.Value.Lights, index, "light")
	if err != nil {
		return nil, cmp.Or(r.document.Extensions.Err, list.Err, err)
	}
	lightType, ok := lightTypes[definition.Type.Lower()]
	if !ok {
		return nil, fmt.Errorf("light %v: invalid type %.40q: must be directional, point or spot", index, definition.Type)
	}
	return &asset.Light{
		Name: r.retainName(definition.Name), Type: lightType,
		Color: schema.ValueOr(definition.Color, [3]float32{1, 1, 1}), Intensity: schema.ValueOr(definition.Intensity, 1), Range: max(definition.Range, 0),
		InnerConeAngle: definition.Spot.InnerConeAngle, OuterConeAngle: schema.ValueOr(definition.Spot.OuterConeAngle, math.Pi/4),
	}, nil
}
