package model_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

const (
	threeVertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
	triangleOBJ   = threeVertices + "f 1 2 3\n"
	texturedOBJ   = "mtllib a.mtl\nusemtl m\n" + threeVertices + "vt 0 0\nvt 1 0\nvt 0 0.75\nf 1/1 2/2 3/3\n"
	facetSTL      = "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
	triangleSTL   = "solid a\n" + facetSTL + "endsolid a\n"
	xyzPLY        = "property float x\nproperty float y\nproperty float z\n"
	facesPLY      = "element face 1\nproperty list uchar int vertex_indices\n"
	headerPLY     = "ply\nformat ascii 1.0\nelement vertex 3\n" + xyzPLY
	rowsPLY       = "end_header\n0 0 0\n1 0 0\n0 1 0\n"
	trianglePLY   = headerPLY + facesPLY + rowsPLY + "3 0 1 2\n"
)

// encodeBinarySTL returns a file with the given comment and count, and a facet for
// every three positions.
func encodeBinarySTL(comment string, count int, positions ...mgl32.Vec3) string {
	data := make([]byte, stlCommentSize)
	copy(data, comment)
	data = binary.LittleEndian.AppendUint32(data, uint32(count))
	for ; len(positions) > 0; positions = positions[3:] {
		data = append(data, make([]byte, 12)...)
		for i := range 9 {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(positions[i/3][i%3]))
		}
		data = append(data, 0, 0)
	}
	return string(data)
}

// encodeBinaryPLY returns a file of one triangle that has every size of number.
func encodeBinaryPLY(t testing.TB, format string) string {
	type vertex struct {
		X       float64
		Y       float32
		Z       int16
		R, G, B uint8
		Quality uint64
	}
	type face struct {
		N       uint16
		Indices [3]int32
		M       int8
		Extra   [2]float32
	}
	body := struct {
		Vertices [3]vertex
		Face     face
	}{
		[3]vertex{{0, 0, -2, 255, 0, 0, 7}, {1, 0, -2, 0, 255, 0, 7}, {0, 1.5, 300, 0, 0, 255, 7}},
		face{3, [3]int32{0, 1, 2}, 2, [2]float32{}},
	}
	data, err := binary.Append([]byte("ply\nformat "+format+" 1.0\nelement vertex 3\n"+
		"property double x\nproperty float y\nproperty short z\n"+
		"property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uint64 quality\n"+
		"element face 1\nproperty list ushort int vertex_index\nproperty list char float extra\nend_header\n"),
		map[string]binary.ByteOrder{"binary_little_endian": binary.LittleEndian, "binary_big_endian": binary.BigEndian}[format], body)
	modeltest.RequireNoError(t, err)
	return string(data)
}

const (
	squareVertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
	squareUVs      = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
	mappedSquare   = squareVertices + squareUVs + "f 1/1 2/2 3/3 4/4\n"
	squareOBJ      = "mtllib a.mtl\nusemtl m\n" + mappedSquare
	twoSidesMTL    = "newmtl front\nKd 1 0 0\nnewmtl back\nKd 0 0 1\n"
)

// loadTextured loads an OBJ file whose material m has the given image as diffuse map.
func loadTextured(t *testing.T, obj, imageFile string) *model.Model {
	t.Helper()
	m := modeltest.Files{"a.obj": obj, "a.mtl": "newmtl m\nmap_Kd map", "map": imageFile}.Load(t, "a.obj")
	modeltest.AssertWarnings(t, m)
	return m
}

// encodeSquarePLY returns a square of two faces, with the given colors.
func encodeSquarePLY(vertexColors [4]string, faces string) string {
	const rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
	text := "ply\nformat ascii 1.0\nelement vertex 4\n" + xyzPLY + rgb + strings.Replace(facesPLY, "1", "2", 1) + rgb + "end_header\n"
	for i, position := range []string{"0 0 0", "1 0 0", "1 1 0", "0 1 0"} {
		text += position + " " + vertexColors[i] + "\n"
	}
	return text + faces
}

func encodeUTF16(text string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

const (
	stlCommentSize = 80
	stlHeaderSize  = stlCommentSize + 4
	stlFacetSize   = 50
	// stlFacetsPerBatch is the number of facets that the reader decodes at a time.
	stlFacetsPerBatch = 5242
	maxPLYHeaderSize  = 1 << 20
)

var unitTriangle = []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}
