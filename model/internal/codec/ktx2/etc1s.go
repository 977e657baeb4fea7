package ktx2

import (
	"context"
	"encoding/binary"

	"github.com/raster/raster/internal/unsupported"
)

// An etc1sPayload is a BasisLZ color slice, and optionally a gray one for the alpha channel.
type etc1sPayload struct {
	globalData *basisGlobalData
	grid       blockGrid
	slices     [][]byte
}

func newETC1SPayload(level Level, data []byte, globalData *basisGlobalData, sliceCount int) (*etc1sPayload, error) {
	const predictedFrameFlag = 2
	entry := globalData.images[level.index]
	if entry.Flags&predictedFrameFlag != 0 {
		return nil, unsupported.Errorf("unsupported ETC1S video: the image is a P-frame")
	}
	p := &etc1sPayload{globalData, newBlockGrid(level.Width, level.Height), make([][]byte, sliceCount)}
	for i, slice := range entry.Slices[:sliceCount] {
		var err error
		if p.slices[i], err = sliceRange(data, uint64(slice.Offset), uint64(slice.Length), "ETC1S slice"); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *etc1sPayload) scratchBytes() int64 {
	const maxPassCount = 2
	return p.globalData.codebookBytes() + maxPassCount*int64(len(p.slices))*estimateSliceBytes(p.grid)
}

func (p *etc1sPayload) decode(ctx context.Context) (*surface, error) {
	c, err := p.globalData.decodeCodebooks()
	if err != nil {
		return nil, err
	}
	// A few bytes of runs can encode any size, so the length of a slice proves nothing. One
	// with less than a bit per block is validated by a first pass, before the allocation.
	for _, slice := range p.slices {
		if len(slice) < p.grid.blockCount()/8 {
			if err := forEachSliceRow(ctx, c, p.grid, slice, func(int, []blockIndices) {}); err != nil {
				return nil, err
			}
		}
	}
	dst := newSurface(p.grid)
	for i, slice := range p.slices {
		writeRow := writeColorBlocks
		if i > 0 {
			writeRow = writeAlphaBlocks
		}
		if err := forEachSliceRow(ctx, c, p.grid, slice, func(row int, blocks []blockIndices) { writeRow(dst, c, row, blocks) }); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func writeColorBlocks(dst *surface, c *codebooks, row int, blocks []blockIndices) {
	for column, block := range blocks {
		palette, selector := &c.palettes[block.endpoint], c.selectors[block.selector]
		for y := range blockSide {
			texels := dst.sliceBlockRow(column, row, y)
			binary.LittleEndian.PutUint32(texels[0:], palette[selector&3])
			binary.LittleEndian.PutUint32(texels[4:], palette[selector>>2&3])
			binary.LittleEndian.PutUint32(texels[8:], palette[selector>>4&3])
			binary.LittleEndian.PutUint32(texels[12:], palette[selector>>6&3])
			selector >>= 8
		}
	}
}

// writeAlphaBlocks writes the green channel of blocks to the alpha channel of dst.
func writeAlphaBlocks(dst *surface, c *codebooks, row int, blocks []blockIndices) {
	for column, block := range blocks {
		palette, selector := &c.palettes[block.endpoint], c.selectors[block.selector]
		for y := range blockSide {
			texels := dst.sliceBlockRow(column, row, y)
			texels[3] = uint8(palette[selector&3] >> 8)
			texels[7] = uint8(palette[selector>>2&3] >> 8)
			texels[11] = uint8(palette[selector>>4&3] >> 8)
			texels[15] = uint8(palette[selector>>6&3] >> 8)
			selector >>= 8
		}
	}
}
