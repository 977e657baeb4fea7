package main

import (
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
)

// newRNG returns a generator with a fixed seed.
func newRNG() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// generateInRange returns a random value in [lo, hi).
func generateInRange(r *rand.Rand, lo, hi float32) float32 { return lo + (hi-lo)*r.Float32() }

func generateColor(r *rand.Rand, alpha uint8) color.RGBA {
	channel := func() uint8 { return uint8(r.IntN(int(alpha) + 1)) }
	return color.RGBA{channel(), channel(), channel(), alpha}
}

// newEquilateral returns the vertices of an equilateral triangle of the given area.
func newEquilateral(area float64) [3]mgl32.Vec2 {
	edgeLength := math.Sqrt(4 * area / math.Sqrt(3))
	return newIsosceles(float32(2*area/edgeLength), float32(edgeLength))
}

// newIsosceles returns the vertices of an isosceles triangle with its centroid at the origin.
func newIsosceles(length, base float32) [3]mgl32.Vec2 {
	return [3]mgl32.Vec2{{length * 2 / 3, 0}, {-length / 3, base / 2}, {-length / 3, -base / 2}}
}

// randomTriangles describes copies of one triangle with random positions and rotations, in
// pixel coordinates. Opaque ones have a depth in [0.1, 0.9], varying by ±0.05 per vertex.
type randomTriangles struct {
	count, samples int
	shape          [3]mgl32.Vec2
	flat           bool // one color for each triangle, not each vertex
	translucent    bool // alpha 128, and constant depth
}

func (c randomTriangles) buildScene(modelLoader) (*scene, error) {
	r, m := newRNG(), new(raster.Mesh)
	alpha := uint8(255)
	if c.translucent {
		alpha = 128
	}
	for range c.count {
		center := mgl32.Vec2{generateInRange(r, 0, float32(fullHD.X)), generateInRange(r, 0, float32(fullHD.Y))}
		rotation := mgl32.Rotate2D(generateInRange(r, 0, 2*math.Pi))
		depth, vertexColor := generateInRange(r, 0.1, 0.9), generateColor(r, alpha)
		for _, p := range c.shape {
			z := float32(0.5)
			if !c.translucent {
				z = depth + generateInRange(r, -0.05, 0.05)
			}
			if !c.flat {
				vertexColor = generateColor(r, alpha)
			}
			m.Vertices = append(m.Vertices, raster.Vertex{Position: center.Add(rotation.Mul2x1(p)).Vec3(z), Color: vertexColor})
		}
	}
	s := &scene{Samples: c.samples, size: fullHD, constantDepth: c.translucent}
	return s, s.addObject(raster.Object{Mesh: m}, &material{flat: c.flat, translucent: c.translucent})
}

// buildMesh2D covers the image with a jittered grid of about 29,000 triangles, with
// vertex colors, at 4 samples.
func buildMesh2D(modelLoader) (*scene, error) {
	const cellSize = 12
	r, m := newRNG(), new(raster.Mesh)
	columns, rows := uint32(fullHD.X/cellSize+3), uint32(fullHD.Y/cellSize+3)
	jitter := func(i uint32) float32 { return cellSize * (float32(i) - 1 + generateInRange(r, -0.24, 0.24)) }
	for y := range rows {
		for x := range columns {
			if i := y*columns + x; x+1 < columns && y+1 < rows {
				m.Indices = append(m.Indices, i, i+columns, i+1, i+1, i+columns, i+columns+1)
			}
			m.Vertices = append(m.Vertices, raster.Vertex{Position: mgl32.Vec3{jitter(x), jitter(y), 0.5}, Color: generateColor(r, 255)})
		}
	}
	s := &scene{Samples: 4, size: fullHD, constantDepth: true}
	return s, s.addObject(raster.Object{Mesh: m}, &material{})
}
