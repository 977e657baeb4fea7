package shade

import (
	"github.com/raster/raster"
	"github.com/raster/raster/internal/expr"
	"github.com/raster/raster/internal/program"
)

func newShader(r expr.Result) raster.Shader {
	return &program.Shader[raster.Inputs, *raster.Fragments]{Source: &program.Expression{Result: r}}
}

// Opaque returns a shader that outputs color, with channels in [0, 1]. Values out of range
// are clamped, and NaN becomes 0.
func Opaque(color Vec3) raster.Shader { return Shader(color.Vec4(F(1))) }

// Translucent is like [Opaque], with an alpha in [0, 1]. color is not premultiplied.
func Translucent(color Vec3, alpha Float) raster.Shader {
	alpha = Saturate(alpha)
	return Shader(Saturate(color).Scale(alpha).Vec4(alpha))
}

// Shader returns a shader that outputs a premultiplied color, such as [Sample] and [Of]
// return.
func Shader(color Vec4) raster.Shader { return newShader(expr.Result{Color: listNodes(color)}) }

// Raw returns a shader that outputs the components of v as data instead of a color. The
// fourth channel is not an alpha: the fragments are opaque whatever its value. If v has
// fewer than four components, the fourth channel is 1 and the other missing ones are 0.
func Raw[V Value](v V) raster.Shader {
	// NaN payloads differ between architectures, so each is replaced with the canonical
	// NaN.
	nan := splatFloat[V](newFloat(expr.NewNaN()))
	channels := listNodes(applyOp(expr.Select, applyOp(expr.Equal, v, v), v, nan))
	if v.size() < 4 {
		channels[3] = expr.NewConstant(1)
	}
	return newShader(expr.Result{Color: channels, IgnoreAlpha: true})
}

// Discard returns a shader like s that discards the fragments for which where is true.
// They change neither color nor depth. A nil s means raster.VertexColors.
//
// The fragments are also discarded in raster.DepthBuffer.Draw and in a [ShadowMap].
func Discard(where Bool, s raster.Shader) raster.Shader {
	r := expr.Result{Color: listNodes(Of(s))}
	if inner, ok := program.SourceOf(s).(*program.Expression); ok { // Both compile to one program.
		r = inner.Result
	}
	if r.Discard != nil {
		where = where.Or(Bool{newFloat(r.Discard)})
	}
	r.Discard = where.value.node()
	return newShader(r)
}

// Of returns the premultiplied color that s outputs. If s discards a fragment, so does
// every shader that uses its color. A nil s means raster.VertexColors.
//
// An expression that calls Of several times with equal shaders runs the shader once.
func Of(s raster.Shader) Vec4 {
	if s == nil {
		return VertexColor
	}
	return Vec4(expr.NewVector(expr.NewFetch(expr.Call, 0, expr.Source{Callee: &expr.Callee{Shader: s}})))
}
