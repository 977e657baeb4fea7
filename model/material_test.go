package model_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/modeltest"
	"github.com/raster/raster/tga"
)

func TestMaterialColor(t *testing.T) {
	for text, expected := range map[string]color.RGBA{
		"Kd 1 0 0":                       modeltest.Red,
		"kd 0 0 255 # blue":              modeltest.Blue,
		"Kd 0.2":                         {51, 51, 51, 255},
		"Kd 1 0 0\nd 0.2":                {51, 0, 0, 51},
		"Kd 1 0 0\nd -halo 0.2":          {51, 0, 0, 51},
		"Kd 1 0 0\nTr 0.75":              {64, 0, 0, 64},
		"Kd 1 0 0\nd 1\nTr 0.75":         modeltest.Red,
		"Kd 1 0 0\nTr 1":                 modeltest.Red,
		"d 0.2\nKs 1 1 1\nillum 2":       {41, 41, 41, 51},
		"Kd 0 1 0\nnewmtl n\nKd 1 1 1\n": modeltest.Green,
	} {
		m := modeltest.Files{"a.obj": texturedOBJ, "a.mtl": "newmtl m\n" + text}.Load(t, "a.obj")
		modeltest.AssertWarnings(t, m)
		modeltest.AssertEqual(t, text, modeltest.FindBaseShader(m.Objects[0]), raster.Solid(expected))
	}
}

func TestMaterialLibraries(t *testing.T) {
	const mtl = "newmtl caf\u00e9 #1\nKd 1 0 0\n"
	for header, f := range map[string]modeltest.Files{
		"\ufeffmtllib my file.mtl": {"my file.mtl": mtl},
		"mtllib a.mtl b.mtl # two": {"a.mtl": "", "b.mtl": mtl},
		"mtllib utf16.mtl":         {"utf16.mtl": encodeUTF16(mtl, binary.LittleEndian)},
		"mtllib accent.mtl":        {"accent.mtl": strings.Replace(mtl, "\u00e9", "e\u0301", 1)},
	} {
		f["a.obj"] = header + "\nusemtl caf\u00e9 #1 \n" + triangleOBJ
		m := f.Load(t, "a.obj")
		modeltest.AssertWarnings(t, m)
		modeltest.AssertEqual(t, header, modeltest.FindBaseShader(m.Objects[0]), raster.Solid(modeltest.Red))
	}
}

func TestObjectsGroupByMaterial(t *testing.T) {
	m := modeltest.Files{
		"a.obj": threeVertices + strings.Repeat("usemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\n", 2) + "mtllib a.mtl",
		"a.mtl": "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1",
	}.Load(t, "a.obj")
	modeltest.AssertEqual(t, "objects", len(m.Objects), 2)
	modeltest.AssertEqual(t, "second color", modeltest.FindBaseShader(m.Objects[1]), raster.Solid(modeltest.Blue))
	modeltest.AssertEqual(t, "second's first corner", modeltest.ListPositions(m)[6], unitTriangle[2])
}

