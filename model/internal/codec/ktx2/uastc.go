package ktx2

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	uastcBlockBytes = 16
	maxSubsetCount  = 3
	// maxComponentCount is the number of endpoint components in a block of three RGB subsets.
	maxComponentCount = 18
)

func decodeUASTCRow(dst *surface, row int, src []byte) error {
	modes := loadUASTCModes()
	var texels [blockSide * blockSide]uint32
	for column := range len(src) / uastcBlockBytes {
		data := src[column*uastcBlockBytes:]
		block := blockBits{binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])}
		if err := decodeUASTCBlock(&texels, modes[block.low%(1<<uastcMaxCodeLength)], block); err != nil {
			return fmt.Errorf("corrupt UASTC block at column %d, row %d: %w", column, row, err)
		}
		for y := range blockSide {
			blockRow := dst.sliceBlockRow(column, row, y)
			binary.LittleEndian.PutUint64(blockRow[:], uint64(texels[4*y])|uint64(texels[4*y+1])<<32)
			binary.LittleEndian.PutUint64(blockRow[8:], uint64(texels[4*y+2])|uint64(texels[4*y+3])<<32)
		}
	}
	return nil
}

// blockBits is the unread bits of a block, of which the least significant is next.
type blockBits struct {
	low, high uint64
}

// splitBits returns the next count bits, and the remaining ones. count must be < 64. It
// takes and returns values so that they stay in registers.
func (b blockBits) splitBits(count uint) (uint64, blockBits) {
	count &= 63
	return b.low & (1<<count - 1), blockBits{b.low>>count | b.high<<1<<(63-count), b.high >> count}
}

func decodeUASTCBlock(texels *[blockSide * blockSide]uint32, mode *uastcMode, block blockBits) error {
	if mode == nil {
		return errors.New("mode 19 is reserved")
	}
	_, block = block.splitBits(mode.codeLength + mode.hintBits)
	if mode.channelCount == 0 {
		for i := range texels {
			texels[i] = uint32(block.low)
		}
		return nil
	}
	patternIndex, block := block.splitBits(mode.partitions.indexBits)
	if patternCount := len(mode.partitions.patterns); patternIndex >= uint64(patternCount) {
		return fmt.Errorf("invalid partition pattern %d: must be < %d", patternIndex, patternCount)
	}
	pattern := &mode.partitions.patterns[patternIndex]
	secondPlaneChannel := uint64(3) // alpha
	if mode.isDualPlane && mode.channelCount > 2 {
		secondPlaneChannel, block = block.splitBits(2)
	}
	var endpoints [maxSubsetCount + 1]endpointPair // A power of two needs no bounds check.
	block = readEndpoints(&endpoints, mode, block)

	weights := mode.weights
	secondPlaneMask := uint32(0xff) << (8 * secondPlaneChannel)
	for i := range texels {
		var weight uint64
		pair, bitCount := endpoints[pattern.subsets[i]&3], weights.bitCount-uint(pattern.anchors[i])
		weight, block = block.splitBits(bitCount)
		texel := pair.interpolateColor(weights.unquantized[weight&31])
		if mode.isDualPlane {
			weight, block = block.splitBits(bitCount)
			texel = texel&^secondPlaneMask | pair.interpolateColor(weights.unquantized[weight&31])&secondPlaneMask
		}
		texels[i] = texel
	}
	return nil
}

// readEndpoints reads the endpoints of each subset, and returns the remaining bits.
func readEndpoints(endpoints *[maxSubsetCount + 1]endpointPair, mode *uastcMode, block blockBits) blockBits {
	r, componentCount := mode.endpoints, 2*mode.channelCount*mode.partitions.subsetCount
	var components [maxComponentCount + maxDigitsPerGroup]uint8 // with padding for the last group and subset
	var field uint64
	for i := 0; r.digitsPerGroup != 0 && i < componentCount; i += r.digitsPerGroup {
		field, block = block.splitBits(uint(r.groupBits[min(componentCount-i, r.digitsPerGroup)]))
		*(*[maxDigitsPerGroup]uint8)(components[i:]) = r.groupDigits[uint8(field)]
	}
	for i, digit := range components[:componentCount] {
		field, block = block.splitBits(r.bitCount)
		components[i] = r.unquantized[digit|uint8(field)]
	}
	for subset := range mode.partitions.subsetCount {
		// Each channel has its low endpoint, then its high one.
		c := components[2*mode.channelCount*subset:][:8]
		switch mode.channelCount {
		case 2:
			endpoints[subset] = newEndpointPair(packLanes(c[0], c[0], c[0], c[2]), packLanes(c[1], c[1], c[1], c[3]))
		case 3:
			endpoints[subset] = newEndpointPair(packLanes(c[0], c[2], c[4], 0xff), packLanes(c[1], c[3], c[5], 0xff))
		default:
			endpoints[subset] = newEndpointPair(packLanes(c[0], c[2], c[4], c[6]), packLanes(c[1], c[3], c[5], c[7]))
		}
	}
	return block
}

// packLanes returns a color as four 16-bit lanes, in an order from which one shift makes a texel.
func packLanes(red, green, blue, alpha uint8) uint64 {
	return uint64(red) | uint64(blue)<<16 | uint64(green)<<32 | uint64(alpha)<<48
}

// An endpointPair interpolates all channels at once: for a weight in [0, 64], the lanes of
// base + weight*delta are low*(64-weight) + high*weight. Borrows between the lanes of delta
// cancel in that sum.
type endpointPair struct {
	base, delta uint64
}

func newEndpointPair(low, high uint64) endpointPair { return endpointPair{64 * low, high - low} }

// interpolateColor returns a texel. ASTC widens the endpoints by a factor of 257, and takes
// (257*sum + 32) >> 14. That equals (sum + (sum+32)>>8) >> 6, which fits a lane.
//
// The specification widens sRGB endpoints differently, but the reference transcoder
// does not, and its encoder optimizes for this result.
func (p endpointPair) interpolateColor(weight uint8) uint32 {
	const eachLane = 0x0001_0001_0001_0001
	sum := p.base + uint64(weight)*p.delta
	lanes := (sum + (sum+32*eachLane)>>8&(0xff*eachLane)) >> 6 & (0xff * eachLane)
	return uint32(lanes | lanes>>24)
}
