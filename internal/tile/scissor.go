package tile

import "github.com/raster/raster/internal/layout"

// A rectMask is a rectangle of a tile's pixels, with one bit per column and one per row.
type rectMask struct{ columns, rows uint64 }

// makeRectMask returns the rectMask of r, which must be within the tile. Its left and top
// must not exceed its right and bottom.
func makeRectMask(r layout.Rect) rectMask {
	return rectMask{1<<r.Right - 1<<r.Left, 1<<r.Bottom - 1<<r.Top}
}

// maskColumn returns the pixels of a block in the block column x that are in m's columns.
func (m rectMask) maskColumn(x uint) layout.BlockMask {
	const firstColumn = 0x1111
	return layout.BlockMask(m.columns>>(4*x)&15) * firstColumn
}

// maskRow returns the pixels of a block in the block row y that are in m's rows.
func (m rectMask) maskRow(y uint) layout.BlockMask {
	const firstRow = 0xf
	bits := layout.BlockMask(m.rows >> (4 * y))
	return (bits&1 | bits&2<<3 | bits&4<<6 | bits&8<<9) * firstRow
}

// maskBlock returns the pixels of the block with the given index that are in m.
func (m rectMask) maskBlock(block uint) layout.BlockMask {
	return m.maskColumn(block%layout.BlocksPerRow) & m.maskRow(block/layout.BlocksPerRow)
}

// clipPixels converts r from target pixels to tile pixels, and intersects it with t.clip.
// An empty result is the zero Rect.
func (t *triangleTable) clipPixels(r layout.Rect) layout.Rect {
	if r = r.Sub(t.origin()).Intersect(t.clip); r.Empty() {
		return layout.Rect{}
	}
	return r
}

// scissorTo sets the scissor to the intersection of t.clip and the object's clip rectangle.
// It reports whether that is all of t.clip.
func (t *triangleTable) scissorTo(object int) (isUnclipped bool) {
	r := t.clipPixels(t.scene.Geometry.Objects[object].Clip)
	if r != t.mem.Scissor.Rect {
		setScissor(&t.mem.Scissor, r)
	}
	return r == t.clip
}

func setScissor(s *layout.Scissor, r layout.Rect) {
	s.Rect, s.Left, s.Right = r, float32(r.Left), float32(r.Right)
	mask := makeRectMask(r)
	for i := range uint(layout.BlocksPerRow) {
		s.Columns[i], s.Rows[i] = mask.maskColumn(i), mask.maskRow(i)
	}
}