func TestInvalidMaterialsStillDraw(t *testing.T) {
	wide := modeltest.EncodePNG(t, image.NewGray(image.Rect(0, 0, 16384+1, 1)))
	for text, expected := range map[string]string{
		"map_Kd missing.png":          `texture "missing.png": file does not exist`,
		"map_Kd a.obj":                `texture "a.obj": image: unknown format`,
		"map_Kd wide.png":             "invalid image size 16385×1",
		"map_Kd truncated.png":        `texture "truncated.png"`,
		"Kd 0 x 0":                    `material library "a.mtl": line 3: "x" is not a number`,
		"Kd\u00a00 1 0":               "line 3: \"kd\\u00a00\" is not a statement",
		"Kd spectral a.rfl\nKs 1 1 1": `"spectral" is not a number`,
	} {
		m := modeltest.Files{"a.obj": texturedOBJ, "a.mtl": "newmtl m\nKd 1 0 0\n" + text, "wide.png": wide, "truncated.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))[:45]}.Load(t, "a.obj")
		modeltest.AssertWarnings(t, m, expected)
		modeltest.AssertEqual(t, text, modeltest.FindBaseShader(m.Objects[0]), raster.Solid(modeltest.Red))
	}
	modeltest.AssertWarnings(t, modeltest.Files{"a.obj": texturedOBJ}.Load(t, "a.obj"), `"a.obj": material library "a.mtl": file does not exist`)
	modeltest.AssertWarnings(t, modeltest.Files{"a.obj": texturedOBJ, "a.mtl": "newmtl m\nd 0"}.Load(t, "a.obj"), `"m" has opacity 0`)
}

func TestTextureFormats(t *testing.T) {
	for name, encode := range map[string]func(io.Writer, image.Image) error{
		"a.png": png.Encode, "png.tga": png.Encode, "a.TGA": tga.Encode, "a.bmp": bmp.Encode,
		"a.jpg": func(w io.Writer, img image.Image) error { return jpeg.Encode(w, img, nil) },
		"a.gif": func(w io.Writer, img image.Image) error { return gif.Encode(w, img, nil) },
		"a.tif": func(w io.Writer, img image.Image) error { return tiff.Encode(w, img, nil) },
	} {
		var b bytes.Buffer
		modeltest.RequireNoError(t, encode(&b, modeltest.NewRowImage(modeltest.Red, modeltest.Blue)))
		m := modeltest.Files{"a.obj": texturedOBJ, "a.mtl": "newmtl m\nKd 0 0 0\nmap_Kd " + name, name: b.String()}.Load(t, "a.obj")
		modeltest.AssertWarnings(t, m)
		modeltest.AssertEqual(t, name, modeltest.IsTextured(m.Objects[0]), true)
	}
}

func TestTextureOptions(t *testing.T) {
	m := modeltest.Files{
		"a.obj":   texturedOBJ,
		"a.mtl":   "newmtl m\nmap_Kd -bm 1 -s 2 4 1 -mm 0 1 -o 0.5 -clamp on a 1.png",
		"a 1.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)),
	}.Load(t, "a.obj")
	modeltest.AssertWarnings(t, m)
	modeltest.AssertEqual(t, "UVs", modeltest.ListUVs(m), []mgl32.Vec2{{0.5, 1}, {2.5, 1}, {0.5, -2}})
	modeltest.AssertEqual(t, "wrap", modeltest.FindBaseShader(m.Objects[0]).(*raster.Texture).WrapV, raster.Clamp)
}

func TestTexturesAreShared(t *testing.T) {
	m := modeltest.Files{
		"a.obj": texturedOBJ + "usemtl n\nf 1/1 2/2 3/3\nf 1 2 3",
		"a.mtl": "newmtl m\nmap_Kd a.png\nnewmtl n\nmap_Kd .\\A.PNG",
		"a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)),
	}.Load(t, "a.obj")
	if !modeltest.IsTextured(m.Objects[0]) || modeltest.FindBaseShader(m.Objects[0]) != modeltest.FindBaseShader(m.Objects[1]) {
		t.Error("the materials have separate textures or none, expected one shared texture")
	}
	modeltest.AssertEqual(t, "textured without UVs", modeltest.IsTextured(m.Objects[2]), false)
}

func TestTextureAlpha(t *testing.T) {
	black := color.RGBA{A: 255}
	for text, expected := range map[string]struct {
		cutout        float32
		isOnlyTexture bool
	}{
		"map_Kd opaque.png":                      {0, true},
		"map_Kd leaf.png":                        {0.5, true},
		"map_Kd leaf.png\nmap_d leaf.png":        {0.5, true},
		"map_Kd leaf.png\nd 0.25":                {0, false},
		"map_Kd translucent.png":                 {0, true},
		"map_Kd opaque.png\nmap_d mask.png":      {0.5, false},
		"map_Kd translucent.png\nmap_d mask.png": {0, false},
		"Kd 1 0 0\nmap_d -imfchan m leaf.png":    {0.5, false},
	} {
		o := modeltest.Files{
			"a.obj": texturedOBJ, "a.mtl": "newmtl m\n" + text,
			"opaque.png":      modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red, modeltest.Blue)),
			"leaf.png":        modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Green, color.RGBA{})),
			"translucent.png": modeltest.EncodePNG(t, modeltest.NewRowImage(color.RGBA{}, color.RGBA{A: 160})),
			"mask.png":        modeltest.EncodePNG(t, modeltest.NewRowImage(black, modeltest.White)),
		}.Load(t, "a.obj").Objects[0]
		modeltest.AssertEqual(t, text, o.Cutout, expected.cutout)
		modeltest.AssertEqual(t, text, modeltest.IsTextured(o), expected.isOnlyTexture)
	}
	for expected, mask := range map[uint8]color.RGBA{255: modeltest.White, 100: {100, 100, 100, 255}, 60: {9, 9, 9, 60}} {
		m := modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\nKd 1 0 0\nmap_d a.png", "a.png": modeltest.EncodePNG(t, modeltest.NewRowImage(mask))}.Load(t, "a.obj")
		modeltest.AssertUniformColor(t, "mask by brightness or alpha", m, modeltest.Front, color.RGBA{R: expected, A: expected})
	}
}

