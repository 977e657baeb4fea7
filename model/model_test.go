package model_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/model/internal/resolve"
	"github.com/raster/raster/model/internal/warning"
)

func TestTextEncodingsAndWhiteSpace(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(s string) string { return strings.ReplaceAll(s, old, with) }
	}
	for name, change := range map[string]func(string) string{
		"CR LF":            replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"tabs":             replace(" ", "\t "),
		"blank lines":      replace("\n", " \n\n  "),
		"decimal commas":   replace("1 0 0", "1,0 0,0 0"),
		"exponents":        replace("1 0 0", "+10.0E-001 0e5 .0"),
		"no final newline": strings.TrimSpace,
		"Ctrl-Z":           func(s string) string { return s + "\x1a" },
		"zero padding":     func(s string) string { return s + strings.Repeat("\x00", 100*(len(s)/stlHeaderSize)) },
		"UTF-8 BOM":        func(s string) string { return "\ufeff" + s },
		"UTF-16LE":         func(s string) string { return encodeUTF16(s, binary.LittleEndian) },
		"UTF-16BE":         func(s string) string { return encodeUTF16(s, binary.BigEndian) },
	} {
		for format, text := range map[model.Format]string{model.OBJ: triangleOBJ, model.STL: triangleSTL, model.PLY: trianglePLY} {
			t.Run(fmt.Sprint(format, " with ", name), func(t *testing.T) {
				m, err := model.Decode(iotest.OneByteReader(strings.NewReader(change(text))))
				modeltest.RequireNoError(t, err)
				modeltest.AssertWarnings(t, m)
				modeltest.AssertEqual(t, "format", m.Format, format)
				modeltest.AssertEqual(t, "corners", modeltest.ListPositions(m), unitTriangle)
				modeltest.AssertEqual(t, "bounds", m.Bounds, raster.Box{Max: mgl32.Vec3{1, 1, 0}})
				modeltest.AssertEqual(t, "origin", m.Origin, mgl64.Vec3{})
			})
		}
	}
}

func TestMalformed(t *testing.T) {
	binaryBody := encodeBinaryPLY(t, "binary_big_endian")
	for _, c := range []struct{ data, expected string }{
		{"", "empty"},
		{"<html>\n", "not glTF, 3MF, OBJ, STL or PLY"},
		{threeVertices + "f 1 2 999999", "line 4: vertex 999999 is out of range: the file has 3"},
		{strings.ReplaceAll(threeVertices+"f 1 2 4\n", "\n", "\r\n"), "line 4: vertex 4"},
		{threeVertices + "f 1 2 -4", "line 4: index -4 is out of range"},
		{threeVertices + "f 1 2 4294967297", "line 4: index 4294967297 is out of range"},
		{threeVertices + "f 1 2 18446744073709551617", `line 4: "18446744073709551617" is not a corner`},
		{threeVertices + "f 0 1 2", `line 4: "0" is not a corner`},
		{threeVertices + "f 1 2 3/x", `line 4: "3/x" is not a corner`},
		{threeVertices + "vn 0 0 1\nf 1//1 2//2 3//1", "line 5: normal 2 is out of range"},
		{threeVertices + "usemtl " + strings.Repeat("x", resolve.MaxNameLength+1), "line 4: the name is too long"},
		{"v 1 2\n", "line 1: unexpected end of line: expected a number"},
		{"v 1 2 3\u009b", `line 1: "3\u009b" is not a number`},
		{"v 1 2 1e999", `"1e999" is not a number`},
		{"v 1 2 3 4 5", "not 5"},
		{"v 1 2 3\nv\u00a01 2 3", `line 2: "v\u00a01" is not a statement`},
		{"v nan 0 0", "every position is NaN"},

		{"solid\nendsolid\n", "the STL file has no faces"},
		{strings.Replace(triangleSTL, "vertex 0 0 0\n", "", 1), "line 7: a facet has 2 vertices"},
		{strings.Replace(triangleSTL, "endloop", "facet", 1), `line 7: "facet" is not`},
		{"solid\nvertex 0 0 0", `line 2: "vertex" is not`},
		{"solid\nfacet\nouter loop\nvertex 0 0 0\n", "line 4: the file ends inside a facet"},
		{encodeBinarySTL("", 0), "no faces"},
		{encodeBinarySTL("solid", 2, unitTriangle...), "offset 134: unexpected EOF after 1 of 2 triangles"},
		{encodeBinarySTL("", 0, unitTriangle...) + encodeBinarySTL("", 0, unitTriangle...), "offset 84: unexpected data after the 0 triangles"},
		{encodeBinarySTL("", -1, unitTriangle...), "offset 80: the file has more than"},

		{"ply\nformat ascii 1.0\n", `offset 21: unexpected EOF before "end_header"`},
		{"ply\n" + strings.Repeat("comment\n", maxPLYHeaderSize/8), `no "end_header"`},
		{"ply\nend_header\n", `line 2: the header has no "format"`},
		{"ply\nformat utf8 1.0\nend_header\n", `line 2: "utf8" is not ascii`},
		{"ply\nproperty float x\nend_header\n", "line 2: a property precedes"},
		{strings.Replace(trianglePLY, "vertex 3", "vertex -3", 1), `line 3: "-3" is not a count`},
		{strings.Replace(trianglePLY, "vertex 3", "vertex 99999999999", 1), "line 3: the file has more than"},
		{strings.Replace(trianglePLY, "float y", "real y", 1), `line 5: "real" is not a type`},
		{strings.Replace(trianglePLY, "float y", "float w", 1), "line 3: the vertex element must have the properties x, y and z"},
		{strings.Replace(trianglePLY, "face 1", "vertex 1", 1), "line 7: the header has a second vertex element"},
		{strings.Replace(trianglePLY, "3 0 1 2", "3 0 1 3", 1), "line 13: vertex 3 is out of range"},
		{strings.Replace(trianglePLY, "3 0 1 2", "3 0 1 1.5", 1), "line 13: vertex 1.5 is out of range"},
		{strings.Replace(trianglePLY, "3 0 1 2", "-3 0 1 2", 1), `line 13: invalid list length -3 of property "vertex_indices"`},
		{headerPLY + facesPLY + rowsPLY, "line 12: the file has fewer rows"},
		{binaryBody[:len(binaryBody)-1], fmt.Sprintf("offset %d: unexpected EOF", len(binaryBody)-4)},
	} {
		_, err := model.LoadFS(modeltest.Files{"bad": c.data}.FS(), "bad")
		if err == nil || !strings.HasPrefix(err.Error(), `"bad": `) || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.200q: actual error %v, expected %q in it", c.data, err, c.expected)
		}
	}
}

