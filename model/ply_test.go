package model_test

import (
	"image/color"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster/model/internal/modeltest"
)

func TestPLYBinary(t *testing.T) {
	for _, format := range []string{"binary_little_endian", "binary_big_endian"} {
		data := encodeBinaryPLY(t, format)
		for _, data := range []string{data, data + "\r\n", strings.Replace(data, "end_header\n", "end_header\r\n", 1)} {
			m := modeltest.Decode(t, data)
			modeltest.AssertEqual(t, format, modeltest.ListPositions(m), []mgl32.Vec3{{0, 0, -2}, {1, 0, -2}, {0, 1.5, 300}})
			modeltest.AssertEqual(t, format, modeltest.ListColors(m), []color.RGBA{modeltest.Red, modeltest.Green, modeltest.Blue})
		}
	}
}

func formatColorProperties(typ string) string {
	return strings.ReplaceAll("property T red\nproperty T green\nproperty T blue\nproperty T alpha\n", "T", typ)
}

func TestPLYColors(t *testing.T) {
	for _, c := range []struct {
		typ, values string
		expected    color.RGBA
	}{
		{"uchar", "1 0 1 255", color.RGBA{1, 0, 1, 255}},
		{"uchar", "255 0 0 0", modeltest.Red},
		{"uchar", "255 0 0 51", color.RGBA{51, 0, 0, 51}},
		{"ushort", "0 65535 257 65535", color.RGBA{0, 255, 1, 255}},
		{"ushort", "255 0 0 255", modeltest.Red},
		{"ushort", "255 0 0 65535", modeltest.Red},
		{"uint", "65535 0 0 255", modeltest.Red},
		{"float", "0 0 1 1", modeltest.Blue},
		{"float", "0 0 255 1", modeltest.Blue},
	} {
		cloud := modeltest.Decode(t, headerPLY+formatColorProperties(c.typ)+"end_header\n"+strings.Repeat("0 0 1 "+c.values+"\n", 3))
		modeltest.AssertEqual(t, "counts", modeltest.CountPrimitives(cloud), [3]int{0, 0, 3})
		modeltest.AssertEqual(t, "vertex "+c.values, modeltest.ListColors(cloud)[2], c.expected)
	}
	m := modeltest.Decode(t, headerPLY+strings.Replace(facesPLY, "1", "2", 1)+formatColorProperties("uchar")+rowsPLY+
		"3 0 1 2 255 0 0 255\n3 2 1 0 0 0 255 255\n")
	modeltest.AssertEqual(t, "faces", modeltest.ListColors(m), []color.RGBA{modeltest.Red, modeltest.Red, modeltest.Red, modeltest.Blue, modeltest.Blue, modeltest.Blue})
}

func TestPLYElements(t *testing.T) {
	p := unitTriangle
	for name, c := range map[string]struct {
		text     string
		counts   [3]int
		expected []mgl32.Vec3
	}{
		"faces first": {
			"ply\nformat ascii 1.0\n" + facesPLY + "element vertex 3\n" + xyzPLY + "end_header\n3 0 1 2\n0 0 0\n1 0 0\n0 1 0\n",
			[3]int{1}, p,
		},
		"unknown elements": {
			headerPLY + "element empty 1000000\nelement camera 1\nproperty float x\n" + facesPLY + rowsPLY + "7\n3 0 1 2\n",
			[3]int{1}, p,
		},
		"no faces": {headerPLY + "element face 0\n" + rowsPLY, [3]int{0, 0, 3}, p},
		"edges": {
			headerPLY + "element edge 1\nproperty int vertex1\nproperty int vertex2\n" + rowsPLY + "2 1\n",
			[3]int{0, 1}, []mgl32.Vec3{p[2], p[1]},
		},
		"strips": {
			headerPLY + "element tristrips 1\nproperty list int int vertex_indices\n" + rowsPLY + "8 0 1 2 0 -1 2 1 0\n",
			[3]int{3}, []mgl32.Vec3{p[0], p[1], p[2], p[2], p[1], p[0], p[2], p[1], p[0]},
		},
	} {
		m := modeltest.Decode(t, c.text)
		modeltest.AssertEqual(t, name, modeltest.CountPrimitives(m), c.counts)
		modeltest.AssertEqual(t, name, modeltest.ListPositions(m), c.expected)
	}
}

