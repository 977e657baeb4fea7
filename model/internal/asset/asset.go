// Package asset defines the plain data that each format's reader returns: a node graph
// with meshes, materials and images. It contains no shaders and no decoded textures.
// Package assemble converts an Asset to raster.Objects.
package asset

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/raster/raster"
)

const (
	// MaxElements is the maximum number of vertices, and of triangles, lines and points,
	// in a file. It is lower where their size in bytes would overflow an int.
	MaxElements = min(1<<28, math.MaxInt/256+1)
	// MaxInstances is the maximum number of nodes and submeshes in a scene, counting each
	// as often as it is instanced.
	MaxInstances = 1 << 22
	// MaxDepth is the maximum depth of the node graph.
	MaxDepth = 10_000
	// SubmeshBytes is what a reader reserves for a Submesh, its raster.Mesh and its
	// Material, excluding their arrays.
	SubmeshBytes = 1024
)

// ErrTooManyElements reports that a file exceeds MaxElements.
var ErrTooManyElements = fmt.Errorf("the file has more than %d vertices, triangles, lines or points", MaxElements)

// An Asset is the content of a model file.
type Asset struct {
	// Nodes form a graph in which a node may have several parents. Every index in Roots
	// and in Children is in range. Package assemble rejects cycles and enforces
	// MaxInstances and MaxDepth.
	Nodes []Node
	// Roots are the indices of the nodes that are drawn.
	Roots []int
	// Origin has been subtracted from all positions.
	Origin mgl64.Vec3
	// Unit is the length of one unit in meters, or zero if the format does not define it.
	Unit float64
	// Plates are the names of the file's build plates, if it defines any. Roots has only the
	// nodes of the selected one.
	Plates []string

	// Clips are the animations, in the file's order. Invalid channels are omitted.
	Clips []Clip
	// VariantNames are the names of the material variants.
	VariantNames []string
}

// A Node transforms a mesh and other nodes.
type Node struct {
	// Name is the name in the file, and may be empty.
	Name string
	// Transform maps the node's space to its parent's.
	Transform mgl64.Mat4
	// TRS is Transform as components. It is nil if the file has a matrix that no clip animates.
	TRS *TRS
	// Children are indices into Asset.Nodes.
	Children []int
	// Hidden excludes the node and its descendants from the scene.
	Hidden bool

	// Submeshes are the node's geometry. Nodes that instance one mesh share the slice.
	Submeshes []*Submesh
	// Instances, if not nil, are transforms into the node's space. The submeshes are
	// drawn once for each.
	Instances []mgl64.Mat4
	// Skin, if not nil, deforms the submeshes that have joint influences.
	Skin *Skin
	// MorphWeights are the weights of the submeshes' morph targets.
	MorphWeights []float32

	// Camera and Light may be nil. Nodes may share one.
	Camera *Camera
	Light  *Light
}

// A Submesh is triangles, lines or points that have one material.
type Submesh struct {
	// Mesh has at least one primitive, and all its indices are in range.
	Mesh *raster.Mesh
	// Extent bounds the vertices that Mesh uses.
	Extent Extent
	// Attributes are the fields of raster.Vertex that hold data.
	Attributes Attributes
	// SecondUVs, Tangents and LinearColors are nil, or parallel to Mesh.Vertices.
	// LinearColors are not premultiplied.
	SecondUVs    []mgl32.Vec2
	Tangents     []mgl32.Vec4
	LinearColors []mgl32.Vec4
	// Deformation is nil if the submesh has no joint influences and no morph targets.
	Deformation *Deformation

	// Material is not nil. Submeshes may share one.
	Material Material
	// Cull selects the faces that are not drawn.
	Cull raster.Cull
	// Variants replace the submesh in the material variants that they list.
	Variants []Variant
}

// Attributes is a set of optional vertex attributes.
type Attributes uint8

// The optional fields of raster.Vertex.
const (
	HasUV Attributes = 1 << iota
	HasNormal
	HasColor
)

// An Extent is the bounding box of a set of vertices.
type Extent struct {
	// Bounds contains the finite positions.
	Bounds raster.Box
	// NonFiniteCount is the number of positions that are NaN or infinite.
	NonFiniteCount int
}

// Union returns the extent of both sets of vertices.
func (e Extent) Union(other Extent) Extent {
	return Extent{e.Bounds.Union(other.Bounds), e.NonFiniteCount + other.NonFiniteCount}
}

// NewFlat returns an asset that draws each submesh once, untransformed.
func NewFlat(submeshes []*Submesh, origin mgl64.Vec3) *Asset {
	return &Asset{Nodes: []Node{{Transform: mgl64.Ident4(), Submeshes: submeshes}}, Roots: []int{0}, Origin: origin}
}
