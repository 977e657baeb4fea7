package shade_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/kernel"
	"github.com/raster/raster/internal/rastertest"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

// A kernel reads four words at a time, which for the last vertices would exceed the slice. The
// triangles have random indices and sizes, so that vectors of one and of several triangles read those
// vertices.
func TestAttributeOfEachWidthReadsLastVertices(t *testing.T) {
	for _, vertexCount := range []int{3, 4, 7} {
		rng, mesh := rastertest.NewRNG(vertexCount), new(raster.Mesh)
		var values []mgl32.Vec4
		for range vertexCount {
			position := mgl32.Vec3{rng.FloatIn(0, imageSize), rng.FloatIn(0, imageSize), rng.FloatIn(0, 1)}
			mesh.Vertices = append(mesh.Vertices, raster.Vertex{Position: position})
			values = append(values, position.Vec4(position.X()))
		}
		for range 3 * 40 {
			mesh.Indices = append(mesh.Indices, uint32(rng.IntBelow(vertexCount)))
		}
		scalars, pairs, triples := make([]float32, vertexCount), make([]mgl32.Vec2, vertexCount), make([]mgl32.Vec3, vertexCount)
		for i, v := range values {
			scalars[i], pairs[i], triples[i] = v[0], v.Vec2(), v.Vec3()
		}
		scene, p := rastertest.NewScene(raster.Object{Mesh: mesh}), shade.Position
		rastertest.ForEachISA(func(isa kernel.ISA) {
			name := fmt.Sprint(isa, ", ", vertexCount, " vertices, width ")
			assertEqual(t, name+"1", scene, shade.Attribute(scalars), p.X(), 1e-3)
			assertEqual(t, name+"2", scene, shade.Attribute2(pairs), shade.XY(p.X(), p.Y()), 1e-3)
			assertEqual(t, name+"3", scene, shade.Attribute3(triples), p, 1e-3)
			assertEqual(t, name+"4", scene, shade.Attribute4(values), shade.XYZW(p.X(), p.Y(), p.Z(), p.X()), 1e-3)
		})
	}
}

// BenchmarkAttribute times one shader with its color from the vertices and from an attribute, on
// triangles of three sizes.
func BenchmarkAttribute(b *testing.B) {
	img := image.NewRGBA(image.Rect(0, 0, 1024, 1024))
	for _, mesh := range []*raster.Mesh{shapes.NewCube(), shapes.NewSphere(96, 48), shapes.NewSphere(384, 192)} {
		rng, colors := rastertest.NewRNG(1), make([]mgl32.Vec3, len(mesh.Vertices))
		for i := range colors {
			c := rng.Color(255)
			mesh.Vertices[i].Color, colors[i] = c, mgl32.Vec3{float32(c.R), float32(c.G), float32(c.B)}.Mul(1.0/255)
		}
		for _, lighting := range []struct {
			name      string
			newShader func(color shade.Vec3) raster.Shader
		}{
			{"unlit", func(color shade.Vec3) raster.Shader { return shade.Opaque(color) }},
			{"lit", func(color shade.Vec3) raster.Shader { return shade.Opaque(color.Scale(shade.Normal.Z())) }},
		} {
			for _, source := range []struct {
				name  string
				color shade.Vec3
			}{{"VertexColor", shade.VertexColor.RGB()}, {"Attribute", shade.Attribute3(colors)}} {
				scene := applyShader(newPerspectiveScene(mesh), lighting.newShader(source.color))
				scene.Workers = 1
				b.Run(fmt.Sprintf("vertices=%d/%s/%s", len(colors), lighting.name, source.name), func(b *testing.B) {
					for b.Loop() {
						rastertest.Must(raster.Draw(b.Context(), img, scene))
					}
				})
			}
		}
	}
}
