package ktx2

import (
	"context"
	"encoding/binary"
)

// A texel is held in a uint32 with red in the low byte, and alpha in the high byte.
const opaqueAlpha = 0xff << 24

// A blockGrid is the size of a level in blocks.
type blockGrid struct {
	columnCount, rowCount int
}

func newBlockGrid(width, height int) blockGrid {
	return blockGrid{(width + blockSide - 1) / blockSide, (height + blockSide - 1) / blockSide}
}

func (g blockGrid) blockCount() int { return g.columnCount * g.rowCount }

func (g blockGrid) decodedBytes() int { return g.blockCount() * blockSide * blockSide * bytesPerTexel }

// A surface is an RGBA image that is padded to a multiple of the block size.
type surface struct {
	texels []byte
	stride int // in bytes
}

func newSurface(g blockGrid) *surface {
	return &surface{make([]byte, g.decodedBytes()), g.columnCount * blockSide * bytesPerTexel}
}

// sliceBlockRow returns the four texels of row y of the block at column and row.
func (s *surface) sliceBlockRow(column, row, y int) *[blockSide * bytesPerTexel]byte {
	return (*[blockSide * bytesPerTexel]byte)(s.texels[(row*blockSide+y)*s.stride+column*blockSide*bytesPerTexel:])
}

// packTexels removes the padding in place, and maps the stored channels to the texture's.
func (s *surface) packTexels(ctx context.Context, width, height int, layout channelLayout) error {
	stride := width * bytesPerTexel
	for y := range height {
		if err := ctx.Err(); err != nil {
			return err
		}
		row := s.texels[y*stride:][:stride]
		if stride != s.stride {
			copy(row, s.texels[y*s.stride:])
		}
		mapChannels(row, layout)
	}
	s.texels, s.stride = s.texels[:height*stride], stride
	return nil
}

func mapChannels(row []byte, layout channelLayout) {
	switch layout {
	case layoutRGBA:
	case layoutRGB:
		mapTexels(row, func(texel uint32) uint32 { return texel })
	case layoutRRR:
		mapTexels(row, func(texel uint32) uint32 { return texel & 0xff * 0x010101 })
	case layoutRG:
		mapTexels(row, func(texel uint32) uint32 { return texel & 0xffff })
	case layoutRRRG:
		mapTexels(row, func(texel uint32) uint32 { return texel&0xff | texel>>24<<8 })
	}
}

// mapTexels replaces the color of each texel in row, and makes it opaque.
func mapTexels(row []byte, mapColor func(uint32) uint32) {
	for ; len(row) >= bytesPerTexel; row = row[bytesPerTexel:] {
		binary.LittleEndian.PutUint32(row, mapColor(binary.LittleEndian.Uint32(row))|opaqueAlpha)
	}
}
