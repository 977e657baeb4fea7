package tile

import (
	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/surface"
)

// A pipelineState is an object's DrawState, resolved once against the target and the
// preceding objects. Drawing reads it instead of the DrawState's depth and blend options.
type pipelineState struct {
	blendMode  layout.BlendMode
	depthMode  depthMode
	offsetRole offsetRole
	opacity    shading.Opacity // the material's, or Opaque if the target ignores its alpha

	runsShader     bool // whether the target needs the shader's result
	preservesDepth bool // whether even opaque fragments leave the depth buffer unchanged
	// flushesLayers is set for an overlay that follows a sorted object. Its fragments first
	// composite the layers beneath them.
	flushesLayers bool

	// These specify whether opaque and translucent fragments blend with the destination.
	blendsOpaque, blendsTranslucent bool

	isSourceOver          bool // whether blending is BlendOver without a Cutout
	allowsFlat            bool // whether a triangle with one vertex color needs no shader
	allowsConstantShading bool
	usesFixedColors       bool // whether the shader runs with layout.FixedColors
}

// A depthMode specifies how depth and scene order determine an object's visibility.
type depthMode uint8

const (
	// depthReadWrite tests and writes depth, so scene order only breaks ties.
	depthReadWrite depthMode = iota
	// depthReadOnly tests depth without writing it, so later objects draw over it.
	depthReadOnly
	// depthOverlay skips the depth test, so it draws over all earlier objects.
	depthOverlay
)

// An offsetRole is an object's role in the offsetPrepass.
type offsetRole uint8

const (
	roleNone offsetRole = iota
	roleLine            // depth-tested lines or points, which may receive a polygon offset
	roleFace            // depth-tested filled triangles, which those may be coplanar with
)

// resolveState sets p for the object o with the options s. followsSorted specifies whether an
// earlier object may store fragments in layers.
func (p *pipelineState) resolveState(s *DrawState, o *geometry.Object, target *surface.Target, followsSorted bool) {
	depthOnly, alwaysBlends := target.DepthOnly(), s.Blend >= BlendAdd
	*p = pipelineState{opacity: s.Opacity, isSourceOver: s.Blend == BlendOver && s.Cutout == 0}
	p.blendsOpaque = alwaysBlends && !depthOnly
	p.blendsTranslucent = p.blendsOpaque || p.isSourceOver && !depthOnly
	p.preservesDepth = s.NoDepthWrite && !p.blendsOpaque // Blended fragments never write depth.

	if s.NoDepthTest {
		p.depthMode, p.flushesLayers = depthOverlay, followsSorted
	} else {
		if p.preservesDepth {
			p.depthMode = depthReadOnly
		}
		if o.Primitive != mesh.Triangles {
			p.offsetRole = roleLine
		} else if !o.Wireframe {
			p.offsetRole = roleFace
		}
	}

	switch {
	case target.HasColors():
		p.blendMode, p.runsShader = blendModes[s.Blend], true
		p.allowsFlat = !target.Image.Is16Bit && s.IsPassThrough
		// The subtriangles of a conservative primitive must stay in one run.
		p.allowsConstantShading = !target.Image.Is16Bit && p.isSourceOver && s.Attributes&layout.UV != 0 && s.AllowsConstantShading() && !o.Conservative
	case target.HasPicks():
		// Picks are sorted and blended as colors are, so that both agree on what is visible.
		p.blendMode, p.runsShader = layout.BlendReplace, s.Opacity != shading.Opaque || alwaysBlends
	default:
		p.runsShader = s.Opacity != shading.Opaque && s.Cutout > 0
	}
	// Fixed point cannot represent the vertex colors that conservative rasterization extrapolates.
	extrapolatesColors := o.Conservative && s.Attributes&layout.VertexColor != 0
	p.usesFixedColors = s.AllowsFixedColors() && !target.Image.Is16Bit && s.Cutout == 0 && !extrapolatesColors
	if !p.runsShader {
		p.opacity = shading.Opaque
	}
}

// blends reports whether triangles, which may be known to be opaque, have fragments that
// blend with the destination.
func (p *pipelineState) blends(opaque bool) bool {
	return p.blendsOpaque || p.blendsTranslucent && !opaque
}

// selectPacking returns the thresholds that classify the shader's colors as dropped, blended or
// opaque fragments of target.
func (s *DrawState) selectPacking(target *surface.Target) layout.Packing {
	p := shading.NewPacking(target.Image.Is16Bit)
	minVisible := p.MinAlpha
	switch opaque := s.Opacity == shading.Opaque || s.IgnoresAlpha; {
	case !opaque && s.Cutout > 0:
		p.MinAlpha, p.OpaqueAlpha, p.ForceOpaque = s.Cutout, 0, layout.MakeFlag(true)
	case opaque || s.Blend != BlendOver:
		p.MinAlpha, p.OpaqueAlpha = 0, 0
	}
	if s.pipeline.blendsOpaque {
		p.MinChannel, p.OpaqueAlpha = minVisible, surface.Infinity
	}
	return p
}
