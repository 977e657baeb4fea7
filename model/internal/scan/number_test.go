package scan

import (
	"math"
	"strconv"
	"testing"
)

func FuzzParseDecimalPrefix(f *testing.F) {
	for _, seed := range []string{"0", "-0", "+.5", "1.", "-12.375e-3", "1E22", "1e23", "9007199254740993", "0.1234567890123456789", "1e", "."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if actual, length := ParseDecimalPrefix([]byte(text)); length > 0 {
			if expected, err := strconv.ParseFloat(text[:length], 64); err != nil || math.Float64bits(actual) != math.Float64bits(expected) {
				t.Errorf("%q: actual %v, expected %v (error %v)", text, actual, expected, err)
			}
		}
	})
}
