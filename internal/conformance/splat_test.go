package conformance

import (
	"fmt"
	"image"
	"image/color"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/pipeline"
	"github.com/raster/raster/shade"
)

import . "github.com/raster/raster/internal/rastertest"

// newCloud returns count opaque points around the origin. Their coordinates are on a coarse grid,
// so many have equal depths, and lie exactly on a clip plane or between two pixels.
func newCloud(rng RNG, count int) *raster.Mesh {
	m := &raster.Mesh{Primitive: raster.Points}
	for range count {
		x, y, z := float32(rng.IntBelow(321)-160)/128, float32(rng.IntBelow(321)-160)/128, float32(rng.IntBelow(11)-5)/4
		m.Vertices = append(m.Vertices, NewVertex(x, y, z, rng.Color(255)))
	}
	for _, x := range []float32{NaN, Inf, 3e38, 600} {
		m.Vertices[rng.IntBelow(count)].Position[rng.IntBelow(3)] = x
	}
	return m
}

// newCloudScene returns three clouds, followed by lines and by translucent points.
func newCloudScene(seed int, bounds image.Rectangle) *raster.Scene {
	rng := NewRNG(seed)
	s := &raster.Scene{Viewport: bounds, Projection: mgl32.Ortho(-1, 1, -1, 1, -1, 1), Workers: 1 + seed%3}
	if seed%2 == 1 { // Some points are behind the eye.
		s.View, s.Projection = mgl32.Translate3D(0, 0, -1), mgl32.Frustum(-0.25, 0.25, -0.25, 0.25, 0.25, 2)
	}
	for i, count := range []int{9001, 3, 4000, 40, 200} {
		o := raster.Object{Mesh: newCloud(rng, count), Width: []float32{0, 1, 0.4, 1.5, 2, 3}[rng.IntBelow(6)], DepthBias: float32(rng.IntBelow(2)) / 8}
		if rng.OneIn(3) {
			o.Clip = new(image.Rect(5, 9, 61, 40))
		}
		if rng.OneIn(3) {
			o.Mesh.Indices = make([]uint32, count)
			for k := range o.Mesh.Indices {
				o.Mesh.Indices[k] = uint32(rng.IntBelow(count))
			}
		}
		switch {
		case i == 3:
			o.Mesh.Primitive = raster.Lines
		case i == 4:
			o.Shader = raster.Solid(HalfRed)
		case seed%5 == 1:
			o.Shader = []raster.Shader{raster.Solid(Green), nil}[i/2]
		case seed%5 == 2:
			o.Shader = []raster.Shader{nil, &raster.Phong{Base: raster.VertexColors}}[i/2]
		case seed%5 == 3 && i == 2: // These stop the splatting after it has stored many points.
			for k := count - 50; k < count; k++ {
				o.Mesh.Vertices[k].Color = HalfRed
			}
		}
		s.Objects = append(s.Objects, o)
	}
	return s
}

// cloudResults holds the results of drawing a scene into each kind of target.
type cloudResults struct {
	image                       *image.RGBA
	stats                       []raster.Stats // of the Framebuffer and of the DepthBuffer
	depths, depthOnly, measured []uint32
	picks                       *raster.Picks
}

func renderCloudScene(t *testing.T, s *raster.Scene) (r cloudResults) {
	bounds := s.Viewport.Inset(-2)
	r.image = image.NewRGBA(bounds)
	fb, depths, plane := Must(raster.NewFramebuffer(r.image, 1)), Must(raster.NewDepthBuffer(bounds)), raster.NewPlane(bounds)
	fb.Clear(color.Black)
	MustFill(t, fb, NewRectangle(20, 0, 30, 99, 0.5, Blue)...)
	r.stats = []raster.Stats{MustDraw(t, fb, s), Must(depths.Draw(t.Context(), s))}
	r.picks = Must(raster.Measure(t.Context(), s, raster.Output{Shader: shade.Raw(shade.Position.X()), Planes: []*raster.Plane{plane}}))
	r.depths, r.depthOnly, r.measured = readDepthBits(fb.Depth()), readDepthBits(depths), convertToBits(plane)
	return r
}

func TestSplattedPointsEqualBinnedPoints(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	defer kernel.SetISA(kernel.BestISA())
	for seed := range 10 {
		s := newCloudScene(seed, image.Rect(-7, 3, 73, 67))
		kernel.SetISA(kernel.BestISA())
		previous := pipeline.SetLimits(pipeline.Limits{BaseTileRefs: 1 << 20}) // No splat buffer fits.
		expected := renderCloudScene(t, s)
		pipeline.SetLimits(previous)

		isa := kernel.SupportedISAs()[seed/2%len(kernel.SupportedISAs())]
		kernel.SetISA(isa)
		label, actual := fmt.Sprintf("%v, seed %d, ", isa, seed), renderCloudScene(t, s)
		AssertEqualImages(t, label+"image", actual.image, expected.image)
		AssertEqualSlices(t, label+"Stats", actual.stats, expected.stats)
		AssertEqualSlices(t, label+"Framebuffer depths", actual.depths, expected.depths)
		AssertEqualSlices(t, label+"DepthBuffer depths", actual.depthOnly, expected.depthOnly)
		AssertEqualSlices(t, label+"measured values", actual.measured, expected.measured)
		AssertEqualPicks(t, label+"picks", actual.image.Rect, actual.picks, expected.picks)
	}
}
