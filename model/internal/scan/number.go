package scan

import (
	"math"
	"strconv"
	"strings"
)

// IsWordEnd reports whether a number can end before text[index], for index > 0. A comment
// may follow immediately, but 1.#IND is how Microsoft's C library prints NaN.
func IsWordEnd(text []byte, index int) bool {
	return index == len(text) || isSpace(text[index]) || text[index] == '#' && text[index-1] != '.'
}

// ParseFloat parses a number as any C library or locale prints it.
func ParseFloat(word []byte) (float64, bool) {
	value, err := strconv.ParseFloat(string(word), 64)
	if err == nil {
		return value, true
	}
	text := strings.ToLower(string(word))
	for _, prefix := range [...]string{"nan", "1.#ind", "1.#qnan", "1.#inf"} {
		if strings.HasPrefix(strings.TrimPrefix(text, "-"), prefix) {
			return math.NaN(), true
		}
	}
	value, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil
}

// powersOf10 are the powers that a float64 represents exactly.
var powersOf10 = [...]float64{
	1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

var integerPowersOf10 = [...]uint64{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// ParseDecimalPrefix parses the number at the start of text and returns its length in
// bytes. It handles the numbers that one operation on two exact values yields, which
// round as in strconv, and returns length 0 for all others. Nearly every number in a
// model qualifies, and is parsed in a third of strconv's time.
func ParseDecimalPrefix(text []byte) (value float64, length int) {
	start, sign := ParseSign(text, 0)
	mantissa, length := ParseDigits(text, start, 0)
	digitCount, exponent := length-start, 0
	if length < len(text) && text[length] == '.' {
		start = length + 1
		length = start
		if start+8 <= len(text) {
			digits, count := findDigits(text[start:])
			mantissa, length = mantissa*integerPowersOf10[count]+sumDigits(digits, count), start+count
		}
		mantissa, length = ParseDigits(text, length, mantissa)
		digitCount, exponent = digitCount+length-start, start-length
	}
	if digitCount == 0 || digitCount > 19 || mantissa > 1<<53 {
		return 0, 0
	}
	if length < len(text) && (text[length] == 'e' || text[length] == 'E') {
		start, sign := ParseSign(text, length+1)
		magnitude, end := ParseDigits(text, start, 0)
		if end == start || end > start+3 {
			return 0, 0
		}
		exponent, length = exponent+sign*int(magnitude), end
	}
	value = float64(int64(mantissa)) * float64(sign)
	switch {
	case exponent <= 0 && -exponent < len(powersOf10):
		return value / powersOf10[-exponent], length
	case exponent > 0 && exponent < len(powersOf10):
		return float64(value * powersOf10[exponent]), length
	}
	return 0, 0
}

// ParseSign returns the index after an optional sign at text[index], and 1 or -1.
func ParseSign(text []byte, index int) (nextIndex, sign int) {
	if uint(index) >= uint(len(text)) {
		return index, 1
	}
	// The sign is unpredictable, and these conditions compile without branches.
	c, isNegative, isPositive := text[index], 0, 0
	if c == '-' {
		isNegative = 1
	}
	if c == '+' {
		isPositive = 1
	}
	return index + isNegative + isPositive, 1 - 2*isNegative
}

// ParseDigits appends the decimal digits at text[index] to prefix, and returns the result
// and the index after them. More than 19 digits in total may overflow.
func ParseDigits(text []byte, index int, prefix uint64) (value uint64, nextIndex int) {
	for ; uint(index) < uint(len(text)) && text[index]-'0' <= 9; index++ {
		prefix = prefix*10 + uint64(text[index]-'0')
	}
	return prefix, index
}
