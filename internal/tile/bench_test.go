package tile

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/mesh"
)

// BenchmarkCoverage measures coverage within one tile, the only stage in which the two
// rasterizers differ.
func BenchmarkCoverage(b *testing.B) {
	for _, shape := range []string{"fat", "sliver"} {
		for _, length := range []float32{2, 4, 8, 12, 16, 32, 64, 256} {
			for _, r := range []struct {
				name              string
				scanlineThreshold int
			}{{"scanline", 0}, {"box", math.MaxInt32}, {"auto", AutoScanlineThreshold}} {
				width := map[string]float32{"fat": length, "sliver": 1}[shape]
				b.Run(fmt.Sprintf("shape=%s/size=%v/rasterizer=%s", shape, length, r.name), func(b *testing.B) {
					benchmarkCoverage(b, length, width, r.scanlineThreshold)
				})
			}
		}
	}
}

func benchmarkCoverage(b *testing.B, length, width float32, scanlineThreshold int) {
	// These are too many triangles for the branch predictor to memorize.
	const tableCount, triangleCount = 16, 1900
	var tables []*triangleTable
	rng := rand.New(rand.NewPCG(1, 1))
	for range tableCount {
		f := newFixture(testObject{state: flatState, vertices: generateTriangles(triangleCount, func(int) (vertices []mesh.Vertex) {
			rotation := mgl32.Rotate2D(rng.Float32() * 2 * math.Pi)
			center := mgl32.Vec2{rng.Float32(), rng.Float32()}.Mul(layout.TileSize)
			for _, p := range []mgl32.Vec2{{length / 2, 0}, {-length / 2, width / 2}, {-length / 2, -width / 2}} {
				vertices = append(vertices, mesh.Vertex{Position: center.Add(rotation.Mul2x1(p)).Vec3(0)})
			}
			return vertices
		})})
		f.table.clip = f.beginTile(image.Point{})
		if actual := f.table.fillSlots(f.refs, setupCoverage, ascending); actual < triangleCount {
			b.Fatalf("%d triangles fit in the table, expected %d", actual, triangleCount)
		}
		tables = append(tables, &f.table)
	}
	for b.Loop() {
		for _, t := range tables {
			for slot := 0; slot < t.slotCount; {
				slot = t.kernels.computeCoverage(t.mem, slot, t.slotCount, scanlineThreshold)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(tableCount*triangleCount), "ns/triangle")
}
