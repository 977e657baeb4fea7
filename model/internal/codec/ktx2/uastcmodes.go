package ktx2

import (
	"math/bits"
	"sync"
)

// A uastcMode is the layout of a block. Its fields are, in order: the mode's code, hints for
// transcoders, a partition pattern index or a channel selector, the packed trits or quints
// of the endpoints, their low bits, and the weights.
type uastcMode struct {
	code, codeLength, hintBits uint
	// channelCount is 2 for luminance and alpha, 3 for RGB or 4 for RGBA. It is 0 for the
	// mode that has one solid color.
	channelCount int
	endpoints    *endpointRange
	weights      *weightRange
	// isDualPlane is set if one channel has weights of its own.
	isDualPlane bool
	partitions  *partitionSet
}

const uastcMaxCodeLength = 7

// loadUASTCModes returns the mode for each value of a block's low bits, or nil for the
// reserved mode.
var loadUASTCModes = sync.OnceValue(func() *[1 << uastcMaxCodeLength]*uastcMode {
	var (
		range16  = newBinaryEndpointRange(4)
		range32  = newBinaryEndpointRange(5)
		range256 = newBinaryEndpointRange(8)
		range12  = newMixedEndpointRange(3, 2, 93, "b000b0bb0")
		range48  = newMixedEndpointRange(3, 4, 22, "dcb000dcb")
		range192 = newMixedEndpointRange(3, 6, 5, "fedcb000f")
		range40  = newMixedEndpointRange(5, 3, 26, "cb0000cbc")
		range160 = newMixedEndpointRange(5, 5, 6, "edcb0000e")

		oneSubset    = newPartitionSet(1, []string{"0000000000000000"})
		twoSubsets   = newPartitionSet(2, twoSubsetPatterns)
		threeSubsets = newPartitionSet(3, threeSubsetPatterns)
		mode7Subsets = newPartitionSet(2, mode7Patterns)
	)
	modes := []uastcMode{
		0:  {0x01, 4, 15, 3, range192, newWeightRange(4), false, oneSubset},
		1:  {0x35, 6, 15, 3, range256, newWeightRange(2), false, oneSubset},
		2:  {0x1d, 5, 15, 3, range16, newWeightRange(3), false, twoSubsets},
		3:  {0x03, 5, 15, 3, range12, newWeightRange(2), false, threeSubsets},
		4:  {0x13, 5, 15, 3, range40, newWeightRange(2), false, twoSubsets},
		5:  {0x0b, 5, 15, 3, range256, newWeightRange(3), false, oneSubset},
		6:  {0x1b, 5, 15, 3, range160, newWeightRange(2), true, oneSubset},
		7:  {0x07, 5, 15, 3, range40, newWeightRange(2), false, mode7Subsets},
		8:  {code: 0x17, codeLength: 5},
		9:  {0x0f, 5, 23, 4, range16, newWeightRange(2), false, twoSubsets},
		10: {0x02, 3, 17, 4, range48, newWeightRange(4), false, oneSubset},
		11: {0x00, 2, 17, 4, range48, newWeightRange(2), true, oneSubset},
		12: {0x06, 3, 17, 4, range192, newWeightRange(3), false, oneSubset},
		13: {0x1f, 5, 23, 4, range256, newWeightRange(1), true, oneSubset},
		14: {0x0d, 5, 23, 4, range256, newWeightRange(2), false, oneSubset},
		15: {0x05, 7, 23, 2, range256, newWeightRange(4), false, oneSubset},
		16: {0x15, 6, 23, 2, range256, newWeightRange(2), false, twoSubsets},
		17: {0x25, 6, 23, 2, range256, newWeightRange(2), true, oneSubset},
		18: {0x09, 4, 15, 3, range32, newWeightRange(5), false, oneSubset},
	}
	var table [1 << uastcMaxCodeLength]*uastcMode
	for i, mode := range modes {
		for lowBits := mode.code; lowBits < uint(len(table)); lowBits += 1 << mode.codeLength {
			table[lowBits] = &modes[i]
		}
	}
	return &table
})

// An endpointRange is a quantization of endpoint components. A quantized value is
// bitCount low bits, below a trit or a quint if the range's size is not a power of two.
type endpointRange struct {
	bitCount    uint
	unquantized [256]uint8
	// digitsPerGroup trits or quints are packed into one number. It is 0 if there are none.
	digitsPerGroup int
	// groupBits is the size of a group, indexed by its number of digits.
	groupBits [maxDigitsPerGroup + 1]uint8
	// groupDigits holds the digits of each number, shifted left by bitCount.
	groupDigits [256][maxDigitsPerGroup]uint8
}

