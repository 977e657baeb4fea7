package meshopt

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/bits"
)

// An ATTRIBUTES stream is a sequence of blocks of up to 256 elements. A block
// stores one byte plane for each byte offset of the element. Four consecutive
// planes form a channel, whose 32-bit values are deltas from the previous element.
const (
	attributesHeaderV0 = 0xa0
	attributesHeaderV1 = 0xa1

	maxByteStride    = 256
	maxBlockBytes    = 8192
	maxBlockElements = 256
	channelSize      = 4
)

// The channel modes of version 1. Version 0 always uses channelDelta8.
const (
	channelDelta8  = 0
	channelDelta16 = 1
	channelXOR     = 2 // The high 4 bits of the mode byte hold a rotation.
)

// An attributesLayout holds the sizes that follow from the header byte and the stride.
type attributesLayout struct {
	blockElementCount int // elements in a full block
	controlSize       int // bytes of a block's control header, and of the channel modes; 0 in version 0
	tailSize          int // bytes of the tail block, including its padding; at least maxGroupBytes
}

func newAttributesLayout(s Stream) attributesLayout {
	layout := attributesLayout{
		blockElementCount: min(maxBlockBytes/s.ByteStride&^(groupSize-1), maxBlockElements),
		tailSize:          max(s.ByteStride, 32),
	}
	if s.Data[0] == attributesHeaderV1 {
		layout.controlSize = s.ByteStride / channelSize
		layout.tailSize = max(s.ByteStride+layout.controlSize, 24)
	}
	return layout
}

// computeMinBlockSize returns the encoded size of a block whose deltas are all zero.
func (l attributesLayout) computeMinBlockSize(elementCount, byteStride int) uint64 {
	if l.controlSize > 0 && elementCount > 0 {
		return uint64(l.controlSize)
	}
	return uint64(byteStride * computePlaneHeaderSize(elementCount))
}

func validateAttributesLayout(s Stream) error {
	if s.ByteStride < channelSize || s.ByteStride > maxByteStride || s.ByteStride%channelSize != 0 {
		return fmt.Errorf("invalid byteStride %d: must be a multiple of 4 in [4, 256]", s.ByteStride)
	}
	_, err := selectFilter(s)
	return err
}

func computeMinAttributesSize(s Stream) uint64 {
	layout := newAttributesLayout(s)
	fullBlockCount, remainder := s.Count/layout.blockElementCount, s.Count%layout.blockElementCount
	return 1 + uint64(layout.tailSize) +
		uint64(fullBlockCount)*layout.computeMinBlockSize(layout.blockElementCount, s.ByteStride) +
		layout.computeMinBlockSize(remainder, s.ByteStride)
}

// A blockBuffer holds a decoded block. The extra channel makes a store at any
// offset modulo maxBlockBytes valid, which eliminates the bounds checks.
type blockBuffer [maxBlockBytes + channelSize]byte

// An attributesDecoder holds the state that persists between blocks, and scratch buffers.
type attributesDecoder struct {
	attributesLayout
	byteStride   int
	unread       []byte // includes the tail block
	channelModes [maxByteStride / channelSize]byte
	previous     [maxByteStride / channelSize]uint32 // the last decoded element, before filtering

	planes [channelSize]bytePlane
	deltas [maxBlockElements]uint32
	block  blockBuffer
}

func decodeAttributes(ctx context.Context, s Stream, dst []byte) error {
	applyFilter, err := selectFilter(s)
	if err != nil {
		return err
	}
	d := attributesDecoder{attributesLayout: newAttributesLayout(s), byteStride: s.ByteStride, unread: s.Data[1:]}
	if err := d.parseTail(); err != nil {
		return err
	}
	for len(dst) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		elementCount := min(len(dst)/s.ByteStride, d.blockElementCount)
		if err := d.decodeBlock(elementCount); err != nil {
			return err
		}
		size := copy(dst, d.block[:elementCount*s.ByteStride])
		applyFilter(dst[:size])
		dst = dst[size:]
	}
	return checkTailSize(d.unread, d.tailSize)
}

// parseTail reads the baseline element and the channel modes.
func (d *attributesDecoder) parseTail() error {
	tail := d.unread[len(d.unread)-d.byteStride-d.controlSize:]
	for channel := range d.byteStride / channelSize {
		d.previous[channel] = binary.LittleEndian.Uint32(tail[channel*channelSize:])
	}
	for channel, channelMode := range tail[d.byteStride:] {
		if channelMode > channelDelta16 && channelMode&15 != channelXOR {
			return fmt.Errorf("invalid mode byte %#02x of channel %d: must be 0, 1, or have 2 in its low 4 bits", channelMode, channel)
		}
		d.channelModes[channel] = channelMode
	}
	return nil
}

