// Package shade builds shaders from expressions. They are about as long as their GLSL
// equivalents, run on SIMD instructions, and give the same bytes on every machine.
//
//	toLight := shade.V3(lightPosition).Sub(shade.Position)
//	cosine := shade.Normal.Dot(toLight.Normalize()).Max(shade.F(0))
//	light := cosine.Div(toLight.Dot(toLight)).Mul(shade.F(4)).Add(shade.F(0.1))
//	object.Shader = shade.Opaque(shade.Sample(wood, shade.UV).RGB().Scale(light))
//
// A [Float], [Vec2], [Vec3] or [Vec4] represents a value at every fragment. Their methods
// and the functions of this package build an expression graph, which [Opaque],
// [Translucent], [Shader] or [Raw] converts to a raster.Shader. Go functions and loops run
// once, while the graph is built. [Select] is the per-fragment conditional.
//
// Build a shader once, and draw with it from any number of goroutines. Values that change
// between frames come from [Uniform] and its variants. A shader's inputs and its opacity
// are derived from its expression. An invalid expression, such as one with a nil texture,
// makes the draw return an error before any pixel changes.
//
// The zero value of each type is 0. Arithmetic is float32, rounded after each operation,
// except that x*0 and 0/x are 0 for a constant 0. Common subexpressions are evaluated
// once, and uniform subexpressions are not evaluated per fragment.
package shade
