package ktx2

import (
	"context"
	"fmt"
)

// blockIndices are the codebook indices of an ETC1S block.
type blockIndices struct {
	endpoint, selector uint16
}

// The 2-bit predictors of a block's endpoint index.
const (
	predictLeft = iota
	predictAbove
	predictAboveLeft
	predictDelta
)

const minRunLength = 3

// A sliceDecoder decodes the codebook indices of an ETC1S slice, a row of blocks at a time.
type sliceDecoder struct {
	*codebooks
	reader bitReader

	// groupPredictors has the four predictors of each 2×2 group in the current pair of rows.
	groupPredictors    []uint8
	previousPredictors uint8
	predictorRunLength int
	previousEndpoint   int

	// history holds recent selector indices, in approximate move-to-front order. New ones
	// overwrite its second half cyclically, at historyCursor.
	history           []uint16
	historyCursor     int
	selectorRunLength int
}

// estimateSliceBytes returns an upper bound of the memory that forEachSliceRow allocates.
func estimateSliceBytes(grid blockGrid) int64 {
	const bytesPerColumn, fixedBytes = 12, 2<<historySizeBits + 1024
	return int64(bytesPerColumn*grid.columnCount + fixedBytes)
}

// forEachSliceRow decodes a slice, and calls visitRow with indices that are valid in c.
func forEachSliceRow(ctx context.Context, c *codebooks, grid blockGrid, data []byte, visitRow func(row int, blocks []blockIndices)) error {
	d := sliceDecoder{
		codebooks:       c,
		reader:          bitReader{data: data},
		groupPredictors: make([]uint8, (grid.columnCount+1)/2),
		history:         make([]uint16, c.historySize),
		historyCursor:   c.historySize / 2,
	}
	blocks, blocksAbove := make([]blockIndices, grid.columnCount), make([]blockIndices, grid.columnCount)
	for row := range grid.rowCount {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.readRow(row, blocks, blocksAbove)
		if err := d.reader.checkError(); err != nil {
			return fmt.Errorf("truncated or corrupt ETC1S slice in block row %d: %w", row, err)
		}
		visitRow(row, blocks)
		blocks, blocksAbove = blocksAbove, blocks
	}
	return nil
}

// readRow fills blocks, or sets the reader's error.
func (d *sliceDecoder) readRow(row int, blocks, blocksAbove []blockIndices) {
	endpoint := d.previousEndpoint
	for column := range blocks {
		if (row|column)&1 == 0 {
			d.groupPredictors[column>>1] = d.readGroupPredictors()
		}
		switch predictor := d.groupPredictors[column>>1] >> (row&1*4 + column&1*2) & 3; {
		case predictor == predictLeft && column > 0:
		case predictor == predictAbove && row > 0:
			endpoint = int(blocksAbove[column].endpoint)
		case predictor == predictAboveLeft && row > 0 && column > 0:
			endpoint = int(blocksAbove[column-1].endpoint)
		case predictor == predictDelta:
			if endpoint += d.endpointDeltaTable.readSymbol(&d.reader); endpoint >= len(d.palettes) {
				endpoint -= len(d.palettes)
			}
			if endpoint >= len(d.palettes) {
				d.reader.setError(fmt.Errorf("invalid endpoint index %d: must be < %d", endpoint, len(d.palettes)))
				return
			}
		default:
			d.reader.setError(fmt.Errorf("endpoint predictor %d at column %d refers to a block outside the image", predictor, column))
			return
		}
		selector := d.readSelector()
		if selector < 0 {
			d.reader.setError(fmt.Errorf("the selector at column %d is outside the history buffer of size %d", column, len(d.history)))
			return
		}
		blocks[column] = blockIndices{uint16(endpoint), uint16(selector)}
	}
	d.previousEndpoint = endpoint
}

func (d *sliceDecoder) readGroupPredictors() uint8 {
	const runSymbol, runChunkBits = 256, 4
	if d.predictorRunLength > 0 {
		d.predictorRunLength--
		return d.previousPredictors
	}
	switch symbol := d.predictorTable.readSymbol(&d.reader); {
	case symbol < runSymbol:
		d.previousPredictors = uint8(symbol)
	case symbol == runSymbol:
		d.predictorRunLength = d.reader.readRunLength(runChunkBits) + minRunLength - 1
	default:
		d.reader.setError(errInvalidCode)
	}
	return d.previousPredictors
}

// readSelector returns a selector index, or -1 for an invalid history index. The alphabet is
// the selector indices, then the history indices, then a symbol for a run of history index 0.
func (d *sliceDecoder) readSelector() int {
	const longRunSymbol, runChunkBits = 63, 7
	if d.selectorRunLength > 0 {
		d.selectorRunLength--
		return int(d.history[0])
	}
	symbol := d.selectorTable.readSymbol(&d.reader)
	switch index := symbol - len(d.selectors); {
	case index < 0:
		if len(d.history) > 0 {
			d.history[d.historyCursor] = uint16(symbol)
			if d.historyCursor++; d.historyCursor == len(d.history) {
				d.historyCursor /= 2
			}
		}
		return symbol
	case index < len(d.history):
		d.history[index], d.history[index/2] = d.history[index/2], d.history[index]
		return int(d.history[index/2])
	case index == len(d.history) && index > 0:
		runLength := d.selectorRunTable.readSymbol(&d.reader)
		if runLength == longRunSymbol {
			runLength = d.reader.readRunLength(runChunkBits)
		}
		d.selectorRunLength = runLength + minRunLength - 1
		return int(d.history[0])
	}
	return -1
}
