package shade

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/expr"
)

// A Float is a scalar at every fragment.
type Float expr.Vector

// A Vec2 is a 2-component vector at every fragment.
type Vec2 expr.Vector

// A Vec3 is a 3-component vector at every fragment: a position, a direction or a color.
type Vec3 expr.Vector

// A Vec4 is a 4-component vector at every fragment, such as a color with alpha.
type Vec4 expr.Vector

// A Value is a scalar or a vector. Functions of a Value apply componentwise.
type Value interface {
	Float | Vec2 | Vec3 | Vec4
	size() int
}

func (Float) size() int { return 1 }
func (Vec2) size() int  { return 2 }
func (Vec3) size() int  { return 3 }
func (Vec4) size() int  { return 4 }

// buildValue returns the value whose component k is f(k).
func buildValue[V Value](f func(k int) *expr.Node) V {
	var v V
	var nodes [4]*expr.Node
	for k := range v.size() {
		nodes[k] = f(k)
	}
	return V(expr.NewVector(nodes))
}

// applyOp applies op componentwise.
func applyOp[V Value](op expr.Op, operands ...V) V {
	return buildValue[V](func(k int) *expr.Node {
		args := make([]*expr.Node, len(operands))
		for i, v := range operands {
			args[i] = listNodes(v)[k]
		}
		return expr.ApplyOp(op, args...)
	})
}

// newValue returns the value whose components are nodes.
func newValue[V Value](nodes ...*expr.Node) V {
	return buildValue[V](func(k int) *expr.Node { return nodes[k] })
}

func newFloat(n *expr.Node) Float { return Float(expr.NewVector([4]*expr.Node{n})) }

// listNodes returns the components of v. Those beyond its size are nil.
func listNodes[V Value](v V) [4]*expr.Node { return expr.Vector(v).Nodes() }

func (x Float) node() *expr.Node { return listNodes(x)[0] }

// selectComponent returns component k of v.
func selectComponent[V Value](v V, k int) Float { return newFloat(listNodes(v)[k]) }

// splatFloat returns the value that has x in each component.
func splatFloat[V Value](x Float) V { return buildValue[V](func(int) *expr.Node { return x.node() }) }

// splatConstant is splatFloat for a constant.
func splatConstant[V Value](x float32) V { return splatFloat[V](F(x)) }

func newConstant[V Value](values []float32) V {
	return buildValue[V](func(k int) *expr.Node { return expr.NewConstant(values[k]) })
}

// F returns a constant.
func F(x float32) Float { return newFloat(expr.NewConstant(x)) }

// V2 returns a constant.
func V2(v mgl32.Vec2) Vec2 { return newConstant[Vec2](v[:]) }

// V3 returns a constant.
func V3(v mgl32.Vec3) Vec3 { return newConstant[Vec3](v[:]) }

// V4 returns a constant.
func V4(v mgl32.Vec4) Vec4 { return newConstant[Vec4](v[:]) }

// F3 returns the constant (x, y, z), such as a position or a direction.
func F3(x, y, z float32) Vec3 { return V3(mgl32.Vec3{x, y, z}) }

// RGB is [F3] for a constant color.
func RGB(r, g, b float32) Vec3 { return F3(r, g, b) }

// Color returns a constant color, premultiplied and in [0, 1]. Nil is transparent.
func Color(c color.Color) Vec4 {
	if c == nil {
		c = color.Transparent
	}
	r, g, b, a := c.RGBA()
	return V4(mgl32.Vec4{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff, float32(a) / 0xffff})
}

// XY returns the vector (x, y).
func XY(x, y Float) Vec2 { return newValue[Vec2](x.node(), y.node()) }

// XYZ returns the vector (x, y, z).
func XYZ(x, y, z Float) Vec3 { return newValue[Vec3](x.node(), y.node(), z.node()) }

// XYZW returns the vector (x, y, z, w).
func XYZW(x, y, z, w Float) Vec4 { return newValue[Vec4](x.node(), y.node(), z.node(), w.node()) }

// Vec2 returns the vector that has x in each component.
func (x Float) Vec2() Vec2 { return splatFloat[Vec2](x) }

// Vec3 returns the vector that has x in each component.
func (x Float) Vec3() Vec3 { return splatFloat[Vec3](x) }

// Vec4 returns the vector that has x in each component.
func (x Float) Vec4() Vec4 { return splatFloat[Vec4](x) }

// X returns the first component.
func (v Vec2) X() Float { return selectComponent(v, 0) }

// Y returns the second component.
func (v Vec2) Y() Float { return selectComponent(v, 1) }

// Vec3 returns v with a third component.
func (v Vec2) Vec3(z Float) Vec3 { return XYZ(v.X(), v.Y(), z) }

// X returns the first component.
func (v Vec3) X() Float { return selectComponent(v, 0) }

// Y returns the second component.
func (v Vec3) Y() Float { return selectComponent(v, 1) }

// Z returns the third component.
func (v Vec3) Z() Float { return selectComponent(v, 2) }

// XY returns the first two components.
func (v Vec3) XY() Vec2 { return XY(v.X(), v.Y()) }

// XZ returns the first component and the third.
func (v Vec3) XZ() Vec2 { return XY(v.X(), v.Z()) }

// Vec4 returns v with a fourth component.
func (v Vec3) Vec4(w Float) Vec4 { return XYZW(v.X(), v.Y(), v.Z(), w) }

// X returns the first component.
func (v Vec4) X() Float { return selectComponent(v, 0) }

// Y returns the second component.
func (v Vec4) Y() Float { return selectComponent(v, 1) }

// Z returns the third component.
func (v Vec4) Z() Float { return selectComponent(v, 2) }

// W returns the fourth component.
func (v Vec4) W() Float { return selectComponent(v, 3) }

// XY returns the first two components.
func (v Vec4) XY() Vec2 { return XY(v.X(), v.Y()) }

// XYZ returns the first three components.
func (v Vec4) XYZ() Vec3 { return XYZ(v.X(), v.Y(), v.Z()) }

// RGB is XYZ, for a color.
func (v Vec4) RGB() Vec3 { return v.XYZ() }

// A is W, for a color.
func (v Vec4) A() Float { return v.W() }
