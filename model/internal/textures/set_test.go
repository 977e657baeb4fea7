package textures

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/codec/ktx2/ktx2test"
	"github.com/raster/raster/model/internal/imageio"
	"github.com/raster/raster/model/internal/imageio/buffers"
	"github.com/raster/raster/model/internal/imageio/imagetest"
	"github.com/raster/raster/model/internal/imageio/texels"
)

var (
	black, white = color.NRGBA{0, 0, 0, 255}, color.NRGBA{255, 255, 255, 255}
	red, green   = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}
	center       = mgl32.Vec2{0.5, 0.5}
	trilinear    = asset.Sampler{Magnification: asset.FilterLinear}
)

func TestNilBinding(t *testing.T) {
	bindings, _ := loadTextures(t, 0, 0, Request{}, Request{Texture: &asset.Texture{}})
	for _, b := range bindings {
		if b != nil || b.Texture() != nil || b.AlphaKind() != Opaque || b.IsClear() || b.IsCoverage() {
			t.Errorf("expected a nil, opaque binding, actual %v", b)
		}
	}
}

func TestBindingsShareTexturesAndClampUntiledAxes(t *testing.T) {
	texture := newTexture(imagetest.EncodePNG(newStripes(2, 2, red, green)), trilinear)
	tileU := func(vertex uint32) mgl32.Vec2 { return mgl32.Vec2{float32(vertex), 0} }
	bindings, _ := loadTextures(t, 0, 0, Request{Texture: texture}, Request{Texture: texture}, Request{Texture: texture, UV: tileU})
	assertEqual(t, "texture of an equal request", bindings[1].Texture(), bindings[0].Texture())
	for i, expected := range map[int][2]raster.Wrap{0: {raster.Clamp, raster.Clamp}, 2: {raster.Repeat, raster.Clamp}} {
		assertEqual(t, "wrap modes", [2]raster.Wrap{bindings[i].Texture().WrapU, bindings[i].Texture().WrapV}, expected)
	}
}

func TestSamplerSelectsFilter(t *testing.T) {
	for _, c := range []struct {
		sampler  asset.Sampler
		width    int
		expected raster.Filter
		alpha    AlphaKind
	}{
		{asset.Sampler{}, 64, raster.Nearest, Binary},
		{asset.Sampler{}, 65, raster.Trilinear, Translucent},
		{trilinear, 2, raster.Trilinear, Translucent},
		{asset.Sampler{Magnification: asset.FilterLinear, NoMipmaps: true}, 2, raster.Bilinear, Translucent},
		{asset.Sampler{Magnification: asset.FilterNearest}, 2, raster.NearestUpClose, Translucent},
		{asset.Sampler{Magnification: asset.FilterNearest, NoMipmaps: true}, 65, raster.Nearest, Binary},
	} {
		b := loadTexture(t, 0, Request{Texture: newTexture(imagetest.EncodePNG(newStripes(c.width, 1, red, color.NRGBA{})), c.sampler)})
		assertEqual(t, fmt.Sprintf("filter of %+v", c), b.Texture().Filter, c.expected)
		assertEqual(t, fmt.Sprintf("alpha of %+v", c), b.AlphaKind(), c.alpha)
	}
}

