package tile

import (
	"math"

	"github.com/raster/raster/internal/geometry"
	"github.com/raster/raster/internal/layout"
)

// A GUI draws its panels with the same shader as its text, sampling one white texel of the
// font atlas. All fragments of such a triangle have the same shader inputs. With constant
// shading, it is shaded once and then drawn by methodFlat. This requires an 8-bit image and
// a built-in shader, because other shaders may read the fragment's position.

// minConstantShadedBlocks is the smallest bounding box, in blocks, for which constant
// shading justifies splitting a run.
const minConstantShadedBlocks = 12

// markConstantShaded sets t.constantShaded for the triangles of screen, which occupy the
// next free slots.
func (t *triangleTable) markConstantShaded(o *geometry.Object, screen *layout.Screen) {
	const inputWords = 3 // the last words of a vertex: UV and color
	hasSameInputs := func(i, k int) bool {
		if screen.Q[0][i] != screen.Q[k][i] { // Without perspective, any position gives the same result.
			return false
		}
		a, b := o.Vertices[screen.Corner[0][i]:][:o.Stride], o.Vertices[screen.Corner[k][i]:][:o.Stride]
		for w := len(a) - inputWords; w < len(a); w++ {
			if math.Float32bits(a[w]) != math.Float32bits(b[w]) {
				return false
			}
		}
		return true
	}
	for i := range int(screen.Len) {
		slot := t.slotCount + i
		t.constantShaded[slot] = t.mem.Table.Box[slot].Rect().Area() >= minConstantShadedBlocks && hasSameInputs(i, 1) && hasSameInputs(i, 2)
	}
}

// shadeConstant sets Table.Color for the constant-shaded triangles of r.
func (s *fragmentShader) shadeConstant(r *run, constantShaded *[layout.SlotCount]bool) {
	f := &s.mem.Fragments
	for slot := r.from; slot < r.to; {
		for f.Len = 0; slot < r.to && f.Len < layout.BatchSize; slot++ {
			if constantShaded[slot] {
				f.ID[f.Len], f.Position[f.Len] = layout.MakeFirstID(s.mem.Serial+int32(slot))+layout.AtCenter, 0
				f.Len++
			}
		}
		s.shadeFragments(r)
		for i, id := range f.ID[:f.Len] {
			s.mem.Table.Color[id.Serial()-s.mem.Serial] = f.Color[0][i]
		}
	}
}