const maxDigitsPerGroup = 5

func newBinaryEndpointRange(bitCount uint) *endpointRange {
	r := &endpointRange{bitCount: bitCount}
	for value := range uint32(1) << bitCount {
		r.unquantized[value] = uint8(replicateBits(value, bitCount, 8))
	}
	return r
}

// newMixedEndpointRange returns a range with a digit of radix 3 or 5. digitScale and
// offsetPattern are the parameters C and B of ASTC's endpoint unquantization. In the
// pattern, b is bit 1 of the quantized value, c is bit 2, and so on.
func newMixedEndpointRange(radix int, bitCount uint, digitScale int, offsetPattern string) *endpointRange {
	r := &endpointRange{bitCount: bitCount}
	for value := range radix << bitCount {
		offset := 0
		for _, letter := range offsetPattern {
			offset <<= 1
			if letter != '0' {
				offset |= value >> (letter - 'a') & 1
			}
		}
		r.unquantized[value] = uint8((value>>bitCount*digitScale + offset) >> 2)
		if value&1 != 0 { // Bit 0 selects the upper half of the range, which mirrors the lower.
			r.unquantized[value] ^= 0xff
		}
	}
	for digitValue := 1; digitValue*radix <= len(r.groupDigits); digitValue *= radix {
		for number := range r.groupDigits {
			r.groupDigits[number][r.digitsPerGroup] = uint8(number / digitValue % radix << bitCount)
		}
		r.digitsPerGroup++
		r.groupBits[r.digitsPerGroup] = uint8(bits.Len(uint(digitValue*radix - 1)))
	}
	return r
}

// A weightRange is a quantization of interpolation weights, which are in [0, 64].
type weightRange struct {
	bitCount    uint
	unquantized [32]uint8
}

func newWeightRange(bitCount uint) *weightRange {
	r := &weightRange{bitCount: bitCount}
	for value := range uint32(1) << bitCount {
		weight := replicateBits(value, bitCount, 6)
		if weight > 32 {
			weight++
		}
		r.unquantized[value] = uint8(weight)
	}
	return r
}

// replicateBits widens value from srcBits to dstBits by repeating it.
func replicateBits(value uint32, srcBits, dstBits uint) uint32 {
	value <<= dstBits - srcBits
	for ; srcBits < dstBits; srcBits *= 2 {
		value |= value >> srcBits
	}
	return value
}

// A partitionSet is the patterns that the blocks of a mode select from.
type partitionSet struct {
	subsetCount int
	indexBits   uint
	patterns    []partitionPattern
}

// A partitionPattern assigns the texels of a block to subsets, each with its own endpoints.
type partitionPattern struct {
	subsets [blockSide * blockSide]uint8
	// anchors is 1 for the first texel of each subset, whose weights omit their high bit.
	anchors [blockSide * blockSide]uint8
}

func newPartitionSet(subsetCount int, patterns []string) *partitionSet {
	set := &partitionSet{subsetCount, uint(bits.Len(uint(len(patterns) - 1))), make([]partitionPattern, len(patterns))}
	for i, digits := range patterns {
		var hasAnchor [maxSubsetCount]bool
		for texel, digit := range digits {
			subset := uint8(digit - '0')
			set.patterns[i].subsets[texel] = subset
			if !hasAnchor[subset] {
				set.patterns[i].anchors[texel], hasAnchor[subset] = 1, true
			}
		}
	}
	return set
}

// Each pattern has the subset of each texel, in row-major order.
var (
	twoSubsetPatterns = []string{
		"0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
		"0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
		"0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
		"1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
		"0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
		"0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100",
	}
	threeSubsetPatterns = []string{
		"0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000", "1120112011201120",
		"0112011201120112", "0211021102110211", "2000200021112111", "2012201220122012", "1111000022221111",
		"0022001100110022",
	}
	mode7Patterns = []string{
		"0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011", "1111111100001111",
		"0100010001000100", "0001001111111111", "0111001100110011", "1100000000111100", "0111011100000000",
		"0000000011101110", "1100000000001100", "0111001100000000", "0000000111111111", "1111111111110110",
		"1100110011001000", "1111111110001000", "0011011011001000", "1111011100000000",
	}
)
