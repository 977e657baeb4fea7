package shade

import "github.com/raster/raster/internal/expr"

// These are the fragment inputs. A draw computes only those that the shader reads.
var (
	// Position is in world space.
	Position = buildValue[Vec3](expr.Position.Node)
	// Normal is in world space, has unit length, and is negated on a back face.
	Normal = buildValue[Vec3](expr.Normal.Node)
	// UV is the interpolated texture coordinate.
	UV = buildValue[Vec2](expr.UV.Node)
	// VertexColor is premultiplied, and in [0, 1].
	VertexColor = buildValue[Vec4](expr.Color.Node)
	// Barycentric is the weight of each of the triangle's vertices.
	Barycentric = buildValue[Vec3](expr.Weight.Node)
	// Pixel is the shading position, in the target's coordinates. The center of pixel (x,
	// y) is (x+0.5, y+0.5).
	Pixel = buildValue[Vec2](expr.Pixel.Node)
	// Depth is as in a raster.DepthBuffer.
	Depth = buildValue[Float](expr.Depth.Node)
	// Front is true on a front face, and on all lines and points.
	Front = Bool{buildValue[Float](expr.Front.Node)}
	// Triangle is the index of the triangle, line or point in its mesh. It is exact up to
	// 2²⁴.
	Triangle = buildValue[Float](expr.Triangle.Node)
	// Object is the object's index in Scene.Objects.
	Object = buildValue[Float](expr.Object.Node)
	// Model is the object's matrix from model space to world space.
	Model = Mat4{newSetting[Vec4](expr.Model), newSetting[Vec4](expr.Model + 4), newSetting[Vec4](expr.Model + 8), newSetting[Vec4](expr.Model + 12)}
	// Eye is the camera position in world space. In an orthographic view, it is the center
	// of the near plane.
	Eye = newSetting[Vec3](expr.Eye)
)

// These are derived from the inputs.
var (
	// ToEye is the unit vector toward the eye, in world space.
	ToEye = Mat3{newSetting[Vec3](expr.EyeDirections), newSetting[Vec3](expr.EyeDirections + 3), newSetting[Vec3](expr.EyeDirections + 6)}.
		MulVec(screen.Vec3(F(1))).Normalize()
	// ModelPosition is Position in model space, so a procedural texture that uses it moves
	// with the object.
	ModelPosition = Model.Mat3().Inverse().MulVec(Position.Sub(Model[3].XYZ()))
	// FaceNormal is the geometric normal of the triangle, oriented toward the eye.
	FaceNormal = computeFaceNormal()
	// TangentFrame is TangentFrameOf(UV).
	TangentFrame = TangentFrameOf(UV)
	// PointUV is the point sprite coordinate, from (0, 0) at the top left of a point to
	// (1, 1) at its bottom right.
	PointUV = screen.Sub(buildValue[Vec2](expr.ProjectPosition)).Scale(F(1).Div(newSetting[Float](expr.Width))).Add(splatConstant[Vec2](0.5))
)

var (
	screen     = buildValue[Vec2](expr.Screen.Node)
	handedness = newSetting[Float](expr.Handedness)
	// normalSign is -1 where Normal has been negated, and otherwise 1.
	normalSign = Select(Front, handedness, handedness.Neg())
)

func newSetting[V Value](s expr.Setting) V { return buildValue[V](s.Node) }

func computeFaceNormal() Vec3 {
	normal := DX(Position).Normalize().Cross(DY(Position).Normalize()).Normalize()
	return normal.Scale(Select(normal.Dot(ToEye).Less(F(0)), F(-1), F(1)))
}

// TangentFrameOf returns the matrix from tangent space to world space, for a normal map
// with the texture coordinates uv. Its columns are the tangent (right in the map), the
// bitangent (up in the map) and Normal. They are orthogonal, and all are negated on a back
// face. Where uv is constant, the first two are zero.
func TangentFrameOf(uv Vec2) Mat3 {
	dx, dy := DX(uv), DY(uv)
	// area is the signed area of a pixel in UV space. It is positive where the map is not
	// mirrored.
	area := dx.X().Mul(dy.Y()).Sub(dy.X().Mul(dx.Y()))
	perArea := Select(F(1e-30).Less(Abs(area)), normalSign.Div(area), F(0))
	right := DX(Position).Scale(dy.Y()).Sub(DY(Position).Scale(dx.Y())).Scale(perArea)
	right = right.Sub(Normal.Scale(Normal.Dot(right))).Normalize()
	orientation := Select(area.Less(F(0)), handedness.Neg(), handedness)
	return Mat3{right, Normal.Cross(right).Scale(orientation), Normal}
}

// TangentFrameFrom is like [TangentFrameOf], for per-vertex tangents in glTF's convention:
// XYZ is the tangent in model space, and the bitangent is the normal's cross product with
// it, times W, which is 1 or -1.
func TangentFrameFrom(tangent Vec4) Mat3 {
	toWorld := Model.Mat3()
	right := toWorld.MulVec(tangent.XYZ())
	right = right.Sub(Normal.Scale(Normal.Dot(right))).Normalize()
	return Mat3{right.Scale(normalSign), Normal.Cross(right).Scale(Sign(tangent.W().Mul(toWorld.Det()))), Normal}
}
