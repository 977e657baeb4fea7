package rastertest

import (
	"image"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
)

// PrepareScene returns a copy of s in which the meshes are prepared, if they are valid.
// Objects that share a mesh share its PreparedMesh.
func PrepareScene(s *raster.Scene) *raster.Scene {
	c, prepared := *s, map[*raster.Mesh]*raster.PreparedMesh{}
	c.Objects = slices.Clone(s.Objects)
	for i, o := range c.Objects {
		if prepared[o.Mesh] == nil {
			prepared[o.Mesh], _ = raster.Prepare(o.Mesh)
		}
		if p := prepared[o.Mesh]; p != nil {
			c.Objects[i].Mesh, c.Objects[i].Prepared = nil, p
		}
	}
	return &c
}

// NewScene returns a scene of objects in pixel coordinates.
func NewScene(objects ...raster.Object) *raster.Scene { return &raster.Scene{Objects: objects} }

// NewMesh returns a mesh of triangles, without indices.
func NewMesh(triangles ...raster.Triangle) *raster.Mesh {
	m := new(raster.Mesh)
	for _, t := range triangles {
		m.Vertices = append(m.Vertices, t[:]...)
	}
	return m
}

// NewVertex returns a vertex with a position and a color.
func NewVertex(x, y, z float32, c color.RGBA) raster.Vertex {
	return raster.Vertex{Position: mgl32.Vec3{x, y, z}, Color: c}
}

// NewRectangle returns two front faces, with UVs from 0 to 1.
func NewRectangle(x0, y0, x1, y1, z float32, c color.RGBA) []raster.Triangle {
	a, b, d, e := NewVertex(x0, y0, z, c), NewVertex(x0, y1, z, c), NewVertex(x1, y1, z, c), NewVertex(x1, y0, z, c)
	b.UV, d.UV, e.UV = mgl32.Vec2{0, 1}, mgl32.Vec2{1, 1}, mgl32.Vec2{1, 0}
	return []raster.Triangle{{a, b, d}, {a, d, e}}
}

// NewQuad returns an object that is a square from the origin to (size, size).
func NewQuad(size, z float32, c color.RGBA) raster.Object {
	return raster.Object{Mesh: NewMesh(NewRectangle(0, 0, size, size, z, c)...)}
}

// ScaleTranslate returns a matrix that scales and then translates. It uses no arithmetic
// that could be fused.
func ScaleTranslate(sx, sy, sz, x, y, z float32) mgl32.Mat4 {
	return mgl32.Mat4{0: sx, 5: sy, 10: sz, 12: x, 13: y, 14: z, 15: 1}
}

// OpaqueFeatureCount is the number of leading objects of NewFeatureScene that write depth.
const OpaqueFeatureCount = 6

// NewFeatureScene returns a scene that uses every built-in feature.
func NewFeatureScene(samples int) *raster.Scene {
	rng := NewRNG(9)
	knot, ball, cube := shapes.NewKnot(160, 16), shapes.NewSphere(20, 10), shapes.NewCube()
	floor := NewMesh(NewRectangle(-30, -30, 30, 30, 0, White)...)
	for i := range floor.Vertices {
		v := &floor.Vertices[i]
		v.Position, v.UV = mgl32.Vec3{v.Position[0], -1, v.Position[1]}, mgl32.Vec2{v.Position[0], v.Position[1]}
	}
	tiles, leaves := rng.Texture(37, 20, true), rng.Texture(16, 16, false)
	tiles.WrapV, leaves.Filter = raster.Mirror, raster.Nearest
	lights := []raster.Light{{Toward: mgl32.Vec3{1, 2, 1}}, {Color: color.RGBA{40, 40, 90, 255}}}
	s := &raster.Scene{Samples: samples, Viewport: image.Rect(-20, 5, 181, 140), Objects: []raster.Object{
		{Mesh: floor, Shader: tiles},
		{Mesh: knot, Shader: &raster.Phong{Base: raster.VertexColors, Lights: lights, Specular: 0.6, Shininess: 20.5}, Cull: raster.CullBack},
		{Mesh: cube, Model: ScaleTranslate(-0.3, 0.5, 0.3, 1, -0.5, 0.6), Shader: &raster.Phong{Base: leaves}, Cutout: 0.5},
		{Mesh: cube, Model: ScaleTranslate(0.3, 0.3, 0.3, -1, 0.6, 0), Shader: raster.Solid(Green)},
		{Mesh: cube, Model: ScaleTranslate(0.3, 0.3, 0.3, -1, 0.6, 0), Shader: raster.Solid(Black), Wireframe: true, Width: 1.5},
		{Mesh: &raster.Mesh{Vertices: knot.Vertices[:200], Primitive: raster.Points}, Model: ScaleTranslate(1.2, 1.2, 1, 0, 0, 0), Width: 3},
		{Mesh: ball, Model: ScaleTranslate(0.7, 0.6, 0.7, -0.3, -0.2, 0.5), Shader: &raster.Phong{Base: raster.Solid(HalfRed), Specular: 1}},
		{Mesh: ball, Model: ScaleTranslate(0.6, 0.6, 0.6, 0.2, 0, 0.5), Shader: raster.Multiply(rng.Texture(8, 8, false), raster.Solid(color.Alpha{200}))},
		{Mesh: &raster.Mesh{Vertices: floor.Vertices, Primitive: raster.Lines}, Shader: raster.Solid(Blue), Blend: raster.BlendAdd, NoDepthTest: true},
	}}
	s.View, s.Projection = raster.Camera{}.Fit(knot.Bounds(), s.Viewport.Size())
	return s
}

// A CustomShader wraps a shader, and hides its type and any Opaque method from the library.
type CustomShader struct{ raster.Shader }

// CustomVertexColors is VertexColors as a custom shader, so it is not known to be opaque.
var CustomVertexColors = raster.ShaderFunc(raster.InputColor, func(f raster.Fragment) mgl32.Vec4 { return f.Color })

// NewTexturedQuad returns a rectangle of w×h pixels whose UVs run from (u0, v0) to (u1,
// v1).
func NewTexturedQuad(w, h float32, s raster.Shader, u0, v0, u1, v1 float32) raster.Object {
	m := NewMesh(NewRectangle(0, 0, w, h, 0, White)...)
	for i := range m.Vertices {
		uv := &m.Vertices[i].UV
		uv[0], uv[1] = u0+uv[0]*(u1-u0), v0+uv[1]*(v1-v0)
	}
	return raster.Object{Mesh: m, Shader: s}
}
