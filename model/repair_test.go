package model_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/modeltest"
)

func TestTwoSidedFaces(t *testing.T) {
	for name, faces := range map[string]string{
		"quads":             "f 1 2 3 4\nusemtl back\nf 4 3 2 1",
		"unshared vertices": "f 1 2 3 4\nusemtl back\n" + squareVertices + "f 7 6 5 8",
		"other diagonals":   "f 1 2 3\nf 1 3 4\nusemtl back\nf 2 1 4\nf 2 4 3",
		"normals":           "vn 0 0 1\nvn 0 0 -1\nf 1//1 2//1 3//1 4//1\nusemtl back\nf 4//2 3//2 2//2 1//2",
		"one normal":        "vn 0 0 1\nf 1//1 2//1 3//1 4//1\nusemtl back\nf 4 3 2 1",
	} {
		m := modeltest.Files{"a.obj": "mtllib a.mtl\nusemtl front\n" + squareVertices + faces, "a.mtl": twoSidesMTL}.Load(t, "a.obj")
		modeltest.AssertUniformColor(t, name, m, modeltest.Front, modeltest.Red)
		modeltest.AssertUniformColor(t, name, m, modeltest.Back, modeltest.Blue)
	}

	m := loadTextured(t, "mtllib a.mtl\nusemtl m\nvt 0.25 0\nvt 0.75 0\n"+squareVertices+"f 1/1 2/1 3/1 4/1\nf 4/2 3/2 2/2 1/2", modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red, modeltest.Blue)))
	modeltest.AssertUniformColor(t, "one texture", m, modeltest.Front, modeltest.Red)
	modeltest.AssertUniformColor(t, "one texture", m, modeltest.Back, modeltest.Blue)

	half := modeltest.Files{"a.obj": "mtllib a.mtl\nusemtl front\n" + squareVertices + "f 1 2 3\nf 1 3 4\nusemtl back\nf 3 2 1", "a.mtl": twoSidesMTL}.Load(t, "a.obj")
	modeltest.AssertUniformColor(t, "half two-sided", half, modeltest.Front, modeltest.Red)
	colorCounts := modeltest.CountColors(modeltest.DrawUnitSquare(t, half, 16, modeltest.Back))
	if colorCounts[modeltest.Red] < 120 || colorCounts[modeltest.Blue] < 120 || colorCounts[modeltest.Red]+colorCounts[modeltest.Blue] != 256 {
		t.Errorf("from behind, a square that is half two-sided has %v, expected 256 pixels with at least 120 red and 120 blue", colorCounts)
	}

	mixed := modeltest.Files{"a.obj": "mtllib a.mtl\nusemtl front\n" + squareVertices + "f 1 2 3\nusemtl back\nf 4 3 1", "a.mtl": twoSidesMTL}.Load(t, "a.obj")
	for _, eyeZ := range []float32{modeltest.Front, modeltest.Back} {
		modeltest.AssertEqual(t, "culled pixels where adjacent faces have opposite windings", modeltest.CountColors(modeltest.DrawUnitSquare(t, mixed, 16, eyeZ))[color.RGBA{}], 0)
	}
}

func TestNormalsOverrideWinding(t *testing.T) {
	const start = squareVertices + "vn 0 0 1\n"
	reference := modeltest.Decode(t, start+"f 1//1 2//1 3//1 4//1")
	for _, text := range []string{
		start + "f 4//1 3//1 2//1 1//1",
		start + "f 1//1 2//1 3//1\nf 4//1 3//1 1//1",
		"ply\nformat ascii 1.0\nelement vertex 4\n" + xyzPLY + "property float nx\nproperty float ny\nproperty float nz\n" +
			facesPLY + "end_header\n0 0 0 0 0 1\n1 0 0 0 0 1\n1 1 0 0 0 1\n0 1 0 0 0 1\n4 3 2 1 0\n",
	} {
		for _, eyeZ := range []float32{modeltest.Front, modeltest.Back} {
			modeltest.AssertEqual(t, text, modeltest.DrawUnitSquare(t, modeltest.Decode(t, text), 4, eyeZ), modeltest.DrawUnitSquare(t, reference, 4, eyeZ))
		}
	}
}

