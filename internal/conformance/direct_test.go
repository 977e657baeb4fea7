package conformance

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
)

import . "github.com/raster/raster/internal/rastertest"

// A small call of Fill uses the direct path, and Draw never does.
func TestDirectPathMatchesDraw(t *testing.T) {
	for seed := range IterationCount(150) {
		rng := NewRNG(seed)
		bounds := image.Rect(0, 0, 1+rng.IntBelow(150), 1+rng.IntBelow(100)).Add(image.Pt(rng.IntBelow(99)-50, rng.IntBelow(99)-50))
		if seed%30 == 7 { // about the size limit of the direct path
			bounds.Max = bounds.Min.Add(image.Pt(520, 500))
		}
		kind, samples := ImageKinds[rng.IntBelow(2)], []int{0, 1, 4}[rng.IntBelow(3)]

		// Draw uses target 0, and Fill one other for each instruction set and rasterizer.
		images := make([]draw.Image, 1+len(kernel.SupportedISAs())*len(Rasterizers))
		targets, background := make([]draw.Image, len(images)), PixelBytes(kind.New(bounds.Inset(-2)))
		NewRNG(seed).FillBytes(background)
		for i := range images {
			images[i] = kind.New(bounds.Inset(-2))
			copy(PixelBytes(images[i]), background)
			targets[i] = SubImage(images[i], bounds)
			if samples > 0 {
				targets[i] = Must(raster.NewFramebuffer(targets[i], samples))
			}
		}
		for call := range 25 {
			list, i := rng.TriangleBatch(bounds), 0
			MustDraw(t, targets[0], NewScene(raster.Object{Mesh: NewMesh(list...), Shader: raster.VertexColors}))
			ForEachISA(func(isa kernel.ISA) {
				for _, r := range Rasterizers {
					i++
					Must(0, r.Fill(targets[i], list...))
					if actual, expected := PixelBytes(images[i]), PixelBytes(images[0]); !bytes.Equal(actual, expected) { // which is much faster
						AssertEqualSlices(t, fmt.Sprintf("seed %d, call %d, %v, %s, %s with %d samples, after %v", seed, call, isa, r.Name, kind.Name, samples, list), actual, expected)
					}
				}
			})
			x, y := bounds.Min.X+rng.IntBelow(bounds.Dx()), bounds.Min.Y+rng.IntBelow(bounds.Dy())
			for _, m := range images {
				m.Set(x, y, Green)
			}
		}
		if samples > 0 {
			expected := readDepthBits(targets[0].(*raster.Framebuffer).Depth())
			for i := 1; i < len(targets); i++ {
				AssertEqualSlices(t, fmt.Sprintf("seed %d, depths of target %d", seed, i), readDepthBits(targets[i].(*raster.Framebuffer).Depth()), expected)
			}
		}
	}
}

// readDepthBits returns the bit patterns of depths, in row-major order.
func readDepthBits(depths *raster.DepthBuffer) []uint32 {
	plane := raster.NewPlane(depths.Bounds())
	Must(0, depths.Read(plane))
	return convertToBits(plane)
}

// convertToBits returns the bit patterns of plane.Pix, so that NaNs compare equal.
func convertToBits(plane *raster.Plane) []uint32 {
	bits := make([]uint32, len(plane.Pix))
	for i, value := range plane.Pix {
		bits[i] = math.Float32bits(value)
	}
	return bits
}

// The higher an edge is, the closer it can pass to a pixel's center without crossing it.
func TestSpansAtMaximumEdgeHeight(t *testing.T) {
	rng, r := NewRNG(5), image.Rect(-16384, -16384, 16384, 16384)
	for range IterationCount(40) {
		var tri raster.Triangle
		for k := range tri {
			// Each coordinate is a multiple of a subpixel, and often of half a pixel.
			grid := []int{1, 1, 128}[rng.IntBelow(3)]
			randomCoordinate := func(from, size int) float32 { return float32(from*256+rng.IntBelow(size*256)/grid*grid) / 256 }
			tri[k].Position = mgl32.Vec3{randomCoordinate(-16384, []int{3, 32768}[rng.IntBelow(2)]), randomCoordinate(16382*(k-1)-2, 4)}
		}
		reference := newReferenceTriangle(tri[:])
		for s := range tri.Spans(r) {
			if !reference.coversSample(s.X0, s.Y, 1, 0) || !reference.coversSample(s.X1-1, s.Y, 1, 0) || reference.coversSample(s.X0-1, s.Y, 1, 0) || reference.coversSample(s.X1, s.Y, 1, 0) {
				t.Fatalf("%v: the span is %v, expected the oracle to cover both of its ends and neither adjacent pixel", tri, s)
			}
		}
	}
}

// Tiles divide by an edge's height with three methods, of which the faster two are exact up
// to about 252 and 1,008 pixels. These edges cross pixel centers, or miss them by one
// subpixel.
func TestTilesScanEdgesOfEveryHeight(t *testing.T) {
	rng, r := NewRNG(6), image.Rect(0, 0, 64, 1030)
	for range IterationCount(40) {
		height := []float32{250, 252, 253, 1006, 1008, 1009, 1028}[rng.IntBelow(7)]
		randomCoordinate := func(pixels float32) float32 {
			return pixels + 0.5 + float32(rng.IntBelow(5)/4*(1-2*rng.IntBelow(2)))/256
		}
		corner := func(y float32) raster.Vertex {
			return NewVertex(randomCoordinate(float32(rng.IntBelow(64))), randomCoordinate(y), 0, White)
		}
		tri := raster.Triangle{corner(0), corner(float32(rng.IntBelow(int(height)))), corner(height)}
		expected := NewImageIn(r, Black)
		for s := range tri.Spans(r) {
			draw.Draw(expected, image.Rect(s.X0, s.Y, s.X1, s.Y+1), image.White, image.Point{}, draw.Src)
		}
		ForEachISA(func(isa kernel.ISA) {
			actual := NewImageIn(r, Black)
			MustDrawWith(t, raster.Scanline, actual, NewScene(raster.Object{Mesh: NewMesh(tri), Shader: raster.VertexColors}))
			AssertEqualImages(t, fmt.Sprint(isa, tri), actual, expected)
		})
	}
}
