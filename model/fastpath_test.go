package model_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/raster/raster/model"
)

// A comment at the end of each line makes a text reader take its general path.
func TestTextFastPathsMatchGeneralPath(t *testing.T) {
	const vertexCount, faceCount = 40, 150
	rng := rand.New(rand.NewPCG(1, 2))
	formatNumbers := func(count int) (text string) {
		for range count {
			text += fmt.Sprintf([]string{" %f", "  %.3e", "\t%.17g", " %.0f"}[rng.IntN(4)], 2*rng.Float64()-1)
		}
		return text
	}
	for seed := range 24 {
		obj, stl := []string{"# OBJ"}, []string{"solid"}
		var ply []string
		for i := range vertexCount {
			obj = append(obj, "v"+formatNumbers(3+seed%2*3*(i/20)), "vt"+formatNumbers(1+i/15), "vn"+formatNumbers(3))
			ply = append(ply, formatNumbers(3))
			stl = append(stl, "facet normal 0 0 1", " outer loop", "vertex"+formatNumbers(3), "vertex"+formatNumbers(3), "vertex"+formatNumbers(3), "endloop", "endfacet")
		}
		for i := range faceCount {
			cornerCount := []int{3, 3, 3, 3, 4, 4, 2, 17}[rng.IntN(8)]
			objFace, plyFace := "f", fmt.Sprint(cornerCount)
			for range cornerCount {
				position := 1 + rng.IntN(vertexCount)
				attribute := position
				if i%50 > 25 {
					attribute = 1 + rng.IntN(vertexCount)
				}
				objFace += fmt.Sprintf([]string{" %[1]d", " %d/%d", " %d//%d", " %d/%d/%[1]d"}[(seed+i/50)%4], position, attribute)
				plyFace += fmt.Sprint(" ", position-1)
			}
			obj, ply = append(obj, objFace), append(ply, plyFace)
		}
		for header, lines := range map[string][]string{"\n": obj, "\n\n": stl, string(encodeTerrainHeader("ascii", vertexCount, faceCount)): ply} {
			if i := 1 + rng.IntN(len(lines)-1); seed%3 == 0 {
				lines[i] += []string{"x", "000", " 1", "/"}[rng.IntN(4)]
			}
			newline := []string{"\n", "\r\n"}[seed/12]
			actual, actualErr := model.Decode(strings.NewReader(header + strings.Join(lines, newline) + newline))
			expected, expectedErr := model.Decode(strings.NewReader(header + strings.Join(lines, " #"+newline) + newline))
			if fmt.Sprint(actualErr) != fmt.Sprint(expectedErr) || actualErr != nil && seed%3 != 0 {
				t.Fatalf("seed %d: error %v, expected %v", seed, actualErr, expectedErr)
			}
			if actualErr == nil && (!reflect.DeepEqual(actual.Objects, expected.Objects) || fmt.Sprint(actual.Warnings) != fmt.Sprint(expected.Warnings)) {
				t.Fatalf("seed %d: the %v model differs from that of the general path", seed, actual.Format)
			}
		}
	}
}
