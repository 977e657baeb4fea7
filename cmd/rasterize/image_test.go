package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/png"
	"os"
	"strings"
	"testing"
)

// These models are a triangle with its base along x and its tip at y = 4, z = 4.
const (
	triangleOBJ = "v -1 0 0\nv 1 0 0\nv 0 4 4\nf 1 2 3\n"
	triangleSTL = "solid\nfacet normal 0 0 0\nouter loop\nvertex -1 0 0\nvertex 1 0 0\nvertex 0 -4 4\nendloop\nendfacet\nendsolid\n"
)

var white = color.NRGBA{255, 255, 255, 255}

// renderModel draws the model, or the knot if that is empty, at 100×100.
func renderModel(t *testing.T, model, flags string) image.Image {
	t.Helper()
	args := strings.Fields("-o - -size 100x100 -no-shadow " + flags)
	if model != "" {
		args = append(args, "-")
	}
	stdout, _ := runRasterize(t, exitOK, model, args...)
	m, _, err := image.Decode(strings.NewReader(stdout))
	requireNoError(t, err)
	return m
}

func readPixel(m image.Image, x, y int) color.NRGBA {
	return color.NRGBAModel.Convert(m.At(x, y)).(color.NRGBA)
}

// areColorsClose reports whether no channel of a and b differs by more than tolerance.
func areColorsClose(a, b color.NRGBA, tolerance uint8) bool {
	absDiff := func(p, q uint8) uint8 { return max(p, q) - min(p, q) }
	return max(absDiff(a.R, b.R), absDiff(a.G, b.G), absDiff(a.B, b.B), absDiff(a.A, b.A)) <= tolerance
}

// findForegroundBounds returns the bounds of the pixels within r that are not white.
func findForegroundBounds(m image.Image, r image.Rectangle) (drawn image.Rectangle) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if readPixel(m, x, y) != white {
				drawn = drawn.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return drawn
}

func TestModelFillsImage(t *testing.T) {
	for _, model := range []string{"", squareOBJ, squareOBJ + "v nan 0 0\nf 1 2 5\n", "v 0 0 0\nv 1e-20 0 0\nv 1e-20 1e-20 0\nv 0 1e-20 0\nf 1 2 3 4\n"} {
		for _, flags := range []string{"", "-ortho", "-view -1,2,3", "-size 200x100", "-mode depth"} {
			m := renderModel(t, model, flags)
			r := findForegroundBounds(m, m.Bounds())
			offset := r.Min.Add(r.Max).Sub(m.Bounds().Max)
			if size := max(r.Dx(), r.Dy()); size < 85 || size > 91 && flags != "-size 200x100" || max(offset.X, -offset.X, offset.Y, -offset.Y) > 3 {
				t.Errorf("%q with %q: drawn in %v of %v, expected a centered size from 85 to 91 pixels", model, flags, r, m.Bounds())
			}
		}
	}
}

func TestFlatModelIsViewedFaceOn(t *testing.T) {
	for _, model := range []string{
		"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n",
		"v 0 0 0\nv 1 0 0\nv 1 0 1\nv 0 0 1\nf 1 2 3 4\n",
		"v 0 0 0\nv 0 1 0\nv 0 1 1\nv 0 0 1\nf 1 2 3 4\n",
	} {
		for _, flags := range []string{"-up y", "-up z"} {
			m := renderModel(t, model, flags)
			if r := findForegroundBounds(m, m.Bounds()); min(r.Dx(), r.Dy()) < 64 {
				t.Errorf("%q with %q: drawn in %v, expected a width and a height of at least 64", model, flags, r)
			}
		}
	}
}

func TestUpright(t *testing.T) {
	for _, c := range []struct {
		model, flags string
		tipUp        bool
	}{
		{triangleOBJ, "-view front", true},
		{triangleOBJ, "-view top", false},
		{triangleOBJ, "-view top -up z", true},
		{triangleOBJ, "-view front -up -y", false},
		{triangleOBJ, "-view front -up -z", false},
		{triangleOBJ, "-view front -up +z", true},
		{triangleSTL, "-view front", true},
		{triangleSTL, "-view top", false},
		{triangleSTL, "-view front -up y", false},
	} {
		m := renderModel(t, c.model, c.flags+" -ortho")
		top, bottom := findForegroundBounds(m, image.Rect(0, 20, 100, 21)).Dx(), findForegroundBounds(m, image.Rect(0, 80, 100, 81)).Dx()
		if top == bottom || top < bottom != c.tipUp {
			t.Errorf("%.5q with %q: %d wide at the top and %d at the bottom, expected the top to be narrower: %v", c.model, c.flags, top, bottom, c.tipUp)
		}
	}
}

