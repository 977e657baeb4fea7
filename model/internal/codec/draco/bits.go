package draco

import "encoding/binary"

// A bitReader reads packed bit fields, least significant bit first. Bits past
// the end of data are zero, so the caller checks byteCount afterward.
type bitReader struct {
	data      []byte
	bitOffset uint64
}

// peekBits returns at least 32 bits without consuming them.
func (r *bitReader) peekBits() uint64 {
	offset := r.bitOffset / 8
	if offset+8 <= uint64(len(r.data)) {
		return binary.LittleEndian.Uint64(r.data[offset:]) >> (r.bitOffset % 8)
	}
	var padded [8]byte
	copy(padded[:], r.data[min(offset, uint64(len(r.data))):])
	return binary.LittleEndian.Uint64(padded[:]) >> (r.bitOffset % 8)
}

// byteCount returns the number of bytes that contain consumed bits.
func (r *bitReader) byteCount() uint64 { return (r.bitOffset + 7) / 8 }

// A flagDecoder decodes booleans that are entropy coded with binary rANS.
type flagDecoder struct {
	ransState
	// trueFrequency is the probability of true, in units of 1/256.
	trueFrequency uint32
}

// flagLowerBound is the lower bound of the normalized state of a flagDecoder.
const flagLowerBound = 4096

func readFlagDecoder(s *stream) flagDecoder {
	trueFrequency := 256 - uint32(s.readByte())
	return flagDecoder{readRANSState(s, flagLowerBound), trueFrequency}
}

// isOverrun reports whether more flags were decoded than the block encodes.
func (d *flagDecoder) isOverrun() bool { return d.state < flagLowerBound && len(d.unread) == 0 }

func (d *flagDecoder) decodeFlag() bool {
	if last := len(d.unread) - 1; d.state < flagLowerBound && last >= 0 {
		d.state, d.unread = d.state<<8|uint32(d.unread[last]), d.unread[:last]
	}
	scaled, slot := d.state/256*d.trueFrequency, d.state%256
	if slot < d.trueFrequency {
		d.state = scaled + slot
		return true
	}
	d.state -= scaled + d.trueFrequency
	return false
}
