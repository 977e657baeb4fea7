package preview

import (
	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview/internal/framing"
	"github.com/raster/raster/preview/internal/ssao"
	"github.com/raster/raster/shade"
)

// A draw can skip the sorting of triangles with opaque vertex colors only if it can inspect
// their shader, which it cannot within a chain. So up to maxFusedPrograms shaders that read
// vertex colors, on meshes of at least minFusedPrimitives, are compiled with their filter.
const maxFusedPrograms, minFusedPrimitives = 16, 1024

// maxSolidPrograms is the number of materials of one color that are compiled with their filter.
// The terms that depend only on the color are then constants.
const maxSolidPrograms = 8

// A lightRig shades materials under the lights of a view.
type lightRig struct {
	isUnlit  bool
	lighting pbr.Lighting
	// diffuse lights a base color, and unlit applies toneUnlit to it.
	diffuse, unlit *colorFilter

	shaders    map[shaderKey]raster.Shader
	fused      map[*chain]raster.Shader
	solidCount int // the number of shaders that count toward maxSolidPrograms
}

// A shaderKey holds all that the shader of an object depends on.
type shaderKey struct {
	original raster.Shader
	isStroke bool // It is a Phong on lines or points.
}

// newLightRig returns the lights for all views. o has its defaults applied, worldToEye is a
// uniform, and occlusion may be nil.
func newLightRig(o *Options, worldToEye shade.Mat3, occlusion *ssao.Map, backdrop *pbr.Backdrop) *lightRig {
	visibility := shade.F(1) // the fraction of light that is not occluded, gamma encoded
	if occlusion != nil {
		visibility = occlusion.Visibility()
	}
	r := &lightRig{
		isUnlit: o.Mode == Unlit,
		lighting: pbr.Lighting{
			Environment: o.Environment, Turn: worldToEye, Ambient: visibility.Mul(visibility),
			Exposure: shade.F(o.Exposure), ToneMap: pbr.Product, Backdrop: backdrop,
		},
		unlit:   newColorFilter(toneUnlit),
		shaders: map[shaderKey]raster.Shader{},
		fused:   map[*chain]raster.Shader{},
	}
	if o.Environment == nil {
		r.diffuse = newStudioFilter(&r.lighting, visibility)
	} else {
		var uprightToWorld shade.Mat3
		for k, axis := range framing.NewUprightBasis(o.Up) {
			uprightToWorld[k] = shade.V3(exact.NarrowVec(axis))
		}
		r.lighting.Turn = uprightToWorld.Transpose()
		r.diffuse = newEnvironmentFilter(&r.lighting)
	}
	return r
}

// clearCaches releases the shaders of the objects so far, which another pose may not have.
func (r *lightRig) clearCaches() {
	clear(r.shaders)
	clear(r.fused)
	r.solidCount = 0
}

// isRelit reports whether a lightRig lights shader, which is a result of resolveObjects.
func isRelit(shader raster.Shader) bool {
	_, isPhong := shader.(*raster.Phong)
	_, isPBR := pbr.MaterialOf(shader)
	return isPhong || isPBR
}

// relight returns the shader for an object from resolveObjects. A shader that is neither
// Phong nor PBR is returned unchanged.
func (r *lightRig) relight(object *raster.Object) raster.Shader {
	if !isRelit(object.Shader) {
		return object.Shader
	}
	phong, _ := object.Shader.(*raster.Phong)
	physical, isPBR := pbr.MaterialOf(object.Shader)
	key := shaderKey{object.Shader, !isPBR && object.Mesh.Primitive != raster.Triangles}
	shader := r.shaders[key]
	if shader == nil {
		shader = r.newShader(phong, physical, key.isStroke)
		r.shaders[key] = shader
	}
	c, isChain := shader.(*chain)
	if !isChain {
		return shader
	}
	if c.source == raster.VertexColors {
		return c.filter.shader
	}
	if object.Mesh.Len() >= minFusedPrimitives && len(r.fused) < maxFusedPrograms && r.fused[c] == nil &&
		c.source.Inputs()&raster.InputColor != 0 && !c.isOpaque.Load() {
		r.fused[c] = shade.Shader(c.filter.apply(shade.Of(c.source)))
	}
	if fused := r.fused[c]; fused != nil {
		return fused
	}
	return c
}

// newShader returns the shader that lights phong or, if that is nil, physical.
func (r *lightRig) newShader(phong *raster.Phong, physical pbr.Material, isStroke bool) raster.Shader {
	switch {
	case phong == nil && (r.isUnlit || physical.Unlit):
		physical.Unlit = true
		return newChain(physical.Shader(nil), r.unlit)
	case phong == nil:
		return physical.Shader(&r.lighting)
	case r.isUnlit:
		return newChain(phong.Base, r.unlit)
	case isStroke: // The loader has set its factors by whether the mesh has normals.
		return newChain(phong, r.unlit)
	}
	if solid, ok := phong.Base.(sealed.Holder[[4]float32]); ok && r.solidCount < maxSolidPrograms {
		r.solidCount++
		return shade.Shader(r.diffuse.apply(shade.V4(*sealed.ValueOf(solid))))
	}
	return newChain(phong.Base, r.diffuse)
}