func TestReadError(t *testing.T) {
	errRead := errors.New("read failed")
	for _, file := range terrainEncoders {
		data := file.write(newTerrain(20))
		for _, n := range []int{10, len(data) - 9} {
			if _, err := model.Decode(io.MultiReader(bytes.NewReader(data[:n]), iotest.ErrReader(errRead))); !errors.Is(err, errRead) {
				t.Errorf("%s, truncated to %d bytes: actual error %v, expected the reader's", file.name, n, err)
			}
		}
	}
}

func TestCountsAreNotTrusted(t *testing.T) {
	hugeCount := fmt.Sprint(asset.MaxElements - 1)
	for _, data := range []string{
		encodeBinarySTL("", asset.MaxElements, unitTriangle...),
		strings.Replace(trianglePLY, "vertex 3", "vertex "+hugeCount, 1),
		strings.Replace(trianglePLY, "3 0 1 2", hugeCount+" 0 1 2", 1),
		strings.Replace(encodeBinaryPLY(t, "binary_little_endian"), "face 1", "face "+hugeCount, 1),
	} {
		var err error
		if n := modeltest.MeasureAllocation(func() { _, err = model.Decode(strings.NewReader(data)) }); err == nil || n > 1<<20 {
			t.Errorf("%q: allocated %d bytes, with error %v, expected at most 1 MiB and an error", data, n, err)
		}
	}
}

func TestLargeCoordinates(t *testing.T) {
	replacer := strings.NewReplacer("0 0 0\n", "0 4000000.0 0\n", "1 0 0\n", "1 4000000.1 0\n", "0 1 0\n", "0 4003000 0\n")
	for _, text := range []string{triangleOBJ, triangleSTL, trianglePLY} {
		m := modeltest.Decode(t, replacer.Replace(text))
		p := modeltest.ListPositions(m)
		if math.Abs(float64(p[1][1]-p[0][1])-0.1) > 1e-3 || float64(p[0][1])+m.Origin[1] != 4e6 || m.Origin[0] != 0 {
			t.Errorf("%v: actual %v from %v, expected y = 4e6 and 4e6 + 0.1, and an origin with x = 0", m.Format, p, m.Origin)
		}
	}
	m := modeltest.Decode(t, encodeBinarySTL("", 1, mgl32.Vec3{1e6, 0, 0}, mgl32.Vec3{1e6 + 2, 1, 0}, mgl32.Vec3{1e6, 0, 1}))
	modeltest.AssertEqual(t, "binary origin", m.Origin, mgl64.Vec3{1e6 + 1})
	modeltest.AssertEqual(t, "binary bounds", m.Bounds, raster.Box{Min: mgl32.Vec3{-1, 0, 0}, Max: mgl32.Vec3{1, 1, 1}})

	for _, nearZero := range []string{"v 0 0 0\nv 1e7 1e7 0", "v 900 900 0\nv 901 901 1", "v 5 5 5"} {
		modeltest.AssertEqual(t, nearZero, modeltest.Decode(t, nearZero).Origin, mgl64.Vec3{})
	}
}

