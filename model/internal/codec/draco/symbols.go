package draco

// decodeSymbols decodes tupleCount tuples of componentCount unsigned 32-bit
// symbols. It returns them as int32, the type in which prediction replaces them.
func decodeSymbols(s *stream, tupleCount, componentCount int) ([]int32, error) {
	const taggedScheme, rawScheme = 0, 1
	if tupleCount == 0 {
		return nil, s.err
	}
	switch scheme := s.readByte(); scheme {
	case taggedScheme:
		return decodeTaggedSymbols(s, tupleCount, componentCount)
	case rawScheme:
		return decodeRawSymbols(s, int64(tupleCount)*int64(componentCount))
	default:
		return nil, s.failf("invalid symbol coding scheme %d: must be 0 or 1", scheme)
	}
}

// decodeRawSymbols decodes symbols that are entropy coded directly.
func decodeRawSymbols(s *stream, symbolCount int64) ([]int32, error) {
	bitLength := int(s.readByte())
	if bitLength < 1 || bitLength > 18 {
		return nil, s.failf("invalid symbol bit length %d: must be in [1, 18]", bitLength)
	}
	block := readRANSBlock(s, min(max(3*bitLength/2, 12), 20), symbolCount)
	symbols := s.allocateSlice[int32](symbolCount)
	if s.err != nil {
		return nil, s.err
	}
	return symbols, block.decodeSymbols(s, symbols)
}

// decodeTaggedSymbols decodes symbols that are stored as bit fields. Only the
// tags, which give the field width for each tuple, are entropy coded.
func decodeTaggedSymbols(s *stream, tupleCount, componentCount int) ([]int32, error) {
	const tagPrecision = 12
	block := readRANSBlock(s, tagPrecision, int64(tupleCount))
	if s.err != nil {
		return nil, s.err
	}
	minWidth, maxWidth := block.intervals[0].symbol, block.intervals[len(block.intervals)-1].symbol
	if maxWidth > 32 {
		return nil, s.failf("invalid symbol bit length %d: must be <= 32", maxWidth)
	}
	symbolCount := int64(tupleCount) * int64(componentCount)
	if symbolCount*int64(minWidth) > 8*int64(len(s.unread)) {
		return nil, s.failf("invalid symbol count %d: the %d remaining bytes cannot encode it", symbolCount, len(s.unread))
	}
	symbols := s.allocateSlice[int32](symbolCount)
	if s.err != nil {
		return nil, s.err
	}
	// The tags occupy the end of symbols. Each is read before it is overwritten.
	tags := symbols[len(symbols)-tupleCount:]
	if err := block.decodeSymbols(s, tags); err != nil {
		return nil, err
	}
	fields := bitReader{data: s.unread}
	for i, width := range tags {
		if s.shouldStop() {
			return nil, s.err
		}
		mask := uint64(1)<<(uint(width)%64) - 1
		tuple := symbols[i*componentCount:][:componentCount]
		for j := range tuple {
			tuple[j] = int32(fields.peekBits() & mask)
			fields.bitOffset += uint64(width)
		}
	}
	s.readBytes(fields.byteCount())
	return symbols, s.err
}

// decodeZigzag maps the symbols 0, 1, 2, 3 and so on to 0, -1, 1, -2.
func decodeZigzag(symbol int32) int32 { return int32(uint32(symbol)>>1) ^ -(symbol & 1) }
