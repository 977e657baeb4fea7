// Package smalljpeg decodes a JPEG image without holding all of its pixels, which package
// image/jpeg cannot do. It decodes strips of rows on the vector kernels, at full size or averaged
// in linear light to a half, a quarter or an eighth of it. It can also reach those sizes from only
// the low frequencies of each block, which averages sRGB values and stores fewer coefficients.
//
// It reads sequential and progressive files (ITU-T T.81) in gray or YCbCr, and returns the same
// bytes on every machine.
package smalljpeg

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"iter"
	"math/bits"

	"golang.org/x/sys/cpu"

	"github.com/raster/raster/model/internal/imageio/buffers"
	"github.com/raster/raster/model/internal/imageio/readahead"
	"github.com/raster/raster/model/internal/imageio/texels"
)

// MaxLevel is the maximum number of times that decoding can halve an image.
const MaxLevel = 3

var errUnsupported = errors.New("unsupported JPEG precision, component count or subsampling")

// newFormatError returns the error for an invalid element of a file, which format describes.
func newFormatError(format string, args ...any) error {
	return errors.New("invalid JPEG " + fmt.Sprintf(format, args...))
}

// Options select the image that a Decoder returns.
type Options struct {
	// Level is the number of times that the size is halved, from 0 to MaxLevel.
	Level int
	// LinearLight averages pixels in linear light. A file with several scans then requires more memory.
	LinearLight bool
}

// usesAllFrequencies reports whether blocks are stored and transformed at full size.
func (o Options) usesAllFrequencies() bool { return o.Level == 0 || o.LinearLight }

// A Decoder decodes one file.
type Decoder struct {
	Options
	input segmentReader
	scan  scan // the current scan

	size          image.Point // in the file
	mcuSize       image.Point // the pixels in a minimum coded unit
	mcuCount      image.Point
	isProgressive bool
	// isBuffered reports that all coefficients are stored until the last scan. Otherwise
	// only slotCount rows of MCUs are.
	isBuffered bool
	slotCount  int
	components []component

	quantization       [4][64]int32 // in zigzag order
	dcTables, acTables [4]huffmanTable
	restartInterval    int // the number of MCUs between restart markers, or 0
}

// A component is one plane of the image.
type component struct {
	id            byte
	quantization  *[64]int32 // a table of the Decoder or, once hasScan is set, a copy of it
	hasScan       bool
	blocksPerMCU  image.Point
	subsampling   image.Point // the pixels for each sample
	blockCount    image.Point // in all MCUs
	visibleBlocks image.Point // the number of blocks that overlap the image
	outputSize    image.Point // the samples that a block is decoded to
	blockLength   int         // the number of slots in a stored block

	// outputFrequencies is the set of zigzag indices that contribute to outputSize samples.
	outputFrequencies uint64
	// slots maps a coefficient's zigzag index to its index in a stored block. The
	// coefficients that are discarded share one additional index at the end.
	slots [64]uint8
	// coefficients has storedRows rows of blocks. nonzero has, for each block, the set of
	// AC coefficients that are not zero, including discarded ones.
	storedRows   int
	coefficients []int16
	nonzero      []uint64
	samples      []byte
}

