package ktx2

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// A fixedRatePayload is rows of equal size, of UASTC blocks or of uncompressed texels,
// that may be compressed with Zstandard.
type fixedRatePayload struct {
	data               []byte
	grid               blockGrid
	rowBytes, rowCount int
	decodeRow          func(dst *surface, row int, src []byte) error
	windowBytes        int64 // the Zstandard window, or 0 without supercompression
}

func newFixedRatePayload(level Level, data []byte, e encoding, scheme uint32) (*fixedRatePayload, error) {
	p := &fixedRatePayload{data: data, grid: newBlockGrid(level.Width, level.Height)}
	switch e {
	case encodingUASTC:
		p.rowBytes, p.rowCount, p.decodeRow = p.grid.columnCount*uastcBlockBytes, p.grid.rowCount, decodeUASTCRow
	case encodingRGB8:
		p.rowBytes, p.rowCount, p.decodeRow = 3*level.Width, level.Height, decodeRGB8Row
	default:
		p.rowBytes, p.rowCount, p.decodeRow = 4*level.Width, level.Height, decodeRGBA8Row
	}
	var err error
	if size := p.rowBytes * p.rowCount; scheme == schemeZstandard {
		p.windowBytes, err = readZstandardWindowSize(data, size)
	} else if len(data) != size {
		err = fmt.Errorf("invalid byteLength %d: must be %d for %d×%d texels", len(data), size, level.Width, level.Height)
	}
	return p, err
}

// readZstandardWindowSize returns the window size of the first frame of data, which also
// limits any later frames. It rejects data that cannot decompress to size bytes.
func readZstandardWindowSize(data []byte, size int) (int64, error) {
	const (
		maxRatio = 128 << 10 / 4 // A run-length block has 4 bytes.
		// RFC 8878 recommends that decoders support this window, whatever the content's size.
		recommendedWindowBytes = 8 << 20
	)
	if len(data) < size/maxRatio {
		return 0, fmt.Errorf("invalid byteLength %d: Zstandard requires >= %d to encode %d bytes", len(data), size/maxRatio, size)
	}
	var h zstd.Header
	if err := h.Decode(data); err != nil {
		return 0, fmt.Errorf("invalid Zstandard frame header: %w", err)
	}
	if h.HasFCS && h.FrameContentSize != uint64(size) {
		return 0, fmt.Errorf("invalid Zstandard content size %d: must be %d for the level's dimensions", h.FrameContentSize, size)
	}
	window := h.WindowSize
	if h.SingleSegment {
		window = h.FrameContentSize
	}
	// An encoder may round the content's size up to a power of two.
	if maxWindow := max(2*uint64(size), recommendedWindowBytes); window > maxWindow {
		return 0, fmt.Errorf("invalid Zstandard window size %d: must be <= %d for %d bytes", window, maxWindow, size)
	}
	return int64(max(window, zstd.MinWindowSize)), nil
}

func (p *fixedRatePayload) scratchBytes() int64 {
	const fixedBytes, zstandardBufferBytes = 16 << 10, 2 << 20
	if p.windowBytes == 0 {
		return fixedBytes + int64(p.rowBytes)
	}
	return zstandardBufferBytes + p.windowBytes + int64(p.rowBytes)
}

func (p *fixedRatePayload) decode(ctx context.Context) (*surface, error) {
	var source io.Reader = bytes.NewReader(p.data)
	if p.windowBytes != 0 {
		decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(p.windowBytes)))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		source = decoder
	}
	dst, src := newSurface(p.grid), make([]byte, p.rowBytes)
	for row := range p.rowCount {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if _, err := io.ReadFull(source, src); err != nil {
			return nil, fmt.Errorf("truncated or corrupt Zstandard data in row %d: %w", row, err)
		}
		if err := p.decodeRow(dst, row, src); err != nil {
			return nil, err
		}
	}
	// Reading to the end also verifies any checksum.
	switch _, err := io.ReadFull(source, src[:1]); {
	case err == nil:
		return nil, fmt.Errorf("corrupt Zstandard data: it decompresses to more than %d bytes", p.rowBytes*p.rowCount)
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("corrupt Zstandard data after the last row: %w", err)
	}
	return dst, nil
}

func decodeRGB8Row(dst *surface, row int, src []byte) error {
	texels := dst.texels[row*dst.stride:]
	for x := range len(src) / 3 {
		copy(texels[x*bytesPerTexel:], src[3*x:3*x+3])
	}
	return nil
}

func decodeRGBA8Row(dst *surface, row int, src []byte) error {
	copy(dst.texels[row*dst.stride:], src)
	return nil
}
