package scan

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// This file is the fast path for the regular lines that are nearly all of a large file. It parses
// Scanner.Lookahead in place. Any other line, and so every syntax error, is left to NextLine.

// SkipBlanks returns the index after the spaces and tabs at text[index].
func SkipBlanks(text []byte, index int) int {
	for uint(index) < uint(len(text)) && (text[index] == ' ' || text[index] == '\t') {
		index++
	}
	return index
}

// ConsumeLine consumes the next line, and reports true, if only blanks follow Lookahead[:length] in it.
func (s *Scanner) ConsumeLine(length int) bool {
	end := SkipBlanks(s.Lookahead, length)
	if end >= len(s.Lookahead) || s.Lookahead[end] != '\n' {
		return false
	}
	s.Lookahead = s.Lookahead[end+1:]
	s.LineNumber++
	return true
}

// ReadRow consumes the next line, and reports true, if it is buffered and consists of keyword and
// len(values) numbers. keyword may be empty. If the result is false, values are unspecified.
func (s *Scanner) ReadRow(keyword string, values []float64) bool {
	text := s.Lookahead
	start := SkipBlanks(text, 0)
	index := start + len(keyword)
	if index >= len(text) || s.Err != nil {
		return false
	}
	for i, c := range text[start:index] { // A keyword is too short for a call of memequal to pay off.
		if c != keyword[i] {
			return false
		}
	}
	for i := range values {
		numberStart := SkipBlanks(text, index)
		if numberStart == index && index > start {
			return false
		}
		value, length := ParseDecimalPrefix(text[numberStart:])
		if length == 0 {
			if value, length = parseFloatWord(text[numberStart:]); length == 0 {
				return false
			}
		}
		values[i], index = value, numberStart+length
	}
	return s.ConsumeLine(index)
}

// parseFloatWord is like ParseDecimalPrefix, for a whole word that strconv accepts.
func parseFloatWord(text []byte) (value float64, length int) {
	for length < len(text) && !isSpace(text[length]) {
		length++
	}
	value, err := strconv.ParseFloat(string(text[:length]), 64)
	if err != nil {
		return 0, 0
	}
	return value, length
}

// ParseShortInteger returns the value of up to 8 digits at text[index], and the index after them.
// It parses none if text has fewer than 8 more bytes. No branch depends on the number of digits.
func ParseShortInteger(text []byte, index int) (value uint32, nextIndex int) {
	if index+8 > len(text) {
		return 0, index
	}
	digits, count := findDigits(text[index:])
	return uint32(sumDigits(digits, count)), index + count
}

// ParseIndexList parses the integers that follow text[:start], each after at least one blank. It
// stores them minus base in indices, and returns their number and the offset after the last. It
// stops at a value that is not in [base, base+limit), and otherwise is like ParseShortInteger.
func ParseIndexList(text []byte, start int, base, limit uint32, indices []uint32) (count, end int) {
	end = start
	for i := start; count < len(indices) && i+9 <= len(text); {
		window := (*[9]byte)(text[i : i+9])
		if window[0] != ' ' && window[0] != '\t' {
			break
		}
		digits, digitCount := findDigits(window[1:])
		if i += 1 + digitCount; digitCount == 0 {
			continue
		}
		index := uint32(sumDigits(digits, digitCount)) - base
		if index >= limit {
			break
		}
		indices[count], count, end = index, count+1, i
	}
	return count, end
}

// findDigits returns the first 8 bytes of text minus '0', and the number of leading digits.
func findDigits(text []byte) (digits uint64, count int) {
	const onePerByte = 0x0101010101010101
	digits = binary.LittleEndian.Uint64(text) ^ '0'*onePerByte
	return digits, bits.TrailingZeros64((digits+(0x80-10)*onePerByte|digits)&(0x80*onePerByte)) / 8
}

// sumDigits returns the value of a result of findDigits. Each step combines neighboring fields.
func sumDigits(digits uint64, count int) uint64 {
	digits = digits << uint(64-8*count) * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	return digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff * (10000<<32 + 1) >> 32
}