func TestNonFinitePositions(t *testing.T) {
	nonFinite := mgl32.Vec3{float32(math.Inf(1)), 9, 9}
	for _, data := range []string{
		triangleOBJ + "v -1.#IND00 9 9\nf 1 2 4\n",
		encodeBinarySTL("", 2, append([]mgl32.Vec3{nonFinite, {}, {}}, unitTriangle...)...),
	} {
		m := modeltest.Decode(t, data)
		modeltest.AssertWarnings(t, m, "NaN or infinite position")
		modeltest.AssertEqual(t, "bounds", m.Bounds, raster.Box{Max: mgl32.Vec3{1, 1, 0}})
	}
}

func TestWarningsAreLimited(t *testing.T) {
	m := modeltest.Decode(t, triangleOBJ+strings.Repeat("f 1\n", 1000))
	modeltest.AssertEqual(t, "warnings", len(m.Warnings), warning.MaxCount+1)
}

func TestFormatString(t *testing.T) {
	modeltest.AssertEqual(t, "names", fmt.Sprint(model.OBJ, model.STL, model.PLY, model.Format(0)), "OBJ STL PLY Format(0)")
}

func TestUnsupportedFormatsAreNamed(t *testing.T) {
	zeros := strings.Repeat("\x00", 300)
	for expected, data := range map[string]string{
		"a zip archive":        encodeZip("a.txt", nil),
		"JSON of another kind": "\ufeff {\n\"a\": {}}",
		"FBX,":                 "Kaydara FBX Binary  \x00\x1a" + zeros,
		"FBX, not":             "; FBX 7.3.0 project file\n",
		"STEP":                 "ISO-10303-21;\nHEADER;\n",
		"IGES":                 strings.Repeat(" ", 72) + "S      1\n",
		"COLLADA":              "<?xml version=\"1.0\"?>\n<COLLADA>",
		"OFF":                  "# a cube\nOFF\n8 6 0\n",
		"DXF":                  "  0\r\nSECTION\r\n",
		"a Git LFS pointer":    "version https://git-lfs.github.com/spec/v1\n",
		"an MTL material":      "newmtl m\n",
	} {
		if _, err := model.Decode(strings.NewReader(data)); err == nil || !strings.Contains(err.Error(), "the file is "+expected) {
			t.Errorf("actual error %v, expected one that says that the file is %s", err, expected)
		}
	}
	for _, data := range []string{encodeBinarySTL("PK\x03\x04", 1, unitTriangle...), "# from ; FBX \n" + triangleOBJ, "solid ; FBX \n" + facetSTL + "endsolid"} {
		modeltest.AssertEqual(t, "a model", modeltest.ListPositions(modeltest.Decode(t, data)), unitTriangle)
	}
}

func TestObjectsHaveTheIdentityMatrix(t *testing.T) {
	for _, text := range []string{triangleOBJ, triangleSTL, trianglePLY, encodeBinarySTL("", 1, unitTriangle...)} {
		modeltest.AssertEqual(t, text, modeltest.Decode(t, text).Objects[0].Model, mgl32.Ident4())
	}
}

func TestFilesThatAreNotModelsAreErrors(t *testing.T) {
	zeros := strings.Repeat("\x00", 300)
	for _, data := range []string{
		"a.obj" + zeros[:252] + "ustar\x0000" + zeros + triangleOBJ, "\x1f\x8b\x08" + zeros, "%PDF-1.7\n",
		modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)), "<!DOCTYPE html>\n<html></html>",
	} {
		if _, err := model.Decode(strings.NewReader(data)); err == nil {
			t.Errorf("%.20q loaded, expected an error", data)
		}
	}
}
