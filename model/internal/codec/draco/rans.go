package draco

import (
	"math/bits"
	"slices"
)

// A ransState is the state of a decoder for range asymmetric numeral systems
// (rANS). The decoder consumes its bytes from last to first.
type ransState struct {
	state  uint32
	unread []byte
}

// readRANSState reads a size-prefixed rANS block. The block ends with the
// initial state, whose top two bits give its size.
func readRANSState(s *stream, lowerBound uint32) ransState {
	data := s.readBytes(s.readVarint())
	stateSize := 1
	if len(data) > 0 {
		stateSize += int(data[len(data)-1] >> 6)
	}
	if len(data) < stateSize {
		_ = s.failf("invalid rANS block size %d: must be >= %d", len(data), stateSize)
		return ransState{}
	}
	stateOffset := len(data) - stateSize
	state := loadUint(data[stateOffset:])&(1<<(8*stateSize-2)-1) + lowerBound
	if state>>8 >= lowerBound {
		_ = s.failf("invalid rANS state %d: must be < %d", state, lowerBound<<8)
	}
	return ransState{state, data[:stateOffset]}
}

// A symbolInterval is the range of slots [start, end) of one symbol. Its length
// is the frequency of the symbol.
type symbolInterval struct {
	start, end uint32
	symbol     int32
}

// A ransBlock is a sequence of entropy-coded symbols with its frequency table.
type ransBlock struct {
	ransState
	// precision is the base 2 logarithm of the number of slots.
	precision int
	// intervals partitions the slots. It omits symbols of frequency 0.
	intervals []symbolInterval
}

// readRANSBlock reads a frequency table and a block, and checks that the block
// is long enough for symbolCount symbols.
func readRANSBlock(s *stream, precision int, symbolCount int64) ransBlock {
	const maxZeroRunLength = 64
	slotCount := uint32(1) << precision
	alphabetSize := s.readCount("rANS alphabet size", maxZeroRunLength*min(len(s.unread), 1<<24))
	intervals := s.allocateSlice[symbolInterval](int64(min(alphabetSize, len(s.unread), int(slotCount))))[:0]
	var frequencySum, maxFrequency uint32
	for symbol := 0; symbol < alphabetSize && !s.shouldStop(); symbol++ {
		// The low two bits are the number of further bytes, or 3 for a run of zeros.
		firstByte := s.readByte()
		if firstByte&3 == 3 {
			symbol += int(firstByte >> 2)
			continue
		}
		frequency := uint32(firstByte>>2) | s.readUint(uint64(firstByte&3))<<6
		if frequencySum += frequency; frequencySum > slotCount {
			break
		}
		if frequency > 0 {
			intervals = append(intervals, symbolInterval{frequencySum - frequency, frequencySum, int32(symbol)})
			maxFrequency = max(maxFrequency, frequency)
		}
	}
	if frequencySum != slotCount {
		_ = s.failf("invalid sum of rANS frequencies %d: must be %d", frequencySum, slotCount)
	}
	state := readRANSState(s, 4*slotCount)
	// Each symbol consumes more than 1 - maxFrequency/slotCount bits.
	if minBitCount := symbolCount * int64(slotCount-maxFrequency) >> precision; minBitCount > 8*(int64(len(state.unread))+4) {
		_ = s.failf("invalid symbol count %d: a rANS block of %d bytes cannot encode it", symbolCount, len(state.unread))
	}
	return ransBlock{state, precision, intervals}
}

// decodeSymbols fills symbols, whose length must be the symbol count of the block.
func (b *ransBlock) decodeSymbols(s *stream, symbols []int32) error {
	var decodeBatch func(symbols []int32)
	if b.precision <= maxDirectPrecision && len(symbols) >= 2<<b.precision {
		decodeBatch = b.newDirectDecoder(s)
	} else {
		decodeBatch = b.newSearchDecoder(s, len(symbols))
	}
	for batch := range slices.Chunk(symbols, pollInterval) {
		if s.pollContext() {
			return s.err
		}
		decodeBatch(batch)
	}
	// The encoder starts from the lower bound, so the final state acts as a checksum.
	if lowerBound := uint32(4) << b.precision; b.state != lowerBound || len(b.unread) > 0 {
		return s.failf("corrupt rANS block: final state %d with %d unread bytes, expected state %d", b.state, len(b.unread), lowerBound)
	}
	return nil
}

