package shade_test

import (
	"image"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster"
	"github.com/raster/raster/internal/shapes"
	"github.com/raster/raster/shade"
)

// newMirroredPairScene returns two open meshes, one of which is translated and mirrored.
func newMirroredPairScene() *raster.Scene {
	mesh := shapes.NewKnot(40, 8)
	mesh.Indices = mesh.Indices[:len(mesh.Indices)/2]
	scene := newPerspectiveScene(mesh)
	scene.Objects = append(scene.Objects, raster.Object{Mesh: mesh, Model: mgl32.Mat4{0: -0.8, 5: 1, 6: 0.2, 10: 0.5, 12: 0.2, 15: 1}})
	return scene
}

func TestInputsMatchFragmentFields(t *testing.T) {
	const all = raster.InputPosition<<1 - 1
	for name, c := range map[string]struct {
		actual   shade.Vec4
		expected func(f raster.Fragment) mgl32.Vec4
	}{
		"position and depth": {shade.Position.Vec4(shade.Depth), func(f raster.Fragment) mgl32.Vec4 { return f.Position.Vec4(f.Depth) }},
		"normal and front":   {shade.Normal.Vec4(shade.Front.Float()), func(f raster.Fragment) mgl32.Vec4 { return f.Normal.Vec4(selectFloat(f.Front, 1, 0)) }},
		"weights and triangle": {
			shade.Barycentric.Vec4(shade.Triangle), func(f raster.Fragment) mgl32.Vec4 { return f.Barycentric.Vec4(float32(f.Triangle)) },
		},
		"color": {shade.VertexColor, func(f raster.Fragment) mgl32.Vec4 { return f.Color }},
		"uv and pixel": {
			shade.UV.Vec3(shade.Pixel.X()).Vec4(shade.Pixel.Y()),
			func(f raster.Fragment) mgl32.Vec4 { return f.UV.Vec4(float32(f.X)+0.5, float32(f.Y)+0.5) },
		},
		"object": {shade.Object.Vec4(), func(f raster.Fragment) mgl32.Vec4 { return mgl32.Vec4{1, 1, 1, 1}.Mul(float32(f.Object)) }},
	} {
		assertValues(t, name, evaluateExpression(t, newMirroredPairScene(), c.actual), recordFragments(t, newMirroredPairScene(), raster.ShaderFunc(all, c.expected)), 0)

		// Without a custom shader, the objects may share batches.
		color := shade.Opaque(shade.Fract(c.actual.XYZ().Add(c.actual.W().Vec3().Scale(shade.F(0.37)))))
		assertImage(t, name, drawImage(t, newMirroredPairScene(), color), drawImage(t, newMirroredPairScene(), struct{ raster.Shader }{color}), 0)
	}
}

func TestEye(t *testing.T) {
	scene := newKnotScene()
	assertEqual(t, "Eye", scene, shade.Eye, shade.V3(scene.View.Inv().Col(3).Vec3()), 1e-4)
	assertEqual(t, "ToEye", scene, shade.ToEye, shade.Eye.Sub(shade.Position).Normalize(), 1e-4)
	scene.View, scene.Projection = mgl32.Translate3D(0, 0, -5), mgl32.Ortho(-1, 1, -1, 1, 1, 9)
	assertEqual(t, "an orthographic Eye", scene, shade.Eye, shade.F3(0, 0, 4), 1e-5)
	assertEqual(t, "an orthographic ToEye", scene, shade.ToEye, shade.F3(0, 0, 1), 1e-6)
}

func TestAttributes(t *testing.T) {
	for _, primitive := range []raster.Primitive{raster.Triangles, raster.Lines, raster.Points} {
		scene := newMirroredPairScene()
		mesh := scene.Objects[0].Mesh
		mesh.Primitive = primitive
		var us []float32
		var uvs []mgl32.Vec2
		var positions []mgl32.Vec3
		var points []mgl32.Vec4
		for _, v := range mesh.Vertices {
			us, uvs = append(us, v.UV[0]), append(uvs, v.UV)
			positions, points = append(positions, v.Position), append(points, v.Position.Vec4(1))
		}
		assertEqual(t, "a float", scene, shade.Attribute(us), shade.UV.X(), 1e-4)
		assertEqual(t, "a Vec2", scene, shade.Attribute2(uvs), shade.UV, 1e-4)
		assertEqual(t, "its derivative", scene, shade.DY(shade.Attribute2(uvs)), shade.DY(shade.UV), 1e-4)
		assertEqual(t, "a Vec3", scene, shade.Attribute3(positions), shade.ModelPosition, 1e-4)
		assertEqual(t, "a Vec4", scene, shade.Model.MulVec(shade.Attribute4(points)).XYZ(), shade.Position, 1e-4)
	}
}

// Within one large triangle, a derivative approximates the central difference.
func TestInputDerivatives(t *testing.T) {
	mesh := shapes.NewSphere(8, 4)
	mesh.Indices = []uint32{1, 3, 12}
	scene := newPerspectiveScene(mesh)
	for name, v := range map[string]shade.Vec4{
		"position and depth": shade.Position.Vec4(shade.Depth), "normal": shade.Normal.Vec4(shade.UV.X()), "color": shade.VertexColor,
		"weights": shade.Barycentric.Vec4(shade.UV.Y()), "ToEye": shade.ToEye.Vec4(shade.Pixel.Y()),
	} {
		at, checked := evaluateExpression(t, scene, v), 0
		for step, derivative := range map[image.Point]shade.Vec4{{1, 0}: shade.DX(v), {0, 1}: shade.DY(v)} {
			for p, actual := range evaluateExpression(t, scene, derivative) {
				before, hasBefore := at[p.Sub(step)]
				after, hasAfter := at[p.Add(step)]
				if !hasBefore || !hasAfter {
					continue
				}
				checked++
				if expected := after.Sub(before).Mul(0.5); !isNear(actual, expected, 0.02*float64(expected.Len())+1e-5) {
					t.Fatalf("%s: the derivative along %v at %v is %v, expected %v", name, step, p, actual, expected)
				}
			}
		}
		if checked < 200 {
			t.Fatalf("only %d derivatives were checked, expected at least 200", checked)
		}
	}
}

