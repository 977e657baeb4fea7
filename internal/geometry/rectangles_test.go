package geometry

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// listCorners returns the positions of the corners of subtriangle i of s.
func listCorners(s *layout.Screen, i int) (corners [3]image.Point) {
	for k := range corners {
		corners[k] = image.Pt(int(s.X[k][i]), int(s.Y[k][i]))
	}
	return corners
}

func TestTessellateRectanglesEqualsScalarCode(t *testing.T) {
	defer kernel.SetISA(kernel.BestISA())
	rng, projection := rand.New(rand.NewPCG(1, 2)), mgl32.Frustum(-1, 1, -1, 1, 1, 9)
	randomVector := func(scale float32) mgl32.Vec3 {
		return mgl32.Vec3{rng.Float32() - 0.5, rng.Float32() - 0.5, rng.Float32() - 0.5}.Mul(scale)
	}
	refs, estimatedCount, unknownCount := make([]layout.Ref, layout.ChunkSize), 0, 0
	for iteration := range 200 {
		kernel.SetISA(kernel.SupportedISAs()[iteration%len(kernel.SupportedISAs())])
		// A mesh far from its origin loses precision in float32, and a small scale underflows.
		center, scale := randomVector([]float32{0, 10, 3000}[iteration%3]), []float32{1, -1, 1e-30, 1e30, 1}[iteration%5]
		var positions []mgl32.Vec3
		for range refs {
			start := center.Add(randomVector(2))
			positions = append(positions, start.Mul(scale), start.Add(randomVector([]float32{2, 0.05}[rng.IntN(2)])).Mul(scale))
		}
		model := mgl32.Translate3D(-center[0], -center[1], -center[2]-4).Mul4(mgl32.Scale3D(1/scale, 1/scale, 1/scale))
		s := bindMesh(newMesh(mesh.Lines, positions...), Object{Model: model, Width: []float32{1, 7.3, 900, 1}[rng.IntN(4)]}, &projection)
		s.ProjectRange(0, len(refs))

		kernel.EstimateLineNormals(s.mem, s.object.Vertices, 0, len(refs), float32(s.object.Radius()))
		for _, x := range s.mem.Rectangles.HalfWidthX[:len(refs)] {
			if x == layout.UnknownOffset {
				unknownCount++
			} else {
				estimatedCount++
			}
		}
		quads, count := s.TessellateRectangles(0, refs, true)
		if count != len(refs) {
			t.Fatalf("iteration %d: count = %d, expected %d", iteration, count, len(refs))
		}
		for i := range count {
			if !slices.Equal(s.TessellateVisible(i, 0, true, viewport), []uint8{0}) {
				continue // The line is degenerate.
			}
			s.QueueSubtriangle(0, i)
			s.FlushSubtriangles(func(scalar *layout.Screen) {
				if actual, expected := listCorners(quads, i), listCorners(scalar, 0); actual != expected || quads.IsQuad[i] == 0 || scalar.IsQuad[0] == 0 {
					t.Fatalf("iteration %d: line %d has the corners %v, expected a quad with %v", iteration, i, actual, expected)
				}
			})
		}
	}
	if estimatedCount < 5000 || unknownCount < 1000 {
		t.Errorf("the kernel computed %d normals and left %d unknown, expected at least 5000 and 1000", estimatedCount, unknownCount)
	}
}
