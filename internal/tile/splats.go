package tile

import (
	"image"

	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/splat"
)

// ListSplatObjects appends to dst the leading objects of the scene that may be splatted instead of
// binned, and returns the payload that they need. They precede all others, so a tile can draw them
// first.
func (s *Scene) ListSplatObjects(dst []splat.Object) ([]splat.Object, splat.Payload) {
	payload := splat.Colors
	if s.Target.Samples > 1 || s.hasFaces { // With a polygon offset, the nearest point may be occluded.
		return dst, payload
	}
	for i := range s.drawStates {
		state := &s.drawStates[i]
		p := &state.pipeline
		if !splat.CanSplat(&s.Geometry.Objects[i]) || p.depthMode != depthReadWrite || p.blendsOpaque || p.opacity == shading.MaybeTranslucent {
			break
		}
		if !p.allowsFlat && !s.Target.DepthOnly() {
			payload = splat.Refs
		}
		usesVertexColors := p.opacity == shading.OpaqueIfVertexColors || p.allowsFlat && state.Attributes != 0
		dst = append(dst, splat.Object{UsesVertexColors: usesVertexColors, Color: state.Color})
	}
	return dst, payload
}

// drawSplats draws the tile's points from Scene.Splats.
func (r *Renderer) drawSplats(tile image.Point) {
	buffer := &r.scene.Splats
	switch pixels := buffer.FindPixels(tile); {
	case pixels.Empty():
	case buffer.Payload() == splat.Refs:
		r.splatRefs = buffer.ConsumeRefs(r.splatRefs[:0], pixels)
		r.drawPresorted(r.splatRefs, ascending)
	default:
		r.loadBlocks(toBlockBounds(layout.MakeRect(pixels).Sub(r.table.origin())), true)
		buffer.ConsumeColors(pixels, (*[layout.TilePixels]uint32)(r.mem.Color[0][:]), (*[layout.TilePixels]float32)(r.depths))
		r.hasDepths = true
	}
}
