package preview_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/raster/raster/model"
	"github.com/raster/raster/pbr"
	"github.com/raster/raster/preview"
)

// newVariantFiles returns a triangle with a color map, an occlusion map, and a variant whose
// color map is corrupt.
func newVariantFiles(t *testing.T) fstest.MapFS {
	texels := image.NewGray(image.Rect(0, 0, 2, 2))
	texels.SetGray(0, 0, color.Gray{200})
	var file bytes.Buffer
	requireNoError(t, png.Encode(&file, texels))
	return fstest.MapFS{"a.png": {Data: file.Bytes()}, "corrupt.png": {Data: []byte("x")}, "m.gltf": {Data: []byte(`{"asset":{"version":"2.0"},
		"buffers":[{"byteLength":36,"uri":"data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
		"bufferViews":[{"buffer":0,"byteLength":36,"byteStride":12}],
		"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},{"bufferView":0,"componentType":5126,"count":3,"type":"VEC2"}],
		"images":[{"uri":"a.png"},{"uri":"corrupt.png"}],"textures":[{"source":0},{"source":1}],
		"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}},"occlusionTexture":{"index":0}},
			{"pbrMetallicRoughness":{"baseColorTexture":{"index":1}}}],
		"extensions":{"KHR_materials_variants":{"variants":[{"name":"other"}]}},
		"meshes":[{"primitives":[{"attributes":{"POSITION":0,"TEXCOORD_0":1},"material":0,
			"extensions":{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}}]}],
		"nodes":[{"mesh":0}],"scenes":[{"nodes":[0]}]}`)}}
}

func TestLoaderOmitsOnlyUnusedMaps(t *testing.T) {
	files := newVariantFiles(t)
	complete, err := model.LoadFS(files, "m.gltf")
	requireNoError(t, err)
	for _, test := range []struct {
		options  preview.Options
		expected string
	}{
		{preview.Options{Variant: "other"}, "color true, occlusion true, variants [other], 1 warnings"},
		{preview.Options{}, "color true, occlusion true, variants [], 0 warnings"},
		{preview.Options{Mode: preview.Unlit}, "color true, occlusion false, variants [], 0 warnings"},
		{preview.Options{Mode: preview.LineDrawing}, "color true, occlusion false, variants [], 0 warnings"},
		{preview.Options{Mode: preview.Wireframe}, "color false, occlusion false, variants [], 0 warnings"},
	} {
		o := test.options
		o.Size = image.Pt(32, 32)
		m, err := o.Loader().LoadFS(t.Context(), files, "m.gltf")
		requireNoError(t, err)
		material, _ := pbr.MaterialOf(m.Objects[0].Shader)
		actual := fmt.Sprintf("color %t, occlusion %t, variants %v, %d warnings",
			material.ColorMap.Texture != nil, material.OcclusionMap.Texture != nil, m.Variants, len(m.Warnings))
		if actual != test.expected {
			t.Errorf("mode %v, variant %q: actual %s, expected %s", o.Mode, o.Variant, actual, test.expected)
		}
		if actual, expected := renderImage(t, m, o).Pix, renderImage(t, complete, o).Pix; !slices.Equal(actual, expected) {
			t.Errorf("mode %v, variant %q: the pixels are %v, expected those with all maps, %v", o.Mode, o.Variant, actual, expected)
		}
	}
}
