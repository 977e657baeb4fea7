package model_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"os"
	"slices"
	"testing"

	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/codec/ktx2"
	"github.com/raster/raster/model/internal/codec/ktx2/ktx2test"
	"github.com/raster/raster/model/internal/format/gltf/gltftest"
	"github.com/raster/raster/model/internal/modeltest"
)

const (
	unlitKTX2Material = `"alphaMode":"BLEND","extensions":{"KHR_materials_unlit":{}},"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}`
	ktx2Required      = `,"extensionsRequired":["KHR_texture_basisu"]`
)

// newKTX2Model returns a square whose texture is a.ktx2, with the fallback a.png.
func newKTX2Model(material, members string) string {
	return gltftest.NewSquare().EncodeText(gltftest.FormatFanMesh(`,"TEXCOORD_0":1`, `,"material":0`) + `,"materials":[{` + material + `}],
		"extensionsUsed":["KHR_texture_basisu"],"images":[{"uri":"a.png"},{"uri":"a.ktx2"}],
		"textures":[{"source":0,"extensions":{"KHR_texture_basisu":{"source":1}}}]` + members)
}

// newSolidKTX2 returns a UASTC file that has one color in each mip level.
func newSolidKTX2(format ktx2test.Format, size int, levelColors ...color.RGBA) string {
	var levels [][]byte
	for i, c := range levelColors {
		levels = append(levels, ktx2test.NewSolidUASTCLevel(size>>i, [4]uint8{c.R, c.G, c.B, c.A}))
	}
	const uastcColorModel = 166
	format.ColorModel = uastcColorModel
	return string(ktx2test.NewFile(format, size, size, levels...))
}

func drawKTX2Model(t *testing.T, material, members, imageName, imageData string) *image.RGBA {
	t.Helper()
	m := modeltest.Files{"m": newKTX2Model(material, members), imageName: imageData}.Load(t, "m")
	modeltest.AssertWarnings(t, m)
	return modeltest.DrawUnitSquare(t, m, 32, modeltest.Front)
}

func TestKTX2DrawsAsEquivalentPNG(t *testing.T) {
	text, err := os.ReadFile("internal/codec/ktx2/testdata/files.json")
	modeltest.RequireNoError(t, err)
	var files []struct {
		Name string
		Data []byte
	}
	modeltest.RequireNoError(t, json.Unmarshal(text, &files))
	for _, file := range files[:8] {
		parsed, err := ktx2.ParseFile(file.Data)
		modeltest.RequireNoError(t, err)
		level := parsed.Levels[0]
		img := image.NewNRGBA(image.Rect(0, 0, level.Width, level.Height))
		img.Pix, err = level.Decode(t.Context())
		modeltest.RequireNoError(t, err)
		actual := drawKTX2Model(t, unlitKTX2Material, ktx2Required, "a.ktx2", string(file.Data))
		expected := drawKTX2Model(t, unlitKTX2Material, "", "a.png", modeltest.EncodePNG(t, img))
		modeltest.AssertEqual(t, file.Name+" draws as its PNG", slices.Equal(actual.Pix, expected.Pix), true)
	}
}

func TestKTX2EmbeddedImage(t *testing.T) {
	f := gltftest.NewSquare()
	f.AddAccessor("SCALAR", "", []byte(newSolidKTX2(ktx2test.Format{}, 4, modeltest.Red))...)
	text := gltftest.FormatFanMesh(`,"TEXCOORD_0":1`, `,"material":0`) + `,"materials":[{` + unlitKTX2Material + `}],
		"images":[{"bufferView":2,"mimeType":"image/ktx2"}],"textures":[{"extensions":{"KHR_texture_basisu":{"source":0}}}]` + ktx2Required
	modeltest.AssertUniformColor(t, "color", modeltest.Decode(t, f.EncodeGLB(text)), modeltest.Front, modeltest.Red)

	f.Buffer[len(f.Buffer)-16] = 0x45 // the reserved mode
	modeltest.AssertWarnings(t, modeltest.Decode(t, f.EncodeGLB(text)), `"image 0": KTX2 mip level 0: corrupt UASTC block`)
}

func TestKTX2SelectsMipLevelForMaxTextureSide(t *testing.T) {
	files := modeltest.Files{"m": newKTX2Model(unlitKTX2Material, ktx2Required), "a.ktx2": newSolidKTX2(ktx2test.Format{}, 256, modeltest.Red, modeltest.Green, modeltest.Blue)}
	for maxSide, expected := range map[int]color.RGBA{0: modeltest.Red, 256: modeltest.Red, 255: modeltest.Green, 128: modeltest.Green, 64: modeltest.Blue, 8: modeltest.Blue} {
		m, err := model.Loader{MaxTextureSide: maxSide}.LoadFS(t.Context(), files.FS(), "m")
		modeltest.RequireNoError(t, err)
		modeltest.AssertWarnings(t, m)
		modeltest.AssertUniformColor(t, fmt.Sprint("MaxTextureSide ", maxSide), m, modeltest.Front, expected)
	}
}