func TestModes(t *testing.T) {
	const flags = "-view front -mode "
	if c := readPixel(renderModel(t, squareOBJ, flags+"lit -color red"), 50, 30); c.R < 200 || c.G > 20 {
		t.Errorf("lit: the color is %v, expected red", c)
	}
	if c := readPixel(renderModel(t, squareOBJ, flags+"normals"), 50, 30); !areColorsClose(c, color.NRGBA{128, 128, 255, 255}, 1) {
		t.Errorf("normals: a face toward the eye is %v, expected {128 128 255 255}", c)
	}
	if m := renderModel(t, squareOBJ, flags+"faces"); readPixel(m, 50, 20) != readPixel(m, 50, 30) || readPixel(m, 50, 20) == readPixel(m, 50, 80) {
		t.Errorf("faces: one face has the colors %v and %v and the other %v, expected one distinct color per face", readPixel(m, 50, 20), readPixel(m, 50, 30), readPixel(m, 50, 80))
	}
	if m := renderModel(t, squareOBJ, flags+"wireframe"); readPixel(m, 50, 30).R < 200 || min(readPixel(m, 50, 5).R, readPixel(m, 50, 6).R) > 160 {
		t.Errorf("wireframe: a face is %v, an edge %v and %v, expected a red of at least 200 and at most 160", readPixel(m, 50, 30), readPixel(m, 50, 5), readPixel(m, 50, 6))
	}
	m := renderModel(t, triangleOBJ, flags+"depth -ortho")
	if tip, base := readPixel(m, 50, 20).R, readPixel(m, 50, 90).R; m.ColorModel() != color.Gray16Model || tip >= base || base == 255 || readPixel(m, 0, 0) != white {
		t.Errorf("depth: a %T with the tip at %d, the base at %d and the background at %v, expected a Gray16 with tip < base < 255 on white", m, tip, base, readPixel(m, 0, 0))
	}
}

func TestBackground(t *testing.T) {
	for name, expected := range map[string]color.NRGBA{
		"Navy": {0, 0, 128, 255}, "#102030": {0x10, 0x20, 0x30, 255}, "ff000080": {255, 0, 0, 128}, "transparent": {},
	} {
		if m := renderModel(t, squareOBJ, "-background "+name); readPixel(m, 0, 0) != expected || readPixel(m, 50, 50).A != 255 {
			t.Errorf("%s: the background is %v and the model %v, expected %v and an opaque color", name, readPixel(m, 0, 0), readPixel(m, 50, 50), expected)
		}
	}
}

func TestFormats(t *testing.T) {
	chdirToFiles(t, nil)
	expected := renderModel(t, squareOBJ, "")
	for extension, name := range map[string]string{"PNG": "png", "jpg": "jpeg", "gif": "gif", "bmp": "bmp", "tif": "tiff", "tga": "tga"} {
		runRasterize(t, exitOK, squareOBJ, "-size", "100x100", "-o", "new/m."+extension, "-")
		data, err := os.ReadFile("new/m." + extension)
		requireNoError(t, err)
		m, actual, err := image.Decode(strings.NewReader(string(data)))
		requireNoError(t, err)
		if actual != name || !areColorsClose(readPixel(m, 50, 50), readPixel(expected, 50, 50), 16) || !areColorsClose(readPixel(m, 0, 0), white, 2) {
			t.Errorf("%s: a %s with the model in %v on %v, expected a %s with %v on white", extension, actual, readPixel(m, 50, 50), readPixel(m, 0, 0), name, readPixel(expected, 50, 50))
		}
	}
}

