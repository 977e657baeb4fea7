package raster

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/enum"
	"github.com/raster/raster/internal/layout"
	"github.com/raster/raster/internal/program"
	"github.com/raster/raster/internal/sealed"
	"github.com/raster/raster/internal/shading"
)

// A Shader colors fragments: the parts of a triangle that fall in one pixel.
//
// Draw calls Inputs once for each object, on the calling goroutine. It calls Shade from
// several goroutines at once, unless Scene.Workers is 1, each with separate Fragments, for
// pixels in no fixed order. A triangle is shaded at most once in a pixel, and possibly not
// at all where it is occluded.
//
// A Shader may also have the method
//
//	Opaque() bool
//
// and return true to declare that every alpha is 1 and that it discards nothing. It then
// runs only on the fragments that are visible in the final image, and never in
// [DepthBuffer.Draw]. That saves time, and does not change the image. If the declaration is
// false, Draw returns an error. Built-in shaders have no such method, so a type that embeds
// one does not inherit it. Use [IsOpaque] to query any shader.
type Shader interface {
	// Inputs returns the fields of Fragments that Shade reads. A shader that calls another
	// must include the inputs of that shader.
	Inputs() Inputs
	// Shade sets f.Color. It must not retain f or its slices.
	Shade(f *Fragments)
}

// Inputs is a set of the fields of [Fragments].
type Inputs uint16

// The inputs that a shader can request. Others are not computed.
const (
	InputPixel       Inputs = 1 << iota // X and Y
	InputDepth                          // Depth
	InputTriangle                       // Triangle
	InputFront                          // Front
	InputBarycentric                    // Barycentric
	InputColor                          // Color, from the vertices
	InputUV                             // UV and UVSlope
	InputNormal                         // Normal
	InputPosition                       // Position
)

// String returns the names of the flags, such as "InputPixel|InputDepth".
func (i Inputs) String() string {
	return enum.FormatFlags(i, "InputPixel", "InputDepth", "InputTriangle", "InputFront", "InputBarycentric", "InputColor", "InputUV", "InputNormal", "InputPosition")
}

// MaxFragments is the maximum of Fragments.Len, so that a shader can allocate its arrays on
// the stack.
const MaxFragments = 256

var _ [MaxFragments]struct{} = [layout.CustomBatchSize]struct{}{}

// Fragments is a batch of fragments of one object, created by Draw. Element i
// of each slice belongs to fragment i. Inputs that were not requested are nil.
//
// A shader may change elements and then pass the batch to another shader. For
// example, it can write its own UV and call a Texture's Shade. Replacing a
// slice has no effect.
type Fragments struct {
	// Len is the number of fragments.
	Len int
	// Object is the object's index in Scene.Objects.
	Object int

	// Color is the result: red, green, blue and alpha from 0 to 1,
	// premultiplied. It starts as the vertex color with InputColor, and as zero
	// without. Values out of range are clamped, and NaN is 0.
	Color [4][]float32

	// X and Y are the pixel, in the target's coordinates.
	X, Y []int32
	// Depth is as in a DepthBuffer.
	Depth []float32
	// Triangle is the index of the triangle, line or point in its mesh.
	Triangle []int32
	// Front reports whether the fragment is of a front face. It is true for lines and points.
	Front []bool
	// Barycentric is the weight of each of the triangle's three vertices,
	// corrected for perspective, however the triangle was clipped. Use it to
	// interpolate custom attributes.
	Barycentric [3][]float32
	// UV is the texture coordinate. UVSlope[0] is the derivative of u with respect to x and
	// y, in pixels, and UVSlope[1] is that of v. They select the mipmap level.
	UV      [2][]float32
	UVSlope [2][2][]float32
	// Normal is in world space, has length 1, and is reversed on a back face.
	Normal [3][]float32
	// Position is in world space.
	Position [3][]float32

	contextField
}

type contextField = sealed.Field[program.Context]

func (f *Fragments) context() *program.Context { return sealed.FieldValue(&f.contextField) }
func (f *Fragments) batch() *shading.Batch     { return f.context().Batch }

// Discard drops fragment i: it changes neither color nor depth.
func (f *Fragments) Discard(i int) { f.batch().Discard(i) }

// A Fragment is one element of [Fragments]. Inputs that were not requested are zero.
type Fragment struct {
	X, Y, Object, Triangle int
	Depth                  float32
	Front                  bool
	Barycentric            mgl32.Vec3
	Color                  mgl32.Vec4
	UV                     mgl32.Vec2
	Normal, Position       mgl32.Vec3
}

// ShaderFunc returns a shader that calls shade for each fragment, from several
// goroutines at once. The result is red, green, blue and alpha from 0 to 1,
// premultiplied. It is shorter to write than a Shader, and slower. Package
// shade is as short, and much faster.
func ShaderFunc(inputs Inputs, shade func(Fragment) mgl32.Vec4) Shader {
	return &funcShader{inputs: inputs, shadeFragment: shade}
}

// OpaqueFunc is like [ShaderFunc] for a function that returns red, green and blue. As
// its alpha is 1, it is called only for the fragments that are visible in the final image.
func OpaqueFunc(inputs Inputs, shade func(Fragment) mgl32.Vec3) Shader {
	s := &funcShader{inputs: inputs, isOpaque: true}
	if shade != nil {
		s.shadeFragment = func(f Fragment) mgl32.Vec4 { return shade(f).Vec4(1) }
	}
	return s
}

type funcShader struct {
	inputs        Inputs
	shadeFragment func(Fragment) mgl32.Vec4
	isOpaque      bool
}

func (s *funcShader) Inputs() Inputs { return s.inputs }
func (s *funcShader) Opaque() bool   { return s.isOpaque }

func (s *funcShader) Shade(f *Fragments) {
	p := Fragment{Object: f.Object}
	for i := range f.Len {
		if f.X != nil {
			p.X, p.Y = int(f.X[i]), int(f.Y[i])
		}
		if f.Triangle != nil {
			p.Triangle = int(f.Triangle[i])
		}
		if f.Depth != nil {
			p.Depth = f.Depth[i]
		}
		if f.Front != nil {
			p.Front = f.Front[i]
		}
		if f.UV[0] != nil {
			p.UV = mgl32.Vec2{f.UV[0][i], f.UV[1][i]}
		}
		if s.inputs&InputColor != 0 {
			p.Color = mgl32.Vec4{f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i]}
		}
		loadVec3(&p.Barycentric, &f.Barycentric, i)
		loadVec3(&p.Normal, &f.Normal, i)
		loadVec3(&p.Position, &f.Position, i)
		c := s.shadeFragment(p)
		f.Color[0][i], f.Color[1][i], f.Color[2][i], f.Color[3][i] = c[0], c[1], c[2], c[3]
	}
}

func loadVec3(v *mgl32.Vec3, rows *[3][]float32, i int) {
	if rows[0] != nil {
		*v = mgl32.Vec3{rows[0][i], rows[1][i], rows[2][i]}
	}
}
