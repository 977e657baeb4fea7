package model_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/exact"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/meshops"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/model/internal/warning"
)

// assertLoadInvariants checks that any input gives a printable error, or a
// model that can be drawn and is in proportion to the file.
func assertLoadInvariants(t *testing.T, f modeltest.Files, name string) {
	assertPrintable := func(err error) {
		if text := err.Error(); strings.ContainsFunc(text, unicode.IsControl) || !strings.Contains(text, name) {
			t.Fatalf("the message is %q, expected the file name and no control character", text)
		}
	}
	m, err := model.LoadFS(f.FS(), name)
	if err != nil {
		assertPrintable(err)
		return
	}
	for _, w := range m.Warnings {
		assertPrintable(w)
	}
	if len(m.Objects) == 0 || m.Bounds.Empty() || len(m.Warnings) > warning.MaxCount+1 {
		t.Fatalf("%d objects in %v, %d warnings, expected an object, nonempty bounds and at most %d warnings", len(m.Objects), m.Bounds, len(m.Warnings), warning.MaxCount+1)
	}
	for _, o := range m.Objects {
		if n := o.Mesh.Len(); n == 0 || n > len(f[name]) || len(o.Mesh.Indices)%meshops.CountCorners(o.Mesh.Primitive) != 0 {
			t.Fatalf("%d primitives from %d indices, expected from 1 to %d complete primitives", n, len(o.Mesh.Indices), len(f[name]))
		}
	}
	for _, v := range modeltest.CollectCorners(m, func(v raster.Vertex) raster.Vertex { return v }) {
		if !exact.IsFinite(v.Normal.Elem()) || !exact.IsFinite(v.UV.Elem()) || max(v.Color.R, v.Color.G, v.Color.B) > v.Color.A {
			t.Fatalf("the vertex is %v, expected finite values and a premultiplied color", v)
		}
		if p := v.Position; exact.IsFinite(p.Elem()) && m.Bounds.Union(raster.Box{Min: p, Max: p}) != m.Bounds {
			t.Fatalf("the position is %v, expected one within %v", p, m.Bounds)
		}
	}
}

func fuzzModel(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	img := modeltest.EncodePNG(f, modeltest.NewRowImage(modeltest.Red))
	f.Fuzz(func(t *testing.T, data string) {
		assertLoadInvariants(t, modeltest.Files{"model": data, "a.mtl": "newmtl m\nd 0.5\nmap_Kd a.png", "a.png": img}, "model")
	})
}

func FuzzOBJ(f *testing.F) {
	fuzzModel(f, triangleOBJ, texturedOBJ,
		"\ufeffv 0 0 0 1 0 0\r\nv 2 1 0\rv 4e0 0 0 1\nv 2 4,5 -1.#IND\nvn 0 0 1\nf 1//1 2//1 \\\n3//1 -1//1 # c\nl 1 2 3\np 1",
		"v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nv 3 3 0\nv 3 6 0\nv 6 6 0\nf 1 2 3 4 1 5 6 7 5\n",
		"v 0 4000000.1 0\nvn 1 0 0\ncurv 1",
		squareOBJ+"s 1\nf 4/1 3/1 2/1 1/1\ns off\nf 1 2 3\n#MRGB ffff0000\nusemtl m # c\nf 1 4 3\nf 1 2 3\n")
}

// FuzzSimpleTriangles compares the fast path for faces with the general one,
// which a tab before each line forces.
func FuzzSimpleTriangles(f *testing.F) {
	for _, line := range []string{
		"f 3 2 1", "f 1 2 3\r", "f 1 2 4", "f 1 2 4\nv 1 1 1", "f 0 1 2", "f 1 2 -1", "f 1 2", "f 1 2 3 1", "f 1 2 3x",
		"f 1 2 3 \\", "f 1 2 3/1", "f 1 2 18446744073709551617", "f", "fo 1 2 3", "f 1 2 3\nv", "usemtl b", "l 1 2 3",
	} {
		f.Add(line + "\nf 2 3 1\nf 3 1 2")
	}
	f.Fuzz(func(t *testing.T, lines string) {
		// A tab would move control characters, which identify binary STL, or change a name.
		if strings.ContainsFunc(lines, func(r rune) bool { return r < '\t' }) || strings.Contains(lines, `\`) && strings.ContainsAny(lines, "um") {
			return
		}
		describe := func(text string) string {
			m, err := model.Decode(strings.NewReader(text))
			if err != nil {
				return err.Error()
			}
			return fmt.Sprint(modeltest.CountPrimitives(m), modeltest.ListPositions(m), len(m.Warnings))
		}
		text := triangleOBJ + lines
		modeltest.AssertEqual(t, text, describe(text), describe(strings.ReplaceAll(text, "\nf", "\n\tf")))
	})
}

func FuzzSTL(f *testing.F) {
	fuzzModel(f, triangleSTL, strings.ToUpper(triangleSTL+triangleSTL), encodeBinarySTL("solid", 1, unitTriangle...),
		encodeBinarySTL("", 1, mgl32.Vec3{1e6, 0, 0}, mgl32.Vec3{1e6, 1, 0}, mgl32.Vec3{1e6, 0, 1})+"\n",
		encodeBinarySTL("COLOR=abcd", 0, unitTriangle...), "solid\ncolor 1 0 0\n"+strings.ReplaceAll(facetSTL, "end", "end "))
}

func FuzzPLY(f *testing.F) {
	fuzzModel(f, encodeSquarePLY([4]string{"1 1 1", "1 1 1", "1 1 1", "1 1 1"}, "3 0 1 2 9 0 0\n3 2 1 0 0 0 9 1\n"),
		headerPLY+"property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float opacity\nend_header\n"+
			strings.Repeat("0 1 0 1 0 -1 2\n", 3),
		trianglePLY, encodeBinaryPLY(f, "binary_little_endian"), encodeBinaryPLY(f, "binary_big_endian"),
		headerPLY+"comment TextureFile a.png\n"+facesPLY+"property list uchar float texcoord\nproperty int texnumber\n"+
			"property float r\nproperty float g\nproperty float b\n"+rowsPLY+"3 0 1 2 6 0 0 1 0 0 1 0 1 1 1\n",
		headerPLY+"element edge 1\nproperty int vertex1\nproperty int vertex2\n"+
			"element tristrips 1\nproperty list int int vertex_indices\n"+rowsPLY+"0 1\n6 0 1 2 0 -1 1\n",
		"ply\nformat ascii 1.0\nelement vertex 1\n"+xyzPLY+"property float nx\nproperty float ny\nproperty float nz\n"+
			"property float s\nproperty float t\nend_header\n1 2 3 0 0 1 0 0\n")
}

func FuzzMTL(f *testing.F) {
	f.Add("newmtl m\nKd 1 0.5 0\nd -halo 0.5\nTr 0.1\n")
	f.Add("newmtl m\r\nmap_Kd -s 2 2 1 -o 0.5 -mm 0 1 -clamp on -bm 1 C:\\x\\A.png\nmap_d \"../b/b.png\"\n")
	img := modeltest.EncodePNG(f, modeltest.NewRowImage(modeltest.Red))
	f.Fuzz(func(t *testing.T, data string) {
		all := modeltest.Files{"a.obj": texturedOBJ, "a.mtl": data, "a.png": img, "b/b.png": img}
		assertLoadInvariants(t, all, "a.obj")
		modeltest.AssertEqual(t, "counts", modeltest.CountPrimitives(all.Load(t, "a.obj")), [3]int{1})
	})
}