// encodeSphereOBJ returns a sphere with a UV seam. Its faces do not share vertices, and have
// the opposite winding where reversed returns true.
func encodeSphereOBJ(reversed func() bool) string {
	const rings, sides = 8, 16
	var text strings.Builder
	for i := range rings * sides {
		for _, step := range [][2]int{{0, 0}, {0, 1}, {1, 1}, {1, 0}} {
			ring, side := i/sides+step[0], i%sides+step[1]
			radius, y := math.Sincos(math.Pi * float64(ring) / rings)
			z, x := math.Sincos(2 * math.Pi * float64(side%sides) / sides)
			fmt.Fprintf(&text, "v %f %f %f\nvt %d %d\n", 0.5+radius*x/2, 0.5+y/2, radius*z/2, side, ring)
		}
		if reversed() {
			text.WriteString("f -4/-4 -1/-1 -2/-2 -3/-3\n")
		} else {
			text.WriteString("f -4/-4 -3/-3 -2/-2 -1/-1\n")
		}
	}
	return text.String()
}

func TestMixedWindingIsSmooth(t *testing.T) {
	expected := modeltest.Decode(t, encodeSphereOBJ(func() bool { return false }))
	r := rand.New(rand.NewPCG(1, 2))
	for _, fraction := range []float64{0.02, 0.3, 0.5} {
		actual := modeltest.Decode(t, encodeSphereOBJ(func() bool { return r.Float64() < fraction }))
		a, b := modeltest.DrawUnitSquare(t, actual, 64, modeltest.Front), modeltest.DrawUnitSquare(t, expected, 64, modeltest.Front)
		for i := range a.Pix {
			if d := int(a.Pix[i]) - int(b.Pix[i]); max(d, -d) > 1 {
				t.Fatalf("with %v reversed, byte %d is %d, expected %d", fraction, i, a.Pix[i], b.Pix[i])
			}
		}
	}
}

func TestSmoothingGroups(t *testing.T) {
	for _, c := range []struct {
		ridgeHeight   float64
		first, second string
		smooth        bool
	}{
		{0.3, "", "", true}, {0.3, "s 1", "s 2", false}, {0.3, "s off", "", false}, {0.3, "s 0", "", false},
		{0.3, "s 1", "s off", false}, {0.3, "s 7", "s off\ns 7", true}, {1, "", "", false}, {1, "s 1", "", true},
	} {
		m := modeltest.Decode(t, fmt.Sprintf("v 0 0 0\nv 0 1 0\nv 1 0 -%[1]v\nv -1 0 -%[1]v\n%s\nf 1 3 2\n%s\nf 1 2 4\n", c.ridgeHeight, c.first, c.second))
		normals := modeltest.ListNormals(m)
		modeltest.AssertEqual(t, fmt.Sprint(c), normals[0] == normals[3], c.smooth)
		modeltest.AssertEqual(t, "objects", len(m.Objects), 1)
	}
}

// The edges of this polygon are so long, close and diagonal that the bounding box of any
// few corners overlaps all the other edges.
func TestSelfIntersectingFaceIsAnError(t *testing.T) {
	const n = 20_000
	r := rand.New(rand.NewPCG(5, 6))
	var vertices, face []byte
	for i := range n {
		offset, distance := float64(i)/n/n, n*(float64(i%2)+r.Float64()/2)
		vertices = fmt.Appendf(vertices, "v %v %v 0\n", 1e6+distance+offset, 1e6+distance-offset)
		face = fmt.Appendf(face, " %d", i+1)
	}
	_, err := model.Decode(strings.NewReader(string(vertices) + "f" + string(face)))
	if err == nil || !strings.Contains(err.Error(), "the face of 20000 corners that starts at") {
		t.Errorf("actual %v, expected an error that names the face", err)
	}
}