func TestThinFeaturesSurviveMinification(t *testing.T) {
	wireGrid := modeltest.EncodePNG(t, modeltest.NewPatternImage(512, func(x, y int) (c color.NRGBA) {
		if x%16 == 0 || y%16 == 0 {
			c.A = 255
		}
		return c
	}))
	for _, mtl := range []string{"map_Kd a.png", "map_d a.png", "map_Kd a.png\nmap_d a.png"} {
		m := modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\n" + mtl, "a.png": wireGrid}.Load(t, "a.obj")
		for _, imageSize := range []int{20, 64, 200} {
			covered := 0.0
			for c, n := range modeltest.CountColors(modeltest.DrawUnitSquare(t, m, imageSize, modeltest.Front)) {
				covered += float64(c.A) / 255 * float64(n) / float64(imageSize*imageSize)
			}
			if math.Abs(covered-31.0/256) > 0.015 {
				t.Errorf("%q covers %.3f of %d×%[3]d pixels, expected 0.121 within 0.015", mtl, covered, imageSize)
			}
		}
	}
}

func TestFaintAlphaIsNotOpacity(t *testing.T) {
	var unused, premultiplied bytes.Buffer
	modeltest.RequireNoError(t, tiff.Encode(&premultiplied, modeltest.NewRowImage(color.RGBA{R: 20, A: 20}), nil))
	modeltest.RequireNoError(t, tga.Encode(&unused, modeltest.NewUniformImage(color.NRGBA{R: 255})))
	image16 := image.NewNRGBA64(image.Rect(0, 0, 1, 1))
	image16.SetNRGBA64(0, 0, color.NRGBA64{R: 0xffff})
	faintAlpha := modeltest.EncodePNG(t, modeltest.NewUniformImage(color.NRGBA{R: 255, A: 20}))
	for name, data := range map[string]string{
		"TGA": unused.String(), "gloss": faintAlpha, "16 bits": modeltest.EncodePNG(t, image16),
		"premultiplied": premultiplied.String(),
		"palette":       modeltest.EncodePNG(t, image.NewPaletted(image16.Rect, color.Palette{color.NRGBA{R: 255, A: 9}})),
	} {
		modeltest.AssertUniformColor(t, name, loadTextured(t, squareOBJ, data), modeltest.Front, modeltest.Red)
	}
	modeltest.AssertUniformColor(t, "translucent", loadTextured(t, squareOBJ, modeltest.EncodePNG(t, modeltest.NewUniformImage(color.NRGBA{R: 255, A: 128}))), modeltest.Front, color.RGBA{128, 0, 0, 128})
	m := modeltest.Files{"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd a.png\nmap_d a.png", "a.png": faintAlpha}.Load(t, "a.obj")
	modeltest.AssertUniformColor(t, "named by map_d too", m, modeltest.Front, color.RGBA{20, 0, 0, 20})
}

func TestOnlyTiledUVsWrap(t *testing.T) {
	twoColorImage := modeltest.EncodePNG(t, modeltest.NewPatternImage(128, func(_, y int) color.NRGBA {
		if y < 64 {
			return color.NRGBA(modeltest.Red)
		}
		return color.NRGBA(modeltest.Blue)
	}))
	img := modeltest.DrawUnitSquare(t, loadTextured(t, squareOBJ, twoColorImage), 300, modeltest.Front)
	modeltest.AssertEqual(t, "edges", [2]color.RGBA{img.RGBAAt(9, 0), img.RGBAAt(9, 299)}, [2]color.RGBA{modeltest.Red, modeltest.Blue})
	img = modeltest.DrawUnitSquare(t, loadTextured(t, strings.ReplaceAll(squareOBJ, "vt 1", "vt 3"), twoColorImage), 300, modeltest.Front)
	modeltest.AssertEqual(t, "top, tiled along u", img.RGBAAt(9, 0), modeltest.Red)
	img = modeltest.DrawUnitSquare(t, loadTextured(t, strings.ReplaceAll(squareOBJ, " 1\n", " 2\n"), twoColorImage), 16, modeltest.Front)
	modeltest.AssertEqual(t, "tiled twice", [2]color.RGBA{img.RGBAAt(0, 1), img.RGBAAt(0, 5)}, [2]color.RGBA{modeltest.Red, modeltest.Blue})
}

