package smalljpeg

import (
	"context"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/raster/raster/model/internal/imageio/readahead"
)

// A scan is one pass over the blocks of some components.
type scan struct {
	bitReader
	decoder    *Decoder
	components []scanComponent
	// A scan of a progressive file has only the coefficients from first to last. It has
	// their bits from shift upward or, in a refinement scan, only that bit.
	first, last  int
	shift        uint8
	isRefinement bool
	eobRun       int32 // the number of following blocks that have no new coefficients

	// These are the scratch memory of refineAC.
	indices, correctionIndices indexList
}

// A scanComponent is the state of a component within a scan.
type scanComponent struct {
	*component
	dcTable, acTable *huffmanTable
	previousDC       int32
}

// readScan decodes a scan. Unless the file is buffered, it passes each row of MCUs to output.
func (d *Decoder) readScan(ctx context.Context, header []byte, output rowOutput) error {
	s, err := d.newScan(header)
	if err != nil {
		return err
	}
	mcuCount := d.mcuCount
	if len(s.components) == 1 {
		mcuCount = s.components[0].visibleBlocks
	}
	readRow := func(y int) error {
		s.readRow(y, mcuCount.X)
		return s.checkErrors(ctx)
	}
	err = readahead.RunStages(mcuCount.Y, d.slotCount, readRow, func(y int) error {
		if d.isBuffered {
			return nil
		}
		defer d.clearRow(y)
		return output(y)
	})
	d.input = s.input
	return err
}

// clearRow resets the stored coefficients of row y of the MCUs.
func (d *Decoder) clearRow(y int) {
	for i := range d.components {
		c := &d.components[i]
		clear(c.coefficients[c.findBlockIndex(0, y*c.blocksPerMCU.Y)*c.blockLength:][:c.blocksPerMCU.Y*c.blockCount.X*c.blockLength])
	}
}

// readRow reads the mcuCount MCUs of row y.
func (s *scan) readRow(y, mcuCount int) {
	for x := 0; x < mcuCount; {
		end := mcuCount
		if interval := s.decoder.restartInterval; interval > 0 {
			i := y*mcuCount + x
			if i > 0 && i%interval == 0 {
				s.readRestartMarker()
			}
			end = min(end, x+interval-i%interval)
		}
		s.readMCUs(x, end, y)
		x = end
	}
}

func (s *scan) checkErrors(ctx context.Context) error {
	switch {
	case s.hasOverrun():
		return io.ErrUnexpectedEOF
	case s.isInvalid:
		return newFormatError("Huffman code or restart marker")
	}
	return ctx.Err()
}

func (d *Decoder) newScan(header []byte) (*scan, error) {
	if len(header) < 6 || len(header) != 4+2*int(header[0]) {
		return nil, newFormatError("scan header length %d", len(header))
	}
	if count := int(header[0]); count > len(d.components) || count < len(d.components) && !d.isBuffered {
		return nil, newFormatError("scan with %d of %d components", count, len(d.components))
	}
	s := &d.scan
	*s = scan{decoder: d, last: 63}
	s.reset(d.input)
	for header = header[1:]; len(header) > 3; header = header[2:] {
		i := slices.IndexFunc(d.components, func(c component) bool { return c.id == header[0] })
		if i < 0 {
			return nil, newFormatError("component ID %d", header[0])
		}
		c := &d.components[i]
		if !c.hasScan { // The file may redefine the table for a component of a later scan.
			c.quantization, c.hasScan = new(*c.quantization), true
		}
		s.components = append(s.components, scanComponent{
			component: c, dcTable: &d.dcTables[header[1]>>4&3], acTable: &d.acTables[header[1]&3],
		})
	}
	if d.isProgressive {
		s.first, s.last, s.isRefinement, s.shift = int(header[0]), int(header[1]), header[2]>>4 != 0, header[2]&15
		if s.first > s.last || s.last > 63 || s.first == 0 && s.last != 0 {
			return nil, newFormatError("spectral selection from %d to %d", s.first, s.last)
		}
	}
	return s, nil
}

// readRestartMarker skips a restart marker, and resets the state of the entropy decoder.
func (s *scan) readRestartMarker() {
	input := segmentReader(s.input)
	marker, err := input.readMarker()
	if err != nil {
		input = nil // Otherwise every later restart would search the same bytes.
	}
	s.isInvalid, s.eobRun = s.isInvalid || s.hasOverrun() || marker&^7 != firstRestart, 0
	s.reset(input)
	for i := range s.components {
		s.components[i].previousDC = 0
	}
}

// readMCUs reads the MCUs of row y from column start up to end, which have no restart marker.
func (s *scan) readMCUs(start, end, y int) {
	if c := &s.components[0]; len(s.components) == 1 { // Each block is an MCU.
		s.readBlocks(c, c.findBlockIndex(start, y), end-start)
		return
	}
	for x := start; x < end; x++ {
		for i := range s.components {
			c := &s.components[i]
			for row := range c.blocksPerMCU.Y {
				s.readBlocks(c, c.findBlockIndex(x*c.blocksPerMCU.X, y*c.blocksPerMCU.Y+row), c.blocksPerMCU.X)
			}
		}
	}
}

