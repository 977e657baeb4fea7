package textures

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model/internal/asset"
	"github.com/raster/raster/model/internal/budget"
	"github.com/raster/raster/model/internal/warning"
)

// newTexture returns a texture whose image is a file with the given content.
func newTexture(data string, sampler asset.Sampler) *asset.Texture {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(data)), nil }
	return &asset.Texture{Image: &asset.Image{Name: "image.tga", Open: open}, Sampler: sampler}
}

// newTextureRequests returns count requests for distinct embedded images with the same content.
func newTextureRequests(data string, count int) (requests []Request) {
	for i := range count {
		texture := newTexture(data, asset.Sampler{})
		texture.Image.Name, texture.Image.Embedded = fmt.Sprint(i), true
		requests = append(requests, Request{Texture: texture})
	}
	return requests
}

// newQuad returns a mesh whose u and v range from low to high.
func newQuad(low, high float32) *raster.Mesh {
	m := &raster.Mesh{Indices: []uint32{0, 1, 2, 0, 2, 3}}
	for _, uv := range []mgl32.Vec2{{low, low}, {high, low}, {high, high}, {low, high}} {
		m.Vertices = append(m.Vertices, raster.Vertex{UV: uv})
	}
	return m
}

// newStripes returns an image whose columns cycle through colors.
func newStripes(width, height int, colors ...color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		img.SetNRGBA(i%width, i/width, colors[i%width%len(colors)])
	}
	return img
}

// loadTextures decodes requests, in which a nil Mesh selects a quad that shows the image once.
func loadTextures(t *testing.T, limit int64, maxSide int, requests ...Request) (bindings []*Binding, warnings []error) {
	t.Helper()
	b := budget.New(t.Context(), limit, nil)
	var list warning.List
	set := NewSet(b.NewAllocator(), b.NewAllocator(), &list, maxSide)
	err := b.Run(func() error {
		for _, r := range requests {
			if r.Mesh == nil {
				r.Mesh = newQuad(0, 1)
			}
			bindings = append(bindings, set.Request(r))
		}
		set.DecodeAll()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return bindings, list.All()
}

// loadTexture decodes one request, which must succeed.
func loadTexture(t *testing.T, maxSide int, r Request) *Binding {
	t.Helper()
	bindings, warnings := loadTextures(t, 0, maxSide, r)
	assertWarnings(t, warnings)
	return bindings[0]
}

// assertWarnings checks that there is one warning for each substring, which contains it.
func assertWarnings(t *testing.T, warnings []error, substrings ...string) {
	t.Helper()
	if len(warnings) != len(substrings) {
		t.Fatalf("expected warnings %q, actual %q", substrings, warnings)
	}
	for i, substring := range substrings {
		if !strings.Contains(warnings[i].Error(), substring) {
			t.Errorf("expected %q in the warning, actual %q", substring, warnings[i])
		}
	}
}

func assertEqual[T comparable](t *testing.T, description string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: expected %v, actual %v", description, expected, actual)
	}
}

func assertNear(t *testing.T, description string, actual, expected mgl32.Vec4, tolerance float64) {
	t.Helper()
	for i := range expected {
		if !(math.Abs(float64(actual[i]-expected[i])) <= tolerance) { // NaN fails too.
			t.Errorf("%s: expected %v, actual %v", description, expected, actual)
			return
		}
	}
}