func TestSmallTexturesArePixelArt(t *testing.T) {
	skin := modeltest.NewPatternImage(64, func(int, int) color.NRGBA { return color.NRGBA(modeltest.Green) })
	draw.Draw(skin, image.Rect(8, 8, 16, 16), image.NewUniform(modeltest.Red), image.Point{}, draw.Src)
	skin.Set(10, 10, modeltest.Blue)
	obj := strings.Replace(squareOBJ, squareUVs, "vt .125 .75\nvt .25 .75\nvt .25 .875\nvt .125 .875\n", 1)
	modeltest.AssertEqual(t, "texels", modeltest.CountColors(modeltest.DrawUnitSquare(t, loadTextured(t, obj, modeltest.EncodePNG(t, skin)), 64, modeltest.Front)), map[color.RGBA]int{modeltest.Red: 63 * 64, modeltest.Blue: 64})
}

func TestMaterialsAreFound(t *testing.T) {
	const mtl = "newmtl m\nKd 1 0 0\n"
	texture := modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red))
	for header, f := range map[string]modeltest.Files{
		"mtllib b.mtl":                       {"b.mtl": mtl},
		"mtllib old name.mtl\nusemtl m":      {"a.mtl": mtl},
		"mtllib old.mtl":                     {"A.MTL": mtl},
		"usemtl m":                           {"a.mtl": mtl},
		"mtllib b.mtl\nusemtl m":             {"b.mtl": mtl, "a.mtl": "newmtl m\nKd 0 0 1"},
		"mtllib a.mtl\nusemtl m # body":      {"a.mtl": mtl},
		"mtllib a.mtl\nusemtl m#body":        {"a.mtl": mtl},
		"mtllib a.mtl\nusemtl m #2 # body":   {"a.mtl": "newmtl m\nnewmtl m #2\nKd 1 0 0"},
		"mtllib my b.mtl # paint\nusemtl m":  {"my b.mtl": "newmtl m # paint\nmap_Kd b.png # skin", "b.png": texture},
		"mtllib a.mtl\nusemtl \x95\\":        {"a.mtl": "newmtl \x95\\\nKd 1 0 0"},
		"mtllib a.mtl\nusemtl m\no C:\\a\\":  {"a.mtl": mtl},
		"mtllib a.mtl\nusemtl m\no a # b \\": {"a.mtl": mtl},
	} {
		f["a.obj"] = header + "\n" + mappedSquare
		m := f.Load(t, "a.obj")
		modeltest.AssertWarnings(t, m)
		modeltest.AssertUniformColor(t, header, m, modeltest.Front, modeltest.Red)
	}
}

func TestOmissionsCauseWarnings(t *testing.T) {
	for expected, f := range map[string]modeltest.Files{
		`"m #2" is not defined`:            {"a.obj": "mtllib a.mtl\nusemtl m #2\n" + mappedSquare, "a.mtl": "newmtl m #1"},
		`library "old.mtl"`:                {"a.obj": "mtllib old.mtl\nusemtl m\n" + mappedSquare, "a.mtl": "newmtl n"},
		"none of the 2 materials":          {"a.obj": "mtllib a.mtl\n" + mappedSquare, "a.mtl": twoSidesMTL},
		`"map_bump" is not`:                {"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Bump b.png\nnewmtl unused\ndisp b.png"},
		`"ke" is not`:                      {"a.obj": squareOBJ, "a.mtl": "newmtl m\nKe 1 0 0"},
		`"-mm" is not`:                     {"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd -mm 0 2 a.png"},
		"map_d uses the -s and -o options": {"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_Kd a.png\nmap_d -s 2 2 A.png"},
		"is invisible":                     {"a.obj": squareOBJ, "a.mtl": "newmtl m\nmap_d black.png"},
		"no texture coordinates":           {"a.obj": "mtllib a.mtl\nusemtl m\n" + triangleOBJ, "a.mtl": "newmtl m\nmap_Kd a.png"},
		`"usemap" statements`:              {"a.obj": "usemap a\n" + triangleOBJ},
		"not a smoothing group":            {"a.obj": "s x\n" + triangleOBJ},
		"not hexadecimal":                  {"a.obj": triangleOBJ + "#MRGB ffff00"},
		"not three numbers":                {"a.obj": "solid\ncolor red\n" + facetSTL + "endsolid"},
		`"material" element`:               {"a.obj": headerPLY + "element material 1\nproperty int x\n" + rowsPLY + "1\n"},
		`"rgb" property`:                   {"a.obj": headerPLY + "property int rgb\nend_header\n" + strings.Repeat("0 0 1 7\n", 3)},
		"texnumber 1 is out of range":      {"a.obj": headerPLY + "comment TextureFile a.png\n" + facesPLY + "property int texnumber\n" + rowsPLY + "3 0 1 2 1\n"},
	} {
		f["a.png"], f["black.png"] = modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Red)), modeltest.EncodePNG(t, modeltest.NewRowImage(color.RGBA{A: 255}))
		modeltest.AssertWarnings(t, f.Load(t, "a.obj"), expected)
	}
}