func TestAppearanceFlags(t *testing.T) {
	render := func(flags string) string {
		stdout, _ := runRasterize(t, exitOK, "", strings.Fields("-o - -size 64x64 "+flags)...)
		return stdout
	}
	seen := map[string]string{}
	for _, flags := range []string{"", "-edges", "-mode lines", "-no-shadow", "-no-occlusion", "-normals flat", "-normals smooth", "-mode unlit", "-up x", "-up -x"} {
		actual := render(flags)
		if other, ok := seen[actual]; ok {
			t.Errorf("%q gives the same image as %q, expected a different one", flags, other)
		}
		seen[actual] = flags
	}
}

func TestTurntable(t *testing.T) {
	chdirToFiles(t, map[string]string{"m.obj": triangleOBJ})
	runRasterize(t, exitOK, "", "-size", "40x30", "-turntable", "5", "m.obj")
	data, err := os.ReadFile("m.obj.gif")
	requireNoError(t, err)
	animation, err := gif.DecodeAll(bytes.NewReader(data))
	requireNoError(t, err)
	if len(animation.Image) != 5 || animation.LoopCount != 0 || animation.Config.Width != 40 {
		t.Errorf("%d frames that are %d wide, with the loop count %d, expected 5, 40 and 0", len(animation.Image), animation.Config.Width, animation.LoopCount)
	}
}

func TestDepthOmitsTransparentTexels(t *testing.T) {
	halfTransparent := image.NewNRGBA(image.Rect(0, 0, 128, 128))
	draw.Draw(halfTransparent, image.Rect(0, 0, 64, 128), image.Black, image.Point{}, draw.Src)
	var file strings.Builder
	requireNoError(t, png.Encode(&file, halfTransparent))
	chdirToFiles(t, map[string]string{
		"t.png": file.String(),
		"m.mtl": "newmtl m\nmap_Kd t.png\n",
		"m.obj": "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n",
	})
	for _, format := range []string{"png", "gif"} {
		m := renderModel(t, "", "-mode depth -view front m.obj -format "+format)
		if opaque, transparent := readPixel(m, 25, 50), readPixel(m, 75, 50); opaque == white || transparent != white {
			t.Errorf("%s: the opaque half is %v, and the transparent half %v, expected a gray and white", format, opaque, transparent)
		}
	}
}

func TestRasterizersAgree(t *testing.T) {
	render := func(flags string) string {
		stdout, _ := runRasterize(t, exitOK, "", strings.Fields("-o - -size 64x64 "+flags)...)
		return stdout
	}
	defaultImage := render("")
	for flags, expected := range map[string]bool{"-rasterizer scanline": true, "-rasterizer boundingbox": true, "-samples 1": false} {
		if actual := render(flags) == defaultImage; actual != expected {
			t.Errorf("%s: the image equals the default one: %v, expected %v", flags, actual, expected)
		}
	}
}

func TestRoot(t *testing.T) {
	chdirToFiles(t, map[string]string{
		"shop/models/m.obj": "mtllib ../paint/m.mtl\nusemtl red\n" + squareOBJ,
		"shop/paint/m.mtl":  "newmtl red\nKd 1 0 0\n",
	})
	if _, stderr := runRasterize(t, exitOK, "", "-o", "-", "-size", "8x8", "shop/models/m.obj"); !strings.Contains(stderr, "warning") {
		t.Errorf("without -root, the messages are %q, expected a warning", stderr)
	}
	if c := readPixel(renderModel(t, "", "-root shop shop/models/m.obj"), 50, 50); c.R < 2*min(c.G, 127) {
		t.Errorf("with -root, the model is %v, expected red", c)
	}
	if _, stderr := runRasterize(t, exitFailed, "", "-root", "shop/paint", "shop/models/m.obj"); !strings.Contains(stderr, "not inside -root") {
		t.Errorf("outside -root, the messages are %q, expected \"not inside -root\"", stderr)
	}
}

func TestColorFlagAppliesToGLTFWithoutMaterial(t *testing.T) {
	withoutMaterial := strings.Replace(texturedGLTF, `, "material": 0`, "", 1)
	if c := readPixel(renderModel(t, withoutMaterial, "-view front -color red"), 30, 70); c.R < 150 || c.G > c.R/3 {
		t.Errorf("the triangle is %v, expected red", c)
	}
}