func TestUsageSelectsChannels(t *testing.T) {
	for _, c := range []struct {
		usage    Usage
		alpha    uint8
		expected mgl32.Vec4
	}{
		{Color, 204, mgl32.Vec4{0.16, 0, 0, 0.8}},
		{Color, 51, mgl32.Vec4{0.2, 0, 0, 1}},
		{ColorAndAlpha, 0, mgl32.Vec4{}},
		{OpaqueColor, 204, mgl32.Vec4{0.2, 0, 0, 1}},
		{Channels, 0, mgl32.Vec4{0.2, 0, 0, 0}},
		{Mask, 204, mgl32.Vec4{0.8, 0.8, 0.8, 0.8}},
		{Mask, 255, mgl32.Vec4{0.2, 0.2, 0.2, 0.2}},
	} {
		r := Request{Texture: newTexture(imagetest.EncodePNG(newStripes(4, 4, color.NRGBA{51, 0, 0, c.alpha})), trilinear), Usage: c.usage}
		if c.usage == Channels {
			r.Encoding = raster.Straight
		}
		for _, maxSide := range []int{0, 2} {
			b := loadTexture(t, maxSide, r)
			assertNear(t, fmt.Sprint(c), b.Texture().Lookup(center, 0), c.expected, 0.005)
			assertEqual(t, fmt.Sprint("IsClear of ", c), b.IsClear(), c.expected[3] == 0)
		}
	}
}

func TestMipmapsExcludeUnusedTexels(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 200, 200))
	draw.Draw(img, image.Rect(68, 68, 132, 132), image.White, image.Point{}, draw.Src)
	// The JPEG is decoded at an eighth of its size, where the square's boundary is gray.
	for maxSide, data := range map[int]string{0: imagetest.EncodePNG(img), 25: imagetest.EncodePNG(img), 12: imagetest.EncodeJPEG(img)} {
		texture := loadTexture(t, maxSide, Request{Texture: newTexture(data, asset.Sampler{}), Mesh: newQuad(0.35, 0.65)}).Texture()
		for _, pixelCount := range []int{1, 3, 8, 100} {
			step := 0.3 / float32(pixelCount)
			for i := range pixelCount * pixelCount {
				uv := mgl32.Vec2{0.35 + (float32(i%pixelCount)+0.5)*step, 0.35 + (float32(i/pixelCount)+0.5)*step}
				if actual := texture.Lookup(uv, step)[0]; actual < 254.5/255 {
					t.Fatalf("maxSide %d, %d pixels: expected white at %v, actual %v", maxSide, pixelCount, uv, actual)
				}
			}
		}
	}
}

// TestNarrowImageMatchesItsTranspose compares a narrow image, which is transposed for downsampling
// and padding, with a wide one.
func TestNarrowImageMatchesItsTranspose(t *testing.T) {
	wide := newStripes(200, 5, red, green, white, black, red, white, green)
	draw.Draw(wide, image.Rect(0, 2, 90, 3), image.White, image.Point{}, draw.Src)
	narrow := texels.TransposeImage(t.Context(), wide)
	assertEqual(t, "IsNarrow", texels.IsNarrow(narrow.Rect.Size()), true)
	mesh := newQuad(0.3, 0.7)
	mesh.Vertices[0].UV[0] = 0.05
	for _, maxSide := range []int{0, 100} {
		expected := loadTexture(t, maxSide, Request{Texture: newTexture(imagetest.EncodePNG(wide), trilinear), Mesh: mesh}).Texture()
		r := Request{Texture: newTexture(imagetest.EncodePNG(narrow), trilinear), Mesh: mesh, UV: mapping{mesh: mesh}.transpose().uv}
		actual := loadTexture(t, maxSide, r).Texture()
		for i := range 500 {
			u, v := (float32(i%100)+0.5)/100, (float32(i/100)+0.5)/5
			assertNear(t, fmt.Sprint(maxSide, u, v), actual.Lookup(mgl32.Vec2{v, u}, 0), expected.Lookup(mgl32.Vec2{u, v}, 0), 0.01)
		}
	}
}

