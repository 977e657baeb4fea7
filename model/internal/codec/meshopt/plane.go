package meshopt

import (
	"encoding/binary"
	"math/bits"
)

const (
	// groupSize is the number of deltas that share a bit width.
	groupSize = 16
	// maxGroupBytes is the encoded size of a group of 16 4-bit sentinels.
	maxGroupBytes = 24
)

// A bytePlane holds one delta byte of each element of a block, eight to a
// little-endian word.
type bytePlane [maxBlockElements / 8]uint64

// A planeEncoding is a control mode of version 1, or planeVersion0.
type planeEncoding uint8

const (
	planeNarrow planeEncoding = iota
	planeWide
	planeZero
	planeLiteral
	planeVersion0
)

// groupBitWidths maps the 2-bit header of a group to the bit width of its deltas.
var groupBitWidths = [...][4]uint8{
	planeNarrow:   {0, 1, 2, 4},
	planeWide:     {1, 2, 4, 8},
	planeVersion0: {0, 2, 4, 8},
}

// computePlaneHeaderSize returns the size in bytes of the group headers of a plane.
func computePlaneHeaderSize(elementCount int) int {
	return (elementCount + 4*groupSize - 1) / (4 * groupSize)
}

// decodeDeltas reads elementCount deltas from src, and returns the remainder of src.
// It returns false if src is too short. src must include the tail block, which
// guarantees that maxGroupBytes are readable at every group of a valid stream.
func (p *bytePlane) decodeDeltas(src []byte, encoding planeEncoding, elementCount int) (unread []byte, ok bool) {
	switch encoding {
	case planeZero:
		clear(p[:])
		return src, true
	case planeLiteral:
		wordCount := (elementCount + 7) / 8
		if len(src) < wordCount*8 {
			return nil, false
		}
		for i, literals := 0, src; i < wordCount && i < len(p) && len(literals) >= 8; i, literals = i+1, literals[8:] {
			p[i] = binary.LittleEndian.Uint64(literals)
		}
		return src[elementCount:], true
	}
	return p.decodeGroups(src, &groupBitWidths[encoding], elementCount)
}

// decodeGroups is decode for the bit-packed encodings.
func (p *bytePlane) decodeGroups(src []byte, bitWidths *[4]uint8, elementCount int) (unread []byte, ok bool) {
	if len(src) < maxGroupBytes {
		return nil, false
	}
	headers := binary.LittleEndian.Uint32(src)
	src = src[computePlaneHeaderSize(elementCount):]
	for i := range min((elementCount+groupSize-1)/groupSize, len(p)/2) {
		if len(src) < maxGroupBytes {
			return nil, false
		}
		group := (*[maxGroupBytes]byte)(src)
		// Each of low and high holds eight deltas. A sentinel mask has bit 0
		// set in each byte whose delta is stored after the packed bits.
		var low, high, lowSentinels, highSentinels uint64
		bitWidth := bitWidths[headers&3]
		headers >>= 2
		switch bitWidth {
		case 1:
			low, high = unpackBits1(group[0]), unpackBits1(group[1])
			lowSentinels, highSentinels = low, high
		case 2:
			low, high = unpackBits2(binary.LittleEndian.Uint16(group[:])), unpackBits2(binary.LittleEndian.Uint16(group[2:]))
			lowSentinels, highSentinels = findSentinels(low, 2), findSentinels(high, 2)
		case 4:
			low, high = unpackBits4(binary.LittleEndian.Uint32(group[:])), unpackBits4(binary.LittleEndian.Uint32(group[4:]))
			lowSentinels, highSentinels = findSentinels(low, 4), findSentinels(high, 4)
		case 8:
			low, high = binary.LittleEndian.Uint64(group[:]), binary.LittleEndian.Uint64(group[8:])
		}
		offset := uint(bitWidth) * groupSize / 8
		low, offset = replaceSentinels(low, lowSentinels, group, offset)
		high, offset = replaceSentinels(high, highSentinels, group, offset)
		wordIndex := 2 * i & (len(p) - 2)
		p[wordIndex], p[wordIndex+1] = low, high
		src = src[min(offset, maxGroupBytes):]
	}
	return src, true
}

// byteLowBits has bit 0 of every byte set.
const byteLowBits = 0x0101010101010101

// unpackBits1 expands eight 1-bit values, least significant first, to bytes.
func unpackBits1(packed uint8) uint64 {
	isolated := uint64(packed) * byteLowBits & 0x8040201008040201
	return (isolated + 0x7f*byteLowBits) >> 7 & byteLowBits
}

// unpackBits2 expands eight 2-bit values, most significant first in each byte, to bytes.
func unpackBits2(packed uint16) uint64 {
	word := uint64(packed)
	word = (word | word<<24) & 0x000000ff000000ff
	word = (word>>4 | word<<16) & 0x000f000f000f000f
	return (word>>2 | word<<8) & (3 * byteLowBits)
}

// unpackBits4 expands eight 4-bit values, most significant first in each byte, to bytes.
func unpackBits4(packed uint32) uint64 {
	word := uint64(packed)
	word = (word | word<<16) & 0x0000ffff0000ffff
	word = (word | word<<8) & 0x00ff00ff00ff00ff
	return (word>>4 | word<<8) & (15 * byteLowBits)
}

// findSentinels sets bit 0 of each byte whose bitWidth-bit value is all ones.
func findSentinels(deltas uint64, bitWidth uint) uint64 {
	return (deltas + byteLowBits) >> bitWidth & byteLowBits
}

// replaceSentinels replaces the bytes of deltas that sentinels selects with
// consecutive bytes from group[offset:], and returns the offset after them.
func replaceSentinels(deltas, sentinels uint64, group *[maxGroupBytes]byte, offset uint) (uint64, uint) {
	deltas &^= sentinels * 0xff
	for ; sentinels != 0 && offset < maxGroupBytes; sentinels &= sentinels - 1 {
		deltas |= uint64(group[offset]) << (bits.TrailingZeros64(sentinels) & 63)
		offset++
	}
	return deltas, offset
}
