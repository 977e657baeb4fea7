package scan

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestReadRow(t *testing.T) {
	for line, expected := range map[string][]float64{
		"v 1 -2.5\n":                        {1, -2.5},
		" \tv\t+.5  1e2 \n":                 {0.5, 100},
		"v 0.12345678901234567891 1e-300\n": {0.12345678901234567891, 1e-300},
		"v 0.12345678 -0.123456789012\n":    {0.12345678, -0.123456789012},

		"v 1 2": nil, "v 1\n2\n": nil, "v 1 2 3\n": nil, "v1 2\n": nil, "v 1-2\n": nil, "vn 1 2\n": nil,
		"v 1 2 #\n": nil, "v 1 2 \\\n": nil, "v 1,5 2\n": nil, "v 1.#IND 2\n": nil, "\n": nil, "": nil,
	} {
		s, actual := Scanner{Lookahead: []byte(line)}, make([]float64, 2)
		ok := s.ReadRow("v", actual)
		if ok != (expected != nil) || ok && (!slices.Equal(actual, expected) || len(s.Lookahead) > 0 || s.LineNumber != 1) || !ok && string(s.Lookahead) != line {
			t.Errorf("%q: ReadRow = %t with values %v and remainder %q, expected values %v", line, ok, actual, s.Lookahead, expected)
		}
	}
}

func TestParseShortIntegerStopsAtEveryOtherByte(t *testing.T) {
	for length := range 9 {
		expected, _ := strconv.Atoi("90817263"[:length])
		for c := range 256 {
			if c >= '0' && c <= '9' && length < 8 {
				continue
			}
			text := append([]byte("x90817263"[:1+length]), byte(c))
			if actual, end := ParseShortInteger(append(text, "99999999"...), 1); int(actual) != expected || end != 1+length {
				t.Fatalf("%q: value %d ends at %d, expected %d and %d", text, actual, end, expected, 1+length)
			}
		}
	}
}

func TestParseIndexList(t *testing.T) {
	for _, test := range []struct {
		text, remainder string
		expected        []uint32
	}{
		{" 1  20\t100 \n", " \n", []uint32{0, 19, 99}},
		{" 1 2 3 4 5", " 5", []uint32{0, 1, 2, 3}},
		{" 1 0", " 0", []uint32{0}},
		{" 1 101", " 101", []uint32{0}},
		{" 1 -1", " -1", []uint32{0}},
		{" 000000012", "2", []uint32{0}},
		{"1 2", "1 2", nil},
	} {
		padding, indices := strings.Repeat("\n", 9), make([]uint32, 4)
		count, end := ParseIndexList([]byte(test.text+padding), 0, 1, 100, indices)
		if !slices.Equal(indices[:count], test.expected) || test.text[end:] != test.remainder {
			t.Errorf("%q: indices %v with remainder %q, expected %v and %q", test.text, indices[:count], test.text[end:], test.expected, test.remainder)
		}
	}
}