// NewDecoder reads the frame header of a file, whose Structure is given. If it fails, package
// image/jpeg may still be able to decode the file.
func NewDecoder(data []byte, structure Structure, options Options) (*Decoder, error) {
	if structure.IsTruncated || structure.ScanCount == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	d := &Decoder{Options: options, input: data}
	for d.components == nil {
		marker, payload, err := d.input.readSegment()
		switch {
		case err != nil:
		case isFrameMarker(marker):
			d.isProgressive = marker == progressiveFrame
			d.isBuffered = d.isProgressive || structure.ScanCount > 1
			err = d.readFrame(payload)
		default:
			err = d.readTables(marker, payload)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Size returns the size of the decoded image.
func (d *Decoder) Size() image.Point {
	return image.Pt(max(d.size.X>>d.Level, 1), max(d.size.Y>>d.Level, 1))
}

// IsOpaque returns true, because JPEG has no alpha.
func (d *Decoder) IsOpaque() bool { return true }

// StripHeight returns the smallest height of a strip.
func (d *Decoder) StripHeight() int {
	if !d.usesAllFrequencies() {
		return d.Size().Y
	}
	return d.computeMCUTexels().Y
}

// EstimateMemory returns the memory of a strip, and the memory that DecodeStrips uses in addition.
func (d *Decoder) EstimateMemory(stripHeight int) (stripBytes, scratchBytes int64) {
	for _, c := range d.components {
		stripBytes += int64(c.blockCount.X) * int64(c.blockCount.Y) * int64(c.outputSize.X*c.outputSize.Y)
		scratchBytes += int64(c.blockCount.X) * int64(c.storedRows) * int64(2*c.blockLength+8)
	}
	if d.usesAllFrequencies() {
		return 4 * texels.CountTexels(d.computePaddedSize(stripHeight)), scratchBytes + d.estimateConverterMemory()
	}
	return stripBytes, scratchBytes
}

// findBlockIndex returns the index of block (x, y) among the stored blocks.
func (c *component) findBlockIndex(x, y int) int {
	if y >= c.storedRows {
		y &= c.storedRows - 1 // Unless all rows are stored, their number is a power of two.
	}
	return y*c.blockCount.X + x
}

// A block is a view of stored coefficients, whose fixed size avoids bounds checks. Only the first
// blockLength of them belong to it.
type block [64]int16

// findBlock returns the stored block at an index.
func (c *component) findBlock(index int) *block {
	return (*block)(c.coefficients[index*c.blockLength:])
}

// A rowOutput converts the stored coefficients of row y of the MCUs. It receives the rows in order.
type rowOutput func(y int) error

// DecodeStrips yields the image from top to bottom, and then any error. stripHeight must be a
// multiple of StripHeight, or the image's height. The caller may modify the pixels of a strip,
// whose memory the next strip reuses. A Decoder supports only one iteration.
func (d *Decoder) DecodeStrips(ctx context.Context, stripHeight int) iter.Seq2[image.Image, error] {
	return texels.IterateStrips(func(emit func(image.Image) error) error {
		if d.usesAllFrequencies() {
			return d.decode(ctx, d.newConverterOutput(stripHeight, emit))
		}
		return d.decode(ctx, d.newScaledOutput(emit))
	})
}

func (d *Decoder) decode(ctx context.Context, output rowOutput) error {
	for i := range d.components {
		c := &d.components[i]
		c.nonzero = buffers.MakeSlice[uint64](c.blockCount.X * c.storedRows)
		c.coefficients = buffers.MakeSlice[int16](len(c.nonzero)*c.blockLength + len(block{}))
		defer buffers.RecycleSlice(c.nonzero)
		defer buffers.RecycleSlice(c.coefficients)
	}
	for ctx.Err() == nil {
		marker, payload, err := d.input.readSegment()
		switch {
		case err != nil || marker == endOfImage: // NewDecoder has verified that no scan is missing.
			return d.outputBufferedRows(ctx, output)
		case marker == startOfScan:
			if err := d.readScan(ctx, payload, output); err != nil || !d.isBuffered {
				return err
			}
		default:
			if err := d.readTables(marker, payload); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// outputBufferedRows converts all the stored coefficients after the last scan.
func (d *Decoder) outputBufferedRows(ctx context.Context, output rowOutput) error {
	if !d.isBuffered {
		return newFormatError("file: no scan follows the frame header")
	}
	for y := range d.mcuCount.Y {
		if err := cmp.Or(ctx.Err(), output(y)); err != nil {
			return err
		}
	}
	return nil
}

// stride returns the number of samples in a row.
func (c *component) stride() int { return c.blockCount.X * c.outputSize.X }

const (
	// frameHeaderBytes precede the components in a frame segment.
	frameHeaderBytes = 6
	// maxBlocksPerMCU is the maximum sampling factor along each axis.
	maxBlocksPerMCU = 4
)

func (d *Decoder) readFrame(payload []byte) error {
	if len(payload) < frameHeaderBytes || len(payload) != frameHeaderBytes+3*int(payload[5]) {
		return newFormatError("frame header length %d", len(payload))
	}
	d.size = image.Pt(int(binary.BigEndian.Uint16(payload[3:])), int(binary.BigEndian.Uint16(payload[1:])))
	if d.size.X == 0 || d.size.Y == 0 {
		return newFormatError("size %d×%d", d.size.X, d.size.Y)
	}
	precision, componentCount := payload[0], payload[5]
	if precision != 8 || componentCount != 1 && componentCount != 3 {
		return errUnsupported
	}
	isSupported := func(factor int) bool { return bits.OnesCount(uint(factor)) == 1 && factor <= maxBlocksPerMCU }
	var components []component
	for b := payload[frameHeaderBytes:]; len(b) > 0; b = b[3:] {
		blocks := image.Pt(int(b[1]>>4), int(b[1]&15))
		if !isSupported(blocks.X) || !isSupported(blocks.Y) || int(b[2]) >= len(d.quantization) {
			return errUnsupported
		}
		if componentCount == 1 { // A single component is never interleaved.
			blocks = image.Pt(1, 1)
		}
		d.mcuSize = image.Pt(max(d.mcuSize.X, 8*blocks.X), max(d.mcuSize.Y, 8*blocks.Y))
		components = append(components, component{id: b[0], blocksPerMCU: blocks, quantization: &d.quantization[b[2]]})
	}
	d.mcuCount = image.Pt(divideUp(d.size.X, d.mcuSize.X), divideUp(d.size.Y, d.mcuSize.Y))
	d.slotCount = 1
	if !d.isBuffered {
		d.slotCount = readahead.CountSlots(d.size)
	}
	for i := range components {
		if err := d.layOutComponent(&components[i]); err != nil {
			return err
		}
	}
	d.components = components
	return nil
}

// layOutComponent computes the sizes of c from its sampling factors.
func (d *Decoder) layOutComponent(c *component) error {
	fullBlock := image.Pt(8, 8)
	c.subsampling = image.Pt(d.mcuSize.X/8/c.blocksPerMCU.X, d.mcuSize.Y/8/c.blocksPerMCU.Y)
	c.outputSize = fullBlock
	if !d.usesAllFrequencies() { // A subsampled plane is reduced less, so that all planes have one size.
		c.outputSize = c.subsampling.Mul(8 >> d.Level)
	}
	if c.outputSize.X > 8 || c.outputSize.Y > 8 {
		return errUnsupported
	}
	c.blockCount = image.Pt(d.mcuCount.X*c.blocksPerMCU.X, d.mcuCount.Y*c.blocksPerMCU.Y)
	c.visibleBlocks = image.Pt(divideUp(d.size.X, 8*c.subsampling.X), divideUp(d.size.Y, 8*c.subsampling.Y))
	c.blockLength, c.storedRows = c.outputSize.X*c.outputSize.Y, d.slotCount*c.blocksPerMCU.Y
	if c.outputSize != fullBlock {
		c.blockLength++
	}
	if d.isBuffered {
		c.storedRows = c.blockCount.Y
	}
	for k, frequency := range zigzagOrder {
		c.slots[k] = uint8(c.blockLength - 1)
		if frequency.In(image.Rectangle{Max: c.outputSize}) {
			c.outputFrequencies |= 1 << k
			c.slots[k] = uint8(frequency.Y*c.outputSize.X + frequency.X)
		}
		if d.usesAllFrequencies() && cpu.IsBigEndian { // The kernel reads two coefficients as one word.
			c.slots[k] ^= 1
		}
	}
	return nil
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// readTables reads a segment that is neither a frame nor a scan.
func (d *Decoder) readTables(marker byte, payload []byte) (err error) {
	switch marker {
	case restartInterval:
		if len(payload) != 2 {
			return newFormatError("restart interval length %d: must be 2", len(payload))
		}
		d.restartInterval = int(binary.BigEndian.Uint16(payload))
	case quantizationTables:
		for len(payload) > 0 && err == nil {
			payload, err = d.readQuantizationTable(payload)
		}
	case huffmanTables:
		for len(payload) > 0 && err == nil {
			tables := &d.dcTables
			if payload[0]>>4 != 0 {
				tables = &d.acTables
			}
			payload, err = tables[payload[0]&3].readDefinition(payload[1:])
		}
	}
	return err
}

func (d *Decoder) readQuantizationTable(payload []byte) (remainder []byte, err error) {
	valueBytes, table := 1+int(payload[0]>>4), &d.quantization[payload[0]&3]
	if valueBytes > 2 || len(payload) < 1+64*valueBytes {
		return nil, newFormatError("quantization table of %d bytes with %d bytes per value", len(payload)-1, valueBytes)
	}
	for k := range table {
		table[k] = int32(payload[1+k*valueBytes])
		if valueBytes == 2 {
			table[k] = int32(binary.BigEndian.Uint16(payload[1+2*k:]))
		}
	}
	return payload[1+64*valueBytes:], nil
}
