package preview

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/raster/raster"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview/internal/depthpass"
	"github.com/raster/raster/shade"
)

// A material is the shader of an object, after defaults are applied.
type material struct {
	shader raster.Shader
	// alphaShader has the same alpha and discards, at less cost. It is depthpass.Opaque
	// if the shader is opaque.
	alphaShader raster.Shader
	// isMasked says that every fragment is either discarded or opaque.
	isMasked bool
}

// A materialResolver resolves each shader of a model once.
type materialResolver struct {
	defaultColor    raster.Shader
	defaultPBRColor shade.Vec4
	materials       map[raster.Shader]material // by the original Phong or PBR shader
	meshColors      map[*raster.Mesh]meshColors
}

func newMaterialResolver(o *Options) *materialResolver {
	return &materialResolver{raster.Solid(o.Color), pbr.Linear(shade.Color(o.Color)), map[raster.Shader]material{}, map[*raster.Mesh]meshColors{}}
}

// These replace a nil Shader, on a mesh without and with vertex colors.
var defaultShader, vertexColorShader = &raster.Phong{}, &raster.Phong{Base: raster.VertexColors}

// resolveObjects returns two copies of source. In objects, each shader has its defaults
// applied. In alphaObjects, each is as package depthpass describes for o.Mode. All
// have a Mesh, and prepared receives their PreparedMeshes.
func resolveObjects(ctx context.Context, source []raster.Object, o *Options, prepared preparedMeshes) (objects, alphaObjects []raster.Object, err error) {
	r := newMaterialResolver(o)
	objects, alphaObjects = make([]raster.Object, len(source)), make([]raster.Object, len(source))
	isOpaque := true
	for i, object := range source {
		if object.Mesh == nil && object.Prepared == nil {
			return nil, nil, fmt.Errorf("preview: Objects[%d].Mesh is nil, and so is Prepared", i)
		}
		if object.Mesh != nil && object.Prepared != nil {
			return nil, nil, fmt.Errorf("preview: Objects[%d] has both Mesh and Prepared", i)
		}
		prepared.unwrapPrepared(&object)
		m := material{shader: depthpass.Opaque, alphaShader: depthpass.Opaque} // for the modes that replace it
		if o.Mode.readsAlpha() {
			m = r.resolve(ctx, &object)
		}
		if o.Mode == LineDrawing {
			m.shader = m.alphaShader
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if m.isMasked { // With a Cutout, the triangles need no sorting.
			object.Cutout = cmp.Or(object.Cutout, 0.5)
		}
		objects[i], alphaObjects[i] = object, object
		objects[i].Shader, alphaObjects[i].Shader = m.shader, m.alphaShader
		isOpaque = isOpaque && m.alphaShader == depthpass.Opaque
	}
	if !isOpaque { // An invalid shader is never opaque, and its methods may panic.
		err = validateObjects(ctx, alphaObjects)
	}
	return objects, alphaObjects, err
}

// resolve returns the material of object. The result is undefined if ctx is done.
func (r *materialResolver) resolve(ctx context.Context, object *raster.Object) material {
	shader := object.Shader
	if shader == nil {
		shader = defaultShader
		if r.lookUpColors(ctx, object.Mesh).isSet {
			shader = vertexColorShader
		}
	}
	phong, _ := shader.(*raster.Phong)
	physical, isPBR := pbr.MaterialOf(shader)
	if phong == nil && !isPBR { // A caller's shader may not be comparable, so it cannot be a map key.
		return newMaterial(shader, shader)
	}
	m, ok := r.materials[shader]
	if !ok {
		if isPBR {
			m = r.resolvePBR(shader, physical)
		} else {
			m = r.resolvePhong(phong)
		}
		r.materials[shader] = m
	}
	if m.alphaShader == raster.VertexColors && r.lookUpColors(ctx, object.Mesh).isOpaque {
		m.alphaShader = depthpass.Opaque
	}
	return m
}

func newMaterial(shader, alphaShader raster.Shader) material {
	if raster.IsOpaque(alphaShader) {
		alphaShader = depthpass.Opaque
	}
	return material{shader: shader, alphaShader: alphaShader}
}

func (r *materialResolver) resolvePhong(phong *raster.Phong) material {
	if phong.Base == nil {
		phong = new(*phong)
		phong.Base = r.defaultColor
	}
	return newMaterial(phong, phong.Base)
}

func (r *materialResolver) resolvePBR(shader raster.Shader, physical pbr.Material) material {
	if needsDefaultColor(&physical) {
		shader = r.applyDefaultColor(&physical)
	}
	physical.Unlit = true
	m := newMaterial(shader, physical.Shader(nil))
	m.isMasked = physical.Alpha == pbr.AlphaMask && !physical.Transmits()
	return m
}

func needsDefaultColor(m *pbr.Material) bool {
	return m.Color == shade.Vec4{} && m.ColorMap.Texture == nil
}

// applyDefaultColor gives m the color of the options, and returns its new shader.
func (r *materialResolver) applyDefaultColor(m *pbr.Material) raster.Shader {
	m.Color = r.defaultPBRColor
	if m.Alpha == pbr.AlphaOpaque && !raster.IsOpaque(r.defaultColor) {
		m.Alpha = pbr.AlphaBlend
	}
	return m.Shader(nil)
}

// lookUpColors caches the results of inspectColors.
func (r *materialResolver) lookUpColors(ctx context.Context, mesh *raster.Mesh) meshColors {
	colors, ok := r.meshColors[mesh]
	if !ok {
		colors = inspectColors(ctx, mesh)
		r.meshColors[mesh] = colors
	}
	return colors
}

// applyDepthAlphaTest sets the alpha test of Stage.DrawDepth on an object whose shader is as
// package depthpass describes.
func applyDepthAlphaTest(object *raster.Object) {
	// The cutoff for textures is low, so that most translucent texels have a depth.
	const minAlpha, minTexelAlpha = 0.5 / 255, 0.25
	switch {
	case !depthpass.IsBlended(object) || object.Blend != raster.BlendOver:
	case object.Shader.Inputs()&raster.InputUV == 0:
		object.Cutout = minAlpha
	case hasFilteredAlpha(object.Shader):
		object.Shader, object.Cutout = depthpass.WithoutMipmaps(object.Shader), minTexelAlpha
	default: // The shader must discard the same fragments as in the color image.
		object.Cutout = minTexelAlpha
	}
}

// productType is the unexported type of the shaders from raster.Multiply.
var productType = reflect.TypeOf(raster.Multiply(nil, nil))

// hasFilteredAlpha reports whether shader is of a kind that loaders make, whose alpha is the
// filtered alpha of its textures.
func hasFilteredAlpha(shader raster.Shader) bool {
	_, isTexture := shader.(*raster.Texture)
	_, isPBR := pbr.MaterialOf(shader)
	return isTexture || isPBR || reflect.TypeOf(shader) == productType
}
