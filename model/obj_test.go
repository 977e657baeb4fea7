package model_test

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/modeltest"
)

func TestOBJTriangle(t *testing.T) {
	for name, text := range map[string]string{
		"negative indices":       "v 9 9 9\n" + threeVertices + "f -3 -2 -1\nv 8 8 8\n",
		"face first":             "f 1 2 3\n" + threeVertices,
		"continued lines":        threeVertices + "# C:\\\nf 1 \\\r\n2\\\n 3\n",
		"backslash in a comment": "o part # from C:\\work\\\nv 0 0 0 # \\\nv 1 0 0\nv 0 1 0\nf\\\n1 2 3",
		"backslash in a name":    "g a \\\n b\x95\\\n" + triangleOBJ,
		"comments":               "v 0 0 0# a\nv 1 0 0 # b\nv 0 1 0\nf 1 2 3#c\n",
		"stray zero byte":        "# a\x00b\n" + triangleOBJ,
		"weights":                strings.ReplaceAll(threeVertices, "\n", " 1\n") + "f 1 2 3",
		"empty indices":          threeVertices + "f 1// 2/ 3/0/0",
		"groups":                 "o a\ng b c\ns off\nusemtl (null)\n" + triangleOBJ,
		"zero normals":           threeVertices + "vn 0 0 0\nvn -nan(ind) 0 1\nf 1//1 2//1 3//2",
		"a very long line":       threeVertices + "f 1 2" + strings.Repeat(" ", 1<<20) + "3",
		"very long numbers":      "v 0 0 0\nv 1.0000000000000000000000001 0 0\nv 0 1 0\nf 1 2 3",
	} {
		t.Run(name, func(t *testing.T) {
			m := modeltest.Decode(t, text)
			modeltest.AssertWarnings(t, m)
			modeltest.AssertEqual(t, "corners", modeltest.ListPositions(m), unitTriangle)
			modeltest.AssertEqual(t, "normal", modeltest.ListNormals(m)[0], mgl32.Vec3{0, 0, 1})
			modeltest.AssertEqual(t, "base", modeltest.FindBaseShader(m.Objects[0]), nil)
		})
	}
}

func TestOBJConcaveFace(t *testing.T) {
	for _, layout := range []string{"v %d %d 0\n", "v 0 %d %d\n", "v %d 7 %d\n"} {
		text := ""
		for _, p := range [][2]int{{0, 0}, {2, 1}, {4, 0}, {2, 4}} {
			text += fmt.Sprintf(layout, p[0], p[1])
		}
		modeltest.AssertEqual(t, layout, modeltest.ComputeArea(modeltest.Decode(t, text+"f 1 2 3 4")), 6)
	}
}

func TestOBJAttributes(t *testing.T) {
	m := modeltest.Decode(t, threeVertices+"v 1 1 0\nvt 0.25\nvt 1 0.75 0\nvn 0 1 0\nvn 1 0 0\nvn 0 1 0\n"+
		"f 1/1/1 2/2/1 3/1/1\nf 3/1/3 2/2/2 4/-1/-1\n")
	a, b, x, y := mgl32.Vec2{0.25, 1}, mgl32.Vec2{1, 0.25}, mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}
	modeltest.AssertEqual(t, "UVs", modeltest.ListUVs(m), []mgl32.Vec2{a, b, a, a, b, b})
	modeltest.AssertEqual(t, "normals", modeltest.ListNormals(m), []mgl32.Vec3{y, y, y, y, x, y})
	modeltest.AssertEqual(t, "shared vertices", m.Objects[0].Mesh.Indices, []uint32{0, 1, 2, 2, 3, 4})
}

func TestOBJVertexColors(t *testing.T) {
	gray := color.RGBA{204, 204, 204, 255}
	for text, expected := range map[string][]color.RGBA{
		"v 0 0 0 1 0 0\nv 1 0 0 0 1.01 0\nv 0 1 0 -1 0 1\n":   {modeltest.Red, modeltest.Green, modeltest.Blue},
		"v 0 0 0 255 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 255\n":   {modeltest.Red, {0, 1, 0, 255}, modeltest.Blue},
		"v 0 0 0\nv 1 0 0 0 1 0 0.5\nv 0 1 0\n":               {gray, {0, 128, 0, 128}, gray},
		"v 0 0 0 1 0 0 0\nv 1 0 0 0 1 0 0\nv 0 1 0 0 0 1 0\n": {modeltest.Red, modeltest.Green, modeltest.Blue},
	} {
		m := modeltest.Decode(t, text+"f 1 2 3")
		modeltest.AssertEqual(t, text, modeltest.ListColors(m), expected)
		modeltest.AssertEqual(t, "base", modeltest.FindBaseShader(m.Objects[0]), raster.VertexColors)
	}
}

