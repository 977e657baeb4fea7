package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

// listWorldPositions returns the position of every corner in world space, rounded to four decimals.
func listWorldPositions(m *model.Model) (positions []mgl32.Vec3) {
	for _, object := range m.Objects {
		for _, p := range modeltest.ListPositions(&model.Model{Objects: []raster.Object{object}}) {
			p = mgl32.TransformCoordinate(p, object.Model)
			positions = append(positions, mgl32.Vec3{mgl32.Round(p[0], 4) + 0, mgl32.Round(p[1], 4) + 0, mgl32.Round(p[2], 4) + 0})
		}
	}
	return positions
}

// assertGLTFRefused checks that decoding fails with a message, and allocates little memory.
func assertGLTFRefused(t *testing.T, data, expectedMessage string) {
	t.Helper()
	var err error
	if bytes := modeltest.MeasureAllocation(func() { _, err = model.Decode(strings.NewReader(data)) }); bytes > 32<<20+5*int64(len(data)) {
		t.Errorf("%s: allocated %d bytes, expected at most 32 MiB plus 5 times the file's size", expectedMessage, bytes)
	}
	modeltest.AssertErrorContains(t, err, expectedMessage)
}

// repeatJSON returns count array elements, in which each # is the element's index.
func repeatJSON(count int, element string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = strings.ReplaceAll(element, "#", fmt.Sprint(i))
	}
	return strings.Join(elements, ",")
}
