package layout

const (
	// ChunkSize is the maximum number of triangles that are projected per kernel call.
	ChunkSize = 128
	// GuardBand is the maximum distance in subpixels from Frustum.Center at which a vertex is drawn
	// unclipped. It adds a margin to the documented 16,384 pixels.
	GuardBand = (16384 + 128) * Subpixels
)

// An Outcode is the set of reasons why a vertex needs clipping, or zero if it does not.
type Outcode int32

// The bits of an Outcode.
const (
	Near      Outcode = 1 << iota // in front of the near plane
	Far                           // beyond the far plane
	Outside                       // set whenever the vertex needs clipping
	BehindEye                     // w is not positive, so x and y are undefined
	NotFinite                     // a coordinate is NaN or infinite
	Rejected                      // replaces all other bits for a point that is certainly outside a clip plane
)

// Screen holds screen-space triangles, indexed by corner and then by triangle. It is the output of
// the geometry stage, and is read-only for later stages. For lines and points, only Corner has all
// three rows.
type Screen struct {
	// Corner is the offset of the vertex in its mesh, in words. It is always in bounds, including
	// the padding lanes from Len to the end of the last vector.
	Corner [3][ChunkSize + Lanes]uint32
	X, Y   [3][ChunkSize + Lanes]Fixed   // relative to the target's origin
	Z, Q   [3][ChunkSize + Lanes]float32 // depth and 1/w
	Code   [3][ChunkSize + Lanes]Outcode
	// Weight holds barycentrics 1 and 2 of a subtriangle in its original primitive: the value at
	// the first corner, and the differences from it at the other two.
	Weight [2][3][ChunkSize + Lanes]float32
	// IsQuad is set for a subtriangle that represents a parallelogram. The fourth corner is opposite
	// corner 1, and has the depth of corner 0. Attributes extend to it linearly.
	IsQuad [ChunkSize + Lanes]Flag

	Len             int32
	AreSubtriangles Flag // the triangles are subtriangles of primitives, and Weight is valid
	_               [Lanes - 2]int32
}

// Mesh describes the mesh that is being projected.
type Mesh struct {
	Matrix         [16]float32 // maps model space to x and y in subpixels, depth, and w
	FirstPrimitive uint32      // the scene-wide index of the mesh's first primitive
	Stride         uint32      // the vertex size in words
	LastVertex     uint32
	Indexed        Flag
	CornerCount    int32  // per primitive
	MaxIndexOffset uint32 // the greatest offset at which four indices can be read
}

// Frustum describes the volume in which primitives are drawn unclipped.
type Frustum struct {
	Center    [2]float32 // the center of the guard band, in the output space of Mesh.Matrix
	Shift     [2]Fixed   // converts a position relative to Center to one relative to the target's origin
	Near, Far float32    // the depths of the clip planes
}

// Culling holds the parameters of the culling kernels.
type Culling struct {
	Clip       Rect  // the pixels that may be drawn
	Radius     Fixed // the sample radius, as in Pattern
	CulledSign int32 // the sign of the signed areas to cull, or zero to cull neither
}

// VisibleList lists the triangles of a Screen, or the Boxes, that pass culling.
type VisibleList struct {
	Ref      [ChunkSize + Lanes]Ref
	Min, Max [ChunkSize + Lanes]XY // the first and the last pixel that may be covered
	// Near is a lower bound on the depth of each box.
	Near [ChunkSize + Lanes]float32
}

// Rectangles holds lines or points, tessellated into a quad or two subtriangles each. The corners
// of a rectangle are its two endpoints plus and minus (HalfWidthX, HalfWidthY).
type Rectangles struct {
	Subtriangles           Screen
	HalfWidthX, HalfWidthY [ChunkSize + Lanes]Fixed
	EndExtension           Fixed // the distance by which the endpoints first move left and right
	_                      [Lanes - 1]int32
}

// UnknownOffset replaces a HalfWidthX that must be computed with more precision.
const UnknownOffset = -1 << 31

// Splatting holds the parameters of the kernel that lists Splats.
type Splatting struct {
	Bounds    Rect // the pixels of the buffer
	Clip      Rect // the pixels that may be drawn
	Radius    Fixed
	DepthBias float32
	// If StoresColors is set, a payload is Batch in the high byte, and then the color of the vertex,
	// or Color unless UsesVertexColors is set. Otherwise it is a Ref, counted from FirstRef.
	StoresColors, UsesVertexColors Flag
	Batch                          int32
	Color                          uint32
	FirstRef                       Ref
}

// Splats lists the points that cover a pixel center.
type Splats struct {
	Index [ChunkSize + Lanes]uint32 // the row-major index of the first pixel in Splatting.Bounds
	Size  [ChunkSize + Lanes]XY     // in pixels
	// Depth is a nonzero word that decreases as the depth increases.
	Depth, Payload [ChunkSize + Lanes]uint32

	Pixels         Rect // contains all their pixels
	Len            int32
	DrawnCount     int32 // the number of points that overlap Splatting.Clip, even between pixel centers
	AnyTranslucent Flag  // a listed point uses a vertex color whose alpha is below 255
	_              [Lanes - 7]int32
}

// MaxBoxes is the capacity of Boxes.
const MaxBoxes = 64

// Boxes are bounding boxes in model space, by axis.
type Boxes struct{ Min, Max [3][MaxBoxes]float32 }

// Geometry is the working memory of the geometry stage.
type Geometry struct {
	Spill                   Spill
	Index                   [ChunkSize + Lanes]uint32 // scratch space for the indices of a Fetch
	Unclipped, Subtriangles Screen
	Visible                 VisibleList
	Rectangles              Rectangles
	Splats                  Splats

	Mesh    Mesh
	Frustum Frustum
}