func TestOBJLinesAndPoints(t *testing.T) {
	m := modeltest.Decode(t, triangleOBJ+"l 1 2 3\np 3 1\n")
	modeltest.AssertEqual(t, "counts", modeltest.CountPrimitives(m), [3]int{1, 2, 2})
	p := unitTriangle
	modeltest.AssertEqual(t, "corners", modeltest.ListPositions(m)[3:], []mgl32.Vec3{p[0], p[1], p[1], p[2], p[2], p[0]})
	for _, o := range m.Objects[1:] {
		if o.Width < 2 || modeltest.FindBaseShader(o) == nil {
			t.Errorf("actual width %v and base %v, expected at least 2 and a shader", o.Width, modeltest.FindBaseShader(o))
		}
	}

	cloud := modeltest.Decode(t, threeVertices+"vn 1 0 0\nvn 0 1 0\nvn 0 0 1\n")
	modeltest.AssertEqual(t, "cloud", modeltest.CountPrimitives(cloud), [3]int{0, 0, 3})
	modeltest.AssertEqual(t, "cloud's normal", modeltest.ListNormals(cloud)[1], mgl32.Vec3{0, 1, 0})
}

func TestOBJWarnings(t *testing.T) {
	for text, expected := range map[string]string{
		triangleOBJ + "curv 0 1 1 2\ncurv 0 1 2 3": `line 5: "curv" statements are not supported`,
		threeVertices + "f 1//1 2//2 3//3":         "line 4: normal 3 is out of range",
		triangleOBJ + "f 1 2":                      "line 5: a face has fewer than 3 corners",
		"usemtl a\x1b[31m\n" + triangleOBJ:         `material "a\x1b[31m" is not defined`,
		texturedOBJ:                                `material library "a.mtl": a model read from a stream`,
	} {
		m := modeltest.Decode(t, text)
		modeltest.AssertWarnings(t, m, expected)
		modeltest.AssertEqual(t, "triangles", modeltest.CountPrimitives(m)[0], 1)
	}
}

func TestMissingNormals(t *testing.T) {
	const roof = "v 0 0 0\nv 0 1 0\nv 1 0 %[1]v\nv -1 0 %[1]v\nf 1 3 2\nf 1 2 4\n"
	obtuseRidge := modeltest.ListNormals(modeltest.Decode(t, fmt.Sprintf(roof, -0.25)))
	if obtuseRidge[0] != obtuseRidge[3] || obtuseRidge[0][2] < 0.999 {
		t.Errorf("an obtuse ridge has normals %v and %v, expected both to be +z", obtuseRidge[0], obtuseRidge[3])
	}
	rightRidge := modeltest.ListNormals(modeltest.Decode(t, fmt.Sprintf(roof, -1)))
	if rightRidge[0].Dot(rightRidge[3]) > 1e-6 || rightRidge[0] != rightRidge[1] {
		t.Errorf("a right-angled ridge has normals %v and %v, expected perpendicular face normals", rightRidge[0], rightRidge[3])
	}
}

func TestPolypaint(t *testing.T) {
	modeltest.AssertUniformColor(t, "square", modeltest.Decode(t, squareVertices+"#MRGB ffff0000ffff0000\n#MRGB 00ff0000ffff0000\nf 1 2 3 4"), modeltest.Front, modeltest.Red)
	m := modeltest.Decode(t, triangleOBJ+threeVertices+"#MRGB ffff0000ff00ff00ff0000ff\nf 4 5 6\n")
	modeltest.AssertEqual(t, "a second object", modeltest.ListColors(m)[3:], []color.RGBA{modeltest.Red, modeltest.Green, modeltest.Blue})
	m = modeltest.Decode(t, triangleOBJ+"#MRGB ffff0000ff00ff00ff010203")
	modeltest.AssertEqual(t, "after the faces", modeltest.ListColors(m), []color.RGBA{modeltest.Red, modeltest.Green, {1, 2, 3, 255}})
}

func TestUnusedVerticesDoNotAffectOrigin(t *testing.T) {
	for _, test := range []struct{ center, size float64 }{{4e6, 1}, {100, 0.01}} {
		for _, vertexCount := range []int{3, 300, 6000} {
			var vertices, faces strings.Builder
			for i := range vertexCount {
				sin, cos := math.Sincos(float64(i))
				fmt.Fprintf(&vertices, "v %v %v 0\n", test.center+test.size*cos, test.center+test.size*sin)
				if i%3 == 2 {
					fmt.Fprintln(&faces, "f", -vertexCount+i-2, -vertexCount+i-1, -vertexCount+i)
				}
			}
			expected := modeltest.Decode(t, vertices.String()+faces.String())
			modeltest.AssertEqual(t, "origin", expected.Origin, mgl64.Vec3{test.center, test.center})
			for _, text := range []string{"v 0 0 0\n" + vertices.String() + faces.String(), vertices.String() + faces.String() + "v 0 0 0\n"} {
				actual := modeltest.Decode(t, text)
				modeltest.AssertEqual(t, "origin", actual.Origin, expected.Origin)
				modeltest.AssertEqual(t, "positions are equal", slices.Equal(modeltest.ListPositions(actual), modeltest.ListPositions(expected)), true)
			}
		}
	}
}