func TestPLYTexture(t *testing.T) {
	header := headerPLY + "comment TextureFile my skin.png\n"
	for _, text := range []string{
		header + facesPLY + "property list uchar float texcoord\n" + rowsPLY + "3 0 1 2 6 0 0 1 0 0 0.75\n",
		header + "property float s\nproperty float t\n" + facesPLY + "end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 0.75\n3 0 1 2\n",
	} {
		m := modeltest.Files{"a.ply": text, "my skin.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))}.Load(t, "a.ply")
		modeltest.AssertWarnings(t, m)
		modeltest.AssertEqual(t, "textured", modeltest.IsTextured(m.Objects[0]), true)
		modeltest.AssertEqual(t, "UVs", modeltest.ListUVs(m), []mgl32.Vec2{{0, 1}, {1, 1}, {0, 0.25}})
	}
}

func TestVertexOrFaceColors(t *testing.T) {
	const w, r, faces = "255 255 255", "255 0 0", "3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n"
	m := modeltest.Decode(t, encodeSquarePLY([4]string{w, w, w, w}, faces))
	modeltest.AssertWarnings(t, m)
	modeltest.AssertEqual(t, "uniform vertex colors", modeltest.ListColors(m), []color.RGBA{modeltest.Red, modeltest.Red, modeltest.Red, modeltest.Blue, modeltest.Blue, modeltest.Blue})
	m = modeltest.Decode(t, encodeSquarePLY([4]string{r, w, w, w}, faces))
	modeltest.AssertWarnings(t, m, "face colors are ignored")
	modeltest.AssertEqual(t, "both vary", modeltest.ListColors(m), []color.RGBA{modeltest.Red, modeltest.White, modeltest.White, modeltest.Red, modeltest.White, modeltest.White})
	modeltest.AssertUniformColor(t, "white faces", modeltest.Decode(t, encodeSquarePLY([4]string{r, r, r, r}, "3 0 1 2 "+w+"\n3 0 2 3 "+w)), modeltest.Front, modeltest.Red)
}

func TestPLYWithExtraData(t *testing.T) {
	r := "255 0 0"
	valid := encodeSquarePLY([4]string{r, r, r, r}, "3 0 1 2 255 0 0\n3 0 2 3 255 0 0\n")
	for expected, text := range map[string]string{
		"line 22: data after the last row":   valid + "3 0 1 3 0 255 0\n",
		`line 20: a "face" row has more`:     strings.ReplaceAll(valid, "2 255 0 0", "2 255 0 0 1 1"),
		"edge element has no vertex1 and ve": strings.Replace(valid, "end_header", "element edge 1\nproperty int v0\nproperty int v1\nend_header", 1) + "0 1\n",
	} {
		m := modeltest.Decode(t, text)
		modeltest.AssertWarnings(t, m, expected)
		modeltest.AssertUniformColor(t, expected, m, modeltest.Front, modeltest.Red)
	}
	modeltest.AssertWarnings(t, modeltest.Decode(t, encodeBinaryPLY(t, "binary_big_endian")+"more"), "data after the last row")
}

func TestPLYTextureNamePlaceholder(t *testing.T) {
	text := headerPLY + "comment TextureFile <this>.png\n" + facesPLY + "property list uchar float texcoord\n" + rowsPLY + "3 0 1 2 6 0 0 1 0 0 1\n"
	m := modeltest.Files{"scans/my.head.ply": text, "scans/my.head.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))}.Load(t, "scans/my.head.ply")
	modeltest.AssertEqual(t, "color", modeltest.DrawUnitSquare(t, m, 16, modeltest.Front).RGBAAt(2, 13), modeltest.Red)
	modeltest.AssertEqual(t, "files", m.Files, []string{"scans/my.head.png"})
}

func TestSplats(t *testing.T) {
	m := modeltest.Decode(t, headerPLY+"property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nproperty float opacity\nproperty float scale_0\n"+
		"end_header\n0 0 0 1.772 -1.772 -1.772 5 1\n1 0 0 -9 9 -9 0 1\n0 1 0 0 0 0 -9 1\n")
	modeltest.AssertWarnings(t, m, `"scale_0"`)
	modeltest.AssertEqual(t, "colors", modeltest.ListColors(m), []color.RGBA{modeltest.Red, {0, 128, 0, 128}, {}})
}
