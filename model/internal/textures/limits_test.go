package textures

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/raster/raster"
	"github.com/raster/raster/internal/texture"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/imageio"
	"github.com/raster/raster/model/internal/imageio/imagetest"
	"github.com/raster/raster/model/internal/warning"
)

func TestHugeDeclaredSizesAreWarnings(t *testing.T) {
	const side = imageio.MaxSide // On 32-bit systems, package png itself rejects this many pixels.
	for name, c := range map[string]struct {
		data     string
		limit    int64
		expected string
	}{
		"JPEG":      {imagetest.NewGrayJPEG(side, 3, 4), 1 << 40, "truncated"},
		"PNG":       {imagetest.NewBlankPNG(side-1, 16, 6, 0, 100), 1 << 40, "truncated"},
		"TGA":       {"\x00\x00\x0a\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x40\x00\x40\x20\x00", 1 << 40, "truncated"},
		"GIF":       {"GIF89a\x00\x40\x00\x40\x00\x00\x00", 0, "budget"},
		"WebP":      {"RIFF\x12\x00\x00\x00WEBPVP8L\x06\x00\x00\x00\x2f\xff\xff\xff\x0f\x00", 0, "budget"},
		"1-bit PNG": {imagetest.NewBlankPNG(side-1, 1, 0, 0, side*(side/8+1)), 0, "budget"},
		"TIFF":      {"II*\x00\xff\xff\xff\x7f", 0, "EOF"},
		"scans":     {imagetest.NewGrayJPEG(8, 1, 1) + strings.Repeat("\xff\xda", 1000), 0, "scans"},
	} {
		byteCount := imagetest.MeasureAllocation(func() {
			_, warnings := loadTextures(t, c.limit, 0, Request{Texture: newTexture(c.data, asset.Sampler{})})
			assertWarnings(t, warnings, c.expected)
		})
		if byteCount > 1<<20 {
			t.Errorf("%s: allocated %d bytes, expected at most 1 MiB", name, byteCount)
		}
	}
}

func TestTexturesOverBudgetAreOmitted(t *testing.T) {
	const limit, count, bytesPerTexel = 8 << 20, 40, 40
	narrow := imagetest.EncodePNG(image.NewGray(image.Rect(0, 0, 1, imageio.MaxSide)))
	bindings, warnings := loadTextures(t, limit, 0, newTextureRequests(narrow, count)...)
	loadedCount := count - len(warnings)
	if loadedCount < 10 || bytesPerTexel*imageio.MaxSide*loadedCount > limit || !errors.Is(warnings[0], budget.ErrExceeded) {
		t.Errorf("%d textures were loaded, with warnings %q, expected at least 10 within the budget, and budget.ErrExceeded", loadedCount, warnings)
	}
	assertEqual(t, "first omitted texture", slices.IndexFunc(bindings, func(b *Binding) bool { return b.Texture() == nil }), loadedCount)
}

func TestJPEGLoadsInBudgetOfItsPlanes(t *testing.T) {
	size := image.Pt(1024, 512)
	retainedBytes, scratchBytes := texture.EstimateMemory(size, 0)
	limit := retainedBytes + scratchBytes + 3*int64(size.X*size.Y) // It cannot hold the pixels as RGBA.
	data := imagetest.EncodeJPEG(image.NewGray(image.Rectangle{Max: size}))
	bindings, warnings := loadTextures(t, limit, 0, Request{Texture: newTexture(data, asset.Sampler{})})
	assertWarnings(t, warnings)
	assertEqual(t, "size", bindings[0].Texture().Bounds().Size(), size)
}

func TestInvalidImagesEndDecoding(t *testing.T) {
	const attemptCount = maxFailedPixels / (4096 * 4096)
	_, warnings := loadTextures(t, 1<<30, 0, newTextureRequests("GIF89a\x00\x10\x00\x10\x00\x00\x00", attemptCount+1)...)
	assertWarnings(t, warnings, append(slices.Repeat([]string{"gif: "}, attemptCount), "too many")...)
}

func TestDecodedPixelsAreLimited(t *testing.T) {
	// Each file declares a screen of 4096×4096 pixels, but is quick to decode: its frame has one pixel.
	const file = "GIF89a\x00\x10\x00\x10\x80\x00\x00" + "\x00\x00\x00\xff\xff\xff" + ",\x00\x00\x00\x00\x01\x00\x01\x00\x00" + "\x02\x02\x44\x01\x00;"
	countLoaded := func(limit int64, requests []Request) int {
		for i := range requests {
			requests[i].Mesh = newQuad(0, 2)
		}
		_, warnings := loadTextures(t, limit, 16, requests...)
		if len(warnings) > 0 && !errors.Is(warnings[0], budget.ErrExceeded) {
			t.Errorf("expected a budget warning, actual %v", warnings[0])
		}
		return len(requests) - len(warnings)
	}
	assertEqual(t, "default budget", countLoaded(0, newTextureRequests(file, 40)), 15)
	assertEqual(t, "explicit budget", countLoaded(3<<29, newTextureRequests(file, 40)), 40)

	requests := newTextureRequests(file+strings.Repeat("\x00", 128<<10), 40)
	for _, r := range requests {
		r.Texture.Image.Embedded = false
	}
	assertEqual(t, "larger files", countLoaded(256<<20, requests), 40)

	requests = newTextureRequests(file, 8)
	for _, r := range slices.Clone(requests) {
		requests = append(requests, Request{Texture: r.Texture, Usage: Mask})
	}
	assertEqual(t, "two usages of each image", countLoaded(0, requests), 15)
}

func TestScratchMemoryIsReleased(t *testing.T) {
	b := budget.New(t.Context(), 0, nil)
	retained, scratch := b.NewAllocator(), b.NewAllocator()
	set := NewSet(retained, scratch, new(warning.List), 32)
	for _, data := range imagetest.NewFiles(128) {
		set.Request(Request{Texture: newTexture(data, asset.Sampler{}), Mesh: newQuad(0.2, 0.7)})
	}
	set.DecodeAll()
	scratch.ReleaseAll()
	if available := b.Limit() - retained.Bytes(); retained.Bytes() == 0 || b.Check(available) != nil || b.Check(available+1) == nil {
		t.Errorf("expected that only the %d bytes of textures are reserved", retained.Bytes())
	}
}

func FuzzTexture(f *testing.F) {
	for _, data := range imagetest.NewFiles(8) {
		f.Add(data, uint8(0))
		f.Add(data, uint8(len(data)))
	}
	f.Fuzz(func(t *testing.T, data string, options uint8) {
		const limit = 32 << 20
		sampler := asset.Sampler{Magnification: asset.Filter(options % 3), NoMipmaps: options&16 != 0}
		r := Request{
			Texture: newTexture(data, sampler), Mesh: newQuad(0, 0.75),
			Usage: Usage(options % 5), Encoding: raster.Encoding(options >> 6), AlphaCutoff: float32(options&32) / 64,
		}
		if byteCount := imagetest.MeasureAllocation(func() { loadTextures(t, limit, int(options&7), r) }); byteCount > 2*limit {
			t.Errorf("allocated %d bytes, expected at most %d", byteCount, 2*limit)
		}
	})
}
