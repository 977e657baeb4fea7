package texels

import (
	"context"
	"image"
	"slices"

	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/model/internal/budget"
)

// A Filter is a method of reducing a cell, which is a rectangle of texels, to one texel.
type Filter uint8

// The filters.
const (
	// Box averages the stored values of each channel.
	Box Filter = iota
	// BoxSRGB averages premultiplied sRGB colors in linear light.
	BoxSRGB
	// BoxSRGBStraight is like BoxSRGB for colors that are independent of alpha.
	BoxSRGBStraight
	// Point copies one texel, so it creates no new colors.
	Point
)

var colorSpaces = [...]layout.ColorSpace{
	Box: layout.StoredValues, BoxSRGB: layout.LinearPremultiplied, BoxSRGBStraight: layout.LinearStraight, Point: layout.StoredValues,
}

// A Downsampler reduces an image whose rows it receives from top to bottom. Only the texels in a
// mask contribute, and a texel to which none contributes is transparent.
type Downsampler struct {
	scratch layout.Downsampling
	filter  Filter
	reader  *rowReader
	srcSize image.Point
	used    *Mask
	fullRow []uint32 // the mask of every row, if used is nil

	cells        []layout.CellGroup // of the row at dstY
	totals       []cellTotal        // for each cell, or empty if float32 sums are precise enough
	maxCellWidth int
	srcY, dstY   int
	cellBottom   int // the source row after the cells of dstY
	dst          *image.RGBA
	dstUsed      *Mask
}

// A cellTotal is the Sums and the Count of one cell of a layout.CellGroup, at a higher precision.
type cellTotal [5]float64

// countCellTotals returns the number of cellTotals that a Downsampler from srcSize to size requires.
func countCellTotals(srcSize, size image.Point) int {
	const maxExactTexels = 1 << 24 / 255 // The sum of more bytes may not be exact in a float32.
	if CountTexels(srcSize) <= maxExactTexels*CountTexels(size) {
		return 0
	}
	return size.X
}

// NewDownsampler returns a downsampler from srcSize to a size that is no larger.
func NewDownsampler(srcSize image.Point, used *Mask, size image.Point, filter Filter) *Downsampler {
	d := &Downsampler{
		filter: filter, reader: newRowReader(srcSize.X), srcSize: srcSize, used: used,
		cells: make([]layout.CellGroup, countCellGroups(size.X)), maxCellWidth: (srcSize.X + size.X - 1) / size.X,
		totals:     make([]cellTotal, countCellTotals(srcSize, size)),
		cellBottom: findBoundary(1, srcSize.Y, size.Y), dst: NewImage(size), dstUsed: NewMask(size),
	}
	if used == nil {
		d.fullRow = slices.Repeat([]uint32{allBits}, countMaskWords(srcSize.X)+maskPaddingWords)
	}
	for x, start := 0, 0; x < size.X; x++ {
		group, end := &d.cells[x/layout.Lanes], findBoundary(x+1, srcSize.X, size.X)
		group.Start[x%layout.Lanes], group.Width[x%layout.Lanes], start = uint32(start), uint32(end-start), end
	}
	return d
}

func countCellGroups(width int) int { return (width + layout.Lanes - 1) / layout.Lanes }

// findBoundary returns the index of the first source texel of destination texel i.
func findBoundary(i, srcCount, dstCount int) int { return (i*srcCount + dstCount/2) / dstCount }

// DownsampleBytes returns the memory that a Downsampler from srcSize to size uses, in addition to
// the pixels of its result.
func DownsampleBytes(srcSize, size image.Point) int64 {
	const bytesPerColumn, fixedBytes = 5, 4096
	return budget.SizeOf[Downsampler](1) + budget.SizeOf[layout.CellGroup](countCellGroups(size.X)) +
		budget.SizeOf[cellTotal](countCellTotals(srcSize, size)) + MaskBytes(size) + bytesPerColumn*int64(srcSize.X) + fixedBytes
}

// AddStrip adds the next rows of the source image.
func (d *Downsampler) AddStrip(ctx context.Context, strip image.Image) {
	size, space := d.dst.Rect.Size(), colorSpaces[d.filter]
	d.reader.setImage(strip)
	for y := range iterateRows(ctx, strip.Bounds().Dy()) {
		mask := d.fullRow
		if d.used != nil {
			mask = d.used.findRow(d.srcY)[:d.used.stride+maskPaddingWords]
		}
		if d.filter == Point {
			d.copyFirstTexels(d.reader.readRow(y))
		} else {
			kernel.AccumulateCells(&d.scratch, d.cells, includePadding(d.reader.readRow(y)), mask, size.X, d.maxCellWidth, space)
		}
		d.srcY++
		if d.accumulateTotals(); d.srcY < d.cellBottom {
			continue
		}
		if d.filter != Point { // The kernel may overwrite the start of the next row, which is still empty.
			row := includePadding(d.dst.Pix[d.dstY*d.dst.Stride:][:d.dst.Stride])
			kernel.ResolveCells(&d.scratch, d.cells, row, d.dstUsed.findRow(d.dstY), size.X, space)
		}
		d.dstY++
		d.cellBottom = findBoundary(d.dstY+1, d.srcSize.Y, size.Y)
	}
}

// accumulateTotals moves the sums of one source row from d.cells to d.totals. After the last row of
// the cells, it moves the totals back.
func (d *Downsampler) accumulateTotals() {
	for x := range d.totals {
		group, lane, total := &d.cells[x/layout.Lanes], x%layout.Lanes, &d.totals[x]
		for k, sums := range [...]*[layout.Lanes]float32{&group.Sums[0], &group.Sums[1], &group.Sums[2], &group.Sums[3], &group.Count} {
			total[k], sums[lane] = total[k]+float64(sums[lane]), 0
			if d.srcY == d.cellBottom {
				total[k], sums[lane] = 0, float32(total[k])
			}
		}
	}
}

// copyFirstTexels copies the first used texel in row of each cell that has no texel yet.
func (d *Downsampler) copyFirstTexels(row []byte) {
	for x := range d.dst.Rect.Dx() {
		group := &d.cells[x/layout.Lanes]
		start, width := int(group.Start[x%layout.Lanes]), int(group.Width[x%layout.Lanes])
		for srcX := start; srcX < start+width && !d.dstUsed.Has(x, d.dstY); srcX++ {
			if d.used.Has(srcX, d.srcY) {
				copy(d.dst.Pix[d.dst.PixOffset(x, d.dstY):], row[4*srcX:][:4])
				d.dstUsed.add(x, d.dstY)
			}
		}
	}
}

// Result returns the downsampled image after the last strip, and the texels of it that have a
// contribution.
func (d *Downsampler) Result() (*image.RGBA, *Mask) { return d.dst, d.dstUsed }

// DownsampleImage returns the result of a Downsampler for the whole image src.
func DownsampleImage(ctx context.Context, src image.Image, used *Mask, size image.Point, filter Filter) (*image.RGBA, *Mask) {
	d := NewDownsampler(src.Bounds().Size(), used, size, filter)
	d.AddStrip(ctx, src)
	return d.Result()
}
