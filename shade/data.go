package shade

import (
	"errors"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/expr"
)

// Uniform returns the value of *p at the time of each draw. *p may change between draws,
// but not during one.
func Uniform(p *float32) Float { return newUniform[Float](p, 0) }

// Uniform2 is like [Uniform].
func Uniform2(p *mgl32.Vec2) Vec2 { return newUniform[Vec2](p, 0) }

// Uniform3 is like [Uniform].
func Uniform3(p *mgl32.Vec3) Vec3 { return newUniform[Vec3](p, 0) }

// Uniform4 is like [Uniform].
func Uniform4(p *mgl32.Vec4) Vec4 { return newUniform[Vec4](p, 0) }

// UniformMat3 is like [Uniform].
func UniformMat3(p *mgl32.Mat3) Mat3 {
	return Mat3{newUniform[Vec3](p, 0), newUniform[Vec3](p, 3), newUniform[Vec3](p, 6)}
}

// UniformMat4 is like [Uniform].
func UniformMat4(p *mgl32.Mat4) Mat4 {
	return Mat4{newUniform[Vec4](p, 0), newUniform[Vec4](p, 4), newUniform[Vec4](p, 8), newUniform[Vec4](p, 12)}
}

// floats is the set of types that consist only of float32 values.
type floats interface {
	float32 | mgl32.Vec2 | mgl32.Vec3 | mgl32.Vec4 | mgl32.Mat3 | mgl32.Mat4
}

// viewAsFloats returns the memory of the n values that start at p.
func viewAsFloats[T floats](p *T, n int) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(p)), n*int(unsafe.Sizeof(*p)/4))
}

// newUniform reads the floats of *p that start at index first.
func newUniform[V Value, T floats](p *T, first int) V {
	if p == nil {
		return newInvalid[V](errors.New("the pointer passed to Uniform is nil"))
	}
	return buildValue[V](func(k int) *expr.Node {
		return expr.NewLeaf(expr.Variable, 0, expr.Source{Variable: &viewAsFloats(p, 1)[first+k]})
	})
}

// newInvalid returns a value that makes every draw that uses it return err.
func newInvalid[V Value](err error) V { return splatFloat[V](newFloat(expr.NewInvalid(err))) }

// Attribute interpolates values, which must have one element for each vertex of the mesh
// that is drawn. The slice is not copied, and its elements may change between draws.
func Attribute(values []float32) Float { return newAttribute[Float](values) }

// Attribute2 is like [Attribute], for example for a second set of UVs.
func Attribute2(values []mgl32.Vec2) Vec2 { return newAttribute[Vec2](values) }

// Attribute3 is like [Attribute].
func Attribute3(values []mgl32.Vec3) Vec3 { return newAttribute[Vec3](values) }

// Attribute4 is like [Attribute].
func Attribute4(values []mgl32.Vec4) Vec4 { return newAttribute[Vec4](values) }

func newAttribute[V Value, T floats](values []T) V {
	var v V
	return V(expr.NewInterpolation(&expr.Attribute{Values: viewAsFloats(unsafe.SliceData(values), len(values)), Width: v.size()}))
}
