package shade

import "github.com/go-gl/mathgl/mgl32"

// A Mat3 is a 3×3 matrix at every fragment, stored as its columns.
type Mat3 [3]Vec3

// A Mat4 is a 4×4 matrix at every fragment, stored as its columns.
type Mat4 [4]Vec4

// M3 returns a constant.
func M3(m mgl32.Mat3) Mat3 { return Mat3{V3(m.Col(0)), V3(m.Col(1)), V3(m.Col(2))} }

// M4 returns a constant.
func M4(m mgl32.Mat4) Mat4 { return Mat4{V4(m.Col(0)), V4(m.Col(1)), V4(m.Col(2)), V4(m.Col(3))} }

// MulVec returns m times v.
func (m Mat3) MulVec(v Vec3) Vec3 {
	return m[0].Scale(v.X()).Add(m[1].Scale(v.Y())).Add(m[2].Scale(v.Z()))
}

// Mul returns m times n.
func (m Mat3) Mul(n Mat3) Mat3 { return Mat3{m.MulVec(n[0]), m.MulVec(n[1]), m.MulVec(n[2])} }

// Transpose returns the transpose of m, which is the inverse of a rotation.
func (m Mat3) Transpose() (t Mat3) {
	for k := range t {
		t[k] = XYZ(selectComponent(m[0], k), selectComponent(m[1], k), selectComponent(m[2], k))
	}
	return t
}

// Det returns the determinant.
func (m Mat3) Det() Float { return m[0].Dot(m[1].Cross(m[2])) }

// Inverse returns the inverse of m, which is not finite if m is singular.
func (m Mat3) Inverse() Mat3 {
	s := F(1).Div(m.Det())
	return Mat3{m[1].Cross(m[2]).Scale(s), m[2].Cross(m[0]).Scale(s), m[0].Cross(m[1]).Scale(s)}.Transpose()
}

// Point transforms a 2D point, such as a UV, by an affine matrix, such as one from
// mgl32.Translate2D.
func (m Mat3) Point(p Vec2) Vec2 { return m.MulVec(p.Vec3(F(1))).XY() }

// MulVec returns m times v.
func (m Mat4) MulVec(v Vec4) Vec4 {
	return m[0].Scale(v.X()).Add(m[1].Scale(v.Y())).Add(m[2].Scale(v.Z())).Add(m[3].Scale(v.W()))
}

// Mul returns m times n.
func (m Mat4) Mul(n Mat4) Mat4 {
	return Mat4{m.MulVec(n[0]), m.MulVec(n[1]), m.MulVec(n[2]), m.MulVec(n[3])}
}

// Mat3 returns the upper-left 3×3 submatrix of m, which transforms directions.
func (m Mat4) Mat3() Mat3 { return Mat3{m[0].XYZ(), m[1].XYZ(), m[2].XYZ()} }

// Point transforms p by m, and divides by w.
func (m Mat4) Point(p Vec3) Vec3 {
	transformed := m.MulVec(p.Vec4(F(1)))
	return transformed.XYZ().Scale(F(1).Div(transformed.W()))
}
