package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// texturedOBJ is a triangle with the material "used" of m.mtl.
const texturedOBJ = "mtllib m.mtl\nusemtl used\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"

func TestTextureIsProtected(t *testing.T) {
	const used, reason = "newmtl used\n", `a material or texture of "m.obj"`
	for name, mtl := range map[string]string{
		"diffuse":           used + "map_Kd maps/é t.png",
		"mask":              used + "map_d maps/é t.png",
		"unused material":   used + "newmtl other\nmap_Kd maps/é t.png",
		"overridden":        used + "map_Kd maps/é t.png\nmap_Kd missing.png",
		"bump with options": used + "map_Bump -bm 0.5 -s 1 1 1 -clamp on maps/é t.png",
		"another case":      used + "\tBUMP MAPS\\E\u0301 T.PNG",
		"Windows path":      used + `map_Ks "C:\work\maps\é t.png"`,
		"comment":           used + "norm maps/é t.png # normals",
		"CR line ends":      "newmtl used\rdisp maps/é t.png\rKd 1 0 0\r",
	} {
		t.Run(name, func(t *testing.T) {
			chdirToFiles(t, map[string]string{"m.obj": texturedOBJ, "m.mtl": mtl, "maps/é t.png": oldImage})
			assertProtected(t, "maps/é t.png", reason, "m.obj")
		})
	}
	files := map[string]string{"m.obj": texturedOBJ, "m.mtl": used + "map_Kd t.png", "t.png": oldImage}
	t.Run("library", func(t *testing.T) {
		chdirToFiles(t, files)
		assertProtected(t, "m.mtl", reason, "m.obj")
	})
	t.Run("with -root", func(t *testing.T) {
		chdirToFiles(t, files)
		assertProtected(t, "t.png", reason, "-root", "..", "m.obj")
	})
	t.Run("in a mode that decodes no maps", func(t *testing.T) {
		chdirToFiles(t, files)
		assertProtected(t, "t.png", reason, "-mode", "faces", "m.obj")
	})
	t.Run("undecodable", func(t *testing.T) {
		chdirToFiles(t, files)
		requireNoError(t, os.Truncate("t.png", 40))
		assertProtected(t, "t.png", reason, "m.obj")
	})
	t.Run("outside the directory", func(t *testing.T) {
		chdirToFiles(t, map[string]string{"d/m.obj": texturedOBJ, "d/m.mtl": used + "map_Kd ../t.png", "t.png": oldImage})
		runRasterize(t, exitFailed, "", "-size", "8x8", "-o", "t.png", "d/m.obj")
		assertContent(t, "t.png", oldImage)
	})
	t.Run("behind an absolute link", func(t *testing.T) {
		chdirToFiles(t, map[string]string{"m.obj": texturedOBJ, "m.mtl": used + "map_Kd l.png", "t.png": oldImage})
		target, err := filepath.Abs("t.png")
		requireNoError(t, err)
		createSymlink(t, target, "l.png")
		assertProtected(t, "t.png", reason, "m.obj")
	})
	t.Run("PLY without UVs", func(t *testing.T) {
		const ply = "ply\nformat ascii 1.0\ncomment TextureFile <this>.png\nelement vertex 1\n" +
			"property float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n"
		chdirToFiles(t, map[string]string{"m.ply": ply, "m.png": oldImage})
		assertProtected(t, "m.png", `texture of "m.ply"`, "m.ply")
	})
	t.Run("of standard input", func(t *testing.T) {
		chdirToFiles(t, files)
		f, err := os.Open("m.obj")
		requireNoError(t, err)
		if status := runCommand(t.Context(), []string{"-size", "8x8", "-o", "t.png", "-"}, f, io.Discard, io.Discard); status != exitFailed {
			t.Errorf("status %d, expected %d", status, exitFailed)
		}
		requireNoError(t, f.Close())
		assertContent(t, "t.png", oldImage)
	})
}

