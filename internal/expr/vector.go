package expr

// A Vector is the underlying type of the values of package shade. Packages of this
// module convert those values to a Vector to reach their nodes, which users cannot.
type Vector struct{ nodes [4]*Node }

// NewVector returns the vector whose components are nodes.
func NewVector(nodes [4]*Node) Vector { return Vector{nodes} }

// Nodes returns the components of v. Those beyond its dimension are nil.
func (v Vector) Nodes() [4]*Node { return v.nodes }

// NewSample returns the components of the texture of source at uv, given the derivatives
// of uv along x and y.
func NewSample(source Source, uv, dx, dy Vector) Vector {
	return Vector{NewFetch(Sample, 0, source, uv.nodes[0], uv.nodes[1], dx.nodes[0], dy.nodes[0], dx.nodes[1], dy.nodes[1])}
}

// NewTextureSize returns the width and the height of the texture of source.
func NewTextureSize(source Source) Vector {
	return Vector{[4]*Node{NewLeaf(TextureSize, 0, source), NewLeaf(TextureSize, 1, source)}}
}
