package surface

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
)

// The kernels transfer complete blocks directly between a tile and an *image.RGBA or an
// *image.NRGBA. Partial blocks at the image's edge, and all other image types, are staged:
// they are copied through the row buffers of layout.Transfer.

// A transferKernel is kernel.LoadBlocks or kernel.StoreBlocks.
type transferKernel func(mem *layout.Transfer, pixels []uint32, rows []byte, blocks layout.Rect, stride int, straight bool)

// loadPixels reads blocks from the image into p.
func (v *TileView) loadPixels(p colorPlanes, blocks layout.Rect) {
	for _, r := range v.transferDirect(kernel.LoadBlocks, p, blocks) {
		if !r.Empty() {
			v.forEachStagedRow(r, v.readRow)
			v.transferStaged(kernel.LoadBlocks, p, r, &v.mem.Read)
		}
	}
}

// storePixels writes blocks, which must have been loaded, from p to the image.
func (v *TileView) storePixels(p colorPlanes, blocks layout.Rect) {
	m := &v.target.Image
	for _, r := range v.transferDirect(kernel.StoreBlocks, p, blocks) {
		switch {
		case r.Empty():
		case m.Direct:
			v.transferStaged(kernel.StoreBlocks, p, r, &v.mem.Read)
			v.forEachStagedRow(r, func(row stagedRow) { copy(m.sliceRow(row.start, row.len()), row.read[0]) })
		default:
			v.transferStaged(kernel.StoreBlocks, p, r, &v.mem.Write)
			v.writeStaged(r)
		}
	}
}

// transferDirect runs transfer on the blocks of r that need no staging, and returns the
// remainder as two possibly empty rectangles.
func (v *TileView) transferDirect(transfer transferKernel, p colorPlanes, r layout.Rect) (remainder [2]layout.Rect) {
	m := &v.target.Image
	complete := r.Intersect(layout.Rect{Right: int32(v.size.X / 4), Bottom: int32(v.size.Y / 4)})
	if !m.Direct || complete.Empty() {
		return [2]layout.Rect{r}
	}
	transfer(v.mem, p[0], m.sliceBytes(v.origin.Add(r.Pixels().Min)), complete, m.Stride, m.Straight)
	right := layout.Rect{Left: complete.Right, Top: r.Top, Right: r.Right, Bottom: complete.Bottom}
	below := layout.Rect{Left: r.Left, Top: complete.Bottom, Right: r.Right, Bottom: r.Bottom}
	return [2]layout.Rect{right, below}
}

func (v *TileView) transferStaged(transfer transferKernel, p colorPlanes, r layout.Rect, rows *layout.StagedRows) {
	start := computeStagedOffset(r.Pixels().Min)
	for k := range v.target.WordsPerSample() {
		transfer(v.mem, p[k], rows[k][start:], r, layout.StageStride, v.target.Image.Straight)
	}
}

func computeStagedOffset(p image.Point) int { return p.Y*layout.StageStride + 4*p.X }

// forEachStagedRow calls f for each pixel row of blocks, clipped to the image.
func (v *TileView) forEachStagedRow(blocks layout.Rect, f func(row stagedRow)) {
	r, read, write := v.clipToTarget(blocks), &v.mem.Read, &v.mem.Write
	for y := r.Min.Y; y < r.Max.Y; y++ {
		start := image.Pt(r.Min.X, y)
		from, to := computeStagedOffset(start), computeStagedOffset(image.Pt(r.Max.X, y))
		f(stagedRow{
			v.origin.Add(start),
			[2][]byte{read[0][from:to], read[1][from:to]},
			[2][]byte{write[0][from:to], write[1][from:to]},
		})
	}
}

// readRow stages a row of the image.
func (v *TileView) readRow(row stagedRow) {
	m := &v.target.Image
	if m.isStandard() {
		m.readStandard(&row)
		return
	}
	rgba64Image, _ := m.Image.(image.RGBA64Image)
	for i := range row.len() {
		var c channels
		if x, y := row.start.X+i, row.start.Y; rgba64Image != nil {
			c.r, c.g, c.b, c.a = rgba64Image.RGBA64At(x, y).RGBA()
		} else {
			c.r, c.g, c.b, c.a = m.Image.At(x, y).RGBA()
		}
		if m.Is16Bit {
			row.set16Bit(i, c)
		} else {
			row.set8Bit(i, c)
		}
	}
}

// writeStaged writes the modified pixels of the staged blocks to the image.
func (v *TileView) writeStaged(blocks layout.Rect) {
	m := &v.target.Image
	if paletted, ok := m.Image.(*image.Paletted); ok {
		v.writePaletted(paletted.Palette, blocks)
	} else if m.isStandard() {
		v.forEachStagedRow(blocks, m.writeStandard)
	} else {
		v.forEachStagedRow(blocks, m.writeGeneric)
	}
}

// writeGeneric writes the modified pixels of row through the image's Set or SetRGBA64
// method.
func (m *Image) writeGeneric(row stagedRow) {
	rgba64Image, _ := m.Image.(draw.RGBA64Image)
	for i, c := range row.changedPixels(m.Is16Bit) {
		if !m.allowsAdditive {
			c = c.clamped()
		}
		switch x, y := row.start.X+i, row.start.Y; {
		case rgba64Image != nil:
			rgba64Image.SetRGBA64(x, y, c.rgba64())
		case m.Is16Bit:
			m.Image.Set(x, y, c.rgba64())
		default:
			m.Image.Set(x, y, color.RGBA{uint8(c.r), uint8(c.g), uint8(c.b), uint8(c.a)})
		}
	}
}
