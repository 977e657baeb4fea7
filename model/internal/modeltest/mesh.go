package modeltest

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/raster/raster"
	"github.com/raster/raster/model"
	"github.com/raster/raster/model/internal/meshops"
)

// CollectCorners returns a field of every corner of every primitive in m.
func CollectCorners[T any](m *model.Model, getField func(raster.Vertex) T) (values []T) {
	for _, object := range m.Objects {
		for corner := range object.Mesh.Len() * meshops.CountCorners(object.Mesh.Primitive) {
			values = append(values, getField(object.Mesh.Vertices[meshops.FindVertexIndex(object.Mesh, corner)]))
		}
	}
	return values
}

// ListPositions returns the position of every corner, without the objects' transforms.
func ListPositions(m *model.Model) []mgl32.Vec3 {
	return CollectCorners(m, func(v raster.Vertex) mgl32.Vec3 { return v.Position })
}

// ListNormals returns the normal of every corner.
func ListNormals(m *model.Model) []mgl32.Vec3 {
	return CollectCorners(m, func(v raster.Vertex) mgl32.Vec3 { return v.Normal })
}

// ListUVs returns the texture coordinates of every corner.
func ListUVs(m *model.Model) []mgl32.Vec2 {
	return CollectCorners(m, func(v raster.Vertex) mgl32.Vec2 { return v.UV })
}

// ListColors returns the color of every corner.
func ListColors(m *model.Model) []color.RGBA {
	return CollectCorners(m, func(v raster.Vertex) color.RGBA { return v.Color })
}

// FindBaseShader returns the Base of an object's Phong shader.
func FindBaseShader(object raster.Object) raster.Shader { return object.Shader.(*raster.Phong).Base }

// IsTextured reports whether an object's FindBaseShader is a texture.
func IsTextured(object raster.Object) bool {
	_, ok := FindBaseShader(object).(*raster.Texture)
	return ok
}

// CountPrimitives returns the numbers of triangles, lines and points in m.
func CountPrimitives(m *model.Model) (counts [3]int) {
	for _, object := range m.Objects {
		counts[object.Mesh.Primitive] += object.Mesh.Len()
	}
	return counts
}

// ComputeArea returns the total area of a model that has only triangles.
func ComputeArea(m *model.Model) (area float64) {
	for p := ListPositions(m); len(p) > 0; p = p[3:] {
		area += float64(p[1].Sub(p[0]).Cross(p[2].Sub(p[0])).Len()) / 2
	}
	return area
}
