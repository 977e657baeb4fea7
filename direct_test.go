package raster

import (
	"image"
	"image/color"
	"slices"
	"testing"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/parallel"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/shading"
	"github.com/raster/raster/internal/tile"
)

// All code paths give the same bytes, so these tests observe which one runs.

// A tileRecorder observes the tile pipeline.
type tileRecorder struct {
	shaderRunner
	hasRun            bool
	scanlineThreshold int // of the last scene that ran a shader
}

func (r *tileRecorder) RunShader(entry *program.Entry[Shader], b *shading.Batch, cancellation *parallel.Cancellation) *layout.ColorRows {
	// cancellation is a field of the scene that the tiles draw.
	scene := (*tile.Scene)(unsafe.Add(unsafe.Pointer(cancellation), -int(unsafe.Offsetof(tile.Scene{}.Cancellation))))
	r.scanlineThreshold = scene.ScanlineThreshold
	return r.shaderRunner.RunShader(entry, b, cancellation)
}

// recordTiles calls draw with an empty job pool. draw must need only one worker.
func recordTiles(t *testing.T, draw func() error) *tileRecorder {
	t.Helper()
	recorder, original := new(tileRecorder), jobPool
	defer func() { jobPool = original }()
	jobPool = pipeline.NewPool(new(shaderDispatcher), func() pipeline.ShaderRunner[Shader] {
		recorder.hasRun = true
		return recorder
	})
	if err := draw(); err != nil {
		t.Fatal(err)
	}
	return recorder
}

// newTestTriangle returns a right triangle with legs of size pixels, and one color or two.
func newTestTriangle(size float32, hasGradient bool) Triangle {
	t := NewTriangle(mgl32.Vec2{}, mgl32.Vec2{0, size}, mgl32.Vec2{size, 0}, color.White)
	if hasGradient {
		t[0].Color.R = 0
	}
	return t
}

func TestSmallFillsUseDirectPath(t *testing.T) {
	small, large, gradient := newTestTriangle(8, false), newTestTriangle(60, false), newTestTriangle(60, true)
	rgba := image.NewRGBA(image.Rect(0, 0, 64, 64))
	multisampled, err := NewFramebuffer(rgba, 4)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		fill     func() error
		isDirect bool
	}{
		"constant color":         {func() error { return Fill(rgba, large) }, true},
		"gradient":               {func() error { return Fill(rgba, gradient) }, true},
		"Framebuffer":            {func() error { return Fill(multisampled, large) }, true},
		"8 triangles":            {func() error { return Fill(rgba, slices.Repeat([]Triangle{small}, 8)...) }, true},
		"9 triangles":            {func() error { return Fill(rgba, slices.Repeat([]Triangle{small}, 9)...) }, false},
		"Scanline":               {func() error { return Scanline.Fill(rgba, large) }, true},
		"BoundingBox, small":     {func() error { return BoundingBox.Fill(rgba, small) }, true},
		"BoundingBox, large":     {func() error { return BoundingBox.Fill(rgba, large) }, false},
		"unsupported pixel type": {func() error { return Fill(image.NewGray(rgba.Rect), small) }, false},
	} {
		if actual := !recordTiles(t, c.fill).hasRun; actual != c.isDirect {
			t.Errorf("%s: isDirect = %v, expected %v", name, actual, c.isDirect)
		}
	}
}

// Only the bounding-box method depends on the left edge of the box. With a box that starts
// inside the triangle, the span therefore identifies the method.
func TestDirectPathUsesSelectedRasterizer(t *testing.T) {
	const size = 8 * layout.Subpixels
	triangle, box := newSortedTriangle(&[3]layout.Fixed{0, 0, size}, &[3]layout.Fixed{0, size, 0}, [2]int32{}), image.Rect(3, 0, 8, 8)
	for name, c := range map[string]struct {
		Rasterizer
		expectedLeft int
	}{"Scanline": {Scanline, 0}, "Auto": {Auto, 0}, "BoundingBox": {BoundingBox, 3}} {
		var spans [1]layout.Span
		c.Rasterizer.(rasterizer).findSpans(spans[:], &triangle, 0, &box)
		if expected := layout.MakeSpan(c.expectedLeft, 7); spans[0] != expected {
			t.Errorf("%s: span = [%d, %d), expected [%d, 7)", name, spans[0].Left(), spans[0].Right(), c.expectedLeft)
		}
	}
}

func TestTilesUseSelectedRasterizer(t *testing.T) {
	triangle, dst := newTestTriangle(8, true), image.NewGray(image.Rect(0, 0, 8, 8))
	scene := &Scene{Objects: []Object{{Mesh: &Mesh{Vertices: triangle[:]}}}}
	for name, c := range map[string]struct {
		Rasterizer
		scansSmallest, scansLargest bool
	}{"Scanline": {Scanline, true, true}, "Auto": {Auto, false, true}, "BoundingBox": {BoundingBox, false, false}} {
		for method, draw := range map[string]func() error{
			"Fill": func() error { return c.Fill(dst, triangle) },
			"Draw": func() error {
				_, err := c.Draw(t.Context(), dst, scene)
				return err
			},
		} {
			// The threshold is a number of blocks in a triangle's bounding box.
			threshold := recordTiles(t, draw).scanlineThreshold
			if (threshold <= 1) != c.scansSmallest || (threshold <= layout.TileBlocks) != c.scansLargest {
				t.Errorf("%s.%s: the scanline threshold is %d, expected <= 1: %v, and <= TileBlocks: %v", name, method, threshold, c.scansSmallest, c.scansLargest)
			}
		}
	}
}
