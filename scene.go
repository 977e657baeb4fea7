package raster

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/raster/raster/internal/enum"
)

// A Scene is what one call of Draw draws.
type Scene struct {
	// View transforms world space to eye space, and Projection transforms that to OpenGL's
	// clip space, as mathgl's LookAtV, Perspective and Ortho do. If both are zero,
	// positions are the target's pixel coordinates and z is any number. A zero View with a
	// Projection is the identity. A View without a Projection is an error.
	View, Projection mgl32.Mat4
	// Objects are drawn as if in order.
	Objects []Object
	// Samples is the number of samples in a pixel: 1, 2, 4, 8 or 16. Zero means
	// a Framebuffer's own count, and 1 on any other image.
	Samples int
	// Supersample shades every sample, not every pixel. It antialiases a shader's output as
	// well as edges, at up to Samples times the cost.
	Supersample bool
	// Viewport is the rectangle that the Projection's view fills. It may extend beyond the
	// target, which then receives a region of a larger image. In pixel coordinates it only
	// clips. Zero means the target's bounds.
	Viewport image.Rectangle
	// Workers is the maximum number of goroutines that draw, up to GOMAXPROCS. Zero means
	// GOMAXPROCS, and 1 the calling goroutine only. The image does not depend on it.
	Workers int
}

// An Object is a mesh with its transform, shader and draw state.
type Object struct {
	// Mesh is the geometry. Nil draws nothing.
	Mesh *Mesh
	// Prepared may be set instead of Mesh. It is an error to set both.
	Prepared *PreparedMesh
	// Model transforms the mesh to world space. Zero means the identity. Front faces remain
	// front faces under a matrix that mirrors.
	Model mgl32.Mat4
	// Shader colors the object. Nil means VertexColors or, if no vertex has a
	// color, a zero Phong. With BlendSrc it always means VertexColors.
	Shader Shader
	// Cull selects the faces that are not drawn. The default is none.
	Cull Cull
	// Blend is how the object's color is combined with the color behind it. The default is
	// BlendOver. With any blend, fragments are ordered by depth.
	Blend Blend
	// Cutout, if above zero, drops fragments whose alpha is less, and makes
	// the others opaque, so that they need no sorting and write depth as opaque
	// ones do. 0.5 suits most textures.
	Cutout float32
	// NoDepthTest draws the object on top of earlier ones, at any depth. NoDepthWrite
	// leaves the depth buffer unmodified, so that the object occludes no later opaque one,
	// which suits a sky.
	NoDepthTest, NoDepthWrite bool
	// DepthBias is added to the object's depth. A negative one brings it nearer.
	DepthBias float32
	// Wireframe draws the edges of the triangles as lines. An edge that two
	// triangles share is drawn twice, which is visible if it is translucent.
	Wireframe bool
	// Width is the width of lines and the size of points, in pixels, up to 4,096. Zero
	// means 1. Lines of a mesh that meet have round joins.
	Width float32
	// Conservative covers every pixel that a triangle overlaps, however little, and all of
	// its samples. Depth and the barycentric weights are clamped to their ranges within the
	// triangle. The fields of Vertex are extrapolated to the pixel's center. Neighboring
	// triangles overlap, which is visible if they are translucent.
	Conservative bool
	// Clip, if not nil, is a scissor rectangle: the only pixels of the target that the
	// object is drawn in. An empty one draws nothing.
	Clip *image.Rectangle
}

// Cull selects the faces of a mesh that are not drawn. A front face is
// counter-clockwise as seen in the image.
type Cull uint8

// The culling modes.
const (
	CullNone Cull = iota
	CullBack
	CullFront
)

// String returns the name of the constant, such as "CullBack".
func (c Cull) String() string {
	return enum.Format(c, []string{CullNone: "CullNone", CullBack: "CullBack", CullFront: "CullFront"})
}

// A Blend combines a fragment's color with the color behind it.
type Blend uint8

// The blend modes, on premultiplied colors. BlendMultiply and BlendScreen are those of the
// W3C's Compositing and Blending specification, and of CSS.
const (
	BlendOver Blend = iota // src + dst*(1 - src alpha), as draw.Over
	BlendSrc               // src, alpha included, as draw.Src
	BlendAdd               // src + dst, clamped; writes no depth
	// BlendMultiply is src*dst + src*(1 - dst alpha) + dst*(1 - src alpha). It darkens, as a
	// color filter does, and writes no depth. Over a transparent dst it is src.
	BlendMultiply
	// BlendScreen is src + dst - src*dst. It lightens without clamping, and writes no depth.
	BlendScreen
)

// String returns the name of the constant, such as "BlendSrc".
func (b Blend) String() string {
	return enum.Format(b, []string{BlendOver: "BlendOver", BlendSrc: "BlendSrc", BlendAdd: "BlendAdd", BlendMultiply: "BlendMultiply", BlendScreen: "BlendScreen"})
}

// Stats counts the triangles, lines and points of one call of Draw.
type Stats struct {
	// Primitives is the number in the scene: Drawn + Culled + Invalid.
	Primitives int
	// Drawn is the number that were rasterized, whether visible or occluded. For a
	// PreparedMesh, it may count all of a cluster that is partly in view.
	Drawn int
	// Culled is the number that were removed by Object.Cull, had no area, were out of view
	// or fell between samples. A line or a point that falls between samples counts as
	// Drawn.
	Culled int
	// Invalid is the number skipped for a position that is NaN or infinite.
	Invalid int
}
