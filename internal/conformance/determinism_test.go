package conformance

import (
	"crypto/sha256"
	"fmt"
	"image"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/bin"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/pipeline"
)

import . "github.com/raster/raster/internal/rastertest"

// These are the same on every instruction set and architecture. They change when the
// arithmetic does, and so do users' golden images: record that in CHANGELOG.md.
var digests = map[string]string{
	"RGBA/1":   "b070bb7f6db164bf34034cea",
	"NRGBA/4":  "d13093e244f894806c80a32c",
	"RGBA64/2": "b4a4a5e9bfa0b978f85ab0b9",
	"RGBA/16":  "cec7f324ce7e4391a8743ccd",
}

func TestDigests(t *testing.T) {
	for name, expected := range digests {
		kindName, count, _ := strings.Cut(name, "/")
		i := slices.IndexFunc(ImageKinds, func(k ImageKind) bool { return k.Name == kindName })
		if i < 0 {
			t.Fatalf("%q: unknown image kind, expected a name from ImageKinds", name)
		}
		s := NewFeatureScene(Must(strconv.Atoi(count)))
		s.Supersample = s.Samples == 2
		ForEachBackend(t, func(t *testing.T, r raster.Rasterizer) {
			m := ImageKinds[i].New(s.Viewport)
			MustDrawWith(t, r, m, s)
			if actual := fmt.Sprintf("%.12x", sha256.Sum256(PixelBytes(m))); actual != expected {
				t.Errorf("%q: %q, expected %q", name, actual, expected)
			}
		})
	}
}

func TestWorkersAndSubimagesDoNotAffectResults(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16)) // which caps the workers
	for _, samples := range []int{4, 1}[:IterationCount(2)] {
		s := NewFeatureScene(samples)
		s.Viewport, s.Workers = image.Rect(-20, 5, 381, 274), 1
		expected := image.NewRGBA(s.Viewport)
		MustDraw(t, expected, s)
		for _, s.Workers = range []int{2, 3, 16} {
			actual := image.NewRGBA(s.Viewport)
			MustDraw(t, actual, s)
			AssertEqualImages(t, fmt.Sprint(s.Workers, " workers"), actual, expected)
		}

		// Draw subimages concurrently, with shared meshes and textures.
		actual, region := image.NewRGBA(s.Viewport), image.Rect(0, 0, 101, 57)
		var wg sync.WaitGroup
		ForEachPixel(image.Rect(0, 0, 4, 5), func(x, y int) {
			subimage := SubImage(actual, region.Add(image.Pt(x*region.Dx(), y*region.Dy())).Add(actual.Rect.Min))
			wg.Go(func() {
				if _, err := raster.Draw(t.Context(), subimage, s); err != nil {
					t.Error(err)
				}
			})
		})
		wg.Wait()
		AssertEqualImages(t, "subimages", actual, expected)
	}
}

// Tiles interpolate faster if no triangle needs perspective correction. The result must be
// the same, even where UVs overflow.
func TestPerspectiveTriangleDoesNotAffectOthers(t *testing.T) {
	rng, left := NewRNG(1), image.Rect(0, 0, 32, 64)
	shader := raster.Multiply(rng.Texture(32, 32, true), raster.VertexColors)
	tilted := raster.Triangle{NewVertex(0.5, 0, -1, White), NewVertex(1.5, 0, -2, White), NewVertex(0.5, 0.5, -1, White)}
	render := func(triangles ...raster.Triangle) *image.RGBA {
		m, s := NewImage(64, 64, Black), NewScene(raster.Object{Mesh: NewMesh(triangles...), Shader: shader})
		s.Projection = mgl32.Frustum(-0.5, 0.5, -0.5, 0.5, 0.5, 10)
		MustDraw(t, m, s)
		return m.SubImage(left).(*image.RGBA)
	}
	for range 40 {
		wall := raster.Triangle{NewVertex(-1, -1, -1, White), NewVertex(-0.1, -0.9, -1, White), NewVertex(-0.2, 1, -1, White)}
		for i := range 6 {
			wall[i/2].UV[i%2] = []float32{0, 3e38, -3e38}[rng.IntBelow(3)]
		}
		AssertEqualImages(t, fmt.Sprint(wall), render(wall, tilted), render(wall))
	}
}

func TestOpacityHintDoesNotAffectResults(t *testing.T) {
	ForEachISA(func(isa kernel.ISA) {
		for _, samples := range []int{8, 1}[:IterationCount(2)] {
			s := NewFeatureScene(samples)
			expected, actual := image.NewRGBA(s.Viewport), image.NewRGBA(s.Viewport)
			MustDraw(t, expected, s)
			for i, o := range s.Objects {
				// A product of textures and colors is fixed-point unless a custom shader calls it, so
				// TestTextureFastPathsMatchGeneralPath compares those.
				if o.Shader != nil && reflect.TypeOf(o.Shader) != reflect.TypeOf(raster.Multiply(nil, nil)) {
					s.Objects[i].Shader = CustomShader{Shader: o.Shader}
				}
			}
			MustDraw(t, actual, s)
			AssertEqualImages(t, fmt.Sprint(isa, samples), actual, expected)
		}
	})
}

// Once the bins reach a size, large triangles go in coarser cells.
func TestManyLargeTriangles(t *testing.T) {
	rng, r := NewRNG(2), image.Rect(0, 0, 1500, 1100)
	var list []raster.Triangle
	for range IterationCount(9000) {
		x, y := rng.FloatIn(0, 1500), rng.FloatIn(0, 1100)
		c := rng.Color(255)
		list = append(list, raster.Triangle{NewVertex(x, y, 0, c), NewVertex(x+1, y+1, 0, c), NewVertex(rng.FloatIn(0, 1500), rng.FloatIn(0, 1100), 0, c)})
	}
	actual, expected := NewImageIn(r, Black), NewImageIn(r, Black)
	MustDraw(t, actual, &raster.Scene{Workers: 1, Objects: []raster.Object{{Mesh: NewMesh(list...)}}})
	for _, tri := range list {
		for s := range tri.Spans(r) {
			for x := s.X0; x < s.X1; x++ {
				expected.SetRGBA(x, s.Y, tri[0].Color)
			}
		}
	}
	AssertEqualImages(t, "image", actual, expected)
}

// With these limits, every or some primitives go in the overflow lists, and tiles are dense.
func TestMemoryLimitsDoNotAffectResults(t *testing.T) {
	bounds := image.Rect(-9, 4, 261, 144)
	for seed := range IterationCount(12) {
		scene := NewRNG(seed).SceneOfKind(seed%4, bounds, 200)
		expected := NewImageIn(bounds, Black)
		expectedStats, expectedPicks := MustDraw(t, expected, scene), Must(raster.Pick(t.Context(), bounds, scene))
		for _, limits := range []pipeline.Limits{{}, {Bins: bin.Budget{BaseBytes: 8192, BytesPerPrimitive: 2}, BaseTileRefs: 200}} {
			t.Run(fmt.Sprint(seed, limits), func(t *testing.T) {
				defer pipeline.SetLimits(pipeline.SetLimits(limits))
				actual := NewImageIn(bounds, Black)
				if stats := MustDraw(t, actual, scene); stats != expectedStats {
					t.Errorf("Stats = %+v, expected %+v", stats, expectedStats)
				}
				AssertEqualImages(t, "image", actual, expected)
				AssertEqualPicks(t, "picks", bounds, Must(raster.Pick(t.Context(), bounds, scene)), expectedPicks)
			})
		}
	}
}
