package tile

import (
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
)

// A drawMethod is how the triangles of a run are rasterized and shaded. All methods produce
// the same image.
type drawMethod uint8

const (
	// methodDeferred writes only depths and IDs, and later shades the samples that remain
	// visible.
	methodDeferred drawMethod = iota
	// methodFlat writes one color per triangle, without running a shader.
	methodFlat
	// methodForward shades fragments as soon as they pass the depth test, and then blends or
	// discards them by alpha. It supports every pipeline state.
	methodForward
)

// A runState is the part of the pipeline state that depends on a run's vertex colors and on
// its tile.
type runState struct {
	method              drawMethod
	blends              bool // some fragments may be blended with the destination
	needsSorting        bool // those fragments must be blended back to front
	occludes            bool // every fragment that passes the depth test writes its depth
	mayWriteDepth       bool
	mayBeConstantShaded bool // some triangles may use methodFlat through constant shading
}

// selectRunState returns the runState for triangles whose vertex colors have the traits
// colors. hasPolygonOffset is set for lines or points that may be coplanar with a face, and
// anyOrder if depth ties resolve by layout.Tile.DepthOwner.
func selectRunState(state *DrawState, colors layout.ColorTraits, hasPolygonOffset, anyOrder bool) runState {
	p := &state.pipeline
	opaque := p.opacity == shading.Opaque || p.opacity == shading.OpaqueIfVertexColors && colors&layout.AnyTranslucent == 0

	s := runState{method: methodForward, blends: p.blends(opaque), mayWriteDepth: !p.preservesDepth}
	s.needsSorting = s.blends && p.depthMode != depthOverlay
	s.occludes = opaque && !s.blends && p.depthMode == depthReadWrite

	switch {
	case hasPolygonOffset || p.flushesLayers: // Only methodForward supports these.
	case p.allowsFlat && colors&layout.AnyVaryingColor == 0 && !anyOrder && (p.isSourceOver || opaque && !s.blends):
		s.method = methodFlat
		allTranslucent := !opaque && colors&layout.AnyOpaque == 0 && state.Color>>24 < 255
		s.mayWriteDepth = s.mayWriteDepth && !allTranslucent
	case s.occludes:
		s.method = methodDeferred
	default:
		s.mayBeConstantShaded = p.allowsConstantShading && !anyOrder
	}
	return s
}