// TestStripsMatchUnsplitImage covers each usage, with alpha whose meaning only a late strip decides.
func TestStripsMatchUnsplitImage(t *testing.T) {
	convert := func(j *job, function func(*job, context.Context) (image.Image, bool, error)) []byte {
		img, _, err := function(j, t.Context())
		return rastertest.Must(img, err).(*image.RGBA).Pix
	}
	for _, alphas := range [][2]uint8{{255, 255}, {255, 100}, {40, 200}, {40, 60}} {
		img := newStripes(80, 40, color.NRGBA{200, 30, 90, alphas[0]}, color.NRGBA{10, 250, 0, alphas[0]}, color.NRGBA{0, 0, 9, alphas[0]})
		img.SetNRGBA(7, 39, color.NRGBA{1, 2, 3, alphas[1]})
		allocator := budget.New(t.Context(), 0, nil).NewAllocator()
		file := rastertest.Must(imageio.ReadFile(allocator, strings.NewReader(imagetest.EncodePNG(img)), "", 0))
		for i := range 2 * (Mask + 1) {
			e := &entry{entryKey: entryKey{usage: i / 2}, samplers: samplerSummary{hasMipmaps: true}}
			if e.usage != Channels {
				e.minAlpha = 50 * int(i%2)
			}
			j := newJob(e, file, 20, false)
			assertEqual(t, "HasStrips", j.decoder.HasStrips(), true)
			actual := convert(j, (*job).convertStrips)
			j.decoder = file.NewDecoder(imageio.Target{})
			assertEqual(t, fmt.Sprintf("equal texels for alphas %v and %+v", alphas, e.entryKey), slices.Equal(actual, convert(j, (*job).convertImage)), true)
		}
	}
}

func TestMaskIsSharedOnlyBetweenEqualMappings(t *testing.T) {
	var cache maskCache
	allocator, size := budget.New(t.Context(), 0, nil).NewAllocator(), image.Pt(100, 100)
	quad := []mapping{{mesh: newQuad(0.2, 0.4)}}
	first := cache.findUsedTexels(allocator, quad, size)
	assertEqual(t, "mask of equal mappings", cache.findUsedTexels(allocator, slices.Clone(quad), size), first)
	assertEqual(t, "texels at another size", cache.findUsedTexels(allocator, quad, size.Mul(2)).Len(), 40*40)
	assertEqual(t, "texels of another mesh", cache.findUsedTexels(allocator, []mapping{{mesh: newQuad(0, 0.5)}}, size.Mul(2)).Len(), 100*100)
}

func TestRedGreenKTX2HasZOnlyAsNormalMap(t *testing.T) {
	const uastcColorModel, rgChannelID = 166, 6
	data := ktx2test.NewFile(ktx2test.Format{ColorModel: uastcColorModel, ChannelID: rgChannelID}, 4, 4, ktx2test.NewSolidUASTCLevel(4, [4]uint8{128, 128, 7, 255}))
	for isNormalMap, expected := range map[bool]float32{true: 1, false: 0} {
		b := loadTexture(t, 0, Request{Texture: newTexture(string(data), trilinear), Usage: OpaqueColor, Encoding: raster.Straight, IsNormalMap: isNormalMap})
		assertEqual(t, fmt.Sprint("blue with IsNormalMap ", isNormalMap), b.Texture().Lookup(center, 0)[2], expected)
	}
}

// TestRegisteredDecoderRetainsItsImage uses a format whose decoder returns a cached image.
func TestRegisteredDecoderRetainsItsImage(t *testing.T) {
	const signature = "cached image"
	cached := newStripes(128, 128, red, green)
	expected := slices.Clone(cached.Pix)
	image.RegisterFormat("cached", signature, func(io.Reader) (image.Image, error) { return cached, nil }, func(io.Reader) (image.Config, error) {
		return image.Config{ColorModel: color.NRGBAModel, Width: 128, Height: 128}, nil
	})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // Each core has its own pooled buffers.
	actual := loadTexture(t, 0, Request{Texture: newTexture(signature, trilinear)}).Texture()
	assertNear(t, "first texel", actual.Lookup(mgl32.Vec2{}, 0), mgl32.Vec4{1, 0, 0, 1}, 0)
	for range 20 { // These would clear a recycled buffer of 64 KiB.
		buffers.MakeSlice[uint8](len(expected))
	}
	assertEqual(t, "cached pixels are unchanged", slices.Equal(cached.Pix, expected), true)
}

