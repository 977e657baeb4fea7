package draco

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
)

// A stream is the input of one Decode call, with its context and its memory
// budget. It retains the first error. After an error, reads return zero and
// allocations return nil, so a caller checks err once after several of them.
type stream struct {
	ctx     context.Context
	reserve func(byteCount int64) error
	unread  []byte
	err     error
	// pollCountdown is the number of loop iterations until ctx is checked.
	pollCountdown int
}

// pollInterval is the number of loop iterations between checks of the context.
const pollInterval = 1 << 12

// fail records err unless there is an earlier error, and returns the first error.
func (s *stream) fail(err error) error {
	if s.err == nil {
		s.err, s.unread, s.pollCountdown = err, nil, 0
	}
	return s.err
}

// failf calls fail with a formatted error.
func (s *stream) failf(format string, args ...any) error {
	if s.err != nil {
		return s.err
	}
	return s.fail(fmt.Errorf(format, args...))
}

// shouldStop reports whether s has an error. Each iteration of a loop whose
// length depends on the stream calls it, and it checks the context periodically.
func (s *stream) shouldStop() bool {
	s.pollCountdown--
	return s.pollCountdown < 0 && s.pollContext()
}

// pollContext checks the context, and reports whether s has an error.
func (s *stream) pollContext() bool {
	s.pollCountdown = pollInterval
	if err := s.ctx.Err(); err != nil {
		_ = s.fail(err)
	}
	if s.err != nil {
		s.pollCountdown = 0
	}
	return s.err != nil
}

// allocateSlice reserves and returns count zero elements.
func (s *stream) allocateSlice[T any](count int64) []T {
	if s.err != nil {
		return nil
	}
	byteCount := count * int64(reflect.TypeFor[T]().Size())
	if err := s.reserve(byteCount); err != nil {
		_ = s.fail(err)
		return nil
	}
	if byteCount > math.MaxInt {
		_ = s.failf("an array of %d bytes exceeds the address space", byteCount)
		return nil
	}
	return make([]T, count)
}

// readBytes returns the next size bytes, which alias the input.
func (s *stream) readBytes(size uint64) []byte {
	if size > uint64(len(s.unread)) {
		_ = s.failf("truncated data: a field of %d bytes exceeds the %d remaining bytes", size, len(s.unread))
		return nil
	}
	field := s.unread[:size:size]
	s.unread = s.unread[size:]
	return field
}

// readUint reads a little-endian integer of size bytes, at most 4.
func (s *stream) readUint(size uint64) uint32 { return loadUint(s.readBytes(size)) }

func (s *stream) readByte() byte { return byte(s.readUint(1)) }

func (s *stream) readFloat() float32 { return math.Float32frombits(s.readUint(4)) }

// readVarint reads an unsigned LEB128 integer.
func (s *stream) readVarint() uint64 {
	value, size := binary.Uvarint(s.unread)
	if size <= 0 {
		_ = s.failf("truncated or corrupt data: invalid varint with %d bytes remaining", len(s.unread))
		return 0
	}
	s.unread = s.unread[size:]
	return value
}

// readCount reads a varint that must not exceed limit.
func (s *stream) readCount(name string, limit int) int {
	return s.checkCount(name, s.readVarint(), limit)
}

// checkCount returns count, or fails and returns 0 if it exceeds limit.
func (s *stream) checkCount(name string, count uint64, limit int) int {
	if count > uint64(limit) {
		_ = s.failf("invalid %s %d: must be <= %d", name, count, limit)
		return 0
	}
	return int(count)
}

// loadUint returns the little-endian integer in field, which has at most 4 bytes.
func loadUint(field []byte) uint32 {
	var value uint32
	for i, b := range field {
		value |= uint32(b) << (8 * i)
	}
	return value
}
