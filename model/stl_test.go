package model_test

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

func TestSTLTriangle(t *testing.T) {
	for name, data := range map[string]string{
		"text":                 triangleSTL,
		"upper case":           strings.ToUpper(triangleSTL),
		"bare facet":           facetSTL,
		"invalid normal":       strings.Replace(triangleSTL, "normal 0", "normal -1.#IND", 1),
		"end loop":             strings.ReplaceAll(triangleSTL, "end", "end "),
		"outerloop":            strings.Replace(triangleSTL, "outer loop", "outerloop", 1),
		"binary count of 0":    encodeBinarySTL("", 0, unitTriangle...),
		"binary":               encodeBinarySTL("", 1, unitTriangle...),
		"binary solid":         encodeBinarySTL("solid a\n"+strings.Repeat(" ", 80), 1, unitTriangle...),
		"binary trailing byte": encodeBinarySTL("solid", 1, unitTriangle...) + "\n",
		"binary padded":        encodeBinarySTL("", 1, unitTriangle...) + strings.Repeat("\x00", 500),
	} {
		t.Run(name, func(t *testing.T) {
			m := modeltest.Decode(t, data)
			modeltest.AssertWarnings(t, m)
			modeltest.AssertEqual(t, "format", m.Format, model.STL)
			modeltest.AssertEqual(t, "corners", modeltest.ListPositions(m), unitTriangle)
			modeltest.AssertEqual(t, "normals, which are zero to be lit flat", modeltest.ListNormals(m), make([]mgl32.Vec3, 3))
			modeltest.AssertEqual(t, "indices", m.Objects[0].Mesh.Indices, nil)
		})
	}
}

func TestSTLCountTooLow(t *testing.T) {
	positions := slices.Repeat(unitTriangle, 2*stlFacetsPerBatch+3)
	m := modeltest.Decode(t, encodeBinarySTL("", 2, positions...)+"\r\n")
	modeltest.AssertWarnings(t, m, "the header declares 2 triangles")
	modeltest.AssertEqual(t, "corners", modeltest.ListPositions(m), positions)
}

func TestSTLSolids(t *testing.T) {
	m := modeltest.Decode(t, triangleSTL+"solid b\n"+facetSTL)
	modeltest.AssertEqual(t, "counts", modeltest.CountPrimitives(m), [3]int{2})
	modeltest.AssertWarnings(t, m, `line 17: no "endsolid"`)
}

func TestSTLColorFlagAloneIsNotBlack(t *testing.T) {
	data := encodeBinarySTL("STLB ATF 9.15.0.1505", 1, unitTriangle...)
	modeltest.AssertEqual(t, "base", modeltest.FindBaseShader(modeltest.Decode(t, data[:len(data)-1]+"\x80").Objects[0]), nil)
}

func TestFacetsInManyBatches(t *testing.T) {
	const count = 8*stlFacetsPerBatch + 1 // The reader starts a worker for every four batches.
	positions := make([]mgl32.Vec3, 3*count)
	for i := range positions {
		positions[i] = mgl32.Vec3{float32(i), float32(i % 3), -1}
	}
	positions[3*stlFacetsPerBatch][2], positions[9*stlFacetsPerBatch][2] = float32(math.Inf(1)), float32(math.Inf(-1))
	data := encodeBinarySTL("", count, positions...)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, procs := range []int{1, 2, 8} {
		runtime.GOMAXPROCS(procs)
		unsized, err := model.Decode(bufio.NewReader(strings.NewReader(data)))
		modeltest.RequireNoError(t, err)
		for _, m := range []*model.Model{modeltest.Decode(t, data), unsized} {
			modeltest.AssertEqual(t, "positions", modeltest.ListPositions(m), positions)
			modeltest.AssertEqual(t, "bounds", m.Bounds, raster.Box{Min: mgl32.Vec3{0, 0, -1}, Max: mgl32.Vec3{3*count - 1, 2, -1}})
			modeltest.AssertWarnings(t, m, "(vertices: 2)")
		}
		if _, err := model.Decode(strings.NewReader(data[:len(data)-1])); err == nil || !strings.Contains(err.Error(), "after 41936 of 41937 triangles") {
			t.Errorf("truncated file: actual error %v, expected \"after 41936 of 41937 triangles\"", err)
		}
	}
}

func TestSTLColors(t *testing.T) {
	gray := color.RGBA{204, 204, 204, 255}
	for _, c := range []struct {
		comment   string
		attribute [2]uint16
		expected  [2]color.RGBA
	}{
		{"COLOR=\x00\xff\x00\xff", [2]uint16{0x001f, 0x8000}, [2]color.RGBA{modeltest.Red, modeltest.Green}},
		{"COLOR=\x00\xff\x00\xff", [2]uint16{0x7c00, 0}, [2]color.RGBA{modeltest.Blue, {A: 255}}},
		{"part COLOR=\x00\xff\x00\xff", [2]uint16{}, [2]color.RGBA{modeltest.Green, modeltest.Green}},
		{"VisCAM", [2]uint16{0xfc00, 0x801f}, [2]color.RGBA{modeltest.Red, modeltest.Blue}},
		{"VisCAM", [2]uint16{0x83e0, 0x001f}, [2]color.RGBA{modeltest.Green, gray}},
		{"", [2]uint16{0x2020, 0x2020}, [2]color.RGBA{gray, gray}},
	} {
		data := []byte(encodeBinarySTL(c.comment, 2, append(slices.Clone(unitTriangle), unitTriangle[1], mgl32.Vec3{1, 1, 0}, unitTriangle[2])...))
		for i, attribute := range c.attribute {
			binary.LittleEndian.PutUint16(data[stlHeaderSize+(i+1)*stlFacetSize-2:], attribute)
		}
		img := modeltest.DrawUnitSquare(t, modeltest.Decode(t, string(data)), 16, modeltest.Front)
		modeltest.AssertEqual(t, fmt.Sprint(c), [2]color.RGBA{img.RGBAAt(2, 13), img.RGBAAt(13, 2)}, c.expected)
	}
	modeltest.AssertEqual(t, "text", modeltest.ListColors(modeltest.Decode(t, "solid\ncolor 1 0 0\n"+facetSTL+"endsolid\n"+triangleSTL))[2:4], []color.RGBA{modeltest.Red, gray})
}