// decodeBlock decodes the next elementCount elements into d.block.
func (d *attributesDecoder) decodeBlock(elementCount int) error {
	// The control header is shorter than the tail block, so it is in bounds.
	control, unread := d.unread[:d.controlSize], d.unread[d.controlSize:]
	for channel := range d.byteStride / channelSize {
		for i := range d.planes {
			encoding := planeVersion0
			if len(control) > 0 {
				encoding = planeEncoding(control[channel] >> (2 * i) & 3)
			}
			var ok bool
			if unread, ok = d.planes[i].decodeDeltas(unread, encoding, elementCount); !ok || len(unread) < d.tailSize {
				return errTruncated
			}
		}
		interleavePlanes(&d.deltas, &d.planes, elementCount)

		deltas, previous := d.deltas[:elementCount], &d.previous[channel]
		offset, stride := uint(channel*channelSize), uint(d.byteStride)
		switch channelMode := d.channelModes[channel]; channelMode {
		case channelDelta8:
			*previous = d.block.accumulateDeltas8(offset, stride, deltas, *previous)
		case channelDelta16:
			*previous = d.block.accumulateDeltas16(offset, stride, deltas, *previous)
		default:
			*previous = d.block.accumulateXOR(offset, stride, deltas, *previous, int(channelMode>>4))
		}
	}
	d.unread = unread
	return nil
}

// interleavePlanes transposes four byte planes into little-endian 32-bit
// values, eight elements at a time.
func interleavePlanes(dst *[maxBlockElements]uint32, planes *[channelSize]bytePlane, elementCount int) {
	const even8, even16 = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	for i := range min((elementCount+7)/8, len(planes[0])) {
		// The digits in a name are the indices of the elements in that word.
		low0246, low1357 := transposeLanes(planes[0][i], planes[1][i], even8, 8)
		high0246, high1357 := transposeLanes(planes[2][i], planes[3][i], even8, 8)
		elements04, elements26 := transposeLanes(low0246, high0246, even16, 16)
		elements15, elements37 := transposeLanes(low1357, high1357, even16, 16)
		out := (*[8]uint32)(dst[i*8&(maxBlockElements-8):])
		out[0], out[4] = uint32(elements04), uint32(elements04>>32)
		out[1], out[5] = uint32(elements15), uint32(elements15>>32)
		out[2], out[6] = uint32(elements26), uint32(elements26>>32)
		out[3], out[7] = uint32(elements37), uint32(elements37>>32)
	}
}

// transposeLanes swaps the odd lanes of a with the even lanes of b.
func transposeLanes(a, b, evenMask uint64, laneBits uint) (even, odd uint64) {
	difference := (a>>laneBits ^ b) & evenMask
	return a ^ difference<<laneBits, b ^ difference
}

// accumulateDeltas8 stores the prefix sums of four zigzag-encoded 8-bit lanes,
// starting from value, at offset + i*stride. It returns the last sum.
func (b *blockBuffer) accumulateDeltas8(offset, stride uint, deltas []uint32, value uint32) uint32 {
	for _, delta := range deltas {
		value = addZigzagLanes(value, delta, 0x01010101, 8)
		b.storeChannel(offset, value)
		offset += stride
	}
	return value
}

// accumulateDeltas16 is accumulateDeltas8 for two 16-bit lanes. It is a separate
// loop so that the lane masks and shifts are compile-time constants.
func (b *blockBuffer) accumulateDeltas16(offset, stride uint, deltas []uint32, value uint32) uint32 {
	for _, delta := range deltas {
		value = addZigzagLanes(value, delta, 0x00010001, 16)
		b.storeChannel(offset, value)
		offset += stride
	}
	return value
}

// accumulateXOR is accumulateDeltas8 for XOR deltas that the encoder rotated
// left by rotation bits.
func (b *blockBuffer) accumulateXOR(offset, stride uint, deltas []uint32, value uint32, rotation int) uint32 {
	for _, delta := range deltas {
		value ^= bits.RotateLeft32(delta, -rotation)
		b.storeChannel(offset, value)
		offset += stride
	}
	return value
}

func (b *blockBuffer) storeChannel(offset uint, value uint32) {
	offset %= maxBlockBytes
	binary.LittleEndian.PutUint32(b[offset:offset+channelSize], value)
}

// addZigzagLanes adds each zigzag-encoded lane of delta to the same lane of
// value, with no carry between lanes. lowBits has bit 0 of every lane set.
func addZigzagLanes(value, delta, lowBits uint32, laneBits uint) uint32 {
	highBits := lowBits << (laneBits - 1)
	signs := delta & lowBits
	delta = (delta^signs)>>1 ^ (signs<<laneBits - signs)
	return (value&^highBits + delta&^highBits) ^ (value^delta)&highBits
}