func TestTangentFrame(t *testing.T) {
	// Seen from +z, u runs along x and v against y.
	mesh := shapes.NewCube()
	mesh.Indices = mesh.Indices[:6]
	tangent := shade.V4(mgl32.Vec4{1, 0, 0, 1})
	flipped := shade.XY(shade.UV.X().Neg(), shade.UV.Y())
	for _, from := range []float32{1, -1} {
		for _, mirror := range []float32{1, -1} {
			for _, viewMirror := range []float32{1, -1} {
				scene := &raster.Scene{Objects: []raster.Object{{Mesh: mesh, Model: mgl32.Scale3D(mirror, 1, 1)}}}
				scene.View, scene.Projection = raster.Camera{From: mgl32.Vec3{0.3, 0.2, from}}.Fit(mesh.Bounds(), image.Pt(imageSize, imageSize))
				scene.Projection[0] *= viewMirror
				expected := shade.M3(mgl32.Diag3(mgl32.Vec3{from * mirror, from, from}))
				for k := range expected {
					assertEqual(t, "from UVs", scene, shade.TangentFrame[k], expected[k], 1e-4)
					assertEqual(t, "from tangents", scene, shade.TangentFrameFrom(tangent)[k], expected[k], 1e-4)
				}
				assertEqual(t, "tangent of a flipped map", scene, shade.TangentFrameOf(flipped)[0], expected[0].Neg(), 1e-4)
				assertEqual(t, "bitangent of a flipped map", scene, shade.TangentFrameOf(flipped)[1], expected[1], 1e-4)
				assertEqual(t, "FaceNormal", scene, shade.FaceNormal, expected[2], 1e-4)
			}
		}
	}
	assertEqual(t, "with no UVs", newQuadScene(), shade.TangentFrameOf(shade.Vec2{})[0], shade.Vec3{}, 0)
}

func TestPointUV(t *testing.T) {
	points := &raster.Mesh{Vertices: []raster.Vertex{{Position: mgl32.Vec3{0.5, 0, -2}}}, Primitive: raster.Points}
	scene := &raster.Scene{Projection: mgl32.Frustum(-1, 1, -1, 1, 1, 9), Objects: []raster.Object{{Mesh: points, Width: 20}}}
	expected := shade.Pixel.Sub(shade.V2(mgl32.Vec2{30, 22})).Scale(shade.F(1.0 / 20))
	assertEqual(t, "PointUV", scene, shade.PointUV, expected, 1e-5)
	assertEqual(t, "its derivative", scene, shade.DX(shade.PointUV), shade.DX(expected), 1e-5)
}

func TestMatrices(t *testing.T) {
	m := mgl32.Perspective(1, 1.5, 1, 9).Mul4(mgl32.LookAt(1, 2, 3, 0, 0, 0, 0, 1, 0))
	n, p := mgl32.Rotate3DX(0.4).Mul3(mgl32.Diag3(mgl32.Vec3{1, 2, 3})), mgl32.Vec3{0.3, -0.2, 0.5}
	ray, up := mgl32.Vec3{0.6, -0.8, 0}, shade.F3(0, 1, 0)
	for name, c := range map[string]struct {
		actual   shade.Vec3
		expected mgl32.Vec3
	}{
		"Mat4.Point":       {shade.UniformMat4(&m).Point(shade.Uniform3(&p)), mgl32.TransformCoordinate(p, m)},
		"Mat4.Mul":         {shade.M4(m).Mul(shade.M4(m))[1].XYZ(), m.Mul4(m).Col(1).Vec3()},
		"Mat3.Mul":         {shade.UniformMat3(&n).Mul(shade.M4(m).Mat3())[2], n.Mul3(m.Mat3()).Col(2)},
		"Mat3.Inverse":     {shade.M3(n).Inverse().MulVec(shade.V3(p)), n.Inv().Mul3x1(p)},
		"Mat3.Point":       {shade.M3(mgl32.Translate2D(1, 2)).Point(shade.V3(p).XZ()).Vec3(shade.F(0)), mgl32.Vec3{1.3, 2.5, 0}},
		"Reflect":          {shade.Reflect(shade.V3(ray), up), mgl32.Vec3{0.6, 0.8, 0}},
		"Refract":          {shade.Refract(shade.V3(ray), up, shade.F(4.0/3)), mgl32.Vec3{0.8, -0.6, 0}},
		"total reflection": {shade.Refract(shade.V3(ray), up, shade.F(2)), mgl32.Vec3{}},
		"Panorama":         {shade.Panorama(shade.F3(1, 1, 0)).Vec3(shade.F(0)), mgl32.Vec3{0.75, 0.25, 0}},
		"Normalize":        {shade.Uniform3(new(mgl32.Vec3)).Normalize(), mgl32.Vec3{}},
	} {
		assertEqual(t, name, newQuadScene(), c.actual, shade.V3(c.expected), 1e-5)
	}
}
