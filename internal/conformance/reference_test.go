package conformance

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
)

import . "github.com/raster/raster/internal/rastertest"

func TestReferenceImages(t *testing.T) {
	files := Must(filepath.Glob("testdata/reference/*.json"))
	if len(files) == 0 {
		t.Fatal("testdata/reference has 0 scenes, expected at least 1")
	}
	for _, file := range files {
		var ref struct {
			Width, Height, Samples, Allowed, Tolerance int
			Vertices                                   [][7]float32
			Indices                                    []uint32
			View, Projection                           mgl32.Mat4
			CullBack                                   bool
		}
		if err := json.Unmarshal(Must(os.ReadFile(file)), &ref); err != nil {
			t.Fatal(err)
		}
		o := raster.Object{Mesh: &raster.Mesh{Indices: ref.Indices}}
		for _, v := range ref.Vertices {
			o.Mesh.Vertices = append(o.Mesh.Vertices, NewVertex(v[0], v[1], v[2], color.RGBA{uint8(v[3]), uint8(v[4]), uint8(v[5]), uint8(v[6])}))
		}
		if ref.CullBack {
			o.Cull = raster.CullBack
		}
		name := strings.TrimSuffix(file, ".json")
		expected := NewImage(ref.Width, ref.Height, Black)
		draw.Draw(expected, expected.Rect, Must(png.Decode(bytes.NewReader(Must(os.ReadFile(name+".png"))))), image.Point{}, draw.Src)

		t.Run(filepath.Base(name), func(t *testing.T) {
			ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
				actual := NewImage(ref.Width, ref.Height, color.RGBA{16, 16, 24, 255})
				MustDrawWith(t, r, actual, &raster.Scene{View: ref.View, Projection: ref.Projection, Samples: ref.Samples, Objects: []raster.Object{o}})
				if n, p := CountDifferences(actual, expected, ref.Tolerance); n > ref.Allowed {
					t.Errorf("%d pixels differ, %d allowed; at %v actual %v, expected %v", n, ref.Allowed, p, actual.At(p.X, p.Y), expected.At(p.X, p.Y))
				}
			})
		})
	}
}