// readBlocks reads count consecutive blocks of c, from an index among its stored blocks.
func (s *scan) readBlocks(c *scanComponent, start, count int) {
	for i := start; i < start+count; i++ {
		nonzero := &c.nonzero[i]
		if s.eobRun > 0 && s.first > 0 && (!s.isRefinement || *nonzero == 0) { // The block has no data.
			s.eobRun--
			continue
		}
		s.bufferBlock()
		switch block := c.findBlock(i); {
		case !s.decoder.isProgressive:
			s.readDC(c, block)
			*nonzero = s.readAC(c, block, 1)
		case s.first == 0 && s.isRefinement:
			block[c.slots[0]&63] |= int16(s.readBits(1) << s.shift)
		case s.first == 0:
			s.readDC(c, block)
		case s.isRefinement:
			*nonzero |= s.refineAC(c, block, *nonzero)
		default:
			*nonzero |= s.readAC(c, block, s.first)
		}
	}
}

func (s *scan) readDC(c *scanComponent, block *block) {
	window := s.peekAt(s.position)
	entry := c.dcTable.lookUp(window)
	if entry.totalLength == 0 {
		entry = c.dcTable.searchLongCode(window, &s.bitReader)
	}
	s.position += uint(entry.totalLength)
	c.previousDC += entry.readValue(window)
	block[c.slots[0]&63] = int16(c.previousDC << s.shift)
}

// readAC reads the coefficients from index k, and returns the set of nonzero ones.
func (s *scan) readAC(c *scanComponent, block *block, k int) (nonzero uint64) {
	table, position := c.acTable, s.position
	// Each code is looked up in the previous window, so that the lookup does not wait for peekAt.
	for next := s.peekAt(position); k <= s.last; k++ {
		entry, window := table.lookUp(next), s.peekAt(position)
		if entry.totalLength == 0 {
			entry = table.searchLongCode(window, &s.bitReader)
		}
		next, position = window<<(entry.totalLength&63), position+uint(entry.totalLength)
		if entry.isEndOfBlock() {
			s.eobRun = 1<<(entry.zeroCount&15) + int32(extractBits(next, uint(entry.zeroCount))) - 1
			position += uint(entry.zeroCount)
			break
		}
		if k += int(entry.zeroCount); entry.size != 0 && k <= s.last {
			block[c.slots[k&63]&63] = int16(entry.readValue(window) << (s.shift & 15))
			nonzero |= 1 << (k & 63)
		}
	}
	s.position = position
	return nonzero
}

// refineAC reads one more bit of the coefficients, and returns the set of those that become
// nonzero. They are coded by the runs of zeros between them, and each is followed by one
// correction bit for every coefficient in that run that was already nonzero.
func (s *scan) refineAC(c *scanComponent, block *block, nonzero uint64) (added uint64) {
	band := uint64(math.MaxUint64) << s.first &^ (uint64(math.MaxUint64) << s.last << 1)
	nonzero &= band
	var corrections uint64
	uncorrected := nonzero
	if s.eobRun == 0 {
		var k int
		added, corrections, k = s.readNewCoefficients(c, block, band&^nonzero)
		uncorrected = nonzero >> k
	}
	if s.eobRun > 0 {
		s.eobRun--
	}
	if count := uint(bits.OnesCount64(uncorrected)); count > 0 {
		corrections = corrections<<count | s.readBits(count)
	}
	if corrections != 0 {
		last := s.indices.listSetBits(nonzero) - 1
		for _, bitIndex := range s.correctionIndices[:s.correctionIndices.listSetBits(corrections)] {
			value := &block[c.slots[s.indices[(last-int(bitIndex))&63]&63]&63]
			*value += (*value>>15 | 1) << (s.shift & 15) // Its magnitude increases.
		}
	}
	return added
}

// readNewCoefficients reads the symbols of a block in a refinement scan, whose set of zero
// coefficients is given. It returns the set of those that become nonzero, and the correction bits
// of the coefficients before index k, with the last one in the lowest bit.
func (s *scan) readNewCoefficients(c *scanComponent, block *block, zeros uint64) (added, corrections uint64, k int) {
	table, position := c.acTable, s.position
	zeroCount, zeroIndex := s.indices.listSetBits(zeros), 0
	for k = s.first; k <= s.last; zeroIndex++ {
		window := s.peekAt(position)
		entry := table.lookUp(window)
		if entry.totalLength == 0 {
			entry = table.searchLongCode(window, &s.bitReader)
		}
		isPositive := int16(window << (entry.codeLength & 63) >> 63)
		window, position = window<<(entry.totalLength&63), position+uint(entry.totalLength)
		if entry.isEndOfBlock() {
			s.eobRun = 1<<(entry.zeroCount&15) + int32(extractBits(window, uint(entry.zeroCount)))
			position += uint(entry.zeroCount)
			break
		}
		if zeroIndex += int(entry.zeroCount); zeroIndex >= zeroCount {
			break
		}
		index := int(s.indices[zeroIndex&63])
		if entry.size != 0 {
			block[c.slots[index&63]&63] = (2*isPositive - 1) << (s.shift & 15)
			added |= 1 << (index & 63)
		}
		count := uint(index-k) - uint(entry.zeroCount)
		runCorrections := extractBits(window, count)
		if count > minWindowBits-maxSymbolBits {
			runCorrections = s.readBitsAt(position, count)
		}
		corrections, position, k = corrections<<(count&63)|runCorrections, position+count, index+1
	}
	s.position = position
	return added, corrections, k
}
