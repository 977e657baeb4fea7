package asset

import "github.com/go-gl/mathgl/mgl64"

// A Skin is the joints that deform a mesh.
type Skin struct {
	// Joints are indices into Asset.Nodes.
	Joints []int
	// InverseBindMatrices map the mesh's space to that of each joint.
	InverseBindMatrices []mgl64.Mat4
}

// A Deformation is the joint influences and the morph targets of a Submesh.
type Deformation struct {
	// InfluenceSets are each parallel to Mesh.Vertices. Every joint that has a non-zero
	// weight is in range for the Skin of each node that draws the submesh.
	InfluenceSets [][]Influences
	// Displacements are the attributes of all morph targets, ordered by target.
	Displacements []Displacement
	// SourceIndices are parallel to Mesh.Vertices and ascending. They are the index of
	// each vertex in the Displacements, which submeshes share. They are nil if those are.
	SourceIndices []uint32
}

// IsSkinned reports whether there are joint influences. d may be nil.
func (d *Deformation) IsSkinned() bool { return d != nil && len(d.InfluenceSets) > 0 }

// Influences are four joints of a vertex. Their weights need not sum to 1.
type Influences struct {
	// Joints are indices into Skin.Joints.
	Joints  [4]uint16
	Weights [4]float32
}

// A Displacement is the offsets that one morph target adds to one vertex attribute.
type Displacement struct {
	// Target is the index of the target's weight.
	Target int
	// Attribute is one that the submesh has.
	Attribute VertexAttribute
	// Offsets has ComponentCount values for each vertex or, unless SparseIndices is nil,
	// for each of those. SparseIndices are ascending.
	Offsets        []float32
	ComponentCount int
	SparseIndices  []uint32
}

// A VertexAttribute identifies one attribute of a Submesh's vertices.
type VertexAttribute uint8

// The vertex attributes.
const (
	Position VertexAttribute = iota
	Normal
	Tangent
	LinearColor
	UV
	SecondUV
	VertexAttributeCount
)

// AttributeAt returns the components of one attribute of a vertex. s must have the attribute.
func (s *Submesh) AttributeAt(attribute VertexAttribute, vertexIndex int) []float32 {
	switch attribute {
	case Position:
		return s.Mesh.Vertices[vertexIndex].Position[:]
	case Normal:
		return s.Mesh.Vertices[vertexIndex].Normal[:]
	case Tangent:
		return s.Tangents[vertexIndex][:]
	case LinearColor:
		return s.LinearColors[vertexIndex][:]
	case UV:
		return s.Mesh.Vertices[vertexIndex].UV[:]
	}
	return s.SecondUVs[vertexIndex][:]
}

// Sanitize corrects the components of an attribute other than Position. It zeroes all if
// one is NaN or infinite, and clamps a color to the range 0 to 1.
func (a VertexAttribute) Sanitize(components []float32) {
	for i, value := range components {
		if value-value != 0 {
			clear(components)
			return
		}
		if a == LinearColor {
			components[i] = min(max(value, 0), 1)
		}
	}
}
