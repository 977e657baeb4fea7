// Package tile renders one 64×64 tile of a target, from a list of primitives to resolved
// pixels. It does no binning and starts no goroutines.
//
// A Renderer sets triangles up in a table, and rasterizes them to lists of covered 4×4
// blocks. Opaque triangles write only depth and an ID, and the samples that remain visible
// are shaded afterward. Translucent triangles are blended back to front, with the cheapest
// sort strategy that is correct for the tile.
//
// Invariants: every draw method, sort strategy and culling optimization produces the same
// bytes, and no result depends on the tile grid. Depth ties resolve by scene order. Every
// loop whose length depends on the scene polls Scene.Cancellation; after cancellation the
// tile's pixels are unspecified, but the Renderer can be reused.
package tile

import (
	"image"
	"slices"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/splat"
	"github.com/raster/raster/internal/surface"
)

// A Scene is the state that all tiles of one draw share.
type Scene struct {
	Geometry geometry.Scene
	Target   surface.Target
	Clip     image.Rectangle // the pixels that may be modified, relative to the target's origin
	Pattern  *layout.Pattern
	// Supersample runs the shader per sample instead of per pixel.
	Supersample bool
	// ScanlineThreshold is the minimum bounding box area within a tile, in blocks, of a
	// triangle that uses the scanline rasterizer. Smaller triangles use the bounding-box
	// rasterizer.
	ScanlineThreshold int
	Outputs           []Output     // requires a pick target
	Splats            splat.Buffer // the points that are drawn before all other primitives
	Cancellation      parallel.Cancellation

	drawStates         []DrawState      // one for each object of Geometry
	hasSorted          bool             // whether any object so far may need sorting
	blendModes         layout.BlendMode // the union of the objects' modes
	hasLines, hasFaces bool             // whether any object has roleLine, and roleFace
	// The objects [reorderableFrom, reorderableTo) all have depthReadWrite, and the
	// background objects before them store no layers. Their opaque triangles may therefore
	// be drawn in any order.
	reorderableFrom, reorderableTo int
}

// AutoScanlineThreshold is the ScanlineThreshold at which BenchmarkCoverage measures equal
// speed for the two rasterizers.
const AutoScanlineThreshold = 8

// A Blend is a raster.Blend.
type Blend uint8

// The blend modes.
const (
	BlendOver Blend = iota
	BlendSrc
	BlendAdd
	BlendMultiply
	BlendScreen
)

// blendModes holds the kernels' mode for each Blend. BlendSrc has only opaque fragments.
var blendModes = [...]layout.BlendMode{BlendAdd: layout.BlendAdd, BlendMultiply: layout.BlendMultiply, BlendScreen: layout.BlendScreen}

// A DrawState holds an object's material and its depth and blend options.
type DrawState struct {
	shading.Material
	// ObjectIndex is the object's index in the caller's scene, and ShaderIndex identifies
	// its shader. Objects with the same ShaderIndex may share batches.
	ObjectIndex, ShaderIndex  int32
	Cutout                    float32
	Blend                     Blend
	NoDepthTest, NoDepthWrite bool
	UnusedChannelCount        uint8 // as in shading.Batch

	pipeline pipelineState // set by Scene.SetDrawState
}

// A Shader runs the shaders of a scene, for one goroutine.
type Shader interface {
	// Shade returns the colors of batch, which is drawn with state.
	Shade(state *DrawState, batch *shading.Batch) *layout.ColorRows
}

// SetDrawState completes the last object of Geometry, and resolves its pipeline state.
// s.Target must already be set.
func (s *Scene) SetDrawState(state DrawState) {
	object := len(s.drawStates)
	s.drawStates = append(s.drawStates, state)
	o, p := &s.Geometry.Objects[object], &s.drawStates[object].pipeline
	p.resolveState(&state, o, &s.Target, s.hasSorted)

	s.blendModes |= p.blendMode
	mayBlend := p.blends(p.opacity == shading.Opaque)
	s.hasSorted = s.hasSorted || mayBlend && p.depthMode != depthOverlay
	s.hasLines, s.hasFaces = s.hasLines || p.offsetRole == roleLine, s.hasFaces || p.offsetRole == roleFace
	switch {
	case s.reorderableTo < object:
	case p.depthMode == depthReadWrite:
		s.reorderableTo++
		o.AnyOrder = !mayBlend
	case s.reorderableFrom == object && !s.hasSorted: // a background object
		s.reorderableFrom, s.reorderableTo = object+1, object+1
	}
	s.Geometry.FindJoins(&s.Cancellation)
	s.Geometry.CommitObject()
}

// countBackground returns the number of leading refs that precede the reorderable objects.
func (s *Scene) countBackground(refs []layout.Ref) int {
	if s.reorderableFrom == 0 {
		return 0
	}
	n, _ := slices.BinarySearch(refs, layout.MakeRef(s.Geometry.Objects[s.reorderableFrom-1].End))
	return n
}

// DrawState returns the DrawState of Geometry.Objects[object].
func (s *Scene) DrawState(object int) *DrawState { return &s.drawStates[object] }

// Reset empties the scene. It retains its allocations, and drops all references to the
// caller's data.
func (s *Scene) Reset() {
	s.Geometry.Reset()
	s.Splats.Clear(false)
	s.Target, s.Cancellation, s.drawStates = surface.Target{}, parallel.Cancellation{}, s.drawStates[:0]
	s.hasSorted, s.hasLines, s.hasFaces, s.blendModes = false, false, false, 0
	s.reorderableFrom, s.reorderableTo, s.Outputs = 0, 0, nil
}