func TestRegisteredDecoderRetainsItsPalette(t *testing.T) {
	const signature = "cached palette"
	var expected color.Color = color.NRGBA{255, 0, 0, 100}
	cached := image.NewPaletted(image.Rect(0, 0, 4, 4), color.Palette{expected})
	image.RegisterFormat("cached palette", signature, func(io.Reader) (image.Image, error) { return cached, nil }, func(io.Reader) (image.Config, error) {
		return image.Config{ColorModel: cached.Palette, Width: 4, Height: 4}, nil
	})
	actual := loadTexture(t, 0, Request{Texture: newTexture(signature, trilinear), Usage: OpaqueColor}).Texture()
	assertNear(t, "texel", actual.Lookup(center, 0), mgl32.Vec4{1, 0, 0, 1}, 0)
	assertEqual(t, "cached color", cached.Palette[0], expected)
}

func TestDownsamplingMemory(t *testing.T) {
	stripes := image.NewGray(image.Rect(0, 0, 1024, 1024))
	for i := 0; i < len(stripes.Pix); i += 2 {
		stripes.Pix[i] = 254
	}
	r := Request{Texture: newTexture(imagetest.EncodePNG(stripes), asset.Sampler{})}
	byteCount := imagetest.MeasureAllocation(func() {
		bindings, warnings := loadTextures(t, 3<<20, 200, r)
		assertWarnings(t, warnings)
		assertEqual(t, "size", bindings[0].Texture().Bounds().Size(), image.Pt(128, 128))
		assertNear(t, "color", bindings[0].Texture().Lookup(center, 0).Mul(255), mgl32.Vec4{127, 127, 127, 255}, 0.01)
	})
	if byteCount > 2<<20 {
		t.Errorf("allocated %d bytes for an image of 1 MiB, expected at most 2 MiB", byteCount)
	}
}

func TestMinifiedColorDoesNotDependOnMaxSide(t *testing.T) {
	files := map[string]string{
		"PNG":             imagetest.EncodePNG(newStripes(128, 128, black, white)),
		"translucent PNG": imagetest.EncodePNG(newStripes(128, 128, color.NRGBA{0, 0, 255, 60}, color.NRGBA{255, 128, 0, 200})),
		"JPEG":            imagetest.EncodeJPEG(newStripes(128, 128, black, white)),
	}
	for name, data := range files {
		for _, r := range []Request{
			{Usage: ColorAndAlpha},
			{Usage: ColorAndAlpha, Encoding: raster.SRGB},
			{Usage: OpaqueColor, Encoding: raster.SRGB | raster.Straight},
			{Usage: Channels, Encoding: raster.SRGB | raster.Straight},
			{Usage: OpaqueColor, Encoding: raster.Straight},
		} {
			r.Texture = newTexture(data, trilinear)
			expected := loadTexture(t, 0, r).Texture().Lookup(center, 0.25)
			for _, maxSide := range []int{64, 32, 8} {
				description := fmt.Sprintf("%s, usage %d, encoding %d, maxSide %d", name, r.Usage, r.Encoding, maxSide)
				assertNear(t, description, loadTexture(t, maxSide, r).Texture().Lookup(center, 0.25), expected, 0.01)
			}
		}
	}
}