// maxDirectPrecision is the highest precision for which a table of all slots stays in the cache.
const maxDirectPrecision = 14

// A slotEntry has all that decoding needs for one slot.
type slotEntry struct {
	frequency, offset uint16 // offset is from the start of the interval
	symbol            int32
}

// newDirectDecoder returns a function that decodes the next symbols by a table of all slots. That
// is the fastest method, for a block that is long enough to amortize the table.
func (b *ransBlock) newDirectDecoder(s *stream) func(symbols []int32) {
	table := s.allocateSlice[slotEntry](1 << b.precision)[:0]
	for i := 0; i < len(b.intervals) && s.err == nil; i++ {
		interval := b.intervals[i]
		for offset := range interval.end - interval.start {
			table = append(table, slotEntry{uint16(interval.end - interval.start), uint16(offset), interval.symbol})
		}
	}
	return func(symbols []int32) { b.decodeDirectly(symbols, table) }
}

func (b *ransBlock) decodeDirectly(symbols []int32, table []slotEntry) {
	state, data, length, precision := b.state, b.unread, len(b.unread), uint(b.precision)%32
	lowerBound, slotMask := uint32(4)<<precision, uint32(1)<<precision-1
	for i := range symbols {
		entry := &table[state&slotMask]
		symbols[i] = entry.symbol
		state, length = renormalizeState(state>>precision*uint32(entry.frequency)+uint32(entry.offset), lowerBound, data, length)
	}
	b.state, b.unread = state, data[:length]
}

// newSearchDecoder is like newDirectDecoder, with a smaller table that maps the high bits of a
// slot to the first interval that can contain it.
func (b *ransBlock) newSearchDecoder(s *stream, symbolCount int) func(symbols []int32) {
	tableBits := min(b.precision, max(bits.Len(uint(len(b.intervals)))+2, min(12, bits.Len(uint(symbolCount)))))
	table, tableShift := s.allocateSlice[uint32](1<<tableBits), uint(b.precision-tableBits)
	var intervalIndex uint32
	for i := range table {
		for uint32(i)<<tableShift >= b.intervals[intervalIndex].end {
			intervalIndex++
		}
		table[i] = intervalIndex
	}
	return func(symbols []int32) { b.decodeBySearch(symbols, table, tableShift) }
}

func (b *ransBlock) decodeBySearch(symbols []int32, table []uint32, tableShift uint) {
	state, data, length, intervals, precision := b.state, b.unread, len(b.unread), b.intervals, uint(b.precision)%32
	lowerBound, slotMask := uint32(4)<<precision, uint32(1)<<precision-1
	for i := range symbols {
		slot := state & slotMask
		index := table[slot>>(tableShift%32)]
		for slot >= intervals[index].end {
			index++
		}
		interval := &intervals[index]
		symbols[i] = interval.symbol
		state, length = renormalizeState(state>>precision*(interval.end-interval.start)+slot-interval.start, lowerBound, data, length)
	}
	b.state, b.unread = state, data[:length]
}

// renormalizeState shifts the last bytes of data[:length] into state while it is below lowerBound,
// and returns the new state and length.
func renormalizeState(state, lowerBound uint32, data []byte, length int) (uint32, int) {
	// Whether a first byte is required is unpredictable, so this step has no branch on it.
	if length > 0 {
		byteCount := (state - lowerBound) >> 31
		state = state<<(8*byteCount) | uint32(data[length-1])&-byteCount
		length -= int(byteCount)
	}
	for ; state < lowerBound && length > 0; length-- {
		state = state<<8 | uint32(data[length-1])
	}
	return state, length
}