func TestKTX2BudgetCoversOnlyDecodedLevel(t *testing.T) {
	files := modeltest.Files{"m": newKTX2Model(unlitKTX2Material, ktx2Required), "a.ktx2": newSolidKTX2(ktx2test.Format{}, 1024, modeltest.Red, modeltest.Red, modeltest.Blue)}
	for maxSide, isOverBudget := range map[int]bool{0: true, 256: false} {
		m, err := model.Loader{Budget: 5 << 20, MaxTextureSide: maxSide}.LoadFS(t.Context(), files.FS(), "m")
		modeltest.RequireNoError(t, err)
		modeltest.AssertEqual(t, fmt.Sprint("ErrBudget for MaxTextureSide ", maxSide), errors.Is(errors.Join(m.Warnings...), model.ErrBudget), isOverBudget)
		modeltest.AssertEqual(t, fmt.Sprint("texture for MaxTextureSide ", maxSide), modeltest.DrawUnitSquare(t, m, 4, modeltest.Front).RGBAAt(2, 2) == modeltest.Blue, !isOverBudget)
	}
}

func TestKTX2Fallback(t *testing.T) {
	valid, png := newSolidKTX2(ktx2test.Format{}, 4, modeltest.Red), modeltest.EncodePNG(t, modeltest.NewRowImage(modeltest.Green))
	truncated, corrupt := valid[:len(valid)-1], valid[:len(valid)-16]+"\x45"+valid[len(valid)-15:]
	white := color.RGBA{255, 255, 255, 255}
	for name, c := range map[string]struct {
		files    modeltest.Files
		members  string
		expected color.RGBA
		warnings []string
	}{
		"valid":              {modeltest.Files{"a.ktx2": valid, "a.png": png}, "", modeltest.Red, nil},
		"missing fallback":   {modeltest.Files{"a.ktx2": valid}, "", modeltest.Red, nil},
		"missing":            {modeltest.Files{"a.png": png}, "", modeltest.Green, nil},
		"truncated":          {modeltest.Files{"a.ktx2": truncated, "a.png": png}, "", modeltest.Green, nil},
		"corrupt":            {modeltest.Files{"a.ktx2": corrupt, "a.png": png}, "", modeltest.Green, nil},
		"HDR":                {modeltest.Files{"a.ktx2": newSolidKTX2(ktx2test.Format{VkFormat: 1000066000}, 4, modeltest.Red), "a.png": png}, "", modeltest.Green, nil},
		"required truncated": {modeltest.Files{"a.ktx2": truncated, "a.png": png}, ktx2Required, white, []string{`"a.ktx2": truncated or corrupt KTX2 mip level 0`}},
		"both missing":       {modeltest.Files{}, "", white, []string{`"a.png"`, `"a.ktx2"`}},
		"both corrupt":       {modeltest.Files{"a.ktx2": corrupt, "a.png": png[:20]}, "", white, []string{`"a.png"`, `"a.ktx2": KTX2 mip level 0`}},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["m"] = newKTX2Model(unlitKTX2Material, c.members)
			m := c.files.Load(t, "m")
			modeltest.AssertWarnings(t, m, c.warnings...)
			modeltest.AssertUniformColor(t, "color", m, modeltest.Front, c.expected)
		})
	}
}

func TestKTX2PremultipliedAlpha(t *testing.T) {
	const rgbaChannelID, premultipliedFlag = 3, 1
	// Red exceeds alpha, as it can after lossy compression.
	data := newSolidKTX2(ktx2test.Format{ChannelID: rgbaChannelID, Flags: premultipliedFlag}, 4, color.RGBA{60, 51, 0, 51})
	modeltest.AssertEqual(t, "color", drawKTX2Model(t, unlitKTX2Material, ktx2Required, "a.ktx2", data).RGBAAt(8, 8), color.RGBA{51, 51, 0, 51})
}

func TestKTX2TwoChannelNormalMap(t *testing.T) {
	const material, rrrgChannelID, rgChannelID = `"normalTexture":{"index":0},"pbrMetallicRoughness":{"metallicFactor":0}`, 5, 6
	// The normal is about (0.48, -0.6, 0.64).
	expected := drawKTX2Model(t, material, "", "a.png", modeltest.EncodePNG(t, modeltest.NewUniformImage(color.NRGBA{189, 51, 209, 255}))).RGBAAt(8, 8)
	for channelID, stored := range map[uint8]color.RGBA{rrrgChannelID: {189, 189, 189, 51}, rgChannelID: {189, 51, 0, 255}} {
		actual := drawKTX2Model(t, material, ktx2Required, "a.ktx2", newSolidKTX2(ktx2test.Format{ChannelID: channelID}, 4, stored)).RGBAAt(8, 8)
		modeltest.AssertEqual(t, fmt.Sprint("color for channel ID ", channelID), actual, expected)
	}
}