func TestFileWithTextureBaseNameIsReplaced(t *testing.T) {
	chdirToFiles(t, map[string]string{
		"m.obj": texturedOBJ, "m.mtl": "newmtl used\nmap_Kd maps/t.png\nbump u.png",
		"maps/t.png": oldImage, "t.png": oldImage, "out/u.png": oldImage,
	})
	for _, output := range []string{"t.png", "out/u.png"} {
		runRasterize(t, exitOK, "", "-size", "8x8", "-o", output, "m.obj")
		assertNewImage(t, readFile(t, output))
	}
}

func TestAnotherModelsTextureIsProtected(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the jobs run in the order of the arguments
	for model, summary := range map[string]string{texturedOBJ: "drew 1 of 2", texturedOBJ + "f 1 2 99\n": "drew 0 of 2"} {
		for _, order := range []string{"a.obj m.obj", "m.obj a.obj"} {
			chdirToFiles(t, map[string]string{
				"a.obj": squareOBJ, "a.obj.png": oldImage, "m.obj": model, "m.mtl": "newmtl used\nmap_Kd a.obj.png",
			})
			_, stderr := runRasterize(t, exitFailed, "", strings.Fields("-size 8x8 "+order)...)
			if !strings.Contains(stderr, `texture of "m.obj"`) || !strings.Contains(stderr, summary) {
				t.Errorf("%s: the messages are %q, expected a refusal and %q", order, stderr, summary)
			}
			assertContent(t, "a.obj.png", oldImage)
			if temporaries, _ := filepath.Glob(".rasterize*"); temporaries != nil {
				t.Errorf("%s: the temporary files %q remain, expected none", order, temporaries)
			}
		}
	}
}

// texturedGLTF is a triangle that references the texture t.png.
const texturedGLTF = `{"asset": {"version": "2.0"}, "images": [{"uri": "t.png"}], "textures": [{"source": 0}],
	"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
	"buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
	"bufferViews": [{"buffer": 0, "byteLength": 36}],
	"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
	"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
	"nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}`

func TestTextureOfRedirectedModelIsProtected(t *testing.T) {
	if !slices.Contains([]string{"linux", "darwin", "windows"}, runtime.GOOS) {
		t.Skip("the system does not report the path of an open file")
	}
	chdirToFiles(t, map[string]string{
		"d/m.gltf": texturedGLTF, "d/m.obj": texturedOBJ, "d/m.mtl": "newmtl used\nmap_Kd t.png",
		"d/t.png": oldImage, "t.png": oldImage,
	})
	for _, c := range []struct {
		input, output string
		status        int
	}{
		{"d/m.gltf", "d/t.png", exitFailed},
		{"d/m.gltf", "t.png", exitFailed},
		{"d/m.obj", "d/t.png", exitFailed},
		{"d/m.gltf", "d/other.png", exitOK},
	} {
		f, err := os.Open(c.input)
		requireNoError(t, err)
		var stderr strings.Builder
		status := runCommand(t.Context(), []string{"-size", "8x8", "-o", c.output, "-"}, f, io.Discard, &stderr)
		if status != c.status || strings.Contains(stderr.String(), "refused") != (c.status == exitFailed) {
			t.Errorf("%+v: status %d, messages %q, expected status %d, and a refusal only on failure", c, status, &stderr, c.status)
		}
		requireNoError(t, f.Close())
	}
	assertContent(t, "d/t.png", oldImage)
	assertContent(t, "t.png", oldImage)
}

func TestTextureOfTruncatedModelIsProtected(t *testing.T) {
	truncated := texturedGLTF[:len(texturedGLTF)/2]
	chdirToFiles(t, map[string]string{"m.gltf": truncated, "a.obj": squareOBJ, "t.png": oldImage})
	runRasterize(t, exitFailed, "", "-size", "8x8", "-o", "t.png", "m.gltf")
	assertContent(t, "t.png", oldImage)

	// In a batch, the output of a valid model may resolve to that texture.
	createSymlink(t, "t.png", "a.obj.png")
	for _, input := range []string{"m.gltf", "-"} {
		_, stderr := runRasterize(t, exitFailed, truncated, "-size", "8x8", "a.obj", input)
		if !strings.Contains(stderr, "refused") {
			t.Errorf("%s: the messages are %q, expected a refusal", input, stderr)
		}
		assertContent(t, "t.png", oldImage)
	}
}