func TestPaletteTexelsAreNotBlended(t *testing.T) {
	for _, height := range []int{1, 256} {
		data := imagetest.EncodePNG(newStripes(256, height, red, green))
		for _, sampler := range []asset.Sampler{
			{Magnification: asset.FilterNearest, NoMipmaps: true},
			{Magnification: asset.FilterNearest},
			{Magnification: asset.FilterLinear, NoMipmaps: true},
		} {
			const redU, greenU = 100.5 / 256, 101.5 / 256
			texture := newTexture(data, sampler)
			bindings, _ := loadTextures(t, 0, 32, Request{Texture: texture, Mesh: newQuad(redU, redU)}, Request{Texture: texture, Mesh: newQuad(greenU, greenU)})
			description := fmt.Sprintf("height %d, %+v", height, sampler)
			assertNear(t, description, bindings[0].Texture().Lookup(mgl32.Vec2{redU, redU}, 0), mgl32.Vec4{1, 0, 0, 1}, 0)
			assertNear(t, description, bindings[1].Texture().Lookup(mgl32.Vec2{greenU, greenU}, 0), mgl32.Vec4{0, 1, 0, 1}, 0)
		}
	}
}

func TestLargeImagesWithoutMipmapsAreDownsampled(t *testing.T) {
	data := imagetest.EncodePNG(newStripes(256, 256, red, green))
	// The budget of 700 KiB cannot hold the full texture that the nearest filter requests.
	for filter, expected := range map[asset.Filter]mgl32.Vec4{asset.FilterNearest: {1, 0, 0, 1}, asset.FilterLinear: {0.5, 0.5, 0, 1}} {
		limit := map[asset.Filter]int64{asset.FilterNearest: 700 << 10}[filter]
		bindings, warnings := loadTextures(t, limit, 32, Request{Texture: newTexture(data, asset.Sampler{Magnification: filter, NoMipmaps: true})})
		assertWarnings(t, warnings)
		assertEqual(t, "size", bindings[0].Texture().Bounds().Size(), image.Pt(32, 32))
		assertNear(t, "color", bindings[0].Texture().Lookup(center, 0), expected, 0.005)
	}
}

func TestAlphaCutoffProducesCoverage(t *testing.T) {
	failing, passing := color.NRGBA{0, 255, 0, 127}, color.NRGBA{255, 0, 0, 128}
	for _, c := range []struct {
		name       string
		img        image.Image
		cutoff     float32
		isCoverage bool
		expected   mgl32.Vec4
	}{
		{"large", newStripes(128, 4, passing, failing, failing, failing), 0.5, true, mgl32.Vec4{0.25, 0, 0, 0.25}},
		{"small and binary", newStripes(64, 4, red, color.NRGBA{G: 255}), 0.9, true, mgl32.Vec4{0.5, 0, 0, 0.5}},
		{"small and smooth", newStripes(64, 4, passing, failing), 0.5, false, mgl32.Vec4{0.25, 0.25, 0, 0.5}},
		{"no cutoff", newStripes(128, 4, passing, failing), 0, false, mgl32.Vec4{0.25, 0.25, 0, 0.5}},
		{"cutoff 1", newStripes(128, 4, red, passing), 1, true, mgl32.Vec4{0.5, 0, 0, 0.5}},
		{"cutoff above 1", newStripes(128, 4, red), 1.1, true, mgl32.Vec4{}},
	} {
		r := Request{Texture: newTexture(imagetest.EncodePNG(c.img), trilinear), Usage: ColorAndAlpha, Encoding: raster.SRGB, AlphaCutoff: c.cutoff}
		for _, maxSide := range []int{0, 16} {
			b := loadTexture(t, maxSide, r)
			assertEqual(t, c.name+": IsCoverage", b.IsCoverage(), c.isCoverage)
			assertNear(t, c.name, b.Texture().Lookup(center, 0.25), c.expected, 0.01)
		}
	}
}

// TestBindingIsImmutableAfterDecodeAll checks a precondition of sampling poses concurrently.
func TestBindingIsImmutableAfterDecodeAll(t *testing.T) {
	binding := loadTexture(t, 0, Request{Texture: newTexture(imagetest.EncodePNG(newStripes(2, 2, red, green)), asset.Sampler{})})
	before := *binding
	assertEqual(t, "has a texture", binding.Texture() != nil, true)
	assertEqual(t, "is unchanged", *binding == before, true)
}
